import numpy as np
import pytest

import kde_core as kc
from kde_core.estimators.adaptive.windows import WINDOWS
from tests.estimators import slow_adaptive
from tests.shapes import MARRON_WAND, TUNING

R = np.random.default_rng
KURTOTIC = MARRON_WAND["kurtotic"].sample(400, 0)


def slow(values, window, stiffness):
    grid = np.linspace(values.min() - 3, values.max() + 3, 900)
    ladder = kc.select_bandwidth(values).value / 3 * 2 ** (np.arange(18) / 2)
    widths = slow_adaptive.local_widths(values, grid, ladder, window, stiffness)
    return grid, widths, *slow_adaptive.estimate(values, grid, widths)


@pytest.mark.parametrize("stiffness", [0.25, 0.5])
@pytest.mark.parametrize("window", WINDOWS)
def test_agrees_with_the_papers_algorithm(window, stiffness):
    grid, widths, heights, _ = slow(KURTOTIC, window, stiffness)
    curve = kc.density(KURTOTIC, bandwidth=kc.Adaptive(window, stiffness))
    ratio = np.interp(KURTOTIC, curve.x, curve.bandwidth) / np.interp(KURTOTIC, grid, widths)
    assert np.median(np.abs(np.log(ratio))) < 0.15
    assert np.abs(curve.evaluate(grid) - heights).max() < 0.05 * heights.max()
    assert curve.selection.stiffness == stiffness


def test_stiffness_cost_is_equation_18_plus_its_optimism():
    curve = kc.density(KURTOTIC, bandwidth="adaptive")
    selection, grid = curve.selection, np.linspace(-6, 6, 3000)
    _, cost = slow_adaptive.estimate(KURTOTIC, grid, np.interp(grid, curve.x, curve.bandwidth))
    self_term = slow_adaptive.gauss(0, np.interp(KURTOTIC, curve.x, curve.bandwidth)).mean() / len(KURTOTIC)
    assert selection.stiffness == selection.stiffnesses[selection.stiffness_cost.argmin()]
    assert selection.stiffness_cost.min() == pytest.approx(cost + 1.25 * selection.stiffness**0.5 * self_term, rel=0.01)


@pytest.mark.parametrize("window", WINDOWS)
def test_sums_of_boxes_have_the_shape_of_their_window(window):
    distances = np.linspace(0, 3, 3001)
    boxes = sum(height * (distances <= half) for half, height in WINDOWS[window].boxes)
    assert np.abs(np.cumsum(boxes - slow_adaptive.WINDOWS[window](distances, 1))).max() * 0.001 < 0.02


@pytest.mark.parametrize(
    ("values", "bounds"),
    [(KURTOTIC, None), (R(0).lognormal(0, 2, 500), (0, None)), (R(1).beta(1, 2, 60), (0, 1))],
)
def test_curve_is_the_normalised_kernel_sum_of_its_own_widths(values, bounds):
    curve = kc.density(values, bandwidth="adaptive", bounds=bounds)
    points = values if bounds is None else np.r_[values, -values]
    if bounds == (0, 1):
        points = (points + np.arange(-8, 10, 2)[:, None]).ravel()

    def kernel_sum(at):
        return slow_adaptive.gauss(at[:, None] - points, np.interp(at, curve.x, curve.bandwidth)[:, None]).sum(axis=1)

    at = np.r_[curve.x, R(2).uniform(values.min(), np.median(values), 100)]
    expected = kernel_sum(at) / np.trapezoid(kernel_sum(curve.x), curve.x)
    assert np.abs(curve.evaluate(at) - expected).max() < 1e-3 * expected.max()


def test_width_is_narrow_at_a_spike_and_wide_in_its_tails():
    curve = kc.density(MARRON_WAND["kurtotic"].sample(5000, 1), bandwidth=kc.Adaptive(stiffness=0.5))
    spike, *tails = np.interp([0, -1.5, 1.5], curve.x, curve.bandwidth)
    assert min(tails) > 3 * spike


def test_distant_clusters_of_unlike_scale_give_two_main_peaks():
    rng = R(0)
    curve = kc.density(np.r_[rng.normal(30, 1, 40), rng.normal(1800, 150, 60)], bandwidth="adaptive")
    narrow, wide = curve.peaks(None, prominence=0.5)
    assert narrow.position == pytest.approx(30, abs=1)
    assert wide.position == pytest.approx(1800, abs=150)


def test_ranks_first_on_a_sawtooth_rate():
    shape, errors = TUNING["sawtooth rate"], []
    for seed in range(4):
        trials = [shape.sample(100, [seed, trial]) for trial in range(40)]
        curves = [kc.rate(trials, window=shape.support, bandwidth=method) for method in ("adaptive", "shimazaki")]
        errors.append([shape.error(curve.x, curve.y / 100) for curve in curves])
    adaptive, fixed = np.mean(errors, axis=0)
    assert adaptive < 0.9 * fixed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": "hann"}, "boxcar, gauss, laplace, cauchy"),
        ({"window": ["gauss"]}, "Unknown window"),
        *[({"stiffness": bad}, "from 0.01 to 1") for bad in (0, -1, 1.5, np.nan, "0.5")],
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(kc.InputError, match=message):
        kc.Adaptive(**options)

"""Rates, trials, groups and histograms."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, Z, gauss_cost, integrated_cost, nearest_minimum, said


def response(r, trials, burst=1):
    """Poisson events, or bursts of them, with a peak at 0.4 on a baseline, in the window (0, 1)."""
    rows = []
    for _ in range(trials):
        times = np.r_[r.uniform(size=r.poisson(8 / burst)), r.normal(0.4, 0.08, r.poisson(8 / burst))]
        times = times.repeat(burst) + r.normal(0, 0.002 * (burst > 1), times.size * burst)
        rows.append(times[(times > 0) & (times < 1)])
    return rows


@pytest.mark.parametrize("bandwidth", ["shimazaki", "trials", "adaptive", 0.05])
def test_area_is_events_per_trial_and_empty_trials_count(bandwidth):
    curve = kc.rate([[0.11, 0.35], [], [0.12, 0.31, 0.8]], window=(0, 1), bandwidth=bandwidth)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(5 / 3, rel=1e-3)
    assert (curve.n, curve.trials, curve.x[0], curve.x[-1]) == (5, 3, 0, 1)


def test_no_events_give_a_zero_line():
    curve = kc.rate([[], []], window=(0, 1))
    assert not curve.y.any()
    assert (curve.x[0], curve.x[-1], curve.evaluate(0.5), curve.peaks()) == (0, 1, 0, ())
    assert 3 < np.median(curve.band().high) < 12  # One to two events in two trials of a fifth of the window.
    assert not kc.psth([[], []], window=(0, 1)).heights.any()


def test_edges_are_corrected():
    curve = kc.rate([np.linspace(0.005, 0.995, 100)], window=(0, 1), bandwidth=0.05)
    assert curve.y == pytest.approx(100, rel=1e-4)


@pytest.mark.parametrize("kernel", ["gaussian", "boxcar", "laplace"])
def test_steady_events_give_a_flat_line(kernel):
    curve = kc.rate([np.linspace(0.005, 0.995, 100)], window=(0, 1), kernel=kernel)
    assert curve.y == pytest.approx(100, rel=1e-4)
    assert said(curve, "too even or too few")


@pytest.mark.parametrize("kernel", ["alpha", "exponential"])
@pytest.mark.parametrize("bandwidth", [0.05, "shimazaki"])
def test_causal_kernels_put_nothing_before_the_event(kernel, bandwidth):
    curve = kc.rate([[0.02]], window=(0, 1), kernel=kernel, bandwidth=bandwidth)
    assert not curve.y[curve.x < 0.02].any()
    assert not curve.evaluate([0, 0.01, 0.019999]).any()
    assert curve.evaluate(0.05) > 0


def test_causal_cost_is_integrated_over_the_window_only():
    trials = response(R(0), 8)
    selection = kc.rate(trials, window=(0, 1), kernel="alpha", bandwidth="shimazaki").selection
    x = np.concatenate(trials)
    exact = [integrated_cost(x, w, "alpha", (0, 1)) * (x.size / 8) ** 2 for w in selection.candidates[20::20]]
    assert selection.cost[20::20] == pytest.approx(exact, rel=0.02)


def test_events_outside_the_window_are_counted_and_layouts_agree():
    curve = kc.rate([[-1, 0.2, 0.3, 2], [0.25]], window=(0, 1))
    assert said(curve, "2 events outside")
    assert kc.rate(np.array([[0.2, 0.3], [0.25, np.nan]]), window=(0, 1)).y == pytest.approx(curve.y)
    assert kc.rate([0.2, 0.3, 0.25], window=(0, 1)).y == pytest.approx(2 * curve.y)


@pytest.mark.parametrize("window", [(0, 1), (0, 400)])
def test_trials_selector_minimises_its_cost_and_ignores_bursts(window):
    trials = response(R(1), 20, burst=4)
    x, labels = np.concatenate(trials), np.repeat(np.arange(20), [len(row) for row in trials])
    found = kc.rate(trials, window=window, bandwidth="trials").selection.value
    exact = nearest_minimum(lambda w: gauss_cost(x, w, window, trial=labels, factor=20 / 19), found)
    assert found == pytest.approx(exact, rel=0.005)
    assert found > 5 * kc.rate(trials, window=window, bandwidth="shimazaki").selection.value
    rounded = kc.rate([row.round(3) for row in trials], window=window, bandwidth="trials")
    assert rounded.selection.value == pytest.approx(found, rel=0.05)


def test_unit_of_time_does_not_matter():
    trials = [row.round(3) for row in response(R(2), 60)]
    seconds, millis = kc.rate(trials, window=(0, 1)), kc.rate([1000 * row for row in trials], window=(0, 1000))
    assert millis.evaluate([0, 400]) * 1000 == pytest.approx(seconds.evaluate([0, 0.4]), rel=1e-4)


def test_cutting_a_recording():
    first, second, third = kc.cut_trials([10.1, 10.3, 20.2], onsets=[10, 20, 30], window=(-0.5, 1))
    assert (first, second, third.size) == (pytest.approx([0.1, 0.3]), pytest.approx([0.2]), 0)
    periods = kc.cut_trials([0.15, 0.3, 0.35], period=0.1)
    assert [row.round(9).tolist() for row in periods] == [[], [0.05], [], [0, 0.05]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: kc.rate([], window=(0, 1)), "no trials"),
        (lambda: kc.rate([[1]], window=(0, None)), "finite"),
        (lambda: kc.rate([[1]], window=(1, 0)), "low to high"),
        (lambda: kc.rate([[0.1, 0.2]], window=(0, 1), bandwidth="trials"), "two trials"),
        (lambda: kc.rate([[]], window=(0, 1), bandwidth="best"), "Choose one of"),
        (lambda: kc.cut_trials([1, 2]), "onsets or a period"),
        (lambda: kc.cut_trials([1, 2], period=1e-9), "unit"),
        (lambda: kc.histogram([3, 3]), "type a bin width"),
        (lambda: kc.histogram([1, 3], width=0), "positive"),
        (lambda: kc.densities({"a": Z, "b": Z}, shared=True, bandwidth="adaptive"), "separate"),
        (lambda: kc.densities({"a": Z}).difference(), "exactly two"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(kc.InputError, match=words):
        call()


def test_one_bad_group_does_not_stop_the_others():
    groups = kc.densities({"a": Z, "b": [2.5] * 6, "c": []})
    assert (groups.curves["a"].y == kc.density(Z).y).all()
    assert "all equal" in groups.failures["b"]
    assert said(groups, "c is not drawn")


def test_shared_bandwidth():
    groups = kc.densities({"a": Z, "b": 4 * Z}, shared=True)
    assert [curve.bandwidth[0] for curve in groups.curves.values()] == pytest.approx([2 * 0.29618] * 2, rel=1e-3)


def test_difference_band_covers_no_difference():
    covered = []
    for seed in range(25):
        r = R(seed)
        difference = kc.rates({"a": response(r, 30), "b": response(r, 20)}, window=(0, 1)).difference(
            simultaneous=False
        )
        covered.append(np.mean((difference.low <= 0) & (difference.high >= 0)))
    assert 0.92 < np.mean(covered) < 0.99
    shifted = kc.densities({"a": Z, "b": Z + 2}).difference()
    assert np.interp(-0.5, shifted.x, shifted.low) > 0.2


def origin_averaged_cost(x, width):
    """T (2 mean - variance) / width^2 - N^2 / T from real histograms, over N^2."""
    costs = []
    for shift in np.arange(200) / 200:
        counts = np.histogram(x, np.arange(x.min() - (1 + shift) * width, x.max() + 2 * width, width))[0] * 1.0
        span = counts.size * width
        costs.append(span * (2 * counts.mean() - counts.var()) / width**2 - x.size**2 / span)
    return np.mean(costs) / x.size**2


def test_histogram_cost_is_the_published_one_on_the_kernels_scale():
    result = kc.histogram(Z)
    widths = result.selection.candidates[10::15]
    assert result.selection.cost[10::15] == pytest.approx([origin_averaged_cost(Z, w) for w in widths], abs=4e-4)
    assert origin_averaged_cost(Z, result.width) < min(origin_averaged_cost(Z, w) for w in widths) + 1e-4
    assert (result.counts == np.histogram(Z, result.edges)[0]).all()
    assert result.heights @ np.diff(result.edges) == pytest.approx(1)


@pytest.mark.parametrize("step", [0.1, 0.25, 1])
@pytest.mark.parametrize("bounds", [None, (-10, None), (-10, 10)])
def test_histogram_of_rounded_data_has_whole_steps(step, bounds):
    result = kc.histogram(np.round(Z / step) * step, bounds=bounds)
    assert result.width / step == pytest.approx(max(round(result.width / step), 1))
    assert result.edges / step % 1 == pytest.approx(0.5)
    assert result.counts.sum() == 1000


@pytest.mark.parametrize("far", [1e3, 1e12])
def test_histogram_with_an_outlier(far):
    result = kc.histogram(np.r_[Z, far])
    assert result.width == pytest.approx(kc.histogram(Z).width, rel=0.02)
    assert (result.counts.sum(), result.counts[-1]) == (1001, 1)


def test_psth_tiles_the_window():
    trials = response(R(3), 30)
    result = kc.psth(trials, window=(0, 1))
    assert result.edges == pytest.approx(np.linspace(0, 1, result.counts.size + 1))
    assert result.heights == pytest.approx(np.histogram(np.concatenate(trials), result.edges)[0] / 30 / result.width)
    assert 5 <= result.counts.size <= 30
    assert kc.psth([np.linspace(0.005, 0.995, 100)], window=(0, 1)).counts.tolist() == [100]


def test_band_in_a_window_of_any_length():
    trials = [[0.1 + index / 100, 0.3 - index / 70] for index in range(8)]
    assert np.isfinite(kc.rate(trials, window=(0, 1e12)).band().high).all()


def test_events_all_at_one_time_need_a_typed_width():
    with pytest.raises(kc.InputError, match="all equal"):
        kc.rate([[0.5], [0.5], [0.5]], window=(0, 1))


def bursts(r):
    return [(r.uniform(0, 1.5, r.poisson(5))[:, None] + [0, 0.004, 0.008]).ravel() for _ in range(40)]


def test_bursts_are_no_structure_by_default():
    samples = [bursts(R(seed)) for seed in range(10)]
    curves = [kc.rate(trials, window=(0, 1.5)) for trials in samples]
    assert np.median([np.abs(curve.y - 10).max() for curve in curves]) < 2
    assert np.median([kc.psth(trials, window=(0, 1.5)).counts.size for trials in samples]) <= 3
    assert kc.rate(samples[0], window=(0, 1.5), bandwidth="shimazaki").selection.value < 0.015
    assert kc.rate(samples[0][:4], window=(0, 1.5)).selection.method == "shimazaki"


@pytest.mark.parametrize("pooled", [False, True])
def test_a_locked_response_stays_in_the_rate(pooled):
    r = R(0)
    trials = [np.round(np.r_[r.uniform(-200, 300, r.poisson(5)), r.normal(5, 0.2)]) for _ in range(100)]
    trials, each = ([np.concatenate(trials)], 100) if pooled else (trials, 1)
    curve = kc.rate(trials, window=(-200, 300))
    assert curve.with_bandwidth(1).evaluate(5) == pytest.approx(0.4 * each, rel=0.03)
    assert curve.evaluate(5) > 0.4 * each
    assert kc.psth(trials, window=(-200, 300)).heights.max() == pytest.approx(each, rel=0.05)
    assert not curve.point_masses
    assert not said(curve, "duplicate")


def test_equal_times_in_different_trials_are_nothing_to_report():
    trials = [np.r_[0.25, row] for row in response(R(0), 12)]
    curve = kc.rate(trials, window=(0, 1))
    assert curve.selection.value > 0.01
    assert {note.kind for note in curve.notes} <= {"rival"}


@pytest.mark.parametrize("digits", [3, 12])
@pytest.mark.parametrize("double", [lambda trials: trials * 2, lambda trials: [row.repeat(2) for row in trials]])
@pytest.mark.parametrize("count", [3, 20])
def test_copies_of_trials_or_of_events_do_not_narrow_the_width(count, double, digits):
    trials = [row.round(digits) for row in response(R(0), count)]
    once, twice = (kc.rate(each, window=(0, 1)) for each in (trials, double(trials)))
    assert twice.selection.value == pytest.approx(once.selection.value, rel=0.25)


def test_a_trial_counts_only_while_it_was_recorded():
    trials, recorded = [[0.5, 2.5, 3.5], [0.5, 1.5]], [(0, 4), (0, 1)]
    bins = kc.psth(trials, window=(0, 4), width=1, recorded=recorded)
    assert (bins.heights.tolist(), bins.n) == ([1, 0, 1, 1], 4)
    assert kc.rate(trials, window=(0, 9), recorded=recorded).bounds == (0, 4)
    r = R(0)
    ends = r.uniform(0.2, 1.5, 400).clip(0, 1)
    trials = [r.uniform(0, end, r.poisson(10 * end)) for end in ends]
    (curve,) = kc.rates({"a": trials}, window=(0, 1), recorded={"a": np.c_[0 * ends, ends]}).curves.values()
    assert curve.y == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize("recorded", [[(0, 1)], [(0, 1), (2, 1)], [(0, 1), (2, 3)], [(5, 6), (5, 6)]])
def test_senseless_recorded_stretches(recorded):
    with pytest.raises(kc.InputError, match="recorded"):
        kc.rate([[0.5], [2.5]], window=(0, 3), recorded=recorded)

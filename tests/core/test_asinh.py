"""The asinh axis in the library, held against the same analysis of values that were transformed by hand."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.axis.asinh import AsinhAxis, needs_asinh


def stained(seed, size=600, bright=8000.0):
    """A cytometer's channel: noise of 150 around 0, and a third of the cells bright."""
    random = np.random.default_rng(seed)
    return random.normal(0, 150, size) + (np.arange(size) % 3 == 0) * random.lognormal(np.log(bright), 0.5, size)


CELLS = stained(0)


def test_the_curve_is_the_kernel_sum_of_the_transformed_values():
    curve, at = kc.density(CELLS, asinh=500, bandwidth=0.2), np.array([-400, 0, 90, 7000, 30_000])
    distances = (np.arcsinh(at / 500)[:, None] - np.arcsinh(CELLS / 500)) / 0.2
    assert curve.evaluate(at) == pytest.approx(
        np.exp(-(distances**2) / 2).mean(axis=1) / 0.2 / np.sqrt(2 * np.pi), abs=1e-3
    )
    assert np.trapezoid(curve.y, np.arcsinh(curve.x / 500)) == pytest.approx(1, abs=1e-3)
    assert (curve.asinh, curve.log, kc.density(CELLS).asinh) == (500, False, None)
    assert "asinh=500" in repr(pickle.loads(pickle.dumps(curve)))


@pytest.mark.parametrize("method", ["auto", "sheather-jones", "adaptive", "blend"])
def test_all_that_a_curve_gives_is_that_of_the_transformed_values(method):
    curve, plain = kc.density(CELLS, asinh=300, bandwidth=method), kc.density(np.arcsinh(CELLS / 300), bandwidth=method)
    assert curve.width == pytest.approx(plain.width)
    assert curve.x == pytest.approx(300 * np.sinh(plain.x))
    assert curve.band().high == pytest.approx(plain.band().high)
    assert [peak.position for peak in curve.peaks()] == pytest.approx(
        [300 * np.sinh(p.position) for p in plain.peaks()]
    )
    assert curve.quantile([0.1, 0.9]) == pytest.approx(300 * np.sinh(plain.quantile([0.1, 0.9])))
    assert curve.cdf(-100) == pytest.approx(plain.cdf(np.arcsinh(-1 / 3)))
    assert curve.summary.median == pytest.approx(np.median(CELLS))


def test_histograms_and_selectors_take_it_too():
    bins = kc.histogram(CELLS, asinh=300)
    assert bins.asinh == 300 and np.diff(np.arcsinh(bins.edges / 300)) == pytest.approx(bins.width)
    assert bins.counts.tolist() == np.histogram(CELLS, bins.edges)[0].tolist()
    assert kc.select_bandwidth(CELLS, asinh=True).value == kc.density(CELLS, asinh=True).width


@pytest.mark.parametrize("seed", range(8))
def test_the_chosen_cofactor_keeps_the_noise_in_one_peak_in_any_unit(seed):
    cells = stained(seed, 3000)
    curve = kc.density(cells, asinh=True)
    assert 150 < curve.asinh < 450
    assert [peak.position for peak in curve.peaks()] == [pytest.approx(0, abs=120), pytest.approx(8000, rel=0.3)]
    assert kc.density(cells[::-1] / 1000, asinh=True).asinh == pytest.approx(curve.asinh / 1000)


def test_a_cofactor_far_below_the_noise_would_split_it():
    assert len(kc.density(stained(0, 3000), asinh=10).peaks()) == 3


def test_counts_choose_the_cofactor_of_so_many_rows_and_missing_values_do_not_matter():
    counts = np.where(CELLS < -150, 9, 1)
    repeated = kc.density(np.append(CELLS.repeat(counts), np.nan), asinh=True).asinh
    assert kc.density(CELLS, counts=counts, asinh=True).asinh == repeated > kc.density(CELLS, asinh=True).asinh


def test_groups_share_one_cofactor_and_are_compared_in_the_unit_of_the_data():
    groups = {"dim": CELLS / 4, "bright": stained(1), "empty": []}
    made = kc.densities(groups, asinh=True)
    pooled = kc.density(np.concatenate(list(groups.values())), asinh=True).asinh
    assert [curve.asinh for curve in made.curves.values()] == [pooled, pooled] and list(made.failures) == ["empty"]
    plain = kc.densities({name: np.arcsinh(np.divide(x, pooled)) for name, x in groups.items()})
    (pair,), (other,) = made.compare().pairs, plain.compare().pairs
    assert (pair.p_value, pair.overlap) == pytest.approx((other.p_value, other.overlap))
    assert np.ravel(pair.intervals) == pytest.approx(pooled * np.sinh(np.ravel(other.intervals)), rel=0.05)
    assert pair.shift == pytest.approx(np.median(groups["dim"][:, None] - groups["bright"]))
    assert made.difference().high == pytest.approx(plain.difference().high, abs=1e-6)


def test_bounds_limits_and_zeros_keep_their_place():
    cut = kc.density(np.maximum(CELLS, -100), censored=CELLS < -100, asinh=300)
    assert cut.x[0] == pytest.approx(-100) and cut.cdf(-100) == pytest.approx(np.mean(CELLS < -100))
    piled = kc.density(np.maximum(CELLS, 0), asinh=300)
    assert piled.bounds == (0, None) and piled.x[0] == 0
    assert [(mass.value, mass.share) for mass in piled.point_masses] == [
        (0, pytest.approx(np.mean(CELLS < 0), abs=0.01))
    ]


def test_rounding_around_zero_makes_no_comb():
    random = np.random.default_rng(2)
    counted = np.round(np.r_[random.normal(0, 3, 3000), -random.lognormal(5, 0.5, 1500), random.lognormal(6, 0.5, 900)])
    assert len(kc.density(counted, asinh=5).peaks(None)) == 3


def test_very_many_values_give_the_same_curve():
    cells = stained(3, 300_000)
    curve, plain = kc.density(cells, asinh=300), kc.density(np.arcsinh(cells / 300))
    assert curve.evaluate([0, 8000]) == pytest.approx(plain.evaluate(np.arcsinh([0, 8000 / 300])), rel=1e-3)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        *(({"asinh": wrong}, "cofactor of asinh must be") for wrong in (0, -5, np.nan, "yes", [1, 2])),
        ({"asinh": 5, "log": True}, "either log or asinh"),
        ({"asinh": True, "period": 360}, "no asinh axis"),
        ({"asinh": 1e150}, "cannot be told apart"),
        ({"asinh": 5, "bandwidth": 400}, "in asinh units"),
    ],
)
def test_what_cannot_be_done_is_said(keywords, words):
    with pytest.raises(kc.InputError, match=words):
        kc.density(CELLS, **keywords)


def test_dates_have_no_asinh_axis():
    with pytest.raises(kc.InputError, match="Dates have no 0"):
        kc.density(np.datetime64("2024-01-01") + np.arange(30), asinh=True)


@pytest.mark.parametrize("seed", range(40))
def test_ticks_ascend_within_the_range_hold_zero_and_stand_apart(seed):
    random = np.random.default_rng(seed)
    cofactor = 10 ** random.uniform(-6, 6)
    start, end = -random.uniform(0, 8), random.uniform(3, 14)
    values, labels = zip(*AsinhAxis(cofactor=cofactor).ticks(*cofactor * np.sinh([start, end])), strict=True)
    places = np.arcsinh(np.divide(values, cofactor))
    assert 0 in values and 3 <= len(values) <= 13 and start <= places[0] and places[-1] <= end
    assert np.diff(places).min() > (end - start) / 13
    assert [float(label.replace("−", "-")) for label in labels] == list(values)


@pytest.mark.parametrize("size", [30, 300, 3000])
def test_it_is_needed_for_stained_cells_and_seldom_for_ordinary_values(size):
    random = np.random.default_rng(size)
    assert np.mean([needs_asinh(stained(seed, size)) for seed in range(30)]) > 0.9
    ordinary = [random.normal(mean, 1, size) for mean in (0, 1, 2, -5) for _ in range(30)]
    ordinary += [random.standard_t(5, size) for _ in range(30)] + [random.lognormal(0, 3, size) for _ in range(30)]
    assert np.mean([needs_asinh(values) for values in ordinary]) < 0.02


def test_b_cells_of_a_real_sample_have_their_known_modes(shared_data):
    b220 = np.loadtxt(shared_data / "flow_mock01.csv", delimiter=",", skiprows=1, usecols=6)
    negative, positive, *_ = (peak.position for peak in kc.density(b220, asinh=500).peaks())
    assert negative == pytest.approx(120, abs=60) and positive == pytest.approx(7900, rel=0.1)

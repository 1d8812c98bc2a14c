"""Curves equal their kernel sums, and what is read from them is right."""

import math
import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.numerics.kernels import KERNELS as LIBRARY_KERNELS
from tests.core.oracles import KERNELS, R, Z, hour_of_bursts, integrated_cost, kernel_sum, regular_bursts, said

SAMPLES = {
    "normal": Z,
    "two": np.array([0.0, 1.0]),
    "outlier": np.r_[Z[:200], 1e12],
    "cauchy": R(0).standard_cauchy(500),
    "bursts": regular_bursts(),
    "rounded": np.round(Z * 3),
    "many": R(1).gamma(2, size=40_000),
}


def check_curve(curve, x, **options):
    r, width = R(0), curve.bandwidth[0]
    nodes = r.integers(curve.x.size, size=40)
    at = np.r_[curve.x[nodes], r.choice(x, 40) + r.normal(0, 2 * width, 40)].clip(*np.array([curve.x[0], curve.x[-1]]))
    exact, tolerance = kernel_sum(x, width, at, curve.kernel, **options), 1e-3 * curve.y.max()
    assert np.abs(curve.evaluate(at) - exact).max() < tolerance
    assert np.abs(curve.y[nodes] - exact[:40]).max() < tolerance
    assert (np.diff(curve.x) > 0).all()
    assert curve.y.min() >= 0
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("name", SAMPLES)
def test_curve_is_its_kernel_sum(name, kernel):
    check_curve(kc.density(SAMPLES[name], kernel=kernel, bounds=None), SAMPLES[name])


def test_curve_resolves_an_hour_of_bursts():
    check_curve(kc.density(hour_of_bursts()), hour_of_bursts())


@pytest.mark.parametrize("kernel", ["gaussian", "boxcar", "epanechnikov", "laplace"])
@pytest.mark.parametrize("bounds", [(0, None), (None, 1), (0, 1), (-50, 50)])
@pytest.mark.parametrize("bandwidth", ["shimazaki", 0.002, 0.6])
def test_bounded_curve_is_its_reflected_sum(kernel, bounds, bandwidth):
    x, weights = R(3).beta(1, 2, 150), R(4).uniform(size=150)
    curve = kc.density(x, bounds=bounds, kernel=kernel, bandwidth=bandwidth, weights=weights)
    check_curve(curve, x, bounds=bounds, weights=weights)


@pytest.mark.parametrize("kernel", KERNELS)
def test_bandwidth_is_the_standard_deviation(kernel):
    curve = kc.density([10], bandwidth=2, kernel=kernel)
    mean = np.trapezoid(curve.x * curve.y, curve.x)
    assert np.trapezoid((curve.x - mean) ** 2 * curve.y, curve.x) == pytest.approx(4, rel=2e-3)
    assert set(KERNELS) == set(LIBRARY_KERNELS)


@pytest.mark.parametrize("kernel", KERNELS)
def test_each_kernel_has_its_own_optimum(kernel):
    x = Z[:150]
    selection = kc.select_bandwidth(x, kernel=kernel)
    costs = [integrated_cost(x, selection.value * factor, kernel, (-9, 9)) for factor in (1, 0.5, 0.8, 1.25, 2)]
    assert costs[0] == pytest.approx(selection.cost.min(), rel=0.01)
    assert costs[0] < min(costs[1:]) + 5e-4


def test_matches_scipy_at_the_same_width():
    stats = pytest.importorskip("scipy.stats")
    curve = kc.density(Z, bandwidth=0.2)
    assert curve.y == pytest.approx(stats.gaussian_kde(Z, 0.2 / Z.std(ddof=1))(curve.x), abs=1e-5)


@pytest.mark.parametrize("far", [1e4, 1e12])
def test_first_view_shows_the_bulk_and_names_the_far_value(far):
    curve = kc.density(np.r_[Z, far])
    assert -6 < curve.view[0] < -3.5 < 3 < curve.view[1] < 6
    assert said(curve, f"{far:.6g}")


def test_log_axis_has_unit_area_per_decade():
    x = R(0).lognormal(0, 2, 500)
    curve = kc.density(x, log=True)
    assert np.trapezoid(curve.y, np.log10(curve.x)) == pytest.approx(1, abs=1e-4)
    assert curve.evaluate([2.0, -1]) == pytest.approx(
        [*kernel_sum(np.log10(x), curve.bandwidth[0], [np.log10(2)]), 0], 1e-3
    )
    assert curve.quantile(0.5) == pytest.approx(np.median(x), rel=0.15)


def test_cumulative_quantiles_and_sampling():
    curve, at = kc.density(Z[:50], bandwidth=0.4), np.array([-9, -1.3, 0.2, 2, 9])
    exact = [np.mean([(1 + math.erf((point - value) / 0.4 / 2**0.5)) / 2 for value in Z[:50]]) for point in at]
    assert curve.cdf(at) == pytest.approx(exact, abs=1e-4)
    assert curve.quantile(exact[1:4]) == pytest.approx(at[1:4], abs=1e-3)
    assert curve.share(-1.3, 2) == pytest.approx(exact[3] - exact[1], abs=1e-4)
    assert curve.share(None, None) == 1
    draws = curve.sample(50_000, rng=1)
    assert draws.var() == pytest.approx(Z[:50].var() + 0.16, rel=0.03)
    assert (draws == curve.sample(50_000, rng=1)).all()


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "triangular", "boxcar"])
def test_peak_is_not_tied_to_the_grid(kernel):
    (peak,) = kc.density([0.298, 0.3, 0.302], kernel=kernel).peaks(None)
    assert peak.position == pytest.approx(0.3, abs=1e-5)
    assert peak.share == pytest.approx(1)


def test_peak_table():
    low, high = kc.density([0, 0, 0, 4], bandwidth=1).peaks(None)
    at = np.linspace(-1, 5, 6001)
    exact = kernel_sum([0, 0, 0, 4], 1, at)
    assert (low.position, low.height) == pytest.approx((at[exact.argmax()], exact.max()), abs=1e-3)
    assert high.prominence == pytest.approx(exact[4500:].max() - exact[2000:5000].min(), abs=1e-4)
    assert low.share + high.share == pytest.approx(1)
    assert len(kc.density(regular_bursts(), bandwidth=0.05).peaks(None)) == 60
    assert kc.density(R(0).exponential(size=500), bounds=(0, None), bandwidth=0.5).peaks(None)[0].position == 0


@pytest.mark.parametrize("options", [{}, {"kernel": "laplace"}, {"bandwidth": "adaptive"}])
def test_results_are_immutable_and_picklable(options):
    x = R(0).exponential(size=300)
    curve = kc.density(x, **options)
    x[:] = 0
    copy = pickle.loads(pickle.dumps(curve))
    assert (copy.evaluate(1), copy.notes, repr(copy)) == (curve.evaluate(1), curve.notes, repr(curve))
    assert copy.with_bandwidth(0.3).evaluate(1) > 0.2
    for array in (curve.y, copy.y, curve.values, curve.selection.cost):
        with pytest.raises(ValueError, match="read-only"):
            array[:1] = 0
    with pytest.raises(AttributeError):
        curve.n = 3


def test_slider_equals_a_fresh_call():
    x = SAMPLES["many"]
    curve = kc.density(x)
    for width in (1e-3, 0.5):
        assert (curve.with_bandwidth(width).y == kc.density(x, bandwidth=width).y).all()
        check_curve(curve.with_bandwidth(width), x, bounds=curve.bounds)


def test_missing_values_are_counted_and_containers_are_alike():
    pandas = pytest.importorskip("pandas")
    expected = kc.density([1, 2, 4.5]).y
    for x in (
        [1, np.nan, 2, None, 4.5],
        pandas.Series([1, None, 2, None, 4.5], dtype="Float64"),
        np.ma.masked_equal([1, 0, 2, 0, 4.5], 0),
        pandas.DataFrame({"a": [1, np.nan, 2, np.nan, 4.5]}),
    ):
        curve = kc.density(x)
        assert (curve.y == expected).all()
        assert said(curve, "2 missing values")
        assert said(curve, "only 3 values")


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        ([], {}, "no values"),
        ([np.nan], {}, "missing"),
        ([1], {}, "only one value.*type a bandwidth"),
        ([2.5] * 6, {}, "all equal"),
        ([1, np.inf], {}, "infinite"),
        ([1, 1e300], {}, "Rescale"),
        ("1 2 3", {}, "read_table"),
        ([1, "a"], {}, "only numbers"),
        ([[1, 2], [3, 4]], {}, "one column"),
        ([1, 2], {"bandwidth": 0}, "positive"),
        ([1, 2], {"bandwidth": -1}, "positive"),
        ([1, 2], {"bandwidth": None}, "finite number"),
        ([1, 2], {"bandwidth": 1e-20}, "wider"),
        ([1, 2], {"bandwidth": "best"}, "Choose one of: auto, shimazaki"),
        ([1, 2], {"kernel": "normal"}, "Choose one of: gaussian"),
        ([1, 2], {"bandwidth": "trials"}, "rate"),
        ([1, 2], {"bandwidth": "adaptive", "kernel": "boxcar"}, "gaussian"),
        ([1, 2], {"bandwidth": "scott", "kernel": "alpha"}, "symmetric"),
        ([1, 2], {"bounds": (0, None), "kernel": "alpha"}, "causal"),
        ([1, 2], {"bounds": (3, 0)}, "low to high"),
        ([1, 2], {"bounds": (1.5, None)}, "1 value outside"),
        ([-1, 2], {"log": True}, "1 negative value"),
        ([1, 2], {"weights": [1]}, "one for each"),
        ([1, 2], {"weights": [1, -1]}, "negative"),
        ([1, 2], {"weights": [0, 0]}, "above 0"),
        ([1, 2], {"counts": [1, 0.5]}, "whole"),
        ([1, 2], {"counts": [1, 1], "weights": [1, 1]}, "not both"),
    ],
)
def test_bad_input_names_its_cause(x, options, words):
    with pytest.raises(kc.InputError, match=words):
        kc.density(x, **options)


@pytest.mark.parametrize("seed", range(40))
def test_any_data_and_options_give_a_density(seed):
    r = R(seed)
    x = r.standard_t(r.uniform(0.8, 5), int(10 ** r.uniform(0.5, 3))).round(r.choice([0, 1, 3, 15]))
    x = np.r_[x, x[: r.integers(x.size)] if seed % 3 == 0 else [], 0.5, 1.5] * 10 ** r.uniform(-9, 9)
    bounds = [None, (x.min(), None), (x.min(), x.max())][r.integers(3)]
    method = r.choice(["shimazaki", "lscv", "likelihood", "holdout", "sheather-jones", "isj", "silverman", "adaptive"])
    curve = kc.density(x, bandwidth=str(method), bounds=bounds)
    band = curve.band()
    assert np.trapezoid(curve.y, curve.x) + sum(mass.share for mass in curve.point_masses) == pytest.approx(1, abs=2e-3)
    assert ((band.low >= 0) & (band.low <= curve.y) & (curve.y <= band.high) & np.isfinite(band.high)).all()
    assert (np.diff(curve.quantile(np.linspace(0, 1, 30))) >= 0).all()
    assert sum(peak.share for peak in curve.peaks(None)) <= 1 + 1e-9

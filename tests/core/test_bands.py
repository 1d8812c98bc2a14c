"""Bands cover the truth about as often as they say."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, Z, gauss, kernel_sum
from tests.core.test_rates import response


def coverage(fit, truth, at, repeats=40):
    return pointwise(fit, truth, at, repeats).mean()


def pointwise(fit, truth, at, repeats):
    hits = []
    for seed in range(repeats):
        curve = fit(R(seed))
        band = curve.band()
        hits.append((np.interp(at, curve.x, band.low) <= truth) & (truth <= np.interp(at, curve.x, band.high)))
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "alpha"])
def test_normal_density(kernel):
    at = np.linspace(-2, 2, 41)
    assert 0.93 < coverage(lambda r: kc.density(r.normal(size=500), kernel=kernel), gauss(at, 1), at) < 0.985


def test_bounded_density():
    at = np.linspace(0, 3, 41)
    assert 0.93 < coverage(lambda r: kc.density(r.exponential(size=500), bounds=(0, None)), np.exp(-at), at) < 0.98


@pytest.mark.parametrize(("trials", "burst"), [(3, 1), (10, 1), (40, 1), (40, 4)])
def test_rates_also_when_bursty(trials, burst):
    at = np.linspace(0, 1, 41)
    method = "trials" if burst > 1 else "shimazaki"
    truth = 8 + 8 * gauss(at - 0.4, 0.08)
    assert (
        0.93
        < coverage(lambda r: kc.rate(response(r, trials, burst), window=(0, 1), bandwidth=method), truth, at)
        < 0.985
    )


@pytest.mark.parametrize("length", [1, 2])
def test_a_weak_peak(length):
    def fit(r):
        trials = [
            np.r_[r.uniform(0, length, r.poisson(10 * length)), r.normal(0.5, 0.05, r.poisson(1.2533))]
            for _ in range(20)
        ]
        return kc.rate(trials, window=(0, length))

    assert coverage(fit, 20, [0.5], repeats=100) >= 0.8


@pytest.mark.parametrize("options", [{}, {"bandwidth": "adaptive"}, {"kernel": "epanechnikov"}])
def test_coarsely_rounded_values(options):
    at = np.linspace(-2, 2, 17)
    shares = pointwise(lambda r: kc.density((2 * r.normal(size=30_000)).round() / 2, **options), gauss(at, 1), at, 50)
    assert shares.mean() >= 0.9
    assert shares.min() >= 0.8


def test_importance_weights_at_the_worst_point():
    at = np.linspace(-1, 3, 9)
    assert (
        pointwise(lambda r: kc.density(x := r.normal(size=1000), weights=np.exp(x)), gauss(at - 1, 1), at, 200).min()
        >= 0.85
    )


def test_few_values_between_bounds():
    at = np.linspace(0.05, 0.95, 19)
    assert coverage(lambda r: kc.density(r.beta(2, 2, 30), bounds=(0, 1)), 6 * at * (1 - at), at) >= 0.9


def test_repeated_rounded_rows():
    at = np.linspace(-2, 2, 17)
    assert (
        coverage(lambda r: kc.density(r.normal(size=200).round(1).repeat(r.integers(1, 8, 200))), gauss(at, 1), at)
        >= 0.9
    )


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_the_band_is_level_through_a_silence_at_the_windows_end(kernel):
    curve = kc.rate(response(R(0), 10), window=(0, 6), kernel=kernel)
    high = np.interp([2, 3, 4, 5, 5.4], curve.x, curve.band().high)
    assert high == pytest.approx(high[0], rel=0.05)


def test_duplicated_records_do_not_narrow_the_band():
    assert kc.density(np.r_[Z, Z]).band().high == pytest.approx(kc.density(Z).band().high, rel=1e-3)


@pytest.mark.parametrize("options", [{}, {"kernel": "triangular"}])
def test_bootstrap_is_seeded_and_at_the_true_percentiles(options):
    x, at, r = Z[:200], [-1, 0, 1], R(9)
    curve = kc.density(x, bandwidth=0.4, **options)
    band = curve.band(0.9, method="bootstrap", resamples=600, rng=1)
    draws = [kernel_sum(r.choice(x, 200), 0.4, at, curve.kernel) for _ in range(1500)]
    limits = np.array([np.interp(at, curve.x, band.low), np.interp(at, curve.x, band.high)])
    assert limits == pytest.approx(np.percentile(draws, [5, 95], axis=0), abs=0.007)
    assert (band.low == curve.band(0.9, method="bootstrap", resamples=600, rng=1).low).all()


def test_bootstrap_of_a_long_curve_has_binomial_limits_at_every_value():
    counts = np.tile([1, 5, 12, 13, 400], 40)
    x = 20.0 * np.arange(counts.size)
    curve = kc.density(x.repeat(counts) + R(1).uniform(0, 1e-3, counts.sum()), bandwidth=1, bounds=(0, None))
    band, total = curve.band(0.9, method="bootstrap"), counts.sum()
    tops = curve.x.searchsorted(x - 1e-6)
    found = np.array([band.low[tops], band.high[tops]]) / curve.y[tops] * counts
    expected = np.percentile(R(0).binomial(total, counts[:5] / total, (20_000, 5)), [5, 95], axis=0)
    assert (np.abs(found - np.tile(expected, 40)) < 0.9 + 0.3 * np.sqrt(counts)).all()


@pytest.mark.parametrize("trials", [2, 30])
@pytest.mark.parametrize("bandwidth", [0.05, "adaptive"])
def test_bootstrap_of_a_rate_is_about_as_wide_as_poisson_noise(trials, bandwidth):
    curve = kc.rate(response(R(0), trials), window=(0, 1), bandwidth=bandwidth)
    band = curve.band(method="bootstrap", resamples=200)
    expected = 3.92 * np.sqrt(curve.y * 0.282 / (trials * np.minimum(curve.bandwidth, 0.282)))
    assert np.median((band.high - band.low) / expected) == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("options", [{"level": 95}, {"method": "wild"}, {"method": "bootstrap", "resamples": 1}])
def test_bad_settings(options):
    with pytest.raises(kc.InputError):
        kc.density(Z).band(**options)


def holds_whole(band, truth):
    return bool(((band.low <= truth + 1e-6) & (truth <= band.high + 1e-6)).all())


def peaked(x):
    return 8 + 8 * gauss(x - 0.4, 0.08)


WHOLE = {
    "normal": (lambda r: kc.density(r.normal(size=400)), lambda x: gauss(x, 1)),
    "rounded": (lambda r: kc.density(r.normal(size=400).round(1), kernel="triangular"), lambda x: gauss(x, 1)),
    "weighted": (lambda r: kc.density(r.normal(size=600), weights=r.exponential(size=600)), lambda x: gauss(x, 1)),
    "bounded": (lambda r: kc.density(r.beta(2, 2, 2000), bounds=(0, 1)), lambda x: 6 * x * (1 - x)),
    "adaptive": (lambda r: kc.density(r.normal(size=400), bandwidth="adaptive"), lambda x: gauss(x, 1)),
    "bursty": (lambda r: kc.rate(response(r, 25, 4), window=(0, 1)), peaked),
}


@pytest.mark.native
def test_simultaneous_bands_hold_the_whole_curve_and_pointwise_ones_do_not():
    held = np.zeros((len(WHOLE), 3))
    for row, (fit, truth) in zip(held, WHOLE.values(), strict=True):
        for curve in map(fit, map(R, range(50))):
            bands = curve.band(0.95, True), curve.band(0.95, True, method="bootstrap", resamples=100), curve.band()
            row += [holds_whole(band, truth(curve.x)) / 50 for band in bands]
    assert held[:, :2].min() >= 0.85
    assert held.mean(axis=0)[:2] == pytest.approx(0.955, abs=0.03)
    assert held[:, 2].mean() < 0.75


@pytest.mark.native
def test_the_band_of_a_difference_is_simultaneous():
    held = []
    for r in map(R, range(100)):
        rates = kc.rates({"a": response(r, 30), "b": response(r, 12)}, window=(0, 1)).difference()
        shapes = kc.densities({"a": r.normal(size=300), "b": r.normal(1, 0.5, 600)}).difference()
        held += [holds_whole(rates, 0), holds_whole(shapes, gauss(shapes.x, 1) - gauss(shapes.x - 1, 0.5))]
    assert 0.93 <= np.mean(held) <= 0.985


def test_simultaneous_levels_hold_all_shares():
    shares = np.array([0.1, 0.15, 0.2, 0.25, 0.2, 0.1])
    scales = [kc.density(np.arange(6), counts=R(seed).multinomial(300, shares)) for seed in range(300)]
    for simultaneous, least, most in ((True, 0.93, 0.98), (False, 0.6, 0.85)):
        rows = (zip(scale.levels(0.95, simultaneous), shares, strict=True) for scale in scales)
        assert least <= np.mean([all(own.low <= share <= own.high for own, share in row) for row in rows]) <= most


@pytest.mark.parametrize("method", ["debiased", "bootstrap"])
def test_a_simultaneous_band_says_so_and_holds_any_curve(method):
    curves = [kc.density(np.exp(Z), log=True), kc.density(Z, bandwidth="blend")]
    curves.append(kc.density([1, 2, 3] * 9, bandwidth="shimazaki"))
    curves += [kc.rate(trials, window=(0, 1), kernel="alpha") for trials in ([[]], [[0.5]], response(R(0), 6))]
    for curve in [*curves, kc.density([1, 1e9], bandwidth=1)]:
        band = curve.band(simultaneous=True, method=method, resamples=20)
        assert band.simultaneous and "simultaneous" in band.notes[0]
        assert holds_whole(band, curve.y) and np.isfinite(band.high).all()

"""What the adaptive bandwidth and the blend both promise."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from tests.shapes import MARRON_WAND, TUNING, bell

R = np.random.default_rng
Z = R(0).normal(size=1000)
AT = np.linspace(-3, 3, 61)

pytestmark = pytest.mark.parametrize("method", ["adaptive", "blend"])


def assert_is_a_density(curve):
    low, high = curve.bounds
    assert np.all(np.diff(curve.x) > 0)
    assert np.all(curve.y >= 0)
    assert np.all(np.isfinite(curve.bandwidth) & (curve.bandwidth > 0))
    assert low is None or curve.x[0] >= low
    assert high is None or curve.x[-1] <= high
    assert np.trapezoid(curve.y, curve.x) + sum(mass.share for mass in curve.point_masses) == pytest.approx(1)
    assert np.allclose(curve.evaluate(curve.x), curve.y, atol=1e-6 * curve.y.max())
    band = curve.band()
    assert np.all((band.low <= curve.y) & (curve.y <= band.high) & np.isfinite(band.high))


def awkward_data(seed):
    """Clusters of any size, shape, scale and spacing, perhaps rounded, weighted or bounded."""
    rng = R(seed)
    draws = [rng.normal, rng.uniform, rng.exponential, rng.standard_cauchy, rng.lognormal]
    clusters = [
        rng.choice(draws)(size=int(2 * 150 ** rng.uniform())) * 10 ** rng.uniform(-1, 1) + rng.normal() * 30**index
        for index in range(rng.integers(1, 4))
    ]
    values = np.concatenate(clusters)
    if rng.uniform() < 0.3:
        values = np.r_[np.round(values, rng.integers(0, 2)), values.min() - 1]
    margins = rng.choice([0, 0.1, 1e6], 2)
    bounds = [values.min() - margins[0], values.max() + margins[1]]
    options = {"bounds": tuple(bound if rng.uniform() < 0.4 else None for bound in bounds)}
    if rng.uniform() < 0.3:
        options |= rng.choice(
            [{"weights": rng.lognormal(size=len(values))}, {"counts": rng.integers(1, 9, len(values))}]
        )
    return values, options


@pytest.mark.parametrize("seed", range(25))
def test_awkward_data_give_a_density_with_its_mass_at_the_data(method, seed):
    values, options = awkward_data(seed)
    curve = kc.density(values, bandwidth=method, **options)
    assert_is_a_density(curve)
    margin = 4 * np.ptp(values)
    assert curve.share(values.min() - margin, values.max() + margin) > 0.9


@pytest.mark.parametrize("values", [[0, 1], [0, 1, 3], [0.41, 0.42, 0.44], [1] * 20 + [2] * 30])
def test_very_few_distinct_values(method, values):
    assert_is_a_density(kc.density(values, bandwidth=method))


@pytest.mark.parametrize(("scale", "offset"), [(1e-15, 0), (1e3, 0), (1e9, 0), (1, 1.7e9)])
@pytest.mark.parametrize("name", ["normals and exponential", "sawtooth rate"])
def test_is_free_of_unit_and_offset(method, name, scale, offset):
    values = TUNING[name].sample(500, 0)
    plain, moved = kc.density(values, bandwidth=method), kc.density(values * scale + offset, bandwidth=method)
    at = np.linspace(values.min() + 0.01, values.max() - 0.01, 200)
    assert np.allclose(moved.evaluate(at * scale + offset) * scale, plain.evaluate(at), atol=2e-3 * plain.y.max())
    assert moved.selection.value == pytest.approx(plain.selection.value * scale, rel=0.01)


@pytest.mark.parametrize("far", [[1e4], [1e12], [-1e30, 1e100], 10 ** np.linspace(2, 9, 15)])
def test_far_values_take_their_share_and_leave_the_bulk_alone(method, far):
    curve, share = kc.density(np.r_[Z, far], bandwidth=method), len(Z) / (len(Z) + len(far))
    assert_is_a_density(curve)
    assert curve.share(-6, 6) == pytest.approx(share, abs=0.003)
    assert np.allclose(curve.evaluate(AT) / share, kc.density(Z, bandwidth=method).evaluate(AT), atol=0.02)


@pytest.mark.parametrize("values", [R(0).lognormal(0, 2, 1000), R(0).standard_cauchy(1000)])
def test_heavy_tails_keep_their_mass_in_place(method, values):
    shares = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
    assert np.allclose(kc.density(values, bandwidth=method).cdf(np.quantile(values, shares)), shares, atol=0.03)


def test_data_on_too_many_scales_get_a_coarser_curve_and_a_note(method, monkeypatch):
    monkeypatch.setattr("kde_core.estimators.multiscale.frame._HARD_NODES", 60_000)
    values = R(0).uniform(size=1000) ** 6
    curve = kc.density(values, bounds=(0, 1), bandwidth=method)
    assert curve.cdf([1e-3, 0.1]) == pytest.approx([np.mean(values < 1e-3), np.mean(values < 0.1)], abs=0.02)
    assert any("too many scales" in note for note in curve.notes)


@pytest.mark.native
def test_too_many_bursts_are_refused_with_a_remedy(method):
    rng = R(0)
    with pytest.raises(kc.InputError, match="Use a shorter stretch"):
        kc.density(rng.normal(rng.uniform(0, 3e5, 30_000).repeat(8), 0.05), bandwidth=method)


def test_a_narrow_and_a_wide_cluster_each_get_their_own_width(method):
    rng = R(0)
    curve = kc.density(np.r_[rng.normal(30, 1, 40), rng.normal(1800, 150, 60)], bandwidth=method)
    narrow, wide = np.interp([30, 1800], curve.x, curve.bandwidth)
    assert wide > 20 * narrow
    assert curve.share(25, 35) == pytest.approx(0.4, abs=0.02)
    assert curve.share(1300, 2300) == pytest.approx(0.6, abs=0.02)


def test_resolves_every_burst_of_a_long_recording(method):
    rng = R(0)
    centres = rng.uniform(1, 599, 300)
    events = np.r_[rng.normal(np.repeat(centres, rng.poisson(10, 300)), 0.05), rng.uniform(0, 600, 1200)]
    at = np.linspace(100, 200, 5000)
    truth = 2 + 10 * bell(at[:, None], centres, 0.05).sum(axis=1)
    estimate = kc.rate([events], window=(0, 600), bandwidth=method).evaluate(at)
    assert np.mean((estimate - truth) ** 2) < 0.25 * truth.var()


@pytest.mark.parametrize(("size", "step"), [(1000, 0.1), (1000, 0.5), (40_000, 0.25)])
def test_rounded_values_give_one_smooth_peak(method, size, step):
    curve = kc.density(np.round(R(1).normal(size=size) / step) * step, bandwidth=method)
    assert np.abs(curve.evaluate(AT) - bell(AT, 0, 1)).max() < 0.05
    assert curve.bandwidth.min() > 0.49 * step
    assert len([peak for peak in curve.peaks(None) if peak.height > 0.02]) == 1


def test_counts_are_repeated_values_and_weights_tilt_the_density(method):
    values, counts = np.arange(12.0), np.array([3, 9, 30, 50, 31, 12, 8, 20, 35, 22, 6, 2])
    counted, repeated = (
        kc.density(values, counts=counts, bandwidth=method),
        kc.density(np.repeat(values, counts), bandwidth=method),
    )
    assert np.allclose(counted.evaluate(values), repeated.evaluate(values))
    tilted = kc.density(Z, weights=np.exp(Z / 2), bandwidth=method)
    assert np.abs(tilted.evaluate(AT) - bell(AT, 0.5, 1)).max() < 0.06


def test_reflects_at_a_bound(method):
    curve = kc.density(R(0).exponential(size=1000), bounds=(0, None), bandwidth=method)
    below, at_bound = curve.evaluate([-1e-9, 0])
    assert below == 0
    assert 0.75 < at_bound < 1.1


def test_a_steady_rate_is_flat_up_to_the_window(method):
    curve = kc.rate([np.linspace(0.005, 0.995, 100)], window=(0, 1), bandwidth=method)
    assert (curve.x[0], curve.x[-1]) == (0, 1)
    assert np.allclose(curve.y, 100, rtol=0.02)


def test_a_rate_has_the_area_of_a_mean_trial(method):
    curve = kc.rate([[0.11, 0.35], [], [0.12, 0.31, 0.8]], window=(0, 1), bandwidth=method)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(5 / 3)
    assert kc.rate([[0.4]], window=(0, 1), bandwidth=method).y.min() > 0


@pytest.mark.parametrize(("name", "bounds"), [("gamma 2", None), ("exponential", (0, None)), ("sine rate", (0, 4))])
def test_band_covers_the_truth(method, name, bounds):
    shape, hits = TUNING[name], []
    at = np.linspace(0, 4, 40)
    for seed in range(10):
        curve = kc.density(shape.sample(600, seed), bounds=bounds, bandwidth=method)
        band = curve.band(0.95)
        low, high = np.interp(at, curve.x, band.low), np.interp(at, curve.x, band.high)
        hits.append((low <= shape.pdf(at)) & (shape.pdf(at) <= high))
    assert 0.9 < np.mean(hits) < 0.995


def test_bootstrap_band_is_about_as_wide_as_the_noise(method):
    curve = kc.density(Z, bandwidth=method)
    band, peak = curve.band(method="bootstrap", resamples=60), curve.y.argmax()
    assert band.low[peak] < curve.y[peak] < band.high[peak]
    assert 0.03 < band.high[peak] - band.low[peak] < 0.12


def test_is_deterministic_and_picklable(method):
    values = MARRON_WAND["claw"].sample(300, 0)
    curve = kc.density(values, bandwidth=method)
    copy = pickle.loads(pickle.dumps(curve))
    assert np.array_equal(copy.evaluate(AT), kc.density(values[::-1], bandwidth=method).evaluate(AT))
    assert np.array_equal(copy.band().high, curve.band().high)

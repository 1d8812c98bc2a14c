"""Rounded values, point masses, duplicates and heaping."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.observations.ties import tallied
from tests.core.oracles import R, Z, gauss, kernel_sum, said


@pytest.mark.parametrize(
    ("name", "column", "low", "high"),
    [
        ("faithful_107.txt", None, 0.09, 0.115),
        ("faithful.dat", 1, 0.09, 0.12),
        ("faithful.dat", 2, 2.2, 3.1),
        ("penguins.csv", 4, 1.5, 3.5),
        ("penguins.csv", 5, 170, 260),
        ("penguins.csv", 2, 0.59, 1.07),
        ("nerve.dat", None, 0.007, 0.0115),
        ("galaxies.csv", 1, 615, 632),
    ],
)
def test_real_columns(shared_data, name, column, low, high):
    if column is None:
        x = np.array((shared_data / name).read_text().split(), float)
    else:
        x = np.genfromtxt(shared_data / name, delimiter=",", skip_header=1)[:, column]
    assert low <= kc.select_bandwidth(x).value <= high
    if (name, column) == ("faithful.dat", 1):
        assert 10 <= kc.histogram(x).counts.size <= 30


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (np.round(Z * 3), 0.85),
        (np.round(Z, 1), 0.296),
        (np.round(Z, 1) * 1e-12 + 5e-9, 0.296e-12),
        (np.round(Z, 1).astype(np.float32), 0.296),
        (np.r_[np.round(Z[:900], 1), np.round(Z[900:], 3)], 0.296),
        (np.r_[np.zeros(30), Z[:970]], 0.30),
        (np.r_[Z[:300], Z[:300]], 0.41),
        (np.r_[Z[:300], Z[:150]], 0.41),
    ],
)
def test_ties_do_not_collapse_the_bandwidth(x, expected):
    assert kc.select_bandwidth(x).value == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("clock", [0, 3e4, 1.7e9])
def test_noise_from_subtracting_onsets_is_no_structure(clock):
    times = np.round(R(0).normal(0.5, 0.1, 2000), 3)
    onsets = clock + R(1).uniform(0, 3600, 50).repeat(40)
    assert kc.select_bandwidth(times + onsets - onsets).value == pytest.approx(
        kc.select_bandwidth(times).value, rel=0.01
    )


def test_point_mass_is_reported_and_kept_out_of_the_curve():
    curve = kc.density(np.r_[np.zeros(30), Z[:970]])
    ((mass),) = curve.point_masses
    assert (mass.value, mass.share) == (0, pytest.approx(0.03, abs=0.002))
    assert np.trapezoid(curve.y, curve.x) + mass.share == pytest.approx(1, abs=1e-4)
    assert curve.share(0, 0) == pytest.approx(mass.share)
    assert curve.quantile(curve.cdf(0) - 0.01) == 0
    assert said(curve, "point mass")


def test_duplicates_are_named():
    assert said(kc.density(np.r_[Z[:300], Z[:300]]), "duplicate")
    assert said(kc.density(np.r_[Z[:300], Z[:150]]), "duplicate")
    assert kc.density(Z).notes == ()


@pytest.mark.parametrize("bandwidth", ["shimazaki", "adaptive", "holdout", "silverman", 0.7])
def test_counts_equal_repeated_values(bandwidth):
    counted = kc.density([1, 2, 4], counts=[10, 30, 5], bandwidth=bandwidth)
    repeated = kc.density(np.repeat([1, 2, 4], [10, 30, 5]), bandwidth=bandwidth)
    assert (counted.n, counted.notes) == (45, repeated.notes)
    assert counted.y == pytest.approx(repeated.y, rel=1e-9)


def test_counts_past_32_bits():
    values = np.arange(-40, 41) / 10
    curve = kc.density(values, counts=np.rint(1e11 * gauss(values, 1)))
    assert curve.n > 2**32
    assert curve.bandwidth[0] == pytest.approx(0.05)
    assert curve.evaluate([0]) == pytest.approx(kernel_sum(values, 0.05, [0], weights=gauss(values, 1)), rel=1e-3)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x.round(1),
        lambda x: x.round(3),
        lambda x: x.round(6),
        lambda x: np.r_[x, x],
        lambda x: np.r_[x, np.full(300, 2.5)],
        lambda x: np.r_[x, np.full(3000, -99.0)],
    ],
)
def test_ties_among_many_values(spoil):
    x = R(2).normal(size=80_000)
    curve = kc.density(spoil(x))
    assert curve.selection.value == pytest.approx(kc.select_bandwidth(x).value, rel=0.15)
    assert len(curve.point_masses) == (80_000 < curve.n < 160_000)


def error(x):
    curve, at = kc.density(x), np.linspace(-4, 4, 801)
    smooth = 1 - sum(mass.share for mass in curve.point_masses)
    return np.trapezoid((curve.evaluate(at) / smooth - gauss(at, 1)) ** 2, at)


def heaped(share, digits):
    return lambda x: np.r_[np.round(x[: int(share * x.size)] * 2) / 2, x[int(share * x.size) :].round(digits)]


@pytest.mark.parametrize("size", [300, 1000, 10_000])
@pytest.mark.parametrize(
    "spoil",
    [
        heaped(0.3, 1),
        heaped(0.6, 1),
        heaped(0.15, 1),
        heaped(0.3, 2),
        heaped(0.3, 12),
        lambda x: np.r_[x.round(1), np.zeros(x.size // 33)],
        lambda x: np.r_[x.round(1), np.full(x.size // 20, 0.7)],
        lambda x: np.r_[x.round(1), np.zeros(x.size // 10)],
    ],
)
def test_heaping_and_masses_inside_a_lattice_at_most_double_the_error(spoil, size):
    samples = [R(seed).normal(size=size) for seed in range(12)]
    assert sum(error(spoil(x)) for x in samples) < 2 * sum(error(x) for x in samples)


def test_true_narrow_peaks_are_not_taken_for_heaps():
    r = R(0)
    claw = np.r_[r.normal(size=2500), r.normal(r.integers(-2, 3, 2500) / 2, 0.1)]
    curve = kc.density(claw.round(1))
    assert curve.selection.value < 0.08
    assert not curve.point_masses
    assert not said(curve, "heap")


@pytest.mark.parametrize("seed", range(10))
def test_plain_counts_have_no_point_masses(seed):
    r = R(seed)
    for x in (r.poisson(6, 2000), r.geometric(0.3, 2000), r.normal(size=2000).round(1), r.binomial(9, 0.5, 5000)):
        curve = kc.density(x, bandwidth="shimazaki")
        assert not curve.point_masses
        assert not said(curve, "heap")


def test_rounded_data_on_a_log_axis():
    x = R(0).lognormal(4, 0.7, 2000)
    exact = kc.select_bandwidth(x, log=True).value
    assert kc.select_bandwidth(x.round(), log=True).value == pytest.approx(exact, rel=0.25)
    two_digits = [float(f"{value:.2g}") for value in x]
    assert kc.select_bandwidth(two_digits, log=True).value == pytest.approx(exact, rel=0.25)


@pytest.mark.parametrize("digits", [0, 2])
@pytest.mark.parametrize("strays", [0, 0.2])
def test_many_tied_values_are_counted_exactly(digits, strays):
    random = np.random.default_rng(digits)
    x = random.normal(size=70_000)
    x = np.where(random.random(x.size) < strays, x, x.round(digits))
    for given in (x, np.sort(x)[::-1]):
        values, repeats = tallied(given)
        assert (values.repeat(repeats.astype(int)) == np.sort(x)).all()


@pytest.mark.parametrize("size", [300, 2000])
@pytest.mark.parametrize("steps", [(1, 0.5), (1, 0.01), (5, 1), (2.54, 1), (0.45359237, 1), (0.45359237, 0.1)])
def test_two_ways_of_rounding_are_called_rounding(steps, size):
    for seed in range(4):
        x = R(seed).normal(70, 10, size)
        step = R(seed + 10).choice(steps, size, p=[0.7, 0.3])
        curve = kc.density(np.round(x / step) * step)
        kinds = {note.kind for note in curve.notes}
        assert "rounding" in kinds
        assert not kinds & {"duplicates", "point-mass"}
        assert 0.5 < curve.width / kc.select_bandwidth(x).value < 2.5
        assert len(curve.peaks()) == 1


def test_repeated_rows_are_still_named_beside_converted_ones():
    pounds = 0.45359237 * R(0).normal(150, 20, 3000).round()
    assert not said(kc.density(pounds), "duplicate")
    assert said(kc.density(np.repeat(pounds[:200], 3)), "duplicate")

"""The chosen kernel is the minimum of the exact pair sum, whatever the units and the ties."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.joint import bandwidth, cost as lags, search
from tests.joint.oracle import R, cost, distance_to_minimum, shapes

Z = R(0).normal(size=(1000, 2))
SHAPES = shapes(400)
AXES = [np.diag([1.0, 0]), np.diag([0, 1.0])]
DIRECTIONS = {"per-axis": AXES, "scaled": [np.eye(2)], "round": [np.eye(2)], "full": [*AXES, np.eye(2, k=-1)]}


def noted(result, words):
    return any(words in note for note in result.notes)


@pytest.mark.parametrize("shape", DIRECTIONS)
@pytest.mark.parametrize("name", SHAPES)
def test_minimum_of_the_exact_cost(name, shape, monkeypatch):
    if (name, shape) == ("cauchy", "full"):  # Its minimum is a needle, which would be blunted.
        monkeypatch.setattr(search, "PROVEN", -np.inf)
    if name == "clusters":  # Its minimum rests on many tight clumps, so it would only be offered.
        monkeypatch.setattr(bandwidth, "SUSPECT", np.inf)
    joint = kc.joint_density(SHAPES[name], shape=shape)
    assert distance_to_minimum(SHAPES[name], joint.covariance, DIRECTIONS[shape]) < 0.015


def test_the_search_passes_a_wide_scale_for_a_better_narrow_one():
    rng = R(3)
    points = np.r_[rng.normal(0, 100, (150, 2)), rng.normal(np.repeat(rng.normal(0, 100, (5, 2)), 10, axis=0), 0.1)]
    widths = np.geomspace(0.01, 300, 60)
    best = widths[np.argmin([cost(points, np.eye(2) * width**2) for width in widths])]
    assert kc.joint_density(points, shape="round").bandwidth == pytest.approx([best, best], rel=0.1)


def test_the_surface_is_the_exact_cost():
    points = Z[:300] * [1, 50]
    surface = kc.joint_density(points).surface
    for i, j in ((8, 20), (14, 14), (22, 10)):
        assert surface.cost[i, j] == pytest.approx(cost(points, np.diag([surface.x[i], surface.y[j]]) ** 2), rel=2e-3)


@pytest.mark.parametrize("dimensions", [2, 4])
def test_weighted_minimum(dimensions):
    points, weights = R(4).normal(size=(300, dimensions)), R(5).uniform(0.2, 2, 300)
    joint = kc.joint_density(points, weights=weights)
    assert distance_to_minimum(points, joint.covariance, [np.diag(row) for row in np.eye(dimensions)], weights) < 0.015


@pytest.mark.parametrize("shape", ["per-axis", "scaled", "full"])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_free_of_units_and_offsets(shape, dimensions):
    points = R(0).normal(size=(100, dimensions))
    plain = kc.joint_density(points, shape=shape).bandwidth
    for factors in (np.array([1, 1000, 1])[:dimensions], np.array([1e-15, 1e9, 1e3])[:dimensions]):
        assert kc.joint_density(points * factors, shape=shape).bandwidth == pytest.approx(plain * factors, rel=1e-4)
    assert kc.joint_density(points + 1.7e9, shape=shape).bandwidth == pytest.approx(plain, rel=1e-3)


def test_old_faithful(shared_data):
    points = np.loadtxt(shared_data / "faithful.dat", skiprows=1, delimiter=",", usecols=(0, 1, 2))[:, 1:]
    unit = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    assert kc.joint_density(unit, shape="round").bandwidth == pytest.approx([0.047, 0.047], rel=0.05)
    eruptions, waiting = kc.joint_density(points).bandwidth
    assert 0.09 < eruptions < 0.18
    assert 2.5 < waiting < 4.5


def tied_versions():
    rng = R(1)
    return {
        "both rounded": np.round(Z * 3) / 3,
        "one rounded": np.c_[np.round(Z[:, 0] * 3) / 3, Z[:, 1]],
        "finely rounded": np.round(Z, 2),
        "doubled": np.r_[Z, Z],
        "rounded and doubled": np.round(np.r_[Z, Z], 1),
        "resampled": Z[rng.integers(0, 1000, 1500)],
        "rounded and resampled": np.round(Z[rng.integers(0, 1000, 1500)], 2),
        "point mass": np.r_[np.zeros((100, 2)), Z],
        "zero-inflated": np.r_[np.c_[np.zeros(300), rng.normal(size=300)], Z],
        "heaped": np.where(rng.random((1000, 2)) < 0.3, np.round(Z * 2) / 2, np.round(Z, 1)),
    }


@pytest.mark.parametrize("shape", ["per-axis", "full"])
@pytest.mark.parametrize("name", tied_versions())
def test_ties_do_not_collapse_the_kernel(name, shape):
    plain = kc.joint_density(Z, shape=shape)
    tied = kc.joint_density(tied_versions()[name], shape=shape)
    assert tied.bandwidth == pytest.approx(plain.bandwidth, rel=0.35)
    assert noted(tied, "duplicate") == ("doubled" in name or "resampled" in name)
    assert noted(tied, "pile up") == (name in ("point mass", "zero-inflated"))


def test_many_rounded_points_do_not_sink_to_the_floor():
    points = R(0).normal(size=(200_000, 2))
    for shape in ("per-axis", "full"):
        assert kc.joint_density(np.round(points * 7), shape=shape).bandwidth == pytest.approx(7 * 0.131, rel=0.15)


def test_coarse_axes_stop_at_half_a_step():
    joint = kc.joint_density(R(0).integers(0, 2, (2000, 2)) * [1, 10])
    assert joint.bandwidth == pytest.approx([0.5, 5], rel=0.01)
    assert noted(joint, "rounding")


def test_repeated_levels_on_no_lattice():
    levels = R(2).normal(size=40)
    assert kc.joint_density(np.c_[np.repeat(levels, 25), Z[:, 1]]).bandwidth[0] > 0.15


@pytest.mark.parametrize("options", [{}, {"shape": "full"}, {"bandwidth": "scott"}])
@pytest.mark.parametrize("points", [np.c_[Z[:, 0], 3 - 2 * Z[:, 0]], np.c_[Z, Z.sum(axis=1)][:200]])
def test_collinear_columns_get_a_result_and_a_note(points, options):
    joint = kc.joint_density(points, **options)
    assert noted(joint, "Collinear")
    assert np.all(joint.bandwidth > 0.1 * points.std(axis=0))
    assert np.isfinite(joint.log_evaluate(points[:5] + 1)).all()


def test_a_constant_column():
    joint = kc.joint_density(np.c_[Z[:, 0], np.full(1000, 0.1)])
    assert joint.bandwidth == pytest.approx([kc.select_bandwidth(Z[:, 0]).value, 0.001])
    assert noted(joint, "No spread in column 2")


@pytest.mark.parametrize("shape", DIRECTIONS)
@pytest.mark.parametrize("count", [2, 3, 5, 12, 25])
def test_tiny_samples(count, shape):
    for seed in range(3):
        points = R(seed).normal(size=(count, 2))
        spread = points.std(axis=0, ddof=1)
        ratio = kc.joint_density(points, shape=shape).bandwidth / (spread.max() if shape == "round" else spread)
        assert np.all((ratio > 0.05) & (ratio < 30))


@pytest.mark.parametrize("dimensions", [3, 10, 40])
def test_many_dimensions_come_near_the_normal_optimum(dimensions):
    joint = kc.joint_density(R(dimensions).normal(size=(3000, dimensions)), shape="scaled")
    widths, power = np.geomspace(0.1, 3, 300), -dimensions / 2
    error = (
        (2 * widths**2) ** power / 3000 + (1 - 1 / 3000) * (2 + 2 * widths**2) ** power - 2 * (2 + widths**2) ** power
    )
    assert joint.bandwidth == pytest.approx(widths[error.argmin()], rel=0.25)
    assert noted(joint, "scaled to all 3,000")


def test_tiles_give_the_same_pairs_as_one_grid(monkeypatch):
    cells, weights = R(0).normal(0, 40, (2, 3000)), R(1).random(3000)
    kernel = np.exp(-(np.arange(-lags.REACH, lags.REACH + 1) ** 2) / 200)
    whole = kernel @ lags.pair_lags(cells, weights).mass @ kernel
    monkeypatch.setattr(lags, "ONE_GRID", 0)
    assert kernel @ lags.pair_lags(cells, weights).mass @ kernel == pytest.approx(whole, rel=1e-3)


@pytest.mark.native
def test_a_million_points_with_an_outlier():
    points = np.r_[R(0).normal(size=(1_000_000, 2)), [[1e9, 0]]]
    assert kc.joint_density(points).bandwidth == pytest.approx([0.1, 0.1], rel=0.15)


@pytest.mark.parametrize("rule", ["scott", "silverman"])
@pytest.mark.parametrize("weights", [None, R(2).random(200)])
def test_rules_are_scipys(rule, weights):
    stats = pytest.importorskip("scipy.stats")
    points = R(1).normal(size=(200, 3)) @ R(3).normal(size=(3, 3))
    theirs, ours = (
        stats.gaussian_kde(points.T, rule, weights),
        kc.joint_density(points, bandwidth=rule, weights=weights),
    )
    assert ours.covariance == pytest.approx(theirs.covariance)
    assert ours.evaluate(points) == pytest.approx(theirs(points.T))

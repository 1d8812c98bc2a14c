"""Values, grids and contours of a joint density, and what it makes of bad input."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.joint import sums
from tests.joint.oracle import R, log_density, shapes

Z = R(0).normal(size=(500, 2))
SHAPES = shapes(3000)


@pytest.mark.parametrize("seed", range(12))
def test_log_density_is_the_plain_sum_near_and_far(seed):
    rng = R(seed)
    dimensions, count = rng.choice([1, 2, 4, 10]), rng.choice([1, 7, 300, 9000])
    root = rng.normal(size=(dimensions, dimensions)) + 3 * np.eye(dimensions)
    points = rng.standard_cauchy((count, dimensions)) + rng.choice([0, 1.7e9])
    points[0] += 1e9
    weights = rng.random(count) + 0.01 if seed % 2 else None
    at = np.concatenate([points[:4] + rng.normal(size=dimensions) * size for size in (0, 1, 100, 1e6)])
    joint = kc.joint_density(points, bandwidth=root @ root.T, weights=weights)
    assert joint.log_evaluate(at) == pytest.approx(log_density(points, root @ root.T, at, weights), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("name", ["normal", "cauchy", "ring"])
def test_large_jobs_in_the_plane_are_interpolated_closely(name, monkeypatch):
    joint = kc.joint_density(SHAPES[name])
    exact = joint.evaluate(joint.points[:500])
    monkeypatch.setattr(sums, "MOST_EXACT", 0)
    assert joint.evaluate(joint.points[:500]) == pytest.approx(exact, rel=3e-3)


@pytest.mark.parametrize("shape", ["per-axis", "full"])
@pytest.mark.parametrize("name", ["normal", "outlier", "cauchy", "lognormal", "correlated", "ring"])
def test_grid_is_the_plain_sum(name, shape):
    weights = R(2).random(len(SHAPES[name]))
    joint = kc.joint_density(SHAPES[name], shape=shape, weights=weights)
    for view in (None, ((0.2, 1.1), (0.1, 0.9))):
        grid = joint.grid((128, 100), view)
        i, j = np.divmod(np.r_[np.argsort(grid.density, axis=None)[-30:], R(0).integers(0, 12800, 60)], 100)
        exact = np.exp(log_density(SHAPES[name], joint.covariance, np.c_[grid.x[i], grid.y[j]], weights))
        assert np.abs(grid.density[i, j] - exact).max() < 1e-3 * joint.evaluate(joint.points[:100]).max()


def test_unit_volume_and_marginals():
    joint = kc.joint_density(Z @ [[1, 5], [0, 10]], shape="full")
    grid = joint.grid()
    marginal = np.trapezoid(grid.density, grid.x, axis=0)
    assert np.trapezoid(marginal, grid.y) == pytest.approx(1, abs=1e-3)
    assert joint.marginal(1).evaluate(grid.y) == pytest.approx(marginal, abs=2e-3 * marginal.max())


def test_contours_of_one_kernel_are_its_circles():
    pytest.importorskip("contourpy")
    for contour in kc.joint_density([[5, 5]], bandwidth=2).contours([0.5, 0.9]):
        (ring,) = contour.rings
        assert np.hypot(*(ring - 5).T) == pytest.approx(2 * np.sqrt(-2 * np.log(1 - contour.probability)), rel=0.01)


@pytest.mark.parametrize("name", ["normal", "outlier", "ring", "cauchy"])
def test_levels_enclose_their_probability(name):
    joint = kc.joint_density(SHAPES[name][-1000:])
    heights = joint.evaluate(joint.sample(3000, rng=0))
    assert [np.mean(heights > level) for level in joint.levels([0.3, 0.8])] == pytest.approx([0.3, 0.8], abs=0.03)


def test_the_view_leaves_out_an_outlier():
    assert np.abs(kc.joint_density(SHAPES["outlier"]).view).max() < 6


def test_missing_cells_and_odd_positions():
    joint = kc.joint_density(np.r_[Z, [[np.nan, 1], [2, np.nan]]].tolist())
    assert joint.n == 500
    assert joint.notes == ("Left out 2 rows with a missing cell.",)
    assert joint.bandwidth == pytest.approx(kc.joint_density(Z).bandwidth)
    assert joint.evaluate([[np.nan, 0], [np.inf, 0]]) == pytest.approx([np.nan, 0], nan_ok=True)
    assert joint.evaluate([0, 0]).shape == (1,)
    assert joint.evaluate([]).shape == (0,)
    assert np.isfinite(joint.log_evaluate([1e300, -1e300]))


def test_data_frames_are_matched_by_name():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(Z * [1, 9], columns=["a", "b"]).astype("Float64")
    frame.loc[0, "a"] = pandas.NA
    joint = kc.joint_density(frame)
    assert (joint.names, joint.n) == (("a", "b"), 499)
    assert joint.evaluate(frame[["b", "a"]][1:]) == pytest.approx(joint.evaluate(Z[1:] * [1, 9]))


def test_results_are_immutable_and_picklable():
    points = Z.copy()
    joint = kc.joint_density(points)
    before = joint.evaluate(Z[:3])
    points += 1
    copy = pickle.loads(pickle.dumps(joint))
    assert copy.evaluate(Z[:3]) == pytest.approx(before)
    assert repr(copy).startswith("JointDensity(n=500, bandwidth=(0.")
    with pytest.raises(ValueError, match="read-only"):
        copy.points[0] = 0


@pytest.mark.parametrize(
    ("points", "options", "words"),
    [
        ([], {}, "no points"),
        ([[1, 2]], {}, "only one row"),
        ([[1, 2]] * 5, {}, "All rows are equal"),
        ([[1, 2], [3, np.inf]], {}, "Row 2 holds an infinite"),
        ([[1, np.nan], [np.nan, 2]], {}, "Every row has a missing"),
        ([[1, 2], [3]], {}, "numbers"),
        ([[1, "a"], [3, "b"]], {}, "numbers"),
        (np.zeros((2, 2000)), {}, "rows are observations"),
        (Z, {"bandwidth": 0}, "positive"),
        (Z, {"bandwidth": [1, -1]}, "positive"),
        (Z, {"bandwidth": [1, 1, 1]}, "shape"),
        (Z, {"bandwidth": [[1, 2], [2, 1]]}, "positive definite"),
        (Z, {"bandwidth": "adaptive"}, "shimazaki"),
        (Z, {"shape": "oval"}, "per-axis"),
        (Z, {"weights": [1, 2]}, "one for each"),
        (Z, {"weights": np.zeros(500)}, "no weight"),
    ],
)
def test_bad_input(points, options, words):
    with pytest.raises(kc.InputError, match=words):
        kc.joint_density(points, **options)


def test_bad_requests():
    with pytest.raises(kc.InputError, match="needs 2 numbers"):
        kc.joint_density(Z).evaluate(Z.T)
    with pytest.raises(kc.InputError, match="two columns"):
        kc.joint_density(np.ones((1, 3)), bandwidth=1).grid()
    with pytest.raises(kc.InputError, match="size"):
        kc.joint_density(Z).grid(10**6)

"""The default kernel on ordinary points: repeated, rounded, few or strongly correlated."""

from functools import partial

import numpy as np
import pytest

import kde_core as kc
from kde_core.views.reporter import Reporter
from tests.fuzzing import share_accepted
from tests.joint.oracle import R, kinds

COPIES = {
    "twice, less a row": lambda rng, count: np.repeat(np.arange(count), 2)[1:],
    "1 to 7 times": lambda rng, count: np.repeat(np.arange(count), rng.integers(1, 8, count)),
    "resampled": lambda rng, count: rng.integers(0, count, count),
    "a few 9 times": lambda rng, count: np.r_[np.arange(count), np.repeat(np.arange(6), 8)],
}
INDEPENDENT = {
    "rounded": lambda rng: rng.normal(size=(3000, 2)).round(1),
    "coarse": lambda rng: (2 * rng.normal(size=(30_000, 2))).round(),
    "uniform": lambda rng: rng.integers(0, 20, (5000, 2)),
    "counts": lambda rng: rng.poisson(4, (5000, 2)),
    "counts with a pile at 0": lambda rng: rng.poisson(8, (2000, 2)) * (rng.random((2000, 1)) < 0.7),
    "two ratings": lambda rng: rng.choice(5, (1000, 2), p=[0.4, 0.1, 0.1, 0.1, 0.3]),
    "a rating and an age": lambda rng: rng.integers([0, 18], [5, 80], (1000, 2)),
}


def correlated(rng, count, correlation):
    return rng.normal(size=(count, 2)) @ np.linalg.cholesky([[1, correlation], [correlation, 1]]).T


@pytest.mark.parametrize("digits", [1, 2, 9])
@pytest.mark.parametrize("name", COPIES)
@pytest.mark.native
def test_repeats_get_about_the_kernel_of_one_row_each(name, digits):
    ratios = []
    for rng in map(R, range(5)):
        points, rows = rng.normal(size=(300, 2)).round(digits), COPIES[name](rng, 300)
        ratios += [*kc.joint_density(points[rows]).bandwidth / kc.joint_density(points[np.unique(rows)]).bandwidth]
    assert np.median(ratios) == pytest.approx(1, abs=0.15)
    assert min(ratios) > 0.6


@pytest.mark.parametrize("name", INDEPENDENT)
def test_rows_that_are_equal_by_chance_are_evidence(name):
    assert "duplicates" not in kinds(kc.joint_density(INDEPENDENT[name](R(0))))


@pytest.mark.native
def test_small_samples_get_no_needles_and_mostly_keep_the_minimum():
    joints = [kc.joint_density(R(seed).normal(size=(30 + seed % 71, 2))) for seed in range(200)]
    widths = np.array([joint.bandwidth * joint.n ** (1 / 6) for joint in joints])
    assert np.mean((widths.min(axis=1) < 0.25) | (widths.max(axis=1) > 4 * widths.min(axis=1))) < 0.01
    assert np.mean(["bandwidth" in kinds(joint) for joint in joints]) < 0.12


def test_true_stripes_keep_their_thin_kernel():
    points = R(0).normal(size=(150, 2)) * [0.03, 1] + np.outer(np.arange(150) % 3, [1, 0])
    assert kc.joint_density(points).bandwidth[0] < 0.03


@pytest.mark.parametrize("correlation", [0.9, 0.99, -0.99, 0.9999])
def test_the_contour_of_correlated_points_is_their_ellipse(correlation):
    joint = kc.joint_density(correlated(R(0), 500, correlation) * [1, 50] + 1000)
    (ring,) = joint.contours([0.95])[0].rings
    x, y = (ring - 1000).T
    area = abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2
    assert area == pytest.approx(50 * np.pi * -2 * np.log(0.05) * np.sqrt(1 - correlation**2), rel=0.25)
    assert joint.evaluate(ring) == pytest.approx(joint.levels([0.95])[0], rel=0.05)


@pytest.mark.parametrize("apart", [0, 8])
def test_the_default_stays_upright_without_correlation_within_clusters(apart):
    points = R(0).normal(size=(300, 2)) + apart * (np.arange(300) % 2)[:, None]
    assert (kc.joint_density(points).covariance == kc.joint_density(points, shape="per-axis").covariance).all()


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("correlation", [0, 0.95])
@pytest.mark.native
def test_dropping_or_repeating_a_row_changes_little(correlation, digits, copies):
    for rng in map(R, range(4)):
        points = np.repeat(correlated(rng, 250, correlation).round(digits), copies, axis=0)
        widths = kc.joint_density(points).bandwidth
        for changed in (points[1:], np.r_[points, points[-1:]]):
            assert kc.joint_density(changed).bandwidth == pytest.approx(widths, rel=0.25)


def odd_table(rng):
    count = int(rng.choice([1, 2, 3, 5, 14, 25, 60, 200]))
    normal = rng.normal(size=count)
    columns = [
        normal,
        normal.round(1),
        normal + rng.normal(size=count) * 10.0 ** rng.integers(-9, 0),
        np.exp(8 * normal),
        np.maximum(normal, 0),
        np.zeros(count),
        np.arange(count),
        rng.integers(0, rng.choice([2, 5, 20]), count),
        rng.standard_cauchy(count) * 10.0 ** rng.integers(-40, 40),
        np.where(rng.random(count) < 0.3, np.nan, normal),
    ]
    points = np.column_stack([columns[index] for index in rng.integers(0, len(columns), rng.choice([1, 2, 2, 3]))])
    rows = np.repeat(np.arange(count), rng.integers(1, rng.choice([2, 2, 6]), count))
    return points[rows], rng.choice(["a", "b", "c", ""], len(rows), p=[0.6, 0.3, 0.05, 0.05])


def check_joint(seed):
    points, _ = odd_table(R(seed))
    assert np.isfinite(kc.joint_density(points, shape=["auto", "full"][seed % 2]).bandwidth).all()


def check_classifier(seed):
    points, labels = odd_table(R(seed))
    assert kc.classifier(points, labels).predict_proba(points).sum(axis=1) == pytest.approx(1)


def check_report(view, seed):
    points, labels = odd_table(R(seed))
    lines = [",".join([*map(repr, row), label]) for row, label in zip(points.tolist(), labels, strict=True)]
    table = kc.read_table(text="\n".join([",".join([*"uvw"[: points.shape[1]], "kind"]), *lines]))
    assert Reporter().report(table, view, {}).results()


@pytest.mark.parametrize(
    "check", [check_joint, check_classifier, partial(check_report, "joint"), partial(check_report, "classify")]
)
def test_any_table_gives_a_result_or_an_input_error(check):
    assert share_accepted(check, range(40)) > 0.3

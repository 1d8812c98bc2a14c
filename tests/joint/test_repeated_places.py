"""Rows that repeat a place but for a small error must not shrink the kernel to that error."""

import numpy as np
import pytest

import kde_core as kc
from tests.clumped import geocoded, polled, reaction_times
from tests.joint.oracle import R, distance_to_minimum
from tests.report.making import report_of

ADDRESSES = R(0).normal(0, 100, (150, 2))
CASES = geocoded(R(1), ADDRESSES, 600)


def remedy(result, action):
    return next((note.remedy for note in result.notes if note.action == action), None)


@pytest.mark.parametrize("same_unit", [False, True])
@pytest.mark.parametrize(("size", "error"), [(600, 0.5), (600, 0.001), (300, 1), (5000, 0.2)])
@pytest.mark.parametrize("addresses", [ADDRESSES, R(2).uniform(0, 400, (150, 2))])
def test_cases_get_about_the_kernel_of_their_addresses(addresses, size, error, same_unit):
    joint = kc.joint_density(geocoded(R(3), addresses, size, error), same_unit=same_unit)
    assert joint.bandwidth == pytest.approx(kc.joint_density(addresses, same_unit=same_unit).bandwidth, rel=0.5)


def test_the_offered_kernel_is_the_exact_minimum():
    narrow = remedy(kc.joint_density(CASES), "Show the clumps")
    kernel = np.diag([narrow["bandwidth"], narrow["y_bandwidth"]]) ** 2
    assert distance_to_minimum(CASES, kernel, [np.diag([1.0, 0]), np.diag([0, 1.0])]) < 0.015


def test_the_verdict_is_free_of_units():
    moved = kc.joint_density(CASES * [1e3, 1e-3] + [5e8, 40]).bandwidth
    assert moved == pytest.approx(kc.joint_density(CASES).bandwidth * [1e3, 1e-3], rel=0.02)


def test_three_columns():
    assert kc.joint_density(geocoded(R(1), R(0).normal(0, 100, (150, 3)), 600)).bandwidth.min() > 15


def test_a_polled_column_beside_a_plain_one():
    times, other = reaction_times(R(0), 3000), R(1).normal(size=3000)
    joint = kc.joint_density(np.c_[polled(R(2), times), other])
    assert joint.bandwidth == pytest.approx(kc.joint_density(np.c_[times, other]).bandwidth, rel=0.3)


@pytest.mark.parametrize(
    "points",
    [geocoded(R(1), ADDRESSES[:12], 900), np.r_[R(1).normal(0, 100, (500, 2)), R(2).normal(0, 0.5, (100, 2))]],
)
def test_large_clusters_are_kept_and_the_trend_is_offered(points):
    joint = kc.joint_density(points)
    assert joint.bandwidth.max() < 1
    assert remedy(joint, "Smooth over the clumps")["bandwidth"] > 20


def test_the_report_takes_the_remedy():
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in CASES)
    report = report_of(text, "joint")
    narrow = report_of(text, "joint", **remedy(report, "Show the clumps"))
    assert narrow.slider.value < 1 < 35 < report.slider.value

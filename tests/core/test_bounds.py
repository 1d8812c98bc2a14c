"""Bounds that the data prove."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, Z, gauss_cost, nearest_minimum

WAITS = R(0).exponential(size=300)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (WAITS, (0, None)),
        (WAITS.round(1), (0, None)),
        (np.repeat(WAITS, 3), (0, None)),
        (R(0).exponential(size=100_000), (0, None)),
        (100 * R(0).beta(8, 1, 300), (None, 100)),
        (R(0).beta(0.7, 0.7, 300), (0, 1)),
        (np.r_[np.zeros(60), R(0).gamma(1.5, size=60)], (0, None)),
        (Z, (None, None)),
        (50 + 10 * Z, (None, None)),
        (np.r_[WAITS, -0.001], (None, None)),
        ([0, 1, 3], (None, None)),
    ],
)
def test_proven_bounds_are_those_that_could_be_given(x, expected):
    curve, given = kc.density(x), kc.density(x, bounds=expected)
    assert curve.bounds == expected
    assert curve.y == pytest.approx(given.y, rel=1e-6, abs=1e-12)
    assert kc.select_bandwidth(x).value == curve.selection.value
    assert kc.histogram(x).edges == pytest.approx(kc.histogram(x, bounds=expected).edges)


def test_the_width_is_the_minimum_of_the_reflected_cost():
    found = kc.select_bandwidth(WAITS).value
    assert found == pytest.approx(nearest_minimum(lambda w: gauss_cost(WAITS, w, (0, None)), found), rel=0.005)


def test_none_and_causal_kernels_leave_the_line_open():
    assert kc.density(WAITS, bounds=None).cdf(0) > 0.02
    assert kc.density(WAITS, kernel="alpha").bounds == (None, None)
    with pytest.raises(kc.InputError, match="auto"):
        kc.density(WAITS, bounds="open")


def test_the_bandwidth_does_not_change_the_bounds():
    assert kc.density(WAITS, bandwidth=1e-3).bounds == (0, None)
    assert kc.density(50 + 10 * Z, bandwidth=40).bounds == (None, None)


def test_a_log_axis_has_only_an_upper_bound():
    assert kc.density(R(0).uniform(size=500), log=True).bounds == (None, 1)


def test_a_bound_proven_by_one_group_holds_for_all_that_it_fits():
    curves = kc.densities({"many": WAITS, "few": WAITS[:5], "signed": Z}).curves
    assert [curve.bounds[0] for curve in curves.values()] == [0, 0, None]


def test_small_groups_prove_a_bound_together():
    groups = dict(enumerate(np.split(WAITS[:120], 10)))
    assert all(kc.density(x).bounds == (None, None) for x in groups.values())
    assert all(curve.bounds == (0, None) for curve in kc.densities(groups).curves.values())


def test_generators_are_read_once():
    x = R(0).uniform(size=500)
    assert kc.density(iter(x), log=True).bounds == (None, 1)
    assert kc.densities({"a": iter(x)}, log=True).curves["a"].n == 500


def bounded_share(draw, size):
    return np.mean([kc.density(draw(R(seed), size)).bounds[0] == 0 for seed in range(40)])


@pytest.mark.parametrize("size", [50, 100])
def test_few_exponential_values_mostly_show_their_bound(size):
    assert bounded_share(lambda r, n: r.exponential(3, n), size) >= 0.75


@pytest.mark.parametrize("size", [20, 50, 100])
@pytest.mark.parametrize("means", [[2], [3], [5, 50]])
def test_normal_values_that_happen_to_be_positive_get_no_bound(means, size):
    def draw(r, n):
        x = r.normal(r.choice(means, 2 * n))
        return x[x > 0][:n]

    assert bounded_share(draw, size) <= 0.05


@pytest.mark.parametrize("seed", range(10))
def test_durations_and_counts_have_no_mass_below_zero(seed):
    waits = (1000 * R(seed).exponential(size=25)).astype("timedelta64[ms]")
    counts = np.r_[0, 1, R(seed).geometric(0.08, 28)]
    for x in (waits, counts):
        assert kc.density(x).cdf(-1e-9) < 0.006


@pytest.mark.parametrize(("stray", "low"), [(-0.001, -0.001), (-0.5, None)])
def test_one_stray_value_leaves_groups_alike(stray, low):
    groups = {"clean": WAITS, "stray": np.r_[R(1).exponential(size=299), stray]}
    clean, strayed = kc.densities(groups).curves.values()
    assert clean.bounds == strayed.bounds == (low, None)
    assert strayed.evaluate(0) == pytest.approx(clean.evaluate(0), rel=0.3)


def test_a_stray_value_above_a_top_moves_it_for_all():
    groups = {"clean": 100 * R(0).beta(8, 1, 300), "stray": np.r_[100 * R(1).beta(8, 1, 299), 100.01]}
    assert [curve.bounds for curve in kc.densities(groups).curves.values()] == [(None, 100.01)] * 2

"""Ratings, doses and yes or no are shares of levels."""

import pickle
from dataclasses import astuple

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, kernel_sum

TABLES = [
    ([1, 2, 3, 4, 5], [410, 101, 97, 103, 300]),
    (range(11), [203, 41, 52, 47, 43, 151, 49, 61, 83, 72, 198]),
    ([0, 1], [900, 100]),
    ([0.5, 2.5, 6, 9, 13, 16.5, 23], [370, 2034, 1141, 602, 590, 818, 811]),
    ([0.1, 1, 10, 100], [4, 4, 4, 4]),
]


@pytest.mark.parametrize(("values", "counts"), TABLES)
def test_the_distribution_is_the_datas(values, counts):
    x, p = np.repeat(values, counts), np.arange(0.013, 1, 0.04)
    logged = [kc.density(x, log=True)] if x.min() > 0 else []
    for scale in (kc.density(x), kc.density(values, counts=counts), *logged):
        assert [level.share for level in scale.levels()] == pytest.approx(np.divide(counts, x.size))
        assert scale.cdf(values) == pytest.approx(np.cumsum(counts) / x.size)
        assert (scale.quantile(p) == np.quantile(x, p, method="inverted_cdf")).all()
        assert scale.share(values[1], values[1]) == pytest.approx(counts[1] / x.size)
        assert set(scale.sample(50, 0)) <= set(values)
        assert scale.shares == pytest.approx(np.divide(counts, x.size))
        assert pickle.loads(pickle.dumps(scale)).levels() == scale.levels()


@pytest.mark.parametrize(("values", "counts"), TABLES)
def test_a_bandwidth_or_a_selector_smooths_every_value(values, counts):
    scale = kc.density(values, counts=counts, bounds=None)
    for curve in (scale.with_bandwidth(0.7), scale.with_bandwidth("shimazaki")):
        exact = kernel_sum(values, curve.bandwidth[0], values, weights=np.array(counts))
        assert curve.evaluate(values) == pytest.approx(exact, rel=2e-3)
    assert curve.width == kc.select_bandwidth(values, counts=counts, bounds=None).value


def test_intervals_are_those_of_newcombe_1998():
    assert astuple(kc.density([0, 1], counts=[182, 81]).levels()[1])[2:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    groups = kc.densities({"a": [0, 1], "b": [0, 1]}, counts={"a": [14, 56], "b": [32, 48]})
    difference = groups.difference()
    assert (difference.y[1], difference.low[1], difference.high[1]) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_intervals_hold_with_weights_that_follow_the_level():
    hits = []
    for r in map(R, range(200)):
        x = r.choice(3, 200, p=[0.6, 0.3, 0.1])
        levels = kc.density(x, weights=np.array([1, 2, 6])[x] * r.uniform(0.5, 1.5, 200)).levels()
        hits.append([level.low <= 1 / 3 <= level.high for level in levels])
    assert np.mean(hits, axis=0).min() > 0.9


def test_peaks_are_the_most_frequent_levels():
    peaks = kc.density(TABLES[0][0], counts=TABLES[0][1]).peaks(None)
    assert [(peak.position, round(peak.height * 1011)) for peak in peaks] == [(1, 410), (5, 300)]


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (R(0).geometric(0.4, 5000), True),
        (np.repeat(R(0).normal(size=16), 40), True),
        (R(0).poisson(30, 1000), False),
        ((2 * R(0).normal(size=30_000)).round(), False),
        (np.repeat(R(0).normal(size=60), 10), False),
        (np.r_[np.zeros(500), R(0).gamma(4, 3, 500).round()], False),
        (np.r_[np.zeros(90), R(0).normal(size=10)], False),
        ([1, 2, 2, 3, 3, 3, 4, 4, 5], False),
    ],
)
def test_what_is_a_scale(x, expected):
    assert isinstance(kc.density(x), kc.Scale) == expected


def test_small_and_uniform_groups_share_the_scale():
    groups = kc.densities({"many": [1, 2, 3] * 9, "few": [1, 3], "same": [2] * 4}, shared=True)
    assert [len(scale.levels()) for scale in groups.curves.values()] == [3, 2, 1]


@pytest.mark.parametrize(
    "name", ["y", "bandwidth", "width", "selection", "evaluate", "log_evaluate", "band", "response"]
)
def test_what_only_a_density_has_is_an_error_with_its_remedy(name):
    sodium = kc.density(R(0).normal(140, 1.5, 300).round())
    with pytest.raises(kc.InputError, match=r'levels\(\).*bandwidth="shimazaki"'):
        getattr(sodium, name)
    assert getattr(sodium.with_bandwidth("shimazaki"), name) is not None
    assert not hasattr(sodium, "misspelt")


@pytest.mark.parametrize("x", [[4], [2.5] * 6, [1, 2, 2, 7], np.arange(100.0), R(0).poisson(30, 1000)], ids=range(5))
def test_any_few_levels_are_shares_on_request(x):
    values, counts = np.unique(x, return_counts=True)
    smooth = kc.density(x, bandwidth=1)
    for scale in (kc.density(x, bandwidth="shares"), smooth.with_bandwidth("shares")):
        assert scale.x.tolist() == values.tolist()
        assert scale.shares == pytest.approx(counts / len(x))
        assert max(peak.height for peak in scale.peaks()) == pytest.approx(counts.max() / len(x))


def test_shares_on_request_keep_counts_and_weights_apart():
    counted, weighted = (kc.density([1, 2], bandwidth="shares", **{key: [1, 3]}) for key in ("counts", "weights"))
    assert counted.levels() == kc.density([1, 2, 2, 2], bandwidth="shares").levels()
    assert (weighted.n, weighted.shares.tolist()) == (2, [0.25, 0.75])
    assert weighted.levels()[1].low < counted.levels()[1].low


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: kc.density(np.arange(101), bandwidth="shares"), "at most 100"),
        (lambda: kc.density(R(0).normal(size=200_000), bandwidth="shares"), "at most 100"),
        (lambda: kc.densities({"a": range(60), "b": range(60, 120)}, bandwidth="shares"), "at most 100"),
        (lambda: kc.density([1, 1, 2, 3], censored=[-1, -1, 0, 0], bandwidth="shares"), "detection limit"),
        (lambda: kc.rate([[0.1, 0.1]], window=(0, 1), bandwidth="shares"), "have a rate"),
        (lambda: kc.rate([[0.1]], window=(0, 1), bandwidth=1).with_bandwidth("shares"), "have a rate"),
        (lambda: kc.select_bandwidth([1, 2, 2], "shares"), "no bandwidth"),
    ],
    ids=range(7),
)
def test_shares_that_cannot_be_given_say_why(make, message):
    with pytest.raises(kc.InputError, match=message):
        make()


def test_groups_are_all_shares_or_all_curves():
    mixed = kc.densities({"scale": [1, 2, 3] * 9, "smooth": R(0).normal(size=50)})
    for groups in (mixed, mixed.with_bandwidth("auto")):
        assert [type(each) for each in groups.values()] == [kc.Curve, kc.Curve]
    assert [type(each) for each in mixed.with_bandwidth("shares").values()] == [kc.Scale, kc.Scale]
    with pytest.raises(kc.InputError, match="all shares or all curves"):
        mixed.with_bandwidth({"scale": "shares", "smooth": 1})


def test_the_overlap_of_shares_is_the_sum_of_the_lesser():
    groups = kc.densities({"a": [1, 1, 2, 2, 2, 3, 3, 4], "b": [2, 3, 3, 3, 5], "c": [3] * 5}, bandwidth="shares")
    assert [pair.overlap for pair in groups.compare().pairs] == pytest.approx([1 / 5 + 2 / 8, 2 / 8, 3 / 5])

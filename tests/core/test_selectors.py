"""The other selectors, against sums over all pairs and outside implementations."""

import math

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, Z, gauss, gauss_cost, images, nearest_minimum

NAMES = ["lscv", "likelihood", "holdout", "sheather-jones", "isj", "silverman", "scott"]
MIXED = np.r_[Z[:200], 4 + Z[200:300] / 3]


def width(x, method, **options):
    return kc.select_bandwidth(x, method, **options).value


def log_sum(exponents):
    top = exponents.max(axis=1)
    return top + np.log(np.exp(exponents - top[:, None]).sum(axis=1))


@pytest.mark.parametrize("method", NAMES)
def test_free_of_units_and_safe_on_ties(method):
    plain = width(Z, method)
    assert width(Z * 1e-12, method) == pytest.approx(plain * 1e-12, rel=1e-4)
    assert width(Z * 1e9 + 1e12, method) == pytest.approx(plain * 1e9, rel=1e-4)
    assert width(np.r_[Z, Z], method) == pytest.approx(plain, rel=1e-4)
    for tied in (Z.round(1), np.r_[Z, np.zeros(100)]):
        assert width(tied, method) == pytest.approx(plain, rel=0.5 if method == "holdout" else 0.15)


@pytest.mark.parametrize("method", NAMES)
@pytest.mark.parametrize("x", [[0, 1, 3, 7], R(0).normal(size=50_000)], ids=["few", "many"])
def test_any_size(method, x):
    assert 0.2 < width(x, method) / (np.std(x) * len(x) ** -0.2) < 5


def test_rules_of_thumb():
    x = R(0).laplace(size=41)
    quartiles = np.ptp(np.percentile(x, [25, 75]))
    assert width(x, "scott") == pytest.approx(1.06 * x.std(ddof=1) * 41**-0.2)
    assert width(x[:40], "silverman") == pytest.approx(0.9 * np.ptp(np.percentile(x[:40], [25, 75])) / 1.34 * 40**-0.2)
    assert width(x, "silverman") == pytest.approx(0.9 * quartiles / 1.34 * 41**-0.2)


def test_lscv():
    found = width(MIXED[::5], "lscv")
    assert found == pytest.approx(
        nearest_minimum(lambda w: gauss_cost(MIXED[::5], w, factor=60 / 59), found), rel=0.002
    )


@pytest.mark.parametrize(
    ("x", "bounds"),
    [(MIXED, None), (MIXED[:30], None), (np.r_[MIXED, 40], None), (R(0).exponential(size=300), (0, None))],
)
def test_leave_one_out_likelihood(x, bounds):
    def cost(w):
        exponents = np.hstack(
            [-0.5 * ((x[:, None] - copy) / w) ** 2 - 1e99 * np.eye(x.size) for copy in images(x, bounds)]
        )
        return -(log_sum(exponents) - math.log((x.size - 1) * w * math.sqrt(2 * math.pi))).sum()

    selection = kc.select_bandwidth(x, "likelihood", bounds=bounds)
    assert selection.value == pytest.approx(nearest_minimum(cost, selection.value), rel=0.01)
    assert selection.cost == pytest.approx([cost(w) for w in selection.candidates], rel=1e-3)


def test_holdout_with_given_widths():
    widths = [0.001, 0.1, 0.2, 0.9, 1, 2, 3, 5, 10, 20, 100]
    selector = kc.Holdout(fraction=0.25, candidates=widths, rng=3)
    built, held = selector.split(4 * Z)
    assert np.sort(np.r_[built, held]) == pytest.approx(np.sort(4 * Z))
    exact = [
        (log_sum(-0.5 * ((held[:, None] - built) / w) ** 2) - math.log(750 * w * math.sqrt(2 * math.pi))).sum()
        for w in widths
    ]
    selection = kc.select_bandwidth(4 * Z, selector)
    assert -selection.cost == pytest.approx(exact, rel=1e-4)
    assert selection.value == widths[np.argmax(exact)]


@pytest.mark.parametrize("options", [{"fraction": 25}, {"candidates": []}, {"candidates": [1, -1]}, {"rng": -1}])
def test_holdout_refuses_bad_settings(options):
    with pytest.raises(kc.InputError):
        kc.Holdout(**options)


def test_sheather_jones_solves_its_equation():
    x, size = MIXED, MIXED.size
    d, scale = x[:, None] - x, min(x.std(ddof=1), np.ptp(np.percentile(x, [25, 75])) / 1.349)

    def fourth(g):
        return (((d / g) ** 4 - 6 * (d / g) ** 2 + 3) * gauss(d, g)).mean() / g**4

    def sixth(g):
        return -(((d / g) ** 6 - 15 * (d / g) ** 4 + 45 * (d / g) ** 2 - 15) * gauss(d, g)).mean() / g**6

    found = width(x, "sheather-jones")
    ratio = fourth(1.24 * scale * size ** (-1 / 7)) / sixth(1.23 * scale * size ** (-1 / 9))
    pilot = 1.357 * ratio ** (1 / 7) * found ** (5 / 7)
    assert found == pytest.approx((2 * math.sqrt(math.pi) * size * fourth(pilot)) ** -0.2, rel=0.002)


@pytest.mark.parametrize("x", [Z, MIXED, R(1).gamma(2, size=2000)])
def test_isj_is_the_fixed_point_of_the_cosine_series(x):
    """Botev's own route: a cosine transform of the data on a padded interval."""
    span = 3 * np.ptp(x)
    k = np.pi * np.arange(1, 600)
    power = 2 * np.cos(np.outer(k, (x - x.min()) / span + 1 / 3)).mean(axis=1) ** 2
    found = width(x, "isj", bounds=None)
    norm = (k**14 * power * np.exp(-(k**2) * (found / span) ** 2)).sum()
    for s in range(6, 1, -1):
        odd = math.prod(range(1, 2 * s, 2)) / math.sqrt(2 * math.pi)
        time = (2 * (1 + 0.5 ** (s + 0.5)) / 3 * odd / x.size / norm) ** (2 / (3 + 2 * s))
        norm = (k ** (2 * s) * power * np.exp(-(k**2) * time)).sum()
    assert found == pytest.approx(span * (2 * x.size * math.sqrt(math.pi) * norm) ** -0.2, rel=0.005)


@pytest.mark.parametrize("method", ["holdout", "likelihood"])
def test_likelihoods_resolve_bursts_far_finer_than_the_range(method):
    r = R(0)
    x = r.uniform(0, 1e4, 4000).repeat(30) + r.normal(0, 1e-3, 120_000)
    assert 3e-4 < width(x, method) < 1.5e-3

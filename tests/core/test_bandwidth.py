"""The fixed Gauss bandwidth against the exact pair sum."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import (
    R,
    Z,
    gauss,
    gauss_cost,
    hour_of_bursts,
    nearest_minimum,
    regular_bursts,
    said,
    three_clusters,
)


def width(x, **options):
    return kc.select_bandwidth(x, **{"bounds": None, **options}).value


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (Z, 0.29618),
        (Z.tolist(), 0.29618),
        (Z + 1.7e9, 0.29618),
        *((Z * scale, 0.29618 * scale) for scale in (1e-15, 1e-3, 1e9)),
        (np.r_[Z, 1e4], 0.2962),
        (np.r_[Z, 1e12], 0.2962),
        (np.r_[-9.97e36, Z], 0.2962),
        (R(0).lognormal(0, 2, 1000), 0.03005),
        (R(0).standard_cauchy(1000), 0.27825),
        (regular_bursts(), 0.01811),
        (three_clusters(), 1.608),
        ([0, 1], 1.9305),
        ([0, 1, 3], 2.9246),
        ([0.41, 0.42, 0.44], 0.02925),
        (hour_of_bursts(), 0.0456),
    ],
)
def test_known_minima(x, expected):
    assert width(x) == pytest.approx(expected, rel=0.005)
    assert kc.density(x, bounds=None).bandwidth[0] == width(x)


def least_cost_width(x):
    """The chosen width or, where that shows the trend of many clumps, the one that is offered beside it."""
    selection = kc.select_bandwidth(x, bounds=None)
    offered = (note.remedy["bandwidth"] for note in selection.notes if note.action == "Show the clumps")
    return next(offered, selection.value)


def awkward(seed):
    r = R(seed)
    size = int(r.integers(5, 120))
    centres = r.normal(0, 10 ** r.uniform(0, 4), r.integers(1, 30))
    return [
        r.normal(size=size),
        r.standard_t(0.7, size),
        r.lognormal(0, 3, size),
        r.choice(centres, size) + r.normal(0, 10 ** r.uniform(-3, 0), size),
        np.r_[r.uniform(size=size), r.normal(0.5, 1e-5, size // 3)],
    ][seed % 5]


@pytest.mark.parametrize("seed", range(30))
def test_search_is_global(seed):
    x = awkward(seed)
    found = least_cost_width(x)
    assert found == pytest.approx(nearest_minimum(lambda w: gauss_cost(x, w), found), rel=0.005)
    widths = np.geomspace(np.diff(np.sort(x)).min() / 2, 4 * np.ptp(x), 150)
    lowest = widths[np.argmin([gauss_cost(x, w) for w in widths])]
    d = (x[:, None] - x)[~np.eye(x.size, dtype=bool)]
    terms = [gauss(d, 2**0.5 * w) - 2 * gauss(d, w) for w in (lowest, found)]
    error = np.sqrt(2 * ((terms[0] - terms[1]) ** 2).sum()) / x.size**2
    assert gauss_cost(x, found) - gauss_cost(x, lowest) <= 1.05 * error
    assert found > 0.9 * lowest


def test_doublets_hidden_by_regular_spacing_are_found():
    r = R(3)
    first = r.gamma(2, 0.5, 400).cumsum()
    x = np.r_[first, first + r.normal(0, 1e-4, 400)]
    assert width(x) < 1e-3


def test_wider_of_two_close_minima_wins_and_the_rival_is_named():
    selection = kc.select_bandwidth(R(77).normal(size=100))
    assert selection.value == pytest.approx(0.279, rel=0.03)
    assert selection.rivals == pytest.approx([0.052], rel=0.03)
    assert said(selection, "another minimum")


def test_cost_curve_is_the_pair_sum():
    selection = kc.select_bandwidth(Z[:200])
    exact = [gauss_cost(Z[:200], w) for w in selection.candidates[::7]]
    assert selection.cost[::7] == pytest.approx(exact, rel=1e-3)


def fine_cost(x):
    """The uncut cost of many values, from a histogram 500 times finer than the bandwidth and Parseval's theorem."""

    def cost_near(near):
        cell = near / 500
        gaps = np.minimum(np.diff(np.sort(x), prepend=x.min()), 12 * near).cumsum() / cell
        index, size = gaps.astype(np.intp), 1 << int(gaps[-1] + 6000).bit_length()
        grid = np.bincount(index, 1 - gaps % 1, size) + np.bincount(index + 1, gaps % 1, size)
        power = np.abs(np.fft.rfft(grid)[1 : size // 300]) ** 2
        omega = 2 * np.pi * np.arange(1, size // 300) / (size * cell)
        return lambda w: 2 * power @ np.expm1(-0.5 * (w * omega) ** 2) ** 2 / (size * cell) + 2 * x.size * gauss(0, w)

    return cost_near


@pytest.mark.parametrize(
    "draw",
    [
        lambda r: r.normal(size=100_000),
        lambda r: np.sort(r.exponential(size=60_000)),
        lambda r: r.standard_t(1.5, size=50_000),
        lambda r: r.lognormal(0, 1.2, size=50_000),
        lambda r: np.r_[r.normal(size=70_000), r.normal(1, 1e-2, 1000)],
        lambda r: r.normal(size=20_000),
    ],
)
def test_many_values(draw):
    x = draw(R(5))
    found = width(x)
    assert found == pytest.approx(nearest_minimum(fine_cost(x)(found), found), rel=0.005)


def test_many_values_with_fine_structure():
    r = R(1)
    first = r.normal(size=25_000)
    assert least_cost_width(np.r_[first, first + r.normal(0, 1e-7, first.size)]) < 1e-6


@pytest.mark.parametrize(
    ("x", "bounds"),
    [
        (R(0).exponential(size=300), (0, None)),
        (-R(1).exponential(size=300), (None, 0)),
        (R(2).beta(2, 1, 200), (0, 1)),
        (R(3).beta(1, 1.5, 150), (0, 1)),
        (R(4).lognormal(0, 2.5, 300), (0, 1e7)),
        (np.r_[regular_bursts()[:200], R(5).uniform(4.9, 5, 20)], (4.9, 245.1)),
    ],
)
def test_bounds_minimise_the_reflected_cost(x, bounds):
    found = width(x, bounds=bounds)
    assert found == pytest.approx(nearest_minimum(lambda w: gauss_cost(x, w, bounds), found), rel=0.005)


@pytest.mark.parametrize("x", [Z[:300], R(1).standard_cauchy(300)])
def test_importance_weights(x):
    weights = R(2).exponential(size=x.size)
    found = width(x, weights=weights)
    assert found == pytest.approx(nearest_minimum(lambda w: gauss_cost(x, w, weights=weights), found), rel=0.005)
    assert width(x, weights=1e-9 * weights) == pytest.approx(found, rel=1e-6)


def test_log_axis_is_the_analysis_of_logarithms():
    x = R(0).lognormal(0, 2, 500)
    assert width(x, log=True) == pytest.approx(width(np.log10(x)), rel=1e-9)


def test_agrees_with_the_authors_package_where_its_grid_suffices():
    ssdensity = pytest.importorskip("ssdensity")
    assert width(Z) == pytest.approx(ssdensity.sskernel(Z, np.linspace(-6, 6, 4000))[2], rel=0.02)

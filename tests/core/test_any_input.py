"""No input gives any exception but InputError, and every result is a distribution."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import KERNELS, R
from tests.fuzzing import share_accepted

METHODS = ["auto"] * 4 + ["shimazaki", "adaptive", "blend", "lscv", "holdout", "likelihood", "isj", "scott", 0.3]


def pick(r, choices):
    return choices[r.integers(len(choices))]


def values(r):
    size = pick(r, [1, 2, 3, 5, 9, 14, 40, 150, 600])
    x = pick(r, [r.normal, r.exponential, r.uniform, r.standard_cauchy, r.lognormal])(size=size)
    x = pick(r, [x, x.round(), x.round(1), x.round(2), 1.0 * (x > 0.5), np.log(x.round(1) ** 2 + 0.1)])
    x = np.repeat(x, pick(r, [1, 1, 2, 25, r.integers(1, 8, size)]))
    x = np.r_[x, np.full(pick(r, [0, 0, 1, 6, 200]), pick(r, [0, 1, 100, np.nan]))]
    return x * pick(r, [1, 1, 1, 100, 1e-9]) + pick(r, [0, 0, 0, 1e6])


def check(curve):
    shares = curve.cdf(np.r_[curve.x, np.inf]) if curve.n else np.ones(2)
    if isinstance(curve, kc.Scale):
        heights, (low, high) = curve.shares, np.array([(each.low, each.high) for each in curve.levels()]).T
    else:
        band = curve.band()
        heights, low, high = curve.y, band.low, band.high
    assert np.isfinite([low, high, heights]).all()
    assert heights.any() == bool(curve.n)
    assert (low <= heights).all()
    assert (heights <= high).all()
    assert (np.diff(shares) > -1e-9).all()
    assert shares[-1] == 1
    assert all(np.isfinite(peak.height) for peak in (*curve.peaks(), *curve.peaks(None)))


def density(r):
    x = values(r)
    options = {
        "bounds": pick(r, ["auto", "auto", "auto", None, (0, None), (np.nanmin(x), np.nanmax(x))]),
        "log": r.random() < 0.1,
        **pick(r, [{}, {}, {}, {"weights": r.exponential(size=x.size) ** 3}, {"counts": r.poisson(3, x.size)}]),
    }
    assert kc.histogram(x, **options).counts.sum() > 0
    method = pick(r, METHODS)
    kernel = pick(r, list(KERNELS)) if r.random() < 0.2 else "gaussian"
    check(kc.density(x, bandwidth=method, kernel=kernel, **options))


def groups(r):
    x = values(r)
    parts = dict(zip("ab", pick(r, [np.split(x, [r.integers(x.size + 1)]), (x, values(r))]), strict=True))
    result = kc.densities(parts, shared=r.random() < 0.5, bandwidth=pick(r, METHODS))
    for curve in result.curves.values():
        check(curve)
    assert np.isfinite(result.difference().low).all()


def shares(r):
    x = values(r)
    parts = dict(zip("ab", np.split(x, [r.integers(x.size + 1)]), strict=True))
    result = kc.densities(parts, bandwidth="shares", shared=r.random() < 0.5, log=r.random() < 0.1)
    for scale in result.values():
        check(scale)


def rate(r):
    times = r.permutation(values(r))
    trials = np.array_split(times, pick(r, [1, 2, 7, 40])) * pick(r, [1, 1, 2])
    window = tuple(np.nanquantile(times, [0, pick(r, [0.6, 1])]))
    ends = np.sort(r.uniform(2 * window[0] - window[1], 2 * window[1] - window[0], (len(trials), 2)))
    recorded = pick(r, [None, None, ends])
    assert np.isfinite(kc.psth(trials, window=window, recorded=recorded).heights).all()
    check(kc.rate(trials, window=window, recorded=recorded, bandwidth=pick(r, [*METHODS, "trials"])))


@pytest.mark.parametrize("first", range(0, 120, 40))
@pytest.mark.parametrize("attempt", [density, groups, shares, rate])
def test_random_input(attempt, first):
    assert share_accepted(lambda seed: attempt(R(seed)), range(first, first + 40)) >= 0.3


def test_values_too_alike_for_a_log_axis():
    with pytest.raises(kc.InputError, match="linear axis"):
        kc.histogram(1e6 + 1e-9 * np.arange(5), log=True)

"""Whether rows come in copies, judged by how the groups share each value.

Prices and ratios make a spiky density with no row repeated. But a group's share of the pooled rows changes smoothly
from value to value however spiky the density is, and only copies make it rough.
"""

import math

import numpy as np

from kde_core.arrays import Floats, median

# These were set on simulated copies, ratios, prices and rounded values, for few false findings and little lost power.
_LEAST_LEVELS = 7
_LEVELS_PER_TERM, _TERMS = 5, (3, 9)  # Of the smooth course of the shares.
_HEAVIEST = 10  # Times the median count. A point mass that truly differs counts for no more than this.
_LARGEST = 4 * math.pi  # Times the squared mean size of the residuals: 8 times their variance, if they are normal.
_EVIDENT = 2.0  # Standard errors.
_RAREST = 0.02  # A fitted share is kept so far from 0 and 1.


def copy_effect(counts: Floats, most: Floats) -> float:
    """The factor by which copies inflate the variance of a comparison: the dispersion of a quasi-binomial fit.

    ``counts`` has a row for each group and a column for each value, ascending. ``most`` is each group's factor if
    all its equal values are copies.

    >>> counts = np.random.default_rng(0).poisson(3, (2, 2000)).astype(float)
    >>> [round(copy_effect(times * counts, np.full(2, 12.0))) for times in (1, 3)]
    [1, 3]
    """
    counts = counts[:, counts.any(axis=0)]
    pooled, sizes = counts.sum(axis=0), counts.sum(axis=1)
    if pooled.size < _LEAST_LEVELS:
        return 1.0
    # 1. Fit each group's share by a few cosines of the rank.
    weights = np.minimum(pooled, _HEAVIEST * median(pooled))
    ranks, roots = (weights.cumsum() - weights / 2) / weights.sum(), np.sqrt(weights)
    terms = np.arange(np.clip(1 + pooled.size // _LEVELS_PER_TERM, *_TERMS))
    basis = np.linalg.qr(np.cos(np.pi * np.outer(ranks, terms)) * roots[:, None])[0]
    shares = counts / pooled
    fitted = (shares * roots) @ basis @ basis.T / roots
    free = np.maximum(1 - (basis * basis).sum(axis=1), 0.05)
    # 2. Compare the squared residuals with the binomial variance.
    weights = weights * free / (weights @ free)
    squares = ((shares - fitted) ** 2).sum(axis=0) * pooled / free
    squares = np.minimum(squares, _LARGEST * (weights @ np.sqrt(squares)) ** 2)
    kept = fitted.clip(_RAREST, 1 - _RAREST) if len(counts) == 2 else fitted.clip(0, 1 - _RAREST)
    chance = weights * (kept * (1 - kept)).sum(axis=0)
    effect = float(weights @ squares / chance.sum())
    # 3. Believe it if it is evident on the cube-root scale, where a chi-square is normal.
    error = math.sqrt(2 * float((chance / chance.sum()) ** 2 @ (1 - 1 / np.maximum(pooled, 1))) / (len(counts) - 1))
    if effect ** (1 / 3) - 1 + error**2 / 9 <= _EVIDENT * error / 3:
        return 1.0
    # Too low an effect does more harm than too high a one, so it is raised by half its error.
    return min(effect * (1 + min(error, 0.5) / 2), float(np.average(most, weights=1 / sizes)))

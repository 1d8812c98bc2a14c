"""Student's t distribution, for any degrees of freedom from 1 up."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np

from kde_core.arrays import Floats

_NODES = 48  # Of the integral over angles. They give tails under a half to about four digits.
_SINES = np.sin((np.arange(_NODES) + 0.5) * math.pi / 2 / _NODES)
_ROUNDS = 12  # The secant method needs about half as many.


def student_tails(t: Any, freedom: Any) -> Floats:
    """The chance that Student's t lies further from 0 than this, on either side.

    Both tails of the normal distribution are the mean of exp(-z^2 / (2 sin^2 a)) over the angles a of a quadrant
    (Craig's formula). Averaging that over the estimated variance turns the exponential into a power.

    >>> student_tails([12.706, 2.262], [1, 9]).round(4).tolist()
    [0.05, 0.05]
    """
    size, degrees = np.asarray(t, np.float64)[..., None], np.asarray(freedom, np.float64)[..., None]
    ratios = (size / _SINES) ** 2 / degrees
    return np.asarray(np.exp(-degrees / 2 * np.log1p(ratios)).mean(axis=-1))


@lru_cache(maxsize=256)
def student_limit(level: float, freedom: float) -> float:
    """The distance from 0 within which Student's t lies with this chance.

    >>> round(student_limit(0.95, 1), 2), round(student_limit(0.95, 9), 3), round(student_limit(0.99, 10**4), 3)
    (12.71, 2.262, 2.576)
    """

    def miss(log_limit: float) -> float:
        return math.log(float(student_tails(math.exp(log_limit), freedom)) / (1 - level))

    # The logarithm of the tails is nearly straight in that of the limit, which suits the secant method.
    limit, step = math.log(NormalDist().inv_cdf((1 + level) / 2)), 0.1
    missed = miss(limit)
    for _ in range(_ROUNDS):
        limit += step
        before, missed = missed, miss(limit)
        if abs(missed) < 1e-9:
            break
        step *= missed / (before - missed)
    return math.exp(limit)

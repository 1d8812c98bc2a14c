"""The false discovery rate, for tests that are made on each of many units."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.references import BENJAMINI_HOCHBERG_1995
from kde_core.wording import number


def q_values(p_values: Floats) -> Floats:
    """The least false discovery rate at which each test is a finding (Benjamini and Hochberg 1995). NaN is no test.

    >>> q_values(np.array([0.04, np.nan, 0.01, 0.9])).round(3).tolist()
    [0.06, nan, 0.03, 0.9]
    """
    order = p_values.argsort()[: np.count_nonzero(~np.isnan(p_values))][::-1]
    adjusted = np.full(p_values.size, np.nan)
    adjusted[order] = np.minimum.accumulate(p_values[order] * order.size / np.arange(order.size, 0, -1))
    return adjusted


def method_of_discoveries(level: float) -> str:
    """A sentence for a paper."""
    rate = number(100 * (1 - level))
    return f"The false discovery rate across units was controlled at {rate}% ({BENJAMINI_HOCHBERG_1995.cited})."

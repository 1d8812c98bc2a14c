"""Which units pass a test at a false discovery rate, in a sentence and in a column."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.wording import count_of


def discovery_sentence(q_values: Floats, level: float, verb: str, verbs: str, missing: str) -> str:
    """How many units ``verb``, as one ``verbs``; or that what is ``missing`` was not detected.

    >>> discovery_sentence(np.array([0.01, 0.3, np.nan]), 0.95, "respond", "responds", "response")
    '1 of 2 testable units responds (false discovery rate 5%).'
    """
    tested, found = np.count_nonzero(~np.isnan(q_values)), np.count_nonzero(q_values <= 1 - level)
    among = count_of(tested, "unit" if tested == q_values.size else "testable unit")
    rate = f"(false discovery rate {100 * (1 - level):.6g}%)"
    if not tested:
        return f"No unit has enough spikes to test for a {missing}."
    if not found:
        return f"No {missing} was detected in {among} {rate}; a weak one may have been missed."
    return f"{found:,} of {among} {verbs if found == 1 else verb} {rate}."


def verdicts(q_values: Floats, level: float) -> list[str]:
    """A word for each unit, and none where there was no test."""
    found = np.where(q_values <= 1 - level, "Yes", "Not detected")
    return list(np.where(np.isnan(q_values), "", found).tolist())

"""Numbers such as -999 that stand for no value."""

import re

import numpy as np

from kde_core.arrays import Floats

MOST_CODES = 4
# 32767 ends the range of 16 bits, and 6999 or 7999 that of Campbell's loggers.
NINES = re.compile(r"-(?:\d?999+|99|9+\.99+|99+\.9|3276[78])|99+(?:\.9+)?|[67]999")


def missing_codes(values: Floats) -> list[float]:
    """The least and greatest values that are written in nines and lie far from all the others.

    >>> missing_codes(np.array([12.1, -999, 13.4, 9999])), missing_codes(np.array([310, 999, 870]))
    ([-999.0, 9999.0], [])
    """
    codes: list[float] = []
    rest = values
    while len(rest) and len(codes) < MOST_CODES:
        ends = {float(np.fmin.reduce(rest)), float(np.fmax.reduce(rest))}
        if not (found := sorted(end for end in ends if NINES.fullmatch(f"{end:.10g}"))):
            break
        codes, rest = [*codes, *found], rest[np.isfinite(rest) & ~np.isin(rest, found)]
    if not codes or len(rest) < 2:
        return []
    low, high = float(rest.min()), float(rest.max())

    def is_far(code: float) -> bool:
        repeated = bool(np.count_nonzero(values == code) > 1)
        if code < 0:
            return low >= 0 or low - code > high - low or (repeated and code <= -999)
        if np.mean([f"{value:.10g}".endswith("9") for value in rest[:100]]) > 0.5:  # Prices.
            return False
        last_of_rising = not repeated and not (values[1:] < values[:-1]).any()
        return code > (8 if code == 99 else 3) * max(high, -low) and not last_of_rising

    return list(filter(is_far, codes))

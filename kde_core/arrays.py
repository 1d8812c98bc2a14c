"""Array types, repeatable subsets, and the base of results whose arrays cannot be changed."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Frozen:
    """Base of frozen dataclasses: makes their array fields read-only, also after unpickling."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Frozen.__post_init__(self)


def subset(count: int, most: int) -> Indices:
    """At most ``most`` of ``count`` indices, ascending; drawn at random, so that they keep the look of the whole."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False)).astype(np.intp)


def distinct_values(values: ArrayLike) -> NDArray[Any]:
    """Like `np.unique`, which would import `numpy.ma` on the way to the page's first answer."""
    ordered = np.sort(values, axis=None)
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))] if len(ordered) else ordered


def median(values: ArrayLike) -> float:
    """Like `np.median`, which would import `numpy.ma` too.

    >>> median([4, 1, 2, 8])
    3.0
    """
    ordered = np.sort(values, axis=None)
    return float(ordered[ordered.size // 2] / 2 + ordered[(ordered.size - 1) // 2] / 2)

"""Array types, repeatable subsets, and the base of results whose arrays cannot be changed."""

import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

CHUNK = 1 << 14
"""So many values, and what is computed from them, stay in the processor's cache."""

# NumPy's default sort needs vector instructions. In WebAssembly they are emulated, and take three times as long.
_QUICKEST_SORT: Literal["stable"] | None = "stable" if sys.platform == "emscripten" else None


class Frozen:
    """Base of frozen dataclasses: makes their array fields read-only, also after unpickling."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Frozen.__post_init__(self)


def chunks(values: NDArray[Any], size: int = CHUNK) -> Iterator[NDArray[Any]]:
    """Views of one stretch after another."""
    return (values[first : first + size] for first in range(0, len(values), size))


def split_at(values: NDArray[Any], starts: Indices) -> list[NDArray[Any]]:
    """The views that `np.split` gives, several times as fast if they are many."""
    edges = [0, *starts.tolist(), len(values)]
    return [values[start:end] for start, end in pairwise(edges)]


def picked(values: Floats, which: NDArray[np.bool_]) -> Floats:
    """Like ``values[which]``, which is slow if the marks come at random."""
    result, filled = np.empty(np.count_nonzero(which)), 0
    for part, marks in zip(chunks(values, 4 * CHUNK), chunks(which, 4 * CHUNK), strict=True):
        (places,) = marks.nonzero()
        part.take(places, out=result[filled : filled + places.size], mode="wrap")
        filled += places.size
    return result


def picked_between(values: Floats, low: float, high: float) -> Floats:
    """The values in a closed range, sought in chunks that stay in the cache. There must be some to search."""
    return np.concatenate([part.compress((part >= low) & (part <= high)) for part in chunks(values, 4 * CHUNK)])


def constant(value: float, size: int) -> Floats:
    """One number so many times, read-only and in the memory of one. It is quicker than `np.broadcast_to`."""
    return np.ndarray(size, np.float64, np.float64(value).tobytes(), strides=(0,))


def subset(count: int, most: int) -> Indices:
    """At most ``most`` of ``count`` indices, ascending; drawn at random, so that they keep the look of the whole."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False)).astype(np.intp)


def ascending(values: ArrayLike) -> NDArray[Any]:
    """The values as one sorted column, by the method that is quickest on this platform."""
    return np.sort(values, axis=None, kind=_QUICKEST_SORT)


def distinct_values(values: ArrayLike) -> NDArray[Any]:
    """Like `np.unique`, which would import `numpy.ma` on the way to the page's first answer."""
    return once_each(ascending(values))


def once_each(ordered: NDArray[Any]) -> NDArray[Any]:
    """The distinct ones of ascending values."""
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))] if len(ordered) else ordered


def median(values: ArrayLike) -> float:
    """Like `np.median`, which would import `numpy.ma` too.

    >>> median([4, 1, 2, 8])
    3.0
    """
    ordered = ascending(values)
    return float(ordered[ordered.size // 2] / 2 + ordered[(ordered.size - 1) // 2] / 2)

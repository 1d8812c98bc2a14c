"""The spikes of many units as one train for each, in time and memory that grow no faster than their number."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, chunks
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.patterns import is_whole
from kde_core.reading.limits import check_units
from kde_core.recordings.recording import in_order

CHUNK = 1 << 18  # Spikes that are sorted at a time. Their working arrays then take a few megabytes.
MOST_NUMBER = 10_000_000  # Of a cluster. A table of this length stands in for a sort.


def pieces(values: NDArray[Any]) -> Iterable[NDArray[Any]]:
    """An array, `CHUNK` values at a time."""
    return chunks(values, CHUNK)


def numbered(clusters: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """The distinct numbers of clusters in rising order, and each spike's place among them.

    >>> numbered(np.array([7, 3, 7]))
    (array([3, 7]...), array([1, 0, 1], dtype=uint16))
    """
    low, high = (clusters.min(), clusters.max()) if len(clusters) else (0, 0)
    if not -MOST_NUMBER <= float(low) <= float(high) <= MOST_NUMBER or not all(map(is_whole, pieces(clusters))):
        raise InputError(
            f"The clusters must be whole numbers of at most {MOST_NUMBER:,}. Check that they are clusters."
        )
    present = np.zeros(int(high) - int(low) + 1, np.bool_)
    for piece in pieces(clusters):
        present[piece.astype(np.intp) - int(low)] = True
    check_units(int(present.sum()))
    lookup, places = np.cumsum(present, dtype=np.uint16) - np.uint16(1), np.empty(len(clusters), np.uint16)
    for piece, own in zip(pieces(clusters), pieces(places), strict=True):
        own[:] = lookup[piece.astype(np.intp) - int(low)]
    return np.flatnonzero(present).astype(np.int64) + int(low), places


def by_unit(places: NDArray[np.integer[Any]], count: int, parts: Iterable[NDArray[Any]]) -> list[Floats]:
    """The times of each unit from 0 to `count` - 1, as views of one array. `parts` hold the times in their order.

    A counting sort: its time is linear, and beside the result it needs the memory of one chunk.

    >>> by_unit(np.array([1, 0, 1]), 2, [np.array([5, 6]), np.array([7])])
    [array([6.]), array([5., 7.])]
    """
    sizes = np.zeros(count, np.intp)
    for piece in pieces(places):
        sizes += np.bincount(piece, minlength=count)
    times, ends = np.empty(len(places)), np.cumsum(sizes)
    filled, start = ends - sizes, 0
    for chunk in parts:
        own = places[start : start + len(chunk)]
        counts = np.bincount(own, minlength=count)
        order = np.argsort(own.astype(np.uint16), kind="stable")
        times[np.repeat(filled - np.cumsum(counts) + counts, counts) + np.arange(len(own))] = chunk[order]
        filled, start = filled + counts, start + len(chunk)
    return np.split(times, ends)[:-1]


def ascending(units: Mapping[str, Floats]) -> tuple[dict[str, Floats], list[Note]]:
    """Each unit's times in order, if the units are not too many."""
    check_units(len(units))
    return in_order(units)

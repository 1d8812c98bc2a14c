"""A test of groups in each of many runs of cells, with the error rate shared out among them in advance."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.comparison.contrast import Contrast
from kde_core.evidence.comparison.permutation import log_tail, normal_score
from kde_core.evidence.comparison.tally import Tally

_CHUNK = 1 << 18
_WORTH_TESTING = 2.0  # Standard deviations. No window's share of the error rate lets less be significant.


class WindowTests(NamedTuple):
    """The windows that stand out: their first cells, the cells after them, their scores and adjusted log p-values."""

    firsts: Indices
    ends: Indices
    scores: Floats
    log_p: Floats


@lru_cache(maxsize=256)
def _windows(cells: int, most_steps: int) -> tuple[Indices, Indices, Floats]:
    """The first cell of each window, the cell after it, and the logarithm of its share of the error rate.

    Each octave of lengths gets the same share. Most of it goes to the few windows that lie on a coarse grid: so a weak
    difference is found, and a strong one can pay for finer ends.
    """
    found: dict[tuple[int, int], float] = {}
    for level in reversed(range((cells - 1).bit_length())):
        marks = np.linspace(0, cells, 2 ** ((cells - 1).bit_length() - level) + 1).round().astype(int).tolist()
        for steps in range(1, most_steps + 1):
            for window in zip(marks, marks[steps:], strict=False):
                found.setdefault(window, 1 / (len(marks) - 1) / max(steps / 2, 1) ** 3)
    windows = {window: share for window, share in found.items() if window[1] > window[0]} or {(0, 1): 1}
    firsts, ends = np.array(list(windows), np.intp).T
    shares = np.array(list(windows.values()))
    return firsts, ends, np.log(shares / shares.sum())


def window_tests(tally: Tally, most_steps: int) -> WindowTests:
    """Each group against the rest; of two groups the first, so that a positive score says that it has more."""
    firsts, ends, log_shares = _windows(tally.starts.size, most_steps)
    if tally.replicates:
        found = window_contrast(tally, firsts, ends)
        return WindowTests(firsts, ends, found.scores, np.log(found.p_values + 1e-300) - log_shares)
    total, tested = tally.sizes.sum(), slice(1 if tally.sizes.size == 2 else None)
    sizes = tally.sizes[tested, None]
    squares, cubes = _central_sums(tally, firsts, ends)
    sums = _running(tally.sums[tested] - sizes * tally.sums.sum(axis=0) / total)
    balance = sizes * (total - sizes) / (total * (total - 1))
    spread = np.sqrt(balance * np.where(squares > 1e-9, squares, np.inf))
    deviations = (sums[:, ends] - sums[:, firsts]) / (spread * tally.effect**0.5)
    group, window = np.nonzero(np.abs(deviations) > _WORTH_TESTING)
    deviations, third = deviations[group, window], (balance * (total - 2 * sizes) / (total - 2))[group, 0]
    signs = np.sign(deviations)
    spread = spread[group, window]
    scores = normal_score(deviations * signs, signs * third * cubes[window] / (spread * spread**2))
    log_p = log_tail(scores) + np.log(2 * sizes.size) - log_shares[window]
    return WindowTests(firsts[window], ends[window], scores * signs, log_p)


def window_contrast(tally: Tally, firsts: Indices, ends: Indices) -> Contrast:
    """The first of two groups' mean share of each window, less the second's."""
    below = _running(tally.counts)
    return tally.contrast(below[:, ends] - below[:, firsts], steps=1.0)


def _running(rows: Floats) -> Floats:
    """The sum of each row before each cell, and at last in all."""
    running = np.zeros((len(rows), rows.shape[1] + 1))
    np.cumsum(rows, axis=1, out=running[:, 1:])
    return running


def _central_sums(tally: Tally, firsts: Indices, ends: Indices) -> tuple[Floats, Floats]:
    """The summed squares and cubes of the units' centred counts in each window."""
    if not tally.events:
        below = np.append(0, tally.shares.cumsum())
        inside = below[ends] - below[firsts]
        squares = tally.sizes.sum() * inside * (1 - inside) * (ends - firsts < tally.starts.size)
        return squares, squares * (1 - 2 * inside)
    sums, running = np.zeros((2, firsts.size)), _running(tally.centred(tally.counts))
    for part in np.array_split(running, 1 + len(running) * firsts.size // _CHUNK):
        columns = np.ascontiguousarray(part.T)
        counts = columns[ends] - columns[firsts]
        squared = counts * counts
        sums += squared.sum(axis=1), np.einsum("ij,ij->i", squared, counts)
    return sums[0], sums[1]

"""Where groups differ: a test in each of many runs of cells, with the error rate shared out among them in advance."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.comparison.permutation import log_tail, normal_score
from kde_core.evidence.comparison.tally import Tally

_CHUNK = 1 << 18
_WORTH_TESTING = 2.0  # Standard deviations. No window's share of the error rate lets less be significant.
_CLEAR_DROP = 2.5  # Standard errors.
_SPLIT_COST = 9.0  # In chi-square: a stretch is split where that explains three standard deviations more.


@dataclass(frozen=True)
class Stretch:
    """A closed range in the data's unit, and which of two groups has more in it: 0 or 1."""

    start: float
    end: float
    higher: int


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


def window_tests(tally: Tally, most_steps: int) -> tuple[Indices, Indices, Floats, Floats]:
    """The windows that stand out: their first cells, the cells after them, their scores and adjusted log p-values.

    Each group is tested against the rest; of two groups the first, so that a positive score says that it has more.
    """
    firsts, ends, log_shares = _windows(tally.starts.size, most_steps)
    total, tested = tally.sizes.sum(), slice(1 if tally.sizes.size == 2 else None)
    sizes, running = tally.sizes[tested, None], np.zeros((tally.units.size, tally.starts.size + 1))
    np.cumsum(tally.centred(tally.counts), axis=1, out=running[:, 1:])
    squares, cubes = _central_sums(tally, running, firsts, ends)
    sums = tally.members[tested] @ running
    balance = sizes * (total - sizes) / (total * (total - 1))
    spread = np.sqrt(balance * np.where(squares > 1e-9, squares, np.inf))
    deviations = (sums[:, ends] - sums[:, firsts]) / spread
    group, window = np.nonzero(np.abs(deviations) > _WORTH_TESTING)
    deviations, third = deviations[group, window], (balance * (total - 2 * sizes) / (total - 2))[group, 0]
    signs = np.sign(deviations)
    scores = normal_score(deviations * signs, signs * third * cubes[window] / spread[group, window] ** 3)
    log_p = log_tail(scores) + np.log(2 * sizes.size) - log_shares[window]
    return firsts[window], ends[window], scores * signs, log_p


def _central_sums(tally: Tally, running: Floats, firsts: Indices, ends: Indices) -> tuple[Floats, Floats]:
    """The summed squares and cubes of the units' centred counts in each window."""
    if not tally.events:
        below = np.append(0, tally.shares.cumsum())
        inside = below[ends] - below[firsts]
        squares = tally.sizes.sum() * inside * (1 - inside) * (ends - firsts < tally.starts.size)
        return squares, squares * (1 - 2 * inside)
    sums = np.zeros((2, firsts.size))
    for part in np.array_split(running, 1 + len(running) * firsts.size // _CHUNK):
        columns = np.ascontiguousarray(part.T)
        counts = columns[ends] - columns[firsts]
        squared = counts * counts
        sums += squared.sum(axis=1), np.einsum("ij,ij->i", squared, counts)
    return sums[0], sums[1]


def stretches(tally: Tally, error_rate: float) -> list[Stretch]:
    """Where two groups differ, from left to right.

    A wide window is significant as soon as it holds a strong difference, however narrow. So of the significant windows,
    those are kept that best explain the whole difference without overlapping. Neighbours of one sign are joined.
    """
    firsts, ends, scores, log_p = window_tests(tally, most_steps=8)
    firsts, ends, scores = (each[log_p < np.log(error_rate)] for each in (firsts, ends, scores))
    centred = tally.centred(tally.counts)
    excess, share = (np.append(0, each.cumsum()) for each in (tally.members[0] @ centred, tally.shares))
    noise = (tally.units @ centred**2).sum() * tally.sizes.prod() / tally.sizes.sum() ** 2
    explained = (excess[ends] - excess[firsts]) ** 2 / (noise * (share[ends] - share[firsts]))
    merits = np.maximum(explained - _SPLIT_COST, explained / 100).round(9)
    chosen, signs = _best_disjoint(firsts.tolist(), ends.tolist(), merits.tolist()), np.zeros(tally.starts.size)
    for window in chosen:
        signs[firsts[window] : ends[window]] = np.sign(scores[window])
    for left, right in pairwise(chosen):
        # A gap that is too short for a test of its own is closed, unless the difference clearly drops in it.
        marks, sign = [firsts[left], ends[left], firsts[right], ends[right]], np.sign(scores[left])
        if sign * scores[right] > 0 and firsts[right] > ends[left]:
            before, between, after = sign * np.diff(excess[marks]) / np.diff(share[marks])
            error = np.sqrt(noise / (share[marks[2]] - share[marks[1]]))
            signs[marks[1] : marks[2]] = sign * (min(before, after) - between < _CLEAR_DROP * error)
    edges = np.flatnonzero(np.diff(signs, prepend=0, append=0))
    return [
        Stretch(float(tally.starts[first]), float(tally.ends[end - 1]), int(signs[first] < 0))
        for first, end in pairwise(edges)
        if signs[first]
    ]


def _best_disjoint(firsts: list[int], ends: list[int], merits: list[float]) -> tuple[int, ...]:
    """The windows of the greatest total merit that do not overlap.

    >>> _best_disjoint([0, 0, 2], [4, 2, 4], [3.0, 2.0, 2.0])
    (1, 2)
    """
    best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]  # The best choice that ends by each cell.
    for window in sorted(range(len(ends)), key=ends.__getitem__):
        best += best[-1:] * (ends[window] + 1 - len(best))
        merit, chosen = best[firsts[window]]
        best[-1] = max(best[-1], (merit + merits[window], (*chosen, window)))
    return best[-1][1]

"""Where two groups differ: the significant windows that best explain the difference, cut to what the data support."""

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.comparison.tally import Tally
from kde_core.evidence.comparison.windows import WindowTests, window_contrast, window_tests

_CLEAR_DROP = 2.5  # Standard errors.
_SPLIT_COST = 9.0  # In chi-square: a stretch is split where that explains three standard deviations more.
_PLAUSIBLE = 6.0
"""In chi-square. The true place of a change explains less than this below the best place 95 times in 100."""


@dataclass(frozen=True)
class Stretch:
    """A closed range in the data's unit, and which of two groups has more in it: 0 or 1."""

    start: float
    end: float
    higher: int


@dataclass(frozen=True, eq=False)
class _Excess:
    """Up to each cell, the first group's ``excess`` and the ``share`` of the data; ``noise`` is the variance in all."""

    excess: Floats
    share: Floats
    noise: float

    @staticmethod
    def of(tally: Tally, tests: WindowTests) -> "_Excess":
        share, sizes = np.append(0, tally.shares.cumsum()), tally.sizes
        if not tally.replicates:
            first, second = tally.sums / sizes[:, None]
            pooled = tally.sums.sum(axis=0)
            squares = tally.units @ np.einsum("ij,ij->i", tally.counts, tally.counts) - pooled @ pooled / sizes.sum()
            return _Excess(np.append(0, (first - second).cumsum()), share, float(tally.effect * squares / sizes.prod()))
        excess = np.append(0, tally.contrast(tally.counts).estimate.cumsum())
        # Subjects vary more in wide windows than single cells show.
        variances = window_contrast(tally, tests.firsts, tests.ends).variance
        return _Excess(excess, share, float(variances.sum() / (share[tests.ends] - share[tests.firsts]).sum()))

    def explained(self, firsts: np.ndarray | int, ends: np.ndarray | int) -> Floats:
        """The chi-square that an even difference in each window explains, negative where the second group has more."""
        excess = self.excess[ends] - self.excess[firsts]
        return np.asarray(excess * np.abs(excess) / (self.noise * (self.share[ends] - self.share[firsts])))

    def goes_on(self, marks: list[int], sign: float) -> bool:
        """Whether the difference goes on between two windows with these four ends, or else clearly drops there."""
        before, between, after = sign * np.diff(self.excess[marks]) / np.diff(self.share[marks])
        error = np.sqrt(self.noise / (self.share[marks[2]] - self.share[marks[1]]))
        return bool(between > -error and min(before, after) - between < _CLEAR_DROP * error)

    def sure_cells(self, opening: tuple[int, int], closing: tuple[int, int], sign: float) -> tuple[int, int]:
        """The last cell in which a difference may begin, and the first in which it may end, given its outer windows."""
        firsts, ends = np.arange(*opening), np.arange(*closing) + 1
        begun, ended = sign * self.explained(firsts, opening[1]), sign * self.explained(closing[0], ends)
        first = firsts[begun >= begun.max() - _PLAUSIBLE][-1]
        last = ends[ended >= ended.max() - _PLAUSIBLE][0] - 1
        # Weak evidence leaves no cell sure. Those between the two limits are then the likeliest.
        return int(min(first, last)), int(max(first, last))


def stretches(tally: Tally, error_rate: float) -> list[Stretch]:
    """Where two groups differ, from left to right.

    A wide window is significant as soon as it holds a strong difference, however narrow. So of the significant windows,
    those are kept that best explain the whole difference without overlapping. Neighbours of one sign are joined, and
    each end is then drawn in as far as the difference may still have begun.
    """
    tests = window_tests(tally, most_steps=8)
    significant = tests.log_p < np.log(error_rate)
    tests = WindowTests(*(each[significant] for each in tests))
    if not tests.scores.size:
        return []
    excess = _Excess.of(tally, tests)
    explained = np.abs(excess.explained(tests.firsts, tests.ends))
    merits = np.maximum(explained - _SPLIT_COST, explained / 100).round(9)
    chosen = _best_disjoint(tests.firsts, tests.ends, merits)
    windows = [(int(tests.firsts[window]), int(tests.ends[window])) for window in chosen]
    signs, runs = np.sign(tests.scores[list(chosen)]), [[0]]
    for place, (left, right) in enumerate(pairwise(windows), 1):
        alike = signs[place] == signs[place - 1]
        if alike and (left[1] == right[0] or excess.goes_on([*left, *right], signs[place])):
            runs[-1].append(place)
        else:
            runs.append([place])
    found = []
    for run in runs:
        first, last = excess.sure_cells(windows[run[0]], windows[run[-1]], signs[run[0]])
        # The difference may begin anywhere within the first cell, and end anywhere within the last.
        starts, ends = (tally.ends, tally.starts) if last - first > 1 else (tally.starts, tally.ends)
        found.append(Stretch(float(starts[first]), float(ends[last]), int(signs[run[0]] < 0)))
    return found


def _best_disjoint(firsts: Indices, ends: Indices, merits: Floats) -> tuple[int, ...]:
    """The windows of the greatest total merit that do not overlap.

    >>> _best_disjoint(np.array([0, 0, 2]), np.array([4, 2, 4]), np.array([3.0, 2.0, 2.0]))
    (1, 2)
    """
    order = ends.argsort(kind="stable")
    windows = zip(order.tolist(), firsts[order].tolist(), merits[order].tolist(), strict=True)
    # For each cell, the best choice among the windows that end by it, and the merit of that.
    choices: list[tuple[int, ...]] = []
    totals: list[float] = []
    choice: tuple[int, ...] = ()
    best = 0.0
    for ending_here in np.bincount(ends).tolist():
        for window, first, merit in islice(windows, ending_here):
            total = totals[first] + merit
            if total > best or (total == best and (*choices[first], window) > choice):
                best, choice = total, (*choices[first], window)
        totals.append(best)
        choices.append(choice)
    return choice

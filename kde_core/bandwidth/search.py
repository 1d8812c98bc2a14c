"""Find the width of least cost over all scales, and its rivals."""

import math
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.cost import OVERLAP, PER_OCTAVE, RATIOS, PairTerms
from kde_core.bandwidth.pair_distances import NARROWEST, PairSums

_CORE = slice(OVERLAP, -OVERLAP)
# Set by judgement, not fitted. Looser limits name more rivals and scan further, which takes longer.
_RIVAL_ERRORS = 3.0  # Standard errors above the lowest cost within which another minimum is named.
_MOST_RIVALS = 3
_MOST_LEVELS = 160  # Below the first. They span a factor of 2e96, nearly that from 1 to the least size allowed.
_HOPELESS = 0.6  # No wider level is scanned once its lower bound is under this share of the best cost, with margin.
_SELF_PAIRS_ALONE = (0.2, 1.8)  # The cost's rise toward narrow widths, over that of self-pairs, short of structure.


@dataclass(frozen=True, eq=False)
class Optimum:
    """The chosen width; the widths scanned, with their cost over the squared total weight; and other minima."""

    value: float
    candidates: Floats
    cost: Floats
    rivals: tuple[float, ...]
    undercut: bool
    """Whether a narrower rival has a lower cost, by less than its standard error."""


class Search:
    """A scan of the cost in steps of 4.4%, widened until no lower minimum can lie outside it."""

    def __init__(self, pairs: PairSums, terms: PairTerms, *, factor: float = 1.0, causal: bool = False) -> None:
        self.pairs, self.terms, self.factor = pairs, terms, factor
        self.spills = causal and math.isfinite(pairs.points.coarse.boundary.high)
        self.floor = pairs.points.coarse.floor
        self.ceiling = pairs.span * (1 if self.spills else 2 if math.isfinite(pairs.window) else 6)
        self.costs: dict[int, Floats] = {}
        self.least = math.inf

    def run(self) -> Optimum:
        """Scan, and take the widest minimum whose cost is within one standard error of the lowest."""
        low = high = 0
        self._scan(0)
        while self._may_be_wider(high):
            high += 1
            self._scan(high)
        clumps = self.pairs.points.clump_scale(self._width(0))
        while self._width(low) > self.floor and low > -_MOST_LEVELS and self._may_be_narrower(low, clumps):
            low -= 1
            self._scan(low)
        levels = range(low, high + 1)
        widths = np.concatenate([self.pairs.step(level) * RATIOS[_CORE] for level in levels])
        costs = np.concatenate([self.costs[level][_CORE] for level in levels])
        first = int(widths.searchsorted(self.floor))
        allowed = slice(first, max(int(widths.searchsorted(self.ceiling)) + 1, first + 1))
        minima = [self._refined(low, first + place) for place in _minima(costs[allowed])]
        best, least = min(minima, key=lambda minimum: minimum[1])
        errors = {width: (cost - least) / self._standard_error(best, width) for width, cost in minima if width != best}
        value = max([best, *(width for width, error in errors.items() if error <= 1)])
        errors[best] = 0.0
        rivals = [width for width in sorted(errors, key=errors.__getitem__) if errors[width] <= _RIVAL_ERRORS]
        rivals = sorted([width for width in rivals if width != value][:_MOST_RIVALS])
        return Optimum(value, widths[allowed], costs[allowed] / self.pairs.total**2, tuple(rivals), value != best)

    def _width(self, level: int) -> float:
        return NARROWEST * self.pairs.step(level)

    def _scan(self, level: int) -> None:
        counted = self.pairs.level(level)
        cost = self.terms.cost(counted, self.pairs.squares, self.factor)
        if self.spills:
            cost -= self.terms.spill(self.pairs.points.at(counted.step), counted.step)
        self.costs[level], self.least = cost, min(self.least, float(cost[cost.argmin()]))

    def _may_be_wider(self, level: int) -> bool:
        """The cost plus the second sum's missing self-pairs only grows with the width, which bounds it from below."""
        top = self._width(level + 1)
        bound = self.costs[level][-OVERLAP] - 3 * self.pairs.squares * self.terms.psi_at_zero / top
        return top < self.ceiling and (self.least >= 0 or bound < _HOPELESS * self.least)

    def _may_be_narrower(self, level: int, clumps: float) -> bool:
        """Short of finer structure, the cost rises over the last half octave, no faster than self-pairs make it."""
        if np.abs(self.pairs.level(level).others).sum() < 1e-9 * self.pairs.squares:
            return False
        cost, width = self.costs[level], self._width(level)
        self_pairs = self.pairs.squares * self.terms.psi_at_zero / width * (1 - 0.5**0.5)
        rise = (cost[OVERLAP] - cost[OVERLAP + PER_OCTAVE // 2]) / self_pairs
        # Where it is cheap, go on until the cost curve shows the minimum as a valley.
        cramped = self.pairs.points.coarse.values.size < 500 and int(cost.argmin()) < OVERLAP + PER_OCTAVE
        return not _SELF_PAIRS_ALONE[0] < rise < _SELF_PAIRS_ALONE[1] or clumps < width or cramped

    def _refined(self, low: int, place: int) -> tuple[float, float]:
        """The width and cost of a minimum between the scanned widths, from a cubic through its neighbours."""
        level, row = divmod(place, 2 * PER_OCTAVE)
        cost = self.costs[low + level]
        row += OVERLAP - 2 + int(cost[row + OVERLAP - 2 : row + OVERLAP + 3].argmin())
        far_left, left, middle, right, far_right = cost[row - 2 : row + 3].tolist()
        slope, bend, shift = (right - left) / 2, left - 2 * middle + right, 0.0
        if bend > 0 and abs(slope) <= bend:
            twist = max(min((far_right - 2 * right + 2 * left - far_left) / 2, bend), -bend)
            shift = -(slope - twist / 6) / bend
            shift -= twist * shift**2 / (2 * bend)
        width = self.pairs.step(low + level) * float(RATIOS[row]) * 2 ** (shift / PER_OCTAVE)
        return min(max(width, self.floor), max(self.ceiling, self.floor)), middle - bend * shift**2 / 2

    def _standard_error(self, first: float, second: float) -> float:
        """Of the difference in cost between two widths, under Poisson sampling."""
        narrow, wide = sorted((first, second))
        finer, coarser = self.pairs.serving(narrow), self.pairs.serving(wide)
        fine = self.terms.products(finer, narrow, wide)
        coarse = fine if coarser is finer else self.terms.products(coarser, wide)
        squared = fine[0, 0] - 2 * fine[0, 1] + coarse[-1, -1]
        weight = self.pairs.squares / self.pairs.total
        return weight * math.sqrt(2 * max(squared, (1e-9 / narrow) ** 2))


def _minima(costs: Floats) -> list[int]:
    """The places that are lowest within half an octave; a rough kernel's cost has many lesser dips."""
    padded = np.concatenate(([np.inf], costs, [np.inf]))
    dips = ((costs < padded[:-2]) & (costs <= padded[2:])).nonzero()[0].tolist()
    half = PER_OCTAVE // 2
    return [place for place in dips if costs[place] <= costs[max(place - half, 0) : place + half + 1].min()]

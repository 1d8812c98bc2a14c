"""Widths that vary around a circle: the data are laid out over two turns, and the estimate is wound up again."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.bandwidth.selection import Selection
from kde_core.estimators.estimate import Estimate, LocalEstimate, own_margins
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.sample import Sample

_FADE = 0.1  # Of a turn, set by judgement. So far on either side of the cut, one turn's estimate fades into the next.


def around_circle(
    vary: Callable[[Sample, float], tuple[Estimate, Selection]], sample: Sample, pilot: float
) -> tuple[Estimate, Selection]:
    """The estimate of ``vary``. The circle is cut where the data are sparsest, so the result turns with them."""
    cut = sample.sparsest()
    line, selection = vary(_two_turns(sample, cut), min(pilot, sample.boundary.length))
    assert isinstance(line, LocalEstimate)
    notes = tuple(note for note in selection.notes if note.kind != "jumps")  # It would count each twice.
    return Wrapped(line, sample.boundary, cut), replace(selection, notes=notes)


def _two_turns(sample: Sample, cut: float) -> Sample:
    """Every point twice, from half a turn before the cut."""
    turn = sample.boundary.length
    start = float(sample.boundary.fold(np.array([cut - turn / 2]))[0])
    once, ends = sample.opened(start), Boundary(cut - turn / 2, cut + 1.5 * turn)
    values = np.append(once.values, once.values + turn) + (ends.low - start)
    return Sample(ends.clip(values), np.tile(once.weights, 2), np.tile(once.squares, 2), ends, sample.floor)


@dataclass(frozen=True, eq=False)
class Wrapped:
    """The middle turn of an estimate over two."""

    line: LocalEstimate
    circle: Boundary
    cut: float

    @cached_property
    def x(self) -> Floats:
        """One turn, with both its ends."""
        turns = (self.line.x - self.cut) / self.circle.length
        used = self.line.x[(turns > -_FADE) & (turns < 1 + _FADE)]
        return distinct_values(np.append(self.circle.fold(used), self.circle.ends))

    @cached_property
    def y(self) -> Floats:
        """The density at ``x``."""
        return self._density(self.line.y)

    @cached_property
    def bandwidth(self) -> Floats:
        """The width at ``x``."""
        return self._wound(self.line.bandwidth)

    @cached_property
    def margins(self) -> Floats | None:
        """Those of the line's own band, if it has one."""
        margins = own_margins(self.line)
        return None if margins is None else np.array([math.sqrt(2) * self._wound(margin) for margin in margins])

    def evaluate(self, at: Floats) -> Floats:
        """The density at positions within the turn."""
        return np.asarray(np.interp(at, self.x, self.y))

    def debiased(self) -> tuple[Floats, Floats]:
        """The centre g of a band, and v such that its variance is about v g."""
        centre, factor = self.line.debiased()
        return 2 * self._wound(centre), 2 * self._wound(factor)

    def redraw(self, sample: Sample) -> Floats:
        """The density of other data at ``x``, with the same widths."""
        return self._density(self.line.redraw(_two_turns(sample, self.cut)))

    def _density(self, heights: Floats) -> Floats:
        y = self._wound(heights)
        return np.asarray(y / np.trapezoid(y, self.x))

    def _wound(self, values: Floats) -> Floats:
        turn = self.circle.length
        near = self.circle.turned(self.x, self.cut)
        offsets = (near - self.cut) / turn - 0.5
        share = np.clip(0.5 + (0.5 - np.abs(offsets)) / (2 * _FADE), 0, 1)
        here, there = (np.interp(at, self.line.x, values) for at in (near, near - np.copysign(turn, offsets)))
        return np.asarray(share * here + (1 - share) * there)

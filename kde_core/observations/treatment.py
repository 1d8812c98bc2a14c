"""What is done about ties, and the record of it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kde_core.arrays import Floats
from kde_core.notes import Note
from kde_core.numerics.grids import ranges, sum_by
from kde_core.numerics.sample import Sample
from kde_core.observations.heaps import Heaps, Lattice, find_heaps
from kde_core.observations.ties import common_divisor, rounding_step, without_point_masses
from kde_core.wording import count_of

_DOUBTFUL_SIGMAS = 2.8
_MOST_PARTS = 16


@dataclass(frozen=True)
class PointMass:
    """A value that recurs far more often than its neighbours, and the share of all data in that excess."""

    value: float
    share: float


@dataclass(frozen=True)
class Ties:
    """What was found among equal values.

    Attributes:
        step: The rounding step on the axis of the analysis, or 0.
        heap_step: The coarser step of heaped values on that axis, or 0.
        heaped: The share of the values that are heaped, and their step in the data's unit.
        copies: How many times the whole data set is there.
        duplicates: How many values repeat others for no reason that could be found.
        doubtful: Values that may be point masses.
    """

    step: float = 0.0
    heap_step: float = 0.0
    heaped: tuple[float, float] | None = None
    copies: int = 1
    duplicates: float = 0
    doubtful: tuple[float, ...] = ()
    point_masses: tuple[PointMass, ...] = ()

    def notes(self, of_point_masses: str) -> list[Note]:
        """The findings in words. ``of_point_masses`` says what the result does with those."""
        notes = []
        if self.copies > 1:
            text = f"Every count is a multiple of {self.copies}, as in duplicated data: one copy chose the width."
            notes.append(Note("duplicates", text))
        for value in self.doubtful:
            text = (
                f"The value {value:.6g} is somewhat more frequent than its neighbours; that did not narrow the width."
            )
            notes.append(Note("frequent-value", text))
        if self.duplicates:
            repeats = count_of(self.duplicates, "value")
            notes.append(
                Note(
                    "duplicates",
                    f"Repeats that look like duplicate records ({repeats}) counted once in choosing the width.",
                )
            )
        for mass in self.point_masses:
            text = f"{100 * mass.share:.3g}% of the data form a point mass at {mass.value:.6g}, {of_point_masses}."
            notes.append(Note("point-mass", text))
        if self.heaped:
            text = (
                f"About {100 * self.heaped[0]:.2g}% of the values seem heaped on a coarser step of {self.heaped[1]:.4g}"
            )
            notes.append(Note("heaps", f"{text}; the heaps are treated as rounding, not as peaks."))
        return notes


@dataclass(frozen=True, eq=False)
class Untied:
    """Tied data made ready: less their point masses, as they choose a width, and with their heaps levelled."""

    drawn: Sample
    selecting: Sample
    ties: Ties
    unheaped: Sample | None = None


def untie(sample: Sample, counts: Floats, *, heaping: bool = True) -> Untied:
    """Treat distinct values, each of which stands for ``counts`` observations."""
    values = sample.values
    kept = without_point_masses(counts)
    divisor = common_divisor(kept) if values.size > 1 else 1
    chosen = kept / divisor
    step = rounding_step(values, chosen)
    ties = Ties(step, copies=divisor)
    # The tallest heaps may have passed for point masses.
    untrimmed = np.where(counts < 6 * np.sort(counts)[-4:][0], counts, kept)
    heaps = find_heaps(values, untrimmed / divisor, step) if heaping and chosen.max() > 1 else None
    if heaps:
        kept = np.where(heaps.share > 0, untrimmed, kept)
        chosen = kept / divisor
    elif lattice := step and Lattice.of(values, chosen, step):
        excess, sigmas = lattice.point_masses()
        excess = np.minimum(excess, chosen - 1)
        certain = sigmas > math.sqrt(2 * math.log(values.size)) + 1.3
        doubtful = (sigmas > _DOUBTFUL_SIGMAS) & (excess**2 > 0.1 * chosen.sum()) & ~certain
        kept, chosen = kept - divisor * excess * certain, chosen - excess * (certain | doubtful)
        ties = replace(ties, doubtful=tuple(values[doubtful].tolist()))
    elif not step and chosen.max() > 1 and values.size > 1:
        ties = replace(ties, duplicates=chosen.sum() - values.size)
        chosen = np.ones(values.size)
    masses = tuple(
        PointMass(float(values[at]) + 0.0, float(sample.weights[at] * (1 - kept[at] / counts[at])) / sample.total)
        for at in np.flatnonzero(kept < counts)
    )
    ties = replace(ties, point_masses=masses)
    drawn, selecting = _scaled(sample, kept / counts), _scaled(sample, chosen / counts)
    if not heaps:
        return Untied(drawn, replace(selecting, floor=step / 2), ties)
    heap_step = float(heaps.parts.max()) * heaps.step
    share = float(heaps.share @ drawn.weights) / drawn.total
    ties = replace(ties, step=heaps.step, heap_step=heap_step, heaped=(share, heap_step))
    selecting = replace(_levelled(selecting, heaps), floor=heaps.step / 2)
    return Untied(drawn, selecting, ties, _levelled(drawn, heaps))


def _scaled(sample: Sample, factors: Floats) -> Sample:
    return replace(sample, weights=sample.weights * factors, squares=sample.squares * factors)


def _levelled(sample: Sample, heaps: Heaps) -> Sample:
    """Share the excess of each heap among the cells that round to it, along the slope of the density there."""
    heaped = np.flatnonzero(heaps.share)
    halves = heaps.parts[heaped] // 2
    owner = np.repeat(np.arange(heaped.size), 2 * halves + 1)
    offsets, parts = ranges(-halves, 2 * halves + 1), heaps.parts[heaped][owner]
    borders = sample.values[heaped] + heaps.step * heaps.parts[heaped] * np.array([[-1.5], [-0.5], [0.5], [1.5]])
    below = np.concatenate(([0.0], sample.weights.cumsum()))[sample.values.searchsorted(borders + heaps.step / 4)]
    left, right = np.diff(below, axis=0)[::2] + 4 * sample.squares.sum() / sample.total
    slopes = np.clip(np.log(right / left) / 2, -2, 2)
    portions = np.where(2 * np.abs(offsets) == parts, 0.5, 1.0) * np.exp(slopes[owner] * offsets / parts)
    portions *= (heaps.share[heaped] / sum_by(owner, portions, heaped.size))[owner]
    moved = sample.boundary.fold(sample.values[heaped][owner] + heaps.step * offsets)
    values, shares = np.concatenate((sample.values, moved)), np.concatenate((1 - heaps.share, portions))
    order = values.argsort()
    order = order[shares[order] > 0]
    source = np.concatenate((np.arange(sample.values.size), heaped[owner]))[order]
    # A cell far below the step, and not a divisor of it, rejoins the parts that landed on one value.
    return replace(_scaled(sample.select(source), shares[order]), values=values[order]).merged(heaps.step / math.pi**4)


def unrounded(sample: Sample, step: float) -> Sample:
    """Tied values spread evenly over their rounding cell, for methods that need distinct points."""
    if not step:
        return sample
    parts = np.clip(np.rint(sample.weights**2 / sample.squares), 1, _MOST_PARTS).astype(np.intp)
    source = np.repeat(np.arange(parts.size), parts)
    share = 1 / parts[source]
    offsets = (ranges(np.zeros_like(parts), parts) + 0.5) * share - 0.5
    values = sample.boundary.fold(sample.values[source] + step * offsets)
    order = values.argsort(kind="stable")
    return replace(_scaled(sample.select(source[order]), share[order]), values=values[order])

"""What is done about ties, and the record of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, ascending, median
from kde_core.notes import Note
from kde_core.numerics.grids import ranges, sum_by
from kde_core.numerics.sample import Sample
from kde_core.observations.heaps import Heaps, Lattice, find_heaps, two_lattices
from kde_core.observations.repeats import effect_among, record_sizes, with_repeats
from kde_core.observations.ties import rounding_step, without_point_masses
from kde_core.wording import count_of

_DOUBTFUL_SIGMAS = 2.8
_CAUTION = 2.0
"""Tests for heaps and point masses divide counts by this power of the design effect. That is measured without the
suspects, which makes it too low, and repeated rows give counts a longer tail than their variance tells."""
_WORTH_A_NOTE = 1.5
_NEARLY_ALL = 0.995  # A greater share would be written as 100%.
_MOST_PARTS = 16


@dataclass(frozen=True)
class PointMass:
    """A value that is kept apart from the curve.

    Attributes:
        share: The share of all data that is kept apart: what the value has in excess of its neighbours.
        observed: The share of all data that have this value.
    """

    value: float
    share: float
    observed: float


@dataclass(frozen=True)
class Ties:
    """What was found among equal values.

    Attributes:
        step: The rounding step on the axis of the analysis, or 0; ``rounding`` is the same in the data's unit.
        heap_step: The coarser step of heaped values on that axis, or 0.
        heaped: The share of the values that are heaped, and their step in the data's unit.
        effect: The design effect if all spikes among the ties were repeated rows. Widths and peaks allow for it.
        copies: The same if the rows show that they are repeated, and else 1. Bands allow only for this.
        frequent: Values that may be point masses. Their excess is drawn, but does not choose the width.
    """

    step: float = 0.0
    rounding: float = 0.0
    heap_step: float = 0.0
    heaped: tuple[float, float] | None = None
    effect: float = 1.0
    copies: float = 1.0
    frequent: tuple[float, ...] = ()
    point_masses: tuple[PointMass, ...] = ()

    def notes(self, size: int, of_point_masses: str) -> list[Note]:
        """The findings among ``size`` values in words. ``of_point_masses`` says what the result does with those."""
        notes = []
        if self.copies >= _WORTH_A_NOTE:
            worth = count_of(max(size / self.copies, 1), "independent one")
            text = f"Values repeat more than chance explains, as duplicated rows do, so they count as about {worth}."
            notes.append(Note("duplicates", text))
        elif self.effect >= _WORTH_A_NOTE:
            text = "Some values recur far more often than their neighbours. Those spikes are not taken for peaks."
            notes.append(Note("rounding", text))
        for value in self.frequent:
            text = (
                f"The value {value:.6g} is somewhat more frequent than its neighbours; that did not narrow the width."
            )
            notes.append(Note("point-mass", text))
        for mass in self.point_masses:
            text = (
                f"{100 * mass.observed:.3g}% of the data are exactly {mass.value:.6g}: a point mass, {of_point_masses}."
            )
            notes.append(Note("point-mass", text))
        if self.heaped:
            share, step = self.heaped
            text = f"About {100 * share:.2g}% of the values seem rounded more than the rest, to steps of {step:.4g}."
            if share > _NEARLY_ALL:
                text = f"The values seem rounded in more than one way, to steps of up to {step:.4g}."
            notes.append(Note("rounding", f"{text} The heaps that this makes are not taken for peaks."))
        return notes


@dataclass(frozen=True, eq=False)
class Untied:
    """Tied data made ready: less their point masses, as they choose a width, and with their heaps levelled."""

    drawn: Sample
    selecting: Sample
    ties: Ties
    unheaped: Sample | None = None


def untie(sample: Sample, counts: Floats, *, table: bool = False) -> Untied:
    """Treat distinct values, each of which stands for ``counts`` observations; in a ``table``, as the user says."""
    values = sample.values
    kept = without_point_masses(counts)
    step = rounding_step(values, kept)
    # The tallest heaps may have passed for point masses.
    untrimmed = np.where(counts < 6 * ascending(counts)[-4:][0], counts, kept)
    if heaps := find_heaps(values, untrimmed, step) if kept.max() > 1 else None:
        heaped = np.where(heaps.share > 0, untrimmed, kept)
        effect = effect_among(values, heaps.levelled_shares(heaped) * heaped, step and heaps.step)
        if effect == 1 or (effect < _heavy(counts) and find_heaps(values, untrimmed / effect**_CAUTION, step)):
            return _without_heaps(sample, counts, heaped, heaps, effect)
    certain, doubtful = _lone_excess(values, kept, step)
    kept = kept - certain
    effect = effect_among(values, kept - doubtful, step, table=table)
    if effect >= _WORTH_A_NOTE and (heaps := two_lattices(values, counts)):
        return _without_heaps(sample, counts, without_point_masses(counts), heaps, 1.0)
    # No record is repeated so often as to be a twentieth of the data. Such a value is one that the variable favours.
    if effect > 1 and (heavy := record_sizes(kept - doubtful, effect) >= _heavy(counts)).any():
        kept = np.where(heavy, 1.0 if heavy.all() else median(kept[~heavy]), kept)
        doubtful = doubtful * ~heavy
        effect = effect_among(values, kept - doubtful, step, table=table)
    frequent, masses = tuple(values[doubtful > 0].tolist()), _point_masses(sample, counts, kept)

    def keeping(part: Floats) -> Sample:
        trimmed = _scaled(sample, part / counts) if masses or frequent else sample
        return with_repeats(replace(trimmed, floor=step / 2), part, effect)

    drawn = keeping(kept)
    ties = Ties(step, step, effect=effect, frequent=frequent, point_masses=masses)
    return Untied(drawn, keeping(kept - doubtful) if frequent else drawn, ties)


def untie_circle(sample: Sample, counts: Floats, *, table: bool = False) -> Untied:
    """As ``untie``, on a line that begins at the sparsest place: at the seam, a peak would pass for a pile."""
    circle, cut = sample.boundary, sample.sparsest()
    line = untie(sample.opened(cut), np.roll(counts, -sample.values.searchsorted(cut)), table=table)

    def within(values: Floats) -> Floats:
        # Adding a turn and taking it off again leaves noise, which a point mass's value must not have.
        turned = circle.turned(values, circle.low)
        nearest = sample.values.take(sample.values.searchsorted(turned - 1e-12 * circle.length), mode="clip")
        return np.where(np.abs(nearest - turned) < 1e-12 * circle.length, nearest, circle.clip(turned))

    @cache
    def closed(part: Sample) -> Sample:
        values = within(part.values)
        return replace(part.select(order := values.argsort(kind="stable")), values=values[order], boundary=circle)

    places = within(np.array([mass.value for mass in line.ties.point_masses])).tolist()
    masses = sorted(zip(places, line.ties.point_masses, strict=True), key=lambda pair: pair[0])
    ties = replace(
        line.ties,
        frequent=tuple(within(np.array(line.ties.frequent)).tolist()),
        point_masses=tuple(replace(mass, value=place) for place, mass in masses),
    )
    return Untied(closed(line.drawn), closed(line.selecting), ties, line.unheaped and closed(line.unheaped))


def _heavy(counts: Floats) -> float:
    return max(20.0, float(counts.sum()) / 20)


def _point_masses(sample: Sample, counts: Floats, kept: Floats) -> tuple[PointMass, ...]:
    if not (at := (kept < counts).nonzero()[0]).size:
        return ()
    shares = sample.weights[at] / sample.total
    rows = np.column_stack((sample.values[at] + 0.0, shares * (1 - kept[at] / counts[at]), shares))
    return tuple(PointMass(*row) for row in rows.tolist())


def _without_heaps(sample: Sample, counts: Floats, kept: Floats, heaps: Heaps, effect: float) -> Untied:
    drawn = _scaled(sample, kept / counts)
    drawn = replace(drawn, squares=drawn.squares * effect, floor=heaps.step / 2)
    heap_step, share = (
        float(heaps.layers[-1].parts.max()) * heaps.step,
        float(heaps.share @ drawn.weights) / drawn.total,
    )
    masses, levelled = _point_masses(sample, counts, kept), _levelled(drawn, heaps)
    ties = Ties(heaps.step, heaps.step, heap_step, (share, heap_step), effect, point_masses=masses)
    return Untied(drawn, levelled, ties, levelled)


def untie_events(sample: Sample, counts: Floats, within_trials: Callable[[], float]) -> Untied:
    """Treat tied times. Events locked to a stimulus or a rhythm look like point masses or heaps, and must stay.

    Only ties within a trial can be repeats; ``within_trials`` gives the design effect if all of those were.
    """
    values, kept = sample.values, without_point_masses(counts)
    step = rounding_step(values, kept)
    if not step:
        effect = within_trials()
        # Without a step to blur them by, ties would shrink the width to nothing.
        once = _scaled(sample, 1 / counts)
        return Untied(with_repeats(sample, counts, effect), replace(once, squares=once.weights**2), Ties(effect=effect))
    effect = effect_among(values, kept - sum(_lone_excess(values, kept, step)), step)
    effect = min(effect, within_trials()) if effect > 1 else effect
    drawn = with_repeats(replace(sample, floor=step / 2), counts, effect)
    return Untied(drawn, drawn, Ties(step, step, effect=effect))


def _lone_excess(values: Floats, counts: Floats, step: float) -> tuple[Floats, Floats]:
    """The excess of rounded values that stand alone above level neighbours: where it is certain, and where doubtful."""
    lattice, sure = Lattice.of(values, counts, step) if step else None, math.sqrt(2 * math.log(values.size)) + 1.3

    def matter(excess: Floats, sigmas: Floats) -> NDArray[np.bool_]:
        return np.asarray((sigmas > sure) | ((sigmas > _DOUBTFUL_SIGMAS) & (excess**2 > 0.1 * counts.sum())))

    if not (found := lattice and lattice.point_masses(matter)):
        return np.zeros(values.size), np.zeros(values.size)
    excess, sigmas = np.minimum(found[0], counts - 1), found[1]
    if sigmas.max() > _DOUBTFUL_SIGMAS:
        suspects = sigmas >= max(sigmas.max() / 2, _DOUBTFUL_SIGMAS)
        sigmas /= effect_among(values, counts - excess * suspects, step, fades_at=0) ** (_CAUTION / 2)
    return excess * (sigmas > sure), excess * (matter(excess, sigmas) & (sigmas <= sure))


def _scaled(sample: Sample, factors: Floats) -> Sample:
    return replace(sample, weights=sample.weights * factors, squares=sample.squares * factors)


def _levelled(sample: Sample, heaps: Heaps) -> Sample:
    """Share the excess of each heap among the cells that round to it, along the slope of the density there."""
    excess = np.concatenate([layer.share for layer in heaps.layers])
    piles = np.flatnonzero(excess)
    heaped, widths = piles % sample.values.size, np.concatenate([layer.parts for layer in heaps.layers])[piles]
    halves = widths // 2
    owner = np.repeat(np.arange(heaped.size), 2 * halves + 1)
    offsets, parts = ranges(-halves, 2 * halves + 1), widths[owner]
    borders = sample.values[heaped] + heaps.step * widths * np.array([[-1.5], [-0.5], [0.5], [1.5]])
    below = np.concatenate(([0.0], sample.weights.cumsum()))[sample.values.searchsorted(borders + heaps.step / 4)]
    left, right = np.diff(below, axis=0)[::2] + 4 * sample.squares.sum() / sample.total
    slopes = np.clip(np.log(right / left) / 2, -2, 2)
    portions = np.where(2 * np.abs(offsets) == parts, 0.5, 1.0) * np.exp(slopes[owner] * offsets / parts)
    portions *= (excess[piles] / sum_by(owner, portions, heaped.size))[owner]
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

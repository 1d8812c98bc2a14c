"""The prepared data of a density or a rate, from which any number of curves and histograms can be made."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import DataAxis, LogAxis
from kde_core.axis.asinh import AsinhAxis, as_cofactor, choose_cofactor, is_chosen, is_wanted
from kde_core.axis.circles import Circle
from kde_core.axis.times import axis_of_values
from kde_core.checks import as_bounds, as_column, as_positive, as_window
from kde_core.errors import InputError
from kde_core.notes import Note, left_out, missing_notes
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.sample import Sample
from kde_core.objects import aligned, reusable
from kde_core.observations.censoring import CensoredShare, Censoring, Mask, Weighted, as_sides, drawn_range
from kde_core.observations.exposure import Exposure
from kde_core.observations.prepare import Observations, check_range, given_weights, observe
from kde_core.observations.replicates import Replicates, subject_numbers
from kde_core.observations.replicates.overlap import OVERLAPPING, overlapping_blocks
from kde_core.observations.replicates.series import blocks_of
from kde_core.observations.treatment import PointMass
from kde_core.observations.trials import TrialIndex, as_trials, block_numbers, record_numbers
from kde_core.units import in_seconds
from kde_core.wording import count_of, listing, number

_FEW_WORTH = 10
_FEW_MARKS = 3
_LISTED_LIMITS = 12
NO_EVENTS = Note("few", "There are no events in the window, so the rate is 0.")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Observations within a boundary, and notes on what was left out. Only a rate has ``trials``, and may be empty.

    Attributes:
        boundary: The limits in the data's unit.
        bound_notes: Why there are bounds that were not given.
        censoring: All the values with their limits, if some are censored or are zeros on a log axis.
        censored: The shares that lie beyond the curve; ``unseen`` counts the values that the curve is not made of.
        replicates: The subjects or blocks of the ``rows``, unless each value is independent.
        possible: The range of the variable itself, where limits of detection cut ``boundary`` short.
    """

    observations: Observations | None
    axis: DataAxis
    boundary: Boundary
    trials: int | None
    notes: tuple[Note, ...]
    bound_notes: tuple[Note, ...] = ()
    censoring: Censoring | None = None
    censored: tuple[CensoredShare, ...] = ()
    unseen: int = 0
    possible: tuple[float, float] = (-math.inf, math.inf)
    replicates: Replicates | None = None

    @property
    def n(self) -> int:
        """The number of observations or events, censored ones included."""
        return self.unseen + (self.observations.n if self.observations else 0)

    @property
    def measured_share(self) -> float:
        """The share of the data that lies between the limits of detection."""
        return 1 - sum(each.share for each in self.censored)

    @property
    def levels(self) -> Sample | None:
        """The levels with their weights, if the data are a scale. Censored data are none."""
        return self.observations.levels if self.observations and not self.censoring else None

    @cached_property
    def rows(self) -> Censoring:
        """All the values: the measured ones, then the limits below and those above."""
        none, data = Weighted(np.empty(0), None), self.observations
        return self.censoring or Censoring(Weighted(data.values, data.weights) if data else none, none, none)

    def as_scale(self) -> "Dataset":
        """The same data as the levels of a scale, unless some are censored."""
        if self.observations is None or self.censoring:
            return self
        return replace(self, observations=self.observations.as_scale())

    def within(self, limits: Boundary) -> "Dataset | None":
        """The same data of a variable that ends at these limits; None if they must be prepared again for that."""
        boundary = Boundary(max(limits.low, self.boundary.low), min(limits.high, self.boundary.high))
        if not (moved := self.observations and self.observations.within(boundary)):
            return None
        possible = (limits.low, limits.high) if self.censoring else self.possible
        return replace(self, observations=moved, boundary=boundary, possible=possible)

    def in_unit(self, positions: Floats) -> Floats:
        """Positions on the axis of the analysis, in the data's unit. The way back must not round them past a limit."""
        return self.boundary.clip(self.axis.wrap(self.axis.from_analysis(positions)))


class UnmeasuredError(InputError):
    """Too little was measured for a curve. The limits in ``dataset`` can still be ranked among other groups."""

    dataset: Dataset


@dataclass(frozen=True, eq=False)
class SampleInput:
    """One variable, as the arguments of ``density`` give it."""

    x: Any
    weights: Any = None
    counts: Any = None
    censored: Any = None
    log: bool = False
    period: Any = None
    subjects: Any = None
    serial: bool = False
    asinh: Any = None

    def __post_init__(self) -> None:
        vars(self).update({name: reusable(value) for name, value in vars(self).items() if value is not None})


def sample_dataset(given: SampleInput, bounds: Any = None) -> Dataset:
    """The values of one variable, within the bounds as given."""
    axis, boundary = axis_and_boundary(given, bounds)
    weights, counts, marks = (aligned(each, given.x) for each in (given.weights, given.counts, given.censored))
    x, designed = axis.numbers(given.x), given.subjects is not None or given.serial
    if marks is None and not given.log and not designed:
        data = observe(as_column(x), axis, boundary, weights=weights, counts=counts)
        return Dataset(data, axis, boundary, None, (*missing_notes(data.missing), *_weight_notes(data)))
    rows, notes = _usable_rows(as_column(x), weights, counts, marks, aligned(given.subjects, given.x))
    independent = _independent_units(rows, serial=given.serial)
    if rows.below.any() or rows.above.any() or (given.log and not rows.values.all()):
        return _censored_dataset(rows, independent, axis, boundary, notes)
    data = observe(rows.values, axis, boundary, replicates=independent, **rows.weighing(rows.weights))
    return Dataset(data, axis, boundary, None, (*notes, *_weight_notes(data)), replicates=rows.subjects or independent)


class _Marked(NamedTuple):
    """Values with all that goes with each. If ``counted``, the weights are counts."""

    values: Floats
    weights: Floats | None
    counted: bool
    below: Mask
    above: Mask
    subjects: Replicates | None

    def weighing(self, weights: Floats | None) -> dict[str, Any]:
        """These or some of these weights, as the keyword that ``observe`` takes them by."""
        return {"counts" if self.counted else "weights": weights}


def _usable_rows(x: Floats, weights: Any, counts: Any, marks: Any, subjects: Any) -> tuple[_Marked, list[Note]]:
    """The rows that lack nothing and have some weight, and notes on the others."""
    below, above = (np.zeros(x.size, np.bool_),) * 2 if marks is None else as_sides(marks, x.size)
    sizes = given_weights(x.size, weights, counts)
    absent = np.isnan(x) if sizes is None else np.isnan(x) | np.isnan(sizes)
    used, notes = ~absent if sizes is None else ~absent & (sizes > 0), missing_notes(np.count_nonzero(absent))
    labelled = None
    if subjects is not None:
        numbers, labels = subject_numbers(subjects, x.size)
        if unlabelled := np.count_nonzero(used & (numbers < 0)):
            notes.append(left_out("missing", f"{count_of(unlabelled, 'value')} without a subject", "caution"))
        used &= numbers >= 0
        labelled = Replicates.of("subject", numbers[used], labels)
    if not used.any():
        raise InputError(
            f"There are no values{' apart from missing ones' if notes else ''}. Give at least two numbers."
        )
    if not used.all():
        x, sizes, below, above = x[used], None if sizes is None else sizes[used], below[used], above[used]
    return _Marked(x, sizes, counts is not None, below, above, labelled), notes


def _independent_units(rows: _Marked, *, serial: bool) -> Replicates | None:
    """Subjects, if any has several values, hold whatever memory there is among those. Else a series has blocks.

    The curve of a lone subject is about that subject, so its values count.
    """
    counts_several = rows.counted and rows.weights is not None and rows.weights.max() > 1
    if rows.subjects and rows.subjects.count > 1 and (rows.subjects.sizes.max() > 1 or counts_several):
        return rows.subjects
    return blocks_of(rows.values) if serial else None


def axis_and_boundary(given: SampleInput, bounds: Any) -> tuple[DataAxis, Boundary]:
    """The axis and the limits that the arguments set, checked."""
    line = axis_of_values(given.x)
    paired = isinstance(bounds, list | tuple)
    low, high = as_bounds([line.numbers(end) for end in bounds] if paired else bounds)
    spaced = spaced_axis(line, log=given.log, asinh=shared_cofactor([given], given.asinh))
    if given.period is None:
        return spaced, Boundary(low, high)
    period = as_positive(line.numbers(given.period), "period")
    if not spaced.linear or given.censored is not None:
        kind = "asinh" if spaced.asinh else "log"
        raise InputError(
            f"Periodic data have no {kind} axis and no detection limits. Leave out either that or the period."
        )
    if bounds is not None and not math.isclose(high - low, period, rel_tol=1e-4):
        raise InputError(
            f"With a period of {period:g}, bounds only say where a turn begins, so they must lie that far apart."
        )
    circle = Circle.like(line, period, 0.0 if bounds is None else low)
    return circle, circle.turn


def spaced_axis(line: DataAxis, *, log: bool, asinh: float | None) -> DataAxis:
    """The same values on a log axis, or on an asinh axis with this cofactor, if either is asked for."""
    if asinh is None:
        return LogAxis.like(line) if log else line
    if log:
        raise InputError("An axis is either log or asinh. Leave out one of them.")
    if line.dated:
        raise InputError("Dates have no 0 for an asinh axis to turn around. Use a linear axis.")
    return AsinhAxis.like(line, asinh)


def shared_cofactor(groups: Iterable[SampleInput], asinh: Any) -> float | None:
    """The cofactor that an ``asinh`` argument means for all these groups together; None if it asks for none."""
    if not is_chosen(asinh):
        return as_cofactor(asinh) if is_wanted(asinh) else None
    parts = []
    for given in groups:
        with suppress(InputError):  # Such a group fails later, and does not stop the others.
            values = as_column(axis_of_values(given.x).numbers(given.x))
            weights = given_weights(values.size, aligned(given.weights, given.x), aligned(given.counts, given.x))
            parts.append(Weighted(values, weights))
    values = np.concatenate([np.empty(0), *(part.values for part in parts)])
    is_weighted = any(part.weights is not None for part in parts)
    return choose_cofactor(values, np.concatenate([part.sizes for part in parts]) if is_weighted else None)


def _censored_dataset(
    given: _Marked, independent: Replicates | None, axis: DataAxis, boundary: Boundary, notes: list[Note]
) -> Dataset:
    """The measured values between the limits, which bound the curve, and the shares beyond those."""
    rows, is_drawn = Weighted(given.values, given.weights), ~(given.below | given.above)
    censoring = Censoring(drawn := rows.where(is_drawn), rows.where(given.below), rows.where(given.above))
    replicates = given.subjects or independent
    if replicates:
        replicates = replicates.where(np.concatenate([*map(np.flatnonzero, (is_drawn, given.below, given.above))]))

    def size(part: Weighted) -> int:
        return int(part.sizes.sum()) if given.counted else part.values.size

    def unmeasured(cause: str) -> UnmeasuredError:
        error = UnmeasuredError(f"{cause}, so there is nothing to draw a curve from.")
        error.dataset = Dataset(None, axis, boundary, None, (), (), censoring, unseen=size(rows), replicates=replicates)
        return error

    if not drawn.values.size:
        raise unmeasured("Every value is beyond a limit or missing")
    least, most = censoring.extent
    check_range(rows.values, least, most, axis, boundary)
    low, high = drawn_range(shares := censoring.beyond())
    if axis.log and low <= 0 and (zeros := drawn.where(drawn.values == 0)).values.size:
        share = zeros.sizes.sum() * censoring.inflation(zeros.values[:1])[0] / censoring.masses.sum()
        shares, is_drawn = (CensoredShare("at", 0.0, float(share)), *shares), is_drawn & (rows.values > 0)
    if least < low or most > high:
        is_drawn = is_drawn & Boundary(low, high).contains(rows.values)
    if np.count_nonzero(is_drawn) < drawn.values.size:
        drawn = rows.where(is_drawn)
    measured = Boundary(max(low, boundary.low), min(high, boundary.high))
    if not drawn.values.size or measured.length <= 0:
        raise unmeasured("Too few values were measured between the limits, or above 0 on a log axis")
    inflated = bool(((censoring.limits > low) & (censoring.limits < high)).any())
    data = observe(
        drawn.values,
        axis,
        measured,
        **given.weighing(drawn.weights),
        replicates=independent and independent.where(is_drawn),
        inflation=censoring.inflation if inflated else None,
    )
    part = 1 - sum(each.share for each in shares)
    if masses := [
        PointMass(mass.value, mass.share * part, float(drawn.sizes @ (drawn.values == mass.value) / rows.sizes.sum()))
        for mass in data.ties.point_masses
    ]:
        data = replace(data, ties=replace(data.ties, point_masses=tuple(masses)))
    counts = {"below": size(censoring.below), "above": size(censoring.above)}
    said = *notes, *_censoring_notes(counts, censoring.limits, shares, inflated), *_side_notes(censoring)
    dataset = Dataset(data, axis, measured, None, said, censoring=censoring, censored=shares, replicates=replicates)
    return replace(dataset, unseen=size(rows) - data.n, possible=(boundary.low, boundary.high))


def _side_notes(censoring: Censoring) -> list[Note]:
    """A caution for a mask of non-detects that was given as 0 and 1."""
    limits = censoring.above.values
    if censoring.below.values.size or limits.size < _FEW_MARKS or limits.max() > censoring.measured.values.min():
        return []
    text = (
        "The values marked as lying above their limit are the least of all. If they are non-detects, they lie "
        "below it: a mark of -1 means below, and one of 1 above."
    )
    return [Note("censored", text, weight="caution")]


def _censoring_notes(
    counts: dict[str, int], limits: Floats, shares: tuple[CensoredShare, ...], inflated: bool
) -> list[Note]:
    apart = {each.side: f"{number(100 * each.share, 3)}% {each.text}" for each in shares}
    notes = []
    if zeros := apart.pop("at", ""):
        text = f"Zeros have no place on a log axis, so they are kept apart as a share: {zeros}."
        notes.append(Note("axis", text, paper=f"Zeros were kept apart from the curve as a share: {zeros}."))
    if count := sum(counts.values()):
        how = ["by Kaplan-Meier weights on the measured values"] if inflated or not apart else []
        how += [f"as a share beyond the curve's end ({listing([*apart.values()])})"] if apart else []
        sides = " or ".join(side for side in counts if counts[side])
        what = f"{count_of(count, 'value')} known only to lie {sides} a limit"
        if limits.size > 1:
            shown = [number(limit, 6) for limit in limits[:_LISTED_LIMITS].tolist()]
            what += f" ({listing(shown, _LISTED_LIMITS, total=limits.size)})"
        paper = f"The analysis counted {what} in N, {listing(how)}."
        notes.append(Note("censored", f"N includes {what}, which enter {listing(how)}.", paper=paper))
    return notes


def trial_dataset(trials: Any, window: Any, recorded: Any = None, blocks: Any = None) -> Dataset:
    """Pool the events inside the window. Where some trials were not recorded, the others' events weigh more."""
    rows, window = as_trials(trials := reusable(trials)), as_window(in_seconds(window, "the window"))
    if recorded is None and isinstance(trials, Iterable) and all(hasattr(train, "t_stop") for train in trials):
        recorded = [(train.t_start, train.t_stop) for train in trials]
    recorded = in_seconds(recorded, "the recorded stretches")
    times, sizes = np.concatenate(rows), np.array([row.size for row in rows])
    if np.isinf(times).any():
        raise InputError("Some event times are infinite. Remove them.")
    exposure = None if recorded is None else Exposure.of(recorded, len(rows), window)
    boundary = Boundary(*exposure.window if exposure else window)
    starts, ends = (exposure.starts.repeat(sizes), exposure.ends.repeat(sizes)) if exposure else window
    # A time that misses the edge only by the noise of subtracting an onset is on the edge.
    slack = 1e-9 * boundary.length
    inside = (times >= starts - slack) & (times <= ends + slack) & (ends > starts)
    records = record_numbers(rows)
    trial_of, notes = records.repeat(sizes), _exposure_notes(exposure, window) if exposure else []
    times = times.clip(starts, ends)
    if not inside.all():
        missing = np.count_nonzero(np.isnan(times))
        notes += missing_notes(missing)
        if outside := times.size - np.count_nonzero(inside) - missing:
            what = f"{count_of(outside, 'event')} outside the {'recorded part of the ' if exposure else ''}window"
            notes.append(left_out("left-out", what))
        times, trial_of = times[inside], trial_of[inside]
    stretches = np.column_stack((exposure.starts, exposure.ends)) if exposure and exposure.partial else None
    if blocks is None and (blocks := overlapping_blocks(rows, window)) is not None:
        notes.append(OVERLAPPING)
    numbers = block_numbers(blocks, len(rows))
    index = TrialIndex(len(rows), int(records.max()) + 1, trial_of, records, stretches, numbers)
    if copies := index.given - index.count:
        text = (
            f"Exact copies of other trials ({copies:,}) count in the rate, but add no evidence for its detail or band."
        )
        notes.append(Note("duplicates", text, paper=text))
    weights = len(rows) / exposure.trials_at(times) if exposure and exposure.partial else None
    axis = DataAxis()
    data = observe(times, axis, boundary, weights=weights, trials=index) if times.size else None
    return Dataset(data, axis, boundary, len(rows), tuple(notes))


def _exposure_notes(exposure: Exposure, window: tuple[float, float]) -> list[Note]:
    notes = []
    if exposure.window != window:
        text = "The window was cut to the time that was recorded, from {:.6g} to {:.6g}.".format(*exposure.window)
        notes.append(Note("exposure", text))
    if exposure.partial:
        text = f"Only a part of the window was recorded in {count_of(exposure.partial, 'trial')}"
        paper = f"{text}, so each event was weighted by the inverse of the number of trials being recorded at its time."
        notes.append(Note("exposure", f"{text}; each trial counts only while it was recorded.", paper=paper))
    return notes


def _weight_notes(data: Observations) -> list[Note]:
    """A caution if a few weights outweigh the rest."""
    if data.counted or (weights := data.weights) is None:
        return []
    shares = weights / weights.max()
    worth = float(shares.sum() ** 2 / (shares @ shares))
    if worth >= min(_FEW_WORTH, weights.size / 2):
        return []
    text = (
        f"The weights leave the worth of only {worth:.2g} values of {weights.size:,}: the largest holds "
        f"{1 / shares.sum():.0%} of the total. The estimate is a rough guess; check that weight."
    )
    return [Note("weights", text, weight="caution")]

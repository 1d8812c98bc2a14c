"""Evoked rates: the rate in a response window less that in a baseline window, for each unit and condition."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.checks import as_window
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.grids import sum_by
from kde_core.recordings.schedule import AlignedUnit, Schedule
from kde_core.units import in_seconds
from kde_core.wording import number

Span = tuple[float, float]
_LEAST_RECORDED = 0.5  # The share of each window in which a trial must have been recorded to count. Set by judgement.
_NOISE = 1e-9  # Of the whole window: a spike that misses an edge by less lies on it.


class CountingWindows(NamedTuple):
    """The (start, end) of the baseline, if there is one, and of the response."""

    baseline: Span | None
    evoked: Span

    @staticmethod
    def within(window: Span, baseline: Any, evoked: Any) -> "CountingWindows":
        """The windows as given, or else all of the time before the onset and all after it.

        >>> CountingWindows.within((-0.5, 1), None, (0.05, None))
        CountingWindows(baseline=(-0.5, 0.0), evoked=(0.05, 1.0))
        """
        start, end = window
        is_split = start < 0 < end
        response = _checked(evoked, (0.0 if is_split else start, end), window, "response window")
        if baseline is None and (not is_split or response[0] <= start):
            return CountingWindows(None, response)
        rest = _checked(baseline, (start, min(response[0], 0.0) if is_split else response[0]), window, "baseline")
        if rest[0] < response[1] and response[0] < rest[1]:
            raise InputError(
                f"The baseline, {_text(rest)}, overlaps the response window, {_text(response)}. Keep them apart."
            )
        return CountingWindows(rest, response)

    @property
    def method(self) -> str:
        """A sentence for a paper."""
        less = f", less that from {_text(self.baseline)} s" if self.baseline else ", with no baseline to subtract"
        return f"A trial's evoked rate was its rate from {_text(self.evoked)} s{less}."


def _checked(given: Any, usual: Span, window: Span, what: str) -> Span:
    """A window inside the whole one. An end that is None is the usual one."""
    if given is None:
        return float(usual[0]), float(usual[1])
    if isinstance(given, list | tuple) and len(given) == 2:
        given = [own if end is None else end for end, own in zip(given, usual, strict=True)]
    try:
        start, end = as_window(in_seconds(given, f"the {what}"))
    except InputError:
        raise InputError(f"The {what} is a start and a later end, in seconds from the onset, not {given!r}.") from None
    if start < window[0] or end > window[1]:
        raise InputError(
            f"The {what}, {_text((start, end))}, reaches past the window, {_text(window)}. Shorten it, or widen that."
        )
    return start, end


def _text(span: Span) -> str:
    return f"{number(span[0])} to {number(span[1])}"


class TrialRates(NamedTuple):
    """The trials in which a unit was recorded in both windows, and its rate in each; 0 for a missing baseline."""

    trials: Indices
    baseline: Floats
    response: Floats


def trial_rates(aligned: AlignedUnit, plan: Schedule, windows: CountingWindows) -> TrialRates:
    """Count a unit's spikes. A window holds those at its start, and those at its end only if the trial ends there."""
    slack = max(_NOISE * (plan.window[1] - plan.window[0]), 4 * math.ulp(max(-plan.onsets[0], plan.onsets[-1])))
    rates, is_recorded = np.zeros((2, aligned.kept.size)), np.ones(aligned.kept.size, np.bool_)
    for row, span in zip(rates, windows, strict=True):
        if span is None:
            continue
        start, end = span
        inside = (aligned.times >= start - slack) & (aligned.times < (end - slack if end < plan.window[1] else np.inf))
        seconds = np.minimum(aligned.recorded[:, 1], end) - np.maximum(aligned.recorded[:, 0], start)
        is_recorded &= seconds >= _LEAST_RECORDED * (end - start)
        row[:] = np.bincount(aligned.trial[inside], minlength=row.size) / np.maximum(seconds, slack)
    return TrialRates(aligned.kept[is_recorded], *rates[:, is_recorded])


class MeanRates(NamedTuple):
    """Means over trials, with a row for each unit. ``error`` is the standard error of ``evoked``."""

    trials: Floats
    baseline: Floats
    response: Floats
    evoked: Floats
    error: Floats


@dataclass(frozen=True, eq=False)
class EvokedRates:
    """The rates of all units in their trials, one after another: ``unit`` says whose each is."""

    plan: Schedule
    windows: CountingWindows
    units: int
    unit: Indices
    rates: TrialRates

    @staticmethod
    def of(plan: Schedule, windows: CountingWindows, each: Sequence[TrialRates]) -> "EvokedRates":
        """Those of some units together."""
        unit = np.arange(len(each)).repeat([own.trials.size for own in each])
        return EvokedRates(plan, windows, len(each), unit, TrialRates(*map(np.concatenate, zip(*each, strict=True))))

    @cached_property
    def pooled(self) -> MeanRates:
        """Over all trials, as one column."""
        return self._means(np.zeros_like(self.plan.condition), 1)

    @cached_property
    def by_condition(self) -> MeanRates:
        """With a column for each condition."""
        return self._means(self.plan.condition, len(self.plan.conditions))

    @cached_property
    def halves(self) -> tuple[MeanRates, MeanRates]:
        """The same for each half of the trials."""
        count = len(self.plan.conditions)
        both = self._means(self.plan.half * count + self.plan.condition, 2 * count, errors=False)
        first, second = zip(*(np.hsplit(part, 2) for part in both), strict=True)
        return MeanRates(*first), MeanRates(*second)

    @property
    def residuals(self) -> Floats:
        """Each trial's evoked rate less the mean of its unit and condition."""
        expected = self.by_condition.evoked[self.unit, self.plan.condition[self.rates.trials]]
        return np.asarray(self.rates.response - self.rates.baseline - expected)

    def notes(self, recorded: int) -> list[Note]:
        """What a reader must know of the rates, if the units were ``recorded`` in so many trials between them."""
        notes = []
        if self.windows.baseline is None:
            notes.append(Note("response", "There is no baseline window, so nothing is subtracted from evoked rates."))
        if self.unit.size < recorded:
            text = "Evoked rates leave out the trials that were recorded for under half of either window."
            notes.append(Note("exposure", text, paper=text))
        return notes

    def _means(self, column_of_trial: Indices, columns: int, *, errors: bool = True) -> MeanRates:
        trials, baseline, response = self.rates
        cell, size = self.unit * columns + column_of_trial[trials], self.units * columns
        count = sum_by(cell, None, size)
        divisor = np.where(count > 0, count, np.nan)
        rest, level = sum_by(cell, baseline, size) / divisor, sum_by(cell, response, size) / divisor
        error = np.full(size, np.nan)
        if errors:
            error = self._spread(response - baseline - (level - rest)[cell], cell, size) / divisor
        shown_rest = rest if self.windows.baseline else np.full(size, np.nan)
        return MeanRates(*(part.reshape(-1, columns) for part in (count, shown_rest, level, level - rest, error)))

    def _spread(self, residuals: Floats, cell: Indices, size: int) -> Floats:
        """The standard error of the sum in each cell. Trials that overlap count in their blocks."""
        if self.plan.overlaps:
            keys, places = np.unique(self.plan.block[self.rates.trials] * size + cell, return_inverse=True)
            residuals, cell = sum_by(places, residuals, keys.size), keys % size
        count = sum_by(cell, None, size)
        return np.asarray(np.sqrt(sum_by(cell, residuals**2, size) * count / np.where(count > 1, count - 1, np.nan)))

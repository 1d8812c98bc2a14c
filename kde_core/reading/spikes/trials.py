"""Sessions as the trials of a rate: a list of them for each unit and condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.axis import axis_title
from kde_core.errors import InputError
from kde_core.groups import name_of, rows_by_level
from kde_core.notes import Note, left_out
from kde_core.observations.trials import cut_trials
from kde_core.reading.cells.accounts import Choice
from kde_core.reading.cells.words import titled
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.select.files import by_file, from_each, notes_by_file, shared_options
from kde_core.reading.spikes.alignment import Aligned
from kde_core.reading.spikes.model import Span, SpikeQuery, Sweeps
from kde_core.reading.spikes.session import Sessions, sessions
from kde_core.reading.spikes.sources import Held, gathered
from kde_core.recordings.recording import Recording
from kde_core.recordings.session import session
from kde_core.wording import count_of


@dataclass(frozen=True, eq=False)
class Trials:
    """For each condition a list of trials, each an array of event times. Times and `window` are in `unit`.

    `count` is the number of trials, of which units that were recorded together have the same.
    `unit` is empty if neither the data nor the caller state it, and `second` is the length of one in it. `name` is
    what the times are called, and `origin` the date from which they count, if any. `recorded` has each trial's stretch
    of the window if some do not cover it, and `blocks` each trial's block if windows overlap. `options` are the
    keywords of `Table.trials` that give this result again.
    """

    conditions: dict[str, list[Floats]]
    count: int
    window: Span
    unit: str
    second: float | None
    name: str
    origin: str
    recorded: dict[str, list[Span]] | None
    blocks: dict[str, Indices] | None
    notes: tuple[Note, ...]
    choices: tuple[Choice, ...]
    options: Mapping[str, object]

    @property
    def label(self) -> str:
        """A title for the axis."""
        return axis_title(self.name, self.unit, self.origin)


class CutTrials(NamedTuple):
    """The trials of one unit in one condition, and the (start, end) of the stretch in which each was recorded."""

    trials: list[Floats]
    recorded: Floats
    blocks: Indices

    @property
    def recorded_rows(self) -> Indices:
        """The trials that do not lie wholly outside the window."""
        return np.flatnonzero(self.recorded[:, 0] < self.recorded[:, 1])

    def take(self, rows: Indices) -> "CutTrials":
        """Some of the trials."""
        return CutTrials([self.trials[row] for row in rows.tolist()], self.recorded[rows], self.blocks[rows])


Cut = tuple[dict[tuple[str, str], CutTrials], list[Note]]
"""The series by unit and condition, and notes on what was left out."""


def read_trials(
    parts: Sequence[Arrangement], held: Held, sheets: Sequence[Arrangement], options: Mapping[str, Any]
) -> Trials:
    """See `Table.trials`."""
    query = SpikeQuery(**options)
    pooled = replace(query, neuron=False) if query.group is False and query.neuron is None and not held else query
    sources, notes = gathered(parts, held, sheets, pooled, of_units=False)
    found = sessions([(spikes, own) for _, spikes, own in sources], pooled, of_units=False)
    return _trials([part for part, _, _ in sources], found, query, notes)


def _trials(parts: Sequence[Arrangement], found: Sessions, query: SpikeQuery, notes: Sequence[Note]) -> Trials:
    """The trials of the files of spikes. `notes` are those on the other files."""
    assert found.window is not None
    wanted, first = found.window, found.each[0].spikes

    def cut(part: Arrangement) -> Cut:
        own = found.each[parts.index(part)]
        sweeps = own.spikes.sweeps
        return _from_sweeps(own, sweeps, wanted) if sweeps else _from_one_clock(own, wanted, found.second or 1)

    cuts = from_each(parts, cut)
    named = [_named(own, series) for own, (series, _) in zip(found.each, cuts, strict=True)]
    own_notes = [[*own.spikes.notes, *lost] for own, (_, lost) in zip(found.each, cuts, strict=True)]
    series, window, window_notes = _recorded(by_file(parts, named) if parts[1:] else named[0], wanted)
    is_partial = any((np.abs(own.recorded - window) > 1e-9 * np.ptp(window)).any() for own in series.values())
    recorded = {name: list(map(tuple, own.recorded.tolist())) for name, own in series.items()}
    overlaps = any(note.kind == "overlap" for own in own_notes for note in own)
    roles = [{**own.spikes.options, "group": list(own.group) or query.group} for own in found.each]
    return Trials(
        conditions={name: own.trials for name, own in series.items()},
        count=sum(_count(own) for own, _ in cuts),
        window=window,
        unit=first.time_unit,
        second=found.second,
        name=first.name,
        origin=first.origin if not found.each[0].onsets.any() else "",
        recorded=recorded if is_partial else None,
        blocks={name: own.blocks for name, own in series.items()} if overlaps else None,
        notes=(*(notes_by_file(parts, own_notes) if parts[1:] else own_notes[0]), *notes, *found.notes, *window_notes),
        choices=first.choices,
        options={**vars(query), **shared_options(roles, vars(query)), "window": window},
    )


def _count(series: Mapping[tuple[str, str], CutTrials]) -> int:
    """The number of recorded trials in one file, in which all its units share theirs."""
    most: dict[str, int] = {}
    for (_, condition), own in series.items():
        most[condition] = max(most.get(condition, 0), len(own.recorded_rows))
    return sum(most.values())


def _from_one_clock(own: Aligned, window: Span, second: float) -> Cut:
    """Each unit is cut around the onsets just as those of a population are."""
    spikes, condition = own.spikes, own.condition
    observed = {name: spikes.observed[name] for name in spikes.units if name in spikes.observed}
    recording = Recording({name: times.view() for name, times in spikes.units.items()}, observed=observed)
    checked = session(recording, own.onsets, window, condition and condition.texts, None, second)
    plan, series = checked.schedule, {}
    for unit, train in checked.trains.items():
        cut = plan.align(train)
        whole = CutTrials(cut.by_trial(), cut.recorded, plan.block[cut.kept])
        by_condition = rows_by_level(plan.condition[cut.kept], len(plan.conditions))
        for name, rows in zip(plan.conditions, by_condition, strict=True):
            series[unit, name if condition else ""] = whole.take(rows)
    return series, list(checked.notes)


def _from_sweeps(own: Aligned, sweeps: Sweeps, window: Span) -> Cut:
    """Each trial has the spikes of its sweep, counted from its onset."""
    onsets, condition, is_cut = own.onsets, own.condition, own.is_cut
    names, places = condition.levels() if condition else ([""], np.zeros(len(onsets), np.intp))
    lacks = {"no onset": np.isnan(onsets), "no condition": ~np.isnan(onsets) & (places < 0)}
    notes = [
        left_out("left-out", f"{count_of(n, 'trial')} ({why})", "caution")
        for why, lost in lacks.items()
        if (n := lost.sum())
    ]
    series = {}
    for unit, times in own.spikes.units.items():
        of_spikes = sweeps.of_spikes[unit]
        in_sweep = rows_by_level(of_spikes, max(sweeps.sweep.max(), of_spikes.max(initial=0)) + 1)
        usable = np.where(sweeps.trials_of(unit) & ~np.isnan(onsets), places, -1)
        for name, rows in zip(names, rows_by_level(usable, len(names)), strict=True):
            pairs = zip(sweeps.sweep[rows].tolist(), onsets[rows].tolist(), strict=True)
            if is_cut:
                trials = [cut_trials(times[in_sweep[sweep]], onsets=[at], window=window)[0] for sweep, at in pairs]
            else:
                trials = [times[in_sweep[sweep]] - at for sweep, at in pairs]
            series[unit, name] = CutTrials(trials, (sweeps.recorded[rows] - onsets[rows, None]).clip(*window), rows)
    return series, notes


def _named(own: Aligned, series: Mapping[tuple[str, str], CutTrials]) -> dict[str, CutTrials]:
    """Each series under the name of its condition, its unit or both. A bare number follows its column's name."""

    def name(unit: str, condition: str) -> str:
        parts = [titled(own.spikes.unit_title, unit)] if len(own.spikes.units) > 1 or not condition else []
        return name_of((*parts, titled(own.group[0], condition)) if condition else tuple(parts))

    return {name(*key): each for key, each in series.items()}


def _recorded(series: Mapping[str, CutTrials], window: Span) -> tuple[dict[str, CutTrials], Span, list[Note]]:
    """The series without the trials that lie wholly outside the window, and the window without what none recorded."""
    kept, lost, notes = {}, 0, []
    for name, own in series.items():
        rows = own.recorded_rows
        lost += len(own.trials) - len(rows)
        if len(rows):
            kept[name] = own.take(rows)
    if not kept:
        raise InputError(f"No trial was recorded between {window[0]:.12g} and {window[1]:.12g}. Choose another window.")
    stretches = np.concatenate([own.recorded for own in kept.values()])
    start, end = float(stretches.min()), float(stretches.max())
    if (start, end) != tuple(window):
        text = f"The window was narrowed to the time that was recorded, {start:.12g} to {end:.12g}."
        notes.append(Note("window", text, weight="caution"))
    if lost:
        notes.append(left_out("left-out", f"{count_of(lost, 'trial')} recorded wholly outside the window", "caution"))
    return kept, (start, end), notes

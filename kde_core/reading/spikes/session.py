"""The choice of units, trials and window, which is the same for a rate and for a population."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import LARGEST, as_window
from kde_core.errors import InputError
from kde_core.notes import Note, left_out
from kde_core.reading.cells.accounts import Choice, listed, quoted
from kde_core.reading.cells.lookup import find, lookup
from kde_core.reading.cells.where import Clause, chosen_rows, clauses_of
from kde_core.reading.roles.events import unit_roles
from kde_core.reading.roles.spikes import is_session
from kde_core.reading.spikes.alignment import Aligned, aligned
from kde_core.reading.spikes.clocks import in_one_unit
from kde_core.reading.spikes.model import ALWAYS, Span, SpikeQuery, Spikes
from kde_core.reading.spikes.silent_trials import check_known, trial_counts, with_gaps_filled, with_trial_counts
from kde_core.reading.spikes.windows import window_between_onsets, window_of_events
from kde_core.recordings.coverage import proven_reach
from kde_core.wording import count_of

NOISE = "noise"


@dataclass(frozen=True, eq=False)
class Sessions:
    """The trials of each file that has its own clock, the window of all, and the length of a second if it is known."""

    each: list[Aligned]
    window: Span | None
    second: float | None
    notes: list[Note]


def sessions(files: Sequence[tuple[Spikes, SpikeQuery]], query: SpikeQuery, *, of_units: bool) -> Sessions:
    """The files under their own options. A recording `of_units` is in seconds, and need not have trials."""
    found, second = [], None
    for spikes, own in files:
        spikes, second = in_one_unit(_of_quality(spikes, own.quality), own, in_seconds=of_units)
        found.append(_with_skipped(aligned(spikes, own, needs_trials=not of_units), own))
    queries = [own for _, own in files]
    found = list(map(_chosen, _counted(found, queries, query), queries))
    found = [session for trials in found for session in _each_session(trials, of_units=of_units)]
    if len({bool(trials.table) for trials in found}) > 1:
        raise InputError("Only some of the sessions have events. Add those of the others, or leave the others out.")
    window, notes = _window(found, query, second) if found[0].table else (None, [])
    return Sessions(found, window, second, notes)


def _of_quality(spikes: Spikes, quality: str | Sequence[str] | None) -> Spikes:
    """The units with the wanted labels: by default all but noise."""
    column = unit_roles(spikes.about).get("label")
    labels = np.array([text.casefold() or "unsorted" for text in column.texts] if column else [], dtype=str)
    present = list(dict.fromkeys(labels.tolist()))
    words = quality.split(",") if isinstance(quality, str) else np.ravel(quality or ()).tolist()
    usual = [label for label in present if label != NOISE]
    wanted = [str(word).strip().casefold() for word in words] or usual
    taken = [label for label in present if label in wanted or "all" in wanted]
    if (present or wanted) and not taken and "all" not in wanted:
        advice = f"Choose from {listed(present)}, or “all”." if present else "The units have no labels; leave it out."
        raise InputError(f"No unit has the quality {listed(wanted) or 'good or mua'}. {advice}")
    if len(present) > 1:
        sets = [",".join(usual), ",".join(taken), *present]
        offered = {each: each.replace(",", ", ") for each in sets if each != ",".join(present)} | {"all": "All units"}
        choice = Choice("quality", "", "all" if taken == present else ",".join(taken), tuple(offered.items()))
        spikes = replace(spikes, choices=(*spikes.choices, choice))
    if taken == present:
        return spikes
    kept, others = np.isin(labels, taken), " or ".join(label for label in present if label not in taken)
    note = left_out("left-out", f"{count_of(np.count_nonzero(~kept), 'unit')} labelled {others}")
    return spikes.with_units(kept).noting(note.offering("Keep them", {"quality": "all"}))


def _clauses(spikes: Spikes, query: SpikeQuery) -> list[Clause]:
    """Those that choose whole units or trials."""
    return [clause for clause in clauses_of(query.where) if clause.name not in spikes.filtered]


def _with_skipped(trials: Aligned, query: SpikeQuery) -> Aligned:
    """The trials with the silent ones that the file skips. They are counted before any are chosen."""
    spikes = trials.spikes
    if not spikes.sweeps:
        return trials
    needed = [trials.condition, *(lookup(trials.columns, clause.name) for clause in _clauses(spikes, query))]
    filled = with_gaps_filled(spikes, [column for column in needed if column], trials.condition)
    is_answered = query.trial_count is not None
    return replace(trials, spikes=replace(filled, notes=spikes.notes) if is_answered else filled)


def _filtered(trials: Aligned, clauses: Sequence[Clause]) -> Spikes:
    """The units and trials that meet the clauses. One on a column that both have chooses among both."""
    spikes = trials.spikes
    of_units = [clause for clause in clauses if lookup(spikes.unit_columns, clause.name)]
    of_trials = [clause for clause in clauses if lookup(trials.columns, clause.name) or clause not in of_units]
    if of_trials:
        check_known(spikes, [column for clause in of_trials if (column := lookup(trials.columns, clause.name))])
        kept, notes = chosen_rows(trials.columns or spikes.unit_columns, of_trials, "trial")
        spikes = spikes.with_events(trials.table, np.flatnonzero(kept)).noting(*notes)
    if of_units:
        kept, notes = chosen_rows(spikes.unit_columns, of_units, "unit")
        spikes = spikes.with_units(kept).noting(*notes)
    return spikes


def _each_session(trials: Aligned, *, of_units: bool) -> list[Aligned]:
    """The units and trials of each session, if a column that both have names several. A rate takes only one."""
    spikes = trials.spikes
    titles = [column.name for column in trials.columns if is_session(column) and len(column.levels()[0]) > 1]
    title = next((title for title in titles if lookup(spikes.unit_columns, title)), None)
    if title is None or spikes.sweeps:
        return [trials]
    of_spikes, of_trials = find(spikes.unit_columns, title).texts, find(trials.columns, title)
    names = [name for name in of_trials.levels()[0] if name in of_spikes]
    if not names:
        raise InputError(f"The spikes and the events have no {quoted(title)} in common. Name those alike in both.")
    if not of_units:
        raise InputError(
            f"The spikes and the events come from more than one {quoted(title)}, each with its own clock. "
            f"Choose one with the filter {Clause(title, '=', (names[0],))}, or open them in the Population view."
        )
    if lost := int(np.count_nonzero(~np.isin(of_spikes, names))):
        spikes = spikes.noting(left_out("left-out", f"{count_of(lost, 'unit')} whose {quoted(title)} has no events"))

    def session(name: str) -> Aligned:
        own = spikes.with_units(of_spikes == name).with_events(trials.table, np.flatnonzero(of_trials.texts == name))
        return replace(trials, spikes=own, session=name)

    return list(map(session, names))


def _chosen(trials: Aligned, query: SpikeQuery) -> Aligned:
    """The units and trials that meet the filter, in the time that was recorded."""
    spikes = _filtered(trials, _clauses(trials.spikes, query))
    if query.recording is not None:
        spikes = _within(spikes, query.recording)
    elif spikes.sweeps and trials.onsets.any():  # Otherwise the window says what was recorded.
        stated = spikes.sweeps.recorded
        recorded = np.where(np.isfinite(stated), stated, proven_reach(list(spikes.units.values())))
        spikes = replace(spikes, sweeps=replace(spikes.sweeps, recorded=recorded))
    return replace(trials, spikes=spikes)


def _within(spikes: Spikes, recording: Sequence[float | None]) -> Spikes:
    """The spikes of the stretch in which the user says that they were recorded."""
    start, end = (open_end if given is None else given for given, open_end in zip(recording, ALWAYS, strict=True))
    if not start < end:
        raise InputError("The recording must start before it ends.")
    kept = {name: (times >= start) & (times <= end) for name, times in spikes.units.items()}
    if lost := sum(np.count_nonzero(~own) for own in kept.values()):
        spikes = spikes.noting(left_out("left-out", f"{count_of(lost, 'event')} outside the recording"))
    spikes = replace(spikes, units={name: times[kept[name]] for name, times in spikes.units.items()})
    if sweeps := spikes.sweeps:
        of_spikes = {name: sweeps.of_spikes[name][own] for name, own in kept.items()}
        return replace(spikes, sweeps=replace(sweeps, of_spikes=of_spikes, recorded=sweeps.recorded.clip(start, end)))
    always = np.array([[-LARGEST, LARGEST]])
    return replace(spikes, observed={name: spikes.observed.get(name, always).clip(start, end) for name in kept})


def _counted(found: Sequence[Aligned], queries: Sequence[SpikeQuery], shared: SpikeQuery) -> list[Aligned]:
    """The files with the numbers of trials that were given. A list for all files runs through their conditions."""
    levels = [each.condition.levels()[0] if each.condition else list(each.spikes.units)[:1] for each in found]
    for_all = iter(_counts(shared.trial_count, [name for own in levels for name in own]))
    counted = []
    for each, query, names in zip(found, queries, levels, strict=True):
        wanted = list(islice(for_all, len(names)))
        wanted = wanted if query.trial_count is shared.trial_count else _counts(query.trial_count, names)
        if wanted and each.spikes.sweeps:
            counted.append(replace(each, spikes=with_trial_counts(each.spikes, each.condition, wanted)))
        elif not wanted or wanted == _counts_of_onsets(each):
            counted.append(each)
        else:
            raise InputError("The onsets give the number of trials. Leave out the trial count.")
    return counted


def _counts_of_onsets(trials: Aligned) -> list[int]:
    """The number of onsets in each condition."""
    return trial_counts(trials.spikes, trials.condition) if trials.condition else [len(trials.onsets)]


def _counts(wanted: int | Sequence[float] | Mapping[str, int] | None, names: Sequence[str]) -> list[float]:
    """A number for each condition; none if none was given."""
    if isinstance(wanted, Mapping):
        if set(wanted) != set(names):
            raise InputError(f"Give a trial count for each of {listed(names)}, not {quoted(str(list(wanted)))}.")
        return [wanted[name] for name in names]
    counts = [] if wanted is None else np.ravel(wanted).tolist()
    if len(counts) not in (0, 1, len(names)):
        raise InputError(f"Give one trial count, or one for each of the {len(names)} conditions, not {len(counts)}.")
    return counts * len(names) if len(counts) == 1 else counts


def _window(found: Sequence[Aligned], query: SpikeQuery, second: float | None) -> tuple[Span, list[Note]]:
    """The window as it was given, with the ends that are left open filled in."""
    is_open = isinstance(query.window, list | tuple) and len(query.window) == 2 and None in query.window
    if query.window is not None and not is_open:
        return as_window(query.window), []
    usual, notes = _usual_window(found, second)
    ends = zip(query.window or (None, None), usual, strict=True)
    return as_window([guess if given is None else given for given, guess in ends]), [] if query.window else notes


def _usual_window(found: Sequence[Aligned], second: float | None) -> tuple[Span, list[Note]]:
    """The window that the data state; else that of the events in whole trials; else one that fits between onsets."""
    if stated := [each.stated_window for each in found if each.stated_window]:
        return (max(start for start, _ in stated), min(end for _, end in stated)), []
    cut = next((each for each in found if each.is_cut), None)
    if cut:
        observed: Floats = max(cut.spikes.observed.values(), key=len, default=np.empty((0, 2)))
        is_brief = second is not None and second >= 1
        return window_between_onsets(cut.onsets, observed, second if is_brief else None), []
    window = window_of_events(np.concatenate([each.lags for each in found]))
    text = f"The window, {window[0]:.12g} to {window[1]:.12g}, was taken from the first and last events."
    note = Note("window", f"{text} Set it to the time that was recorded.", weight="caution")
    return window, [note.offering("Accept this window", {"window": window})]

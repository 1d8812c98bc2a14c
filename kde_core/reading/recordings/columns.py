"""Recordings in tables: a row for each spike, a column for each unit, a table of events, or sampled behaviour."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.notes import Note, left_out
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import distinct_names, listed as listed_names, quoted, told
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.sites import SESSION, SITE, with_sites
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.limits import check_units
from kde_core.reading.recordings.behaviour import is_sampled, sampled_columns
from kde_core.reading.recordings.holdings import (
    TIME_NAME,
    Holdings,
    ascending,
    by_unit,
    event_columns,
    pieces,
    unit_of,
    unit_properties,
    without_padding,
)
from kde_core.reading.recordings.identity import EVENT_WORD, event_names, events_note, sites_note
from kde_core.reading.recordings.trials import TRIALS, end_to_end
from kde_core.reading.select.columns import Name, choice, find, named_columns, numeric, optional, unpadded
from kde_core.wording import count_of, name_order


def table_units(part: Arrangement, column: Name | Sequence[Name], neuron: Name) -> Holdings:
    """The units of a table that has a row for each spike, or a column or a line for each unit."""
    if part.matrix.size:
        raise InputError("This is a matrix of spike counts. A recording needs the times of each unit's spikes.")
    if part.layout in ("trials", "rows"):
        return _line_each(part)
    chosen = named_columns(part.columns, column)
    guess = None if chosen[1:] else roles.unit_column(part.columns) or _bare_units(part)
    joined, is_needed = with_sites(guess, part.columns)
    columns = [*part.columns, *filter(None, [joined])]
    names = optional(columns, neuron, joined if is_needed else guess)
    held = _row_each(part, names, chosen) if names else _column_each(part, chosen)
    others = [each for each in columns if not each.is_numeric or roles.is_whole(each.values)]
    offer = choice("neuron", "Units", names, others, none="A column for each unit") if part.columns[1:] else []
    if joined and names is joined:
        held = replace(held, units={name: held.units[name] for name in sorted(held.units, key=name_order)})
    if guess and joined and (names is guess or neuron is None):
        doubt = sites_note(guess, joined) if names is guess else sites_note(joined, guess)
        held = replace(held, notes=(*held.notes, doubt))
    return replace(held, choices=(*offer, *held.choices))


def _bare_units(part: Arrangement) -> Column | None:
    """Unless several columns are trains, the first whose labels or whole numbers repeat, and name no trials."""
    listed = _listed_events(part.columns, len(part.lines) - 1)
    columns = [each for each in part.columns if each not in listed]
    labels = [each for each in columns if not each.is_numeric or roles.is_whole(each.values)]
    labels = [each for each in labels if roles.parts_rows(each, len(part.lines))]
    trains = [each for each in columns if each.is_numeric and each not in labels and _is_train(each)]
    others = (each for each in labels if not any(name.fullmatch(each.stem) for name in (roles.TRIAL, roles.GROUP)))
    return None if trains[1:] or not columns[1:] else next(others, None)


def _row_each(part: Arrangement, names: Column, chosen: Sequence[Column]) -> Holdings:
    others = [each for each in part.columns if each is not names and each.is_numeric]
    not_times = roles.ONSET, roles.TRIAL, roles.NEURON, SITE
    free = [each for each in others if not any(name.fullmatch(each.stem) for name in not_times)]
    timed = [each for each in free if TIME_NAME.fullmatch(each.stem) or roles.EVENT_TIME.fullmatch(each.stem)]
    timed.sort(key=lambda each: "spike" not in each.stem)
    free.sort(key=lambda each: np.count_nonzero(each.values[1:] <= each.values[:-1]))
    if chosen[1:] or not (found := [*chosen, *timed, *roles.measured(free)]):
        raise InputError(f"Beside {quoted(names.name)}, one column must hold the spike times. Name it.")
    source = found[0]
    labels, places = names.levels()
    check_units(len(labels))
    rest = [each for each in part.columns if each not in (names, source)]
    listed = _listed_events(rest, len(part.lines) - 1)
    trial = roles.named_like(roles.TRIAL, [each for each in rest if each not in listed])
    usable = (places >= 0) & np.isfinite(source.values)
    notes = told([*source.omissions(part.lines, places >= 0), *names.omissions(part.lines, np.isfinite(source.values))])
    rest = [each for each in rest if each not in listed]
    of_units = [own for each in rest if each is not trial and (own := _per_level(each, places, len(labels)))]
    held = Holdings(
        "Table",
        time_unit=unit_of(source, part.raw),
        events=_events(listed, part),
        properties=unit_properties(labels, of_units),
        notes=tuple(notes),
        choices=tuple(choice("column", "Spike times", source, others)),
    )
    sessions = [each for each in of_units if SESSION.fullmatch(each.stem)]
    rest = [each for each in rest if each.name not in [own.name for own in of_units if own not in sessions]]
    if key := trial or roles.named_like(roles.ONSET, [each for each in rest if each.is_numeric]):
        trials, count = _trials(key, rest)
        of_trials = [own for each in rest if (own := _per_level(each, trials, count))]
        if trial and _starts_again(source.values[usable & (trials >= 0)], trials[usable & (trials >= 0)], count):
            held = replace(held, notes=(*notes, *told(trial.omissions(part.lines, usable))))
            usable &= trials >= 0
            times = source.values[usable]
            marked = [_within_trial(each, times) for each in of_trials if not SESSION.fullmatch(each.stem)]
            held = end_to_end(held, labels, places[usable], times, trials[usable], count, marked)
            return _in_own_sessions(held, sessions, of_trials)
        if roles.named_like(roles.ONSET, of_trials) and (table := event_columns(of_trials, held.time_unit)):
            held = replace(held, events={TRIALS: table})
    places, times = (places, source.values) if usable.all() else (places[usable], source.values[usable])
    return replace(
        held, units=ascending(dict(zip(labels, by_unit(places, len(labels), pieces(times)), strict=True)))[0]
    )


def _in_own_sessions(held: Holdings, sessions: Sequence[Column], of_trials: Sequence[Column]) -> Holdings:
    """A unit was recorded only in the trials of its own session. `sessions` have a row for each unit."""
    pairs = [(own.values, each.values) for own in sessions for each in of_trials if each.name == own.name]
    observed = {
        name: stretches[np.all([of_trial == of_unit[row] for of_unit, of_trial in pairs], axis=0)]
        for row, (name, stretches) in enumerate(held.observed.items() if pairs else ())
    }
    return replace(held, observed=observed or held.observed)


def _per_level(column: Column, places: Indices, count: int) -> Column | None:
    """A row for each of `count` levels, if the column has one value within each."""
    placed = np.flatnonzero(places >= 0)
    rows = np.zeros(count, np.intp)
    rows[places[placed]] = placed
    own, common = column.values[placed], column.values[rows][places[placed]]
    is_constant = ((own == common) | ((own != own) & (common != common))).all()
    return replace(column, values=column.values[rows], codes=column.codes[rows]) if is_constant else None


def _trials(key: Column, columns: Sequence[Column]) -> tuple[Indices, int]:
    """Each row's trial, or -1, and their number. Trial numbers may start again in each condition or session."""
    names, trials = key.levels()
    count = len(names)
    for column in columns:
        parts_trials = column.kind == "label" or any(
            each.fullmatch(column.stem) for each in (roles.GROUP, roles.SESSION)
        )
        if parts_trials and column is not key and not roles.NEURON.fullmatch(column.stem):
            pairs = (column.levels()[1].astype(np.int64) + 1) * count + trials
            if not _per_level(column, trials, count):
                distinct, trials[trials >= 0] = np.unique(pairs[trials >= 0], return_inverse=True)
                count = len(distinct)
    return trials, count


def _starts_again(times: Floats, trials: Indices, count: int) -> bool:
    """Whether the trials overlap in time, as they do not on one clock."""
    firsts, lasts = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(firsts, trials, times)
    np.maximum.at(lasts, trials, times)
    order = np.argsort(firsts)[: np.count_nonzero(np.isfinite(firsts))]
    return len(order) > 1 and bool(np.mean(firsts[order[1:]] < np.maximum.accumulate(lasts[order[:-1]])) > 0.5)


def _within_trial(column: Column, times: Floats) -> Column:
    """A column with a row for each trial: a time if it is named as one and lies among the spikes, else a label."""
    inside = column.is_numeric and not ((column.values < times.min()) | (column.values > times.max())).any()
    return replace(column, kind="time" if inside and TIME_NAME.fullmatch(column.stem) else "label")


def _listed_events(columns: Sequence[Column], longest: int) -> list[Column]:
    """A list of at most `longest` onsets beside the spikes, and the columns that end where it does."""
    onset = roles.named_like(roles.ONSET, [each for each in columns if each.is_numeric])
    length = np.count_nonzero(unpadded(onset)) if onset else 0
    if not onset or not 0 < length <= longest or (onset.values[1:] == onset.values[:-1]).any():
        return []
    others = [each for each in columns if not roles.ONE_NEURON.fullmatch(each.stem)]
    return [each for each in others if each is onset or np.count_nonzero(unpadded(each)) == length]


def _events(listed: Sequence[Column], part: Arrangement) -> dict[str, list[Column]]:
    columns = [each.head(int(np.count_nonzero(unpadded(each)))) for each in listed]
    return {"events": table} if (table := event_columns(columns, raw=part.raw)) else {}


def _column_each(part: Arrangement, chosen: Sequence[Column]) -> Holdings:
    listed = _listed_events([each for each in part.columns if each not in chosen], len(part.lines))
    rest = [each for each in part.columns if each not in listed and each.is_numeric]
    trains = {each.name: each for each in rest if _is_train(each)}
    named = event_names(list(trains))
    marks = {name: replace(trains[name], values=without_padding(trains[name].values)) for name in named}
    chosen = chosen or [each for name, each in trains.items() if name not in marks]
    marks = {name: each for name, each in marks.items() if trains[name] not in chosen and len(each.values) > 1}
    if (
        not chosen
        or roles.named_like(roles.TRIAL, rest)
        or any(roles.ONE_TRIAL.fullmatch(each.stem) for each in chosen)
    ):
        raise InputError(
            "No units were found. Give a column of units beside one of spike times, or a column of times for each unit."
        )
    stated = {unit_of(each, part.raw) for each in chosen}
    if len(stated - {""}) > 1:
        raise InputError("The columns of spike times are in different units of time. Give all in one.")
    keeps_zeros = "zero-padding" in part.options.keep
    units = ascending({each.name: each.values if keeps_zeros else without_padding(each.values) for each in chosen})[0]
    notes = told(lost for each in chosen for lost in each.omissions(part.lines, unpadded(each)))
    if zeros := sum(np.count_nonzero(np.isfinite(each.values)) - len(units[each.name]) for each in chosen):
        notes.append(left_out("padding", f"{count_of(zeros, 'zero')} below the last spikes of the columns"))
    if unused := [each.name for each in rest if each not in chosen and each.name not in marks]:
        notes.append(Note("units", f"Not read as spike times: {listed_names(unused)}."))
    events = {name: [replace(each, kind="time", unit=unit_of(each, part.raw))] for name, each in marks.items()}
    notes += events_note(list(events))
    return Holdings("Table", units, max(stated), events=_events(listed, part) | events, notes=tuple(notes))


def _is_train(column: Column) -> bool:
    """Whether a column's numbers never fall, and do not just count the rows. An empty one is a silent unit."""
    steps = np.diff(without_padding(column.values[np.isfinite(column.values)]))
    is_uneven = len(steps) < 3 or (steps != steps[0]).any() or (steps[0] and EVENT_WORD.search(column.stem))
    return bool(roles.ONE_NEURON.fullmatch(column.stem) or (column.values.any() and (steps >= 0).all() and is_uneven))


def _line_each(part: Arrangement) -> Holdings:
    source = numeric(find(part.columns, 1))
    labels = part.beside[0].values.tolist() if part.beside else [""] * len(part.trial_sizes)
    check_units(len(labels))
    names = distinct_names(str(label or place) for place, label in enumerate(labels, 1))
    units, notes = ascending(dict(zip(names, np.split(source.values, np.cumsum(part.trial_sizes)[:-1]), strict=True)))
    return Holdings("Table", units, unit_of(source, part.raw), notes=(Note("units", "Each line is a unit."), *notes))


def table_beside(part: Arrangement, *, is_events: bool = False) -> Holdings:
    """A table without spikes: sampled behaviour if its times go in even steps and its values do not repeat."""
    columns = event_columns(part.columns, raw=part.raw)
    clock = next((each for each in columns if each.kind == "time"), None)
    if not clock:
        raise InputError("No column holds the times of events. Name one “onset” or “time”.")
    if not is_events and is_sampled(clock.values) and (covariates := sampled_columns(clock, part.columns)):
        return Holdings("Table", covariates=covariates)
    return Holdings("Table", events={PurePath(part.name).stem or "events": columns})

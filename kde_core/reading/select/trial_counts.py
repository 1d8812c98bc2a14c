"""Trials without events, which a long table does not list: found in gaps, asked for, or given."""

from collections.abc import Mapping, Sequence

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.roles import is_whole
from kde_core.reading.limits import MAX_TRIALS, check_trials
from kde_core.reading.select.events import SILENT, Conditions, Counts, Events
from kde_core.wording import count_of

UNCOUNTED = "uncounted-trials"
"""The kind of the note which says that rates are those of the listed trials alone."""


def fill_gaps(conditions: Conditions, column: str, numbers: dict[str, Floats]) -> list[Note]:
    """Add an empty trial for each number that a condition skips. If its condition cannot be known, ask."""
    every = distinct_values(np.concatenate([np.empty(0), *numbers.values()]))
    if not len(every) or not is_whole(every):
        return []
    first = min(every[0], 1) if every[0] <= 3 else every[0]
    absent = every[-1] - first + 1 - len(every)
    counts = {name: len(found) for name, found in numbers.items()}
    total = sum(counts.values())
    restarts = 2 * (total - len(every)) >= total - max(counts.values())
    if not restarts or absent > 2 * len(every):
        each = (len(every) + absent) / (1 if restarts else len(counts))
        return [_question(column, absent, counts, round(each))] if absent else []
    check_trials(int(sum(found[-1] - first + 1 for found in numbers.values())))
    for name, found in numbers.items():
        by_number = dict(zip(found.tolist(), conditions[name], strict=True))
        conditions[name] = [by_number.get(n, SILENT) for n in range(int(first), int(found[-1]) + 1)]
    notes = []
    if added := sum(map(len, conditions.values())) - total:
        text = f"Gaps in the numbers of {quoted(column)} were counted as {count_of(added, 'trial')} without events."
        action, remedy = "Count only the listed trials", _only(counts)
        notes.append(Note("trial-count", text, weight="caution", action=action, remedy=remedy, paper=text))
    most = max(map(len, conditions.values()))
    if short := [name for name, trials in conditions.items() if len(trials) < most]:
        text = f"{quoted(short[0])} has fewer than {most:,} trials; if its last had no events, they are not counted."
        action = f"Count {most:,} trials for each"
        notes.append(Note("trial-count", text, weight="caution", action=action, remedy={"trial_count": most}))
    return notes


def _only(counts: Mapping[str, int]) -> dict[str, object]:
    return {"trial_count": dict(counts) if len(counts) > 1 else sum(counts.values())}


def _question(column: str, absent: float, counts: Mapping[str, int], each: int) -> Note:
    skipped = count_of(absent, "trial")
    text = (
        f"How many trials were there? The numbers of {quoted(column)} skip {skipped}. If those had no events, the "
        "rates are too high until you give the trial count."
    )
    answers = {f"Only the {sum(counts.values()):,} listed": _only(counts)}
    if max(counts.values()) <= each <= MAX_TRIALS:
        answers = {f"{each:,} in {'each condition' if len(counts) > 1 else 'all'}": {"trial_count": each}, **answers}
    paper = f"The count of trials left out {skipped} that the data did not list."
    return Note(UNCOUNTED, text, weight="caution", answers=answers, paper=paper)


def set_counts(events: Events, wanted: Counts) -> None:
    """Add empty trials at the end, or drop the last empty ones. This answers the notes on the count."""
    conditions, before = events.conditions, len(events.trials)
    for name, count in _by_name(list(conditions), wanted).items():
        trials = conditions[name]
        empty = [index for index, trial in enumerate(trials) if not len(trial.times)]
        fewest = max(len(trials) - len(empty), 1)
        if not isinstance(count, int | float | np.integer) or not fewest <= count <= MAX_TRIALS or count % 1:
            raise InputError(
                f"The number of trials of {quoted(name)} must be a whole number from {fewest:,} (those with events) "
                f"to {MAX_TRIALS:,}, not {count}."
            )
        surplus = set(empty[::-1][: max(len(trials) - int(count), 0)])
        kept = [trial for index, trial in enumerate(trials) if index not in surplus]
        starts, ends = zip(*(trial.recorded for trial in trials), strict=True)
        conditions[name] = kept + [SILENT._replace(recorded=(min(starts), max(ends)))] * (int(count) - len(kept))
    events.notes = [note for note in events.notes if note.kind not in ("trial-count", UNCOUNTED)]
    if len(trials := events.trials) != before:
        silent = sum(not len(trial.times) for trial in trials)
        text = f"The number of trials was set to {len(trials):,}, of which {silent:,} had no events."
        events.notes.append(Note("trials", text, paper=text))


def _by_name(names: list[str], wanted: Counts) -> Mapping[str, float]:
    if isinstance(wanted, Mapping):
        if unknown := [name for name in wanted if name not in names]:
            raise InputError(f"There is no condition {quoted(unknown[0])}. Choose one of {listed(names)}.")
        return wanted
    counts = wanted if isinstance(wanted, Sequence) else [wanted]
    if len(counts) not in (1, len(names)):
        raise InputError(f"Give one trial count, or one for each of the {len(names)} conditions, not {len(counts)}.")
    return dict.fromkeys(names, counts[0]) if len(counts) == 1 else dict(zip(names, counts, strict=True))

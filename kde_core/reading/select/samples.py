"""Named samples from a table, for densities and histograms."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.errors import InputError
from kde_core.groups import name_of
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, quoted, told
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.detection import mark_column, named_marks, unused_marks, with_limits
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import MOST_DEFAULT_GROUPS
from kde_core.reading.select.columns import (
    Name,
    check_honoured,
    choice,
    could_group,
    default_columns,
    groups_of,
    named_columns,
    numeric,
    option_for,
    optional,
    unpadded,
)
from kde_core.reading.select.events import Events, TrialQuery, line_events, matrix_events
from kde_core.reading.select.files import PerFile, by_file, from_each, notes_by_file, own_options, shared_options

CLASS_INTERVAL = re.compile(r"[\d.]+ ?(?:[-–]|to) ?[\d.]+")


@dataclass(frozen=True, eq=False)
class Samples:
    """Finite `values` for each name, with `weights` or `counts` aligned to them if a column gives those.

    With `censored`, a value is a limit where that has -1 (the true one is below it) or 1 (above).
    `label` is a title for the axis. Dates and clock times are in `unit` since `origin`, a date or "midnight".
    `options` are the keywords of `Table.samples` that give this result again.
    """

    values: dict[str, Floats]
    weights: dict[str, Floats] | None
    counts: dict[str, Floats] | None
    label: str
    unit: str
    notes: tuple[Note, ...]
    choices: tuple[Choice, ...]
    options: Mapping[str, object]
    origin: str = ""
    censored: dict[str, Floats] | None = None


class SampleQuery(NamedTuple):
    """The keywords of `Table.samples`."""

    column: Name | Sequence[Name]
    group: Name
    weights: Name
    counts: Name
    censored: Name = None


def take_samples(
    parts: Sequence[Arrangement],
    query: SampleQuery,
    per_file: PerFile | None,
    take: Callable[[Arrangement, SampleQuery], Samples],
) -> Samples:
    """The samples that `take` gives for one file, or a group for each of several."""
    own = own_options([part.name for part in parts], per_file, query._fields)
    shared = query._replace(group=query.group or False) if len(parts) > 1 else query

    def of_file(part: Arrangement) -> Samples:
        wanted = shared._replace(**own[part.name])
        samples = take(part, wanted)
        check_honoured(wanted, samples.options, query._fields)
        return samples

    results = from_each(parts, of_file)
    samples = _of_files(parts, results, query._asdict()) if len(parts) > 1 else results[0]
    return replace(samples, options={**samples.options, "per_file": per_file}) if per_file else samples


def column_samples(part: Arrangement, query: SampleQuery) -> Samples:
    """The values of one column, split by another; or of several columns."""
    column, group, weights, counts, censored = query
    columns, lines = part.columns, part.lines
    chosen = named_columns(columns, column)
    weight = optional(columns, weights)
    count = optional(columns, counts, None if weight else count_column(columns, chosen))
    grouping = optional(columns, group)
    if not chosen:
        chosen = default_columns(columns, (weight, count, grouping))
        chosen = chosen if part.layout == "groups" and not grouping else roles.without_keys(chosen)
    marks = optional(columns, censored, mark_column(columns, chosen))
    suggested = (
        _suggested_group(part, [*chosen, weight, count, marks, *named_marks(columns)])
        if group is None and len(chosen) == 1
        else None
    )
    notes = [
        *part.all_notes,
        *_guess_notes(part, chosen, column, suggested, count if counts is None else None),
    ]
    grouping = grouping or (suggested if column is None else None)
    if censored is None and not marks:
        notes += unused_marks(columns, chosen, offer=len(chosen) == 1)
    chosen, sides = with_limits(chosen, marks, notes) if censored is not False else (chosen, {})
    factors = [numeric(factor) for factor in (weight, count) if factor]
    padded = part.layout == "groups"
    notes += told(lost for each in chosen for lost in each.omissions(lines, unpadded(each) if padded else None))
    picked: dict[str, tuple[Column, Indices]] = {}
    for each in chosen:
        usable = np.isfinite(each.values)
        for factor in factors:
            notes += told(factor.omissions(lines, usable))
            usable &= np.isfinite(factor.values)
        if grouping:
            groups, lost = groups_of(grouping, lines, usable)
            picked |= {
                name_of((each.name, name) if len(chosen) > 1 else name): (each, rows) for name, rows in groups.items()
            }
            notes += lost
        else:
            picked[each.name] = (each, np.flatnonzero(usable))
    if not any(len(rows) for _, rows in picked.values()):
        formulas = " If it holds formulas, save the workbook from a spreadsheet program." if part.raw.sheets else ""
        raise InputError(f"The column {quoted(chosen[0].name)} has no usable values. Choose another column.{formulas}")

    def aligned(factor: Column | None) -> dict[str, Floats] | None:
        return {name: factor.values[rows] for name, (_, rows) in picked.items()} if factor else None

    unit = chosen[0].unit if len({each.unit for each in chosen}) == 1 else ""
    label = chosen[0].title if len(chosen) == 1 else replace(chosen[0], name="value", unit=unit).title
    names = chosen[0].name if len(chosen) == 1 else [each.name for each in chosen]
    others = {"group": grouping, "weights": weight, "counts": count}
    limits = {name: sides[each.name][rows] for name, (each, rows) in picked.items()} if sides else None
    return Samples(
        {name: each.values[rows] for name, (each, rows) in picked.items()},
        aligned(weight),
        aligned(count),
        label,
        unit,
        tuple(dict.fromkeys(notes)),
        _choices(part, names, grouping, weight, count),
        {"column": names}
        | {option: option_for(used) for option, used in others.items()}
        | ({"censored": marks.name} if marks else {"censored": False} if censored is False else {}),
        chosen[0].origin if len({each.origin for each in chosen}) == 1 else "",
        limits,
    )


def _suggested_group(part: Arrangement, used: Sequence[Column | None]) -> Column | None:
    if part.layout != "long":
        return None
    found = roles.grouping(part.columns, MOST_DEFAULT_GROUPS, besides=used)
    others = [
        c
        for c in part.columns
        if c not in used and c.kind in ("category", "label") and not roles.TRIAL.fullmatch(c.stem)
    ]
    return found or next((c for c in others if roles.parts_rows(c, MOST_DEFAULT_GROUPS)), None)


def _guess_notes(
    part: Arrangement, chosen: Sequence[Column], named: object, group: Column | None, count: Column | None
) -> list[Note]:
    notes = []
    if count:
        text = f"Each value is repeated as often as {quoted(count.name)} says."
        paper = f"Each value was counted as often as {quoted(count.name)} said."
        notes.append(Note("counts", text, action="Count each row once", remedy={"counts": False}, paper=paper))
    if group and named is not None:
        text = f"All rows are one sample; {quoted(group.name)} could part them into groups."
        notes.append(Note("groups", text, action=f"Group by {group.name}", remedy={"group": group.name}))
    others = [column for column in roles.measured(part.columns) if column not in (*chosen, count)]
    if named is None and others:
        text = f"The values are those of {quoted(chosen[0].name)}, one of {len(others) + 1} measured columns."
        notes.append(Note("column", text, action=f"Use {others[0].name}", remedy={"column": others[0].name}))
    return notes + (frequency_notes(*part.columns) if named is None and len(part.columns) == 2 else [])


def _choices(
    part: Arrangement, names: str | list[str], group: Column | None, weight: Column | None, count: Column | None
) -> tuple[Choice, ...]:
    if len(part.columns) == 1:
        return ()
    numeric = [column for column in part.columns if column.is_numeric]
    others = [
        column for column in numeric if column.name != names and column.kind == "number" and isinstance(names, str)
    ]
    return (
        *choice("group", "Groups", group, [c for c in could_group(part.columns) if c.name != names], none="None"),
        *choice("weights", "Weights", weight, others, none="None"),
        *choice("counts", "Counts", count, [c for c in others if roles.is_whole(c.values)], none="None"),
    )


def line_samples(part: Arrangement, query: SampleQuery) -> Samples:
    """Lines of numbers as one sample or, if they start with labels, as one for each label."""
    if not part.beside and not query.group and len(part.lines):
        return column_samples(part, query)
    named = part.layout == "rows" and bool(part.beside)
    group = "label" if named and query.group is None else query.group
    events = line_events(part, TrialQuery(query.column, trial=False, group=group), None)
    label, unit = (part.columns[0].title, part.columns[0].unit) if named else (events.name(part), "")
    return _pooled(part, events, label, unit)


def matrix_samples(part: Arrangement, query: SampleQuery) -> Samples:
    """The times of a spike matrix's events."""
    events = matrix_events(part, TrialQuery(group=query.group), None)
    return _pooled(part, events, events.name(part), "")


def _pooled(part: Arrangement, events: Events, label: str, unit: str) -> Samples:
    """The events of each condition's trials as one sample."""
    values = {name: np.concatenate([trial.times for trial in trials]) for name, trials in events.conditions.items()}
    choices = tuple(choice for choice in events.choices if choice.option == "group")
    notes = (*(note for note in part.all_notes if (part.layout, note.kind) != ("rows", "layout")), *events.notes)
    options = {name: value for name, value in events.options.items() if name in SampleQuery._fields}
    return Samples(
        values, None, None, label, unit, notes, choices, options, events.source.origin if events.source else ""
    )


def _of_files(parts: Sequence[Arrangement], results: Sequence[Samples], options: Mapping[str, object]) -> Samples:
    values = by_file(parts, [result.values for result in results])

    def factors(found: list[dict[str, Floats] | None], usual: float = 1.0) -> dict[str, Floats] | None:
        ones = ({name: np.full(len(sample), usual) for name, sample in result.values.items()} for result in results)
        return by_file(parts, [own or one for own, one in zip(found, ones, strict=True)]) if any(found) else None

    notes = notes_by_file(parts, (result.notes for result in results))
    if len(units := {result.unit for result in results if result.unit}) > 1:
        notes.append(
            Note(
                "units",
                f"The files have different units ({', '.join(sorted(units))}), and nothing was converted.",
                weight="caution",
            )
        )
    alike = all(result.label == results[0].label for result in results)
    return Samples(
        values,
        factors([result.weights for result in results]),
        factors([result.counts for result in results]),
        results[0].label if alike else "value",
        results[0].unit if alike else "",
        tuple(notes),
        results[0].choices,
        shared_options([result.options for result in results], options),
        results[0].origin if alike else "",
        factors([result.censored for result in results], 0.0),
    )


def count_column(columns: Sequence[Column], chosen: Sequence[Column]) -> Column | None:
    """The count column of a frequency table: whole numbers beside the only other measured column."""
    values = roles.measured(columns)
    count = roles.named_like(roles.COUNT, values[1:])
    if not count or count in chosen or len(values) != 2 or not roles.is_whole(count.values) or (count.values < 0).any():
        return None
    labelled = any(column.kind == "label" for column in columns)
    return count if labelled or len(distinct_values(values[0].values)) == len(count.values) else None


def frequency_notes(first: Column, second: Column) -> list[Note]:
    """Scores 1, 2, 3 beside how many pupils got each look like row numbers beside values, and 10-19 like a label."""
    classes = [first.words[code] for code in first.codes[:200]]
    distinct = len(set(classes)) == len(classes) and sum(map(bool, map(CLASS_INTERVAL.fullmatch, classes))) > 1
    if distinct and second.is_numeric and roles.is_whole(second.values):
        text = f"The values are those of {quoted(second.name)}. If they count classes like {quoted(classes[0])},"
        return [
            Note(
                "counts",
                f"{text} give the single values instead, or the middle of each class beside a column “count”.",
                weight="caution",
            )
        ]
    unexplained = first.kind == "index" and first.is_numeric and not roles.IDENTIFIER.fullmatch(first.stem)
    counting = second.is_numeric and roles.is_whole(second.values) and not (second.values < 0).any()
    if not unexplained or not counting or first.name == "column 1":
        return []
    text = f"{quoted(first.name)} was read as row numbers; it could be the values, which {quoted(second.name)} counts."
    return [Note("counts", text, action="Read a frequency table", remedy={"column": first.name, "counts": second.name})]

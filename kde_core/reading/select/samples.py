"""Named samples from a table, for densities and histograms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.groups import name_of, rows_by_level
from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import Choice, omitted, quoted, told
from kde_core.reading.cells.columns import MANY, Column
from kde_core.reading.cells.lookup import Name, Names, spelling_notes
from kde_core.reading.cells.patterns import PROBED, repeats
from kde_core.reading.cells.raw_table import EMPTY, Mask
from kde_core.reading.cells.where import Where, chosen_rows, clauses_of
from kde_core.reading.cells.words import UNSTATED_LIMIT
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.limits import MAX_GROUPS
from kde_core.reading.roles.assignment import Roles, propose
from kde_core.reading.roles.limits import sides_of
from kde_core.reading.roles.samples import SAMPLE_ROLES
from kde_core.reading.roles.subjects import MOST_DOUBTFUL_ROWS, ROW
from kde_core.reading.roles.times import time_notes
from kde_core.reading.select.files import (
    PerFile,
    by_file,
    filters_by_file,
    from_each,
    notes_by_file,
    own_options,
    shared_options,
)
from kde_core.reading.select.series import is_logged, resemble_neighbours, series_question

_ORDERS = ((False, "Independent"), (True, "A series"))


@dataclass(frozen=True, eq=False)
class Samples:
    """Finite `values` for each name, with `weights` or `counts` aligned to them if a column gives those.

    With `censored`, a value is a limit where that has -1 (the true one is below it) or 1 (above).
    `subjects` has the label of each value's subject, and `serial` says whether the values are consecutive.
    `label` is a title for the axis. Dates and clock times are in `unit` since `origin`: a date, "midnight", or the
    "start" of a stopwatch. `options` are the keywords of `Table.samples` that give this result again.
    """

    values: dict[str, Floats]
    weights: dict[str, Floats] | None
    counts: dict[str, Floats] | None
    censored: dict[str, Floats] | None
    label: str
    unit: str
    origin: str
    notes: tuple[Note, ...]
    choices: tuple[Choice, ...]
    options: Mapping[str, object]
    subjects: dict[str, NDArray[Any]] | None = None
    serial: bool = False
    _seem_serial: bool = field(default=False, repr=False)


class SampleQuery(NamedTuple):
    """The keywords of `Table.samples`."""

    column: Names = None
    group: Names = None
    weights: Name = None
    counts: Names = None
    censored: Name = None
    where: Where = None
    subject: Names = None
    serial: bool | None = None
    beyond: str | None = None


class Member(NamedTuple):
    """The rows of one sample, with its columns of values and of counts, and the side of each row's limit."""

    rows: Indices
    values: Column
    counts: Column | None
    sides: Floats | None


def take_samples(parts: Sequence[Arrangement], query: SampleQuery, per_file: PerFile | None) -> Samples:
    """The samples of one file, or a group for each of several."""
    own = own_options([part.name for part in parts], per_file, query._fields)
    are_logged = all(is_logged(part.columns) for part in parts)
    if len(parts) == 1:
        samples = _of_file(parts[0], query._replace(**own[parts[0].name]))
    else:
        filters, notes = filters_by_file(parts, query.where)
        kept = [part for part in parts if part.name in filters]

        def of_file(part: Arrangement) -> Samples:
            shared = query._replace(group=query.group or False, where=filters[part.name])
            return _of_file(part, shared._replace(**own[part.name]))

        samples = _of_files(kept, from_each(kept, of_file, named=True), query._asdict())
        samples = replace(samples, notes=(*notes, *samples.notes), options={**samples.options, "where": query.where})
        samples = _with_rows_across_files(samples, query)
    samples = _with_order(samples, query.serial, are_logged=are_logged)
    return replace(samples, options={**samples.options, "per_file": per_file}) if per_file else samples


def _with_rows_across_files(samples: Samples, query: SampleQuery) -> Samples:
    """Ask whether files of equal length are paired by their rows."""
    sizes = {values.size for values in samples.values.values()}
    is_even = len(samples.values) > 1 and len(sizes) == 1 and max(sizes) <= MOST_DOUBTFUL_ROWS
    if query.subject is not None or samples.subjects or samples.counts or not is_even:
        return samples
    answers = {"No, they are separate samples": {"subject": False}, "Yes, they are paired": {"subject": ROW}}
    question = Question("roles", "Is the same row of each file of one subject?", answers, "perhaps")
    return replace(samples, notes=(*samples.notes, question))


def _with_order(samples: Samples, serial: bool | None, *, are_logged: bool) -> Samples:
    """The samples as a series, if the user says so or that seems likely. Logged groups raise no question."""
    notes = samples.notes
    if serial is None and samples._seem_serial and are_logged and len(samples.values) > 1:
        text = "The rows follow each other in even steps of time and resemble their neighbours, so they are a series."
        serial, notes = True, (*notes, Note("roles", text, action="Take them as independent", remedy={"serial": False}))
    elif serial is None and samples._seem_serial:
        serial, question = series_question(list(samples.values.values()))
        notes = (*notes, question)
    choices = (*samples.choices, Choice("serial", "", bool(serial), _ORDERS))
    options = {**samples.options, "serial": bool(serial)}
    return replace(samples, serial=bool(serial), notes=notes, choices=choices, options=options)


def _of_file(part: Arrangement, query: SampleQuery) -> Samples:
    given = {**query._asdict(), "layout": part.options.layout}
    roles = propose(SAMPLE_ROLES, Roles(part.columns, part.layout, bool(part.raw.header), given))
    kept, filter_notes = chosen_rows(part.columns, clauses_of(query.where))
    notes = [*part.all_notes, *roles.notes, *filter_notes, *_counting_notes(roles)]
    members = _members(part, roles, kept, notes)
    values, weights = roles.every("column"), roles.one("weights")
    if not any(len(member.rows) for member in members.values()):
        formulas = " If it holds formulas, save the workbook from a spreadsheet program." if part.raw.sheets else ""
        raise InputError(f"The column {quoted(values[0].name)} has no usable values. Choose another column.{formulas}")

    def aligned(cells: Callable[[Member], Any]) -> dict[str, Floats]:
        return {name: cells(member)[member.rows] for name, member in members.items()}

    unit, origin = (_common([getattr(column, what) for column in values]) for what in ("unit", "origin"))
    options, subject = {**roles.options, "where": query.where, "beyond": query.beyond}, roles.one("subject")
    labels = _labels(subject) if subject else None
    if not roles.every("censored"):  # False would also leave out cells such as <0.5.
        options["censored"] = query.censored
    return Samples(
        values=aligned(lambda member: member.values.values),
        weights=aligned(lambda member: weights.values) if weights else None,
        counts=aligned(lambda member: member.counts and member.counts.values) if roles.every("counts") else None,
        censored=aligned(lambda member: member.sides) if _has_limits(roles) else None,
        label=(values[0] if len(values) == 1 else replace(values[0], name="value", unit=unit)).title,
        unit=unit,
        origin=origin,
        notes=tuple(dict.fromkeys(notes)),
        choices=tuple(roles.choices),
        options=options,
        subjects=None if labels is None else aligned(lambda member: labels),
        _seem_serial=query.serial is None and _seem_serial(roles, list(members.values())),
    )


def _labels(subject: Column) -> NDArray[Any]:
    """Each row's subject. Plain numbers stay numbers, which is quicker than spelling them."""
    is_plain = subject.is_numeric and not subject.codes.any() and np.isfinite(subject.values).all()
    return subject.values if is_plain else subject.texts


def _seem_serial(roles: Roles, members: Sequence[Member]) -> bool:
    """Subjects with several rows each allow for any order within them, and a tally has none."""
    subject = roles.one("subject")
    if roles.every("counts") or (
        subject and any(repeats(subject.take(own.rows[:PROBED]).levels()[1].astype(np.float64)) for own in members)
    ):
        return False
    samples = ((member.values.values[member.rows[:PROBED]], member.rows[:PROBED]) for member in members)
    return resemble_neighbours(samples, roles.free)


def _common(words: Sequence[str]) -> str:
    """The word, if all are the same."""
    return words[0] if len(set(words)) == 1 else ""


def _members(part: Arrangement, roles: Roles, kept: Mask, notes: list[Note]) -> dict[str, Member]:
    """A sample for each column of values or of counts, in each group. Adds to `notes` what was left out."""
    values, counts, group = roles.every("column"), roles.every("counts"), roles.one("group")
    if len(roles.every("weights")) > 1 or (len(counts) > 1 and len(values) > 1):
        raise InputError("Give one column of weights, and several columns of counts only for one of values.")
    members, lost = {}, []
    for original in values:
        column, sides = _with_limits(original, roles, notes) if _has_limits(roles) else (original, None)
        filled = np.arange(len(kept)) < column.filled_length if part.layout == "groups" else True
        lost += column.omissions(part.lines, kept & filled)
        notes += time_notes(column)
        for count in list[Column | None](counts) or [None]:
            usable = kept & np.isfinite(column.values)
            for factor in filter(None, (roles.one("weights"), count)):
                lost += factor.omissions(part.lines, usable)
                usable &= np.isfinite(factor.values)
            if subject := roles.one("subject"):
                unnamed = usable & (subject.codes == EMPTY if subject.is_numeric else subject.levels()[1] < 0)
                lost += omitted(f"no {quoted(subject.name)}", part.lines[unnamed], caution=True)
                usable &= ~unnamed
            name = count.name if count and len(counts) > 1 else column.name
            if not group:
                members[name] = Member(np.flatnonzero(usable), column, count, sides)
                continue
            for level, rows in groups_of(group, part.lines, usable, kept, notes).items():
                key = name_of((name, level)) if len(values) > 1 or len(counts) > 1 else level
                members[key] = Member(rows, column, count, sides)
    notes += told(lost)
    return members


def groups_of(column: Column, lines: Indices, usable: Mask, kept: Mask, notes: list[Note]) -> dict[str, Indices]:
    """The usable rows of each group that the filter `kept`. Adds to `notes` the rows that have no group."""
    names, places = column.levels()
    present = np.bincount(places[kept & (places >= 0)], minlength=len(names)) > 0
    if not 0 < present.sum() <= MAX_GROUPS:
        raise InputError(
            f"The column {quoted(column.name)} has {present.sum():,} different values, and 1 to {MAX_GROUPS:,} can be "
            "groups. Choose another column."
        )
    lost = lines[usable & (places < 0)]
    notes += spelling_notes(column)
    notes += told(omitted(f"no {quoted(column.name)}", lost, caution=len(lost) >= MANY * len(lines)))
    rows = rows_by_level(np.where(usable, places, -1), len(names))
    return {names[place]: rows[place] for place in np.flatnonzero(present)}


def _has_limits(roles: Roles) -> bool:
    in_cells = roles.given.get("censored") is not False and any(column.limits for column in roles.every("column"))
    return in_cells or bool(roles.every("censored"))


def _with_limits(column: Column, roles: Roles, notes: list[Note]) -> tuple[Column, Floats]:
    """The column with its limits as values, and each row's side. Adds to `notes` what was done."""
    whole, sides = column.with_limits()
    for word in [column.words[code] for code in column.limits if UNSTATED_LIMIT.fullmatch(column.words[code])][:1]:
        text = f"{quoted(word)} states no limit, so it was taken as below the least measured value."
        notes.append(Note("censored", text, action="Leave these out", remedy={"censored": False}, paper=text))
    if marks := roles.one("censored"):
        text = f"Values that {quoted(marks.name)} marks are detection limits."
        notes.append(Note("censored", text, action="Ignore the marks", remedy={"censored": False}))
        sides = np.where(sides, sides, sides_of(marks, roles.given.get("beyond")))
    return whole, sides


def _counting_notes(roles: Roles) -> list[Note]:
    if not (counts := roles.every("counts")):
        return []
    which = quoted(counts[0].name) if len(counts) == 1 else "each group's column"
    text, paper = (
        f"Each value is repeated as often as {which} says.",
        f"Each value was counted as often as {which} said.",
    )
    return [Note("roles", text, paper=paper).offering("Count each row once", {"counts": False})]


def _of_files(parts: Sequence[Arrangement], results: Sequence[Samples], options: Mapping[str, object]) -> Samples:
    def companions(member: str, usual: float) -> dict[str, Floats] | None:
        """The weights, counts or limits of all files, if any has some."""
        found = [getattr(result, member) for result in results]
        plain = [{name: np.full(len(own), usual) for name, own in result.values.items()} for result in results]
        return by_file(parts, [own or other for own, other in zip(found, plain, strict=True)]) if any(found) else None

    notes = notes_by_file(parts, (result.notes for result in results))
    if len(units := {result.unit for result in results if result.unit}) > 1:
        text = f"The files have different units ({', '.join(sorted(units))}), and nothing was converted."
        notes.append(Note("unit", text, weight="caution"))
    label = _common([result.label for result in results])
    return Samples(
        values=by_file(parts, [result.values for result in results]),
        weights=companions("weights", 1.0),
        counts=companions("counts", 1.0),
        censored=companions("censored", 0.0),
        label=label or "value",
        unit=label and results[0].unit,
        origin=label and results[0].origin,
        notes=tuple(notes),
        choices=results[0].choices,
        options=shared_options([result.options for result in results], options),
        subjects=_subjects_of_files(parts, results),
        _seem_serial=any(result._seem_serial for result in results),
    )


def _subjects_of_files(parts: Sequence[Arrangement], results: Sequence[Samples]) -> dict[str, NDArray[Any]] | None:
    """A label means the same subject in every file. In a file that has none, each row is a subject of its own."""
    if not any(result.subjects for result in results):
        return None

    def own_rows(part: Arrangement, result: Samples) -> dict[str, NDArray[Any]]:
        return {
            name: np.array([name_of((part.name, name, row)) for row in range(values.size)], object)
            for name, values in result.values.items()
        }

    return by_file(
        parts, [result.subjects or own_rows(part, result) for part, result in zip(parts, results, strict=True)]
    )

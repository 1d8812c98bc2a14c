"""Where onsets come from: a column, a variable, another file or a list; and the conditions that they carry."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.checks import as_column
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import quoted, told
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.raw_table import EMPTY
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import column_layout, is_top_aligned
from kde_core.reading.select.columns import Name, default_columns, find, groups_of, numeric, optional, unpadded
from kde_core.reading.select.event_columns import time_columns
from kde_core.reading.select.events import TrialQuery, condition_name, repeating


@dataclass(frozen=True)
class Onsets:
    """A `column` of onsets on their `lines`, with the columns that describe them. `option` names them again.

    With `by_row`, each row of events holds the onset of its own trial. Otherwise the onsets are a list of their own.
    """

    column: Column
    option: object
    lines: Indices
    labels: Sequence[Column] = ()
    by_row: bool = False
    notes: Sequence[Note] = field(default_factory=list)

    @property
    def times(self) -> Floats:
        return self.column.values

    def label(self, group: Name) -> Column | None:
        """The column of conditions that `group` names or leaves to be guessed, if it is among the onsets' own."""
        if group is None:
            return repeating([c for c in self.labels if not c.is_numeric or roles.GROUP.fullmatch(c.stem)])
        with suppress(InputError):
            return None if str(group).isdecimal() else optional(self.labels, group)
        return None

    def groups(self, label: Column | None) -> tuple[dict[str, Indices], list[Note]]:
        """The usable onsets of each condition, and notes on the others."""
        usable = np.isfinite(self.times)
        notes = [*self.notes, *told(self.column.omissions(self.lines))]
        if not usable.any():
            raise InputError("The onsets must be one or more finite times. Choose other onsets.")
        if not label:
            return {"": np.flatnonzero(usable)}, notes
        groups, lost = groups_of(label, self.lines, usable)
        return {condition_name(label, name): rows for name, rows in groups.items() if len(rows)}, notes + lost


def onset_file(parts: Sequence[Arrangement], name: Any) -> Arrangement | None:
    """The one of several files that `name` names, or in which alone it names a column. None asks for a guess."""

    def fits(part: Arrangement) -> bool:
        stem = PurePath(part.name).stem
        if name is not None:
            return name in (part.name, stem) or any(column.name == name for column in part.columns)
        found = roles.measured(part.columns)
        stems = [stem.casefold().replace("_", " ").replace("-", " "), *(column.stem for column in found[:1])]
        named = any(map(roles.ONSET.fullmatch, stems)) and not any("spike" in column.stem for column in found)
        return named or _is_beside_spikes(part, parts)

    found = list(filter(fits, parts)) if len(parts) > 1 and (name is None or isinstance(name, str)) else []
    return found[0] if len(found) == 1 else None


def _is_beside_spikes(part: Arrangement, parts: Sequence[Arrangement]) -> bool:
    """Whether a file is named as events are, and all the others plainly hold spikes."""

    def has_spikes(other: Arrangement) -> bool:
        names = [other.name, *(column.name for column in other.columns)]
        return any("spike" in name.casefold() for name in names) or roles.count_units(other.columns) > 0

    others = (other for other in parts if other is not part)
    return bool(roles.EVENT_FILE.match(part.name)) and not has_spikes(part) and all(map(has_spikes, others))


def file_onsets(part: Arrangement, name: str | None) -> Onsets:
    """The onsets in a file of their own."""
    named = next((column for column in part.columns if column.name == name), None)
    column = named or roles.named_like(roles.ONSET, part.columns) or default_columns(part.columns, ())[0]
    labels = [other for other in part.columns if other is not column]
    notes = [note.translated(lambda remedy: {}).about(part.name) for note in part.all_notes]
    return Onsets(numeric(column), column.name if named else part.name, part.lines, labels, notes=notes)


def _variables(part: Arrangement, length: int | None = None) -> list[Column]:
    """The file's vectors that are not among its columns."""
    names = {column.name for column in part.columns}
    return [each for each in part.variables(length) if each.name not in names]


def possible_onsets(part: Arrangement) -> list[Column]:
    """The columns that could hold onsets, and the variables whose values hardly repeat."""
    columns = [column for column in part.columns if len(part.columns) > 1 and column.kind != "category"]
    variables = [each for each in _variables(part, len(part.matrix) or None) if each.is_numeric]
    varied = [each for each in variables if len(distinct_values(each.values)) > max(2, len(each.values) / 2)]
    return [column for column in (*columns, *varied) if column.is_numeric]


def onset_hint(part: Arrangement) -> list[Note]:
    """An offer to cut at a variable that is named as onsets are."""
    found = roles.named_like(roles.ONSET, [each for each in part.variables() if each.is_numeric])
    text = f"{quoted(found.name)} could hold the onsets of trials." if found else ""
    return [Note("onsets", text, action="Cut at these onsets", remedy={"onsets": found.name})] if found else []


def own_onsets(part: Arrangement, query: TrialQuery) -> tuple[Onsets | None, Arrangement]:
    """The onsets that are given or that stand in the file, and the file without a list of them."""
    wanted = query.onsets
    if wanted is not None and not isinstance(wanted, str | bool):
        times = as_column(np.ravel(wanted), "the onsets")
        if not np.isfinite(times).all():
            raise InputError("The onsets must be one or more finite times. Remove missing ones.")
        return Onsets(vector_column("onsets", times), times.tolist(), np.arange(len(times)) + 1), part
    column = _guessed(part, query) if wanted is None else None
    if wanted:
        column = numeric(find([*part.columns, *_variables(part)], wanted))
    if not column:
        return None, part
    if column not in part.columns:
        labels = [each for each in part.variables(len(column.values)) if each.name != column.name]
        return Onsets(column, column.name, np.arange(len(column.values)) + 1, labels), part
    source = time_columns(part, query, column)[0]
    if source is column:
        raise InputError("The onsets and the event times are the same column. Choose another for one of them.")
    trials = optional(part.columns, query.trial, roles.named_like(roles.TRIAL, part.columns))
    if _is_by_row(column, source, trials):
        return Onsets(column, column.name, part.lines, by_row=True), part
    return _listed_apart(part, column, source)


def _guessed(part: Arrangement, query: TrialQuery) -> Column | None:
    found = roles.named_like(roles.ONSET, [column for column in part.columns if column.is_numeric])
    others = [column for column in part.columns if column.kind in ("number", "time") and column is not found]
    return found if found and others and query.period is None and query.column != found.name else None


def _is_by_row(onset: Column, source: Column, trials: Column | None) -> bool:
    """Whether onsets are tied to the events beside them: they repeat, or a column of trials runs beside both."""
    has_onset, has_time = np.isfinite(onset.values), np.isfinite(source.values)
    repeats = bool((onset.values[1:] == onset.values[:-1]).any())
    if not trials:
        return repeats and bool(has_onset[has_time].all())
    two_lists = is_top_aligned(np.column_stack([has_onset, has_time])) and (has_onset != has_time).any()
    return repeats or not two_lists


def _listed_apart(part: Arrangement, onset: Column, source: Column) -> tuple[Onsets, Arrangement]:
    """Columns that end where the onsets do describe them, and the others describe the events."""
    own, events = onset.codes != EMPTY, source.codes != EMPTY

    def describes_onsets(column: Column) -> bool:
        filled = column.codes != EMPTY
        neurons = roles.NEURON.fullmatch(column.stem) or roles.ONE_NEURON.fullmatch(column.stem)
        return not neurons and bool(np.sum(filled != own) <= np.sum(filled != events))

    labels = [column for column in part.columns if column not in (onset, source) and describes_onsets(column)]
    rest = tuple(column for column in part.columns if column not in (onset, *labels))
    length = int(np.count_nonzero(unpadded(onset)))
    beside = _variables(part, length)
    onsets = Onsets(onset.head(length), onset.name, part.lines[:length], [*(c.head(length) for c in labels), *beside])
    return onsets, replace(part, columns=rest, layout=column_layout(rest))

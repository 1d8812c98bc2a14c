"""Rows of features with their labels, for joint densities and the classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, Indices
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import line_list, listed, told
from kde_core.reading.cells.columns import MANY, Column
from kde_core.reading.cells.detection import unused_marks
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import MOST_DEFAULT_GROUPS
from kde_core.reading.select.classes import class_column, feature_columns
from kde_core.reading.select.columns import (
    Name,
    could_group,
    default_columns,
    named_columns,
    numeric,
    option_for,
    optional,
    spelling_notes,
)
from kde_core.reading.select.files import file_names, from_each, notes_by_file, shared_options


@dataclass(frozen=True, eq=False)
class Rows(Frozen):
    """Finite `points` of shape (n, d) from the columns `names`, and for each row its line number.

    `labels` ("" for an unlabelled row) come from the column `label`; `index` holds row names. `options` are the
    keywords of `Table.rows` that give this result again.
    """

    points: Floats
    names: tuple[str, ...]
    labels: NDArray[Any] | None
    label: str
    weights: Floats | None
    lines: Indices
    index: NDArray[Any] | None
    notes: tuple[Note, ...]
    options: Mapping[str, object]


def take_rows(
    parts: Sequence[Arrangement],
    names: Sequence[Name] | None,
    label: Name,
    weights: Name,
    count: int | None,
    incomplete: bool,
) -> Rows:
    """See `Table.rows`."""
    first = _rows(parts[0], names, label, weights, count, incomplete)
    if len(parts) == 1:
        return first
    names = names or (first.names if parts[0].raw.header else None)
    return _of_files(parts, from_each(parts, lambda part: _rows(part, names, label, weights, count, incomplete)), label)


def _rows(
    part: Arrangement, names: Sequence[Name] | None, label: Name, weights: Name, count: int | None, incomplete: bool
) -> Rows:
    columns, lines = part.columns, part.lines
    if not columns:
        raise InputError("A spike matrix has no feature columns. Choose the layout with a variable per column.")
    chosen = named_columns(columns, names)
    weight = optional(columns, weights)
    labels = optional(columns, label, _label(columns, [*chosen, weight], count) if label is None else None)
    if not chosen:
        chosen = _features(columns, (labels, weight), count)
    if count and len(chosen) < count:
        have = listed([column.name for column in chosen])
        doubt = next((note for note in part.notes if note.kind == "dialect"), None)
        remedy = f"{doubt} Choose the separator." if doubt else "Give one row for each point."
        raise InputError(f"This needs {count} columns of numbers, and there is only {have}. {remedy}")
    if labels in chosen:
        raise InputError(f"{listed([labels.name])} cannot be both the label and a feature. Choose another label.")
    used = [*chosen, *([numeric(weight)] if weight else [])]
    usable = np.logical_and.reduce([np.isfinite(column.values) for column in used])
    if not usable.any():
        raise InputError(
            f"No row has a number in each of {listed([column.name for column in used])}. Choose other columns."
        )
    if incomplete and labels:
        usable |= labels.levels()[1] < 0
    notes = [
        *part.all_notes,
        *told(lost for column in used for lost in column.omissions(lines)),
        *unused_marks(columns, [*chosen, *([labels] if labels and not count else [])], offer=False),
    ]
    if len(used) > 1 and not usable.all():
        share = f"{np.count_nonzero(usable):,} of {len(usable):,}"
        note = Note(
            "left-out",
            f"Only complete rows are used: {share}.",
            weight="caution" if np.mean(~usable) >= MANY else "remark",
            paper=f"Only complete rows were used ({share}).",
        )
        notes.append(note)
    if labels and len(unlabelled := lines[~usable & (labels.levels()[1] < 0)]) and not count:
        text = f"Rows without a label need every feature to be classified: fill in {line_list(unlabelled)}"
        notes.append(Note("left-out", f"{text}, or choose only the features that are there."))
    if labels:
        notes += spelling_notes(labels, labels.levels()[0])
    index = next((column for column in columns if column.kind == "index" and column not in used), None)
    points = np.column_stack([column.values[usable] for column in chosen])
    return Rows(
        np.where(np.isinf(points), np.nan, points) if incomplete else points,
        tuple(column.name for column in chosen),
        _texts(labels)[usable] if labels else None,
        labels.name if labels else "",
        weight.values[usable] if weight else None,
        lines[usable],
        _texts(index)[usable] if index else None,
        tuple(notes),
        {
            "columns": [column.name for column in chosen],
            "label": option_for(labels),
            "weights": option_for(weight),
        },
    )


def _features(columns: Sequence[Column], used: Sequence[Column | None], count: int | None) -> list[Column]:
    """The first `count` measured columns, or else all that describe a row."""
    found = default_columns(columns, used)
    if not count:
        return feature_columns([column for column in columns if column not in used]) or found
    spare = [column for column in columns if column.kind in ("time", "category") and column not in (*found, *used)]
    return [*roles.without_keys(found, count), *spare][:count]


def _label(columns: Sequence[Column], used: Sequence[Column | None], count: int | None) -> Column | None:
    """Without a `count` of features, the class to predict. Else group names, text, or a last column of a few codes."""
    free = [column for column in columns if column not in used]
    if not count and (found := class_column(free, feature_columns(columns))):
        return found
    found = roles.grouping(columns, MOST_DEFAULT_GROUPS, besides=used)
    texts = (column for column in free if column.kind == "label" and 2 <= len(column.words) - 2 <= MOST_DEFAULT_GROUPS)
    spare = len(roles.measured(columns[:-1])) >= (count or 1)
    coded = could_group([column for column in columns[-1:] if column in free and column.is_numeric and spare])
    few = (column for column in coded if 2 <= len(column.levels()[0]) <= 12 and np.nanmax(column.values) < 1000)
    return found or next(texts, None) or next(few, None)


def _texts(column: Column) -> NDArray[Any]:
    names, positions = column.levels()
    return np.array([*names, ""], dtype=object)[positions]


def _of_files(parts: Sequence[Arrangement], results: Sequence[Rows], label: Name) -> Rows:
    """The files' rows in turn, labelled by file unless each has labels of its own."""
    if len({result.points.shape[1] for result in results}) > 1:
        raise InputError("The files have different numbers of columns. Name the columns to use.")
    own = [result.labels for result in results if result.labels is not None]
    files = np.repeat(np.array(file_names(parts), dtype=object), [len(result.points) for result in results])
    by_file = len(own) < len(results) or len(set(np.concatenate(own))) < 2
    weights = [result.weights for result in results if result.weights is not None]
    return replace(
        results[0],
        points=np.concatenate([result.points for result in results]),
        labels=files if by_file else np.concatenate(own),
        label="file" if by_file else results[0].label,
        weights=np.concatenate(weights) if weights else None,
        lines=np.concatenate([result.lines for result in results]),
        index=None,
        notes=tuple(notes_by_file(parts, (result.notes for result in results))),
        options=shared_options([result.options for result in results], {"label": label}),
    )

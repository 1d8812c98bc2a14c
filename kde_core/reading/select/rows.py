"""Rows of features with their labels, for joint densities and the classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, Indices
from kde_core.errors import InputError
from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import Choice, line_list, listed, quoted, told
from kde_core.reading.cells.columns import MANY, Column
from kde_core.reading.cells.lookup import Name, Names, lookup, spelling_notes
from kde_core.reading.cells.raw_table import Mask
from kde_core.reading.cells.where import Where, chosen_rows, clauses_of
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.roles.assignment import Roles, propose
from kde_core.reading.roles.limits import marked_words
from kde_core.reading.roles.points import point_roles, unknown_labels
from kde_core.reading.roles.times import time_notes
from kde_core.reading.select.files import file_names, filters_by_file, from_each, notes_by_file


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
    choices: tuple[Choice, ...]
    options: Mapping[str, object]


class RowQuery(NamedTuple):
    """The keywords of `Table.rows`."""

    columns: Sequence[Name] | None = None
    label: Names = None
    weights: Name = None
    count: int | None = None  # type: ignore[assignment]
    incomplete: bool = False
    unknown: bool | None = None
    where: Where = None


def take_rows(parts: Sequence[Arrangement], query: RowQuery) -> Rows:
    """The rows of one file, or those of several in turn."""
    if len(parts) == 1:
        return _of_file(parts[0], query)
    filters, notes = filters_by_file(parts, query.where, incomplete=query.incomplete)
    parts = [part for part in parts if part.name in filters]
    # A file of rows to predict lacks the column of classes, so the widest file says what the columns mean.
    widest = max(parts, key=lambda part: len(part.columns))
    first = _of_file(widest, query._replace(where=filters[widest.name]))
    shared = query._replace(columns=first.names if widest.raw.header else query.columns)
    label = first.options["label"] if query.incomplete else None

    def of_file(part: Arrangement) -> Rows:
        lacks_label = isinstance(label, str) and not lookup(part.columns, label)
        own = shared._replace(where=filters[part.name], label=False if lacks_label else shared.label)
        return first if part is widest else _of_file(part, own)

    rows = _of_files(parts, from_each(parts, of_file), first, query)
    return replace(rows, notes=(*notes, *rows.notes), options={**rows.options, "where": query.where})


def _of_file(part: Arrangement, query: RowQuery) -> Rows:
    if not part.columns:
        raise InputError("A spike matrix has no feature columns. Choose the layout with a variable per column.")
    given = query._replace(columns=query.columns or None)._asdict()
    roles = propose(point_roles(query.count), Roles(part.columns, part.layout, bool(part.raw.header), given))
    features, label, weights = _checked_features(part, roles, query), roles.one("label"), roles.one("weights")
    used = [*features, *filter(None, [weights])]
    kept, filter_notes = chosen_rows(part.columns, clauses_of(query.where))
    usable = np.logical_and.reduce([kept, *(np.isfinite(column.values) for column in used)])
    if not usable.any():
        raise InputError(f"No row has a number in each of {listed([c.name for c in used])}. Choose other columns.")
    labels, label_notes = _labels(label, query) if label else (None, [])
    if labels is not None and query.incomplete:
        usable |= kept & (labels == "")
    notes = [*part.all_notes, *filter_notes, *label_notes, *_unused_notes(roles, query)]
    notes += told(lost for column in used for lost in column.omissions(part.lines, kept))
    notes += [note for column in features for note in time_notes(column)]
    notes += _incomplete_notes(usable[kept]) if len(used) > 1 else []
    if labels is not None and not query.count and len(lost := part.lines[kept & ~usable & (labels == "")]):
        text = f"Rows without a label need every feature to be classified: fill in {line_list(lost)}"
        notes.append(Note("left-out", f"{text}, or choose only the features that are there."))
    index = next((column for column in roles.free if column.kind == "index"), None)
    points = np.column_stack([column.values[usable] for column in features])
    return Rows(
        points=np.where(np.isinf(points), np.nan, points) if query.incomplete else points,
        names=tuple(column.name for column in features),
        labels=None if labels is None else labels[usable],
        label=label.name if label else "",
        weights=weights.values[usable] if weights else None,
        lines=part.lines[usable],
        index=index.texts[usable] if index else None,
        notes=tuple(notes),
        choices=tuple(roles.choices),
        options={
            **roles.options,
            "columns": [column.name for column in features],
            "unknown": query.unknown,
            "where": query.where,
        },
    )


def _checked_features(part: Arrangement, roles: Roles, query: RowQuery) -> list[Column]:
    """A label is no feature. A classifier does without it, since the page keeps the ticks when the class changes."""
    chosen, labels = roles.every("columns"), roles.every("label")
    features = [column for column in chosen if column not in labels]
    if len(features) < len(chosen) and not (query.incomplete and features):
        raise InputError(f"{quoted(labels[0].name)} cannot be both the label and a feature. Choose other columns.")
    if query.count and len(features) < query.count:
        doubt = next((note for note in part.notes if note.kind == "dialect"), None)
        advice = f"{doubt} Choose the separator." if doubt else "Give one row for each point."
        have = listed([column.name for column in features])
        raise InputError(f"This needs {query.count} columns of numbers, and there is only {have}. {advice}")
    return features


def _labels(label: Column, query: RowQuery) -> tuple[NDArray[Any], list[Note]]:
    """Each row's label. For a classifier, one such as “unknown” may stand for none."""
    labels, notes = label.texts, spelling_notes(label)
    unknown = unknown_labels(label) if query.incomplete and query.unknown is not False else []
    if unknown and query.unknown is None:
        answers = {"Rows to predict": {"unknown": True}, "A class of its own": {"unknown": False}}
        notes.append(Question("roles", f"What does {listed(unknown)} mean in {quoted(label.name)}?", answers))
    return np.where(np.isin(labels, unknown), "", labels) if unknown else labels, notes


def _unused_notes(roles: Roles, query: RowQuery) -> list[Note]:
    """Say which columns could have mattered, and were not used."""
    notes = []
    for column in roles.free:
        if marked_words(column) is not None:
            text = f"{quoted(column.name)} may mark values that are only limits; they were taken as measured."
            notes.append(Note("censored", text, weight="caution"))
    texts = [column.name for column in roles.free if column.kind == "label"]
    if texts and not query.count and not query.columns:
        notes.append(Note("left-out", f"Features must be numbers, so the text in {listed(texts)} was not used."))
    return notes


def _incomplete_notes(usable: Mask) -> list[Note]:
    if usable.all():
        return []
    share = f"{np.count_nonzero(usable):,} of {len(usable):,}"
    text, paper = f"Only complete rows are used: {share}.", f"Only complete rows were used ({share})."
    return [Note("left-out", text, weight="caution" if np.mean(~usable) >= MANY else "remark", paper=paper)]


def _of_files(parts: Sequence[Arrangement], results: Sequence[Rows], first: Rows, query: RowQuery) -> Rows:
    """The files' rows in turn, labelled by file unless they have labels of their own."""
    if len({result.points.shape[1] for result in results}) > 1:
        raise InputError("The files have different numbers of columns. Name the columns to use.")
    sizes = [len(result.points) for result in results]
    own = [result.labels for result in results]
    labels = np.concatenate(
        [np.full(n, "", object) if each is None else each for each, n in zip(own, sizes, strict=True)]
    )
    is_labelled = len(set(labels) - {""}) > 1 and (query.incomplete or all(each is not None for each in own))
    notes = notes_by_file(parts, (result.notes for result in results))
    if query.incomplete and is_labelled and all(each is not None for each in own):
        text = "The labelled rows of all files were pooled, before some were held out."
        notes.append(Note("roles", text, weight="caution", paper=text))
    weights = [result.weights for result in results if result.weights is not None]
    return replace(
        first,
        points=np.concatenate([result.points for result in results]),
        labels=labels if is_labelled else np.repeat(np.array(file_names(parts), dtype=object), sizes),
        label=first.label if is_labelled else "file",
        weights=np.concatenate(weights) if weights else None,
        lines=np.concatenate([result.lines for result in results]),
        index=None,
        notes=tuple(notes),
        options={**first.options, "label": first.options["label"] if is_labelled else query.label},
    )

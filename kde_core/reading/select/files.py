"""What several files share: their groups side by side, their notes, and their options."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np

from kde_core.errors import InputError
from kde_core.groups import name_of
from kde_core.notes import Note, left_out
from kde_core.reading.cells.accounts import distinct_names, listed, quoted
from kde_core.reading.cells.lookup import find, lookup
from kde_core.reading.cells.where import Clause, Where, clauses_of
from kde_core.reading.layout.arrangement import Arrangement

Result = TypeVar("Result")
PerFile = Mapping[str, Mapping[str, Any]]
"""Options that hold for one file alone, by its name."""
FOR_ALL = frozenset(["subject", "unit", "event_unit", "events", "event_table", "neuron", "quality", "unknown", "where"])
"""A remedy with one of these options is for all files at once."""


def own_options(names: Sequence[str], per_file: PerFile | None, allowed: Collection[str]) -> PerFile:
    """The options that each file has for itself."""
    for name, options in (per_file or {}).items():
        if name not in names:
            raise InputError(f"There is no file {quoted(str(name))}. Choose one of {listed(names)}.")
        if unknown := [option for option in options if option not in allowed]:
            raise InputError(f"One file can have its own {', '.join(allowed)}; not {unknown[0]}.")
    return {name: (per_file or {}).get(name, {}) for name in names}


def filters_by_file(
    parts: Sequence[Arrangement], where: Where, *, incomplete: bool = False
) -> tuple[dict[str, list[Clause]], list[Note]]:
    """The clauses for each file in which some row meets them, and a note on the other files.

    A level need occur in only one file. If files may be `incomplete`, as one of rows to predict lacks the class, a
    file is not filtered by a column that only others have.
    """
    filters: dict[str, list[Clause]] = {part.name: [] for part in parts}
    kept = {part.name: np.ones(len(part.lines), np.bool_) for part in parts}
    for clause in clauses_of(where):
        having = [part for part in parts if lookup(part.columns, clause.name)]
        columns = {}
        for part in having if incomplete and having else parts:
            with file_named(part.name):
                columns[part.name] = find(part.columns, clause.name)
                kept[part.name] &= clause.met_by(columns[part.name])
            filters[part.name].append(replace(clause, is_checked=True))
        clause.check_levels(list(columns.values()))
    found = {name: own for name, own in filters.items() if not own or kept[name].any()}
    if not found:
        raise InputError("No row of any file meets the filter. Widen it.")
    empty = [part.name for part in parts if part.name not in found]
    return found, [left_out("left-out", f"{listed(empty)}, in which no row meets the filter")] if empty else []


def from_each(
    parts: Sequence[Arrangement], take: Callable[[Arrangement], Result], *, named: bool = False
) -> list[Result]:
    """A result from each file. An error names its file if there are several, or if all are to be `named`."""
    results = []
    for part in parts:
        with file_named(part.name if named or len(parts) > 1 else ""):
            results.append(take(part))
    return results


@contextmanager
def file_named(name: str) -> Iterator[None]:
    """Put the name of a file, if there is one, before any error in its data."""
    try:
        yield
    except InputError as error:
        raise (InputError(f"{name}: {error}") if name else error) from None


def file_names(parts: Sequence[Arrangement]) -> list[str]:
    """A group name for each file."""
    return distinct_names(PurePath(part.name).stem or part.name for part in parts)


def by_file(parts: Sequence[Arrangement], named: Sequence[Mapping[str, Result]]) -> dict[str, Result]:
    """The groups of all files, named after the file, and after the group too where a file has several."""
    return {
        file if len(groups) == 1 else name_of((file, name)): item
        for file, groups in zip(file_names(parts), named, strict=True)
        for name, item in groups.items()
    }


def notes_by_file(parts: Sequence[Arrangement], notes: Iterable[Iterable[Note]]) -> list[Note]:
    """The notes of each of several files, after its name. Their remedies change that file alone."""
    gathered = []
    for part, own in zip(parts, notes, strict=True):
        for note in own:
            is_for_all = any(FOR_ALL.intersection(remedy) for remedy in (note.remedy, *note.answers.values()))
            gathered.append(note if is_for_all else _for_file(part.name, note))
    return list(dict.fromkeys(gathered))


def _for_file(name: str, note: Note) -> Note:
    return note.translated(lambda options: {"per_file": {name: options}}).about(name)


def shared_options(resolved: Sequence[Mapping[str, object]], given: Mapping[str, object]) -> dict[str, object]:
    """The options on which all files agree; the others stay as they were given."""
    return {
        option: value if all(other.get(option) == value for other in resolved) else given.get(option)
        for option, value in resolved[0].items()
    }

"""What several files share: their groups side by side, their notes, and their options."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import TypeVar

from kde_core.errors import InputError
from kde_core.groups import name_of
from kde_core.notes import Note
from kde_core.reading.cells.accounts import distinct_names
from kde_core.reading.layout.arrangement import Arrangement

Result = TypeVar("Result")


def from_each(parts: Sequence[Arrangement], take: Callable[[Arrangement], Result]) -> list[Result]:
    """A result from each file; an error names its file."""
    results = []
    for part in parts:
        try:
            results.append(take(part))
        except InputError as error:
            raise InputError(f"{part.name}: {error}") from error
    return results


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
    """The notes of each of several files, after its name."""
    return [note.about(part.name) for part, own in zip(parts, notes, strict=True) for note in own]


def shared_options(resolved: Sequence[Mapping[str, object]], given: Mapping[str, object]) -> dict[str, object]:
    """The options on which all files agree; the others stay as they were given."""
    return {
        option: value if all(other.get(option) == value for other in resolved) else given.get(option)
        for option, value in resolved[0].items()
    }

"""Finding the columns that the user names, and joining several into one."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.groups import JOINER
from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.columns import Column, leveled_column
from kde_core.reading.cells.words import tidy
from kde_core.units import split_unit

Name = str | int | None
"""A header, a position from 1, False for no column, or None for a guess."""
Names = Name | Sequence[Name]


def each_of(option: Any) -> list[Any]:
    """An option that takes one thing or several, as a list. It is empty for None and False."""
    return list(option) if isinstance(option, list | tuple) else [option] if option else []


def lookup(columns: Sequence[Column], name: str) -> Column | None:
    """The column with this header; else with it in another case, or without its unit, or after a structure's name."""
    wanted = tidy(name)
    spellings = (
        lambda own: own == wanted,
        lambda own: own.casefold() == wanted.casefold(),
        lambda own: _letters(own) == (_letters(wanted) or wanted),
        lambda own: _letters(split_unit(own)[0]) == (_letters(wanted) or wanted),
        lambda own: wanted.endswith(f".{own}") or own.endswith(f".{wanted}"),
    )
    for is_it in spellings:
        found = [column for column in columns if is_it(column.name)]
        if len(found) == 1:
            return found[0]
    return None


def find(columns: Sequence[Column], name: Name) -> Column:
    """The column that `lookup` gives; else the one at this position; else the combination that “a: b” names."""
    wanted = tidy(str(name))
    if isinstance(name, str) and (found := lookup(columns, name)):
        return found
    if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    parts = [lookup(columns, part) for part in wanted.split(JOINER)]
    if len(parts) > 1 and all(parts):
        return joined([part for part in parts if part])
    names = listed([column.name for column in columns], 20)
    advice = f"Choose one of {names}." if names else "Leave it out."
    raise InputError(f"There is no column {quoted(wanted)}. {advice}")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def numeric(column: Column) -> Column:
    """The column, if it holds numbers."""
    if not column.is_numeric:
        example = quoted(next(filter(None, column.values), ""))
        raise InputError(f"The column {quoted(column.name)} holds text such as {example}. Choose a column of numbers.")
    return column


def joined(columns: Sequence[Column]) -> Column:
    """One column with a label for each combination that occurs. A row that lacks a part has none.

    >>> from kde_core.reading.cells.columns import vector_column
    >>> sex, dose = vector_column("sex", np.array(["f", "m", "f"])), vector_column("dose", np.array([2, 1, 1]))
    >>> joined([sex, dose]).values.tolist()
    ['f: 2', 'm: 1', 'f: 1']
    """
    if len(columns) == 1:
        return columns[0]
    names, places = columns[0].levels()
    for column in columns[1:]:
        own_names, own_places = column.levels()
        known = (places >= 0) & (own_places >= 0)
        pairs = places[known].astype(np.int64) * len(own_names) + own_places[known]
        places = np.full(len(known), -1, np.intp)
        present, places[known] = np.unique(pairs, return_inverse=True)
        firsts, seconds = np.divmod(present, max(len(own_names), 1))
        names = [names[first] + JOINER + own_names[second] for first, second in zip(firsts, seconds, strict=True)]
    column = leveled_column(JOINER.join(column.name for column in columns), names, places)
    column = replace(column, doubts=tuple(doubt for part in columns for doubt in part.doubts))
    vars(column)["_levels"] = names, places  # In the order of the parts, and not that of the rows.
    return column


def spelling_notes(column: Column) -> list[Note]:
    """The doubts about the labels, and a note if two differ only in case, width, a final stop or final zeros."""
    seen: dict[str, str] = {}
    for name in column.levels()[0]:
        plain = unicodedata.normalize("NFKC", name).casefold()
        other = seen.setdefault(re.sub(r"^(\d+\.\d*?)0+$", r"\1", plain).rstrip("."), name)
        if other != name:
            pair = f"{quoted(other)} and {quoted(name)}"
            text = f"{pair} in {quoted(column.name)} were kept apart. If they are one group, spell them alike."
            return [*column.doubts, Note("roles", text, weight="caution")]
    return list(column.doubts)

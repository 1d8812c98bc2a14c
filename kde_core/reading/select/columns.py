"""Finding the columns that the user names, splitting rows by them, and offering the others."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from kde_core.arrays import Indices, distinct_values
from kde_core.errors import InputError
from kde_core.groups import split_rows
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, listed, omitted, quoted, told
from kde_core.reading.cells.columns import MANY, Column
from kde_core.reading.cells.raw_table import EMPTY, Mask
from kde_core.reading.cells.words import tidy
from kde_core.reading.limits import MAX_GROUPS
from kde_core.units import split_unit

Name = str | int | None
"""A header, a position from 1, False for no column, or None for a guess."""


def find(columns: Sequence[Column], name: Name) -> Column:
    """The column with this header; else with it in another case or without its unit; else at this position."""
    wanted = tidy(str(name))
    if isinstance(name, str):
        for spelling in (str, str.casefold, _letters):
            found = [column for column in columns if spelling(column.name) == (spelling(wanted) or wanted)]
            if len(found) == 1:
                return found[0]
        found = [column for column in columns if _letters(split_unit(column.name)[0]) == _letters(wanted)]
        if len(found) == 1:
            return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    names = listed([column.name for column in columns], 20)
    raise InputError(
        f"There is no column {quoted(wanted)}. " + (f"Choose one of {names}." if names else "Leave it out.")
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def optional(columns: Sequence[Column], name: Name, guess: Column | None = None) -> Column | None:
    """The named column, none for False or "", and the guess for None."""
    return guess if name is None else None if name is False or name == "" else find(columns, name)


def by_name(columns: Sequence[Column], name: Any) -> Any:
    """A position as the name of its column, which stays right when other columns are taken away."""
    if isinstance(name, list | tuple):
        return [by_name(columns, each) for each in name]
    return find(columns, name).name if str(name).isdecimal() else name


def check_honoured(query: Any, used: Mapping[str, object], keywords: Iterable[str]) -> None:
    """Refuse a keyword that was given, and of which the layout made no use."""
    for keyword in keywords:
        if (value := getattr(query, keyword)) is not None and value is not False and keyword not in used:
            raise InputError(
                f"The option {keyword}, {quoted(str(value))}, has no meaning in the layout of these data. "
                "Leave it out, or choose another layout."
            )


def numeric(column: Column) -> Column:
    if not column.is_numeric:
        example = next(filter(None, column.values), "")
        raise InputError(
            f"The column {quoted(column.name)} holds text such as {quoted(example)}. Choose a column of numbers."
        )
    return column


def named_columns(columns: Sequence[Column], names: Name | Sequence[Name]) -> list[Column]:
    """The numeric columns for one name or several."""
    several = [] if names is None or names is False else [names] if isinstance(names, str | int) else names
    return list(dict.fromkeys(numeric(find(columns, name)) for name in several))


def default_columns(columns: Sequence[Column], besides: Sequence[Column | None]) -> list[Column]:
    """The measured columns that serve no other purpose."""
    found = roles.measured([column for column in columns if column not in besides])
    if not found:
        names = listed([column.name for column in columns])
        raise InputError(f"No column looks like measured values, only like labels or row numbers. Name one of {names}.")
    return found


def unpadded(column: Column) -> Mask:
    """All rows but the empty cells below the end of a short column."""
    filled = column.codes != EMPTY
    return np.arange(len(filled)) < (len(filled) - filled[::-1].argmax() if filled.any() else 0)


def groups_of(column: Column, lines: Indices, usable: Mask) -> tuple[dict[str, Indices], list[Note]]:
    """The usable rows of each group, and notes on rows without a group and on names that differ only in spelling."""
    names, positions = column.levels()
    if not 0 < len(names) <= MAX_GROUPS:
        raise InputError(
            f"The column {quoted(column.name)} has {len(names):,} different values, and 1 to {MAX_GROUPS:,} can be "
            "groups. Choose another column."
        )
    groups = {name: rows for (name,), rows in split_rows((names, np.where(usable, positions, -1))).items()}
    notes = spelling_notes(column, names)
    if len(lost := lines[usable & (positions < 0)]):
        notes += told(omitted(f"no {quoted(column.name)}", lost, caution=len(lost) >= MANY * len(lines)))
    return groups, notes


def spelling_notes(column: Column, names: Sequence[str]) -> list[Note]:
    """A note if two labels differ only in case, width or a final stop."""
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name:
            pair = f"{quoted(other)} and {quoted(name)}"
            return [
                Note(
                    "spelling",
                    f"{pair} in {quoted(column.name)} were kept apart. If they are one group, spell them alike.",
                    weight="caution",
                )
            ]
    return []


def choice(
    option: str, label: str, chosen: Column | None, offered: Iterable[Column], *, none: str = ""
) -> list[Choice]:
    """A control for picking a column, unless there is nothing to pick."""
    names = dict.fromkeys([*(column.name for column in offered), *([chosen.name] if chosen else [])])
    alternatives = (*([(False, none)] if none else []), *((name, name) for name in names))
    return [Choice(option, label, option_for(chosen), alternatives)] if len(alternatives) > 1 else []


def option_for(column: Column | None) -> str | bool:
    return column.name if column else False


def could_group(columns: Sequence[Column]) -> list[Column]:
    """The columns worth offering as groups."""

    def repeats(column: Column) -> bool:
        top = column.values[:300]
        return (
            column.kind == "number"
            and roles.is_whole(top)
            and len(distinct_values(top[~np.isnan(top)])) <= min(30, len(top) / 2)
        )

    return [column for column in columns if column.kind in ("label", "category") or repeats(column)]

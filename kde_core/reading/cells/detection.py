"""Detection limits: cells such as <0.5, and columns that mark the values beside them."""

import re
from collections.abc import Sequence

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.columns import Column, stem_of
from kde_core.reading.cells.words import UNSTATED_LIMIT

_SIGNS = {"<": -1.0, "<=": -1.0, "≤": -1.0, ">": 1.0, ">=": 1.0, "≥": 1.0, "=": 0.0}
_QUALIFIERS = {"u": -1.0, "uj": -1.0, "nd": -1.0, "j": 0.0}  # As laboratories write: undetected, and estimated.
_FLAGS = {"true": True, "false": False, "yes": True, "no": False, "y": True, "n": False, "1": True, "0": False}
_OF_MARKS = re.compile(
    r"(?P<of>.*?)\b(?:is )?(?:(?P<either>cens?|censored)|(?P<measured>detect(?:ed)?(?: flag)?)"
    r"|non ?detects?|not detected|below (?:lod|loq|dl|limit)|(?P<coded>qual(?:ifier)?s?|flag|remark))"
)


def _stem(column: Column) -> str:
    """The words of a name, also parted after capitals and digits, as in TCECen."""
    return stem_of(re.sub(r"(?<=[A-Z\d])(?=[A-Z][a-z])", " ", column.name))


def named_marks(columns: Sequence[Column]) -> dict[Column, re.Match[str]]:
    """The columns whose name and cells suit marks of detection limits, each with the parts of its name."""
    named = {column: match for column in columns if (match := _OF_MARKS.fullmatch(_stem(column)))}
    return {
        column: match
        for column, match in named.items()
        if (words := {word.casefold() for word in column.levels()[0]})
        and words <= (_SIGNS | _QUALIFIERS if match["coded"] else _FLAGS).keys()
    }


def mark_column(columns: Sequence[Column], chosen: Sequence[Column]) -> Column | None:
    """The marks of one column of values: by name, as PyreneCen or Qualifier; or a neighbour that holds only < and >."""
    if len(chosen) != 1:
        return None
    (values,), marks = chosen, named_marks(columns)
    alone = len(marks) == 1
    for column, name in sorted(marks.items(), key=lambda item: -len(item[1]["of"])):
        of = name["of"].strip()
        # A bare "censored" may be that of survival times, which are known to lie above.
        own = (
            f"{_stem(values)} ".startswith(f"{of} ")
            if of
            else alone and not name["either"] and _is_result(values, columns, column)
        )
        if own and column is not values:
            return column
    place = columns.index(values)
    beside = (*columns[max(place - 1, 0) : place], *(columns[-1:] if len(columns) == place + 2 else ()))
    signed = (c for c in beside if not c.is_numeric and {word for word in c.words[:10] if word} <= _SIGNS.keys())
    return next((column for column in signed if any(column.words)), None)


def _is_result(values: Column, columns: Sequence[Column], marks: Column) -> bool:
    """Whether the values are the only measured column, or the one next to the marks."""
    measured = [column for column in columns if column.kind == "number" and column is not marks]
    return measured == [values] or abs(columns.index(values) - columns.index(marks)) == 1


def unused_marks(columns: Sequence[Column], used: Sequence[Column], *, offer: bool) -> list[Note]:
    """A caution for each column that may mark some of the values in use as limits."""
    stems = [_stem(column) for column in used]
    return [
        Note(
            "censored",
            f"{quoted(column.name)} may mark values that are only limits; they were taken as measured.",
            weight="caution",
        ).offering("Take them as below their limit", {"censored": column.name} if offer else None)
        for column, name in named_marks(columns).items()
        if column not in used and any(stem.startswith(name["of"].strip()) for stem in stems)
    ]


def with_limits(
    chosen: Sequence[Column], marks: Column | None, notes: list[Note]
) -> tuple[list[Column], dict[str, Floats]]:
    """The columns with limits as values, and by name their sides if there are any. Adds to `notes` what was done."""
    if not marks and not any(column.limits for column in chosen):
        return list(chosen), {}
    marked, columns, sides = _sides(marks) if marks else 0.0, [], {}
    for column in chosen:
        whole, own = column.with_limits()
        columns.append(whole)
        sides[column.name] = np.where(own, own, marked)
    if unstated := [word for c in chosen for code in c.limits if UNSTATED_LIMIT.fullmatch(word := c.words[code])]:
        text = f"{quoted(unstated[0])} states no limit, so it was taken as below the least measured value."
        notes.append(Note("censored", text, action="Leave these out", remedy={"censored": False}, paper=text))
    if marks:
        text = f"Values that {quoted(marks.name)} marks are detection limits."
        notes.append(Note("censored", text, action="Ignore the marks", remedy={"censored": False}))
    return columns, sides


def _sides(marks: Column) -> Floats:
    names, positions = marks.levels()
    name = _OF_MARKS.fullmatch(_stem(marks))
    flags = {word: -float(flag != bool(name and name["measured"])) for word, flag in _FLAGS.items()}
    # 1 means above, as in the library, unless the column's name says that it flags non-detects.
    flagging = name and "-1" not in names and (name["of"] or not name["either"])
    meanings = _SIGNS | _QUALIFIERS | flags | ({} if flagging else {"-1": -1.0, "0": 0.0, "1": 1.0})
    if odd := [word for word in names if word.casefold() not in meanings]:
        raise InputError(
            f"The column {quoted(marks.name)} holds {quoted(odd[0])}. Marks of detection limits are <, U, TRUE or -1 "
            "for below the value, > or 1 for above it, and FALSE, 0 or nothing for a measured one."
        )
    return np.array([*(meanings[word.casefold()] for word in names), 0.0])[positions]

"""The column that marks the values beside it as detection limits, and what its marks mean."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_choice
from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.roles.assignment import Roles
from kde_core.vocabulary import ends_in, without_ending, words_of

BELOW, MEASURED, ABOVE = -1.0, 0.0, 1.0
SIDES = {"below": BELOW, "above": ABOVE}
_SIGNS = {"<": BELOW, "<=": BELOW, "≤": BELOW, ">": ABOVE, ">=": ABOVE, "≥": ABOVE, "=": MEASURED}
_QUALIFIERS = {"u": BELOW, "uj": BELOW, "nd": BELOW, "j": MEASURED}  # As laboratories write: undetected, estimated.
_FLAGS = {"true": True, "false": False, "yes": True, "no": False, "y": True, "n": False, "1": True, "0": False}


def marked_words(column: Column) -> tuple[str, ...] | None:
    """If the name and the cells suit marks of limits, the words that say whose they are, as “pyrene” in PyreneCen."""
    owner = without_ending(column.name, "censored", "detected", "undetected", "qualifier")
    if owner is None:
        return None
    is_coded = ends_in(column.name, "qualifier") and not ends_in(column.name, "detected")
    marks = {mark.casefold() for mark in column.levels()[0]}
    fits = marks and marks <= (_SIGNS | _QUALIFIERS if is_coded else _FLAGS).keys()
    return tuple(word for word in owner if word != "is") if fits else None


def limit_column(roles: Roles) -> list[Column]:
    """The marks of the values: a column named after them, or a neighbour that holds only < and >."""
    values = roles.every("column")
    named = {column: owner for column in roles.free if (owner := marked_words(column)) is not None}
    possible = [column for column, owner in named.items() if any(_is_named_after(each, owner) for each in values)]
    possible.sort(key=lambda column: -len(named[column]))
    if len(values) != 1:
        return []
    for column in possible:
        # A bare “censored” may be that of survival times, which are known to lie above.
        if named[column] or (len(named) == 1 and not ends_in(column.name, "censored") and _is_beside(roles, column)):
            return [column]
    if signs := _signs_beside(roles):
        return [signs]
    if possible:
        text = f"Does {quoted(possible[0].name)} mark values of {quoted(values[0].name)} that are only limits?"
        sides = {f"Yes, they lie {side} the limit": {"censored": possible[0].name, "beyond": side} for side in SIDES}
        roles.ask(text, {"No, all are measured": {"censored": False}, **sides})
    return []


def _is_named_after(values: Column, owner: tuple[str, ...]) -> bool:
    return words_of(values.name)[: len(owner)] == owner


def _is_beside(roles: Roles, marks: Column) -> bool:
    """Whether the values are the only measured column, or the one next to the marks."""
    columns, (values,) = roles.columns, roles.every("column")
    others = [column for column in columns if column.kind == "number" and column not in (marks, values)]
    return not others or abs(columns.index(values) - columns.index(marks)) == 1


def _signs_beside(roles: Roles) -> Column | None:
    """A column of < and > just before the values, or after them at the end of the row."""
    columns = roles.columns
    place = columns.index(roles.every("column")[0])
    before, after = columns[max(place - 1, 0) : place], columns[place + 1 :]
    for column in (*before, *(after if len(after) == 1 else ())):
        if not column.is_numeric and any(column.words) and set(filter(None, column.words[:10])) <= _SIGNS.keys():
            return column
    return None


def sides_of(marks: Column, beyond: str | None) -> Floats:
    """For each row, whether its true value lies below or above the one given, or was measured.

    Flags such as 1 and TRUE name no side. They mean the one given as `beyond`, if there is one.
    """
    names, places = marks.levels()
    owner = marked_words(marks)
    true_is_measured = ends_in(marks.name, "detected") and not ends_in(marks.name, "undetected")
    meanings = _SIGNS | _QUALIFIERS
    flagged = SIDES[as_choice(beyond, SIDES, "side")] if beyond else BELOW
    meanings |= {word: MEASURED if flag == true_is_measured else flagged for word, flag in _FLAGS.items()}
    # 1 means above, as in the library, unless the column's name says that it flags values below a limit.
    if owner is None or (not owner and ends_in(marks.name, "censored")):
        meanings |= {"-1": BELOW, "0": MEASURED, "1": flagged if beyond else ABOVE}
    if odd := [word for word in names if word.casefold() not in meanings]:
        raise InputError(
            f"The column {quoted(marks.name)} holds {quoted(odd[0])}. Marks of detection limits are <, U, TRUE or -1 "
            "for below the value, > or 1 for above it, and FALSE, 0 or nothing for a measured one."
        )
    return np.array([*(meanings[word.casefold()] for word in names), MEASURED])[places]

"""The row filter as the page shows it, and as a link holds it: by positions, without any name or level."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import find
from kde_core.reading.cells.where import COMPARISONS, Clause, clauses_of, rows_with
from kde_core.reading.roles.kinds import MOST_DEFAULT_GROUPS, could_group

MOST_COLUMNS = 200  # A longer list is of no use in a picker. Any column can still be named in a link or an argument.
COLUMN, LEVEL = "filter:", "level:"


def filter_field(columns: Sequence[Column], where: Sequence[str] | None) -> list[dict[str, Any]]:
    """For each column, the levels to tick or the ends of a range, and the clauses that they come from.

    `start` and a level's `token` are the pieces from which the page puts a clause together.
    """
    own: dict[str, list[Clause]] = {}
    for clause in clauses_of(where):
        with suppress(InputError):  # The page lists a clause that fits no column, so that it can be taken away.
            own.setdefault(find(columns, clause.name).name, []).append(clause)
    shown = [column for place, column in enumerate(columns) if place < MOST_COLUMNS or column.name in own]
    entries = [_entry(column, own.get(column.name, [])) for column in shown]
    return [entry for entry in entries if entry["levels"][1:] or entry["range"] or entry["clauses"]]


def _entry(column: Column, clauses: Sequence[Clause]) -> dict[str, Any]:
    has_levels = (could_group(column) or not column.is_numeric) and len(column.levels()[0]) <= MOST_DEFAULT_GROUPS
    names = column.levels()[0] if has_levels and not column.times else []
    ticked = [True] * len(names)
    with suppress(InputError):
        for clause in clauses if names else ():
            met = set(column.levels()[1][clause.met_by(column)].tolist())
            ticked = [tick and place in met for place, tick in enumerate(ticked)]
    tokens = [str(Clause("", "=", (name,)))[1:] for name in names]
    ends = [next((each.values[0] for each in clauses if each.sign[0] == sign), "") for sign in "><"]
    return {
        "name": column.name,
        "start": str(Clause(column.name, "", ())),
        "levels": [{"label": a, "token": b, "ticked": c} for a, b, c in zip(names, tokens, ticked, strict=True)],
        "range": ends if column.is_numeric and not names else None,
        "clauses": list(map(str, clauses)),
    }


def by_position(text: str, columns: Sequence[Column]) -> str | None:
    """A clause with the positions of its column and its levels; None if it fits no column.

    >>> from kde_core import read_table
    >>> columns = read_table("mass,site\\n1.5,upper\\n2.5,lower\\n3,upper").columns
    >>> by_position("site=lower", columns), from_position("filter:2=level:2", columns)
    ('filter:2=level:2', 'site=lower')
    """
    clause = Clause.of(text)
    try:
        column = find(columns, clause.name)
        if clause.sign not in COMPARISONS:
            clause.check_levels([column])
            places = (np.unique(column.levels()[1][rows_with(column, value)]) for value in clause.values)
            clause = replace(clause, values=tuple(f"{LEVEL}{place + 1}" for own in places for place in own))
    except InputError:
        return None
    return str(replace(clause, name=f"{COLUMN}{columns.index(column) + 1}"))


def from_position(text: str, columns: Sequence[Column]) -> str:
    """The reverse of `by_position`. What the data lack stays as it is, for the reader to refuse."""
    clause = Clause.of(text)
    column = {f"{COLUMN}{place}": each for place, each in enumerate(columns, 1)}.get(clause.name)
    if not column:
        return text
    names = [] if clause.sign in COMPARISONS else column.levels()[0]
    levels = {f"{LEVEL}{place}": name for place, name in enumerate(names, 1)}
    return str(Clause(column.name, clause.sign, tuple(levels.get(value, value) for value in clause.values)))

"""The row filter: clauses such as `species=tiger,macaque` and `mass>=3000`, all of which a row must meet."""

import csv
import io
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import find
from kde_core.reading.cells.raw_table import Mask
from kde_core.reading.cells.times import is_time, read_times
from kde_core.reading.cells.words import spelled_number, tidy
from kde_core.wording import count_of, listing

Where = str | Sequence[str] | None
"""One clause, or several."""

COMPARISONS = {
    "<": (operator.lt, "below"),
    "<=": (operator.le, "at most"),
    ">": (operator.gt, "above"),
    ">=": (operator.ge, "at least"),
}
_CLAUSE = re.compile(r'\s*(?:"(?P<quoted>(?:[^"]|"")*)"|(?P<name>[^"=<>]+?))\s*(?P<sign>[!<>=]=|[=<>])(?P<rest>.*)')


@dataclass(frozen=True)
class Clause:
    """A column's name, a sign, and the levels or the one limit that follow it.

    >>> Clause.of('site != A, "B, upper"')
    Clause(name='site', sign='!=', values=('A', 'B, upper'))
    """

    name: str
    sign: str
    values: tuple[str, ...]

    @staticmethod
    def of(text: str) -> "Clause":
        """The clause as it was typed. A name with a sign in it, or a level with a comma, stands in quotation marks."""
        match = _CLAUSE.fullmatch(tidy(text)) if isinstance(text, str) else None
        if not match or not match["rest"].strip():
            forms = "column=level,level or column!=level, or with <, <=, > or >= and a number"
            raise InputError(f"{quoted(str(text))} is no filter. Write it as {forms}.")
        name = match["name"] or match["quoted"].replace('""', '"')
        sign, rest = match["sign"].replace("==", "="), match["rest"].strip()
        values = [rest] if sign in COMPARISONS else next(csv.reader([rest], skipinitialspace=True))
        return Clause(name, sign, tuple(value.strip() for value in values))

    def __str__(self) -> str:
        name = '"' + self.name.replace('"', '""') + '"' if set(self.name) & set('"=<>!') else self.name
        values = io.StringIO()
        csv.writer(values, lineterminator="").writerow(self.values)
        return name + self.sign + (self.values[0] if self.sign in COMPARISONS else values.getvalue())

    def met_by(self, column: Column) -> Mask:
        """The rows that meet the clause. One without a value meets none."""
        if self.sign in COMPARISONS:
            values = column.times.seconds if column.times else column.values
            return np.asarray(COMPARISONS[self.sign][0](values, _number(column, self.values[0])))
        named = np.isin(column.levels()[1], [self.place_in(column, value) for value in self.values])
        return named if self.sign == "=" else ~named & (column.levels()[1] >= 0)

    def place_in(self, column: Column, value: str) -> int:
        """The position of a value among the column's levels."""
        names, places = column.levels()
        if value in names:
            return names.index(value)
        alike = [place for place, name in enumerate(names) if name.casefold() == value.casefold()]
        if column.is_numeric and not column.times and (number := spelled_number(value, "point")):
            alike = places[column.values == number[0]][:1].tolist()
        if len(alike) != 1:
            raise InputError(f"No row has {quoted(value)} in {quoted(column.name)}. Choose from {listed(names, 12)}.")
        return alike[0]

    def in_words(self, name: str) -> str:
        """The clause for a sentence, with its column's full `name`."""
        if self.sign in COMPARISONS:
            return f"{quoted(name)} {COMPARISONS[self.sign][1]} {self.values[0]}"
        return f"{quoted(name)} {'other than ' * (self.sign == '!=')}{' or '.join(self.values)}"


def _number(column: Column, text: str) -> float:
    """A limit on the scale of the column's numbers, or in the seconds of its dates or clock times."""
    if not column.is_numeric:
        raise InputError(f"{quoted(column.name)} holds text, which has no order. Choose its levels with = or !=.")
    if column.times and is_time(text):
        limit = read_times([text], column.times.order, "minutes" if column.times.stopwatch else "hours")
        if limit.dated == column.times.dated and not np.isnan(limit.seconds[0]):
            return float(limit.seconds[0])
    elif not column.times and (number := spelled_number(text, "point") or spelled_number(text, "comma")):
        return number[0]
    raise InputError(f"The filter on {quoted(column.name)} needs a limit written like its cells, not {quoted(text)}.")


def clauses_of(where: Where) -> list[Clause]:
    """The clauses of a filter, checked."""
    texts: Any = where if isinstance(where, list | tuple) else [where] if where else []
    return [Clause.of(text) for text in texts]


def chosen_rows(columns: Sequence[Column], clauses: Sequence[Clause], noun: str = "row") -> tuple[Mask, list[Note]]:
    """The rows that meet all clauses, and a note that says which those are."""
    kept, conditions = np.ones(len(columns[0].values), np.bool_), []
    for clause in clauses:
        column = find(columns, clause.name)
        kept &= clause.met_by(column)
        conditions.append(clause.in_words(column.name))
    if not conditions:
        return kept, []
    which = listing(conditions, len(conditions))
    if not kept.any():
        raise InputError(f"No {noun} has {which}. Widen the filter.")
    text = f"Only the {noun}s with {which} were used: {np.count_nonzero(kept):,} of {count_of(len(kept), noun)}."
    return kept, [Note("left-out", text, paper=text)]

"""The row filter: clauses such as `species=tiger,macaque` and `mass>=3000`, all of which a row must meet."""

import csv
import io
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import each_of, find
from kde_core.reading.cells.raw_table import Mask
from kde_core.reading.cells.times import DAY, is_time, read_times
from kde_core.reading.cells.words import spelled_number, tidy
from kde_core.wording import count_of, listing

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

    It `is_checked` once its levels have been found among several files. One of those may then lack them.

    >>> Clause.of('site != A, "B, upper"')
    Clause(name='site', sign='!=', values=('A', 'B, upper'))
    """

    name: str
    sign: str
    values: tuple[str, ...]
    is_checked: bool = field(default=False, repr=False)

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
            return _compared(column, self.sign, self.values[0])
        named: Mask = np.logical_or.reduce([rows_with(column, value) for value in self.values])
        return named if self.sign == "=" else ~named & (column.levels()[1] >= 0)

    def check_levels(self, columns: Sequence[Column]) -> None:
        """Refuse a level that none of these columns, one from each file, has. It is most likely misspelled."""
        for value in () if self.is_checked or self.sign in COMPARISONS else self.values:
            if not any(rows_with(column, value).any() for column in columns):
                names = list(dict.fromkeys(name for column in columns for name in column.levels()[0]))
                advice = f"Choose from {listed(names, 12)}."
                raise InputError(f"No row has {quoted(value)} in {quoted(columns[0].name)}. {advice}")

    def in_words(self, name: str) -> str:
        """The clause for a sentence, with its column's full `name`."""
        if self.sign in COMPARISONS:
            return f"{quoted(name)} {COMPARISONS[self.sign][1]} {self.values[0]}"
        return f"{quoted(name)} {'other than ' * (self.sign == '!=')}{' or '.join(self.values)}"


Where = str | Sequence[str | Clause] | None
"""One clause, or several."""


def rows_with(column: Column, value: str) -> Mask:
    """The rows with a level: as it is written, or else the same number or day, or the same word in another case."""
    names, places = column.levels()
    alike = [place for place, name in enumerate(names) if name.casefold() == value.casefold()]
    if value in names or len(alike) == 1:
        return np.asarray(places == (names.index(value) if value in names else alike[0]))
    both = _on_one_scale(column, value) if column.is_numeric else None
    return np.asarray(both[0] == both[1]) if both else np.zeros(len(places), np.bool_)


def _compared(column: Column, sign: str, text: str) -> Mask:
    """The rows on one side of a limit. A cell such as <0.5 meets a clause that all values below 0.5 meet."""
    if not column.is_numeric:
        raise InputError(f"{quoted(column.name)} holds text, which has no order. Choose its levels with = or !=.")
    whole, sides = column.with_limits() if column.limits else (column, None)
    if not (both := _on_one_scale(whole, text)):
        raise InputError(
            f"The filter on {quoted(column.name)} needs a limit written like its cells, not {quoted(text)}."
        )
    values, limit = both
    if sides is not None:
        if (unknown := sides * (limit - values) > 0).any():
            cell = quoted(column.words[column.codes[unknown.argmax()]])
            raise InputError(f"It is not known on which side of {text} a value such as {cell} lies. Move that limit.")
        values = np.where(sides, np.copysign(np.inf, sides), values)
    return np.asarray(COMPARISONS[sign][0](values, limit))


def _on_one_scale(column: Column, text: str) -> tuple[Floats, float] | None:
    """The column's values and the typed one; None if that is not written like them. A bare date is its whole day."""
    if column.times and is_time(text):
        typed = read_times(
            [text], next(iter(column.times.orders), None), "minutes" if column.times.stopwatch else "hours"
        )
        seconds = column.times.seconds // DAY * DAY if ":" not in text else column.times.seconds
        is_alike = typed.dated == column.times.dated and not np.isnan(typed.seconds[0])
        return (seconds, float(typed.seconds[0])) if is_alike else None
    readings = {number[0] for mark in ("point", "comma") if (number := spelled_number(text, mark))}
    if column.times or not readings or (len(readings) > 1 and "," in text):  # As 50,500 can be read in two ways.
        return None
    return column.values, min(readings, key=abs)


def clauses_of(where: Where) -> list[Clause]:
    """The clauses of a filter, checked."""
    return [each if isinstance(each, Clause) else Clause.of(each) for each in each_of(where)]


def chosen_rows(columns: Sequence[Column], clauses: Sequence[Clause], noun: str = "row") -> tuple[Mask, list[Note]]:
    """The rows that meet all clauses, and a note that says which those are."""
    kept, conditions = np.ones(len(columns[0].values), np.bool_), []
    for clause in clauses:
        column = find(columns, clause.name)
        clause.check_levels([column])
        kept &= clause.met_by(column)
        conditions.append(clause.in_words(column.name))
    if not conditions:
        return kept, []
    which = listing(conditions, len(conditions))
    if not kept.any():
        raise InputError(f"No {noun} has {which}. Widen the filter.")
    text = f"Only the {noun}s with {which} were used: {np.count_nonzero(kept):,} of {count_of(len(kept), noun)}."
    return kept, [Note("left-out", text, paper=text)]

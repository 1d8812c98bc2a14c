"""A column of a table: its cells as numbers, times or labels, and the account of those that are none."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, Indices, distinct_values, median
from kde_core.axis import axis_title
from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import Omission, listed, omitted, quoted
from kde_core.reading.cells.patterns import is_whole
from kde_core.reading.cells.raw_table import EMPTY, NUMBER, Codes, Mask, encoded
from kde_core.reading.cells.times import DAY, EPOCH, SECONDS, Times, read_times
from kde_core.reading.cells.words import (
    LABELLED_CODE,
    NO_LABEL,
    NO_NUMBER,
    READABLE,
    UNDETECTED,
    UNSTATED_LIMIT,
    kind_of,
    spelled_limit,
    spelled_number,
    spelled_numbers,
    unqualified,
)
from kde_core.reading.options import ReadOptions
from kde_core.units import is_same_unit, split_unit

PROBED = 200
MOST_RESPELLED = 100_000  # Longer vectors are signals, whose values name nothing.
MAY_BE_NAMES = ("NA", "null")  # As for North America or noradrenaline, and for a mutant.
CODE = re.compile(r"[A-Z][A-Z\d-]{1,4}")
MANY = 0.05  # The share of a column's cells from which leaving them out is a caution.


@dataclass(frozen=True, eq=False)
class Column(Frozen):
    """A named column. `values` are floats (NaN where a cell gives none), or for text, strings ("" where missing).

    `kind` is "number"; "time" (dates or clock times, as `unit` since `origin`); "label" (text); "category"
    (numbers that name groups); or "index" (row names and IDs). `coded` has the rows of each number, such as -999,
    that was taken for no value, and `keeping` the options that keep those. `limits` has the side and the value of each
    word such as <0.5; only a density can use those, so `values` has NaN for them. `doubts` are asked if the labels
    are used.
    """

    name: str
    unit: str
    kind: Literal["number", "time", "label", "category", "index"]
    values: NDArray[Any] = field(repr=False)
    codes: Codes = field(repr=False)
    words: Sequence[str] = field(repr=False)
    origin: str = ""
    times: Times | None = field(default=None, repr=False)
    coded: Mapping[float, Indices] = field(default_factory=dict, repr=False)
    keeping: Mapping[str, object] = field(default_factory=dict, repr=False)
    limits: Mapping[int, tuple[float, float]] = field(default_factory=dict, repr=False)
    doubts: tuple[Note, ...] = field(default=(), repr=False)

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def title(self) -> str:
        """The name with its unit, for an axis."""
        return axis_title(self.name, self.unit if self.origin or not split_unit(self.name)[1] else "", self.origin)

    @property
    def blanks(self) -> Mask:
        """The cells that are empty or say NA."""
        lost: Mask = np.isnan(self.values)
        odd = [
            code
            for code in distinct_values(self.codes[lost])
            if code > EMPTY and not NO_NUMBER.fullmatch(self.words[code])
        ]
        return lost & ~np.isin(self.codes, odd)

    @property
    def filled_length(self) -> int:
        """The number of rows down to the last cell that is neither empty nor NA, with which columns are padded."""
        filled = ~self.blanks if self.is_numeric else self.codes != EMPTY
        return len(filled) - int(filled[::-1].argmax()) if filled.any() else 0

    def take(self, rows: Indices | slice) -> "Column":
        """Some of the cells, for use as labels or times."""
        return replace(self, values=self.values[rows], codes=self.codes[rows], coded={})

    def without(self, codes: Sequence[float], keeping: Mapping[str, object]) -> "Column":
        """The column with no value where it holds one of these numbers."""
        coded = {code: np.flatnonzero(self.values == code) for code in codes}
        values = np.where(np.isin(self.values, codes), np.nan, self.values)
        return replace(self, values=values, coded=coded, keeping=keeping)

    def with_limits(self) -> tuple["Column", Floats]:
        """The column with each detection limit as its value, and each row's side: -1 below it, 1 above, or else 0."""
        known = np.zeros((len(self.words), 2))
        known[list(self.limits)] = np.array(list(self.limits.values())).reshape(-1, 2)
        sides, limits = known[self.codes].T
        return replace(self, values=np.where(sides, limits, self.values), limits={}), sides

    def levels(self) -> tuple[list[str], Indices]:
        """The column's distinct labels, and each row's position among them (-1 where it has none)."""
        return self._levels

    @cached_property
    def _levels(self) -> tuple[list[str], Indices]:
        numbers = self.values if self.is_numeric else np.full(len(self.codes), np.nan)
        names, places = levels(numbers, self.codes, self.words, NO_LABEL if self.is_numeric else frozenset({""}))
        places.flags.writeable = False
        return names, places

    @property
    def texts(self) -> NDArray[Any]:
        """Each row's label, or "" where it has none."""
        names, places = self.levels()
        return np.array([*names, ""], dtype=object)[places]

    def omissions(self, lines: Indices, among: Mask | None = None) -> list[Omission]:
        """The cells that give no value, by reason."""
        lost = ~np.isfinite(self.values) if self.is_numeric else self.values == ""
        lost = lost if among is None else lost & among
        coded = []
        for code, rows in self.coded.items():
            reason = f"{code:.10g}, taken as a code for no value"
            coded += omitted(reason, lines[rows[lost[rows]]], self.name, remedy=self.keeping, caution=True)
            lost[rows] = False
        rows = np.flatnonzero(lost)

        def told_as(reason: str, some: Indices) -> list[Omission]:
            return omitted(reason, lines[some], self.name, caution=len(some) >= MANY * len(lost))

        if not len(rows) or not self.is_numeric:
            return [*coded, *told_as("empty or NA", rows)]
        infinite = np.isinf(self.values[rows])
        unread = ~self.blanks[rows] & ~infinite
        examples = listed([self.words[code] for code in distinct_values(self.codes[rows[unread]])[:4]], 3)
        return [
            *coded,
            *told_as("empty or NA", rows[~unread & ~infinite]),
            *told_as(f"not a {'time' if self.times else 'number'}: {examples}", rows[unread]),
            *told_as("infinite", rows[infinite]),
        ]


def levels(
    numbers: Floats, codes: Codes, words: Sequence[str], missing: frozenset[str] = NO_LABEL
) -> tuple[list[str], Indices]:
    """Numbers in rising order, then words in the order in which they first appear, but for the `missing` ones."""
    positions = np.full(len(codes), -1, np.intp)
    plain = (codes == NUMBER) & ~np.isnan(numbers)
    distinct, positions[plain] = _distinct(numbers[plain])
    names = {f"{number:.16g}": None for number in distinct.tolist()}
    if len(names) < len(distinct):
        names = dict.fromkeys(map(repr, distinct.tolist()))
    place = {name: index for index, name in enumerate(names)}
    first = np.full(len(words), len(codes), np.intp)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    present = np.flatnonzero(first < len(codes))
    lookup = np.full(len(words), -1, np.intp)
    ordered = present[np.argsort(first[present])]
    ordered = ordered[~np.fromiter(map(missing.__contains__, words), np.bool_, len(words))[ordered]]
    labels = [words[code] for code in ordered.tolist()]
    if not place:  # Words are distinct, so only a number can have the name of one.
        lookup[ordered] = np.arange(len(labels))
        return labels, lookup[codes]
    lookup[ordered] = [place.setdefault(label, len(place)) for label in labels]
    return list(place), np.where(plain, positions, lookup[codes])


def _distinct(numbers: Floats) -> tuple[Floats, Indices]:
    """The distinct numbers and each one's place among them. Those of trials or units are counted, which is quicker."""
    if not len(numbers) or not 0 <= numbers.min() <= numbers.max() <= len(numbers) or not is_whole(numbers):
        return np.unique(numbers, return_inverse=True)
    whole = numbers.astype(np.intp)
    is_present = np.bincount(whole) > 0
    return np.flatnonzero(is_present).astype(np.float64), (is_present.cumsum() - 1)[whole]


def make_column(
    name: str, numbers: Floats, codes: Codes, words: Sequence[str], decimal: str, options: ReadOptions
) -> Column:
    """Interpret cells as whatever most of them are."""
    unit = split_unit(name)[1]
    if codes.max(initial=EMPTY) == EMPTY:
        return Column(name, unit, "number", np.ascontiguousarray(numbers), codes, words)
    worded = codes[codes > EMPTY]
    probe = worded[:: len(worded) // PROBED + 1].tolist()
    if (
        unit != "U"
        and any(UNDETECTED.fullmatch(words[code]) for code in set(probe))
        and (unit or not np.isnan(numbers).all())
    ):
        words = [unqualified(word) for word in words]  # Beside bare numbers, U is no unit.
    if any(LABELLED_CODE.fullmatch(words[code]) for code in set(probe)):
        coded = make_column(name, numbers, codes, [LABELLED_CODE.sub(r"\1", word) for word in words], decimal, options)
        return replace(coded, words=words) if coded.is_numeric else label_column(name, numbers, codes, words)
    kinds = {code: kind_of(words[code], decimal) for code in set(probe)}
    tally = Counter(kinds[code] for code in probe)
    if tally["number"] or tally["quantity"] or not np.isnan(numbers).all():  # Else <18 and >65 are names of classes.
        tally = Counter(
            kinds[code]
            for code in probe
            if not (spelled_limit(words[code], decimal) or UNSTATED_LIMIT.fullmatch(words[code]))
        )
    units = Counter(spelled_number(words[code], decimal)[1] for code in probe if kinds[code] == "quantity")  # type: ignore[index]
    plain = np.count_nonzero(~np.isnan(numbers)) * len(probe) / len(worded) + tally["number"]
    common, carried = units.most_common(1)[0] if units else ("", 0)
    if common != unit and carried <= max(plain, 0.6 * tally["quantity"]):
        common, carried = unit, 0
    ranges = tally["broken"] if 2 * len(kinds) <= len(probe) and not plain else 0  # Repeated labels such as 10-19.
    if tally["text"] + ranges + tally["quantity"] - carried > plain + carried + tally["time"]:
        return _labels_with_na(name, numbers, codes, words, options.na)
    used = distinct_values(worded)
    meanings = np.full(len(words), np.nan)
    if tally["time"] > plain + carried:
        used = used[[words[code][0].isdigit() or not NO_NUMBER.fullmatch(words[code]) for code in used.tolist()]]
        times = read_times([words[code] for code in used.tolist()], options.dates, options.clock)
        meanings[used] = times.seconds
        return Column(name, "s", "time", meanings[codes], codes, words, times=replace(times, seconds=meanings[codes]))
    factors = dict.fromkeys(["", common, *(other for other in units if is_same_unit(other, common))], 1.0)
    if common == "k":  # 1.2k beside 950 and 3M.
        common, factors = "", {"": 1.0, "k": 1e3, "M": 1e6}
    meanings[used] = spelled_numbers([words[code] for code in used.tolist()], decimal, factors)
    limits = {
        code: (limit[0], limit[1] * factors[limit[2]])
        for code in used[np.isnan(meanings[used])].tolist()
        if (limit := spelled_limit(words[code], decimal)) and limit[2] in factors
    }
    values = np.where(codes == NUMBER, numbers, meanings[codes])
    # <LOD gives no limit, but that lies below everything that was measured.
    unstated = [code for code in used[np.isnan(meanings[used])].tolist() if UNSTATED_LIMIT.fullmatch(words[code])]
    if unstated and np.isfinite(values).any():
        limits |= dict.fromkeys(unstated, (-1.0, float(np.nanmin(values))))
    return Column(name, common or unit, "number", values, codes, words, limits=limits)


def _labels_with_na(name: str, numbers: Floats, codes: Codes, words: Sequence[str], na: str | None) -> Column:
    """Labels, among which NA is a name if the user says so. Where it may well be one, the column has a question."""
    column = label_column(name, numbers, codes, words)
    counts = {word: np.count_nonzero(codes == words.index(word)) for word in MAY_BE_NAMES if word in words}
    if na == "missing" or not any(counts.values()):
        return column
    named = leveled_column(name, *levels(numbers, codes, words, NO_LABEL - set(MAY_BE_NAMES)))
    word, (others, places) = max(counts, key=counts.__getitem__), column.levels()
    is_usual = bool(others) and 2 * counts[word] >= median(np.bincount(places[places >= 0]))
    is_like_others = is_usual if word == "null" else all(map(CODE.fullmatch, others))
    if na or not is_like_others or counts[word] < 2:
        return named if na else column
    answers = {"A group": {"na": "label"}, "No label": {"na": "missing"}}
    text = f"Is {quoted(word)} in {quoted(name)} the name of a group, or does it mean that there is no label?"
    question = Question("roles", text, answers if is_usual else dict(reversed(answers.items())))
    return replace(named if is_usual else column, doubts=(question,))


def label_column(name: str, numbers: Floats, codes: Codes, words: Sequence[str]) -> Column:
    """Cells as text, whatever they look like."""
    return leveled_column(name, *levels(numbers, codes, words))


def leveled_column(name: str, names: Sequence[str], positions: Indices) -> Column:
    """A column of labels, from their distinct names and each row's position among them."""
    values = np.array([*names, ""], dtype=object)[positions]
    return Column(name, "", "label", values, (positions + 2).astype(np.int32), ["", "", *names])


def vector_column(name: str, vector: NDArray[Any]) -> Column:
    """An array of numbers or of text as a column."""
    cells = encoded(vector)
    return make_column(name, cells.numbers, cells.codes, cells.words, "point", ReadOptions())


def typed_column(name: str, values: NDArray[Any]) -> Column:
    """An array whose type says what it is: text stays text, and 0.1 in single precision stays 0.1."""
    if values.dtype.kind == "U":
        cells = encoded(values)
        return label_column(name, cells.numbers, cells.codes, cells.words)
    is_short = values.dtype.kind == "f" and values.dtype.itemsize < 8 and len(values) <= MOST_RESPELLED
    return vector_column(name, values.astype(str).astype(np.float64) if is_short else values)


def clock_column(name: str, seconds: Floats, *, stopwatch: bool = False) -> Column:
    """Times of day from the seconds since midnight, or the readings of a `stopwatch`."""
    times, origin = Times(seconds, dated=False, stopwatch=stopwatch), "start" if stopwatch else "midnight"
    return replace(vector_column(name, seconds), unit="s", kind="time", origin=origin, times=times)


def readable_cells(numbers: Floats, codes: Codes, words: Sequence[str], decimal: str) -> tuple[Mask, Mask]:
    """Which cells hold a value, and which hold other text."""
    kinds = [kind_of(word, decimal) for word in words]
    readable, text = np.array([kind in READABLE for kind in kinds]), np.array([kind == "text" for kind in kinds])
    return readable[codes] | ~np.isnan(numbers), text[codes]


def on_one_clock(columns: Sequence[Column]) -> list[Column]:
    """Count all dates from one midnight: in days, or in seconds if they have clock times and span under three days."""
    dated = [column.times.seconds for column in columns if column.times and column.times.dated]
    seconds = np.concatenate(dated) if dated else np.empty(0)
    seconds = seconds[np.isfinite(seconds)]
    start = float(seconds.min() // DAY * DAY) if len(seconds) else 0.0
    unit = "s" if len(seconds) and np.ptp(seconds) < 3 * DAY and (seconds % DAY).any() else "days"
    origin = (EPOCH + timedelta(seconds=start)).date().isoformat()

    def counted(column: Column) -> Column:
        if not column.times:
            return column
        if not column.times.dated:
            return replace(column, origin="start" if column.times.stopwatch else "midnight")
        return replace(column, values=(column.times.seconds - start) / SECONDS[unit], unit=unit, origin=origin)

    return [counted(column) for column in columns]

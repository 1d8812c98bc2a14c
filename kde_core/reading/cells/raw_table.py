"""Rows of cells of any length, held in flat arrays: what every kind of file is first turned into."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, Omission, omitted
from kde_core.reading.cells.words import tidy
from kde_core.reading.limits import check_cells

Codes = NDArray[np.int32]
Mask = NDArray[np.bool_]
NUMBER, EMPTY = 0, 1
UNTIDY = ("\0 ", " \0", "  ", *"\t\n\v\f\r\x1c\x1d\x1e\x1f")


class Vocabulary:
    """Gives each distinct text a code, so that it is interpreted only once."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = defaultdict(count(EMPTY + 1).__next__, {"": EMPTY})

    def encode(self, texts: Sequence[str]) -> Codes:
        return np.fromiter(map(self._codes.__getitem__, texts), np.int32, len(texts))

    def finish(self, codes: Codes) -> tuple[Codes, list[str]]:
        """The codes and their words, once the spellings of one word are merged."""
        if len(self._codes) == 1:
            return codes, ["", ""]
        joined = "\0".join(["", *self._codes, ""])
        if joined.isascii() and not any(mark in joined for mark in UNTIDY):
            return codes, ["", *self._codes]
        tidied = Vocabulary()
        merged = np.r_[np.int32(NUMBER), tidied.encode(list(map(tidy, self._codes)))]
        return merged[codes], ["", *tidied._codes]


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell `i` is `numbers[i]` if `codes[i]` is `NUMBER`, else `words[codes[i]]`. Rows have `lengths` and `lines`."""

    numbers: Floats
    codes: Codes
    words: Sequence[str]
    lengths: Indices
    lines: Indices

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def rows(self) -> Indices:
        """The row of each cell."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def places(self) -> Indices:
        """The position of each cell in its row."""
        return np.arange(len(self.codes)) - self.starts[self.rows]

    @cached_property
    def widths(self) -> Indices:
        """The length of each row up to its last filled cell."""
        if len(self.words) == 2 and not self.codes.any():
            return self.lengths
        if self.lengths.all() and (self.codes[self.starts + self.lengths - 1] != EMPTY).all():
            return self.lengths
        filled = np.flatnonzero(self.codes != EMPTY)
        widths = np.zeros_like(self.lengths)
        widths[self.rows[filled]] = filled - self.starts[self.rows[filled]] + 1
        return widths

    @property
    def filled(self) -> "Cells":
        """Without the blank rows."""
        return self if self.widths.all() else self.take_rows(self.widths > 0)

    def count(self, marked: Mask) -> Indices:
        """The number of marked cells in each row."""
        return np.bincount(self.rows[marked], minlength=len(self.lengths))

    def take_rows(self, kept: Mask) -> "Cells":
        if kept.all():
            return self
        cells = np.repeat(kept, self.lengths)
        return Cells(self.numbers[cells], self.codes[cells], self.words, self.lengths[kept], self.lines[kept])

    def take_cells(self, kept: Mask) -> "Cells":
        if kept.all():
            return self
        return Cells(self.numbers[kept], self.codes[kept], self.words, self.count(kept), self.lines)

    def grid(self, width: int) -> tuple[Floats, Codes]:
        """Numbers and codes as matrices of `width` columns; short rows end in empty cells."""
        if (self.lengths == width).all():
            return self.numbers.reshape(-1, width), self.codes.reshape(-1, width)
        check_cells(len(self.lengths) * width)
        inside = self.places < width
        filled = np.arange(width) < self.lengths[:, None]
        numbers, codes = np.full(filled.shape, np.nan), np.full(filled.shape, EMPTY, np.int32)
        numbers[filled], codes[filled] = self.numbers[inside], self.codes[inside]
        return numbers, codes


@dataclass(frozen=True, eq=False)
class RawTable:
    """The cells of a file's data, with what its reader learned on the way.

    `layout` is set when the format settles it. `first_is_chosen` says that the first column is the variable that
    was picked. `vectors` are a file's other variables, which may describe a spike matrix, and `variables` are all that
    it has. `captions` are the titles and comments above the data. `account` holds phrases for the summary.
    `inner` reads each of several named tables that stand in one text or sheet.
    """

    cells: Cells
    header: Sequence[str] = ()
    title: str = ""
    captions: Sequence[str] = ()
    decimal: str = "point"
    spaced: bool = False
    is_valid: bool = False
    first_is_chosen: bool = False
    layout: str | None = None
    vectors: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    variables: Mapping[str, Any] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    inner: Mapping[str, Callable[[], "RawTable"]] = field(default_factory=dict)
    account: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()
    notes: tuple[Note, ...] = ()
    left_out: tuple[Omission, ...] = ()

    def offers(self, option: str) -> bool:
        """Whether an option of `read_table` has a meaning for this kind of file."""
        return any(choice.option == option for choice in self.choices)

    def without_rows(self, dropped: Mask, reason: str, *, caution: bool = False) -> "RawTable":
        """The table less some rows, which are accounted for."""
        lost = omitted(reason, self.cells.lines[dropped], caution=caution)
        return replace(self, cells=self.cells.take_rows(~dropped), left_out=(*self.left_out, *lost)) if lost else self


def encoded(*parts: NDArray[Any]) -> Cells:
    """Vectors of numbers, dates or text as cells, one row each."""
    vocabulary = Vocabulary()
    numbers, codes = [np.empty(0)], [np.empty(0, np.int32)]
    for part in parts:
        numeric = part.dtype.kind in "biuf"
        values = part / np.timedelta64(1, "s") if part.dtype.kind == "m" else part if numeric else None
        numbers.append(np.full(len(part), np.nan) if values is None else values.astype(np.float64))
        codes.append(vocabulary.encode(part.astype(str).tolist()) if values is None else np.zeros(len(part), np.int32))
    lengths = np.array([len(part) for part in parts], dtype=np.intp)
    return Cells(np.concatenate(numbers), *vocabulary.finish(np.concatenate(codes)), lengths, np.arange(len(parts)) + 1)


def side_by_side(vectors: Sequence[NDArray[Any]]) -> Cells:
    """Vectors as cells, one column each. Short ones end in empty cells."""
    height = max(map(len, vectors))
    check_cells(height * len(vectors))
    rows = encoded(*vectors)
    numbers, codes = rows.grid(height)
    return Cells(numbers.T.ravel(), codes.T.ravel(), rows.words, np.full(height, len(vectors)), np.arange(height) + 1)

"""Tables of results, for reading and for spreadsheets."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.wording import chance_text, name_order, number

SheetColumn = Sequence[Any] | NDArray[Any]
FORMULA_STARTS = ("=", "+", "-", "@")


class Chance(float):
    """A p-value in a table. It is shown as papers give it, and saved in full."""


def chances(p_values: Iterable[float | None]) -> list[Chance | None]:
    """A column of p-values.

    >>> Sheet("", "", ("p",), (chances([7e-53, 0.1234, None]),)).to_json()["rows"]
    [['< 0.001'], ['0.12'], ['']]
    """
    return [None if each is None or each != each else Chance(each) for each in p_values]


@dataclass(frozen=True)
class Writing:
    """How a column's numbers are written for the eye, such as seconds as times, and under which heading."""

    heading: str
    write: Callable[[float], str]


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns of numbers or text under a header. Columns may differ in length; ``None`` and NaN are empty cells.

    ``writings`` say by heading how columns are shown, and None hides one. What is saved is the same either way.

    >>> print(Sheet("peaks", "Peaks", ("=name", "x"), (["a"], [-0.25])).to_csv(), end="")
    '=name,x
    a,-0.25
    """

    key: str
    title: str
    header: tuple[str, ...]
    columns: tuple[SheetColumn, ...]
    writings: Mapping[str, Writing | None] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, key: str, title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> "Sheet":
        """The sheet with these rows."""
        return cls(key, title, tuple(header), tuple(zip(*rows, strict=True)) or tuple(() for _ in header))

    @classmethod
    def stacked(cls, key: str, title: str, blocks: Iterable[tuple[str, Mapping[str, Any]]], group: str) -> "Sheet":
        """Named blocks of columns, one under another. With a ``group`` heading, the first column holds the names."""
        sized = [(name, block, len(next(iter(block.values())))) for name, block in blocks]
        columns: dict[str, SheetColumn] = {}
        for heading in dict.fromkeys(heading for _, block, _ in sized for heading in block):
            parts = [block.get(heading, np.full(size, np.nan)) for _, block, size in sized]
            arrays = all(isinstance(part, np.ndarray) for part in parts)
            columns[heading] = np.concatenate(parts) if arrays else [cell for part in parts for cell in part]
        names = {group: [name for name, _, size in sized for _ in range(size)]} if group else {}
        return cls(key, title, (*names, *columns), (*names.values(), *columns.values()))

    def __len__(self) -> int:
        return max(map(len, self.columns), default=0)

    def to_json(self, start: int = 0, count: int = 200) -> dict[str, Any]:
        """Some rows as text for the eye, with the number of rows in all."""
        header, texts, numeric = [], [], []
        for heading, column in zip(self.header, self.columns, strict=True):
            writing = self.writings.get(heading)
            if writing or heading not in self.writings:
                header.append(writing.heading if writing else heading)
                texts.append(_texts(_cells(column[start : start + count]), writing))
                numeric.append(not any(isinstance(cell, str) for cell in column[:count]))
        rows = [list(row) for row in zip_longest(*texts, fillvalue="")]
        head = {"key": self.key, "title": self.title, "header": header, "numeric": numeric}
        return {**head, "rows": rows, "start": start, "total": len(self)}

    def ranks(self) -> list[list[int | None]]:
        """For sorting: each cell's place in its column, or ``None`` if it is empty. Equal cells share a place.

        >>> Sheet("", "", ("name", "x"), (["u10", "u9", "U9"], [0.5, np.nan, -1.0])).ranks()
        [[1, 0, 0], [1, None, 0]]
        """
        return [_ranks(_cells(column)) for column in self.columns]

    def to_csv(self, delimiter: str = ",") -> str:
        """Every row at full precision. Text that a spreadsheet would run as a formula starts with an apostrophe."""
        buffer = io.StringIO()
        writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")
        writer.writerow(map(_inert, self.header))
        writer.writerows(zip_longest(*map(_exact, self.columns)))
        return buffer.getvalue()


def _cells(column: SheetColumn) -> list[Any]:
    return list(column.tolist() if isinstance(column, np.ndarray) else column)


def _texts(cells: list[Any], writing: Writing | None) -> list[str]:
    """Cells as text; a column of large numbers that lie close together gets the digits that tell them apart."""
    floats = [cell for cell in cells if isinstance(cell, float) and np.isfinite(cell)]
    step = (max(floats) - min(floats)) / len(floats) if floats else 0
    within = step if floats and 1e-13 < step / (max(map(abs, floats)) or 1) < 1e-3 else None

    def text(cell: Any) -> str:
        if isinstance(cell, Chance):
            return chance_text(cell)
        if writing and isinstance(cell, float) and np.isfinite(cell):
            return writing.write(cell)
        return "" if cell is None else number(cell, within=within) if isinstance(cell, float) else str(cell)

    return list(map(text, cells))


def _ranks(cells: list[Any]) -> list[int | None]:
    keys: list[Any] = [(name_order(cell) if cell else None) if isinstance(cell, str) else cell for cell in cells]
    places = {key: place for place, key in enumerate(sorted({key for key in keys if key == key} - {None}))}
    return [places.get(key) for key in keys]


def _exact(column: SheetColumn) -> list[Any]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiu" and not np.isnan(column).any():
        return _cells(column)
    return [_inert(cell) if isinstance(cell, str) else None if cell != cell else cell for cell in _cells(column)]


def _inert(text: str) -> str:
    """Text on one line, which no spreadsheet runs, whichever delimiter it splits at."""
    line = " ".join(text.replace("\t", " ").splitlines())
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in line.split(";"))

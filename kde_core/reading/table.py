"""`Table`: what was read, how it was read, and the ways to take data out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading import describing
from kde_core.reading.cells.accounts import Choice, Omission
from kde_core.reading.cells.columns import Column, on_one_clock
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.layout.arrangement import Arrangement, arrange, no_numbers
from kde_core.reading.layout.cleanups import reshaped
from kde_core.reading.options import ReadOptions
from kde_core.reading.select.columns import Name, find
from kde_core.reading.select.rows import Rows, take_rows
from kde_core.reading.select.samples import Samples, take_samples
from kde_core.reading.select.trials import Trials, take_trials


@dataclass(frozen=True, eq=False)
class Table:
    """Data as `read_table` understood them. With several files, `parts` has the table of each.

    Columns are named by their header or by their position from 1. In the methods, None asks for a guess and False
    for no such column.
    """

    name: str
    sheet: RawTable = field(repr=False)
    options: ReadOptions = field(repr=False)
    arrangement: Arrangement = field(repr=False)
    parts: tuple["Table", ...] = ()

    @classmethod
    def of(cls, name: str, sheet: RawTable, options: ReadOptions) -> "Table":
        sheet = reshaped(sheet)
        arrangement = arrange(sheet, options)
        numbers = (column.is_numeric and not np.isnan(column.values).all() for column in arrangement.columns)
        if arrangement.matrix is None and not any(numbers):
            raise InputError(no_numbers(sheet))
        return cls(name, sheet, options, arrangement)

    @classmethod
    def of_parts(cls, parts: Sequence["Table"]) -> "Table":
        columns = iter(on_one_clock([column for part in parts for column in part.columns]))
        aligned = tuple(
            replace(part, arrangement=replace(part.arrangement, columns=tuple(next(columns) for _ in part.columns)))
            for part in parts
        )
        return replace(aligned[0], name=", ".join(part.name for part in parts), parts=aligned)

    @property
    def layout(self) -> str:
        """A key of `LAYOUTS`."""
        return self.arrangement.layout

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.arrangement.columns

    @property
    def sheets(self) -> tuple[str, ...]:
        """The sheets or variables to pick from."""
        return self.sheet.sheets

    @cached_property
    def view(self) -> str:
        """The analysis that suits the data: "density", "rate", "joint" or "classify"."""
        return describing.view(self)

    @cached_property
    def summary(self) -> str:
        """How the input was read, in one line."""
        return describing.summary(self)

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        """The guesses, as options of `read_table`."""
        return describing.choices(self)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Other readings that are plausible, each with the options that give it."""
        return describing.notes(self)

    @cached_property
    def left_out(self) -> tuple[Omission, ...]:
        """Every line that is not data, and every cell of a numeric column that gives no value."""
        return describing.left_out(self)

    def preview(self, rows: int = 5, columns: int = 8) -> list[list[str]]:
        """A heading and the first rows, as they were understood."""
        return describing.preview(self.arrangement, rows, columns)

    def suited(self, view: str) -> "Table":
        """The table as a view reads it: bare lines of numbers are trials for "rate", and columns in two dimensions."""
        if self.parts:
            return Table.of_parts([part.suited(view) for part in self.parts])
        layout = describing.layout_for(self, view)
        if layout == self.layout:
            return self
        return replace(self, arrangement=arrange(self.sheet, replace(self.options, layout=layout)))

    def samples(
        self, *, column: Name | Sequence[Name] = None, group: Name = None, weights: Name = None, counts: Name = None
    ) -> Samples:
        """Named samples: one `column`, parted by `group` if given, or a list of columns with a group each.

        >>> from kde_core import read_table
        >>> read_table("a,b\\n1.5,2\\n2.5,").samples(column=["a", "b"]).values
        {'a': array([1.5, 2.5]), 'b': array([2.])}
        """
        return take_samples(self, column, group, weights, counts)

    def trials(
        self,
        *,
        column: Name | Sequence[Name] = None,
        trial: Name = None,
        group: Name = None,
        onsets: Name | ArrayLike = None,
        period: float | None = None,
        window: tuple[float, float] | None = None,
        trial_count: int | Mapping[str, int] | None = None,
        times: str | float | None = None,
        unit: str | None = None,
    ) -> Trials:
        """Trials of event times for each condition, in the data's own unit.

        `column`, `trial` and `group` name the columns of times, trials and conditions. One recording is cut around
        `onsets` (a column, or numbers) or by a `period`. `trial_count` adds empty trials up to that number for each
        condition. `times` is a spike matrix's time vector or bin width.

        >>> from kde_core import read_table
        >>> read_table("0.1 0.4\\n\\n0.2 0.3 0.9").trials().conditions
        {'time': [array([0.1, 0.4]), array([], dtype=float64), array([0.2, 0.3, 0.9])]}
        """
        return take_trials(self.suited("rate"), column, trial, group, onsets, period, window, trial_count, times, unit)

    def rows(
        self,
        *,
        columns: Sequence[Name] | None = None,
        label: Name = None,
        weights: Name = None,
        count: int | None = None,
    ) -> Rows:
        """The complete rows of some `columns` (by default the first `count` measured ones), with their `label`.

        >>> from kde_core import read_table
        >>> read_table("x,y\\n1.5,2\\n2.5,NA\\n3,4").rows().points.tolist()
        [[1.5, 2.0], [3.0, 4.0]]
        """
        return take_rows(self.suited("joint"), columns, label, weights, count)

    def __getitem__(self, name: str | int) -> NDArray[Any]:
        return find(self.columns, name).values

    def __repr__(self) -> str:
        return f"<Table: {self.summary}>"

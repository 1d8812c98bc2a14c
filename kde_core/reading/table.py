"""`Table`: what was read, how it was read, and the ways to take data out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, Omission, quoted
from kde_core.reading.cells.columns import Column, on_one_clock
from kde_core.reading.cells.lookup import Name, Names, find
from kde_core.reading.cells.times import CLOCKS, DATE_ORDERS
from kde_core.reading.cells.where import Where
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layouts import LAYOUT_LABELS, LAYOUTS, rearrange
from kde_core.reading.roles.events import is_splitting
from kde_core.reading.roles.files import best_view
from kde_core.reading.roles.spikes import count_units
from kde_core.reading.roles.times import time_notes
from kde_core.reading.select.files import PerFile, notes_by_file, own_options
from kde_core.reading.select.rows import RowQuery, Rows, take_rows
from kde_core.reading.select.samples import SampleQuery, Samples, take_samples
from kde_core.wording import count_of

if TYPE_CHECKING:
    from kde_core.reading.spikes.model import Spikes
    from kde_core.reading.spikes.trials import Trials
    from kde_core.recordings.recording import Recording

FEW_UNITS = 8  # As many as the Rate view has colours for.


@dataclass(frozen=True, eq=False)
class Table:
    """Data as `read_table` understood them. `parts` has one entry for each file.

    `held` has the files that are sorted recordings, by name. Their parts only list the units. `event_sheets` are
    the sheets of events or behaviour in a workbook of spikes.

    Columns are named by their header or by their position from 1. In the methods, None asks for a guess and False
    for no such column.
    """

    parts: tuple[Arrangement, ...]
    held: Mapping[str, "Spikes"] = field(default_factory=dict)
    event_sheets: tuple[Arrangement, ...] = ()
    _suited: dict[str, tuple[Arrangement, ...]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The names of the files."""
        return ", ".join(part.name for part in self.parts)

    @property
    def layout(self) -> str:
        """A key of `LAYOUTS`."""
        return self.parts[0].layout

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.parts[0].columns

    @property
    def shared_columns(self) -> list[Column]:
        """The columns that every file has under the same name."""
        names = [{column.name for column in part.columns} for part in self.parts[1:]]
        return [column for column in self.columns if all(column.name in own for own in names)]

    @property
    def sheets(self) -> tuple[str, ...]:
        """The sheets or variables to pick from."""
        return self.parts[0].raw.sheets

    @cached_property
    def view(self) -> str:
        """The analysis that suits the data: "density", "rate", "joint", "classify" or "population"."""
        units = max(count_units(part.columns) for part in self.parts)
        if self.held or self.event_sheets or units > FEW_UNITS:
            return "population"
        if len(self.parts) == 1 and not self.parts[0].raw.vectors:
            return best_view(self.columns, self.layout)
        from kde_core.reading.spikes.sources import view_of_files

        return view_of_files(self.parts) or best_view(self.columns, self.layout)

    @cached_property
    def summary(self) -> str:
        """How the input was read, in one line for each file."""
        lines = {
            part.name: self.held[part.name].summary if part.name in self.held else _summary(part) for part in self.parts
        }
        if len(lines) == 1:
            return lines.popitem()[1]
        # Loose files of a sorter bear its name, with which their line begins already.
        return "\n".join(f"{name}: {line.removeprefix(f'{name}: ')}" for name, line in lines.items())

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        """The guesses, as options of `read_table`."""
        if self.parts[0].name in self.held:
            return self.parts[0].raw.choices
        times = [column.times for column in self.columns if column.times]
        dates = [Choice("dates", "", each.orders[0], tuple(DATE_ORDERS.items())) for each in times if each.orders]
        clocks = ["minutes" if each.stopwatch else "hours" for each in times if each.open_clock]
        clock = [Choice("clock", "", each, tuple(CLOCKS.items())) for each in clocks]
        return (*self.parts[0].raw.choices, Choice("layout", "", self.layout, LAYOUT_LABELS), *dates[:1], *clock[:1])

    def filter_columns(self, view: str) -> list[Column]:
        """The columns by which a view can choose its rows, trials or units, each name once.

        >>> from kde_core import read_table
        >>> [column.name for column in read_table("site,mass\\na,1.5").filter_columns("density")]
        ['site', 'mass']
        """
        parts = [*self.suited(view).parts, *self.event_sheets]
        events = (table for spikes in self.held.values() for table in spikes.events.values())
        tables = [*(part.beside or part.columns for part in parts), *events]
        return list({column.name: column for table in reversed(tables) for column in reversed(table)}.values())[::-1]

    @property
    def notes(self) -> tuple[Note, ...]:
        """Other readings that are plausible, each with the options that give it."""
        own = [[*part.notes, *chain.from_iterable(map(time_notes, part.columns))] for part in self.parts]
        return tuple(notes_by_file(self.parts, own) if self.parts[1:] else own[0])

    @cached_property
    def left_out(self) -> tuple[Omission, ...]:
        """Every line that is not data, and every cell of a numeric column that gives no value."""
        return tuple(
            replace(item, reason=f"{item.reason}, in {part.name}") if self.parts[1:] else item
            for part in self.parts
            for item in _omissions(part)
        )

    def preview(self, rows: int = 5, columns: int = 8) -> list[list[str]]:
        """A heading and the first rows, as they were understood.

        >>> from kde_core import read_table
        >>> read_table("a;b\\n1,5;2\\n2,5;3").preview()
        [['a', 'b'], ['1.5', '2'], ['2.5', '3']]
        """
        return LAYOUTS[self.layout].preview(self.parts[0], rows, columns)

    def only(self, name: str) -> "Table":
        """The table of one of the files.

        >>> from kde_core import read_table
        >>> read_table([("a.txt", b"1\\n2"), ("b.txt", b"3\\n5")]).only("b.txt").samples().values
        {'value': array([3., 5.])}
        """
        own_options([part.name for part in self.parts], {name: {}}, ())
        held = {name: self.held[name]} if name in self.held else {}
        return Table(tuple(part for part in self.parts if part.name == name), held)

    def suited(self, view: str) -> "Table":
        """The table as a view reads it: bare lines of numbers are trials for "rate", and columns in two dimensions.

        >>> from kde_core import read_table
        >>> read_table("0.1 0.4\\n0.2 0.3").suited("rate").layout
        'trials'
        """
        if self.held or view == "population":
            return self
        if view not in self._suited:
            self._suited[view] = on_one_calendar([rearrange(part, view) for part in self.parts])
        return self if self._suited[view] == self.parts else Table(self._suited[view])

    def samples(
        self,
        *,
        column: Names = None,
        group: Names = None,
        weights: Name = None,
        counts: Names = None,
        censored: Name = None,
        beyond: str | None = None,
        subject: Names = None,
        serial: bool | None = None,
        where: Where = None,
        per_file: PerFile | None = None,
    ) -> Samples:
        """Named samples: one `column`, parted by one or more `group` columns, or a list of columns with a group each.

        Cells such as <0.5 are detection limits, as are values beside < or > in a column of such marks. `censored`
        names that column, which may also hold TRUE for below; False leaves the cells out and ignores the marks.
        `beyond` is "below" or "above" for marks that name no side, such as 1 and TRUE.
        `subject` names the column that says whose each value is, or is "row" if values side by side are pairs.
        `serial` says whether the rows are consecutive, as in a time series.
        `where` chooses rows by clauses such as "site=A,B", "site!=C" and "age>=18".

        >>> from kde_core import read_table
        >>> read_table("a,b\\n1.5,2\\n2.5,").samples(column=["a", "b"]).values
        {'a': array([1.5, 2.5]), 'b': array([2.])}
        """
        self._check_is_table()
        query = SampleQuery(column, group, weights, counts, censored, where, subject, serial, beyond)
        return take_samples([_as_long(part) for part in self.parts], query, per_file)

    def rows(
        self,
        *,
        columns: Sequence[Name] | None = None,
        label: Names = None,
        weights: Name = None,
        count: int | None = None,
        incomplete: bool = False,
        unknown: bool | None = None,
        where: Where = None,
    ) -> Rows:
        """The complete rows of some `columns` (by default the first `count` measured ones), with their `label`.

        With `incomplete`, rows that have no label are all kept, with NaN for their missing cells. So are those with a
        label such as “unknown”, unless `unknown` is False.

        >>> from kde_core import read_table
        >>> read_table("x,y\\n1.5,2\\n2.5,NA\\n3,4").rows().points.tolist()
        [[1.5, 2.0], [3.0, 4.0]]
        """
        self._check_is_table()
        query = RowQuery(columns, label, weights, count, incomplete, unknown, where)
        return take_rows(self.suited("joint").parts, query)

    def trials(self, **options: Any) -> "Trials":
        """Trials of event times for each unit and condition, in the data's own unit. `SpikeQuery` has the options.

        >>> from kde_core import read_table
        >>> read_table("0.1 0.4\\n\\n0.2 0.3 0.9").trials().conditions
        {'time': [array([0.1, 0.4]), array([], dtype=float64), array([0.2, 0.3, 0.9])]}
        """
        from kde_core.reading.spikes.trials import read_trials

        return read_trials(self.parts, self.held, self.event_sheets, options)

    def recording(self, **options: Any) -> "Recording":
        """The files as one recording, in seconds. It has the same options as `trials`, and the same trials.

        >>> from kde_core import read_table
        >>> read_table("unit,time (s)\\na,0.1\\nb,0.2\\na,0.4").recording().units
        {'a': array([0.1, 0.4]), 'b': array([0.2])}
        """
        from kde_core.reading.spikes.recording import read_units

        return read_units(self.parts, self.held, self.event_sheets, options)

    def _check_is_table(self) -> None:
        for name, held in self.held.items():
            raise InputError(
                f"{quoted(name) if name else 'This'} is a whole recording ({held.summary.rstrip('.')}). "
                "Open it in the Population view." + (" Or choose one of its variables." if held.choices else "")
            )

    def __getitem__(self, name: str | int) -> NDArray[Any]:
        return find(self.columns, name).values

    def __repr__(self) -> str:
        return f"<Table: {self.summary}>"


def _as_long(part: Arrangement) -> Arrangement:
    """Labelled lines and a spike matrix as a row for each value, beside the labels of its line or trial."""
    if part.matrix.size:
        from kde_core.reading.spikes.readers.lists import matrix_events

        values, rows = matrix_events(part)
        labels, lines = [each for each in part.beside if len(each.values) == len(part.matrix)], rows + 1
    elif part.layout in ("rows", "trials"):
        values, rows = part.columns[0], np.repeat(np.arange(len(part.trial_sizes)), part.trial_sizes)
        labels, lines = [*part.beside, *part.variables(len(part.trial_sizes))], part.lines
    else:
        return part
    is_named = part.layout == "rows"
    beside = [replace(each.take(rows), kind="label") for each in labels if is_named or is_splitting(each)]
    notes = tuple(note for note in part.notes if not (is_named and note.kind == "layout"))
    return replace(part, layout="long", columns=(values, *beside), lines=lines, notes=notes)


def on_one_calendar(parts: Sequence[Arrangement]) -> tuple[Arrangement, ...]:
    """Several files, with all their dates counted from one midnight."""
    if len(parts) == 1:
        return tuple(parts)
    columns = iter(on_one_clock([column for part in parts for column in part.columns]))
    return tuple(replace(part, columns=tuple(next(columns) for _ in part.columns)) for part in parts)


def _summary(part: Arrangement) -> str:
    omissions = _omissions(part)
    lines = sum(omission.count for omission in omissions if not omission.column)
    cells = sum(omission.count for omission in omissions if omission.column)
    lost = " and ".join(count_of(count, noun) for count, noun in ((lines, "line"), (cells, "cell")) if count)
    return (
        f"{LAYOUTS[part.layout].describe(part)}; {', '.join(part.raw.account)}{f'; {lost} left out' if lost else ''}."
    )


def _omissions(part: Arrangement) -> list[Omission]:
    numeric = [column.with_limits()[0] if column.limits else column for column in part.columns if column.is_numeric]
    rows = np.arange(len(part.lines)) if part.layout == "groups" else None
    cells = (each.omissions(part.lines, None if rows is None else rows < each.filled_length) for each in numeric)
    return [*part.left_out, *chain.from_iterable(cells)]

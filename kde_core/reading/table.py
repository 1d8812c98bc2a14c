"""`Table`: what was read, how it was read, and the ways to take data out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike, NDArray

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, Omission, quoted
from kde_core.reading.cells.columns import Column, on_one_clock
from kde_core.reading.cells.times import DATE_ORDERS
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import best_view
from kde_core.reading.layouts import LAYOUT_LABELS, LAYOUTS, rearrange
from kde_core.reading.select.columns import Name, find, unpadded
from kde_core.reading.select.events import Counts, TrialQuery
from kde_core.reading.select.files import PerFile, notes_by_file, own_options
from kde_core.reading.select.onsets import onset_file
from kde_core.reading.select.rows import Rows, take_rows
from kde_core.reading.select.samples import SampleQuery, Samples, take_samples
from kde_core.reading.select.trials import Trials, take_trials
from kde_core.wording import count_of

if TYPE_CHECKING:
    from kde_core.reading.recordings.holdings import Holdings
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
    held: Mapping[str, "Holdings"] = field(default_factory=dict)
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
        marks = onset_file(self.parts, None)
        units = [roles.count_units(part.columns) for part in self.parts]
        if self.held or self.event_sheets or max(units) > (1 if marks or 0 in units else FEW_UNITS):
            return "population"
        spikes = any("spike" in name.casefold() for name in self.sheets if self.parts[0].raw.vectors)
        return "rate" if spikes or marks else best_view(self.columns, self.layout)

    @cached_property
    def summary(self) -> str:
        """How the input was read, in one line for each file."""
        lines = {
            part.name: self.held[part.name].summary if part.name in self.held else _summary(part) for part in self.parts
        }
        return "\n".join(f"{name}: {line}" if self.parts[1:] else line for name, line in lines.items())

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        """The guesses, as options of `read_table`."""
        if self.parts[0].name in self.held:
            return self.parts[0].raw.choices
        orders = [column.times.order for column in self.columns if column.times and column.times.order]
        dates = [Choice("dates", "Dates", order, tuple(DATE_ORDERS.items())) for order in orders[:1]]
        return (*self.parts[0].raw.choices, Choice("layout", "Layout", self.layout, LAYOUT_LABELS), *dates)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Other readings that are plausible, each with the options that give it."""
        return (
            tuple(notes_by_file(self.parts, (part.notes for part in self.parts)))
            if self.parts[1:]
            else self.parts[0].notes
        )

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
        column: Name | Sequence[Name] = None,
        group: Name = None,
        weights: Name = None,
        counts: Name = None,
        censored: Name = None,
        per_file: PerFile | None = None,
    ) -> Samples:
        """Named samples: one `column`, parted by `group` if given, or a list of columns with a group each.

        Cells such as <0.5 are detection limits, as are values beside < or > in a column of such marks. `censored`
        names that column, which may also hold TRUE for below; False leaves the cells out and ignores the marks.

        >>> from kde_core import read_table
        >>> read_table("a,b\\n1.5,2\\n2.5,").samples(column=["a", "b"]).values
        {'a': array([1.5, 2.5]), 'b': array([2.])}
        """
        self._check_is_table()
        query = SampleQuery(column, group, weights, counts, censored)
        return take_samples(self.parts, query, per_file, lambda part, query: LAYOUTS[part.layout].samples(part, query))

    def trials(
        self,
        *,
        column: Name | Sequence[Name] = None,
        trial: Name = None,
        group: Name = None,
        onsets: Name | ArrayLike = None,
        period: float | None = None,
        window: tuple[float, float] | None = None,
        trial_count: Counts | None = None,
        times: str | float | None = None,
        unit: str | None = None,
        start: float | None = None,
        recording: Sequence[float | None] | None = None,
        per_file: PerFile | None = None,
    ) -> Trials:
        """Trials of event times for each condition, in the data's own unit.

        Args:
            column, trial, group: The columns of times, trials and conditions.
            onsets: Numbers, or the name of a column, a variable or one of the files. Trials are aligned to these, and
                a recording is cut around them.
            period: The length of the trials into which to cut a recording.
            trial_count: The number of trials, empty ones included; one for all conditions, or one for each.
            times, start: A spike matrix's time vector or bin width, and the time of its first bin.
            unit: "s", "ms", "us", "samples", "min", "h", "days" or "years". It is never guessed.
            recording: When the recording began and ended, on the clock of the file; None leaves an end open.
            per_file: For some of several files, by name, their own values of these options.

        >>> from kde_core import read_table
        >>> read_table("0.1 0.4\\n\\n0.2 0.3 0.9").trials().conditions
        {'time': [array([0.1, 0.4]), array([], dtype=float64), array([0.2, 0.3, 0.9])]}
        """
        self._check_is_table()
        query = TrialQuery(column, trial, group, onsets, period, window, trial_count, times, unit, start, recording)
        marks = onset_file(self.parts, onsets) if period is None else None
        parts = [part for part in self.suited("rate").parts if not marks or part.name != marks.name]
        marks = marks and self.suited("joint").only(marks.name).parts[0]
        return take_trials(parts, marks, query, per_file, lambda part, *how: LAYOUTS[part.layout].events(part, *how))

    def rows(
        self,
        *,
        columns: Sequence[Name] | None = None,
        label: Name = None,
        weights: Name = None,
        count: int | None = None,
        incomplete: bool = False,
    ) -> Rows:
        """The complete rows of some `columns` (by default the first `count` measured ones), with their `label`.

        With `incomplete`, rows that have no label are all kept, with NaN for their missing cells.

        >>> from kde_core import read_table
        >>> read_table("x,y\\n1.5,2\\n2.5,NA\\n3,4").rows().points.tolist()
        [[1.5, 2.0], [3.0, 4.0]]
        """
        self._check_is_table()
        return take_rows(self.suited("joint").parts, columns, label, weights, count, incomplete)

    def recording(
        self,
        *,
        events: Any = None,
        sampling_rate: float | None = None,
        unit: str | None = None,
        event_unit: str | None = None,
        quality: str | Sequence[str] | None = None,
        column: Name | Sequence[Name] = None,
        neuron: Name = None,
    ) -> "Recording":
        """The files as one recording. The keywords are those of `read_recording`; `events` may name one of the files.

        >>> from kde_core import read_table
        >>> read_table("unit,time (s)\\na,0.1\\nb,0.2\\na,0.4").recording().units
        {'a': array([0.1, 0.4]), 'b': array([0.2])}
        """
        from kde_core.reading.recordings.assembly import RecordingQuery, take_recording

        query = RecordingQuery(events, sampling_rate, unit, event_unit, quality, column, neuron)
        return take_recording(self.parts, self.held, query, self.event_sheets)

    def _check_is_table(self) -> None:
        for name, held in self.held.items():
            raise InputError(
                f"{quoted(name) if name else 'This'} is a whole recording ({held.summary.rstrip('.')}). "
                "Open it in the Population view, with kde-core population, or with read_recording."
                + (" Or choose one of its variables." if held.choices else "")
            )

    def __getitem__(self, name: str | int) -> NDArray[Any]:
        return find(self.columns, name).values

    def __repr__(self) -> str:
        return f"<Table: {self.summary}>"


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
    cells = (column.omissions(part.lines, unpadded(column) if part.layout == "groups" else None) for column in numeric)
    return [*part.left_out, *chain.from_iterable(cells)]

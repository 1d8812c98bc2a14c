"""The one model of spike times: units, events and observed time, as every kind of file gives them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, quoted
from kde_core.reading.cells.columns import Column, typed_column, vector_column
from kde_core.reading.cells.lookup import Name, Names
from kde_core.reading.cells.raw_table import Mask, RawTable, encoded
from kde_core.reading.cells.where import Where
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.limits import check_trials
from kde_core.reading.select.files import PerFile
from kde_core.recordings.recording import Covariate, contents

Span = tuple[float, float]
ALWAYS = (-np.inf, np.inf)
TRIALS, ZERO = "trials", "time 0"
"""The table of events that lists the sweeps, and its column of the moments from which their times count."""


@dataclass(frozen=True)
class SpikeQuery:
    """The keywords of `Table.trials`, `Table.recording` and `read_recording`. None leaves a choice open.

    Attributes:
        column, neuron, trial: The columns of spike times, units and trials. Where each line or column is a train,
            neuron="line" or "column" makes those units, and the same for `trial` makes them trials.
        events: The name of one of the files, or events as numbers or objects. False if no file holds events.
        event_table: Which of several tables of events holds the trials. False aligns on none.
        onsets: The column, variable or file of the times to align on, or those times in the unit of the spikes.
        group: The one or more columns that give each trial's condition.
        period: The length of the trials into which to cut a recording.
        window: The time around each onset. An end that is None is filled in.
        recording: When the recording began and ended, on the clock of the file. None leaves an end open.
        trial_count: The number of trials, empty ones included: one for all conditions, or one for each.
        times, start: A spike matrix's time vector or bin width, and the time of its first bin. `times` also names the
            clock of sampled behaviour that has several.
        unit, event_unit: The unit of spike times, and of other times, of which the files do not say.
        sampling_rate: In Hz, for times that count samples. Kilosort's is taken from params.py.
        quality: The labels of the units to keep, such as "good", or "all". By default, all but "noise".
        sessions: Whether several files of spikes are separate sessions, each with the events of the like name.
        where: Clauses that choose units, trials or single spikes, as for `Table.samples`.
        per_file: For some of several files, by name, their own values of the options in `OF_EACH_FILE`.
    """

    column: Names = None
    neuron: Names = None
    trial: Name = None
    events: Any = None
    event_table: Name = None
    onsets: Any = None
    group: Names = None
    period: float | None = None
    window: Sequence[float | None] | None = None
    recording: Sequence[float | None] | None = None
    trial_count: int | Sequence[float] | Mapping[str, int] | None = None
    times: str | float | None = None
    start: float | None = None
    unit: str | None = None
    event_unit: str | None = None
    sampling_rate: float | None = None
    quality: str | Sequence[str] | None = None
    sessions: bool | None = None
    where: Where = None
    per_file: PerFile | None = None

    def refuse(self, *keywords: str) -> None:
        """Raise an error if one of these was given, since the data at hand have no use for it."""
        for keyword in keywords:
            if (value := getattr(self, keyword)) is not None and value is not False:
                raise InputError(
                    f"The option {keyword}, {quoted(str(value))}, has no meaning in the layout of these data. "
                    "Leave it out, or choose another layout."
                )


OF_EACH_FILE = ("column", "trial", "group", "onsets", "trial_count", "times", "start", "recording")


@dataclass(frozen=True)
class Sampled:
    """A covariate that is not read yet, and the unit of its times."""

    read: Callable[[], Covariate]
    time_unit: str


@dataclass(frozen=True, eq=False)
class Sweeps:
    """Stretches of a recording whose clocks each start again. All arrays have a row for each row of `TRIALS`.

    Attributes:
        of_spikes: By unit, the sweep of each spike.
        sweep: The sweep that a trial lies in. One that is cut at several onsets holds several trials.
        recorded: Its start and end, infinite where they are not known.
        number: The number that the file gives the trial, or NaN.
        block: Trials are numbered anew in each block, such as a condition or a session.
        session: Where there are several, a unit was recorded only in its `sessions_of_units`.
        line: Where the trial first appears in the file.
    """

    of_spikes: Mapping[str, Indices]
    sweep: Indices
    recorded: Floats
    number: Floats
    block: Indices
    session: Indices
    line: Floats
    sessions_of_units: Mapping[str, Indices] = field(default_factory=dict)

    @staticmethod
    def counted(count: int, of_spikes: Mapping[str, Indices], **known: Any) -> "Sweeps":
        """So many sweeps with a trial each, of which nothing but what is `known` is known."""
        check_trials(count)
        places, zeros = np.arange(count), np.zeros(count, np.intp)
        plain = Sweeps(
            of_spikes, places, np.tile(ALWAYS, (count, 1)), np.full(count, np.nan), zeros, zeros, places.astype(float)
        )
        return replace(plain, **known)

    def take(self, rows: Indices) -> "Sweeps":
        """Some of the trials."""
        taken: dict[str, Any] = {name: own[rows] for name, own in vars(self).items() if isinstance(own, np.ndarray)}
        return replace(self, **taken)

    def trials_of(self, unit: str) -> Mask:
        """The trials in which a unit was recorded."""
        return np.isin(self.session, self.sessions_of_units.get(unit, self.session))


@dataclass(frozen=True, eq=False)
class Spikes:
    """What one file, or several on one clock, hold of a recording.

    Attributes:
        kind: The format, for a summary.
        units: The spike times of each unit: ascending, unless there are `sweeps`.
        about: Columns with a row for each unit. `unit_title` is what the units' own names are called.
        events: Tables by name. Their columns of the kind "time" state their unit, if it is known.
        observed: For the units of which it is known, the start and end of each stretch in which they were recorded.
        time_unit: That of the spikes, sweeps and observed time: a key of `TIME_UNITS`, or "" if nothing states it.
        sampling_rate: Set if the spikes were counted in samples, and have been divided by it.
        name, origin: What the times are called, and the date from which they count, if any.
        window: The window around the onsets, if the data state it.
        conditions: The columns of `TRIALS` that the layout shows to be conditions.
        filtered: The names of columns with a row for each spike, to which the row filter has been applied.
        options, choices: The roles that were taken, as keywords of `SpikeQuery`, and what else they could be.
    """

    kind: str = "Table"
    units: Mapping[str, Floats] = field(default_factory=dict)
    about: Sequence[Column] = ()
    unit_title: str = "unit"
    sweeps: Sweeps | None = None
    events: Mapping[str, Sequence[Column]] = field(default_factory=dict)
    observed: Mapping[str, Floats] = field(default_factory=dict)
    covariates: Mapping[str, Sampled] = field(default_factory=dict)
    time_unit: str = ""
    sampling_rate: float | None = None
    name: str = "time"
    origin: str = ""
    window: Span | None = None
    conditions: Sequence[str] = ()
    filtered: Sequence[str] = ()
    notes: tuple[Note, ...] = ()
    options: Mapping[str, object] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()

    def in_sweeps(self, sweeps: Sweeps, labels: Sequence[Column]) -> "Spikes":
        """The same spikes as those of sweeps, which the `labels` describe."""
        zero = replace(vector_column(ZERO, np.zeros(len(sweeps.sweep))), kind="time")
        table = [replace(each, unit=each.unit or self.time_unit) if each.kind == "time" else each for each in labels]
        return replace(
            self, sweeps=sweeps, events={**self.events, TRIALS: [replace(zero, unit=self.time_unit), *table]}
        )

    def noting(self, *notes: Note) -> "Spikes":
        """The same with further notes."""
        return replace(self, notes=(*self.notes, *notes))

    def with_units(self, kept: Mask) -> "Spikes":
        """Only some of the units."""
        units = {name: times for (name, times), keep in zip(self.units.items(), kept, strict=True) if keep}
        return replace(self, units=units, about=[column.take(np.flatnonzero(kept)) for column in self.about])

    def with_events(self, table: str, rows: Indices) -> "Spikes":
        """Only some rows of one table of events, in that order."""
        events = {**self.events, table: [column.take(rows) for column in self.events[table]]}
        return replace(self, events=events, sweeps=self.sweeps and self.sweeps.take(rows))

    @property
    def unit_columns(self) -> list[Column]:
        """The units' names, and all else that is known of each."""
        return [typed_column(self.unit_title, np.array(list(self.units), dtype=str)), *self.about]

    @property
    def summary(self) -> str:
        """What the file holds, in a line."""
        return f"{self.kind}: {contents(self.units, len(self.events), len(self.covariates))}."

    def overview(self, name: str) -> Arrangement:
        """The file as a part of a `Table`: a row for each unit."""
        names, *others = self.unit_columns
        counts = vector_column("spikes", np.array([len(times) for times in self.units.values()]))
        sheets = tuple(str(value) for choice in self.choices for value, _ in choice.alternatives)
        raw = RawTable(encoded(), layout="columns", sheets=sheets, choices=self.choices)
        return Arrangement(raw, "columns", (names, counts, *others), np.arange(len(self.units)) + 1, name=name)

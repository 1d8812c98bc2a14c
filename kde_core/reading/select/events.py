"""The one model of trials that every layout fills in, and the layouts with a trial on each line or in a matrix."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, median
from kde_core.checks import as_positive
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, line_list, omitted, told
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import MOST_DEFAULT_GROUPS, starts_with_counting
from kde_core.reading.limits import check_cells, check_trials
from kde_core.reading.select.columns import Name, choice, find, groups_of, named_columns, option_for, optional
from kde_core.units import split_unit
from kde_core.wording import count_of

Span = tuple[float, float]
Counts = int | Sequence[float] | Mapping[str, int]
ALWAYS = (-math.inf, math.inf)
OF_NEURONS = re.compile(r"(?i)(?!.*trial).*(?:neuron|unit|cluster)s?(?![\d_]).*")
LONG_RECORDING = 100


class TrialQuery(NamedTuple):
    """The keywords of `Table.trials`."""

    column: Name | Sequence[Name] = None
    trial: Name = None
    group: Name = None
    onsets: Any = None
    period: float | None = None
    window: Span | None = None
    trial_count: Counts | None = None
    times: str | float | None = None
    unit: str | None = None
    start: float | None = None
    recording: Sequence[float | None] | None = None


class Trial(NamedTuple):
    """Event times, with the trial's place in the file, its own onsets if it has any, and when it was recorded."""

    times: Floats
    place: float = math.inf
    onsets: Floats | None = None
    recorded: Span = ALWAYS


Conditions = dict[str, list[Trial]]
SILENT = Trial(np.empty(0))


@dataclass
class Events:
    """Trials by condition. `source` is the column that gave the times; `span` is the window, if the data state it.

    `options` has an entry for each keyword that the layout makes use of.
    """

    conditions: Conditions
    source: Column | None
    span: Span | None = None
    notes: list[Note] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    options: dict[str, object] = field(default_factory=dict)
    unit: str = ""
    origin: str = ""

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in self.conditions.values() for trial in trials]

    @property
    def pooled(self) -> Floats:
        return np.concatenate([SILENT.times, *(trial.times for trial in self.trials)])

    def name(self, part: Arrangement) -> str:
        """What the times are called."""
        return split_unit(self.source.name)[0] if self.source and self.source.name in part.raw.header else "time"


def line_events(part: Arrangement, query: TrialQuery, onset: Column | None) -> Events:
    """A trial on each line, blank lines too."""
    source, sizes = part.columns[0], part.trial_sizes
    check_trials(len(sizes))
    lines = np.split(source.values, np.cumsum(sizes)[:-1])
    events = Events({}, source, notes=told(source.omissions(part.lines)))
    if query.trial in (1, "1"):
        lines, events.options["trial"] = [line[1:] for line in lines], query.trial
        events.notes += told(omitted("the number that starts each line", part.trial_lines[sizes > 0], "trial"))
    elif query.trial is None and starts_with_counting(source.values[(np.cumsum(sizes) - sizes)[sizes > 0]]):
        text = "The first numbers of the lines count upwards. They were kept as events, and could number the trials."
        events.notes.append(Note("trials", text, weight="caution", action="Leave them out", remedy={"trial": 1}))
    if named_columns(part.columns, query.column):
        events.options["column"] = source.name
    events.conditions[source.name] = [Trial(line[np.isfinite(line)], place) for place, line in enumerate(lines)]
    by_condition(events, *_line_labels(part), query.group, part.trial_lines)
    blank = part.trial_lines[sizes == 0]
    if len(blank) and len(events.conditions) == 1:
        note = Note("trials", f"{count_of(len(blank), 'trial')} without events: {line_list(blank)}.")
        if sizes[-1] == 0 and sizes.any():
            count = int(np.flatnonzero(sizes)[-1]) + 1
            text = f"{note} Blank lines at the end count as trials; without them there are {count:,}."
            action = f"Count {count_of(count, 'trial')}"
            note = Note("trial-count", text, weight="caution", action=action, remedy={"trial_count": count})
        events.notes.append(note)
    return events


def _line_labels(part: Arrangement) -> tuple[list[Column], Column | None]:
    """What could part the lines into conditions, and the likeliest: labels that repeat, or that name neurons."""
    count = len(part.trial_sizes)
    offered = [*part.beside, *part.variables(count)]
    guess = repeating(offered) or next(filter(roles.names_neurons, part.beside), None)
    if not 1 < count <= MOST_DEFAULT_GROUPS or part.beside:
        return offered, guess
    neurons = OF_NEURONS.fullmatch(part.raw.title) and median(part.trial_sizes) >= LONG_RECORDING
    each = vector_column("neuron" if neurons else "line", np.arange(count) + 1)
    return [*offered, each], each if neurons else guess


def matrix_events(part: Arrangement, query: TrialQuery, onset: Column | None) -> Events:
    """Each count stands for that many events at its bin's time. A trial was recorded where its bins hold numbers."""
    matrix, times = part.matrix, query.times
    check_trials(len(matrix))
    check_cells(np.nansum(matrix))
    beside, bins = part.beside, matrix.shape[1]
    clocks = [column for column in beside if len(column.values) == bins and roles.is_clock(column.values)]
    source = find(clocks, times) if isinstance(times, str) else None
    if times is None and clocks:
        source = roles.named_like(roles.EVENT_TIME, clocks) or clocks[0]
    width = 1.0 if source or not times else as_positive(times, "times, the width of a bin,")
    clock = source.values if source else width * np.arange(bins)
    if query.start is not None:
        if not math.isfinite(query.start):
            raise InputError(f"The start of the matrix must be a finite time, not {query.start}.")
        clock = clock - clock[0] + query.start
    step = (clock[-1] - clock[0]) / (bins - 1) if source else width

    def stretch(first: int, last: int) -> Span:
        return float(f"{clock[first]:.15g}"), float(f"{clock[last] + step:.15g}")

    trials = [
        Trial(np.repeat(clock[known], row[known].astype(np.intp)), place, recorded=stretch(known[0], known[-1]))
        for place, (row, known) in enumerate(zip(matrix, map(np.flatnonzero, ~np.isnan(matrix)), strict=True))
    ]
    events = Events({part.raw.title or "spikes": trials}, source, stretch(0, -1))
    if not source and times is None and query.start is None:
        text = "The matrix has no time vector, so its bins are 1 unit wide and start at 0."
        events.notes.append(Note("bins", f"{text} If they are not, give their width and the start.", weight="caution"))
    events.choices += choice("times", "Time vector", source, clocks if source else [])
    events.options |= {"times": source.name if source else width, "start": query.start}
    describing = [column for column in beside if len(column.values) == len(matrix) and column not in clocks]
    by_condition(events, describing, repeating(describing), query.group, np.arange(len(matrix)) + 1)
    return events


def repeating(offered: Sequence[Column]) -> Column | None:
    """The first column whose labels repeat as those of conditions do."""
    counts = ((column, len(column.levels()[0])) for column in offered)
    return next((c for c, count in counts if 2 <= count <= min(MOST_DEFAULT_GROUPS, 0.67 * len(c.values))), None)


def by_condition(events: Events, offered: Sequence[Column], guess: Column | None, group: Name, lines: Indices) -> None:
    """Part the one list of trials by a column that has an entry for each."""
    trials = events.trials
    column = optional(offered, group, guess)
    if column:
        groups, notes = groups_of(column, lines, np.ones(len(trials), np.bool_))
        events.conditions = {
            condition_name(column, name): [trials[row] for row in rows] for name, rows in groups.items()
        }
        events.notes += notes
    events.choices += choice("group", "Conditions", column, offered, none="None")
    events.options["group"] = option_for(column)


def condition_name(column: Column, level: str) -> str:
    """A bare number says little in a legend."""
    return f"{column.name} {level}" if column.is_numeric else level

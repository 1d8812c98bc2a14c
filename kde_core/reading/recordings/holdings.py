"""What one file adds to a recording, on the file's own clock, and the steps that all readers of recordings share."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.notes import Note, left_out
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice
from kde_core.reading.cells.columns import Column, label_column, vector_column
from kde_core.reading.cells.raw_table import RawTable, encoded
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.limits import check_units
from kde_core.reading.select.time_unit import SPELLINGS, stated_unit
from kde_core.recordings.recording import Covariate, contents
from kde_core.wording import count_of

CHUNK = 1 << 18
MOST_NUMBER = 10_000_000  # Of a cluster. A table of this length stands in for a sort.
MOST_RESPELLED = 100_000  # Longer vectors are signals, whose values name nothing.
FEWEST_ONSETS = 8  # Fewer values often rise by chance.
TIME_NAME = re.compile(
    rf"(?:.* )?(?:t|ts|\w*times?|timestamps?|onsets?|starts?|triggers?|on|events?|sample numbers?)"
    rf"(?: (?:in )?(?:{'|'.join(SPELLINGS)}))?"
)
DURATION_NAME = re.compile(r".*\b(?:reaction|duration|delay|latency|hold|wait|rt|iti|isi)\b.*")
QUALITY_NAME = re.compile(r"quality|(?:ks\d? ?)?label|group")
DEPTH_NAME = re.compile(r"(?:.* )?depths?(?: um)?|distance from probe tip(?: um)?")


@dataclass(frozen=True)
class Sampled:
    """A covariate that is not read yet, and the unit of its times."""

    read: Callable[[], Covariate]
    time_unit: str


@dataclass(frozen=True, eq=False)
class Holdings:
    """The parts of a `Recording` that one file has. `kind` names the file's format.

    `time_unit` is that of the spikes and of `observed`: a key of `TIME_UNITS`, or "" if the file does not say. In
    `events`, columns of the kind "time" have theirs as `unit`. `sampling_rate` is set if the spikes were counted in
    samples and have been divided by it. `choices` are the guesses that were made. With `by_trial`, the clock is
    not the file's: its trials were laid end to end.
    """

    kind: str = ""
    units: Mapping[str, Floats] = field(default_factory=dict)
    time_unit: str = ""
    sampling_rate: float | None = None
    events: Mapping[str, Sequence[Column]] = field(default_factory=dict)
    observed: Mapping[str, Floats] = field(default_factory=dict)
    properties: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    covariates: Mapping[str, Sampled] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    choices: tuple[Choice, ...] = ()
    by_trial: bool = False

    def overview(self, name: str) -> Arrangement:
        """The file as a part of a `Table`: a row for each unit."""
        counts = np.array([len(times) for times in self.units.values()])
        columns = [typed_column("unit", np.array(list(self.units), dtype=str))]
        columns.append(vector_column("spikes", counts))
        for title, values in list(self.properties.items())[:6]:
            blank = "" if isinstance(next(iter(values.values())), str) else np.nan
            columns.append(typed_column(title, np.array([values.get(unit, blank) for unit in self.units])))
        sheets = tuple(str(value) for choice in self.choices for value, _ in choice.alternatives)
        raw = RawTable(encoded(), layout="columns", sheets=sheets, choices=self.choices)
        return Arrangement(raw, "columns", tuple(columns), np.arange(len(counts)) + 1, name=name)

    def check_has_clock(self) -> None:
        """Refuse other times beside trials that were laid end to end."""
        if self.by_trial:
            raise InputError(
                "The spike times start again in each trial, so other times cannot be placed among them. "
                "Leave those out, and put each trial's condition in a column beside its spikes."
            )

    @property
    def summary(self) -> str:
        return f"{self.kind}: {contents(self.units, len(self.events), len(self.covariates))}."


def pieces(values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """An array, `CHUNK` values at a time."""
    return (values[start : start + CHUNK] for start in range(0, len(values), CHUNK))


def numbered(clusters: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """The distinct numbers of clusters in rising order, and each spike's place among them.

    >>> numbered(np.array([7, 3, 7]))
    (array([3, 7]...), array([1, 0, 1], dtype=uint16))
    """
    low, high = (clusters.min(), clusters.max()) if len(clusters) else (0, 0)
    if not -MOST_NUMBER <= float(low) <= float(high) <= MOST_NUMBER or not all(map(roles.is_whole, pieces(clusters))):
        raise InputError(
            f"The clusters must be whole numbers of at most {MOST_NUMBER:,}. Check that they are clusters."
        )
    present = np.zeros(int(high) - int(low) + 1, np.bool_)
    for piece in pieces(clusters):
        present[piece.astype(np.intp) - int(low)] = True
    check_units(int(present.sum()))
    lookup, places = np.cumsum(present, dtype=np.uint16) - np.uint16(1), np.empty(len(clusters), np.uint16)
    for piece, own in zip(pieces(clusters), pieces(places), strict=True):
        own[:] = lookup[piece.astype(np.intp) - int(low)]
    return np.flatnonzero(present).astype(np.int64) + int(low), places


def by_unit(places: NDArray[np.integer[Any]], count: int, chunks: Iterable[NDArray[Any]]) -> list[Floats]:
    """The times of each unit from 0 to `count` - 1, as views of one array. `chunks` hold the times in their order.

    A counting sort: its time is linear, and beside the result it needs the memory of one chunk.

    >>> by_unit(np.array([1, 0, 1]), 2, [np.array([5, 6]), np.array([7])])
    [array([6.]), array([5., 7.])]
    """
    sizes = np.zeros(count, np.intp)
    for piece in pieces(places):
        sizes += np.bincount(piece, minlength=count)
    times, ends = np.empty(len(places)), np.cumsum(sizes)
    filled, start = ends - sizes, 0
    for chunk in chunks:
        own = places[start : start + len(chunk)]
        counts = np.bincount(own, minlength=count)
        order = np.argsort(own.astype(np.uint16), kind="stable")
        times[np.repeat(filled - np.cumsum(counts) + counts, counts) + np.arange(len(own))] = chunk[order]
        filled, start = filled + counts, start + len(chunk)
    return np.split(times, ends)[:-1]


def ascending(units: Mapping[str, Floats]) -> tuple[dict[str, Floats], list[Note]]:
    """Each unit's times in order, and a note if some were not finite. Arrays that are in order are not copied."""
    check_units(len(units))
    result, lost = {}, 0
    for name, times in units.items():
        in_order = not len(times) or ((times[1:] >= times[:-1]).all() and np.isfinite(times[[0, -1]]).all())
        result[name] = times if in_order else np.sort(times[np.isfinite(times)])
        lost += len(times) - len(result[name])
    what = f"{count_of(lost, 'spike time')} (missing or infinite)"
    return result, [left_out("missing", what)] if lost else []


def without_padding(values: Floats) -> Floats:
    """A train less the NaN, or the closing zeros, that fill up its column of a matrix.

    >>> without_padding(np.array([0, 0.5, 0, 0])), without_padding(np.array([-0.5, 0, np.nan]))
    (array([0. , 0.5]), array([-0.5,  0. ]))
    """
    values = values[~np.isnan(values)]
    kept = np.trim_zeros(values, "b")
    return kept if len(kept) < len(values) - 1 or (kept[-1:] > 0).any() else values


def typed_column(name: str, values: NDArray[Any]) -> Column:
    """An array whose type says what it is: text stays text, and 0.1 in single precision stays 0.1."""
    if values.dtype.kind == "U":
        cells = encoded(values)
        return label_column(name, cells.numbers, cells.codes, cells.words)
    is_short = values.dtype.kind == "f" and values.dtype.itemsize < 8 and len(values) <= MOST_RESPELLED
    return vector_column(name, values.astype(str).astype(np.float64) if is_short else values)


def unit_properties(units: Sequence[str], columns: Iterable[Column]) -> dict[str, dict[str, object]]:
    """Columns with a row for each unit. The first that gives a depth is "depth", and the sorter's verdict "label"."""
    properties: dict[str, dict[str, object]] = {}
    for column in columns:
        known = ~np.isnan(column.values) if column.is_numeric else column.values != ""
        common, pattern = ("depth", DEPTH_NAME) if column.is_numeric else ("label", QUALITY_NAME)
        name = common if pattern.fullmatch(column.stem) and common not in properties else column.name
        if known.any() and name not in properties and (name == common or name not in ("depth", "label")):
            properties[name] = {units[row]: value for row, value in enumerate(column.values.tolist()) if known[row]}
    return dict(sorted(properties.items(), key=lambda item: item[0] not in ("depth", "label")))


def unit_of(column: Column, raw: RawTable | None = None) -> str:
    """The unit of time that a column's name or cells state, or the titles above it."""
    return stated_unit(column, raw or RawTable(encoded()))


def event_columns(columns: Sequence[Column], unit: str = "", raw: RawTable | None = None) -> list[Column]:
    """A table of events with its times marked by the kind "time"; nothing if it has none.

    The first column that is named as times are, or else the first that rises, holds times. So does every other that
    rises with it, which a duration or a condition does not. `unit` holds where the columns state none.
    """
    as_times = {column: _without_codes(column) for column in columns if column.is_numeric}
    usable = [column for column in as_times.values() if np.isfinite(column.values).any()]
    named = list(filter(_is_named_time, usable))
    usable = [
        c for c in usable if c in named or ((not c.unit or unit_of(c)) and not (columns[1:] and _numbers_rows(c)))
    ]
    rising = [column for column in usable if rises(column.values)]
    anchor = next(iter([c for c in named if c in rising] or named or rising or usable[: len(columns) == 1]), None)
    if not anchor:
        return []
    order: Indices = np.argsort(anchor.values, kind="stable")[: np.count_nonzero(~np.isnan(anchor.values))]
    few = len(order) < FEWEST_ONSETS
    timed = [c for c in usable if c is anchor or (rises(c.values[order]) and (c in named or not few))]
    stated = {column: own for column in timed if (own := unit_of(column) or unit or unit_of(column, raw))}

    def marked(column: Column) -> Column:
        alike = (own for other, own in stated.items() if _share_scale(column.values, other.values))
        return replace(column, kind="time", unit=stated.get(column) or next(alike, ""))

    return [marked(as_times[c]) if as_times.get(c) in timed else replace(c, kind="label") for c in columns]


def _is_named_time(column: Column) -> bool:
    return bool(TIME_NAME.fullmatch(column.stem)) and not DURATION_NAME.fullmatch(column.stem)


def _without_codes(column: Column) -> Column:
    """A column of times with NaN where a 0 or a -1 among them stands for an event that did not happen."""
    coded, later = np.isin(column.values, (0, -1)), np.logical_or.accumulate(column.values > 0)
    rest, is_named = column.values[~coded & np.isfinite(column.values)], _is_named_time(column)
    are_times = (is_named and coded.sum() > 1) or ((is_named or len(rest) >= FEWEST_ONSETS) and rises(rest))
    if are_times and (coded & later).any() and (rest > 0).all():
        return replace(column, values=np.where(coded, np.nan, column.values))
    return column


def _share_scale(one: Floats, other: Floats) -> bool:
    """Whether two columns of times could be in one unit. Units differ tenfold or more."""
    both = np.isfinite(one) & np.isfinite(other)
    low, high = sorted(np.abs(each[both]).max(initial=0) for each in (one, other))
    return bool(high / 5 < low)


def rises(values: Floats) -> bool:
    """Whether most values lie above the last, and nearly all above the one half the table back."""
    values = values[np.isfinite(values)]
    half = len(values) // 2
    return not half or bool(np.mean(values[1:] > values[:-1]) >= 0.8 and np.mean(values[half:] > values[:-half]) >= 0.9)


def _numbers_rows(column: Column) -> bool:
    """Whether a column counts trials or is an ID."""
    named = roles.TRIAL.fullmatch(column.stem) or roles.IDENTIFIER.fullmatch(column.stem)
    counts = column.values[1:] == column.values[:-1] + 1
    return roles.is_whole(column.values) and bool(named or 2 * counts.sum() > len(counts))

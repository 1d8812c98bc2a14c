"""The roles beside the spikes: which columns are times or behaviour, and which events and labels make the trials."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from kde_core.arrays import Floats, Indices, median
from kde_core.notes import Note, Question
from kde_core.observations.replicates import LEAST_TRIALS
from kde_core.reading.cells.accounts import MOST_ANSWERS, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import lookup
from kde_core.reading.cells.patterns import is_smooth, is_whole, rises
from kde_core.reading.cells.time_units import stated_unit
from kde_core.reading.cells.where import Clause
from kde_core.reading.roles.kinds import MOST_DEFAULT_GROUPS, names_identifiers
from kde_core.units import PER_SECOND, split_unit
from kde_core.vocabulary import Meaning, ends_in, is_called, mentions, words_of

Item = TypeVar("Item")
FEWEST_ONSETS = 8  # Fewer values often rise by chance.
MOST_DEFAULT_CONDITIONS = 12  # Past this, too few trials are left for each, and the panels no longer fit a page.
MOST_IN_SERIES = 36  # Directions that are ten degrees apart.
MOST_UNLABELLED = 0.2  # The share of trials that a default split may leave out. Blank sweeps are about a tenth.
UNEVEN_PHASES = 1.5  # Conditions that alternate are equally spaced; a pulse is much shorter than its pause.
_NAMING_CONDITIONS: tuple[tuple[Meaning, ...], ...] = (
    ("group",),
    ("stimulus", "orientation", "direction", "angle"),
    ("setting", "class"),
)
"""What the name of a column of conditions may say, from the likeliest to the least likely."""


def names_times(name: str) -> bool:
    """Whether a name is that of moments, and not of how long something took."""
    words = words_of(split_unit(name)[0])
    is_moment = ends_in(name, "time", "onset", "start") or is_called(name, "event")
    is_moment = is_moment or any(word.endswith(("time", "times")) for word in words[-2:])
    return is_moment and not mentions(name, "duration")


def event_columns(
    columns: Sequence[Column], unit: str = "", captions: Sequence[str] = (), onsets: object = None
) -> list[Column]:
    """A table of events with its times marked by the kind "time"; nothing if it has none.

    The column that `onsets` names, or the first that is named as times are, or else the first that rises, holds times.
    So does every other that rises with it, which a duration or a condition does not. `unit` holds where the columns
    state none.
    """
    uncoded = {column: _without_codes(column) for column in columns if column.is_numeric}
    usable = [column for column in uncoded.values() if np.isfinite(column.values).any()]
    given = lookup(usable, onsets) if isinstance(onsets, str) else None
    named = [column for column in usable if column is given or names_times(column.name)]
    alone = len(usable) == 1 and not _numbers_trials(usable[0])
    usable = [column for column in usable if column in named or _could_be_times(column, alone=alone)]
    rising = [column for column in usable if rises(column.values)]
    candidates = [column for column in named if column in rising] or named or rising or usable[: len(columns) == 1]
    if not candidates:
        return []
    anchor = candidates[0]
    order: Indices = np.argsort(anchor.values, kind="stable")[: np.count_nonzero(~np.isnan(anchor.values))]
    followers = usable if len(order) >= FEWEST_ONSETS else named
    timed = [
        column
        for column in usable
        if column in (anchor, given) or (column in followers and rises(column.values[order]))
    ]
    stated = {column: own for column in timed if (own := stated_unit(column) or unit or stated_unit(column, captions))}

    def marked(column: Column) -> Column:
        if uncoded.get(column) not in timed:
            return replace(column, kind="label")
        times = uncoded[column]
        alike = (own for other, own in stated.items() if _share_scale(times.values, other.values))
        return replace(times, kind="time", unit=stated.get(times) or next(alike, ""))

    return list(map(marked, columns))


def as_times(column: Column) -> Column:
    """A column that is known to hold the times of events."""
    return replace(column, kind="time", unit=stated_unit(column))


def _could_be_times(column: Column, *, alone: bool) -> bool:
    """Not if it is in another unit; nor if it counts the trials or is an ID, unless its numbers are `alone`."""
    if column.unit and not stated_unit(column):
        return False
    counts = column.values[1:] == column.values[:-1] + 1
    numbers_rows = _numbers_trials(column) or 2 * counts.sum() > len(counts)
    return alone or not (is_whole(column.values) and numbers_rows)


def _numbers_trials(column: Column) -> bool:
    return is_called(column.name, "trial") or names_identifiers(column.name)


def _without_codes(column: Column) -> Column:
    """A column of times with NaN where a 0 or a -1 among them stands for an event that did not happen."""
    coded, later = np.isin(column.values, (0, -1)), np.logical_or.accumulate(column.values > 0)
    rest, is_named = column.values[~coded & np.isfinite(column.values)], names_times(column.name)
    are_times = (is_named and coded.sum() > 1) or ((is_named or len(rest) >= FEWEST_ONSETS) and rises(rest))
    if are_times and (coded & later).any() and (rest > 0).all():
        return replace(column, values=np.where(coded, np.nan, column.values))
    return column


def _share_scale(one: Floats, other: Floats) -> bool:
    """Whether two columns of times could be in one unit. Units differ tenfold or more."""
    both = np.isfinite(one) & np.isfinite(other)
    low, high = sorted(np.abs(each[both]).max(initial=0) for each in (one, other))
    return bool(high / 5 < low)


def clock_question(keyword: str, what: str, clocks: Sequence[Column]) -> list[Note]:
    """Ask which of several columns holds some times, unless all give the same ones."""
    first, *others = (column.values / PER_SECOND.get(stated_unit(column), 1.0) for column in clocks)
    if all(np.allclose(first, other, rtol=1e-6, atol=0, equal_nan=True) for other in others):
        return []
    answers = {column.name: {keyword: column.name} for column in clocks[:MOST_ANSWERS]}
    return [Question("clock", f"Several columns could hold the {what}. Which does?", answers)]


def behaviour_columns(columns: Sequence[Column]) -> dict[str, list[Column]]:
    """The covariates among sampled columns: one in two dimensions for each x that has its y, then each smooth one."""
    smooth = {column.name.casefold(): column for column in columns if column.is_numeric and is_smooth(column.values)}
    pairs = {}
    for name, x in smooth.items():
        twins = (name[:place] + "y" + name[place + 1 :] for place, letter in enumerate(name) if letter == "x")
        y = next(filter(None, map(smooth.get, twins)), None)
        if y and mentions(x.name, "across"):
            pairs[f"{split_unit(x.name)[0]}, {split_unit(y.name)[0]}"] = [x, y]
    return pairs | {column.name: [column] for column in smooth.values()}


def marker_columns(columns: Sequence[Column]) -> list[Column]:
    """Among sampled columns, those that are named as events are and hold a few codes."""
    named = [column for column in columns if mentions(column.name, "event", "stimulus", "onset")]
    return [column for column in named if len(column.levels()[0]) <= MOST_DEFAULT_CONDITIONS]


def best_of(ranks: Mapping[Item, int]) -> list[Item]:
    """Those of the lowest rank, in their order."""
    return [item for item, rank in ranks.items() if rank == min(ranks.values())]


def table_rank(name: str) -> int:
    """How likely a table of events is to hold the trials: 0 is the likeliest."""
    if mentions(name, "pause"):
        return 4
    is_likely = ends_in(name, "trial"), mentions(name, "trial", "stimulus", "onset"), mentions(name, "event"), True
    return is_likely.index(True)


def onset_rank(name: str) -> int:
    """How likely a column of times is to hold the onsets of a stimulus: 0 is the likeliest."""
    if mentions(name, "offset"):
        return 4
    starts = mentions(name, "start")
    of_stimulus = mentions(name, "stimulus") and (starts or mentions(name, "onset", "time"))
    is_moment = starts or is_called(name, "time") or mentions(name, "event")
    return (of_stimulus, mentions(name, "onset") and not starts, is_moment, True).index(True)


def is_splitting(column: Column) -> bool:
    """Whether a column holds labels that repeat as those of conditions do."""
    return column.kind != "time" and 2 <= len(column.levels()[0]) <= min(MOST_DEFAULT_GROUPS, 0.67 * len(column.values))


def condition_column(columns: Sequence[Column], onsets: Floats, *, of_sweeps: bool) -> Column | None:
    """The conditions of the trials: a column that is named so, or the only one whose labels repeat.

    A table that was cut into sweeps holds little else, so there any text will do, and any number of levels.
    """
    splitting = [each for each in columns if is_splitting(each) and not mentions(each.name, "session", "identifier")]
    ranks = {}
    for column in splitting:
        names, places = column.levels()
        is_labelled = np.sum(places[np.isfinite(onsets)] < 0) <= MOST_UNLABELLED * np.isfinite(onsets).sum()
        if (
            not is_labelled
            or column.name in ("line", "column")
            or is_called(column.name, "trial")
            or (len(names) > MOST_DEFAULT_CONDITIONS and not of_sweeps)
        ):
            continue
        evidence = [mentions(column.name, *meanings) for meanings in _NAMING_CONDITIONS]
        is_measured = of_sweeps and column.is_numeric and not is_whole(column.values)  # Such as each trial's delay.
        evidence.append(not is_measured and (len(splitting) == 1 or (of_sweeps and not column.is_numeric)))
        if any(evidence):
            ranks[column] = evidence.index(True)
    return next(iter(best_of(ranks)), None)


def stimulus_series(columns: Sequence[Column]) -> Column | None:
    """A column that is named as a stimulus is and holds many numbers, each several times, as for a tuning curve."""
    for column in filter(is_splitting, columns):
        names, places = column.levels()
        is_repeated = (places >= 0).all() and np.bincount(places).min() >= LEAST_TRIALS
        if column.is_numeric and len(names) <= MOST_IN_SERIES and is_repeated and mentions(column.name, "setting"):
            return column
    return None


def event_kinds(column: Column) -> tuple[list[str], Question | None]:
    """If labels say which event each row is, and not which condition: those of onsets, and a question if it is open."""
    names = column.levels()[0]
    ends = [name for name in names if mentions(name, "offset")]
    starts = [name for name in names if mentions(name, "onset", "start") and name not in ends]
    is_pair = bool(starts) and len(starts) == len(ends) == len(names) / 2
    if (is_pair and all(len(words_of(name)) > 1 for name in names)) or not (ends or is_called(column.name, "event")):
        return starts if is_pair else [], None
    if not is_called(column.name, "event") and not any(len(words_of(name)) > 1 for name in ends):
        return [], None  # A laser that is “on” or “off” makes conditions.
    chosen = best_of({name: onset_rank(name) for name in starts})[:1]
    each = {name: {"where": [str(Clause(column.name, "=", (name,)))]} for name in [*chosen, *names][: MOST_ANSWERS - 1]}
    every = {"All, as conditions": {"group": column.name}}
    text = f"Which {quoted(column.name)} starts a trial?"
    return chosen, Question("roles", text, each | every if chosen else every | each)


def switching(column: Column, times: Floats) -> tuple[list[str], Question | None]:
    """If two labels alternate as a line goes on and off: the one that starts the shorter phase, and a question."""
    names, places = column.levels()
    if len(names) != 2 or len(places) < FEWEST_ONSETS or (places[1:] + places[:-1] != 1).any():
        return [], None
    gaps = np.diff(times)
    phases = [median(gaps[places[:-1] == place]) for place in (0, 1)]
    is_worded = any(mentions(name, "offset") for name in names)
    if not (is_worded or max(phases) > UNEVEN_PHASES * min(phases)):
        return [], None
    start, end = sorted(names, key=lambda name: (mentions(name, "offset"), phases[names.index(name)]))
    each = {f"Only {name}": {"where": [str(Clause(column.name, "=", (name,)))]} for name in (start, end)}
    text = f"{quoted(column.name)} goes back and forth between {start} and {end}. Which starts a trial?"
    return [start], Question("roles", text, each | {"Both, as conditions": {"group": column.name}})


def unit_roles(columns: Sequence[Column]) -> dict[str, Column]:
    """Columns with a row for each unit, by name. The first depth is "depth", and the verdict on its sorting "label"."""
    found: dict[str, Column] = {}
    for column in sorted(columns, key=lambda column: mentions(column.name, "sorted by")):  # A person's verdict wins.
        is_depth, is_label = ends_in(column.name.removesuffix("_um"), "depth"), is_called(column.name, "quality")
        role = "depth" if column.is_numeric and is_depth else "label" if not column.is_numeric and is_label else ""
        name = role if role and role not in found else column.name
        if (column.levels()[1] >= 0).any() and name not in found and (name == role or name not in ("depth", "label")):
            found[name] = column
    return dict(sorted(found.items(), key=lambda item: item[0] not in ("depth", "label")))

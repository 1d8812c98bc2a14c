"""What a column is for, judged by its name and its values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from kde_core.arrays import Floats, distinct_values, median
from kde_core.reading.cells.columns import Column

PROBED = 2000
DATES_AS_NUMBERS = ((25_000, 50_000), (19e6, 21e6), (1e9, 2e9), (1e12, 2e12))  # A spreadsheet's, 20240131, Unix.
_NUMBERED = r"(?: ?(?:id|no|nr|num|number|index|idx|name|code|type|#))?"
IDENTIFIER = re.compile(
    r"(?:.* )?(?:id|index|idx|uuid)|(?:\w+ )?(?:no|nr)|#|№|unnamed: \d+|row ?(?:names?|number)?|obs|observation|serial"
    r"|zip(?: code)?|post(?:al)? ?code|phone|\w*nummer|(?:student|roll|record|case|patient|serial) (?:number|code)"
)
TRIAL = re.compile(rf"(?:trial|sweep|rep|repeat|repetition|epoch){_NUMBERED}")
GROUP = re.compile(
    rf"(?:group|cond|condition|class|label|target|category|species|treatment|direction|stimulus|stim|sex|gender|sample"
    rf"|trial type|(?:spike )?clusters?|genotype|cohort){_NUMBERED}"
)
CLASS = re.compile(rf"(?:class|label|target|species|outcome){_NUMBERED}")
GROUPING = re.compile(
    rf"(?:year|month|subject|participant|animal|unit|neuron|cell|channel|session|block|run|site|batch|plot|dose){_NUMBERED}"
)
NEURON = re.compile(rf"(?:neuron|unit|cell|channel|(?:spike )?clusters?){_NUMBERED}")
SESSION = re.compile(rf"(?:session|block|run|subject|participant|animal|mouse|rat|monkey|recording|file){_NUMBERED}")
ONE_TRIAL = re.compile(r"(?:trial|sweep|rep) ?\d+")
ONE_NEURON = re.compile(r"(?:neuron|unit|cell|channel|cluster)(?: ?\d+[a-z]?| [a-z]\d*)")
ONSET = re.compile(
    r"(?:.* )?(?:onsets?|triggers?)(?: times?)?|(?:.* )?(?:stim|stimulus|cue)(?: ?on|(?: on)? ?times?)|trial starts?"
)
EVENT_TIME = re.compile(r"(?:.* )?(?:t|times?|timestamps?|spikes?|spiketimes|events?|latency)")
EVENT_FILE = re.compile(r"(?i)(?!.*spike).*(?:event|trial|stim|onset|trigger|ttl|cue)")
BESIDE_SPIKES = re.compile(rf"{EVENT_FILE.pattern}|(?!.*spike).*(?:behav|position|tracking)")
SPIKE_COUNT = re.compile(r"(?:n )?(?:spikes?|spiked|events?|fired)(?: ?counts?)?|counts?")
INTERVAL = re.compile(r"isis?|(?:inter ?(?:spike|event) )?intervals?")
COUNT = re.compile(r"counts?|freq|frequency|n")
UNCERTAINTY = re.compile(r"(?:.* )?(?:err|error|sd|se|sem|sigma|uncertainty|[12] ?[sσ]e?)")


def with_roles(columns: Sequence[Column], *, named: bool, row_names: bool) -> list[Column]:
    """Mark the columns that hold row names, IDs or the numbers of groups."""
    if len(columns) == 1:
        return list(columns)
    marked = [
        replace(column, kind="index") if row_names and not position else column
        for position, column in enumerate(columns)
    ]
    measured = sum(column.kind in ("number", "time") for column in marked)
    for position, column in enumerate(marked):
        if column.kind == "label":
            present = np.count_nonzero(column.values != "")
            if present > 2 and len(column.words) - 2 == present and not GROUP.fullmatch(column.stem):
                marked[position] = replace(column, kind="index")
        elif column.kind == "number":
            marked[position] = _by_name(column) if named else column
            if marked[position] is column and measured > 1 and not (measured == 2 and COUNT.fullmatch(marked[-1].stem)):
                marked[position] = _by_values(column, position, len(columns), named=named)
            measured -= marked[position].kind != "number"
    return marked


def is_whole(values: Floats) -> bool:
    """Whether all values that are not NaN are whole numbers."""
    return not any((part > np.floor(part)).any() for part in (values[:50], values))


def is_clock(values: Floats) -> bool:
    """Whether the values rise in even steps."""
    if len(values) < 3 or values.dtype.kind != "f" or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(steps.min() > 0 and steps.max() < 1.05 * steps.min())


def counts_trials(values: Floats) -> bool:
    """Whether whole numbers rise from 0 or 1 in runs, as those of trials do in a long table."""
    runs = np.count_nonzero(values[1:] != values[:-1]) + 1
    rising = values[0] in (0, 1) and (values[1:] >= values[:-1]).all()
    return bool(rising and 1 < runs < 0.7 * len(values) and is_whole(values))


def _by_name(column: Column) -> Column:
    if column.stem in ("date", "day", "datetime"):  # Spreadsheets export dates as numbers of days.
        return replace(column, kind="time")
    identifier = bool(IDENTIFIER.fullmatch(column.stem)) and column.name != "NO"
    if not identifier and not any(pattern.fullmatch(column.stem) for pattern in (TRIAL, GROUP, GROUPING)):
        return column
    values = column.values[np.isfinite(column.values)]
    distinct = len(distinct_values(values))
    if not is_whole(values) and distinct > min(20, len(values) / 3):
        return column
    return replace(column, kind="index" if identifier and distinct == len(values) else "category")


def _by_values(column: Column, position: int, width: int, *, named: bool) -> Column:
    values = column.values
    if len(values) < 3 or not np.isfinite(values).all():
        return column
    whole = is_whole(values)
    may_count = len(values) >= 8 or (position == 0 and (values[0] in (0, 1) or 1800 < values[0] < 2100))
    if whole and may_count and (np.diff(values) == 1).all():
        return replace(column, kind="index")
    if column.stem in ("time", "t") and len(values) > 4 and is_clock(values):  # A logger's steps.
        return replace(column, kind="time")
    if not whole:
        return column
    in_runs = (position == 0 or (width == 2 and not named)) and counts_trials(values)
    binary = width <= 10 and len(values) >= 8 and values.min() == 0 and values.max() == 1
    return replace(column, kind="category") if in_runs or binary else column


def measured(columns: Sequence[Column]) -> list[Column]:
    """The columns that may be the default values, the likeliest first. An index is never among them."""
    usable = [column for column in columns if column.is_numeric and np.isfinite(column.values).any()]
    for kind in ("number", "time", "category"):
        if found := [column for column in usable if column.kind == kind]:
            return found
    return []


def without_keys(columns: Sequence[Column], count: int = 1) -> list[Column]:
    """The first `count` columns that do not merely say which row this is; if there are too few, the first ones."""
    found = list(islice((column for column in columns if not _is_key(column.values[:PROBED])), count))
    return found if len(found) == count else list(columns[:count])


def _is_key(values: Floats) -> bool:
    """Whether values are constant, years, dates, IDs, a few codes, or go in even steps as clocks and calendars do."""
    values = values[np.isfinite(values)]
    count, distinct, steps = len(values), len(distinct_values(values)), np.diff(values)
    if count < 4:
        return False
    if steps.min() >= 0 and any(low < values[0] < values[-1] < high for low, high in DATES_AS_NUMBERS):
        return True
    if distinct == 1 or not is_whole(values):
        return distinct == 1 or (count >= 20 and is_clock(values))
    step = median(steps[steps > 0]) if (steps > 0).any() else 0
    regular = np.mean((steps == 0) | (steps == step) | ((steps < 0) & (values[1:] == values.min()))) >= 0.9
    ordered = max(np.mean(steps >= 0), np.mean(steps <= 0)) >= 0.95
    years = values.min() >= 1800 and values.max() <= 2100 and (ordered or np.ptp(values) < max(count, 30))
    numbering = distinct == count >= 8 and (ordered or np.ptp(values) < 1.2 * count)
    return bool(regular or years or numbering or distinct <= min(12, count / 5))


def grouping(columns: Sequence[Column], most: int, *, besides: Sequence[Column | None] = ()) -> Column | None:
    """The column that most plausibly parts the rows into two to `most` groups."""
    others = [column for column in columns if column not in besides and not TRIAL.fullmatch(column.stem)]
    named = [column for column in others if column.kind in ("label", "category") and GROUP.fullmatch(column.stem)]
    texts = [column for column in others if column.kind == "label"]
    return next((column for column in [*named, *texts] if parts_rows(column, most)), None)


def parts_rows(column: Column, most: int) -> bool:
    """Whether most rows have a label in the column, and the labels repeat."""
    names, positions = column.levels()
    labelled = np.count_nonzero(positions >= 0)
    return bool(2 <= len(names) <= min(most, len(positions) / 2) and 2 * labelled > len(positions))


def names_neurons(column: Column) -> bool:
    """Whether the labels are such as “unit 3” or “cell_a”."""
    names = column.levels()[0]
    return len(names) > 1 and all(ONE_NEURON.fullmatch(name.casefold().replace("_", " ")) for name in names)


def unit_column(columns: Sequence[Column]) -> Column | None:
    """The column that names the neuron of each row."""
    named = [column for column in columns if NEURON.fullmatch(column.stem)]
    named.sort(key=lambda column: column.stem.startswith("channel"))
    labelled = (column for column in columns if column.kind == "label" and names_neurons(column))
    return (next(iter(named), None) or next(labelled, None)) if columns[1:] else None


def count_units(columns: Sequence[Column]) -> int:
    """How many neurons a table plainly has the spike times of: in a column each, or in a row for each spike."""
    named = [column for column in columns if ONE_NEURON.fullmatch(column.stem) and column.is_numeric]
    if named and all(not (column.values[1:] < column.values[:-1]).any() for column in named):
        return len(named)
    times = named_like(EVENT_TIME, [column for column in measured(columns) if not NEURON.fullmatch(column.stem)])
    units = unit_column(columns) if times else None
    if not times or not units or not ("spike" in times.stem or len(measured(columns)) <= 2):
        return 0
    count = len(units.levels()[0])
    repeats = 2 * len(distinct_values(times.values[:PROBED])) <= len(times.values[:PROBED])  # As a logger's clock does.
    return 0 if repeats or 2 * count > len(units.values) else count


def is_event_times(values: Floats) -> bool:
    """Whether the values rise, in uneven steps, and seldom stand still."""
    steps = np.diff(values) if values.dtype.kind == "f" else values[:0]
    return bool(len(steps) > 1 and steps.min() >= 0 and np.mean(steps > 0) > 0.9 and not is_clock(values))


def named_like(pattern: re.Pattern[str], columns: Sequence[Column]) -> Column | None:
    """The first column whose name fits."""
    return next((column for column in columns if pattern.fullmatch(column.stem)), None)

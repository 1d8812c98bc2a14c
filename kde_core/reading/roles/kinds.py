"""Which columns are measured, and which only number the rows or name their groups. That holds in every view."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, islice

import numpy as np

from kde_core.arrays import Floats, distinct_values, median
from kde_core.reading.cells.columns import Column, clock_column, leveled_column
from kde_core.reading.cells.patterns import PROBED, are_counts, counts_trials, is_clock, is_sampled, is_whole
from kde_core.vocabulary import Meaning, is_called, mentions, without_ending, words_of

MOST_DEFAULT_GROUPS = 100  # A column with more levels is not proposed as groups: no figure could tell them apart.
MOST_CODES = 12  # Whole numbers with so few levels may be codes, as those of the months are.
LEAST_LABELLED = 2 / 3  # The share of rows that groups without a telling name must hold; set by judgement.
LEAST_FILLED = 0.05  # Default values are at least this share as many as those of the fullest column; set by judgement.
YEARS = (1800, 2100)
DATES_AS_NUMBERS = ((25_000, 50_000), (19e6, 21e6), (1e9, 2e9), (1e12, 2e12))  # A spreadsheet's, 20240131, Unix.
FEWEST_CLOCKS = 25  # Different numbers. Chance gives so many no last digits above 59 three times in a million.
_PARTS_OF_A_TIME: dict[Meaning, tuple[int, int]] = {"hour": (24, 3600), "minute": (59, 60), "second": (60, 1)}
"""The greatest value of each, and its length in seconds."""
NAMING_GROUPS: tuple[Meaning, ...] = ("group", "class", "stimulus", "direction")
_NAMING_LEVELS: tuple[Meaning, ...] = (
    *NAMING_GROUPS,
    "trial",
    "subject",
    "session",
    "unit",
    "site",
    "stratum",
    "place",
)


def with_kinds(columns: Sequence[Column], *, named: bool, row_names: bool) -> list[Column]:
    """The columns, with those marked that hold row names, IDs or the numbers of groups."""
    columns = list(map(_without_colon, columns))
    if len(columns) == 1:
        return columns
    marked = [replace(columns[0], kind="index") if row_names else columns[0], *columns[1:]]
    spare = sum(column.kind in ("number", "time") for column in marked) - 1 - is_called(marked[-1].name, "count")
    has_counts = called(marked, "count") is not None
    for place, column in enumerate(marked):
        if column.kind == "label" and _names_each_row(column):
            marked[place] = replace(column, kind="index")
        elif column.kind == "number":
            marked[place] = _by_name(column) if named else column
            is_tallied = has_counts and mentions(column.name, "level")  # Its levels rise as row numbers do.
            if marked[place] is column and spare > 0 and not is_tallied:
                marked[place] = _by_values(column, place, len(columns), named=named)
            spare -= marked[place].kind != "number"
    return _with_whole_times(marked)


def _names_each_row(column: Column) -> bool:
    present = int(np.count_nonzero(column.values != ""))
    return present > 2 and len(column.words) - 2 == present and not is_called(column.name, *NAMING_GROUPS)


def names_identifiers(name: str) -> bool:
    """Whether a name is such as “id” or “sample no”. After several words “no” is an answer, and “NO” is a gas."""
    before, words = without_ending(name.removesuffix(": 0"), "identifier"), words_of(name)
    return before is not None and name != "NO" and (len(before) < 2 or words[-1] != "no")


def names_subjects(name: str) -> bool:
    """Whether a name is such as “mouse”, “patient no” or “animal_id”."""
    return is_called(name, "subject") or (names_identifiers(name) and mentions(name, "subject"))


def _by_name(column: Column) -> Column:
    if is_called(column.name, "date"):  # Spreadsheets export dates as numbers of days.
        return replace(column, kind="time")
    identifies = names_identifiers(column.name)
    if not identifies and (not is_called(column.name, *_NAMING_LEVELS) or is_called(column.name, "count")):
        return column
    values = column.values[np.isfinite(column.values)]
    distinct = len(distinct_values(values))
    if not is_whole(values) and len(column.levels()[0]) > distinct and column.codes.all():  # As 1.1 and 1.10 are two.
        return leveled_column(column.name, *column.levels())
    if not is_whole(values) and distinct > min(20, len(values) / 3):
        return column
    return replace(column, kind="index" if identifies and distinct == len(values) else "category")


def _by_values(column: Column, place: int, width: int, *, named: bool) -> Column:
    values = column.values
    if len(values) < 3 or not np.isfinite(values).all():
        return column
    whole = is_whole(values)
    may_count = len(values) >= 8 or (place == 0 and (values[0] in (0, 1) or YEARS[0] < values[0] < YEARS[1]))
    if whole and may_count and (np.diff(values) == 1).all():
        return replace(column, kind="index")
    if is_called(column.name, "time") and len(values) > 4 and is_clock(values):  # A logger's steps.
        return replace(column, kind="time")
    if not whole:
        return column
    in_runs = (place == 0 or (width == 2 and not named)) and counts_trials(values)
    binary = len(values) >= 8 and values.min() == 0 and values.max() == 1 and width <= 10
    return replace(column, kind="category") if in_runs or binary else column


def _with_whole_times(columns: list[Column]) -> list[Column]:
    """Hours, minutes and seconds are parts of one time, which becomes a further column."""
    parts: dict[tuple[str, ...], dict[Meaning, Column]] = {}
    for column in columns:
        for meaning, (most, _) in _PARTS_OF_A_TIME.items():
            if column.is_numeric and (owner := without_ending(column.name, meaning)) is not None:
                known = column.values[np.isfinite(column.values)]
                if not ((known < 0) | (known > most)).any() and (meaning == "second" or is_whole(known)):
                    parts.setdefault(owner, {}).setdefault(meaning, column)
    for own in (own for own in parts.values() if "minute" in own and len(own) > 1):
        seconds = np.sum([column.values * _PARTS_OF_A_TIME[meaning][1] for meaning, column in own.items()], axis=0)
        whole = clock_column(":".join(column.name for column in own.values()), seconds, stopwatch="hour" not in own)
        columns = [*(replace(each, kind="category") if each in own.values() else each for each in columns), whole]
    return columns


def _without_colon(column: Column) -> Column:
    """Times of day that are written as 2315, as such. Other numbers would have 60 to 99 among their last digits."""
    if not column.is_numeric or column.times or column.unit or not is_called(column.name, "time", "time of day"):
        return column
    known = distinct_values(column.values[np.isfinite(column.values)])
    if len(known) < FEWEST_CLOCKS or not are_counts(known) or not 1000 < known[-1] <= 2400 or (known % 100 >= 60).any():
        return column
    hours, minutes = np.divmod(np.where(np.isfinite(column.values), column.values, np.nan), 100)
    return clock_column(column.name, 3600 * hours + 60 * minutes)


def called(columns: Sequence[Column], *meanings: Meaning) -> Column | None:
    """The first column whose whole name has one of the meanings."""
    return next((column for column in columns if is_called(column.name, *meanings)), None)


def measured(columns: Sequence[Column]) -> list[Column]:
    """The columns that may be the default values. An index is never among them."""
    usable = [column for column in columns if column.is_numeric and np.isfinite(column.values).any()]
    for kind in ("number", "time", "category"):
        if found := [column for column in usable if column.kind == kind]:
            return sorted(found, key=lambda column: not column.times)  # A day's number says less than a clock.
    return []


def without_keys(columns: Sequence[Column], count: int = 1) -> list[Column]:
    """The first `count` columns that say more than which row this is; if there are too few, the first ones.

    Those that are nearly empty beside the fullest, and a device's record of its battery, are passed over too.
    """
    if len(columns) <= count:
        return list(columns)
    sizes = [np.count_nonzero(np.isfinite(column.values)) for column in columns]
    least = LEAST_FILLED * max(sizes)
    filled = (column for column, size in zip(columns, sizes, strict=True) if size >= least)
    telling = (each for each in filled if not mentions(each.name, "battery") and not _is_key(each.values[:PROBED]))
    found = list(islice(telling, count))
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
        return distinct == 1 or (count >= 20 and is_clock(values)) or is_sampled(values)
    step = median(steps[steps > 0]) if (steps > 0).any() else 0
    starts_again = (steps < 0) & (values[1:] == values.min())
    regular = np.mean((steps == 0) | (steps == step) | starts_again) >= 0.9
    ordered = max(np.mean(steps >= 0), np.mean(steps <= 0)) >= 0.95
    years = values.min() >= YEARS[0] and values.max() <= YEARS[1] and (ordered or np.ptp(values) < max(count, 30))
    numbering = distinct == count >= 8 and (ordered or np.ptp(values) < 1.2 * count)
    return bool(regular or years or numbering or distinct <= min(MOST_CODES, count / 5))


def could_group(column: Column) -> bool:
    """Whether a column is worth offering as groups: it holds labels, or a few numbers that repeat."""
    if column.kind != "number":
        return column.kind in ("label", "category")
    top = column.values[:300]
    return len(distinct_values(top[~np.isnan(top)])) <= min(30, len(top) / 2)


def parts_rows(column: Column, most: int = MOST_DEFAULT_GROUPS) -> bool:
    """Whether most rows have a label in the column, and two to `most` labels repeat."""
    names, places = column.levels()
    labelled = np.count_nonzero(places >= 0)
    return bool(2 <= len(names) <= min(most, len(places) / 2) and 2 * labelled > len(places))


def grouping(columns: Sequence[Column]) -> Column | None:
    """The column that most plausibly parts the rows into groups: one that is named so, or else one of text.

    Text in only some rows is a flag. So is what lies amid the many measurements of an instrument, unless named a group.
    """
    measured_before = accumulate(column.kind == "number" for column in columns)
    labels = [
        column
        for column, count in zip(columns, measured_before, strict=True)
        if column.kind in ("label", "category")
        and (count <= MOST_CODES or column is columns[-1] or is_called(column.name, "group", "class"))
    ]
    named = [column for column in labels if is_called(column.name, *NAMING_GROUPS)]
    texts = [column for column in labels if column.kind == "label" and not is_called(column.name, "trial")]
    texts = [column for column in texts if np.mean(column.levels()[1] >= 0) >= LEAST_LABELLED]
    # Subjects are compared with each other only if nothing else parts the rows.
    texts.sort(key=lambda column: names_subjects(column.name) or names_identifiers(column.name))
    return next(filter(parts_rows, [*named, *texts]), None)

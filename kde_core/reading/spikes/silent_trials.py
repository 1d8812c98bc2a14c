"""Trials without events, which a long table does not list: found in gaps of the numbering, asked for, or given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values, median
from kde_core.errors import InputError
from kde_core.groups import rows_by_level
from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.patterns import is_whole
from kde_core.reading.cells.raw_table import EMPTY
from kde_core.reading.limits import MAX_TRIALS, check_trials
from kde_core.reading.spikes.model import TRIALS, Spikes, Sweeps
from kde_core.wording import count_of

UNLIKELY = 7.0  # Expected spikes. A Poisson cell fails to fire so many less than once in a thousand times.


def with_gaps_filled(spikes: Spikes, needed: Sequence[Column], condition: Column | None) -> Spikes:
    """Add a silent trial for each number that a block skips. If the labels that are `needed` cannot be known, ask."""
    sweeps = _sweeps(spikes)
    if not (np.abs(sweeps.number) < 1e9).all() or not is_whole(sweeps.number):
        return spikes
    blocks = [rows for rows in rows_by_level(sweeps.block, sweeps.block.max() + 1) if len(rows)]
    first = min(sweeps.number.min(), 1) if sweeps.number.min() <= 3 else sweeps.number.min()
    lasts = np.array([sweeps.number[rows].max() for rows in blocks])
    absent, listed = int((lasts - first + 1).sum()) - len(sweeps.sweep), trial_counts(spikes, condition)
    labels = [column for column in needed if not _is_numbering(column, sweeps)]
    if absent > 2 * len(sweeps.sweep) or not all(_is_constant(column, sweeps.block) for column in labels):
        can_add = all(_is_constant(column, _places(spikes, condition)) for column in needed)
        return spikes.noting(*_how_many(absent, listed, can_add=can_add))
    # A block that ends early may have had silent last trials, if its cell is sparse enough.
    counts = _spike_counts(spikes)
    rates = np.array([counts[rows].sum() for rows in blocks]) / (lasts - first + 1)
    may_go_on = (lasts < lasts.max()) & (rates * (lasts.max() - lasts) < UNLIKELY) & bool(spikes.conditions)
    ends = np.where(may_go_on, lasts.max(), lasts)
    check_trials(int((ends - first + 1).sum()))
    skipped = [
        np.setdiff1d(np.arange(first, end + 1), sweeps.number[rows]) for rows, end in zip(blocks, ends, strict=True)
    ]
    if not (added := sum(map(len, skipped))):
        return spikes
    models = np.concatenate([_last_before(sweeps, rows, own) for rows, own in zip(blocks, skipped, strict=True)])
    filled = _with_silent(spikes, models, sweeps.block, np.concatenate(skipped))
    filled = filled.with_events(TRIALS, np.lexsort((_sweeps(filled).number, _sweeps(filled).block)))
    text = f"Gaps in the numbers of the trials were counted as {count_of(added, 'trial')} without events."
    if not may_go_on.any() and all(rate < UNLIKELY for rate, own in zip(rates, skipped, strict=True) if len(own)):
        note = Note("trials", text, weight="caution", paper=text)
        return filled.noting(note.offering("Count only the listed trials", {"trial_count": listed}))
    of_added = _places(spikes, condition)[models]
    whole = [count + np.count_nonzero(of_added == place) for place, count in enumerate(listed)]
    answers = {f"Yes, {sum(whole):,} in all": {"trial_count": whole}, f"No, {sum(listed):,}": {"trial_count": listed}}
    asked = f"The numbers of the trials skip {count_of(added, 'trial')}. Did those take place, without events?"
    return filled.noting(Question("trials", asked, answers, paper=text))


def _last_before(sweeps: Sweeps, rows: Indices, numbers: Floats) -> Indices:
    """For each skipped number, the trial among `rows` that comes before it, and so is of the same session."""
    ordered: Indices = rows[np.argsort(sweeps.number[rows])]
    places: Indices = sweeps.number[ordered].searchsorted(numbers) - 1
    return ordered.take(places, mode="clip")


def _how_many(absent: int, listed: list[int], *, can_add: bool) -> list[Note]:
    if absent <= 0:
        return []
    skipped, each = count_of(absent, "trial"), round((sum(listed) + absent) / len(listed))
    text = f"How many trials were there? Their numbers skip {skipped}. If those had no events, the rates are too high."
    answers: dict[str, dict[str, object]] = {f"Only the {sum(listed):,} listed": {"trial_count": listed}}
    if can_add and max(listed) <= each <= MAX_TRIALS:
        answers[f"{each:,} in {'each condition' if len(listed) > 1 else 'all'}"] = {"trial_count": each}
    paper = f"The count of trials left out {skipped} that the data did not list."
    return [Question("uncounted-trials", text, answers, paper=paper)]


def trial_counts(spikes: Spikes, condition: Column | None) -> list[int]:
    """The number of trials in each condition."""
    places = _places(spikes, condition)
    return np.bincount(places[places >= 0]).tolist()  # type: ignore[no-any-return]


def with_trial_counts(spikes: Spikes, condition: Column | None, wanted: Sequence[float]) -> Spikes:
    """Add silent trials at the end of each condition, or drop its last silent ones."""
    places, is_silent = _places(spikes, condition), _spike_counts(spikes) == 0
    kept, models, numbers = np.ones(len(places), np.bool_), [], []
    for place, (rows, count) in enumerate(zip(rows_by_level(places, len(wanted)), wanted, strict=True)):
        silent = rows[is_silent[rows]]
        fewest = max(len(rows) - len(silent), 1)
        if not isinstance(count, int | float | np.integer) or not fewest <= count <= MAX_TRIALS or count % 1:
            which = f" of {quoted(condition.levels()[0][place])}" if condition else ""
            raise InputError(
                f"The number of trials{which} must be a whole number from {fewest:,} (those with events) "
                f"to {MAX_TRIALS:,}, not {count}."
            )
        kept[silent[::-1][: max(len(rows) - int(count), 0)]] = False
        longest = rows[np.diff(_sweeps(spikes).recorded[rows].clip(-1e300, 1e300)).argmax()]
        models += [longest] * (int(count) - len(rows))
        own = _sweeps(spikes).number[rows]
        last = own.max() if np.ptp(own) + 1 == len(own) else np.nan  # Numbers without gaps go on.
        numbers += [last + step for step in range(1, int(count) - len(rows) + 1)]
    check_trials(len(places) + len(models))
    counted = _with_silent(spikes, np.array(models, np.intp), places, np.array(numbers))
    counted = counted.with_events(TRIALS, np.flatnonzero(np.r_[kept, np.ones(len(models), np.bool_)]))
    if kept.all() and not models:
        return counted
    total, silent_count = len(_sweeps(counted).sweep), np.count_nonzero(_spike_counts(counted) == 0)
    text = f"The number of trials was set to {total:,}, of which {silent_count:,} had no events."
    return counted.noting(Note("trials", text, paper=text))


def check_known(spikes: Spikes, columns: Sequence[Column]) -> None:
    """Refuse a filter on a label that the trials which the file does not list cannot be given."""
    for column in columns if spikes.sweeps else ():
        if (column.levels()[1][np.isinf(_sweeps(spikes).line)] < 0).any():
            raise InputError(
                f"The trials without events have no {quoted(column.name)}, so the filter cannot choose among them. "
                "Add that column to the conditions, and give a count of trials for each."
            )


def _is_numbering(column: Column, sweeps: Sweeps) -> bool:
    """Whether a column holds the numbers of the trials."""
    return column.is_numeric and np.array_equal(column.values, sweeps.number)


def _sweeps(spikes: Spikes) -> Sweeps:
    assert spikes.sweeps is not None
    return spikes.sweeps


def _places(spikes: Spikes, condition: Column | None) -> Indices:
    """Each trial's place among the conditions."""
    return condition.levels()[1] if condition else np.zeros(len(_sweeps(spikes).sweep), np.intp)


def _spike_counts(spikes: Spikes) -> Indices:
    """The number of spikes of all units in each trial."""
    sweeps = _sweeps(spikes)
    return np.bincount(np.concatenate(list(sweeps.of_spikes.values())), minlength=sweeps.sweep.max() + 1)[sweeps.sweep]


def _is_constant(column: Column, blocks: Indices) -> bool:
    """Whether a column has one label within each block."""
    names, places = column.levels()
    return len(distinct_values(blocks * (len(names) + 1.0) + places)) == len(distinct_values(blocks))


def _with_silent(spikes: Spikes, models: Indices, blocks: Indices, numbers: Floats) -> Spikes:
    """Append a silent trial like each of the `models`. It has the labels that are the same throughout its block."""
    sweeps = _sweeps(spikes)
    count = len(sweeps.sweep)
    rows, is_new = np.r_[np.arange(count), models], np.arange(count + len(models)) >= count

    def extended(column: Column) -> Column:
        longer = column.take(rows)
        if _is_numbering(column, sweeps):
            return replace(vector_column(column.name, np.r_[column.values, numbers]), kind="label")
        if column.kind == "time":  # Without spikes, any onset will do.
            known = column.values[np.isfinite(column.values)]
            return replace(longer, values=np.where(is_new, median(known) if len(known) else np.nan, longer.values))
        if _is_constant(column, blocks):
            return longer
        values = np.where(is_new, np.nan if column.is_numeric else "", longer.values)
        return replace(longer, values=values, codes=np.where(is_new, EMPTY, longer.codes).astype(np.int32))

    unused = 1 + max(int(own.max(initial=0)) for own in (sweeps.sweep, *sweeps.of_spikes.values()))
    longer = replace(
        sweeps.take(rows),
        sweep=np.r_[sweeps.sweep, unused + np.arange(len(models))],
        number=np.r_[sweeps.number, numbers],
        line=np.r_[sweeps.line, np.full(len(models), np.inf)],
    )
    return replace(spikes, sweeps=longer, events={**spikes.events, TRIALS: list(map(extended, spikes.events[TRIALS]))})

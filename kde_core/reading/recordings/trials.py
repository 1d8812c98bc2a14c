"""Spikes whose times start again in each trial, as a recording on one clock."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.limits import check_trials
from kde_core.reading.recordings.holdings import Holdings, ascending, by_unit, pieces
from kde_core.wording import count_of, number

TRIALS = "trials"
ZERO = "time 0"


def end_to_end(
    held: Holdings,
    names: Sequence[str],
    units: Indices,
    times: Floats,
    trials: Indices,
    count: int,
    labels: Sequence[Column],
    recorded: Floats | None = None,
) -> Holdings:
    """`held` with `count` trials one after the other, and unobserved gaps between them.

    Each spike has its place among the `names` in `units`, and its trial in `trials`. `labels` have a row for each
    trial; those of the kind "time" count from the trial's own zero, as do the start and the end of each in `recorded`.
    """
    check_trials(count)
    ends = times if recorded is None else recorded
    finite = ends[np.isfinite(ends)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 0)
    if not 0 < high - low < 1e100:
        raise InputError("The trials need spikes at two or more ordinary times. Check the column of times.")
    # A power of two is added without rounding, and so wide a gap keeps a window from reaching the next trial.
    zeros = 2.0 ** math.ceil(math.log2(4 * max(abs(low), abs(high)))) * np.arange(1, count + 1)
    trains = by_unit(units, len(names), pieces(times + zeros[trials]))
    spikes, notes = ascending(dict(zip(names, trains, strict=True)))
    columns = [replace(vector_column(ZERO, np.zeros(count)), kind="time"), *labels]
    events = [
        replace(each, values=each.values + zeros, unit=held.time_unit) if each.kind == "time" else each
        for each in columns
    ]
    text = f"The times start again in each of {count_of(count, 'trial')}."
    if recorded is None:
        text += (
            f" Each counts as recorded from {number(low)} to {number(high)}, the earliest and the latest spike of all."
        )
    observed = dict.fromkeys(names, zeros[:, None] + ((low, high) if recorded is None else recorded))
    notes = [*held.notes, Note(TRIALS, text), *notes]
    return replace(held, units=spikes, events={TRIALS: events}, observed=observed, notes=tuple(notes), by_trial=True)

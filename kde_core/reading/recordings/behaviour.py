"""Sampled behaviour in a table, told from events by its even clock and its smooth values."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from kde_core.arrays import Floats, median
from kde_core.reading.cells import roles
from kde_core.reading.cells.columns import Column
from kde_core.reading.recordings.holdings import Sampled, unit_of
from kde_core.recordings.recording import Covariate
from kde_core.units import split_unit

FEWEST_SAMPLES = 200  # With fewer rows, a table is taken to list events.
MOST_UNEVEN = 0.1  # The share of steps that may be off by half, as where a camera lost frames.
X_NAME = re.compile(r"((?:.*[^a-z])?(?:pos|position)?)x((?:pos|position)?(?:[^a-z].*)?)")


def is_sampled(times: Floats) -> bool:
    """Whether there are many times, in even steps but for jitter and lost frames."""
    start = times[: 10 * roles.PROBED].astype(np.float64)
    steps = np.diff(start[np.isfinite(start)])
    if len(steps) + 1 < FEWEST_SAMPLES or not (steps >= 0).all():
        return False
    return bool(np.mean(np.abs(steps - median(steps)) >= median(steps) / 2) <= MOST_UNEVEN)


def _is_smooth(column: Column) -> bool:
    """Whether each value tends to lie near the last, as behaviour does and the conditions of trials do not."""
    values = column.values[np.isfinite(column.values)] if column.is_numeric else np.empty(0)
    steps = np.diff(values)
    moves = len(steps) > 1 and np.mean(steps != 0) > 0.05 and not (steps > 0).all()
    return bool(moves and median(np.abs(steps)) < values.std() / 3 and len(set(values[::7].tolist())) > 20)


def sampled_columns(clock: Column, columns: Sequence[Column]) -> dict[str, Sampled]:
    """A covariate in two dimensions for each x that has its y, and one for each smooth column."""
    smooth = {each.name.casefold(): each for each in columns if each.name != clock.name and _is_smooth(each)}
    parts = {}
    for name, x in smooth.items():
        if (match := X_NAME.fullmatch(name)) and (y := smooth.get(f"{match[1]}y{match[2]}")):
            parts[f"{split_unit(x.name)[0]}, {split_unit(y.name)[0]}"] = [x, y]
    parts |= {each.name: [each] for each in smooth.values()}
    return {name: Sampled(partial(_covariate, clock.values, own), unit_of(clock)) for name, own in parts.items()}


def _covariate(times: Floats, columns: Sequence[Column]) -> Covariate:
    values = np.column_stack([each.values for each in columns]) if columns[1:] else columns[0].values
    return Covariate(times, values, columns[0].unit)

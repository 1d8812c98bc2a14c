"""The prepared data of a density or a rate, from which any number of curves and histograms can be made."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.checks import as_bounds, as_window
from kde_core.errors import InputError
from kde_core.notes import Note, missing_notes
from kde_core.numerics.boundary import Boundary
from kde_core.observations.prepare import Observations, observe
from kde_core.observations.trials import TrialIndex, as_trials
from kde_core.wording import count_of

NO_EVENTS = Note("no-events", "There are no events in the window, so the rate is 0.")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Observations within a boundary, and notes on what was left out. Only a rate has ``trials``, and may be empty."""

    observations: Observations | None
    boundary: Boundary
    trials: int | None
    notes: tuple[Note, ...]


def sample_dataset(x: Any, bounds: Any, weights: Any, counts: Any, log: bool) -> Dataset:
    """The values of one variable."""
    data = observe(x, Boundary(*as_bounds(bounds), log), weights=weights, counts=counts)
    return Dataset(data, data.boundary, None, tuple(missing_notes(data.missing)))


def trial_dataset(trials: Any, window: Any) -> Dataset:
    """Pool the events inside the window."""
    rows, (start, end) = as_trials(trials), as_window(window)
    times = np.concatenate(rows)
    trial_of = np.repeat(np.arange(len(rows)), [row.size for row in rows])
    if np.isinf(times).any():
        raise InputError("Some event times are infinite. Remove them.")
    # A time that misses the edge only by the noise of subtracting an onset is on the edge.
    slack = 1e-9 * (end - start)
    inside = (times >= start - slack) & (times <= end + slack)
    notes: list[Note] = []
    if not inside.all():
        missing = np.count_nonzero(np.isnan(times))
        outside = times.size - np.count_nonzero(inside) - missing
        notes += missing_notes(missing)
        notes += [Note("outside", f"Left out {count_of(outside, 'event')} outside the window.")] if outside else []
        times, trial_of = times[inside], trial_of[inside]
    boundary = Boundary(start, end)
    data = observe(boundary.clip(times), boundary, trials=TrialIndex(len(rows), trial_of)) if times.size else None
    return Dataset(data, boundary, len(rows), tuple(notes))

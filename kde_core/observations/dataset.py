"""The prepared data of a density or a rate."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.checks import as_window
from kde_core.errors import InputError
from kde_core.notes import missing_notes
from kde_core.observations.prepare import Observations, observe
from kde_core.observations.trials import TrialIndex, as_trials
from kde_core.wording import count_of


@dataclass(frozen=True, eq=False)
class Dataset:
    """Prepared data, with their bounds in the data's unit. Only a rate may have no data."""

    data: Observations | None
    bounds: tuple[float, float]
    trials: TrialIndex | None = None
    notes: tuple[str, ...] = ()


def trial_source(trials: Any, window: Any) -> Dataset:
    """Pool the events inside the window."""
    rows, (start, end) = as_trials(trials), as_window(window)
    times = np.concatenate(rows)
    trial_of = np.repeat(np.arange(len(rows)), [row.size for row in rows])
    if np.isinf(times).any():
        raise InputError("Some event times are infinite. Remove them.")
    # A time that misses the edge only by the noise of subtracting an onset is on the edge.
    slack = 1e-9 * (end - start)
    inside = (times >= start - slack) & (times <= end + slack)
    notes: list[str] = []
    if not inside.all():
        missing = np.count_nonzero(np.isnan(times))
        outside = times.size - np.count_nonzero(inside) - missing
        notes += missing_notes(missing)
        notes += [f"Left out {count_of(outside, 'event')} outside the window."] * bool(outside)
        times, trial_of = times[inside], trial_of[inside]
    # Events locked to a rhythm look like heaping, and must stay as they are.
    data = observe(times.clip(start, end, out=times), bounds=(start, end), heaping=False) if times.size else None
    return Dataset(data, (start, end), TrialIndex(len(rows), trial_of), tuple(notes))

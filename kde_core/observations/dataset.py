"""The prepared data of a density or a rate, from which any number of curves and histograms can be made."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import aligned, as_bounds, as_window
from kde_core.errors import InputError
from kde_core.notes import Note, missing_notes
from kde_core.numerics.boundary import Boundary
from kde_core.observations.exposure import Exposure
from kde_core.observations.prepare import Observations, observe
from kde_core.observations.trials import TrialIndex, as_trials, record_numbers
from kde_core.wording import count_of

_FEW_WORTH = 10
NO_EVENTS = Note("no-events", "There are no events in the window, so the rate is 0.")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Observations within a boundary, and notes on what was left out. Only a rate has ``trials``, and may be empty."""

    observations: Observations | None
    boundary: Boundary
    trials: int | None
    notes: tuple[Note, ...]
    bound_notes: tuple[Note, ...] = ()
    """Why there are bounds that were not given."""


def sample_dataset(x: Any, bounds: Any, weights: Any, counts: Any, log: bool, *, scale: bool = False) -> Dataset:
    """The values of one variable, within the bounds as given. With ``scale`` they are levels, however rare."""
    weights, counts = aligned(weights, x), aligned(counts, x)
    data = observe(x, Boundary(*as_bounds(bounds), log), weights=weights, counts=counts, scale=scale)
    uneven = _uneven_weight_notes(data.weights) if weights is not None and data.weights is not None else []
    return Dataset(data, data.boundary, None, (*missing_notes(data.missing), *uneven))


def trial_dataset(trials: Any, window: Any, recorded: Any = None) -> Dataset:
    """Pool the events inside the window. Where some trials were not recorded, the others' events weigh more."""
    rows, window = as_trials(trials), as_window(window)
    times, sizes = np.concatenate(rows), [row.size for row in rows]
    if np.isinf(times).any():
        raise InputError("Some event times are infinite. Remove them.")
    exposure = None if recorded is None else Exposure.of(recorded, len(rows), window)
    boundary = Boundary(*exposure.window if exposure else window)
    starts, ends = (exposure.starts.repeat(sizes), exposure.ends.repeat(sizes)) if exposure else window
    # A time that misses the edge only by the noise of subtracting an onset is on the edge.
    slack = 1e-9 * boundary.length
    inside = (times >= starts - slack) & (times <= ends + slack) & (ends > starts)
    records = record_numbers(rows)
    trial_of, notes = records.repeat(sizes), _exposure_notes(exposure, window) if exposure else []
    times = times.clip(starts, ends)
    if not inside.all():
        missing = np.count_nonzero(np.isnan(times))
        notes += missing_notes(missing)
        if outside := times.size - np.count_nonzero(inside) - missing:
            what = f"{count_of(outside, 'event')} outside the {'recorded part of the ' if exposure else ''}window"
            notes.append(Note("outside", f"Left out {what}.", paper=f"The analysis left out {what}."))
        times, trial_of = times[inside], trial_of[inside]
    stretches = np.column_stack((exposure.starts, exposure.ends)) if exposure and exposure.partial else None
    index = TrialIndex(len(rows), int(records.max()) + 1, trial_of, records, stretches)
    if copies := index.given - index.count:
        text = (
            f"Exact copies of other trials ({copies:,}) count in the rate, but add no evidence for its detail or band."
        )
        notes.append(Note("duplicates", text, paper=text))
    weights = len(rows) / exposure.trials_at(times) if exposure and exposure.partial else None
    data = observe(times, boundary, weights=weights, trials=index) if times.size else None
    return Dataset(data, boundary, len(rows), tuple(notes))


def _exposure_notes(exposure: Exposure, window: tuple[float, float]) -> list[Note]:
    notes = []
    if exposure.window != window:
        text = "The window was cut to the time that was recorded, from {:.6g} to {:.6g}.".format(*exposure.window)
        notes.append(Note("exposure", text))
    if exposure.partial:
        text = f"Only a part of the window was recorded in {count_of(exposure.partial, 'trial')}"
        paper = f"{text}, so each event was weighted by the inverse of the number of trials being recorded at its time."
        notes.append(Note("exposure", f"{text}; each trial counts only while it was recorded.", paper=paper))
    return notes


def _uneven_weight_notes(weights: Floats) -> list[Note]:
    """A caution if a few weights outweigh the rest."""
    shares = weights / weights.max()
    worth = float(shares.sum() ** 2 / (shares @ shares))
    if worth >= min(_FEW_WORTH, weights.size / 2):
        return []
    text = (
        f"The weights leave the worth of only {worth:.2g} values of {weights.size:,}: the largest holds "
        f"{1 / shares.sum():.0%} of the total. The estimate is a rough guess; check that weight."
    )
    return [Note("weights", text, weight="caution")]

"""Selectors that minimise the estimated integrated squared error: the paper's, its form for trials, and LSCV."""

import math

import numpy as np

from kde_core.bandwidth.by_trial import EventsByTrial
from kde_core.bandwidth.cost import kernel_terms
from kde_core.bandwidth.pair_distances import PairSums
from kde_core.bandwidth.search import Search
from kde_core.bandwidth.selection import Selection
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.boundary import FLAT
from kde_core.numerics.kernels import Kernel
from kde_core.observations.prepare import Observations
from kde_core.observations.resolutions import Resolutions
from kde_core.observations.trials import LEAST_TRIALS


def shimazaki(data: Observations, kernel: Kernel) -> Selection:
    """The minimum of Eq. 10."""
    if kernel.name not in data.optima:
        data.optima[kernel.name] = _minimise("shimazaki", data.selecting, data.ties.step, kernel)
    selection: Selection = data.optima[kernel.name]
    return selection


def automatic(data: Observations, kernel: Kernel) -> Selection:
    """Across trials if there are enough of them; else the paper's formula."""
    return (across_trials if has_enough_trials(data) else shimazaki)(data, kernel)


def has_enough_trials(data: Observations) -> bool:
    """Whether pairs of events from different trials are enough to tell responses from bursts."""
    return data.trials is not None and data.trials.filled >= LEAST_TRIALS


def least_squares(data: Observations, kernel: Kernel) -> Selection:
    """Least-squares cross-validation, whose second sum is larger by N / (N - 1)."""
    size = data.selecting.coarse.size
    return _minimise("lscv", data.selecting, data.ties.step, kernel, size / (size - 1) if size > 1 else 1.0)


def across_trials(data: Observations, kernel: Kernel) -> Selection:
    """Eq. 10 with whole trials left out in turn, so that bursts within a trial do not pass for structure."""
    events = events_by_trial(data)
    return _minimise("trials", data.selecting, data.ties.step, kernel, events.factor, events)


def events_by_trial(data: Observations) -> EventsByTrial:
    """The events that choose the width, with the trial of each."""
    if data.trials is None or data.trials.count < 2:
        raise InputError('The "trials" selector needs at least two trials that differ. Use "shimazaki" for one.')
    times, labels, weights = data.values, data.trials.of_event, data.weights
    if data.selecting is not data.drawn:
        order = times.argsort()
        kept = np.sort(order[times[order].searchsorted(data.selecting.exact.values)])
        times, labels, weights = times[kept], labels[kept], None if weights is None else weights[kept]
    return EventsByTrial(times, labels, weights, data.trials.count, data.selecting.coarse)


def _minimise(
    method: str,
    points: Resolutions,
    step: float,
    kernel: Kernel,
    factor: float = 1.0,
    events: EventsByTrial | None = None,
) -> Selection:
    terms = kernel_terms(kernel)
    pairs = PairSums(points, step, terms.lags, reflect=not kernel.causal, trials=events)
    optimum = Search(pairs, terms, factor=factor, causal=kernel.causal).run()
    value = optimum.value
    notes: list[Note] = []
    rivals = tuple(rival for rival in optimum.rivals if rival < pairs.window and points.coarse.values.size > 1)
    if value >= pairs.window:
        value = FLAT * pairs.window
    elif kernel.causal and value > 0.95 * pairs.span and math.isfinite(points.coarse.boundary.high):
        text = "The cost still falls at a width as long as the window: nothing shows that the rate changes."
        notes.append(Note("flat", text))
    if rivals:
        listed = " and ".join(f"{rival:.3g}" for rival in rivals)
        reason = "it is wider and, within the noise, as good" if optimum.undercut else "its cost is the lowest"
        chosen = "the flat line" if value > pairs.window else f"{value:.3g}"
        text = (
            f"The cost has {'other minima' if rivals[1:] else 'another minimum'} at {listed}; "
            f"{chosen} was chosen because {reason}."
        )
        notes.append(Note("rival", text, action=f"Try {rivals[0]:.3g}", remedy={"bandwidth": rivals[0]}))
    return Selection(
        method, value, optimum.candidates, optimum.cost, rivals, notes=tuple(notes), undercut=optimum.undercut
    )

"""Rates of events in trials."""

from typing import Any

from kde_core.curves.curve import Curve
from kde_core.estimators.methods import Bandwidth
from kde_core.observations.dataset import trial_source


def rate(
    trials: Any, *, window: tuple[float, float], bandwidth: Bandwidth = "shimazaki", kernel: str = "gaussian"
) -> Curve:
    """Estimate a rate in events per unit of time and per trial (Eq. 4), corrected at the window's edges.

    Args:
        trials: One sequence of event times for each trial; empty ones count. A flat sequence is one trial, and the
            rows of a NaN-padded matrix are trials.
        window: (start, end) of the time observed in every trial. Events outside are left out and counted in a note.
        bandwidth: As for ``density``; "trials" suits bursty cells.
        kernel: As for ``density``; "alpha" and "exponential" are causal.

    >>> curve = rate([[0.11, 0.35], [], [0.12, 0.31, 0.8]], window=(0, 1))
    >>> round(float(np.trapezoid(curve.y, curve.x)), 3)
    1.667
    """
    return Curve.of(trial_source(trials, window), bandwidth, kernel)

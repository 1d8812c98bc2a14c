"""The density of one variable, and the rate of events in trials."""

from dataclasses import replace
from typing import Any

from kde_core.bandwidth.selection import Selection
from kde_core.checks import Bounds
from kde_core.curves.bounds import bounded_dataset
from kde_core.curves.curve import Curve, Scale, fit_curve, fit_result
from kde_core.errors import InputError
from kde_core.estimators.methods import Bandwidth, smoother
from kde_core.observations.dataset import SampleInput, trial_dataset
from kde_core.units import in_seconds


def density(
    x: Any,
    *,
    bandwidth: Bandwidth = "auto",
    kernel: str = "gaussian",
    bounds: Bounds | str | None = "auto",
    weights: Any = None,
    counts: Any = None,
    log: bool = False,
    asinh: float | bool | None = None,
    period: Any = None,
    censored: Any = None,
    subjects: Any = None,
    serial: bool = False,
) -> Curve | Scale:
    """Estimate a density, by default at the minimum of Eq. 25 of Shimazaki and Shinomoto (2010).

    Args:
        x: N values, as a list, an array or a pandas column. NaN is left out and counted in a note. Dates count in
            days, and durations in seconds.
        bandwidth: The kernel's standard deviation in the data's unit, a selector's name, or a configured selector.
            With "auto", ratings and the like give a ``Scale``: a share for each level. "shares" asks for one.
        kernel: A name in docs/methods.md, such as "epanechnikov".
        bounds: (low, high) limits of the variable, None on an open side. The estimate reflects at them.
            "auto" takes those that the data prove, of 0, 1 and 100; None is the open line.
        weights: N importance weights.
        counts: N whole numbers: how often each value was observed.
        log: Estimate on log10 x. The curve is then a density per decade, and bandwidths are in decades.
            Zeros are kept apart as a share.
        asinh: Estimate on asinh(x / cofactor), which suits data with negatives over several decades. Give the
            cofactor, or True to choose it. Heights and bandwidths are then in the units of that axis.
        period: The length of one turn, such as 360 for degrees or 24 for hours. The curve runs from 0 to it, or
            between ``bounds`` that lie so far apart.
        censored: N marks: True or -1 where the true value lies below the one given, 1 where above, and else 0.
        subjects: N labels: the animal, patient or replicate that each value came from. The bandwidth, bands and peaks
            then take the subject as the unit of evidence.
        serial: The values are consecutive, as in a time series or a Markov chain. Long blocks are then that unit.

    >>> curve = density([0, 1, 3])
    >>> round(curve.selection.value, 2), round(float(curve.evaluate(1)), 3)
    (2.92, 0.124)
    """
    given = SampleInput(x, weights, counts, censored, log, period, subjects, serial, asinh)
    dataset = bounded_dataset(given, bounds, kernel)
    return fit_result(dataset, bandwidth, kernel)


def select_bandwidth(
    x: Any,
    method: Bandwidth = "auto",
    *,
    kernel: str = "gaussian",
    bounds: Bounds | str | None = "auto",
    weights: Any = None,
    counts: Any = None,
    log: bool = False,
    asinh: float | bool | None = None,
    period: Any = None,
    censored: Any = None,
    subjects: Any = None,
    serial: bool = False,
) -> Selection:
    """Choose the bandwidth that ``density`` would use with the same arguments, without making the curve.

    >>> round(select_bandwidth([0, 1]).value, 2)
    1.93
    """
    given = SampleInput(x, weights, counts, censored, log, period, subjects, serial, asinh)
    dataset = bounded_dataset(given, bounds, kernel)
    chosen, shape = smoother(method, kernel, rate=False, bounded=bool(dataset.boundary.ends))
    if chosen.width:
        raise InputError(f"{method!r} is already a bandwidth. Name a selector, or pass the number to density.")
    if chosen.shares:
        raise InputError('Shares have no bandwidth. Name a selector, or pass "shares" to density.')
    data = dataset.observations
    assert data is not None
    selection = chosen.fit(data, shape)[1] if chosen.vary else chosen.select(data, shape)
    assert selection is not None
    ties = data.ties.notes(data.n, "shown apart from the curve")
    return replace(selection, notes=(*dataset.notes, *dataset.bound_notes, *ties, *selection.notes))


def rate(
    trials: Any,
    *,
    window: tuple[float, float],
    bandwidth: Bandwidth = "auto",
    kernel: str = "gaussian",
    recorded: Any = None,
    blocks: Any = None,
) -> Curve:
    """Estimate a rate in events per unit of time and per trial (Eq. 4), corrected at the window's edges.

    Args:
        trials: One sequence of event times for each trial; empty ones count. A flat sequence is one trial, and the
            rows of a NaN-padded matrix are trials. A data frame with a row for each spike is read as its file would
            be. Times that carry a unit, here or below, are turned into seconds.
        window: (start, end) of the time observed in every trial. Events outside are left out and counted in a note.
        bandwidth: As for ``density``. "auto" is "trials" once five trials hold events, and else "shimazaki".
        kernel: As for ``density``; "alpha" and "exponential" are causal.
        recorded: (start, end) for each trial, if some were recorded for only a part of the window.
        blocks: A number for each trial, which neighbours share if their windows overlap. The bandwidth, bands
            and tests then take each block as one trial.

    >>> import numpy as np
    >>> curve = rate([[0.11, 0.35], [], [0.12, 0.31, 0.8]], window=(0, 1))
    >>> round(float(np.trapezoid(curve.y, curve.x)), 3)
    1.667
    """
    return fit_curve(trial_dataset(trials, window, recorded, blocks), in_seconds(bandwidth, "the bandwidth"), kernel)

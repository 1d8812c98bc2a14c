"""What a user should know about a curve, and which part of it to show first."""

import math

import numpy as np

from kde_core.bandwidth.selection import Selection
from kde_core.estimators.estimate import Estimate
from kde_core.estimators.methods import METHODS
from kde_core.notes import Note
from kde_core.numerics.boundary import FLAT
from kde_core.numerics.kernels import Kernel
from kde_core.observations.prepare import Observations
from kde_core.observations.resolutions import SIXTEENTHS
from kde_core.wording import count_of

_SHARES = np.array([0.05, 0.25, 0.75, 0.95])
VISIBLE_SPILL = 0.005
_EMPTY_SEAM = 1e-6  # Of the peak. Data that stay this clear of the turn's ends are shown as on a line.
_MIDDLE_SIXTEENTH = 0.157  # Its length in a standard normal density.
# These are set by judgement, not fitted.
_MANY_BUMPS = 10
_FAINT = 1e-4  # Of the peak. Lower maxima are the ripple of the grid.
_TOO_NARROW = 12.0  # The width that the broad part would take, over the chosen one. A normal density has about 2.4.


def first_view(data: Observations, estimate: Estimate, kernel: Kernel) -> tuple[tuple[float, float], list[Note]]:
    """The range that shows the bulk, on the axis of the analysis, and a note that names what lies beyond."""
    sample, x = data.drawn.coarse, estimate.x
    values = sample.values
    if data.boundary.periodic and max(estimate.y[0], estimate.y[-1]) > _EMPTY_SEAM * estimate.y.max():
        return (data.boundary.low, data.boundary.high), []
    low, lower, upper, high = sample.quantiles(_SHARES).tolist()
    if 4 < data.n <= 20:
        low, high = lower, upper
    room = 3 * (upper - lower) or math.inf
    fences = low - room, high + room
    # All the data are shown if they need little more room than the bulk.
    if values[-1] - values[0] <= 3 * (min(fences[1], values[-1]) - max(fences[0], values[0])):
        fences = values[0], values[-1]
    first, end = int(values.searchsorted(fences[0])), int(values.searchsorted(fences[1], "right"))
    ends = values[[first, end - 1]]
    widths = estimate.bandwidth[x[:-1].searchsorted(ends)]
    start = max(ends[0] - (0.5 if kernel.causal else 3) * widths[0], min(x[0], ends[0]))
    stop = min(ends[1] + (5 if kernel.causal else 3) * widths[1], max(x[-1], ends[1]))
    if end - first == values.size:
        return (float(start), float(stop)), []
    far = np.concatenate((values[:first], values[end:]))
    far = data.axis.from_analysis(far)
    count = max(far.size, round(data.n * (1 - sample.weights[first:end].sum() / sample.total)))
    named = ", ".join(f"{value:.6g}" for value in far) if far.size <= 3 else f"from {far[0]:.6g} to {far[-1]:.6g}"
    note = f"The first view shows the bulk of the data. The curve also holds {count_of(count, 'far value')}: {named}."
    return (float(start), float(stop)), [Note("axis", note)]


def bound_advice(data: Observations, estimate: Estimate) -> list[Note]:
    """Offer the bounds that the data seem to have, where the curve spills over them."""
    values, (low, high) = data.drawn.coarse.values, data.boundary.pair
    if not data.axis.linear or data.axis.period or values[0] < 0 or data.n < 10:
        return []
    x, y = estimate.x, estimate.y
    below = int(x.searchsorted(0, "right"))
    spill = float(np.trapezoid(y[:below], x[:below])) if low is None and below > 1 else 0.0
    if spill < VISIBLE_SPILL:
        return []
    text = f"No value is negative, yet {spill:.1%} of the curve lies below 0. If 0 is a true limit, set it as a bound."
    return [Note("bound", text, action="Bound at 0", remedy={"bounds": [0, high]})]


def adaptive_advice(data: Observations, estimate: Estimate, selection: Selection | None) -> list[Note]:
    """Offer the adaptive curve where a width that suits a dense part breaks the broad rest into bumps."""
    if selection is None or METHODS[selection.method].vary:
        return []
    sample, y = data.drawn.coarse, estimate.y
    rises = y[1:] > y[:-1]
    bumps = np.count_nonzero(rises[:-1] & ~rises[1:] & (y[1:-1] > _FAINT * y.max()))
    if bumps < _MANY_BUMPS:
        return []
    # The two longest sixteenths are the tails, and the next stands for the broad part.
    broad = float(np.sort(np.diff(sample.quantiles(SIXTEENTHS)))[-3]) / _MIDDLE_SIXTEENTH * sample.size**-0.2
    if broad < _TOO_NARROW * selection.value:
        return []
    text = "The bandwidth suits the densest values, and breaks the rest into bumps. The adaptive curve can show both."
    return [Note("offer", text, action="Use the adaptive curve", remedy={"method": "adaptive", "bandwidth": None})]


def shape_notes(data: Observations, width: float, kernel: Kernel, *, chosen: bool) -> list[Note]:
    """Say when the curve is flat, is not corrected at the edges, or is not the plain kernel sum."""
    rate = data.trials is not None
    notes = []
    if chosen and width >= FLAT * data.boundary.length:
        where = "around the circle" if data.boundary.periodic else "between the bounds"
        subject = "rate changes within the window" if rate else f"density varies {where}"
        notes.append(
            Note("flat", f"The data are too even or too few to show how the {subject}, so the estimate is a flat line.")
        )
    if kernel.causal and rate:
        notes.append(
            Note(
                "bandwidth",
                f"The {kernel.name} kernel is causal: the curve lags behind the events, and it starts low because "
                "nothing before the window is known.",
            )
        )
    if data.for_width(width) is data.unheaped:
        notes.append(Note("rounding", "The heaped values were spread over their rounding cells before smoothing."))
    return notes

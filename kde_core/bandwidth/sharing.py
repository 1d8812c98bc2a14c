"""One bandwidth for several groups.

Like groups get unlike widths by chance, and readers take the rougher curve for a finding. The geometric mean of their
own widths is also more accurate than each alone.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.bandwidth.selection import Selection
from kde_core.observations.prepare import Observations

Chosen = tuple[Observations, Selection]
_MIDDLE = np.array([0.1, 0.9])  # The shares between which a group's spread is measured.
# Samples of 15 to 500 values from one gamma density pass these limits in 9 of 10 draws or more, in 2 to 12 groups.
_LIKE_SPREAD = 1.5  # The most by which a group's spread may differ from the geometric mean of all, as a factor.
_MOST_LOSS = 1.0  # In the scale of the cost's noise,
_MORE_LOSS = 0.5  # and so much more for each factor of e in the number of groups.


def mean_width(groups: Sequence[Chosen]) -> float | None:
    """The geometric mean of the groups' own widths. A flat group has none to offer."""
    widths = [selection.value for data, selection in groups if selection.value < data.boundary.length]
    return math.exp(np.log(widths).mean()) if widths else None


def suits_all(width: float, groups: Sequence[Chosen]) -> bool:
    """Whether the groups have like scales, and the cost of none is clearly higher at this width than at its own."""
    spreads = np.array([np.ptp(data.selecting.coarse.quantiles(_MIDDLE)) for data, _ in groups])
    if len(groups) < 2 or not spreads.all():
        return False
    log_spreads = np.log(spreads)
    if np.abs(log_spreads - log_spreads.mean()).max() > math.log(_LIKE_SPREAD):
        return False
    most = _MOST_LOSS + _MORE_LOSS * math.log(len(groups))
    return all(_loss(width, data, selection) <= most for data, selection in groups)


def _loss(width: float, data: Observations, own: Selection) -> float:
    """How much a group's cost rises from its own width to this one, over the noise of the cost."""
    is_flat = own.value >= data.boundary.length
    if is_flat or not own.candidates.size or not own.candidates[0] <= width <= own.candidates[-1]:
        return math.inf
    lowest, at_width = np.interp([own.value, width], own.candidates, own.cost).tolist()
    size = data.selecting.coarse.size / (data.crowding if data.replicated else 1.0)
    # The cost is a sum over close pairs, whose variance goes as its own size over the width and N squared.
    noise = math.sqrt(abs(lowest) / min(width, own.value)) / size
    return float((at_width - lowest) / noise) if noise else math.inf


def moved_to(width: float, own: Selection) -> Selection:
    """A group's selection at the shared width. What it said of the rivals of its own width no longer applies."""
    notes = tuple(note for note in own.notes if note.kind != "rival" or note.paper)
    return replace(own, value=width, notes=notes)

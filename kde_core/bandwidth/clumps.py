"""Which of two far-apart minima to take: one that draws every clump of near-equal values, or one for their trend.

A clock that polls, or an address that is geocoded anew, gives values that would be tied but for a small error. The cost
is then lowest at the size of that error. With each clump joined at its centre the values are tied again, the ties are
treated as the rounding or the repeats that they are, and the cost shows its other minimum. ``many_clumps`` and
``weigh_minima`` are the rule for any number of columns; the rest finds and joins the clumps of one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.selection import Selection
from kde_core.bandwidth.shimazaki import automatic
from kde_core.notes import Note, Remedy
from kde_core.numerics.grids import sum_by
from kde_core.numerics.kernel_sums import GaussGrid
from kde_core.numerics.kernels import GAUSSIAN, Kernel
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations, observe
from kde_core.observations.treatment import PointMass

# These are set by judgement, not fitted.
_LEAST_GAIN = 1.1  # The narrow minimum's depth over the usual width's. A clock whose error is a quarter tick has it.
SUSPECT = 4.0  # Clumps are sought if the usual width is so many times the optimum, as chance seldom makes it.
_FAR_APART = 6.0  # The ratio of two widths from which they show different things, and not one thing more or less well.
_FEWEST_CLUMPS = 6.0  # Fewer are peaks that a reader can take in one by one.
_DEPTH_KEPT = 0.5  # The share of the gain that is left at the width that blurs each clump and still parts them.
_CROWDED = 2.0  # A value is in a clump if its neighbours lie so many times as densely as those farther off.
_SINGLE_VALUES = 3.0  # Rounding steps. A narrower kernel shows how often single values recur.
_REGULAR = 0.7  # The lower quartile of the gaps between ticks, over their median, at least. Random clumps have 0.42.
_STRAYS = 0.2  # The width, in those gaps, that gathers strays and still leaves a deep valley in each gap.
_SHOWS_EVENNESS = 30  # Fewer independent values of a bell often look as even as those of a flat line.
_CLEAR_TREND = 1.02  # The wide minimum's depth over a flat line's, from which it has a trend to show.
_QUARTILES = np.array([0.25, 0.75])


def usual_width(sample: Sample) -> float:
    """The rule of thumb for a normal density with the sample's quartiles, which lie 1.34 deviations apart."""
    lower, upper = sample.quantiles(_QUARTILES).tolist()
    return float((upper - lower) / 1.34 * sample.size**-0.2)


def many_clumps(gains: Floats, shares: Floats) -> float:
    """The number of clumps on which a narrow minimum rests; 0 if they are so few that they are peaks.

    Each clump has its gain, which is the close pairs that it adds, and its share of the data. Unequal clumps count as
    fewer. Chance crowds a few values of any broad sample, so the shares count only if they hold most of the data.

    >>> many_clumps(np.ones(20), np.full(20, 0.01)), many_clumps(np.r_[100, np.ones(20)], np.full(21, 0.01))
    (20.0, 0.0)
    """
    measures = (gains, shares) if shares.sum() > 0.5 else (gains,)
    count = max(float(sizes.sum() ** 2 / (sizes @ sizes or 1)) for sizes in measures)
    return count if count >= _FEWEST_CLUMPS else 0.0


def weigh_minima(
    narrow: Floats, wide: Floats, clumps: float, effect: float, *, trend: bool = True
) -> tuple[bool, Note | None]:
    """Whether the wide minimum is taken, and the note that offers the other; none if they are not far apart.

    Args:
        narrow: The width along each axis at the minimum that rests on the clumps.
        wide: The same once the clumps are joined.
        clumps: Their number.
        effect: The rows for each independent one, once they are joined. That is 1 for the ticks of a clock. Clumps that
            are fewer than this are clusters in their own right.
        trend: Whether the wide minimum has anything to show.

    >>> taken, note = weigh_minima(np.array([0.5]), np.array([50.0]), clumps=150, effect=4)
    >>> taken, note.remedy
    (True, {'bandwidth': 0.5})
    """
    if np.max(wide / narrow) < _FAR_APART:
        return False, None
    taken = trend and clumps >= effect
    other = narrow if taken else wide
    widths = " \N{MULTIPLICATION SIGN} ".join(f"{width:.3g}" for width in other)
    remedy: Remedy = dict(zip(("bandwidth", "y_bandwidth"), other.tolist(), strict=False)) if other.size <= 2 else {}
    if not taken:
        text = (
            "The bandwidth is narrow enough to show tight clumps of values. If those are of no interest, as when a "
            f"clock or repeats make them, {widths} shows the trend."
        )
        return False, Note("rival", text).offering("Smooth over the clumps", remedy)
    text = (
        "The values fall in many tight clumps, as a clock, rounding or repeats make them, so the bandwidth shows "
        f"their trend. The cost has a lower minimum at {widths}, which shows each clump."
    )
    paper = (
        f"The cost's lowest minimum, at {widths}, resolved many tight clumps of values. These were taken as ties, and "
        "each was joined at its centre in choosing the smoothing."
    )
    return True, Note("rival", text, paper=paper).offering("Show the clumps", remedy)


@dataclass(frozen=True, eq=False)
class Verdict:
    """The data by which to judge widths and peaks, if those are not the data as given; and what to say of it."""

    joined: Observations | None = None
    notes: tuple[Note, ...] = ()


def judge_clumps(data: Observations) -> Verdict:
    """The verdict on one column. Events are left alone, since a response that is locked to a rhythm is a true comb."""
    if "clumps" not in data.optima:
        exempt = data.trials or data.levels or data.selecting.coarse.values.size < 2 * _FEWEST_CLUMPS
        data.optima["clumps"] = Verdict() if exempt else _judged(data)
    verdict: Verdict = data.optima["clumps"]
    return verdict


def without_clumps(data: Observations) -> Observations:
    """The data with their clumps joined, if those are taken for ties; else the data themselves."""
    return judge_clumps(data).joined or data


def past_clumps(choose: Callable[[Observations, Kernel], Selection], data: Observations, kernel: Kernel) -> Selection:
    """What a selector chooses once the clumps are judged, with the note on them."""
    selection, notes = choose(without_clumps(data), kernel), judge_clumps(data).notes
    return replace(selection, notes=(*notes, *selection.notes)) if notes else selection


def points_past_clumps(data: Observations, cell: float) -> Sample:
    """As ``Observations.distinct``, once the clumps are judged: the points for an estimate whose width varies."""
    judged = without_clumps(data)
    points = judged.distinct(cell)
    if not (masses := _new_masses(data, judged)):
        return points
    # The curve must still hold a clump that became a point mass.
    smooth_share = 1 - sum(mass.share for mass in judged.ties.point_masses)
    heavy = np.array([mass.share for mass in masses]) * points.total / smooth_share
    places = data.axis.to_analysis(np.array([mass.value for mass in masses]))
    at = points.values.searchsorted(places)
    return replace(
        points,
        values=np.insert(points.values, at, places),
        weights=np.insert(points.weights, at, heavy),
        squares=np.insert(points.squares, at, heavy**2),
    )


def _new_masses(data: Observations, joined: Observations) -> list[PointMass]:
    """The clumps that are so heavy that joining them made point masses."""
    known = {mass.value for mass in data.ties.point_masses}
    return [mass for mass in joined.ties.point_masses if mass.value not in known]


class _Clumps(NamedTuple):
    """The ``number`` of the clumps, and the data's ``values`` with each clump joined."""

    number: float
    values: Floats


def _judged(data: Observations) -> Verdict:
    narrow = automatic(data, GAUSSIAN)
    usual = usual_width(data.selecting.coarse)
    if SUSPECT * narrow.value > usual:
        return Verdict()
    clumps = _left_by_heaps(data, narrow.value, usual) or _find_clumps(data, narrow, usual)
    if clumps is None:
        return Verdict()
    joined = _prepared_like(data, clumps.values)
    sample = joined.selecting.coarse
    wide = automatic(joined, GAUSSIAN)
    # A clump that became a point mass is one record of many rows.
    heavy = np.array([mass.share for mass in _new_masses(data, joined)])
    effect = data.selecting.coarse.size * float((1 - heavy.sum()) ** 2 / sample.size + heavy @ heavy)
    trend = sample.size < _SHOWS_EVENNESS or float(wide.cost.min()) < _CLEAR_TREND * _flat_cost(sample)
    taken, note = weigh_minima(np.array([narrow.value]), np.array([wide.value]), clumps.number, effect, trend=trend)
    return Verdict(joined if taken else None, (note,) if note else ())


def _left_by_heaps(data: Observations, narrow: float, usual: float) -> _Clumps | None:
    """Heaps of many sizes are never levelled exactly. If the minimum rests on what is left, all values are rounded."""
    if not data.ties.heap_step or narrow > max(_SINGLE_VALUES * data.ties.step, data.ties.heap_step / _FAR_APART):
        return None
    step = data.ties.heap_step / math.ceil(data.ties.heap_step / (2 * usual))
    origin = data.drawn.coarse.values[data.drawn.coarse.weights.argmax()]
    rounded = origin + step * np.rint((data.values - origin) / step)
    return _Clumps(math.inf, rounded)


def _find_clumps(data: Observations, narrow: Selection, usual: float) -> _Clumps | None:
    """The clumps on which a minimum rests, if they are many and it is clearly deeper than the ``usual`` width."""
    deepest, plateau = np.interp([narrow.value, usual], narrow.candidates, narrow.cost).tolist()
    if deepest >= _LEAST_GAIN * plateau:
        return None
    blurred = (narrow.candidates > narrow.value) & (narrow.cost >= plateau + _DEPTH_KEPT * (deepest - plateau))
    width = float(narrow.candidates[blurred.argmax() if blurred.any() else -1])
    sample = data.selecting.at(width / 4)
    valleys = _valleys(sample, width)
    stretch = valleys.searchsorted(sample.values)
    near, far = _density_near(sample, width), _density_near(sample, max(usual, SUSPECT * width))
    gains = sum_by(stretch, sample.weights * (near - far), 1).clip(0)
    crowded = sum_by(stretch, sample.weights * (near > _CROWDED * far), 1)
    if not (count := many_clumps(gains, crowded / sample.total)):
        return None
    chief = np.sort(gains.argsort()[-round(count) :])
    gaps = np.diff(sample.values[stretch.searchsorted(chief)])
    close, typical = np.quantile(gaps, [0.25, 0.5]).tolist()
    # Between the ticks of a clock, values that stray go to the nearest.
    if close > _REGULAR * typical and _STRAYS * typical > width:
        valleys = _valleys(sample, _STRAYS * typical)
    return _Clumps(count, _centres(data, valleys))


def _valleys(sample: Sample, width: float) -> Floats:
    """The local minima of the curve at this width."""
    grid = GaussGrid.around(sample.values, width, per_width=4)
    heights = grid.heights(sample.weights)
    lowest = (heights[1:-1] < heights[:-2]) & (heights[1:-1] <= heights[2:])
    return grid.nodes[1:-1][lowest]


def _density_near(sample: Sample, reach: float) -> Floats:
    """At each point, the weight of the other observations within reach, over the length that they lie in."""
    below = np.concatenate(([0.0], sample.weights.cumsum()))
    first, end = sample.values.searchsorted((sample.values - reach, sample.values + reach))
    density: Floats = (below[end] - below[first] - sample.squares / sample.weights) / (2 * reach)
    return density


def _centres(data: Observations, valleys: Floats) -> Floats:
    """For each value, the centre of mass of those between the same two valleys."""
    clump = valleys.searchsorted(data.axis.to_analysis(data.values))
    weights = np.ones(clump.size) if data.weights is None else data.weights
    return sum_by(clump, weights * data.values, 1)[clump] / sum_by(clump, weights, 1)[clump]


def _prepared_like(data: Observations, moved: Floats) -> Observations:
    """The data prepared again with their values moved. Point masses stay where they are."""
    stay = np.isin(data.values, [mass.value for mass in data.ties.point_masses])
    values = np.where(stay, data.values, moved.clip(*data.extent))
    ends = np.array([data.boundary.low, data.boundary.high])
    ends[np.isfinite(ends)] = data.axis.from_analysis(ends[np.isfinite(ends)])
    limits = replace(data.boundary, low=min(float(ends[0]), data.extent[0]), high=max(float(ends[1]), data.extent[1]))
    weights, counts = (None, data.weights) if data.counted else (data.weights, None)
    return observe(
        values, data.axis, limits, weights=weights, counts=counts, replicates=data.replicates, continuous=True
    )


def _flat_cost(sample: Sample) -> float:
    """The cost of a flat line over the range of the values, beyond which a new one falls with the chance 2 / (N + 1).

    Bursts of events in a long recording are spread so evenly, and are then all that there is to see.
    """
    if math.isfinite(sample.boundary.length):
        return -1 / sample.boundary.length
    return -(1 - 4 / (sample.size + 1)) / float(sample.values[-1] - sample.values[0] + 2 * sample.floor)

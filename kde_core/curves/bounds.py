"""Bounds that the data prove: 0 below, and 1 or 100 above.

If no value passes such a limit while the open curve puts a share m beyond it, that had the chance (1 - m)^N.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from kde_core.bandwidth.clumps import usual_width, without_clumps
from kde_core.bandwidth.shimazaki import shimazaki
from kde_core.checks import Bounds
from kde_core.curves.advice import VISIBLE_SPILL
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.boundary import OPEN, Boundary
from kde_core.numerics.kernels import CUT, GAUSSIAN, kernel_named
from kde_core.observations.dataset import Dataset, SampleInput, sample_dataset
from kde_core.observations.prepare import Observations

_CHANCE = 0.01
_TOPS = (1.0, 100.0)
_TIME_UNITS = frozenset(("us", "\N{GREEK SMALL LETTER MU}s", "ms", "msec", "s", "sec", "min", "h", "days"))
_NARROW, _WIDE = 10, 2.5  # A third of the usual width, in cells; and the most that it can be, in normal-rule widths.
# These are set by judgement, not fitted.
_PLAIN_SPILL = 0.4  # The share of a proof that the paper's curve must give, if the rule of thumb's curve gives it all.
_SLIGHT = 0.25  # Usual widths by which a value may pass a limit, if that limit is to be moved out to it.
_STRAYS = 0.05  # A group with under this share of its values past a limit, or just one, is of the kind that has it.
_FEWEST = 10  # Fewer values do not show that they are counts or durations.


def bounded_dataset(given: SampleInput, bounds: Any, kernel: str = "gaussian") -> Dataset:
    """The values of one variable within the given bounds or, for "auto", those that they prove.

    A causal kernel cannot reflect, so it gets none that were not given.
    """
    reflects = not kernel_named(kernel).causal
    inferred, prepare = is_automatic(bounds), partial(sample_dataset, given)
    dataset = prepare(None if inferred else bounds)
    return within(dataset, proven_bounds(dataset), prepare) if inferred and reflects else dataset


def is_automatic(bounds: Any) -> bool:
    """Whether a ``bounds`` argument leaves them to the data."""
    if isinstance(bounds, str) and bounds != "auto":
        raise InputError(f'Give the bounds as a pair of numbers (low, high), "auto" or None, not {bounds!r}.')
    return isinstance(bounds, str)


def proven_bounds(*datasets: Dataset) -> Boundary:
    """The limits past which the open curves of these groups, at the paper's bandwidth, would spill too much."""
    if all(math.isfinite(dataset.boundary.low) for dataset in datasets):  # On a circle, or past a detection limit.
        return OPEN
    groups = [data for dataset in datasets if (data := dataset.observations) and data.drawn.coarse.values.size > 1]
    positive = [data for data in groups if data.extent[0] >= 0]
    low = _shared_limit(groups, positive, 0.0, -1) if datasets[0].axis.lowest < 0 else -math.inf
    tops = (
        _shared_limit(groups, [data for data in positive if data.extent[1] <= top], top, 1)
        for below, top in pairwise((-math.inf, *_TOPS))
        if any(below < data.extent[1] <= top for data in positive)
    )
    return Boundary(low, max(filter(math.isfinite, tops), default=math.inf))


def _shared_limit(groups: list[Observations], fitting: list[Observations], limit: float, side: int) -> float:
    """The bound on one ``side``, -1 or 1, if the groups that fit a limit prove it; else infinite.

    A stray value past the limit must not make its group look unlike the rest. So the bound of all moves out to a value
    that lies just past it, and there is none if a stray lies farther.
    """
    # The evidence of groups adds up, unless some of them pass the limit.
    parts = [fitting] if len(fitting) == len(groups) else [[data] for data in fitting]
    if not any(_spill_proves(part, limit) for part in parts if part):
        return side * math.inf
    bound = limit
    for data in groups:
        farthest = data.extent[side > 0]
        if side * (farthest - limit) <= 0:
            continue
        ends = data.axis.to_analysis(np.array([farthest, limit]))
        if np.ptp(ends) <= _SLIGHT * usual_width(data.selecting.coarse):
            bound = side * max(side * bound, side * farthest)
        elif np.count_nonzero(side * data.values > side * limit) <= max(_STRAYS * data.values.size, 1):
            return side * math.inf
    return bound


def within(dataset: Dataset, limits: Boundary, prepare: Callable[[Bounds], Dataset]) -> Dataset:
    """An open dataset within those of the limits that none of its values passes."""
    data = dataset.observations
    assert data is not None
    if not limits.ends:
        return dataset
    least, most = data.extent
    if dataset.censoring:
        least, most = dataset.censoring.extent
    low = limits.low if least >= limits.low > dataset.boundary.low else -math.inf
    high = limits.high if most <= limits.high < dataset.boundary.high else math.inf
    boundary = Boundary(low, high)
    if not boundary.ends:
        return dataset
    bounded = dataset.within(boundary) or prepare(boundary.pair)
    where = " or ".join(f"{side} {end:g}" for side, end in (("below", low), ("above", high)) if math.isfinite(end))
    note = Note(
        "axis",
        f"No value lies {where}, though an open curve would reach there, so the estimate is bounded.",
        action="Remove the bound" + "s" * (len(boundary.ends) - 1),
        remedy={"bounds": [None, None]},
        paper=f"Bounds were inferred from the data: no value lay {where}, where an unbounded estimate would have "
        "expected some.",
    )
    return replace(bounded, bound_notes=(note,))


def _spill_proves(groups: list[Observations], limit: float) -> bool:
    """Whether the paper's curve spills too much; or spills plainly, and the rule of thumb's curve too much.

    An edge narrows the paper's width, which hides much of the spill. The spill only grows with the width, so that width
    is needed only in a close case.
    """

    def evidence(width_of: Callable[[Observations], float]) -> float:
        return sum(_evidence(data, limit, width_of(data)) for data in groups)

    if evidence(_wide) <= 1:
        return False
    needed = _PLAIN_SPILL if evidence(_usual) > 1 else 1.0
    return evidence(_narrow) > needed or evidence(_optimal) > needed


def _evidence(data: Observations, limit: float, width: float) -> float:
    """The spill at this width, as a share of what proves the bound."""
    sample = data.drawn.coarse
    distances = np.abs(sample.values - data.axis.to_analysis(np.array(limit)))
    near = distances < CUT * width
    spill = float(sample.weights[near] @ GAUSSIAN.shape.integral(-distances[near] / width)) / sample.total
    # A pile of values on the limit is proof enough, as is the kind of variable. The bound then matters if it shows.
    if any(mass.value == limit for mass in data.ties.point_masses) or (limit == 0 and _starts_at_zero(data)):
        return spill / VISIBLE_SPILL
    return data.selecting.coarse.size * math.log1p(-spill) / math.log(_CHANCE)


def _starts_at_zero(data: Observations) -> bool:
    """Whether values that are not negative are durations, or counts: whole numbers of which several are 0 or 1."""
    if data.n < _FEWEST or data.axis.dated:
        return False
    if data.axis.unit in _TIME_UNITS:
        return True
    sample = data.drawn.coarse
    several = sample.weights[: sample.values.searchsorted(1, "right")].sum() > 1.5 * sample.total / data.n
    return bool(data.extent[0] in (0, 1) and several and data.are_whole)


def _optimal(data: Observations) -> float:
    return shimazaki(without_clumps(data), GAUSSIAN).value


def _usual(data: Observations) -> float:
    sample = data.selecting.coarse
    return max(min(usual_width(sample), sample.spread * sample.size**-0.2), sample.floor)


def _wide(data: Observations) -> float:
    sample = data.selecting.coarse
    return max(_WIDE * sample.spread * sample.size**-0.2, sample.floor)


def _narrow(data: Observations) -> float:
    return max(_NARROW * data.selecting.cell, data.selecting.coarse.floor)

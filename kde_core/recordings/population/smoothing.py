"""The rates of all units on one grid of times: at a shared bandwidth, at each unit's own, or as blends."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Frozen, median
from kde_core.checks import as_choice, as_positive
from kde_core.curves.groups import Groups, rates as rates_by_condition
from kde_core.errors import InputError
from kde_core.groups import rows_by_level
from kde_core.numerics.boundary import FLAT
from kde_core.recordings.batches import Workers
from kde_core.recordings.population.activity import CELLS, LEAST_CELLS, UnitActivity, tally, typical_width
from kde_core.recordings.population.screening import Screened
from kde_core.recordings.schedule import Schedule, UnitTrain
from kde_core.recordings.session import SpikeSession
from kde_core.units import in_seconds

MOST_VALUES = 10**8  # In the rates of all units.
_MOST_CELLS = 16 * CELLS


class Trialset(NamedTuple):
    """Which trials make a rate: those of one ``half`` or of both, and by condition or ``pooled``."""

    half: int | None = None
    pooled: bool = False


EVERY, POOLED, SORTING, SHOWN = Trialset(), Trialset(pooled=True), Trialset(0, pooled=True), Trialset(1)
"""A heat map is sorted by one half of the trials, and shows the other."""


@dataclass(frozen=True, eq=False)
class Smoothing(Frozen):
    """The counts with the widths to smooth them by.

    Attributes:
        bandwidths: Each unit's, in seconds.
        length: That of the window.
        blends: For the blend, which is no kernel sum, the rates themselves.
    """

    selector: str
    bandwidths: Floats
    length: float
    activities: tuple[UnitActivity, ...]
    blends: dict[Trialset, Floats] | None = None

    @property
    def cells(self) -> int:
        """The number of steps of the grid."""
        return int(self.activities[0].counts.shape[-1]) - 1

    def rates(self, trials: Trialset) -> Floats:
        """Spikes a second, of shape (units, conditions, cells + 1); NaN where a unit was not recorded."""
        if self.blends is not None:
            return self.blends[trials]
        conditions = 1 if trials.pooled else self.activities[0].counts.shape[1]
        rates = np.empty((len(self.activities), conditions, self.cells + 1))
        for row, own, width in zip(rates, self.activities, self.bandwidths.tolist(), strict=True):
            counts = own.pooled() if trials.pooled else own
            row[:] = counts.rates(min(width / self.length, FLAT), trials.half) / self.length
        return rates


def selector_of(bandwidth: Any) -> str:
    """The word for a ``bandwidth`` argument, once it is checked."""
    if isinstance(bandwidth, str):
        return as_choice(bandwidth, ("auto", "each", "blend"), "bandwidth for a population")
    as_positive(in_seconds(bandwidth, "the bandwidth"), "bandwidth")
    return "typed"


def smoothed(session: SpikeSession, screened: Sequence[Screened], bandwidth: Any, workers: Workers) -> Smoothing:
    """The units of a session under a ``bandwidth`` argument, on a grid that holds the narrowest width."""
    plan, trains, selector = session.schedule, list(session.trains.values()), selector_of(bandwidth)
    length = plan.window[1] - plan.window[0]
    room = MOST_VALUES / (len(trains) * len(plan.conditions) * CELLS)
    finest = min(CELLS << int(math.log2(room)), _MOST_CELLS)
    narrowest = LEAST_CELLS * length / finest

    def counted(cells: int) -> tuple[UnitActivity, ...]:
        if cells == CELLS:
            return tuple(own.activity for own in screened)
        pairs = zip(trains, screened, strict=True)
        return tuple(tally(plan.align(train), plan, cells, own.activity.step) for train, own in pairs)

    blends = workers.each(partial(_blends, plan), trains) if selector == "blend" else []
    if blends:
        widths = np.array([own.width for own in blends]).clip(narrowest)
    elif selector == "typed":
        widths = np.full(len(trains), float(in_seconds(bandwidth, "the bandwidth")))
    elif selector == "each" or len(trains) == 1:
        widths = np.array(workers.each(partial(_own_width, plan), trains)).clip(narrowest)
    else:
        shares, cells = [own.width for own in screened], CELLS
        while typical_width(shares) * cells < LEAST_CELLS and cells < finest:
            cells = min(4 * cells, finest)
            shares = [own.own_width() for own in counted(cells)]
        widths = np.full(len(trains), length * max(typical_width(shares), LEAST_CELLS / cells))
    cells = CELLS * 2 ** math.ceil(math.log2(max(LEAST_CELLS * length / widths.min() / CELLS - 1e-9, 1)))
    if cells > finest:
        raise InputError(
            f"A bandwidth of {widths.min():g} is too narrow for this window. Use at least {1.01 * narrowest:.3g}, "
            "or a shorter window."
        )
    on_grid = _on_grid(blends, np.linspace(*plan.window, cells + 1)) if blends else None
    return Smoothing(selector, widths, length, counted(cells), on_grid)


def unit_curves(plan: Schedule, train: UnitTrain, trials: Trialset = EVERY, **smoothing: Any) -> Groups:
    """The rates of one unit, as ``kc.rates`` makes them."""
    aligned = plan.align(train)
    rows, names = aligned.by_trial(), ("all",) if trials.pooled else plan.conditions
    condition = np.zeros_like(aligned.kept) if trials.pooled else plan.condition[aligned.kept]
    if trials.half is not None:
        condition = np.where(plan.half[aligned.kept] == trials.half, condition, -1)
    places = dict(zip(names, rows_by_level(condition, len(names)), strict=True))
    return rates_by_condition(
        {name: [rows[place] for place in own] for name, own in places.items()},
        window=plan.window,
        recorded={name: aligned.recorded[own] for name, own in places.items()},
        blocks={name: plan.block[aligned.kept[own]] for name, own in places.items()} if plan.overlaps else None,
        **smoothing,
    )


def _own_width(plan: Schedule, train: UnitTrain) -> float:
    try:
        return min(float(own.bandwidth[0]) for own in unit_curves(plan, train, shared=True).values())
    except InputError:  # It was never recorded.
        return FLAT * (plan.window[1] - plan.window[0])


class _Blends(NamedTuple):
    """One unit's median width, and by set of trials the times and rates of each condition's curve."""

    width: float
    curves: dict[Trialset, list[tuple[Floats, Floats]]]


def _blends(plan: Schedule, train: UnitTrain) -> _Blends:
    missing = np.array(plan.window), np.full(2, np.nan)
    width = FLAT * (plan.window[1] - plan.window[0])
    curves: dict[Trialset, list[tuple[Floats, Floats]]] = {}
    for trials in (EVERY, POOLED, SORTING, SHOWN):
        names = ("all",) if trials.pooled else plan.conditions
        if trials is POOLED and not plan.conditions[1:]:
            curves[trials] = curves[EVERY]
            continue
        curves[trials] = [missing] * len(names)
        with suppress(InputError):  # It was not recorded in these trials.
            fitted = unit_curves(plan, train, trials, bandwidth="blend")
            curves[trials] = [(own.x, own.y) if (own := fitted.curves.get(name)) else missing for name in names]
            width = median(np.array([own.width for own in fitted.values()])) if trials is EVERY else width
    return _Blends(width, curves)


def _on_grid(blends: Sequence[_Blends], x: Floats) -> dict[Trialset, Floats]:
    return {
        trials: np.array([[np.interp(x, *curve, np.nan, np.nan) for curve in own.curves[trials]] for own in blends])
        for trials in blends[0].curves
    }

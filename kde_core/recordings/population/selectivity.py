"""Which condition a unit prefers, and how strongly.

The best of several noisy rates is too high, so even a unit that ignores the conditions would look selective. Every
choice is therefore made on one half of the trials and measured on the other, both ways round.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.recordings.population.evoked import EvokedRates, MeanRates
from kde_core.references import MAZUREK_2014, RAINER_1998

FULL_TURNS = (360.0, math.tau)
"""The periods of directions, in which opposite ones have the same orientation."""


def angles_of(conditions: tuple[str, ...], period: float) -> Floats:
    """The conditions in radians.

    >>> angles_of(("0", "45"), 180).round(2).tolist()
    [0.0, 1.57]
    """
    try:
        return np.array(conditions, np.float64) * (math.tau / period)
    except ValueError:
        raise InputError("With a period, every condition must be a number. Choose others, or leave it out.") from None


def preference_columns(evoked: EvokedRates, period: float | None) -> dict[str, NDArray[Any]]:
    """The table's columns on each unit's preference. With one condition they are empty."""
    conditions, halves = evoked.plan.conditions, evoked.halves
    rates = evoked.by_condition.evoked
    has_choice = (np.count_nonzero(~np.isnan(rates), axis=1) > 1) & (np.nan_to_num(evoked.pooled.response[:, 0]) > 0)
    is_known = ~np.isnan(halves[0].evoked + halves[1].evoked)
    is_known &= (np.count_nonzero(is_known, axis=1) > 1)[:, None]
    turns = [(_best(chooser.evoked, is_known), judge) for chooser, judge in (halves, halves[::-1])]
    columns: dict[str, NDArray[Any]] = {
        "preferred": np.where(has_choice, np.array(conditions)[np.nan_to_num(rates, nan=-np.inf).argmax(axis=1)], ""),
        "preferred_rate": np.mean([_mean(judge.evoked, best) for best, judge in turns], axis=0),
    }
    if period is None:
        preferred = np.sum([_mean(judge.response, best) for best, judge in turns], axis=0)
        others = np.sum([_mean(judge.response, is_known - best) for best, judge in turns], axis=0)
        return columns | {"selectivity": 1 - _ratio(others, preferred)}
    angles = angles_of(conditions, period)
    columns["selectivity"] = _resultant(halves, is_known, angles)
    if any(math.isclose(period, turn, rel_tol=1e-3) for turn in FULL_TURNS):
        columns["orientation_selectivity"] = _resultant(halves, is_known, 2 * angles)
    return columns


def method_of_selectivity(period: float | None) -> str:
    """Sentences for a paper."""
    index = f"the depth of selectivity ({RAINER_1998.cited})"
    if period:
        index = f"one less the circular variance over a period of {period:g} ({MAZUREK_2014.cited})"
    return (
        f"The preferred condition had the highest evoked rate. Selectivity was {index}, of the rates in the response "
        "window. For it and for the preferred rate, the preference was taken from one half of the trials and measured "
        "on the other, both ways round."
    )


def _best(rates: Floats, is_known: NDArray[np.bool_]) -> Floats:
    """Weights that pick each unit's highest rate. Conditions that tie share the weight 1."""
    known = np.where(is_known, rates, -np.inf)
    is_best = is_known & (known >= known.max(axis=1, keepdims=True) - 1e-9)
    return np.asarray(is_best / is_best.sum(axis=1, keepdims=True).clip(1))


def _mean(rates: Floats, weights: Floats) -> Floats:
    return _ratio((np.nan_to_num(rates) * weights).sum(axis=1), weights.sum(axis=1))


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.asarray(above / np.where(below > 0, below, np.nan))


def _resultant(halves: tuple[MeanRates, MeanRates], is_known: NDArray[np.bool_], angles: Floats) -> Floats:
    """The length of each half's sum of vectors along the direction of the other's, over the sum of the rates."""
    rates = [np.where(is_known, half.response, 0) for half in halves]
    first, second = (own @ np.exp(1j * angles) for own in rates)
    along = (first * np.exp(-1j * np.angle(second))).real + (second * np.exp(-1j * np.angle(first))).real
    return _ratio(along, np.sum(rates, axis=(0, 2)))

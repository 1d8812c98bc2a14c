"""The columns of a population's two tables: with a row for each unit, and for each unit and condition."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from kde_core.evidence.response.result import peak_place
from kde_core.recordings.discoveries import q_values
from kde_core.recordings.population.changes import FirstChanges, pooled_change
from kde_core.recordings.population.evoked import EvokedRates
from kde_core.recordings.population.screening import Screened

Columns = dict[str, NDArray[Any]]


def finding_columns(screened: Sequence[Screened], x: Floats, rates: Floats, level: float) -> Columns:
    """Those on responses and conditions, given each unit's pooled rates at the times after the onset."""
    p = np.array([own.response.p_value if own.response else np.nan for own in screened])
    q, (peak_rate, peak_time) = q_values(p), np.full((2, p.size), np.nan)
    responses = [own.response if is_found else None for own, is_found in zip(screened, q <= 1 - level, strict=True)]
    for row, (own, found) in enumerate(zip(screened, responses, strict=True)):
        if (seen := np.flatnonzero(~np.isnan(rates[row]))).size:
            place = seen[peak_place(rates[row, seen], found)]
            peak_rate[row], peak_time[row] = rates[row, place], x[place] if own.spikes else np.nan
    sign, latency, low, high = np.hstack([pooled_change(found) for found in responses])
    columns = {"peak_rate": peak_rate, "peak_time": peak_time, "latency": latency, "p_value": p, "q_value": q}
    columns |= {"sign": sign, "latency_low": low, "latency_high": high}
    if screened[0].trials.size > 1:
        p = np.array([own.conditions_p_value for own in screened])
        columns |= {"conditions_p_value": p, "conditions_q_value": q_values(p)}
    return columns


def condition_columns(
    table: Mapping[str, Any], screened: Sequence[Screened], evoked: EvokedRates, x: Floats, rates: Floats, level: float
) -> Columns:
    """All of the second table, given the first and the rates by condition at the times after the onset."""
    plan, means = evoked.plan, evoked.by_condition
    is_found = np.fmin(table["q_value"], table.get("conditions_q_value", np.nan)) <= 1 - level
    changes = FirstChanges(*np.where(is_found[:, None], np.stack([own.changes for own in screened], axis=1), np.nan))
    if plan.conditions[1:]:
        is_suppressed = (changes.sign < 0) & (means.evoked < 0)
        peak_rate, peak_time = _peaks(x, rates, np.where(is_suppressed, -1.0, 1.0))
    else:
        peak_rate, peak_time = table["peak_rate"], table["peak_time"]
    numbers = {
        "trials": means.trials.astype(np.intp),
        "baseline": means.baseline,
        "response_rate": means.response,
        "evoked_rate": means.evoked,
        "evoked_error": means.error,
        **changes._asdict(),
        "peak_rate": peak_rate,
        "peak_time": peak_time,
    }
    taken = {"unit", "condition", *numbers}
    labels = {"condition": plan.conditions}
    labels |= {f"{name} (condition)" if name in taken else name: own for name, own in plan.factors.items()}
    is_recorded = np.ravel([own.trials > 0 for own in screened])
    columns = {
        "unit": table["unit"].repeat(len(plan.conditions)),
        **{name: np.tile(own, len(screened)) for name, own in labels.items()},
        **{name: own.ravel() for name, own in numbers.items()},
    }
    return {name: column[is_recorded] for name, column in columns.items()}


def _peaks(x: Floats, rates: Floats, signs: Floats) -> tuple[Floats, Floats]:
    """The height and the time of each curve's highest point, or with the sign -1 of its lowest."""
    places = np.fmax(rates * signs[..., None], -np.inf).argmax(axis=-1)
    heights = np.take_along_axis(rates, places[..., None], axis=-1)[..., 0]
    has_spikes = np.fmax.reduce(rates, axis=-1) > 0
    return heights, np.where(has_spikes, x[places], np.nan)

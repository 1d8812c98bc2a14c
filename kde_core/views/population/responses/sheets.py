"""A population's numbers: as a table for the eye, as sheets at full precision, and as JSON and arrays."""

import math
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from kde_core.axis import axis_title
from kde_core.evidence.response.sentence import FIRST_CHANGES
from kde_core.recordings.population import Population
from kde_core.recordings.population.overview import Ordering
from kde_core.recordings.population.unit_groups import UnitGroups
from kde_core.report.model import Download
from kde_core.report.sheet import Sheet, chances
from kde_core.views.population.discoveries import verdicts
from kde_core.views.population.experiment import Experiment
from kde_core.wording import number

MOST_IN_JSON = 5_000_000  # Rates. As text they would then take 100 MB.


def overview_sheet(experiment: Experiment, result: Population) -> Sheet:
    """The table for the eye, to three digits."""
    table, unit, rate = result.table, experiment.unit, "spikes/s" if experiment.unit else ""
    decimals = 3 - math.floor(math.log10(result.window[1] - result.window[0]))

    def rounded(column: str, digits: int = 3) -> list[float]:
        return [float(f"{value:.{digits}g}") for value in table[column].tolist()]

    def limits(row: int) -> str:
        low, high = (number(round(table[column][row], decimals)) for column in ("latency_low", "latency_high"))
        return f"{low} to {high}" if low else ""

    columns: dict[str, Any] = {
        "Unit": result.units,
        axis_title("Baseline", rate): rounded("baseline"),
        axis_title("Evoked", rate): rounded("evoked_rate"),
        "Its error": rounded("evoked_error", 2),
        axis_title("Peak", rate): rounded("peak_rate"),
        axis_title("Peak at", unit): table["peak_time"].round(decimals),
        axis_title("Latency", unit): table["latency"].round(decimals),
        axis_title("Its limits", unit): [limits(row) for row in range(len(result))],
        "First change": [FIRST_CHANGES.get(sign, "") for sign in table["sign"].tolist()],
        "Responds": verdicts(table["q_value"], result.level),
        "q": chances(table["q_value"].tolist()),
    }
    if "conditions_q_value" in table:
        columns["Conditions differ"] = verdicts(table["conditions_q_value"], result.level)
        columns["q (differ)"] = chances(table["conditions_q_value"].tolist())
        columns["Preferred"] = table["preferred"].tolist()
        columns["Selectivity"] = table["selectivity"].round(2)
    if grouping := experiment.settings.unit_group:
        labels = experiment.recording.properties[grouping]
        columns.setdefault(grouping, [labels.get(name) for name in result.units])
    if "depth" in table:
        columns["Depth"] = table["depth"]
    title = (
        "Units (the peak of a suppressed one is its trough)" if any(table["peak_rate"] < table["baseline"]) else "Units"
    )
    return Sheet("units", title, tuple(columns), tuple(columns.values()))


def downloads(experiment: Experiment, result: Population) -> dict[str, Download]:
    """The tables at full precision."""
    return {
        "units": Download("Units", partial(_units_sheet, experiment, result)),
        "by_condition": Download("Units by condition", partial(_conditions_sheet, experiment, result)),
        "rates": Download("Rates", partial(_matrix_sheet, result, "rates", "Rates")),
        "z_scores": Download("Z-scores", partial(_matrix_sheet, result, "z_scores", "Z-scores")),
        "mean": Download("Population mean", partial(_mean_sheet, result)),
    }


def _labels(experiment: Experiment, units: Sequence[str], taken: Collection[str]) -> dict[str, list[object]]:
    """The properties that put the units in groups, such as their area and their session, under headings not taken."""
    names = [name for name in experiment.unit_groupings if name not in taken]
    return {name: [experiment.recording.properties[name].get(unit) for unit in units] for name in names}


def _conditions_sheet(experiment: Experiment, result: Population) -> Sheet:
    table = result.by_condition
    columns: dict[str, Any] = {**table, **_labels(experiment, table["unit"].tolist(), table)}
    return Sheet("by_condition", "Units by condition", tuple(columns), tuple(columns.values()))


def _units_sheet(experiment: Experiment, result: Population) -> Sheet:
    columns: dict[str, Any] = {**result.table, "bandwidth": result.bandwidths}
    columns |= _labels(experiment, result.units, columns)
    columns |= {name: chances(values.tolist()) for name, values in columns.items() if name.endswith("_value")}
    return Sheet("units", "Units", tuple(columns), tuple(columns.values()))


def _matrix_sheet(result: Population, key: str, title: str) -> Sheet:
    """A row for each unit and condition, and a column for each time."""
    units = [name for name in result.units for _ in result.conditions]
    columns = units, result.conditions * len(result), *getattr(result, key).reshape(len(units), -1).T
    return Sheet(key, title, ("unit", "condition", *(f"t = {time:.10g}" for time in result.x.tolist())), columns)


def _means(result: Population) -> dict[str, Any]:
    """The mean rate and the mean z-score with their limits, by condition and time."""
    means = {"rate": result.mean(level=0.95), "z_score": result.mean(z_scores=True, level=0.95)}
    parts = {"": "y", "_low": "low", "_high": "high"}
    return {name + suffix: getattr(mean, part) for name, mean in means.items() for suffix, part in parts.items()}


def _mean_sheet(result: Population) -> Sheet:
    means = _means(result)
    blocks = [
        (condition, {"time": result.x, **{name: values[index] for name, values in means.items()}})
        for index, condition in enumerate(result.conditions)
    ]
    return Sheet.stacked("mean", "Population mean", blocks, "condition")


def records(result: Population, ordering: Ordering, groups: UnitGroups | None) -> dict[str, Any]:
    """The population's part of the exported JSON."""
    pairs = [pair._asdict() for pair in groups.pairs] if groups and result.tested else []
    return {
        "x": result.x,
        "window": result.window,
        "conditions": result.conditions,
        "bandwidth": result.bandwidth,
        "table": {**result.table, "bandwidth": result.bandwidths},
        "baseline": result.baseline,
        "evoked": result.evoked,
        "period": result.period,
        "by_condition": result.by_condition,
        "unit_groups": groups and {"table": groups.table, "pairs": pairs},
        "order": ordering.order,
        "mean": _means(result),
        "rates": result.rates if result.rates.size <= MOST_IN_JSON else None,
    }


def arrays(result: Population, ordering: Ordering) -> dict[str, Any]:
    """Those of the .npz file."""
    return {
        **{name: getattr(result, name) for name in ("x", "rates", "z_scores", "trials", "bandwidths")},
        **{name: np.array(getattr(result, name), dtype=str) for name in ("units", "conditions")},
        **{name: values for name, values in result.table.items() if name not in ("unit", "trials")},
        **{
            f"by_condition_{name}": values.astype(str) if values.dtype == object else values
            for name, values in result.by_condition.items()
        },
        "order": ordering.order,
        "shown_rates": ordering.rates,
    }

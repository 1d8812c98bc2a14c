"""The tuning of a recording's units to a covariate, in tables and in words."""

from functools import partial
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
from kde_core.recordings.tuning.curve import TuningCurve
from kde_core.recordings.tuning.survey import Tunings
from kde_core.report.model import Download
from kde_core.report.sheet import Sheet, chances
from kde_core.views.population.discoveries import discovery_sentence, verdicts
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.tuning.figures import axis_names
from kde_core.wording import number, p_text


def tuning_columns(experiment: Experiment) -> dict[str, Any]:
    """Each unit's tuning in a few numbers, by heading."""
    result, labels = experiment.tunings, list(zip("xy", experiment.covariate_labels, strict=False))
    table = result.table
    columns: dict[str, Any] = {
        "Peak rate": table["peak_rate"],
        **{f"Peak at {label}": table[f"peak_{side}"] for side, label in labels},
        **{f"Bandwidth along {label}": table[f"bandwidth_{side}"] for side, label in labels},
        "Information (bits/spike)": table["information"],
    }
    if experiment.is_withheld:
        return columns
    tests = {name: chances(table[f"{name}_value"].tolist()) for name in "pq"}
    return columns | {"Tuned": verdicts(table["q_value"], result.level), **tests}


def tuning_finding(experiment: Experiment) -> str:
    """How many units are tuned, or whether a lone one is."""
    result, name = experiment.tunings, experiment.covariate
    if len(result) == 1:
        return information_sentence(experiment, result[result.units[0]], float(result.table["q_value"][0]))
    words = f"are tuned to {name}", f"is tuned to {name}", f"tuning to {name}"
    return discovery_sentence(result.table["q_value"], result.level, *words)


def information_sentence(experiment: Experiment, result: TuningCurve, q_value: float | None) -> str:
    """What one unit's spikes tell about the covariate. Without the ``q_value`` among all units, it has no verdict."""
    name = experiment.covariate
    if np.isnan(result.p_value):
        return f"The unit has too few spikes in the tracked time to test for tuning to {name}."
    size = f"{number(result.information, 2)} bits per spike"
    if q_value is None or experiment.is_withheld:
        return f"Its information about {name} is {size}."
    chance = p_text(q_value) if len(experiment.recording.units) == 1 else f"q{p_text(q_value)[1:]}"
    verdict = (
        f"The unit is tuned to {name}" if q_value <= experiment.settings.fdr else f"No tuning to {name} was detected"
    )
    return f"{verdict}: {size} ({chance}, against shifted spike trains)."


def tuning_sheets(experiment: Experiment) -> dict[str, Download]:
    """The numbers of all units, and all their rates."""
    if not experiment.covariate:
        return {}
    return {
        "tuning_peaks": Download("Tuning peaks and tests", partial(_peaks_sheet, experiment)),
        "tuning": Download("Tuning", partial(_rates_sheet, experiment)),
    }


def _peaks_sheet(experiment: Experiment) -> Sheet:
    columns = {"unit": list(experiment.recording.units), **tuning_columns(experiment)}
    return Sheet("tuning_peaks", "Tuning peaks and tests", tuple(columns), tuple(columns.values()))


def _rates_sheet(experiment: Experiment) -> Sheet:
    result: Tunings = experiment.tunings
    experiment.cache.progress("Estimating each unit's tuning")
    blocks = []
    for done, name in enumerate(result):
        experiment.cache.advance(done / len(result))
        if name not in result.failures:
            blocks.append((name, _rate_columns(result[name], experiment)))
    return Sheet.stacked("tuning", "Tuning", blocks, "unit")


def _rate_columns(result: TuningCurve, experiment: Experiment) -> dict[str, Any]:
    """The rate at each position, the time spent near it, and for a curve the 95% band."""
    places = zip(axis_names(result, experiment.covariate_labels), np.meshgrid(*result.axes, indexing="ij"), strict=True)
    columns = {
        **dict(places),
        f"Rate ({experiment.rate_unit})": result.rate,
        "Time under the kernel (s)": result.seconds,
    }
    if len(result.axes) == 1:
        band = result.band()
        columns |= {"95% low": band.low, "95% high": band.high}
    return {heading: column.ravel() for heading, column in columns.items()}


def tuning_methods(experiment: Experiment, *, of_all: bool) -> list[str]:
    """How the tuning was estimated: that ``of_all`` units, or else that of the unit with the most spikes."""
    units = experiment.recording.units
    if not experiment.covariate:
        return []
    lead = f"The covariate was {quoted(experiment.covariate)}."
    if of_all:
        return [lead, experiment.tunings.methods]
    name = max(units, key=lambda name: len(units[name]))
    try:
        methods = experiment.tuning_of(name).methods
    except InputError:
        return []
    alike = f"Tuning was estimated for each unit alike; the figures that follow are those of unit {name}."
    return [lead, *([alike] if len(units) > 1 else []), methods]

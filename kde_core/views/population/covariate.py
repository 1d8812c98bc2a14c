"""The tuning of all units to a covariate, as sheets and in words."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kde_core.errors import InputError
from kde_core.recordings.tuning import TuningCurve
from kde_core.report.model import Download
from kde_core.report.sheet import Sheet
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.tuning import tuning_sheet


def tunings(experiment: Experiment) -> Iterator[tuple[str, TuningCurve]]:
    """Each unit that has a tuning, with it. If none has, the reason is an error."""
    names, failures = list(experiment.recording.units), []
    experiment.cache.progress("Estimating each unit's tuning")
    for done, name in enumerate(names):
        experiment.cache.advance(done / len(names))
        try:
            yield name, experiment.tuning_of(name)
        except InputError as error:
            failures.append(error)
    if len(failures) == len(names):
        raise failures[0]


def peak_columns(result: TuningCurve, labels: tuple[str, ...]) -> dict[str, float]:
    """A tuning in a few numbers."""
    at, widths = np.atleast_1d(result.peak.position).tolist(), np.atleast_1d(result.bandwidth).tolist()
    return {
        "Peak rate": result.peak.rate,
        **{f"Peak at {label}": place for label, place in zip(labels, at, strict=True)},
        **{f"Bandwidth along {label}": width for label, width in zip(labels, widths, strict=True)},
    }


def tuning_sheets(experiment: Experiment) -> dict[str, Download]:
    """The peaks of all units, and all their rates."""
    if not experiment.covariate:
        return {}
    return {
        "tuning_peaks": Download("Tuning peaks", partial(_peaks_sheet, experiment)),
        "tuning": Download("Tuning", partial(_rates_sheet, experiment)),
    }


def _peaks_sheet(experiment: Experiment) -> Sheet:
    peaks = [(name, peak_columns(result, experiment.covariate_labels)) for name, result in tunings(experiment)]
    blocks = [(name, {heading: [value] for heading, value in own.items()}) for name, own in peaks]
    return Sheet.stacked("tuning_peaks", "Tuning peaks", blocks, "unit")


def _rates_sheet(experiment: Experiment) -> Sheet:
    labels, rate_unit = experiment.covariate_labels, experiment.rate_unit
    sheets = [(name, tuning_sheet(result, labels, rate_unit=rate_unit)) for name, result in tunings(experiment)]
    blocks = [(name, dict(zip(sheet.header, sheet.columns, strict=True))) for name, sheet in sheets]
    return Sheet.stacked("tuning", "Tuning", blocks, "unit")


def tuning_methods(experiment: Experiment) -> list[str]:
    """How the tuning was estimated, with the numbers of the unit that has the most spikes."""
    units = experiment.recording.units
    name = max(units, key=lambda name: len(units[name]))
    try:
        methods = experiment.tuning_of(name).methods if experiment.covariate else ""
    except InputError:
        return []
    lead = f"Tuning was estimated for each unit alike; the figures that follow are those of unit {name}."
    return [lead, methods][len(units) == 1 :] if methods else []

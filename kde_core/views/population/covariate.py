"""The tuning of all units to a covariate: as sheets, in words and at a glance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import axis_title
from kde_core.errors import InputError
from kde_core.figure import Axis, ColorScale, Figure, Image, Panel
from kde_core.figure.layers import COLUMNS
from kde_core.reading.cells.accounts import quoted
from kde_core.recordings.tuning.curve import TuningCurve
from kde_core.report.model import Download
from kde_core.report.sheet import Sheet, SheetColumn
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.figures import coarsened, color_scale, heat_panel, tiling
from kde_core.views.population.tuning import tuning_figure, tuning_sheet
from kde_core.wording import number

MOST_MAPS = 24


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
    columns: dict[str, SheetColumn] = {"unit": list(experiment.recording.units), **TuningSurvey.of(experiment).peaks}
    return Sheet("tuning_peaks", "Tuning peaks", tuple(columns), tuple(columns.values()))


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
    lead = f"The covariate was {quoted(experiment.covariate or '')}."
    if len(units) > 1:
        lead += f" Tuning was estimated for each unit alike; the figures that follow are those of unit {name}."
    return [lead, methods] if methods else []


@dataclass(frozen=True, eq=False)
class TuningSurvey:
    """The tuning of all units, with NaN and None for those that have none. ``first`` has the axes of all."""

    first: TuningCurve
    rates: Floats
    peaks: dict[str, list[float | None]]

    @staticmethod
    def of(experiment: Experiment) -> "TuningSurvey":
        """Only the rates are kept, as the rest of a map takes several times their memory."""
        names, found = list(experiment.recording.units), tunings(experiment)
        head = next(found)
        rates = np.full((len(names), *head[1].rate.shape), np.nan)
        peaks: dict[str, list[float | None]] = {}
        for name, result in chain([head], found):
            rates[row := names.index(name)] = result.rate
            for heading, value in peak_columns(result, experiment.covariate_labels).items():
                peaks.setdefault(heading, [None] * len(names))[row] = value
        return TuningSurvey(head[1], rates, peaks)


def survey_figure(experiment: Experiment, tuned: TuningSurvey) -> Figure:
    """A lone unit's own figure; else a row for each unit's curve, or a small map for each."""
    names, first = list(experiment.recording.units), tuned.first
    own = tuning_figure(first, experiment.covariate_labels, rate_unit=experiment.rate_unit)
    if len(names) == 1:
        return own
    if len(first.axes) == 2:
        return _maps(experiment, tuned, own.panels[0])
    x, values = own.panels[0].x, coarsened(tuned.rates, COLUMNS)
    if not first.bandwidth:
        x = Axis(x.label, 0, len(first.x), ticks=tuple((at + 0.5, number(level)) for at, level in enumerate(first.x)))
    panel = heat_panel(values, names, x, "Unit", color_scale(axis_title("Rate", experiment.rate_unit), values))
    summary = f"The rate of each unit against {x.label}, each at its own bandwidth. Rows are in the order of the file."
    return Figure("main", "Tuning by unit", summary, (panel,))


def _maps(experiment: Experiment, tuned: TuningSurvey, model: Panel) -> Figure:
    names, peaks = list(experiment.recording.units), np.array([peak or 0 for peak in tuned.peaks["Peak rate"]])
    shown = np.sort(np.argsort(-peaks, kind="stable")[:MOST_MAPS]).tolist()
    tiers, across = tiling(len(shown), math.ceil(math.sqrt(1.5 * len(shown))))
    x, y, scale = replace(model.x, ticks=()), replace(model.y, ticks=()), ColorScale("Share of the peak", 0, 1)
    panels = []
    for place, row in enumerate(shown):
        image = Image(tuned.rates[row].T / (peaks[row] or 1), (x.low, x.high), (y.low, y.high), scale)
        title = f"{names[row]} ({number(peaks[row], 2)})"
        panels.append(Panel(x, y, (image,), place // across, place % across, title, "above", model.equal))
    which = "each unit" if len(shown) == len(names) else f"the {len(shown)} units with the highest peaks"
    summary = f"The rate map of {which}, under its name and its peak in {experiment.rate_unit}."
    shape = np.clip((y.high - y.low) / (x.high - x.low), 0.3, 1.5) if model.equal else 1
    aspect = round(0.1 + tiers * (0.03 + 0.85 * float(shape) / across), 3)
    return Figure(
        "main", "Rate maps", summary, tuple(panels), rows=(1.0,) * tiers, columns=(1.0,) * across, aspect=aspect
    )

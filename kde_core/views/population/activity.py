"""The report of a recording without events: each unit's activity through time, and its tuning."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import axis_title
from kde_core.figure import Axis, Figure
from kde_core.notes import Finding, Note, on_paper
from kde_core.recordings.coverage import disjoint, pause_notes
from kde_core.recordings.tuning.survey import Tunings
from kde_core.references import BENJAMINI_HOCHBERG_1995, KERNEL_2010, SKAGGS_1993, SOFTWARE, with_references
from kde_core.report.model import Detail, Download, Fact, Report, UnitTable
from kde_core.report.sheet import Sheet
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.heat_maps import color_scale, heat_panel, within_ranges
from kde_core.views.population.tuning import tuning_columns, tuning_finding, tuning_methods, tuning_sheets
from kde_core.views.population.tuning.figures import tunings_figure
from kde_core.views.population.unit import REFRACTORY, short_share, unit_detail
from kde_core.wording import count_of, number

BINS = 120
NO_EVENTS = (
    "There are no events to align on. For each unit's response, add a file with a column of onset times, and one of "
    "conditions if you like."
)


def activity_report(experiment: Experiment) -> Report:
    """Rates in equal bins of the whole recording; before them, the tuning to a covariate."""
    recording, unit = experiment.recording, experiment.unit
    names, trains = list(recording.units), list(map(experiment.spikes_of, recording.units))
    ends = np.concatenate([train[[0, -1]] for train in recording.units.values() if train.size])
    start, end = float(ends.min()), float(ends.max())
    edges = np.linspace(start, end if end > start else start + 1, BINS + 1)
    length, counts = float(edges[-1] - start), np.array([len(train) for train in trains])
    binned = np.array([np.diff(train.searchsorted(edges[:-1]), append=len(train)) for train in trains])
    seconds = np.array([_seconds(experiment.observed_of(name), edges) for name in names])
    rates, totals = (n / np.where(time > 0, time, np.nan) for n, time in ((binned, seconds), (counts, seconds.sum(1))))
    width, rate = f"{number(length / BINS, 3)} {unit}".strip(), axis_title("Rate", experiment.rate_unit)
    panel = heat_panel(
        rates, names, Axis(axis_title("Time", unit), start, start + length), "Unit", color_scale(rate, rates)
    )
    summary = f"The rate of each unit through the recording, in bins of {width}. Rows are in the order of the file."
    figures = [Figure("activity", "Activity", summary, (panel,))]
    columns: dict[str, Any] = {"Unit": names, "Spikes": counts, f"Mean {rate.lower()}": totals}
    if unit:
        columns[f"Intervals under {1000 * REFRACTORY:g} ms (%)"] = [
            100 * short_share(experiment.intervals_of(name)) for name in names
        ]
    columns |= {name.capitalize(): [own.get(each) for each in names] for name, own in recording.properties.items()}
    arrays = {"units": np.array(names), "edges": edges, "rates": rates}
    notes = [*recording.notes, *(pause_notes(experiment.running) if len(recording.observed) < len(names) else ())]
    decided = on_paper(notes)
    notes += [] if experiment.covariate else [Note("few", NO_EVENTS, weight="caution")]
    tuned = experiment.tunings if experiment.covariate and not experiment.provisional else None
    if tuned:
        columns |= tuning_columns(experiment)
        arrays |= {"tuning": tuned.rates, **dict(zip(("tuning_x", "tuning_y"), tuned.axes, strict=False))}
        figures.insert(0, tunings_figure(tuned, experiment.covariate_labels, rate_unit=experiment.rate_unit))
        notes += tuned.notes
    sheet = Sheet("units", "Units", tuple(columns), tuple(columns.values()))
    duration = f"{number(length)} {unit}".strip()
    sentences = [
        *decided,
        f"The spikes of {count_of(len(names), 'unit')} were counted in bins of {width} with {SOFTWARE}.",
        f"Mean rates are over the {duration} from the recording's first spike to its last.",
        *(["Each unit counts only while it was recorded."] if recording.observed else []),
        *tuning_methods(experiment, of_all=bool(tuned)),
    ]
    spikes, chosen = counts.sum(dtype=float), tuned.clearest if tuned else names[counts.argmax()]
    is_concluded = bool(tuned) and not experiment.is_withheld
    ranged = tuple(within_ranges(panel, experiment.settings) for panel in figures[0].panels)
    return Report(
        headline=f"Activity of {count_of(len(names), 'unit')}: {count_of(spikes, 'spike')} in {duration}.",
        facts=(Fact("Units", f"{len(names):,}"), Fact("Spikes", f"{spikes:,.0f}"), Fact("Duration", duration)),
        notes=tuple(notes),
        findings=(Finding("tuning", tuning_finding(experiment)),) if is_concluded else (),
        conclusion=tuned.tuned.tolist() if tuned and is_concluded else None,
        figures=(replace(figures[0], key="main", panels=ranged), *figures[1:]),
        unit_table=UnitTable(sheet, "show", chosen, partial(_detail, experiment, tuned)),
        sheets={"units": Download("Units", lambda: sheet), **tuning_sheets(experiment)},
        methods=with_references(" ".join(sentences), KERNEL_2010, SKAGGS_1993, BENJAMINI_HOCHBERG_1995),
        code=partial(experiment.script, ["print(recording)"]),
        results=lambda: {**arrays, "table": columns},
        arrays=lambda: arrays,
        provisional=experiment.provisional,
    )


def _seconds(observed: Floats, edges: Floats) -> Floats:
    """The time for which each bin was recorded.

    >>> _seconds(np.array([[0.5, 1.5], [1.0, 2.25]]), np.arange(5.0))
    array([0.5 , 1.  , 0.25, 0.  ])
    """
    corners = disjoint(observed).ravel().clip(edges[0], edges[-1])
    elapsed = np.cumsum(np.diff(corners, prepend=corners[:1]) * (np.arange(corners.size) % 2))
    return np.diff(np.interp(edges, corners, elapsed)) if corners.size else np.zeros(edges.size - 1)


def _detail(experiment: Experiment, tuned: Tunings | None, name: str) -> Detail:
    units = experiment.recording.units
    detail = unit_detail(experiment, name, [f"{count_of(experiment.spikes_of(name).size, 'spike')}."], [], tuned)
    # A lone unit's tuning is the main figure already.
    return replace(detail, figures=detail.figures[::-1] if len(units) > 1 else detail.figures[:1])

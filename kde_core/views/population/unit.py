"""One unit in detail: what every unit has, which is its interspike intervals and its tuning."""

import math

import numpy as np

from kde_core.arrays import Floats, median
from kde_core.axis import axis_title
from kde_core.errors import InputError
from kde_core.figure import MUTED, Axis, Figure, Panel, Rule
from kde_core.figure.layers import bars, fitted_axis
from kde_core.recordings.tuning.survey import Tunings
from kde_core.report.model import Detail
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.tuning import information_sentence
from kde_core.views.population.tuning.figures import tuning_figure
from kde_core.wording import count_of, number

REFRACTORY = 0.002  # Seconds. One neuron hardly fires twice within it, so such intervals suggest a mix of several.
BINS_PER_DECADE = 10


def unit_detail(
    experiment: Experiment, name: str, findings: list[str], figures: list[Figure], tunings: Tunings | None = None
) -> Detail:
    """The unit's own findings and figures, and those that every unit has. A verdict needs the ``tunings`` of all."""
    figures = [*figures, intervals_figure(experiment.intervals_of(name), experiment.unit)]
    if experiment.covariate:
        try:
            tuned, labels = experiment.tuning_of(name), experiment.covariate_labels
            figures.append(tuning_figure(tuned, labels, rate_unit=experiment.rate_unit))
            q_value = float(tunings.table["q_value"][tunings.units.index(name)]) if tunings else None
            findings = [*findings, information_sentence(experiment, tuned, q_value)]
        except InputError as error:
            findings = [*findings, f"It has no tuning to {experiment.covariate}. {error}"]
    label = experiment.recording.properties.get("label", {}).get(name)
    heading = (f"Unit {name}" if name[:1].isdigit() else name) + (f" ({label})" if label else "")
    return Detail(name, heading, tuple(findings), tuple(figures))


def intervals_figure(intervals: Floats, unit: str) -> Figure:
    """A histogram of the times from each spike to the next in the whole recording, on a log axis."""
    factor, shown = (1000, "ms") if unit else (1, "")
    decades = np.log10(factor * intervals[intervals > 0])
    ends = (decades.min(), decades.max()) if decades.size else (0, 3)
    low = math.floor(min(ends[0], 0) if unit else ends[0])
    bins = max(math.floor(BINS_PER_DECADE * (ends[1] - low)) + 2, BINS_PER_DECADE)
    high = low + bins / BINS_PER_DECADE
    counts = np.bincount(((decades - low) * BINS_PER_DECADE).astype(np.intp).clip(0, bins - 1), minlength=bins)
    x = Axis(axis_title("Interspike interval", shown), 10.0**low, 10.0**high, log=True)
    drawn = bars(np.logspace(low, high, bins + 1), counts.astype(float), x, opacity=0.6)
    summary = f"{count_of(intervals.size, 'interval')} in the whole recording"
    if intervals.size:
        summary += f"; median {number(factor * median(intervals), 3)} {shown}".rstrip()
    if intervals.size and unit:
        summary += f"; {number(100 * short_share(intervals), 2)}% under {factor * REFRACTORY:g} ms"
    rules = [Rule("x", factor * REFRACTORY, color=MUTED)] if unit else []
    panel = Panel(x, fitted_axis("Intervals", [drawn]), (drawn, *rules))
    return Figure("intervals", "Interspike intervals", f"{summary}.", (panel,), aspect=0.36)


def short_share(intervals: Floats) -> float:
    """The share of intervals under the refractory period; not those that equal it but for rounding."""
    return float(np.mean(intervals < REFRACTORY - 1e-9)) if intervals.size else math.nan

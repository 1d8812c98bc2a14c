"""The design of a study, drawn over the lanes: each subject's mean, and a line for each pair."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from kde_core.arrays import Floats, subset
from kde_core.figure import INK, MUTED, Layer, Line, Points
from kde_core.numerics.grids import sum_by
from kde_core.views.curves.chart import Chart, Series

_MOST_DRAWN = 300  # Subjects. More would hide the curves.
_FEW = 30  # So many get large marks.
_SCATTER = 0.07  # Of a lane, so that equal means stay apart.


def subject_layers(chart: Chart, levels: Sequence[float]) -> list[Layer]:
    """The marks of each series at its level, over the lines that join a subject from one lane to the next."""
    means = [_means(chart, series) for series in chart.series]
    labels = list(dict.fromkeys(label for own in means for label in own))
    drawn = [labels[place] for place in subset(len(labels), _MOST_DRAWN)]
    offsets = dict(zip(drawn, _SCATTER * (np.arange(len(drawn)) % 3 - 1), strict=True))
    is_few, layers = max(map(len, means)) <= _FEW, list[Layer]()
    for (upper, upper_level), (lower, lower_level) in pairwise(zip(means, levels, strict=True)):
        if both := [label for label in drawn if label in upper and label in lower]:
            x = np.array([(upper[label], lower[label], np.nan) for label in both]).ravel()
            if chart.passes_turn:
                x = chart.series[0].dataset.boundary.turned(x, chart.shown_x.low)
            y = np.array([(upper_level + offsets[label], lower_level + offsets[label], np.nan) for label in both])
            width, opacity = (1.25, 0.8) if is_few else (0.75, 0.3)
            layers.append(Line(x, y.ravel(), name="Same subject", color=MUTED, width=width, opacity=opacity))
    for series, own, level in zip(chart.series, means, levels, strict=True):
        if shown := [label for label in drawn if label in own]:
            x, y = np.array([(own[label], level + offsets[label]) for label in shown]).T
            name = "Subject" if len(own) == series.n else "Subject's mean"
            size = 9 if is_few else 5
            # A dark mark under a coloured one outlines it against the curve's own colour.
            layers.append(Points(x, y, size=size, marker="diamond", name=name, color=INK))
            layers.append(Points(x, y, size=size - 3, marker="diamond", color=series.color))
    return layers


def _means(chart: Chart, series: Series) -> dict[Hashable, float]:
    """Each subject's mean; none for one that has a value beyond a limit."""
    subjects, rows = series.subjects, series.dataset.rows
    if subjects is None:
        return {}
    values, weights = rows.measured.values, rows.measured.sizes
    owners = subjects.of_value[: values.size]

    def mean(each: Floats) -> Floats:
        totals = sum_by(owners, weights, subjects.count)
        return sum_by(owners, weights * each, subjects.count) / np.maximum(totals, 1e-300)

    if period := chart.axis.period:
        angles = values * (2 * np.pi / period)
        means = chart.axis.wrap(np.arctan2(mean(np.sin(angles)), mean(np.cos(angles))) * period / (2 * np.pi))
    else:
        means = mean(values)
    whole = sum_by(owners, None, subjects.count) == subjects.sizes
    return {label: float(means[place]) for place, label in enumerate(subjects.labels) if whole[place]}

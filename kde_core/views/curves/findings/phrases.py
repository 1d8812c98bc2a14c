"""Parts of sentences that several kinds of finding share."""

import math
from collections.abc import Sequence

from kde_core.views.curves.chart import Chart, Series

MOST_SENTENCES = 3
"""Of one kind. More results are summed up, and stand in a table."""
EVERYWHERE = "throughout"
NOT_RULED_OUT = "which does not rule one out"


def stretch_text(chart: Chart, start: float, end: float) -> str:
    """A stretch of the data axis, without its unit."""
    first, last = chart.ends(start, end, 3)
    if math.isinf(start):
        return EVERYWHERE if math.isinf(end) else f"below {last}"
    if math.isinf(end):
        return f"above {first}"
    return f"at {first}" if first == last else f"between {first} and {last}"


def stretches_text(chart: Chart, stretches: Sequence[tuple[float, float]]) -> str:
    """Several stretches, as they stand in a cell of a table."""
    return "; ".join(stretch_text(chart, *each) for each in stretches)


def named(chart: Chart, series: Series, sentence: str) -> str:
    """A sentence after the name of its series, unless that is alone."""
    return f"{series.name}: {sentence}" if chart.grouped else sentence

"""Tables of data that count seconds but were written as times. They are read as times, and saved as numbers."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from kde_core.axis import axis_title
from kde_core.report.sheet import Sheet, Writing
from kde_core.views.curves.chart import Chart

_PARTS_OF_A_WIDTH = 20  # The rows of a curve lie no closer than a bandwidth over this, so each gets its own time.


def with_times(
    chart: Chart,
    sheet: Sheet,
    *,
    positions: Collection[str] = (),
    lengths: Collection[str] = (),
    grid: Collection[str] = (),
) -> Sheet:
    """The sheet with the columns under these headings written as times, if the data are such.

    ``positions`` are as exact as the data, and those of a ``grid`` exact to the second or better.
    """
    axis = chart.axis
    if not axis.counts_seconds:
        return sheet
    step = min([1.0, *(series.bandwidth / _PARTS_OF_A_WIDTH for series, _ in chart.curves)])
    writers: dict[str, Callable[[float], str]] = {
        **dict.fromkeys(positions, partial(chart.position, chart.series[0])),
        **dict.fromkeys(grid, partial(axis.text, digits=4, step=step)),
        **dict.fromkeys(lengths, axis.width_text),
    }
    unit = axis_title("", axis.unit)
    writings = {
        heading: Writing(axis.label if heading == axis.title else heading.removesuffix(unit), write)
        for heading, write in writers.items()
    }
    return replace(sheet, writings={**sheet.writings, **writings})

"""Typed ranges of the axes."""

import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.figure import Regions
from kde_core.views.links import from_link, to_link
from tests.report.making import NORMAL, column, example, figure, layers, long_form, report_of

DAYS = "day\n" + "\n".join(map(str, np.datetime64("2024-03-01") + np.abs(30 * NORMAL).astype("m8[D]")))
CLOCK = "time\n" + "\n".join(f"{int(12 + value):02}:{index % 60:02}" for index, value in enumerate(NORMAL))


def ends(report):
    drawn = figure(report)
    main = drawn.panels[drawn.main]
    return main.x.low, main.x.high, main.y.low, main.y.high


@pytest.mark.parametrize(
    ("view", "name"), [("density", "faithful"), ("rate", "spikes"), ("joint", "faithful"), ("classify", "iris")]
)
@pytest.mark.parametrize("zoom", [(0, 3000), (5000, 6000), (-1e90, 1e90), (2, 2 + 1e-9)])
def test_both_ranges_are_as_typed_wherever_the_data_lie(view, name, zoom):
    report = report_of(kc.examples.EXAMPLES[name].text, view, zoom=zoom, y_zoom=["0", "7,5"])
    assert ends(report) == (*zoom, 0, 7.5)
    assert json.dumps(report.to_json(), allow_nan=False)


def test_an_open_end_stays_where_it_was():
    first = ends(report_of(column(NORMAL)))
    assert ends(report_of(column(NORMAL), zoom=["", 9], y_zoom=[-1, ""])) == (first[0], 9, -1, first[3])


def test_every_panel_of_a_stack_takes_the_vertical_range():
    report = report_of(long_form({"a": NORMAL, "b": NORMAL / 2}), arrange="stack", rug=False, y_zoom=[0, 2])
    assert {(panel.y.low, panel.y.high) for panel in figure(report).panels if panel.title} == {(0, 2)}


def test_decision_regions_fill_a_wider_range():
    corners = np.concatenate(
        [ring for each in layers(figure(example("iris", zoom=[-5, 20])), Regions) for ring in each.rings]
    )
    assert (corners[:, 0].min(), corners[:, 0].max()) == pytest.approx((-5, 20), abs=0.5)


@pytest.mark.parametrize(
    ("text", "zoom", "ticks"),
    [
        (DAYS, ["2020", "2025"], ("2020", "2025")),
        (DAYS, ["2024-02", "2024-06-01"], ("2024-02", "2024-06")),
        (DAYS, ["2024-03-02 06:00", "2024-03-02T11:00"], ("2024-03-02 06:00", "11:00")),
        (CLOCK, ["9:00", "14:00"], ("09:00", "14:00")),
    ],
    ids=["years", "months", "hours", "clock"],
)
def test_dates_and_clock_times_are_typed_as_they_are_shown(text, zoom, ticks):
    axis = figure(report_of(text, zoom=zoom)).panels[0].x
    assert (axis.ticks[0][1], axis.ticks[-1][1]) == ticks
    assert (axis.ticks[0][0], axis.ticks[-1][0]) == pytest.approx((axis.low, axis.high))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1 2 4 8", {"zoom": ["9:00", "10:00"]}, "numbers"),
        ("1 2 4 8", {"zoom": [0, 9], "log": True}, "above 0"),
        ("1 2 4 8", {"y_zoom": [50, None]}, "Vertical range .* both ends"),
        (DAYS, {"zoom": ["2024-02-31", None]}, "like the axis"),
        (DAYS, {"zoom": ["2024-05", "2024-04"]}, "end after"),
        (CLOCK, {"zoom": ["2024-05", None]}, "like the axis"),
    ],
    ids=range(6),
)
def test_a_range_that_cannot_be_drawn_says_why(text, options, message):
    with pytest.raises(kc.InputError, match=message):
        report_of(text, **options)


def test_a_link_carries_the_ranges():
    options = {"zoom": ["2024-02", None], "y_zoom": [0, 2]}
    assert from_link(to_link("density", options))["options"] == options

"""Each kind of axis writes, reads and marks its positions, in a report as by itself."""

from dataclasses import replace

import numpy as np
import pytest

import kde_core as kc
from kde_core.axis import DataAxis, LogAxis
from kde_core.axis.circles import Compass, DayDial
from kde_core.axis.times import ClockTimes, Dates, Durations, axis_of_column
from tests.report.making import NORMAL, column, facts, figure, report_of

RACE = Durations("800 m", "s", "start")
CLOCK = ClockTimes("time", "s", "midnight")


@pytest.mark.parametrize(
    ("axis", "position", "step", "text"),
    [
        (RACE, 171, 1, "2:51"),
        (RACE, 5, 60, "0:05"),
        (RACE, 751.3, 0.1, "12:31.3"),
        (RACE, 3771, 1, "1:02:51"),
        (RACE, -65, 1, "-1:05"),
        (CLOCK, 10260, 60, "02:51"),
        (DayDial("hour", period=24), 2.85, 1 / 60, "02:51"),
        (Dates("seen", "days", "2024-02-28"), 2, 1, "2024-03-01"),
        (Dates("seen", "s", "2023-12-31"), 86461, 1, "2024-01-01 00:01:01"),
    ],
)
def test_a_time_is_read_as_it_is_written(axis, position, step, text):
    assert axis.text(position, 3, step=step) == text
    assert axis.parse(text, near=0) == pytest.approx(position)


@pytest.mark.parametrize(
    ("axis", "typed"), [(DataAxis(), "9:00"), (LogAxis(), "2024-01"), (CLOCK, "9:75"), (RACE, "2024-01-31")]
)
def test_what_does_not_suit_an_axis_has_no_position(axis, typed):
    assert axis.parse(typed, near=0) is None


def test_rounding_carries_into_the_minutes():
    assert RACE.text(179.7, 3, step=1) == "3:00"


@pytest.mark.parametrize(
    ("given", "title", "label"),
    [
        (("mass_g", "g", ""), "mass_g", "mass_g"),
        (("wake (s since midnight)", "s", "midnight"), "wake (s since midnight)", "wake"),
        (("800 m (s since start)", "s", "start"), "800 m (s)", "800 m"),
        (("800 m (s)", "s", "start"), "800 m (s)", "800 m"),
    ],
)
def test_tables_name_the_unit_and_figures_of_times_do_not(given, title, label):
    axis = axis_of_column(*given)
    assert (axis.title, axis.label) == (title, label)


def test_east_is_to_the_right_of_a_compass():
    assert np.ravel(Compass(period=360).directions(np.array([90.0]))) == pytest.approx([1, 0])


def test_every_figure_of_directions_has_the_compass():
    report = report_of(column(45 * NORMAL % 360, "heading"), cumulative=True, method="adaptive")
    centred, from_north = ["S", "SW", "W"], ["N", "NE", "E"]
    for key, first in {"main": centred, "cumulative": from_north, "width": centred}.items():
        assert [text for _, text in figure(report, key).panels[0].x.ticks][:3] == first


@pytest.fixture
def race(monkeypatch):
    """Seconds around 2:51, which the reader marks as durations."""
    read = kc.Table.samples
    monkeypatch.setattr(kc.Table, "samples", lambda *a, **k: replace(read(*a, **k), unit="s", origin="start"))
    return column((171 + 8 * np.r_[NORMAL, -NORMAL]).round(), "time")


def test_durations_are_minutes_and_seconds_on_a_line(race):
    report = report_of(race, quantiles=[0.5], zoom=["2:30", "3:10"], interval=["2:51", None])
    axis = figure(report).panels[0].x
    assert (axis.label, axis.low, axis.high) == ("Time", 150, 190)
    assert [text for _, text in axis.ticks] == ["2:30", "2:40", "2:50", "3:00", "3:10"]
    assert list(report.sheet("quantiles").columns[1]) == ["2:51"]
    assert facts(report)["Share above 2:51"] == "50% of the curve"
    assert report.sheet("curve").header[0] == "Time (s)"
    assert report.automatic["period"] is None and not {"axis", "circle"} & {note.kind for note in report.notes}
    with pytest.raises(kc.InputError, match="do not go round"):
        report_of(race, period=24)

"""A circle is shown centred on its data, and clock times read as times. What is saved keeps its numbers."""

import json

import numpy as np
import pytest

from kde_core.figure import Line, Points, Segments
from kde_core.report.export import to_json
from tests.report.making import NORMAL, column, facts, figure, layers, report_of

NORTH = (20 * NORMAL[:400] - 10) % 360
WIND = column(NORTH, "wind direction (deg)")
MINUTES = (1380 + 40 * NORMAL[:200]).round().astype(int)
BEDTIMES = "bedtime,day\n" + "".join(
    f"{(minute + later) // 60 % 24:02}:{(minute + later) % 60:02},{day}\n"
    for day, later in (("week", 0), ("weekend", 90))
    for minute in MINUTES
)


def test_a_north_wind_has_one_peak_in_the_middle():
    report = report_of(WIND, bandwidth=10, peaks=True)
    axis = figure(report).panels[0].x
    assert (axis.low, axis.high) == (-180, 180)
    assert [text for _, text in axis.ticks] == ["S", "SW", "W", "NW", "N", "NE", "E", "SE", "S"]
    (line,) = layers(figure(report), Line)
    distances = (line.x[:, None] - NORTH + 180) % 360 - 180
    exact = np.exp(-0.5 * (distances / 10) ** 2).mean(axis=1) / (10 * np.sqrt(2 * np.pi))
    assert line.x[0] <= -180 < 180 <= line.x[-1]
    assert line.y == pytest.approx(exact, abs=1e-5)
    assert np.sort(layers(figure(report), Segments)[0].x) == pytest.approx(np.sort(20 * NORMAL[:400] - 10))
    (peak,) = layers(figure(report), Points)
    assert float(peak.labels[0]) == pytest.approx(peak.x[0] + 360, abs=0.5)


def test_the_saved_numbers_stay_in_the_usual_turn():
    (series,) = json.loads(to_json(report_of(WIND)))["series"]
    assert (series["x"][0], series["x"][-1]) == (0, 360)
    assert series["circular_mean"] == pytest.approx(350, abs=2)


@pytest.mark.parametrize("values", [(NORTH + 180) % 360, np.arange(0, 360, 0.7)], ids=["south", "even"])
def test_a_turn_that_cuts_no_peak_stays(values):
    assert figure(report_of(column(values, "wind direction (deg)"))).panels[0].x.low >= 0


def test_bounds_one_turn_apart_keep_the_circle_and_say_where_it_begins():
    for low in (-90, 0):
        report = report_of(WIND, bounds=[low, low + 360])
        assert report.automatic["period"] == 360
        assert figure(report).panels[0].x.low >= low
        assert not [note for note in report.notes if note.weight == "caution"]


def test_other_bounds_make_a_line_and_say_so():
    report = report_of(WIND, bounds=[0, 400])
    (caution,) = (note for note in report.notes if note.kind == "circle")
    assert (report.automatic["period"], caution.weight, caution.remedy) == (None, "caution", {"bounds": None})


def test_a_range_may_run_through_midnight():
    report = report_of(BEDTIMES, zoom=["21:00", "03:00"], arrange="violin")
    panel = figure(report).panels[0]
    assert panel.x.ticks == ((-10800, "21:00"), (0, "00:00"), (10800, "03:00"))
    bar = [line for line in layers(figure(report), Line) if line.width == 3][1]
    quartiles = np.quantile(60.0 * (MINUTES + 90 - 1440), [0.25, 0.75])
    assert [np.nanmin(bar.x), np.nanmax(bar.x)] == pytest.approx(quartiles, abs=60)
    x = report.sheet("grid").columns[0]
    assert x.size
    assert ((x <= 10800) | (x >= 75600)).all()


def test_clock_times_read_as_times_and_are_saved_as_seconds():
    report = report_of(BEDTIMES, bandwidth=1530, peaks=True)
    assert facts(report)["Bandwidth"] == "25 min 30 s"
    assert report.findings[0].startswith("weekend is higher than week by 1 h 30 min (95%: 1 h 2")
    shown = {
        table["key"]: dict(zip(table["header"], table["rows"][0], strict=True)) for table in report.to_json()["tables"]
    }
    assert shown["groups"]["bandwidth"] == "25 min 30 s"
    assert shown["comparison"]["first less second"] == "-1 h 30 min"
    assert shown["peaks"]["position"][:3] in ("22:", "23:")
    assert report.sheet("curve").to_json()["rows"][0][1] == "00:00:00"
    assert report.sheet("comparison").to_csv().splitlines()[1].startswith("week,weekend,-5400.0,")
    assert ",1530.0," in report.sheet("groups").to_csv()
    assert "a period of 24 h" in report.methods


def test_stopwatch_times_and_two_dimensions_give_widths_as_times():
    seconds = (1500 + 200 * NORMAL[:100]).astype(int)
    text = "finish,mass\n" + "".join(
        f"{at // 60}:{at % 60:02},{y:.3f}\n" for at, y in zip(seconds, NORMAL[100:], strict=False)
    )
    assert facts(report_of(text, column="finish", bandwidth=75))["Bandwidth"] == "1 min 15 s"
    joint = report_of(text, "joint", x="finish", y="mass", bandwidth=75, y_bandwidth=0.5)
    assert facts(joint)["Bandwidth"] == "1 min 15 s \N{MULTIPLICATION SIGN} 0.5"


@pytest.mark.parametrize(("spread", "unit", "size"), [(30, "s", 1), (2400, "min", 60), (16000, "h", 3600)])
def test_a_width_of_clock_times_is_typed_in_a_unit_that_suits_the_chosen_one(spread, unit, size):
    seconds = (43200 + spread * NORMAL[:100]).astype(int) % 86400
    text = "seen\n" + "".join(f"{each // 3600:02}:{each // 60 % 60:02}:{each % 60:02}\n" for each in seconds)
    for typed in (None, 5, 5000):
        slider = report_of(text, bandwidth=typed).slider
        assert (slider.unit, slider.unit_size) == (unit, size)
        assert slider.value == (typed or slider.optimal)

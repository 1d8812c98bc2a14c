"""Dates and clock times are shown as such."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from kde_core.axis.times import Dates
from tests.report.making import NORMAL, figure, report_of

NOON = datetime(2024, 3, 10, 12)


def moments(form, spread):
    return "when,x\n" + "".join(
        f"{NOON + spread * z:{form}},{x:.3f}\n" for z, x in zip(NORMAL[:300], NORMAL[300:600], strict=True)
    )


def test_dates_on_the_axis_in_peaks_and_in_quantiles():
    report = report_of(moments("%Y-%m-%d", timedelta(days=20)), column="when", peaks=True, quantiles=[0.5])
    axis = figure(report).panels[0].x
    assert (axis.label, [text for _, text in axis.ticks][:3]) == ("when", ["2024-01", "2024-02", "2024-03"])
    for key, place in (("peaks", 0), ("quantiles", 1)):
        dates = map(datetime.fromisoformat, report.sheet(key).columns[place])
        assert min(abs(date - NOON) for date in dates) < timedelta(days=6)
    assert "2024-03-" in figure(report).summary


def test_the_first_date_is_no_bound():
    text = "".join(f"{NOON + timedelta(days=day):%Y-%m-%d}\n" for day in np.random.default_rng(0).uniform(0, 99, 500))
    assert report_of(text).automatic["bounds"] == [None, None]


def test_clock_times():
    report = report_of(moments("%H:%M:%S", timedelta(hours=1)), column="when", quantiles=[0.5])
    assert "12:00" in [text for _, text in figure(report).panels[0].x.ticks]
    assert "11:50" < report.sheet("quantiles").columns[1][0] < "12:10"


def test_dates_in_two_dimensions():
    report = report_of(moments("%Y-%m-%d", timedelta(days=20)), "joint", x="when", y="x")
    assert "2024-03" in [text for _, text in figure(report).panels[0].x.ticks]


@pytest.mark.parametrize("seed", range(40))
def test_each_tick_names_the_time_at_its_position(seed):
    r = np.random.default_rng(seed)
    low = r.uniform(-3000, 3000)
    ticks = Dates("seen", "days", "2024-01-31").ticks(low, low + 10 ** r.uniform(-4.5, 4.5))
    assert 2 <= len(ticks) <= 7
    for position, text in ticks:
        moment = datetime(2024, 1, 31) + timedelta(seconds=round(position * 86400, 3))
        assert text in f"{moment:%Y-%m-%d %H:%M:%S.%f}"

"""Responses in the library, the Rate view and the Population view: their wording, and awkward clocks and trials."""

import json
import re

import numpy as np
import pytest

import kde_core as kc
from kde_core.report.export import to_json
from kde_core.views.reporter import Reporter
from tests.cells import WINDOW, both, ending, filmed, plateau, ramp, train, trials


def table_of(rows):
    lines = [f"{number},{time:.6f}" for number, row in enumerate(rows, 1) for time in row]
    return kc.read_table(text="\n".join(["trial,time (s)", *lines]))


def reports(rows):
    return [Reporter().report(table_of(rows), view, {"window": list(WINDOW)}) for view in ("rate", "population")]


def p_values(table, window):
    """Those of the Rate view and of the Population view."""
    rate, population = (Reporter().report(table, view, {"window": window}) for view in ("rate", "population"))
    return rate.results()["series"][0]["response"]["p_value"], population.results()["table"]["p_value"][0]


def p_value(rows, window=WINDOW):
    return kc.rate(rows, window=window, bandwidth=0.03).response().p_value


def assert_seldom_significant(p):
    assert (np.count_nonzero(np.array(p) <= 0.05, axis=0) <= 4).all()  # Of 20. At a true 5%, more has a chance of 0.3%.


def test_suppression_with_a_rebound_falls_and_then_rises():
    change = both(plateau(0.05, 0.2, -0.9), plateau(0.2, 0.3, 2))
    rate, population = reports(trials(np.random.default_rng(0), count=80, rate=20, change=change))
    pattern = (
        r"rate falls from (\S+) to (\S+) \S+ after (\S+) s \(95%: .*\), then rises to ([\d.]+).* \([pq] < 0.001\)\.$"
    )
    for sentence in (rate.findings[0], population.detail.findings[-1]):
        assert list(map(float, re.search(pattern, sentence).groups())) == pytest.approx([20, 2, 0.05, 60], rel=0.3)
    record, table = json.loads(to_json(rate))["series"][0]["response"], json.loads(to_json(population))["table"]
    assert record["responds"] and record["sign"] == table["sign"][0] == -1
    assert record["latency_interval"][0] < 0.05 < record["latency_interval"][1]
    assert table["latency_low"][0] < 0.05 < table["latency_high"][0]
    sheet, units = rate.sheet("response"), population.unit_table.sheet
    assert sheet.columns[sheet.header.index("first change")] == ["Fall"]
    assert units.columns[units.header.index("First change")] == ["Fall"]


def test_a_wide_interval_gives_a_response_and_no_latency():
    rate, population = reports(trials(np.random.default_rng(1), change=ramp(0.05, 0.9, 2)))
    for sentence in (rate.findings[0], population.detail.findings[-1]):
        assert re.search("esponds: the rate rises .* with no clear latency", sentence)
    assert rate.results()["series"][0]["response"]["latency"] is None
    assert np.isnan(population.results()["table"]["latency"][0])


@pytest.mark.native
@pytest.mark.parametrize(
    ("rate", "decimals", "subtracted"),
    [(30, 2, False), (60, 2, False), (30, 2, True), (60, 2, True), (29.97, 2, False), (120, 2, False), (60, 3, False)],
)
def test_video_frames_are_no_rhythm(rate, decimals, subtracted):
    rng = np.random.default_rng(2)
    cells = [filmed(rng, rate, decimals, 60, subtracted=subtracted) for _ in range(20)]
    assert_seldom_significant([(p_value(rows), *p_values(table_of(rows), list(WINDOW))) for rows in cells])


def test_a_response_in_frames_and_a_rhythm_in_rounded_times_are_still_found():
    rng = np.random.default_rng(3)
    found = kc.rate(filmed(rng, 30, 2, change=plateau(0.2, 0.5, 3)), window=WINDOW).response()
    assert found.latency_interval[0] < 0.2 < found.latency_interval[1] < 0.25
    # 120 frames a second, written with two decimals, leave a pattern of 20 Hz. That weakens such a rhythm's evidence.
    for frequency, most in {10: 1e-6, 15: 1e-6, 20: 0.05, 25: 1e-6, 30: 1e-6}.items():
        rows = trials(rng, count=60, rate=15, change=lambda t, f=frequency: 0.6 * np.sin(2 * np.pi * f * t))
        assert p_value([row.round(2) for row in rows]) < most


@pytest.mark.native
@pytest.mark.parametrize("decimals", [3, 9])
def test_overlapping_trials_are_tested_in_blocks(decimals):
    rng, onsets, p = np.random.default_rng(4), (2 + 0.1 * np.arange(800)).round(1), []
    for _ in range(20):
        spikes = np.sort(rng.uniform(0, 90, 270)).round(decimals)
        files = [
            (f"{name}.csv", "\n".join([header, *map(str, times)]).encode())
            for name, header, times in (("cell", "spike_time (s)", spikes), ("events", "onset (s)", onsets))
        ]
        rows = kc.cut_trials(spikes, onsets=onsets, window=(-1, 2))
        p.append((p_value(rows, (-1, 2)), *p_values(kc.read_table(files), [-1, 2])))
    assert_seldom_significant(p)
    assert [note.kind for note in kc.rate(rows, window=(-1, 2)).notes].count("overlap") == 1
    with pytest.raises(kc.InputError, match=r"not 1\. Copies count as one, and so do neighbours"):
        p_value(rows[:100], (-1, 2))


def test_trials_that_share_no_events_are_not_put_in_blocks():
    onsets = 1.5 * np.arange(1, 41)
    spikes = train(trials(np.random.default_rng(5), rate=30), onsets).round(2)
    curve = kc.rate(kc.cut_trials(spikes, onsets=onsets, window=WINDOW), window=WINDOW)
    assert "overlap" not in [note.kind for note in curve.notes]


@pytest.mark.native
def test_trials_that_end_at_different_times_are_no_suppression():
    rng = np.random.default_rng(6)
    cells = [ending(trials(rng, rate=15, window=(-0.5, 3)), rng.uniform(1, 3, 40)) for _ in range(20)]
    assert_seldom_significant([(p_value(rows, (-0.5, 3)), *p_values(table_of(rows), None)) for rows in cells])
    (note,) = kc.rate(cells[0], window=(-0.5, 3)).response().notes
    assert (note.kind, note.weight) == ("exposure", "caution")


@pytest.mark.parametrize("change", [plateau(0.1, 2, -1), plateau(0.1, 2, -0.9), ramp(0.1, 0.8, -0.9)])
def test_a_cell_that_falls_silent_is_not_taken_for_trials_that_end(change):
    found = kc.rate(trials(np.random.default_rng(7), rate=20, change=change), window=WINDOW).response()
    assert found.sign == -1 and not found.notes

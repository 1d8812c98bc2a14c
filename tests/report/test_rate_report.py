import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.figure import Rule, Segments
from kde_core.views.reporter import Reporter
from tests.report.making import example, facts, figure, layers, report_of

TRIALS = [[0.11, 0.35], [], [0.12, 0.31, 0.8]]


def lines(trials, scale=1):
    return "".join(" ".join(f"{time * scale:.9g}" for time in trial) + "\n" for trial in trials)


def rate_of(text, view="rate", **options):
    return Reporter().report(kc.read_table(text=text, layout="trials"), view, options)


@pytest.mark.parametrize(
    ("unit", "scale"), [({"unit": "s"}, 1), ({"unit": "ms"}, 1e3), ({"unit": "us"}, 1e6), ({"unit": "samples"}, 3e4)]
)
def test_rates_are_per_second_in_every_unit(unit, scale):
    options = {"window": [0, scale], "sampling_rate": 3e4, "histogram": True, "band": True, **unit}
    report = rate_of(lines(TRIALS, scale), bandwidth=0.1 * scale, **options)
    (series,) = report.results()["series"]
    assert (series["n"], series["trials"]) == (5, 3)
    assert np.trapezoid(series["y"], series["x"] / scale) == pytest.approx(5 / 3, rel=1e-3)
    bins = series["histogram"]
    assert bins["heights"] @ np.diff(bins["edges"] / scale) == pytest.approx(5 / 3)
    assert series["band"]["high"].max() > series["y"].max() == pytest.approx(series["peaks"][0]["height"], rel=1e-2)
    assert figure(report).panels[1].y.label == "Rate (events/s)"


def test_samples_without_a_rate_are_not_called_seconds():
    report = rate_of(lines(TRIALS, 1000), unit="samples")
    assert figure(report).panels[1].y.label == "Rate (events/sample)"
    assert any("sampling rate" in note for note in report.notes)


def test_the_raster_has_each_event_in_its_trial_above_the_curve():
    drawn = figure(rate_of(lines(TRIALS), window=[-0.5, 1], unit="s"))
    (raster,) = layers(drawn, Segments)
    assert raster.x.tolist() == [0.11, 0.35, 0.12, 0.31, 0.8]
    assert ((raster.low + raster.high) / 2).tolist() == pytest.approx([2.5, 2.5, 0.5, 0.5, 0.5])
    assert [panel.y.label for panel in drawn.panels] == ["Trial", "Rate (events/s)"]
    assert [rule.at for rule in layers(drawn, Rule)] == [0, 0]


def test_a_typed_trial_count_lowers_the_rate():
    three, six = (rate_of(lines(TRIALS), window=[0, 1], trial_count=count).results()["series"][0] for count in (3, 6))
    np.testing.assert_allclose(six["y"], three["y"] / 2)


def test_trial_counts_by_condition():
    assert [series["trials"] for series in example("spikes", trial_count="30 40").results()["series"]] == [30, 40]
    with pytest.raises(kc.InputError, match="each of the 2 conditions"):
        example("spikes", trial_count="30 40 50")


def test_an_open_end_of_the_window_is_filled_in():
    start, stop = rate_of(lines(TRIALS), window=[-1, None]).automatic["window"]
    assert start == -1
    assert stop >= 0.8


@pytest.mark.parametrize("cut", [{"onsets": "10 20 30", "window": [-0.5, 1]}, {"period": 10}])
def test_one_recording_is_cut_into_trials(cut):
    assert facts(report_of("10.1\n10.3\n20.2\n", "rate", **cut))["Trials"] == "3"


def test_a_window_without_events_gives_a_zero_line():
    options = {"quantiles": [0.5], "cumulative": True, "peaks": True, "interval": [2, 3], "sample": 3, "band": True}
    report = rate_of(lines(TRIALS), window=[2, 3], histogram=True, selectors=True, **options)
    assert not report.results()["series"][0]["y"].any()
    assert json.dumps(report.to_json(), allow_nan=False)


def test_a_thousand_trials_make_a_small_figure():
    trials = np.sort(np.random.default_rng(1).random((1000, 40)), axis=1)
    report = rate_of(lines(trials), window=[0, 1])
    assert len(json.dumps(report.to_json())) < 300_000


def test_the_histogram_of_trials_is_a_psth():
    (series,) = rate_of(lines(TRIALS), "histogram", window=[0, 1], bin_width=0.5).results()["series"]
    assert series["counts"].tolist() == [4, 1]
    assert series["heights"].tolist() == pytest.approx([8 / 3, 2 / 3])


def test_a_few_spikes_in_many_trials_are_drawn_taller_than_their_rows():
    trials = np.random.default_rng(0).random((120, 2))
    (strokes,) = layers(figure(rate_of(lines(trials), findings=False)), Segments)
    assert strokes.high - strokes.low == pytest.approx(3)

"""Rate and Population give the same trials, window and numbers, and a data frame is read as its file would be."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.views.reporter import Reporter
from tests.report.making import facts


def cell(seed, gap=2.0, count=40):
    """Spikes at 8 a second with a burst after each onset, and the onsets."""
    random = np.random.default_rng(seed)
    onsets = 3 + gap * np.arange(count) + random.uniform(0, 0.05, count)
    evoked = np.repeat(onsets, 3) + random.normal(0.1, 0.02, 3 * count)
    spikes = np.sort(np.r_[random.uniform(0, onsets[-1] + 5, int(8 * (onsets[-1] + 5))), evoked])
    return spikes.round(5), onsets.round(5)


def lines(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]).encode()


def files(form, spikes, onsets):
    if form == "beside onsets":
        return [("cell.csv", lines("spike_time (s)", spikes)), ("stimuli.csv", lines("onset (s)", onsets))]
    if form == "in milliseconds":
        return [("cell.csv", lines("spike_time (s)", spikes)), ("log.csv", lines("onset (ms)", 1000 * onsets))]
    trial = onsets.searchsorted(spikes + 0.5) - 1
    lag = (spikes - onsets[trial]).round(5)
    inside = (trial >= 0) & (lag < 1)
    return [("cell.csv", lines("trial,time (s)", trial[inside] + 1, lag[inside]))]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("form", "gap", "window"),
    [("beside onsets", 2, None), ("in milliseconds", 3, None), ("by trial", 2, None), ("beside onsets", 0.6, [-1, 1])],
)
def test_a_rate_is_a_population_of_one_unit(form, gap, window, seed):
    table = kc.read_table(files(form, *cell(seed, gap, 100)))
    rate, population = (Reporter().report(table, view, {"window": window}) for view in ("rate", "population"))
    for fact in ("Trials", "Window", "Bandwidth"):
        assert facts(rate)[fact] == facts(population)[fact], fact

    trials, recording = table.trials(window=window), table.recording(window=window)
    result = kc.population(recording, onsets=recording.onsets(), window=recording.window)
    (own,), (cut,) = trials.conditions.values(), result.trials_of(result.units[0]).values()
    assert [len(trial) for trial in own] == [len(trial) for trial in cut]
    np.testing.assert_allclose(np.concatenate(own), np.concatenate(cut), atol=1e-9)

    (series,) = rate.results()["series"]
    assert np.log(series["response"]["p_value"]) == pytest.approx(np.log(result.table["p_value"][0]), rel=0.02)
    assert series["response"]["latency"] == pytest.approx(result.table["latency"][0], abs=0.005)
    assert result.rates[0, 0] == pytest.approx(np.interp(result.x, series["x"], series["y"]), rel=0.03, abs=0.1)


def test_the_trials_are_those_that_a_plain_loop_cuts():
    spikes, onsets = cell(0)
    (found,) = kc.read_table(files("beside onsets", spikes, onsets)).trials(window=(-0.4, 0.7)).conditions.values()
    for trial, onset in zip(found, onsets, strict=True):
        assert trial == pytest.approx([time - onset for time in spikes if -0.4 <= time - onset < 0.7])


def test_overlapping_trials_are_tested_in_blocks():
    spikes, onsets = cell(0, gap=0.25)
    trials = kc.cut_trials(spikes, onsets=onsets, window=(-1, 1))
    assert kc.rate(trials, window=(-1, 1)).response().p_value < 1
    with pytest.raises(kc.InputError, match="independent trials, not 2"):
        kc.rate(trials, window=(-1, 1), blocks=np.arange(40) // 20).response()
    with pytest.raises(kc.InputError, match="a number for each of the 40 trials"):
        kc.rate(trials, window=(-1, 1), blocks=[0, 1])


def test_a_data_frame_has_a_unit_for_each_channel():
    pandas = pytest.importorskip("pandas")
    (first, onsets), (second, _) = cell(0), cell(1)
    frame = pandas.DataFrame({"channel": [4] * len(first) + [9] * len(second), "time": np.r_[first, second]})
    found = kc.population(frame, onsets=onsets, window=(-0.5, 1))
    from_file = kc.population(kc.read_recording(frame.to_csv(index=False)), onsets=onsets, window=(-0.5, 1))
    assert found.units == from_file.units == ("4", "9")
    assert np.array_equal(found.spikes_of("9"), second) and np.array_equal(found.rates, from_file.rates)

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
    assert kc.rate(trials, window=(-1, 1), blocks=np.arange(40)).response().p_value < 1
    for blocks in (None, np.arange(40) // 20):
        with pytest.raises(kc.InputError, match="independent trials, not 2"):
            kc.rate(trials, window=(-1, 1), blocks=blocks).response()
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


def test_a_rate_reads_a_data_frame_of_spikes_and_still_takes_a_matrix():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"side": list("LLRRRR"), "trial": [1, 3, 1, 2, 2, 3], "time": [0.1, 0.7, 0.2, 0.4, 0.5, 0.3]}
    )
    rates = kc.rates(frame, window=(0, 1))
    assert {name: (curve.n, curve.trials) for name, curve in rates.items()} == {"L": (2, 3), "R": (4, 3)}
    assert kc.rate(frame[frame.side == "R"], window=(0, 1)).n == 4
    assert kc.rate(pandas.DataFrame([[0.1, 0.2], [0.3, np.nan], [0.5, 0.6]]), window=(0, 1)).trials == 3
    with pytest.raises(kc.InputError, match="Use rates"):
        kc.rate(frame, window=(0, 1))


def test_a_data_frame_keeps_the_overlaps_and_the_recorded_stretches_of_its_trials():
    pandas = pytest.importorskip("pandas")
    spikes, onsets = np.arange(0.025, 21, 0.05), 0.2 + np.arange(20)
    trial = onsets.searchsorted(spikes).clip(1)
    frame = pandas.DataFrame({"trial": trial, "spike_time": spikes, "onset": onsets[trial - 1]})
    options = {"window": (-0.5, 1), "bandwidth": 0.1}
    for curve in (kc.rate(frame, **options), *kc.rates(frame, **options).values()):
        # The cell fires evenly at 20 a second, and the first trial lacks its first 0.3 s.
        assert curve.evaluate([-0.4, 0.5]) == pytest.approx(20, rel=0.005)
        assert len(set(curve.dataset.observations.trials.blocks)) < 20
    with pytest.raises(kc.InputError, match="time that was observed"):
        kc.rate(frame, window=(0, None))


@pytest.mark.parametrize("view", ["rate", "population"])
@pytest.mark.parametrize(
    ("header", "labels", "asks"),
    [
        ("time,event", ["light_on", "light_off"], False),
        ("timestamp,state", [1, 0], True),
        ("time,x", ["ON", "OFF"], True),
    ],
)
def test_a_log_of_both_edges_beside_the_spikes_gives_a_trial_for_each_pulse(header, labels, asks, view):
    spikes, onsets = cell(0)
    log = lines(header, (onsets[:, None] + [0, 0.5]).ravel(), labels * len(onsets))
    table, options = kc.read_table([("a.csv", lines("spike_time (s)", spikes)), ("b.csv", log)]), {}
    made = Reporter().report(table, view, options)
    assert (facts(made)["Trials"], bool(made.questions), bool(made.findings)) == ("40", asks, not asks)
    for question in made.questions:
        options |= next(iter(question.answers.values()))
    answered = Reporter().report(table, view, options)
    assert (facts(answered)["Trials"], answered.questions) == ("40", [])


def test_the_start_of_a_trial_and_the_time_of_a_tone_are_asked_about():
    spikes, onsets = cell(0)
    files = [("a.csv", lines("spike_time (s)", spikes)), ("trials.csv", lines("start,tone_time", onsets - 0.7, onsets))]
    (question,) = Reporter().report(kc.read_table(files), "rate", {}).questions
    assert list(question.answers) == ["start", "tone_time"]


def test_units_are_not_aligned_on_the_events_of_another_session():
    (first, onsets), (second, later) = cell(0), cell(1, gap=2.3, count=30)
    days = [1] * len(first) + [2] * len(second)
    spikes = lines("session,unit,time (s)", days, [day + 4 for day in days], np.r_[first, second])
    table = kc.read_table(
        [("a.csv", spikes), ("b.csv", lines("session,onset (s)", [1] * 40 + [2] * 30, [*onsets, *later]))]
    )
    with pytest.raises(kc.InputError, match="filter session=1"):
        table.trials(neuron="unit")
    assert kc.population(table.recording(), tests=False).table["trials"].tolist() == [40, 30]
    recording = table.recording(where="session=2")
    assert (list(recording.units), recording.onsets().times.tolist()) == (["6"], later.tolist())


def test_trials_on_a_running_clock_keep_their_conditions_when_those_are_named():
    rows = [f"{trial},{'LR'[trial % 2]},{5 * trial + lag}" for trial in range(1, 13) for lag in (0.1, 0.4, 0.7)]
    table = kc.read_table(text="\n".join(["trial,side,time (s)", *rows]))
    found = table.trials(group="side", onsets=[5 * trial for trial in range(1, 13)], window=(0, 1)).conditions
    assert np.array([found["L"], found["R"]]) == pytest.approx(np.tile([0.1, 0.4, 0.7], (2, 6, 1)))


@pytest.mark.parametrize(
    ("source", "options", "counts"),
    [
        ([("a.txt", "0.1 0.2\n0.3"), ("b.csv", "trial,time (s)\n1,0.2\n1,0.4\n2,0.1")], {}, [2, 2]),
        (
            [("spikes.csv", "time\n0.1\n0.2\n0.7"), ("b.csv", "unit,time\n" + "a,0.2\nb,0.3\na,0.4\nb,0.5")],
            {},
            [1, 1, 1],
        ),
        ("unit_a,unit_b\n0.1,0.2\n0.3,0.5\n0.8,", {"group": "column"}, [1, 1]),
        ("unit_a,unit_b\n0.1,0.2\n0.3,0.5\n0.8,", {"group": False}, [2]),
        ("unit_a 0.1 0.3 0.8\nunit_b 0.2 0.5", {"trial_count": 40}, [40, 40]),
        ("spike (s),onset (s)\n1.2,1\n3.3,3\n3.5,", {"unit": "ms", "window": (0, 1), "trial_count": 2}, [2]),
    ],
)
def test_files_and_options_give_their_numbers_of_trials(source, options, counts):
    assert [len(trials) for trials in kc.read_table(source).trials(**options).conditions.values()] == counts


def test_a_typed_window_stands_unless_bins_show_what_was_recorded():
    spikes = np.sort(np.random.default_rng(0).random(200))
    assert kc.read_table(lines("time (s)", spikes)).trials(window=(-0.5, 1)).window == (-0.5, 1)
    bins = lines("time (s),spikes", np.arange(100) / 100, 1 * (np.arange(100) % 3 == 0))
    assert kc.read_table(bins).trials(window=(-0.5, 1)).window == (0, 1)

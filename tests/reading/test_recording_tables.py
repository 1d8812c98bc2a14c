"""Recordings in tables and in Python objects, their events, and their units of time."""

import contextlib

import numpy as np
import pytest

from kde_core import InputError, read_table
from kde_core.reading.read import read_recording
from kde_core.reading.spikes import trains
from tests.reading.recording_files import (
    CLOCK,
    EVENTS,
    ONSETS,
    RATE,
    SAMPLES,
    SIDES,
    TRACK,
    UNITS,
    assert_units,
    interleaved,
    kilosort,
    offered,
    text,
)
from tests.reading.writers import saved

SAMPLE, CLUSTER = interleaved()
SPIKES = text("cluster_id,spike_time (s)", CLUSTER, SAMPLE / RATE)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (SPIKES, {}),
        (text("time_ms,amplitude,channel,unit", SAMPLE / 30, SAMPLE % 97 / 3, CLUSTER // 5, CLUSTER), {}),
        (text("", CLUSTER, SAMPLE / RATE), {"unit": "s"}),
        (text("neuron,t", CLUSTER, SAMPLE).replace(",", "\t"), {"sampling_rate": RATE}),
        (text("a,b,c", SAMPLE % 97 / 3, CLUSTER, SAMPLE / 30), {"neuron": "b", "column": "c", "unit": "ms"}),
        (text("", SAMPLE % 97 / 3, CLUSTER, SAMPLE / RATE), {"unit": "s"}),
        (saved(np.save, np.column_stack([CLUSTER, SAMPLE / RATE])), {"unit": "s"}),
    ],
    ids=range(7),
)
def test_a_row_for_each_spike(source, options):
    recording = read_recording(source, **options)
    assert_units(recording)
    assert [note for note in recording.notes if note.weight == "caution"] == []


def test_a_column_a_line_or_a_file_for_each_unit(tmp_path):
    beside = read_recording(text("V1a,V1b,LGN,onset,side", *UNITS.values(), ONSETS, SIDES))
    assert_units(beside, names=["V1a", "V1b", "LGN"])
    assert (beside.onsets().times.tolist(), beside.onsets().conditions.tolist()) == (ONSETS.tolist(), SIDES)
    lines = "\n".join(" ".join(map(str, own.tolist())) for own in UNITS.values())
    assert_units(read_recording(lines), names=["1", "2", "3"])
    for name, own in UNITS.items():
        (tmp_path / f"{name}.txt").write_text(text("", own))
    (tmp_path / "trials.csv").write_text(EVENTS)
    assert_units(read_recording(tmp_path))
    assert read_recording(tmp_path).onsets().table == "trials"


def test_columns_that_are_constant_within_units_describe_them():
    labels = np.where(CLUSTER == 8, "noise", "good")
    recording = read_recording(text("unit,time,depth_um,quality", CLUSTER, SAMPLE / RATE, CLUSTER * 10.5, labels))
    assert recording.properties == {"depth": {"3": 31.5, "21": 220.5}, "label": {"3": "good", "21": "good"}}


@pytest.mark.parametrize("numbers", [np.arange(20), np.arange(20) // 2])
def test_times_that_start_again_in_each_trial_are_not_pooled(numbers):
    trial = np.searchsorted(ONSETS, SAMPLE / RATE + 0.5) - 1
    kept = trial >= 0
    lags, trial, cluster = (SAMPLE / RATE - ONSETS[trial])[kept], trial[kept], CLUSTER[kept]
    source = text("unit,trial,condition,time", cluster, numbers[trial], np.array(SIDES)[trial], lags)
    recording = read_recording(source)
    onsets = recording.onsets()
    assert sorted(onsets.conditions) == sorted(SIDES)
    found = recording.units["8"][:, None] - onsets.times[onsets.conditions == "left"]
    expected = lags[(cluster == 8) & (trial % 2 == 0)]
    np.testing.assert_allclose(np.sort(found[(found > -1) & (found < lags.max() + 1)]), np.sort(expected), atol=1e-12)
    np.testing.assert_allclose(recording.observed["8"] - onsets.times[:, None], [recording.window] * 20)
    assert recording.window == pytest.approx((lags.min(), lags.max()), abs=0.1)
    with pytest.raises(InputError, match="start again"):
        read_recording(source, events=ONSETS)


def test_onsets_on_the_rows_of_their_spikes():
    trial = np.maximum(np.searchsorted(ONSETS, SAMPLE / RATE) - 1, 0)
    columns = CLUSTER, SAMPLE / RATE, trial, ONSETS[trial], np.array(SIDES)[trial]
    recording = read_recording(text("unit,time,trial,stim_onset,side", *columns))
    assert_units(recording)
    assert (recording.onsets().times.tolist(), recording.onsets().conditions.tolist()) == (ONSETS.tolist(), SIDES)


@pytest.mark.parametrize(
    "events",
    [
        EVENTS,
        EVENTS.replace("onset (s)", "ONSET (S)"),
        text("trial,time (ms),duration (ms),side", range(20), ONSETS * 1000, [500] * 20, SIDES),
        text("side,flash (s)", SIDES, ONSETS),
        {"side": SIDES, "onset (s)": ONSETS},
    ],
    ids=range(5),
)
def test_events_come_in_seconds_with_their_conditions(events):
    recording = read_recording(SPIKES, events=events)
    onsets = recording.onsets()
    np.testing.assert_allclose(onsets.times, ONSETS)
    assert (onsets.conditions.tolist(), len(offered(recording, "onsets")), recording.notes) == (SIDES, 1, ())


def test_conditions_that_differ_only_in_spelling_get_a_caution():
    (note,) = read_recording(SPIKES, events=EVENTS.replace("left", "Left", 1)).notes
    assert (note.kind, note.weight) == ("roles", "caution")


def test_bare_pairs_of_onset_and_offset_are_not_one_list():
    assert read_recording(SPIKES, events=text("", ONSETS, ONSETS + 1)).onsets().times.tolist() == ONSETS.tolist()


def test_missing_onsets_and_labels_keep_their_rows():
    onsets = read_recording(SPIKES, events="onset,angle\n1.5,90\nNA,90\n4.5,\n6,180\n8,0\n9,0").onsets(
        conditions="angle"
    )
    np.testing.assert_array_equal(onsets.times, [1.5, np.nan, 4.5, 6, 8, 9])
    assert (onsets.conditions.tolist(), onsets.levels) == (["90", "90", "", "180", "0", "0"], ("0", "90", "180"))


def test_a_condition_that_cycles_through_its_values_is_no_time():
    starts = np.arange(96) * 0.6
    recording = read_recording(SPIKES, events={"onset": starts, "off": starts + 0.3, "angle": np.arange(96) % 24 * 15})
    assert (offered(recording, "onsets"), offered(recording, "group")) == (("onset", "off"), ("angle",))


def test_a_unit_of_time_that_nothing_states_is_asked_for(tmp_path):
    source = text("unit,time", CLUSTER, SAMPLE / 30)
    recording = read_recording(source, events=ONSETS * 1000)
    assert (recording.time_unit, recording.units["3"][0]) == ("", SAMPLES[3][0] / 30)
    answered = read_recording(source, events=ONSETS * 1000, **recording.notes[0].answers["Milliseconds"])
    assert_units(answered)
    np.testing.assert_allclose(answered.onsets().times, ONSETS)
    assert answered.notes == ()
    (question,) = read_recording(kilosort(tmp_path), events=ONSETS * RATE).notes
    answered = read_recording(tmp_path, events=ONSETS * RATE, **question.answers["Samples"])
    np.testing.assert_allclose(answered.onsets().times, ONSETS)


def test_a_sampled_table_is_behaviour_and_evenly_spaced_trials_are_not():
    track = text("time (s),pos_x (cm),pos_y (cm)", CLOCK, *TRACK.T)
    flashes = text("time (s),angle", np.arange(300) / 5, np.arange(300) // 25 * 30)
    recording = read_recording([("a.csv", SPIKES), ("b.csv", track), ("c.csv", flashes)])
    assert (list(recording.events), recording.covariates["pos_x, pos_y"].unit) == (["c"], "cm")
    np.testing.assert_array_equal(recording.covariates["pos_x, pos_y"].values, TRACK)


def test_rate_cuts_at_a_file_of_events_and_never_draws_it():
    table = read_table([("sorted.csv", SPIKES), ("events.csv", text("time", ONSETS))])
    conditions = table.trials(window=(0, 1)).conditions
    assert (table.view, list(map(len, conditions.values()))) == ("population", [20, 20, 20])
    assert read_table(SPIKES).view == "rate"
    assert read_table(text("unit,time", SAMPLE % 30, SAMPLE / RATE)).view == "population"
    assert read_table(text("cell,time", np.arange(600) % 30, np.arange(600) // 30 * 1.5)).view != "population"


def test_neo_objects_keep_their_units():
    neo, pq = pytest.importorskip("neo"), pytest.importorskip("quantities")
    segment = neo.Segment()
    for name, own in UNITS.items():
        segment.spiketrains.append(neo.SpikeTrain(own * 1000, units="ms", t_stop=60_000, name=name, depth=int(name)))
    segment.events.append(neo.Event(ONSETS / 60 * pq.min, labels=np.array(SIDES), name="cue"))
    block = neo.Block()
    block.segments.append(segment)
    for recording in (read_recording(block), read_recording(list(segment.spiketrains), events=segment.events[0])):
        assert_units(recording)
        np.testing.assert_allclose(recording.onsets().times, ONSETS)
        assert (recording.observed["3"].tolist(), recording.onsets().conditions.tolist()) == ([[0, 60]], SIDES)
        assert (recording.properties["depth"]["8"], recording.notes) == (8, ())


@pytest.mark.native
def test_pynapple_objects_keep_their_units():
    nap = pytest.importorskip("pynapple")
    support = nap.IntervalSet(0, 60)
    trains = {int(name): nap.Ts(own * 1000, time_units="ms") for name, own in UNITS.items()}
    group = nap.TsGroup(trains, time_support=support, metadata={"depth": [5.0, 6.0, 7.0]})
    recording = read_recording(group, events=nap.IntervalSet(ONSETS, ONSETS + 1, metadata={"side": SIDES}))
    np.testing.assert_allclose(recording.units["8"], UNITS["8"], atol=1e-9)
    assert (recording.onsets().times.tolist(), recording.onsets().conditions.tolist()) == (ONSETS.tolist(), SIDES)
    assert (recording.observed["8"].tolist(), recording.properties["depth"]["8"], recording.notes) == ([[0, 60]], 6, ())


def test_plain_arrays_are_copied_sorted_and_cleared_of_nan():
    times = np.array([3.0, np.nan, 1.0])
    recording = read_recording({"a": times, "b": []}, events=[0.5, 2], unit="s")
    assert ({name: own.tolist() for name, own in recording.units.items()}, times[0]) == ({"a": [1, 3], "b": []}, 3)
    assert (times.flags.writeable, [note.kind for note in recording.notes]) == (True, ["missing"])


@pytest.mark.parametrize("source", [None, 5, [], {}, {"a": "words"}, [[]], object(), "a,b\nx,y"])
def test_what_is_no_recording_is_refused(source):
    with pytest.raises(InputError):
        read_recording(source)


@pytest.mark.parametrize("seed", range(5))
def test_the_counting_sort_agrees_with_masks_across_chunks(monkeypatch, seed):
    monkeypatch.setattr(trains, "CHUNK", 37)
    rng = np.random.default_rng(seed)
    clusters, times = rng.choice(rng.integers(-3, 5000, 40), 500), rng.random(500)
    numbers, places = trains.numbered(clusters)
    found = trains.by_unit(places, len(numbers), trains.pieces(times))
    assert [own.tolist() for own in found] == [times[clusters == each].tolist() for each in sorted(set(clusters))]


def test_any_small_table_gives_ascending_units_or_an_input_error():
    rng = np.random.default_rng(0)
    names = ["unit", "time", "trial", "onset", "side", "unit 2", "x", "depth", "t (ms)", "quality"]
    cells = [["1", "2", "3"], ["0.5", "1.25", "7", "-3", ""], ["a", "noise", ""], ["1e30", "inf", "NA", "0"]]
    read = 0
    for _ in range(300):
        files = []
        for name in ("a.csv", "events.csv")[: rng.integers(1, 3)]:
            header, rows = rng.choice(names, rng.integers(1, 6), replace=False), rng.integers(1, 12)
            files.append((name, text(",".join(header), *(rng.choice(cells[rng.integers(4)], rows) for _ in header))))
        with contextlib.suppress(InputError):
            recording = read_recording(files)
            assert all((own[1:] >= own[:-1]).all() and np.isfinite(own).all() for own in recording.units.values())
            read += 1
            recording.onsets()
    assert read > 30

"""What the readers of recordings take for a unit, an onset and a condition, in the layouts that could mislead them."""

import io
import pickle

import numpy as np
import pytest

from kde_core import InputError, population, read_recording, read_table
from tests.reading.recording_files import (
    EVENTS,
    ONSETS,
    RATE,
    SIDES,
    UNITS,
    assert_units,
    interleaved,
    kilosort,
    mat5,
    mat73,
    nwb,
    offered,
    text,
)

TRAINS = list(UNITS.values())
TIMES, PLACES = interleaved(dict(enumerate(TRAINS)))
SPIKES = text("unit,time (s)", PLACES, TIMES)
SITES, NUMBERS = np.array([1, 1, 2])[PLACES], np.array([1, 2, 1])[PLACES]
NAMES = ["cell1", "cell2", "cell3", "puff"]
PADDED = np.array([np.r_[own, np.zeros(400 - len(own))] for own in TRAINS])


def onsets_of(events, **choices):
    return read_recording(SPIKES, events=events).onsets(**choices)


@pytest.mark.parametrize(("site", "unit"), [("Channel", "Unit"), ("tetrode", "cluster"), ("session", "unit")])
def test_numbers_that_start_again_on_each_electrode_are_other_units(site, unit):
    source = text(f"{site},{unit},time (s)", SITES[::-1], NUMBERS[::-1], TIMES[::-1])
    recording = read_recording(source)
    assert_units(recording, names=["1: 1", "1: 2", "2: 1"])
    merged = read_recording(source, **recording.notes[0].remedy)
    assert (list(merged.units), recording.notes[0].weight) == (["1", "2"], "caution")
    assert read_recording(source, neuron=[site, unit]).notes == ()
    with pytest.raises(InputError, match="must hold the spike times"):
        read_recording(text(f"{site},{unit}", SITES, NUMBERS))


def test_so_they_are_in_vectors():
    recording = read_recording(mat5(spike_times=TIMES, cluster=NUMBERS, tetrode=SITES))
    assert_units(recording, names=["1: 1", "1: 2", "2: 1"])


def test_the_peak_channel_of_each_spike_parts_no_unit():
    channels = 2 * PLACES + np.arange(len(PLACES)) % 3
    assert_units(read_recording(text("channel,cluster,time", channels, PLACES, TIMES)), names=["0", "1", "2"])


def test_a_unit_is_observed_only_in_the_trials_of_its_session():
    trials = [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2)]
    rows = [(session, 1, trial, time) for session, trial in trials for time in (0.1, 0.3, 0.9)]
    recording = read_recording(text("session,unit,trial,time", *zip(*rows, strict=True)))
    found = {name: (own - recording.onsets().times[:, None, None]) for name, own in recording.observed.items()}
    assert [np.isclose(own, [0, 0.9]).all(axis=2).any(axis=1).tolist() for own in found.values()] == [
        [True, True, True, False, False],
        [False, False, False, True, True],
    ]


def test_columns_and_files_of_events_are_no_units():
    wide = read_recording(text("V1a,V1b,LGN,reward,stim", *TRAINS, ONSETS[::2] + 1, np.arange(1, 21) * 2.5))
    assert_units(wide, names=["V1a", "V1b", "LGN"])
    assert (wide.onsets().times[:2].tolist(), len(wide.onsets(align="reward").times)) == ([2.5, 5], 10)
    nex = read_recording(text("SPK01a,SPK01b,SPK02a,Start,Stop,EVT01", *TRAINS, [0], [60], ONSETS))
    files = read_recording([(f"{name}.txt", text("", own)) for name, own in zip(NAMES, [*TRAINS, ONSETS], strict=True)])
    for recording in (nex, files):
        assert (len(recording.units), recording.onsets().times.tolist()) == (3, ONSETS.tolist())
        assert any(note.startswith("Read as events") for note in recording.notes)


@pytest.mark.parametrize("header", ["unit1,unit2,unit3", "a,b,c"])
def test_zeros_that_fill_up_columns_are_no_spikes(header):
    assert_units(read_recording(text(header, *PADDED)), names=header.split(","))


def test_nor_are_those_in_a_matrix_with_a_silent_unit():
    recording = read_recording(mat5(spikes=np.r_[np.zeros((1, 400)), PADDED].T, onsets=ONSETS))
    assert_units(recording, {"1": [], "2": TRAINS[0], "3": TRAINS[1], "4": TRAINS[2]})


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("decision_time,start_time", "start_time"),
        ("fixationTime,start", "start"),
        ("start_time,OnTime", "OnTime"),
        ("start_time,stimulus_time", "stimulus_time"),
        ("stim_offset_time,stimulation_start_time", "stimulation_start_time"),
        ("cue_onset,stimOn_times", "stimOn_times"),
    ],
)
def test_onsets_are_chosen_by_whole_words(names, expected):
    assert onsets_of(text(names, ONSETS, ONSETS + 1)).align == expected


def test_a_column_takes_the_unit_of_another_only_on_the_same_scale():
    events = {"onset": ONSETS, "onset_ms": ONSETS * 1000, "offset": ONSETS * 1000 + 500}
    recording = read_recording(SPIKES, events=events, onsets="onset")
    np.testing.assert_allclose(list(recording.events["events"].values()), [ONSETS, ONSETS, ONSETS + 0.5])
    assert recording.notes == ()


@pytest.mark.parametrize("code", [0, -1])
@pytest.mark.parametrize("missing", [[7], range(0, 20, 3)])
def test_a_code_among_times_is_a_missing_time(code, missing):
    lacks = np.isin(np.arange(20), missing)
    events = {"start": ONSETS - ONSETS[0], "reward": np.where(lacks, code, ONSETS), "side": np.arange(20) % 3 - 1}
    np.testing.assert_array_equal(onsets_of(events, align="reward").times, np.where(lacks, np.nan, ONSETS))
    assert (onsets_of(events).times[0], onsets_of(events).levels) == (0, ("-1", "0", "1"))


def test_the_default_conditions_are_no_blocks_and_keep_the_trials():
    trial = np.arange(20)
    allen = {"onset": ONSETS, "stimulus_block": trial // 10, "frequency": trial % 3}
    assert onsets_of(allen | {"orientation": np.where(trial == 3, np.nan, trial % 2 * 90)}).condition == "orientation"
    ibl = read_recording(SPIKES, events={"onset": ONSETS, "contrastLeft": np.where(trial % 2, np.nan, trial % 3)})
    assert (ibl.onsets().condition, offered(ibl, "group")) == (None, ("contrastLeft",))


@pytest.mark.parametrize("write", [mat5, mat73])
def test_an_empty_field_is_a_missing_onset(write):
    trials = tuple({"onset": np.empty(0) if n == 5 else at, "ori": n % 2 * 90.0} for n, at in enumerate(ONSETS))
    onsets = read_recording(write(units=TRAINS, trials=trials)).onsets()
    np.testing.assert_array_equal(onsets.times, np.where(np.arange(20) == 5, np.nan, ONSETS))
    assert onsets.levels == ("0", "90")
    assert not read_recording(write(units=TRAINS, trials={"ori": np.arange(20.0) % 2})).events


def test_cellexplorer():
    spikes = mat5(spikes={"times": TRAINS, "cluID": np.array([3.0, 8, 21]), "spindices": np.c_[TIMES, PLACES + 1]})
    assert_units(read_recording(spikes))
    assert not read_recording(spikes).events
    events = mat5(stim={"peaks": ONSETS + 0.2, "timestamps": np.c_[ONSETS, ONSETS + 0.5]})
    assert read_recording(spikes, events=events).onsets().times.tolist() == ONSETS.tolist()


@pytest.mark.parametrize("write", [mat5, mat73])
def test_fieldtrip_trials_keep_their_names_lengths_and_silent_ones(write):
    spike = {
        "label": ["sig1a", "sig1b"],
        "timestamp": [np.array([100.0, 400, 900]), np.array([200.0, 800])],
        "time": [np.array([0.1, 0.4, -0.2]), np.array([0.2, 0.3])],
        "trial": [np.array([1.0, 1, 3]), np.array([1.0, 2])],
        "trialtime": np.array([[-0.5, 1], [-0.5, 2], [-0.5, 1], [-0.5, 1]]),
        "trialinfo": np.array([[1.0], [2], [1], [2]]),
    }
    recording = read_recording(write(spike=spike))
    zeros = recording.onsets().times
    assert_units(recording, {"sig1a": zeros[[0, 0, 2]] + spike["time"][0], "sig1b": zeros[:2] + spike["time"][1]})
    np.testing.assert_array_equal(recording.observed["sig1b"] - zeros[:, None], spike["trialtime"])
    assert (recording.onsets().conditions.tolist(), recording.properties) == (["1", "2", "1", "2"], {})
    with pytest.raises(InputError, match="trialtime"):
        read_recording(write(spike=spike | {"trialtime": spike["trialtime"][:2]}))


def test_alf_as_a_folder_and_as_its_files(tmp_path):
    arrays = {"spikes.times": TIMES, "spikes.clusters": PLACES, "spikes.amps": TIMES, "clusters.depths": [20.0, 60, 40]}
    arrays |= {"_ibl_trials.choice": np.arange(20) % 2 * 2 - 1, "_ibl_trials.stimOn_times": ONSETS}
    for name, values in (arrays | {"_ibl_trials.intervals": np.c_[ONSETS - 0.5, ONSETS + 1]}).items():
        np.save(tmp_path / f"{name}.npy", values)
    for recording in (read_recording(tmp_path), read_recording(list(tmp_path.iterdir()))):
        assert_units(recording, names=["0", "1", "2"])
        assert (recording.onsets().times.tolist(), recording.onsets().levels) == (ONSETS.tolist(), ("-1", "1"))
        assert (recording.properties["depth"]["1"], recording.time_unit, recording.notes) == (60, "s", ())


def test_a_workbook_with_a_sheet_of_events():
    book, stream = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for name, rows in (("spikes", SPIKES), ("events", EVENTS), ("stimuli", "")):
        sheet = book.create_sheet(name)
        for row in rows.splitlines():
            sheet.append([float(cell) if cell[0].isdigit() else cell for cell in row.split(",")])
    book.save(stream)
    table = read_table(stream.getvalue())
    recording = table.recording()
    assert_units(recording, names=["0", "1", "2"])
    assert (table.view, recording.onsets().conditions.tolist(), recording.notes) == ("population", SIDES, ())


@pytest.mark.parametrize(
    ("link", "depths"),
    [
        ({"peak_channel_id": [102, 100, 7]}, {"3": 60, "8": 20}),
        ({"electrodes": [2, 0, 1], "electrodes_index": [1, 3, 3]}, {"3": 60, "8": 30}),
    ],
)
def test_nwb_depths_come_through_the_electrodes(tmp_path, link, depths):
    with pytest.importorskip("h5py").File(nwb(tmp_path / "a.nwb"), "a") as file:
        file.create_group("general/extracellular_ephys/electrodes").update(id=[100, 101, 102], rel_y=[20.0, 40, 60])
        file["units"].update(link, ks2_label=[b"good", b"mua", b"good"])
    recording = read_recording(tmp_path / "a.nwb")
    assert (recording.properties["depth"], recording.properties["label"]["8"]) == (depths, "mua")


def test_an_invalid_second_does_not_lengthen_a_recording_that_starts_late_and_pauses(tmp_path):
    late = {name: np.r_[own + 100, own + 300] for name, own in UNITS.items()}
    with pytest.importorskip("h5py").File(nwb(tmp_path / "a.nwb", late), "a") as file:
        file.create_group("intervals/invalid_times").update(id=[0], start_time=[330.0], stop_time=[331.0])
    observed = read_recording(tmp_path / "a.nwb").observed["3"]
    np.testing.assert_allclose(observed, [[100, 160], [300, 330], [331, 360]], atol=1)


def test_a_frame_with_a_row_for_each_spike_is_read_as_a_table():
    columns = {"unit": PLACES, "time": TIMES}
    frame = pytest.importorskip("pandas").DataFrame(columns)
    for source in (frame, frame.set_index("unit"), frame.astype({"unit": "category"}), columns):
        assert_units(read_recording(source), names=["0", "1", "2"])
    expected = population(dict(enumerate(TRAINS)), onsets=ONSETS, window=(-0.5, 1))
    for source in (frame, columns, frame.rename(columns={"unit": "channel"})):
        found = population(source, onsets=ONSETS, window=(-0.5, 1))
        assert (found.units, found.rates.tolist()) == (("0", "1", "2"), expected.rates.tolist())


def test_a_recording_cannot_be_changed_even_after_pickling():
    recording = read_recording(text("unit,time,depth", PLACES, TIMES, PLACES * 10.5), events=EVENTS)
    for own in (recording, pickle.loads(pickle.dumps(recording))):
        assert_units(own, names=["0", "1", "2"])
        for mapping in (own.units, own.events, own.events["events"], own.observed, own.properties["depth"]):
            with pytest.raises(TypeError):
                mapping["x"] = 1
        assert not own.events["events"]["side"].flags.writeable


@pytest.mark.native
def test_options_are_used_or_said_not_to_be(tmp_path, capsys):
    (kilosort(tmp_path / "ks") / "params.py").unlink()
    (tmp_path / "a.mat").write_bytes(mat5(units=TRAINS, onsets=ONSETS))
    nwb(tmp_path / "a.nwb")

    def said(name, *options):
        pytest.importorskip("kde_core.cli").main(["population", str(tmp_path / name), *options])
        return "".join(capsys.readouterr())

    for output in (said("ks", "--sampling-rate", str(RATE)), said("a.mat", "--unit", "s", "--event-unit", "s")):
        assert "3 units" in output
        assert "no effect" not in output
    for option in (("--sampling-rate", "100"), ("--unit", "s"), ("--event-unit", "ms")):
        assert "no effect" in said("a.nwb", *option)
    for option in (("--column", "foo"), ("--layout", "rows")):
        assert "Leave" in said("a.nwb", *option)


@pytest.mark.parametrize("header", ["Channel,Unit,Timestamp", "tetrode,cluster,time"])
def test_the_rate_view_keeps_the_units_of_different_electrodes_apart(header):
    times = np.sort(np.random.default_rng(0).uniform(0, 60, 600))
    table = read_table("\n".join([header, *(f"{n % 3 + 1},{n % 2 + 1},{t:.4f}" for n, t in enumerate(times))]))
    trials = table.trials(unit="s")
    assert [len(own[0]) for own in trials.conditions.values()] == [100] * 6
    assert list(table.trials(**trials.options).conditions) == list(trials.conditions)
    assert not [note for note in trials.notes if "pooled" in note]


def test_units_beside_any_list_of_times_open_as_a_population():
    times = np.sort(np.random.default_rng(0).uniform(0, 60, 300))
    spikes = "\n".join(["unit,time", *(f"{n % 3 + 1},{t:.4f}" for n, t in enumerate(times))])
    assert read_table([("a.csv", spikes.encode()), ("b.txt", b"10.5\n21\n29\n42")]).view == "population"

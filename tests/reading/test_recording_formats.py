"""NWB, Kilosort's folder, and the variables of MATLAB and NumPy, as recordings."""

import datetime
import io
import pickle
import warnings

import numpy as np
import pytest

from kde_core import InputError, read_table
from kde_core.reading.read import read_recording
from kde_core.views.reporter import Reporter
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
    mat5,
    mat73,
    nwb,
    offered,
)
from tests.reading.writers import saved

TRAINS = list(UNITS.values())
STIMULI = {"OnTime": ONSETS, "OffTime": ONSETS + 1, "side": SIDES}


@pytest.fixture(scope="module")
def by_pynwb(tmp_path_factory):
    pynwb = pytest.importorskip("pynwb")
    file = pynwb.NWBFile("session", "id", datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC))
    for name in ("quality", "depth"):
        file.add_unit_column(name, name)
    for (name, times), quality in zip(UNITS.items(), ("good", "noise", "mua"), strict=True):
        stretches = [[0.0, 20.0], [25.0, 60.0]] if name == "3" else [[0.0, 60.0]]
        own = {"quality": quality, "depth": 10.0 * int(name), "waveform_mean": np.zeros(8)}
        file.add_unit(id=int(name), spike_times=times[::-1], obs_intervals=stretches, **own)
    for name in ("stim_on_time", "reaction_time", "correct", "stimulus_side"):
        file.add_trial_column(name, name)
    for trial, (onset, side) in enumerate(zip(ONSETS, SIDES, strict=True)):
        own = {"reaction_time": 0.3 + trial % 7 / 20, "correct": trial % 3 > 0, "stimulus_side": side}
        file.add_trial(onset - 0.5, onset + 1, stim_on_time=np.nan if trial == 4 else onset, tags=["a", "b"], **own)
    file.add_epoch(0.0, 60.0, ["task"])
    position = pynwb.behavior.Position()
    position.create_spatial_series("head", TRACK, "corner", timestamps=CLOCK, conversion=0.01)
    with warnings.catch_warnings(action="ignore"):  # No longer written, but in many published files.
        rewards = pynwb.behavior.BehavioralEvents()
    rewards.create_timeseries("reward", np.float32([0.1, 0.2] * 10), "ml", timestamps=ONSETS + 0.7)
    file.create_processing_module("behavior", "").add([position, rewards])
    file.add_acquisition(pynwb.TimeSeries(name="speed", data=TRACK[:, 0], unit="cm/s", starting_time=2.0, rate=50.0))
    file.add_acquisition(pynwb.TimeSeries(name="lfp", data=np.zeros((100, 16)), unit="V", rate=1000.0))
    path = tmp_path_factory.mktemp("nwb") / "session.nwb"
    with pynwb.NWBHDF5IO(path, "w") as stream:
        stream.write(file)
    return path


def test_nwb_gives_units_in_order_with_their_properties_and_stretches(by_pynwb):
    recording = read_recording(by_pynwb, quality="all")
    assert_units(recording)
    assert recording.properties["depth"] == {"3": 30, "8": 80, "21": 210}
    assert recording.observed["3"].tolist() == [[0, 20], [25, 60]]
    assert (recording.time_unit, recording.notes) == ("s", ())
    assert list(read_recording(by_pynwb).units) == ["3", "21"]


def test_an_open_pynwb_file_is_read_and_its_parts_are_refused(by_pynwb):
    with pytest.importorskip("pynwb").NWBHDF5IO(by_pynwb) as stream:
        file = stream.read()
        assert_units(read_recording(file, quality="all"))
        with pytest.raises(InputError, match="give its path"):
            read_recording(file.units)


def test_nwb_trials_align_on_the_stimulus_and_a_duration_is_no_time(by_pynwb):
    recording = read_recording(by_pynwb)
    onsets = recording.onsets()
    assert (onsets.table, onsets.align, onsets.conditions.tolist()) == ("trials", "stim_on_time", SIDES)
    np.testing.assert_array_equal(onsets.times, np.where(np.arange(20) == 4, np.nan, ONSETS))
    assert offered(recording, "onsets") == ("start_time", "stop_time", "stim_on_time")
    assert offered(recording, "group") == ("reaction_time", "correct", "stimulus_side")
    assert recording.onsets("epochs").times.tolist() == [0]
    rewards = recording.onsets("reward")
    assert (rewards.times.tolist(), rewards.levels) == ((ONSETS + 0.7).tolist(), ("0.1", "0.2"))
    assert recording.onsets(conditions=False).conditions is None
    for wrong in ({"table": "x"}, {"align": "correct"}, {"conditions": "x"}):
        with pytest.raises(InputError, match="Choose from"):
            recording.onsets(**wrong)


def test_nwb_covariates_are_read_on_demand_also_after_pickling(by_pynwb):
    recording = pickle.loads(pickle.dumps(read_recording(by_pynwb)))
    head, speed = recording.covariates["head"], recording.covariates["speed"]
    assert (list(recording.covariates), head.unit) == (["head", "speed"], "meters")
    np.testing.assert_allclose(head.values, TRACK / 100)
    np.testing.assert_allclose(speed.times, CLOCK + 2)
    assert not recording.units["3"].flags.writeable


@pytest.mark.parametrize(
    "storage", [{"compression": "gzip", "shuffle": True}, {"compression": "lzf"}, {"dtype": ">f8"}]
)
def test_nwb_in_other_storage_and_from_bytes(storage):
    assert_units(read_recording(nwb(io.BytesIO(), libver="latest", **storage).getvalue()))


def test_nwb_with_an_unknown_filter_a_wrong_index_or_an_end_missing_is_refused(tmp_path):
    h5py = pytest.importorskip("h5py")
    with pytest.raises(InputError, match=r"compressed with Zstandard.*h5repack"):
        read_recording(nwb(tmp_path / "a.nwb", compression=32015, allow_unknown_filter=True))
    with pytest.raises(InputError, match="damaged"):
        read_recording(nwb(tmp_path / "b.nwb").read_bytes()[:-2000])
    with h5py.File(tmp_path / "b.nwb", "a") as file:
        file["units/spike_times_index"][1] = 5
    with pytest.raises(InputError, match="does not fit its index"):
        read_recording(tmp_path / "b.nwb")
    with h5py.File(tmp_path / "c.h5", "w") as file:
        file["x"] = [1, 2]
    with pytest.raises(InputError, match="neither NWB"):
        read_table(tmp_path / "c.h5")


def test_zeros_among_the_texts_of_a_file_are_damage_and_no_endless_loop():
    whole = nwb(io.BytesIO()).getvalue()
    start = whole.index(b"GCOL") + 64
    with pytest.raises(InputError, match="damaged"):
        read_recording(whole[:start] + bytes(512) + whole[start + 512 :])


def test_invalid_times_do_not_count_as_observed(tmp_path):
    with pytest.importorskip("h5py").File(nwb(tmp_path / "a.nwb"), "a") as file:
        table = file.create_group("intervals/invalid_times")
        table["id"], table["start_time"], table["stop_time"] = [0, 1, 2], [30.0, 10, 12], [31.0, 20, 15]
    recording = read_recording(tmp_path / "a.nwb")
    start, *cuts, end = recording.observed["8"].ravel().tolist()
    assert (start, cuts, end) == (pytest.approx(0, abs=1), [10, 20, 30, 31], pytest.approx(60, abs=1))
    assert list(recording.events) == ["trials"]


def test_events_from_another_file_come_first(tmp_path):
    path = nwb(tmp_path / "a.nwb", onsets=ONSETS + 0.25)
    assert read_recording(path, events=EVENTS).onsets().times.tolist() == ONSETS.tolist()
    assert set(read_recording([path, ("cues.csv", EVENTS)]).events) == {"cues", "trials"}
    other = nwb(tmp_path / "b.nwb", onsets=ONSETS[:-2])
    assert set(read_recording([path, other]).properties["session"].values()) == {"a", "b"}


def test_kilosort_as_a_folder_as_its_files_and_from_above(tmp_path):
    folder = kilosort(tmp_path / "session" / "kilosort4")
    (folder / "temp_wh.dat").write_bytes(b"\0\1" * 50)
    np.save(folder / "pc_features.npy", np.zeros((2, 3, 4)))
    (tmp_path / "session" / "events.csv").write_text(EVENTS)
    (tmp_path / "session" / "notes.txt").write_text("mouse 3")
    for source in (folder, str(folder), sorted(folder.iterdir()), tmp_path / "session"):
        assert_units(read_recording(source))
    assert read_recording(tmp_path / "session").onsets().conditions.tolist() == SIDES
    assert read_table(folder).summary == f"Kilosort: 3 units, {sum(map(len, TRAINS))} spikes."
    kilosort(tmp_path / "session" / "other")
    with pytest.raises(InputError, match="several runs"):
        read_table(tmp_path / "session")


def test_kilosort_without_params_needs_the_sampling_rate(tmp_path):
    files = sorted(kilosort(tmp_path).glob("*.npy"))
    with pytest.raises(InputError, match="sampling rate"):
        read_recording(files)
    assert_units(read_recording(files, sampling_rate=RATE))
    assert_units(read_recording(tmp_path, sampling_rate=RATE / 2), {name: 2 * times for name, times in UNITS.items()})


def test_phys_labels_take_the_place_of_kilosorts_and_noise_is_left_out(tmp_path):
    kilosort(
        tmp_path,
        cluster_KSLabel="cluster_id\tKSLabel\n3\tmua\n8\tgood\n21\tmua\n",
        cluster_group="cluster_id\tgroup\n3\tgood\n8\tnoise\n99\tgood\n",
        cluster_info="cluster_id\tch\tdepth\tgroup\n3\t1\t40.0\tgood\n8\t2\t60.0\tnoise\n21\t5\t900.0\t\n",
    )
    recording = read_recording(tmp_path)
    assert recording.properties == {"depth": {"3": 40, "21": 900}, "label": {"3": "good", "21": "mua"}}
    (note,) = recording.notes
    assert "1 unit labelled noise" in note
    assert_units(read_recording(tmp_path, **note.remedy))
    assert list(read_recording(tmp_path, quality="good").units) == ["3"]
    for value, _ in recording.choices[0].alternatives:
        assert read_recording(tmp_path, quality=value).choices[0].value == value
    with pytest.raises(InputError, match="No unit has the quality"):
        read_recording(tmp_path, quality="best")


@pytest.mark.parametrize("order", "CF")
def test_depth_comes_from_the_largest_channel_of_the_template(tmp_path, order):
    templates = np.zeros((3, 10, 4), np.float32)
    templates[[0, 1, 2], 4, [2, 0, 3]] = -1
    np.save(kilosort(tmp_path) / "templates.npy", np.asarray(templates, order=order))
    np.save(tmp_path / "channel_positions.npy", np.array([[0, 20], [16, 40], [0, 60], [16, 80]], order=order))
    np.save(tmp_path / "spike_templates.npy", np.searchsorted(list(SAMPLES), interleaved()[1]))
    assert read_recording(tmp_path).properties == {"depth": {"3": 60, "8": 20, "21": 80}}


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda folder: np.save(folder / "spike_clusters.npy", [1, 2]), "differ in length"),
        (lambda folder: (folder / "spike_clusters.npy").unlink(), "needs spike_clusters.npy"),
        (lambda folder: (path := folder / "spike_times.npy").write_bytes(path.read_bytes()[:-8]), "damaged"),
        (lambda folder: (folder / "params.py").write_text("sample_rate = 0"), "positive"),
        (lambda folder: (folder / "params.py").write_text("sample_rate = 3 * 10000"), "sampling rate"),
    ],
)
def test_a_spoiled_kilosort_folder_says_why(tmp_path, spoil, words):
    spoil(kilosort(tmp_path))
    with pytest.raises(InputError, match=words):
        read_recording(tmp_path)


@pytest.mark.parametrize("write", [mat5, mat73])
@pytest.mark.parametrize(
    ("variables", "names"),
    [
        ({"spikes": TRAINS}, ["1", "2", "3"]),
        ({"spikes": {"times": TRAINS, "cluID": np.array([3.0, 8, 21]), "ts": list(SAMPLES.values())}}, None),
        ({"sNeuron": tuple({"Cluster": float(name), "SpikeTimes": own} for name, own in UNITS.items())}, None),
        ({"sp": dict(zip(("st", "clu"), interleaved({int(n): own for n, own in UNITS.items()}), strict=True))}, None),
        ({f"sig00{place}a": own for place, own in enumerate(TRAINS)}, ["sig000a", "sig001a", "sig002a"]),
    ],
)
def test_matlab_layouts(write, variables, names):
    table = read_table(write(**variables, stim=STIMULI, pos={"t": CLOCK, "x": TRACK[:, 0], "y": TRACK[:, 1]}))
    recording = table.recording(unit="s")
    assert_units(recording, names=names)
    onsets = recording.onsets()
    assert (table.view, onsets.times.tolist(), onsets.conditions.tolist()) == ("population", ONSETS.tolist(), SIDES)
    np.testing.assert_array_equal(recording.covariates["x, y"].values, TRACK)
    assert (tuple(recording.events), recording.notes) == (("stim",), ())


@pytest.mark.parametrize("write", [mat5, mat73])
def test_a_cell_array_of_trials_stays_trials_and_one_for_each_unit_is_a_recording(write):
    trials = [np.array([0.1, 0.4]), np.empty(0), np.array([-0.2, 0.3, 0.9]), np.array([0.5, 0.6])]
    table = read_table(write(spikes=trials))
    assert (table.view, list(map(len, table.trials().conditions["spikes"]))) == ("rate", [2, 0, 3, 2])
    recording = read_recording(write(units=[trials, trials[::-1]], side=SIDES[:4]))
    onsets = recording.onsets()
    assert onsets.conditions.tolist() == SIDES[:4]
    expected = [trial + onset for trial, onset in zip(trials[::-1], onsets.times, strict=True)]
    np.testing.assert_allclose(recording.units["2"], np.concatenate(expected))


def test_trains_of_one_length_or_filled_up_with_nan_and_a_matrix_with_a_row_for_each_spike():
    short = {name: own[:50] for name, own in UNITS.items()}
    table = read_table(mat5(units=tuple({"id": float(name), "spikes": own} for name, own in short.items())))
    assert table.view == "population"
    assert_units(table.recording(), short)
    padded = np.array([np.r_[own, np.full(400 - len(own), np.nan)] for own in TRAINS])
    assert_units(read_recording(mat5(spike_times=padded.T)), names=["1", "2", "3"])
    samples, clusters = interleaved()
    recording = read_recording(mat5(spikes=np.column_stack([clusters, samples / RATE]), onsets=ONSETS))
    assert_units(recording)
    assert recording.onsets().times.tolist() == ONSETS.tolist()


def test_measurements_of_cells_at_common_times_are_no_recording():
    cell, time = np.divmod(np.arange(200), 20)
    assert read_table(saved(np.savez, area=np.sqrt(cell + time), cell=cell, time=time / 2)).view == "density"


def test_version_7_3_opens_like_any_other():
    points = np.array([[10.5, 120], [35, 7], [21, 64]])
    table = read_table(mat73(title="größe", m=points, s={"rt": np.array([0.5, 0.25])}, cube=np.ones((2, 3, 4))))
    assert (table.sheets, table.rows().points.tolist()) == (("m", "s.rt"), points.tolist())
    assert table.notes[0].startswith("“cube” cannot be read (3 dimensions)")


def test_an_archive_with_an_array_for_each_unit_and_a_variable_of_it():
    data = saved(np.savez, stim_times=ONSETS, **{f"unit_{name}": own for name, own in UNITS.items()})
    assert_units(read_recording(data), names=["unit_3", "unit_8", "unit_21"])
    assert read_table(data, sheet="unit_8").samples(column=1).values["unit_8"].tolist() == UNITS["8"].tolist()


@pytest.mark.parametrize("view", ["density", "histogram", "joint", "classify"])
def test_other_views_point_to_the_population_view(tmp_path, view):
    table = read_table([kilosort(tmp_path), ("events.csv", EVENTS)])
    with pytest.raises(InputError, match="Population view"):
        Reporter().report(table, view, {})


def test_real_nwb(shared_data):
    table = read_table(shared_data / "sub4.nwb")
    assert table.summary.startswith("NWB: 35 units, 214,278 spikes, 3 tables of events")
    recording = table.recording()
    assert [len(recording.onsets(name).times) for name in recording.events] == [90, 180, 180]
    assert (recording.onsets().levels, recording.units["0"][0]) == (("0", "1", "2"), 0.03942225)
    assert recording.events["encoding_table"]["Clip_name"][0] == "NB_24.mp4"


def test_real_kilosort(shared_data):
    units = read_recording(shared_data / "kilosort").units.values()
    assert (len(units), sum(map(len, units)), round(max(times[-1] for times in units))) == (295, 58_544, 60)


def test_real_matlab(shared_data):
    recording = read_recording(shared_data / "ExampleDataZetaTest.mat")
    first, second = recording.units.values()
    onsets = recording.onsets(conditions="Orientation")
    lags = first[:, None] - onsets.times[onsets.conditions == "0"]
    assert (len(first), len(second), len(onsets.levels), np.sum((lags >= -0.2) & (lags < 1.3))) == (9979, 7425, 24, 344)
    place = read_recording(shared_data / "Ch9-spikes-1.mat")
    assert (len(place.units["spiketimes"]), place.covariates["X"].values.shape) == (220, (177_761,))
    table = read_table(shared_data / "test_basic_v73.mat", sheet="double_array", layout="columns")
    assert table.rows().points.tolist() == [[1.1, 2.2, 3.3], [4.4, 5.5, 6.6]]
    assert {"struct_array.id", "cell_array{2}", "struct_nested.level1.level2.level3.value"} <= set(table.sheets)

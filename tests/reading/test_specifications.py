"""NWB, Kilosort and IBL files, as their specifications allow them to be. The NWB files are written by PyNWB."""

import sys
from datetime import UTC, datetime

import numpy as np
import pytest

import kde_core as kc
from kde_core.views.reporter import Reporter
from tests.reading.recording_files import ONSETS, UNITS, interleaved, kilosort

pytestmark = pytest.mark.native
STEADY = np.arange(0.05, 100, 0.1)


@pytest.fixture
def session():
    return pytest.importorskip("pynwb").NWBFile("", "one", datetime(2024, 1, 31, tzinfo=UTC))


def saved(session, folder):
    with pytest.importorskip("pynwb").NWBHDF5IO(folder / "session.nwb", "w") as file:
        file.write(session)
    return folder / "session.nwb"


def test_units_in_several_tables_are_all_read_and_can_be_chosen(session, tmp_path):
    from pynwb.misc import Units

    session.add_unit(spike_times=UNITS["3"])
    other = Units(name="curated")
    other.add_unit(spike_times=UNITS["8"])
    session.create_processing_module("ecephys", "").add(other)
    path = saved(session, tmp_path)
    recording = kc.read_recording(path)
    assert {name: own.size for name, own in recording.units.items()} == {"units: 0": 400, "curated: 0": 90}
    (note,) = (note for note in recording.notes if note.answers)
    assert list(kc.read_recording(path, **note.answers["Only curated"]).units) == ["curated: 0"]


def test_a_curated_quality_and_the_units_names_are_taken(session, tmp_path):
    for name in ("KSLabel", "quality", "unit_name"):
        session.add_unit_column(name, "")
    session.add_unit(spike_times=UNITS["3"], KSLabel="good", quality="noise", unit_name="t1")
    session.add_unit(spike_times=UNITS["8"], KSLabel="mua", quality="good", unit_name="t2")
    assert dict(kc.read_recording(saved(session, tmp_path)).properties["label"]) == {"t2": "good"}


@pytest.mark.parametrize("invalid", [[(0.0, 50.0)], [(60.0, 90.0), (0.0, 20.0)], [(30.0, 80.0)]])
def test_spikes_in_invalid_times_do_not_raise_the_mean_rate(session, tmp_path, invalid):
    session.add_unit(spike_times=STEADY)
    for start, stop in invalid:
        session.add_invalid_time_interval(start, stop)
    table = Reporter().report(kc.read_table(saved(session, tmp_path)), "population", {}).results()["table"]
    assert (table["Spikes"][0], table["Mean rate (spikes/s)"][0]) == (500, pytest.approx(10, abs=0.05))


def test_intervals_of_observation_may_be_nan(session, tmp_path):
    session.add_unit(spike_times=STEADY, obs_intervals=[[np.nan, np.nan]])
    session.add_unit(spike_times=STEADY, obs_intervals=[[0.0, 20.0], [np.nan, np.nan]])
    result = kc.population(kc.read_recording(saved(session, tmp_path)), onsets=np.arange(1, 99, 2), window=(-0.5, 0.5))
    assert result.table["trials"].tolist() == [49, 10]


def test_events_in_series_and_in_tags(session, tmp_path):
    from pynwb.misc import AnnotationSeries, IntervalSeries

    session.add_unit(spike_times=STEADY)
    edges = np.column_stack([ONSETS, ONSETS + 0.5]).ravel()
    session.add_stimulus(IntervalSeries(name="light", data=np.tile([1, -1, 2, -2], 10), timestamps=edges))
    session.add_acquisition(AnnotationSeries(name="marks", data=["go", "stop"] * 10, timestamps=ONSETS + 0.1))
    for place, onset in enumerate(ONSETS):
        session.add_trial(onset + 0.2, onset + 1, tags=["odd", "dim"] if place % 2 else ["even"])
    recording = kc.read_recording(saved(session, tmp_path))
    cases = (
        ("light", "kind", 0, ("1", "2")),
        ("marks", "annotation", 0.1, ("go", "stop")),
        ("trials", "tags", 0.2, ("even", "odd, dim")),
    )
    for table, column, lag, levels in cases:
        trials = recording.onsets(table, conditions=column)
        assert (trials.times, trials.levels) == (pytest.approx(ONSETS + lag), levels)


def test_sparse_templates_find_their_channels(tmp_path):
    folder, templates = kilosort(tmp_path), np.zeros((22, 5, 2))
    templates[:, 2, 1] = -1
    np.save(folder / "templates.npy", templates)
    np.save(folder / "template_ind.npy", np.column_stack([np.zeros(22), np.arange(22)]))
    np.save(folder / "channel_positions.npy", np.column_stack([np.zeros(32), 20.0 * np.arange(32)]))
    np.save(folder / "spike_templates.npy", interleaved()[1])
    assert dict(kc.read_recording(folder).properties["depth"]) == {"3": 60, "8": 160, "21": 420}


def test_the_trials_of_ibl_are_read_or_named(tmp_path, monkeypatch):
    import pandas as pd

    samples, clusters = interleaved()
    np.save(tmp_path / "spikes.times.npy", samples / 30_000)
    np.save(tmp_path / "spikes.clusters.npy", clusters)
    pd.DataFrame({"stimOn_times": ONSETS, "choice": [-1, 1] * 10}).to_parquet(tmp_path / "_ibl_trials.table.pqt")
    assert kc.read_recording(tmp_path).onsets().times.tolist() == ONSETS.tolist()
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert any(
        "_ibl_trials.table.pqt" in note and note.weight == "caution" for note in kc.read_recording(tmp_path).notes
    )

"""Counts of spikes in bins are never taken for spike times, and a data frame's notes reach its rate."""

import numpy as np
import pandas as pd
import pytest

import kde_core as kc
from kde_core.notes import Question

BINS = 400
STARTS = np.arange(BINS) / 20


def counts(mean, width):
    return np.random.default_rng(0).poisson(mean, (BINS, width))


def timed(matrix, stem="unit"):
    frame = pd.DataFrame(matrix, columns=[f"{stem}{place}" for place in range(matrix.shape[1])])
    return frame.set_index(pd.Index(STARTS, name="time (s)")).to_csv()


def bare(matrix):
    return pd.DataFrame(matrix).to_csv(header=False, index=False)


@pytest.mark.parametrize("write", [timed, bare])
@pytest.mark.parametrize(("mean", "width"), [(0.2, 3), (1.5, 8), (16, 30)])
def test_counts_are_refused_as_spike_times(write, mean, width):
    with pytest.raises(kc.InputError, match=r"counts of spikes in bins.*matrix-columns"):
        kc.read_recording(write(counts(mean, width)))


@pytest.mark.parametrize(("mean", "layout"), [(0.1, None), (1.5, "matrix-columns"), (16, "matrix-columns")])
def test_columns_of_counts_that_are_named_as_units_are_units(mean, layout):
    matrix = counts(mean, 24)
    recording = kc.read_table(timed(matrix), layout=layout).recording()
    assert list(recording.units) == [f"unit{place}" for place in range(24)]
    for times, own in zip(recording.units.values(), matrix.T, strict=True):
        assert times.tolist() == STARTS.repeat(own).tolist()
    assert recording.observed["unit0"].tolist() == [[0, 20]]


def test_a_population_asks_what_unnamed_columns_of_counts_are():
    matrix = counts(2, 5)
    table = kc.read_table(bare(matrix), layout="matrix-columns")
    (question,) = [note for note in table.recording(unit="ms").notes if isinstance(note, Question)]
    assert len(table.recording(unit="ms", **question.answers["A trial"]).onsets().times) == 5
    units = table.recording(unit="ms", **question.answers["A unit"]).units
    assert list(map(len, units.values())) == matrix.sum(axis=0).tolist()


def test_dense_counts_in_rows_lose_no_bins():
    matrix = counts(12, 6).T
    (trials,) = kc.read_table(bare(matrix), layout="matrix").trials().conditions.values()
    assert list(map(len, trials)) == matrix.sum(axis=1).tolist()


def test_whole_times_that_recur_in_order_are_still_times():
    times = np.sort(counts(12, 6), axis=1)
    (trials,) = kc.read_table(bare(times)).trials().conditions.values()
    assert np.array(trials).tolist() == times.tolist()


def test_the_rate_of_a_data_frame_has_the_reader_s_notes():
    times = np.sort(np.random.default_rng(0).random((4, 10)), axis=1).ravel()
    times[3] = np.nan
    frame = pd.DataFrame({"trial": np.repeat([1, 2, 3, 9], 10), "time": times})
    notes = kc.read_table(frame).trials(window=(0, 1)).notes
    bearing = [note for note in notes if getattr(note, "stakes", "") != "labels"]
    assert any("Left out 1 cell" in note for note in bearing)
    curve = kc.rate(frame, window=(0, 1))
    for result in (curve, curve.with_bandwidth(0.1), kc.rates(frame, window=(0, 1))):
        assert list(result.notes[: len(bearing)]) == bearing
        assert not any(note.answers or note.remedy for note in result.notes[: len(bearing)])

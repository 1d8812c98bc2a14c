"""Several sessions in several files or one table, and Neuroscope's files."""

import numpy as np
import pytest

import kde_core as kc

XML = b"<parameters><acquisitionSystem><samplingRate>20000</samplingRate></acquisitionSystem></parameters>"


def lines(*rows):
    return "\n".join(map(str, rows)).encode()


def day(seed, count, names="ab"):
    """The files of a session with so many trials, in which each unit fires 10 times a second."""
    rng, onsets = np.random.default_rng(seed), 2 + 2.5 * np.arange(count) + seed / 10
    end = onsets[-1] + 3
    spikes = [f"{name},{time:.5f}" for name in names for time in np.sort(rng.uniform(0, end, int(10 * end)))]
    return lines("unit,time (s)", *spikes), lines("onset (s)", *onsets)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 0, 2, 1)])
def test_files_that_are_named_by_day_each_keep_their_own_events(order):
    names = "day1_spikes.csv", "day1_events.csv", "day2_spikes.csv", "day2_events.csv"
    files = list(zip(names, (*day(1, 20), *day(2, 45)), strict=True))
    recording = kc.read_recording([files[place] for place in order])
    result = kc.population(recording, window=(-0.5, 1))
    assert sorted(result.table["trials"]) == [20, 20, 45, 45]
    assert result.by_condition["response_rate"] == pytest.approx([10] * 4, abs=2)
    assert len(set(recording.properties["session"].values())) == 2


def test_names_that_only_suggest_sessions_are_a_question():
    names = "red_spikes.csv", "red_events.csv", "blue_spikes.csv", "blue_events.csv"
    files = list(zip(names, (*day(1, 20), *day(2, 45)), strict=True))
    asked = [note for note in kc.read_recording(files).notes if {"sessions": True} in note.answers.values()]
    assert len(asked) == 1
    assert not any(note.answers for note in kc.read_recording(files, sessions=True).notes)


def test_a_table_whose_units_fire_in_separate_runs_of_trials_is_not_diluted():
    rng = np.random.default_rng(0)
    rows = [
        f"{unit},{20 * place + trial},{time:.4f}"
        for place, unit in enumerate("abc")
        for trial in range(1, 21)
        for time in np.sort(rng.uniform(-0.5, 1, 15))
    ]
    recording = kc.read_recording([("units.csv", lines("unit,trial,time (s)", *rows))], window=(-0.5, 1))
    table = kc.population(recording).by_condition
    assert table["trials"].tolist() == [20] * 3
    assert (0.5 * table["baseline"] + table["response_rate"]) / 1.5 == pytest.approx([10] * 3)


def neuroscope(**changes):
    files = {
        "rat.res.1": lines(2000, 4000, 6000, 8000, 30000),
        "rat.clu.1": lines(4, 2, 0, 3, 1, 2),
        "rat.res.2": lines(10000),
        "rat.clu.2": lines(1, 2),
        "rat.xml": XML,
    }
    return [(name, content) for name, content in (files | changes).items() if content is not None]


def test_neuroscope_gives_seconds_and_leaves_out_artefacts_and_noise(tmp_path):
    expected = {"1: 2": [0.1, 1.5], "1: 3": [0.3], "2: 2": [0.5]}
    for name, content in neuroscope():
        (tmp_path / name).write_bytes(content)
    for source in (neuroscope(), tmp_path):
        assert {name: own.tolist() for name, own in kc.read_recording(source).units.items()} == expected
    assert len(kc.read_recording(neuroscope(), quality="all").units) == 5


def test_neuroscope_without_its_xml_needs_the_sampling_rate():
    files = neuroscope(**{"rat.xml": None})
    with pytest.raises(kc.InputError, match="sampling rate"):
        kc.read_recording(files)
    assert kc.read_recording(files, sampling_rate=10000).units["2: 2"].tolist() == [1.0]


def test_neuroscope_events_are_in_milliseconds():
    events = lines(*(f"{100 * trial}\tlight on" for trial in range(1, 9)))
    onsets = kc.read_recording(neuroscope(**{"rat.stm.evt": events})).onsets().times
    assert onsets == pytest.approx(0.1 * np.arange(1, 9))


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"rat.clu.2": None}, "needs its .clu file"), ({"rat.clu.1": lines(2, 2, 3)}, "5 spikes, but .* for 2")],
)
def test_neuroscope_files_that_do_not_fit_are_named(changes, message):
    with pytest.raises(kc.InputError, match=message):
        kc.read_recording(neuroscope(**changes))


@pytest.mark.parametrize("seed", range(10))
def test_any_neuroscope_sorting_is_read_back(seed):
    rng, ending = np.random.default_rng(seed), ("\n", "\r\n", "\r")[seed % 3]
    samples = np.sort(rng.choice(10**9, rng.integers(1, 300), replace=False))
    clusters = rng.integers(2, 14, samples.size)
    texts = {"x.1.res": samples, "x.1.clu": [12, *clusters]}
    files = [(name, "".join(f"{value}{ending}" for value in values).encode()) for name, values in texts.items()]
    units = kc.read_recording([*files, ("x.xml", XML)]).units
    np.testing.assert_equal(dict(units), {f"1: {own}": samples[clusters == own] / 20000 for own in set(clusters)})

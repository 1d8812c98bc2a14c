"""Each trial has an onset, a condition and a recorded stretch; units and counts are stated or asked for."""

import io

import numpy as np
import pytest

from kde_core import InputError, read_table

LINES = "110 350 620\n140 480\n90 310 770 800\n"
STEADY = "time (s)\n" + "".join(f"{time:.1f}\n" for time in np.arange(0.1, 20, 0.2))


def listed(trials):
    return {name: [trial.round(9).tolist() for trial in own] for name, own in trials.conditions.items()}


def trials_of(source, **options):
    return listed(read_table(source).trials(**options))


def note_of(trials, kind):
    return next(note for note in trials.notes if note.kind == kind)


def npz(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


@pytest.mark.parametrize("text", [LINES, "0.1 0.4\n0.2", "date\n1911.5\n1930.25", "# pause (ms): 50\n" + LINES])
@pytest.mark.parametrize("window", [None, (170, 220)])
def test_a_unit_that_nothing_states_is_asked_for(text, window):
    table = read_table(text=text)
    trials = table.trials(window=window)
    question = note_of(trials, "unit")
    assert (trials.unit, question.weight) == ("", "caution")
    assert [table.trials(**answer).unit for answer in question.answers.values()] == [
        "s",
        "ms",
        "us",
        "samples",
        "years",
    ]


@pytest.mark.parametrize(
    ("top", "body", "unit"),
    [
        ("# times (ms)", LINES, "ms"),
        ("% Spike times in microseconds", LINES, "us"),
        ("spike times (ms)", LINES, "ms"),
        ("# units: samples", LINES, "samples"),
        ("t_sec", "1.5\n2.5", "s"),
        ("spikeTimeMs", "1.5\n2.5", "ms"),
        ("year", "1911.5\n1930.25", "years"),
    ],
)
def test_a_stated_unit_holds_in_any_window(top, body, unit):
    trials = read_table(text=f"{top}\n{body}").trials(window=(170, 220))
    assert (trials.unit, [note.kind for note in trials.notes].count("unit")) == (unit, 0)


@pytest.mark.parametrize(
    "text",
    [
        "times of spikes (ms)\n" + LINES,
        "# one cell\n\n" + LINES,
        LINES.replace("\n", "\n\n"),
        "trial,delay,spike time\n1,400,110\n1,400,350\n1,400,620\n2,150,140\n2,150,480\n"
        "3,700,90\n3,700,310\n3,700,770\n3,700,800",
        "temps,essai\n110,1\n350,1\n620,1\n140,2\n480,2\n90,3\n310,3\n770,3\n800,3",
    ],
)
def test_titles_spacing_and_other_columns_add_no_trials_or_events(text):
    assert list(trials_of(text).values()) == [[[110, 350, 620], [140, 480], [90, 310, 770, 800]]]


@pytest.mark.parametrize("rows", [[[120, 345], [135, 290]], [[120, 345, 780], [135, 290, 800], [150, 310, 560]]])
def test_a_title_does_not_make_columns_or_thousands_of_equally_long_trials(rows):
    assert trials_of("Spike times (ms)\n" + "\n".join(" ".join(map(str, row)) for row in rows)) == {"time": rows}


def test_single_events_among_blank_lines_are_trials():
    assert trials_of("0.4\n\n\n0.6\n\n0.2\n") == {"time": [[0.4], [], [], [0.6], [], [0.2]]}


def test_first_events_that_count_upwards_are_kept_until_they_are_called_trial_numbers():
    table = read_table("1 40 75\n2 18\n3 22 60 91\n4 35")
    assert listed(table.trials())["time"][1] == [2, 18]
    assert listed(table.trials(**note_of(table.trials(), "trials").remedy))["time"] == [
        [40, 75],
        [18],
        [22, 60, 91],
        [35],
    ]


def test_columns_named_after_neurons_are_not_trials():
    assert trials_of("cell_1,cell_2\n0.5,0.2\n1.5,") == {"cell_1": [[0.5, 1.5]], "cell_2": [[0.2]]}


@pytest.mark.parametrize(
    "text",
    [
        "trial,side,onset,spike\n1,L,0.5,0.25\n1,L,0.5,0.75\n2,R,0.25,0.5\n3,L,0.75,1",
        "trial,side,onset,spike\n1,L,0.5,0.25\n1,L,,0.75\n2,R,0.25,0.5\n3,L,0.75,1",
        "side,onset,spike\nL,10,9.75\nL,10,10.25\nR,20,20.25\nL,30,30.25",
        "spike,onset,side\n9.75,10,L\n10.25,20,R\n20.25,30,L\n30.25,,\n41,,",
    ],
)
def test_each_trial_keeps_its_own_onset_and_condition(text):
    assert trials_of(text, window=(-0.25, 0.5), group="side") == {"L": [[-0.25, 0.25], [0.25]], "R": [[0.25]]}


def test_typed_onsets_shift_trials_and_never_pool_them():
    assert trials_of(LINES, onsets=[100]) == {"time": [[10, 250, 520], [40, 380], [-10, 210, 670, 700]]}
    assert trials_of(LINES, onsets=[100, 140, 90]) == {"time": [[10, 250, 520], [0, 340], [0, 220, 680, 710]]}
    assert len(trials_of(LINES, period=500)["time"]) == 6


def test_onsets_come_from_a_second_file_in_their_own_unit():
    files = [("cell.txt", "time (s)\n1.25\n2.5\n3.25\n3.5"), ("log.csv", "at (ms),tone\n1000,low\n2000,high\n3000,low")]
    expected = {"low": [[0.25], [0.25, 0.5]], "high": [[0.5]]}
    assert trials_of(files, onsets="log.csv", window=(0, 1)) == expected
    trials = read_table([files[0], ("onsets.csv", files[1][1])]).trials(window=(0, 1))
    assert listed(trials) == expected


def test_variables_give_the_events_the_onsets_and_their_conditions():
    clock = np.arange(500) / 100
    data = npz(t=clock, place=np.sin(clock), spikes=[1.25, 2.5, 3.25, 3.5], go=[1.0, 2, 3], angle=[0, 90, 0])
    assert trials_of(data) == {"spikes": [[1.25, 2.5, 3.25, 3.5]]}
    cut = trials_of(data, onsets="go", group="angle", window=(0, 1))
    assert cut == {"angle 0": [[0.25], [0.25, 0.5]], "angle 90": [[0.5]]}


def test_a_trial_counts_only_until_the_recording_ends():
    table = read_table(STEADY)
    trials = table.trials(onsets=[3, 18], window=(0, 5))
    assert np.array(trials.recorded["time (s)"]) == pytest.approx(np.array([(0, 5), (0, 2)]))
    assert table.trials(onsets=[3, 18], window=(0, 5), **note_of(trials, "clock").remedy).recorded is None
    assert table.trials(onsets=[3, 18], window=(0, 5), recording=(None, 21)).recorded["time (s)"][1] == (0, 3)


@pytest.mark.parametrize("seed", range(20))
def test_the_last_spike_of_a_sparse_neuron_does_not_end_the_recording(seed):
    rng = np.random.default_rng(seed)
    onsets = 5.0 * np.arange(1, 21)
    spikes = np.sort(np.concatenate([onset + rng.uniform(0, 0.1, rng.poisson(1)) for onset in onsets]))
    trials = read_table("\n".join(map(repr, spikes.tolist()))).trials(onsets=onsets, window=(-1, 4))
    assert (trials.recorded, len(trials.conditions["value"])) == (None, 20)


def test_onsets_long_after_the_last_event_are_left_out_and_questioned():
    table, cut = read_table(STEADY), {"onsets": [5, 10, 30, 40], "window": (0, 1)}
    trials = table.trials(**cut)
    assert len(trials.conditions["time (s)"]) == 2
    assert len(table.trials(**cut, **note_of(trials, "clock").remedy).conditions["time (s)"]) == 4


@pytest.mark.parametrize("padding", [",NaN,NaN,NaN", ",,,", ""])
def test_rows_of_a_matrix_end_where_their_numbers_do(padding):
    trials = read_table(f"0,1,0,0,0,0,0,0,1,0\n0,0,0,1,0,0,0{padding}\n1,0,0,0,0,0,0,0,0,0").trials()
    assert listed(trials) == {"spikes": [[1, 8], [3], [0]]}
    assert trials.recorded == {"spikes": [(0, 10), (0, 7), (0, 10)]}


def test_a_matrix_of_bits_takes_a_start_and_keeps_the_window_inside():
    trials = read_table("# one cell\n010000001\n000100000").trials(
        times=10, start=-20, window=(-100, 50), trial_count=3
    )
    assert (listed(trials), trials.window, trials.recorded) == ({"spikes": [[-10, 60], [10], []]}, (-20, 50), None)


def test_a_matrix_with_labels_and_with_times_in_its_header():
    header = "site,depth,shown," + ",".join(f"time.{start}_{start + 5}" for start in range(-10, 30, 5))
    rows = ["1,0,dog,1,0,0,0,0,0,0,0", "1,0,cup,0,0,0,1,0,0,0,0", "1,0,dog,0,0,0,0,0,0,0,1", "1,0,cup" + ",0" * 8]
    assert trials_of("\n".join([header, *rows])) == {"dog": [[-10], [25]], "cup": [[5], []]}


def test_a_matrix_after_any_number_of_labels():
    rows = [f"7,x,12.5,y,{shown}," + ",".join(str(int(at == n)) for at in range(9)) for n, shown in enumerate("abab")]
    text = "\n".join(["cell,rat,depth,area,shown," + ",".join(f"bin{at}" for at in range(9)), *rows])
    assert trials_of(text) == {"a": [[0], [2]], "b": [[1], [3]]}


def test_silent_trials_whose_condition_is_unknown_are_asked_for():
    table = read_table("trial,condition,time (s)\n1,a,.1\n2,b,.2\n5,a,.3\n8,b,.4")
    answers = note_of(table.trials(), "uncounted-trials").answers
    answered = [table.trials(**answer) for answer in answers.values()]
    assert [list(map(len, each.conditions.values())) for each in answered] == [[2, 2], [4, 4]]
    assert not any(note.answers for each in answered for note in each.notes)


def test_each_file_keeps_its_own_reading_and_corrections():
    files = [("a.txt", "0.1 0.2\n0.3\n\n"), ("b.txt", "trial;t\n1;0,5\n2;0,25\n2;0,75"), ("c.txt", "\n\n\n\n")]
    table = read_table(files)
    assert [line.partition(": ")[0] for line in table.summary.split("\n")] == ["a.txt", "b.txt", "c.txt"]
    trials = table.trials(**note_of(table.trials(), "trials").remedy)
    assert listed(trials) == {"a": [[0.1, 0.2], [0.3]], "b": [[0.5], [0.25, 0.75]], "c": [[], [], [], []]}
    assert listed(table.trials(**trials.options)) == listed(trials)
    skipping = read_table(files[:2], per_file={"a.txt": {"skip": 1, "layout": "trials"}})
    assert listed(skipping.trials()) == {"a": [[0.3], []], "b": [[0.5], [0.25, 0.75]]}


@pytest.mark.parametrize(
    "options",
    [{"column": "x"}, {"trial": "x"}, {"group": "x"}, {"onsets": "x"}, {"times": 2}, {"start": 1}, {"unit": "x"}],
)
def test_what_is_named_is_honoured_or_refused(options):
    with pytest.raises(InputError):
        read_table(LINES).trials(**options)

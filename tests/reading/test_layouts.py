"""Each layout gives the samples, trials and rows that it holds, by default and with overrides."""

import pickle

import numpy as np
import pytest

from kde_core import InputError, read_table

LONG = "id,species,mass (g),wing,year\n" + "".join(
    f"{100 + 3 * n},{'ab'[n % 2]},{n + 0.5},{50 - n},{2007 + n // 4}\n" for n in range(8)
)


def as_lists(named):
    return {name: sample.tolist() for name, sample in named.items()}


def trials_of(table, **options):
    conditions = table.trials(**options).conditions
    return {name: [trial.round(9).tolist() for trial in trials] for name, trials in conditions.items()}


def written(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def test_bare_columns_are_pooled_only_if_they_look_alike():
    grid = np.random.default_rng(0).normal(size=(40, 3)).round(4)
    alike, unlike = read_table(written(grid)), read_table(written(grid * [1, 1, 10] + [0, 5, 0]))
    assert as_lists(alike.samples().values) == {"value": grid.ravel().tolist()}
    assert alike.notes[0].remedy == {"layout": "columns"}
    assert alike.rows().points.tolist() == grid.tolist()
    assert as_lists(unlike.samples().values) == {"column 1": grid[:, 0].tolist()}


def test_a_group_per_column_has_no_omissions_below_short_columns():
    table = read_table("a\tb\n1.5\t20\n2.5\t\n3\t\n")
    assert as_lists(table.samples().values) == {"a": [1.5, 2.5, 3], "b": [20]}
    assert table.left_out == ()


def test_long_form_is_grouped_until_a_column_is_named():
    table = read_table(LONG)
    assert [column.kind for column in table.columns] == ["index", "label", "number", "number", "category"]
    samples = table.samples()
    assert as_lists(samples.values) == {"a": [0.5, 2.5, 4.5, 6.5], "b": [1.5, 3.5, 5.5, 7.5]}
    assert (samples.label, samples.unit) == ("mass (g)", "g")
    assert as_lists(table.samples(**samples.options).values) == as_lists(samples.values)
    assert list(table.samples(column="MASS").values) == ["mass (g)"]
    assert as_lists(table.samples(column=4, group="year").values) == {
        "2007": [50, 49, 48, 47],
        "2008": [46, 45, 44, 43],
    }


def test_wrong_columns_are_explained():
    table = read_table(LONG)
    with pytest.raises(InputError, match=r"no column “beak”.*“wing”"):
        table.samples(column="beak")
    with pytest.raises(InputError, match="holds text"):
        table.samples(column="species")


def test_an_unnamed_index_in_the_last_column_is_no_decimal_part():
    assert as_lists(read_table("v,\n9172,1\n9350,2\n9483,3").samples().values) == {"v": [9172, 9350, 9483]}


def test_labels_keep_their_spelling_and_rows_without_one_are_counted():
    samples = read_table("site,v\nNone,1\n007,2\nVie\u0308,3\nVië,4\n,5\nNone,6\nx,7").samples(group="site")
    assert as_lists(samples.values) == {"None": [1, 6], "007": [2], "Vië": [3, 4], "x": [7]}
    assert "line 6" in samples.notes[-1]


def test_weights_and_counts_stay_aligned():
    samples = read_table("v,w\n1.5,2\nNA,3\n2.5,\n3.5,4").samples(weights="w")
    assert (as_lists(samples.values), as_lists(samples.weights)) == ({"v": [1.5, 3.5]}, {"v": [2, 4]})
    frequencies = read_table("value,count\n1,10\n2,30\n3,5")
    assert as_lists(frequencies.samples().counts) == {"value": [10, 30, 5]}
    assert frequencies.samples(counts=False).counts is None


@pytest.mark.parametrize(
    "text",
    [
        "\n0.1 0.25\n\n0.3\n",
        "# cell 4\n\n\n0.1, 0.25\n\n0.3",
        "\t\n0.1\t0.25\n\t\n0.3\t\n",
        "Trial 1:\nTrial 2: 0.1 0.25\nTrial 3:\nTrial 4: 0.3",
        "[[], [0.1, 0.25], [], [0.3]]",
        "[[1]]\nnumeric(0)\n\n[[2]]\n[1] 0.10 0.25\n\n[[3]]\nnumeric(0)\n\n[[4]]\n[1] 0.3\n",
        "trial,time\n2,0.1\n2,0.25\n4,0.3",
        "time,trial\n,a\n0.1,b\n0.25,b\nNA,c\n0.3,d",
    ],
)
def test_empty_trials_count(text):
    assert list(trials_of(read_table(text=text)).values()) == [[[], [0.1, 0.25], [], [0.3]]]


def test_trial_count_adds_and_removes_only_empty_trials():
    table = read_table("0.1 0.2\n0.15\n\n")
    assert trials_of(table) == {"time": [[0.1, 0.2], [0.15], []]}
    assert trials_of(table, **table.trials(unit="s").notes[0].remedy) == {"time": [[0.1, 0.2], [0.15]]}
    assert len(trials_of(table, trial_count=5)["time"]) == 5
    with pytest.raises(InputError, match="from 2"):
        table.trials(trial_count=1)


def test_trials_numbered_across_conditions_leave_no_false_gaps():
    table = read_table("trial,condition,time (ms)\n1,a,10\n1,a,20\n2,b,15\n3,a,30\n4,b,5")
    assert trials_of(table) == {"a": [[10, 20], [30]], "b": [[15], [5]]}
    assert (table.view, table.trials().unit) == ("rate", "ms")


def test_trials_numbered_within_conditions_have_their_gaps_filled():
    table = read_table("condition,trial,time\na,1,.1\na,3,.2\nb,1,.3\nb,2,.4\nb,3,.5")
    assert trials_of(table) == {"a": [[0.1], [], [0.2]], "b": [[0.3], [0.4], [0.5]]}


def test_a_recording_is_cut_by_onsets_or_a_period():
    table = read_table("spikes,onsets\n10.1,10\n10.3,20\n20.2,30\n45,")
    assert trials_of(table, window=(-0.5, 1)) == {"spikes": [[0.1, 0.3], [0.2], []]}
    recording = read_table("0.5\n1.25\n2.5\n2.75")
    assert trials_of(recording, period=1) == {"value": [[0.5], [0.25], [0.5, 0.75]]}
    assert trials_of(recording, onsets=[1, 2], window=(0, 0.6)) == {"value": [[0.25], [0.5]]}


def test_a_spike_matrix_in_either_direction():
    matrix = (np.random.default_rng(1).random((4, 120)) < 0.1).astype(int)
    expected = [np.flatnonzero(row).tolist() for row in matrix]
    assert trials_of(read_table(written(matrix, ","))) == {"spikes": expected}
    assert trials_of(read_table(written(matrix.T))) == {"spikes": expected}
    timed = read_table("t (ms),a,b,c,d\n" + written(np.c_[np.arange(120) - 20, matrix.T], ","))
    assert trials_of(timed) == {"spikes": [[time - 20 for time in trial] for trial in expected]}
    assert timed.trials().window == (-20, 100)


def test_a_bad_cell_in_a_spike_matrix_does_not_shift_its_bins():
    with pytest.raises(InputError, match="Line 3"):
        read_table(written([[0] * 29 + [1]] * 2 + [[0] * 9 + ["NA"] + [0] * 20] + [[1] + [0] * 29] * 3, ","))


def test_rows_keep_unlabelled_rows_and_drop_incomplete_ones():
    table = read_table("x,y,class\n1.5,2,a\n2.5,NA,a\n3,4,b\n5,6,\n7,8,b\n9,1,a")
    rows = table.rows()
    assert (table.view, rows.names, rows.label) == ("classify", ("x", "y"), "class")
    assert (rows.labels.tolist(), rows.lines.tolist()) == (["a", "b", "", "b", "a"], [2, 4, 5, 6, 7])
    with pytest.raises(InputError, match="needs 2 columns"):
        read_table("1.5\n2.5").rows(count=2)


def test_every_alternative_of_every_choice_can_be_tried():
    table = read_table(LONG)
    offers = [(lambda **option: read_table(LONG, **option).samples(), table.choices)]
    offers += [(method, method().choices) for method in (table.samples, table.trials)]
    for take, choices in offers:
        for choice in choices:
            assert choice.value in [False, *(value for value, _ in choice.alternatives)]
            for value, _ in choice.alternatives:
                try:
                    take(**{choice.option: value})
                except InputError:
                    assert value != choice.value


def test_a_table_previews_and_pickles():
    table = pickle.loads(pickle.dumps(read_table("a;b\n1,5;x\nNA;y")))
    assert table.preview() == [["a", "b"], ["1.5", "x"], ["", "y"]]
    assert (
        table.summary == "2 rows of 2 columns; separated by semicolons, decimal commas, with a header; 1 cell left out."
    )


@pytest.mark.parametrize(
    "text",
    [
        "year,v\n2001,1.5\n2003,2.5\n2004,0.5\n2009,3\n2010,7",
        "group,v\na,1.5\n,2.5\n,0.5\nb,3\n,7",
        "trial,reaction time\n1,1.5\n2,2.5\n3,0.5\n4,3\n5,7",
    ],
)
def test_columns_that_hardly_repeat_make_neither_groups_nor_trials(text):
    table = read_table(text)
    assert list(as_lists(table.samples().values).values()) == [[1.5, 2.5, 0.5, 3, 7]]
    assert table.view == "density"


def test_neurons_are_not_pooled_and_near_equal_labels_are_named():
    assert trials_of(read_table("neuron,time\n1,.1\n2,.2\n1,.3\n2,.4")) == {
        "neuron 1": [[0.1, 0.3]],
        "neuron 2": [[0.2, 0.4]],
    }
    assert "“Left” and “left”" in read_table("side,v\nLeft,1.5\nleft,2\nleft,3\nleft,1").samples().notes[0]


@pytest.mark.parametrize("separator", [" ", ","])
def test_whole_milliseconds_are_not_thousands(separator):
    trials = [[12, 150, 320], [45, 230], [], [8, 410, 555, 900], [300], [77, 100], [5, 200]]
    assert trials_of(read_table(written(trials, separator))) == {"time": trials}


def test_two_bare_columns_of_whole_numbers_are_not_decimals():
    points = [[7 * n + 20, 130 - 11 * n] for n in range(11)]
    assert read_table(written(points, ",")).rows(count=2).points.tolist() == points
    with pytest.raises(InputError, match="could also mean 1 and 5"):
        read_table("1,5\n2,7").rows(count=2)


@pytest.mark.parametrize(("name", "low", "high"), [("age", "10-19", "20-29"), ("dose", "10 mg", "20 mg")])
def test_labels_may_look_like_numbers(name, low, high):
    table = read_table(f"{name},v\n{low},1.5\n{low},2.5\n{high},3\n{high},4")
    assert as_lists(table.samples().values) == {low: [1.5, 2.5], high: [3, 4]}

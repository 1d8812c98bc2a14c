"""Tables laid out for the eye, and text from consoles, give what a clean table gives."""

import numpy as np
import pytest

from kde_core import InputError, read_table

MASSES = "name,mass\na,12.5\nb,13.1\nc,14.2\n"
TWO_GROUPS = {"A": [1.1, 1.2, 1.3], "B": [2.1, 2.2, 2.3]}
THREE_TRIALS = [[0.1, 0.2], [], [0.3, 0.5, 0.7]]


def samples(text):
    return {name: values.tolist() for name, values in read_table(text=text).samples().values.items()}


def trials(text, **options):
    conditions = read_table(text=text).trials(**options).conditions
    return {name: [each.tolist() for each in found] for name, found in conditions.items()}


@pytest.mark.parametrize(
    "footer",
    [
        ",39.8",
        ",13.27",
        "\n,13.26666667\n,0.86",
        "Average,13.27\nStd Dev,0.86\nMax,14.2",
        "Min,12.5\nMax,14.2",
        "n,3\nMean,13.27",
        "Summe,39.8\nMittelwert,13.27",
        "Class average,13.27",
        "Total,39.8\nSource: our survey",
    ],
)
def test_summary_rows_are_left_out_and_listed(footer):
    assert samples(MASSES + footer) == {"mass": [12.5, 13.1, 14.2]}
    assert "total or other summary" in str(read_table(text=MASSES + footer).left_out[0])


@pytest.mark.parametrize(("row", "value"), [("Max,14.2", 14.2), ("Max,11", 11), (",13.3", 13.3), ("N,9", 9)])
def test_rows_that_only_resemble_a_summary_stay(row, value):
    assert samples(MASSES + row) == {"mass": [12.5, 13.1, 14.2, value]}


def test_a_pupil_called_max_stays_above_the_average():
    assert samples(MASSES + "Max,13\nAverage,13.2") == {"mass": [12.5, 13.1, 14.2, 13]}


def test_a_bare_total_goes_only_if_chance_is_ruled_out():
    values = [12.5, 13.1, 14.2, 11.9, 12, 15.5, 9.25, 10]
    assert samples("\n".join(map(str, [*values, 98.45]))) == {"value": values}
    short = read_table(text="1\n2\n3\n4\n10")
    assert short["value"].tolist() == [1, 2, 3, 4, 10]
    assert "is the sum" in short.notes[0]


@pytest.mark.parametrize("seed", range(20))
def test_no_row_of_random_counts_is_taken_for_a_total(seed):
    values = np.random.default_rng(seed).poisson(seed / 8, 12).tolist()
    assert samples("n\n" + "\n".join(map(str, values))) == {"n": values}


@pytest.mark.parametrize(
    "text",
    [
        "A: 1.1, 1.2, 1.3\nB: 2.1, 2.2, 2.3",
        "A\n1.1 1.2 1.3\nB\n2.1 2.2 2.3",
        "A: 1.1, 1.2, 1.3\nB:\n2.1, 2.2, 2.3",
        "$A\n[1] 1.1 1.2 1.3\n\n$B\n[1] 2.1 2.2 2.3",
        "g,v\nA,1.1\nA,1.2\nA,1.3\nMean,1.2\nB,2.1\nB,2.2\nB,2.3\nMean,2.2",
        "g,v\nTotal,10.2\nA,1.1\nA,1.2\nA,1.3\nB,2.1\nB,2.2\nB,2.3",
        "g,v\nA,1.1\nA,1.2\nA,1.3\ng,v\nB,2.1\nB,2.2\nB,2.3",
        "A,1.1,1.2,1.3\nB,2.1,2.2,2.3",
        "A\n1.1\n1.2\n1.3\n\nB\n2.1\n2.2\n2.3",
        "site,v\nA,1.1\n,1.2\n,1.3\nB,2.1\n,2.2\n,2.3",
        "g,v\nA,1.1\nA,1.2\nA,1.3\nA Total,3.6\nB,2.1\nB,2.2\nB,2.3\nB Total,6.6\nGrand Total,10.2",
        "g\tv\nA\t1.1\t\tmean\t1.7\nA\t1.2\nA\t1.3\nB\t2.1\nB\t2.2\nB\t2.3",
    ],
)
def test_groups_however_they_are_laid_out(text):
    assert samples(text) == TWO_GROUPS


@pytest.mark.parametrize(
    "text",
    [
        "1.5, 20, 3.25 and 4.",
        "Marks: 1.5, 20, 3.25, 4",
        "Anna 1.5\nBen Lee 20\nCarl 3.25\nDee 4",
        "zip,v\n02139,1.5\n10001,20\n94110,3.25\n60601,4",
        "0.0015k\n20\n0.00325k\n0.004k",
        "2024\n1.5\n20\n3.25\n4",
        "Time Series:\nStart = 1871 \nEnd = 1874 \nFrequency = 1 \n[1]  1.50 20.00  3.25  4.00",
        "    a     b     c \n 1.50 20.00  3.25 \n    d \n 4.00 ",
        "17     1.50\n4     20.00\n92     3.25\n8      4.00\nName: x, dtype: float64",
        "        x\nid\n7    1.50\n3   20.00\n9    3.25\n1    4.00",
        "tensor([1.5, 20, 3.25, 4], device='cuda:0')",
        "{1.5, 20, 3.25, 4}",
        "x\n1.5\n20\n3.25\n4\n\nMean\n7.19",
        "Height (cm)\n1.5 cm\n20 cm\n3.25\n4cm",
        "1.5 day\n20 days\n3.25 days\n4 days",
        "2001 1.5\n2002 20\n2003 3.25\n2004 4",
        "[1] 1.5 20 3.25 4\nLevels: 1.5 3.25 4 20",
        '[1] 1.5 20 3.25 4\nattr(,"n")\n[1] 4',
        "T =\n  4×1 table\n    Mass\n    ____\n    1.5\n    20\n    3.25\n    4",
        '{"x": [1.5, 20, null, 3.25, 4]}',
        '[{"x": 1.5}, {"x": 20}, {"x": 3.25}, {"x": 4}]',
        "x = 1×4\n 1.5 20 3.25 4",
        "x = [1.5 20 ...\n 3.25 4];",
    ],
)
def test_one_sample_however_it_is_written(text):
    assert list(samples(text).values()) == [[1.5, 20, 3.25, 4]]


def test_a_loggers_clock_is_not_the_default_unless_it_is_counted():
    rows = "\n0,3\n0.5,4\n1,2\n1.5,3\n2,7"
    assert list(samples("time,level" + rows)) == ["level"]
    assert list(samples("time,count" + rows)) == ["time"]


def test_running_numbers_beside_counts_offer_a_frequency_table():
    table = read_table(text="score,students\n1,3\n2,8\n3,12\n4,5")
    assert table.samples().counts["score"].tolist() == [3, 8, 12, 5]
    table = read_table(text="score,red\n1,3\n2,8\n3,12\n4,5")
    assert table.samples(**table.samples().notes[0].remedy).counts["score"].tolist() == [3, 8, 12, 5]


def test_summaries_of_data_are_not_taken_for_data_in_silence():
    assert "classes like “10-19”" in read_table(text="x\tn\n10-19\t3\n20-29\t8\n30-39\t4").samples().notes[0]
    with pytest.raises(InputError, match="summary"):
        read_table(text="   Min. 1st Qu.  Median \n  1.600   2.163   4.000 ")


def test_prices_in_a_list_keep_their_thousands():
    assert samples("$5, $12.50, $1,200") == {"value": [5, 12.5, 1200]}


def test_clock_times_past_24_are_minutes():
    assert samples("time\n25:30\n19:58") == {"time": [1530, 1198]}


def test_an_error_quotes_a_cell_and_not_the_header():
    with pytest.raises(InputError, match="17/20"):
        read_table(text="score\n17/20\n15/20")


@pytest.mark.parametrize(
    "text",
    [
        "1,0.1,0.2\n2\n3,0.3,0.5,0.7",
        "0.1,0.2,0\n0,0,0\n0.3,0.5,0.7",
        "trial1,trial2,trial3\n0.1,,0.3\n0.2,,0.5\n,,0.7",
        "Trial 1\n0.1\n0.2\nTrial 2\nTrial 3\n0.3\n0.5\n0.7",
        "0.1 1\n0.2 1\n0.3 3\n0.5 3\n0.7 3",
        "trial,t\nT1,0.1\nT1,0.2\nT3,0.3\nT3,0.5\nT3,0.7",
        "trial,t\n1,0.1\n,0.2\n3,0.3\n,0.5\n,0.7",
        'trial,spikes\n1,"[0.1, 0.2]"\n2,[]\n3,"[0.3, 0.5, 0.7]"',
    ],
)
def test_trials_however_they_are_laid_out(text):
    assert list(trials(text).values()) == [THREE_TRIALS]


def test_blocks_are_trials_only_if_the_times_start_again():
    assert trials("0.1\n0.5\n\n0.2\n0.3") == {"value": [[0.1, 0.5], [0.2, 0.3]]}
    assert trials("0.1\n0.2\n\n0.3\n0.5") == {"value": [[0.1, 0.2, 0.3, 0.5]]}


def test_trials_that_start_again_in_each_session_stay_apart():
    text = "session,trial,t\n1,1,0.1\n1,3,0.2\n2,1,0.3\n2,2,0.4"
    assert trials(text) == {"t": [[0.1], [], [0.2], [0.3], [0.4]]}


def test_neurons_stay_apart_in_each_condition_and_share_their_trials():
    assert trials("neuron,cond,trial,t\n1,A,1,0.1\n1,B,2,0.2\n2,A,1,0.3\n2,B,2,0.4", group="cond") == {
        "neuron 1: A": [[0.1]],
        "neuron 1: B": [[0.2]],
        "neuron 2: A": [[0.3]],
        "neuron 2: B": [[0.4]],
    }
    assert trials("neuron,trial,t\n1,1,0.1\n1,3,0.2\n2,1,0.3\n2,2,0.4") == {
        "neuron 1": [[0.1], [], [0.2]],
        "neuron 2": [[0.3], [0.4], []],
    }


def test_a_small_spike_matrix_is_not_read_as_times():
    assert trials("0 0 1 0 0 1\n0 1 0 0 0 0\n0 0 0 0 0 0") == {"spikes": [[2, 5], [1], []]}


def test_an_unlabelled_row_that_cannot_be_classified_is_named():
    rows = read_table(text="x,y,c\n1.5,2,a\n2,3,b\n3,,\n4,5,b\n2,2,a").rows()
    assert "fill in line 4" in rows.notes[-1]


def test_a_row_for_each_bin_gives_the_times_of_its_spikes():
    assert list(trials("0,0\n0.1,1\n0.2,0\n0.3,0\n0.4,1\n0.5,0").values()) == [[[0.1, 0.4]]]
    table = read_table(text="trial,time,spikes\n1,0,0\n1,0.1,2\n1,0.2,1\n2,0,0\n2,0.1,0\n2,0.2,0")
    for found in (table.trials(), table.trials(**table.trials().options)):
        assert [each.tolist() for each in found.conditions["time"]] == [[0.1, 0.1, 0.2], []]
        assert found.window == (0, 0.3)


def test_intervals_are_added_up_for_a_rate_only():
    assert trials("ISI (ms)\n20\n5\n12") == {"ISI (ms)": [[20, 25, 37]]}
    assert samples("ISI (ms)\n20\n5\n12") == {"ISI (ms)": [20, 5, 12]}


def test_merged_cells_above_repeated_names_tell_them_apart():
    table = read_table(text="Growth\nControl\t\tDrug\nh\tm\th\tm\n1.5\t2\t3\t4\n2.5\t3\t4\t6")
    assert [column.name for column in table.columns] == ["Control h", "Control m", "Drug h", "Drug m"]


def test_remarks_beside_the_header_do_not_hide_it():
    text = "Name\tMark\t\tMean\t71.5\nAl\t70\t\tSD\t9.1\nBo\t62\nCy\t81\nDi\t77\nEd\t59"
    assert samples(text) == {"Mark": [70, 62, 81, 77, 59]}


@pytest.mark.parametrize("pattern", ["{:,.2f}", "${:,.2f}", "{:,.2f} kg"])
def test_long_columns_with_thousands_separators(pattern):
    values = np.random.default_rng(0).lognormal(8, 3, 1500).round(2).tolist()
    lines = [pattern.format(value) for value in values]
    lines[700] = "12,34"
    assert samples("\n".join(["v", *lines])) == {"v": values[:700] + values[701:]}


def test_a_value_in_lined_up_columns_belongs_to_the_name_above_it():
    assert samples("ctrl  drug\n1.2   2.2\n1.4   2.9\n      3.1\n      3.3") == {
        "ctrl": [1.2, 1.4],
        "drug": [2.2, 2.9, 3.1, 3.3],
    }


def test_counts_beside_uneven_times_are_not_bins():
    assert list(trials("time,count\n0.1,0\n0.25,1\n0.7,0").values()) == [[[0.1, 0.25, 0.7]]]


def test_dates_with_clock_times():
    assert samples("t\n1/30/2024 11:59 PM\n1/31/2024 0:01:30\n1/31/2024 11:59 PM") == {"t": [86340, 86490, 172740]}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("mark", ["", "NA"])
@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 2), (1, 2, 0), (1, 2)])
def test_missing_cells_in_the_first_rows_leave_the_header_alone(order, mark, separator):
    rows = [["site", "mass (g)", "wing"], *(["ab"[n % 2], f"{n}.5", f"{70 - n}"] for n in range(8))]
    rows = [[row[column] for column in order] for row in rows]
    for column in range(len(order)):
        for count in (1, 2):
            holed = [
                [mark if 0 < n <= count and place == column else cell for place, cell in enumerate(row)]
                for n, row in enumerate(rows)
            ]
            table = read_table(text="\n".join(map(separator.join, holed)))
            assert [each.name for each in table.columns] == rows[0]
            assert len(table.columns[0].values) == 8

"""Seeded random tables survive being written in any dialect, and no text makes the reader crash."""

import csv
import io

import numpy as np
import pytest

from kde_core import read_table
from kde_core.reading.layouts import LAYOUTS
from kde_core.reading.text import parser
from tests.fuzzing import share_accepted

PIECES = [
    *("1", "0", "25", "1.5", "-3", "1,5", "1,234", "1e5", "1e999", "NA", "inf", "2024-01-05", "12:30", "31/02/2024"),
    *("a", "trial", "time", "id", "count", "onset", "Total", "g", "é", "−", "\xa0", "\0", "_", '"', "#", "%", ":", "="),
    *("[", "]", "[1]", "[[1]]", "[,1]", "[1,]", "c(", ")", "> ", "$a", "Column 1", "1.0e+03 *", "|", "---"),
    *(
        "-999",
        "2019",
        "2020",
        "0,0,1,0,0,0,0,0",
        "00100000",
        "spike",
        "unit1",
        "a,b\n",
        "1,2\n",
        "(ms)",
        "1e308",
        "\n\n",
    ),
    *(" ", ",", ";", "\t", "\n", "\n", "1", "2.5") * 4,
]
SOUND = [
    "trial,condition,onset,spike\n1,a,5,5.1\n1,a,5,5.4\n2,b,10,10.3\n4,a,15,15.2\n",
    "spike,onset,label\n0.4,1,a\n1.1,3,b\n1.3,5,a\n3.2,,\n",
    "Title\nname,2019,2020\na,1.5,2\nb,3,4.5\nc,2,1\nd,6.5,7.5\n\nkey,v\nx,1\ny,2\n",
    "0,0,1,0,0,0,0,1,0,0\n0,1,0,0,0,0,0,0,NaN,NaN\n1,0,0,0,0,0,0,0,0,0\n",
    "# times (ms)\n10 35 62\n\n14 48\n9 31 77 80\n",
    "trial,time,spikes\n1,0,0\n1,0.1,2\n1,0.2,1\n2,0,0\n2,0.1,0\n2,0.2,0\n",
    "day,at\n2024-01-05,12:30\n2024-02-07,13:45\n2024-02-09,08:05\n",
]
TRIAL_OPTIONS = [
    *[{}] * 4,
    *({"onsets": [1]}, {"onsets": [1, 2, 9], "window": (-1, 2)}, {"onsets": "2"}, {"onsets": "b"}, {"period": 2}),
    *({"trial": 1}, {"group": 2}, {"column": [1, 2]}, {"trial_count": 9}, {"recording": (1, 4)}, {"start": -3}),
]


def damaged_text(rng):
    """Random pieces, or a sound file in which a few places are cut out or replaced by such pieces."""
    pieces = [PIECES[index] for index in rng.integers(len(PIECES), size=rng.integers(1, 25))]
    if rng.random() < 0.5:
        return "".join(pieces)
    text = SOUND[rng.integers(len(SOUND))]
    for piece in pieces[: rng.integers(5)]:
        at = rng.integers(len(text) + 1)
        text = text[:at] + piece + text[at + rng.integers(8) :]
    return text


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(parser, "BLOCK", 97)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(60))
def test_a_written_table_reads_back_with_every_gap_accounted_for(seed):
    rng = np.random.default_rng(seed)
    delimiter, mark = [(",", "."), (";", ","), ("\t", "."), ("\t", ","), (";", "."), (" ", "."), (",", ",")][seed % 7]
    count, width = rng.integers(12, 90), rng.integers(1, 5)
    numbers = (rng.normal(size=(count, width)) * 10.0 ** rng.integers(0, 6, width)).round(rng.choice([1, 2, 5]))
    numbers[rng.random(numbers.shape) < 0.05] = np.nan
    labels = rng.choice(["north", "south 2", 'a "b"', "x,y;z"], count).tolist()
    titles = [["# made on 3 May 2024"], ["Survey 12"], []][: rng.integers(4)]
    missing = "NA" if delimiter == " " else rng.choice(["", "NA", "n/a", "#N/A"])
    quoting = csv.QUOTE_ALL if seed % 5 == 0 else csv.QUOTE_MINIMAL
    ending = rng.choice(["\n", "\r\n"])
    stream = io.StringIO("".join("".join(title) + ending for title in titles), newline="")
    stream.seek(0, io.SEEK_END)
    writer = csv.writer(stream, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerow(["site", *(f"v{index}" for index in range(width))])
    for label, row in zip(labels, numbers.tolist(), strict=True):
        writer.writerow([label, *(missing if np.isnan(value) else repr(value).replace(".", mark) for value in row)])
    table = read_table(stream.getvalue().encode())
    assert table["site"].tolist() == labels
    for index, column in enumerate(numbers.T):
        np.testing.assert_array_equal(table[f"v{index}"], column)
        lines = [line for omission in table.left_out if omission.column == f"v{index}" for line in omission.lines]
        assert lines == (np.flatnonzero(np.isnan(column)) + len(titles) + 2).tolist()


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(30))
def test_written_trials_read_back(seed):
    rng = np.random.default_rng(seed)
    trials = [np.sort(rng.uniform(-1, 3, size)).round(4).tolist() for size in [*rng.integers(0, 9, 12), 3]]
    text = "".join([" ", ",", "\t", ", ", ";"][seed % 5].join(map(repr, trial)) + "\n" for trial in trials)
    table = read_table(text=text)
    assert [trial.tolist() for trial in table.trials().conditions["time"]] == trials
    assert table.view == "rate"


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(30))
def test_a_wrapped_sample_reads_back_exactly(seed):
    rng = np.random.default_rng(seed)
    sample, width = rng.standard_cauchy(rng.integers(30, 200)).tolist(), rng.integers(1, 14)
    separator = [" ", ",", "\t", ", ", ";", "   "][seed % 6]
    text = "\n".join(separator.join(map(repr, sample[at : at + width])) for at in range(0, len(sample), width))
    assert read_table(text=text).samples().values["value"].tolist() == sample


def damaged_table(rng):
    layout = [*LAYOUTS, *[None] * 14][rng.integers(len(LAYOUTS) + 14)]
    table = read_table([("a", damaged_text(rng)), ("b", damaged_text(rng))][: 1 + (rng.random() < 0.2)], layout=layout)
    assert table.summary and table.preview() and table.view and table.choices
    return table


def check_samples(rng):
    assert all(np.isfinite(sample).all() for sample in damaged_table(rng).samples().values.values())


def check_rows(rng):
    assert np.isfinite(damaged_table(rng).rows().points).all()


def check_trials(rng):
    found = damaged_table(rng).trials(**TRIAL_OPTIONS[rng.integers(len(TRIAL_OPTIONS))])
    assert all(np.isfinite(trial).all() for trials in found.conditions.values() for trial in trials)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("first", range(0, 1200, 300))
@pytest.mark.parametrize("check", [check_samples, check_rows, check_trials])
def test_any_text_gives_finite_values_or_an_input_error(check, first):
    assert share_accepted(lambda seed: check(np.random.default_rng(seed)), range(first, first + 300)) > 0.25

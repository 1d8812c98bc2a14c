"""Tallies whose counts have no telling name, and times that are written in parts or without a colon."""

import numpy as np
import pytest

from kde_core import read_table
from kde_core.notes import Question

RANDOM = np.random.default_rng(0)
HOURS, MINUTES, SECONDS = (RANDOM.integers(0, most, 60) for most in (24, 60, 60))


def table_of(header, *columns, **options):
    return read_table(
        text="\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]), **options
    )


def questions(result):
    return [note for note in result.notes if isinstance(note, Question)]


@pytest.mark.parametrize(
    ("header", "columns", "seconds"),
    [
        ("Hour,Min,Sec", (HOURS, MINUTES, SECONDS), 3600 * HOURS + 60 * MINUTES + SECONDS),
        ("start_hour,start_minute", (HOURS, MINUTES), 3600 * HOURS + 60 * MINUTES),
        ("day,hour,minute", (SECONDS % 28 + 1, HOURS, MINUTES), 3600 * HOURS + 60 * MINUTES),
        ("minutes,seconds", (MINUTES, SECONDS), 60 * MINUTES + SECONDS),
        ("time", (100 * HOURS + MINUTES,), 3600 * HOURS + 60 * MINUTES),
    ],
)
def test_the_parts_of_a_time_are_one_value(header, columns, seconds):
    samples = table_of(header, *columns).samples()
    assert [values.tolist() for values in samples.values.values()] == [seconds.tolist()]
    assert samples.origin == ("start" if header.startswith("minutes") else "midnight")


def test_other_whole_times_stay_numbers():
    times = RANDOM.integers(0, 2400, 60)
    assert table_of("time", times).samples().values["time"].tolist() == times.tolist()


def test_short_times_are_asked_about_and_those_of_a_whole_day_are_not():
    assert questions(table_of("time", [f"{h % 12:02d}:{m:02d}" for h, m in zip(HOURS, MINUTES, strict=True)]).samples())
    assert not questions(table_of("time", [f"{h:02d}:{m:02d}" for h, m in zip(HOURS, MINUTES, strict=True)]).samples())


def test_counts_of_size_classes_are_asked_about_also_by_site():
    sizes, trees = np.tile(np.arange(10, 50, 2), 2), RANDOM.integers(1, 200, 40)
    table = table_of("site,diameter,trees", np.repeat(["a", "b"], 20), sizes, trees)
    (question,) = questions(table.samples())
    counted = table.samples(**question.answers["Yes, they are counts"])
    assert (counted.values["b"].tolist(), counted.counts["b"].tolist()) == (sizes[20:].tolist(), trees[20:].tolist())
    assert not questions(counted)


def test_a_first_line_that_counts_the_levels_is_asked_about():
    assert questions(read_table(text="arm,1,2,3,4,5\nc,5,12,40,30,13\nt,20,35,25,12,8"))


def test_three_decimals_throughout_hold_nothing_back():
    assert not questions(read_table(text="5.625\n9.897\n13.776")) and questions(read_table(text="5.625\n980\n13.776"))


def test_columns_are_groups_if_the_layout_is_given():
    assert list(table_of("a1,girth", HOURS + 0.5, HOURS * 30.5, layout="groups").samples().values) == ["a1", "girth"]

"""Text as people type, save and copy it gives the numbers that they meant."""

import numpy as np
import pytest

from kde_core import InputError, read_table


def values(text, **options):
    return np.concatenate(list(read_table(text=text, **options).samples().values.values())).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2 30.25",
        "1.5,-2,30.25",
        "1.5, -2,\n30.25,\n",
        "1.5;-2;30.25",
        "1.5\t-2\t30.25",
        "1.5,-2 30.25;",
        "\ufeff1.5\r\n-2\r\n30.25\r\n",
        "1.5\r-2\r30.25",
        "1,5;-2;30,25",
        "mass\n1,5\n-2\n30,25",
        "1.5\n−2\n30.25",
        "1.5\n–2\n３０.２５",
        "1.5\n(2)\n3.025E+1",
        "1.5 g\n-2 g\n30.25 g",
        '"1.5"\n"-2"\n"30.25"',
        "Reaction time (ms)\n 1.5 \n-2\n30.25\n\n\n",
        "Run 7, 2024\n# n = 3\nvalue\n1.5\n-2 # odd\n% 99\n30.25",
        "Exported,2024-01-05\nRows,3\n\nname,v\na,1.5\nb,-2\nc,30.25\nTotal,29.75",
        "sep=;\nname;v\n;g\na;1,5\nb;-2\nc;30,25\n;;",
        "Survey of 3 May\nsite 1;mass 2\na;1,5\nb;-2\nc;30,25",
        "```\n1.5\n-2\n30.25\n```",
        "| name | v |\n|---|---|\n| a | 1.5 |\n| b | -2 |\n| c | 30.25 |",
        '"","v"\n"1",1.5\n"2",-2\n"3",30.25',
        "v\n7 1.5\n8 -2\n12 30.25",
        ",0\n0,1.5\n1,-2\n2,30.25",
        "Unnamed: 0,v\n5,1.5\n3,-2\n9,30.25",
        "sample_id,v\n105,1.5\n203,-2\n309,30.25",
        "0     1.50\n1    -2.00\n2    30.25\nName: v, dtype: float64",
        "> x\n[1]  1.50 -2.00\n[3] 30.25",
        "x <- c(1.5, -2,\n  30.25)",
        "# A tibble: 3 × 1\n  v\n  <dbl>\n1 1.5\n2 -2\n3 30.25",
        ">>> x\narray([ 1.5 , -2.  ,\n       30.25], dtype=float32)",
        "Out[3]: [np.float64(1.5), np.float64(-2.0), np.float64(30.25)]",
        "[ 1.5  -2.   30.25]",
        "x =\n\n  1.0e+02 *\n\n  Columns 1 through 2\n\n  0.0150  -0.0200\n\n  Column 3\n\n  0.3025\n",
        "x = [1.5 -2 30.25];",
    ],
)
def test_one_sample_however_written(text):
    assert values(text) == pytest.approx([1.5, -2, 30.25], rel=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        "1,234.5\n12\n2,000,000",
        "v\n1.234,5\n12\n2.000.000",
        "1\xa0234,5\n12\n2\u202f000\u202f000",
        "1 234,5\n12\n2 000 000",
        "1'234.5\n12\n2'000'000",
        'name,v\na,"1,234.5"\nb,12\nc,"2,000,000"',
    ],
)
def test_thousands_separators(text):
    assert values(text) == [1234.5, 12, 2e6]


@pytest.mark.parametrize(
    ("text", "first", "other"),
    [
        ("1,5", [1.5], [1, 5]),
        ("1,5 2,5", [1.5, 2.5], [1, 5, 2, 5]),
        ("1.234\n2.500", [1.234, 2.5], [1234, 2500]),
        ("1,234\n2,500", [1234, 2500], [1.234, 2.5]),
        ("01/02/2024\n03/02/2024", [0, 2], [0, 60]),
        ("0\n1.5\n2.5\n3.5\n4.5\n5.5\n6.5", [0, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5], [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]),
    ],
)
def test_a_second_plausible_reading_is_named_and_its_remedy_gives_it(text, first, other):
    assert values(text) == first
    assert other in [values(text, **note.remedy) for note in read_table(text=text).notes]


@pytest.mark.parametrize(
    "text", ["x,y\n1,5\n2,7", "1,05\n2,5", "0.123\n1.234", "time (min),wait (min)\n3.600,79\n1.800,54"]
)
def test_evidence_settles_the_reading_without_a_note(text):
    assert read_table(text=text).notes == ()


def test_a_comma_far_below_the_top_still_decides_the_decimal_mark():
    assert values("7\n" * 5000 + "2,5\n")[-2:] == [7, 2.5]


def test_a_stray_decimal_comma_is_not_read_as_two_values():
    table = read_table("1.5\n2,5\n3.5\n4.5")
    assert table.samples().values["value"].tolist() == [1.5, 3.5, 4.5]
    assert table.left_out[0].lines.tolist() == [2]


def test_every_cell_left_out_has_its_line_and_reason():
    table = read_table("Title\nv\nNA\n1\n\n2\ninf\n#DIV/0!\n~0.5\n1_2\n# end")
    assert table["v"][np.isfinite(table["v"])].tolist() == [1, 2]
    assert {omission.reason: omission.lines.tolist() for omission in table.left_out} == {
        "title or comment": [1, 11],
        "blank": [5],
        "empty or NA": [3, 8],
        "not a number: “~0.5”, “1_2”": [9, 10],
        "infinite": [7],
    }
    assert set(map(str, table.left_out)) <= set(table.samples().notes)


def test_a_value_in_another_unit_is_left_out():
    samples = read_table("12 g\n13 g\n2 kg\n14 g").samples()
    assert (samples.values["value"].tolist(), samples.unit) == ([12, 13, 14], "g")
    assert "line 3" in samples.notes[0]


def test_a_row_with_too_many_cells_is_not_shifted_into_the_columns():
    table = read_table("a,b\n1.5,2\n3,4,5\n6,7\n8,9")
    assert table["b"].tolist() == [2, 7, 9]
    assert table.left_out[0].lines.tolist() == [3]


def test_line_numbers_follow_quoted_line_breaks_and_skipped_lines():
    table = read_table('9,9\nname,v\n"two\nlines",1.5\nb,NA\nc,2', skip=1)
    assert table["name"].tolist() == ["two lines", "b", "c"]
    assert [omission.lines.tolist() for omission in table.left_out] == [[1], [5]]


@pytest.mark.parametrize(
    ("text", "expected", "unit"),
    [
        ("2024-02-28\n2024-03-01", [0, 2], "days"),
        ("28.02.2024\n01.03.2024", [0, 2], "days"),
        ("2/28/2024\n3/1/2024", [0, 2], "days"),
        ("28 Feb 2024\n1 Mar 2024", [0, 2], "days"),
        ("Feb 28, 2024\nMar 1, 2024", [0, 2], "days"),
        ("2024-03-10 00:00:10+09:00\n2024-03-10T03:00:00.5+10:00", [10, 7200.5], "s"),
        ("00:01:30.5\n1:00:00 PM", [90.5, 46800], "s"),
    ],
)
def test_dates_and_clock_times(text, expected, unit):
    samples = read_table(text=text).samples()
    assert (samples.values["value"].tolist(), samples.unit) == (expected, unit)


def test_wide_console_matrices_keep_their_rows():
    r = "     [,1] [,2]\n[1,]  1.5  200\n[2,]  2.5  300\n     [,3]\n[1,]   -7\n[2,]   -8"
    matlab = "  Columns 1 through 2\n\n 1.5 200\n 2.5 300\n\n  Column 3\n\n -7\n -8"
    numpy = "array([[  1.5, 200. ,\n  -7. ],\n [  2.5, 300. ,  -8. ]])"
    for text in (r, matlab, numpy):
        assert read_table(text=text).rows().points.tolist() == [[1.5, 200, -7], [2.5, 300, -8]]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "no numbers"),
        ("a,b\n", {}, "no rows of numbers"),
        ("red\ngreen", {}, "only text"),
        (np.array2string(np.arange(5000.0)), {}, "only part of the data"),
        ('a,b\n"x,2\n3,4', {}, "line 2 is never closed"),
        ("1 2", {"layout": "wide"}, "layout must be one of"),
        ("1 2", {"skip": -1}, "skip must be"),
    ],
)
def test_bad_text_names_its_cause(text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(text=text, **options)


def test_a_later_line_settles_what_looks_like_thousands():
    table = read_table("1,234\n" * 200 + "0,567\n")
    assert table["value"][[0, -1]].tolist() == [1.234, 0.567]
    assert table.left_out == ()

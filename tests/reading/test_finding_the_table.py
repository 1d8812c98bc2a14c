"""What lies around a table is never data, columns are chosen by content, and each clean-up can be switched off."""

import numpy as np
import pytest

from kde_core import InputError, read_table
from kde_core.reading.options import KEEPABLE

LOG = "depth,salt,oxygen\n1.5,33.1,210\n2.5,33.4,190\n4.5,34.0,175\n8.5,34.2,160\n"


def samples(text, **options):
    return {name: values.tolist() for name, values in read_table(text=text, **options).samples().values.items()}


def cautions(text, **options):
    return [note for note in read_table(text=text, **options).samples().notes if note.weight == "caution"]


@pytest.mark.parametrize(
    "above", ["", "Cruise: 7.5\nleg,days\n1,12\n2,30\n", 'Probe,"9.1\t",\n,,\n', "#2. Second cast\n"]
)
@pytest.mark.parametrize(
    "below",
    [
        "",
        "\ndepth: in metres, from 0\nsalt: psu (0 = fresh, 35 = sea)\n",
        ",,\nMade on board in May,,\n",
        "\ncrew,age\nAl,31\nBo,45\n",
        "\n9,8,7,6,5\n1,2,3,4,5\n",
        "Calibrated,2,times,in,2021\n",
    ],
)
def test_text_and_smaller_tables_around_a_table_are_left_out(above, below):
    table = read_table(text=above + LOG + below)
    assert [column.name for column in table.columns] == ["depth", "salt", "oxygen"]
    assert table["depth"].tolist() == [1.5, 2.5, 4.5, 8.5]


def test_another_table_is_named_and_can_be_read():
    text = "crew,age\nAl,31\nBo,45\nCy,28\n\n" + LOG
    (note,) = cautions(text)
    assert samples(text, **note.remedy) == {"age": [31, 45, 28]}
    assert samples(text, **cautions(text, **note.remedy)[0].remedy) == {"depth": [1.5, 2.5, 4.5, 8.5]}


def test_a_footer_with_numbers_does_not_join_spaced_columns():
    text = "Day Rain\n3 41\n7 72\n8 15\n12 56\n\nDivide by 10 for mm.\nExample 40\n"
    assert read_table(text=text)["Rain"].tolist() == [41, 72, 15, 56]


@pytest.mark.parametrize("preamble", ["Summit\n 46.5 7.9 3580 m\n", "6\n", "46.5 7.9\n"])
def test_a_preamble_of_another_shape_is_not_a_row(preamble):
    rows = "".join(f"1999 {day} {day * 1.7 % 1:.2f} {-day / 3:.1f} {700 - day}\n" for day in range(1, 7))
    assert read_table(text=preamble + rows)[5].tolist() == [699, 698, 697, 696, 695, 694]


@pytest.mark.parametrize("last", ["Cy,absent", "Cy,", "Cy,absent\nDi,absent\nEd,3"])
def test_last_rows_without_a_value_stay_in_the_table(last):
    assert "Cy" in read_table(text="name,mark\nAl,7\nBo,5\nFi,9\n" + last)["name"]


def test_a_header_in_a_comment_below_a_title():
    rows = "".join(f"Q{n}/Q{n + 1};{n}.5;{n}0.25;7{n};{n * n};0.{n}\n" for n in range(1, 4))
    assert read_table(text="#3. Third run\n# span;p;q;r;s;t\n" + rows)["q"].tolist() == [10.25, 20.25, 30.25]


@pytest.mark.parametrize("bad", ["circa 2.25", "error"])
def test_one_bad_cell_does_not_make_the_first_row_a_header(bad):
    (values,) = samples(f"{bad}\t2.50\t2.10\n2.71\t2.15\t2.93\n2.05\t2.88\t2.41\n2.66\t2.32\t2.19").values()
    assert len(values) == 11


@pytest.mark.parametrize("above", ["", '"From","A bank",\n\n"As of","2023-02-01",\n\n'])
@pytest.mark.parametrize("years", [[2010, 2011], [1990, 2000, 2005], [2022, 2021, 2020], list(range(1950, 2020))])
def test_years_above_columns_are_names(above, years):
    rows = [
        ["Land, or sea", "Code", *years],
        *([f"Land {n}, north", f"L{n}", *[37 * n + 5] * len(years)] for n in range(4)),
    ]
    table = read_table(text=above + "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows))
    assert table[str(years[-1])].tolist() == [5, 42, 79, 116]


def test_years_in_a_column_are_values():
    assert samples("Al,1990\nBo,1985\nCy,2001\nDi,1977\nEd,1990") == {"column 2": [1990, 1985, 2001, 1977, 1990]}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("rent\n9,500\n1,05,000\n18,000\n1,25,00,000", [9500, 105000, 18000, 12500000]),
        ("Pay, 2021\n31,000\n42,000\n28,000\n55,000", [31000, 42000, 28000, 55000]),
        ("Pay, 2021\n31,100\n42,500\n28,250\n55,900", [31100, 42500, 28250, 55900]),
        ("Pay, net\n31,100\n42,500\n28,250\n55,900", [31100, 42500, 28250, 55900]),
        ("at,cars\n2023-05-01 07:00:00,14\n2023-05-01 08:00:00,52\n2023-05-02 07:00:00,33", [14, 52, 33]),
        ("2023-05-01 07:00:00,14\n2023-05-01 08:00:00,52\n2023-05-02 07:00:00,33", [14, 52, 33]),
        ("0\n" * 27 + "1\n" * 3, [0] * 27 + [1] * 3),
    ],
)
def test_values_are_not_cut_or_joined(text, values):
    assert list(samples(text).values()) == [values]


@pytest.mark.parametrize("code", [-999, -9.99, -7999, 9999, -9999.9, 999.9])
def test_a_code_for_no_value_is_left_out_until_it_is_kept(code):
    text = f"wind\n3.1\n{code}\n4.6\n2.2\n5.0"
    assert samples(text) == {"wind": [3.1, 4.6, 2.2, 5]}
    (note,) = cautions(text)
    assert note.paper
    assert code in samples(text, **note.remedy)["wind"]


@pytest.mark.parametrize("values", [[72, 99, 75, 70], [450, 999, 700], [1.25, 9.99, 2.5], [-99, -40, 30, 80]])
def test_nines_among_their_like_are_values(values):
    assert samples("\n".join(map(str, values))) == {"value": values}


def test_several_codes_for_no_value():
    assert samples("0\n-99.9\n250.5\n-999\n80") == {"value": [0, 250.5, 80]}


def test_a_row_that_sums_the_others_is_named_wherever_it_stands():
    text = "land,area\nA,210.4\nErde,{}\nB,95.1\nC,130.7\nD,64.2"
    assert samples(text.format(500.4)) == {"area": [210.4, 95.1, 130.7, 64.2]}
    assert "sum of the other rows" in cautions(text.format(500.4))[0]
    (nearly,) = cautions(text.format(501.1))
    assert samples(text.format(501.1), **nearly.remedy) == {"area": [210.4, 95.1, 130.7, 64.2]}


def test_a_sum_that_could_be_chance_is_kept():
    values = [*range(10, 100, 10), 450]
    assert samples("\n".join(map(str, values))) == {"value": values}


def test_a_name_that_ends_in_total_is_no_subtotal():
    assert samples("name,code,v\nNorth,N,4.5\nIDA total,IDA,1.5\nSouth,S,8") == {"v": [4.5, 1.5, 8]}


@pytest.mark.parametrize(
    "keys",
    [
        [2011, 2014, 2011, 2012, 2013, 2013, 2014, 2012, 2011, 2012],
        [22, 23, 0, 1, 2, 3, 4, 5, 6, 7],
        [7] * 10,
        [45000 + step**2 / 8 for step in range(10)],
        [1004, 1011, 1012, 1030, 1047, 1048, 1090, 1102, 1103, 1200],
        [2, 1, 1, 2, 2, 1, 2, 1, 1, 1],
    ],
)
def test_the_default_column_is_chosen_by_content(keys):
    values = np.random.default_rng(0).normal(50, 9, 10).round(1).tolist()
    text = "anahtar,boy\n" + "".join(f"{key},{value}\n" for key, value in zip(keys, values, strict=True))
    assert read_table(text=text).samples(group=False).values["boy"].tolist() == values


def test_a_name_that_ends_in_no_is_not_an_id():
    assert list(samples("smoked_ill_yes,smoked_ill_no\n126,100\n908,688\n413,747")) == [
        "smoked_ill_yes",
        "smoked_ill_no",
    ]


def test_the_class_is_the_column_that_some_rows_lack_and_codes_are_features():
    rows = [
        f"{'fm'[n % 3 % 2]},{n * 1.3 % 7:.1f},{n % 2},{(5, 10)[n % 4 // 2]},{'ja' if n % 2 else 'nein'}"
        for n in range(12)
    ]
    found = read_table(text="\n".join(["sex,stunden,kurs,dose,bestanden", *rows, "f,2.5,1,5,"])).rows()
    assert (found.label, found.names) == ("bestanden", ("stunden", "kurs", "dose"))


DROPPED = {
    "surroundings": LOG + "\nSee 2,3 and 4\n",
    "prose": "1.5 2.5 3\nthe next 2 are late\n0.5 4",
    "repeated-header": "a,b\n1.5,2\na,b\n3,4",
    "headed-blocks": "a\n" + "1.5\n2.5\n" * 3 + "b\n" + "3.5\n4\n" * 3,
    "margin": "a,b\n1.5,2,,mean,3\n3,4\n5,6",
    "long-rows": "a,b\n1.5,2\n3,4\n1.5,6,7\n7,8\n2,2",
    "totals": "k,v\na,1.5\nb,2\nc,4\nTotal,7.5",
    "missing-codes": "1.5\n-999\n2.5",
    "merged-labels": "site,v\nA,1.1\n,1.2\n,1.3\nB,2.1\n,2.2\n,2.3",
    "line-numbers": "1,0.1,0.2\n2\n3,0.3,0.5,0.7",
    "zero-padding": "0.1,0.2,0\n0,0,0\n0.3,0.5,0.7",
    "blank-lines": "0.1 0.2\n\n0.3\n\n0.2 0.4 0.5\n",
}


@pytest.mark.parametrize("step", KEEPABLE)
def test_each_clean_up_is_switched_off_from_its_note(step):
    def remedies(**options):
        table = read_table(text=DROPPED[step], **options)
        taken = table.trials() if step in ("line-numbers", "zero-padding", "blank-lines") else table.samples()
        return [
            next(iter(note.answers.values()), note.remedy)
            for note in taken.notes
            if note.paper or step in ("repeated-header", "headed-blocks")
        ]

    assert {"keep": [step]} in remedies()
    assert not any(step in remedy.get("keep", ()) for remedy in remedies(keep=[step]))


def test_many_lost_cells_are_a_caution_and_a_few_a_remark():
    assert cautions("v\n" + "1.5\n2.5\nlost\n" * 5)
    assert not cautions("v\n" + "1.5\n2.5\n" * 20 + "NA")


@pytest.mark.parametrize("keywords", [{"column": "nothing"}, {"weights": "w"}, {"counts": "n"}, {"group": "g"}])
def test_names_that_a_layout_cannot_use_are_refused(keywords):
    with pytest.raises(InputError, match=next(iter(keywords.values()))):
        read_table(text="Left: 3 5 9 4\nRight: 6 1 8 7").samples(**keywords)


@pytest.mark.parametrize("options", [{"sheet": "data"}, {"keep": ["all"]}, {"omit": [9]}, {"per_file": {"b": {}}}])
def test_options_without_a_meaning_are_refused(options):
    with pytest.raises(InputError):
        read_table(text="1.5\n2.5", **options)


def test_dates_and_clock_times_keep_their_origin_and_are_previewed_as_written():
    table = read_table(text="day,at\n3 Feb 2022,1:05 PM\n9 Feb 2022,7:30 AM")
    assert table.preview()[1:] == [["2022-02-03", "13:05:00"], ["2022-02-09", "07:30:00"]]
    found = [table.samples(column=name) for name in ("day", "at")]
    assert [(each.origin, each.unit) for each in found] == [("2022-02-03", "days"), ("midnight", "s")]


def test_a_footer_as_wide_as_the_table_is_no_row():
    rows = "".join(f"2000 {month} {month * 1.5}\n" for month in range(1, 13))
    assert read_table(f"Year Month Temp\n{rows}Source: MET 2023\n")["Temp"].max() == 18
    samples = read_table(f"Year Month Temp\n{rows}Copyright 11 2023\n").samples(column="Temp")
    assert (samples.values["Temp"].max(), samples.notes[0].weight) == (18, "caution")
    assert read_table("age,people\n70,410\n75,300\n80,220\n85+,130\n")["people"][-1] == 130


@pytest.mark.parametrize("prices", [[9.99, 4.99, 99.99, 2.49, 12.5, 7.25], [49, 199, 999, 149, 120]])
def test_a_price_in_nines_is_no_code(prices):
    assert read_table("\n".join(map(str, ["price", *prices])))["price"].tolist() == prices

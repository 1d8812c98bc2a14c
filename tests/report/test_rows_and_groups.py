"""The row filter and groups from two columns: in every view, and in links, methods and generated code."""

import csv
import operator

import numpy as np
import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.reading.cells.where import Clause
from kde_core.report.export import python_code
from kde_core.report.filters import filter_field
from kde_core.views.reporter import Reporter
from tests.report.making import facts, recording_files, report_of

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def survey(seed=0, count=240):
    random = np.random.default_rng(seed)
    choices = {"site": ["north", "south, upper", "Süd"], "diet": ["lean", "rich"], "dose": ["0.5", "1", "2"]}
    rows = [{name: str(random.choice(levels)) for name, levels in choices.items()} for _ in range(count)]
    rows = [{**row, "mass": f"{random.normal(30, 4):.3f}", "tail": f"{random.normal(9, 1):.3f}"} for row in rows]
    return rows, "\n".join(["\t".join(rows[0]), *("\t".join(row.values()) for row in rows)])


ROWS, TEXT = survey()
WHERE = ['site=north,"south, upper"', "mass>=26"]
KEPT = [row for row in ROWS if row["site"] != "Süd" and float(row["mass"]) >= 26]


@pytest.mark.parametrize("seed", range(20))
def test_a_filter_keeps_the_rows_that_plain_python_keeps(seed):
    random = np.random.default_rng(seed)
    rows, text = survey(seed)
    sign, limit = random.choice(list(SIGNS)), rows[0]["tail"]
    name, is_equal = random.choice(["site", "diet", "dose"]), random.random() < 0.5
    level = rows[1][name]
    where = [f"tail {sign} {limit}", str(Clause(name, "=" if is_equal else "!=", (level,)))]
    kept = [row for row in rows if SIGNS[sign](float(row["tail"]), float(limit)) and (row[name] == level) == is_equal]
    (values,) = kc.read_table(text=text).samples(column="mass", where=where).values.values()
    assert values.tolist() == [float(row["mass"]) for row in kept]


@pytest.mark.parametrize("name", ["a=b", 'say "hi"', "x<y", "dose!", "mass (g)"])
@pytest.mark.parametrize("levels", [("A",), ("a,b", 'the "c"'), ("<5", "=")])
def test_any_name_and_level_can_be_written_and_read_again(name, levels):
    assert Clause.of(str(Clause(name, "=", levels))) == Clause(name, "=", levels)


def test_dates_and_numbers_are_compared_by_value_and_blanks_meet_no_clause():
    table = kc.read_table(text="day,dose,mass\n2024-01-30,1.0,3.5\n2024-02-02,2,4.5\n2024-03-01,,5.5\n2024-03-02,1,6.5")

    def kept(where):
        return table.samples(column="mass", where=where).values["mass"].tolist()

    assert (kept("day>=2024-02-01"), kept("dose=1"), kept("dose!=1")) == ([4.5, 5.5, 6.5], [3.5, 6.5], [4.5])


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("site", "is no filter"),
        ("place=north", "place"),
        ("site=east", "No row has “east” in “site”. Choose from “"),
        ("site<3", "holds text"),
        ("mass>heavy", "needs a limit"),
        ("mass>1000", "Widen the filter"),
    ],
)
def test_a_wrong_filter_names_its_cause(where, message):
    with pytest.raises(kc.InputError, match=message):
        report_of(TEXT, where=[where])


def test_two_columns_make_a_group_of_each_combination():
    samples = kc.read_table(text=TEXT).samples(column="mass", group=["diet", "dose"], where=WHERE)
    expected = {}
    for row in KEPT:
        expected.setdefault(f"{row['diet']}: {row['dose']}", []).append(float(row["mass"]))
    assert {name: values.tolist() for name, values in samples.values.items()} == expected


@pytest.mark.native
@pytest.mark.parametrize(
    ("view", "options", "count"),
    [
        ("density", {"column": ["mass"], "group": ["site", "diet"]}, "sum(map(len, data.values.values()))"),
        ("joint", {"x": "mass", "y": "tail", "group": ["site", "diet"]}, "len(rows.points)"),
        ("classify", {"features": ["mass", "tail"], "label": ["site", "diet"]}, "len(rows.points)"),
    ],
)
def test_each_view_of_a_table_carries_them_into_its_methods_and_code(view, options, count, tmp_path):
    (tmp_path / "mice.tsv").write_text(TEXT, encoding="utf-8")
    made = Reporter().report(kc.read_table(tmp_path / "mice.tsv"), view, {**options, "where": WHERE})
    assert f"“mass” at least 26 were used: {len(KEPT)} of 240 rows" in made.methods
    assert "south, upper: rich" in repr(made.results())
    names = {}
    exec(python_code(made, [str(tmp_path / "mice.tsv")]), names)
    assert eval(count, names) == len(KEPT)


def test_a_rate_filters_trials_and_takes_conditions_from_two_columns():
    rows = list(csv.DictReader(EXAMPLES["spikes"].text.splitlines()))
    text = "condition,half,trial,time (s)\n" + "".join(
        f"{row['condition']},{'ab'[int(row['trial']) % 2]},{row['trial']},{row['time (s)']}\n" for row in rows
    )
    made = report_of(text, "rate", group=["condition", "half"], where=["trial<=10"], window=[-0.5, 1])
    series = made.results()["series"]
    assert [each["trials"] for each in series] == [5, 5, 5, 5] and "“trial” at most 10" in made.methods
    assert sum(each["n"] for each in series) == sum(int(row["trial"]) <= 10 for row in rows)


@pytest.mark.parametrize("view", ["rate", "population"])
def test_a_recording_filters_its_units_and_its_trials(view):
    made = Reporter().report(kc.read_table(recording_files()), view, {"where": ["unit=u1", "condition=c1"]})
    assert facts(made)["Trials"] == "30" and "“unit” u1" in made.methods and "“condition” c1" in made.methods


def test_the_form_ticks_the_levels_and_fills_the_ranges_of_a_filter():
    columns = {each["name"]: each for each in filter_field(kc.read_table(text=TEXT).columns, WHERE)}
    assert {level["label"] for level in columns["site"]["levels"] if level["ticked"]} == {"north", "south, upper"}
    assert columns["mass"]["range"] == ["26", ""]


def test_a_bare_date_is_its_whole_day_and_a_decimal_comma_is_a_number():
    table = kc.read_table(text="at;dose;mass\n2024-01-30 09:00;0,5;3\n2024-01-31 18:30;1;4\n2024-02-01 07:15;0,5;7")
    wanted = {"at<=2024-01-31": [3, 4], "at>2024-01-31": [7], "at=2024-01-31": [4], 'dose="0,5"': [3, 7]}
    assert {where: table.samples(column="mass", where=where).values["mass"].tolist() for where in wanted} == wanted
    with pytest.raises(kc.InputError, match="needs a limit"):
        table.samples(where="mass>3,500")


def test_values_below_a_detection_limit_meet_a_clause_that_holds_them_whole():
    table = kc.read_table(text="lead\n0.8\n<0.5\n2.1\n<0.5\n0.6")
    assert table.samples(where="lead<1").censored["lead"].tolist() == [0, -1, -1, 0]
    assert table.samples(where="lead>=0.5").values["lead"].tolist() == [0.8, 2.1, 0.6]
    with pytest.raises(kc.InputError, match="not known on which side"):
        table.samples(where="lead>0.1")


def test_a_level_need_be_in_only_one_of_several_files():
    texts = {"a.csv": "x,1.5\ny,2.5", "b.csv": "z,3.5\ny,4.5", "c.csv": "y,5.5\ny,6.5"}
    table = kc.read_table([(name, f"site,mass\n{text}") for name, text in texts.items()])
    samples = table.samples(where="site=x,z")
    assert {name: values.tolist() for name, values in samples.values.items()} == {"a": [1.5], "b": [3.5]}
    assert "“c.csv”" in samples.notes[0] and table.rows(where="site=x,z").points.tolist() == [[1.5], [3.5]]
    with pytest.raises(kc.InputError, match="No row has “w”"):
        table.samples(where="site=x,w")


@pytest.mark.parametrize(
    ("where", "masses"),
    [("2>3", [3.5, 4.5, 5.5]), ("1=y", [2.5, 3.5, 5.5]), ("site!=x", [2.5, 3.5, 5.5])],
)
def test_a_clause_means_in_several_files_what_it_does_in_one(where, masses):
    table = kc.read_table([("a.csv", "site,mass\nx,1.5\ny,2.5"), ("b.csv", "site,mass\ny,3.5\n,4.5\ny,5.5")])
    assert np.concatenate(list(table.samples(where=where).values.values())).tolist() == masses
    for incomplete in (False, True):
        assert table.rows(where=where, incomplete=incomplete).points.ravel().tolist() == masses


def test_only_a_classifier_takes_a_file_without_the_column_of_a_filter():
    table = kc.read_table([("a.csv", "site,mass\nx,1.5\ny,2.5\nz,2.75"), ("b.csv", "mass\n3.5\n4.5")])
    for take in (table.samples, table.rows):
        with pytest.raises(kc.InputError, match=r"b\.csv: There is no column “site”"):
            take(where="site=x,y")
    assert table.rows(label="site", where="site=x,y", incomplete=True).points.ravel().tolist() == [1.5, 2.5, 3.5, 4.5]


def test_trials_are_counted_before_they_are_chosen():
    table = kc.read_table(text="trial,side,time (s)\n1,L,0.1\n2,R,0.2\n2,R,0.4\n5,L,0.3\n6,R,0.5\n6,R,0.6")

    def sizes(**options):
        (trials,) = table.trials(window=(0, 1), group=False, **options).conditions.values()
        return [len(trial) for trial in trials]

    assert sizes(where="trial<=4") == sizes(where="trial<=4", trial_count=8) == [1, 2, 0, 0]
    assert sizes(where="trial>4", trial_count=8) == [1, 2, 0, 0]
    with pytest.raises(kc.InputError, match="without events have no “side”"):
        sizes(where="side=R", trial_count=8)
    with pytest.raises(kc.InputError, match="Set the window"):
        sizes(where="time>0.2")

"""Subjects, pairs and series in tables: what is proposed and asked, and what is then said, drawn and exported."""

import json
from pathlib import Path

import numpy as np
import pytest

import kde_core as kc
from kde_core.figure import Line, Points
from kde_core.report.export import to_json
from kde_core.views.links import from_link, to_link
from kde_core.views.reporter import Reporter
from tests.core.oracles import R
from tests.evidence.designs import chain
from tests.report.making import facts, figure, layers, long_form, report_of

CASES = Path(__file__).parents[1] / "cases"


def report_of_case(name, **options):
    return Reporter().report(kc.read_table(CASES / name), "density", options)


def table_of(**columns):
    rows = zip(*(np.asarray(each).tolist() for each in columns.values()), strict=True)
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in rows)])


def test_cells_in_mice_are_asked_about_and_are_then_three_against_three():
    asked = report_of_case("cells-in-mice.csv")
    assert [list(question.answers.values()) for question in asked.questions] == [
        [{"subject": "mouse"}, {"subject": False}]
    ]
    assert asked.findings == () and json.loads(to_json(asked))["comparison"] is None
    report = report_of_case("cells-in-mice.csv", subject="mouse")
    comparison = json.loads(to_json(report))["comparison"]
    assert comparison["p_value"] == pytest.approx(0.17, abs=0.05)  # That of the t-test on the mice's means.
    assert (comparison["unit"], comparison["units"]) == ("subject", {"wt": 3, "ko": 3})
    assert (
        report.findings[0].startswith("No difference is established") and "from 3 and 3 subjects" in report.findings[0]
    )
    assert "The unit of evidence was the subject (3 for wt and 3 for ko)" in report.methods
    assert "p < 0.001" in report_of_case("cells-in-mice.csv", subject=False).findings[0]


@pytest.mark.parametrize(
    ("name", "subject"),
    [("before-after-long.csv", "patient"), ("before-after-wide.csv", "patient"), ("before-after-wide.csv", "row")],
)
def test_all_twelve_patients_fall(name, subject):
    assert next(iter(report_of_case(name).questions[0].answers.values())) == {"subject": "patient"}
    report = report_of_case(name, subject=subject)
    assert report.findings[0].startswith(
        "before is higher than after by 4.67 on average (95%: 3.51 to 5.83); p < 0.001"
    )
    (lines,) = (line for line in layers(figure(report), Line) if line.name == "Same subject")
    before, after, _ = lines.x.reshape(-1, 3).T
    assert before.size == 12 and (after < before).all()


def test_the_figure_shows_each_subjects_mean():
    samples = kc.read_table(CASES / "cells-in-mice.csv").samples()
    means = [
        own[samples.subjects[name] == mouse].mean()
        for name, own in samples.values.items()
        for mouse in dict.fromkeys(samples.subjects[name])
    ]
    report = report_of_case("cells-in-mice.csv")
    drawn = [layer.x for layer in layers(figure(report), Points) if layer.name == "Subject's mean"]
    assert report.automatic["arrange"] == "violin" and np.concatenate(drawn) == pytest.approx(means)


def test_three_paired_replicates_as_published(shared_data):
    table = kc.read_table(shared_data / "superplot_speed.csv")
    (question,) = Reporter().report(table, "density", {}).questions
    report = Reporter().report(table, "density", question.answers["Yes, they are paired"])
    assert not report.questions and "from 3 pairs" in report.findings[0]
    assert report.results()["comparison"]["p_value"] == pytest.approx(0.015, abs=0.005)


def test_the_kaplan_meier_median_and_every_limit_are_shown(shared_data):
    report = Reporter().report(kc.read_table(shared_data / "ShePyrene_text.csv"), "density", {})
    assert facts(report)["Kaplan-Meier median"] == "98 (quartiles 63 and 133)"


def test_every_limit_is_named_and_marked():
    cells = [*R(0).lognormal(1, 1, 80).round(2), "<0.1", "<1", "<1", "<2.5", "<6"]
    report = report_of("lead\n" + "\n".join(map(str, cells)))
    assert any("(0.1, 1, 2.5 and 6)" in note for note in report.notes)
    (marks,) = (layer for layer in layers(figure(report), Points) if layer.name == "Detection limit")
    assert marks.x == pytest.approx([1, 2.5, 6], abs=0.2)


def test_numbers_that_start_again_in_each_group_may_be_other_animals():
    mice = np.tile(np.arange(1, 5).repeat(10), 2)
    text = table_of(diet=["lean"] * 40 + ["rich"] * 40, mouse=mice, mass=(R(1).normal(25, 2, 80) + mice).round(2))
    (note,) = (note for note in kc.read_table(text).samples().notes if note.answers)
    paired, apart, rows = (report_of(text, **answer).results()["comparison"] for answer in note.answers.values())
    assert [(each["unit"], each["pairs"][0]["paired"]) for each in (paired, apart, rows)] == [
        ("subject", 4),
        ("subject", 0),
        ("value", 0),
    ]


@pytest.mark.parametrize(
    ("name", "labels"),
    [("tank", [f"t{n}" for n in range(8)]), ("fish_id", range(11, 19)), ("tree", [3, 9, 20, 21, 40, 47, 55, 90])],
)
def test_labels_within_groups_look_like_subjects_whatever_their_name(name, labels):
    columns = {"size": R(2).normal(size=48).round(3), "treatment": ["a"] * 24 + ["b"] * 24, name: np.repeat(labels, 6)}
    assert kc.read_table(table_of(**columns)).samples().options["subject"] == name


def test_labels_that_recur_equally_often_in_every_group_look_like_subjects():
    def proposed(count):
        columns = {"score": R(2).normal(size=9 * count).round(3), "machine": np.repeat([*"abc"], 3 * count)}
        text = table_of(**columns, worker=np.tile(np.arange(1, count + 1).repeat(3), 3))
        return kc.read_table(text).samples(column="score", group="machine").options["subject"]

    assert proposed(6) == "worker" and not proposed(3)


def test_two_doubts_are_asked_about_if_they_matter_only_together():
    """The yields of five barleys at each of six farms in two years (Immer and others 1934), rounded."""
    first = [81, 105, 120, 110, 98, 147, 142, 151, 192, 146, 82, 77, 78, 131, 90]
    first += [120, 121, 124, 141, 125, 99, 89, 69, 89, 104, 87, 77, 79, 102, 96]
    second = [81, 82, 80, 87, 84, 100, 116, 112, 148, 108, 103, 105, 117, 140, 130]
    second += [99, 62, 96, 126, 76, 66, 50, 97, 62, 80, 68, 67, 67, 92, 94]
    text = table_of(Y1=first, Y2=second)
    assert not report_of(text, column=["Y1", "Y2"]).findings
    (pair,) = report_of(text, column=["Y1", "Y2"], subject="row", serial=False).results()["comparison"]["pairs"]
    assert pair["shift_interval"] == pytest.approx([6.1, 25.7], abs=0.2)  # As the paired t-test gives.


def test_ordinary_tables_have_no_subjects_and_are_no_series():
    from kde_core.examples import EXAMPLES

    size = R(3).normal(size=200)
    texts = [
        *(EXAMPLES[name].text for name in ("penguins", "iris", "faithful")),
        table_of(size=np.sort(size)),
        table_of(mass=np.sort(size) + R(4).normal(0, 0.3, 200), length=np.sort(size)),
        table_of(patient=np.arange(200), group=["a", "b"] * 100, size=size),
    ]
    for text in texts:
        samples = kc.read_table(text=text).samples()
        assert (samples.subjects, samples.serial, [note for note in samples.notes if note.answers]) == (None, False, [])


def test_columns_of_equal_length_are_asked_about_only_if_pairing_matters():
    level = R(5).normal(50, 10, 9)
    close = report_of(table_of(control=level.round(1), treated=(level + R(6).normal(2, 1, 9)).round(1)))
    assert [{"subject": "row"} in question.answers.values() for question in close.questions] == [True]
    far = report_of(table_of(control=level.round(1), treated=R(7).normal(75, 10, 9).round(1)))
    assert not far.questions and far.findings[0].startswith("treated is higher than control by")


def test_files_of_equal_length_may_be_paired_by_row():
    level = R(8).normal(50, 10, 10)
    files = [
        (name, table_of(mass=values.round(2)).encode())
        for name, values in (("a.csv", level), ("b.csv", level + R(9).normal(2, 1, 10)))
    ]
    table = kc.read_table(files)
    (question,) = Reporter().report(table, "density", {}).questions
    assert "from 10 pairs" in Reporter().report(table, "density", question.remedy).findings[0]


@pytest.mark.native
def test_two_chains_are_not_said_to_differ_unasked():
    reports = [
        report_of(long_form({name: chain(R([seed, place]), 1000, 0.9) for place, name in enumerate("ab")}))
        for seed in range(30)
    ]
    assert sum(bool(report.questions) for report in reports) > 15
    assert sum("is established" not in report.findings[0] for report in reports if report.findings) <= 4


def test_a_declared_series_is_named_in_the_methods_and_the_code():
    report = report_of(long_form({"a": chain(R(0), 900, 0.8), "b": chain(R(1), 900, 0.8)}), serial=True, band=True)
    assert (
        "unit of evidence was the block of consecutive values" in report.methods and "across blocks" in report.methods
    )
    assert "serial=True" in report.code() and not report.questions


def test_the_code_gives_the_same_comparison():
    report, scope = report_of_case("before-after-long.csv", subject="patient"), {"kc": kc}
    scope["table"] = kc.read_table(CASES / "before-after-long.csv")
    exec(report.code(), scope)
    assert scope["comparison"].p_value == report.results()["comparison"]["p_value"]


def test_links_keep_the_design_but_no_name():
    options = {"subject": "row", "serial": False}
    assert from_link(to_link("density", options))["options"] == options
    assert "mouse" not in to_link("density", {"subject": "mouse"}, names={"column:2": "mouse"})


def test_sentences_say_how_groups_differ():
    usual = R(10).normal(size=300)
    (spread,) = report_of(long_form({"a": usual, "b": 2 * np.r_[(half := R(12).normal(size=150)), -half]})).findings
    assert spread.startswith("b is more spread out than a, with no established difference in position: a less b is")
    (constant,) = report_of(long_form({"a": 3 + usual, "b": np.zeros(8)})).findings
    assert constant.startswith("a is higher than b by 2.")


def test_a_lone_sample_leads_with_its_own_numbers():
    report = report_of("1 1.5 2 2.5 3 8 9 10 10.5", quantiles=[0.025, 0.975])
    assert facts(report)["Median"] == "3 (quartiles 2 and 9)"
    assert report.sheet("quantiles").columns[1] == pytest.approx([1.1, 10.4])
    assert json.loads(to_json(report))["series"][0]["summary"] == {"n": 9, "median": 3, "quartiles": [2, 9]}

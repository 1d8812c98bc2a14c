"""What a report claims while a question is open, and what the form shows of the reader's guesses."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.views.links import from_link
from kde_core.views.reporter import Reporter
from tests.report.making import column, form_of, report_of

LINES = "110 350 620\n140 480\n90 310 770 800\n"


def heights(report):
    return report.results()["series"][0]["y"]


@pytest.mark.parametrize(("unit", "label", "factor"), [("ms", "events/s", 1e3), ("years", "events/year", 1)])
def test_rates_are_per_unit_of_time_until_the_unit_is_known(unit, label, factor):
    open_question, answered = report_of(LINES, "rate"), report_of(LINES, "rate", unit=unit)
    assert open_question.automatic["y_label"] == "Rate (events per unit of time)"
    assert answered.automatic["y_label"] == f"Rate ({label})"
    np.testing.assert_allclose(heights(answered), factor * heights(open_question))


def test_an_unknown_trial_count_shows_on_the_axis_until_it_is_answered():
    text = "trial,condition,time (s)\n1,a,.1\n2,b,.2\n5,a,.3\n8,b,.4"
    report = report_of(text, "rate")
    assert report.automatic["y_label"] == "Rate (events/s, listed trials only)"
    (question,) = (note for note in report.notes if note.answers)
    listed, full = (report_of(text, "rate", **answer) for answer in question.answers.values())
    assert full.automatic["y_label"] == listed.automatic["y_label"] == "Rate (events/s)"
    assert (full.automatic["trial_count"], listed.automatic["trial_count"]) == ([4, 4], [2, 2])


def test_a_steady_rate_stays_steady_past_the_end_of_the_recording():
    text = column(np.arange(0.1, 20, 0.2), "time (s)")
    report = report_of(text, "rate", onsets=[3, 18], window=[0, 5], bandwidth=0.4)
    np.testing.assert_allclose(heights(report), 5, rtol=0.01)
    assert "end at 20" in report.methods


def test_a_version_1_link_keeps_its_rates_per_second():
    options = from_link("#v=1&view=rate&unit=min&window=%5B0.0,1000.0%5D&bandwidth=50.0&skip=0")["options"]
    (series,) = report_of(LINES, "rate", **options).results()["series"]
    assert np.trapezoid(series["y"], 60 * series["x"]) == pytest.approx(3, rel=1e-3)


@pytest.mark.parametrize(
    ("text", "view", "name", "used"),
    [
        ("value,count\n1.5,10\n2.5,30\n4,5", "density", "counts", "count"),
        ("spike,onset\n1.2,1\n3.3,3\n3.5,", "rate", "onset_column", "onset"),
    ],
)
def test_the_form_shows_a_guessed_column_and_none_turns_it_off(text, view, name, used):
    table = kc.read_table(text=text)
    (field,) = (each for each in form_of(view, table, {}, Reporter().report(table, view, {})) if each["name"] == name)
    assert (field["automatic"], [choice["label"] for choice in field["choices"][:2]]) == (used, ["Automatic", "None"])
    assert Reporter().report(table, view, {name: False}).automatic[name] is False

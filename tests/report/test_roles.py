"""Tables that invite a wrong reading give the right one or a question, and no finding until that is answered.

The files in tests/cases are made up. The expected values are counted from them with the csv module.
"""

import csv
import json
import shlex
import shutil
from collections import Counter
from pathlib import Path
from string import ascii_letters

import numpy as np
import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.views.reporter import Reporter
from tests.report.making import NORMAL, column, facts, report_of

CASES = Path(__file__).parents[1] / "cases"
UNNAMED_STIMULUS = (CASES / "numeric-condition.csv").read_text().replace("intensity", "knob")


def rows_of(name):
    return list(csv.DictReader((CASES / name).read_text().splitlines()))


def report(names, view="density", **options):
    return Reporter().report(kc.read_table([CASES / name for name in names.split()]), view, options)


def answers(made, about=""):
    (question,) = [each for each in made.questions if each.stakes != "labels" and about in each]
    return question.answers


def sizes(made):
    return {series["name"]: series["n"] for series in made.results()["series"]}


def test_nitrogen_is_not_taken_for_counts():
    asking = report("column-named-n.csv")
    assert (sizes(asking), asking.findings, asking.results()["comparison"]) == ({"upper": 25, "lower": 25}, (), None)
    answered = report("column-named-n.csv", **answers(asking)["No, each row is one value"])
    assert not answered.questions and answered.results()["comparison"]["p_value"] > 0.3
    counted = report("column-named-n.csv", **answers(asking)["Yes, it counts them"])
    assert sum(sizes(counted).values()) == sum(int(row["N"]) for row in rows_of("column-named-n.csv"))


def test_a_tally_of_people_is_their_ages():
    rows = rows_of("tally-named-people.csv")
    ages = np.repeat([int(row["age"]) for row in rows], [int(row["people"]) for row in rows])
    samples = kc.read_table(CASES / "tally-named-people.csv").samples()
    assert np.array_equal(np.repeat(samples.values["age"], samples.counts["age"].astype(int)), ages)
    assert (sizes(report("tally-named-people.csv")), np.median(ages)) == ({"age": 8439}, 31)


@pytest.mark.parametrize("names", [("people", "age"), ("age", "people", "share")])
def test_a_tally_with_its_columns_turned_or_a_further_one_is_asked_about(names):
    rows = [{**row, "share": f"{int(row['people']) / 8439:.4f}"} for row in rows_of("tally-named-people.csv")]
    made = report_of("\n".join([",".join(names), *(",".join(row[name] for name in names) for row in rows)]))
    assert (sizes(made), len(made.questions), made.findings) == ({"age": 8439}, 1, ())


def test_counts_by_group_are_shares_that_differ_once_that_is_confirmed():
    asking = report("counts-by-group.csv")
    assert (sizes(asking), asking.findings) == ({"class A": 45, "class B": 35}, ())
    results = report("counts-by-group.csv", **answers(asking)["Yes, they are counts"]).results()
    assert results["comparison"]["p_value"] < 0.001
    shares = [level["share"] for level in results["series"][0]["levels"]]
    assert shares == pytest.approx([int(row["class A"]) / 45 for row in rows_of("counts-by-group.csv")])


def test_an_hour_and_a_minute_are_one_time_of_day():
    made = report("hour-and-minute.csv")
    hours = np.array([int(row["hour"]) + int(row["minute"]) / 60 for row in rows_of("hour-and-minute.csv")])
    mean = np.angle(np.exp(2j * np.pi * hours / 24).mean()) * 24 / (2 * np.pi) % 24
    assert (list(sizes(made).values()), made.results().get("comparison"), made.questions) == ([60], None, [])
    assert facts(made)["Circular mean"].startswith(f"{int(mean)}:{round(mean % 1 * 60):02d}")
    assert "No second peak" in made.findings[0]


def test_unlike_columns_are_not_compared_unasked():
    random = np.random.default_rng(0)
    text = "length,girth\n" + "".join(f"{a:.2f},{b:.2f}\n" for a, b in random.normal([50, 45], 4, (40, 2)))
    made = report_of(text)
    assert made.results().get("comparison") is None and not any("differ" in finding for finding in made.findings)


def test_radians_that_fill_a_turn_have_one_peak():
    made = report("radians.csv")
    (series,) = made.results()["series"]
    highest = series["x"][np.argmax(series["y"])]
    assert made.automatic["period"] == pytest.approx(2 * np.pi) and np.cos(highest) > 0.95
    assert "No second peak" in made.findings[0]


def test_a_period_far_longer_than_the_values_is_questioned():
    made = report_of(column(np.random.default_rng(0).random(200).round(3), "share of the day"), period=24)
    assert {"period": 1.0} in answers(made).values() and made.findings == ()


def test_days_to_heading_lie_on_a_line():
    made = report("days-to-heading.csv", group=False)
    assert made.automatic["period"] is None and "Circular mean" not in facts(made) and not made.questions


def test_race_times_are_asked_about_and_can_be_minutes():
    asking = report("race-times.txt")
    assert [question.split()[0] for question in asking.questions] == ["Is"] and asking.findings == ()
    assert {"clock": "minutes"} in answers(asking).values()
    cells = (CASES / "race-times.txt").read_text().splitlines()[1:]
    (values,) = kc.read_table(CASES / "race-times.txt", clock="minutes").samples().values.values()
    assert values.tolist() == [60 * int(cell[:-3]) + int(cell[-2:]) for cell in cells]


def test_dummy_columns_are_no_spike_matrix():
    table = kc.read_table(CASES / "dummy-columns.csv")
    assert table.view == "density"
    assert table.samples().values["age"].tolist() == [int(row["age"]) for row in rows_of("dummy-columns.csv")]


def test_a_numeric_stimulus_makes_conditions_in_both_views():
    spikes = Counter(row["intensity"] for row in rows_of("numeric-condition.csv"))
    rate = report("numeric-condition.csv", "rate")
    assert [(each["n"], each["trials"]) for each in rate.results()["series"]] == [(n, 10) for n in spikes.values()]
    population = facts(report("numeric-condition.csv", "population"))
    assert (list(spikes.values()), population["Units"], population["Trials"]) == ([71, 72, 96, 71, 83], "1", "50")


@pytest.mark.parametrize("view", ["rate", "population"])
def test_numbers_that_may_be_conditions_or_units_are_asked_about(view):
    asking = report_of(UNNAMED_STIMULUS, view)
    assert (facts(asking)["Trials"], asking.findings) == ("50", ())
    assert report_of(UNNAMED_STIMULUS, view, **answers(asking)["Conditions"]).findings
    as_units = report_of(UNNAMED_STIMULUS, view, **answers(asking)["Units, recorded together"])
    assert (as_units.automatic["neuron"], facts(as_units)["Trials"]) == ("knob", "10")


@pytest.mark.parametrize("view", ["rate", "population"])
def test_onsets_on_another_clock_are_refused_in_both_views(view):
    with pytest.raises(kc.InputError, match=r"The spikes run from .* but the onsets from 2000 .* another clock"):
        report("long-recording.csv onsets-in-ms.csv", view)
    assert facts(report("long-recording.csv onsets-in-ms.csv", view, unit="s", event_unit="ms"))["Trials"] == "20"


@pytest.mark.parametrize("view", ["rate", "population"])
def test_only_the_onsets_among_on_and_off_start_trials(view):
    made = report("long-recording.csv on-and-off.csv", view)
    assert facts(made)["Trials"] == "20" and not any("differ" in finding for finding in made.findings)


@pytest.mark.parametrize("view", ["rate", "population"])
def test_several_clocks_are_asked_about(view):
    times = np.sort(np.random.default_rng(0).uniform(0, 60, 400))
    text = "spike_time,corrected_spike_time\n" + "".join(f"{time:.4f},{time + 0.3:.4f}\n" for time in times)
    table = kc.read_table([("cell.csv", text.encode()), CASES / "on-and-off.csv"])
    asking = Reporter().report(table, view, {})
    assert list(answers(asking)) == ["spike_time", "corrected_spike_time"] and asking.findings == ()
    assert Reporter().report(table, view, answers(asking)["corrected_spike_time"]).findings


def test_events_beside_tracking_are_asked_about():
    clock = np.arange(0, 60, 0.02)
    path = "time,x,y\n" + "".join(f"{time:.2f},{np.sin(time):.3f},{np.cos(0.7 * time):.3f}\n" for time in clock)
    files = [CASES / "long-recording.csv", ("position.csv", path.encode()), ("licks.csv", b"time\n3.1\n17\n22.4\n41")]
    table = kc.read_table(files)
    asking = Reporter().report(table, "population", {"unit": "s"})
    tuning = Reporter().report(table, "population", {"unit": "s", **answers(asking)["None, show the tuning"]})
    assert "Trials" in facts(asking) and "Trials" not in facts(tuning) and not tuning.questions


@pytest.mark.parametrize("names", ["train.csv test.csv", "test.csv train.csv"])
def test_a_file_without_classes_is_predicted_from_the_other(names):
    rows = kc.read_table([CASES / name for name in names.split()]).rows(incomplete=True)
    assert (rows.label, Counter(rows.labels)[""]) == ("team", 20)
    assert len(report(names, "classify").sheet("predictions")) == 20


def test_a_class_called_unknown_is_asked_about():
    asking = report("class-unknown.csv", "classify")
    assert "Held-out accuracy" not in facts(asking)
    assert len(report("class-unknown.csv", "classify", **answers(asking)["Rows to predict"]).sheet("predictions")) == 10
    assert facts(report("class-unknown.csv", "classify", **answers(asking)["A class of its own"]))["Classes"] == "3"


def test_text_among_the_features_is_named():
    header, *lines = (CASES / "train.csv").read_text().splitlines()
    text = "\n".join([f"club,{header}", *(f"{'xyz'[row % 3]},{line}" for row, line in enumerate(lines))])
    assert any("“club”" in note for note in report_of(text, "classify", label="team").notes)


def test_small_groups_of_ratings_are_shares_on_request():
    counts = Counter(int(row["rating"]) for row in rows_of("small-ratings.csv") if row["section"] == "A")
    levels = report("small-ratings.csv", method="shares").results()["series"][0]["levels"]
    assert {each["value"]: each["share"] * counts.total() for each in levels if each["share"]} == pytest.approx(counts)


@pytest.mark.parametrize("name", [name for name, example in EXAMPLES.items() if example.view != "population"])
def test_no_example_asks(name):
    example = EXAMPLES[name]
    assert report_of(example.text, example.view, **example.options).questions == []


@pytest.mark.native
def test_the_real_cases(shared_data):
    def real(names, view, **options):
        return Reporter().report(kc.read_table([shared_data / name for name in names]), view, options)

    assert facts(real(["ten_intensities.csv"], "rate"))["Trials"] == "100"
    grid_cell = real(["sargolini_T1C1.mat", "sargolini_POS.mat"], "population")
    assert (facts(grid_cell)["Units"], grid_cell.figures[0].heading) == ("1", "Rate map")
    zone = real(["kerinci.csv"], "density", where=["Zone=2", "Sps=tiger,macaque"], shared=False)
    assert sizes(zone) == {"tiger": 83, "macaque": 125}
    assert zone.results()["comparison"]["overlap"] == pytest.approx(0.42, abs=0.005)


@pytest.mark.native
@pytest.mark.parametrize(
    "command",
    [
        "density column-named-n.csv",
        "density counts-by-group.csv",
        "density race-times.txt",
        "rate unnamed-stimulus.csv --unit s",
        "population unnamed-stimulus.csv --unit s",
        "classify class-unknown.csv",
    ],
)
def test_each_answer_that_the_command_line_prints_settles_its_question(command, capsys, monkeypatch, tmp_path):
    from kde_core import cli

    def run(words):
        assert cli.main(shlex.split(words)) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(shutil.copytree(CASES, tmp_path / "cases"))
    Path("unnamed-stimulus.csv").write_text(UNNAMED_STIMULUS)
    waiting = json.loads(run(f"{command} --json"))
    (question,) = waiting["questions"]
    assert waiting["findings"] == [] and waiting.get("comparison") is None
    printed = run(command).splitlines()
    for words in question["answers"]:
        (line,) = [line for line in printed if line.strip().startswith(f"{words}: --")]
        assert json.loads(run(f"{command} {line.partition(': ')[2]} --json"))["questions"] == []


def test_columns_that_go_together_by_row_are_variables_and_ask_nothing():
    random = np.random.default_rng(0)
    parents = random.normal(170, 8, 80)
    children = 85 + parents / 2 + random.normal(0, 6, 80)
    made = report_of("parent,child\n" + "".join(f"{a:.1f},{b:.1f}\n" for a, b in zip(parents, children, strict=True)))
    assert (sizes(made), made.questions) == ({"parent": 80}, [])
    assert {"column": ["parent", "child"]} in [note.remedy for note in made.notes]


def test_ordinary_headers_are_not_doubted():
    prices = report_of("year,inf\n" + "".join(f"{1950 + row},{value:.2f}\n" for row, value in enumerate(NORMAL[:40])))
    assert (sizes(prices), prices.questions) == ({"inf": 40}, [])
    rows = [f"{name},{'OF' if row < 2 else '1B'},{row % 7 + 0.25},{row % 5}" for row, name in enumerate(ascii_letters)]
    players = kc.read_table(text="\n".join(["name,position,average,walks", *rows]))
    assert (len(players["average"]), players.notes) == (len(rows), ())


def test_flags_with_names_of_their_own_are_no_spike_matrix():
    flags = np.random.default_rng(0).random((60, 26)) < 0.15
    lines = [",".join(3 * letter for letter in ascii_letters[:26]), *(",".join(map(str, 1 * row)) for row in flags)]
    assert kc.read_table(text="\n".join(lines)).view == "density"


def test_labels_that_look_like_numbers_neither_change_the_separator_nor_hide_rows():
    doses = ["water" if row < 5 else "1.5HCl" for row in range(30)]
    rows = [f"{row + 0.5},{dose},51-65,Region {row % 3} and 2 more" for row, dose in enumerate(doses)]
    table = kc.read_table(text="\n".join(["height,acid,ages,place", *rows]))
    assert table["height"].tolist() == [row + 0.5 for row in range(30)]


def test_units_from_separate_runs_of_trials_each_have_their_own():
    table = kc.read_table(CASES / "units-from-three-sessions.csv")
    recording = table.recording()
    population = kc.population(recording, onsets=recording.onsets(), window=recording.window)
    assert [len(trials) for trials in table.trials().conditions.values()] == [20, 20, 20]
    assert population.trials.ravel().tolist() == [20, 20, 20]
    assert population.rates.mean() == pytest.approx(len(rows_of("units-from-three-sessions.csv")) / 60 / 1.5, rel=0.01)

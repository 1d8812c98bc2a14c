"""Periodic data and detection limits, from cells to the report."""

import json
import re

import numpy as np
import pytest

import kde_core as kc
from kde_core.report.export import python_code, to_json
from kde_core.views.reporter import Reporter
from tests.report.making import column, facts, figure, report_of

R = np.random.default_rng
NORTH = R(0).normal(0, 45, 200).round() % 360
LEAD = R(1).lognormal(-0.4, 1, 80).round(2)
SHARE = np.mean(LEAD < 0.5)


def cells(limit="<0.5", write=str):
    return [limit if value < 0.5 else write(value) for value in LEAD]


def ticks(report):
    return [text for _, text in figure(report).panels[0].x.ticks or ()]


def remedy(report, kind):
    (note,) = (note for note in report.notes if note.kind == kind)
    return note.remedy


@pytest.mark.parametrize("name", ["direction_deg", "Wind dir", "heading (°)", "windDirection"])
def test_directions_are_periodic_on_a_compass_until_one_click_undoes_it(name):
    report = report_of(column(NORTH, name))
    assert ticks(report)[::2] == ["S", "W", "N", "E", "S"] and report.findings[0].startswith("Highest at")
    assert "Circular mean" in facts(report) and "wrapped around it" in report.methods
    assert figure(report, "polar").panels[0].equal
    line = report_of(column(NORTH, name), **remedy(report, "axis"))
    assert line.findings[0].startswith("Two peaks") and "Circular mean" not in facts(line)


def test_clock_times_join_at_midnight_but_durations_do_not():
    times = [f"{int(hour) % 24}:{int(hour * 60) % 60:02}:00" for hour in R(2).normal(24, 2, 150)]
    report = report_of("\n".join(["bedtime", *times]))
    assert facts(report)["Circular mean"][:2] in ("23", "00") and ticks(report)[::4] == ["12:00", "00:00", "12:00"]
    assert "Circular mean" not in facts(report_of("\n".join(["lap time", *times])))


@pytest.mark.parametrize(
    ("name", "scale", "period", "first"),
    [
        ("x", 1, 360, "180°"),
        ("hour", 1 / 15, 24, "12:00"),
        ("day of year", 365 / 360, 365.25, "Aug"),
        ("phase", np.pi / 180, 2 * np.pi, "π"),
    ],
)
def test_a_period_is_offered_in_one_click_and_no_log_axis(name, scale, period, first):
    text = column(NORTH * scale + 1e-3, name)
    report = report_of(text)
    assert remedy(report, "circle") == {"period": period} and "offer" not in {n.kind for n in report.notes}
    assert ticks(report_of(text, period=period))[0] == first


def test_signed_angles_keep_their_axis_and_codes_are_no_directions():
    report = report_of(column((NORTH + 180) % 360 - 180, "bearing"))
    assert json.loads(to_json(report))["series"][0]["x"][0] == -180
    assert "Circular mean" not in facts(report_of(column(R(3).integers(1, 9, 90), "direction")))


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(cells()),
        "\n".join(sorted(cells(), key=lambda cell: cell[0] != "<")),
        ", ".join(cells("< 0.5")),
        "id;Pb\n" + "\n".join(f"{row};{cell}".replace(".", ",") for row, cell in enumerate(cells("≤0.5"))),
        "Pb\n" + "\n".join(cells("<0.5 mg/L", lambda value: f"{value} mg/L")),
        "flag,Pb\n" + "\n".join(f"{'<' * int(value < 0.5)},{max(value, 0.5)}" for value in LEAD),
        "Pb,PbCen\n" + "\n".join(f"{max(value, 0.5)},{str(value < 0.5).upper()}" for value in LEAD),
        json.dumps({"Pb": cells(write=float)}),
    ],
)
def test_limits_as_people_write_them(text):
    (series,) = json.loads(to_json(report_of(text)))["series"]
    assert (series["n"], series["censored"]) == (80, [{"side": "below", "limit": 0.5, "share": pytest.approx(SHARE)}])
    assert not [lost for lost in kc.read_table(text=text).left_out if "<" in lost.reason]


def test_an_unstated_limit_lies_below_all_that_was_measured_and_classes_stay_names():
    report = report_of("Pb\n" + "\n".join(cells("<LOD")))
    assert SHARE == 0.3625  # It lies midway between the two ways to write it.
    assert facts(report)[f"Below {LEAD[LEAD >= 0.5].min()}"] in ("36.2%", "36.3%")
    assert "states no limit" in report.methods
    ages = "age,w\n" + "".join(f"{('<18', '18-65', '>65')[row % 3]},{value}\n" for row, value in enumerate(LEAD))
    assert list(kc.read_table(text=ages).samples().values) == ["<18", "18-65", ">65"]


def test_limits_are_drawn_reported_and_can_be_left_out():
    text = "\n".join(cells())
    report = report_of(text, quantiles=[0.1, 0.75])
    assert report.sheet("quantiles").to_csv().splitlines()[1] == "0.1,below 0.5,below 0.5"
    labels = [label for layer in figure(report).panels[0].layers for label in getattr(layer, "labels", ())]
    assert labels == [f"{100 * SHARE:.0f}% below 0.5"] and "known only to lie below a limit" in report.methods
    dropped = report_of(text, censored=False)
    assert facts(dropped)["N"] == str(np.count_nonzero(LEAD >= 0.5)) and any(
        n.weight == "caution" for n in dropped.notes
    )


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\n".join(cells()), {"log": True, "histogram": True, "quantiles": [0.1]}),
        (column(NORTH - 360 * (NORTH > 180), "azimuth"), {"histogram": True, "quantiles": [0.5], "method": "adaptive"}),
    ],
)
def test_the_code_gives_the_same_curve(tmp_path, monkeypatch, text, options):
    report, names = report_of(text, **options), {}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text(text)
    exec(python_code(report), names)
    (series,), (heights,) = json.loads(to_json(report))["series"], names["heights"].values()
    assert heights.tolist() == series["y"]


@pytest.mark.parametrize("limit", ["<0.5", "< 0.5", "≤0.5", "ND (<0.5)", "ND<0.5", "\uff1c0.5"])
@pytest.mark.parametrize(("beside", "mark"), [("", "."), ("", ","), ("A;", ","), ("A\t", ","), ("A,", ".")])
def test_limits_are_spelled_like_the_numbers_beside_them(limit, beside, mark):
    cells = [cell.replace(".", mark) for cell in (limit, "0.7", "1.2", limit, "2.9", "3.1")]
    text = "\n".join([beside.replace("A", "site") + "lead", *(beside + cell for cell in cells)])
    samples = kc.read_table(text).samples(column="lead")
    assert samples.values["lead"].tolist() == [0.5, 0.7, 1.2, 0.5, 2.9, 3.1]
    assert samples.censored["lead"].tolist() == [-1, 0, 0, -1, 0, 0]


AMOUNTS = np.random.default_rng(3).lognormal(size=80).round(2)
LOW = AMOUNTS < 0.5


@pytest.mark.parametrize(
    ("header", "row", "below", "measured"),
    [
        ("TCEConc,site,TCECen", "{},A,{}", "True", "False"),
        ("Silver1,Silver1Cen,Silver0", "{},{},3.5", "TRUE", "FALSE"),
        ("Pb,nondetect", "{},{}", "1", "0"),
        ("Pb,Detected", "{},{}", "N", "Y"),
        ("Result,Qualifier", "{},{}", "U", "J"),
        ("Pb (ug/L),site", "{} {},A", "U", "J"),
    ],
)
def test_marks_are_found_as_laboratories_write_them(header, row, below, measured):
    rows = [row.format(max(value, 0.5), below if low else measured) for value, low in zip(AMOUNTS, LOW, strict=True)]
    samples = kc.read_table("\n".join([header, *rows])).samples(column=1)
    ((name, values),) = samples.values.items()
    assert (
        values.tolist() == np.maximum(AMOUNTS, 0.5).tolist() and samples.censored[name].tolist() == (-1 * LOW).tolist()
    )


def test_marks_of_an_unknown_side_are_asked_about_and_are_no_groups():
    rows = [f"{max(value, 0.5)},{low}" for value, low in zip(AMOUNTS, LOW, strict=True)]
    samples = kc.read_table("\n".join(["obs,censored", *rows])).samples()
    assert list(samples.values) == ["obs"]
    (question,) = (note for note in samples.notes if note.weight == "caution")
    assert list(question.answers) == [
        "No, all are measured",
        "Yes, they lie below the limit",
        "Yes, they lie above the limit",
    ]


@pytest.mark.parametrize("marks", [LOW, 1 * LOW])
@pytest.mark.parametrize(("side", "sign"), [("below", -1), ("above", 1)])
def test_each_answer_about_marks_takes_the_side_that_it_names(marks, side, sign):
    rows = [f"{max(value, 0.5)},{mark}" for value, mark in zip(AMOUNTS, marks, strict=True)]
    table = kc.read_table("\n".join(["obs,censored", *rows]))
    (question,) = Reporter().report(table, "density", {}).questions
    samples = table.samples(**question.answers[f"Yes, they lie {side} the limit"])
    assert samples.censored["obs"].tolist() == (sign * LOW).tolist()


def test_non_detects_marked_as_ones_get_a_caution():
    cautions = [
        [note for note in kc.density(np.maximum(AMOUNTS, 0.5), censored=marks).notes if note.weight == "caution"]
        for marks in (1 * LOW, LOW)
    ]
    assert [len(each) for each in cautions] == [1, 0]


def test_a_share_from_the_end_of_the_variable_includes_the_censored():
    for keywords in ({"log": True}, {"bounds": (0, None)}):
        curve = kc.density(np.maximum(AMOUNTS, 0.5), censored=LOW, **keywords)
        assert curve.share(0, 1) == pytest.approx(np.mean(AMOUNTS <= 1), abs=0.05) and np.isnan(curve.share(0.2, 1))


def test_a_site_without_a_detection_is_compared():
    values, marks = {"clean": np.full(40, 0.5), "mine": np.maximum(AMOUNTS, 0.5)}, {"clean": [True] * 40, "mine": LOW}
    (pair,) = kc.densities(values, censored=marks).compare().pairs
    assert pair.p_value < 1e-6 and pair.higher[-1] == "mine" and pair.overlap is None


def test_a_year_of_dates_begins_in_january_and_24_is_a_day():
    rng = np.random.default_rng(0)
    minutes = (rng.integers(0, 20, 300) * 365.25 + rng.normal(45, 8, 300)).round() * 1440 + rng.normal(360, 30, 300)
    text = "seen\n" + "\n".join(map(str, np.datetime64("1990-01-01T00:00") + minutes.astype("m8[m]")))
    yearly, daily = (report_of(text, period=period).findings[0] for period in (365.25, 24))
    assert re.match(r"Highest at 1\d Feb\.", yearly) and re.match(r"Highest at 0(5:[45]|6:[01])\d\.", daily)


def test_directions_that_pass_a_turn_get_a_caution():
    report = report_of("direction (deg)\n999\n" + "\n".join(map(str, range(3, 360, 7))), "density")
    assert [note.remedy for note in report.notes if note.weight == "caution"] == [{"period": 360}]

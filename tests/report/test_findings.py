"""What the report says that the data support, and the figures for comparing groups."""

import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.figure import Area, Line, Points
from kde_core.report.export import python_code, to_json
from kde_core.views.reporter import Reporter
from tests.report.making import NORMAL, column, example, figure, long_form, report_of

R = np.random.default_rng
APART = {"low": NORMAL[:150], "high": 1.5 + NORMAL[150:400]}
THREE = {"b10": 3 + NORMAL[:60], "b9": NORMAL[60:260], "a": 6 + NORMAL[260:360]}


def trials_text(conditions):
    rows = [
        f"{name},{name}{number},{time!r}\n"
        for name, trials in conditions.items()
        for number, trial in enumerate(trials)
        for time in trial.tolist()
    ]
    return "condition,trial,time (ms)\n" + "".join(rows)


def cell(seed, extra):
    rng = R(seed)
    return [np.append(rng.uniform(-500, 1000, 12), rng.uniform(100, 200, rng.poisson(extra))) for _ in range(40)]


def strip(report):
    named = [
        panel
        for panel in figure(report).panels
        if any(text.startswith(("More ", "Above")) for _, text in panel.y.ticks or ())
    ]
    return named[0] if named else None


def test_two_peaks_are_stated_with_their_unit():
    assert example("faithful").findings == ("Two peaks, at 1.88 and 4.48 min (p < 0.001).",)


def test_finding_nothing_is_not_put_as_absence():
    reports = (
        report_of(column(NORMAL)),
        report_of(long_form({"a": NORMAL[:500], "b": NORMAL[500:]})),
        report_of(trials_text({"a": cell(0, 0)}), "rate", window=[-500, 1000]),
    )
    for report in reports:
        (finding,) = report.findings
        assert "is established" in finding and "does not rule one out" in finding and strip(report) is None


def test_what_cannot_be_tested_is_said_without_a_number():
    two_mice = "group,x,mouse\n" + "".join(f"{'ab'[n % 2]},{x},{n % 2}\n" for n, x in enumerate(NORMAL[:80]))
    for report, reason in (
        (report_of("1 2 4 8"), "fewer than 10"),
        (report_of(two_mice, column="x", group="group", subject="mouse"), "fewer than 2 independent subjects"),
        (report_of("0.1 0.2 0.5\n0.3 0.4\n", "rate"), "No response was tested"),
    ):
        (finding,) = report.findings
        assert reason in finding and "p =" not in finding and "significance" not in report.methods


def test_a_difference_is_stated_marked_tabled_and_exported():
    report, (pair,) = report_of(long_form(APART)), kc.densities(APART).compare().pairs
    low, high = pair.shift_interval
    size = f"{-pair.shift:.3f} (95%: {-high:.3f} to {-low:.3f})"
    assert report.findings == (f"high is higher than low by {size}; p < 0.001; overlap {pair.overlap:.0%}.",)
    assert pair.overlap_interval[0] < 0.453 < pair.overlap_interval[1]  # 2 Phi(-0.75)
    bars = strip(report).layers
    assert np.array([bar.x[:2] for bar in bars]) == pytest.approx(np.array(pair.intervals))
    assert [(name, bar.color) for (_, name), bar in zip(strip(report).y.ticks, bars, strict=True)] == [
        ("More low", 0),
        ("More high", 1),
    ]
    row = [cells[0] for cells in report.sheet("comparison").columns[:7]]
    assert row == ["low", "high", pair.shift, low, high, pair.p_value, pair.overlap]
    assert report.sheet("comparison").to_json()["rows"][0][5] == "< 0.001"
    exported = json.loads(to_json(report))
    assert exported["comparison"]["pairs"][0]["higher"] == ["low", "high"] and exported["findings"] == [
        *report.findings
    ]
    assert "permutation" in report.methods


def test_a_response_is_given_in_the_data_s_time_and_per_second():
    report = report_of(trials_text({"on": cell(1, 5), "off": cell(2, 0)}), "rate", window=[-500, 1000])
    on, off = (series["response"] for series in json.loads(to_json(report))["series"])
    assert (on["latency"], on["baseline"], off["latency"]) == (
        pytest.approx(100, abs=8),
        pytest.approx(8, abs=1.5),
        None,
    )
    assert report.findings[1].startswith("on: Responds: the rate rises from") and "events/s" in report.findings[1]
    assert [text for _, text in strip(report).y.ticks][:2] == ["on higher", "Above baseline"]
    later = report_of(trials_text({"on": cell(1, 5)}), "rate", window=[-500, 1000], stimulus=[60])
    assert later.sheet("response").columns[1][0] == pytest.approx(40, abs=8)


def test_the_slider_repeats_no_test_and_findings_can_be_turned_off():
    table, reporter, stages = kc.read_table(text=long_form(APART)), Reporter(), []
    first = reporter.report(table, "density", {})
    typed = reporter.report(table, "density", {"bandwidth": 0.05}, stages.append)
    assert [text.partition("; overlap")[0] for text in typed.findings] == [first.findings[0].partition("; overlap")[0]]
    assert stages == []
    off = reporter.report(table, "density", {"findings": False})
    assert (off.findings, strip(off)) == ((), None) and "permutation" not in off.methods


@pytest.mark.parametrize("options", [{}, {"bandwidth": 30}])
def test_the_code_gives_the_same_findings(tmp_path, monkeypatch, options):
    text = trials_text({"on": cell(1, 5), "off": cell(2, 0)})
    report, names = report_of(text, "rate", window=[-500, 1000], peaks=True, **options), {}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text(text)
    exec(python_code(report), names)
    exported = json.loads(to_json(report))
    assert names["comparison"].overlap == exported["comparison"]["overlap"]
    assert names["responses"]["on"].peak_time == exported["series"][0]["response"]["peak_time"]
    assert names["supported_peaks"]["on"].p_value == exported["series"][0]["peak_test"]["p_value"]


def test_listed_peaks_are_the_supported_ones_and_json_keeps_every_maximum():
    options = {"bandwidth": 0.05, "peaks": True}
    report, every = report_of(column(NORMAL), **options), report_of(column(NORMAL), all_peaks=True, **options)
    assert len(report.sheet("peaks")) == 1 < len(every.sheet("peaks"))
    assert len(json.loads(to_json(report))["series"][0]["peaks"]) == len(every.sheet("peaks"))


@pytest.mark.parametrize("arrange", ["ridgeline", "violin", "raincloud"])
def test_lanes_show_the_data_s_quartiles_within_bounds(arrange):
    groups = {name: R(seed).exponential(seed, 80) for seed, name in enumerate("abc", 1)}
    drawn = figure(report_of(long_form(groups), arrange=arrange))
    layers = drawn.panels[drawn.main].layers
    boxes = [layer.x for layer in layers if isinstance(layer, Line) and len(layer.x) == 2]
    medians = [layer.x[0] for layer in layers if isinstance(layer, Points) and len(layer.x) == 1]
    assert np.array(boxes) == pytest.approx(np.array([np.percentile(x, [25, 75]) for x in groups.values()]))
    assert medians == pytest.approx([np.median(x) for x in groups.values()])
    assert min(layer.x.min() for layer in layers if isinstance(layer, Area)) == 0
    assert sum(len(layer.x) == 80 for layer in layers if isinstance(layer, Points)) == 3 * (arrange == "raincloud")


def test_counts_give_the_quartiles_of_as_many_rows():
    values, counts = np.arange(30.0) ** 1.5, R(3).integers(1, 9, 30)
    rows = "".join(f"{name},{value},{count}\n" for name in "ab" for value, count in zip(values, counts, strict=True))
    sheet = report_of("g,x,n\n" + rows, column="x", group="g", counts="n", arrange="violin").sheet("groups")
    first = sheet.header.index("lower quartile")
    expected = np.percentile(values.repeat(counts), [25, 50, 75])
    assert [cells[0] for cells in sheet.columns[first : first + 3]] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("order", "names"),
    [("given", "b10 b9 a"), ("name", "a b9 b10"), ("median", "b9 b10 a"), ("size", "b9 a b10")],
)
def test_groups_keep_their_colours_in_any_order(order, names):
    panels = figure(report_of(long_form(THREE), arrange="stack", order=order)).panels[:3]
    assert [panel.title.split()[0] for panel in panels] == names.split()
    assert [panel.layers[0].color for panel in panels] == [list(THREE).index(name) for name in names.split()]


def test_a_stack_has_one_scale_unless_told_otherwise():
    text = long_form({"wide": 5 * NORMAL[:200], "narrow": NORMAL[200:400]})
    shared, own = (figure(report_of(text, arrange="stack", own_scales=each)).panels for each in (False, True))
    assert shared[0].y.high == shared[1].y.high == own[1].y.high > 3 * own[0].y.high


def test_groups_share_one_even_grid():
    sheet = report_of(long_form(THREE), band=True).sheet("grid")
    x = sheet.columns[0]
    assert sheet.header[1:5] == ("b10", "b10 low", "b10 high", "b9") and np.ptp(np.diff(x)) < 1e-9
    assert [np.trapezoid(y, x) for y in sheet.columns[1::3]] == pytest.approx([1, 1, 1], abs=2e-3)


def test_many_groups_are_drawn_before_they_are_compared():
    rng = np.random.default_rng(0)
    table, reporter = kc.read_table(long_form({f"g{k}": rng.normal(k, 1, 30) for k in range(7)})), Reporter()
    first, whole, again = (reporter.report(table, "density", {}, hasty=hasty) for hasty in (True, False, True))
    assert [each.provisional for each in (first, whole, again)] == [True, False, False]
    assert first.findings == ("Comparing the groups…",) and again.findings[1].startswith("The 7 groups differ")

import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES, simulated
from kde_core.figure import Area, Line, Points, Rule, Segments
from kde_core.views.reporter import Reporter
from tests.report.making import NORMAL, column, example, facts, figure, kernel_sum, layers, long_form, report_of

TWO = long_form({"a": NORMAL[:300], "b": NORMAL[300:400] + 2})


def test_the_drawn_curve_is_the_kernel_sum_at_the_optimum():
    report = report_of(column(NORMAL))
    assert report.slider.value == pytest.approx(0.29618, rel=0.005)
    assert report.slider.low < report.slider.value == report.slider.optimal < report.slider.high
    (line,) = layers(figure(report), Line)
    np.testing.assert_allclose(line.y, kernel_sum(NORMAL, report.slider.value, line.x), atol=1e-3)
    assert facts(report)["N"] == "1,000"
    assert f"FWHM {2.35482 * report.slider.value:.4g}" in facts(report)["Kernel"]


@pytest.mark.parametrize("name", [name for name, chosen in EXAMPLES.items() if chosen.view in ("density", "rate")])
def test_examples_give_json_with_summaries_and_sheets(name):
    report = example(name)
    shown = json.loads(json.dumps(report.to_json(), allow_nan=False))
    assert all(drawn["summary"] for drawn in shown["figures"])
    assert all(len(report.sheet(sheet["key"])) for sheet in shown["sheets"])
    assert ("simulated" in EXAMPLES[name].title) == callable(EXAMPLES[name].source)


def test_the_first_view_shows_the_bulk_and_zoom_reaches_the_rest():
    text = column(np.r_[NORMAL, 1e4])
    axis = figure(report_of(text)).panels[0].x
    assert axis.high < 10 < 1e4 < axis.limits[1]
    zoomed = figure(report_of(text, zoom=[9990, 1e9]))
    assert layers(zoomed, Segments)[0].x.tolist() == [1e4]
    assert zoomed.panels[0].y.high < 0.01


def test_the_cost_curve_marks_the_minimum_and_its_rival():
    best, rival = layers(figure(report_of(column(np.random.default_rng(77).normal(size=100))), "cost"), Points)
    assert (best.x[0], rival.x[0]) == pytest.approx((0.279, 0.052), rel=0.03)


def test_a_point_mass_is_drawn_with_its_share():
    (mass,) = layers(figure(report_of(column(np.r_[np.zeros(30), NORMAL[:970]]))), Points)
    assert mass.x.tolist() == [0]
    assert mass.labels[0] in ("3% at 0", "2.9% at 0")


def test_one_click_removes_a_proven_bound_and_another_sets_it():
    text = column(np.random.default_rng(0).exponential(size=1000))
    first = report_of(text)
    assert (layers(figure(first), Line)[0].x[0], first.automatic["bounds"]) == (0, [0, None])
    (removal,) = [note.remedy for note in first.notes if note.action == "Remove the bound"]
    opened = report_of(text, **removal)
    assert layers(figure(opened), Line)[0].x[0] < 0
    (remedy,) = [note.remedy for note in opened.notes if note.action == "Bound at 0"]
    mended = report_of(text, **remedy)
    assert layers(figure(mended), Line)[0].x[0] == 0
    assert not any("bound" in note.action.lower() for note in mended.notes)


def test_a_scale_is_drawn_as_shares_until_one_click_smooths_it():
    text = long_form({"a": [1] * 30 + [2] * 10 + [5] * 60, "b": [1, 2, 2, 3]})
    report = report_of(text, difference=True, histogram=True, band=True, peaks=True)
    assert [drawn.key for drawn in report.figures] == ["main"]
    assert [bar.high.max() for bar in layers(figure(report), Area)] == pytest.approx([60, 50])
    assert list(report.sheet("levels").columns[2]) == pytest.approx([0.3, 0.1, 0.6, 0.25, 0.5, 0.25])
    assert list(report.sheet("difference").columns[1]) == pytest.approx([0.05, -0.4, -0.25, 0.6])
    (remedy,) = [note.remedy for note in report.notes if note.kind == "shares"]
    for smoothed in (report_of(text, **remedy), report_of(text, bandwidth=0.4)):
        assert len(layers(figure(smoothed), Line)) == 2
        assert "levels" not in [table.key for table in smoothed.tables]


def test_the_slider_zoom_and_toggles_do_not_choose_again():
    reporter, table, stages = Reporter(), kc.read_table(text=column(NORMAL)), []
    first = reporter.report(table, "density", {}, stages.append)
    moved = reporter.report(table, "density", {"bandwidth": 0.1}, stages.append)
    reporter.report(table, "density", {"zoom": [0, 1], "peaks": True, "rug": False}, stages.append)
    assert stages == ["Choosing the bandwidth", "Testing"]
    assert (moved.slider.value, moved.slider.optimal, moved.slider.low) == (0.1, first.slider.value, first.slider.low)
    assert [rule.at for rule in layers(figure(moved, "cost"), Rule)] == [0.1]
    (line,) = layers(figure(moved), Line)
    np.testing.assert_allclose(line.y, kernel_sum(NORMAL, 0.1, line.x), atol=1e-3)


def test_new_data_never_get_an_old_answer():
    reporter = Reporter()
    widths = [reporter.report(kc.read_table(text=column(NORMAL * k)), "density", {}).slider.value for k in (1, 10)]
    assert widths[1] == pytest.approx(10 * widths[0], rel=1e-3)


def test_one_value_is_drawn_only_at_a_typed_bandwidth():
    with pytest.raises(kc.InputError, match="one value"):
        report_of("3.5")
    report = report_of("3.5", bandwidth=2)
    assert (report.slider.value, report.slider.optimal) == (2, None)


def test_adaptive_lies_over_the_fixed_estimate_and_the_truth():
    report = example("mixture")
    lines = {line.name: line for line in layers(figure(report), Line)}
    assert set(lines) == {"Truth", "Fixed bandwidth", "Adaptive"}
    assert [drawn.key for drawn in report.figures] == ["main", "cost", "width", "stiffness"]
    changed = report_of(column(simulated.mixture_sample() + 1e-3))
    assert "Truth" not in [line.name for line in layers(figure(changed), Line)]


def test_the_mixture_is_drawn_from_its_stated_density():
    x = np.linspace(-4, 30, 34_001)
    below = np.cumsum(simulated.mixture_density(x)) * 1e-3
    drawn = np.searchsorted(np.sort(simulated.mixture_sample(40_000, rng=5)), x) / 40_000
    assert np.abs(drawn - below).max() < 0.01


def test_blend_is_explained():
    assert example("faithful", method="blend").notes[0].startswith("Blend weighs")


def test_the_histogram_and_its_cost_stand_beside_the_kernel():
    report = report_of(column(NORMAL), histogram=True)
    (bars,) = layers(figure(report), Area)
    assert np.trapezoid(bars.high, bars.x) == pytest.approx(1, abs=0.01)
    assert {line.name for line in layers(figure(report, "cost"), Line)} == {"Kernel", "Histogram"}
    minima = [points.y[0] for points in layers(figure(report, "cost"), Points) if not points.name]
    assert minima == pytest.approx([-1 / (2 * np.sqrt(np.pi))] * 2, rel=0.05)


def test_groups_carry_their_n_and_can_share_or_scale():
    report = report_of(TWO, shared=True, area="n")
    assert [line.name for line in layers(figure(report), Line)] == ["a (n = 300)", "b (n = 100)"]
    first, second = report.results()["series"]
    assert first["bandwidth"] == second["bandwidth"]
    assert [np.trapezoid(s["y"], s["x"]) for s in (first, second)] == pytest.approx([0.75, 0.25], abs=1e-3)


def test_many_groups_are_stacked_on_one_axis():
    drawn = figure(report_of(long_form({f"g{k}": NORMAL[k::16] + k for k in range(16)}), findings=False))
    assert [panel.title.split()[0] for panel in drawn.panels] == [f"g{k}" for k in range(16)]
    assert len({panel.x for panel in drawn.panels}) == 1


def test_a_failed_group_is_named_once_and_comes_back_with_a_typed_bandwidth():
    text = long_form({"a": NORMAL, "b": [2.5] * 6})
    report = report_of(text)
    assert sum("all equal" in note for note in report.notes) == 1
    assert [failure["name"] for failure in report.results()["failures"]] == ["b"]
    assert report.sheet("groups").columns[0] == ["a", "b"]
    assert len(report_of(text, bandwidth=0.3).results()["series"]) == 2


def test_the_difference_follows_the_slider():
    x, y, low, high = report_of(TWO, difference=True, bandwidth=0.5).sheet("difference").columns
    np.testing.assert_allclose(y, kernel_sum(NORMAL[:300], 0.5, x) - kernel_sum(NORMAL[300:400] + 2, 0.5, x), atol=1e-3)
    assert ((low <= y) & (y <= high)).all()


def test_counts_equal_repeated_values():
    counted = report_of("x,times\n1,10\n2,30\n4,5\n", column="x", counts="times")
    assert counted.headline == report_of(column(np.repeat([1, 2, 4], [10, 30, 5]))).headline


def test_numbers_out():
    report = report_of(
        "-10\n10\n", bandwidth=1, peaks=True, all_peaks=True, quantiles="0.25 0.75", interval=[9, 11], cumulative=True
    )
    assert report.sheet("peaks").columns[0] == pytest.approx([-10, 10], abs=1e-3)
    assert report.sheet("quantiles").header == ("probability", "of the data", "of the curve")
    assert np.array(report.sheet("quantiles").columns[1:]) == pytest.approx(np.array([[-5, 5], [-10, 10]]), abs=1e-2)
    assert facts(report)["Share from 9 to 11"] == "34.1% of the curve"
    (line,) = layers(figure(report, "cumulative"), Line)
    assert np.interp(0, line.x, line.y) == pytest.approx(0.5, abs=1e-3)


def test_draws_follow_the_seed():
    first, again, other = (example("faithful", sample=50, seed=seed).sheet("sample").to_csv() for seed in (1, 1, 2))
    assert first == again != other


def test_every_selector_is_marked_and_tabulated():
    report = report_of(column(NORMAL), selectors=True, holdout_widths="0.01 0.4 9")
    widths = report.results()["series"][0]["selectors"]
    assert len(widths) == len(report.sheet("selectors")) == 8
    assert widths["holdout"] == 0.4
    assert set(widths.values()) <= {points.x[0] for points in layers(figure(report, "cost"), Points)}


def test_titles_replace_the_right_labels():
    drawn = figure(report_of(TWO, difference=True, title="T", x_label="X", y_label="Y"))
    assert (drawn.title, drawn.panels[-1].x.label) == ("T", "X")
    assert [panel.y.label for panel in drawn.panels] == ["Y", "", "", "Difference"]


def test_too_many_groups_are_refused():
    with pytest.raises(kc.InputError, match="groups"):
        report_of(long_form({f"g{k}": NORMAL[k : k + 3] for k in range(300)}), group="group")


def test_values_that_span_decades_are_offered_a_log_axis():
    text = column(np.exp(2 * NORMAL))
    (remedy,) = [note.remedy for note in report_of(text, bounds=[0, None]).notes if "log" in note.remedy]
    assert figure(report_of(text, **remedy)).panels[0].y.label == "Density (per decade)"

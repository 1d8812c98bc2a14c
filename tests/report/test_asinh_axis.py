"""The asinh axis in reports: its offer, option, figures, links, exports and arguments."""

import json
import shlex
from itertools import pairwise

import numpy as np
import pytest

import kde_core as kc
from kde_core.cli.arguments import parse
from kde_core.cli.summary import with_advice
from kde_core.figure import Line
from kde_core.figure.layers import at_positions, position
from kde_core.report.export import python_code, to_json
from kde_core.views.links import from_link, to_link
from kde_core.views.reporter import Reporter
from tests.core.test_asinh import CELLS, stained
from tests.report.making import NORMAL, column, facts, figure, form_of, layers, long_form, report_of

GROUPS = long_form({"rested": CELLS, "stimulated": stained(1, bright=20_000)})


def offers(report):
    return [note for note in report.notes if note.kind == "offer"]


def test_four_decades_with_negatives_are_offered_an_asinh_axis():
    (offer,) = offers(report_of(column(CELLS, "B220"), bandwidth=50))
    made = report_of(column(CELLS, "B220"), **{"bandwidth": 50, **offer.remedy})
    cofactor = kc.density(CELLS, asinh=True).asinh
    assert offer.action == "Use an asinh axis" and not offers(made) and not offers(report_of(column(NORMAL)))
    assert made.findings[0].startswith("Two peaks") and facts(made)["Cofactor"] == f"{cofactor:g}"
    assert f"asinh(B220 / {cofactor:g})" in made.methods and f"cofactor {cofactor:g}" in figure(made).summary
    assert figure(made).panels[0].y.label == "Density (per asinh unit)"


def test_a_real_sample_is_offered_it_in_both_views(shared_data):
    table = kc.read_table(shared_data / "flow_mock01.csv")
    for view in ("density", "joint"):
        assert [note.remedy["asinh"] for note in offers(Reporter().report(table, view, {}))] == [True]


@pytest.mark.parametrize("values", [CELLS, np.exp(3 * NORMAL)])
def test_the_arguments_of_an_offer_are_accepted(values):
    (offer,) = offers(report_of(column(values)))
    words = shlex.split(with_advice(offer).rpartition(": ")[2].removesuffix(")"))
    assert parse(["density", "x.csv", *words]).options in ({"asinh": True}, {"log": True})


@pytest.mark.parametrize("view", ["density", "histogram", "joint"])
def test_the_argument_takes_a_cofactor_or_none(view):
    assert parse([view, "x.csv", "--asinh", "500"]).options == {"asinh": "500"}
    assert parse([view, "x.csv", "--asinh", "--json"]).options == {"asinh": True}


@pytest.mark.parametrize("asinh", [True, 1, 500.5])
def test_links_tell_a_cofactor_from_the_switch(asinh):
    restored = from_link(to_link("density", {"asinh": asinh}))["options"]["asinh"]
    assert restored == asinh and (restored is True) == (asinh is True)


def test_the_form_shows_the_chosen_cofactor_and_one_scale_replaces_the_other():
    table, made = kc.read_table(text=GROUPS), report_of(GROUPS, asinh=True)
    fields = {field["name"]: field for field in form_of("density", table, {"asinh": True}, made)}
    assert fields["asinh"]["placeholder"] == facts(made)["Cofactor"]
    assert "asinh" in fields["log"]["keep"] and "log" in fields["asinh"]["keep"] and not fields["log"]["disabled"]
    for options, words in [
        ({"asinh": "0"}, "above 0"),
        ({"asinh": 5, "period": 24}, "no asinh axis"),
        ({"asinh": 5, "log": True}, "either"),
    ]:
        with pytest.raises(kc.InputError, match=words):
            report_of(GROUPS, **options)


def test_the_code_and_the_json_hold_the_shared_cofactor(tmp_path, monkeypatch):
    made, scope = report_of(GROUPS, asinh=True, band=True, histogram=True, difference=True, bounds=[-900, None]), {}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text(GROUPS)
    exec(python_code(made), scope)
    document = json.loads(to_json(made))
    assert document["version"] == 4 and json.loads(to_json(report_of(GROUPS)))["version"] == 1
    for series in document["series"]:
        curve, bins = scope["curves"][series["name"]], scope["histograms"][series["name"]]
        assert curve.asinh == bins.asinh == document["asinh"]
        assert curve.y == pytest.approx(series["y"]) and bins.edges == pytest.approx(series["histogram"]["edges"])


def test_the_page_gets_every_point_in_its_place_however_many_decades_there_are():
    made = report_of(column(np.sinh(6 * NORMAL)), asinh=1)
    axis, sent = figure(made).panels[0].x, made.to_json()["figures"][0]["panels"][0]
    (line,), (drawn,) = layers(figure(made), Line), [layer for layer in sent["layers"] if layer["type"] == "line"]
    assert sent["x"]["asinh"] == 1 and np.arcsinh(drawn["x"]) == pytest.approx(np.arcsinh(line.x), abs=1e-4)
    ends = np.arcsinh([axis.low, axis.high])
    assert position(line.x, axis) == pytest.approx((np.arcsinh(line.x) - ends[0]) / np.ptp(ends))
    assert at_positions(position(line.x, axis), axis) == pytest.approx(line.x)


@pytest.mark.native
@pytest.mark.parametrize("width", [50, 160])
def test_matplotlib_spaces_the_axis_and_keeps_zero_among_labels_that_stand_apart(width):
    from kde_core.figure.matplotlib import draw

    canvas = draw(figure(report_of(column(CELLS), asinh=300, rug=False)), width)
    canvas.draw_without_rendering()
    (axes,), values = canvas.axes, np.array([-300, 0, 300, 9000])
    pixels = axes.transData.transform(np.c_[values, 0 * values])[:, 0]
    assert np.diff(pixels) / np.diff(np.arcsinh(values / 300)) == pytest.approx(
        np.ptp(pixels) / np.ptp(np.arcsinh(values / 300))
    )
    labels = axes.get_xticklabels()
    assert [label.get_position()[0] for label in labels if label.get_text() == "0"] == [0]
    boxes = [label.get_window_extent() for label in labels]
    assert len(boxes) > 1 and all(one.x1 < after.x0 for one, after in pairwise(boxes))


@pytest.mark.native
def test_curves_with_other_cofactors_are_not_drawn_together():
    with pytest.raises(kc.InputError, match="another cofactor"):
        kc.plot(kc.density(CELLS, asinh=100), kc.density(CELLS, asinh=500))

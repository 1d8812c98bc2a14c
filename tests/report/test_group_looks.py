"""Groups take the colours, names and order that the user chose, in every view, and no number changes."""

import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.cli.arguments import parse
from kde_core.errors import InputError
from kde_core.figure import Line
from kde_core.report.export import python_code, to_json
from kde_core.views.links import to_link
from kde_core.views.reporter import Reporter
from tests.report.making import NORMAL, column, example, layers, recording_files, report_of

NAMES = ("a", "b=1", "c")
POINTS = "x,y,kind\n" + "".join(
    f"{x + 3 * (row % 3):.4f},{y:.4f},{NAMES[row % 3]}\n" for row, (x, y) in enumerate(NORMAL[:300].reshape(-1, 2))
)
TRIALS = "time,trial,condition\n" + "".join(
    f"{abs(time) % 1:.4f},{row % 30},{NAMES[row % 3]}\n" for row, time in enumerate(NORMAL[:600])
)
LOOKS = {"colors": ["b=1=#AA0000"], "rename": ["b=1=Dose = 1", "c=<b>$C$</b>"], "group_order": ["c", "b=1"]}
LABELS = ["<b>$C$</b>", "Dose = 1", "a"]


@pytest.mark.parametrize(
    ("view", "text", "options"),
    [
        ("density", POINTS, {"column": "x", "group": "kind", "order": "name"}),
        ("histogram", POINTS, {"column": "x", "group": "kind"}),
        ("rate", TRIALS, {}),
        ("joint", POINTS, {}),
        ("classify", POINTS, {}),
        ("classify", POINTS, {"column": ["x"]}),
    ],
    ids=["density", "histogram", "rate", "joint", "classify", "one feature"],
)
def test_every_view_draws_the_chosen_looks(view, text, options):
    report = report_of(text, view, **options, **LOOKS)
    shown = report.to_json()
    assert shown["groups"] == [
        {"name": "c", "label": LABELS[0], "color": 2},
        {"name": "b=1", "label": LABELS[1], "color": 1},
        {"name": "a", "label": "a", "color": 0},
    ]
    assert shown["figures"][0]["colors"] == {"1": "#aa0000"}
    drawn = [layer for panel in report.figures[0].panels for layer in panel.layers if layer.name and layer.color >= 0]
    legend = {layer.name.partition(" (")[0]: layer.color for layer in drawn}
    assert list(legend.items()) == list(zip(LABELS, (2, 1, 0), strict=True))
    assert "Dose = 1" in json.dumps(shown["tables"])
    assert "b=1 as “Dose = 1”" in report.methods
    plain = report_of(text, view, **options)
    assert python_code(report) == python_code(plain)
    numbers = [{key: json.loads(to_json(each))[key] for key in plain.results()} for each in (report, plain)]
    assert numbers[0] == numbers[1]


def test_sentences_lanes_and_differences_use_the_new_names():
    options = {"column": "x", "group": "kind", "where": "kind!=c", "difference": True, "arrange": "violin"}
    report = report_of(POINTS, **options, rename=["a=b=1", "b=1=a"])
    assert report.findings[0].startswith("a is higher than b=1 by")
    panels = report.figures[0].panels
    assert [text for _, text in panels[0].y.ticks] == ["b=1 (n = 50)", "a (n = 50)"]
    assert panels[-1].title.startswith("b=1 \N{MINUS SIGN} a")


def test_absent_and_clashing_names_have_no_effect_and_a_note():
    report = report_of(POINTS, column="x", group="kind", colors="z=#000000", rename="a=c", group_order=["y"])
    assert [group.label for group in report.groups] == list(NAMES)
    assert report.figures[0].colors == {}
    absent, clashing = (note for note in report.notes if note.kind == "idle-option")
    assert "“z” and “y”" in absent
    assert "renaming “a”" in clashing


def test_a_colour_that_is_none_is_refused():
    with pytest.raises(InputError, match="like control=#0072b2"):
        report_of(POINTS, column="x", group="kind", colors="a=url(x)")


def test_no_link_holds_the_looks():
    assert to_link("density", LOOKS).endswith("&without=colors,rename,group_order")


def test_the_arguments_are_the_options():
    words = ["--color", "b=1=#AA0000", "--rename", LOOKS["rename"][0], "--rename", LOOKS["rename"][1]]
    assert parse(["joint", "f.csv", *words, "--group-order", "c", "b=1"]).options == LOOKS


@pytest.mark.native
def test_matplotlib_draws_a_chosen_colour():
    from kde_core.figure.matplotlib import draw

    report = report_of(POINTS, column="x", group="kind", **LOOKS)
    lines = draw(report.figures[0]).axes[0].lines
    assert [line.get_color() for line in lines] == ["#009e73", "#aa0000", "#0072b2"]
    assert np.array_equal(lines[1].get_xdata(), layers(report.figures[0], Line)[1].x)


@pytest.mark.native
def test_the_library_takes_an_order_by_name():
    from matplotlib.figure import Figure

    groups = kc.densities({"a": NORMAL[:50], "b": NORMAL[50:100], "c": NORMAL[100:150]})
    axes = kc.plot(groups, order=["c"], ax=Figure().add_subplot())
    assert [text.get_text()[0] for text in axes.get_legend().get_texts()] == ["c", "a", "b"]


def test_each_finding_names_its_topic():
    assert report_of(column(NORMAL)).to_json()["topics"] == ["peaks"]
    compared = report_of(POINTS, column="x", group="kind", peaks=True)
    assert compared.to_json()["topics"] == 3 * ["comparison"] + 3 * ["peaks"]
    assert example("spikes").to_json()["topics"][-1] == "response"
    population = Reporter().report(kc.read_table(recording_files(units=3)), "population", {})
    assert population.to_json()["topics"] == 2 * ["population"]

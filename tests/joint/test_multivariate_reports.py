"""The 2-D and Classify reports: their numbers are the library's, and their code gives them again."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.figure import Regions
from kde_core.report.export import to_json
from kde_core.views.plots import figure_of
from kde_core.views.reporter import Reporter
from tests.joint.oracle import R, shapes
from tests.report.making import form_of

NAMES = ["=a'b", "<c>", "d e"]
KINDS = np.arange(120) % 3
POINTS = R(0).normal(size=(120, 3)) * [1, 10, 1] + 4 * np.eye(3)[KINDS] * [1, 10, 0]
LINES = [f"{u!r},{v!r},{w!r},{NAMES[kind]}" for (u, v, w), kind in zip(POINTS.tolist(), KINDS, strict=True)]
TEXT = "\n".join(["u,v,w,kind", *LINES, "4.1,0.5,0.1,", "0.1,900,0.2,"])


def report(view, text=TEXT, **options):
    table = kc.read_table(text=text)
    made = Reporter().report(table, view, options)
    json.dumps([made.to_json(), form_of(view, table, options, made), json.loads(to_json(made))], allow_nan=False)
    assert all(made.sheet(key).to_csv() for key in made.sheets)
    return made


def rerun(made):
    names = {"kc": kc, "np": np, "table": kc.read_table(text=TEXT)}
    exec(made.code(), names)
    return names


def area(rings):
    return sum(np.sum(ring[:-1, 0] * ring[1:, 1] - ring[1:, 0] * ring[:-1, 1]) / 2 for ring in rings)


def test_the_2d_view_opens_on_old_faithful():
    made = report("joint", EXAMPLES["faithful-2d"].text)
    assert [figure.key for figure in made.figures] == ["main", "cost"]
    main, top, right = made.figures[0].panels
    assert (top.x, right.y) == (main.x, main.y)
    assert [layer.name for layer in main.layers if isinstance(layer, Regions)] == ["95%", "75%", "50%", "25%"]
    assert 0.09 < made.slider.value < 0.18
    assert "Shimazaki H" in made.methods


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shape": "full", "bandwidth": 0.5},
        {"bandwidth": 0.5, "y_bandwidth": 4},
        {"y_bandwidth": 4},
        {"method": "scott", "x": "w"},
        {"group": False},
    ],
)
def test_joint_code_gives_the_same_kernels(options):
    made = report("joint", **options)
    names = rerun(made)
    joints = names.get("joints") or {"": names["joint"]}
    series = made.results()["series"]
    assert [one["name"] for one in series] == list(joints) == ([""] if "group" in options else NAMES)
    for one in series:
        assert one["covariance"] == pytest.approx(joints[one["name"]].covariance)
    assert "bandwidth" not in options or made.slider.value == pytest.approx(0.5)


def test_drawn_marginals_are_the_kernel_sums():
    made = report("joint", group=False, bandwidth=0.5, y_bandwidth=4)
    line = made.figures[0].panels[1].layers[-1]
    values = np.r_[POINTS[:, 0], 4.1, 0.1]
    exact = np.exp(-2 * (line.x[:, None] - values) ** 2).mean(axis=1) / np.sqrt(np.pi / 2)
    assert line.y == pytest.approx(exact, abs=1e-3 * exact.max())


def test_a_distant_groups_marginals_keep_their_whole_area():
    text = TEXT + "".join(f"\n{u + 60!r},{v - 900!r},{w!r},away" for u, v, w in POINTS[:30].tolist())
    _, top, right = report("joint", text, bandwidth=0.5, y_bandwidth=4).figures[0].panels
    across, up = top.layers[-1], right.layers[-1]
    assert across.x[0] > 50
    assert [np.trapezoid(across.y, across.x), np.trapezoid(up.x, up.y)] == pytest.approx([1, 1], abs=2e-3)


def test_a_group_is_the_librarys_density_of_its_rows():
    series = report("joint", x="v", y="w").results()["series"][1]
    assert series["bandwidth"] == pytest.approx(kc.joint_density(POINTS[KINDS == 1, 1:]).bandwidth)


def test_a_bad_group_does_not_stop_the_others_and_far_rows_are_named():
    assert any(note.startswith("lone is not drawn") for note in report("joint", TEXT + "\n1,2,3,lone").notes)
    assert any("without 1 far row" in note for note in report("joint", group=False).notes)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,2.5\n2.5,4.5",
        "x,y\n" + "\n".join(f"{value},{2 * value}" for value in POINTS[:, 0]),
        "x,y\n" + "\n".join(f"{value},0.5" for value in POINTS[:, 0]),
        "x,y\n" + "\n".join(f"{u},{v}" for u, v in shapes(3000)["clusters"]),
    ],
    ids=["two rows", "collinear", "constant", "far apart"],
)
def test_awkward_tables_are_drawn_with_a_note(text):
    made = report("joint", text)
    assert made.notes
    assert any(isinstance(layer, Regions) and layer.rings for layer in made.figures[0].panels[0].layers)


@pytest.mark.parametrize(
    ("options", "priors"),
    [
        ({}, [1 / 3] * 3),
        ({"method": "scott", "prior_values": "1 1 2", "seed": 3, "column": ["u", "v"]}, [0.25, 0.25, 0.5]),
        (
            {"priors": "typed", "prior_values": "d e=0,5; <c> = 0.2, =a'b=0.3", "x": "w", "fraction": 0.5},
            [0.2, 0.3, 0.5],
        ),
    ],
)
def test_classify_code_gives_the_same_numbers(options, priors):
    made = report("classify", **options)
    names, results = rerun(made), made.results()
    assert results["priors"] == pytest.approx(priors)
    assert results["confusion"].tolist() == names["outcome"].confusion.tolist()
    assert results["predictions"]["probabilities"] == pytest.approx(names["prediction"].probabilities)
    assert results["accuracy"] > 0.85


def test_predictions_download_with_their_lines_and_flags():
    made = report("classify")
    header, near, far = csv.reader(io.StringIO(made.sheet("predictions").to_csv()))
    assert header == ["Line", "Predicted kind", "Far from all data", "P(<c>)", "P(=a'b)", "P(d e)", "u", "v", "w"]
    assert (near[:3], far[:3]) == (["122", "'=a'b", "no"], ["123", "<c>", "yes"])
    assert any("Far from all labelled rows: 1 row (line 123)" in note for note in made.notes)


def test_decision_regions_tile_the_two_best_features():
    (panel,) = report("classify").figures[0].panels
    assert (panel.x.label, panel.y.label) == ("u", "v")
    regions = [layer for layer in panel.layers if isinstance(layer, Regions)][::2]
    whole = (panel.x.high - panel.x.low) * (panel.y.high - panel.y.low)
    assert sum(area(region.rings) for region in regions) == pytest.approx(whole, rel=0.01)


@pytest.mark.parametrize("view", ["joint", "classify"])
def test_the_exported_fields_are_documented(view):
    manual = Path(__file__).parents[2] / "docs" / "multivariate.md"
    if not manual.exists():
        pytest.skip("The docs are not here.")
    results = report(view).results()
    fields = [*results, *(results["series"][0] if view == "joint" else results["predictions"])]
    documented = manual.read_text("utf-8").partition("## Exported JSON")[2]
    assert [field for field in fields if f"`{field}`" not in documented] == []


def test_one_feature_shows_the_class_densities():
    assert report("classify", column=["u"]).figures[0].heading == "Class densities"


@pytest.mark.parametrize("name", ["iris", "penguins-classes"])
def test_built_in_examples(name):
    assert report("classify", EXAMPLES[name].text, **EXAMPLES[name].options).results()["accuracy"] > 0.9


def test_library_results_have_figures():
    assert len(figure_of([kc.joint_density(POINTS[:, :2])]).panels) == 3
    assert "Decision regions" in figure_of([kc.classifier(POINTS, KINDS, bandwidth=[1, 5, 1])]).heading
    with pytest.raises(kc.InputError, match="two columns"):
        figure_of([kc.joint_density(POINTS)])


@pytest.mark.parametrize(
    ("view", "options", "words"),
    [
        ("joint", {"x": "u", "y": "u"}, "Both axes"),
        ("joint", {"column": ["u", "v", "w"]}, "two columns"),
        ("classify", {"label": False}, "names each row's class"),
        ("classify", {"prior_values": "a=1"}, "each class once"),
        ("classify", {"prior_values": "a=1 b"}, "name=number"),
        ("classify", {"x": "nowhere"}, "no column"),
    ],
)
def test_bad_options(view, options, words):
    with pytest.raises(kc.InputError, match=words):
        report(view, **options)

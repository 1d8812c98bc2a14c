"""The areas of contours, maps that turn with their points, and results as data frames."""

import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.report.export import to_json
from kde_core.views.plots import figure_of
from kde_core.views.reporter import Reporter
from tests.joint.oracle import R, log_density, shapes

Z = R(0).normal(size=(200, 2))
SHAPES = shapes(200) | {"river": Z * [30, 1], "village": np.r_[Z[:19], [[14, 0]]]}


def turned(points, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ [[cosine, sine], [-sine, cosine]]


def report(header, points, **options):
    text = "\n".join([header, *(f"{x!r},{y!r}" for x, y in points.tolist())])
    return Reporter().report(kc.read_table(text=text), "joint", options)


@pytest.mark.parametrize("points", [[[7e5, 3e6]], [[0, 0], [1e9, -1e7], [300, 4e4]]])
def test_separate_kernels_have_the_areas_of_their_ellipses(points):
    covariance = np.array([[4, 3], [3, 9]])
    for contour in kc.joint_density(points, bandwidth=covariance).contours([0.25, 0.95, 0.999]):
        ellipse = -2 * np.log(1 - contour.probability) * np.pi * np.sqrt(np.linalg.det(covariance))
        assert contour.area == pytest.approx(len(points) * ellipse, rel=0.02)
        centres = sorted(((ring.max(axis=0) + ring.min(axis=0)) / 2).tolist() for ring in contour.rings)
        assert np.array(centres) == pytest.approx(np.array(sorted(points)), abs=0.2, rel=0)


@pytest.mark.parametrize("name", ["normal", "ring", "cauchy", "correlated", "two far apart", "village"])
def test_areas_and_shares_agree_with_the_plain_sum(name):
    points = SHAPES[name]
    weights = R(1).uniform(0.2, 2, len(points))
    joint = kc.joint_density(points, weights=weights)
    drawn, own = (np.exp(log_density(points, joint.covariance, at, weights)) for at in (joint.sample(8000, 0), points))
    for contour in joint.contours([0.5, 0.9]):
        level = np.quantile(drawn, 1 - contour.probability)
        assert contour.area == pytest.approx(np.mean((drawn >= level) / drawn), rel=0.06)
        assert contour.inside == pytest.approx(np.average(own >= contour.level, weights=weights), abs=0.03)


def test_contours_of_a_wider_kernel_have_no_area():
    assert np.isnan(kc.joint_density(Z, bandwidth=1e-5).contours([0.5])[0].area)
    made = report("u,v", Z, bandwidth=1e-5, y_bandwidth=1e-5)
    assert json.loads(to_json(made))["series"][0]["contours"][0]["area"] is None


@pytest.mark.parametrize("name", ["normal", "lognormal", "correlated", "ring", "river", "village"])
def test_a_map_does_not_depend_on_north(name):
    plain = kc.joint_density(SHAPES[name], names=["x (m)", "y (m)"])
    for degrees in (20, 45, 90):
        joint = kc.joint_density(turned(SHAPES[name], degrees), same_unit=True)
        assert joint.evaluate(joint.points) == pytest.approx(plain.evaluate(plain.points), rel=0.04)
        assert joint.contours([0.95])[0].area == pytest.approx(plain.contours([0.95])[0].area, rel=0.04)


def test_a_kernel_is_round_unless_the_points_or_their_names_call_for_more():
    def shape(points, names):
        return kc.joint_density(points, names=names).search.shape

    assert shape(Z[:60] * [3, 1], ["x (m)", "y (m)"]) == "round"
    assert shape(Z[:60] * [3, 1], ["length_mm", "depth_mm"]) == shape(Z * [30, 1], ["x (m)", "y (m)"]) == "sphered"
    assert shape(Z * [30, 1], ["x", "y"]) == shape(Z, ["lon (deg)", "lat (deg)"]) == shape(Z, None) == "per-axis"
    with pytest.raises(kc.InputError, match="two columns"):
        kc.joint_density(np.c_[Z, Z[::-1]], same_unit=True)


def test_the_view_lists_areas_and_draws_a_map_at_equal_scales():
    made = report("x (m),y (m)", Z)
    contours = kc.joint_density(Z, same_unit=True).contours([0.95, 0.5])
    assert made.tables[0].header == ("Contour (%)", "Area (m²)", "Points inside (%)")
    assert made.tables[0].columns[1] == pytest.approx([contour.area for contour in contours])
    assert json.loads(to_json(made))["series"][0]["contours"][1]["inside"] == contours[1].inside
    assert made.figures[0].panels[0].equal and "one unit" in made.methods
    (note,) = made.notes
    for other in (report("x (m),y (m)", Z, **note.remedy), report("x (s),y (m)", Z)):
        assert not other.figures[0].panels[0].equal and "one unit" not in other.methods
    assert other.tables[0].header[1] == "Area (s × m)"
    assert report("u,v", Z, axis_units="same").figures[0].panels[0].equal


def test_the_wild_boars_have_their_published_ranges(shared_data):
    made = Reporter().report(kc.read_table(shared_data / "puechabon.csv"), "joint", {"axis_units": "m"})
    assert made.tables[0].header[2] == "Area (ha)"
    assert made.tables[0].columns[2][::2] == pytest.approx([72, 82, 136, 110], rel=0.12)


def test_named_columns_label_the_axes_and_results_become_frames():
    import pandas as pd

    frame, labels = pd.DataFrame(Z, columns=["mass", "density"]), np.where(Z[:, 0] > 0, "big", "small")
    joint, model = kc.joint_density(frame), kc.classifier(frame, labels)
    for result in (joint, model):
        panel = figure_of([result]).panels[0]
        assert (panel.x.label, panel.y.label) == ("mass", "density")
    assert figure_of([kc.classifier(frame["mass"], labels)]).panels[0].x.label == "mass"
    table = joint.to_frame().to_numpy()
    assert table[:, 2] == pytest.approx(joint.evaluate(table[:, :2]), abs=1e-3)
    assert model.classify(frame).to_frame()["P(big)"].tolist() == model.predict_proba(frame)[:, 0].tolist()
    outcome = kc.held_out(frame, labels)
    assert (outcome.to_frame().to_numpy() == outcome.confusion).all()

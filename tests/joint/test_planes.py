"""Joint densities on asinh axes and on maps. Areas are held against sums over the ellipsoid itself."""

import json
import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.axis.globe import Projection
from kde_core.report.export import python_code, to_json
from kde_core.views.links import from_link
from tests.core.test_asinh import stained
from tests.joint.oracle import R
from tests.report.making import facts, form_of, report_of

Z = R(0).normal(size=(150, 2))
CELLS = np.column_stack([stained(0), stained(1)[::-1] / 10])
EQUATOR, SQUARED_ECCENTRICITY = 6378.137, 0.00669437999014  # WGS 84, in kilometres.
PLACES = [(10, 60), (0, 0), (180, -17), (-179.999, 52), (359.99, -45), (15, 79), (-60, -89.5)]


def radii(latitude):
    """The kilometres in a radian of longitude, and in one of latitude."""
    squeeze = 1 - SQUARED_ECCENTRICITY * np.sin(np.radians(latitude)) ** 2
    return EQUATOR * np.cos(np.radians(latitude)) / squeeze**0.5, EQUATOR * (1 - SQUARED_ECCENTRICITY) / squeeze**1.5


def fixes(longitude, latitude, kilometres=Z):
    """Degrees that lie about so far east and north of a place, as a receiver writes them."""
    degrees = np.array([longitude, latitude]) + np.degrees(kilometres / radii(latitude))
    degrees[:, 0] = degrees[:, 0] % 360 if longitude > 180 else (degrees[:, 0] + 180) % 360 - 180
    return degrees


def on_the_ellipsoid(ring):
    """The square kilometres inside a ring of degrees, by Green's theorem with zones that are summed numerically."""
    latitudes = np.linspace(ring[:, 1].min(), ring[:, 1].max(), 4001)
    strips = np.prod(radii((latitudes[1:] + latitudes[:-1]) / 2), axis=0) * np.radians(np.diff(latitudes))
    zones = np.interp((ring[1:, 1] + ring[:-1, 1]) / 2, latitudes, np.r_[0, strips.cumsum()])
    return -zones @ np.radians(np.diff(ring[:, 0]))


def table(header, points, labels=None):
    rows = [",".join(map(repr, row)) for row in points.tolist()]
    return "\n".join([header, *(rows if labels is None else map(",".join, zip(rows, labels, strict=True)))])


def view(header, points, labels=None, **options):
    return report_of(table(header, points, labels), "joint", **options)


@pytest.mark.parametrize("place", PLACES)
def test_a_range_is_the_same_anywhere_on_the_globe(place):
    joint, flat = kc.joint_density(fixes(*place), coordinates="lon-lat"), kc.joint_density(Z * 1000, coordinates="m")
    assert joint.bandwidth == pytest.approx(flat.bandwidth / 1000, rel=0.02)
    assert [contour.probability for contour in joint.contours()] == [0.95, 0.5]
    for contour, other in zip(joint.contours(), flat.contours(), strict=True):
        assert contour.hectares == pytest.approx(other.area / 1e4, rel=0.02)
        assert contour.hectares == pytest.approx(100 * sum(map(on_the_ellipsoid, contour.rings)), rel=1e-3)
    assert joint.evaluate(fixes(*place)[:5]) == pytest.approx(1e6 * flat.evaluate(Z[:5] * 1000), rel=0.08)
    assert not joint.notes


def test_a_range_as_large_as_an_ocean_keeps_its_area():
    (contour,) = kc.joint_density([-170, 35] + Z * [15, 7], coordinates="lon-lat").contours([0.95])
    assert contour.area == pytest.approx(sum(map(on_the_ellipsoid, contour.rings)), rel=1e-3)


def test_points_around_a_pole_are_one_cloud():
    longitudes, latitudes = np.degrees(np.arctan2(*Z.T)), 90 - np.degrees(np.hypot(*Z.T) / radii(90)[1])
    (contour,) = kc.joint_density(np.c_[longitudes, latitudes], coordinates="lon-lat").contours([0.95])
    assert contour.area == pytest.approx(kc.joint_density(Z, same_unit=True).contours([0.95])[0].area, rel=0.02)


@pytest.mark.parametrize("seed", range(20))
def test_the_projection_keeps_every_small_area_and_can_be_undone(seed):
    random = R(seed)
    projection, degrees = (
        Projection(*random.uniform([-180, -90], [180, 90])),
        random.uniform([-180, -88], [180, 88], (50, 2)),
    )
    back = projection.to_degrees(projection.to_plane(degrees))
    assert (back - degrees + 180) % 360 - 180 == pytest.approx(0, abs=1e-7)
    east, north = (projection.to_plane(degrees + by) - projection.to_plane(degrees - by) for by in 1e-5 * np.eye(2))
    areas = (east[:, 0] * north[:, 1] - east[:, 1] * north[:, 0]) / np.radians(2e-5) ** 2
    assert areas == pytest.approx(np.prod(radii(degrees[:, 1]), axis=0), rel=1e-4)


def test_positions_stay_in_degrees_whichever_column_comes_first():
    degrees = fixes(10, 60, Z * [3, 1])
    one, other = (
        kc.joint_density(degrees, coordinates="lon-lat"),
        kc.joint_density(degrees[:, ::-1], coordinates="lat-lon"),
    )
    assert other.evaluate([60, 10]) == pytest.approx(pickle.loads(pickle.dumps(one)).evaluate([10, 60]))
    assert other.sample(2000, 0).mean(axis=0) == pytest.approx([60, 10], abs=0.02)
    assert other.contours()[0].rings[0][::-1, ::-1] == pytest.approx(one.contours()[0].rings[0])
    assert np.std(other.marginal(1).values) == pytest.approx(3 * Z[:, 0].std(), rel=0.01)
    assert np.isnan(one.evaluate([[10, 91], [np.inf, 0], [np.nan, 0]])).all()


def test_points_all_over_the_globe_get_a_caution():
    world = np.c_[R(1).uniform(-180, 180, 300), np.degrees(np.arcsin(R(2).uniform(-1, 1, 300)))]
    joint = kc.joint_density(world, coordinates="lon-lat")
    assert any(note.kind == "axis" and note.weight == "caution" for note in joint.notes)
    assert np.isfinite(np.concatenate(joint.contours()[0].rings)).all()


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"coordinates": "lon-lat"}, "within ±90"),
        ({"coordinates": "feet"}, "lon-lat"),
        ({"coordinates": "m", "asinh": True}, "no asinh axis"),
        ({"coordinates": "m", "centre": (0, 0)}, "Only degrees"),
        ({"coordinates": "lat-lon", "centre": (0, 100)}, "a longitude and a latitude"),
        ({"asinh": [1, 2, 3]}, "each of the 2 columns"),
        ({"asinh": 0}, "positive"),
    ],
)
def test_what_cannot_be_done_is_said(keywords, words):
    with pytest.raises(kc.InputError, match=words):
        kc.joint_density(Z + np.array([40, 120]), **keywords)


def test_the_library_guesses_no_unit_of_the_ground():
    joint = kc.joint_density(fixes(10, 60), names=["longitude", "latitude"])
    assert joint.plane.is_plain and [contour.hectares for contour in joint.contours()] == [None] * 4


@pytest.mark.parametrize("header", ["latitude,longitude", "Lat (°),Long (°)", "location-lat,location-long"])
def test_latitude_and_longitude_are_projected_with_the_95_percent_range_first(header):
    made, (home, core) = view(header, fixes(10, 60)[:, ::-1]), kc.joint_density(Z, coordinates="km").contours()
    assert made.tables[0].header[1] == "Area (km²)" and list(made.tables[0].columns[0]) == [95, 50]
    assert made.tables[0].columns[1] == pytest.approx([home.area, core.area], rel=0.01)
    assert facts(made)["95% range"].endswith(" km²") and "equal-area" in made.methods and not made.questions
    panel = made.figures[0].panels[0]
    assert panel.equal and (panel.x.label, panel.y.label) == ("East of 10°E (km)", "North of 60°N (km)")
    assert made.automatic["x"] == header.split(",")[1]
    document = json.loads(to_json(made))
    assert (document["version"], document["coordinates"]) == (4, "lat-lon")
    assert np.mean(document["series"][0]["contours"][0]["rings"][0], axis=0) == pytest.approx([60, 10], abs=0.03)
    (note,) = made.notes
    assert json.loads(to_json(view(header, fixes(10, 60)[:, ::-1], **note.remedy)))["version"] == 1


@pytest.mark.parametrize(("header", "shift"), [("lat_ms,long_ms", 0), ("latitude,longitude", 200), ("lat,depth", 0)])
def test_other_columns_are_not_projected(header, shift):
    assert json.loads(to_json(view(header, Z + shift)))["coordinates"] is None


@pytest.mark.parametrize(
    ("unit", "spread", "shown", "factor"), [("m", 200, "ha", 1e-4), ("km", 0.2, "ha", 100), ("m", 2e4, "km²", 1e-6)]
)
def test_stated_metres_give_ranges_in_a_fitting_unit(unit, spread, shown, factor):
    made = view(f"x ({unit}),y ({unit})", Z * spread)
    document = json.loads(to_json(made))
    home = document["series"][0]["contours"][0]
    assert document["version"] == 1 and home["probability"] == 0.95 and not made.questions
    assert home["area"] == pytest.approx(kc.joint_density(Z * spread, same_unit=True).contours([0.95])[0].area)
    assert made.tables[0].header[1] == f"Area ({shown})"
    assert made.tables[0].columns[1][0] == pytest.approx(home["area"] * factor)


def test_a_grid_without_a_unit_is_asked_about_and_its_hectares_wait():
    grid, animals = Z * 200 + np.array([7e5, 3.16e6]), ["ana", "bo"] * 75
    asked = view("X,Y,Name", grid, animals)
    (question,) = asked.questions
    told, other = (view("X,Y,Name", grid, animals, **answer) for answer in question.answers.values())
    assert [made.tables[0].header[2] for made in (asked, told, other)] == [
        "Area (ha, if in metres)",
        "Area (ha)",
        "Area (X × Y)",
    ]
    assert list(asked.tables[0].columns[1]) == [95, 50, 95, 50] and not told.questions and not other.questions
    waiting, known = (json.loads(to_json(made))["series"][0]["contours"][0] for made in (asked, told))
    assert waiting["hectares"] is None and known["hectares"] == pytest.approx(waiting["area"] / 1e4)
    assert not view("X,Y", Z).questions


def test_a_width_in_an_old_link_is_still_in_degrees_and_the_form_names_the_unit_of_a_new_one():
    text = table("lon,lat", fixes(10, 60))
    old = report_of(text, "joint", **from_link("v=1&view=joint&bandwidth=0.01&y_bandwidth=0.005")["options"])
    assert json.loads(to_json(old))["version"] == 1 and old.notes[-1].remedy["axis_units"] == "degrees"
    fields = {
        field["name"]: field for field in form_of("joint", kc.read_table(text=text), {}, report_of(text, "joint"))
    }
    for name in ("bandwidth", "y_bandwidth", "zoom", "y_zoom"):
        assert fields[name]["keep"] == {"axis_units": "degrees"}
    assert facts(report_of(text, "joint", bandwidth=0.5, **fields["bandwidth"]["keep"]))["Bandwidth"] == "0.5 × 0.5 km"


def test_asinh_axes_give_the_density_of_the_transformed_points():
    joint, plain = kc.joint_density(CELLS, asinh=[300, 30]), kc.joint_density(np.arcsinh(CELLS / [300, 30]))
    assert joint.covariance == pytest.approx(plain.covariance)
    assert joint.evaluate(CELLS[:9]) == pytest.approx(plain.evaluate(plain.points[:9]))
    assert joint.contours()[1].rings[0] == pytest.approx(np.sinh(plain.contours()[1].rings[0]) * [300, 30])
    assert joint.sample(5, 0) == pytest.approx(np.sinh(plain.sample(5, 0)) * [300, 30])
    assert joint.marginal(1).evaluate(30) == pytest.approx(plain.marginal(1).evaluate(np.arcsinh(1)))
    assert kc.joint_density(CELLS, asinh=[None, True]).plane.cofactors == [
        None,
        kc.density(CELLS[:, 1], asinh=True).asinh,
    ]


def test_the_view_offers_asinh_axes_and_draws_the_points_on_them():
    (offer,) = [note for note in view("CD4,CD8", CELLS).notes if note.kind == "offer"]
    made = view("CD4,CD8", CELLS, **offer.remedy)
    panel, document = made.figures[0].panels[0], json.loads(to_json(made))
    assert [panel.x.data.asinh, panel.y.data.asinh] == document["asinh"] and document["version"] == 4
    assert panel.layers[0].x == pytest.approx(CELLS[:, 0]) and (0, "0") in panel.y.ticks
    assert f"asinh(CD4 / {panel.x.data.asinh:g})" in made.methods and not made.notes


@pytest.mark.parametrize(
    ("header", "points", "options"),
    [("lon,lat,group", fixes(180, -17), {"axis_units": "degrees"}), ("CD4,CD8,group", CELLS[:150], {"asinh": True})],
)
def test_groups_lie_on_one_plane_and_the_code_repeats_them(header, points, options, tmp_path, monkeypatch):
    labels = np.where(Z[:, 0] > 0, "a", "b").tolist()
    made, scope = view(header, points, labels, bandwidth=0.4, **options), {}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text(table(header, points, labels))
    exec(python_code(made), scope)
    assert scope["joints"]["a"].plane == scope["joints"]["b"].plane and not scope["joint"].plane.is_plain
    for series in json.loads(to_json(made))["series"]:
        assert scope["joints"][series["name"]].grid().density == pytest.approx(np.array(series["density"]))
    assert all(made.sheet(key).to_csv() for key in made.sheets)

"""Figures on the screen and in exports: their ranges, gestures and text."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from tests.browser.controls import download, open_files, open_view, paste_values, set_option, start_over
from tests.browser.driving import paste, wait_ready
from tests.report.making import NORMAL, SENTENCE, groups

SURFACE = "#main-figure .surface"
EDGES = "(all) => all.map((each) => each.getBoundingClientRect()).map((r) => [r.left, r.top, r.right, r.bottom])"


@pytest.fixture
def fresh(page):
    start_over(page)
    yield page
    page.keyboard.press("Escape")


@pytest.fixture
def phone(open_page):
    return open_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)


def typed_range(page):
    return [field.input_value() for field in page.locator("[name=zoom]").all()]


def exported(page, figure="main", **fields):
    page.click("#export-open")
    page.wait_for_selector("#python-text:not(:empty)")
    page.select_option("#export-figure", figure)
    for name, value in fields.items():
        page.fill(f"#export-{name}", str(value))
    svg = download(page, "#export-svg").decode()
    page.keyboard.press("Escape")
    return svg


def words_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def press(page, keys):
    page.focus(SURFACE)
    for key in keys:
        page.keyboard.press(key)
    wait_ready(page)


@pytest.mark.parametrize("view", ["density", "joint"])
def test_typed_ranges_outlast_a_title_hold_in_the_export_and_are_reset(fresh, view):
    open_view(fresh, view)
    set_option(fresh, "zoom", (0, 3000))
    set_option(fresh, "y_zoom", (None, 170))
    set_option(fresh, "title", "Ages")
    assert {"3000", "100"} <= set(words_of(exported(fresh)))
    fresh.click("#main-figure .unzoom")
    wait_ready(fresh)
    assert typed_range(fresh) == ["", ""]
    assert "3000" not in words_of(exported(fresh))
    open_view(fresh, "density")


def test_zooming_out_goes_past_the_curve_and_fills_in_the_range(fresh):
    paste_values(fresh, 50 + 5 * NORMAL)
    press(fresh, "-----")
    low, high = map(float, typed_range(fresh))
    assert low < -100 < 200 < high
    set_option(fresh, "zoom", (None, 3000))
    assert "2000" in words_of(exported(fresh))


def test_a_zoom_on_dates_is_written_in_dates(fresh):
    paste(fresh, "day\n" + "\n".join(map(str, np.datetime64("2024-07-01") + (40 * NORMAL).astype("m8[D]"))))
    press(fresh, "+")
    low, high = typed_range(fresh)
    assert "2024-03" < low < "2024-07" < high < "2024-11"


def swipe(page, *tracks):
    """Each finger's track is its start and end, in pixels from the middle of the figure."""
    page.locator(SURFACE).scroll_into_view_if_needed()
    box, session = page.locator(SURFACE).bounding_box(), page.context.new_cdp_session(page)
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for step, places in enumerate(np.linspace(*np.swapaxes(tracks, 0, 1), 8) + middle):
        points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
        page.evaluate("new Promise(requestAnimationFrame)")
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    wait_ready(page)


def test_two_fingers_zoom_and_one_scrolls_the_page(phone):
    set_option(phone, "zoom", (0, 8))
    phone.click("#settings-close")
    swipe(phone, [(-30, -10), (-120, -40)], [(30, 10), (120, 40)])
    zoomed = typed_range(phone)
    assert float(zoomed[1]) - float(zoomed[0]) == pytest.approx(2, rel=0.25)
    assert phone.evaluate("visualViewport.scale") == 1
    before = phone.evaluate("scrollY")
    swipe(phone, [(0, -60), (0, 60)])
    assert phone.evaluate("scrollY") < before - 50
    assert typed_range(phone) == zoomed


def boxes_in(page, svg, *selectors):
    """For each selector, the left, top, right and bottom of its elements, as a browser draws the file."""
    with page.context.new_page() as viewer:
        viewer.set_content(f"<body style='margin: 0'>{svg}")
        return [np.array(viewer.locator(selector).evaluate_all(EDGES)) for selector in selectors]


def overlaps(boxes, others):
    low, high = np.maximum(boxes[:, None, :2], others[:, :2]), np.minimum(boxes[:, None, 2:], others[:, 2:])
    return (high - low > 2.5).all(axis=2)


@pytest.mark.parametrize(
    ("count", "name", "arrange"),
    [(2, SENTENCE, "overlay"), (2, "Control", "stack"), (5, SENTENCE, "stack"), (5, SENTENCE, "violin")],
)
def test_text_fits_a_narrow_export_and_keeps_off_the_curves(fresh, count, name, arrange):
    paste(fresh, groups(count, name + " no{}"))
    set_option(fresh, "arrange", arrange)
    svg = exported(fresh, width=85, height=130, title=SENTENCE, x=SENTENCE, y=SENTENCE)
    texts, curves, (frame,) = boxes_in(fresh, svg, "text", "[clip-path] path", "svg")
    assert texts[((texts[:, :2] < -1) | (texts[:, 2:] > frame[2:] + 1)).any(axis=1)].tolist() == []
    assert overlaps(texts, texts).sum() == len(texts)
    assert not overlaps(texts, curves).any()
    assert np.ptp(curves[:, ::2]) > frame[2] / 3
    words = " ".join(words_of(svg))
    assert words.count(SENTENCE) >= 3
    assert all(f"no{index}" in words for index in range(count))


def test_the_polar_figure_has_no_axis_line(fresh):
    paste_values(fresh, 40 * NORMAL % 360)
    set_option(fresh, "period", 360)
    lines = [
        ElementTree.fromstring(exported(fresh, key)).findall(".//{*}path[@stroke='#000000']")
        for key in ("main", "polar")
    ]
    assert list(map(bool, lines)) == [True, False]


def test_a_lone_spike_shows_among_a_hundred_thousand(fresh, tmp_path):
    times = np.random.default_rng(0).uniform(0, 0.5, (200, 500)).round(4)
    times[150, 0] = 0.9
    np.savetxt(tmp_path / "spikes.txt", np.sort(times), "%.4f")
    open_files(fresh, tmp_path / "spikes.txt")
    open_view(fresh, "rate")
    set_option(fresh, "window", (0, 1))
    (image,) = ElementTree.fromstring(exported(fresh)).findall(".//{*}image")
    inked = np.asarray(Image.open(io.BytesIO(base64.b64decode(image.get("href").partition(",")[2]))))[..., 3] > 50
    half = inked.shape[1] // 2
    assert inked[:, : half - 1].any(axis=0).all()
    lone = np.argwhere(inked[:, half + 3 :]) + np.array([0, half + 3])
    assert lone.mean(axis=0) / inked.shape == pytest.approx((0.7525, 0.9), abs=0.005)


def test_the_x_axis_of_a_tall_stack_stays_in_sight_above_the_slider(fresh):
    paste(fresh, groups(24))
    fresh.evaluate("scrollTo(0, 200)")
    foot, tuner, whole = (fresh.locator(each).bounding_box() for each in ("#main-figure .foot", "#tuner", SURFACE))
    assert foot["y"] + foot["height"] <= tuner["y"] + 1 < fresh.viewport_size["height"] < whole["y"] + whole["height"]
    assert np.ptp(np.asarray(Image.open(io.BytesIO(fresh.screenshot(clip=foot))).convert("L"))[8:24]) > 100


def test_a_long_legend_leaves_a_map_its_height_on_a_phone(phone):
    rows = [f"{x + row % 6},{y},Sampling site number {row % 6}" for row, (x, y) in enumerate(NORMAL.reshape(-1, 2))]
    paste(phone, "\n".join(["x,mass,site", *rows]))
    open_view(phone, "joint")
    press(phone, ["ArrowRight"])
    assert phone.locator("#main-figure .cursor").bounding_box()["height"] > 200

"""Figures on the screen and in exports: their ranges, gestures and text."""

from xml.etree import ElementTree

import numpy as np
import pytest

from tests.browser.controls import download, open_view, paste_values, set_option, start_over
from tests.browser.driving import paste, wait_ready
from tests.report.making import NORMAL

SURFACE = "#main-figure .surface"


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


def exported(page, **fields):
    page.click("#export-open")
    page.wait_for_selector("#python-text:not(:empty)")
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
    fresh.click("#main-figure [aria-label='Reset zoom']")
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
    paste(fresh, "day\n" + "\n".join(map(str, np.datetime64("2024-07-01") + (40 * NORMAL).astype(int))))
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
    swipe(phone, [(-30, -10), (-120, -40)], [(30, 10), (120, 40)])
    zoomed = typed_range(phone)
    assert float(zoomed[1]) - float(zoomed[0]) == pytest.approx(2, rel=0.25)
    assert phone.evaluate("visualViewport.scale") == 1
    before = phone.evaluate("scrollY")
    swipe(phone, [(0, -60), (0, 60)])
    assert phone.evaluate("scrollY") < before - 50
    assert typed_range(phone) == zoomed

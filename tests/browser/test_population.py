"""The Population view: its heat map, its table of units, and their exports."""

import base64
import io
import re

import numpy as np
import pytest

from tests.browser.controls import download, facts, open_files, open_view, rows_of, set_option, start_over, state
from tests.browser.driving import axe_violations, wait_settled
from tests.report.making import recording_files

CHOSEN = "#unit-table tr[aria-selected=true] td:first-child"


@pytest.fixture(autouse=True)
def opened(page):
    start_over(page)
    files = recording_files(units=40)
    open_files(page, *({"name": name, "mimeType": "text/csv", "buffer": content} for name, content in files))


def names(page):
    return [row[0] for row in rows_of(page, "#unit-table tbody")]


def test_the_files_of_a_recording_open_in_population(page):
    assert (page.get_attribute("body", "data-view"), state(page)) == ("population", "ready")
    assert facts(page)["Units"] == "40"
    assert re.match("2[0-3] of 40 units respond", page.inner_text("#findings"))
    assert page.inner_text("#detail-heading") == page.inner_text(CHOSEN)
    assert not axe_violations(page)


def test_a_click_and_the_arrow_keys_choose_a_unit_and_keep_the_focus(page):
    page.click("#unit-table td:text-is('u30')")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "ArrowDown"):
        page.keyboard.press(key)
    wait_settled(page)
    assert page.inner_text("#detail-heading") == page.evaluate("document.activeElement.cells[0].textContent") == "u32"
    assert [figure.get_attribute("data-key") for figure in page.locator("#detail figure").all()] == [
        "unit",
        "pooled",
        "conditions",
        "intervals",
    ]
    scrolled = page.locator("#unit-table .scroller").evaluate("(box) => box.scrollTop")
    set_option(page, "bandwidth", 0.1)
    assert page.inner_text(CHOSEN) == "u32"
    assert page.locator("#unit-table .scroller").evaluate("(box) => box.scrollTop") == scrolled > 0


def test_a_unit_chosen_while_other_work_runs_does_not_swallow_that_work(page):
    page.evaluate("""() => {
      const heights = document.querySelector("[name=heights]");
      heights.value = "rate";
      heights.dispatchEvent(new Event("change"));
      document.querySelector("#unit-table tbody").rows[33].click();
    }""")
    wait_settled(page)
    assert (page.inner_text("[data-key=main] h2"), page.inner_text("#detail-heading")) == ("Rates by unit", "u33")
    set_option(page, "heights", "z")


def test_a_heading_sorts_by_number_with_empty_cells_last(page):
    for sign, direction in ((1, "ascending"), (-1, "descending")):
        page.click("#unit-table th:has-text('Latency') button")
        header, *rows = rows_of(page, "#unit-table table")
        [place] = [place for place, heading in enumerate(header) if heading.startswith("Latency")]
        cells = [row[place] for row in rows]
        known = [sign * float(cell) for cell in cells if cell]
        assert (known, any(cells[len(known) :])) == (sorted(known), False)
        assert page.get_attribute("#unit-table th:has-text('Latency')", "aria-sort") == direction
    page.click("#unit-table th:first-child button")
    assert names(page) == [f"u{unit}" for unit in range(40)]


def test_the_heat_map_reads_out_the_row_under_the_pointer_and_a_click_chooses_it(page):
    set_option(page, "sort", "unit")
    page.click("#unit-table td:text-is('u5')")
    wait_settled(page)
    marks = page.locator("[data-key=main] .mark")
    marks.last.scroll_into_view_if_needed()
    box = marks.last.bounding_box()
    page.mouse.move(box["x"] - 30, box["y"] + box["height"] / 2)
    assert re.fullmatch(r"x 0\.\d+ · Unit u5 · Z-score \S+", page.inner_text("[data-key=main] .readout"))
    page.mouse.move(box["x"] - 30, box["y"] + 60)
    under = re.search(r"Unit (\S+)", page.inner_text("[data-key=main] .readout"))[1]
    page.mouse.down()
    page.mouse.up()
    wait_settled(page)
    assert page.inner_text("#detail-heading") == page.inner_text(CHOSEN) == under != "u5"
    set_option(page, "sort", "latency")


def test_the_svg_holds_the_heat_map_the_right_way_up_and_the_npz_the_matrix(page):
    from matplotlib.image import imread

    set_option(page, "sort", "unit")
    page.click("#export-open")
    pictures = re.findall(rb'href="data:image/png;base64,([^"]+)"', download(page, "#export-svg"))
    assert len(pictures) == 3
    dots = imread(io.BytesIO(base64.b64decode(pictures[0])))
    redness = (dots[..., 0] - dots[..., 2])[np.rint((np.arange(40) + 0.5) * len(dots) / 40).astype(int)]
    peaks = [np.mean(np.flatnonzero(row > 0.3)) / len(row) * 1.5 - 0.5 for row in redness[:20]]
    assert np.median(np.abs(peaks - (0.075 + 0.02 * np.arange(20)))) < 0.02
    arrays = np.load(io.BytesIO(download(page, "#export-npz")))
    assert (arrays["rates"].shape[:2], arrays["conditions"].tolist()) == ((40, 2), ["c0", "c1"])
    page.keyboard.press("Escape")
    set_option(page, "sort", "latency")


def test_another_view_has_no_table_of_units(page):
    start_over(page)
    assert (page.is_visible("#unit-table"), page.locator("#detail figure").count()) == (False, 0)
    open_view(page, "population")
    assert page.locator("#detail figure").count() == 5


def open_many(page, seed):
    files = recording_files(units=250, trials=40, seed=seed)
    page.set_input_files("#files", [{"name": name, "mimeType": "text/csv", "buffer": text} for name, text in files])
    page.wait_for_selector("body.provisional[data-state=busy] [data-key=main] canvas")


def test_the_heat_map_of_many_units_comes_before_their_tests_and_a_choice_made_meanwhile_holds(page):
    open_many(page, 1)
    page.locator("#unit-table td:text-is('u3')").dispatch_event("click")
    wait_settled(page)
    assert re.match(r"1[23]\d of 250 units respond", page.inner_text("#findings"))
    assert page.inner_text("#detail-heading") == page.inner_text(CHOSEN) == "u3"


def test_the_tests_show_their_progress_and_can_be_stopped(open_page):
    page = open_page()
    open_many(page, 2)
    page.wait_for_selector("#progress[value]:not([hidden])")
    page.locator("#stop").dispatch_event("click")
    assert (wait_settled(page), page.is_visible("#unit-table")) == ("error", False)
    page.click("#problem-actions button")
    assert wait_settled(page) == "ready"


def test_the_narrowest_phone_needs_no_sideways_scrolling(open_page):
    page = open_page(viewport={"width": 320, "height": 640}, color_scheme="dark")
    open_view(page, "population")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert not axe_violations(page)


def test_the_response_window_is_dragged_or_moved_by_keys(page):
    handle = page.get_by_role("slider", name="Response window, end")
    handle.scroll_into_view_if_needed()
    before, box = rows_of(page, "#unit-table tbody")[1], handle.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] - 100, box["y"] + 5)
    page.mouse.up()
    wait_settled(page)
    field = page.locator("[name=evoked]").last
    dragged = float(field.input_value())
    assert 0.2 < dragged < 0.8 and rows_of(page, "#unit-table tbody")[1] != before
    handle.press("ArrowRight")
    wait_settled(page)
    assert float(field.input_value()) == pytest.approx(dragged + 0.01)

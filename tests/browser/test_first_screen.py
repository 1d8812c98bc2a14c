"""The first screen holds the answer and little else, and the rest is one click away."""

import pytest

from kde_core.examples import EXAMPLES
from kde_core.views.registry import TABS
from tests.browser.controls import open_view, set_option, start_over
from tests.browser.driving import paste

MOST_CONTROLS = 18
CONTROLS_IN_SIGHT = """() => [...document.querySelectorAll("a, button, input, select, textarea, summary")]
  .filter((control) => control.checkVisibility({ visibilityProperty: true }) && !control.closest("#views"))
  .filter((control) => control.getBoundingClientRect().top < innerHeight)
  .map((control) => control.ariaLabel || control.id || control.textContent)"""


@pytest.fixture(scope="module")
def laptop(recorder, site_url):
    page = recorder.open(site_url, viewport={"width": 1366, "height": 768})
    yield page
    page.context.close()


@pytest.mark.parametrize("view", TABS)
def test_each_view_opens_with_few_controls(laptop, requests, view):
    open_view(laptop, view)
    controls = laptop.evaluate(CONTROLS_IN_SIGHT)
    assert "export-open" in controls
    assert len(controls) <= MOST_CONTROLS, controls


def test_a_users_table_of_groups_has_few_controls_too(laptop, requests):
    start_over(laptop)
    paste(laptop, EXAMPLES["penguins"].text)
    set_option(laptop, "group", "species")
    laptop.mouse.move(0, 0)
    laptop.focus("#data")
    assert len(laptop.evaluate(CONTROLS_IN_SIGHT)) <= MOST_CONTROLS


def test_more_stays_open_through_other_data_and_views(open_page):
    page = open_page()
    assert not page.is_visible("[name=band]")
    page.click("#settings-open")
    paste(page, "1 2 4 8 9")
    open_view(page, "rate")
    assert page.is_visible("[name=band]")
    page.click("#settings-close")
    assert not page.is_visible("[name=band]")


def test_a_finding_leads_to_its_page_of_the_manual(page):
    start_over(page)
    with page.expect_popup() as opened:
        page.click("#findings .why")
    assert opened.value.inner_text("h1") == "Which peaks are real"
    opened.value.close()


def middles(page, selector):
    """How far down the page the middle of each matching element lies."""
    boxes = [each.bounding_box() for each in page.locator(selector).all()]
    return [box["y"] + box["height"] / 2 for box in boxes]


@pytest.mark.parametrize("width", [390, 1024, 1366])
def test_what_belongs_together_stays_on_one_line(open_page, width):
    page = open_page(viewport={"width": width, "height": 768})
    slider = middles(page, "#tuner-label, #slider, #typed, #tuner-unit")
    assert slider == pytest.approx([slider[0]] * 4, abs=3)
    page.click("#export-open")
    page.wait_for_selector("#export-preview[src]")
    formats = middles(page, "#export-svg, #export-pdf, #export-png")
    assert formats == pytest.approx([formats[0]] * 3, abs=1)


def test_no_line_ends_within_a_p_value(page):
    start_over(page)
    lines_at_each_width = """(chance) => [...Array(300).keys()].map((extra) => {
      chance.parentElement.style.width = `${100 + extra}px`;
      return chance.getClientRects().length;
    })"""
    assert set(page.locator("#findings").get_by_text("p < 0.001", exact=True).evaluate(lines_at_each_width)) == {1}

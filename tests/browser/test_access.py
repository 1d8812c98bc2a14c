"""The page for everyone: screen readers, the keyboard alone, phones and laptops."""

import pytest

from kde_core.views.registry import TABS
from tests.browser.controls import facts, open_view, revealed, start_over
from tests.browser.driving import axe_violations, bandwidth, paste, wait_ready

VIEWS = ("density", "rate", "joint", "classify", "learn")
UNFOLD = """() => {
  document.querySelectorAll("details").forEach((details) => { details.open = true });
  document.querySelector("body:not(.more) #settings-open")?.click();
}"""
CONTROLS = """() => [...document.querySelectorAll("a, button, input, select, textarea, summary, .surface")]
  .filter((control) => control.checkVisibility() && !control.disabled)"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 375)])
def test_axe_finds_nothing_and_nothing_overflows(open_page, scheme, width):
    page = open_page(color_scheme=scheme, viewport={"width": width, "height": 768})
    page.evaluate(UNFOLD)
    for view in VIEWS:
        open_view(page, view)
        page.mouse.move(0, 0)
        assert axe_violations(page) == [], view
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view
    open_view(page, "density")
    for dialog, filled in (("sheet", "#sheet td"), ("export", "#python-text:not(:empty)"), ("about", "#about p")):
        page.click(f"#{dialog}-open")
        page.wait_for_selector(filled)
        assert axe_violations(page) == [], dialog
        page.keyboard.press("Escape")
    paste(page, "no numbers")
    assert axe_violations(page) == []


def test_a_laptop_shows_the_answer_and_its_figure_without_scrolling(open_page):
    page = open_page(viewport={"width": 1366, "height": 680})
    for view in VIEWS:
        open_view(page, view)
        box = page.locator("#main-figure .surface").first.bounding_box()
        assert box["y"] + box["height"] <= 680, view


@pytest.mark.parametrize("view", TABS)
def test_tab_reaches_every_control(page, view):
    start_over(page)
    open_view(page, view)
    page.evaluate(UNFOLD)
    controls = page.evaluate_handle(CONTROLS)
    page.evaluate("window.reached = new Set()")
    page.evaluate("document.addEventListener('focusin', (event) => reached.add(event.target))")
    page.focus("#views a")
    for _ in range(controls.evaluate("(all) => all.length") + 15):
        page.keyboard.press("Tab")
    missed = "(all) => all.filter((control) => !reached.has(control)).map((control) => control.outerHTML)"
    assert [control for control in controls.evaluate(missed) if "data-view" not in control] == []


def test_a_job_by_keyboard_alone_never_loses_the_focus(page):
    start_over(page)
    revealed(page.locator("#clear")).focus()
    page.keyboard.press("Enter")
    page.keyboard.type("1 2 4 8 9")
    wait_ready(page)
    assert facts(page)["N"] == "5"
    before = bandwidth(page)
    revealed(page.locator("[name=kernel]")).focus()
    page.keyboard.press("ArrowDown")
    wait_ready(page)
    assert bandwidth(page) != before
    assert page.evaluate("document.activeElement.name") == "kernel"
    page.focus("#sheet-open")
    page.keyboard.press("Enter")
    page.wait_for_selector("#sheet td")
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.id") == "sheet-open"

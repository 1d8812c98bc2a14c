"""Links, sliders and the first screen do what they say."""

import re

import numpy as np
import pytest

from app.lessons import LESSONS
from tests.browser.controls import facts, open_lesson, open_view, set_option, start_over, table
from tests.browser.driving import axe_violations, paste, wait_ready, wait_settled

POINTS = np.repeat([1, 30], 60)[:, None] * np.random.default_rng(4).normal(size=(120, 2))
GROUPED = "x,y,kind\n" + "\n".join(f"{x:.5f},{y:.5f},{'pq'[row // 60]}" for row, (x, y) in enumerate(POINTS))


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def widths(page):
    header, *rows = table(page, "groups")
    columns = [place for place, name in enumerate(header) if re.search("width", name, re.IGNORECASE)]
    assert columns
    return np.array([[float(row[place]) for place in columns] for row in rows])


def test_a_link_gives_the_same_rate_and_tells_both_people_what_stayed_out(page, open_page):
    text = "trial,first,second\n" + "\n".join(f"{row // 20},{x:.4f},{y:.4f}" for row, (x, y) in enumerate(POINTS))
    paste(page, text)
    open_view(page, "rate")
    for name, value in (("column", "second"), ("trial_count", 9), ("title", "Ward 4")):
        set_option(page, name, value)
    link = page.text_content("#link-text")
    assert not re.search("second|Ward", link)
    other = open_page(link, wait=False)
    wait_settled(other)
    paste(other, text)
    assert (facts(other), other.input_value("[name=column]")) == (facts(page), "second")
    assert "“Title”" in page.text_content("#unlinked")
    assert page.text_content("#unlinked") in other.inner_text("#notice")
    assert axe_violations(other) == []


def test_a_lesson_link_can_be_tried_again_after_a_failed_download(open_page, site_url):
    page = open_page(site_url + "licenses.txt", wait=False)
    page.route("**/interpreter.*", lambda route: route.abort(), times=1)
    page.goto(site_url + "#v=1&view=learn&lesson=cross-validation&seed=5")
    assert wait_settled(page) == "error"
    page.get_by_role("button", name="Try again").click()
    wait_ready(page)
    assert page.input_value("[name=seed]") == "5"


def test_log_sliders_reach_both_ends(page):
    tried = 0
    for lesson in LESSONS:
        open_lesson(page, lesson.key)
        for control in lesson.controls(next(iter(lesson.steps))):
            for key, end in (("End", control.high), ("Home", control.low)) if control.positive else ():
                page.get_by_label(f"{control.label}, slider", exact=True).press(key)
                wait_settled(page)
                assert float(page.input_value(f"[name={control.name}]")) == end
                tried += 1
    assert tried


@pytest.mark.parametrize("view", ["density", "joint"])
def test_the_slider_scales_each_groups_own_width(page, view):
    paste(page, GROUPED)
    open_view(page, view)
    own = widths(page)
    for _ in range(30):
        page.press("#slider", "ArrowRight")
    wait_ready(page)
    assert widths(page) == pytest.approx(2 * own, rel=0.02)
    page.click("#switch [value=auto]" if view == "density" else "#optimal")
    wait_ready(page)
    assert widths(page).tolist() == own.tolist()


def test_back_to_optimal_clears_a_vertical_width(page):
    open_view(page, "joint")
    optimal = facts(page)
    set_option(page, "y_bandwidth", 9)
    page.click("#optimal")
    wait_ready(page)
    assert (facts(page), page.input_value("[name=y_bandwidth]")) == (optimal, "")


def test_a_phones_first_screen_invites_a_paste_and_has_the_pickers_above_the_answer(open_page):
    page = open_page(viewport={"width": 390, "height": 800})
    invitation = page.get_by_text("Paste your data here. It stays on this computer.")
    parts = invitation, page.locator("#roles"), page.locator("#findings"), page.locator("#main-figure")
    tops = [part.bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)
    assert tops[-1] < 800

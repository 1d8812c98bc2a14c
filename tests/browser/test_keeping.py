"""Nothing that the user entered is lost: not by leaving, a slip of the hand, or a look at something else."""

import pytest

from tests.browser.controls import (
    click,
    drop_files,
    facts,
    open_example,
    open_files,
    open_lesson,
    open_view,
    set_option,
    start_over,
    state,
)
from tests.browser.driving import bandwidth, paste, stored_text, wait_ready, wait_settled

TEXT = "1.5\n2.25\n4\n8.5\n9"
WIDE = "a,b,c\n1.5,2.5,3.1\n2.2,3.1,4.7\n3.3,4.4,5.5\n1.1,2.9,7.2"
FILE = {"name": "first.txt", "mimeType": "text/plain", "buffer": b"1 2 4 8"}


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    wait_settled(page)


def go(page, steps):
    page.evaluate("(steps) => new Promise((done) => { addEventListener('popstate', done); history.go(steps) })", steps)
    wait_settled(page)
    return page.get_attribute("body", "data-view")


def test_leaving_asks_first_unless_only_an_example_is_open(open_page):
    page, asked = open_page(), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    set_option(page, "band", True)
    page.reload()
    assert asked == []
    page.click("#data")
    paste(page, TEXT)
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    assert (asked, page.input_value("#data")) == (["beforeunload"], TEXT)


def test_back_and_forward_pass_through_views_and_steps_and_store_no_setting(open_page):
    page = open_page()  # The shared one remembers the last test's lesson.
    paste(page, TEXT)
    set_option(page, "bandwidth", 0.7391)
    open_view(page, "joint")
    open_lesson(page, "cross-validation")
    first = page.input_value("[name=step]")
    click(page, "#notes button:has-text('Next')")
    second = page.input_value("[name=step]")
    assert (go(page, -1), page.input_value("[name=step]")) == ("learn", first)
    assert (go(page, 1), page.input_value("[name=step]")) == ("learn", second)
    assert [go(page, -3), go(page, -1)] == ["joint", "density"]
    assert (page.input_value("#data"), bandwidth(page)) == (TEXT, 0.7391)
    assert "7391" not in page.url + stored_text(page)


def test_a_look_at_another_view_keeps_the_example_and_the_lesson(page):
    open_example(page, "penguins")
    set_option(page, "kernel", "boxcar")
    open_lesson(page, "cross-validation")
    click(page, "#resample")
    lesson = facts(page)
    open_view(page, "rate")
    open_view(page, "learn")
    assert facts(page) == lesson
    open_view(page, "density")
    assert (page.input_value("#examples"), page.input_value("[name=kernel]")) == ("penguins", "boxcar")


def test_undo_passes_clear_and_typing_and_redo_returns(page):
    paste(page, TEXT)
    click(page, "#clear")
    press(page, "x", "Backspace")
    click(page, "#undo")
    assert page.input_value("#data") == TEXT
    press(page, "Control+Shift+Z")
    assert page.input_value("#data") == ""
    press(page, "Meta+z")
    assert facts(page)["N"] == "5"


def test_undo_brings_back_a_file_that_a_key_replaced(page):
    open_files(page, FILE)
    page.focus("#data")
    press(page, "7", "7", "Control+z")
    assert (page.input_value("#data"), facts(page)["N"]) == ("", "4")


def test_undo_covers_reset_and_the_field_that_has_the_focus(page):
    paste(page, TEXT)
    set_option(page, "kernel", "boxcar")
    set_option(page, "bandwidth", 3)
    click(page, "#reset")
    press(page, "Control+z")
    assert (bandwidth(page), page.input_value("[name=kernel]")) == (3, "boxcar")
    page.focus("#typed")
    press(page, "End", "5", "5", "Control+z")
    assert (bandwidth(page), page.input_value("#typed")) == (3, "3")


def test_a_second_paste_stays_apart_from_the_first(open_page):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.click("#data")
    for text, keys in (("10\n12", ()), ("15\r\n17", ()), ("19", ()), ("3", ["Control+Home"])):
        page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        press(page, *keys, "Control+V")
    assert page.input_value("#data").split() == ["3", "10", "12", "15", "17", "19"]


def test_an_added_file_joins_the_first_and_keeps_the_options(page):
    open_files(page, FILE)
    set_option(page, "bandwidth", 3)
    page.set_input_files("#more-files", {**FILE, "name": "second.txt"})
    wait_ready(page)
    assert (facts(page)["Groups"], bandwidth(page)) == ("2", 3)


def test_ticking_groups_keeps_a_typed_bandwidth(page):
    paste(page, WIDE)
    set_option(page, "bandwidth", 3)
    for ticked in (["a", "b"], ["b"], ["b", "c"]):
        set_option(page, "column", ticked)
        assert bandwidth(page) == 3


@pytest.mark.parametrize("findings", [True, False])
def test_an_error_marks_its_field_and_goes_with_it(page, findings):
    for name, value in (("findings", findings), ("band", True), ("level", 95)):
        set_option(page, name, value)
    assert (state(page), page.get_attribute("[name=level]", "aria-invalid")) == ("error", "true")
    set_option(page, "band", False)
    assert state(page) == "ready"


def test_a_file_chosen_before_the_script_has_loaded_is_opened(open_page, site_url):
    page, held = open_page(site_url + "licenses.txt", wait=False), []
    page.route("**/main*.js", lambda route: held.append(route))
    page.goto(site_url, wait_until="domcontentloaded")
    page.set_input_files("#files", {"name": "early.txt", "mimeType": "text/plain", "buffer": b"0\n1\n3\n"})
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    wait_ready(page)
    assert bandwidth(page) == pytest.approx(2.9246, rel=1e-3)


def test_dropped_onsets_join_the_open_recording(page):
    open_files(page, {"name": "cell.txt", "mimeType": "text/plain", "buffer": b"time (s)\n1.25\n2.5\n3.25\n3.5\n4.75"})
    open_view(page, "rate")
    drop_files(page, ("onsets.csv", "onset (s)\n1\n2\n3\n4"))
    assert page.locator("#held .name").all_inner_texts() == ["cell.txt", "onsets.csv"]
    assert facts(page)["Trials"] == "4"


def test_unticking_the_last_column_draws_nothing(page):
    paste(page, WIDE)
    set_option(page, "column", [])
    assert "No column is ticked" in page.inner_text("#problem-text")
    assert page.locator("[name=column]:checked").count() == 0

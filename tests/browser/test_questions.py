"""Cautions and questions stand above the figure, and one click answers them."""

import pytest

from tests.browser.controls import facts, open_files, open_view, set_option, start_over, table
from tests.browser.driving import axe_violations, paste, wait_ready


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def upload(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def answer(page, words):
    page.locator("#answer").get_by_role("button", name=words, exact=True).click()
    wait_ready(page)


def trial_counts(page):
    header, *rows = table(page, "groups")
    return {row[0]: int(row[header.index("trials")]) for row in rows}


def test_the_time_unit_is_asked_for_above_the_figure(page):
    open_files(page, upload("cell.txt", "110 350 620\n140 480\n90 310 770 800\n"))
    assert page.locator("#questions").bounding_box()["y"] < page.locator("#main-figure").bounding_box()["y"]
    assert axe_violations(page) == []
    answer(page, "Milliseconds")
    assert facts(page)["Window"].endswith(" ms")
    assert "Which unit" not in page.inner_text("#answer")


def test_a_code_for_no_value_is_kept_by_one_click(page):
    paste(page, "wind\n3.1\n-999\n4.6\n2.2\n5.0")
    assert facts(page)["N"] == "4"
    answer(page, "Keep it")
    assert facts(page)["N"] == "5"
    page.evaluate("document.querySelector('#reading-details').open = true")
    page.click("[name=keep][value=missing-codes]")
    wait_ready(page)
    assert facts(page)["N"] == "4"


def test_a_correction_holds_for_its_own_file(page):
    open_files(page, upload("a.txt", "0.1 0.2 0.5\n0.3\n0.2 0.4\n\n"), upload("b.txt", "0.2\n0.1 0.6\n0.3\n0.1 0.2"))
    answer(page, "Next (1 of 2)")
    answer(page, "3 trials")
    assert trial_counts(page) == {"a": 3, "b": 4}
    set_option(page, "file", "b.txt")
    set_option(page, "trial_count@b.txt", 9)
    assert trial_counts(page) == {"a": 3, "b": 9}


def test_onsets_come_from_an_added_file_or_a_pasted_list(page):
    open_files(page, upload("cell.txt", "time (s)\n1.25\n2.5\n3.25\n3.5\n4.75"))
    open_view(page, "rate")
    page.set_input_files("#more-files", upload("log.csv", "at,tone\n1,low\n2,high\n3,low\n4,low"))
    wait_ready(page)
    set_option(page, "events", "log.csv")
    assert trial_counts(page) == {"low": 3, "high": 1}
    page.get_by_role("button", name="Remove log.csv").click()
    wait_ready(page)
    page.focus("[name=onsets]")
    page.keyboard.insert_text("1\n2\n3")
    wait_ready(page)
    assert facts(page)["Trials"] == "3"

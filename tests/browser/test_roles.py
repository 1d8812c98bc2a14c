"""The row of roles, the row filter and the questions, by mouse and keyboard."""

from pathlib import Path

import pytest

from kde_core.examples import EXAMPLES
from tests.browser.controls import facts, open_files, open_view, set_option, start_over, table
from tests.browser.driving import axe_violations, paste, wait_ready, wait_settled

CASES = Path(__file__).parents[1] / "cases"
MICE = "diet,sex,mass\n" + "".join(f"{'ab'[n % 2]},{'fm'[n // 2 % 2]},{20 + n * 37 % 101 / 10}\n" for n in range(80))


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def press(page, words):
    page.get_by_role("button", name=words, exact=True).click()
    wait_ready(page)


def group_sizes(page):
    header, *rows = table(page, "groups")
    return {row[0]: int(row[header.index("n")]) for row in rows}


def opened(page, names, view):
    open_files(page, *(CASES / name for name in names.split()))
    open_view(page, view)


@pytest.mark.parametrize(
    ("name", "answer", "count"),
    [
        ("column-named-n.csv", "No, each row is one value", "50"),
        ("counts-by-group.csv", "Yes, they are counts", "80"),
        ("race-times.txt", "Minutes and seconds", "30"),
    ],
)
def test_a_question_stands_in_place_of_the_findings_until_it_is_answered(page, name, answer, count):
    opened(page, name, "density")
    assert (page.locator("#questions li").count(), page.inner_text("#findings")) == (1, "")
    assert page.is_visible("#main-figure .surface") and axe_violations(page) == []
    press(page, answer)
    assert (page.locator("#questions li").count(), facts(page)["N"]) == (0, count)
    assert page.inner_text("#findings")


@pytest.mark.parametrize(
    ("names", "view", "shown"),
    [
        ("tally-named-people.csv", "density", {"N": "8,439"}),
        ("hour-and-minute.csv", "density", {"N": "60", "Circular mean": "23:30 (resultant length 0.89)"}),
        ("dummy-columns.csv", "density", {"N": "80"}),
        ("numeric-condition.csv", "rate", {"Trials": "50", "Conditions": "5"}),
        ("numeric-condition.csv", "population", {"Trials": "50", "Units": "1"}),
        ("long-recording.csv on-and-off.csv", "rate", {"Trials": "20"}),
        ("long-recording.csv on-and-off.csv", "population", {"Trials": "20"}),
        ("train.csv test.csv", "classify", {"Classes": "2", "Trained / tested": "42 / 18"}),
    ],
)
def test_tables_that_need_no_question(page, names, view, shown):
    opened(page, names, view)
    assert {label: facts(page).get(label) for label in shown} == shown


def test_only_what_goes_round_is_a_circle(page):
    opened(page, "radians.csv", "density")
    assert "Circular mean" in facts(page)
    opened(page, "days-to-heading.csv", "density")
    assert "Circular mean" not in facts(page)


def test_two_clocks_are_named_and_an_unknown_class_is_asked_about(page):
    opened(page, "long-recording.csv onsets-in-ms.csv", "rate")
    assert (wait_settled(page), "another clock" in page.inner_text("#problem")) == ("error", True)
    opened(page, "class-unknown.csv", "classify")
    assert "Held-out accuracy" not in facts(page)
    press(page, "Rows to predict")
    assert facts(page)["Classes"] == "2" and "Held-out accuracy" in facts(page)


def test_small_groups_of_ratings_become_shares_by_one_click(page):
    opened(page, "small-ratings.csv", "density")
    press(page, "Show shares")
    assert "Levels" in facts(page)


def test_rows_are_chosen_by_ticks_and_a_range_and_groups_by_two_columns(page):
    paste(page, MICE)
    set_option(page, "group", "diet")
    page.hover("[name=group]")
    press(page, "Add a column to Compare")
    set_option(page, "group-2", "sex")
    assert group_sizes(page) == {"a: f": 20, "a: m": 20, "b: f": 20, "b: m": 20}
    page.click("#option-where")
    assert axe_violations(page) == []
    press(page, "Only f")
    page.get_by_label("mass from").fill("25")
    wait_ready(page)
    heavy = [line for line in MICE.split()[1:] if ",f," in line and float(line.split(",")[2]) >= 25]
    assert group_sizes(page) == {f"{diet}: f": sum(line[0] == diet for line in heavy) for diet in "ab"}
    press(page, "Use all")
    page.keyboard.press("Escape")
    assert (facts(page)["N"], page.inner_text("#option-where")) == ("80", "All")


def test_a_filter_belongs_to_its_data(page):
    paste(page, MICE)
    page.click("#option-where")
    press(page, "Only f")
    page.keyboard.press("Escape")
    assert paste(page, EXAMPLES["iris"].text) == "ready"
    assert facts(page)["N"] == "150"


def test_the_menu_of_values_opens_on_either_side_of_a_phone(open_page):
    page = open_page(viewport={"width": 390, "height": 800})
    for name in ("column", "where"):
        page.click(f"#option-{name}")
        box = page.locator("details.menu[open] .panel[style]").bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 390
        page.keyboard.press("Escape")

"""The page says what the tests found, and takes circles and detection limits as they come."""

from pathlib import Path

import numpy as np
import pytest

from tests.browser.controls import facts, open_example, open_files, set_option, start_over
from tests.browser.driving import axe_violations, paste, wait_ready


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def findings(page):
    return page.locator(".findings li").all_text_contents()


def test_two_peaks_are_stated_whatever_the_bandwidth(page):
    open_example(page, "faithful")
    (before,) = findings(page)
    set_option(page, "bandwidth", "0.05")
    (after,) = findings(page)
    assert before.startswith("Two peaks") and after.startswith("Two peaks") and "p < 0.001" in after
    set_option(page, "findings", False)
    assert findings(page) == []


def test_groups_are_compared_in_every_arrangement(page):
    rng = np.random.default_rng(0)
    rows = [f"{name},{value:.3f}" for name, mean in (("ash", 0), ("elm", 2)) for value in rng.normal(mean, 1, 80)]
    paste(page, "\n".join(["tree,growth", *rows]))
    for arrangement in ("violin", "ridgeline", "raincloud", "stack"):
        set_option(page, "arrange", arrangement)
        (sentence,) = findings(page)
        assert sentence.startswith("elm is higher than ash by") and "overlap" in sentence
    assert axe_violations(page) == []


def test_subjects_are_asked_about_counted_and_drawn(page):
    open_files(page, Path(__file__).parents[1] / "cases" / "cells-in-mice.csv")
    assert findings(page) == [] and page.locator("#questions li").count() == 1
    page.get_by_role("button", name="Yes, count each").click()
    wait_ready(page)
    (sentence,) = findings(page)
    assert sentence.startswith("No difference is established") and "from 3 and 3 subjects" in sentence
    assert facts(page)["Subjects"] == "6" and axe_violations(page) == []


def test_a_north_wind_has_one_peak_until_the_circle_is_cut(page):
    wind = np.degrees(np.random.default_rng(0).vonmises(0, 4, 300)) % 360
    paste(page, "\n".join(["direction (deg)", *(f"{value:.1f}" for value in wind)]))
    assert "Circular mean" in facts(page) and "Two peaks" not in findings(page)[0]
    page.get_by_role("button", name="Treat as a line").click()
    wait_ready(page)
    assert "Circular mean" not in facts(page) and findings(page)[0].startswith("Two peaks")


def test_cells_below_a_limit_count(page):
    paste(page, "lead\n<0,5\n0,7\n1,2\n<0,5\n2,9\n3,1\n0,9\n1,6")
    assert facts(page)["N"] == "8" and facts(page)["Below 0.5"] == "25%"

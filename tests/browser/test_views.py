"""Every view, and data on their way from one to another."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.views.registry import TABS
from tests.browser.controls import facts, open_example, open_view, set_option, start_over, state
from tests.browser.driving import bandwidth, paste

INKED = """(canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
  .filter((red, at, data) => at % 4 === 0 && data[at + 3] > 0 && Math.abs(red - data[at + 2]) > 60).length"""
RANDOM = np.random.default_rng(5)
POINTS = np.r_[RANDOM.normal(0, 1, (60, 2)), RANDOM.normal(8, 1, (60, 2))]
LABELLED = "a,b,kind\n" + "\n".join(f"{a!r},{b!r},{'pq'[row // 60]}" for row, (a, b) in enumerate(POINTS.tolist()))
TRIALS = [np.sort(RANDOM.normal(0.5, 0.08, count)) for count in (12, 9, 0, 15, 7)]


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_drawn_in_its_view_with_its_credit(page, name):
    open_example(page, name)
    assert (state(page), page.get_attribute("body", "data-view")) == ("ready", EXAMPLES[name].view)
    assert page.inner_text("#credit") == EXAMPLES[name].credit
    assert page.locator("figure[data-key=main] canvas").evaluate(INKED) > 300
    assert all(page.locator("figure .summary").all_text_contents())


@pytest.mark.parametrize("view", TABS)
def test_without_data_a_view_opens_on_its_example(page, view):
    paste(page, "")
    open_view(page, view)
    assert page.input_value("#examples") == TABS[view].example


def test_the_users_data_stays_through_every_view(page):
    paste(page, LABELLED)
    for view in ("joint", "learn", "classify", "density"):
        open_view(page, view)
        assert page.input_value("#data") == LABELLED
        assert state(page) == "ready" or view == "learn"
        if view == "classify":
            assert next(iter(facts(page).values())).startswith("100")


def test_a_rate_is_the_librarys(page):
    open_view(page, "rate")
    paste(page, "\n".join(" ".join(map(repr, trial.tolist())) for trial in TRIALS))
    set_option(page, "window", (0, 1))
    assert (facts(page)["Trials"], facts(page)["Events"]) == ("5", "43")
    assert bandwidth(page) == pytest.approx(kc.rate(TRIALS, window=(0, 1)).selection.value, rel=1e-6)


def test_another_column_can_be_picked(page):
    paste(page, LABELLED)
    set_option(page, "column", ["b"])
    set_option(page, "group", False)
    assert bandwidth(page) == pytest.approx(kc.select_bandwidth(POINTS[:, 1]).value, rel=1e-6)


def test_markup_in_names_stays_text(page):
    name = "<img src=x id=planted>{a|b}"
    paste(page, LABELLED.replace("a,b,", f"{name},b,", 1).replace(",p", f",{name}"))
    for view in ("classify", "joint", "density"):
        open_view(page, view)
        assert state(page) == "ready"
        assert name in page.text_content("#preview")
        assert page.locator("#planted").count() == 0


def test_no_view_asks_another_origin_or_sends_anything(open_page, requests, site_url):
    page = open_page()
    paste(page, LABELLED)
    for view in ("rate", "joint", "classify", "learn", "density"):
        open_view(page, view)
    page.click("#export-open")
    page.wait_for_selector("#python-text:not(:empty)")
    assert len(requests) > 3
    for request in requests:
        assert request.url.removeprefix("blob:").startswith((site_url, "data:"))
        assert (request.method, request.post_data, "?" in request.url) == ("GET", None, False)

"""Stop, a crash and a failed start, as the user meets them."""

import numpy as np
import pytest

import kde_core as kc
from tests.browser.controls import revealed, set_option, state
from tests.browser.driving import bandwidth, paste, wait_ready, wait_settled

VALUES = np.random.default_rng(6).standard_cauchy(2000)
TEXT = "\n".join(map(repr, VALUES.tolist()))
OPTIMUM = pytest.approx(kc.select_bandwidth(VALUES).value, rel=1e-6)


def test_stop_ends_long_work_and_the_input_outlives_it_and_a_crash(open_page):
    page = open_page()
    paste(page, TEXT)
    page.workers[-1].evaluate("() => { self.onmessage = () => { for (;;); } }")
    revealed(page.locator("[name=band]")).check()
    page.click("#stop")
    assert wait_settled(page) == "error"
    assert "Stopped" in page.inner_text("#problem-text")
    assert page.get_attribute("#bandwidth", "data-value") is None
    set_option(page, "band", False)
    assert bandwidth(page) == OPTIMUM

    page.workers[-1].evaluate("() => { self.onmessage = () => { throw new Error('made to crash') } }")
    set_option(page, "peaks", True)
    assert "crashed" in page.inner_text("#problem-text")
    page.click("#problem-actions button")
    wait_ready(page)
    assert (bandwidth(page), page.input_value("#data")) == (OPTIMUM, TEXT)
    assert not page.is_visible("#stop")


@pytest.mark.parametrize(
    ("name", "feature"), [("index.html", "WebAssembly"), ("kde-offline.html", "Array.prototype.with")]
)
def test_an_old_browser_is_told_so_before_python_is_downloaded(open_page, site_url, requests, name, feature):
    page = open_page(site_url + "licenses.txt", wait=False)
    page.add_init_script(f"delete window.{feature}")
    page.goto(site_url + name, wait_until="commit")
    assert wait_settled(page) == "error"
    assert "Safari or iOS 16.4" in page.inner_text("body")
    assert not [request for request in requests if request.url.endswith(".bin")]


def test_a_failed_start_says_why_and_a_second_try_answers_what_was_pasted(open_page, site_url):
    page = open_page(site_url + "licenses.txt", wait=False)
    page.route("**/interpreter.*", lambda route: route.fulfill(status=404), times=1)
    page.goto(site_url)
    paste(page, TEXT)
    assert state(page) == "error"
    assert "404" in page.inner_text("#problem-text")
    page.click("#problem-actions button")
    wait_ready(page)
    assert bandwidth(page) == OPTIMUM

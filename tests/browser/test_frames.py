"""Inside a course site's sandboxed frame, the page works or says what the frame lacks."""

import pytest

from kde_core.site.server import FileHandler
from tests.browser.driving import paste, wait_ready, wait_settled
from tests.browser.launching import served


class SharingHandler(FileHandler):
    """Lets any origin read its files, as GitHub Pages does."""

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()


@pytest.fixture
def framed(browser, tmp_path):
    """Opens an address in a frame of another origin's page, with scripts and the given permissions alone."""
    faults = []
    with browser.new_context() as context, served(tmp_path) as course:
        context.on("weberror", lambda event: faults.append(event.error))

        def framed(url, permissions=""):
            frame = f'<iframe src="{url}" sandbox="allow-scripts {permissions}" width="1200" height="680"></iframe>'
            (tmp_path / "index.html").write_text(f"<!doctype html><title>Course</title>{frame}")
            page = context.new_page()
            page.goto(course)
            return page.frames[1]

        yield framed
    assert not faults


def assert_usable(frame):
    wait_ready(frame)
    assert paste(frame, "1 2 4 8 9") == "ready"
    frame.click("#export-open")
    frame.click("#export-svg")
    frame.wait_for_selector("#export-status:has-text('allow-downloads')")
    frame.click("[data-copy=methods-text]")
    frame.wait_for_selector("#export-status:has-text('Copied.')")
    frame.press("#export-title", "ControlOrMeta+v")
    assert "Shimazaki" in frame.input_value("#export-title")
    frame.click("#export :text-is('Close')")
    assert not frame.is_visible("#export")


def test_with_its_own_origin_the_page_works(framed, site_url):
    assert_usable(framed(site_url, "allow-same-origin"))


def test_without_an_origin_the_one_file_works(framed, site_url):
    assert_usable(framed(site_url + "kde-offline.html"))


def test_without_an_origin_the_page_works_from_a_host_that_shares_its_files(framed, site):
    with served(site, SharingHandler) as url:
        assert_usable(framed(url))


def test_from_another_host_it_names_what_the_frame_lacks(framed, site_url):
    frame = framed(site_url)
    assert wait_settled(frame) == "error"
    assert "allow-same-origin" in frame.inner_text("#problem-text")

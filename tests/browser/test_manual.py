"""The built manual is whole, keeps to its own origin, and its pictures open in the page."""

import re
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup

from kde_core.site.folders import SOURCES
from kde_core.site.manual import manual
from kde_core.views.links import read_link
from tests.browser.driving import axe_violations, wait_ready

MOST_BYTES = 1_500_000
SOURCE_PAGES = sorted((SOURCES / "docs").glob("*.md"))
PAGES = [f"manual/{path.stem}.html" for path in SOURCE_PAGES]
PAGE_LINKS = sorted(
    {link for path in SOURCE_PAGES for link in re.findall(r"\(\.\./(index\.html#[^)\s]+)", path.read_text("utf-8"))}
)


@pytest.fixture(scope="module")
def documents(site):
    return {name: BeautifulSoup((site / name).read_bytes(), "html.parser") for name in PAGES}


def test_the_manual_stays_small():
    assert sum(map(len, manual().values())) < MOST_BYTES


def test_every_link_and_anchor_resolves(site, documents):
    broken = []
    for name, document in documents.items():
        for element in document.select("[href], [src]"):
            address = element.get("href") or element["src"]
            if urlsplit(address).scheme:
                continue
            target, anchor = urldefrag(urljoin(name, address))
            lacks_anchor = anchor and target in documents and not documents[target].find(id=anchor)
            if lacks_anchor or not (site / target).is_file():
                broken.append((name, address))
    assert broken == []


def test_every_picture_of_the_gallery_is_a_link_to_the_page(documents):
    links = [picture.parent["href"] for picture in documents["manual/index.html"].select("img")]
    assert len(links) >= 12
    assert {link.removeprefix("../") for link in links} <= set(PAGE_LINKS)


def test_the_help_of_the_commands_is_in_the_manual(documents):
    assert "--bandwidth" in documents["manual/command-line.html"].select_one("details").text


def test_every_page_loads_from_its_own_origin_and_fits_a_phone(open_page, site_url, requests):
    page = open_page(urljoin(site_url, PAGES[0]), wait=False, viewport={"width": 360, "height": 700})
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    for name in PAGES:
        page.goto(urljoin(site_url, name))
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)"), name
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
        assert page.locator("script").count() == 0, name
    assert complaints == []
    assert {urlsplit(request.url).netloc for request in requests} == {urlsplit(site_url).netloc}


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["index", "groups", "methods"])
def test_the_manual_is_accessible(open_page, site_url, name, scheme):
    page = open_page(urljoin(site_url, f"manual/{name}.html"), wait=False, color_scheme=scheme)
    assert axe_violations(page) == []


@pytest.fixture(scope="module")
def linked_page(recorder, site_url):
    page = recorder.open(site_url)
    yield page
    page.context.close()


@pytest.mark.parametrize("link", PAGE_LINKS)
def test_every_link_to_the_page_opens_what_it_names(linked_page, site_url, requests, link):
    wanted = read_link(urlsplit(link).fragment)
    linked_page.goto(urljoin(site_url, "manual/index.html"))
    linked_page.goto(urljoin(site_url, link))
    wait_ready(linked_page)
    # The page writes into its address what it has really opened.
    opened = dict(parse_qsl(urlsplit(linked_page.url).fragment))
    assert linked_page.get_attribute("body", "data-view") == wanted["view"]
    assert wanted.keys() <= opened.keys()
    assert [opened.get(key) for key in ("example", "lesson")] == [wanted.get(key) for key in ("example", "lesson")]
    assert not linked_page.locator("#problem").is_visible()

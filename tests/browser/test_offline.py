"""Static hosting under a sub-path, use without the server, new versions, and the one-file build."""

import gzip
import re
import shutil

import numpy as np
import pytest

import kde_core as kc
from tests.browser.controls import download
from tests.browser.driving import bandwidth, paste, stored_text, wait_ready
from tests.browser.launching import built_variant, served
from tests.reading.recording_files import mat73
from tests.reading.writers import WRITERS

VALUES = np.random.default_rng(11).gamma(3, size=150)
TEXT = "\n".join(map(str, VALUES))
READERS = ["python_calamine", "quick-xml", "beautifulsoup4", "h5wasm", "The HDF Group"]
PATH = "lab/tools/kde/"


def assert_right_answer(page):
    wait_ready(page)
    assert bandwidth(page) == pytest.approx(kc.select_bandwidth(VALUES).value, rel=1e-6)


def read_file(page, name, content=None):
    content = content or WRITERS[name.removeprefix("values")]([["µ"], *([value] for value in VALUES.tolist())])
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "", "buffer": content})
    page.locator("#held", has_text=name).wait_for()
    assert_right_answer(page)


def use_every_view_and_reader(page):
    for view in ["rate", "joint", "classify", "learn", "density"]:
        page.click(f"#views a[data-view={view}]")
        wait_ready(page)
        assert page.get_attribute("body", "data-view") == view
    for ending in WRITERS:
        read_file(page, f"values{ending}")
    read_file(page, "hdf5.mat", mat73(values=VALUES))


def visit(open_page, url):
    page = open_page(url + PATH, service_workers="allow")
    page.get_by_text("Ready for use offline").wait_for()
    return page


def deploy(site, host):
    shutil.rmtree(host / PATH, ignore_errors=True)
    shutil.copytree(site, host / PATH, copy_function=shutil.copyfile)


def check_for_update(page):
    """The state in which the search for a new version ends; "redundant" if none was installed."""
    return page.evaluate(
        """async () => {
          const { installing } = await (await navigator.serviceWorker.ready).update();
          while (installing?.state === "installing") await new Promise((resolve) => setTimeout(resolve, 20));
          return installing?.state ?? "redundant";
        }"""
    )


@pytest.fixture(scope="module")
def newer_site(tmp_path_factory):
    changes = {
        "index.html": lambda text: text.replace("<title>", "<title>Newer: "),
        "app/__init__.py": lambda text: text + "\nNEWER = True\n",
    }
    return built_variant(tmp_path_factory.mktemp("newer"), changes)


def test_after_one_visit_under_a_sub_path_everything_works_without_the_server(open_page, site, tmp_path):
    deploy(site, tmp_path)
    with served(tmp_path) as url:
        page = visit(open_page, url)
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(f"{url}{PATH}index.html?from=bookmark")
    wait_ready(page)
    assert page.evaluate("firstPython.restored")
    use_every_view_and_reader(page)
    assert b"Mozilla Public License" in download(page, "a[download='licenses.txt']")
    page.click("a[href='kde-offline.html']")
    page.locator("footer", has_text="its server cannot be reached").wait_for()


def test_ready_offline_is_taken_back_when_the_browser_drops_its_files(open_page, site, tmp_path):
    deploy(site, tmp_path)
    with served(tmp_path) as url:
        page = visit(open_page, url)
    page.evaluate("async () => { for (const name of await caches.keys()) await caches.delete(name) }")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.get_by_text("Ready for use offline").wait_for(state="hidden")


def test_a_second_visit_starts_from_a_snapshot_and_outlives_a_bad_one(open_page, site, tmp_path):
    spoil = """async (part) => {
      const cache = await caches.open((await caches.keys())[0]);
      const stored = await cache.match("/python-snapshot");
      const spoiled = part === "layout" ? new Response(stored.body) : new Response("cut short", stored);
      await cache.put("/python-snapshot", spoiled);
    }"""

    def is_restored_on_reload():
        page.goto(url + PATH)
        read_file(page, "values.csv")
        page.get_by_text("Ready for use offline").wait_for()
        return page.evaluate("firstPython.restored")

    deploy(site, tmp_path)
    with served(tmp_path) as url:
        page = visit(open_page, url)
        page.on("dialog", lambda dialog: dialog.accept())
        for part in ("layout", "memory"):
            page.evaluate(spoil, part)
            assert not is_restored_on_reload()
        assert is_restored_on_reload()


def test_a_new_version_replaces_the_old_whole_and_keeps_what_was_pasted(open_page, site, newer_site, tmp_path):
    deploy(site, tmp_path)
    with served(tmp_path) as url:
        page = visit(open_page, url)
        paste(page, TEXT)

        # An upload that is not finished must change nothing.
        deploy(newer_site, tmp_path)
        next((tmp_path / PATH).glob("assets/app.*")).write_bytes(b"cut short")
        assert check_for_update(page) == "redundant"
        other = page.context.new_page()
        other.goto(url + PATH)
        wait_ready(other)
        assert "Newer" not in other.title()
        other.get_by_text("Ready for use offline").wait_for()
        assert check_for_update(other) == "redundant"

        deploy(newer_site, tmp_path)
        # A check made while the other tab's own check still works on the broken upload joins it, and fails with it.
        if check_for_update(page) == "redundant":
            check_for_update(page)
        page.locator("#update").wait_for()

    with page.expect_navigation():
        page.click("#update")
    assert_right_answer(page)
    assert "Newer" in page.title()
    assert page.input_value("#data") == TEXT
    first = TEXT.split()[0]
    assert first not in stored_text(page, first) + page.url

    # The tab that still runs the old version keeps that version's files, until it is closed.
    read_file(other, "values.xlsx")
    other.close()
    page.reload()
    page.get_by_text("Ready for use offline").wait_for()
    page.evaluate(
        "async () => { while ((await caches.keys()).length > 1) await new Promise((r) => setTimeout(r, 20)); }"
    )
    kept = set(re.findall(r"assets/(\S+)", stored_text(page)))
    assert kept == {path.name for path in (newer_site / "assets").iterdir()}


def test_the_offered_file_is_the_entire_app_and_makes_no_request(open_page, page, requests, tmp_path):
    (tmp_path / "saved.html").write_bytes(download(page, "a[href='kde-offline.html']"))
    requests.clear()
    alone = open_page((tmp_path / "saved.html").as_uri(), offline=True)
    use_every_view_and_reader(alone)
    paste(alone, TEXT)
    assert_right_answer(alone)
    assert alone.evaluate("typeof pdfOf") == "undefined"
    alone.click("#export-open")
    assert download(alone, "#export-pdf").startswith(b"%PDF")
    assert [request.url for request in requests] == [(tmp_path / "saved.html").as_uri()]
    assert not alone.is_visible("a[href='kde-offline.html']")


@pytest.mark.parametrize("name", ["index.html", "kde-offline.html"])
def test_both_builds_carry_the_licence_notices(open_page, site_url, name):
    notices = download(open_page(site_url + name, wait=False), "a[download='licenses.txt']").decode()
    holders = ["Mozilla Public License", "Python Software Foundation", "NumPy Developers", "Apache License", "zrender"]
    holders += ["Emscripten authors", "Rich Felker", "Mark Adler", "Julian R Seward", "Meta Platforms", "Anthony Green"]
    holders += ["Thai Open Source", "Stefan Krah", "HACL* Contributors", "Wenzel Jakob", "David M. Gay"]
    assert [holder for holder in [*holders, "Pico", "contourpy", *READERS] if holder not in notices] == []


def test_the_first_answer_needs_at_most_ten_megabytes(open_page, site, site_url, requests):
    open_page()
    names = [request.url.removeprefix(site_url) or "index.html" for request in requests]
    assert sum(len(gzip.compress((site / name).read_bytes(), 6)) for name in set(names) - {"sw.js"}) <= 10e6
    assert not [name for name in names if re.search("spare|calamine|contourpy|h5wasm|blend", name)]

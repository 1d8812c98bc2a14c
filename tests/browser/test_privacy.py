"""Neither the page nor its worker can reach another origin, and pasted data goes nowhere."""

import pytest

from tests.browser.driving import paste, stored_text, wait_ready
from tests.browser.launching import recording_handler, served

SECRET = "7391.046285"
SECRET_NAME = "PatientZebra"
TEXT = f"{SECRET_NAME}\n{SECRET}\n7392.5\n7390.25\n7395.75\n7388.125"

# The same attempts serve a page and a worker. Each ends when it has succeeded or been refused.
ATTEMPTS = """async (url) => {
  const event = (target) => new Promise((resolve) => { target.onload = target.onerror = target.onopen = resolve; });
  const attempts = {
    fetch: () => fetch(`${url}fetch`, { mode: "no-cors" }),
    xhr: () => { const xhr = new XMLHttpRequest(); xhr.open("GET", `${url}xhr`); xhr.send(); return event(xhr); },
    socket: () => event(new WebSocket(`${url.replace("http", "ws")}socket`)),
    module: () => import(`${url}module`),
    font: () => new FontFace("remote", `url(${url}font)`).load(),
    image: () => event(Object.assign(new Image(), { src: `${url}image` })),
    script: () => {
      const script = document.head.appendChild(document.createElement("script"));
      return event(Object.assign(script, { src: `${url}script` }));
    },
    beacon: () => navigator.sendBeacon(`${url}beacon`, "data"),
  };
  for (const attempt of Object.values(attempts)) await Promise.resolve().then(attempt).catch(() => {});
}"""


@pytest.fixture
def elsewhere(tmp_path):
    """A second server on this machine, and the log of what reached it."""
    log = []
    (tmp_path / "index.html").write_text("<!doctype html><title>No policy</title>")
    with served(tmp_path, recording_handler(log)) as url:
        yield url, log


def reached(log):
    return {entry.split()[1].strip("/") for entry in log}


def test_without_a_policy_the_attempts_do_reach_the_second_server(browser, elsewhere, tmp_path):
    url, log = elsewhere
    with served(tmp_path) as home, browser.new_context() as context:
        page = context.new_page()
        page.goto(home)
        page.evaluate(ATTEMPTS, url)
        assert reached(log) >= {"fetch", "xhr", "socket", "module", "font", "image", "script"}
        log.clear()
        with page.expect_worker() as started:
            page.evaluate("window.worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => {}'])))")
        started.value.evaluate(ATTEMPTS, url)
        assert reached(log) >= {"fetch", "xhr", "socket", "module"}


@pytest.mark.parametrize("build", ["hosted", "one file"])
def test_neither_page_nor_worker_reaches_the_second_server(browser, site, site_url, elsewhere, build):
    url, log = elsewhere
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(site_url if build == "hosted" else (site / "kde-offline.html").as_uri())
        wait_ready(page)
        worker = page.workers[0]  # A second one may still be saving a snapshot of Python.
        assert "[native code]" in worker.evaluate("String(fetch)")
        page.evaluate(ATTEMPTS, url)
        worker.evaluate(ATTEMPTS, url)
    assert log == []


def test_pasted_data_reaches_no_request_address_or_storage(open_page, site, requests):
    log = []
    with served(site, recording_handler(log)) as url:
        page = open_page(url, service_workers="allow")
        page.get_by_text("Ready for use offline").wait_for()
        assert paste(page, TEXT) == "ready"
        page.click("#export-open")
        link = page.locator("#link-text", has_text="http").inner_text()
        page.keyboard.press("Escape")
        page.set_input_files(
            "input[type=file]", {"name": f"{SECRET_NAME}.csv", "mimeType": "", "buffer": TEXT.encode()}
        )
        wait_ready(page)
        assert SECRET_NAME in page.inner_text("body")
        sent = [f"{request.url} {request.post_data}" for request in requests]
        traces = "\n".join([*log, *sent, link, page.url, page.title(), stored_text(page, SECRET, SECRET_NAME)])
    assert SECRET not in traces
    assert SECRET_NAME not in traces
    assert {entry.split()[0] for entry in log} <= {"GET", "HEAD"}
    assert all((site / path).exists() for path in reached(log))
    # Without these, browsers write the box to their session files and may send it to a spelling service.
    assert (page.get_attribute("#data", "autocomplete"), page.get_attribute("#data", "spellcheck")) == ("off", "false")


def test_the_search_of_storage_finds_what_is_there(open_page, tmp_path):
    (tmp_path / "index.html").write_text("<!doctype html><title>Stores</title>")
    with served(tmp_path) as url:
        page = open_page(url, wait=False)
        page.evaluate(
            """async () => {
              localStorage.a = "first"; sessionStorage.b = "second"; document.cookie = "c=third";
              history.replaceState("fourth", ""); await (await caches.open("d")).put("e", new Response("a fifth"));
            }"""
        )
        found = stored_text(page, "fifth")
    assert all(word in found for word in ["first", "second", "third", "fourth", "fifth"])

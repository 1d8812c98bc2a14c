"""A smoke test in WebKit, Safari's engine: both builds open files, the hosted one on a second visit.

Playwright cannot drive a stock WebKit.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest

import kde_core as kc
from tests.browser.launching import find_program
from tests.reading.recording_files import nwb

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="WebKitGTK runs on Linux")
PATIENCE_SECONDS = 120


class WebKit:
    """The few commands of WebDriver that the test needs."""

    def __init__(self, port):
        self.port, self.session = port, "/session"
        program = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"))
        wanted = {"webkitgtk:browserOptions": {"binary": str(program), "args": ["--automation"]}}
        self.session += "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def send(self, command, **body):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        connection.request("POST", self.session + command, json.dumps(body))
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)["value"]

    def evaluate(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])

    def text(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').textContent")

    def open_file(self, path):
        [chooser] = self.send("/element", using="css selector", value="#files").values()
        self.send(f"/element/{chooser}/value", text=str(path))
        until(lambda: path.name in self.text("#held"))
        until(lambda: self.evaluate("document.body.dataset.state") in ("ready", "error"))


def until(attempt):
    """The first true result of `attempt`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(ConnectionRefusedError):
            if result := attempt():
                return result
        time.sleep(0.2)
    raise TimeoutError


@pytest.fixture(scope="module")
def webkit():
    driver = find_program("KDE_WEBKIT", ["WebKitWebDriver"], "webkit2gtk-driver")
    screen = find_program("KDE_XVFB", ["xvfb-run"], "xvfb", "xauth")
    assert driver and screen, "Install the packages webkit2gtk-driver, xvfb and xauth."
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([screen, "-a", driver, f"--port={port}", "--host=127.0.0.1"], process_group=0) as process:
        try:
            yield until(lambda: WebKit(port))
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@pytest.mark.parametrize("hosted", [True, False], ids=["hosted", "one file"])
def test_a_text_file_and_large_recordings_open(webkit, site, site_url, tmp_path, hosted):
    webkit.send("/url", url=site_url if hosted else (site / "kde-offline.html").as_uri())
    if hosted:
        until(lambda: webkit.text("#offline"))
        webkit.send("/refresh")
    values = np.random.default_rng(3).normal(size=300)
    np.savetxt(tmp_path / "values.txt", values)
    webkit.open_file(tmp_path / "values.txt")
    assert webkit.text("#problem-text") == ""
    bandwidth = float(webkit.evaluate("document.getElementById('bandwidth').dataset.value"))
    assert bandwidth == pytest.approx(kc.select_bandwidth(values).value, rel=1e-6)
    assert webkit.evaluate("firstPython.restored") == hosted

    for size in (40_000_000, 3_000_000_000):
        path = nwb(tmp_path / f"{size}.nwb")
        os.truncate(path, size)  # The rest is a hole on disk.
        webkit.open_file(path)
        if hosted or size < 1e9:
            assert kc.read_table(path).summary in webkit.text("#reading")
        else:
            assert "up to 1 GB" in webkit.text("#problem-text")
        path.unlink()

"""The built site, a server for it and a browser: for tests and benchmarks alike."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from kde_core.site import build
from kde_core.site.folders import CACHE, SOURCES
from kde_core.site.server import FileHandler, LoopbackServer

CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
CHROMIUM_PLACES = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def built_site(folder=None):
    """The folder named by KDE_SITE, or else a fresh build in `folder`, by default dist/."""
    if "KDE_SITE" in os.environ:
        return Path(os.environ["KDE_SITE"]).resolve()
    return build(folder or SOURCES / "dist")


def built_variant(folder, changes):
    """A build of an altered copy of the checkout. `changes` maps a path to a function from its text to the new one."""
    copy_checkout(folder)
    for name, change in changes.items():
        (folder / name).write_text(change((folder / name).read_text(encoding="utf-8")), encoding="utf-8")
    command = [sys.executable, "-m", "kde_core.site", "build"]
    subprocess.run(command, cwd=folder, env=os.environ | {"KDE_CACHE": str(CACHE)}, check=True)
    return folder / "dist"


def copy_checkout(folder):
    """Copy the sources, without tests or anything built."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "node_modules", "dist", "tests")
    shutil.copytree(SOURCES, folder, ignore=ignored, dirs_exist_ok=True)


def find_program(setting, names, *debian_packages):
    """The program in the environment variable `setting`, or among `names`, installed first if we are Debian's root."""
    if setting in os.environ:
        return os.environ[setting]
    if not any(map(shutil.which, names)) and is_debian_root():
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        install = ["apt-get", "install", "-qq", "--no-install-recommends", *debian_packages]
        subprocess.run(install, check=True, env=quiet)
    return next(filter(None, map(shutil.which, names)), None)


def is_debian_root():
    release = Path("/etc/os-release")
    return release.exists() and "ID=debian" in release.read_text().split() and os.geteuid() == 0


def playwright_program(browser_type):
    """Playwright's own build of a browser, downloaded if it is not there yet."""
    if not Path(browser_type.executable_path).exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", browser_type.name], check=True)
    return browser_type.executable_path


@contextmanager
def launched_browser():
    """A headless Chromium."""
    with sync_playwright() as playwright:
        found = find_program("KDE_BROWSER", CHROMIUM_NAMES + CHROMIUM_PLACES, "chromium")
        program = found or playwright_program(playwright.chromium)
        with playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
            yield browser


@contextmanager
def served(folder, handler=FileHandler):
    """The address of `folder` on a loopback server, which is gone afterwards."""
    with LoopbackServer(folder, handler=handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()


def recording_handler(log):
    """A handler for `served` that appends the request line and headers of everything it receives to `log`."""

    class Handler(FileHandler):
        def parse_request(self):
            parsed = super().parse_request()
            log.append(f"{self.requestline}\n{getattr(self, 'headers', '')}")
            return parsed

    return Handler

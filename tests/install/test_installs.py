"""The package as users get it: from a wheel and from a git URL, in a new environment, away from the checkout."""

import json
import os
import re
import subprocess
import sys
import venv
from zipfile import ZipFile

import numpy as np
import pytest

import kde_core as kc
from tests.browser.driving import bandwidth, paste, wait_ready
from tests.browser.launching import copy_checkout

VALUES = np.random.default_rng(2).normal(size=200)
TEXT = "\n".join(map(str, VALUES))
EXPECTED = pytest.approx(kc.select_bandwidth(VALUES).value, rel=1e-6)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The sources as they are now, committed or not, in a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    copy_checkout(folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Sources"]):
        subprocess.run([*git, *step], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-deps", "-qw", folder, repository], check=True)
    return next(folder.glob("*.whl"))


class Installation:
    def __init__(self, folder, source, cache):
        venv.create(folder / "environment", symlinks=os.name != "nt")
        self.programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
        self.source = source
        settings = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.options = {"cwd": folder, "env": settings | {"KDE_CACHE": str(cache)}, "text": True}

    def run(self, program, *arguments, **options):
        return subprocess.run([self.programs / program, *arguments], capture_output=True, **self.options, **options)

    def pip(self, *arguments):
        command = [sys.executable, "-m", "pip", "--python", self.programs.parent, *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True, **self.options).stdout

    def install(self, extras=""):
        self.pip("install", "--quiet", "--no-compile", f"kde-core{extras} @ {self.source}")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Empty at first, so that one `serve` fetches and compiles everything, as on a user's machine."""
    return tmp_path_factory.mktemp("cache")


def test_the_wheel_holds_one_top_level_package(wheel):
    with ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names} == {"kde_core", f"kde_core-{kc.__version__}.dist-info"}
    assert not [name for name in names if name.endswith(".pyc")]


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_copy_analyses_without_extras_and_serves_with_its_extra(
    kind, wheel, repository, cache, browser, tmp_path
):
    git_url = repository.as_uri().replace("file://", "git+file://localhost")  # older pips insist on a host
    copy = Installation(tmp_path, wheel.as_uri() if kind == "wheel" else git_url, cache)
    copy.install()
    installed = {package["name"] for package in json.loads(copy.pip("list", "--format=json"))}
    assert installed == {"kde-core", "numpy", "beautifulsoup4", "msgspec", "soupsieve", "typing_extensions"}
    assert copy.run("python", "-c", "import app").returncode == 1

    (tmp_path / "values.txt").write_text(TEXT)
    result = copy.run("kde-core", "density", "values.txt", "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["series"][0]["bandwidth"] == EXPECTED

    refused = copy.run("kde-core", "serve", "--port", "0", "--no-open")
    assert refused.returncode == 2
    assert ".[serve]" in refused.stderr

    copy.install("[serve]")
    command = [copy.programs / "kde-core", "serve", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **copy.options) as server:
        try:
            [url] = re.findall(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())
            with browser.new_page() as page:
                page.goto(url)
                wait_ready(page)
                assert paste(page, TEXT) == "ready"
                assert bandwidth(page) == EXPECTED
        finally:
            server.terminate()

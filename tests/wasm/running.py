"""Runs a module of the checkout inside Pyodide, on the very packs that the page loads."""

import subprocess

from kde_core.site.cache import cached
from kde_core.site.folders import CACHE, SOURCES, write_folder
from kde_core.site.runtime import compiled, pack, runtime
from kde_core.site.toolchain import pyodide_command, wheel_files

WRITERS = ["mat4py", "openpyxl", "et_xmlfile", "xlwt"]
TOOLS = ["pytest", "iniconfig", "packaging", "pluggy", "pygments", "ssdensity", *WRITERS]


def run_in_pyodide(module, arguments):
    """The exit status of `python -m module arguments`. Of the checkout, only tests/ and its settings are there."""
    packs = {name: path for name, path in runtime().assets.items() if name != "interpreter"}
    packs["tools"] = tools_pack(packs["library"], packs["spare"])
    mounts = {"/home/checkout/tests": SOURCES / "tests"}
    if (SOURCES.parent / "shared").is_dir():
        mounts["/home/shared"] = (SOURCES.parent / "shared").resolve()
    settings = {"pyproject.toml": (SOURCES / "pyproject.toml").read_bytes()}
    home = cached(CACHE / "settings", settings.values(), lambda folder: make_home(folder, settings))
    mounts = {"/home/checkout": home} | mounts
    return subprocess.call(pyodide_command(module, arguments, mounts=mounts, packs=list(packs.values())))


def make_home(folder, settings):
    write_folder(folder, settings)
    (folder / "tests").mkdir()


def tools_pack(library, spare):
    lines = (SOURCES / "requirements-test.txt").read_text().split()
    pins = [line for line in lines if line.partition("==")[0].lower() in TOOLS]

    def make(folder):
        files = wheel_files(*pins)
        files = compiled("the test tools (once)", files, docstrings=True, library=[library, spare])
        write_folder(folder, {"tools.bin": pack(files)})

    return cached(CACHE / "tools", [library.parent.name, *pins], make) / "tools.bin"

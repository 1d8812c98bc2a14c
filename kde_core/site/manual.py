"""The manual, built by MkDocs from docs/ with its pictures."""

import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from kde_core.errors import InputError
from kde_core.site.cache import cached
from kde_core.site.folders import CACHE, LIBRARY, SOURCES, Files, flatten, read_folder
from kde_core.site.toolchain import run

TOOLS = ("mkdocs", "markdown", "matplotlib", "numpy")


def manual() -> Files:
    """Every file of the manual, below manual/."""
    # The library and the lessons draw the pictures, so they are inputs too.
    sources = read_folder(LIBRARY, "kde_core/")
    sources |= read_folder(SOURCES / "app", "app/")
    sources |= read_folder(SOURCES / "docs", "docs/")
    folder = cached(CACHE / "manual", [*flatten(sources), *_tool_versions()], _make_manual)
    return read_folder(folder, "manual/")


def _tool_versions() -> list[str]:
    try:
        return [version(tool) for tool in TOOLS]
    except PackageNotFoundError:
        raise InputError(
            "Building the manual needs the extra 'serve'. In a clone, run: pip install '.[serve]'"
        ) from None


def _make_manual(folder: Path) -> None:
    command = [sys.executable, "-m", "kde_core.site.mkdocs", str(folder)]
    run("Building the manual", command, folder=LIBRARY.parent)

"""Where the page's sources and the build's cache are, and how folders are read and written."""

import os
from collections.abc import Mapping
from pathlib import Path

Files = dict[str, bytes]
"""File contents by relative path, with forward slashes."""

HERE = Path(__file__).resolve().parent
LIBRARY = HERE.parent
INSTALLED = (HERE / "page").is_dir()
SOURCES = HERE / "page" if INSTALLED else LIBRARY.parent

INTERNALS = SOURCES / "static" / "internals"
_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache")
CACHE = Path(os.environ.get("KDE_CACHE") or (_USER_CACHE / "kde-core" if INSTALLED else SOURCES / ".cache")).resolve()


def read_folder(folder: Path, prefix: str = "") -> Files:
    """Every file below `folder` but Python's caches and hidden files, with `prefix` before each path."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        prefix + name: path.read_bytes()
        for name, path in paths.items()
        if "__pycache__" not in name and not path.name.startswith(".")
    }


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` below `folder`, in their order."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def flatten(files: Files) -> list[str | bytes]:
    """The names and contents of `files`, as the inputs of a cached step."""
    return [*files, *files.values()]

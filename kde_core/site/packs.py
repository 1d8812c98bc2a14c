"""Packs: sets of compiled Python files in the form that static/engine/packs.js unpacks."""

import gzip
import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from kde_core.site.folders import HERE, Files, read_folder, write_folder
from kde_core.site.toolchain import pyodide_command, run


def compress(content: bytes) -> bytes:
    """Gzip, with the same result on every run. The page inflates assets itself, so hosts need not compress."""
    return gzip.compress(content, mtime=0)


def pack(files: Mapping[str, bytes]) -> bytes:
    """One line of JSON with each file's size by its path, then the contents in that order; compressed.

    >>> gzip.decompress(pack({"a.txt": b"one", "b/c.txt": b"two"}))
    b'{"a.txt": 3, "b/c.txt": 3}\\nonetwo'
    """
    index = json.dumps({name: len(content) for name, content in files.items()})
    return compress(b"".join([index.encode(), b"\n", *files.values()]))


def compiled(what: str, files: Files, *, docstrings: bool, library: Sequence[Path] = ()) -> Files:
    """`files` with bytecode in place of source, which makes Python start about three times as fast.

    `library` holds the packs that the compiler itself runs on, once there are any.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_folder(folder, {"bytecode.py": (HERE / "bytecode.py").read_bytes()})
        write_folder(folder / "files", files)
        arguments = ["files", "0" if docstrings else "2"]
        run(f"Compiling {what}", pyodide_command("bytecode", arguments, mounts={"/job": folder}, packs=library))
        return read_folder(folder / "files")

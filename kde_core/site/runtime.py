"""The Python files that the page gets, compiled and in the packs that static/internals/packs.js unpacks."""

import gzip
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kde_core.site.cache import cached
from kde_core.site.folders import CACHE, HERE, INTERNALS, LIBRARY, SOURCES, Files, flatten, read_folder, write_folder
from kde_core.site.h5wasm import h5wasm_parts
from kde_core.site.toolchain import CONTENTS, node_modules, pyodide_command, read_zip, run, wheel_files

WHEELS = {
    "numpy": ["numpy==2.6.0"],
    "contourpy": ["contourpy==1.4.0"],
    "bs4": ["beautifulsoup4==4.15.0", "typing_extensions==4.16.0"],
    "python_calamine": ["python-calamine==0.12.0"],
    "msgspec": ["msgspec==0.23.0"],
}
# The wheels that the page starts with, each with its pack. Every text file needs bs4's decoder, which is small.
STARTING = {"numpy": "numpy", "bs4": "library"}
WEIGHTS = "kde_core.estimators.blend.weights"  # A package of this project that has a pack to itself.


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
        write_folder(folder, {"bytecode.py": (INTERNALS / "bytecode.py").read_bytes()})
        write_folder(folder / "files", files)
        arguments = ["files", "0" if docstrings else "2"]
        run(f"Compiling {what}", pyodide_command("bytecode", arguments, mounts={"/job": folder}, packs=library))
        return read_folder(folder / "files")


@dataclass(frozen=True)
class Runtime:
    """The compressed interpreter and packs by name, and for each module that loads on first use, its pack."""

    assets: dict[str, Path]
    deferred: dict[str, str]


def runtime() -> Runtime:
    """Everything that the page's worker loads, built if need be."""
    pyodide = node_modules() / "pyodide"
    recipe = [path.read_bytes() for path in (HERE / "runtime.py", INTERNALS / "bytecode.py")]
    version = (pyodide / "package.json").read_bytes()
    others = cached(
        CACHE / "runtime",
        [version, repr(CONTENTS), *recipe],
        lambda folder: write_folder(folder, _third_party(pyodide)),
    )

    own = own_files()

    def compile_own(folder: Path) -> None:
        library = [others / f"{name}.bin" for name in ("library", "numpy", "spare")]
        files = compiled("kde_core and app", own, docstrings=False, library=library)
        weights = {path: files.pop(path) for path in list(files) if path.startswith(WEIGHTS.replace(".", "/"))}
        write_folder(folder, {"app.bin": pack(files), "blend.bin": pack(weights)})

    app = cached(CACHE / "app", [others.name, *flatten(own)], compile_own)
    hdf5 = cached(
        CACHE / "h5wasm",
        [pyodide.parents[1].name, (HERE / "h5wasm.py").read_bytes()],
        lambda folder: write_folder(folder, {"h5wasm.bin": pack({"h5wasm.wasm": h5wasm_parts()[1]})}),
    )
    packs = [*sorted(others.glob("*.bin")), hdf5 / "h5wasm.bin", app / "blend.bin", app / "app.bin"]
    deferred = json.loads((others / "deferred.json").read_bytes()) | {"h5wasm": "h5wasm", WEIGHTS: "blend"}
    return Runtime({path.stem: path for path in packs}, deferred)


def own_files() -> Files:
    """This project's Python files and data that run in the page."""
    files = read_folder(LIBRARY, "kde_core/") | read_folder(SOURCES / "app", "app/")
    files |= {
        path.name: path.read_bytes()
        for path in (SOURCES / "static" / "engine" / "bridge.py", INTERNALS / "generated.py")
    }
    native = ("kde_core/site", "kde_core/cli", "kde_core/sklearn")
    return {name: content for name, content in files.items() if not name.startswith(native)}


def _third_party(pyodide: Path) -> Files:
    unused, spares = (re.compile(CONTENTS[name], re.VERBOSE) for name in ("unused", "spare"))
    sources = {"library": read_zip(pyodide / CONTENTS["library"])}
    sources |= {name: wheel_files(*requirements) for name, requirements in WHEELS.items()}
    wanted = {path: content for files in sources.values() for path, content in files.items() if not unused.search(path)}
    wanted |= dict.fromkeys(CONTENTS["emptied"], b"")
    packs: dict[str, Files] = {name: {} for name in [*sources, "spare"] if STARTING.get(name, name) == name}
    deferred = {name: name for name in WHEELS if name not in STARTING}
    for path, content in compiled("Python's library and NumPy (once)", wanted, docstrings=False).items():
        if spare := spares.match(path):
            deferred[spare[1].replace("/", ".")] = home = "spare"
        else:
            home = next(name for name, files in sources.items() if path in files or path.removesuffix("c") in files)
        packs[STARTING.get(home, home)][path] = content
    return {f"{name}.bin": pack(files) for name, files in packs.items()} | {
        "interpreter.bin": compress((pyodide / CONTENTS["interpreter"]).read_bytes()),
        "deferred.json": json.dumps(deferred).encode(),
    }

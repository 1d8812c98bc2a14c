"""Decides which Python files the page gets, and which of them it loads only on first use."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from kde_core.site.cache import cached
from kde_core.site.folders import CACHE, HERE, LIBRARY, SOURCES, Files, flatten, read_folder, write_folder
from kde_core.site.packs import compiled, compress, pack
from kde_core.site.toolchain import node_modules, read_zip, wheel_files

WHEELS = {
    "numpy": ["numpy==2.6.0"],
    "contourpy": ["contourpy==1.4.0"],
    "mat4py": ["mat4py==0.6.0"],
    "openpyxl": ["openpyxl==3.1.5", "et_xmlfile==2.0.0"],
}
UNUSED = re.compile(
    r"\.dist-info/|/tests/|_tests\.cpython|\.(pyi|pxd|h|c|a|pc|ini|md|typed|build)$"
    r"|^numpy/(f2py|_pyinstaller|conftest|random/_examples|_core/include)"
)

# Modules that an analysis does not need. They go in the pack "spare", so importing one is slower, never an error.
SPARE = re.compile(
    r"""(
      _pydatetime | _pyio | _pyrepl | __hello__ | __phello__ | antigravity | argparse | bdb | cProfile | cmd | code
    | compileall | configparser | dbm | difflib | doctest | email | filecmp | fileinput | ftplib | getopt | getpass
    | gettext | http | imaplib | importlib/metadata | logging/(config|handlers) | mailbox | mimetypes | modulefinder
    | multiprocessing | netrc | optparse | pdb | pickletools | plistlib | poplib | profile | pstats | pty | pyclbr
    | pydoc | rlcompleter | sched | shelve | smtplib | socketserver | sqlite3 | symtable | tabnanny | tarfile | this
    | tomllib | trace | tracemalloc | unittest | urllib/(request|robotparser) | wave | webbrowser | wsgiref | xml
    | xmlrpc | zipapp | zoneinfo | numpy/testing | pyodide/console
    | encodings/(?!__init__|aliases|ascii|utf_|latin_1|cp1252|cp437|idna|unicode_escape)\w+
    )(/|\.pyc$)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Runtime:
    """The compressed interpreter and packs by name, and for each module that loads on first use, its pack."""

    assets: dict[str, Path]
    deferred: dict[str, str]


def runtime() -> Runtime:
    """Everything that the page's worker loads, built if need be."""
    pyodide = node_modules() / "pyodide"
    recipe = [(HERE / name).read_bytes() for name in ("runtime.py", "packs.py", "bytecode.py")]
    version = (pyodide / "package.json").read_bytes()
    others = cached(CACHE / "runtime", [version, *recipe], lambda folder: write_folder(folder, _third_party(pyodide)))

    own = own_files()

    def compile_own(folder: Path) -> None:
        library = [others / f"{name}.bin" for name in ("library", "numpy", "spare")]
        files = compiled("kde_core and app", own, docstrings=True, library=library)
        write_folder(folder, {"app.bin": pack(files)})

    app = cached(CACHE / "app", [others.name, *flatten(own)], compile_own)
    assets = {path.stem: path for path in [*sorted(others.glob("*.bin")), app / "app.bin"]}
    return Runtime(assets, json.loads((others / "deferred.json").read_bytes()))


def own_files() -> Files:
    """This project's Python files and data that run in the page."""
    files = read_folder(LIBRARY, "kde_core/") | read_folder(SOURCES / "app", "app/")
    files |= {path.name: path.read_bytes() for path in sorted((SOURCES / "static" / "engine").glob("*.py"))}
    return {name: content for name, content in files.items() if not name.startswith(("kde_core/site", "kde_core/cli"))}


def _third_party(pyodide: Path) -> Files:
    sources = {"library": read_zip(pyodide / "python_stdlib.zip")}
    sources |= {name: wheel_files(*requirements) for name, requirements in WHEELS.items()}
    wanted = {path: content for files in sources.values() for path, content in files.items() if not UNUSED.search(path)}
    wanted |= {f"numpy/_core/{name}.py": b"" for name in ("_add_newdocs", "_add_newdocs_scalars")}  # only docstrings
    packs: dict[str, Files] = {name: {} for name in [*sources, "spare"]}
    deferred = {name: name for name in WHEELS if name != "numpy"}
    for path, content in compiled("Python's library and NumPy (once)", wanted, docstrings=False).items():
        if spare := SPARE.match(path):
            deferred[spare[1].replace("/", ".")] = home = "spare"
        else:
            home = next(name for name, files in sources.items() if path in files or path.removesuffix("c") in files)
        packs[home][path] = content
    return {f"{name}.bin": pack(files) for name, files in packs.items()} | {
        "interpreter.bin": compress((pyodide / "pyodide.asm.wasm").read_bytes()),
        "deferred.json": json.dumps(deferred).encode(),
    }

#!/usr/bin/env python3
"""Build, serve, test or benchmark the project. Needs only Python 3.11 or later: it makes its own environment.

usage: python3 build.py [build] [--out DIR]              write the page to dist/
       python3 build.py serve [--port N] [--no-open]     build it and serve it on this computer
       python3 build.py test [STAGE ...] [-- OPTIONS]    lint, scripts, native, wasm, browser, install; or all
       python3 build.py bench [NAME ...]                 measure speed, memory and accuracy beside other tools
"""

import os
import runpy
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
COMMANDS = {
    "build": ("requirements-build.txt", ["kde_core.site", "build"]),
    "serve": ("requirements-build.txt", ["kde_core.site", "serve"]),
    "test": ("requirements-test.txt", ["tests.stages"]),
    "bench": ("requirements-bench.txt", ["tests.benchmarks"]),
}


def environment(requirements: str) -> Path:
    """The Python of .venv, with the pinned requirements installed."""
    # Importing the package would need NumPy, which is not there yet.
    caching = runpy.run_path(str(ROOT / "kde_core" / "site" / "cache.py"))
    folder = ROOT / ".venv"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    created, installed = folder / "created", folder / f"installed-{requirements}"
    pins = caching["digest"](path.read_bytes() for path in sorted(ROOT.glob("requirements-*.txt")))
    with caching["locked"](ROOT / ".cache" / "venv.lock"):
        if not (created.exists() and python.exists()):
            venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
            created.touch()
        if not installed.exists() or installed.read_text() != pins:
            print(f"Installing {requirements} into .venv...", file=sys.stderr, flush=True)
            pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            if subprocess.call([*pip, "--requirement", str(ROOT / requirements)]):
                sys.exit("That failed with the output above. Note that the first run needs the network.")
            installed.write_text(pins)
    return python


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("This project needs Python 3.11 or later.")
    command = arguments.pop(0) if arguments and not arguments[0].startswith("-") else "build"
    if command not in COMMANDS or (command == "build" and {"-h", "--help"} & set(arguments)):
        print(__doc__)
        return 0 if command in COMMANDS else 2
    requirements, module = COMMANDS[command]
    if command in ("build", "serve"):
        arguments = ["--out", str(ROOT / "dist"), *arguments]
    else:
        os.chdir(ROOT)
    line = [str(environment(requirements)), "-m", *module, *arguments]
    os.environ["PYTHONPATH"] = str(ROOT)
    if os.name != "nt":
        os.execv(line[0], line)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the child gets Ctrl-C too, and ends in its own way
    return subprocess.call(line)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Runs the linters, the type checks and the tests. Options after `--` go to pytest; paths there replace a stage's."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from kde_core.site.cache import digest, locked
from kde_core.site.folders import CACHE, flatten
from kde_core.site.toolchain import NODE, NPM, package_files, run
from tests.wasm.running import run_in_pyodide

PYTHON = [sys.executable, "-m"]
NATIVE_FOLDERS = {"browser", "install", "benchmarks", "scripts", "training", "__pycache__"}
STAGES = ["lint", "scripts", "native", "wasm", "browser", "install"]


def install_script_tools():
    installed, pins = Path("node_modules", ".installed"), digest(flatten(package_files()))
    with locked(CACHE / "tools.lock"):
        if not installed.exists() or installed.read_text() != pins:
            run("Fetching the JavaScript tools", [*NPM, "ci", "--ignore-scripts"])
            installed.write_text(pins)


def lint():
    commands = {
        "ruff check": [*PYTHON, "ruff", "check"],
        "ruff format": [*PYTHON, "ruff", "format", "--check"],
        "mypy": [*PYTHON, "mypy"],
        "import-linter": [str(Path(sys.executable).with_name("lint-imports")), "--no-cache"],
        "biome": [*NODE, "node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings"],
        "tsc": [*NODE, "node_modules/typescript/bin/tsc"],
    }
    failed = [name for name, command in commands.items() if subprocess.call(command)]
    if failed:
        print(f"Faults found by {', '.join(failed)}")
    return len(failed)


def run_stage(stage, options):
    """The stage's exit status."""
    if stage in ("lint", "scripts", "browser"):
        install_script_tools()
    if stage == "lint":
        return lint()
    if stage == "scripts":
        return subprocess.call([*NODE, "--test", "tests/scripts/*.test.mjs"])
    if stage == "native":
        paths = ["--ignore=tests/browser", "--ignore=tests/install"]
    elif stage == "wasm":
        paths = [f"tests/{path.name}" for path in sorted(Path("tests").iterdir()) if is_portable(path)]
    else:
        paths = [f"tests/{stage}"]
    if any(Path(option.partition("::")[0]).exists() for option in options):
        paths = []
    if stage == "wasm":
        return run_in_pyodide("tests.wasm.session", ["-q", *paths, *options])
    return subprocess.call([*PYTHON, "pytest", "-q", *paths, *options])


def is_portable(path):
    return path.is_dir() and path.name not in NATIVE_FOLDERS


def main(arguments):
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(prog="build.py test", description=__doc__)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"any of: {', '.join(STAGES)} (default: all)")
    stages = parser.parse_args(arguments[:split]).stages or STAGES
    if not set(stages) <= set(STAGES):
        parser.error(f"choose stages from {', '.join(STAGES)}")
    results = []
    for stage in stages:
        print(f"\n== {stage} ==", flush=True)
        started = time.monotonic()
        results.append((stage, run_stage(stage, arguments[split + 1 :]), time.monotonic() - started))
    print()
    for stage, status, seconds in results:
        print(f"{stage:8} {'FAILED' if status else 'ok':6} {seconds:4.0f} s")
    return 1 if any(status for _, status, _ in results) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Replaces each .py file below a folder by its bytecode. Runs inside Pyodide, whose bytecode the page needs."""

import importlib
import py_compile
import sys
from pathlib import Path


def compile_folder(folder: Path, optimize: int) -> None:
    """Compile in place. Tracebacks name files relative to `folder`; `optimize=2` drops docstrings and asserts."""
    for source in sorted(folder.rglob("*.py")):
        py_compile.compile(
            str(source),
            cfile=f"{source}c",
            dfile=source.relative_to(folder).as_posix(),
            doraise=True,
            optimize=optimize,
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
        )
        source.unlink()


def keep_generated_code(folder: Path) -> None:
    """Import the app from `folder`, and store there the code that doing so generates."""
    sys.path.insert(0, str(folder.resolve()))
    generated = importlib.import_module("generated")
    generated.install()
    importlib.import_module("app")
    generated.save()


if __name__ == "__main__":
    files = Path(sys.argv[1])
    compile_folder(files, int(sys.argv[2]))
    if (files / "generated.pyc").exists():
        keep_generated_code(files)

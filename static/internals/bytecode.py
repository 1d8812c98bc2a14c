"""Replaces each .py file below a folder by its bytecode. Runs inside Pyodide, whose bytecode the page needs."""

import ast
import importlib
import importlib.util
import marshal
import sys
from pathlib import Path

# The head of a .pyc file (PEP 552): its flag says that no source is to be checked, so the source's hash may be blank.
UNCHECKED_HEAD = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def compile_folder(folder: Path, optimize: int) -> None:
    """Compile in place. Tracebacks name files relative to `folder`; `optimize=2` drops docstrings and asserts."""
    for source in sorted(folder.rglob("*.py")):
        tree = ast.parse(source.read_bytes())
        drop_annotations(tree)
        code = compile(tree, source.relative_to(folder).as_posix(), "exec", optimize=optimize)
        source.with_suffix(".pyc").write_bytes(UNCHECKED_HEAD + marshal.dumps(code))
        source.unlink()


def drop_annotations(tree: ast.Module) -> None:
    """Python compiles a second function for the annotations of each. Only a decorator would read them."""
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef) and not function.decorator_list:
            function.returns = None
            for argument in ast.walk(function.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None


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

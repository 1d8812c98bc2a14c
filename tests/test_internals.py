"""What static/internals/contents.toml says of Pyodide's package and of NumPy's wheel."""

import ast
import json

from kde_core.site.folders import HERE
from kde_core.site.runtime import WHEELS
from kde_core.site.toolchain import CONTENTS, node_modules, wheel_files


def test_the_files_and_wheel_tags_are_those_of_the_pinned_pyodide():
    folder = node_modules() / "pyodide"
    info = json.loads((folder / "pyodide-lock.json").read_bytes())["info"]
    assert (folder / CONTENTS["interpreter"]).is_file()
    assert (folder / CONTENTS["library"]).is_file()
    assert CONTENTS["wheel_tags"][1::2] == [
        info["python"].rpartition(".")[0],
        f"pyemscripten_{info['abi_version']}_wasm32",
    ]


def test_the_notices_are_those_of_the_python_that_ships():
    version = json.loads((node_modules() / "pyodide" / "pyodide-lock.json").read_bytes())["info"]["python"]
    assert f"CPython {version} " in (HERE / "notices" / "Pyodide.txt").read_text(encoding="utf-8")


def test_only_numpys_own_start_imports_the_emptied_modules_and_it_takes_no_name_from_them():
    files = wheel_files(*WHEELS["numpy"])
    assert {path for path in CONTENTS["emptied"] if path.startswith("numpy/")} <= set(files)
    users = [
        path
        for path, text in files.items()
        if path.endswith(".py") and "/tests/" not in path and b"_add_newdocs" in text
    ]
    for path in set(users) - set(CONTENTS["emptied"]):
        for node in ast.walk(ast.parse(files[path])):
            assert not (isinstance(node, ast.ImportFrom) and "_add_newdocs" in (node.module or "")), path
            assert not (isinstance(node, ast.Attribute) and "_add_newdocs" in ast.unparse(node.value)), path

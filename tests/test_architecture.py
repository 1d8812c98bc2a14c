"""The rules of docs/architecture.md that import-linter does not check."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = {path: path.read_text(encoding="utf-8") for top in ("kde_core", "app") for path in (ROOT / top).rglob("*.py")}


def test_no_folder_holds_more_than_a_dozen_modules():
    sizes = Counter(path.parent for path in SOURCES if not path.stem.startswith("__"))
    assert {folder.name: size for folder, size in sizes.items() if size > 12} == {}


def test_no_class_name_has_two_meanings():
    nodes = (node for text in SOURCES.values() for node in ast.walk(ast.parse(text)))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_public_names_are_imported_by_string_and_no_module_imports_them():
    hidden = re.compile(r"""import_module\(f?["']kde_core|^\s*(import kde_core\b|from kde_core import)""", re.MULTILINE)
    found = [
        path for path, text in SOURCES.items() if "kde_core" in path.relative_to(ROOT).parts and hidden.search(text)
    ]
    assert found == [ROOT / "kde_core" / "__init__.py"]

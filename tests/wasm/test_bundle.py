"""Inside Pyodide, the tests must meet what users meet: the shipped bytecode, with 32-bit integers."""

import importlib
import pkgutil
import sys

import numpy as np
import pytest

import app
import kde_core

pytestmark = pytest.mark.skipif(sys.platform != "emscripten", reason="runs in the wasm stage")


def test_the_code_under_test_is_the_shipped_bytecode():
    for module in (kde_core, app, np, pkgutil):
        assert module.__file__.startswith("/lib/packs/")
        assert module.__file__.endswith(".pyc")


def test_default_integers_have_32_bits():
    assert np.arange(3).dtype == np.int32


@pytest.mark.parametrize("name", ["app", "kde_core", "contourpy", "bs4", "python_calamine"])
def test_every_shipped_module_imports_or_asks_for_an_extra(name):
    package = importlib.import_module(name)
    missing = set()
    for module in pkgutil.walk_packages(package.__path__, f"{name}."):
        try:
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            missing.add(error.name.partition(".")[0])
    assert missing <= {"matplotlib", "bokeh", "h5py"}


def test_a_missing_import_fails_in_the_library_and_skips_in_a_test():
    with pytest.raises(ModuleNotFoundError):
        exec("import scipy", {"__name__": "kde_core.curves.curve"})
    with pytest.raises(pytest.skip.Exception):
        import scipy  # noqa: F401

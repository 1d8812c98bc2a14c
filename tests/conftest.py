"""Fixtures for every test."""

from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data files beside the checkout, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data files are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def browser():
    from tests.browser.launching import launched_browser  # Playwright is not there inside Pyodide

    with launched_browser() as browser:
        yield browser

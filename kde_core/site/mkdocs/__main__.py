"""Builds the manual into the folder that is named. A broken link or anchor fails the build."""

import sys
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config

from kde_core.site.folders import SOURCES

if __name__ == "__main__":
    # A process of its own: in an installed copy, `app` must not become importable in the user's program.
    sys.path.insert(0, str(SOURCES))
    settings = Path(__file__).with_name("mkdocs.yml")
    site = Path(sys.argv[1]).resolve()
    build(load_config(str(settings), docs_dir=str(SOURCES / "docs"), site_dir=str(site)))

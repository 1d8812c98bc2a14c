"""Lets app/ write the opening example into index.html, so that it shows before Python has loaded."""

import importlib
import sys
from pathlib import Path

from kde_core.site.folders import SOURCES

if __name__ == "__main__":
    # A process of its own: in an installed copy, `app` must not become importable in the user's program.
    sys.path.insert(0, str(SOURCES))
    render = importlib.import_module("app.prerender").render
    Path(sys.argv[1]).write_bytes(render((SOURCES / "index.html").read_text(encoding="utf-8")).encode())

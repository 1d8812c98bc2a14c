"""Serves the built page to this computer alone."""

import contextlib
import functools
import sys
import webbrowser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from kde_core.errors import InputError
from kde_core.site.folders import CACHE
from kde_core.site.site import build


class FileHandler(SimpleHTTPRequestHandler):
    """Sends files as a plain static host does, without logging."""

    # The registry of some Windows machines calls scripts plain text, which browsers refuse for a service worker.
    extensions_map = {".js": "text/javascript", ".css": "text/css"}  # noqa: RUF012

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the tab was closed during a download
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class LoopbackServer(ThreadingHTTPServer):
    """A server of the files in `folder` that only this computer can reach. Port 0 takes any free port."""

    request_queue_size = 32
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use

    def __init__(self, folder: Path, port: int = 0, handler: type[FileHandler] = FileHandler) -> None:
        super().__init__(("127.0.0.1", port), functools.partial(handler, directory=str(folder)))
        self.url = f"http://127.0.0.1:{self.server_port}/"


def serve(port: int = 8000, *, open_browser: bool = True, folder: Path = CACHE / "dist") -> None:
    """Build the page into `folder`, print its address, and serve it until Ctrl-C."""
    try:
        server = LoopbackServer(folder, port)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot serve on port {port} ({error}). Choose another, or any free one: --port 0") from None
    with server, contextlib.suppress(KeyboardInterrupt):
        build(folder)
        print(f"Serving at {server.url} (Ctrl-C stops it)", flush=True)
        if open_browser:
            webbrowser.open(server.url)
        server.serve_forever()

"""Builds the web page as static files and serves it, from a checkout or from an installed package."""

from kde_core.site.server import serve
from kde_core.site.site import build

__all__ = ["build", "serve"]

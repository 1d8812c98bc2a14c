"""Puts the page together in its two forms: static files for a host, and one file that holds everything."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping

from kde_core.site.cache import digest
from kde_core.site.folders import Files, flatten

HEAD_MARK = "<!-- build:head -->"
LICENSES_LINK = 'href="licenses.txt" download'
POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data: blob:"


def hosted_site(
    html: str, bundles: Files, assets: Files, deferred: Mapping[str, str], licenses: bytes, manual: Files
) -> Files:
    """The files for a static host. Assets are named by their content, so two versions cannot be mixed."""
    files: Files = {}

    def add(name: str, content: bytes) -> str:
        stem, suffix = name.split(".")
        url = f"assets/{stem}.{digest([content])}.{suffix}"
        files[url] = content
        return url

    places = {name: {"url": add(f"{name}.bin", content)} for name, content in assets.items()}
    first = add("head-start.js", _worker_source(bundles) + bundles["head-start.js"])
    script, style, pdf = (add(name, bundles[name]) for name in ("main.js", "main.css", "pdf.js"))
    html = html.replace(LICENSES_LINK, f'href="{add("licenses.txt", licenses)}" download="licenses.txt"')
    version = digest([html, bundles["service-worker.js"], *files, *flatten(manual)])
    head = [
        _opening(bundles, "'self'", "style-src 'self'; connect-src 'self'; worker-src 'self' blob:"),
        _manifest(assets, places, deferred, version, pdf),
        f'<script defer src="{first}" data-next="{script}"></script>',
        f'<link rel="stylesheet" href="{style}">',
        f'<link rel="preload" as="script" href="{script}">',
    ]
    page = html.replace(HEAD_MARK, "\n".join(head)).encode()
    # The service worker keeps this copy of the page: index.html may already be another version's when it asks.
    release = {"version": version, "page": add("page.bin", page), "manual": list(manual)}
    hashes = {url: _hash(content) for url, content in files.items()}
    service_worker = f"const RELEASE = {json.dumps(release | {'hashes': hashes})};\n".encode()
    return {
        **files,
        **manual,
        "licenses.txt": licenses,
        "index.html": page,
        "sw.js": service_worker + bundles["service-worker.js"],
    }


def single_file(html: str, bundles: Files, assets: Files, deferred: Mapping[str, str], licenses: bytes) -> bytes:
    """The whole app as one page, whose policy allows no network request at all."""
    # esbuild itself escapes closing tags.
    script, pdf = (bundles[name].replace(b"<!--", rb"\x3C!--") for name in ("main.js", "pdf.js"))
    script = _worker_source(bundles) + script
    style = bundles["main.css"]
    places = {name: {"base64": _base64(content)} for name, content in assets.items()}
    head = [
        _opening(bundles, f"'{_hash(script)}' '{_hash(pdf)}'", f"style-src '{_hash(style)}'; worker-src blob:"),
        f"<style>{style.decode()}</style>",
    ]
    tail = f"{_manifest(assets, places, deferred, None)}\n<script>{script.decode()}</script>\n"
    tail += f'<script type="text/plain" id="pdf-source">{pdf.decode()}</script>\n'  # It is run when first needed.
    html = re.sub(r"(?<=\s)data-hosted\b", "hidden data-hosted", html)
    html = html.replace(LICENSES_LINK, f'href="data:text/plain;base64,{_base64(licenses)}" download="licenses.txt"')
    body, closing, rest = html.rpartition("</body>")
    return (body.replace(HEAD_MARK, "\n".join(head)) + tail + closing + rest).encode()


def _worker_source(bundles: Files) -> bytes:
    """A statement that hands the first script the worker's text, so that it can start the worker at once."""
    text = json.dumps(bundles["worker.js"].decode()).replace("<", r"\x3C")
    return f"globalThis.workerSource={text};\n".encode()


def _opening(bundles: Files, scripts: str, others: str) -> str:
    """The page's policy, which allows these sources, and the check of the browser."""
    check = bundles["browser-check.js"]
    policy = f"{POLICY}; script-src {scripts} '{_hash(check)}' 'wasm-unsafe-eval'; {others}"
    return f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<script>{check.decode()}</script>'


def _manifest(
    assets: Files, places: Mapping[str, dict[str, str]], deferred: Mapping[str, str], version: str | None, pdf: str = ""
) -> str:
    entries = {name: {**places[name], "size": len(content)} for name, content in assets.items()}
    manifest = json.dumps({"version": version, "assets": entries, "deferred": deferred, "pdf": pdf})
    return f'<script type="application/json" id="engine-manifest">{manifest}</script>'


def _hash(content: bytes) -> str:
    return "sha256-" + _base64(hashlib.sha256(content).digest())


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()

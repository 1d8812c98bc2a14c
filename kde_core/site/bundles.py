"""Bundles the scripts and styles in static/ with esbuild."""

import tempfile
from pathlib import Path

from kde_core.site.cache import cached
from kde_core.site.folders import CACHE, HERE, SOURCES, Files, flatten, read_folder, write_folder
from kde_core.site.h5wasm import h5wasm_parts
from kde_core.site.toolchain import NODE, node_modules, run

ENTRIES = [
    "main=main.js",
    "pdf=plot/pdf.js",
    "browser-check=engine/browser-check.js",
    "head-start=engine/head-start.js",
    "worker=engine/worker.js",
    "service-worker=engine/service-worker.js",
]
OPTIONS = [
    "--bundle",
    "--minify",
    "--format=iife",
    "--target=es2022",
    "--legal-comments=none",  # licenses.txt has them in full
    "--loader:.svg=dataurl",
    "--loader:.png=dataurl",
    "--loader:.ttf=base64",
    "--external:node:*",  # Pyodide's loader imports these only under Node
    "--external:ws",
    *(f"--external:{name}" for name in ("canvg", "dompurify", "html2canvas")),  # jsPDF needs these only for HTML.
    "--log-override:empty-import-meta=silent",
]


def bundles() -> Files:
    """main.css, and a script for each of the entries."""
    modules = node_modules()
    sources = read_folder(SOURCES / "static")

    def bundle(folder: Path) -> None:
        # Beside the pinned packages, no other node_modules folder can take their place.
        with tempfile.TemporaryDirectory(dir=modules.parent) as copy:
            write_folder(Path(copy), sources | {"internals/hdf5-script.js": h5wasm_parts()[0]})
            command = [*NODE, str(modules / "esbuild" / "bin" / "esbuild"), *ENTRIES, *OPTIONS, f"--outdir={folder}"]
            run("Bundling scripts and styles", command, folder=Path(copy))

    inputs = [
        modules.parent.name,
        *((HERE / name).read_bytes() for name in ("bundles.py", "h5wasm.py")),
        *flatten(sources),
    ]
    return read_folder(cached(CACHE / "bundles", inputs, bundle))

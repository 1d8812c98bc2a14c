"""h5wasm in two parts: its script, which the page's policy lets only the worker's own text hold, and its binary."""

import re

from kde_core.site.toolchain import node_modules

SCRIPT = "h5wasm/dist/esm/hdf5_util.js"
EMBEDDED = re.compile(r"(?s)return binaryDecode\('(.*?)'\)(?=\}function getBinarySync)")
ESCAPED = {"n": "\n", "r": "\r", "\\": "\\", "'": "'"}


def h5wasm_parts() -> tuple[bytes, bytes]:
    """The script, which then takes the option `wasmBinary`, and the WebAssembly that it held as a string."""
    before, literal, after = EMBEDDED.split((node_modules() / SCRIPT).read_bytes().decode())
    binary = re.sub(r"(?s)\\(.)", lambda match: ESCAPED[match[1]], literal).encode("latin-1")
    return f"{before}return moduleArg.wasmBinary{after}".encode(), binary

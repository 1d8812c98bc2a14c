"""Gathers the licence notices of everything that the page ships."""

import json
import re

from kde_core.site.folders import HERE, SOURCES, Files, read_folder
from kde_core.site.runtime import WHEELS
from kde_core.site.toolchain import node_modules, wheel_files

NOTICE = re.compile(r"(^|/)(licen[cs]e|notice|copyright)|_license", re.IGNORECASE)
SCRIPTS = ["zrender", "tslib", "@picocss/pico", "h5wasm", "jspdf", "svg2pdf.js", "@expo-google-fonts/arimo"]
SCRIPTS += ["@babel/runtime", "fflate", "fast-png", "iobuffer", "pako"]  # Within jsPDF.
SCRIPTS += ["cssesc", "font-family-papandreou", "specificity", "svgpath"]  # Within svg2pdf.js.


def license_notices() -> bytes:
    """One UTF-8 text with this project's licence and every third party's."""
    notices = {"kde-core": (SOURCES / "LICENSE").read_bytes()}
    notices |= {name.removesuffix(".txt"): text for name, text in read_folder(HERE / "notices").items()}
    for name in SCRIPTS:
        folder = node_modules() / name
        version = json.loads((folder / "package.json").read_bytes())["version"]
        paths = sorted(folder.glob("*"))
        files = {path.name: path.read_bytes() for path in paths if path.is_file()}
        notices |= _notices(files, f"{name} {version}: ")
    for requirements in WHEELS.values():
        files = {path: text for path, text in wheel_files(*requirements).items() if ".dist-info/" in path}
        notices |= _notices(files)
        notices |= {path: _components(text) for path, text in files.items() if path.endswith(".cyclonedx.json")}
    rule = "=" * 100
    return b"\n\n".join(f"{rule}\n{title}\n{rule}\n\n".encode() + text for title, text in notices.items())


def _notices(files: Files, prefix: str = "") -> Files:
    return {prefix + path: text for path, text in files.items() if NOTICE.search(path)}


def _components(bill: bytes) -> bytes:
    """What is compiled into a wheel, such as Rust crates, from its bill of materials in the CycloneDX format."""
    lines = ["The wheel holds these components. The texts of their licences stand elsewhere in this file.", ""]
    for part in json.loads(bill)["components"]:
        if part["scope"] == "required":
            terms = part["licenses"][0]["expression"]
            authors = part.get("author", f"the authors of {part['name']}")
            lines.append(f"{part['name']} {part['version']}, by {authors}: {terms}")
    return "\n".join(lines).encode()

"""The start of the page, to its first computed answer, beside stock Pyodide that only imports NumPy."""

import gzip
import shutil
import statistics
import tempfile
from pathlib import Path

from kde_core.site.runtime import WHEELS
from kde_core.site.toolchain import node_modules, wheels
from tests.benchmarks.harness import Row
from tests.browser.launching import built_site, launched_browser, served

TITLE = "Start-up in Chromium, served on loopback"
ROUNDS = 5
STOCK_PAGE = """<!doctype html><title>Stock Pyodide</title><body><script type="module">
import {{ loadPyodide }} from "./pyodide.mjs";
const pyodide = await loadPyodide();
await pyodide.loadPackage("./{wheel}");
pyodide.runPython("import numpy");
document.body.dataset.state = "ready";
</script>"""

# Pastes as soon as the example's figure is there, so that the answer cannot be the one made at build time.
STOPWATCH = """
window.times = {};
function paste() {
  const box = document.getElementById("data");
  box.value = Array.from({ length: 200 }, () => Math.random() + Math.random()).join("\\n");
  box.dispatchEvent(new Event("input"));
}
new MutationObserver(() => {
  if (!times.figure && document.querySelector("canvas")) {
    times.figure = performance.now();
    setTimeout(paste);
  }
  if (document.body?.dataset.state === "ready") times.ready ??= performance.now();
}).observe(document, { subtree: true, childList: true, attributeFilter: ["data-state"] });
"""


def visit(context, url):
    """Seconds from navigation to the figure and to the answer, and the addresses requested until then."""
    with context.new_page() as page:
        requested = set()
        page.on("request", lambda request: requested.add(request.url))
        page.add_init_script(STOPWATCH)
        page.goto(url)
        page.locator("body[data-state=ready]").wait_for(state="attached", timeout=120_000)
        marks = {name: time / 1000 for name, time in page.evaluate("times").items()} | {"requested": set(requested)}
        if url.startswith("http") and page.locator("#offline").count():
            page.get_by_text("Ready for use offline").wait_for()
        return marks


def visits(browser, url):
    """A first visit in a fresh profile, and as "again" the seconds to the answer of a second."""
    with browser.new_context() as context:
        return visit(context, url) | {"again": visit(context, url)["ready"]}


def compressed_size(folder, url, requested):
    names = [address.removeprefix(url) for address in requested if address.startswith(url)]
    return sum(len(gzip.compress((folder / (name or "index.html")).read_bytes(), 6)) for name in names)


def run():
    with tempfile.TemporaryDirectory() as name:
        site, stock = built_site(Path(name, "site")), Path(name, "stock")
        shutil.copytree(node_modules() / "pyodide", stock)
        [wheel] = wheels(*WHEELS["numpy"])
        shutil.copy(wheel, stock)
        (stock / "index.html").write_text(STOCK_PAGE.format(wheel=wheel.name))
        with launched_browser() as browser, served(site) as our_url, served(stock) as stock_url:
            urls = [our_url, (site / "kde-offline.html").as_uri(), stock_url]
            hosted, single, peer = zip(*[[visits(browser, url) for url in urls] for _ in range(ROUNDS)], strict=True)

        def median(runs, mark="ready"):
            return statistics.median(run[mark] for run in runs)

        note = f"median of {ROUNDS}"
        yield Row("First answer", median(hosted), median(peer), median(peer) / median(hosted), at_least=2.5, note=note)
        ours, theirs = median(hosted, "again"), median(peer, "again")
        yield Row("First answer of a second visit", ours, theirs, theirs / ours, at_least=4, note=note)
        yield Row("First answer, one-file build", median(single), median(peer), median(peer) / median(single))
        yield Row("Example figure and form", median(hosted, "figure"))
        sizes = [
            compressed_size(site, our_url, hosted[0]["requested"]),
            compressed_size(stock, stock_url, peer[0]["requested"]),
        ]
        yield Row("Download, gzipped", *sizes, at_most=10e6, unit="B")
        yield Row("kde-offline.html", (site / "kde-offline.html").stat().st_size, unit="B")

"""The page in Chromium, from a paste or a change of option until its result is painted."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import Row, quantity
from tests.benchmarks.workloads import SHAPES, SIZES, lines
from tests.browser.controls import click
from tests.browser.driving import wait_ready
from tests.browser.launching import built_site, launched_browser, served

TITLE = "The page, from input to painted result"

FEATURES = {"band": True, "histogram": True, "peaks": True, "method": "adaptive"}
TIMER = """() => { window.timed = async (act) => {
  await new Promise((resolve) => setTimeout(resolve, 50));
  const started = performance.now();
  const patience = setTimeout(() => document.querySelector("#stop").click(), 20_000);
  act();
  await new Promise((resolve) => {
    const watcher = new MutationObserver(() => document.body.dataset.state === "busy" || resolve(watcher.disconnect()));
    watcher.observe(document.body, { attributeFilter: ["data-state"] });
  });
  clearTimeout(patience);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return document.body.dataset.state === "ready" ? (performance.now() - started) / 1000 : Infinity;
} }"""
PASTE = """(text) => {
  const [box, clipboardData] = [document.querySelector("#data"), new DataTransfer()];
  clipboardData.setData("text/plain", text);
  box.select();
  return timed(() => box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true })));
}"""
SLIDE = """() => timed(() => {
  const slider = document.querySelector("#slider");
  slider.stepUp(3);
  slider.dispatchEvent(new Event("input"));
})"""
CHOOSE = """([name, value]) => timed(() => {
  const input = document.querySelector(`main [name=${name}]`);
  input[typeof value === "boolean" ? "checked" : "value"] = value;
  input.dispatchEvent(new Event("change"));
})"""


def reset(page):
    click(page, "#reset")


def paste_time(page, make, tries):
    return min(page.evaluate(PASTE, make()) for _ in range(tries))


def one_sample(page, draw, size):
    """Seconds for the paste, each feature on top of it, and a step of the slider."""
    times = [paste_time(page, lambda: lines(draw()), 1 if size > 10**5 else 3)]
    for change in [*FEATURES.items(), ("method", "blend")]:
        times.append(page.evaluate(CHOOSE, change))
        reset(page)
    times.append(float(np.median([page.evaluate(SLIDE) for _ in range(7)])))
    reset(page)
    return times


def run():
    random = np.random.default_rng(17)
    with (
        tempfile.TemporaryDirectory() as folder,
        served(built_site(Path(folder))) as url,
        launched_browser() as browser,
    ):
        page = browser.new_page(service_workers="block", viewport={"width": 1366, "height": 768})
        page.goto(url)
        wait_ready(page)
        page.evaluate(TIMER)
        one_sample(page, lambda: random.normal(size=100), 100)  # loads each feature's code
        times = {
            (size, name): one_sample(page, lambda shape=shape, size=size: shape(random, size), size)
            for size in SIZES
            for name, shape in SHAPES.items()
        }
        yield Row("Paste 1e4 normal values", ours=times[10**4, "normal"][0], at_most=0.15)
        yield Row("Paste 1e6 normal values", ours=times[10**6, "normal"][0], at_most=2)
        yield Row("A slider step, 1e4 normal values", ours=times[10**4, "normal"][-1], at_most=0.05)
    table = ["| Values | Shape | Paste | Band | Histogram | Peaks | Adaptive | Blend | Slider step |"]
    table.append("|--:|---|" + "--:|" * 7)
    for (size, name), row in times.items():
        cells = [quantity(seconds, "s") if np.isfinite(seconds) else "no result" for seconds in row]
        table.append(f"| {size:,} | {name} | {' | '.join(cells)} |")
    yield "\n".join(table)

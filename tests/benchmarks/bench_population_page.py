"""The Population view in Chromium: from opening a sorted recording to its heat map, and from one unit to the next."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.bench_page import CHOOSE, SLIDE, TIMER
from tests.benchmarks.harness import Row
from tests.browser.driving import wait_ready
from tests.browser.launching import built_site, launched_browser, served

TITLE = "The page with a recording of 300 units and 3 million spikes"

UNITS, SPIKES, TRIALS, SAMPLING_RATE = 300, 3_000_000, 200, 30_000
SPARE_INPUT = """() => document.body.append(
  Object.assign(document.createElement("input"), { type: "file", multiple: true, id: "spare", hidden: true }))"""
OPEN = """async () => {
  const [input, unitTable] = [document.querySelector("#files"), document.querySelector("#unit-table")];
  let started, first;
  const painted = () => requestAnimationFrame(() => setTimeout(() => (first ??= performance.now() - started)));
  new MutationObserver(() => unitTable.hidden || painted()).observe(unitTable, { attributeFilter: ["hidden"] });
  const whole = await timed(() => {
    started = performance.now();
    input.files = document.querySelector("#spare").files;
    input.dispatchEvent(new Event("change"));
  });
  return [first / 1000, whole];
}"""
NEXT = """(key) => timed(() =>
  document.querySelector("#unit-rows").dispatchEvent(new KeyboardEvent("keydown", { key })))"""


def write_kilosort(folder, random, seconds):
    """Units of log-normal rates, half of which burst after each onset; trials of two conditions, evenly spread."""
    onsets = (np.arange(TRIALS) + 0.5 + 0.1 * random.random(TRIALS)) * seconds / TRIALS
    shares = random.lognormal(0, 0.8, UNITS)
    units, times = random.choice(UNITS, SPIKES, p=shares / shares.sum()), random.uniform(0, seconds, SPIKES)
    evoked = np.flatnonzero((units % 2 == 0) & (random.random(SPIKES) < 0.04))
    times[evoked] = (
        random.choice(onsets, len(evoked)) + 0.03 + units[evoked] / 1000 + random.gamma(2, 0.02, len(evoked))
    )
    order = np.argsort(times)
    np.save(folder / "spike_times.npy", (times[order] * SAMPLING_RATE).astype(np.uint64))
    np.save(folder / "spike_clusters.npy", units[order].astype(np.int32))
    (folder / "params.py").write_text(f"sample_rate = {SAMPLING_RATE}\n")
    rows = [f"{onset:.4f},{side}" for onset, side in zip(onsets, random.choice(["left", "right"], TRIALS), strict=True)]
    (folder / "trials.csv").write_text("\n".join(["onset (s),condition", *rows]))
    return sorted(folder.iterdir())


def run():
    random = np.random.default_rng(14)
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryDirectory() as data,
        served(built_site(Path(folder))) as url,
        launched_browser() as browser,
    ):
        for seconds in (1800, 420):
            page = browser.new_page(service_workers="block", viewport={"width": 1366, "height": 768})
            page.goto(url)
            wait_ready(page)
            page.evaluate(TIMER)
            page.evaluate(SPARE_INPUT)
            page.set_input_files("#spare", write_kilosort(Path(data), random, seconds))
            first, whole = page.evaluate(OPEN)
            case = f"{seconds // 60} minutes"
            note = f"{page.inner_text('#minor-facts div:last-child dd')} spikes in {TRIALS} trials"
            yield Row(f"{case}: files to heat map", ours=first, at_most=3, note=note)
            yield Row(f"{case}: files to all tests", ours=whole)
            page.evaluate(NEXT, "Home")
            steps = [page.evaluate(NEXT, "ArrowDown") for _ in range(21)]
            yield Row(f"{case}: the next unit, median", ours=float(np.median(steps)), at_most=0.1)
            yield Row(f"{case}: the next unit, slowest of 21", ours=max(steps))
            yield Row(f"{case}: another order of rows", ours=page.evaluate(CHOOSE, ("sort", "peak")))
            yield Row(f"{case}: a slider step", ours=float(np.median([page.evaluate(SLIDE) for _ in range(3)])))
            page.close()

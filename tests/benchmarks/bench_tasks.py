"""Each kind of task from its text to the finished report: in the library, on the command line and in the page."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import kde_core as kc
from kde_core.views.reporter import Reporter
from tests.benchmarks.bench_features import command, timed
from tests.benchmarks.bench_page import TIMER, paste_time
from tests.benchmarks.harness import quantity
from tests.benchmarks.workloads import lines
from tests.browser.controls import open_view, start_over
from tests.browser.driving import wait_ready
from tests.browser.launching import built_site, launched_browser, served

TITLE = "Tasks through the three interfaces"
SIZES = (1_000, 100_000)
RANDOM = np.random.default_rng(23)


def names(count, size, stem="group "):
    return [f"{stem}{row % count + 1}" for row in range(size)]


def groups(count, size):
    return "mass\tgroup\n" + lines(RANDOM.gamma(4 + np.arange(size) % count), names(count, size))


def limits(size):
    values = RANDOM.lognormal(size=size)
    return "lead\n" + lines([f"{value:.4f}" if value > 0.5 else "<0.5" for value in values])


def spikes(size, labels):
    """Spikes in 40 trials, a fifth of them evoked."""
    times = np.where(RANDOM.random(size) < 0.2, RANDOM.gamma(4, 0.03, size), RANDOM.uniform(-0.5, 1, size))
    return lines(labels, [str(trial) for trial in RANDOM.integers(1, 41, size)], times)


def points(header, size):
    return header + "\n" + lines(*RANDOM.normal(np.arange(size) % 3, 1, (2, size)), names(3, size))


TASKS = {
    "Two peaks, with their test": ("density", lambda size: lines(RANDOM.normal(4 * (np.arange(size) % 2)))),
    "3 groups, compared": ("density", partial(groups, 3)),
    "16 groups, compared": ("density", partial(groups, 16)),
    "Directions": ("density", lambda size: "direction (rad)\n" + lines(RANDOM.vonmises(0, 2, size))),
    "Detection limits": ("density", limits),
    "Responses in 2 conditions": ("rate", lambda size: "condition\ttrial\ttime (s)\n" + spikes(size, names(2, size))),
    "20 units": ("population", lambda size: "unit\ttrial\ttime (s)\n" + spikes(size, names(20, size, "u"))),
    "A map of 3 groups, with areas": ("joint", partial(points, "x (m)\ty (m)\tanimal")),
    "3 classes": ("classify", partial(points, "length\tmass\tclass")),
}


def report(text, view):
    return Reporter().report(kc.read_table(text=text), view, {}).to_json()


def run():
    rows = ["| Task | Rows | Library | Command line | Page |", "|---|--:|--:|--:|--:|"]
    with (
        tempfile.TemporaryDirectory() as folder,
        served(built_site(Path(folder))) as url,
        launched_browser() as browser,
    ):
        page = browser.new_page(service_workers="block", viewport={"width": 1366, "height": 768})
        page.goto(url)
        wait_ready(page)
        page.evaluate(TIMER)
        for task, (view, make) in TASKS.items():
            for size in SIZES:
                text = make(size)
                start_over(page)
                open_view(page, view)
                native = timed(partial(report, text, view)), timed(partial(command, text, view))
                painted = quantity(paste_time(page, partial(make, size), 2), "s")
                rows.append(f"| {task} | {size:,} | {' | '.join(native)} | {painted} |")
    yield "\n".join(rows)

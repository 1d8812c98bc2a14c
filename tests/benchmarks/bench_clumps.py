"""Widths of clumped data beside those of the same data without the clumps, and how often a bound is found."""

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import Row
from tests.clumped import geocoded, polled, reaction_times
from tests.shapes import HELD_OUT, MARRON_WAND, TUNING

TITLE = "Clumps and bounds"
RUNS = 100
COLLAPSED = 0.2  # Of the width that the data have without their clumps.


def polled_ratio(rng, size, jitter):
    times = reaction_times(rng, size)
    return kc.select_bandwidth(polled(rng, times, jitter=jitter)).value / kc.select_bandwidth(times).value


def geocoded_ratio(rng, error):
    addresses = rng.normal(0, 100, (150, 2))
    cases = geocoded(rng, addresses, 600, error)
    return (kc.joint_density(cases).bandwidth / kc.joint_density(addresses).bandwidth).min()


def collapses(case, ratios, at_most=None):
    note = f"median ratio of widths {np.median(ratios):.2g}"
    return Row(f"Collapsed: {case}", np.mean(np.array(ratios) < COLLAPSED), unit="", at_most=at_most, note=note)


def run():
    rng = np.random.default_rng(21)
    for size in (50, 200, 3000):
        for jitter in (0.0004, 0.002, 0.003):
            ratios = [polled_ratio(rng, size, jitter) for _ in range(RUNS)]
            yield collapses(f"{size:,} times at 60 Hz, jitter {1000 * jitter:g} ms", ratios, 0.05)
    for error in (0.5, 2, 5):
        ratios = [geocoded_ratio(rng, error) for _ in range(RUNS // 2)]
        yield collapses(f"600 cases at 150 addresses, error {error:g}", ratios, 0.05)
    shapes = (MARRON_WAND | TUNING | HELD_OUT).values()
    samples = (shape.sample(size, rng) for shape in shapes for size in (25, 100, 1000) for _ in range(10))
    joined = [any(note.action == "Show the clumps" for note in kc.select_bandwidth(x).notes) for x in samples]
    yield Row("Clumps joined in samples of known shapes", np.mean(joined), unit="", at_most=0.005)
    for size in (50, 100):
        found = [kc.density(rng.exponential(size=size)).bounds[0] == 0 for _ in range(RUNS)]
        yield Row(f"Bound found: {size} exponential values", np.mean(found), unit="", at_least=0.5)
        normal = (rng.normal(2.5, 1, 2 * size) for _ in range(RUNS))
        invented = [kc.density(x[x > 0][:size]).bounds[0] == 0 for x in normal]
        yield Row(f"Bound invented: {size} positive normal values", np.mean(invented), unit="", at_most=0.05)

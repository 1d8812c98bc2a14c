"""`response()` beside ZETA (zetapy): false findings, misses, latency and speed.

The shapes here were drawn up after the test's weights were set, and each run draws its own times and widths.
"""

import logging

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import IN_WASM, Row, best_times, race
from tests.cells import KINDS, WINDOW, both, bump, decay, ending, filmed, plateau, ramp, train, trials

TITLE = "Responses"
WASM = True
NULL_RUNS, RUNS = 1000, 20
ONSETS = 10 + 3.0 * np.arange(50)


SHAPES = {
    "decay": lambda u: decay(0.03 + 0.1 * u, 0.08, 1.9),
    "late bump": lambda u: bump(0.4 + 0.4 * u, 0.06, 1.0),
    "on and off": lambda u: both(bump(0.06, 0.012, 1.8), bump(0.4 + 0.3 * u, 0.015, 1.5)),
    "peak and plateau": lambda u: both(bump(0.08, 0.015, 1.2), plateau(0.08, 0.4 + 0.4 * u, 0.35)),
    "pause": lambda u: plateau(0.04 + 0.2 * u, 0.12 + 0.2 * u, -0.95),
    "slow dip": lambda u: bump(0.3 + 0.3 * u, 0.15, -0.5),
    "pause and rebound": lambda u: both(plateau(0.05, 0.15 + 0.1 * u, -0.6), decay(0.15 + 0.1 * u, 0.08, 1.0)),
    "damped rhythm": lambda u: lambda t: decay(0.02, 0.4, 0.9)(t) * np.sin(2 * np.pi * (3 + 12 * u) * t),
}


def response(rows, window=WINDOW):
    return kc.rate(rows, window=window, bandwidth=0.03).response()


def false_findings(rng):
    every = []
    for kind in KINDS:
        sizes = zip(rng.choice([10, 40, 100], NULL_RUNS), rng.choice([2, 8, 25], NULL_RUNS), strict=True)
        every.append(np.array([response(trials(rng, kind, count, rate + 20 / count)).p_value for count, rate in sizes]))
        yield Row(f"False findings at 0.05, {kind} cells", np.mean(every[-1] <= 0.05), at_most=0.06, unit="")
    yield Row("False findings at 0.001, all of these", np.mean(np.array(every) <= 0.001), at_most=0.002, unit="")


def misses(rng, zetatest):
    p = []
    for kind, rate in (("Poisson", 6), ("regular", 3), ("bursty", 15), ("variable gain", 6)):
        for shape in SHAPES.values():
            for _ in range(RUNS):
                spikes = train(trials(rng, kind, ONSETS.size, rate, shape(rng.random()), (-1, 2)), ONSETS)
                ours = [response(kc.cut_trials(spikes, onsets=ONSETS, window=w), w).p_value for w in (WINDOW, (0, 1))]
                p.append([*ours, zetatest(spikes, ONSETS, max_duration=1.0)[0]])
    *ours, zeta = np.mean(np.array(p) > 0.05, axis=0)
    for own, case in zip(ours, ("with 0.5 s of baseline", "with no time before the onset"), strict=True):
        yield Row(f"Misses, {case}", own, zeta, own / zeta, at_most=0.5, unit="", note="8 shapes, 4 kinds of cell")


def latency(rng):
    for case, rate, change in (("5 to 25", 5, 4), ("10 to 30", 10, 2), ("20 to 2", 20, -0.9)):
        errors = []
        for start in rng.uniform(0.02, 0.2, 200):
            found = response(trials(rng, "Poisson", 40, rate, plateau(start, start + 0.25, change))).latency
            errors.append(np.inf if found is None else abs(found - start))
        yield Row(f"Median latency error, {case} spikes/s in 40 trials", np.median(errors), at_most=0.005)


def coverage(rng):
    starts = {
        "a step": lambda at: plateau(at, at + 0.3, 3),
        "a burst": lambda at: decay(at, 0.04, 10),
        "a rise over 150 ms": lambda at: ramp(at, at + 0.15, 4),
        "suppression": lambda at: plateau(at, at + 0.3, -0.85),
        "a burst after a ramp": lambda at: both(ramp(-0.25, 0, 2), plateau(at, at + 0.08, 8)),
    }
    for case, change in starts.items():
        for kind, count in (("Poisson", 12), ("Poisson", 50), ("Poisson", 250), ("bursty", 50)):
            times = rng.uniform(0.03, 0.25, 200)
            found = [(at, response(trials(rng, kind, count, 8, change(at)))) for at in times]
            inside = [own.latency_interval[0] <= at <= own.latency_interval[1] for at, own in found if own.responds]
            errors = [abs(own.latency - at) for at, own in found if own.latency is not None]
            note = f"a latency for {len(errors) / len(inside):.0%}, off by {1000 * np.median(errors):.1f} ms"
            yield Row(f"Coverage, {case}, {count} {kind} trials", np.mean(inside), at_least=0.9, unit="", note=note)


def anticipation(rng):
    burst = both(ramp(-0.25, 0, 2), plateau(0.1, 0.2, 9))
    found = [response(trials(rng, change=burst)).latency for _ in range(200)]
    error = np.median([np.inf if own is None else abs(own - 0.1) for own in found])
    yield Row("Median latency error after a ramp from 5 to 15 spikes/s", error, at_most=0.005)
    ramps = {"stays": ramp(-0.25, 0, 2), "goes on": ramp(-0.25, 1, 10), "spans the window": ramp(-0.5, 1, 2)}
    for case, change in ramps.items():
        for count in (15, 40, 200):
            false = np.mean([response(trials(rng, count=count, change=change)).responds for _ in range(300)])
            yield Row(f"False findings, an early ramp that {case}, {count} trials", false, at_most=0.07, unit="")
    for case, change in (("rise", plateau(0.05, 2, 0.5)), ("fall", plateau(0.05, 2, -0.45))):
        power = np.mean([response(trials(rng, change=change)).responds for _ in range(500)])
        yield Row(f"Power, a weak lasting {case} that such a ramp could mimic", power, unit="")


def clocks(rng):
    def overlapping():
        spikes = rng.uniform(0, 90, rng.poisson(450))
        return response(kc.cut_trials(spikes, onsets=2 + 0.1 * np.arange(800), window=(-1, 2)), (-1, 2))

    def unequal(rate, *, stated):
        ends = rng.uniform(1, 3, 40)
        rows = ending(trials(rng, rate=rate, window=(-0.5, 3)), ends)
        recorded = [(-0.5, end) for end in ends] if stated else None
        return kc.rate(rows, window=(-0.5, 3), recorded=recorded, bandwidth=0.03).response()

    cases = {
        f"{rate} frames a second with {decimals} decimals": lambda rate=rate, decimals=decimals: response(
            filmed(rng, rate, decimals, rng.choice([20, 100]), subtracted=rng.random() < 0.5)
        )
        for rate in (24, 29.97, 30, 60, 120)
        for decimals in (2, 3)
    }
    cases["trials 3 s long and 0.1 s apart"] = overlapping
    cases["unequal trials with stated ends"] = lambda: unequal(10, stated=True)
    cases["unequal trials without, 10 spikes/s"] = lambda: unequal(10, stated=False)
    cases["unequal trials without, 2 spikes/s"] = lambda: unequal(2, stated=False)
    for case, test in cases.items():
        yield Row(f"False findings, {case}", np.mean([test().responds for _ in range(300)]), at_most=0.07, unit="")


def run():
    rng = np.random.default_rng(0)
    rows = [trials(rng, "Poisson", count, 11, decay(0.05, 0.1, 3)) for count in (50, 5000, 50_000)]
    curves = [kc.rate(each, window=WINDOW, bandwidth=0.03) for each in rows]
    few, many, most = best_times(*(curve.response for curve in curves))
    yield Row("1,000 spikes", few, at_most=0.1)
    yield Row("A million spikes over 100,000", most, many, most / many, at_most=15)
    if IN_WASM:
        return
    from zetapy import zetatest

    logging.disable(logging.WARNING)
    spikes = train(trials(rng, "Poisson", ONSETS.size, 11, decay(0.05, 0.1, 3), (-1, 2)), ONSETS)
    curve = kc.rate(kc.cut_trials(spikes, onsets=ONSETS, window=WINDOW), window=WINDOW)
    yield race("50 trials", ours=curve.response, peer=lambda: zetatest(spikes, ONSETS, max_duration=1.0), target=5)
    np.random.seed(0)  # noqa: NPY002  zetapy draws from the global generator.
    yield from false_findings(rng)
    yield from misses(rng, zetatest)
    yield from latency(rng)
    yield from coverage(rng)
    yield from anticipation(rng)
    yield from clocks(rng)

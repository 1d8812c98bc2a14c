"""The tables of units and conditions, groups of units, and the shift test: their errors and their time."""

import warnings

import numpy as np

import kde_core as kc
from tests.benchmarks.bench_population import simulated
from tests.benchmarks.harness import IN_WASM, Row, best_times, peak_memory
from tests.cells import KINDS, WINDOW, decay, plateau, ramp, train, trials
from tests.conftest import SHARED_DATA
from tests.recordings.walks import bump, fire, walk, wander

TITLE = "Evoked rates and spatial tuning"
WASM = True
CELLS = 400
ONSETS = 1 + 2.0 * np.arange(120)
LABELS = np.random.default_rng(0).permutation(np.arange(120) % 4)
CHANGES = {
    "a step": (plateau(0.1, 0.5, 3), 0.1),
    "a decay": (decay(0.06, 0.08, 8), 0.06),
    "a ramp": (ramp(0.15, 0.4, 4), 0.15),
    "a fall": (plateau(0.12, 0.7, -0.9), 0.12),
}


def percent(case, shares, **limits):
    return Row(case, 100 * float(np.mean(shares)), unit="%", **limits)


def responding_in_first(rng, kind, change, rate=8.0):
    """A cell that changes in the first condition alone."""
    quiet, changed = trials(rng, kind, LABELS.size, rate), trials(rng, kind, LABELS.size, rate, change)
    return train([changed[place] if label == 0 else quiet[place] for place, label in enumerate(LABELS)], ONSETS)


def conditions(rng):
    for kind in KINDS:
        cells = [responding_in_first(rng, kind, CHANGES["a step"][0]) for _ in range(CELLS // 4)]
        table = kc.population(cells, onsets=ONSETS, window=WINDOW, conditions=LABELS).by_condition
        quiet = table["condition"] != "0"
        note = f"found in {100 * np.mean(table['sign'][~quiet] > 0):.0f}% where there is one"
        yield percent(
            f"A change in a condition without one: {kind}", ~np.isnan(table["sign"][quiet]), at_most=6, note=note
        )
        inside = np.abs(table["evoked_rate"][quiet]) < 2.045 * table["evoked_error"][quiet]
        yield percent(f"Evoked rate within its t interval: {kind}", inside, at_least=93)
    for name, (change, start) in CHANGES.items():
        cells = [responding_in_first(rng, "Poisson", change, 15) for _ in range(CELLS // 4)]
        table = kc.population(cells, onsets=ONSETS, window=WINDOW, conditions=LABELS).by_condition
        found = (table["condition"] == "0") & ~np.isnan(table["sign"])
        held = (table["latency_low"][found] <= start) & (start <= table["latency_high"][found])
        note = f"off by {1000 * np.nanmedian(np.abs(table['latency'][found] - start)):.0f} ms"
        yield percent(f"A condition's latency in its interval: {name}", held, at_least=90, note=note)
    flat = [train(trials(rng, count=LABELS.size), ONSETS) for _ in range(CELLS)]
    for period in (None, 4):
        table = kc.population(flat, onsets=ONSETS, window=WINDOW, conditions=LABELS, period=period, tests=False).table
        yield Row(
            f"Mean selectivity of flat cells, period {period}", abs(table["selectivity"].mean()), at_most=0.01, unit=""
        )


def areas_with_shared_noise(rng, count=12):
    """Two areas of unresponsive units. The gain of all in one area rises or falls together in each trial."""
    cells = []
    for gains in rng.gamma(4, 0.25, (2, 40, 2)):
        for _ in range(count):
            before, after = rng.poisson(gains * [4, 8]).T
            cells.append(
                train(
                    [np.r_[-rng.random(a) / 2, rng.random(b)] for a, b in zip(before, after, strict=True)], ONSETS[:40]
                )
            )
    return kc.population(cells, onsets=ONSETS[:40], window=WINDOW, tests=False)


def unit_groups(rng):
    groups = np.arange(24) // 12
    found = [areas_with_shared_noise(rng).compare_units(groups).pairs[0].p_value for _ in range(CELLS)]
    yield percent("Groups of units differ: noise shared within each", np.array(found) < 0.05, at_most=6)


def drifting(rng, times, rate):
    slow = np.interp(times, np.linspace(0, times[-1], 8), rng.gamma(2, 0.5, 8))
    return fire(rng, times, rate * slow)


def shifts(rng):
    makers = {
        "Poisson": lambda times, rate: fire(rng, times, np.full(times.size, rate)),
        "bursts of 4": lambda times, rate: fire(rng, times, np.full(times.size, rate), 4),
        "drifting": lambda times, rate: drifting(rng, times, rate),
    }
    for place, period in (("map", None), ("direction", 360)):
        for kind, make in makers.items():
            found = []
            for _ in range(8):
                times, path = wander(rng, 600, 90) if period else walk(rng, 600, 2)
                cells = [make(times, rate) for rate in rng.choice([0.3, 1, 4, 15], CELLS // 4)]
                found += kc.tunings(cells, times, path, period=period, bandwidth=10).table["p_value"].tolist()
            note = f"p < 0.005 in {100 * np.mean(np.array(found) < 0.005):.1f}%"
            yield percent(f"Tuned by chance: {place}, {kind}", np.array(found) < 0.05, at_most=6, note=note)
    times, path = walk(rng, 600, 2)
    cells = [fire(rng, times, 0.5 + bump(path, rng.uniform(10, 90, 2), 10, 2)) for _ in range(100)]
    yield percent("Weak place fields found", kc.tunings(cells, times, path, bandwidth=10).tuned)


def real_spikes(rng):
    """Human units at random onsets, and against a walk that they never made."""
    units = kc.read_recording(SHARED_DATA / "sub4.nwb").units
    end, signs, differ, tuned = min(own[-1] for own in units.values()), [], [], []
    for _ in range(60):
        onsets = np.sort(rng.choice(np.arange(5, end - 5, 2.0), 120, replace=False)) + rng.random(120) * 0.4
        result = kc.population(units, onsets=onsets, window=WINDOW, conditions=LABELS)
        signs += (~np.isnan(result.by_condition["sign"])).tolist()
        differ += [result.compare_units(np.arange(len(units)) < cut).pairs[0].p_value < 0.05 for cut in (8, 17, 26)]
    for _ in range(20):
        tuned += (kc.tunings(units, *walk(rng, 1200, 2), bandwidth=10).table["p_value"] < 0.05).tolist()
    yield percent("Real spikes, random onsets: a change in a condition", signs, at_most=6)
    yield percent("Real spikes, random onsets: groups of units differ", differ, at_most=6)
    yield percent("Real spikes, a random walk: tuned", tuned, at_most=6)


def shuffles_by_pynapple(units, times, path, count):
    import pynapple as nap

    with warnings.catch_warnings(action="ignore"):
        features = nap.TsdFrame(times, path)
        group = nap.TsGroup(dict(enumerate(map(nap.Ts, units))), time_support=features.time_support)
        for _ in range(count):
            shifted = nap.shift_timestamps(group, min_shift=20, max_shift=times[-1] - 20, mode="wrap")
            nap.compute_mutual_information(nap.compute_tuning_curves(shifted, features, bins=20))


def timings(rng):
    trains, onsets = simulated(300, 200, 8)
    labels = rng.permutation(np.arange(200) % 8)

    def tables(*names):
        result = kc.population(trains, onsets=onsets, window=WINDOW, conditions=labels)
        return [getattr(result, name) for name in names]

    (both,) = best_times(lambda: tables("table", "by_condition"), budget=4)
    yield Row("Both tables of 300 units, 8 conditions and 200 trials, with the tests", both)
    times, path = walk(rng, 1200, 2)
    cells = [fire(rng, times, rng.gamma(1, 2) + bump(path, rng.uniform(0, 100, 2), 10, 8)) for _ in range(100)]
    case = "Maps and shift tests of 100 units in 20 minutes"
    if IN_WASM:
        yield Row(case, *best_times(lambda: kc.tunings(cells, times, path), budget=1), at_most=10)
        return
    ours, peer = best_times(
        lambda: kc.tunings(cells, times, path), lambda: shuffles_by_pynapple(cells, times, path, 10)
    )
    yield Row(case, ours, 100 * peer, 100 * peer / ours, 10, note="pynapple timed on 10 of its 1,000 shuffles")
    few, many = (peak_memory(lambda: kc.tunings(cells * times_, times, path, bandwidth=5)) for times_ in (1, 3))  # noqa: B023
    yield Row("Their memory for three times the units", many, few, many / few, at_most=3, unit="B")


def run():
    rng = np.random.default_rng(22)
    yield from timings(rng)
    if not IN_WASM:
        yield from conditions(rng)
        yield from unit_groups(rng)
        yield from shifts(rng)
        yield from real_spikes(rng) if SHARED_DATA.is_dir() else ()

"""Tuning curves and rate maps beside pynapple's histograms."""

import warnings
from functools import partial

import numpy as np

from kde_core.recordings.tuning.curve import tuning
from kde_core.recordings.tuning.occupancy import occupancy
from tests.benchmarks.harness import IN_WASM, Row, best_times, race
from tests.recordings.walks import bump, fire, walk, wander

TITLE = "Tuning curves"
WASM = True
RUNS = 10
BINS = (5, 10, 15, 20, 30, 45, 60, 100)
WAVES = np.array([[np.cos(angle), np.sin(angle)] for angle in np.radians([10, 70, 130])]).T * 2 * np.pi / 35
CELLS = {  # The number of axes, the period, and the true rate.
    "Skewed field": (1, None, lambda x: 0.3 + 12 * np.exp(-np.abs(x - 40) / np.where(x < 40, 12, 4))),
    "Three fields": (1, None, lambda x: 1 + bump(x, 15, 4, 8) + bump(x, 50, 2.5, 20) + bump(x, 85, 7, 6)),
    "Head direction": (1, 360, lambda x: 0.5 + 30 * np.exp(5 * np.cos(np.radians(x - 350)) - 5)),
    "Place field": (2, None, lambda xy: 0.2 + bump(xy, (35, 60), 10, 12)),
    "Grid cell": (2, None, lambda xy: 1.2 * np.exp(0.8 * np.cos(xy @ WAVES).sum(axis=-1))),
}


def by_pynapple(units, times, path, bins):
    import pynapple as nap

    with warnings.catch_warnings(action="ignore"):
        features = nap.TsdFrame(times, path.reshape(times.size, -1))
        group = nap.TsGroup(dict(enumerate(map(nap.Ts, units))), time_support=features.time_support)
        return nap.compute_tuning_curves(group, features, bins=bins).values


def errors(rng, dimensions, period, truth, burst):
    """The mean squared error along the path: ours, then pynapple's with each number of bins."""
    times, path = wander(rng, 600, 90) if period else walk(rng, 600, dimensions)
    path = path % period if period else path
    spikes = fire(rng, times, truth(path), burst)
    found = [tuning(spikes, times, path, period=period).evaluate(path)]
    shares = ((path - path.min(axis=0)) / np.ptp(path, axis=0)).reshape(times.size, -1).T
    for bins in BINS:
        cells = np.minimum(shares * bins, bins - 1).astype(int)
        found.append(by_pynapple([spikes], times, path, bins)[0][tuple(cells)])
    known = ~np.isnan(found).any(axis=0)
    return ((found - truth(path))[:, known] ** 2).mean(axis=1)


def covered(rng, period, truth, burst):
    """The share of the curve, and whether the peak, lies in the 95% band."""
    times, path = wander(rng, 600, 90) if period else walk(rng, 600)
    curve = tuning(fire(rng, times, truth(path), burst), times, path, period=period)
    band, rates = curve.band(), truth(curve.x)
    inside = (band.low <= rates) & (rates <= band.high)
    return inside[~np.isnan(curve.y)].mean(), inside[rates.argmax()]


def all_units(units, times, path, **options):
    where = occupancy(times, path)
    return [tuning(spikes, where, **options).rate for spikes in units]


def accuracy(rng):
    for name, (dimensions, period, truth) in CELLS.items():
        for burst, kind in ((1, "Poisson"), (4, "bursts of 4")):
            ours, *peer = np.mean([errors(rng, dimensions, period, truth, burst) for _ in range(RUNS)], axis=0)
            note = f"{BINS[np.argmin(peer)]} bins, chosen knowing the truth; its default of 10 has {peer[1]:.3g}"
            yield Row(f"Squared error: {name}, {kind}", ours, min(peer), ours / min(peer), None, 1, "", note)
            if dimensions == 1:
                share, peak = np.mean([covered(rng, period, truth, burst) for _ in range(10 * RUNS)], axis=0)
                yield Row(f"95% band: {name}, {kind}", share, at_least=0.93, unit="", note=f"{peak:.2f} at the peak")


def false_peaks(rng):
    for dimensions in (1, 2):
        times, path = walk(rng, 600, dimensions)
        where = occupancy(times, path)
        for burst, kind in ((1, "Poisson"), (4, "bursts of 4")):
            cells = (fire(rng, times, np.full(times.size, rate), burst) for rate in rng.choice([1.0, 4, 15], 300))
            false = np.mean([not tuning(spikes, where).flat for spikes in cells])
            yield Row(f"Flat cells said to peak: {dimensions}-D, {kind}", false, at_most=0.07, unit="")


def run():
    rng = np.random.default_rng(14)
    if not IN_WASM:
        yield from accuracy(rng)
        yield from false_peaks(np.random.default_rng(15))
    for name in ("Three fields", "Place field"):
        dimensions, _, truth = CELLS[name]
        times, path = walk(rng, 3600, dimensions)
        units = [fire(rng, times, truth(path)) for _ in range(50)]
        case, where = f"{dimensions}-D, an hour at 30 Hz", occupancy(times, path)
        for what, work in {
            "the first unit": lambda: all_units(units[:1], times, path),  # noqa: B023
            "the next unit": lambda: tuning(units[1], where).rate,  # noqa: B023
        }.items():
            yield Row(f"{case}: {what}", *best_times(work, budget=0.5), at_most=0.1 if dimensions == 1 else None)
        if not IN_WASM:
            ours, peer = partial(all_units, units, times, path), partial(by_pynapple, units, times, path, 40)
            yield race(f"{case}, 50 units, given width", ours=partial(ours, bandwidth=3), peer=peer, target=2)
            note = "pynapple chooses no width"
            yield race(f"{case}, 50 units, with the search", ours=ours, peer=peer, target=1, note=note)

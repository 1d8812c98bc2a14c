"""A population's rates and tests beside Elephant's `kernel="auto"` and zetapy, and at the sizes of whole recordings."""

import logging
import warnings

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import IN_WASM, Row, best_times, peak_memory
from tests.cells import WINDOW, recording

TITLE = "Populations"
WASM = True
ZETA_EVERY = 10  # zetapy is timed on every tenth unit.


def simulated(units, trials, rate):
    """Spike trains and onsets on a clock of 30 kHz."""
    rng = np.random.default_rng(0)
    onsets = 1 + 2.0 * np.arange(trials) + rng.uniform(0, 0.4, trials)
    return [np.round(own * 3e4) / 3e4 for own in recording(rng, units, onsets, rate)], np.round(onsets * 3e4) / 3e4


def heat_map(trains, onsets, **options):
    result = kc.population(trains, onsets=onsets, window=WINDOW, **options)
    return result, result.table, result.ordered(), result.mean()


def peers():
    import neo
    import quantities as pq
    from elephant.statistics import instantaneous_rate
    from zetapy import zetatest

    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    trains, onsets = simulated(300, 200, 5)
    cut = [kc.cut_trials(own, onsets=onsets, window=WINDOW) for own in trains]
    pooled = [neo.SpikeTrain(np.sort(np.concatenate(rows)), WINDOW[1], "s", t_start=WINDOW[0]) for rows in cut]
    rates, tested, loop, elephant, zeta = best_times(
        lambda: kc.population(trains, onsets=onsets, window=WINDOW, tests=False).rates,
        lambda: (result := kc.population(trains, onsets=onsets, window=WINDOW)).rates is result.table,
        lambda: [kc.rate(rows, window=WINDOW) for rows in cut],
        lambda: [instantaneous_rate(own, 3 * pq.ms, kernel="auto") for own in pooled],
        lambda: [zetatest(own, onsets, max_duration=WINDOW[1]) for own in trains[::ZETA_EVERY]],
        budget=20,
    )
    both = elephant + ZETA_EVERY * zeta
    yield Row(
        "Rates, 300 units by 200 trials", rates, elephant, elephant / rates, 3, note="Elephant, on trials cut for it"
    )
    yield Row(
        "The same by a loop of `kc.rate`", loop, elephant, elephant / loop, note="A bandwidth each, across trials"
    )
    yield Row("Rates and response tests", tested, both, both / tested, 5, note="zetapy timed on a tenth of the units")


def scaling():
    (trains, onsets), (fewer, earlier) = simulated(1000, 600, 19.5), simulated(250, 150, 19.5)
    spikes, few = (sum(own.nbytes for own in each) for each in (trains, fewer))
    large, small = best_times(lambda: heat_map(trains, onsets), lambda: heat_map(fewer, earlier))
    case = f"1,000 units, {spikes / 8e6:.0f} million spikes"
    yield Row(
        f"{case}: time per spike over that of a sixteenth", large, small, large / spikes / (small / few), at_most=1.2
    )
    memory = peak_memory(lambda: heat_map(trains, onsets))
    yield Row(f"{case}: memory over the spikes'", memory, spikes, memory / spikes, at_most=3, unit="B")


def run():
    trains, onsets = simulated(300, 200, 19.5)
    sides = np.arange(200) % 4
    for case, options in (
        ("heat map", {"conditions": sides, "tests": False}),
        ("heat map and response tests", {}),
        ("the same in 4 conditions, with their tests", {"conditions": sides}),
    ):
        (time,) = best_times(lambda options=options: heat_map(trains, onsets, **options))
        yield Row(f"300 units, 3 million spikes: {case}", time, at_most=3)
    result = kc.population(trains, onsets=onsets, window=WINDOW, conditions=sides, tests=False)
    unit, smooth = best_times(lambda: result["7"], lambda: result.with_bandwidth(0.05).rates)
    yield Row("The next unit's curves", unit, at_most=0.1)
    yield Row("All rates at another bandwidth", smooth)
    if not IN_WASM:
        yield from peers()
        yield from scaling()

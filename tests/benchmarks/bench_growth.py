"""How time and memory grow from a large input to one that is ten times as large."""

from functools import partial

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import Row, best_times, peak_memory
from tests.recordings.walks import fire, walk

TITLE = "Ten times the input"
MOST_GROWTH = 15  # Sorting, and arrays that outgrow the cache, make linear work take somewhat over ten times as long.


def subjects(count, rng, times):
    """A curve with its band, of 100,000 values in so many subjects; both grow."""
    size, count = 100_000 * times, count * times
    labels = rng.integers(count, size=size)
    values = rng.gamma(3, size=size) + rng.normal(0, 0.5, count)[labels]
    return lambda: kc.density(values, subjects=labels).band()


def series(rng, times):
    values = np.convolve(rng.normal(size=100_000 * times), 0.97 ** np.arange(200))
    return lambda: kc.density(values, serial=True).band()


def blend(draw, rng, times):
    values = draw(rng, 100_000 * times)
    return lambda: kc.density(values, bandwidth="blend").band()


def population(units, trials, rng):
    onsets, trains = 2 + 3.0 * np.arange(trials), []
    for unit in range(units):
        evoked = onsets.repeat(rng.poisson(unit % 3, trials))
        ongoing = rng.uniform(0, 3 * trials + 4, 3 * trials * (1 + unit % 9))
        trains.append(np.sort(np.append(ongoing, evoked + rng.gamma(4, 0.03, evoked.size))))
    windows = {"window": (-0.5, 1), "baseline": (-0.5, 0), "evoked": (0, 0.4)}
    return lambda: kc.population(trains, onsets=onsets, conditions=np.arange(trials) % 8, **windows).by_condition


def shift_test(rng, times):
    clock, path = walk(rng, 1200 * times, 2)
    spikes = fire(rng, clock, np.full(clock.size, 4.0))
    return lambda: kc.tuning(spikes, clock, path).p_value


CASES = {
    "100,000 values of 12 subjects": partial(subjects, 12),
    "100,000 values of 500 subjects": partial(subjects, 500),
    "A series of 100,000 values": series,
    "The blend of 100,000 normal values": partial(blend, lambda rng, size: rng.normal(size=size)),
    "The blend of 100,000 lognormal(0, 2) values": partial(blend, lambda rng, size: rng.lognormal(0, 2, size)),
    "30 units in 200 trials; more units": lambda rng, times: population(30 * times, 200, rng),
    "30 units in 200 trials; more trials": lambda rng, times: population(30, 200 * times, rng),
    "A map and its shift test, 20 minutes": shift_test,
}


def run():
    for name, make in CASES.items():
        usual, large = (make(np.random.default_rng(25), times) for times in (1, 10))
        slow, quick = best_times(large, usual, budget=1)
        yield Row(f"{name}: time", slow, quick, slow / quick, at_most=MOST_GROWTH)
        more, less = peak_memory(large), peak_memory(usual)
        yield Row(f"{name}: memory", more, less, more / less, at_most=MOST_GROWTH, unit="B")
    yield "Ours is the input of ten times the size, and the peer the one that is named."

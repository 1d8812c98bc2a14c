"""The default bandwidth and curve, beside the fastest automatic peer on each input."""

import warnings
from contextlib import suppress
from functools import partial
from statistics import geometric_mean

import numpy as np
import ssdensity
from arviz_stats.base import array_stats
from KDEpy import FFTKDE

import kde_core as kc
from tests.benchmarks.bench_density import SHAPES
from tests.benchmarks.harness import Row, best_times

TITLE = "Bandwidth and curve beside the fastest of ArviZ, KDEpy and ssdensity"
PEERS = {
    "ArviZ": lambda x: array_stats.kde_linear(x, bw="isj"),
    "KDEpy": lambda x: FFTKDE(bw="ISJ").fit(x).evaluate(),
    "ssdensity": ssdensity.sskernel,
}


def against_fastest(case, x):
    peers = {}
    for name, peer in PEERS.items():
        with suppress(ValueError):  # KDEpy finds no root on some data.
            peer(x)
            peers[name] = partial(peer, x)
    ours, *times = best_times(lambda: kc.density(x).y, *peers.values(), budget=1)
    least, name = min(zip(times, peers, strict=True))
    return Row(case, ours, least, least / ours, at_least=1.2, note=name)


def run():
    with warnings.catch_warnings(action="ignore"):
        rows = [
            against_fastest(f"{name}, 1e{power}", SHAPES[name](np.random.default_rng(power), 10**power))
            for name in ("two peaks", "rounded to 0.01", "exponential")
            for power in (3, 5, 6)
        ]
    yield from rows
    yield Row("Geometric mean", ratio=geometric_mean(row.ratio for row in rows), at_least=2)

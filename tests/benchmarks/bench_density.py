"""The fixed bandwidth with its curve, the histogram and the band, beside the author's package."""

from functools import partial

import numpy as np
import ssdensity

import kde_core as kc
from tests.benchmarks.harness import IN_WASM, Row, best_times, peak_memory, race
from tests.core.oracles import hour_of_bursts

TITLE = "Fixed bandwidth, histogram and band beside ssdensity"
WASM = True

R = np.random.default_rng
SHAPES = {
    "two peaks": lambda r, n: r.normal(r.integers(2, size=n) * 4.0, 1),
    "gamma": lambda r, n: r.gamma(3, size=n),
    "exponential": lambda r, n: r.exponential(size=n),
    "rounded to 0.01": lambda r, n: r.normal(size=n).round(2),
}
WIDE = {"Cauchy": lambda r, n: r.standard_cauchy(n), "lognormal(0, 2)": lambda r, n: r.lognormal(0, 2, n)}


def normal(size):
    return R(size).normal(size=size)


def against_sskernel(case, x, target):
    return race(case, ours=lambda: kc.density(x).y, peer=lambda: ssdensity.sskernel(x), target=target, budget=1)


def against_normal(case, x):
    plain = normal(x.size)
    wide, usual = best_times(lambda: kc.density(x).y, lambda: kc.density(plain).y, budget=1)
    return Row(f"{case}, time over normal data's", ours=wide, peer=usual, ratio=wide / usual, at_most=10)


def sizes(x, power):
    yield race(
        f"histogram, 1e{power}",
        ours=lambda: kc.histogram(x),
        peer=lambda: ssdensity.sshist(x),
        target=20 if power == 3 else 2,
        budget=1,
    )
    # The peer draws every resample value by value; at 1e6 values that takes minutes, so it gets only 20 resamples.
    resamples = 1000 if power < 5 else 20
    yield race(
        f"curve with band, 1e{power} (peer: {resamples} resamples)",
        ours=lambda: kc.density(x).band(),
        peer=lambda: ssdensity.sskernel(x, bootstrap=resamples),
        target=30 if power == 3 else 2,
        budget=1,
    )


def run():
    kc.density(normal(50)).band(), ssdensity.sskernel(normal(50))  # Loads the code and the tables of both.
    for power, target in ((2, 2), (3, 2), (4, 2), (5, 5), (6, 5)):
        yield against_sskernel(f"bandwidth and curve, 1e{power}", normal(10**power), target)
    for name, draw in SHAPES.items():
        for power, target in ((3, 2), (6, 5)):
            yield against_sskernel(f"the same, {name}, 1e{power}", draw(R(1), 10**power), target)
    yield against_normal("an hour of bursts", hour_of_bursts())
    for name, draw in WIDE.items():
        for power in (3, 6):
            yield against_normal(f"{name}, 1e{power}", draw(R(2), 10**power))
    for power in (2, 3, 5, 6):
        yield from sizes(normal(10**power), power)
    band = partial(kc.density(WIDE["lognormal(0, 2)"](R(1), 10**5)).band, method="bootstrap")
    yield Row("bootstrap band, lognormal(0, 2), 1e5", ours=best_times(band)[0], at_most=1)
    yield Row("the same, memory", ours=peak_memory(band), at_most=1e8, unit="B")
    if IN_WASM:
        return
    large, tenth = normal(10**7), normal(10**6)
    slow, quick = best_times(lambda: kc.density(large).y, lambda: kc.density(tenth).y)
    yield Row("1e7 values, time over 1e6's", ours=slow, peer=quick, ratio=slow / quick, at_most=15)
    for name, x in (("normal", large), ("rounded", large.round(4)), ("lognormal(0, 2)", np.exp(2 * large))):
        used = peak_memory(lambda x=x: kc.density(x).y)
        yield Row(
            f"1e7 values, {name}, memory over input",
            ours=used,
            peer=x.nbytes,
            ratio=used / x.nbytes,
            at_most=6,
            unit="B",
        )

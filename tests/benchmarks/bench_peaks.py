"""False peaks and true ones, beside Hartigan's dip. The test was developed on other shapes than those with peaks."""

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import IN_WASM, Row, best_times

TITLE = "Which peaks are real"
WASM = True
RUNS = 400


def mixture(*parts):
    shares, means, spreads = np.array(parts).T

    def draw(rng, size):
        picks = rng.choice(len(parts), size, p=shares / shares.sum())
        return rng.normal(means[picks], spreads[picks])

    return draw


ONE_PEAKED = {
    "normal": mixture((1, 0, 1)),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
    "uniform": lambda rng, size: rng.random(size),
    "uniform, rounded to 0.02": lambda rng, size: rng.integers(0, 50, size) / 50,
    "uniform, 1 to 5 rows a record": lambda rng, size: rng.random(size // 3).repeat(rng.integers(1, 6, size // 3)),
    "normal, resampled and rounded": lambda rng, size: rng.choice(rng.normal(size=size).round(1), size),
    "a peak on a plateau": lambda rng, size: np.where(
        rng.random(size) < 0.3, rng.normal(0.3, 0.02, size), rng.random(size)
    ),
    "two plateaus": lambda rng, size: np.where(rng.random(size) < 0.2, 0.3, 1) * rng.random(size),
}
PEAKED = {
    "two equal peaks, 3.2 sd apart": (mixture((1, 0, 1), (1, 3.2, 1)), 300),
    "Marron and Wand's bimodal": (mixture((1, -1, 2 / 3), (1, 1, 2 / 3)), 600),
    "their skewed bimodal": (mixture((3, 0, 1), (1, 1.5, 1 / 3)), 600),
    "their trimodal": (mixture((9, -1.2, 0.6), (9, 1.2, 0.6), (2, 0, 0.25)), 300),
    "a minor peak of 15%": (mixture((0.85, 0, 1), (0.15, 3.4, 0.6)), 300),
    "a narrow peak of 10%": (mixture((0.9, 0, 1), (0.1, 2, 0.15)), 300),
    "a far peak of 4%": (mixture((0.96, 0, 1), (0.04, 5, 0.5)), 300),
    "a peak in a skewed tail": (
        lambda rng, size: np.where(rng.random(size) < 0.15, rng.normal(7, 0.6, size), rng.gamma(2, size=size)),
        200,
    ),
    "two peaks among 60 values": (mixture((2, 0, 1), (1, 4.5, 1)), 60),
}


def found(draw, size, runs):
    """The share of samples with more than one peak: ours, and the dip test's."""
    from diptest import diptest

    rng = np.random.default_rng(13)
    samples = [draw(rng, size) for _ in range(runs)]
    return np.mean([(len(kc.density(x).peaks()) > 1, diptest(x)[1] < 0.05) for x in samples], axis=0)


def run():
    for size in (1000, 1_000_000):
        values = PEAKED["their trimodal"][0](np.random.default_rng(0), size)
        both, curve = best_times(lambda x=values: kc.density(x).peaks(), lambda x=values: kc.density(x), budget=1)
        yield Row(f"Time of the test, {size:,} values", both - curve, at_most=0.1 if size == 1000 else None)
    if IN_WASM:
        return
    for name, draw in ONE_PEAKED.items():
        yield Row(f"False findings: {name}", *found(draw, 300, 2 * RUNS), unit="", at_most=0.06)
    powers = {name: found(draw, size, RUNS) for name, (draw, size) in PEAKED.items()}
    for name, (ours, dip) in powers.items():
        yield Row(f"Power: {name}", ours, dip, unit="")
    ours, dip = np.mean(list(powers.values()), axis=0)
    yield Row("Mean power", ours, dip, ours / dip, unit="", at_least=1.5)

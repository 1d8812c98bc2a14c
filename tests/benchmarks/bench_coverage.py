"""How often bands hold the true curve.

Pointwise ones are checked at 60 evenly spaced points over the central 98% of the truth, simultaneous ones at all x.
"""

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import Row
from tests.core.oracles import gauss
from tests.evidence.cases import trials as events
from tests.shapes import HELD_OUT, MARRON_WAND, TUNING

TITLE = "Coverage of the 95% band"
METHODS = ("auto", "adaptive", "blend")
SHAPES = {**MARRON_WAND, **TUNING, **HELD_OUT}
KINDS = {
    "smooth": {"normal": None, "bimodal": None, "trimodal": None},
    "skewed": {"gamma 2": None, "lognormal": None, "strongly skewed": None},
    "bounded": {"exponential": (0, None), "uniform": (0, 1), "beta 2, 2": (0, 1)},
    "rates": {"sine rate": "window", "alpha response": "window", "sawtooth rate": "window"},
}
SIZES = (200, 1000, 5000)
TRIALS = 20
SAMPLES = 30


def estimated(shape, bounds, size, method, rng):
    """A curve, the points at which it is checked, and the truth there."""
    at = np.linspace(*np.quantile(shape.sample(20_000, 0), [0.01, 0.99]), 60)
    truth = shape.pdf(at)
    if bounds == "window":
        trials = [shape.sample(count, rng) for count in rng.poisson(size / TRIALS, TRIALS)]
        curve, truth = kc.rate(trials, window=shape.support, bandwidth=method), truth * size / TRIALS
    else:
        curve = kc.density(shape.sample(size, rng), bounds=bounds, bandwidth=method)
    return curve, at, truth


def covered(shape, bounds, size, method, rng):
    return holds(*estimated(shape, bounds, size, method, rng))


def areas():
    """The area of the blend's band over that of the default curve's, as a geometric mean, and its coverage."""
    for size in (25, 100, *SIZES, 20_000):
        rng, ratios, held = np.random.default_rng(34), [], []
        for name, bounds in [case for cases in KINDS.values() for case in cases.items()] * SAMPLES:
            blend, at, truth = estimated(SHAPES[name], bounds, size, "blend", rng)
            bands = [(curve.x, curve.band()) for curve in (blend, blend.with_bandwidth("auto"))]
            ours, default = (np.interp(at, x, band.high - band.low).sum() for x, band in bands)
            ratios.append(ours / default)
            held.append(holds(blend, at, truth))
        ratio, note = float(np.exp(np.log(ratios).mean())), f"it covers {100 * np.mean(held):.0f}%"
        yield Row(f"Area of the blend's band over the default's, {size:,} values", ratio=ratio, at_most=0.7, note=note)


def holds(curve, at, truth):
    band = curve.band(0.95)
    return (np.interp(at, curve.x, band.low) <= truth) & (truth <= np.interp(at, curve.x, band.high))


def weak_peak(length, method):
    """10 Hz with a bump to 20 Hz, of sd 50 ms, in 20 trials."""

    def fit(rng):
        area = 10 / gauss(0, 0.05)
        events = [
            np.r_[rng.uniform(0, length, rng.poisson(10 * length)), rng.normal(0.5, 0.05, rng.poisson(area))]
            for _ in range(20)
        ]
        return kc.rate(events, window=(0, length), bandwidth=method)

    at = np.linspace(0, length, 20 * length + 1)
    return fit, at, 10 + 10 * gauss(at - 0.5, 0.05) / gauss(0, 0.05)


MIDDLE, INSIDE = np.linspace(-2, 2, 17), np.linspace(0.05, 0.95, 19)
HARD = {
    **{
        f"{method}, weak peak in a window of {length} s": weak_peak(length, method)
        for method in ("auto", "blend")
        for length in (1, 2, 4)
    },
    "30,000 values rounded to half an sd": (
        lambda rng: kc.density((2 * rng.normal(size=30_000)).round() / 2),
        MIDDLE,
        gauss(MIDDLE, 1),
    ),
    "200 rounded values, 1 to 7 rows each": (
        lambda rng: kc.density(rng.normal(size=200).round(1).repeat(rng.integers(1, 8, 200))),
        MIDDLE,
        gauss(MIDDLE, 1),
    ),
    "Importance weights exp(x)": (
        lambda rng: kc.density(x := rng.normal(size=1000), weights=np.exp(x)),
        MIDDLE + 1,
        gauss(MIDDLE, 1),
    ),
    "Beta(2, 2), bounded, 30 values": (
        lambda rng: kc.density(rng.beta(2, 2, 30), bounds=(0, 1)),
        INSIDE,
        6 * INSIDE * (1 - INSIDE),
    ),
}


def shaped(name, bounds=None):
    """A maker of curves of 200 to 3,000 values, and their truth."""
    shape = SHAPES[name]

    def fit(rng, method):
        size = int(rng.choice([200, 1000, 3000]))
        if bounds != "window":
            return kc.density(shape.sample(size, rng), bounds=bounds, bandwidth=method), shape.pdf
        trials = [shape.sample(count, rng) for count in rng.poisson(size / TRIALS, TRIALS)]
        return kc.rate(trials, window=shape.support, bandwidth=method), lambda x: shape.pdf(x) * size / TRIALS

    return fit


def normal(x):
    return gauss(x, 1)


def bursts(rng, count):
    return events(rng, count, 10, burst=3, peak=3)


WHOLE = {
    "smooth": [shaped(name) for name in ("skewed", "trimodal", "separated bimodal", "two student modes", "outlier")],
    "bounded": [
        shaped(name, bounds)
        for name, bounds in (("half normal", (0, None)), ("ramp", (0, 1)), ("inverse gauss", (0, None)))
    ],
    "rounded or weighted": [
        lambda rng, method: (kc.density(rng.normal(size=1000).round(1), bandwidth=method), normal),
        lambda rng, method: (
            kc.density(rng.normal(size=1000), weights=rng.gamma(2, size=1000), bandwidth=method),
            normal,
        ),
    ],
    "Poisson rates": [shaped(name, "window") for name in ("chirp rate", "rectified sine rate", "pause and rebound")],
    "bursty rates": [
        lambda rng, method: (
            kc.rate(bursts(rng, 30), window=(0.05, 0.95), bandwidth=method),
            lambda x: 10 + 3 * gauss(x - 0.3, 0.0303),
        )
    ],
}
DIFFERENCES = {
    "equal densities": (
        lambda rng: kc.densities({"a": rng.gumbel(size=100), "b": rng.gumbel(size=700)}),
        np.zeros_like,
    ),
    "unequal densities": (
        lambda rng: kc.densities({"a": rng.normal(size=800), "b": rng.normal(0.5, 1.5, 300)}),
        lambda x: normal(x) - gauss(x - 0.5, 1.5),
    ),
    "equal bursty rates": (
        lambda rng: kc.rates({"a": bursts(rng, 40), "b": bursts(rng, 25)}, window=(0, 1)),
        np.zeros_like,
    ),
    "unequal Poisson rates": (
        lambda rng: kc.rates({"a": events(rng, 30, 20, peak=3), "b": events(rng, 30, 10)}, window=(0, 1)),
        lambda x: 10 + 3 * gauss(x - 0.3, 0.03),
    ),
}
WHOLE_SAMPLES = 300


def holds_all(band, truth):
    return ((band.low <= truth + 1e-6) & (truth <= band.high + 1e-6)).all()


def simultaneous():
    for method in METHODS:
        for kind, fits in WHOLE.items():
            rng, held = np.random.default_rng(32), []
            for fit in fits * (WHOLE_SAMPLES // len(fits)):
                curve, truth = fit(rng, method)
                bands = [
                    curve.band(0.95, True),
                    curve.band(0.95, True, method="bootstrap", resamples=200),
                    curve.band(),
                ]
                held.append([holds_all(band, truth(curve.x)) for band in bands])
            ours, resampled, pointwise = 100 * np.mean(held, axis=0)
            note = f"bootstrap {resampled:.0f}%, pointwise {pointwise:.0f}%"
            yield Row(f"Whole curve: {method}, {kind}", ours, at_least=93, at_most=98, unit="%", note=note)


def differences():
    for name, (fit, truth) in DIFFERENCES.items():
        rng = np.random.default_rng(33)
        share = np.mean([holds_all(each := fit(rng).difference(), truth(each.x)) for _ in range(2 * WHOLE_SAMPLES)])
        yield Row(f"Whole difference: {name}", 100 * share, at_least=93, at_most=98, unit="%")


def run():
    for method in METHODS:
        for kind, cases in KINDS.items():
            rng = np.random.default_rng(31)
            shares = {
                name: 100 * np.mean([covered(SHAPES[name], bounds, size, method, rng) for size in SIZES * SAMPLES], 0)
                for name, bounds in cases.items()
            }
            worst = min(shares, key=lambda name: shares[name].min())
            note = f"at the worst point {shares[worst].min():.0f}% ({worst})"
            yield Row(f"{method}, {kind}", np.mean(list(shares.values())), at_least=93, at_most=98, unit="%", note=note)
    yield f"Sizes are {', '.join(map(str, SIZES))} values, with {SAMPLES} samples of each shape."
    yield from areas()
    for name, (fit, at, truth) in HARD.items():
        shares = 100 * np.mean([holds(fit(np.random.default_rng(seed)), at, truth) for seed in range(1000, 1400)], 0)
        yield Row(f"{name}, worst point", shares.min(), at_least=80, unit="%", note=f"on average {shares.mean():.0f}%")
    yield from simultaneous()
    yield from differences()

"""Time of the adaptive bandwidth and of the blend, pilot bandwidth included."""

import numpy as np
import ssdensity

import kde_core as kc
from tests.benchmarks.harness import IN_WASM, Row, best_times, peak_memory, race
from tests.shapes import MARRON_WAND, TUNING
from tests.training.fit_pieces import in_pieces

TITLE = "Adaptive bandwidth and blend beside ssdensity.ssvkernel, no bootstrap"
WASM = True


def fit(values, bandwidth):
    return lambda: kc.density(values, bandwidth=bandwidth).y


def beside_peer(case, values, targets):
    *ours, peer = best_times(*(fit(values, method) for method in targets), lambda: ssdensity.ssvkernel(values))
    for (method, target), time in zip(targets.items(), ours, strict=True):
        yield Row(f"{method}, {case}", ours=time, peer=peer, ratio=peer / time, at_least=target)


def hour_of_bursts(rng):
    centres = rng.uniform(1, 3599, 1800)
    bursts = np.repeat(centres, rng.poisson(10, centres.size))
    return np.r_[bursts + rng.normal(0, 0.05, bursts.size), rng.uniform(0, 3600, 7200)]


def run():
    shapes = {**MARRON_WAND, **TUNING}
    for name in ("normal", "claw", "sawtooth rate"):
        yield from beside_peer(f"1e3 values, {name}", shapes[name].sample(1000, 1), {"adaptive": 30, "blend": 5})
    for power in (2, 5, 6):
        values = shapes["skewed bimodal"].sample(10**power, 2)
        yield from beside_peer(f"1e{power} values, skewed bimodal", values, {"adaptive": 2, "blend": 2})
    for size in (25, 100, 1000):
        samples = [shape.sample(size, 1) for shape in TUNING.values()]
        yield race(
            f"blend beside its pieces alone, {len(samples)} shapes of {size:,} values",
            ours=lambda samples=samples: [kc.density(x, bandwidth="blend") for x in samples],
            peer=lambda samples=samples: [in_pieces(kc.density(x, bandwidth="shimazaki")) for x in samples],
            target=1,
        )
    if IN_WASM:
        return

    values = shapes["claw"].sample(1000, 3)
    for window in ("gauss", "laplace", "cauchy"):
        ours, peer = best_times(
            fit(values, kc.Adaptive(window=window)),
            lambda window=window: ssdensity.ssvkernel(values, WinFunc=window.title()),
        )
        yield Row(f"adaptive, 1e3 values, {window} window", ours=ours, peer=peer, ratio=peer / ours, at_least=2)

    rng = np.random.default_rng(4)
    wide = {"an hour of bursts": hour_of_bursts(rng), "1e5 Cauchy values": rng.standard_cauchy(10**5)}
    for case, values in wide.items():
        for row in beside_peer(case, values, {"adaptive": None, "blend": None}):
            yield Row(row.case, ours=row.ours, peer=row.peer, ratio=row.ratio, note="the peer cannot resolve these")
    values = rng.normal(size=10**7)
    for method in ("adaptive", "blend"):
        peak = peak_memory(fit(values, method))
        yield Row(f"{method}, memory over input, 1e7", peak, values.nbytes, peak / values.nbytes, at_most=6, unit="B")

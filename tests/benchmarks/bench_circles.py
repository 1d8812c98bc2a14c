"""Periodic data beside Taylor's (2008) rule as R's overlap package uses it, and the time of periods and limits."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ive

import kde_core as kc
from tests.benchmarks.harness import Row, best_times

OWN_LIMITS = "A limit for each row"
TITLE = "Circles and detection limits"
AT = np.linspace(0, 2 * np.pi, 360, endpoint=False)
SHAPES = {  # Von Mises parts: share, direction and concentration.
    "one peak": [(1, 0, 3)],
    "a peak over a broad base": [(0.4, 1, 25), (0.6, 1.3, 0.7)],
    "dawn and dusk": [(0.5, 1.6, 12), (0.5, 4.7, 12)],
    "two unequal peaks": [(0.7, 0.3, 3), (0.3, 2.6, 30)],
    "three peaks": [(0.4, 0, 15), (0.3, 1.7, 15), (0.3, 4, 8)],
    "four peaks": [(0.25, turn * np.pi / 2, 14) for turn in range(4)],
}


def von_mises(at, direction, concentration):
    return np.exp(concentration * (np.cos(at - direction) - 1)) / (2 * np.pi * ive(0, concentration))


def taylor(values):
    """The estimate, with the greatest concentration that one of the first three moments gives."""

    def concentration(order):
        moment = abs(np.exp(1j * order * values).mean())
        return brentq(lambda kappa: ive(order, kappa) / ive(0, kappa) - moment, 1e-4, 345)

    kappa = max(map(concentration, (1, 2, 3)))
    kernel = (3 * values.size * kappa**2 * ive(2, 2 * kappa) / (4 * np.sqrt(np.pi) * ive(0, kappa) ** 2)) ** 0.4
    return von_mises(AT[:, None], values, kernel).mean(axis=1)


def errors(parts, size, runs=40):
    rng, (shares, directions, concentrations) = np.random.default_rng(0), np.array(parts).T
    truth, found = von_mises(AT[:, None], directions, concentrations) @ shares, []
    for _ in range(runs):
        picks = rng.choice(len(parts), size, p=shares)
        values = rng.vonmises(directions[picks], concentrations[picks])
        estimates = [kc.density(values, period=2 * np.pi, bandwidth=name).evaluate(AT) for name in ("auto", "blend")]
        found.append([2 * np.pi * np.mean((each - truth) ** 2) for each in (*estimates, taylor(values))])
    return np.mean(found, axis=0)


def run():
    for size in (100, 1000):
        found = {name: errors(parts, size) for name, parts in SHAPES.items()}
        for name, (ours, blend, peer) in found.items():
            yield Row(
                f"Error, {size:,} values: {name}", ours, peer, ours / peer, unit="", note=f"blend {blend / peer:.2f}"
            )
        ours, blend, _ = np.exp(np.mean([np.log(row / row[2]) for row in found.values()], axis=0))
        mean, _, peer = np.mean(list(found.values()), axis=0)
        yield Row(f"Mean error, {size:,} values", mean, peer, mean / peer, unit="", at_most=0.5)
        yield Row(f"Geometric mean, {size:,} values", ratio=ours, at_most=0.5, note=f"blend {blend:.2f}")
    for size in (1000, 100_000, 1_000_000):
        rng = np.random.default_rng(1)
        angles, amounts = rng.vonmises(0, 2, size), rng.normal(size=size)
        cases = {"Periodic": (angles, angles, {"period": 2 * np.pi})}
        few, own = rng.choice([-1, -0.3, 0.4], size), rng.normal(-1, 0.5, size)
        for name, limits in (("One limit", -0.3), ("Three limits", few), (OWN_LIMITS, own)):
            cases[name] = amounts, np.maximum(amounts, limits), {"censored": amounts < limits}
        for name, (plain, given, keywords) in cases.items():
            times = best_times(lambda x=given, k=keywords: kc.density(x, **k), lambda x=plain: kc.density(x), budget=1)
            case = f"{name}, time over a plain estimate's, {size:,} values"
            yield Row(case, *times, times[0] / times[1], at_most=2 if name == OWN_LIMITS else 1.5)

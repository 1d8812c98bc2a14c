"""Places where a density may jump: hard ends of its support, and steps inside it.

Both are found in the spacings of ranked values. These are independent and exponential with mean
1 / (size x density), so no test here has a width or a unit.
"""

import math
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats

# Set by judgement and trial, not fitted. Stricter tests draw fewer steep slopes as jumps, and blur more true jumps.
_FEWEST_VALUES = 30  # For an edge.
_EDGE_SLOPE = -0.35  # Between the power of a hard edge, 0, and that of a linear rise, -1/2.
_SMALLEST_SIDE = 12  # Values on either side of a step.
_FLOORS_PER_SIDE = 16  # Half rounding steps that a side must span, or rounding itself would pass for a step.
_STEP_EVIDENCE = 9.0  # The log likelihood ratio between the sides that makes a candidate.
_OVER_CUBIC = 4.5  # The log likelihood by which a step must beat a cubic,
_OVER_RAMPS = 1.0  # and each smooth ramp
_RAMP_WIDTHS = (0.06, 0.15)  # of these widths, as shares of the ranks tested.
# These bound the work.
_SCAN_POINTS = 4096
_MOST_TESTS = 48
_MOST_STEPS = 24
_POSTERIOR_POINTS = 40  # Through which a step is drawn.


@dataclass(frozen=True, eq=False)
class Jump:
    """A jump near ``position``; ``passed`` is the probability that it lies below each of ``x``."""

    position: float
    x: Floats
    passed: Floats


def find_edge(ranked: Floats, side: int) -> Jump | None:
    """The lower (``side`` -1) or upper (1) end of the support, unless the density fades out there.

    Where the density grows as distance ** (p - 1), the j-th spacing goes as j ** (1 / p - 1): the
    power is 0 at a hard edge, -1/2 at a linear rise and near -1 in a tail.
    """
    if len(ranked) < _FEWEST_VALUES:
        return None
    count = round(2 * math.sqrt(len(ranked)))
    outer = ranked[: count + 1] if side < 0 else ranked[: -count - 2 : -1]
    spacings = np.abs(np.diff(outer))
    if not spacings.any():
        return None
    logarithms = np.log(np.arange(count) + 0.5)
    # The likelihood is concave in the power, so its slope at the threshold tells the side of the maximum.
    if (spacings * np.exp(-_EDGE_SLOPE * logarithms)) @ (logarithms - logarithms.mean()) < 0:
        return None
    spacing = float(spacings[: count // 2].mean()) or float(spacings.mean())
    distances = np.array([0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6])
    inside = np.append(np.exp(-distances[:-1]), 0)
    x = outer[0] + side * spacing * distances
    return Jump(float(x[3]), x[::-1], inside[::-1]) if side < 0 else Jump(float(x[3]), x, 1 - inside)


def find_steps(ranked: Floats, floor: float) -> list[Jump]:
    """Steps inside the data that fit better than a smooth change, ascending."""
    found: list[tuple[int, int, Jump]] = []
    for rank, side in _candidates(ranked, floor):
        low = max([rank - 2 * side, 0] + [other for other, _, _ in found if other < rank])
        high = min([rank + 2 * side, len(ranked) - 1] + [other for other, _, _ in found if other >= rank])
        if min(rank - low, high - rank) >= max(_SMALLEST_SIDE, side // 2) and len(found) < _MOST_STEPS:
            jump = _test_step(ranked[low : high + 1], rank - low)
            if jump:
                found.append((int(np.searchsorted(ranked, jump.position)), side, jump))
    return sorted((jump for _, _, jump in found), key=lambda jump: jump.position)


def _candidates(ranked: Floats, floor: float) -> list[tuple[int, int]]:
    """Ranks where the mean spacing differs between ``side`` values below and above; the smallest sides first."""
    scored: list[tuple[int, float, int]] = []
    side = _SMALLEST_SIDE
    while 2 * side < len(ranked):
        stride = max(side // 64, min(len(ranked) // _SCAN_POINTS, side // 4), 1)
        reach = side // stride
        points = ranked[::stride]
        lengths = np.maximum(points[reach:] - points[:-reach], 1e-300)
        below, above = lengths[:-reach], lengths[reach:]
        evidence = side * (2 * np.log((below + above) / 2) - np.log(below) - np.log(above))
        evidence[np.minimum(below, above) <= max(_FLOORS_PER_SIDE * floor, 1e-300)] = 0
        for _ in range(_MOST_TESTS // 4):
            best = int(evidence.argmax()) if len(evidence) else -1
            if best < 0 or evidence[best] < _STEP_EVIDENCE:
                break
            scored.append((side, -evidence[best], (best + reach) * stride))
            evidence[max(best - reach, 0) : best + reach] = 0
        side = side * 3 // 2
    chosen: list[tuple[int, int]] = []
    for side, _, rank in sorted(scored):
        if all(abs(rank - other) > side // 2 or side > 3 * other_side for other, other_side in chosen):
            chosen.append((rank, side))
    return chosen[:_MOST_TESTS]


def _test_step(values: Floats, rank: int) -> Jump | None:
    """Compare a step between two trends with smooth transitions, by the likelihood of the spacings."""
    group = max(len(values) // 256, 1)
    spacings = np.diff(values[rank % group :: group])
    spacings = np.maximum(spacings / spacings.mean(), 1e-9)
    offset = (np.arange(len(spacings)) - rank // group + 0.5) / len(spacings)
    trend = [np.ones_like(offset), offset]
    designs = [[*trend, np.sign(offset), np.abs(offset)]]
    designs += [[*trend, offset**2, offset**3]]
    for width in _RAMP_WIDTHS:
        designs += [[*trend, np.tanh(offset / width + shift), offset**2] for shift in (-0.5, 0, 0.5)]
    design = np.array(designs)
    solver = np.linalg.solve(design @ design.transpose(0, 2, 1), design)
    coefficients = solver @ (np.log(np.maximum(spacings, 0.02 * np.median(spacings))) + 0.5 / group)
    for _ in range(5):
        fitted = (coefficients[:, :, None] * design).sum(axis=1)
        coefficients += (solver * np.minimum(spacings * np.exp(-fitted) - 1, 8)[:, None]).sum(axis=2)
    likelihood = -group * (fitted + spacings * np.exp(-fitted)).sum(axis=1)
    if likelihood[0] < max(likelihood[1] + _OVER_CUBIC, likelihood[2:].max() + _OVER_RAMPS):
        return None
    rates = np.exp(-coefficients[0, 0] + np.array([1, -1]) * coefficients[0, 2]) * len(values) / np.ptp(values)
    return _locate_step(values, rank, *rates)


def _locate_step(values: Floats, rank: int, before: float, after: float) -> Jump:
    """The posterior of a step's position between two known rates, under a flat prior."""
    reach = min(rank, len(values) - 1 - rank) // 2
    x = values[rank - reach : rank + reach + 1]
    logarithm = np.arange(2 * reach) * math.log(before / after) - (before - after) * ((x[1:] + x[:-1]) / 2 - x[0])
    passed = np.concatenate([[0], np.cumsum(np.diff(x) * np.exp(logarithm - logarithm.max()))])
    shares = np.concatenate([[1e-3], np.linspace(0.01, 0.99, 2 * (_POSTERIOR_POINTS // 2) + 1), [1 - 1e-3]])
    x = np.interp(shares * passed[-1], passed, x)
    shares[[0, -1]] = 0, 1
    return Jump(float(x[len(x) // 2]), x, shares)

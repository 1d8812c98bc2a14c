"""The blend's local estimate: the ladder's details, each kept where it stands out from its noise."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from kde_core.arrays import Floats
from kde_core.estimators.blend.piecewise import constants
from kde_core.estimators.multiscale.cells import GAUSS_PEAK, fourth_order
from kde_core.estimators.multiscale.ladder import WIDTHS, LadderLevel, drawing_points, locate

_DETAIL_NOISE = 0.0475  # A detail's Poisson variance per point; its kernel's square integrates to 0.045.
# These are set by judgement. The gate's weights are fitted with them in place, so a change needs `fit_pieces` again.
_PSEUDO_COUNT = 3.0  # Points added to the noise, so that a few close values are no signal.
_NEAR_WINDOW = 0.8  # In widths: the window over which a detail's energy is taken.
_REGION_NODES = 150  # On either side, over which the region's signal is averaged.
_STRONGEST = 3.0  # The cap on a signal that speaks for other places or rungs.
_RAMP = 6.0  # The range of evidence over which the gate opens.
_FAINTEST_COUNT = 1e-6  # Points per width under which the density is 0.


@dataclass(frozen=True, eq=False)
class Shrunk:
    """A density at positions in a frame, with the width of the kernel that it amounts to there."""

    positions: Floats
    density: Floats
    widths: Floats


def shrink(levels: list[LadderLevel]) -> Shrunk:
    """Start from the widest rung and add each narrower rung's difference from the last, times a local gate.

    Three rows take the same steps: the sum under the fourth-order kernel phi(u) (3 - u^2) / 2, the plain
    Gauss sum, and the inverse of the width.
    """
    nodes = levels[-1].nodes
    estimate = last = np.empty(0)
    signals: list[Floats] = []
    for level in reversed(levels):
        plain = level.moments(0)
        sharp = fourth_order(plain, level.moments(2))
        widths = WIDTHS * level.step
        rungs = np.stack([sharp, plain, np.broadcast_to(1 / widths[:, None], plain.shape)], axis=1)
        if level is levels[-1]:
            estimate = last = rungs[2]
        else:
            estimate, last = np.split(resample(nodes, np.concatenate([estimate, last]), level.nodes), 2)
            signals = [np.interp(level.nodes, nodes, signal) for signal in signals[-3:]]
        nodes = level.nodes
        for rung in (1, 0):
            one_point = level.squares.sum() / widths[rung]
            detail = (sharp[rung] - sharp[rung + 1]) / one_point
            count = plain[rung + 1] / one_point
            signals.append(_signal(detail, count, _NEAR_WINDOW * WIDTHS[rung]))
            estimate = estimate + _gate(signals, count) * (rungs[rung] - last)
            last = rungs[rung]

    limits = 1 / (WIDTHS[2] * levels[-1].step), 1 / (WIDTHS[0] * levels[0].step)
    inverse = np.clip(estimate[2], *limits)
    positive = estimate[1] > _FAINTEST_COUNT * levels[0].squares.sum() * inverse
    estimate[:2] *= positive
    positions = drawing_points(nodes, 1 / inverse, positive)
    sharp, plain, inverse = resample(nodes, estimate, positions)
    return Shrunk(positions, _positive(sharp, plain), 1 / np.clip(inverse, *limits))


def _signal(detail: Floats, count: Floats, window: float) -> Floats:
    """The log ratio of a detail's local energy to that of Poisson noise. Both inputs count points per width."""
    noise = _DETAIL_NOISE * (count + _PSEUDO_COUNT * GAUSS_PEAK)
    return np.asarray(np.log(_smooth(detail**2, window) / _smooth(noise, window) + 0.5))


def _gate(signals: list[Floats], count: Floats) -> Floats:
    """The share of the last detail to keep.

    Where points are few, the signal three rungs wider tells a real cluster, which stands out there too,
    from points that lie close by chance.
    """
    own, wider, much_wider = (signals[max(len(signals) - 1 - back, 0)] for back in (0, 1, 3))
    occupied = count / (1 + count) + 1e-6
    regional = _box(occupied * np.minimum(own, _STRONGEST)) / _box(occupied)
    support = constants.GATE_SPARSE + constants.GATE_MUCH_WIDER * np.minimum(much_wider, _STRONGEST)
    evidence = constants.GATE_INTERCEPT + constants.GATE_OWN * own + constants.GATE_WIDER * wider
    evidence = evidence + constants.GATE_REGIONAL * regional + support / np.sqrt(1 + count)
    ramp = np.clip(0.5 + evidence / _RAMP, 0, 1) * (count > 0)
    return np.asarray(ramp * ramp * (3 - 2 * ramp))


def resample(nodes: Floats, rows: Floats, at: Floats) -> Floats:
    """Each row at new points, by the cubic through the four nearest nodes where these are evenly spaced."""
    index, fraction = locate(nodes, at)
    steps = np.diff(nodes)
    even = np.concatenate([[False], steps[1:] == steps[:-1], [False]])
    rises = np.diff(rows, axis=1)
    bends = np.zeros_like(rows)
    bends[:, 1:-1] = np.diff(rises, axis=1)
    bends *= even
    arc = fraction * (fraction - 1) / 6
    curved = bends.take(index, axis=1) * (arc * (2 - fraction)) + bends.take(index + 1, axis=1) * (arc * (1 + fraction))
    return np.asarray(rows.take(index, axis=1) + fraction * rises.take(index, axis=1) + curved)


def _positive(sharp: Floats, plain: Floats) -> Floats:
    """Apply a downward correction as a factor rather than a difference, which keeps the tails above 0."""
    ratio = np.clip(sharp, -50 * plain, plain) / np.where(plain > 0, plain, 1)
    return np.maximum(np.maximum(sharp, plain * np.exp(ratio - 1)), 0)


def _smooth(values: Floats, scale: float) -> Floats:
    taps = _gauss_taps(scale)
    return np.convolve(values, taps)[len(taps) // 2 :][: len(values)]


def _box(values: Floats) -> Floats:
    cumulative = np.cumsum(np.concatenate([np.zeros(_REGION_NODES + 1), values, np.zeros(_REGION_NODES)]))
    return cumulative[2 * _REGION_NODES + 1 :] - cumulative[: len(values)]


@cache
def _gauss_taps(scale: float) -> Floats:
    reach = math.ceil(3 * scale)
    return np.exp(-0.5 * (np.arange(-reach, reach + 1) / scale) ** 2)

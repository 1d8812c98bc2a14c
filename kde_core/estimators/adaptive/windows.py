"""Weight windows as sums of boxes, so that smoothing with any of them is a difference of cumulative sums."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.estimators.multiscale.ladder import locate

_SIDES = np.array([[-1.0], [1.0]])


@dataclass(frozen=True)
class Window:
    """A symmetric window of scale 1: centred boxes, as pairs of half-width and height."""

    boxes: tuple[tuple[float, float], ...]

    def sums(self, nodes: Floats, cumulative: Floats, scale: float) -> Floats:
        """The weighted sums, around each node, of the columns whose cumulative sums at the nodes are given."""
        total, rises = np.zeros(cumulative.shape), cumulative[1:] - cumulative[:-1]
        for half, height in self.boxes:
            index, fraction = locate(nodes, nodes + half * scale * _SIDES)
            ends = rises.take(index, axis=0)
            ends *= fraction[..., None]
            ends += cumulative.take(index, axis=0)
            total += height * (ends[1] - ends[0])
        return total

    def regress(self, nodes: Floats, lengths: Floats, values: Floats, scales: Floats) -> Floats:
        """Nadaraya-Watson regression of each row of ``values``; every node spreads a window of its own scale."""
        rows, size = len(values), len(nodes) + 1
        offsets = size * np.arange(rows)[:, None]
        weights = np.minimum(lengths / scales, 1).ravel()
        steps = np.zeros((2, rows * size))
        for half, height in self.boxes:
            first = (np.searchsorted(nodes, nodes - half * scales) + offsets).ravel()
            last = (np.searchsorted(nodes, nodes + half * scales) + offsets).ravel()
            for total, amounts in zip(steps, (weights * values.ravel(), weights), strict=True):
                total += height * (np.bincount(first, amounts, len(total)) - np.bincount(last, amounts, len(total)))
        weighted, weight = np.cumsum(steps.reshape(2, rows, size), axis=2)[..., :-1]
        return np.asarray(weighted / weight)


def _staircase(central_mass: Callable[[float], float], widest: float) -> Window:
    """Steps at a ratio of sqrt 2, each holding the window's own mass over its range."""
    halves = [2 ** (power / 2) for power in range(-3, round(2 * math.log2(widest)) + 1)]
    levels = np.diff([0, *map(central_mass, halves)]) / (2 * np.diff([0, *halves]))
    return Window(tuple(zip(halves, (-np.diff(levels, append=0)).tolist(), strict=True)))


WINDOWS = {
    "boxcar": Window(((math.sqrt(3), 0.5 / math.sqrt(3)),)),
    "gauss": _staircase(lambda half: math.erf(half / math.sqrt(2)), 4),
    "laplace": _staircase(lambda half: 1 - math.exp(-math.sqrt(2) * half), 4),
    "cauchy": _staircase(lambda half: 2 / math.pi * math.atan(half), 16),
}
"""The scale is the standard deviation, and for the Cauchy window the half-width at half height."""


def accumulate(rows: Floats) -> Floats:
    """Cumulative sums of amounts held at nodes, with half of a node's amount on each side of it."""
    cumulative = np.cumsum(rows, axis=-1)
    cumulative[..., :-1] -= rows[..., :-1] / 2
    cumulative[..., 0] = 0
    return cumulative

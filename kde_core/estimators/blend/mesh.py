"""The nodes on which the network sees a sample: close where the data are dense, and ever wider apart in the tails."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import Sample

NODES = 256
# These are set by judgement. The network is trained with them in place, so a change needs training again.
_ANCHORS = (np.arange(12) + 0.5) / 12  # The shares of the data at which nodes gather.
_ANCHOR_REACH = 1 / 10  # The share of the data on either side that sets an anchor's scale,
_ANCHOR_VALUES = 3.0  # or so many values, if that is more.
_END_PULL = 0.04  # That of the first and the last value, where there may be an edge; the anchors' pulls sum to 1.
_AT_BOUND = 6.0  # Mean spacings from a bound, within which the outermost value needs no nodes of its own.
_MARGIN = 0.2  # The room beyond the data in their spans,
_SMALL_MARGIN = 3.0  # and so much more over their number.
_WIDEST_WINDOW = 100.0  # Between two bounds that lie within so many spans, the nodes reach both.
_NARROWEST = 1e-7  # Of the span: the least scale of any anchor, which keeps the nodes distinct.
_PROBES = np.sinh(np.linspace(-18, 18, 61))  # Around each anchor, in its scales: where the warp is tabulated.


@dataclass(frozen=True, eq=False)
class Mesh:
    """Nodes that are evenly spaced on a warped axis. Positions count spans of the data from the first value.

    Attributes:
        origin: The first value, in the data's unit.
        span: From the first value to the last, in the data's unit.
        spacing: At each node the distance between nodes, but for those added at the first and last value.
        closed: Whether the first and the last node lie on a bound.
    """

    origin: float
    span: float
    nodes: Floats
    spacing: Floats
    closed: tuple[bool, bool]

    @classmethod
    def around(cls, sample: Sample) -> "Mesh":
        """The mesh of a sample with at least two distinct values.

        The warp is a sum of inverse hyperbolic sines, each linear near a quantile and logarithmic far from it.
        """
        origin, span = float(sample.values[0]), float(sample.values[-1] - sample.values[0])
        positions = (sample.values - origin) / span
        below = (sample.weights.cumsum() - sample.weights / 2) / sample.total
        least = max(sample.floor / span, _NARROWEST)

        reach = max(_ANCHOR_REACH, _ANCHOR_VALUES / sample.size)
        before, centres, after = (np.interp(_ANCHORS + shift, below, positions) for shift in (-reach, 0, reach))
        # The harmonic mean follows the nearer side, so that a gap does not blur the cluster beside it.
        scales = 2 / (1 / np.maximum(centres - before, least) + 1 / np.maximum(after - centres, least))
        scales = np.maximum(scales, np.minimum(np.median(scales), (after - before) / 2) / 4)
        pulls = np.full(_ANCHORS.size, 1 / _ANCHORS.size)

        outer = math.sqrt(sample.size)
        first, last = np.interp([1 / outer, 1 - 1 / outer], below, positions)
        gaps = np.maximum(np.array([first, 1 - last]) / outer, least)
        rooms = np.array([origin - sample.boundary.low, sample.boundary.high - sample.values[-1]]) / span
        centres, scales = np.append(centres, [0, 1]), np.append(scales, gaps)
        pulls = np.append(pulls, _END_PULL * np.clip(rooms / gaps / _AT_BOUND, 0, 1) ** 2)

        margin = _WIDEST_WINDOW if rooms.max() < _WIDEST_WINDOW else _MARGIN + _SMALL_MARGIN / sample.size
        low, high = -min(rooms[0], margin), 1 + min(rooms[1], margin)
        nodes, step = _evenly_warped(low, high, centres, scales, pulls)
        slopes = 1 / np.hypot(nodes[:, None] - centres[:-2], scales[:-2])
        return cls(origin, span, nodes, step / (slopes @ pulls[:-2]), (rooms[0] <= margin, rooms[1] <= margin))

    @cached_property
    def lengths(self) -> Floats:
        """The part of the axis that is nearest to each node: its weight in the trapezoid rule."""
        halves = np.diff(self.nodes) / 2
        return np.asarray(np.append(halves, 0) + np.append(0, halves))

    @cached_property
    def x(self) -> Floats:
        """The nodes in the data's unit."""
        return self.origin + self.span * self.nodes

    def shares(self, sample: Sample) -> Floats:
        """The share of a sample at each node, with each value divided between the two nodes beside it."""
        places = np.interp((sample.values - self.origin) / self.span, self.nodes, np.arange(NODES))
        left = np.minimum(places.astype(np.intp), NODES - 2)
        onward = sample.weights * (places - left)
        return (sum_by(left, sample.weights - onward, NODES) + sum_by(left + 1, onward, NODES)) / sample.total


def _evenly_warped(low: float, high: float, centres: Floats, scales: Floats, pulls: Floats) -> tuple[Floats, float]:
    """Nodes from ``low`` to ``high``, and the step between them on the warped axis."""

    def warp(at: Floats) -> Floats:
        return np.asarray(np.arcsinh((at[:, None] - centres) / scales) @ pulls)

    probes = (centres[:, None] + scales[:, None] * _PROBES).ravel()
    probes = np.concatenate([[low], np.sort(probes[(probes > low) & (probes < high)]), [high]])
    warped = warp(probes)
    targets = np.linspace(warped[0], warped[-1], NODES)
    nodes = np.interp(targets, warped, probes)
    # One step of Newton's method takes out the kinks of the table.
    slopes = (1 / np.hypot(nodes[:, None] - centres, scales)) @ pulls
    nodes[1:-1] -= ((warp(nodes) - targets) / slopes)[1:-1]
    return nodes, float(targets[1] - targets[0])

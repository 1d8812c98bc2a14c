"""The blend that the network makes, with its own band."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.estimators.blend import network
from kde_core.estimators.blend.candidates import Candidates
from kde_core.estimators.blend.curve import Blended
from kde_core.estimators.blend.weights import trained_weights
from kde_core.estimators.estimate import band_width
from kde_core.estimators.fixed import fixed_estimate
from kde_core.estimators.multiscale.cells import CellMoments
from kde_core.estimators.multiscale.frame import Frame
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.kernels import GAUSSIAN
from kde_core.numerics.sample import Sample
from kde_core.observations.resolutions import Resolutions

# The 95% margin of the root of a Gauss kernel estimate is the root of this over its size and width.
_MARGIN_SQUARED = (1.96 / 2) ** 2 / (2 * math.sqrt(math.pi))
_BAND_WIDTH = 0.75  # Of the local width, for simultaneous bands. Chosen by trial for coverage (`bench coverage`).
# These are set by judgement.
_FAR_WIDTH = 0.05  # The width of a far value's kernel, as a share of its distance.
_NEGLIGIBLE = 1e-3  # Values. A tail that holds less is cut off.


class Portion(NamedTuple):
    """The estimate of some of the data: ascending positions, their share of the density, and its width."""

    x: Floats
    y: Floats
    bandwidth: Floats


@dataclass(frozen=True, eq=False)
class Trained(Blended):
    """The network's curve.

    Attributes:
        margins: Shape (2, x): how far the 95% band reaches below and above the root of ``y``.
    """

    margins: Floats

    @classmethod
    def of(cls, candidates: Candidates, sample: Sample, bulk: slice, pilot: float) -> "Trained":
        """The estimate of a sample, given the candidates for its ``bulk``."""
        share = float(sample.weights[bulk].sum()) / sample.total
        middle, margins = _of_bulk(candidates, sample, share)
        parts = [middle, *_of_far_values(sample, bulk)]
        window = sample.boundary.ends if math.isfinite(sample.boundary.length) else []
        x = distinct_values(np.concatenate([window, *(part.x for part in parts)]))
        y = np.sum([np.interp(x, part.x, part.y, left=0, right=0) for part in parts], axis=0)

        known, widths = np.concatenate([(part.x, part.bandwidth) for part in parts], axis=1)
        order = known.argsort()
        bandwidth = np.interp(x, known[order], widths[order])
        beyond = (x < middle.x[0]) | (x > middle.x[-1])
        plain = np.sqrt(_MARGIN_SQUARED / sample.size / bandwidth)
        margins = np.array([np.where(beyond, plain, np.interp(x, middle.x, margin)) for margin in margins])
        cells = CellMoments.of(sample, Frame.around(sample, pilot))
        return cls(x, y / np.trapezoid(y, x), bandwidth, cells, sample, margins)

    def debiased(self) -> tuple[Floats, Floats]:
        """The centre g of a kernel estimate's band, and v such that its variance is about v g."""
        return self.cells.debiased(self.x, band_width(_BAND_WIDTH * self.bandwidth, self.sample))


def _of_bulk(candidates: Candidates, sample: Sample, share: float) -> tuple[Portion, Floats]:
    """The network's estimate and its margins, in the data's unit.

    It is the mean of those for the data and for their mirror image, so that no direction is preferred.
    """
    mesh = candidates.mesh
    given = (candidates.evidence, candidates.heights, mesh.lengths)
    both = [np.array([part, part[::-1]], np.float32) for part in given]
    densities, reaches = network.blend(trained_weights(), *both)
    density = (densities[0] + densities[1, ::-1]).astype(np.float64) / 2
    margins = (reaches[0] + reaches[1, ::-1]).T / 2 * candidates.noise

    # Beyond the outermost values the curve only falls, and it ends at 0 unless it meets a bound.
    for side, closed in zip((1, -1), mesh.closed, strict=True):
        outside = np.count_nonzero(mesh.nodes < 0 if side > 0 else mesh.nodes > 1)
        tail, lengths = density[::side][: outside + 1], mesh.lengths[::side][: outside + 1]
        tail[:] = np.minimum.accumulate(tail[::-1])[::-1]
        if not closed:
            tail[:-1] *= sample.size * (tail * lengths).cumsum()[:-1] > _NEGLIGIBLE
            tail[0] = 0

    # The bandwidth is that of the kernel estimate that is as uncertain.
    widths = np.clip(_MARGIN_SQUARED / sample.size / margins.mean(axis=0) ** 2, mesh.spacing, np.ptp(mesh.nodes))
    x = sample.boundary.clip(mesh.x)
    x[[0, -1]] = np.where(mesh.closed, [sample.boundary.low, sample.boundary.high], x[[0, -1]])
    y = share * density / (density @ mesh.lengths) / mesh.span
    return Portion(x, y, np.maximum(widths * mesh.span, sample.floor)), margins * math.sqrt(share / mesh.span)


def _of_far_values(sample: Sample, bulk: slice) -> list[Portion]:
    """On each side that has far values, their kernel estimate on the logarithm of their distance from the bulk."""
    middle, parts = float(sample.quantiles(np.array([0.5]))[0]), []
    sides = ((-1, np.arange(bulk.start)[::-1]), (1, np.arange(bulk.stop, sample.values.size)))
    for (side, which), bound in zip(sides, (sample.boundary.low, sample.boundary.high), strict=True):
        if which.size:
            far, limit = sample.select(which), Boundary(high=math.log(abs(bound - middle)))
            logs = Sample(limit.clip(np.log(np.abs(far.values - middle))), far.weights, far.squares, limit)
            estimate = fixed_estimate(Resolutions(logs), GAUSSIAN, _FAR_WIDTH)
            distances = np.exp(estimate.x[::side])
            y = estimate.y[::side] * (far.total / sample.total) / distances
            parts.append(Portion(sample.boundary.clip(middle + side * distances), y, _FAR_WIDTH * distances))
    return parts

"""Kernel estimates of one bandwidth."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from kde_core.arrays import Floats, constant
from kde_core.bandwidth.likelihood import log_density
from kde_core.bandwidth.pair_distances import NARROWEST
from kde_core.errors import InputError
from kde_core.estimators.estimate import Fit, band_width
from kde_core.numerics.boundary import FLAT, Boundary
from kde_core.numerics.grids import SparseGrid, convolve, sum_by
from kde_core.numerics.kernel_sums import GaussGrid, RoughGrid, direct_sum, nodes_per_width
from kde_core.numerics.kernels import CUT, GAUSSIAN, Kernel
from kde_core.numerics.sample import Sample
from kde_core.numerics.tabulated import Tabulated
from kde_core.observations.resolutions import Resolutions

# Set by judgement, not fitted. Larger values are more exact, and take more time and memory.
_MOST_CORNERED = 400  # Points up to which a curve has a node at every corner of every kernel.
_MOST_UNMERGED = 3000  # Points up to which none are merged, and every jump has its nodes.
_FAINT = 0.01  # Of the peak. Below it the grid's error would show in a logarithm.
_MOST_NODES = 3e7
_BOUNDED_BAND = 0.8  # Chosen by trial for coverage, which `bench coverage` measures; less gives a wider band.
"""The band's width over the curve's where there are bounds: reflection and abrupt responses leave more bias."""


def fixed_estimate(points: Resolutions, kernel: Kernel, width: float) -> "GaussEstimate | KernelEstimate":
    """The estimate of these points. Merging them first errs by under 1e-3 of the peak at these cell sizes."""
    length = points.coarse.boundary.length
    if width >= FLAT * length and not kernel.causal:
        return GaussEstimate(points, points.coarse.merged(length / 64), width, FLAT * length)
    cell = width / (NARROWEST if kernel is GAUSSIAN else 64 if kernel.jumps else 32)
    sample = points.at(cell)
    if width < 1e-14 * abs(sample.values[sample.values.size // 2]):
        raise InputError(f"A bandwidth of {width:g} is lost in the rounding of values this large. Use a wider one.")
    if kernel is GAUSSIAN:
        return GaussEstimate(points, sample, width, width)
    if sample.values.size <= _MOST_UNMERGED and not points.is_merged:
        return KernelEstimate(sample, kernel, width)
    return KernelEstimate(sample.merged(cell), kernel, width, points.exact if kernel.jumps else None)


def log_heights(fit: Fit, at: Floats) -> Floats:
    """The logarithm of any estimate at finite positions. Where a Gauss kernel was cut off, its tail is put back."""
    estimate, data = fit.estimate, fit.dataset.observations
    heights = estimate.evaluate(at)
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(heights * fit.scale)
    if data is None or fit.kernel is not GAUSSIAN:
        return logs
    fixed, inside = isinstance(estimate, GaussEstimate), data.boundary.contains(at)
    if (far := inside & (heights <= (_FAINT * estimate.y.max() if fixed else 0))).any():
        width = float(estimate.bandwidth.max())
        tails = log_density(data.for_width(width).at(width / 100), width, at[far]) + math.log(fit.scale)
        logs[far] = tails if fixed else np.minimum(tails, math.log(estimate.y[estimate.y > 0].min() * fit.scale))
    return logs


def _check_size(values: Floats, width: float, reach: float, per_width: int) -> None:
    if values.size * reach * per_width > _MOST_NODES:
        nodes = float(np.minimum(np.diff(values) / width, reach).sum()) * per_width
        if nodes > _MOST_NODES:
            raise InputError(
                f"At a bandwidth of {width:g} the curve needs over {_MOST_NODES:,.0f} points. "
                "Use a wider bandwidth or a shorter stretch of the data."
            )


def _within(nodes: Floats, boundary: Boundary, closed: bool = False) -> Floats:
    """The nodes inside the bounds, with the bounds that they reach, or all finite bounds if ``closed``."""
    low, high = boundary.low, boundary.high
    inside = nodes[nodes.searchsorted(low, "right") : nodes.searchsorted(high)]
    first = [low] if nodes[0] <= low or (closed and math.isfinite(low)) else []
    last = [high] if nodes[-1] >= high or (closed and math.isfinite(high)) else []
    return np.concatenate((first, inside, last)) if first or last else inside


def _with_ends(sample: Sample) -> Sample:
    """The sample with a point of no weight on each edge of a window, so that there are nodes to draw a band there."""
    if math.isinf(sample.boundary.length):
        return sample
    weights = np.concatenate(([0.0], sample.weights, [0.0]))
    values = np.concatenate(([sample.boundary.low], sample.values, [sample.boundary.high]))
    return replace(sample, values=values, weights=weights, squares=weights)


def _variance_factor(x: Floats, sample: Sample, width: float, overlap: Tabulated) -> Floats:
    """Var(g) / g at x. Near a bound a point's kernel overlaps that of its own image, which adds variance."""
    if not sample.boundary.ends:
        return np.full(x.size, overlap(np.zeros(1))[0] / (sample.size * width))
    index, images = sample.boundary.with_images(x, overlap.reach * width)
    return sum_by(index, overlap((images - x[index]) / width), x.size) / (sample.size * width)


@cache
def _debiased_gauss() -> Tabulated:
    return Tabulated.of(lambda u: GAUSSIAN.formula(u) * (3 - u * u), -CUT, CUT)


@cache
def _twiced(kernel: Kernel) -> Tabulated:
    """2k - k*k: the kernel that smooths the residual once more and adds it back, which cancels the leading bias."""
    shape = kernel.shape
    masses = -np.convolve(convolve(shape.masses, shape.masses), [0.5, 0.5])
    first = round(-shape.start / shape.cell)
    masses[first : first + shape.masses.size] += 2 * shape.masses
    return Tabulated(2 * shape.start, shape.cell, masses)


class GaussEstimate:
    """The Gauss kernel sum, by one convolution."""

    def __init__(self, source: Resolutions, sample: Sample, width: float, effective: float) -> None:
        """Past two windows the sum is flat, and ``effective`` stands in for ``width``."""
        self._source, self.sample, self.width = source, sample, effective
        self._points = _with_ends(sample).reflected(CUT * effective)
        _check_size(self._points.values, effective, 2 * CUT, 4)
        window = sample.boundary.length
        per_width = math.ceil(256 * effective / window) if 32 * effective > window else None
        self._grid = GaussGrid.around(self._points.values, effective, per_width)
        self._heights = self._grid.heights(self._points.weights / sample.total, merged=sample.cell)
        self.x = _within(self._grid.nodes, sample.boundary, closed=math.isfinite(window))
        self.y = self._at_x(self._heights)
        self.bandwidth = constant(width, self.x.size)

    def _at_x(self, heights: Floats) -> Floats:
        grid = self._grid
        if self.x.size == heights.size and self.x[0] == grid.nodes[0] and self.x[-1] == grid.nodes[-1]:
            return heights
        first = int(grid.nodes.searchsorted(self.x[1]))
        ends = grid.interpolate(heights, self.x[[0, -1]]).clip(0)
        return np.concatenate((ends[:1], heights[first : first + self.x.size - 2], ends[1:]))

    def evaluate(self, at: Floats) -> Floats:
        """The density at finite positions."""
        heights: Floats = self._grid.interpolate(self._heights, at).clip(0) * self.sample.boundary.contains(at)
        return heights

    def debiased(self) -> tuple[Floats, Floats]:
        """The sum under phi(u) (3 - u^2) / 2, less the blur of any rounding, and its variance factor."""
        sample, overlap = self.sample, _debiased_gauss().autocorrelation
        width = float(band_width(self.width * (_BOUNDED_BAND if sample.boundary.ends else 1), sample))
        blur = (2 * sample.floor / width) ** 2 / 12
        if width == self.width and self._points is sample:
            centre = self._at_x(self._grid.heights(sample.weights, debiased=1 + blur))
        else:
            points = self._source.at(width / NARROWEST).reflected(CUT * width)
            grid = GaussGrid.around(points.values, width)
            centre = grid.interpolate(grid.heights(points.weights, debiased=1 + blur), self.x)
        return centre.clip(0) / sample.total, _variance_factor(self.x, sample, width, overlap) * (1 + blur / 2)


@dataclass(frozen=True, eq=False)
class KernelEstimate:
    """The sum of any other kernel, term by term, since corners and jumps do not survive binning.

    If ``sample`` is merged and the kernel jumps, ``unmerged`` tells on which side of a jump each value lies.
    """

    sample: Sample
    kernel: Kernel
    width: float
    unmerged: Sample | None = None

    @cached_property
    def x(self) -> Floats:
        """A regular grid, and for few points every corner too."""
        values, (left, right) = self.sample.values, self.kernel.support
        few = values.size <= (_MOST_UNMERGED if self.kernel.jumps else _MOST_CORNERED)
        _check_size(values, self.width, right - left, 8)
        per_width = nodes_per_width(values, self.width, right - left, 24 if few else 12, 8)
        window = self.sample.boundary.length
        step = min(self.width / per_width, window / 256)
        margin = math.ceil(min((right - left) / 2 * self.width, window) / step) + 1
        shift = min((left + right) / 2 * self.width, window)
        layout = SparseGrid.around(_with_ends(self.sample).values, step, margin)
        # Many points' errors at corners cancel, but for those that start a run, which all lie alike on the grid.
        marked = values if few else layout.origins
        corners = (marked[:, None] + self.width * np.array(self.kernel.corners)).ravel()
        if self.kernel.jumps:
            nudge = np.maximum(1e-9 * self.width, 4 * np.spacing(np.abs(corners)))
            corners = np.concatenate((corners - nudge, corners + nudge))
        nodes = np.union1d(
            layout.nodes() + shift, corners if self.kernel.causal else self.sample.boundary.fold(corners)
        )
        return _within(nodes, self.sample.boundary, closed=math.isfinite(window))

    @cached_property
    def y(self) -> Floats:
        """The density at ``x``."""
        return self.evaluate(self.x)

    @property
    def bandwidth(self) -> Floats:
        """The width at ``x``."""
        return constant(self.width, self.x.size)

    def _with_images(self, sample: Sample, reach: float) -> Sample:
        return sample if self.kernel.causal else sample.reflected(reach * self.width)

    def _share_past_jumps(self, sample: Sample, at: Floats) -> Floats:
        """The part of the sum that the jumps make: a step function for each."""
        points = self._with_images(sample, self.kernel.support[1] + 1)
        below = np.concatenate(([0.0], points.weights.cumsum())) / (sample.total * self.width)
        total = np.zeros(at.size)
        for corner in self.kernel.corners:
            rises = corner <= 0
            passed = below[points.values.searchsorted(at - corner * self.width, "right" if rises else "left")]
            total += (1 if rises else -1) * self.kernel.pdf(corner) * passed
        return total

    def evaluate(self, at: Floats) -> Floats:
        """The density at finite positions."""
        points = self._with_images(self.sample, self.kernel.support[1])
        heights = direct_sum(points, self.kernel, self.width, at) / self.sample.total
        if self.unmerged:
            heights += self._share_past_jumps(self.unmerged, at) - self._share_past_jumps(self.sample, at)
        return np.where(self.sample.boundary.contains(at), heights.clip(0), 0.0)

    def debiased(self) -> tuple[Floats, Floats]:
        """The sum under the twiced kernel, and its variance factor."""
        shape, width = _twiced(self.kernel), float(band_width(self.width, self.sample))
        grid = RoughGrid(self.sample, shape, width, reflect=not self.kernel.causal)
        centre = np.interp(self.x, grid.nodes, grid.sums(self.sample.weights[None])[0]).clip(0) / self.sample.total
        if not self.kernel.causal:
            return centre, _variance_factor(self.x, self.sample, width, shape.autocorrelation)
        # Early in the window a causal kernel has seen only part of its past.
        past = (self.x - self.sample.boundary.low) / width
        seen = np.maximum(shape.integral(past), 0.1)
        return centre / seen, shape.roughness / (self.sample.size * width * np.minimum(seen, 1))

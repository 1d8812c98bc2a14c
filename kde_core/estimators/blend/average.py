"""The blend: local and global estimates, with and without jumps, averaged by their evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.bandwidth.selection import Selection
from kde_core.estimators.blend import constants
from kde_core.estimators.blend.jumps import Jump, find_edge, find_steps
from kde_core.estimators.blend.ranks import Ranks
from kde_core.estimators.blend.segmentation import Segmentation
from kde_core.estimators.multiscale.cells import CellMoments, fourth_order
from kde_core.notes import Note
from kde_core.numerics.sample import Sample
from kde_core.wording import count_of

# Set by judgement, not fitted. Both save time, at the risk of missing a jump.
_MANY_POINTS = 20_000  # Of a curve, from which no jumps are sought.
_NEGLIGIBLE_ODDS = 0.1  # Against the best set of jumps, under which another is dropped.


def fit_blend(sample: Sample, pilot: float) -> tuple["Blended", Selection]:
    """Estimate the density of a sample whose best fixed bandwidth is ``pilot``.

    >>> import kde_core as kc
    >>> curve = kc.density(np.random.default_rng(0).uniform(size=5000), bandwidth="blend")
    >>> curve.evaluate([-0.01, 0.01, 0.5, 0.99]).round(1)
    array([0., 1., 1., 1.])
    """
    segmentations = [Segmentation.fit(sample, pilot, [None, None])]
    if len(segmentations[0].points()) < _MANY_POINTS:
        segmentations += [Segmentation.fit(sample, pilot, jumps) for jumps in _sets_of_jumps(Ranks.of(sample, pilot))]
    weights = _weights(segmentations)
    kept = [(weight, segmentation) for weight, segmentation in zip(weights, segmentations, strict=True) if weight]

    x = np.unique(np.concatenate([segmentation.points() for _, segmentation in kept]))
    y, inverse = np.sum([weight * segmentation.curve(x) for weight, segmentation in kept], axis=0)
    cells = segmentations[0].pieces[0][1].cells
    estimate = Blended(x, y / np.trapezoid(y, x), 1 / inverse, kept, cells, sample)
    notes = _notes(segmentations[int(weights.argmax())]) + cells.frame.notes(pilot)
    return estimate, Selection("blend", cells.median(x, estimate.bandwidth), notes=notes)


@dataclass(frozen=True, eq=False)
class Blended(Frozen):
    """Straight lines through ``x`` and ``y``.

    Attributes:
        bandwidth: The width of the kernel that the local part of the estimate amounts to.
        segmentations: The sets of jumps that were averaged, with their weights.
    """

    x: Floats
    y: Floats
    bandwidth: Floats
    segmentations: list[tuple[float, Segmentation]]
    cells: CellMoments
    sample: Sample

    def evaluate(self, at: Floats) -> Floats:
        """The density at finite positions, in any order; 0 outside the bounds."""
        return np.asarray(np.interp(at, self.x, self.y, left=0, right=0))

    def debiased(self) -> tuple[Floats, Floats]:
        """The centre g of a band, and v such that its variance is about v g."""
        centre, factor = np.sum(
            [weight * segmentation.band(self.x, self.sample) for weight, segmentation in self.segmentations],
            axis=0,
        )
        return centre, factor

    def redraw(self, sample: Sample) -> Floats:
        """The estimate, times the relative change that other data make in the kernel sum of its widths."""
        plain, second = CellMoments.of(sample, self.cells.frame).sums(self.x, self.bandwidth)
        own_plain, own_second = self._sums
        change = fourth_order(plain - own_plain, second - own_second)
        return np.maximum(self.y + change * (self.y / np.maximum(own_plain, self.y / 2 + 1e-300)), 0)

    @cached_property
    def _sums(self) -> tuple[Floats, Floats]:
        return self.cells.sums(self.x, self.bandwidth)


def _weights(segmentations: list[Segmentation]) -> Floats:
    """A jump must also help the local estimate: else any cut would pay that makes the pieces easier for mixtures."""
    gains = np.array([segmentation.scores - segmentations[0].scores for segmentation in segmentations])
    evidence = np.minimum(gains[:, 0], gains[:, 1] + constants.LOCAL_ALLOWANCE)
    odds = np.exp((evidence - evidence.max()) / constants.JUMP_TEMPERATURE)
    odds[odds < _NEGLIGIBLE_ODDS] = 0
    return np.asarray(odds / odds.sum())


def _notes(segmentation: Segmentation) -> tuple[Note, ...]:
    low, *steps, high = segmentation.jumps
    sides = [side for side, edge in (("lower", low), ("upper", high)) if edge]
    found = ["hard edges at both ends"] if low and high else [f"a hard {side} edge" for side in sides]
    found += [count_of(len(steps), "abrupt step")] if steps else []
    return (Note("jumps", f"The data suggest {' and '.join(found)}, which the blend keeps sharp."),) if found else ()


def _sets_of_jumps(ranks: Ranks) -> Iterator[list[Jump | None]]:
    """The sets of jumps worth trying: the edges alone, and the edges with all steps."""
    low, high = _edge(ranks, -1), _edge(ranks, 1)
    if low or high:
        yield [low, high]
    if steps := find_steps(ranks.values, ranks.floor):
        yield [low, *steps, high]


def _edge(ranks: Ranks, side: int) -> Jump | None:
    """A hard edge on that side, unless a bound is already there."""
    edge = find_edge(ranks.values, side)
    low, high = ranks.boundary.low, ranks.boundary.high
    return edge if edge and low < edge.x[0] and edge.x[-1] < high else None

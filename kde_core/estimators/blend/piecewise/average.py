"""The blend in pieces: local and global estimates, with and without jumps, averaged by their evidence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.selection import Selection
from kde_core.estimators.blend.curve import Blended
from kde_core.estimators.blend.piecewise import constants
from kde_core.estimators.blend.piecewise.jumps import Jump, find_edge, find_steps
from kde_core.estimators.blend.piecewise.segmentation import Segmentation
from kde_core.estimators.blend.ranks import Ranks
from kde_core.notes import Note
from kde_core.numerics.sample import Sample
from kde_core.wording import count_of

# Set by judgement, not fitted. Both save time, at the risk of missing a jump.
_MANY_POINTS = 20_000  # Of a curve, from which no jumps are sought.
_NEGLIGIBLE_ODDS = 0.1  # Against the best set of jumps, under which another is dropped.


def fit_pieces(sample: Sample, pilot: float) -> tuple["Pieces", Selection]:
    """Estimate the density of a sample whose best fixed bandwidth is ``pilot``.

    >>> import kde_core as kc
    >>> curve = kc.density(np.random.default_rng(0).uniform(size=50_000), bandwidth="blend")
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
    estimate = Pieces(x, y / np.trapezoid(y, x), 1 / inverse, cells, sample, kept)
    notes = _notes(segmentations[int(weights.argmax())]) + cells.frame.notes(pilot)
    return estimate, Selection("blend", cells.median(x, estimate.bandwidth), notes=notes)


@dataclass(frozen=True, eq=False)
class Pieces(Blended):
    """The mean of the curves of some sets of jumps.

    Attributes:
        segmentations: The sets of jumps that were averaged, with their weights.
    """

    segmentations: list[tuple[float, Segmentation]]

    def debiased(self) -> tuple[Floats, Floats]:
        """The centre g of a band, and v such that its variance is about v g."""
        centre, factor = np.sum(
            [weight * segmentation.band(self.x, self.sample) for weight, segmentation in self.segmentations],
            axis=0,
        )
        return centre, factor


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

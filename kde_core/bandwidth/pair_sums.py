"""Pair distances at every scale, counted only at the scales that are asked for."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.bandwidth.pair_distances import (
    COARSENING,
    add,
    coarsened,
    filtered,
    from_distances,
    image_distances,
    jittered,
    pair_distances,
    periodic,
)
from kde_core.numerics.grids import sharpening
from kde_core.numerics.sample import Sample
from kde_core.observations.resolutions import Resolutions

NARROWEST = 6.0
"""A level serves widths from this many of its cells up to four times as many."""

_WHOLE = 1 << 14


@dataclass(frozen=True, eq=False)
class Level:
    """Histograms of pair distances, mirror images included, on cells of ``step``.

    Attributes:
        own: The pairs that cross-validation leaves out: an observation with itself, or with one of its trial.
        others: All other pairs.
        lags: How far the histograms are complete; infinite if they hold every pair.
    """

    step: float
    own: Floats
    others: Floats
    lags: float


class PairSums:
    """The levels of one sample. Level 0 suits the densest part of the data, and each next one is 4 times coarser."""

    def __init__(
        self, points: Resolutions, rounding: float, lags: int, *, reflect: bool = True, trials: Indices | None = None
    ) -> None:
        """Prepare to give ``lags`` lags at each level. ``trials`` labels the points of ``points.exact``."""
        self.points, self.rounding, self.lags, self._trials = points, rounding, lags, trials
        sample = points.coarse
        self.bounds = sample.bounds if reflect else (-math.inf, math.inf)
        self.window = self.bounds[1] - self.bounds[0]
        ends = [float(sample.values[0]), float(sample.values[-1]), *filter(math.isfinite, sample.bounds)]
        self.span = max(ends) - min(ends)
        self.total, self.squares = sample.total, float(sample.squares.sum())
        self._base = max(points.cell or self.span / 256, sample.floor / (NARROWEST + 1))
        if math.isfinite(self.window):  # Images of images fall on nodes if the window is a whole number of cells.
            self._base = self.window / 2.0 ** max(math.floor(math.log2(self.window / self._base)), 4)
        self._counted: dict[int, Level] = {}
        self._levels: dict[int, Level] = {}

    def step(self, level: int) -> float:
        """The cell of a level."""
        return self._base * float(COARSENING) ** level

    def serving(self, width: float) -> Level:
        """The level for one width."""
        return self.level(math.floor(math.log(width / (NARROWEST * self._base), COARSENING)))

    def level(self, level: int) -> Level:
        """The histograms of a level, with at most ``lags`` lags."""
        if level not in self._levels:
            counted = self._count(level)
            own, others = counted.own, counted.others
            if counted.lags == math.inf and math.isfinite(self.window):
                cells = round(self.window / counted.step)
                own, others = periodic(own, cells, self.lags), periodic(others, cells, self.lags)
            if self.rounding > counted.step / 4:
                others = jittered(others[: 2 * self.lags], min(self.rounding / counted.step, self.lags))
            self._levels[level] = Level(counted.step, own[: self.lags], others[: self.lags], self.lags)
        return self._levels[level]

    def _count(self, level: int) -> Level:
        step, finer = self.step(level), self._counted.get(level - 1)
        if finer and finer.lags >= COARSENING * self.lags:
            counted = Level(step, coarsened(finer.own), coarsened(finer.others), finer.lags / COARSENING)
        else:
            # Levels are wanted upward from 0, so one count serves all if the data are compact, and else two.
            lags = self.lags * (COARSENING if level >= 0 else 1)
            whole = self.span / step <= (max(_WHOLE, lags) if level >= 0 else lags) + 4
            counted = self._from_points(step, int(self.span / step) + 4 if whole else lags, whole)
        self._counted[level] = counted
        return counted

    def _from_points(self, step: float, lags: int, whole: bool) -> Level:
        sample = self.points.at(step) if self._trials is None else self.points.exact
        low, high = self.bounds
        own, others = np.array([self.squares]), pair_distances(sample, step, lags)
        if sample.cell > max(self.rounding, step / 8):
            others = self._unmerged(others, sample, step)
        if self._trials is not None:
            order = self._trials.argsort(kind="stable")
            sample, labels = sample.select(order), self._trials[order]
            within = pair_distances(_end_to_end(sample, labels, (lags + 4) * step), step, lags)[:lags]
            own, others = add(own, within), add(others, -within)
        # With every pair in hand, the images in the upper bound are among the periodic images of the lower.
        for bound in [bound for bound in (low, high) if math.isfinite(bound)][: 1 if whole else 2]:
            depths = np.abs(sample.values - bound) / step
            near = depths <= lags
            depths, part = depths[near], sample.select(near)
            if self._trials is None:
                mirrored = from_distances(2 * depths, part.squares)
            else:
                mirrored = image_distances(depths, part.weights, labels[near])
            own, others = add(own, mirrored), add(others, add(image_distances(depths, part.weights), -mirrored))
        return Level(step, own, others, math.inf if whole else lags)

    def _unmerged(self, others: Floats, sample: Sample, step: float) -> Floats:
        """Give back the variance that merging took from the pairs in crowded cells."""
        crowded = 1 - self.squares / float(sample.weights @ sample.weights)
        variance = crowded * (sample.cell**2 - self.rounding**2) / (6 * step**2)
        return add(filtered(others, sharpening(-variance)), self.squares * variance * np.array([-1, 0.5]))


def _end_to_end(sample: Sample, labels: Indices, gap: float) -> Sample:
    """Trials laid one after another, too far apart to pair."""
    steps = np.where(labels[1:] == labels[:-1], np.minimum(np.diff(sample.values), gap), gap)
    return replace(sample, values=np.concatenate(([0.0], steps.cumsum())))

"""One account of where a density jumps, with the two estimates blended between each jump and the next."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.estimators.blend.mixtures import FEWEST_FOR_MIXTURES, average_mixtures
from kde_core.estimators.blend.piecewise import constants
from kde_core.estimators.blend.piecewise.jumps import Jump
from kde_core.estimators.blend.piecewise.shrinkage import shrink
from kde_core.estimators.blend.ranks import Ranks
from kde_core.estimators.estimate import band_width
from kde_core.estimators.multiscale.cells import GAUSS_PEAK, CellMoments
from kde_core.estimators.multiscale.frame import Frame
from kde_core.estimators.multiscale.ladder import build_levels
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.sample import Sample

_BAND_WIDTH = 0.5  # Of the local width. Chosen by trial for coverage (`bench coverage`); less gives a wider band.
_EMPTY_WIDTHS = 4  # A gap of so many widths counts as a stretch without data; set by judgement.


@dataclass(frozen=True, eq=False)
class Piece:
    """A density of unit area, in data units.

    Attributes:
        bandwidth: The width of the kernel that the local estimate amounts to.
        scores: The penalised log-likelihood of the better estimate, and of the local one.
    """

    cells: CellMoments
    x: Floats
    y: Floats
    bandwidth: Floats
    scores: Floats


def fit_piece(sample: Sample, pilot: float) -> Piece:
    """Blend the two estimates of one sample."""
    frame = Frame.around(sample, pilot)
    cells = CellMoments.of(sample, frame)
    shrunk = shrink(build_levels(cells))
    x = frame.drawn(shrunk.positions, sample.boundary)
    at = frame.positions(x)
    unit = frame.unit(at)
    local = np.interp(at, shrunk.positions, shrunk.density) / unit
    bandwidth = np.interp(at, shrunk.positions, shrunk.widths) * unit
    size, data = sample.size, frame.values(cells.mean)
    local /= np.trapezoid(local, x)

    own = 1.5 * GAUSS_PEAK / np.interp(data, x, bandwidth) * cells.squares / np.maximum(cells.mass, 1e-300)
    at_data = np.maximum(np.interp(data, x, local), own)
    score = size * float(cells.mass @ (np.log(at_data) - constants.FREEDOM_PRICE * own / at_data))
    if size < FEWEST_FOR_MIXTURES:
        return _piece(cells, x, local, bandwidth, np.array([score, score]))

    mixtures = average_mixtures(Ranks.of(sample, pilot))
    # Beyond the range that they were fitted on, the mixtures defer to the local estimate.
    inside = slice(np.searchsorted(x, mixtures.low), np.searchsorted(x, mixtures.high, "right"))
    fitted, smooth = mixtures.evaluate(x[inside]) * (local[inside] > 0), local.copy()
    smooth[inside] = fitted * (np.trapezoid(local[inside], x[inside]) / (np.trapezoid(fitted, x[inside]) or 1))
    rival = size * float(cells.mass @ np.log(np.interp(data, x, smooth) + at_data / size)) - mixtures.price
    chance = (1 + math.tanh((rival - score) / constants.PIECE_TEMPERATURE / 2)) / 2
    share = chance / (1 + mixtures.parameters / constants.HALF_SHARE_PARAMETERS)
    return _piece(cells, x, local + share * (smooth - local), bandwidth, np.array([max(score, rival), score]))


def _piece(cells: CellMoments, x: Floats, y: Floats, bandwidth: Floats, scores: Floats) -> Piece:
    """The estimate, never rising on its way out into a stretch without data, where side lobes would leave peaks."""
    data = cells.frame.values(cells.mean)
    widths = np.interp(data, x, bandwidth)
    wide = np.concatenate(([True], np.diff(data) > _EMPTY_WIDTHS * np.maximum(widths[1:], widths[:-1]), [True]))
    edges, y = np.concatenate(([0], x.searchsorted(data), [x.size])), y.copy()
    for gap in np.flatnonzero(wide & (np.diff(edges) > 2)):
        part = y[edges[gap] : edges[gap + 1]]
        onward, back = np.minimum.accumulate(part), np.minimum.accumulate(part[::-1])[::-1]
        part[:] = np.maximum(onward * (gap > 0), back * (gap < data.size))
    return Piece(cells, x, y / np.trapezoid(y, x), bandwidth, scores)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Pieces with their shares of the data, between jumps. An outer jump is None where the support has no edge.

    Attributes:
        scores: The pieces' two scores, summed, less a price for each jump.
    """

    jumps: list[Jump | None]
    pieces: list[tuple[float, Piece]]
    scores: Floats

    @classmethod
    def fit(cls, sample: Sample, pilot: float, jumps: list[Jump | None]) -> "Segmentation":
        """Cut the sample at the jumps, which become reflecting bounds, and fit each part."""
        limits = sample.boundary.low, sample.boundary.high
        ends = [jump.position if jump else limits[index > 0] for index, jump in enumerate(jumps)]
        ends[0], ends[-1] = min(ends[0], sample.values[0]), max(ends[-1], sample.values[-1])
        ranks = [0, *np.searchsorted(sample.values, ends[1:-1]), len(sample.values)]
        if len(ranks) > 2 and min(np.diff(ranks)) < 2:
            return cls(jumps, [], np.full(2, -math.inf))
        steps, edges = len(jumps) - 2, bool(jumps[0]) + bool(jumps[-1])
        scores = np.full(2, -constants.STEP_PRICE * steps - constants.EDGE_PRICE * edges)
        pieces = []
        for (first, last), bounds in zip(pairwise(ranks), pairwise(ends), strict=True):
            part = replace(sample.select(slice(first, last)), boundary=Boundary(*bounds))
            share, piece = part.total / sample.total, fit_piece(part, pilot)
            pieces.append((share, piece))
            scores += sample.size * share * (piece.scores / part.size + math.log(share))
        return cls(jumps, pieces, scores)

    def points(self) -> Floats:
        """Positions, in no order, that resolve every piece and every jump."""
        return np.concatenate([piece.x for _, piece in self.pieces] + [jump.x for jump in self.jumps if jump])

    def curve(self, x: Floats) -> Floats:
        """Rows of density and of inverse width, at ascending positions."""
        y, inverse, covered = np.zeros((3, len(x)))
        for inside, weight, share, piece, beyond in self._parts(x):
            y[inside] += weight * share * np.interp(x[inside], piece.x, piece.y, *beyond)
            inverse[inside] += weight * np.interp(x[inside], piece.x, 1 / piece.bandwidth)
            covered[inside] += weight
        return np.array([y, _filled(x, inverse, covered)])

    def band(self, x: Floats, sample: Sample) -> Floats:
        """Rows of a band's centre and of its variance over the centre, which includes not knowing where a jump is."""
        centre, squares, factor, covered = np.zeros((4, len(x)))
        for inside, weight, share, piece, beyond in self._parts(x):
            heights, factors = piece.cells.debiased(piece.x, band_width(_BAND_WIDTH * piece.bandwidth, sample))
            height = share * np.interp(x[inside], piece.x, heights, *beyond)
            centre[inside] += weight * height
            squares[inside] += weight * height**2
            factor[inside] += weight * share * np.interp(x[inside], piece.x, factors)
            covered[inside] += weight
        scatter = np.maximum(squares / np.where(centre > 0, centre, 1) - centre, 0)
        return np.array([centre, _filled(x, factor, covered) + scatter])

    def _parts(self, x: Floats) -> Iterator[tuple[Indices, Floats, float, Piece, list[float | None]]]:
        """For each piece: where it counts, its weight there, its share, itself, and its value beyond its ends.

        A piece is held level beyond its jumps and weighted by the probability that it has begun and not
        ended. That rounds a step just as far as its position is unknown.
        """
        begun = self._passed(0, x)
        for index, (share, piece) in enumerate(self.pieces):
            ended = np.minimum(self._passed(index + 1, x), begun)
            inside = np.flatnonzero(begun > ended)
            beyond = [None if jump else 0.0 for jump in self.jumps[index : index + 2]]
            yield inside, (begun - ended)[inside], share, piece, beyond
            begun = ended

    def _passed(self, index: int, x: Floats) -> Floats:
        jump = self.jumps[index]
        return np.interp(x, jump.x, jump.passed) if jump else np.full(len(x), float(index == 0))


def _filled(x: Floats, sums: Floats, weights: Floats) -> Floats:
    """Weighted means, continued level where there is no weight."""
    known = weights > 0
    return np.asarray(np.interp(x, x[known], sums[known] / weights[known]))

"""The blend on a stretch with no jump: the local estimate and the mixtures, weighted by their evidence."""

import math
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.estimators.blend.parametric import average_mixtures
from kde_core.estimators.blend.ranks import Ranks
from kde_core.estimators.blend.shrinkage import shrink
from kde_core.estimators.multiscale.cells import GAUSS_PEAK, CellMoments
from kde_core.estimators.multiscale.frame import Frame
from kde_core.estimators.multiscale.ladder import build_levels
from kde_core.numerics.sample import Sample

_FEWEST_FOR_MIXTURES = 10
_FREEDOM_PRICE = 2.2
_TEMPERATURE = 4.0
_HALF_SHARE_PARAMETERS = 50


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
    x = frame.drawn(shrunk.positions, sample.bounds)
    at = frame.positions(x)
    unit = frame.unit(at)
    local = np.interp(at, shrunk.positions, shrunk.density) / unit
    local /= np.trapezoid(local, x)
    bandwidth = np.interp(at, shrunk.positions, shrunk.widths) * unit

    size, data = sample.size, frame.values(cells.mean)
    own = 1.5 * GAUSS_PEAK / np.interp(data, x, bandwidth) * cells.squares / np.maximum(cells.mass, 1e-300)
    at_data = np.maximum(np.interp(data, x, local), own)
    score = size * float(cells.mass @ (np.log(at_data) - _FREEDOM_PRICE * own / at_data))
    if size < _FEWEST_FOR_MIXTURES:
        return Piece(cells, x, local, bandwidth, np.array([score, score]))

    mixtures = average_mixtures(Ranks.of(sample, pilot))
    # Beyond the range that they were fitted on, the mixtures defer to the local estimate.
    inside = slice(np.searchsorted(x, mixtures.low), np.searchsorted(x, mixtures.high, "right"))
    fitted, smooth = mixtures.evaluate(x[inside]) * (local[inside] > 0), local.copy()
    smooth[inside] = fitted * (np.trapezoid(local[inside], x[inside]) / (np.trapezoid(fitted, x[inside]) or 1))
    rival = size * float(cells.mass @ np.log(np.interp(data, x, smooth) + at_data / size)) - mixtures.price
    share = (1 + math.tanh((rival - score) / _TEMPERATURE / 2)) / 2 / (1 + mixtures.parameters / _HALF_SHARE_PARAMETERS)
    y = local + share * (smooth - local)
    return Piece(cells, x, y / np.trapezoid(y, x), bandwidth, np.array([max(score, rival), score]))

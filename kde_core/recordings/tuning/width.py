"""The width of a tuning curve's kernel, by how well the rest of the recording predicts stretches that are left out."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.bandwidth.selection import Selection
from kde_core.estimators.methods import Method
from kde_core.recordings.tuning.occupancy import STRETCHES, GridKernels, Occupancy

# Set by judgement, not fitted. More folds and widths make a steadier choice, at a price in time that maps feel.
FOLDS = {1: 10, 2: 5}  # By the number of axes.
_NARROWEST = 1.5  # In cells. Wider kernels are tried on coarser grids, on which they span 1.5 to 3 cells,
_FEWEST_CELLS = 8  # down to this many.
_PER_OCTAVE = {1: 4, 2: 2}
_PRIOR = 1e-3  # Where the other folds never were they predict the mean rate, with this share of the usual weight.

_BINNING = 1 / 12  # The variance that counting in cells adds, in cells squared: that of a uniform density.


class _Octave(NamedTuple):
    """Widths from one to twice that, and the time spent. The padded grids of all folds are laid out in one row.

    Attributes:
        seconds: Each fold's own time in each cell.
        prior: For each width, the seconds for which the mean rate enters every prediction.
        inverses: For each width, 1 over the seconds that the other folds spent nearby, with that prior.
    """

    widths: Floats
    kernels: GridKernels
    seconds: Floats
    prior: Floats
    inverses: Floats


def by_stretches(axes: int) -> Method:
    """The method of ``choose_widths``, for a covariate of so many columns."""
    return Method(
        "stretches",
        "Across stretches of time",
        "The bandwidth that best predicts stretches of time that are left out.",
        f"minimised the squared error of the rate under {FOLDS[axes]}-fold cross-validation "
        f"over {STRETCHES} equal stretches of time",
    )


def choose_widths(occupancy: Occupancy, visits: Indices) -> tuple[Floats, Selection]:
    """The width along each axis, and the search that led to the first of them.

    The cost is the mean over the left-out time of rate squared, less twice the sum of the rate at the left-out spikes
    over that time: the mean squared error of the rate, less the mean square of the truth.
    """
    folds = _folds(FOLDS[len(occupancy.axes)])
    if "ladders" not in occupancy.memo:
        steps = np.array([axis.step for axis in occupancy.axes])
        # Two axes of about one length get a round kernel. Otherwise they may be a corridor, or differ in unit.
        shapes = [steps.max() / steps, *([np.ones(2)] if steps.max() > 2 * steps.min() else [])]
        seconds = occupancy.tally(groups=folds)
        occupancy.memo["ladders"] = [_ladder(occupancy, seconds, shape) for shape in shapes]
    spikes, duration = occupancy.tally(visits, folds), float(occupancy.seconds.sum())
    scans = [_scan(ladder, spikes, visits.size / duration) for ladder in occupancy.memo["ladders"]]
    widths, cost = min(scans, key=lambda scan: scan[1].min())
    best, factor = cost.size - 1 - int(cost[::-1].argmin()), 1.0
    if 0 < best < cost.size - 1:
        left, middle, right = cost[best - 1 : best + 2]
        factor = 2 ** ((left - right) / (left - 2 * middle + right) / 2 / _PER_OCTAVE[len(occupancy.axes)])
    return widths[best] * factor, Selection("stretches", widths[best, 0] * factor, widths[:, 0], cost / duration)


@cache
def _folds(count: int) -> Indices:
    """The fold of each stretch. Each run of them is dealt in another order, so that no fold keeps step with laps."""
    return np.random.default_rng(0).permuted(np.arange(STRETCHES).reshape(-1, count) % count, axis=1).ravel()


def _ladder(occupancy: Occupancy, seconds: Floats, shape: Floats) -> list[_Octave]:
    """Octaves of kernels whose widths in cells are in the proportions of ``shape``, up to the whole range."""
    size, count, octaves = occupancy.shape[0], _PER_OCTAVE[len(occupancy.axes)], []
    for octave in range(int(math.log2(size))):
        widths = _NARROWEST * 2 ** (octave + np.arange(count + 1)[:, None] / count) * shape
        merged = np.minimum(2 ** (octave + np.floor(np.log2(shape))), size // _FEWEST_CELLS)
        cells = tuple(int(size // each) for each in merged)
        kernels = GridKernels(occupancy.axes, cells, np.sqrt((widths / merged) ** 2 - _BINNING))
        seconds = _merged(seconds, cells)
        near = kernels.sums(seconds.sum(axis=0) - seconds)
        prior = _PRIOR * near.mean(axis=tuple(range(1, near.ndim)), keepdims=True) + 1e-300
        inverses = kernels.padded(1 / (near + prior)).reshape(len(widths), -1)
        in_unit = widths * [axis.step for axis in occupancy.axes]
        octaves.append(_Octave(in_unit, kernels, kernels.padded(seconds).ravel(), prior.reshape(-1, 1), inverses))
    return octaves


def _scan(ladder: list[_Octave], spikes: Floats, mean_rate: float) -> tuple[Floats, Floats]:
    """Widths and their costs. A change of grid shifts the cost, so each octave goes on from the end of the last."""
    widths, costs = [ladder[0].widths[:1]], [np.empty(0)]
    for octave in ladder:
        spikes = _merged(spikes, octave.kernels.shape)
        cost = _cost(octave, spikes, mean_rate)
        costs.append(cost[1:] - cost[0] + costs[-1][-1] if costs[-1].size else cost)
        widths.append(octave.widths[1:])
    return np.concatenate(widths), np.concatenate(costs)


def _cost(octave: _Octave, spikes: Floats, mean_rate: float) -> Floats:
    """The cost of each width, times the whole time."""
    cost, left_out = np.empty(len(octave.widths)), octave.kernels.padded(spikes).ravel()
    for widths, near in octave.kernels.batches(spikes.sum(axis=0) - spikes):
        rates = near.reshape(len(near), -1)
        rates += octave.prior[widths] * mean_rate
        rates *= octave.inverses[widths]
        at_spikes = rates @ left_out
        rates *= rates
        cost[widths] = rates @ octave.seconds - 2 * at_spikes
    return cost


def _merged(grids: Floats, shape: tuple[int, ...]) -> Floats:
    """A stack of grids with neighbouring cells added, until they have this shape."""
    while grids.shape[1] > shape[0]:
        grids = grids[:, ::2] + grids[:, 1::2]
    while grids.shape[-1] > shape[-1]:
        grids = grids[..., ::2] + grids[..., 1::2]
    return grids

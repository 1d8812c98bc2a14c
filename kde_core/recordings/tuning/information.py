"""How much a spike says about a covariate, and the test of that against shifted spike trains.

Shifting a whole train against the tracking keeps its bursts and its drift, and breaks only its tie to the covariate.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices, ascending, distinct_values
from kde_core.numerics.grids import fast_length, sum_by
from kde_core.recordings.tuning.occupancy import Occupancy

LEAST_SHIFT = 20.0  # Seconds, as is customary: longer than an animal stays at one place.
SHIFTS = 1024  # Evenly spaced around the tracked time; those under the least shift are then dropped.
FEWEST_SPIKES = 10
# Set by judgement. The test uses fixed bins, since a width that is chosen from the spikes would favour the true train.
BINS = {1: 64, 2: 16}  # Along each axis, by the number of axes.
_SCALES = 3  # Each has a quarter of the bins of the one before.
_STEPS_IN_VISIT = 2  # Steps of time in a mean stay in one bin.
_MOST_STEPS = 32 * SHIFTS
_BINS_AT_ONCE = 8  # The transform of all at once would take ten times the memory of its result.
_TAIL = 0.05  # The share of the shifts from which the tail is continued, where too few reach the true train's score.


def information(rates: Floats, seconds: Floats) -> float:
    """Bits per spike (Skaggs and others 1993) of the rates that are known, given the time spent at each.

    >>> information(np.array([8.0, 0, 0, 0, np.nan]), np.ones(5))
    2.0
    """
    known = ~np.isnan(rates)
    rates, shares = rates[known], seconds[known] / seconds[known].sum()
    if not (mean := float(shares @ rates)):
        return math.nan
    relative = rates / mean
    return max(float(shares @ (relative * np.log2(np.where(relative > 0, relative, 1)))), 0.0)


def shift_p_value(occupancy: Occupancy, visits: Indices) -> float:
    """The chance that a shifted train is as informative as the spikes at these visits; NaN if there is too little."""
    if visits.size < FEWEST_SPIKES:
        return math.nan
    if "shifts" not in occupancy.memo:
        occupancy.memo["shifts"] = _Path.of(occupancy)
    path: _Path = occupancy.memo["shifts"]
    scores = path.information_of_shifts(visits)
    least = math.ceil(SHIFTS * least_shift(occupancy) / float(occupancy.seconds.sum()))
    shifted = slice(least, SHIFTS - least + 1)
    # The scale that stands out most counts, for the true train and for each shifted one alike.
    spread = scores[:, shifted].std(axis=1, keepdims=True)
    best = ((scores - scores[:, shifted].mean(axis=1, keepdims=True)) / (spread + 1e-6)).max(axis=0)
    chance = _tail_chance(float(best[0]), ascending(best[shifted]))
    # Small shifts are much like the true train. Where that is not the best of all, they count as its rivals too.
    return max(chance, float(np.mean(best >= best[0]))) if best[shifted].max() >= best[0] else chance


def least_shift(occupancy: Occupancy) -> float:
    """In seconds. It is less than is customary if that would leave few shifts."""
    return min(LEAST_SHIFT, float(occupancy.seconds.sum()) / 10)


def _tail_chance(score: float, shifted: Floats) -> float:
    """The share of the ascending ``shifted`` scores that reach this one, or far out that of an exponential tail."""
    counted = (shifted.size - int(shifted.searchsorted(score)) + 1) / (shifted.size + 1)
    tail = shifted[-math.ceil(_TAIL * shifted.size) :]
    if score <= tail[0] or not (scale := float(tail.mean() - tail[0])):
        return counted
    continued = max(_TAIL * math.exp(-(score - tail[0]) / scale), 1e-300)
    return continued if score > tail[-1] else max(continued, counted)


@dataclass(frozen=True, eq=False)
class _Path:
    """The tracked time as a circle of equal steps, on which a train can be shifted.

    Attributes:
        step_of: The step in which the middle of each visit lies.
        spectra: For each bin, the conjugate transform of its share of each step, as (frequencies, bins, aliases).
        shape: The number of bins along each axis; ``seconds`` is the time in each.
    """

    step_of: Indices
    steps: int
    spectra: NDArray[np.complex64]
    shape: tuple[int, ...]
    seconds: Floats

    @staticmethod
    def of(occupancy: Occupancy) -> "_Path":
        seconds = np.diff(occupancy.edges) * (occupancy.cells >= 0)
        shape = tuple(min(size, BINS[len(occupancy.shape)]) for size in occupancy.shape)
        places = np.unravel_index(occupancy.cells.clip(0), occupancy.shape)
        coarse = [place * bins // size for place, bins, size in zip(places, shape, occupancy.shape, strict=True)]
        bin_of, count = np.ravel_multi_index(coarse, shape), math.prod(shape)
        stays = int(np.count_nonzero(np.diff(bin_of[seconds > 0]))) + 1
        steps = SHIFTS * fast_length(math.ceil(min(_STEPS_IN_VISIT * stays, _MOST_STEPS) / SHIFTS))
        step_of = ((seconds.cumsum() - seconds / 2) * (steps / seconds.sum())).astype(np.intp).clip(0, steps - 1)
        # Each visit is shared among the steps that it spans.
        ends = seconds.cumsum() * (steps / seconds.sum())
        cuts = distinct_values(np.append(ends.clip(0, steps), np.arange(steps + 1)))
        middles = (cuts[1:] + cuts[:-1]) / 2
        cells = bin_of[ends.searchsorted(middles).clip(0, ends.size - 1)] * steps + middles.astype(np.intp)
        shares = sum_by(cells, np.diff(cuts), count * steps).reshape(count, steps).astype(np.float32)
        spectra = np.empty((SHIFTS // 2 + 1, count, steps // SHIFTS), np.complex64)
        for first in range(0, count, _BINS_AT_ONCE):
            some = slice(first, first + _BINS_AT_ONCE)
            spectra[:, some] = _aliases(np.fft.fft(shares[some])).conj().transpose(2, 0, 1)
        return _Path(step_of, steps, spectra, shape, shares.sum(axis=1))

    def information_of_shifts(self, visits: Indices) -> Floats:
        """By scale and shift, the information in the bins but for a constant. The first shift is none.

        The counts at every shift are a circular correlation. Summing the aliases of its transform keeps only the
        shifts that are wanted.
        """
        train = _aliases(np.fft.fft(sum_by(self.step_of[visits], None, self.steps))).T.astype(np.complex64)
        counts = np.fft.irfft((self.spectra @ train[..., None])[..., 0], SHIFTS, axis=0) * (SHIFTS / self.steps)
        seconds, shape, scores = self.seconds[None], self.shape, []
        for _ in range(_SCALES):
            shares = np.maximum(counts / np.float32(visits.size), np.float32(1e-9))
            visited = seconds[0] > 0
            rates = shares / np.where(visited, seconds, 1).astype(np.float32)
            scores.append((shares * np.log(rates)) @ visited.astype(np.float32))
            merged = 4 if len(shape) == 1 else 2
            if shape[0] < 4 * merged or shape[0] % merged:
                break
            counts, seconds = _merged(counts, shape, merged), _merged(seconds, shape, merged)
            shape = tuple(size // merged for size in shape)
        return np.array(scores, np.float64)


def _aliases(spectra: NDArray[np.complexfloating]) -> NDArray[np.complexfloating]:
    """The last axis as (aliases, frequencies), for the frequencies of a real signal with one value for each shift."""
    return spectra.reshape(*spectra.shape[:-1], -1, SHIFTS)[..., : SHIFTS // 2 + 1]


def _merged(rows: Floats, shape: tuple[int, ...], merged: int) -> Floats:
    """Rows of flattened bins, with so many neighbours along each axis added."""
    grids = rows.reshape(len(rows), *shape)
    for axis in range(1, grids.ndim):
        along = np.moveaxis(grids, axis, 0)
        grids = np.moveaxis(sum((along[first::merged] for first in range(1, merged)), along[::merged]), 0, axis)
    return grids.reshape(len(rows), -1)

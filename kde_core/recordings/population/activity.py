"""One unit's spikes on a grid of times: its rates at any bandwidth, and the bandwidth that suits it."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, median
from kde_core.numerics.grids import sum_by
from kde_core.recordings.schedule import AlignedUnit, Schedule

LEAST_CELLS = 1.5  # In a bandwidth. Binning then errs by under 1% of a spike's own peak.
# Set by judgement, not fitted. More cells and widths take longer; a lower _EVIDENT lets more flat units vote.
CELLS = 512  # Across the window, unless the bandwidth needs more.
FOR_FLAT = 0.05  # The bandwidth, in windows, if no unit has one to offer.
_PER_OCTAVE = 8  # Widths tried.
_NOISE_COSINES = 32  # The slowest ones, from which the noise is measured.
_EVIDENT = 12.0  # The gain over a flat rate, in units of one cosine's noise, that chance seldom gives a flat unit.


@dataclass(frozen=True, eq=False)
class UnitActivity:
    """Arrays of shape (half, condition, node), for nodes from one end of the window to the other.

    Attributes:
        counts: The spikes, each shared between its two nodes; doubled at the ends, which adds their mirror images.
        exposure: The trials that were recorded there. It has one node if that is the same for all.
        step: The step to which the times were rounded, as a share of the window; or 0.
    """

    counts: NDArray[np.float32]
    exposure: NDArray[np.float32]
    step: float

    def pooled(self) -> "UnitActivity":
        """The same with all trials in one condition."""
        return UnitActivity(self.counts.sum(axis=1, keepdims=True), self.exposure.sum(axis=1, keepdims=True), self.step)

    def rates(self, width: float, half: int | None = None) -> Floats:
        """Spikes per window and trial at a width in windows, by condition; NaN where unrecorded."""
        counts, exposure = (
            (own if half is None else own[half : half + 1]).sum(axis=0, dtype=np.float64)
            for own in (self.counts, self.exposure)
        )
        cells, seen = counts.shape[-1] - 1, exposure > 0
        time = _smoothed(exposure, width) if exposure.shape[-1] > 1 else exposure
        return np.where(seen, _smoothed(counts, width).clip(0) * cells / np.where(seen, time, 1), np.nan)

    def mean_rate(self, share: float) -> float:
        """Spikes per window and trial in the first share of the window, or in all of it if that holds no trial."""
        counts = self.counts.sum(axis=(0, 1), dtype=np.float64)
        exposure = np.broadcast_to(self.exposure.sum(axis=(0, 1), dtype=np.float64), counts.shape)
        cells = counts.size - 1
        part = slice(max(int(share * cells), 0))
        count, time = (np.trapezoid(own[part] if exposure[part][1:].any() else own) for own in (counts, exposure))
        return float(count * cells / time) if time else math.nan

    def own_width(self) -> float:
        """The width, in windows, of least squared error in all conditions together; NaN if the rates may be flat.

        This is the cost of Shimazaki and Shinomoto (2010) on cosines. Its second sum takes pairs of spikes from
        different halves of the trials, so that bursts do not pass for structure.
        """
        trials = self.exposure.max(axis=-1, keepdims=True).astype(np.float64)
        both = (trials > 0).all(axis=0)[:, 0]
        counts, exposure, trials = self.counts[:, both], self.exposure[:, both], trials[:, both]
        rates = counts / trials
        if exposure.shape[-1] > 1:
            # What was not recorded is taken to be at the mean rate.
            mean = counts.sum(axis=-1, keepdims=True) / exposure.sum(axis=-1, keepdims=True)
            rates = (counts - mean * exposure) / trials
        cells = counts.shape[-1] - 1
        # Faster cosines would see the lattice of rounded times.
        first, second = _cosines(rates)[..., 1 : 1 + int(min(cells, 1 / (self.step + 1e-9)))]
        total = trials.sum(axis=0)
        shared = (total * first * second).sum(axis=0)
        power = ((trials[0] * first + trials[1] * second) ** 2 / total).sum(axis=0)
        noise = float((power - shared)[:_NOISE_COSINES].mean()) / math.sqrt(both.sum() or 1) if power.size else 0.0
        widths, gains = _ladder(cells)
        gains = gains[:, : power.size]
        cost = gains**2 @ power - 2 * gains @ shared
        return max(float(widths[cost.argmin()]), self.step / 2) if -cost.min() > _EVIDENT * noise else math.nan


def tally(aligned: AlignedUnit, plan: Schedule, cells: int, step: float) -> UnitActivity:
    """Count a unit's spikes on ``cells`` + 1 nodes. ``step`` is their rounding, as a share of the window."""
    (start, end), shape = plan.window, (2, len(plan.conditions), cells + 1)
    rows, size = (plan.half * shape[1] + plan.condition)[aligned.kept], math.prod(shape)
    places = (aligned.times - start) * ((cells - 1e-9) / (end - start))
    left = places.astype(np.intp)
    places -= left
    left += (rows * shape[2])[aligned.trial]
    right = sum_by(left, places, size)
    counts = sum_by(left, None, size) - right
    counts[1:] += right[:-1]
    counts = counts.reshape(shape)
    counts[..., ::cells] *= 2
    exposure = sum_by(rows, None, 2 * shape[1]).reshape(2, -1, 1)
    if aligned.partial:
        edges = np.rint((aligned.recorded - start) * (cells / (end - start))).astype(np.intp) + np.arange(2)
        begun, ended = (sum_by(rows * (cells + 2) + edge, None, size + exposure.size) for edge in edges.T)
        exposure = (begun - ended).reshape(2, -1, cells + 2).cumsum(axis=-1)[..., :-1]
    return UnitActivity(counts.astype(np.float32), exposure.astype(np.float32), step)


def typical_width(widths: list[float]) -> float:
    """The median of the units' own widths: each has one vote, however loud it is, and flat ones have none."""
    own = [width for width in widths if not math.isnan(width)]
    return math.exp(median(np.log(own))) if own else FOR_FLAT


def _cosines(grids: Floats) -> Floats:
    """The cosine transform, which is its own inverse but for a factor of twice the cells."""
    return np.fft.rfft(np.concatenate((grids, grids[..., -2:0:-1]), axis=-1)).real


@lru_cache(maxsize=256)
def _gains(width: float, cells: int) -> Floats:
    """What the Gauss kernel leaves of each cosine, less the blur that binning has added already."""
    variance = max(width**2 - 1 / (6 * cells**2), 0)
    return np.asarray(np.exp(np.maximum(-0.5 * variance * (np.pi * np.arange(cells + 1)) ** 2, -200)))


@lru_cache(maxsize=4)
def _ladder(cells: int) -> tuple[Floats, Floats]:
    """Widths from one cell to half the window, and their gains from the first cosine on."""
    widths = np.geomspace(1 / cells, 0.5, round(_PER_OCTAVE * math.log2(cells / 2)) + 1)
    return widths, np.array([_gains(width, cells)[1:] for width in widths.tolist()])


def _smoothed(grids: Floats, width: float) -> Floats:
    """Gauss kernel sums that reflect at the window's ends."""
    cells = grids.shape[-1] - 1
    return _cosines(_cosines(grids) * (_gains(width, cells) / (2 * cells)))

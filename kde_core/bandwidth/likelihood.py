"""Selectors that maximise the log-likelihood of values that the estimate has not seen."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kde_core.arrays import Floats, ascending
from kde_core.bandwidth.selection import Selection
from kde_core.checks import as_column, as_fraction, as_generator, as_positive
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.grids import sum_by
from kde_core.numerics.kernel_sums import GaussGrid, neighbour_lists
from kde_core.numerics.kernels import CUT
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations
from kde_core.observations.resolutions import Resolutions

# Set by judgement, not fitted. Larger values are more exact, and slower.
_EXACT_WORK = 40_000  # Pairs of points up to which sums are taken term by term, and not on a grid.
_PER_OCTAVE = 3  # Widths scanned before the best is refined.


def log_density(sample: Sample, width: float, at: Floats, *, leave_out: bool = False) -> Floats:
    """The log of the Gauss estimate, which stays finite however far a point is from the data.

    With ``leave_out``, ``at`` are the sample's own points, and each is scored without one of its observations.
    """
    own = sample.squares / sample.weights if leave_out else np.zeros(at.size)
    scale = np.log(np.maximum(sample.total - own, 1e-12 * sample.total) * width * math.sqrt(2 * math.pi))
    depths = sample.boundary.depths(at)
    if leave_out:
        own_images = own * np.exp(-2 * np.minimum(depths / width, 30) ** 2)
    points = sample.reflected(max(2 * CUT * width, sample.boundary.length / 2 if sample.boundary.periodic else 0))
    sums, far = np.zeros(at.size), np.ones(at.size, dtype=bool)
    if points.values.size * at.size > _EXACT_WORK:
        grid = GaussGrid.around(points.values, width)
        heights = grid.heights(points.weights) * width * math.sqrt(2 * math.pi)
        sums = grid.interpolate(heights, at) - (own + own_images if leave_out else 0)
        far = sums < np.maximum(0.2 * own, 1e-4 * heights.max())
    logs = np.log(np.where(far, 1.0, sums))
    if far.any():
        logs[far] = _log_sum(points, width, at[far], own[far], depths[far])
    result: Floats = logs - scale
    return result


def _log_sum(points: Sample, width: float, at: Floats, own: Floats, depths: Floats) -> Floats:
    """Log-sum-exp over the points that matter: those not much farther away than the third nearest."""
    values = points.values
    around = (values.searchsorted(at)[:, None] + np.arange(-3, 3)).clip(0, values.size - 1)
    offsets = np.abs(values[around] - at[:, None])
    offsets[(own[:, None] > 0) & ((offsets == 0) | np.isclose(offsets, 2 * depths[:, None], 1e-9, 0))] = np.inf
    nearest = offsets.min(axis=1)
    radius = np.hypot(np.where(np.isfinite(nearest), nearest, np.ptp(values)), 8 * width) * (1 + 1e-9)
    logs = np.empty(at.size)
    for which, lengths, members in neighbour_lists(
        values.searchsorted(at - radius), values.searchsorted(at + radius, "right")
    ):
        query, starts = np.repeat(which, lengths), lengths.cumsum() - lengths
        distances = np.abs(values[members] - at[query])
        itself = (distances == 0) | np.isclose(distances, 2 * depths[query], 1e-9, 0)
        weights = points.weights[members] - own[query] * itself
        present = weights > 1e-9 * own[query]
        exponents = np.where(present, -0.5 * (distances / width) ** 2, -1e300)
        top = np.maximum.reduceat(exponents, starts)
        sums = np.add.reduceat(weights * present * np.exp(exponents - np.repeat(top, lengths)), starts)
        logs[which] = top + np.log(np.maximum(sums, 1e-300))
    return logs


def _maximise(method: str, data: Observations, score: Callable[[float], float]) -> Selection:
    """Scan outward until the score has fallen for two octaves on both sides, then refine the best width."""
    sample = data.selecting.coarse
    span = float(np.ptp(sample.values)) or sample.boundary.length
    start = min(max(30 * data.selecting.cell, sample.floor) or span, span)
    scores = {0: score(start)}
    for direction in (1, -1):
        rung = 0
        while direction * (rung - max(scores, key=scores.__getitem__)) < 2 * _PER_OCTAVE:
            rung += direction
            width = start * 2 ** (rung / _PER_OCTAVE)
            if not max(sample.floor, 1e-12 * start) <= width <= 4 * span:
                break
            scores[rung] = score(width)
    tried = {start * 2 ** (rung / _PER_OCTAVE): value for rung, value in scores.items()}
    best = max(tried, key=tried.__getitem__)
    for stride in (1 / _PER_OCTAVE, 1 / 24):
        left, right = score(best / 2**stride), score(best * 2**stride)
        bend = left - 2 * tried[best] + right
        shift = min(max((left - right) / (2 * bend), -2), 2) if bend < 0 else 0.0
        best = max(best * 2 ** (stride * shift), sample.floor)
        tried[best] = score(best)
    candidates = sorted(tried)
    return Selection(method, best, np.array(candidates), -np.array([tried[width] for width in candidates]))


def _resolved(sample: Sample, width: float) -> Sample:
    return sample.merged(width / 32) if sample.values.size > 4096 else sample


def leave_one_out(data: Observations) -> Selection:
    """The width under which each value is most likely, given all the others."""

    def score(width: float) -> float:
        sample = _resolved(data.distinct(width / 8), width)
        logs = log_density(sample, width, sample.values, leave_out=True)
        return float(sample.weights @ logs) * sample.size / sample.total

    return _maximise("likelihood", data, score)


@dataclass(frozen=True)
class Holdout:
    """Build the estimate on a random part of the data, and choose the width that makes the rest most likely.

    The selection's ``cost`` is minus the summed log-likelihood of the held-out values.

    Attributes:
        fraction: The share of the data that is held out.
        candidates: The widths to try, in the data's unit; by default, a search.
        rng: The seed of the split.

    >>> built, held = Holdout(fraction=0.25, rng=0).split(range(1000))
    >>> len(built), len(held)
    (750, 250)
    """

    fraction: float = 0.25
    candidates: Sequence[float] | Floats | None = None
    rng: Any = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "fraction", as_fraction(self.fraction, "held-out fraction"))
        if not (isinstance(self.rng, int) and self.rng >= 0):  # Making a generator loads numpy.random.
            as_generator(self.rng)
        if self.candidates is not None:
            widths = {as_positive(width, "candidate width") for width in as_column(self.candidates, "the candidates")}
            if not widths:
                raise InputError("The list of candidate widths is empty. Give at least one, or none for a search.")
            object.__setattr__(self, "candidates", tuple(sorted(widths)))

    def split(self, x: Any) -> tuple[Floats, Floats]:
        """The values to build on and the held-out ones, both ascending, as the selector splits values without ties.

        >>> [part.size for part in Holdout(fraction=0.25).split(range(100))]
        [75, 25]
        """
        values = ascending(as_column(x))
        held = self._held(np.ones(values.size)) > 0
        return values[~held], values[held]

    def _held(self, counts: Floats) -> Floats:
        """How many of each point's observations are held out."""
        total = int(counts.sum())
        wanted = round(self.fraction * total)
        if not 0 < wanted < total:
            raise InputError(
                f"Holding out {self.fraction:.0%} of {total} values leaves one part empty. "
                "Give more values or another fraction."
            )
        generator = as_generator(self.rng)
        if total > 10**5:
            return np.asarray(generator.binomial(counts.astype(np.int64), self.fraction), dtype=np.float64)
        chosen = generator.choice(total, wanted, replace=False, shuffle=False)
        return sum_by(counts.cumsum().searchsorted(ascending(chosen), "right"), None, counts.size)

    def select(self, data: Observations) -> Selection:
        """Choose the width. ``density`` and ``select_bandwidth`` call this.

        >>> import kde_core as kc
        >>> kc.select_bandwidth(np.random.default_rng(0).normal(size=200), Holdout(candidates=[0.01, 0.4])).value
        0.4
        """
        sample = data.distinct(0)
        counts = np.maximum(np.rint(sample.weights**2 / sample.squares), 1)
        shares = self._held(counts) / counts
        built, held = (
            Resolutions(replace(sample, weights=sample.weights * part, squares=sample.squares * part).select(part > 0))
            for part in (1 - shares, shares)
        )

        def score(width: float) -> float:
            scored = _resolved(held.at(width / 16), width)
            logs = log_density(_resolved(built.at(width / 16), width), width, scored.values)
            return float(scored.weights @ logs) * sample.size / sample.total

        if self.candidates is None:
            return _maximise("holdout", data, score)
        widths = np.array(self.candidates)
        cost = -np.array([score(width) for width in widths])
        best = int(cost.argmin())
        at_end = widths.size > 1 and best in (0, widths.size - 1)
        note = Note("bandwidth", "The best width is at an end of the list, so a better one may lie beyond it.")
        return Selection("holdout", float(widths[best]), widths, cost, notes=(note,) if at_end else ())

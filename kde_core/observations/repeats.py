"""Repeated rows: how many of the tied pairs are not chance, and so are no evidence.

The paper's cost leaves out each value's pair with itself. Rows that repeat one record are such pairs too. If they make
D pairs per row, the design effect, then N rows are worth N / D independent ones.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kde_core.arrays import Floats, ascending, median
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import Sample

_DIFFERENCE = np.array([1.0, -4, 6, -4, 1])
"""Takes out of a row of counts all that is a cubic, and leaves its noise."""
_NOISE = float(np.sum(np.correlate(_DIFFERENCE, _DIFFERENCE, "full") ** 2) / (_DIFFERENCE @ _DIFFERENCE) ** 2)
_SHOULDER = 3.0  # How many times the next count the neighbours of a true peak hold, at least.
_BEYOND = 3 + np.array([[-3], [-2], [2], [3]])
_JUMP = 4.0  # How many times the changes beside it a jump is, at least.
_FADES_AT = 1.5  # Standard errors.
_TABLE_ERRORS = 3.0
_BY_CHANCE = 1e-3  # Independent counts share a divisor at most so often.
_PROBED = 32
_SHORT, _SIMPLE_DENOMINATOR = 7, 1000  # The digits of a price, and the cases behind a ratio, at most.
_IN_RUNS = 0.5  # The share of the tied values that follow their like in the next row, beyond what chance does.


def design_effect(steps: Floats, counts: Floats, most_errors: float = math.inf, fades_at: float = _FADES_AT) -> float:
    """D for the counts of occupied cells that lie ``steps`` cells apart. The last two arguments are in standard errors.

    Independent rows give counts whose variance is their mean, and repeats make it D times that. Measuring it by
    differences is the same as extrapolating the number of pairs 1 to 4 cells apart to 0, and counting the excess there.

    >>> counts = np.random.default_rng(0).poisson(20, 500).astype(float)
    >>> [round(design_effect(np.ones(499), times * counts)) for times in (1, 3)]
    [1, 3]
    """
    size = _DIFFERENCE.size
    places = np.concatenate(([0.0], np.rint(steps).clip(0, size))).astype(np.intp).cumsum()
    cells = sum_by(places, counts, int(places[-1]) + 1)
    if cells.size < size:
        return 1.0
    # No window passes an end of the data, which may be a jump, or holds a jump or a narrow peak.
    used = np.correlate(_structure(cells), np.ones(size)) == 0
    noise, means = np.correlate(cells, _DIFFERENCE)[used], np.correlate(cells, _DIFFERENCE**2)
    excess = float((noise @ noise - means[used].sum()) / (means.sum() or 1))
    error = math.sqrt(2 * _NOISE * float((cells[1:] * cells[:-1])[size // 2 :][: used.size] @ used))
    error /= float(means.sum() / (_DIFFERENCE @ _DIFFERENCE)) or 1
    if excess <= fades_at * error:
        return 1.0
    # An excess fades out as it nears the noise, so that most independent samples get exactly 1. A clear one is raised
    # by its relative error, since too low a D gives a comb and too high a one only a slightly wider kernel.
    excess = (excess - (fades_at * error) ** 2 / excess) * (1 + min(error, 0.5))
    return 1 + min(excess, most_errors * max(error, 1e-9))


def narrow_peaks(cells: Floats) -> NDArray[np.bool_]:
    """The cells that top a true peak: unlike a heap or a repeat, it lifts its shoulders above what lies beyond."""
    padded = np.concatenate((np.zeros(3), cells, np.zeros(3)))
    left, right = padded[2:-4], padded[4:-2]
    peaks: NDArray[np.bool_] = cells > _SHOULDER * np.maximum(np.maximum(left, right), 1)
    if (tall := peaks.nonzero()[0]).size:
        left, right = left[tall], right[tall]
        shoulders = np.where(cells[tall] > 20, (left + right) / 2, np.minimum(left, right))
        peaks[tall] = shoulders > _SHOULDER * padded[tall + _BEYOND].max(axis=0) + 0.5
    return peaks


def _structure(cells: Floats) -> Floats:
    """Above 0 at each narrow peak, and before each jump between two level stretches."""
    marks: Floats = np.correlate(narrow_peaks(cells), np.ones(3), "same").astype(np.float64, copy=False)
    rises = np.abs(cells[1:] - cells[:-1])
    if (steep := 2 + (rises**2 > _JUMP**2 * (rises + 2 * cells[:-1]))[2:-2].nonzero()[0]).size:
        marks[steep] += rises[steep] > _JUMP * rises[steep + np.array([[-2], [-1], [1], [2]])].max(axis=0)
    return marks


def record_sizes(counts: Floats, effect: float) -> Floats:
    """For each cell, the rows that one independent record has there: its whole count up to a cap that gives this D.

    >>> record_sizes(np.array([1.0, 2, 9]), 2.25).round(2).tolist()
    [1.0, 2.0, 2.44]
    """
    ordered = ascending(counts)
    whole = np.cumsum(ordered**2) - ordered**2
    caps = (effect * counts.sum() - whole) / np.cumsum(ordered[::-1])[::-1]
    return np.minimum(counts, float(caps.max()))


def effect_among(
    values: Floats, counts: Floats, step: float, *, table: bool = False, fades_at: float = _FADES_AT
) -> float:
    """D for distinct values that are rounded to ``step``. If that is 0, no tie is chance.

    The counts of a frequency ``table`` are evidence: where it fills its cells, only noise can pass for repeats.
    """
    if not counts.any():
        return 1.0
    if not step:
        return float(counts @ counts / counts.sum())
    places = (values - values[counts.argmax()]) / step
    cells = np.rint(places)
    steps = cells[1:] - cells[:-1]
    if counts @ (np.abs(places - cells) < 0.1) < 0.7 * counts.sum():
        # The step varies, as after a logarithm or a change of unit, so each gap is measured by those near it.
        gaps = np.diff(values)
        least = sliding_window_view(np.pad(gaps, 2, "edge"), 5).min(axis=1)
        steps = np.maximum(gaps / np.clip(step, least, 2 * least), 1)
    filled = table and steps.size and median(steps) < 1.5
    return design_effect(steps, counts, _TABLE_ERRORS if filled else math.inf, fades_at)


def common_divisor(counts: Floats) -> int:
    """How often every row was copied: the divisor that the counts of distinct values share, if chance cannot do that.

    >>> common_divisor(np.array([3.0, 6, 3, 3, 9, 3, 3, 6])), common_divisor(np.array([20.0, 10, 10]))
    (3, 1)
    """
    if not counts.size or counts.min() < 2 or (counts % 1).any():
        return 1
    divisor = int(np.gcd.reduce(counts.astype(np.int64)))
    # Samples have round sizes, so the last count shares a divisor that the others have.
    return divisor if (counts.size - 1) * math.log(divisor) > -math.log(_BY_CHANCE) else 1


def evident_copies(rows: Floats, values: Floats, counts: Floats, effect: float) -> float:
    """D as far as some ``rows`` show that their ties are copies; ``effect`` is D if all spikes are.

    Spikes alone show nothing, since prices and ratios have them too. But only copies have ``counts`` with a common
    divisor, follow each other in unsorted rows, or agree in ``values`` that are not short, simple or evenly spaced.

    >>> evident_copies(np.array([5.0, 5, 2, 2, 2, 7, 7]), np.array([2.0, 5, 7]), np.array([3.0, 2, 2]), 2.4)
    2.4
    """
    evident = effect > 1 and (_come_in_runs(rows, counts) or _are_intricate(values[counts > 1][:_PROBED]))
    return max(effect if evident else 1.0, common_divisor(counts))


def _come_in_runs(rows: Floats, counts: Floats) -> bool:
    earlier, later, total = rows[:-1], rows[1:], float(counts.sum())
    if not (later < earlier).any() or not (later > earlier).any():
        return False
    by_chance, most = float(counts @ (counts - 1)) / total, total - counts.size
    # Rounding ties most values by chance, and then even copies fill only a part of the runs that there could be.
    return bool(np.count_nonzero(later == earlier) - by_chance > _IN_RUNS * min(most - by_chance, total / 2))


def _are_intricate(values: Floats) -> bool:
    multiples = values[:, None] * np.arange(1, _SIMPLE_DENOMINATOR + 1)
    fractions = np.isclose(multiples, np.rint(multiples), rtol=1e-9, atol=0).any(axis=1)
    short = np.array([float(f"{value:.{_SHORT}g}") == value for value in values.tolist()], np.bool_)
    intricate = values[~(fractions | short)]
    # Rounded values that were converted to another unit have many digits too, but equal gaps.
    gaps = ascending(np.diff(intricate))
    equal_gaps = np.count_nonzero(np.isclose(gaps[1:], gaps[:-1], rtol=1e-6, atol=0))
    return bool(2 * intricate.size > values.size and 4 * equal_gaps < intricate.size)


def with_repeats(sample: Sample, counts: Floats, effect: float) -> Sample:
    """The sample with so many of its tied pairs counted among the self-pairs that its size is N / D."""
    if effect <= 1:
        return sample
    own = (record_sizes(counts, effect) - 1).clip(0) / np.maximum(counts - 1, 1e-9)
    return replace(sample, squares=sample.squares + own * (sample.weights**2 - sample.squares))

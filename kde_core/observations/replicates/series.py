"""Consecutive values, as of a time series or a Markov chain, cut into blocks so long that they are independent."""

import numpy as np

from kde_core.arrays import Floats, Indices, ascending
from kde_core.numerics.grids import autocorrelate, sum_by
from kde_core.observations.replicates import LEAST_SUBJECTS, Replicates

_MOST_BLOCKS = 100  # More would narrow Student's limits by under 1%.
_MOST_STEPS = 4096  # A longer series is averaged in so many steps, which are far shorter than its blocks.
_MEMORIES = 16  # The length of a block, whose mean then misses a sixteenth of the variance.
_LEAST_MEMORIES = 4  # The same where the series is too short for that. Student's t on so few blocks has room to spare.


def blocks_of(values: Floats) -> Replicates:
    """Blocks of equal length, as many as the memory of the series allows.

    >>> slow = np.convolve(np.random.default_rng(0).normal(size=3000), np.ones(50), "valid")
    >>> 5 < blocks_of(slow).count < 20
    True
    """
    memories = values.size / max(_longer_memory(values), 1 / _MEMORIES)
    count = int(max(memories / _MEMORIES, min(memories / _LEAST_MEMORIES, LEAST_SUBJECTS), 1))
    return Replicates.of("block", equal_parts(values.size, min(count, _MOST_BLOCKS)))


def equal_parts(size: int, parts: int) -> Indices:
    """For each of so many items in a row, its part from 0 up."""
    return (np.arange(size) * (parts / size) + 1e-9).astype(np.intp)


def _longer_memory(values: Floats) -> float:
    """The memory of the level or that of the distance from the middle, in values."""
    known = ascending(values[:: 1 + values.size // _MOST_STEPS])
    ranks = known.searchsorted(values) / known.size - 0.5
    steps = min(values.size, _MOST_STEPS)
    step_of = equal_parts(values.size, steps)
    lengths = sum_by(step_of, None, steps)
    return max(_memory(sum_by(step_of, each, steps) / lengths) for each in (ranks, np.abs(ranks))) * values.size / steps


def _memory(values: Floats) -> float:
    """The mean lag, weighted by autocovariance. Means of blocks of length L miss this over L of the variance.

    The lags end where two neighbours' sum is no longer positive, as in Geyer's initial positive sequence.

    >>> round(_memory(np.random.default_rng(0).normal(size=5000).repeat(9)))
    3
    """
    covariances = autocorrelate(values - values.mean(), values.size)[: values.size // 2 * 2]
    positive = np.logical_and.accumulate(covariances.reshape(-1, 2).sum(axis=1) > 1e-12)
    kept = covariances[: 2 * np.count_nonzero(positive)]
    variance = 2 * kept.sum() - kept[:1].sum()
    return float(2 * np.arange(kept.size) @ kept / variance) if variance > 0 else 0.0

"""Patterns in a column of numbers, which are evidence for what it means."""

import numpy as np

from kde_core.arrays import Floats, distinct_values, median

PROBED = 2000
"""So many first values show a column's pattern, however long it is."""
FEWEST_SAMPLES = 200  # With fewer rows, evenly spaced times are more likely those of stimuli than of a camera.
MOST_UNEVEN = 0.1  # The share of steps that may be off by half, as where a camera lost frames.
PLAINLY = 3.0  # Standard errors of a rank correlation. Chance passes it once in 370 pairs.
MOST_SPIKES_IN_A_BIN = 9  # A matrix of spike counts has one digit in each cell.


def is_whole(values: Floats) -> bool:
    """Whether all values that are not NaN are whole numbers. The first few usually settle it."""
    return not any((part > np.floor(part)).any() for part in (values[:50], values))


def are_counts(values: Floats) -> bool:
    """Whether the values are whole numbers, none of them negative."""
    return is_whole(values) and not (values < 0).any()


def are_spike_counts(values: Floats) -> bool:
    """Whether the values could be the numbers of spikes in short bins."""
    return bool(values.size and values.max() <= MOST_SPIKES_IN_A_BIN and are_counts(values))


def never_falls(values: Floats) -> bool:
    """Whether no value lies below the one before it."""
    return not (values[1:] < values[:-1]).any()


def rises(values: Floats) -> bool:
    """Whether most values lie above the last, and nearly all above the one half the table back."""
    values = values[np.isfinite(values)]
    half = len(values) // 2
    if not half:
        return True
    return bool(np.mean(values[1:] > values[:-1]) >= 0.8 and np.mean(values[half:] > values[:-half]) >= 0.9)


def repeats(values: Floats) -> bool:
    """Whether each value occurs twice or more on average."""
    first = values[:PROBED]
    return 2 * len(distinct_values(first)) <= len(first)


def is_clock(values: Floats) -> bool:
    """Whether the values rise in even steps."""
    if len(values) < 3 or values.dtype.kind != "f" or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(steps.min() > 0 and steps.max() < 1.05 * steps.min())


def is_sampled(times: Floats) -> bool:
    """Whether there are many times, in even steps but for jitter and lost frames."""
    first = times[: 10 * PROBED].astype(np.float64)
    steps = np.diff(first[np.isfinite(first)])
    if len(steps) + 1 < FEWEST_SAMPLES or (steps < 0).any():
        return False
    usual = median(steps)
    return bool(np.mean(np.abs(steps - usual) >= usual / 2) <= MOST_UNEVEN)


def is_smooth(values: Floats) -> bool:
    """Whether each value tends to lie near the last, as behaviour does and the conditions of trials do not."""
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    moves = len(steps) > 1 and np.mean(steps != 0) > 0.05 and not (steps > 0).all()
    return bool(moves and median(np.abs(steps)) < values.std() / 3 and len(distinct_values(values[::7])) > 20)


def go_together(one: Floats, other: Floats) -> bool:
    """Whether two columns are plainly correlated, as variables of the same cases are and separate samples are not."""
    both = np.flatnonzero(np.isfinite(one) & np.isfinite(other))[:PROBED]
    pair = one[both], other[both]
    ranks = [np.sort(each).searchsorted(each) for each in pair]
    if len(both) < 3 or not all(each.any() for each in ranks):
        return False
    return bool(abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) * np.sqrt(len(both) - 1) > PLAINLY)


def counts_trials(values: Floats) -> bool:
    """Whether whole numbers rise from 0 or 1 in runs, as those of trials do in a long table."""
    runs = np.count_nonzero(values[1:] != values[:-1]) + 1
    rising = values[0] in (0, 1) and (values[1:] >= values[:-1]).all()
    return bool(rising and 1 < runs < 0.7 * len(values) and is_whole(values))


def without_padding(values: Floats) -> Floats:
    """A train less the NaN, or the closing zeros, that fill up its column of a matrix.

    >>> without_padding(np.array([0, 0.5, 0, 0])), without_padding(np.array([-0.5, 0, np.nan]))
    (array([0. , 0.5]), array([-0.5,  0. ]))
    """
    values = values[~np.isnan(values)]
    kept = np.trim_zeros(values, "b")
    return kept if len(kept) < len(values) - 1 or (kept[-1:] > 0).any() else values

"""The samples at which a tracker was lost or frozen, and the speed at which the rest move."""

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, median
from kde_core.numerics.sample import run_lengths, run_starts

# Set by judgement, not fitted.
_FROZEN = 1.0  # Seconds without any change. Even an animal at rest moves its tracked position a little.
_SWITCHED = 0.25  # Seconds. A covariate whose values mostly last longer is set, and not tracked.
_SPEED_SPAN = 0.4  # Seconds over which a speed is taken, so that the tracker's jitter does not pass for movement.


def lost_at_origin(values: Floats) -> NDArray[np.bool_]:
    """The samples of a map that are 0 in both columns, if they are many more than those at any likely place."""
    at_origin = (values == 0).all(axis=0) & (len(values) == 2)
    on_one_axis = np.count_nonzero((values == 0).any(axis=0) & ~at_origin)
    return np.asarray(at_origin & (np.count_nonzero(at_origin) > on_one_axis) & ~at_origin.all())


def frozen(clock: Floats, values: Floats, smooth: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The samples in runs of equal ones that are long, or that are reached and left by jumps.

    A covariate that is switched from value to value has none. Nor does one that comes to rest at its lowest value, as
    a speed does.
    """
    starts = run_starts((np.diff(values) != 0).any(axis=0))
    lengths = run_lengths(starts, clock.size)
    seconds, is_tracked = clock[starts + lengths - 1] - clock[starts], ~np.isnan(values[0, starts])
    if not is_tracked.any() or median(seconds[is_tracked]) > _SWITCHED:
        return np.zeros(clock.size, np.bool_)
    is_jump = np.concatenate(([False], ~smooth & ~np.isnan(np.diff(values[0])), [False]))
    jumps_in, jumps_out = is_jump[starts], is_jump[starts + lengths]
    is_at_rest = (len(values) == 1) & (values[0, starts] == np.nanmin(values[0])) & ~jumps_in & ~jumps_out
    is_frozen = ((seconds >= _FROZEN) & ~is_at_rest) | (jumps_in & jumps_out & (lengths > 1))
    return np.asarray((is_frozen & is_tracked).repeat(lengths))


def speeds(clock: Floats, values: Floats, steps: Floats) -> Floats:
    """The distance covered around each sample, per second. Steps that are not known count as neither."""
    is_known = ~np.isnan(steps + np.diff(values)).any(axis=0)
    path = np.vstack((np.diff(clock), steps)) * is_known
    running = np.nan_to_num(np.pad(path, ((0, 0), (1, 0)))).cumsum(axis=1)
    first = np.minimum(clock.searchsorted(clock - _SPEED_SPAN / 2), np.arange(clock.size) - 1).clip(0)
    last = np.maximum(clock.searchsorted(clock + _SPEED_SPAN / 2), np.arange(clock.size) + 1).clip(0, clock.size - 1)
    seconds, *moved = running[:, last] - running[:, first]
    return np.asarray(np.linalg.norm(moved, axis=0) / np.maximum(seconds, 1e-9))

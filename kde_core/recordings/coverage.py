"""When a recording ran: the stretches that were stated, or else those that its spikes show."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_floats
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.grids import ranges
from kde_core.numerics.sample import run_starts
from kde_core.units import in_seconds
from kde_core.wording import count_of, number

SHORTEST_PAUSE = 5.0
"""Seconds. A stimulus or a slow wave may silence all units for less."""
_SILENCE = 10  # In mean intervals between any two spikes. A longer one at either end is not part of the recording.
_MISSED = 20  # Spikes that a pause must lack, besides those of the two busiest units: a chance of 2e-9.
_LONG_SILENCE = 2  # Times the longest within the recording. A cell that fires only in response is silent that long.
_RECURRING, _STANDS_OUT = 10, 5  # A pause is 5 times as long as the tenth longest silence, so it is no habit.


def running_time(trains: Iterable[Floats], shortest: float = SHORTEST_PAUSE) -> Floats:
    """The (start, end) of the stretches from about the first spike of any unit to the last, between the pauses.

    >>> train = np.append(np.arange(0, 100, 0.1), np.arange(200, 300, 0.1))
    >>> running_time([train, train + 0.01, train + 0.02]).round().tolist()
    [[-0.0, 100.0], [200.0, 300.0]]
    """
    if not (filled := sorted((train for train in trains if train.size), key=len, reverse=True)):
        raise InputError("No unit has a spike. Give the spike times of at least one.")
    first, last = min(train[0] for train in filled), max(train[-1] for train in filled)
    if first == last:
        return np.array([[-math.inf, math.inf]])
    silences = _silences(filled, first, last, shortest / _STANDS_OUT)
    lengths, counts = np.diff(silences)[:, 0], [train.size for train in filled]
    usual = np.sort(lengths)[-_RECURRING] if lengths.size >= _RECURRING else 0
    unlikely = lengths * sum(counts[2:]) > _MISSED * (last - first - lengths)
    paused = unlikely & (lengths > max(shortest, _STANDS_OUT * usual))
    interval = (last - first - lengths[paused].sum()) / (sum(counts) - 1)
    pauses = (silences[paused] + [interval, -interval]).ravel()
    return np.concatenate(([first - _SILENCE * interval], pauses, [last + _SILENCE * interval])).reshape(-1, 2)


def running_through(trains: Sequence[Floats], shortest: float, reach: tuple[float, float]) -> Floats:
    """The running time of a recording whose trials `reach` from one time to another.

    It covers the trials, unless that takes a longer silence than any within it. It then ends with its spikes. A clock
    that has no negative times starts at 0.

    >>> [running_through([np.arange(0.5, 20)], 5, reach).tolist() for reach in ((-1, 22), (3, 40))]
    [[[0.0, 29.5]], [[-9.5, 20.0]]]
    """
    running = running_time(trains, shortest)
    filled = [train for train in trains if train.size]
    first, last = min(train[0] for train in filled), max(train[-1] for train in filled)
    if first < last:
        interval = (running[-1, 1] - last) / _SILENCE
        lengths = np.diff(_silences(filled, first, last, shortest / _STANDS_OUT))
        longest = lengths.max(initial=0) if len(running) == 1 else 0
        slack = max(_SILENCE * interval, _LONG_SILENCE * longest)
        # The mean time from a spike to a random moment before the next. Many trains together are nearly Poisson's.
        wait = (
            interval if filled[1:] else float(np.square(np.diff(filled[0]) / (last - first)).sum() * (last - first) / 2)
        )
        running[0, 0] = first - (slack if max(reach[0], min(first, 0)) >= first - slack else wait)
        running[-1, 1] = last + (slack if reach[1] <= last + slack else wait)
    if 0 <= first < last and reach[0] < 0:
        running[0, 0] = max(running[0, 0], 0)
    return running


def is_proven(trains: Sequence[Floats], silence: float) -> bool:
    """Whether a silence so long shows that nothing was recorded. One or two cells may just have stopped firing."""
    last = proven_reach(trains)[1]
    return bool(math.isfinite(last) and silence > last - max(train.max() for train in trains if train.size))


def proven_reach(trains: Sequence[Floats]) -> tuple[float, float]:
    """How far a recording can have reached past its first and last spikes, going by all units but the two busiest."""
    others = sum(sorted(map(len, trains))[:-2])
    if not others:
        return -math.inf, math.inf
    first, last = min(train.min() for train in trains if train.size), max(train.max() for train in trains if train.size)
    slack = _MISSED * (last - first) / others
    return float(first - slack), float(last + slack)


def _silences(trains: list[Floats], first: float, last: float, least: float) -> Floats:
    """The (start, end) of the gaps over ``least`` in the pooled spikes, which are too many to sort."""
    busy = np.array([[first, first], [last, last]])
    for train in trains:
        if len(busy) > 1:
            starts = run_starts(np.diff(train) > least)
            busy = disjoint(np.vstack((busy, np.column_stack((train[starts], train[np.roll(starts, -1) - 1])))))
    gaps = busy.ravel()[1:-1].reshape(-1, 2)
    return np.asarray(gaps[gaps[:, 1] - gaps[:, 0] > least])


def pause_notes(running: Floats) -> list[Note]:
    """A note if there are pauses between these stretches."""
    if len(running) < 2:
        return []
    starts, ends = running[:-1, 1], running[1:, 0]
    longest = (ends - starts).argmax()
    what = f"{count_of(starts.size, 'pause')} in the recording, in which no unit fired"
    when = f"{'the longest ' if starts.size > 1 else ''}from {number(starts[longest])} to {number(ends[longest])}"
    paper = f"The analysis left out {what} ({number((ends - starts).sum())} s in all)."
    return [Note("exposure", f"Left out {what} ({when}).", paper=paper)]


def disjoint(observed: Any) -> Floats:
    """Stretches in order, with those that touch or overlap joined."""
    if hasattr(observed, "durations"):  # An Epoch of Neo.
        observed = list(zip(observed.times, observed.times + observed.durations, strict=True))
    pairs = as_floats(in_seconds(observed, "the observed stretches"), "the observed stretches")
    if not pairs.size:
        return np.empty((0, 2))
    if pairs.shape[-1:] != (2,) or not (pairs[..., 0] <= pairs[..., 1]).all():
        raise InputError(
            "Give the observed stretches as ascending pairs (start, end), or a dictionary of them by unit."
        )
    pairs = pairs.reshape(-1, 2)
    starts, ends = pairs[pairs[:, 0].argsort()].T
    firsts = run_starts(starts[1:] > np.maximum.accumulate(ends)[:-1])
    return np.column_stack((starts[firsts], np.maximum.reduceat(ends, firsts)))


def within(times: Floats, stretches: Floats) -> Floats:
    """The times that lie in some disjoint, ascending stretches, their ends included. If all do, they are not copied.

    >>> within(np.arange(5.0), np.array([[1.0, 2], [3.5, 9]]))
    array([1., 2., 4.])
    """
    firsts, ends = times.searchsorted(stretches[:, 0]), times.searchsorted(stretches[:, 1], "right")
    return times if (ends - firsts).sum() >= times.size else times[ranges(firsts, ends - firsts)]

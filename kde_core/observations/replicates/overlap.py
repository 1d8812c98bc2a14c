"""Trials that were cut from one train with overlapping windows, and so hold the same events."""

import numpy as np

from kde_core.arrays import Floats, Indices, median
from kde_core.notes import Note

_TEXT = "Windows overlap, so neighbouring trials hold the same spikes. Blocks of trials were the unit of evidence."
OVERLAPPING = Note("overlap", _TEXT, paper=_TEXT)
_BLOCK = 10  # Trials in a block for each whole window that a trial shares with later ones: a tenth is then cut through.
_PROBED = 24  # Pairs of neighbours, which are enough to tell how trials were cut.
_SHARED = 0.25  # The share of those that must show it. In a sparse train the others have too few events.
_LEAST_PAIRS = 3  # Fewer can match by chance.
_NOISE = 1e-7  # Of the window: more than subtracting an onset leaves.


def block_size(onsets: Floats, length: float) -> int:
    """How many neighbouring trials to treat as one, from the mean share of a window that later ones cover again."""
    ends, running = onsets.searchsorted(onsets + length), np.append(0, (onsets - onsets[0]).cumsum())
    later = np.arange(onsets.size) + 1
    shared = (ends - later) * (onsets - onsets[0] + length) - (running[ends] - running[later])
    return max(round(_BLOCK * float(shared.mean()) / length), 1)


def overlapping_blocks(trials: list[Floats], window: tuple[float, float]) -> Indices | None:
    """A block for each trial, if each goes on with the events of the one before; else None."""
    count, length = len(trials), window[1] - window[0]
    probed = range(0, count - 1, count // _PROBED + 1)
    pairs = [(np.sort(trials[place]), np.sort(trials[place + 1])) for place in probed]
    if len(pairs) < _LEAST_PAIRS:
        return None
    # The least gap between any two events is the step to which they were rounded, or else next to nothing.
    gaps = np.diff(np.sort(np.concatenate([first for first, _ in pairs])))
    tolerance = _NOISE * length + float(gaps.min(where=gaps > _NOISE * length, initial=length))
    shifts = [shift for first, second in pairs if (shift := _shift(first, second, window, tolerance))]
    # Chance, and a rhythm that is locked to the onset, make trials match in either order.
    backward = sum(bool(_shift(second, first, window, tolerance)) for first, second in pairs) if shifts else 0
    if len(shifts) - 2 * backward < max(_SHARED * len(pairs), _LEAST_PAIRS):
        return None
    size = block_size(median(np.array(shifts)) * np.arange(count, dtype=np.float64), length)
    return np.arange(count) // size if size > 1 else None


def _shift(first: Floats, second: Floats, window: tuple[float, float], tolerance: float) -> float:
    """The time by which the second window lies later, if both hold just the same events where they overlap; else 0."""
    if min(first.size, second.size) < 2:
        return 0.0
    # Most trials are told apart at once: the second's first interval is none of the first's.
    if not np.abs(first[1:] - first[:-1] - (second[1] - second[0])).min() <= 2 * tolerance:
        return 0.0
    shifts = first[:-1] - second[0]
    shared = first.size - np.arange(shifts.size)
    # The first and the last of the shared events must agree, and those beside them lie outside the other window.
    before = np.append(-np.inf, first[:-2]) - shifts < window[0] + tolerance
    padded = np.append(second, np.inf)
    beyond = padded.take(shared, mode="clip") + shifts > window[1] - tolerance
    alike = np.abs(first[-1] - padded.take(shared - 1, mode="clip") - shifts) <= tolerance
    for place in np.flatnonzero(before & beyond & alike & (shifts > tolerance)).tolist():
        if np.abs(first[place:] - second[: shared[place]] - shifts[place]).max() <= tolerance:
            return float(shifts[place])
    return 0.0

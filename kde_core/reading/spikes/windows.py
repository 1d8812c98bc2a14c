"""The window around the onsets, where the user gives none."""

import math

import numpy as np

from kde_core.arrays import Floats, distinct_values, median
from kde_core.errors import InputError
from kde_core.reading.spikes.model import Span

LONGEST_WINDOW = 3.0  # Seconds. Most evoked responses are over within the two that follow the onset.
SLACK = 1.02  # So that onsets 1.499 s apart get the window of those 1.5 s apart.


def window_of_events(times: Floats) -> Span:
    """Round numbers just outside the events, from 0 if the first event is near it.

    >>> window_of_events(np.array([0.11, 0.35, 0.784]))
    (0.0, 0.8)
    """
    low, high = (float(times.min()), float(times.max())) if len(times) else (0.0, 1.0)
    if 0 <= low <= high * min(0.5, 5 / max(len(times), 1)) or low == high:
        low, high = min(low, 0.0), max(high, 0.0) if low or high else 1.0
    if not 1e-300 < high - low < 1e300:
        raise InputError("The event times are too large or too small to work with. Check the column and its unit.")
    digits = 1 - math.floor(math.log10((high - low) / (2 if len(times) > 200 else 0.7)))
    step = 10.0**-digits
    start = round(math.floor(low / step + 1e-9) * step, digits)
    end = round(math.ceil(high / step - 1e-9) * step, digits)
    return min(start, low), max(end, high)


def window_between_onsets(onsets: Floats, observed: Floats, second: float | None) -> Span:
    """What was recorded, if each trial was on its own; else round times that keep nine in ten clear of the next.

    `second` is the length of one in the unit of the times, if they are those of spikes and their unit is known.

    >>> window_between_onsets(np.arange(10) * 1500.0, np.empty((0, 2)), 1000)
    (-500.0, 1000.0)
    """
    onsets = distinct_values(onsets[np.isfinite(onsets)])
    own = observed[:, 1].searchsorted(onsets, "right")
    if len(own) > 1 and (np.diff(own) > 0).all() and own[-1] < len(observed):
        start, end = (round(median(ends), 6) for ends in (observed[own] - onsets[:, None]).T)
        return start, end
    gaps = np.sort(np.diff(onsets)) / (second or 1)
    length = float(gaps[len(gaps) // 10]) if len(gaps) else LONGEST_WINDOW
    room = SLACK * 2 / 3 * (min(length, LONGEST_WINDOW) if second else length)
    if not 1e-300 < room < 1e300:
        raise InputError("The onsets are too large or too small to work with. Check their column and its unit.")
    exponent = math.floor(math.log10(room))
    end = max(at for digit in (1, 2, 3, 4, 5, 6, 8) if (at := float(f"{digit}e{exponent}")) <= 1.001 * room)
    end = float(f"{end * (second or 1):.12g}")
    return -end / 2, end

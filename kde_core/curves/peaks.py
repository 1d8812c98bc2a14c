"""The peaks of a curve."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.checks import as_fraction
from kde_core.errors import InputError
from kde_core.evidence.modes import MOST_MODES, Modes
from kde_core.notes import Note
from kde_core.numerics.sample import run_starts


@dataclass(frozen=True)
class Peak:
    """A local maximum.

    Attributes:
        position: Where it is, in the data's unit.
        height: The curve's value there.
        prominence: How far it rises above the highest valley that leads to a taller peak.
        share: The share of all data between the valleys that part it from the peaks listed beside it.
        p_value: The evidence that it is a peak of its own. None if it is the only one, or nothing supports it.
        interval: The confidence interval for its position; None if there was no test.
    """

    position: float
    height: float
    prominence: float
    share: float
    p_value: float | None = None
    interval: tuple[float, float] | None = None


class Peaks(tuple[Peak, ...]):
    """Peaks from left to right.

    Attributes:
        p_value: The chance of such evidence for a second peak if there is just one; None if there was no test.
        notes: Why there was none, or that there are more peaks than were tested.
    """

    p_value: float | None
    notes: tuple[Note, ...]

    def __new__(cls, peaks: Iterable[Peak] = (), p_value: float | None = None, notes: Iterable[Note] = ()) -> Self:
        made = super().__new__(cls, peaks)
        vars(made).update(p_value=p_value, notes=tuple(notes))
        return made

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Peaks cannot be changed.")

    def __repr__(self) -> str:
        return super().__repr__() + "".join(f"\n  Note: {note}" for note in self.notes)


def as_peak_level(level: object) -> float:
    """A confidence level. A low one is most likely a prominence in the wrong place."""
    if (fraction := as_fraction(level, "level")) < 0.5:
        raise InputError(f"The level must be 0.5 or more, not {fraction:g}. For a least height, give prominence=.")
    return fraction


def supported(maxima: Sequence[Peak], modes: Modes, in_unit: Callable[[Floats], Floats]) -> Peaks:
    """Of a curve's local maxima, the highest within each mode."""
    if not modes.found:
        text = f"Peaks were not tested, since {modes.refusal}."
        return Peaks([_top(maxima)] if maxima else [], None, [Note("untested", text)])
    valleys = in_unit(np.array([mode.end for mode in modes.found[:-1]]))
    places = valleys.searchsorted([peak.position for peak in maxima]).tolist()
    pairs = groupby(zip(places, maxima, strict=True), key=lambda pair: pair[0])
    tops, peaks = {place: _top([peak for _, peak in members]) for place, members in pairs}, []
    evidence = [mode.p_value for mode in modes.found]
    for place, top in tops.items():
        low, high = in_unit(np.array([modes.found[place].low, modes.found[place].high])).tolist()
        # A peak stands on its own if a valley parts it from every higher one.
        higher = [sorted((place, other)) for other, rival in tops.items() if rival.height > top.height]
        p_value = max((min(evidence[first:last]) for first, last in higher), default=min(evidence))
        interval = min(low, top.position), max(high, top.position)
        peaks.append(replace(top, p_value=p_value if len(tops) > 1 else None, interval=interval))
    text = f"The test stops at {MOST_MODES} peaks, so there may be more."
    return Peaks(peaks, modes.p_value, [Note("untested", text)] if len(modes.found) == MOST_MODES else [])


def _top(maxima: Sequence[Peak]) -> Peak:
    """The highest, with the share of them all."""
    return replace(max(maxima, key=lambda peak: peak.height), share=sum(peak.share for peak in maxima))


def find_peaks(
    x: Floats, y: Floats, evaluate: Callable[[Floats], Floats], least: float
) -> tuple[Floats, Floats, Floats, Indices]:
    """Positions, heights and prominences of peaks that rise by ``least`` of their height, and the valleys between."""
    # Numerical ripple on a level stretch is no peak.
    levels = np.rint(y / y.max() * 1e9)
    starts = run_starts(levels[1:] != levels[:-1])
    padded = np.concatenate(([-1.0], levels[starts], [-1.0]))
    tops = np.flatnonzero((padded[1:-1] > padded[:-2]) & (padded[1:-1] > padded[2:]))
    firsts, lasts = starts[tops], np.append(starts[1:], y.size)[tops] - 1
    valleys = np.minimum.reduceat(y, np.concatenate(([0], firsts)))
    left = _bases(y[firsts].tolist(), valleys[:-1].tolist(), strict=False)
    right = _bases(y[firsts][::-1].tolist(), valleys[:0:-1].tolist(), strict=True)[::-1]
    # A peak at a bound has a valley on one side only.
    left, right = np.where(firsts == 0, right, left), np.where(lasts == y.size - 1, left, right)
    bases = np.maximum(left, right)
    real = (y[firsts] - bases > max(least, 1e-4) * y[firsts]) & (y[firsts] > 1e-5 * y.max())
    firsts, lasts, bases = firsts[real], lasts[real], bases[real]
    positions = (x[firsts] + x[lasts]) / 2
    span = np.maximum(x[np.minimum(lasts + 1, x.size - 1)] - positions, positions - x[np.maximum(firsts - 1, 0)])
    span = np.where(lasts - firsts > 1, 0.0, span)
    for _ in range(5):
        tried = (positions[:, None] + span[:, None] * np.array([0, -1, 1, -2, 2, -3, 3]) / 3).clip(x[0], x[-1])
        positions = tried[np.arange(positions.size), evaluate(tried.ravel()).reshape(tried.shape).argmax(axis=1)]
        span /= 3
    heights = evaluate(positions)
    between = [first + int(y[first:second].argmin()) for first, second in pairwise(firsts)]
    return positions, heights, heights - bases, np.array([0, *between, x.size - 1])


def _bases(heights: list[float], valleys: list[float], *, strict: bool) -> Floats:
    """For each peak, the lowest point between it and the last taller one; ``valleys`` precede their peaks."""
    bases: list[float] = []
    taller: list[tuple[float, float]] = []
    for height, valley in zip(heights, valleys, strict=True):
        while taller and (taller[-1][0] <= height if strict else taller[-1][0] < height):
            valley = min(valley, taller.pop()[1])
        taller.append((height, valley))
        bases.append(valley)
    return np.array(bases)

"""The peaks of a curve."""

import math
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, fields, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.axis import DataAxis
from kde_core.bandwidth.clumps import without_clumps
from kde_core.checks import as_fraction
from kde_core.curves.distribution import Cumulative
from kde_core.errors import InputError
from kde_core.estimators.estimate import Fit
from kde_core.evidence.modes import MOST_MODES, Modes, find_modes
from kde_core.notes import Note
from kde_core.numerics.sample import Sample
from kde_core.objects.frames import frame_of_rows
from kde_core.observations.dataset import Dataset

if TYPE_CHECKING:
    from pandas import DataFrame

PROMINENCE = 0.01
"""By default, a maximum must rise by this share of its height."""
Change = Callable[[Floats], Floats]
Maxima = Floats
"""A row for each local maximum, from left to right, with the first four fields of a ``Peak``."""


@dataclass(frozen=True)
class Peak:
    """A local maximum.

    Attributes:
        position: Where it is, in the data's unit.
        height: The curve's value there.
        prominence: How far it rises above the highest valley that leads to a taller peak.
        share: The share of all data between the valleys that part it from the peaks listed beside it.
        p_value: The evidence that it is a peak of its own. None if it is the only one, or nothing supports it.
        interval: The confidence interval for its position; None if there was no test. On a circle it runs on through
            the turn's end if its first limit is the greater.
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

    def to_frame(self) -> "DataFrame":
        """The peaks as a pandas data frame.

        >>> import kde_core as kc
        >>> list(kc.density([0, 1, 3]).peaks().to_frame())
        ['position', 'height', 'prominence', 'share', 'p_value', 'interval']
        """
        return frame_of_rows([own.name for own in fields(Peak)], map(astuple, self))

    def __repr__(self) -> str:
        return super().__repr__() + "".join(f"\n  Note: {note}" for note in self.notes)


def maxima_of(fit: Fit, least: float) -> Maxima:
    """The local maxima of an estimate that rise above their valleys by this share of their height."""
    if least not in fit.maxima:
        fit.maxima[least] = _maxima(fit, least)
        fit.maxima[least].flags.writeable = False
    return fit.maxima[least]


def _maxima(fit: Fit, least: float) -> Maxima:
    estimate, axis, data = fit.estimate, fit.dataset.axis, fit.dataset.observations
    if data is None:
        return np.empty((0, 4))
    if (step := without_clumps(data).ties.step) and estimate.bandwidth.min() > 0.49 * step:
        # The ripple that rounding leaves is no peak.
        least = max(least, 4.4 * math.exp(-2 * min(math.pi * estimate.bandwidth.min() / step, 10) ** 2))
    x, y = estimate.x, estimate.y
    if axis.period:  # One turn from the lowest point, where no peak is cut in two.
        lowest = int(y[:-1].argmin())
        x, y = np.append(x[lowest:], x[1 : lowest + 1] + data.boundary.length), np.append(y[lowest:], y[1 : lowest + 1])
    positions, heights, rises, valleys = find_peaks(x, y, lambda at: estimate.evaluate(axis.wrap(at)), least)
    shares = np.diff(Cumulative.of(x, y, np.empty(0), np.empty(0)).below[valleys])[: rises.size] * fit.scale / data.area
    rows = np.column_stack((fit.dataset.in_unit(positions), heights * fit.scale, rises * fit.scale, shares))
    return rows[rows[:, 0].argsort()]


def peaks_among(maxima: Maxima, dataset: Dataset, level: float | None, *, levels: bool = False) -> Peaks:
    """The local maxima that the data support at a confidence level; with None, all. ``levels`` are those of a scale."""
    if level is not None and (level := as_fraction(level, "level")) < 0.5:
        # So low a level is most likely a prominence in the wrong place.
        raise InputError(f"The level must be 0.5 or more, not {level:g}. For a least height, give prominence=.")
    axis, data = dataset.axis, dataset.observations
    if level is None or data is None:
        return _dated(Peaks(map(Peak, *maxima.T.tolist())), axis)
    there, back = _ranking(data.levels) if levels and data.levels else (axis.to_analysis, dataset.in_unit)
    return _dated(_supported(maxima, find_modes(data, level, levels=levels), there, back), axis)


def _ranking(levels: Sample) -> tuple[Change, Change]:
    """The ways from the levels of a scale to their ranks, among which its modes are found, and back."""
    values, count = levels.values, levels.values.size

    def at_rank(ranks: Floats) -> Floats:
        if levels.boundary.periodic:
            ranks = (ranks + 0.5) % count - 0.5
        return np.interp(ranks, np.arange(count), values)

    return lambda at: values.searchsorted(at).astype(np.float64), at_rank


def _supported(maxima: Maxima, modes: Modes, on_axis: Change, in_unit: Change) -> Peaks:
    """Of a curve's local maxima, the highest within each mode. The changes lead to the modes' axis and back."""
    if not modes.found:
        text = f"Peaks were not tested, since {modes.refusal}."
        return Peaks([_top(maxima)] if maxima.size else [], None, [Note("untested", text)])
    places = np.searchsorted([mode.end for mode in modes.found], modes.on_line(on_axis(maxima[:, 0])))
    tops = {place: _top(maxima[places == place]) for place in dict.fromkeys(places.tolist())}
    evidence, peaks = [mode.p_value for mode in modes.found], []
    for place, top in tops.items():
        mode, (position,) = modes.found[place], modes.on_line(on_axis(np.array([top.position])))
        low, high = in_unit(np.array([mode.low, mode.high])).tolist()
        interval = top.position if position <= mode.low else low, top.position if position >= mode.high else high
        # A peak stands on its own if a valley parts it from every higher one.
        higher = [sorted((place, other)) for other, rival in tops.items() if rival.height > top.height]
        p_value = max((min(evidence[first:last]) for first, last in higher), default=min(evidence))
        peaks.append(replace(top, p_value=p_value if len(tops) > 1 else None, interval=interval))
    text = f"The test stops at {MOST_MODES} peaks, so there may be more."
    notes = [Note("untested", text)] if len(modes.found) == MOST_MODES else []
    return Peaks(sorted(peaks, key=lambda peak: peak.position), modes.p_value, notes)


def _dated(peaks: Peaks, axis: DataAxis) -> Peaks:
    """The peaks with dates for positions, if the values were dates."""
    if not axis.dated:
        return peaks
    changed = (
        replace(peak, position=axis.dates(peak.position), interval=peak.interval and (*axis.dates(peak.interval),))
        for peak in peaks
    )
    return Peaks(changed, peaks.p_value, peaks.notes)


def _top(maxima: Maxima) -> Peak:
    """The highest, with the share of them all."""
    position, height, prominence, _ = maxima[maxima[:, 1].argmax()].tolist()
    return Peak(position, height, prominence, float(maxima[:, 3].sum()))


def find_peaks(
    x: Floats, y: Floats, evaluate: Callable[[Floats], Floats], least: float
) -> tuple[Floats, Floats, Floats, Indices]:
    """Positions, heights and prominences of peaks that rise by ``least`` of their height, and the valleys between."""
    # Numerical ripple on a level stretch is no peak.
    levels = y * (1e9 / y.max())
    np.rint(levels, out=levels)
    rises = np.concatenate(([True], levels[1:] > levels[:-1], [False]))
    changes = np.flatnonzero(rises | np.concatenate(([True], levels[1:] < levels[:-1], [True])))
    rises = rises[changes]
    tops = np.flatnonzero(rises[:-1] & ~rises[1:])
    firsts, lasts = changes[tops], changes[tops + 1] - 1
    valleys = np.minimum.reduceat(y, np.concatenate(([0], firsts)))
    left = _bases(y[firsts].tolist(), valleys[:-1].tolist(), strict=False)
    right = _bases(y[firsts][::-1].tolist(), valleys[:0:-1].tolist(), strict=True)[::-1]
    # Only a valley that leads to a taller peak counts: not the dip towards a bound.
    tallest = int(y[firsts].argmax())
    before, after = np.maximum.accumulate(y[firsts]), np.maximum.accumulate(y[firsts][::-1])[::-1]
    led_left = np.concatenate(([False], before[:-1] >= y[firsts][1:]))
    bases = np.maximum(left * led_left, right * (after > y[firsts]))
    bases[tallest] = y.min()
    real = (y[firsts] - bases > max(least, 1e-4) * y[firsts]) & (y[firsts] > 1e-5 * y.max())
    firsts, lasts, bases = firsts[real], lasts[real], bases[real]
    positions = (x[firsts] + x[lasts]) / 2
    span = np.maximum(x[np.minimum(lasts + 1, x.size - 1)] - positions, positions - x[np.maximum(firsts - 1, 0)])
    span = np.where(lasts - firsts > 1, 0.0, span)
    heights, each = evaluate(positions), np.arange(positions.size)
    for halving in range(1, 9):
        tried = (positions[:, None] + span[:, None] * np.array([0, -1, 1]) / 2**halving).clip(x[0], x[-1])
        found = np.column_stack((heights, evaluate(tried[:, 1:].ravel()).reshape(-1, 2)))
        best = found.argmax(axis=1)
        positions, heights = tried[each, best], found[each, best]
    between = [first + y[first:second].argmin() for first, second in pairwise(firsts.tolist())]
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

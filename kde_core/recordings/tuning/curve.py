"""Tuning curves and place fields: the firing rate against a sampled covariate."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, Frozen, Indices
from kde_core.bandwidth.selection import Selection
from kde_core.checks import as_floats, as_fraction, as_positive
from kde_core.curves.bands import Band, poisson_limits
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.methods import TYPED
from kde_core.estimators.multivariate import method_among
from kde_core.joint.points import as_queries
from kde_core.notes import Note, left_out, missing_notes, on_paper
from kde_core.numerics.grids import sum_by
from kde_core.objects.frames import data_frame
from kde_core.recordings.coverage import disjoint
from kde_core.recordings.tuning.information import BINS, SHIFTS, information, least_shift, shift_p_value
from kde_core.recordings.tuning.occupancy import BRIEFEST_VISIT, FOOTPRINT, STRETCHES, GridKernels, Occupancy, occupancy
from kde_core.recordings.tuning.width import by_stretches, choose_widths
from kde_core.references import SKAGGS_1993, SOFTWARE
from kde_core.units import recorded_stretches, timed
from kde_core.wording import count_of, listing, number

if TYPE_CHECKING:
    from pandas import DataFrame

LEAST_SECONDS = 0.3
"""With less time under the kernel, one stray spike would read as more than 3 a second."""
_OTHER_CLOCK = 300  # Under the 1,000 between seconds and milliseconds, and over any likely excess of untracked time.
_TWICED = 4 - 4 * math.sqrt(2 / 3) + math.sqrt(1 / 2)  # The variance under the kernel 2 K - K * K, over that under K.
_STUDENT = 2.5  # At 95%, (t / z)^2 is about 1 + (z^2 + 1) / 2 over the degrees of freedom: 2.4, rounded up.
# These are set by judgement, and trade the band's width against its coverage, which `bench tuning` measures.
_BAND_WIDTH = 0.75  # Of the curve's: with few bursts to go by, the chosen width is often too wide for the peak.
_WIDEST_BAND = 0.1  # Of the range. A wider kernel flattens weak tuning, which the band must still hold.
_PRIOR_STRETCHES = 10  # The weight of the overall dispersion beside the local one.

_MOMENTS = 10 * STRETCHES  # Each is under a second in a recording of ten minutes, and so longer than a burst.
_FALSE_PEAKS = 0.05  # The risk that a flat curve is said to peak.
_PLACE = math.sqrt(2 * math.pi)  # In bandwidths: the kernel's area over its height.


class _Moments(NamedTuple):
    """For each visit, the short stretch of time in which it begins, and the seconds for which it was tracked."""

    of_visit: Indices
    seconds: Floats

    @staticmethod
    def of(where: Occupancy) -> "_Moments":
        borders = np.linspace(where.edges[0], where.edges[-1], _MOMENTS + 1)[1:-1]
        return _Moments(borders.searchsorted(where.edges[:-1]), np.diff(where.edges) * (where.cells >= 0))


class TuningPeak(NamedTuple):
    """The highest rate, and where it is: a number, or on a map a pair."""

    position: float | tuple[float, ...]
    rate: float


@dataclass(frozen=True, eq=False, repr=False)
class TuningCurve(Frozen, Shown):
    """Events per second at each value of a covariate; NaN where it was too briefly.

    Attributes:
        bandwidth: The kernel's standard deviation in the covariate's unit, on a map one for each axis; 0 for levels.
        selection: The widths tried along the first axis, with their cost; None if there was no search.
        occupancy: The covariate as it was prepared. ``tuning`` takes it for the next unit.
        visits: The occupancy's visit during which each spike fell.
        notes: Everything that was decided for you.
    """

    bandwidth: float | tuple[float, ...]
    selection: Selection | None
    occupancy: Occupancy
    visits: Indices
    notes: tuple[Note, ...]

    @property
    def n(self) -> int:
        """The number of spikes in the tracked time."""
        return self.visits.size

    @property
    def mean_rate(self) -> float:
        """Those spikes over that time."""
        return self.n / float(self.occupancy.seconds.sum())

    @property
    def axes(self) -> tuple[Floats, ...]:
        """Ascending positions along each axis. An angle's run through one whole turn, both ends included."""
        return tuple(axis.shown for axis in self.occupancy.axes)

    @property
    def x(self) -> Floats:
        """The positions along the first axis."""
        return self.axes[0]

    @property
    def y(self) -> Floats:
        """As in a plot: the rate at ``x``, or on a map the positions along the second axis."""
        return self.rate if len(self.axes) == 1 else self.axes[1]

    @cached_property
    def rate(self) -> Floats:
        """The rate at ``x``; on a map ``rate[i, j]`` at ``(x[i], y[j])``."""
        return self._shown(self._rate)

    @cached_property
    def seconds(self) -> Floats:
        """The time spent near each position, weighted by the kernel at height 1; in the shape of ``rate``."""
        return self._shown(self._sums[1])

    @cached_property
    def peak(self) -> TuningPeak:
        """The highest rate at a place where the covariate was; its position is NaN if there are no spikes."""
        heights = np.nan_to_num(self._rate) * (self.occupancy.seconds > 0)
        cell = np.unravel_index(heights.argmax(), heights.shape)
        position = []
        for axis, index in zip(self.occupancy.axes, cell, strict=True):
            at, start = float(axis.nodes[index]) if heights.any() else math.nan, float(axis.shown[0])
            position.append(start + (at - start) % axis.period if axis.period and axis.step else at)
        return TuningPeak(position[0] if len(position) == 1 else tuple(position), float(heights[cell]))

    @cached_property
    def flat(self) -> bool:
        """Whether the rate stays within noise of its mean everywhere, so that its ``peak`` means nothing.

        The noise is that of Poisson spikes, raised by the scatter that bursts add in time.
        """
        # The root of a count has a variance of 1/4, and each smoothed axis divides it by the root of 2.
        seconds = self._sums[1] * math.sqrt(2) ** np.count_nonzero(self.bandwidth) / self._dispersion()
        deviates = 2 * np.abs(np.sqrt(self._rate) - math.sqrt(self.mean_rate)) * np.sqrt(seconds)
        # Each place gives noise a chance of about exp(-z^2 / 2) to stand z standard errors out.
        cells, widths = np.array(self.occupancy.shape), self._widths[0]
        places = np.prod(1 + cells / np.maximum(_PLACE * widths, 1))
        return not (deviates**2 > 2 * math.log(places / _FALSE_PEAKS)).any()

    @cached_property
    def information(self) -> float:
        """What a spike tells about the covariate, in bits: Skaggs's measure of ``rate``. NaN without spikes."""
        return information(self._rate, self.occupancy.seconds)

    @cached_property
    def p_value(self) -> float:
        """The chance that the spikes would tell as much if they were shifted in time; NaN with under ten."""
        return shift_p_value(self.occupancy, self.visits)

    def _dispersion(self) -> float:
        """The variance of the counts in short times about the curve's prediction, over that of Poisson counts."""
        where = self.occupancy
        if "moments" not in where.memo:
            where.memo["moments"] = _Moments.of(where)
        moments: _Moments = where.memo["moments"]
        expected = np.nan_to_num(self._rate, nan=self.mean_rate).take(where.cells) * moments.seconds
        counts = sum_by(moments.of_visit[self.visits], None, _MOMENTS)
        residuals = counts - sum_by(moments.of_visit, expected, _MOMENTS)
        return max(float(residuals @ residuals) / max(self.n, 1), 1.0)

    def evaluate(self, at: Any) -> Floats:
        """The rate at any positions, in their shape; on a map at (m, 2) positions or at one, as (m,).

        >>> times = np.arange(0, 100, 0.02)
        >>> tuning(times[::10], times, np.sin(times)).evaluate([0, 7]).round()
        array([ 5., nan])
        """
        if len(self.axes) == 1:
            return self.occupancy.interpolate(self._rate, as_floats(at, "the positions")[None])[()]
        return self.occupancy.interpolate(self._rate, as_queries(at, self.occupancy.names or ("0", "1")))

    def band(self, level: float = 0.95) -> Band:
        """Pointwise limits for the true rate, aligned with ``x``. They allow for the kernel's bias, and for bursts.

        >>> times = np.arange(0, 100, 0.02)
        >>> band = tuning(times[::10], times, np.sin(times)).band(0.95)
        >>> bool((band.low < 5).all() and (band.high > 5).all())
        True
        """
        level = as_fraction(level, "level")
        if len(self.axes) != 1:
            raise InputError("A map has no band. Take the tuning to one of its two columns.")
        low, high = poisson_limits(*self._debiased(), level)
        low, high = self._shown(np.minimum(low, self._rate)), self._shown(np.maximum(high, self._rate))
        text = f"The band is pointwise: at each position it aims at {100 * level:g}%, not at all positions at once."
        paper = (
            f"The pointwise {100 * level:g}% band surrounds a bias-corrected estimate, with the Poisson variance "
            f"raised to the scatter across {STRETCHES} stretches of time."
        )
        return Band(low, high, level, "debiased", simultaneous=False, notes=(Note("band", text, paper=paper),))

    def to_frame(self) -> "DataFrame":
        """Each position with its rate and the seconds spent near it, as a data frame.

        >>> tuning([0.2, 4.1, 4.6], range(6), [0, 0, 0, 1, 1, 1]).to_frame()
             x  rate  seconds
        0  0.0   0.4      2.5
        1  1.0   0.8      2.5
        """
        columns = [*np.meshgrid(*self.axes, indexing="ij"), self.rate, self.seconds]
        header = (*(self.occupancy.names or "xy"[: len(self.axes)]), "rate", "seconds")
        return data_frame(header, [column.ravel() for column in columns])

    @property
    def methods(self) -> str:
        """How the rate was estimated, in sentences for a paper."""
        axes, seconds = self.occupancy.axes, number(self.occupancy.seconds.sum())
        against = listing(self.occupancy.names) or "the covariate"
        start = f"The firing rate against {against} ({count_of(self.n, 'spike')} in {seconds} s) was estimated with"
        if not axes[0].step:
            how = f"{start} {SOFTWARE} as the number of spikes at each level over the time spent at it."
            return " ".join([how, *on_paper(self.notes), self._method_of_test])
        turns = listing([number(axis.period) for axis in axes if axis.period])
        widths = listing(list(dict.fromkeys(map(number, np.atleast_1d(self.bandwidth)))))
        method = by_stretches(len(axes)) if self.selection else TYPED
        sentences = [
            f"{start} {SOFTWARE} as the ratio of Gaussian kernel sums over the spikes and over the time spent"
            f"{turns and f', wrapped with period {turns}'}.",
            *([f"Their common standard deviation, {widths}, {method.sentence}."] if self.n else []),
            *on_paper(self.notes),
        ]
        if np.isnan(self._rate).any():
            sentences.append(
                f"No rate is given where the kernel held under {LEAST_SECONDS} s, or one of {FOOTPRINT:.0%} of the "
                f"range under {BRIEFEST_VISIT} s (or under a tenth of their mean over time, if that was less)."
            )
        return " ".join([*sentences, self._method_of_test])

    @property
    def _method_of_test(self) -> str:
        axes = self.occupancy.axes
        bins = " \N{MULTIPLICATION SIGN} ".join([str(BINS[len(axes)])] * len(axes))
        scales = f" in {bins} bins and at two coarser scales" if axes[0].step else ""
        return (
            f"Information per spike ({SKAGGS_1993.cited}) was that of these rates. It was tested{scales} against up to "
            f"{SHIFTS:,} circular shifts of the spike train by at least {number(least_shift(self.occupancy), 2)} s, "
            "with an exponential tail beyond their range."
        )

    @property
    def _widths(self) -> Floats:
        """The kernel's widths in cells, as one row."""
        return np.asarray(np.atleast_2d(self.bandwidth) / [axis.step or 1 for axis in self.occupancy.axes])

    @cached_property
    def _sums(self) -> Floats:
        grids = np.stack((self.occupancy.tally(self.visits)[0], self.occupancy.seconds))
        return np.asarray(GridKernels(self.occupancy.axes, self.occupancy.shape, self._widths).sums(grids)[0])

    @cached_property
    def _rate(self) -> Floats:
        """The rate at the grid's nodes. The transform leaves dust where no spike is near."""
        spikes, seconds = self._sums
        known = self.occupancy.visited & self.occupancy.enough(seconds, LEAST_SECONDS)
        return np.asarray(spikes * (spikes > 1e-9) / np.where(known, seconds, np.nan))

    def _shown(self, grid: Floats) -> Floats:
        if any(axis.period for axis in self.occupancy.axes):
            grid = self.occupancy.interpolate(grid, np.array(np.meshgrid(*self.axes, indexing="ij")))
        grid.flags.writeable = False
        return grid

    def _debiased(self) -> tuple[Floats, Floats]:
        """The rate with its smoothed residuals added back, and its variance over itself."""
        where, each = self.occupancy, np.arange(STRETCHES)
        width = np.minimum(_BAND_WIDTH * self._widths, _WIDEST_BAND * where.shape[0])
        kernel, squared, pool = (GridKernels(where.axes, where.shape, width * by) for by in (1, 0.5**0.5, 2))
        counts = where.tally(self.visits, each)
        spikes, seconds = kernel.sums(counts)[0], kernel.sums(where.tally(groups=each))[0]
        near = np.maximum(seconds.sum(axis=0), 1e-9 * seconds.max())
        rate = spikes.sum(axis=0) / near
        centre = rate + kernel.sums(counts.sum(axis=0, keepdims=True) - rate * where.seconds, signed=True)[0, 0] / near
        factor = squared.sums(where.seconds[None])[0, 0] / near**2
        # The scatter of the stretches about the rate, over that of Poisson spikes; each has drawn the rate to itself.
        spread = 1 - ((seconds / near) ** 2).sum(axis=0)
        scatter = ((spikes - rate * seconds) ** 2).sum(axis=0)
        expected = squared.sums(counts.sum(axis=0, keepdims=True))[0, 0] * spread.clip(0)
        overall = (scatter.sum() + 1e-6) / (expected.sum() + 1e-6)
        # Where few stretches hold the spikes, the local ratio is noisy: it leans on the overall one.
        witnesses = spikes.sum(axis=0) ** 2 / ((spikes**2).sum(axis=0) + 1e-12)
        scatter, expected = pool.sums(np.stack((scatter, expected)))[0] + 1e-6
        ratio = (witnesses * scatter / expected + _PRIOR_STRETCHES * overall) / (witnesses + _PRIOR_STRETCHES)
        student = 1 + _STUDENT / (witnesses + _PRIOR_STRETCHES)
        return centre.clip(0), factor * np.maximum(ratio * student, 1) * (_TWICED if where.axes[0].step else 1)

    def __repr__(self) -> str:
        widths, at = (", ".join(map(number, np.atleast_1d(each))) for each in (self.bandwidth, self.peak.position))
        peak = f", peak={number(self.peak.rate, 3)}/s at {at}" if at.strip(", ") else ""
        return self._with_notes(f"TuningCurve(n={self.n:,}, bandwidth={widths}{peak})")


def tuning(
    spikes: Any,
    times: Any,
    covariate: Any = None,
    *,
    period: Any = None,
    min_speed: float | None = None,
    bandwidth: Any = "auto",
    observed: Any = None,
) -> TuningCurve:
    """Estimate the firing rate against a position, a direction or any other sampled covariate.

    The rate is the kernel sum over the spikes divided by that over the time spent, at one width for both.

    Args:
        spikes: One unit's spike times, in seconds unless they carry a unit, as those of Neo and pynapple do.
        times: When the covariate was sampled, on the same clock. Or, in place of both, a recording's covariate, a
            signal of Neo or pynapple, or the ``occupancy`` of another unit's result, which saves preparing it again.
        covariate: Its values, (n,), or (n, 2) for a map. NaN marks lost tracking.
        period: One turn of an angle, such as 360. For a map it may be a pair, such as ``(None, 360)``.
        min_speed: Time in which the covariate moves more slowly, in its unit per second, is left out.
        bandwidth: "auto" takes the width that best predicts stretches of time that are left out. Or the kernel's
            standard deviation in the covariate's unit; for a map, one or a pair.
        observed: The (start, end) of the stretches in which the unit was recorded; other time does not count as
            silence. By default those that a train of Neo or pynapple states, or else all the tracked time.

    >>> times = np.arange(0, 600, 0.02)
    >>> heading = 50 * times % 360
    >>> rate = 20 * np.exp(4 * np.cos(np.radians(heading - 90)) - 4)
    >>> spikes = times[np.random.default_rng(0).random(times.size) < 0.02 * rate]
    >>> curve = tuning(spikes, times, heading, period=360)
    >>> round(curve.peak.position, -1), round(curve.peak.rate, -1)
    (90.0, 20.0)
    """
    whole = prepared(times, covariate, period, min_speed)
    given = timed(spikes, "the spike times")[0]
    events = given[~np.isnan(given)]
    _check_clock(events, float(whole.edges[0]), float(whole.edges[-1]))
    observed = recorded_stretches(spikes) if observed is None else observed
    where = whole if observed is None else whole.during(disjoint(observed))
    visits = where.visits(events)
    notes = [*where.notes, *missing_notes(given.size - events.size)]
    if (unseen := whole.seconds.sum() - where.seconds.sum()) > BRIEFEST_VISIT:
        notes.append(left_out("exposure", f"{number(unseen)} s of tracking in which the unit was not recorded"))
    if outside := events.size - visits.size:
        what = f"{count_of(outside, 'spike')} of {events.size:,} outside the tracked time"
        notes.append(left_out("left-out", what))
    widths, selection = _kernel_widths(where, visits, bandwidth)
    if not where.axes[0].step:
        text = f"The covariate has {count_of(where.shape[0], 'level')}, so each has its own rate, with no smoothing."
        notes.append(Note("shares", text))
    if selection and selection.value == selection.candidates[0]:
        text = "The width is the narrowest that the grid resolves, so finer detail may be lost."
        notes.append(Note("bandwidth", text, paper="That was the narrowest width tried."))
    if not visits.size:
        notes.append(Note("few", "There are no spikes in the tracked time, so the rate is 0."))
    width = float(widths[0]) if len(widths) == 1 else tuple(widths.tolist())
    return TuningCurve(width, selection, where, visits, tuple(notes))


def prepared(times: Any, covariate: Any, period: Any, min_speed: float | None) -> Occupancy:
    """The occupancy of all the tracked time, which may be given as ``times``."""
    if not isinstance(times, Occupancy):
        return occupancy(times, covariate, period=period, min_speed=min_speed)
    if not (covariate is None and period is None and min_speed is None):
        raise InputError("An Occupancy holds its covariate, its period and its least speed. Give none of them again.")
    return times.whole or times


def _kernel_widths(where: Occupancy, visits: Indices, bandwidth: Any) -> tuple[Floats, Selection | None]:
    """The width along each axis, and any search for it. Levels get 0, and a unit without spikes the whole range."""
    count = len(where.axes)
    method = method_among({"auto": by_stretches(count)}, bandwidth)
    typed = _typed_widths(bandwidth, count) if method is TYPED else None
    if not where.axes[0].step:
        return np.zeros(1), None
    if typed is None and visits.size:
        return choose_widths(where, visits)
    if typed is None:
        return np.full(count, max(axis.step * axis.nodes.size for axis in where.axes)), None
    if (typed < [axis.step for axis in where.axes]).any():
        least = listing([number(1.001 * axis.step) for axis in where.axes])
        raise InputError(f"The bandwidth is under the grid's step. Give at least {least}, or a part of the range.")
    return typed, None


def _typed_widths(bandwidth: Any, count: int) -> Floats:
    several = isinstance(bandwidth, list | tuple) or np.ndim(bandwidth)
    widths = [as_positive(width, "bandwidth") for width in (bandwidth if several else [bandwidth])]
    if len(widths) not in (1, count):
        raise InputError(f"There are {len(widths)} bandwidths for {count_of(count, 'column')}. Give one for each.")
    return np.resize(widths, count)


def _check_clock(spikes: Floats, start: float, end: float) -> None:
    """Refuse spikes that all miss the tracked time, or that run on another scale. A handful proves neither."""
    if np.isinf(spikes).any():
        raise InputError("Some spike times are infinite. Remove them.")
    if spikes.size < 5:
        return
    first, last, length = float(spikes.min()), float(spikes.max()), end - start
    stretched = last - end > _OTHER_CLOCK * length and first > start - length
    squeezed = last - start < length / _OTHER_CLOCK and (spikes.size >= 20 or last < start)
    if first > end or last < start or stretched or squeezed:
        raise InputError(
            f"The spikes run from {number(first)} to {number(last)} but the covariate from {number(start)} to "
            f"{number(end)}, so they seem to be on another clock. Give both in seconds from the same moment."
        )

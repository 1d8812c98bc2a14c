"""A density or a rate, and everything that can be read from it."""

import cmath
import math
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.axis import DataAxis
from kde_core.bandwidth.selection import Selection
from kde_core.checks import as_bounds, as_floats, as_fraction, as_generator, as_number, as_whole
from kde_core.curves.advice import bound_advice, first_view, shape_notes
from kde_core.curves.bands import Band, confidence_band
from kde_core.curves.cumulative import BeyondLimit, Cumulative, Distribution
from kde_core.curves.peaks import PROMINENCE, Maxima, Peaks, as_peak_level, dated, listed, maxima_of, supported
from kde_core.curves.shares import SCALE, NoDensity, Share, modes, shares_of
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.estimate import Estimate, Fit
from kde_core.estimators.fixed import fixed_estimate, log_heights
from kde_core.estimators.methods import Bandwidth, smoother
from kde_core.evidence.modes import find_modes
from kde_core.frames import data_frame, frame_of_rows
from kde_core.notes import Note
from kde_core.numerics.boundary import FLAT, Boundary
from kde_core.numerics.kernels import GAUSSIAN, Kernel
from kde_core.numerics.sample import Sample
from kde_core.observations.censoring import CensoredShare, drawn_range
from kde_core.observations.dataset import NO_EVENTS, Dataset
from kde_core.observations.prepare import Observations
from kde_core.observations.resolutions import Resolutions
from kde_core.observations.treatment import PointMass

if TYPE_CHECKING:
    from pandas import DataFrame

    from kde_core.evidence.response import Response


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Frozen, Shown):
    """A kernel estimate of a density (area 1 with its point masses) or of a rate (events per unit time and trial).

    Attributes:
        x: Ascending positions in the data's unit, fine enough to draw and integrate; not evenly spaced across gaps.
        y: The estimate at ``x``. On a log axis it is the density per decade.
        bandwidth: The kernel's standard deviation at ``x``; in decades on a log axis.
        selection: How the bandwidth was chosen; None if it was typed.
        n: The number of observations or events used.
        trials: The number of trials, empty ones included; None for a density.
        bounds: The bounds or the window; None on an open side.
        point_masses: Values so frequent that they are kept apart from the curve; for a ``Scale``, every level.
        view: The range that shows the bulk of the data.
        values: The observations or events used, for a rug.
        notes: Everything that was decided for you.
    """

    x: Floats
    y: Floats
    bandwidth: Floats
    selection: Selection | None
    n: int
    trials: int | None
    kernel: str
    bounds: tuple[float | None, float | None]
    point_masses: tuple[PointMass, ...]
    view: tuple[float, float]
    values: Floats
    notes: tuple[Note, ...]
    fit: Fit

    @property
    def width(self) -> float:
        """The bandwidth as one number, however it was set; the median over the data if it varies, and 0 for a scale."""
        return float(self.selection.value if self.selection and self.bandwidth[0] else self.bandwidth[0])

    @property
    def axis(self) -> DataAxis:
        """The name, the unit and the kind of the values."""
        return self.fit.dataset.axis

    @property
    def log(self) -> bool:
        """Whether the estimate was made on a log axis."""
        return self.axis.log

    @property
    def period(self) -> float | None:
        """The length of one turn of periodic data, which ``bounds`` then span."""
        return self.axis.period

    @property
    def censored(self) -> tuple[CensoredShare, ...]:
        """The shares beyond the detection limits, and that of zeros on a log axis. With them the area is 1."""
        return self.fit.dataset.censored

    @property
    def circular_mean(self) -> float:
        """The direction of the data's mean on the circle. It says little if ``resultant_length`` is near 0."""
        angle = cmath.phase(self._resultant)
        return float(self.fit.dataset.in_unit(np.array(angle / math.tau * self.fit.dataset.boundary.length)))

    @property
    def resultant_length(self) -> float:
        """How closely periodic data gather around their mean: from 0, if not at all, to 1."""
        return abs(self._resultant)

    @cached_property
    def has_quantiles(self) -> bool:
        """Whether there is a first value: on a circle, only if the data leave half of it empty."""
        if not (self.period and (data := self.fit.dataset.observations)):
            return bool(self.n)
        values = np.sort(np.append(data.drawn.coarse.values, [mass.value for mass in self.point_masses]))
        return bool(np.diff(values, append=values[0] + self.period).max() > self.period / 2)

    @cached_property
    def _resultant(self) -> complex:
        if not (self.period and (data := self.fit.dataset.observations)):
            raise InputError("Only periodic data have a circular mean. Give density their period.")
        angles = data.values * (math.tau / self.period)
        return complex(*(np.average(wave(angles), weights=data.weights) for wave in (np.cos, np.sin)))

    def with_bandwidth(self, bandwidth: Bandwidth) -> "Curve":
        """The same data under another bandwidth or selector, without preparing them again.

        >>> import kde_core as kc
        >>> kc.density([0, 1, 3]).with_bandwidth(0.5).width
        0.5
        """
        return fit_curve(self.fit.dataset, bandwidth, self.kernel)

    def evaluate(self, at: Any) -> Floats:
        """The estimate at any positions, in their shape; it equals the kernel sum to 1e-3 of the peak or better.

        >>> import kde_core as kc
        >>> kc.density([0, 1, 3], bandwidth=1).evaluate([0, 2]).round(2).tolist()
        [0.22, 0.18]
        """
        return self._at(at, lambda positions: self.fit.estimate.evaluate(positions) * self.fit.scale, 0.0)

    def log_evaluate(self, at: Any) -> Floats:
        """The logarithm of the estimate. Under the Gaussian kernel it is finite however far from the data.

        It is minus infinity outside the bounds, and past the reach of any other kernel.

        >>> import kde_core as kc
        >>> round(float(kc.density([0, 1, 3], bandwidth=1).log_evaluate(103)))
        -5002
        """
        return self._at(at, partial(log_heights, self.fit), -math.inf)

    def _at(self, at: Any, function: Callable[[Floats], Floats], outside: float) -> Floats:
        positions = self._on_axis(at)
        flat, finite = positions.reshape(-1), np.isfinite(positions.reshape(-1))
        heights = np.where(np.isnan(flat), np.nan, outside)
        heights[finite] = function(flat[finite])
        return heights.reshape(positions.shape)[()]

    def to_frame(self) -> "DataFrame":
        """The curve as a pandas data frame, with its bandwidth at each point.

        >>> import kde_core as kc
        >>> list(kc.density([0, 1, 3]).to_frame())
        ['x', 'density', 'bandwidth']
        """
        header = self.axis.name or "x", "density" if self.trials is None else "rate", "bandwidth"
        return data_frame(header, (self.axis.dates(self.x), self.y, self.bandwidth))

    def band(
        self,
        level: float = 0.95,
        simultaneous: bool = False,
        *,
        method: str = "debiased",
        resamples: int = 1000,
        rng: Any = 0,
    ) -> Band:
        """Limits, aligned with ``x``, that hold the true curve at each position; or at all at once if ``simultaneous``.

        "debiased" aims to cover the true curve. "bootstrap" gives the percentiles of ``resamples`` estimates at the
        same bandwidth, seeded by ``rng``; it shows the estimate's noise, but not its bias. A simultaneous band is
        always debiased, and "bootstrap" then widens it if the resamples ask for more.

        >>> import kde_core as kc
        >>> band = (curve := kc.density(np.linspace(0, 1, 50) ** 2)).band(0.95)
        >>> bool((band.low <= curve.y).all() and (curve.y <= band.high).all())
        True
        """
        return confidence_band(self.fit, level, simultaneous, method, resamples, rng)

    def peaks(self, level: float | None = 0.95, *, prominence: float = PROMINENCE) -> Peaks:
        """The highest peak and those that the data support at this level; with None, every local maximum.

        Most bumps of an optimal curve are noise. The test asks the data themselves, so a narrow bandwidth adds no
        peak, though a wide one can hide one. A maximum must rise above its valleys by ``prominence`` of its height.

        >>> import kde_core as kc
        >>> curve = kc.density(np.random.default_rng(1).normal([0, 6], 1, (200, 2)).ravel(), bandwidth=0.1)
        >>> len(curve.peaks(None)) > 10, [round(peak.position / 6) * 6 for peak in curve.peaks()]
        (True, [0, 6])
        """
        level, data = None if level is None else as_peak_level(level), self.fit.dataset.observations
        maxima = self.maxima(as_number(prominence, "prominence"))
        peaks = listed(maxima) if level is None or data is None else self._supported(maxima, data, level)
        return dated(peaks, self.axis)

    def _supported(self, maxima: Maxima, data: Observations, level: float) -> Peaks:
        return supported(maxima, find_modes(data, level), self.axis.to_analysis, self.fit.dataset.in_unit)

    def maxima(self, least: float = PROMINENCE) -> Maxima:
        """Every local maximum as a row of position, height, prominence and share: ``peaks(None)`` as an array.

        >>> import kde_core as kc
        >>> kc.density([0, 10], bandwidth=1).maxima()[:, 3].round(2).tolist()
        [0.5, 0.5]
        """
        return maxima_of(self.fit, least)

    def response(self, onset: float = 0, level: float = 0.95, rng: Any = 0) -> "Response":
        """Test whether a rate responds after ``onset``, and find its latency, peak, baseline and stretches.

        Only the peak depends on the bandwidth. ``rng`` seeds what little is drawn at random.

        >>> import kde_core as kc
        >>> rng = np.random.default_rng(1)
        >>> trials = [np.append(rng.uniform(-0.5, 1, 6), rng.uniform(0.05, 0.15, 4)) for _ in range(40)]
        >>> response = kc.rate(trials, window=(-0.5, 1)).response()
        >>> response.p_value < 0.001, round(response.latency, 2)
        (True, 0.05)
        """
        from kde_core.evidence.response import respond

        return respond(self.fit, onset, level, rng)

    def cdf(self, at: Any) -> Floats:
        """The share of the data at or below each position, point masses included; for a rate, the share of events.

        On a circle it counts from the start of the turn. Past a detection limit it is not known, and NaN.

        >>> import kde_core as kc
        >>> round(float(kc.density([-1, 1]).cdf(0)), 2)
        0.5
        """
        return self._distribution.below(self._numbers(at))[()]

    def quantile(self, p: Any) -> Any:
        """The position at or below which each share ``p`` lies. One past a detection limit is infinite.

        >>> import kde_core as kc
        >>> curve = kc.density([0.5, 0.5, 0.7, 1.1, 1.9], censored=[True, True, False, False, False])
        >>> curve.quantile(0.25), bool(curve.quantile(0.5) > 0.5)
        (below 0.5, True)
        """
        shares = as_floats(p, "the shares")
        if not ((shares >= 0) & (shares <= 1)).all():
            raise InputError("Quantiles need shares from 0 to 1. Write 95% as 0.95.")
        if self.period and not self.has_quantiles:
            raise InputError("These data go round a circle, so they have no quantiles. Use circular_mean or share.")
        if self.period:
            shares = (shares.clip(1e-9, 1 - 1e-9) + self.cdf(self.circular_mean + self.period / 2)) % 1
        values = self._distribution.inverse(shares)[()]
        if not shares.ndim and np.isinf(values):
            return BeyondLimit(self.censored[0 if values < 0 else -1])
        return self.axis.dates(values)

    def share(self, low: Any, high: Any) -> float:
        """The share of the data in a closed interval; None leaves a side open. On a circle it may pass the turn's end.

        >>> import kde_core as kc
        >>> round(kc.density([350, 0, 10], period=360, bandwidth=5).share(270, 90), 3)
        1.0
        """
        ends = [None if end is None else as_number(self._numbers(end), "end of the interval") for end in (low, high)]
        given = None not in ends and (self.period or ends[0] == ends[1])
        start, end = np.array(ends if given else as_bounds(ends, "interval"), dtype=np.float64)
        if given and self.period and end - start >= self.period:
            return 1.0
        share = float(self._distribution.below(end) - self._distribution.below(start, inclusive=False))
        return share + bool(self.period and given and self._on_axis(start) > self._on_axis(end))

    def sample(self, size: int, rng: Any = None) -> Any:
        """Random draws from the estimate; ``rng`` is a seed or a NumPy generator. A censored draw is its limit.

        >>> import kde_core as kc
        >>> kc.density([0, 1, 3]).sample(5, rng=0).shape
        (5,)
        """
        shares = as_generator(rng).random(as_whole(size, "number of draws", 0, 10**8))
        return self.axis.dates(self._distribution.inverse(shares).clip(*drawn_range(self.censored)))

    @cached_property
    def _distribution(self) -> Distribution:
        return Distribution(self._cumulative(), self.fit.dataset, self.point_masses)

    def _cumulative(self) -> Cumulative:
        if not self.y.any():
            raise InputError("There are no events, so they have no distribution. Choose a window that holds some.")
        masses = self._on_axis([mass.value for mass in self.point_masses])
        shares = np.array([mass.share for mass in self.point_masses]) / self.fit.dataset.measured_share
        return Cumulative.of(self.fit.estimate.x, self.y, masses, shares)

    def _numbers(self, at: Any) -> Floats:
        return as_floats(self.axis.numbers(at), "the positions")

    def _on_axis(self, at: Any) -> Floats:
        return self.axis.to_analysis(self._numbers(at))

    def __repr__(self) -> str:
        narrowest, widest = float(self.bandwidth.min()), float(self.bandwidth.max())
        width = f"{narrowest:.5g}" if narrowest == widest else f"{narrowest:.3g} to {widest:.3g}"
        kind = "density" if self.trials is None else f"rate, trials={self.trials:,}"
        unit = f" {self.axis.width_unit}".rstrip()
        method = self.selection.method if self.selection else "typed"
        notes = "".join(f"\n  Note: {note}" for note in self.notes)
        kind += f", period={self.period:g}" if self.period else ""
        return f"Curve({kind}, n={self.n:,}, bandwidth={width}{unit} ({method}), kernel={self.kernel}){notes}"


class Scale(Curve):
    """Ratings, doses, yes or no: a share for each level, and no density between them.

    ``x`` holds the levels, ``y`` and ``bandwidth`` are 0, and ``selection`` is the width that would smooth them.
    Its peaks are levels, and their heights are shares.
    """

    def levels(self, level: float = 0.95, simultaneous: bool = False) -> tuple[Share, ...]:
        """Each level's share of the data with its confidence interval; ``simultaneous`` ones hold all at once.

        >>> import kde_core as kc
        >>> [round(each.high, 2) for each in kc.density([0, 1], counts=[30, 10]).levels()]
        [0.86, 0.4]
        """
        return shares_of(self.counted, as_fraction(level, "level"), simultaneous=simultaneous)

    def maxima(self, least: float = PROMINENCE) -> Maxima:
        return modes(self.counted, least)

    def _supported(self, maxima: Maxima, data: Observations, level: float) -> Peaks:
        def at_rank(ranks: Floats) -> Floats:
            return np.interp(
                (ranks + 0.5) % self.x.size - 0.5 if self.period else ranks, np.arange(self.x.size), self.x
            )

        return supported(
            maxima, find_modes(data, level, levels=True), lambda at: self.x.searchsorted(at).astype(np.float64), at_rank
        )

    @property
    def counted(self) -> Sample:
        """The levels with their weights."""
        data = self.fit.dataset.observations
        assert data is not None and data.levels is not None
        return data.levels

    def to_frame(self) -> "DataFrame":
        """The levels as a pandas data frame, with their shares and 95% intervals.

        >>> import kde_core as kc
        >>> kc.density([0, 1], counts=[30, 10]).to_frame()["share"].tolist()
        [0.75, 0.25]
        """
        header = self.axis.name or "x", "share", "low", "high"
        return frame_of_rows(header, map(astuple, self.levels()))

    def _cumulative(self) -> Cumulative:
        return Cumulative.of_levels(self._on_axis(self.x), self.counted.weights)

    def __repr__(self) -> str:
        shares = ", ".join(f"{mass.value:g}: {mass.share:.1%}" for mass in self.point_masses)
        return f"Scale(n={self.n:,}, {shares})" + "".join(f"\n  Note: {note}" for note in self.notes)


def fit_curve(dataset: Dataset, bandwidth: Bandwidth, kernel_name: str) -> Curve:
    """The way from prepared data to a curve."""
    data, boundary = dataset.observations, dataset.boundary
    method, kernel = smoother(
        dataset.axis.numbers(bandwidth),
        kernel_name,
        rate=dataset.trials is not None,
        bounded=bool(dataset.axis.limits(boundary).ends),
    )
    if data and data.levels and method.gives_shares(data) and not dataset.censoring:
        return _fit_scale(dataset, data.levels, method.select(data, kernel) if data.ties.step else None, kernel)
    notes, view = [*dataset.notes, *dataset.bound_notes], (boundary.low, boundary.high)
    if data is None:
        estimate, selection, scale = _even_estimate(boundary, method.width), None, 0.0
        notes.append(NO_EVENTS)
    else:
        # 1. Choose the bandwidth and smooth, on the axis of the analysis.
        estimate, selection = method.fit(data, kernel)
        # 2. Scale from unit area to the smooth share of the data, or to events per trial.
        scale = (dataset.measured_share - sum(mass.share for mass in data.ties.point_masses)) * data.area
        # 3. Say what was decided, and find the range to show first.
        width = selection.value if selection else float(estimate.bandwidth[0])
        notes += [*data.ties.notes(data.n, "shown apart from the curve"), *(selection.notes if selection else ())]
        notes += shape_notes(data, width, kernel, chosen=selection is not None)
        if dataset.trials is None:
            view, far = first_view(data, estimate, kernel)
            notes += [*far, *([] if kernel.causal else bound_advice(data, estimate))]
    # 4. Go back to the data's unit.
    start, stop = dataset.axis.from_analysis(np.array(view)).tolist()
    return Curve(
        x=estimate.x if dataset.axis.linear else dataset.in_unit(estimate.x),
        y=estimate.y if scale == 1 else estimate.y * scale,
        bandwidth=estimate.bandwidth,
        selection=selection,
        n=dataset.n,
        trials=dataset.trials,
        kernel=kernel.name,
        bounds=boundary.pair,
        point_masses=data.ties.point_masses if data else (),
        view=(start, stop),
        values=data.values if data else np.empty(0),
        notes=tuple(notes),
        fit=Fit(dataset, estimate, kernel, scale),
    )


def _fit_scale(dataset: Dataset, levels: Sample, selection: Selection | None, kernel: Kernel) -> Scale:
    data, boundary = dataset.observations, dataset.boundary
    assert data is not None
    estimate, room = NoDensity(dataset.axis.to_analysis(levels.values)), 0.6 * data.ties.step or 0.5
    start, stop = dataset.axis.from_analysis(estimate.x[[0, -1]] + [-room, room]).tolist()
    shares = (levels.weights / levels.total).tolist()
    return Scale(
        x=levels.values + 0.0,
        y=estimate.y,
        bandwidth=estimate.bandwidth,
        selection=selection,
        n=data.n,
        trials=None,
        kernel=kernel.name,
        bounds=boundary.pair,
        point_masses=tuple(map(PointMass, (levels.values + 0.0).tolist(), shares, shares)),
        view=(start, stop),
        values=data.values,
        notes=(*dataset.notes, SCALE),
        fit=Fit(dataset, estimate, kernel, 0.0),
    )


def _even_estimate(boundary: Boundary, width: float | None) -> Estimate:
    """One event spread evenly over the window. Times 0 it is the rate of no events, and it sets the band's height."""
    shares = np.full(64, 1 / 64)
    even = Sample(np.linspace(boundary.low, boundary.high, 129)[1::2], shares, shares, boundary)
    return fixed_estimate(Resolutions(even), GAUSSIAN, width or FLAT * boundary.length)

"""The two kinds of estimate, a curve and the shares of a scale, and the way from prepared data to each."""

import math
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.selection import Selection
from kde_core.checks import as_fraction, as_number
from kde_core.curves.advice import adaptive_advice, bound_advice, first_view, shape_notes
from kde_core.curves.bands import Band, confidence_band
from kde_core.curves.bands.dispersion import level_dispersion
from kde_core.curves.distribution import Cumulative, Distribution
from kde_core.curves.peaks import PROMINENCE, Maxima, Peaks, maxima_of, peaks_among
from kde_core.curves.shares import SCALE, Share, check_level_count, modes, shares_of
from kde_core.errors import InputError
from kde_core.estimators.estimate import Estimate, Fit
from kde_core.estimators.fixed import fixed_estimate, log_heights
from kde_core.estimators.methods import Bandwidth, method_for, smoother
from kde_core.numerics.boundary import FLAT, Boundary
from kde_core.numerics.kernels import GAUSSIAN, kernel_named
from kde_core.numerics.sample import Sample
from kde_core.objects.frames import data_frame, frame_of_rows
from kde_core.observations.dataset import NO_EVENTS, Dataset
from kde_core.observations.resolutions import Resolutions
from kde_core.observations.treatment import PointMass
from kde_core.wording import count_of

if TYPE_CHECKING:
    from pandas import DataFrame

    from kde_core.evidence.response import Response

_ONLY_OF_CURVES = ("y", "bandwidth", "width", "selection", "evaluate", "log_evaluate", "band", "response")
_ROOM = 0.6  # Steps beside the outer levels of a scale, which leaves room for their bars.


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Distribution):
    """A kernel estimate of a density (area 1 with its point masses) or of a rate (events per unit time and trial).

    Attributes:
        y: The estimate at ``x``. On a log axis it is the density per decade, and on an asinh axis per unit of that.
        bandwidth: The kernel's standard deviation at ``x``; on a log or asinh axis, in those same units.
        selection: How the bandwidth was chosen; None if it was typed.
    """

    y: Floats
    bandwidth: Floats
    selection: Selection | None
    fit: Fit

    @property
    def width(self) -> float:
        """The bandwidth as one number, however it was set; the median over the data if it varies."""
        return float(self.selection.value if self.selection else self.bandwidth[0])

    def with_bandwidth(self, bandwidth: Bandwidth) -> "Curve | Scale":
        """The same data under another bandwidth or selector, without preparing them again.

        >>> import kde_core as kc
        >>> kc.density([0, 1, 3]).with_bandwidth(0.5).width
        0.5
        """
        return fit_result(self.dataset, bandwidth, self.kernel)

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
        positions = self.axis.to_analysis(self._numbers(at))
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
        return peaks_among(self.maxima(as_number(prominence, "prominence")), self.dataset, level)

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

    @cached_property
    def _cumulative(self) -> Cumulative:
        if not self.y.any():
            raise InputError("There are no events, so they have no distribution. Choose a window that holds some.")
        masses = self.axis.to_analysis(np.array([mass.value for mass in self.point_masses]))
        shares = np.array([mass.share for mass in self.point_masses]) / self.dataset.measured_share
        return Cumulative.of(self.fit.estimate.x, self.y, masses, shares)

    def __repr__(self) -> str:
        narrowest, widest = float(self.bandwidth.min()), float(self.bandwidth.max())
        width = f"{narrowest:.5g}" if narrowest == widest else f"{narrowest:.3g} to {widest:.3g}"
        kind = "density" if self.trials is None else f"rate, trials={self.trials:,}"
        width = f"{width} {self.axis.width_unit}".strip()
        method = self.selection.method if self.selection else "typed"
        kind += f", period={self.period:g}" if self.period else ""
        kind += f", asinh={self.asinh:g}" if self.asinh else ""
        return self._with_notes(f"Curve({kind}, n={self.n:,}, bandwidth={width} ({method}), kernel={self.kernel})")


@dataclass(frozen=True, eq=False, repr=False)
class Scale(Distribution):
    """Ratings, doses, yes or no: a share for each level, and no density between them.

    Asking it for what only a curve has, such as ``y`` or ``evaluate``, is an ``InputError``.

    Attributes:
        shares: The share of the data at each level in ``x``.
        counted: The levels with their weights.
    """

    shares: Floats
    counted: Sample

    def levels(self, level: float = 0.95, simultaneous: bool = False) -> tuple[Share, ...]:
        """Each level's share of the data with its confidence interval; ``simultaneous`` ones hold all at once.

        >>> import kde_core as kc
        >>> [round(each.high, 2) for each in kc.density([0, 1], counts=[30, 10]).levels()]
        [0.86, 0.4]
        """
        return shares_of(self.counted, as_fraction(level, "level"), simultaneous=simultaneous)

    def with_bandwidth(self, bandwidth: Bandwidth) -> "Curve | Scale":
        """The same data smoothed, at a bandwidth or by a selector such as "shimazaki".

        >>> import kde_core as kc
        >>> kc.density([0, 1], counts=[30, 10]).with_bandwidth(0.5).width
        0.5
        """
        return fit_result(self.dataset, bandwidth, self.kernel)

    def peaks(self, level: float | None = 0.95, *, prominence: float = PROMINENCE) -> Peaks:
        """As for a curve, but the peaks are levels and their heights are shares.

        >>> import kde_core as kc
        >>> [(peak.position, peak.height) for peak in kc.density([0, 1], counts=[30, 10]).peaks()]
        [(0.0, 0.75)]
        """
        return peaks_among(self.maxima(as_number(prominence, "prominence")), self.dataset, level, levels=True)

    def maxima(self, least: float = PROMINENCE) -> Maxima:
        """``peaks(None)`` as an array.

        >>> import kde_core as kc
        >>> kc.density([1, 2, 3], counts=[30, 5, 15]).maxima()[:, 0].tolist()
        [1.0, 3.0]
        """
        return modes(self.counted, least)

    def to_frame(self) -> "DataFrame":
        """The levels as a pandas data frame, with their shares and 95% intervals.

        >>> import kde_core as kc
        >>> kc.density([0, 1], counts=[30, 10]).to_frame()["share"].tolist()
        [0.75, 0.25]
        """
        return frame_of_rows((self.axis.name or "x", "share", "low", "high"), map(astuple, self.levels()))

    @cached_property
    def _cumulative(self) -> Cumulative:
        return Cumulative.of_levels(self.axis.to_analysis(self.x), self.counted.weights)

    def __getattr__(self, name: str) -> NoReturn:
        if name not in _ONLY_OF_CURVES:
            raise AttributeError(f"'Scale' object has no attribute {name!r}")
        raise InputError(
            f"These data are the shares of {count_of(self.x.size, 'level')} and not a density, so they have no {name}. "
            'Use levels() for the shares and their intervals, or bandwidth="shimazaki" for a smooth curve.'
        )

    def __repr__(self) -> str:
        shares = ", ".join(f"{mass.value:g}: {mass.share:.1%}" for mass in self.point_masses)
        return self._with_notes(f"Scale(n={self.n:,}, {shares})")


def fit_result(dataset: Dataset, bandwidth: Bandwidth, kernel: str, among: Iterable[Dataset] = ()) -> Curve | Scale:
    """A curve or shares, whichever the bandwidth means for these data and for the groups that they are ``among``."""
    method = method_for(dataset.axis.numbers(bandwidth))
    if dataset.trials is None and method.gives_shares(among or [dataset]):
        return _fit_scale(dataset, kernel)
    return fit_curve(dataset, bandwidth, kernel)


def fit_curve(dataset: Dataset, bandwidth: Bandwidth, kernel_name: str, selection: Selection | None = None) -> Curve:
    """The way from prepared data to a curve. With a ``selection``, the width has been chosen already."""
    data, boundary = dataset.observations, dataset.boundary
    if kernel_named(kernel_name).causal and any(each.side != "at" for each in dataset.censored):
        raise InputError(
            f"The {kernel_name} kernel is causal, so it cannot end at a detection limit. Use a symmetric one."
        )
    method, kernel = smoother(
        dataset.axis.numbers(bandwidth),
        kernel_name,
        rate=dataset.trials is not None,
        bounded=data is None or bool(data.boundary.ends),
    )
    notes, view = [*dataset.notes, *dataset.bound_notes], (boundary.low, boundary.high)
    if data is None:
        estimate, selection, scale = _even_estimate(boundary, method.width), None, 0.0
        notes.append(NO_EVENTS)
    else:
        # 1. Choose the bandwidth and smooth, on the axis of the analysis.
        estimate, selection = method.fit(data, kernel, selection)
        # 2. Scale from unit area to the smooth share of the data, or to events per trial.
        scale = (dataset.measured_share - sum(mass.share for mass in data.ties.point_masses)) * data.area
        # 3. Say what was decided, and find the range to show first.
        width = selection.value if selection else float(estimate.bandwidth[0])
        notes += [*data.ties.notes(data.n, "shown apart from the curve"), *(selection.notes if selection else ())]
        notes += shape_notes(data, width, kernel, chosen=selection is not None)
        if dataset.trials is None:
            view, far = first_view(data, estimate, kernel)
            notes += [*far, *([] if kernel.causal else bound_advice(data, estimate))]
            notes += adaptive_advice(data, estimate, selection) if kernel is GAUSSIAN else []
    # 4. Go back to the data's unit.
    start, stop = dataset.axis.from_analysis(np.array(view)).tolist()
    return Curve(
        x=estimate.x if dataset.axis.linear else dataset.in_unit(estimate.x),
        y=estimate.y if scale == 1 else estimate.y * scale,
        bandwidth=estimate.bandwidth,
        selection=selection,
        dataset=dataset,
        kernel=kernel.name,
        point_masses=data.ties.point_masses if data else (),
        view=(start, stop),
        values=data.values if data else np.empty(0),
        notes=tuple(notes),
        fit=Fit(dataset, estimate, kernel, scale),
    )


def _fit_scale(dataset: Dataset, kernel: str) -> Scale:
    if dataset.censoring:
        raise InputError(
            "Values beyond a detection limit, and zeros on a log axis, have no level to be shown at. "
            "Estimate a density, or leave out the limits or the log axis."
        )
    assert dataset.observations is not None
    check_level_count([dataset.observations])
    data = dataset.observations.as_scale()
    assert data.levels is not None
    x, shares = data.levels.values + 0.0, data.levels.weights / data.levels.total  # Adding 0 turns -0 into 0.
    room = _ROOM * data.ties.step or 0.5
    start, stop = data.axis.from_analysis(data.axis.to_analysis(x[[0, -1]]) + np.array([-room, room])).tolist()
    return Scale(
        x=x,
        shares=shares,
        counted=replace(data.levels, squares=data.levels.squares * level_dispersion(data)),
        dataset=replace(dataset, observations=data),
        kernel=kernel,
        point_masses=tuple(map(PointMass, x.tolist(), shares.tolist(), shares.tolist())),
        view=(start, stop),
        values=data.values,
        notes=(*dataset.notes, SCALE),
    )


def _even_estimate(boundary: Boundary, width: float | None) -> Estimate:
    """One event spread evenly over the window. Times 0 it is the rate of no events, and it sets the band's height."""
    shares = np.full(64, 1 / 64)
    even = Sample(np.linspace(boundary.low, boundary.high, 129)[1::2], shares, shares, boundary)
    return fixed_estimate(Resolutions(even), GAUSSIAN, width or FLAT * boundary.length)

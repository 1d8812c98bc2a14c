"""The options of the Density, Rate and histogram views."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from kde_core.bandwidth.likelihood import Holdout
from kde_core.estimators.adaptive import WINDOW_NAMES, Adaptive
from kde_core.estimators.methods import METHODS, Bandwidth, Method, by_hand
from kde_core.numerics.kernels import KERNELS
from kde_core.reading.table import Table
from kde_core.report.option import Choices, Settings, option
from kde_core.report.settings import ViewSettings, amount_option, proportional_option, seed_option
from kde_core.views.curves.data.groups import SCALED
from kde_core.views.curves.data.samples import SampleSettings
from kde_core.views.curves.data.trials import TrialSettings
from kde_core.views.looks import LookSettings
from kde_core.views.ranges import Ends, RangeSettings, asinh_option
from kde_core.views.spikes import Range

ARRANGEMENTS = {
    "overlay": "Overlaid",
    "stack": "Stacked",
    "ridgeline": "Ridgeline",
    "violin": "Violins",
    "raincloud": "Rainclouds",
}
LANES = ("ridgeline", "violin", "raincloud")


def _when(test: Callable[["CurveSettings"], object]) -> Callable[[Table, "CurveSettings"], object]:
    return lambda table, settings: test(settings)


def _refusal(settings: Settings) -> str | None:
    """Why the method, the kernel and the bounds do not go together."""
    if not isinstance(settings, SmoothingSettings):
        return None
    method = by_hand(1) if settings.bandwidth else METHODS[settings.method]
    bounded = not isinstance(settings, AxisSettings) or settings.bounds not in (None, [None, None])
    bounded = bounded or (isinstance(settings, DensitySettings) and bool(settings.period))
    return method.conflict(KERNELS[settings.kernel], rate=isinstance(settings, TrialSettings), bounded=bounded)


def _off_the_circle(settings: "AxisSettings") -> str | None:
    """Why a period does not go with the axis, or else whatever ``_refusal`` says."""
    if isinstance(settings, DensitySettings) and settings.period:
        low, high = settings.bounds if isinstance(settings.bounds, list) else (None, None)
        if settings.log or settings.asinh:
            return f"Periodic data have no {'log' if settings.log else 'asinh'} axis."
        if (low, high) != (None, None) and (
            low is None or high is None or not math.isclose(high - low, settings.period, rel_tol=1e-4)
        ):
            return "With a period, bounds say where a turn begins, so they must lie one period apart."
    return _refusal(settings)


def _unshared(settings: "SmoothingSettings") -> str | None:
    return (
        "Widths that vary along the axis cannot be shared; use a fixed method."
        if settings.shared and settings.method_in_force.vary
        else None
    )


def _by_size(settings: "CurveSettings") -> str | None:
    if settings.difference and isinstance(settings, AreaSettings) and settings.area == "n":
        return "A difference compares curves of area 1; turn off either the difference or the area by n."
    return None


def _methods(*, rate: bool) -> Choices:
    suited = (
        method
        for method in METHODS.values()
        if not (method.shares or method.needs == "replicates" if rate else method.needs)
    )
    return tuple((method.name, method.label) for method in suited)


_flag = partial(option, kind="flag", default=False, section="common")
_SEVERAL = _when(lambda settings: settings.series > 1)
_ADAPTIVE = _when(lambda settings: settings.method == "adaptive")
_HOLDOUT = _when(lambda settings: settings.method == "holdout" or settings.selectors)


class SmoothingSettings(ViewSettings):
    """How a density or a rate is estimated."""

    method: str = option(
        "Method",
        "How the bandwidth is chosen.",
        "choice",
        "auto",
        choices=_methods(rate=True),
        conflict=_refusal,
        hints={name: method.hint for name, method in METHODS.items()},
        clears=("bandwidth", "proportional"),
        buttons=(("auto", "Optimal"), ("adaptive", "Adaptive"), ("blend", "Blend")),
    )
    bandwidth: float | None = amount_option(
        "Bandwidth", "The kernel's standard deviation in the data's unit, in place of the chosen one."
    )
    kernel: str = option(
        "Kernel",
        "The shape put on each observation. A causal kernel spreads it forward in time only.",
        "choice",
        "gaussian",
        choices=tuple(
            (name, name.capitalize() + (" (causal)" if each.causal else "")) for name, each in KERNELS.items()
        ),
        conflict=_refusal,
    )
    shared: bool | None = _flag(
        "One bandwidth for all groups",
        "Choose one bandwidth for all groups, in place of one for each.",
        section="more",
        shown=_SEVERAL,
        conflict=_unshared,
    )
    proportional: bool = proportional_option(shown=_SEVERAL)
    adaptive_window: str = option(
        "Adaptive window",
        "The shape of the window within which the adaptive method weighs the cost.",
        "choice",
        "boxcar",
        choices=tuple((name, name.capitalize()) for name in WINDOW_NAMES),
        shown=_ADAPTIVE,
    )
    stiffness: float | None = amount_option(
        "Stiffness",
        "The adaptive method's ratio of bandwidth to window, up to 1; smaller values vary the bandwidth less.",
        high=1,
        shown=_ADAPTIVE,
    )
    holdout_fraction: float = option(
        "Holdout fraction",
        "The share of the data that the holdout method keeps for scoring.",
        "number",
        0.25,
        positive=True,
        high=1,
        shown=_HOLDOUT,
    )
    holdout_widths: list[float] | None = option(
        "Holdout widths", "The bandwidths that the holdout method tries.", "numbers", positive=True, shown=_HOLDOUT
    )

    @property
    def method_in_force(self) -> Method:
        """The method behind the curves."""
        return by_hand(self.bandwidth) if self.bandwidth else METHODS[self.method]

    @property
    def selector_in_force(self) -> str:
        """The method that chooses a bandwidth. Beside a typed one, only a fixed method has meaning."""
        method = METHODS[self.method]
        return "auto" if self.bandwidth and (method.vary or method.shares) else self.method


class AxisSettings(ViewSettings):
    """Where a variable ends, and its scale."""

    bounds: Range = option(
        "Bounds",
        "Limits that no value can pass, such as 0 for durations. Left blank, they are 0, 1 or 100 where the data "
        'prove it; "none" leaves a side open.',
        "range",
        conflict=_off_the_circle,
    )
    log: bool = _flag(
        "Log axis",
        "Estimate on a logarithmic axis.",
        section="more",
        clears=("asinh", *SCALED),
        conflict=_off_the_circle,
    )
    asinh: float | bool = asinh_option("Asinh axis", clears=("log", *SCALED), conflict=_off_the_circle)
    periodic: bool = _flag(
        "Circles by default",
        "Take clock times, and a column of directions, as periodic.",
        default=True,
        section="more",
        shown=lambda table, settings: not settings.periodic,
    )

    @property
    def axis_keywords(self) -> dict[str, Any]:
        """The same as keywords of the library."""
        spelled = None if self.bounds == [None, None] else tuple(self.bounds or ())
        return {"bounds": spelled if self.bounds else "auto", "log": self.log, "asinh": self.asinh}


class AreaSettings(ViewSettings):
    """How densities are drawn."""

    area: str = option(
        "Area",
        "Give each group's curve the area 1, or an area in proportion to its size.",
        "choice",
        "one",
        "common",
        choices=(("one", "1 each"), ("n", "By n")),
        shown=_SEVERAL,
        conflict=_by_size,
    )
    rug: bool = _flag("Rug", "Mark the values under the curve.", default=True, section="figure")


class CurveSettings(SmoothingSettings, RangeSettings, LookSettings):
    """What is shown with a density or a rate. The form learns ``series`` and ``shares`` from the report."""

    series = 0
    shares = False
    arrange: str | None = option(
        "Arrangement",
        "Draw groups on one panel, each on its own, or each in a lane with its median and quartiles.",
        "choice",
        section="common",
        choices=tuple(ARRANGEMENTS.items()),
        shown=_when(lambda now: now.series > 1 or now.arrange in LANES),
    )
    order: str = option(
        "Order",
        "The order of the groups.",
        "choice",
        "given",
        "common",
        choices=(("given", "As in the data"), ("name", "By name"), ("median", "By median"), ("size", "By size")),
        shown=_SEVERAL,
    )
    own_scales: bool = _flag(
        "Scale each to its peak",
        "Give each group of a stack or a lane its own vertical scale, in place of one for all.",
        section="figure",
        shown=_when(lambda settings: settings.series > 1 and settings.arrange != "overlay"),
    )
    band: bool = _flag("Confidence band", "Draw a confidence band.", brings=("level",))
    histogram: bool = _flag("Histogram", "Draw the optimal histogram behind the curve, and compare their costs.")
    peaks: bool = _flag("Peaks", "Mark and list the highest peak and those that the data support.")
    all_peaks: bool = _flag(
        "Unsupported bumps too",
        "Mark and list every local maximum of the curve, though most are noise.",
        shown=_when(lambda settings: settings.peaks),
    )
    findings: bool = _flag(
        "Findings",
        "Test for several peaks, a difference between groups or a response, and say what was found.",
        default=True,
    )
    difference: bool = _flag(
        "Difference",
        "Draw the difference of two groups, with a band.",
        shown=_when(lambda settings: settings.series == 2),
        brings=("level",),
        conflict=_by_size,
    )
    fixed: bool = _flag(
        "Fixed estimate too",
        "Draw the fixed-bandwidth estimate under an adaptive or blended one.",
        default=True,
        shown=_when(lambda settings: METHODS[settings.method].vary),
    )
    level: float = option(
        "Confidence level",
        "The level of bands, intervals and tests, such as 0.95.",
        "number",
        0.95,
        low=0.5,
        high=0.9999,
        shown=_when(lambda now: now.findings or now.peaks or now.band or now.difference or now.shares),
    )
    coverage: str | None = option(
        "Bands hold",
        "Whether a band holds the true curve at each point, or all of it at once. Left open, a curve's band is "
        "pointwise and that of a difference simultaneous.",
        "choice",
        choices=(("pointwise", "Each point"), ("simultaneous", "The whole curve")),
        shown=_when(lambda settings: settings.band or settings.difference),
    )
    band_method: str = option(
        "Band method",
        "The debiased band covers the true curve; the bootstrap shows only the estimate's own scatter.",
        "choice",
        "debiased",
        choices=(("debiased", "Debiased"), ("bootstrap", "Percentile bootstrap")),
        shown=_when(lambda settings: settings.band),
    )
    resamples: int = option(
        "Resamples",
        "The number of bootstrap resamples.",
        "integer",
        1000,
        low=20,
        high=100_000,
        shown=_when(lambda settings: settings.band and settings.band_method == "bootstrap"),
    )
    bin_width: float | None = amount_option(
        "Bin width",
        "The width of the histogram's bins, in place of the optimal one.",
        shown=_when(lambda settings: settings.histogram),
    )
    selectors: bool = _flag("Compare selectors", "Mark every selector's bandwidth on the cost curve.", section="more")
    cumulative: bool = _flag("Cumulative curve", "Draw the share of the area below each value.", section="more")
    quantiles: list[float] | None = option(
        "Quantiles", "Probabilities, such as 0.25 0.5 0.75.", "numbers", low=0, high=1, blank="none"
    )
    interval: Ends = option(
        "Share between", "Give the share of the area between two values.", "range", blank="none", dated=True
    )
    sample: int | None = option(
        "Random draws", "How many values to draw from each curve.", "integer", low=1, high=10_000_000, blank="none"
    )
    seed: int = seed_option()

    def selector(self, method: str) -> Bandwidth:
        """What the library takes as ``bandwidth`` for a method."""
        if method == "adaptive":
            return Adaptive(self.adaptive_window, self.stiffness)
        return Holdout(self.holdout_fraction, self.holdout_widths, self.seed) if method == "holdout" else method

    @property
    def bins(self) -> float | str:
        """A histogram's ``width`` for the library. Its cost is compared with the curve's, so both count alike."""
        return self.bin_width or ("auto" if self.method in ("auto", "trials") else "shimazaki")

    @property
    def band_keywords(self) -> dict[str, Any]:
        """The keywords of ``Curve.band``."""
        bootstrap = {"method": "bootstrap", "resamples": self.resamples, "rng": self.seed}
        whole = {"simultaneous": True} if self.coverage == "simultaneous" else {}
        return {"level": self.level, **whole, **(bootstrap if self.band_method == "bootstrap" else {})}

    @property
    def difference_keywords(self) -> dict[str, Any]:
        """The keywords of ``Groups.difference``."""
        return {"level": self.level, "simultaneous": self.coverage != "pointwise"}

    @property
    def percent(self) -> str:
        """The confidence level as it is written."""
        return f"{100 * self.level:g}%"

    @property
    def peak_level(self) -> float | None:
        """The level for ``Curve.peaks``."""
        return None if self.all_peaks else self.level


class ValueSettings(SampleSettings, AxisSettings):
    """The data of a density or a histogram."""


class DensitySettings(ValueSettings, AreaSettings, CurveSettings):
    """The Density view."""

    method: str = CurveSettings.borrowed("method", choices=_methods(rate=False))
    shared: bool | None = CurveSettings.borrowed(
        "shared",
        default=None,
        help="Choose one bandwidth for all groups, in place of one for each. By default, like groups share one.",
    )
    period: float | None = option(
        "Period",
        "The length of one turn of periodic data: 360 for degrees, 24 for hours, 365.25 for the day of the year.",
        "number",
        positive=True,
        blank="none",
        clears=("bounds", "log", "asinh", *SCALED),
        conflict=_off_the_circle,
        place=AxisSettings.borrowed("asinh").place + 0.5,
    )


class RateSettings(TrialSettings, CurveSettings):
    """The Rate view."""

    arrange: str | None = CurveSettings.borrowed("arrange", choices=tuple(ARRANGEMENTS.items())[:3])
    stimulus: list[float] | None = option(
        "Stimulus at",
        "Times to mark with a line; 0 if the window spans it. A response is timed from the first.",
        "numbers",
        section="data",
    )
    mark_stimulus: bool = _flag("Stimulus mark", "Draw the line at the stimulus.", default=True, section="figure")
    raster: bool = _flag("Raster", "Draw the events above the curve.", default=True, section="figure")


class HistogramSettings(ValueSettings, TrialSettings, RangeSettings, LookSettings):
    """The histogram command."""

    series = 0
    arrange: str | None = CurveSettings.borrowed("arrange", choices=tuple(ARRANGEMENTS.items())[:2])
    bin_width: float | None = CurveSettings.borrowed("bin_width", shown=None)

"""The options of the Density, Rate and histogram views."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from kde_core.estimators.methods import LOCAL, conflict
from kde_core.numerics.kernels import KERNELS
from kde_core.report.option import Option, Options

if TYPE_CHECKING:
    from kde_core.reading import Table

from functools import partial

from kde_core.report.options import SEED, has_columns, has_labels, label_columns, numeric_columns

METHODS = {
    "shimazaki": "Shimazaki-Shinomoto",
    "adaptive": "Locally adaptive",
    "blend": "Blend",
    "trials": "Across trials (for bursty cells)",
    "holdout": "Holdout likelihood",
    "likelihood": "Leave-one-out likelihood",
    "lscv": "Least-squares cross-validation",
    "sheather-jones": "Sheather-Jones",
    "isj": "Improved Sheather-Jones",
    "silverman": "Silverman's rule",
    "scott": "Scott's rule",
}
BLEND = (
    "Blend averages local curve fits of many widths with mixtures of normal curves, each where the data support it, "
    "and keeps sharp edges sharp."
)
# These lose their meaning when the axis changes.
SCALED = ("bandwidth", "bin_width", "zoom")
HINTS = {
    "shimazaki": "The one bandwidth with the least estimated squared error.",
    "adaptive": "A bandwidth that narrows where the curve changes quickly and widens where it does not.",
    "blend": BLEND,
    "trials": "Compares events of different trials only, so that bursts do not narrow the bandwidth.",
    "holdout": "The bandwidth under which a held-out part of the data is most likely.",
    "likelihood": "The bandwidth under which each value is most likely, given the others.",
    "lscv": "Classical cross-validation of the squared error; nearly the same as Shimazaki-Shinomoto.",
    "sheather-jones": "A plug-in rule that estimates the density's curvature from the data.",
    "isj": "A plug-in rule that does not start from a normal shape.",
    "silverman": "A rule of thumb for one bell-shaped peak; it blurs finer structure.",
    "scott": "A rule of thumb for one bell-shaped peak; it blurs finer structure.",
}
_flag = partial(Option, kind="flag", default=False, section="common")


def _refused(options: Options) -> str | None:
    if "kernel" not in options:  # a histogram
        return None
    rate = "window" in options
    return conflict(
        method="typed" if options["bandwidth"] else options["method"],
        kernel=options["kernel"],
        rate=rate,
        bounded=rate or bool(options.get("bounds")),
    )


def _with(method: str) -> "Callable[[Table, Options], bool]":
    return lambda table, options: bool(options["method"] == method)


def several(table: "Table", options: Options) -> bool:
    """Whether there are groups. The form adds their number to the options, as ``series``."""
    return bool(options.get("series", 0) > 1)


def _shared(options: Options) -> str | None:
    varying = options["method"] in LOCAL and not options["bandwidth"]
    return "Widths that vary along the axis cannot be shared; use a fixed method." if varying else None


RATE_METHOD = Option(
    "method",
    "Method",
    "How the bandwidth is chosen.",
    "choice",
    default="shimazaki",
    section="common",
    choices=tuple(METHODS.items()),
    conflict=_refused,
    hints=HINTS,
    clears=("bandwidth",),
)
DENSITY_METHOD = replace(RATE_METHOD, choices=tuple(item for item in METHODS.items() if item[0] != "trials"))

SMOOTHING = (
    Option(
        "bandwidth",
        "Bandwidth",
        "The kernel's standard deviation in the data's unit, in place of the chosen one.",
        "number",
        section="common",
        positive=True,
        blank="optimal",
    ),
    Option(
        "kernel",
        "Kernel",
        "The shape put on each observation. A causal kernel spreads it forward in time only.",
        "choice",
        default="gaussian",
        section="common",
        choices=tuple((name, name.capitalize() + " (causal)" * kernel.causal) for name, kernel in KERNELS.items()),
        conflict=_refused,
    ),
    Option(
        "shared",
        "One bandwidth for all groups",
        "Choose one bandwidth for all groups, in place of one for each.",
        "flag",
        default=False,
        section="common",
        shown=several,
        conflict=_shared,
    ),
    Option(
        "adaptive_window",
        "Adaptive window",
        "The shape of the window within which the adaptive method weighs the cost.",
        "choice",
        default="boxcar",
        choices=tuple((name, name.capitalize()) for name in ("boxcar", "gauss", "laplace", "cauchy")),
        shown=_with("adaptive"),
    ),
    Option(
        "stiffness",
        "Stiffness",
        "The adaptive method's ratio of bandwidth to window, up to 1; smaller values vary the bandwidth less.",
        "number",
        positive=True,
        high=1,
        blank="optimal",
        shown=_with("adaptive"),
    ),
    Option(
        "holdout_fraction",
        "Holdout fraction",
        "The share of the data that the holdout method keeps for scoring.",
        "number",
        default=0.25,
        positive=True,
        high=1,
        shown=lambda table, options: options["method"] == "holdout" or options["selectors"],
    ),
    Option(
        "holdout_widths",
        "Holdout widths",
        "The bandwidths that the holdout method tries.",
        "numbers",
        positive=True,
        shown=lambda table, options: options["method"] == "holdout" or options["selectors"],
    ),
)

AXIS = (
    Option(
        "bounds",
        "Bounds",
        "Limits that no value can pass, such as 0 for durations. Either may be left open.",
        "range",
        section="common",
        blank="none",
        conflict=_refused,
    ),
    Option("log", "Log axis", "Estimate on a logarithmic axis.", "flag", False, "common", clears=SCALED),
)


_column = partial(Option, kind="choice", section="data", choices=numeric_columns, private=True, shown=has_columns)

COLUMN = _column(
    "column", "Values", "The column of values, by name or number; several are compared.", kind="choices", clears=SCALED
)
GROUP = _column(
    "group", "Groups", "The column that names each row's group or condition.", choices=label_columns, shown=has_labels
)

SAMPLES = (
    COLUMN,
    GROUP,
    _column("weights", "Weights", "A column of importance weights.", section="more", blank="none"),
    _column("counts", "Counts", "A column that says how often each value occurred.", section="more", blank="none"),
)

TRIALS = (
    _column("column", "Event times", "The column of event times, by name or number."),
    _column("trial", "Trials", "The column that names each event's trial.", choices=label_columns, shown=has_labels),
    replace(GROUP, label="Conditions"),
    Option(
        "unit",
        "Time unit",
        "The unit of the times. Rates are always in events per second.",
        "choice",
        section="data",
        choices=(
            ("s", "Seconds"),
            ("ms", "Milliseconds"),
            ("us", "Microseconds"),
            ("samples", "Samples"),
            ("min", "Minutes"),
            ("h", "Hours"),
            ("days", "Days"),
        ),
    ),
    Option(
        "sampling_rate",
        "Sampling rate (Hz)",
        "Samples per second, for times that are sample numbers.",
        "number",
        section="data",
        positive=True,
        blank="",
        shown=lambda table, options: options["unit"] == "samples",
    ),
    Option(
        "window",
        "Window",
        "When the observation of each trial began and ended, in the unit of the times.",
        "range",
        section="data",
    ),
    Option(
        "trial_count",
        "Trial count",
        "The number of trials, those without events included: one number, or one for each condition.",
        "numbers",
        section="data",
        low=1,
        private=True,
    ),
    Option(
        "times",
        "Time vector",
        "For a 0/1 matrix: the variable that holds the time of each bin, or the width of a bin.",
        "text",
        section="data",
        private=True,
        shown=lambda table, options: table.layout.startswith("matrix"),
    ),
    Option(
        "onsets",
        "Cut at onsets",
        "Cut one recording into trials around these times.",
        "numbers",
        blank="none",
        private=True,
    ),
    _column("onset_column", "Onset column", "The column that holds the onset times.", section="more", blank="none"),
    Option(
        "period",
        "Cut by period",
        "Cut one recording into trials of this length.",
        "number",
        positive=True,
        blank="none",
    ),
)


def _by_size(options: Options) -> str | None:
    if options["difference"] and options.get("area") == "n":
        return "A difference compares curves of area 1; turn off either the difference or the area by n."
    return None


ZOOM = Option("zoom", "Range shown", "The part of the axis to draw.", "range", section="hidden", private=True)
ARRANGE = Option(
    "arrange",
    "Arrangement",
    "Draw groups on one panel, or each on its own.",
    "choice",
    section="common",
    choices=(("overlay", "Overlaid"), ("stack", "Stacked")),
    shown=several,
)
BIN_WIDTH = Option(
    "bin_width",
    "Bin width",
    "The width of the histogram's bins, in place of the optimal one.",
    "number",
    positive=True,
    blank="optimal",
    shown=lambda table, options: options.get("histogram", True),
)

DENSITY = (
    Option(
        "area",
        "Area",
        "Give each group's curve the area 1, or an area in proportion to its size.",
        "choice",
        default="one",
        section="common",
        choices=(("one", "1 each"), ("n", "By n")),
        shown=several,
        conflict=_by_size,
    ),
    _flag("rug", "Rug", "Mark the values under the curve.", default=True, section="figure"),
)

RATE = (
    Option("stimulus", "Stimulus at", "Times to mark with a line; 0 if the window spans it.", "numbers", private=True),
    _flag("mark_stimulus", "Stimulus mark", "Draw the line at the stimulus.", default=True, section="figure"),
    _flag("raster", "Raster", "Draw the events above the curve.", default=True, section="figure"),
)

CURVES = (
    ARRANGE,
    _flag("band", "Confidence band", "Draw a pointwise confidence band."),
    _flag("histogram", "Histogram", "Draw the optimal histogram behind the curve, and compare their costs."),
    _flag("peaks", "Peaks", "Mark and list the peaks."),
    _flag(
        "difference",
        "Difference",
        "Draw the difference of two groups, with a band.",
        shown=lambda table, options: options.get("series") == 2,
        conflict=_by_size,
    ),
    _flag(
        "fixed",
        "Fixed estimate too",
        "Draw the fixed-bandwidth estimate under an adaptive or blended one.",
        default=True,
        shown=lambda table, options: options["method"] in LOCAL,
    ),
    Option(
        "level",
        "Confidence level",
        "The level of bands, such as 0.95.",
        "number",
        default=0.95,
        low=0.5,
        high=0.9999,
        shown=lambda table, options: options["band"] or options["difference"],
    ),
    Option(
        "band_method",
        "Band method",
        "The debiased band covers the true curve; the bootstrap shows only the estimate's own scatter.",
        "choice",
        default="debiased",
        choices=(("debiased", "Debiased"), ("bootstrap", "Percentile bootstrap")),
        shown=lambda table, options: options["band"],
    ),
    Option(
        "resamples",
        "Resamples",
        "The number of bootstrap resamples.",
        "integer",
        default=1000,
        low=20,
        high=100_000,
        shown=lambda table, options: options["band"] and options["band_method"] == "bootstrap",
    ),
    BIN_WIDTH,
    _flag("selectors", "Compare selectors", "Mark every selector's bandwidth on the cost curve.", section="more"),
    _flag("cumulative", "Cumulative curve", "Draw the share of the area below each value.", section="more"),
    Option("quantiles", "Quantiles", "Probabilities, such as 0.25 0.5 0.75.", "numbers", low=0, high=1, blank="none"),
    Option("interval", "Share between", "Give the share of the area between two values.", "range", blank="none"),
    Option(
        "sample",
        "Random draws",
        "How many values to draw from each curve.",
        "integer",
        low=1,
        high=10_000_000,
        blank="none",
    ),
    SEED,
    ZOOM,
)

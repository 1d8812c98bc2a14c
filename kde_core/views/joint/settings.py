"""The options of the 2-D view."""

from kde_core.estimators.multivariate import JOINT_METHODS
from kde_core.reading.table import Table
from kde_core.report.option import option
from kde_core.report.settings import ColumnName, FilterSettings, group_option, proportional_option, role_option
from kde_core.views.looks import LookSettings
from kde_core.views.ranges import Ends, RangeSettings, asinh_option

_SHAPES = (
    ("auto", "Chosen from the data"),
    ("per-axis", "A width for each axis"),
    ("scaled", "One width on standardised axes"),
    ("round", "One width in the data's unit"),
    ("full", "Full matrix (may tilt)"),
)
_UNITS = (
    ("auto", "As their names say"),
    ("same", "The same"),
    ("different", "Different"),
    ("degrees", "Longitude and latitude"),
    ("m", "Metres on a map"),
    ("km", "Kilometres on a map"),
)
ON_THE_GROUND = ("degrees", "m", "km")
_WIDTHS = ("bandwidth", "y_bandwidth", "proportional")
SCALED = (*_WIDTHS, "zoom", "y_zoom")
"""These lose their meaning when the plane changes."""
_PINS = ("axis_units",)


def _off_the_map(settings: "JointSettings") -> str | None:
    return "A map has no asinh axes." if settings.asinh and settings.axis_units in ON_THE_GROUND else None


def _has_own_widths(table: Table, settings: "JointSettings") -> bool:
    return settings.group is not False and not (settings.bandwidth and settings.y_bandwidth)


class JointSettings(FilterSettings, RangeSettings, LookSettings):
    """The 2-D view."""

    column: list[str] | None = role_option(
        "Columns", "The two columns, horizontal first.", "choices", keyword="columns", section="hidden"
    )
    x: ColumnName = role_option(
        "Horizontal", "The column on the horizontal axis.", shown=None, clears=("axis_units", *SCALED)
    )
    y: ColumnName = role_option(
        "Vertical", "The column on the vertical axis.", shown=None, clears=("axis_units", *SCALED)
    )
    group: ColumnName = group_option(
        "Compare",
        "The column that splits the rows into groups, each with its own density.",
        guessed=True,
        keyword="label",
    )
    method: str = option(
        "Method",
        "How the bandwidth is chosen.",
        "choice",
        "shimazaki",
        choices=tuple((name, method.label) for name, method in JOINT_METHODS.items()),
        clears=_WIDTHS,
    )
    shape: str = option(
        "Kernel shape",
        "The kernels among which the Shimazaki-Shinomoto cost chooses.",
        "choice",
        "auto",
        choices=_SHAPES,
        shown=lambda table, settings: settings.method == "shimazaki",
        clears=_WIDTHS,
    )
    bandwidth: float | None = option(
        "Bandwidth",
        "The kernel's standard deviation along the horizontal axis. The kernel keeps its chosen proportions.",
        "number",
        positive=True,
        pins=_PINS,
    )
    y_bandwidth: float | None = option(
        "Vertical bandwidth",
        "The kernel's standard deviation along the vertical axis. With both widths typed, the kernel is upright.",
        "number",
        positive=True,
        pins=_PINS,
    )
    proportional: bool = proportional_option(shown=_has_own_widths)
    axis_units: str = option(
        "Units of the axes",
        "Axes in one unit, as on a map, are drawn at equal scales, and the result does not depend on north. "
        "Degrees, metres and kilometres give areas on the ground; degrees are projected, and widths are then in km.",
        "choice",
        "auto",
        choices=_UNITS,
        clears=SCALED,
        conflict=_off_the_map,
    )
    asinh: float | bool = asinh_option("Asinh axes", clears=SCALED, conflict=_off_the_map)
    contours: list[float] | None = option(
        "Contours (%)",
        "The probabilities that the contours enclose, in percent.",
        "numbers",
        section="common",
        low=1,
        high=99.9,
    )
    weights: ColumnName = role_option("Weights", "A column of importance weights.", section="other roles", blank="none")
    hide_points: bool = option("Hide the points", "Draw the contours alone.", "flag", False)
    hide_marginals: bool = option("Hide the marginals", "Leave out each column's own density.", "flag", False)
    zoom: Ends = RangeSettings.borrowed("zoom", pins=_PINS)
    y_zoom: Ends = RangeSettings.borrowed("y_zoom", pins=_PINS)

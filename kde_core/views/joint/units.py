"""What the two columns of the 2-D view are measured in: as the settings say, or else as their names propose."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from kde_core.axis.asinh import needs_asinh
from kde_core.axis.globe import are_degrees
from kde_core.axis.planes import HECTARE, IN_DEGREES, METRES_IN, plane_for
from kde_core.joint.maps import is_map, may_be_metres, order_of_degrees, stated_coordinates
from kde_core.notes import Note, Question
from kde_core.reading.select.rows import Rows
from kde_core.views.joint.settings import ON_THE_GROUND, SCALED, JointSettings
from kde_core.views.ranges import asinh_offer
from kde_core.wording import listing

_AREA_UNITS = (("km²", 1e6, 10), ("ha", HECTARE, 1), ("m²", 1.0, 0))
"""Each with its square metres, and how many of it the largest area must have. Under 10 km², ranges go by hectares."""


@dataclass(frozen=True)
class AxisUnits:
    """The keywords that put every group on one plane, and the notes that say why.

    Attributes:
        metres: The length on the ground of one unit of that plane; None unless it is a map.
        proviso: What must be said with an area, while that length is a guess.
    """

    keywords: dict[str, Any]
    notes: tuple[Note, ...] = ()
    metres: float | None = None
    proviso: str = ""

    def for_areas(self, areas: Sequence[float]) -> tuple[str, float]:
        """The unit that suits these areas of a map, and the factor that turns them into it."""
        assert self.metres
        largest = max((area for area in areas if area > 0), default=0) * self.metres**2
        name, size = next((name, size) for name, size, least in _AREA_UNITS if largest >= least * size)
        return name + self.proviso, self.metres**2 / size


def has_lengths(settings: JointSettings) -> bool:
    """Whether a width or a range is typed. It is in the columns' own unit, unless the settings name another."""
    return any((settings.bandwidth, settings.y_bandwidth, settings.zoom, settings.y_zoom))


def units_of(rows: Rows, titles: Sequence[str], settings: JointSettings) -> AxisUnits:
    """The units of rows whose columns have these titles."""
    told = settings.axis_units
    if settings.asinh:
        plane = plane_for(rows.points, rows.names, rows.weights, asinh=settings.asinh)
        return AxisUnits({"same_unit": told == "same", "asinh": plane.cofactors})
    if told in ON_THE_GROUND:
        return _on_the_ground(rows, order_of_degrees(titles) if told == "degrees" else told)
    if told != "auto":
        return AxisUnits({"same_unit": told == "same"}, _asinh_advice(rows))
    return _proposed(rows, titles, has_lengths(settings))


def _proposed(rows: Rows, titles: Sequence[str], is_typed: bool) -> AxisUnits:
    """What the titles state, with a note that offers the way back. What only the values suggest is asked."""
    columns, both = rows.points.T, listing(rows.names)
    stated = stated_coordinates(titles)
    if stated in IN_DEGREES:
        return _of_degrees(rows, stated, is_typed)
    if not is_map(columns, titles):
        return AxisUnits({"same_unit": False}, _asinh_advice(rows))
    if may_be_metres(columns, titles):
        answers = {"Metres": {"axis_units": "m"}, "Another unit": {"axis_units": "same"}}
        question = Question(
            "unit", f"Are {both} in metres? They look like a map's grid, but do not say.", answers, "labels"
        )
        return AxisUnits({"same_unit": True}, (question,), METRES_IN["m"], ", if in metres")
    text = f"{both} are taken to be in one unit, as on a map."
    note = Note("unit", text, action="Their units differ", remedy={"axis_units": "different"})
    return _on_the_ground(rows, stated, note) if stated else AxisUnits({"same_unit": True}, (note,))


def _of_degrees(rows: Rows, order: str, is_typed: bool) -> AxisUnits:
    """The units of columns that are called longitude and latitude."""
    both = listing(rows.names)
    if not are_degrees(rows.points[:, IN_DEGREES[order]]):
        text = (
            f"The columns {both} are not projected, since a latitude is beyond ±90 or a longitude beyond ±360. "
            "Check which is which, their unit, and any code for a missing value."
        )
        return AxisUnits({"same_unit": False}, (Note("unit", text),))
    if is_typed:
        text = f"Typed widths and ranges are in degrees, so {both} are not projected and areas are in square degrees."
        remedy = {"axis_units": "degrees", **dict.fromkeys(SCALED)}
        return AxisUnits({"same_unit": False}, (Note("unit", text, action="Project to kilometres", remedy=remedy),))
    text = f"The columns {both} are taken as degrees, and projected to kilometres on a map that keeps areas."
    return _on_the_ground(rows, order, Note("unit", text, action="Do not project", remedy={"axis_units": "different"}))


def _on_the_ground(rows: Rows, coordinates: str, *notes: Note) -> AxisUnits:
    plane = plane_for(rows.points, rows.names, coordinates=coordinates)
    centre = plane.projection and astuple(plane.projection)
    return AxisUnits({"coordinates": coordinates, "centre": centre}, notes, plane.metres)


def _asinh_advice(rows: Rows) -> tuple[Note, ...]:
    return (asinh_offer(SCALED),) if any(map(needs_asinh, rows.points.T)) else ()

"""The plane on which points are smoothed: their columns as they are, on asinh axes, or as a map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats, subset
from kde_core.axis import DataAxis
from kde_core.axis.asinh import AsinhAxis, as_cofactor, choose_cofactor, is_chosen, is_wanted
from kde_core.axis.globe import Projection, are_degrees
from kde_core.checks import as_choice
from kde_core.errors import InputError

METRES_IN = {"lon-lat": 1000.0, "lat-lon": 1000.0, "m": 1.0, "km": 1000.0}
"""For each kind of coordinates, the length of one unit of the plane. Degrees are projected to kilometres."""
IN_DEGREES = {"lon-lat": [0, 1], "lat-lon": [1, 0]}
"""The places of the longitude and the latitude among the columns."""
HECTARE = 1e4  # Square metres.
_MOST_CELLS = 200  # They give the usual size of a cell to a few percent.
_DECIMALS = 9  # Of a kilometre. Finer digits are the noise of floats, which would pass for a spread across a meridian.


@dataclass(frozen=True)
class Plane:
    """The way from (n, d) points in the data's units to those that are drawn, and on to those of the analysis.

    Attributes:
        axes: One for each column, if any of them is not linear.
        coordinates: A key of ``METRES_IN`` if the points are places on the ground, and else "".
        projection: What turns their degrees into kilometres east and north.

    >>> plane = plane_for(np.array([[60.0, 10], [60, 12]]), ["lat", "lon"], coordinates="lat-lon")
    >>> plane.labels(["lat", "lon"]), plane.to_analysis(np.array([[60.0, 12]])).round().tolist()
    (('East of 11°E (km)', 'North of 60°N (km)'), [[56.0, 0.0]])
    """

    axes: tuple[DataAxis, ...] = ()
    coordinates: str = ""
    projection: Projection | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the analysis is in the data's own units."""
        return not self.axes and self.projection is None

    @property
    def cofactors(self) -> list[float | None] | None:
        """That of each column, if any lies on an asinh axis."""
        return [axis.asinh for axis in self.axes] or None

    @property
    def metres(self) -> float | None:
        """The length of one unit on the ground, if it is a map."""
        return METRES_IN.get(self.coordinates)

    @property
    def width_unit(self) -> str:
        """The unit of bandwidths, if it is known without the columns' names."""
        return "km" if self.projection else AsinhAxis.width_unit if self.axes else self.coordinates

    def axis(self, column: int) -> DataAxis:
        """The axis along which one column is drawn."""
        return self.axes[column] if self.axes else DataAxis()

    def labels(self, names: Sequence[str]) -> tuple[str, ...]:
        """The titles of a figure's axes, for columns with these names."""
        if self.projection is None:
            return tuple(names)
        longitude, latitude = self.projection.place
        return f"East of {longitude} (km)", f"North of {latitude} (km)"

    def analysed(self, names: Sequence[str]) -> tuple[str, ...]:
        """What the kernel's axes are called."""
        if self.projection:
            return "east (km)", "north (km)"
        axes = map(self.axis, range(len(names)))
        return tuple(
            axis.formula if isinstance(axis, AsinhAxis) else name for axis, name in zip(axes, names, strict=True)
        )

    def projected(self, points: Floats) -> Floats:
        """Points in the data's units, as they are drawn. Degrees that are not on the globe give NaN."""
        if self.projection is None:
            return points
        degrees = points[:, IN_DEGREES[self.coordinates]]
        on_globe = np.isfinite(degrees[:, :1]) & (np.abs(degrees[:, 1:]) <= 90)
        return self.projection.to_plane(np.where(on_globe, degrees, np.nan)).round(_DECIMALS)

    def to_analysis(self, points: Floats) -> Floats:
        """Points in the data's units, on the plane of the analysis."""
        if not self.axes:
            return self.projected(points)
        return np.array([axis.to_analysis(column) for axis, column in zip(self.axes, points.T, strict=True)]).T

    def unrounded(self, points: Floats, steps: Floats) -> tuple[Floats, Floats]:
        """Points that were rounded to these steps, spread over their cells on the plane; and a usual cell's size.

        The spreading is seeded. Cells differ in size on the plane, so the upper quartile stands for them.
        """
        least, most = points.min(axis=0) - steps / 2, points.max(axis=0) + steps / 2
        if self.projection:
            latitude = IN_DEGREES[self.coordinates][1]
            least[latitude], most[latitude] = max(least[latitude], -90), min(most[latitude], 90)

        def moved(rows: Floats, by: Floats) -> Floats:
            return self.to_analysis((rows + by).clip(least, most))

        some = points[subset(len(points), _MOST_CELLS)]
        sides = np.array([moved(some, step / 2) - moved(some, -step / 2) for step in np.diag(steps)])
        offsets = np.random.default_rng(0).uniform(-0.5, 0.5, points.shape) * steps
        return moved(points, offsets), np.quantile(np.linalg.norm(sides, axis=0), 0.75, axis=0)

    def drawn(self, points: Floats) -> Floats:
        """Points on the plane of the analysis, as they are drawn."""
        if not self.axes:
            return points
        return np.column_stack([axis.from_analysis(column) for axis, column in zip(self.axes, points.T, strict=True)])

    def from_analysis(self, points: Floats) -> Floats:
        """Points on the plane of the analysis, in the data's units."""
        if self.projection is None:
            return self.drawn(points)
        return self.projection.to_degrees(points)[:, IN_DEGREES[self.coordinates]]


def plane_for(
    points: Floats,
    names: Sequence[str],
    weights: Floats | None = None,
    *,
    asinh: Any = None,
    coordinates: str | None = None,
    centre: Any = None,
) -> Plane:
    """The plane that these arguments of ``joint_density`` mean for finite (n, d) points."""
    axes = _asinh_axes(points, names, weights, asinh)
    if coordinates is not None:
        as_choice(coordinates, list(METRES_IN), "kind of coordinates")
        if len(names) != 2 or axes:
            raise InputError("A map has two columns, and no asinh axis. Leave out the coordinates, or else the rest.")
    if coordinates not in IN_DEGREES:
        if centre is not None:
            raise InputError('Only degrees are projected around a centre. Say so, as with coordinates="lon-lat".')
        return Plane(axes, coordinates or "")
    degrees = points[:, IN_DEGREES[coordinates]]
    if not are_degrees(degrees):
        longitude, latitude = (names[column] for column in IN_DEGREES[coordinates])
        raise InputError(
            f"In degrees, the longitude ({longitude}) lies within ±360 and the latitude ({latitude}) within ±90, but "
            f"they reach {np.abs(degrees[:, 0]).max():g} and {np.abs(degrees[:, 1]).max():g}. "
            "Check which is which, their unit, and any code for a missing value."
        )
    return Plane((), coordinates, Projection.around(degrees) if centre is None else Projection.at(centre))


def _asinh_axes(points: Floats, names: Sequence[str], weights: Floats | None, asinh: Any) -> tuple[DataAxis, ...]:
    """An axis for each column, from one ``asinh`` for all or one for each; none if all stay linear."""
    wishes = list(asinh) if isinstance(asinh, list | tuple) or np.ndim(asinh) else [asinh] * len(names)
    if len(wishes) != len(names):
        raise InputError(f"Give asinh as True, as one cofactor, or as one for each of the {len(names)} columns.")
    if not any(map(is_wanted, wishes)):
        return ()

    def axis_of(name: str, column: Floats, wish: Any) -> DataAxis:
        if not is_wanted(wish):
            return DataAxis(name)
        axis = AsinhAxis(name, cofactor=choose_cofactor(column, weights) if is_chosen(wish) else as_cofactor(wish))
        axis.check(column, float(column.min()), float(column.max()))
        return axis

    return tuple(map(axis_of, names, points.T, wishes))

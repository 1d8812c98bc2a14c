"""The numbers of the 2-D view, as sheets and for the exported JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.axis import DataAxis
from kde_core.figure import Axis
from kde_core.joint.density import JointDensity
from kde_core.joint.maps import shared_unit
from kde_core.report.export import TRANSFORMED_VERSION
from kde_core.report.model import Fact
from kde_core.report.sheet import Sheet, Writing
from kde_core.units import split_unit
from kde_core.views.joint.figures import Contours
from kde_core.views.joint.units import AxisUnits
from kde_core.wording import number

Joints = Mapping[str, JointDensity]


def widths(joints: Joints, axes: Sequence[DataAxis]) -> Sheet:
    """Each group's size and kernel."""
    x, y = _analysed(joints)
    header = ["Group", "n", f"Width along {x}", f"Width along {y}", "Kernel correlation"]
    rows = [[name, joint.n, *joint.bandwidth.tolist(), joint.tilt] for name, joint in joints.items()]
    shown = 5 if any(row[-1] for row in rows) else 4
    sheet = Sheet.from_rows("groups", "Groups", header[:shown], [row[:shown] for row in rows])
    timed = {heading: axis for heading, axis in zip(header[2:4], axes, strict=True) if axis.counts_seconds}
    return replace(sheet, writings={heading: Writing(heading, axis.width_text) for heading, axis in timed.items()})


def _analysed(joints: Joints) -> tuple[str, ...]:
    first = next(iter(joints.values()))
    return first.plane.analysed(first.names)


def range_facts(contours: Contours, units: AxisUnits) -> list[Fact]:
    """On a map, the area of the widest contour; of groups, the least and the greatest."""
    every = [contour for found in contours.values() for contour in found]
    widest = max((contour.probability for contour in every), default=0)
    sizes = [contour.area for contour in every if contour.probability == widest and contour.area > 0]
    if not units.metres or len(sizes) < len(contours):
        return []
    unit, factor = units.for_areas(sizes)
    ends = dict.fromkeys(number(factor * size, 3) for size in (min(sizes), max(sizes)))
    return [Fact(f"{100 * widest:g}% range{'s' * (len(sizes) > 1)}", f"{' to '.join(ends)} {unit}")]


def areas(contours: Contours, names: Sequence[str], units: AxisUnits) -> Sheet:
    """Each contour's area, and the share of the points inside it. On a map the widest comes first."""
    unit, factor = shared_unit(names), 1.0
    if units.metres:
        product, factor = units.for_areas([contour.area for found in contours.values() for contour in found])
    elif units.keywords.get("asinh"):
        product = "asinh units²"
    else:
        product = f"{unit}²" if unit.isalpha() else " × ".join(split_unit(name)[1] or name for name in names)
    header = ["Group", "Contour (%)", f"Area ({product})", "Points inside (%)"]
    rows = [
        [name, round(100 * contour.probability, 9), factor * contour.area, 100 * contour.inside]
        for name, found in contours.items()
        for contour in sorted(found, key=lambda contour: contour.probability, reverse=bool(units.metres))
    ]
    first = int(not any(contours))
    return Sheet.from_rows("areas", "Areas", header[first:], [row[first:] for row in rows])


def grids(joints: Joints, ranges: Mapping[int, Axis]) -> Sheet:
    """The density at the nodes of each group's grid, within the ``ranges`` of the figure's axes 0 and 1."""
    parts = []
    for name, joint in joints.items():
        positions, heights = joint.nodes()
        drawn, kept = joint.plane.projected(positions), np.full(len(positions), True)
        for side, axis in ranges.items():
            kept &= (drawn[:, side] >= axis.low) & (drawn[:, side] <= axis.high)
        parts.append((name, (*positions[kept].T, np.ravel(heights)[kept])))
    first = next(iter(joints.values()))
    return _stacked("grid", "Density on a grid", (*first.names, _density_title(first)), parts)


def _density_title(joint: JointDensity) -> str:
    unit = joint.plane.width_unit.removesuffix("s")
    return "Density" if joint.plane.is_plain else f"Density (per {unit}²)"


def outlines(contours: Contours, joint: JointDensity) -> Sheet:
    """The corners of every contour's rings, in the columns of any one of the densities."""
    parts = [
        (name, np.broadcast_arrays(contour.probability, contour.level, index, *ring.T))
        for name, found in contours.items()
        for contour in found
        for index, ring in enumerate(contour.rings, 1)
    ]
    return _stacked("contours", "Contours", ("Probability", _density_title(joint), "Ring", *joint.names), parts)


def costs(joints: Joints) -> Sheet:
    """The cost at each pair of widths."""
    surfaces = {name: joint.surface for name, joint in joints.items() if joint.surface}
    parts = [(name, (*np.meshgrid(one.x, one.y, indexing="ij"), one.cost)) for name, one in surfaces.items()]
    return _stacked("cost", "Cost", (*(f"Width along {name}" for name in _analysed(joints)), "Cost"), parts)


def _stacked(key: str, title: str, header: tuple[str, ...], parts: Sequence[tuple[str, Sequence[Any]]]) -> Sheet:
    """Each group's arrays as columns. They go by place, since a column of the data may bear any name."""
    blocks = [(name, {str(place): np.ravel(array) for place, array in enumerate(arrays)}) for name, arrays in parts]
    grouped = any(name for name, _ in parts)
    sheet = Sheet.stacked(key, title, blocks, "Group" if grouped else "")
    return replace(sheet, header=("Group", *header) if grouped else header)


def results(joints: Joints, contours: Contours) -> dict[str, Any]:
    """Every group's kernel, grid, contours and cost."""
    series = [
        {
            "name": name,
            "n": joint.n,
            "method": joint.method,
            "bandwidth": joint.bandwidth,
            "same_unit": joint.same_unit,
            "covariance": joint.covariance,
            **vars(joint.grid()),
            "contours": [{**vars(contour), "rings": list(contour.rings)} for contour in contours[name]],
            "cost": joint.surface and vars(joint.surface),
            "notes": list(joint.notes),
        }
        for name, joint in joints.items()
    ]
    first = next(iter(joints.values()))
    plane = first.plane
    return {
        **({} if plane.is_plain else {"version": TRANSFORMED_VERSION}),
        "columns": list(first.names),
        "asinh": plane.cofactors,
        "coordinates": plane.coordinates or None,
        "centre": plane.projection and vars(plane.projection),
        "series": series,
    }

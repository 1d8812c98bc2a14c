"""Figures of joint densities: contours over the points with the marginals, and the cost surface."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from kde_core.arrays import Floats, subset
from kde_core.axis.planes import Plane
from kde_core.axis.times import axis_of_column
from kde_core.errors import InputError
from kde_core.figure import INK, MUTED, Area, Axis, Figure, Layer, Line, Panel, Points, Regions
from kde_core.figure.palette import dash_of, marker_of
from kde_core.joint.contours import Contour, rings_above
from kde_core.joint.density import JointDensity
from kde_core.joint.grids import kernel_grid
from kde_core.numerics.kernels import CUT
from kde_core.reading.table import Table
from kde_core.views.ranges import RangeSettings
from kde_core.wording import listing, number

MOST_POINTS = 2000
TOGETHER = (0.5, 0.9)  # The contours of each of several groups.
THINNEST = (1.0, 0.6)  # A map's least width and height, over its longer side.
Contours = Mapping[str, Sequence[Contour]]
Framing = Callable[[Axis, Literal["x", "y"]], Axis]


def result_figure(joint: object) -> Figure | None:
    """The figure of one density in two dimensions."""
    if not isinstance(joint, JointDensity):
        return None
    if len(joint.names) != 2:
        raise InputError(f"Only a density of two columns can be drawn, not of {len(joint.names)}; pick two.")
    return main_figure({"": joint}, {"": joint.contours()}, {"": 0})


def scatter(points: Floats, color: int, total: int, name: str = "") -> Points:
    """One group's share of the points that are drawn, out of ``total`` in all groups."""
    x, y = points[subset(len(points), max(30, MOST_POINTS * len(points) // total))].T
    size, opacity = (5.0, 0.8) if total <= 500 else (3.5, 0.55) if total <= 1500 else (2.5, 0.4)
    return Points(x, y, size, marker_of(color), name=name, color=color, opacity=opacity)


def thinned(total: int) -> str:
    """A sentence to append to a summary if not all points are drawn."""
    return f" About {MOST_POINTS:,} of the rows, drawn at random, are shown." if total > MOST_POINTS else ""


def shared_axes(joints: Sequence[JointDensity]) -> tuple[Axis, Axis]:
    """Axes that hold the bulk of every density."""
    views = np.array([joint.view for joint in joints])
    low, high = views[:, :, 0].min(axis=0), views[:, :, 1].max(axis=0)
    # At equal scales, a river would leave a figure too thin for its labels.
    room = np.maximum((high - low).max() * np.array(THINNEST) - (high - low), 0) / 2 * joints[0].same_unit
    plane = joints[0].plane
    x, y = map(Axis, plane.labels(joints[0].names), *plane.drawn(np.array([low - room, high + room])).tolist())
    if plane.axes:
        x, y = (
            replace(axis, data=own, ticks=own.ticks(axis.low, axis.high))
            for axis, own in zip((x, y), plane.axes, strict=True)
        )
    return x, y


def main_figure(
    joints: Mapping[str, JointDensity],
    contours: Contours,
    colors: Mapping[str, int],
    frame: Framing = lambda axis, _: axis,
    *,
    points: bool = True,
    marginals: bool = True,
) -> Figure:
    """Filled contours over the points, for one density or for named groups."""
    x, y = shared_axes(list(joints.values()))
    x, y = frame(x, "x"), frame(y, "y")
    total, grouped = sum(joint.n for joint in joints.values()), len(joints) > 1
    dots: list[Layer] = []
    fills: list[Layer] = []
    for name, joint in joints.items():
        color, label = colors[name], f"{name} (n = {joint.n:,})" if grouped else ""
        if points:
            layer = scatter(joint.plane.drawn(joint.points), color, total, label)
            dots.append(
                layer if grouped else replace(layer, color=INK, size=min(layer.size, 4), opacity=0.6 * layer.opacity)
            )
        nested = sorted(contours[name], key=lambda contour: -contour.probability)
        names = ["" if grouped else f"{100 * contour.probability:g}%" for contour in nested]
        shades = np.linspace(*((0.1, 0.26) if grouped else (0.12, 0.6)), len(nested))
        outlines = [tuple(map(joint.plane.projected, contour.rings)) for contour in nested]
        fills += _shells(outlines, names, shades, color)
        path = _joined([ring for rings in outlines for ring in rings])
        fills.append(Line(path[:, 0], path[:, 1], dash_of(color), width=1, color=color, name="" if points else label))
    first = next(iter(joints.values()))
    shares = sorted({contour.probability for found in contours.values() for contour in found})
    percents = listing([f"{100 * share:g}%" for share in shares]) or "none"
    groups = f" in {len(joints)} groups" if grouped else ""
    summary = (
        f"Joint density of {listing(first.names)}{groups}{_setting(first.plane)}, from {total:,} rows. "
        f"The contours enclose {percents} of the probability.{thinned(total) if points else ''}"
    )
    if grouped:
        fills.append(Line(np.empty(0), np.empty(0), width=1, name=f"Contours: {percents}", color=MUTED))
    main = Panel(x, y, (*dots, *fills), row=int(marginals), equal=first.same_unit and not first.plane.axes)
    if not marginals:
        return Figure("main", "Joint density", summary, (main,), aspect=0.72)
    panels = main, _marginal(joints, colors, x, 0), _marginal(joints, colors, y, 1)
    return Figure("main", "Joint density", summary, panels, rows=(0.16, 1.0), columns=(1.0, 0.13), aspect=0.76)


def _setting(plane: Plane) -> str:
    return ", on an equal-area map" if plane.projection else ", on asinh axes" if plane.axes else ""


def _shells(nested: Sequence[tuple[Floats, ...]], names: Sequence[str], shades: Floats, color: int) -> list[Layer]:
    """Each region without the next one inside it, so that its legend entry has the shade that is seen."""
    inner = [*nested[1:], ()]
    return [
        Regions((*rings, *(hole[::-1] for hole in holes)), name=name, color=color, opacity=float(shade))
        for rings, holes, name, shade in zip(nested, inner, names, shades, strict=False)
    ]


def _joined(rings: Sequence[Floats]) -> Floats:
    return np.concatenate([np.empty((0, 2)), *(part for ring in rings for part in (ring, np.full((1, 2), np.nan)))])


def profile(joint: JointDensity, column: int, axis: Axis) -> tuple[Floats, Floats]:
    """One column's density along an axis, with piles of equal values smoothed as they are in the plane."""
    line = joint.plane.axis(column)
    low, high = line.to_analysis(np.array([axis.low, axis.high])).tolist()
    span = high - low
    width = max(float(joint.bandwidth[column]), span / 1500)
    along = np.linspace(low, high, int(np.clip(4 * span / width, 150, 1000)))
    values = joint.points[:, column]
    # Beyond the kernels' reach the curve is 0, which is most of the axis for one of many groups.
    first, last = along.searchsorted([values.min() - CUT * width, values.max() + CUT * width])
    along = along[max(first - 2, 0) : last + 2]
    flat = np.vstack([values, np.zeros(joint.n)])
    sums = kernel_grid(flat, joint.weights, np.diag([width**2, 0.01]), along, np.arange(2.0))[:, 0]
    return line.from_analysis(along), sums / (joint.n * width * np.sqrt(2 * np.pi))


def _marginal(joints: Mapping[str, JointDensity], colors: Mapping[str, int], axis: Axis, column: int) -> Panel:
    layers: list[Layer] = []
    tallest = 0.0
    for name, joint in joints.items():
        color, (along, height) = colors[name], profile(joint, column, axis)
        tallest = max(tallest, float(height.max()))
        if column == 0:
            layers += (
                Area(along, 0 * height, height, color=color, opacity=0.15),
                Line(along, height, dash_of(color), width=1.5, color=color),
            )
        else:
            ring = np.column_stack([np.r_[0, height, 0], np.r_[along[0], along, along[-1]]])
            layers += (
                Regions((ring,), color=color, opacity=0.15),
                Line(height, along, dash_of(color), width=1.5, color=color),
            )
    bare = Axis("", 0, 1.08 * tallest or 1, ticks=())
    return Panel(axis, bare, tuple(layers)) if column == 0 else Panel(bare, axis, tuple(layers), row=1, column=1)


def cost_figure(chosen: JointDensity, used: JointDensity, group: str = "") -> Figure | None:
    """The cost around the chosen widths, in stronger colour where it is lower."""
    surface = chosen.surface
    if surface is None or min(surface.cost.shape) < 2:
        return None
    logs = np.log(surface.x), np.log(surface.y)
    levels = np.quantile(surface.cost, [0.85, 0.65, 0.45, 0.28, 0.15, 0.06, 0.015])
    nested = [tuple(map(np.exp, rings)) for rings in rings_above(*logs, -surface.cost, -levels)]
    layers = _shells(nested, [""] * len(levels), np.linspace(0.08, 0.7, len(levels)), 0)
    best, typed = (np.diag(np.linalg.cholesky(joint.covariance))[:, None] for joint in (chosen, used))
    layers.append(Points(best[0], best[1], 10, name="Chosen widths", color=1))
    if used is not chosen:
        layers.append(Points(typed[0], typed[1], 10, "diamond", name="Typed widths", color=INK))
    across, up = chosen.plane.analysed(chosen.names)
    tilt = f", at fixed {across}" if chosen.tilt else ""
    x = Axis(f"Width along {across}", surface.x[0], surface.x[-1], log=True)
    y = Axis(f"Width along {up}{tilt}", surface.y[0], surface.y[-1], log=True)
    summary = (
        f"The cost for each pair of widths, in stronger colour where it is lower. "
        f"The chosen widths are {number(best[0, 0])} and "
        f"{number(best[1, 0])}; the cost shown runs from {number(surface.cost.min())} to {number(surface.cost.max())}."
    )
    heading = f"Cost surface{f' of {group}' if group else ''} (stronger colour is lower)"
    return Figure("cost", heading, summary, (Panel(x, y, tuple(layers)),), aspect=0.6)


def framing(table: Table, settings: RangeSettings) -> Framing:
    """Gives an axis its typed range, and dates or clock times if it shows such a column."""
    axes = {each.name: axis_of_column(each.name, each.unit, each.origin) for each in table.suited("joint").columns}
    return lambda axis, side: settings.ranged(replace(axis, data=axis.data or axes.get(axis.label)), side)

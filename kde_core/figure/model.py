"""Figures as plain data: panels on a grid, each with two axes and a few layers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from kde_core.axis import DataAxis, LogAxis, Ticks

Dash = Literal["solid", "dashed", "dotted", "long", "dashdot"]
Side = Literal["beside", "above"]
Marker = Literal["circle", "diamond", "square", "triangle"]


@dataclass(frozen=True)
class Axis:
    """One axis, in data units also when it is a log or an asinh axis.

    Attributes:
        low, high: The range shown.
        ticks: Positions with their labels; ``None`` leaves them to the back end, and ``()`` means none.
        limits: The range that holds everything, if the layers are made anew for each range shown.
        data: The axis of the values, if this one shows a column of data.
    """

    label: str
    low: float
    high: float
    log: bool = False
    ticks: Ticks | None = None
    limits: tuple[float, float] | None = None
    data: DataAxis | None = None

    @property
    def scale(self) -> DataAxis | None:
        """What spaces the values, by its map to the axis of the analysis; None if they are spaced evenly."""
        if self.log:
            return LogAxis()
        return None if self.data is None or self.data.linear else self.data


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """What all layers have. Layers with the same ``name`` share a legend entry; an empty name has none."""

    name: str = ""
    color: int = 0
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Line(Layer):
    """Points joined in order; NaN lifts the pen. ``width`` is in CSS pixels."""

    x: Floats
    y: Floats
    dash: Dash = "solid"
    width: float = 2.0


@dataclass(frozen=True, eq=False)
class Area(Layer):
    """The area between two curves. A histogram is a band whose ``x`` holds each edge twice."""

    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Points(Layer):
    """Markers of ``size`` CSS pixels across, each with a label above it if ``labels`` is given."""

    x: Floats
    y: Floats
    size: float = 7.0
    marker: Marker = "circle"
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Segments(Layer):
    """Upright strokes from ``low`` to ``high``: rugs, rasters and stems."""

    x: Floats
    low: Floats
    high: Floats
    width: float = 1.0


@dataclass(frozen=True, eq=False)
class Regions(Layer):
    """A filled shape. Each ring has shape (corners, 2); a hole winds against the ring around it."""

    rings: tuple[Floats, ...]


@dataclass(frozen=True)
class ColorScale:
    """Values from ``low`` to ``high`` as colours; those beyond take the end's. A diverging one has a neutral middle."""

    label: str
    low: float
    high: float
    diverging: bool = False


@dataclass(frozen=True, eq=False)
class Image(Layer):
    """A heat map of equal cells; NaN is left blank. The images of a figure share one scale, and its colour bar.

    Attributes:
        values: By row and column.
        x, y: The outer edges of the first and the last column, and of the first and the last row.
        rows: What each row is called, if it stands for something with a name.
    """

    values: Floats
    x: tuple[float, float]
    y: tuple[float, float]
    scale: ColorScale
    rows: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Stencil(Layer):
    """Marks too many to draw one by one, as the cells of a fine grid, laid out like those of an ``Image``."""

    marked: NDArray[np.bool_]
    x: tuple[float, float]
    y: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Rule(Layer):
    """A line across the whole panel, where ``axis`` has the value ``at``."""

    axis: Literal["x", "y"]
    at: float
    label: str = ""
    dash: Dash = "dashed"


@dataclass(frozen=True, eq=False)
class Panel:
    """A plot area. Layers are drawn in order and clipped to it; a title with no room beside it goes above.

    If the main panel is ``equal``, the figure is drawn smaller so that a unit has one length along both its axes.
    """

    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    row: int = 0
    column: int = 0
    title: str = ""
    title_at: Side = "beside"
    equal: bool = False


@dataclass(frozen=True)
class Grip:
    """A range along the main panel's x axis, whose ends the user can drag in the page. They set an ``option``."""

    option: str
    label: str
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Figure:
    """Panels on a grid, with row 0 on top.

    Panels in one column share their x range and only the lowest labels it; panels in one row share their
    y range and only the leftmost labels it.

    Attributes:
        key: A name that stays the same from one report to the next, such as ``"main"`` or ``"cost"``.
        heading: What the figure is, for the page around it.
        summary: What it shows, in words.
        title: Text drawn above the panels.
        rows, columns: Relative heights and widths.
        aspect: The height that suits it, over its width.
        main: The panel that holds the result itself, and takes its label.
        colors: Colours as "#rrggbb" that replace those of the palette, by their number.
    """

    key: str
    heading: str
    summary: str
    panels: tuple[Panel, ...]
    title: str = ""
    rows: tuple[float, ...] = (1.0,)
    columns: tuple[float, ...] = (1.0,)
    aspect: float = 0.55
    main: int = 0
    grips: tuple[Grip, ...] = ()
    colors: Mapping[int, str] = field(default_factory=dict)

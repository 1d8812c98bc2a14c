"""What a plot shows, decided once. The page and Matplotlib only draw these layers."""

from kde_core.figure.model import (
    Area,
    Axis,
    ColorScale,
    Figure,
    Grip,
    Image,
    Layer,
    Line,
    Panel,
    Points,
    Regions,
    Rule,
    Segments,
    Stencil,
)
from kde_core.figure.palette import INK, MUTED

__all__ = [
    "INK",
    "MUTED",
    "Area",
    "Axis",
    "ColorScale",
    "Figure",
    "Grip",
    "Image",
    "Layer",
    "Line",
    "Panel",
    "Points",
    "Regions",
    "Rule",
    "Segments",
    "Stencil",
]

"""The marks that all lessons share, so that one look always means one thing."""

from typing import Any

import numpy as np

import kde_core as kc
from kde_core.arrays import Floats
from kde_core.figure import INK, Axis, Layer, Line, Panel, Points
from kde_core.figure.layers import curve_line, rug
from kde_core.notes import Note

Estimated = kc.Curve | kc.Scale
"""What the library returns. The samples of the lessons are continuous, and so always give a curve."""
RUG_ROWS = (1.0, 0.08)
THICK = 2.5


def remark(text: str, action: str = "", **controls: float) -> Note:
    """What a scene teaches. With an ``action`` it has a button, which sets these controls."""
    return Note("offer", text, action=action, remedy=controls)


def truth_line(x: Floats, y: Floats, name: str = "Truth") -> Line:
    """What the estimates aim at."""
    return Line(x, y, name=name, color=INK, dash="dashed", width=1.5)


def estimate_line(curve: Estimated, axis: Axis, **style: Any) -> Line:
    """The visible part of an estimate."""
    return curve_line(curve.x, curve.y, axis, **{"width": THICK, **style})


def marker(x: float, y: float, label: str = "", **style: Any) -> Points:
    """One point that matters."""
    return Points(np.array([x]), np.array([y]), **{"size": 11, "labels": (label,) if label else (), **style})


def strip(axis: Axis, *layers: Layer, row: int = 1, lanes: int = 1) -> Panel:
    """A low panel for rugs."""
    return Panel(axis, Axis("", 0, lanes, ticks=()), layers, row=row)


def values_strip(values: Floats, axis: Axis, row: int = 1) -> Panel:
    """One stroke for each value."""
    few = len(values) <= 100
    strokes = rug(np.sort(values), axis, color=INK, width=1.5 if few else 1, opacity=0.85 if few else 0.5)
    return strip(axis, strokes, row=row)

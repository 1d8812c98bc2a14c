"""Figures as JSON, with no more digits than can be seen."""

import binascii
import math
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.figure.model import Axis, Figure, Image, Layer, Panel, Regions, Stencil

DIGITS = 5
BLANK = 255  # The byte of an image's empty cells. The others run from the low end of its scale to the high end.


@np.errstate(all="ignore")
def figure_json(figure: Figure) -> dict[str, Any]:
    """The figure's fields as JSON values. Each layer gains a ``type``, and NaN becomes ``None``."""
    panels = [
        {**vars(panel), "x": _axis(panel.x), "y": _axis(panel.y), "layers": [_layer(x, panel) for x in panel.layers]}
        for panel in figure.panels
    ]
    grips = [dict(vars(grip)) for grip in figure.grips]
    colors = {str(number): color for number, color in figure.colors.items()}
    return {**vars(figure), "panels": panels, "grips": grips, "colors": colors}


def _axis(axis: Axis) -> dict[str, Any]:
    fields = dict(vars(axis))
    data = fields.pop("data")
    return {**fields, "calendar": data and data.calendar, "asinh": data and data.asinh, "period": data and data.period}


def _layer(layer: Layer, panel: Panel) -> dict[str, Any]:
    if isinstance(layer, Image):
        return {"type": "image", **vars(layer), **_cells(layer), "scale": {**vars(layer.scale)}}
    if isinstance(layer, Stencil):
        bits = binascii.b2a_base64(np.packbits(layer.marked, bitorder="little").tobytes(), newline=False).decode()
        return {"type": "stencil", **vars(layer), "marked": bits, "shape": layer.marked.shape}
    fields = {
        name: _rounded(value, panel.x if name == "x" else panel.y) if isinstance(value, np.ndarray) else value
        for name, value in vars(layer).items()
    }
    if isinstance(layer, Regions):
        fields["rings"] = [{"x": _rounded(r[:, 0], panel.x), "y": _rounded(r[:, 1], panel.y)} for r in layer.rings]
    return {"type": type(layer).__name__.lower(), **fields}


def _cells(image: Image) -> dict[str, Any]:
    """A byte for each cell, row by row, in Base64."""
    low, high = image.scale.low, image.scale.high
    shades = np.clip((image.values - low) * ((BLANK - 1) / (high - low)) + 0.5, 0, BLANK - 1)
    cells = np.where(np.isnan(shades), BLANK, shades).astype(np.uint8)
    return {"values": binascii.b2a_base64(cells.tobytes(), newline=False).decode(), "shape": cells.shape}


def _rounded(values: Floats, axis: Axis) -> list[float | None]:
    """Values to a hundred-thousandth of the range shown; on a log or asinh axis, of each value or better."""
    span: Floats | float = axis.high - axis.low
    if axis.scale:
        span = np.minimum(np.abs(values) + (axis.scale.asinh or 0), span)
    scale = 10.0 ** (DIGITS - np.floor(np.log10(span)))
    rounded = np.rint(values * scale) / scale
    # Whole numbers are shorter, and several times as quick to write.
    whole = rounded.astype(np.int32)
    numbers: list[float | None] = (whole if (whole == rounded).all() else rounded).tolist()
    for index in (~np.isfinite(rounded)).nonzero()[0].tolist():
        numbers[index] = float(values[index]) if math.isfinite(values[index]) else None
    return numbers

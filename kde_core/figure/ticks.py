"""Matplotlib's ticks, thinned until their labels stand apart."""

from typing import Any

import numpy as np
from matplotlib.axis import XAxis, YAxis
from matplotlib.ticker import AutoLocator, FixedLocator, Locator

LETTER_WIDTH = 0.62  # That of a digit, over the font's size.


class _Spaced(Locator):
    def __call__(self) -> Any:
        ticks, axis = np.asarray(super().__call__()), self.axis
        assert isinstance(axis, XAxis | YAxis)
        if len(ticks) < 2:
            return ticks
        labels = axis.get_major_formatter().format_ticks(ticks.tolist())
        size = float(axis.majorTicks[0].label1.get_fontsize()) * axis.axes.figure.dpi / 72
        if isinstance(axis, XAxis):
            room = np.array([len(label) + 1 for label in labels]) * LETTER_WIDTH * size
            places = axis.axes.get_xaxis_transform().transform(np.column_stack([ticks, 0 * ticks]))[:, 0]
        else:
            room = np.array([label.count("\n") + 1 for label in labels]) * size
            places = axis.axes.get_yaxis_transform().transform(np.column_stack([0 * ticks, ticks]))[:, 1]
        # The two halves of an asinh axis mirror each other, so its 0 must stay.
        anchor = int(np.abs(ticks).argmin()) if axis.get_scale() == "asinh" else 0
        for stride in range(1, len(ticks)):
            kept = slice(anchor % stride, None, stride)
            if (np.abs(np.diff(places[kept])) >= (room[kept][1:] + room[kept][:-1]) / 2).all():
                break
        return ticks[kept]


class SpacedAutoLocator(_Spaced, AutoLocator):
    """Round numbers."""


class SpacedFixedLocator(_Spaced, FixedLocator):
    """Given positions."""

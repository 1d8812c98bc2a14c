"""Matplotlib's ticks along a horizontal axis, thinned until their labels stand apart."""

from typing import Any

import numpy as np
from matplotlib.axis import XAxis
from matplotlib.ticker import AutoLocator, FixedLocator, Locator

LETTER_WIDTH = 0.62  # That of a digit, over the font's size.


class _Spaced(Locator):
    def __call__(self) -> Any:
        ticks, axis = np.asarray(super().__call__()), self.axis
        assert isinstance(axis, XAxis)
        if len(ticks) < 2:
            return ticks
        letters = np.array([len(label) + 1 for label in axis.get_major_formatter().format_ticks(ticks.tolist())])
        widths = letters * LETTER_WIDTH * float(axis.majorTicks[0].label1.get_fontsize()) * axis.axes.figure.dpi / 72
        places = axis.axes.get_xaxis_transform().transform(np.column_stack([ticks, 0 * ticks]))[:, 0]
        # The two halves of an asinh axis mirror each other, so its 0 must stay.
        anchor = int(np.abs(ticks).argmin()) if axis.get_scale() == "asinh" else 0
        for stride in range(1, len(ticks)):
            kept = slice(anchor % stride, None, stride)
            if (np.abs(np.diff(places[kept])) >= (widths[kept][1:] + widths[kept][:-1]) / 2).all():
                break
        return ticks[kept]


class SpacedAutoLocator(_Spaced, AutoLocator):
    """Round numbers."""


class SpacedFixedLocator(_Spaced, FixedLocator):
    """Given positions."""

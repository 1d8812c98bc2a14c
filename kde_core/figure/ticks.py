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
        for stride in range(1, len(ticks)):
            if (np.abs(np.diff(places[::stride])) >= (widths[::stride][1:] + widths[::stride][:-1]) / 2).all():
                break
        return ticks[::stride]


class SpacedAutoLocator(_Spaced, AutoLocator):
    """Round numbers."""


class SpacedFixedLocator(_Spaced, FixedLocator):
    """Given positions."""

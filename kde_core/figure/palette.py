"""The colours of every figure, in the page and in Matplotlib. A layer's colour is a number: 0, 1, 2, ... for series."""

from collections.abc import Mapping
from typing import NamedTuple

from kde_core.figure.model import Dash, Marker

INK = -1
MUTED = -2
_SET = 6  # So many colours can be told apart with red-green blindness.
_DASHES: tuple[Dash, ...] = ("solid", "long", "dashdot", "dotted")
_MARKERS: tuple[Marker, ...] = ("circle", "triangle", "square")
LOOKS = _SET * len(_DASHES)


def dash_of(number: int) -> Dash:
    """The dash of a series among others. Those with the same dash have their colours from one set of six."""
    return _DASHES[number % LOOKS // _SET]


def marker_of(number: int) -> Marker:
    """The marker of a series. Neighbours differ in it, and so do series of one colour."""
    return _MARKERS[(number + number // len(_LIGHT)) % len(_MARKERS)]


class Palette(NamedTuple):
    """The first six series are Okabe and Ito's colour-blind-safe set, and the next three Paul Tol's. The last three
    are the farthest from those in Oklab, also with protanopia and deuteranopia.

    A colour scale runs evenly through the stops of ``sequential`` or of ``diverging``. The ``chosen`` colours of a
    figure replace those of single series.
    """

    series: tuple[str, ...]
    ink: str
    muted: str
    sequential: tuple[str, ...]
    diverging: tuple[str, ...]
    chosen: Mapping[int, str] | None = None

    def color(self, number: int) -> str:
        """The colour that has this number."""
        if self.chosen and number in self.chosen:
            return self.chosen[number]
        return self.ink if number == INK else self.muted if number == MUTED else self.series[number % len(self.series)]


_LIGHT = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#999933", "#882255", "#8877ff", "#776622", "#9944bb"),
)
_DARK = (
    *("#56b4e9", "#f5873a", "#2fc79b", "#e595c1", "#f0e442", "#7d9bff"),
    *("#bbccee", "#bbcc33", "#ff8899", "#44ffaa", "#668800", "#bb44aa"),
)
# Smith and van der Walt's viridis, and Brewer's blue to red. On a dark page it is the middle that is dark.
_VIRIDIS = ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725")
_BLUE_RED = ("#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7", "#fddbc7", "#f4a582", "#d6604d", "#b2182b")
_BLUE_ORANGE = ("#b5dcff", "#62aee8", "#357ab0", "#2a4d6c", "#23272e", "#6b4028", "#b05f26", "#ee8f45", "#ffd0a0")
PALETTES = {
    "light": Palette(_LIGHT, "#1c2430", "#7b8593", _VIRIDIS, _BLUE_RED),
    "dark": Palette(_DARK, "#e4e8ee", "#8b96a5", _VIRIDIS, _BLUE_ORANGE),
    "paper": Palette(_LIGHT, "#000000", "#777777", _VIRIDIS, _BLUE_RED),
}

"""The colours of every figure, in the page and in Matplotlib. A layer's colour is a slot: 0, 1, 2, ... for series."""

from typing import NamedTuple

INK = -1
MUTED = -2


class Palette(NamedTuple):
    """The first six series are Okabe and Ito's colour-blind-safe set, and the rest Paul Tol's."""

    series: tuple[str, ...]
    ink: str
    muted: str

    def color(self, slot: int) -> str:
        """The colour of a slot."""
        return self.ink if slot == INK else self.muted if slot == MUTED else self.series[slot % len(self.series)]


_LIGHT = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#999933", "#882255")
_DARK = ("#56b4e9", "#f5873a", "#2fc79b", "#e595c1", "#f0e442", "#7d9bff", "#bbccee", "#bbcc33", "#ff8899")
PALETTES = {
    "light": Palette(_LIGHT, "#1c2430", "#7b8593"),
    "dark": Palette(_DARK, "#e4e8ee", "#8b96a5"),
    "paper": Palette(_LIGHT, "#000000", "#777777"),
}

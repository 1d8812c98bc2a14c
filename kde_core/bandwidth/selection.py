"""The result of choosing a bandwidth or a bin width."""

from dataclasses import dataclass, field

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.notes import Note


def _empty() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Frozen):
    """A chosen width, with the evidence for it.

    Attributes:
        method: The selector's name.
        value: The width in the data's unit: a kernel's standard deviation, or a bin width. For widths
            that vary along the axis, their median over the data.
        candidates: The widths tried, ascending; empty for a rule of thumb.
        cost: The cost at each candidate; lower is better. For the L2 selectors and for histograms it
            estimates the integrated squared error less the integral of the truth squared.
        rivals: Other local minima of the cost that come close to the chosen one.
        stiffness: The adaptive method's stiffness, between 0 and 1.
        stiffnesses: The stiffnesses tried, with ``stiffness_cost`` at each.
        notes: What was decided on the way.
        undercut: Whether a narrower rival has a lower cost, by less than its standard error.
    """

    method: str
    value: float
    candidates: Floats = field(default_factory=_empty)
    cost: Floats = field(default_factory=_empty)
    rivals: tuple[float, ...] = ()
    stiffness: float | None = None
    stiffnesses: Floats = field(default_factory=_empty)
    stiffness_cost: Floats = field(default_factory=_empty)
    notes: tuple[Note, ...] = ()
    undercut: bool = False

    def __repr__(self) -> str:
        rivals = f", rivals=({', '.join(f'{rival:.4g}' for rival in self.rivals)})" if self.rivals else ""
        stiffness = "" if self.stiffness is None else f", stiffness={self.stiffness:.3g}"
        return f"Selection(method={self.method!r}, value={self.value:.5g}{rivals}{stiffness})"

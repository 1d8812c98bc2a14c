"""The locally adaptive bandwidth."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from kde_core.bandwidth.selection import Selection
from kde_core.errors import InputError
from kde_core.estimators.adaptive.balloon import Balloon
from kde_core.estimators.adaptive.stiffness import LocalCosts
from kde_core.estimators.adaptive.windows import WINDOWS
from kde_core.estimators.multiscale.cells import CellMoments
from kde_core.estimators.multiscale.frame import Frame
from kde_core.estimators.multiscale.ladder import build_levels
from kde_core.numerics.sample import Sample

_STIFFNESSES = 2 ** (np.arange(-7, 1) / 2)
_SMALLEST_STIFFNESS = 0.01
_MANY_NODES = 50_000
_WIDTHS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Adaptive:
    """The locally adaptive Gauss bandwidth of Shimazaki and Shinomoto (2010), Algorithm 2 and Eq. 12 to 18.

    Pass it as ``bandwidth=``; ``"adaptive"`` stands for ``Adaptive()``.

    Attributes:
        window: The weight function that localises the cost: "boxcar", "gauss", "laplace" or "cauchy".
        stiffness: The ratio of the local bandwidth to the scale of the window that chose it, from 0.01
            to 1; it has no unit. Small values give a nearly fixed bandwidth. None chooses it by its cost.

    >>> Adaptive(window="gauss", stiffness=0.5)
    Adaptive(window='gauss', stiffness=0.5)
    """

    window: str = "boxcar"
    stiffness: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.window, str) or self.window not in WINDOWS:
            raise InputError(f"Unknown window {self.window!r}. Use one of: {', '.join(WINDOWS)}.")
        typed: object = self.stiffness
        if typed is not None and not (isinstance(typed, Real) and _SMALLEST_STIFFNESS <= float(typed) <= 1):
            raise InputError(
                f"The stiffness must be a number from {_SMALLEST_STIFFNESS} to 1, not {typed!r}. "
                "Leave it out to have it chosen."
            )

    def fit(self, sample: Sample, pilot: float) -> tuple[Balloon, Selection]:
        """Estimate the density of a sample whose best fixed bandwidth is ``pilot``."""
        frame = Frame.around(sample, pilot)
        cells = CellMoments.of(sample, frame)
        costs = LocalCosts(build_levels(cells), WINDOWS[self.window])
        nodes = costs.finest.nodes
        tried = _STIFFNESSES if len(nodes) < _MANY_NODES else _STIFFNESSES[1::2]
        if self.stiffness is not None:
            tried = np.union1d(tried, [float(self.stiffness)])

        cost, kept = np.full(len(tried), np.inf), nodes
        batch = max(_WIDTHS_AT_ONCE // len(nodes), 1)
        for start in range(0, len(tried), batch):
            part = slice(start, start + batch)
            widths = costs.widths(tried[part])
            cost[part] = costs.cost(widths, tried[part]) / frame.step
            chosen = int(cost.argmin() if self.stiffness is None else np.searchsorted(tried, self.stiffness))
            if start <= chosen < part.stop:
                kept = widths[chosen - start]

        estimate = Balloon.of(cells, nodes, kept, sample.bounds)
        return estimate, Selection(
            "adaptive",
            cells.median(estimate.x, estimate.bandwidth),
            stiffness=float(tried[chosen]),
            stiffnesses=tried,
            stiffness_cost=cost,
            notes=frame.notes(pilot),
        )

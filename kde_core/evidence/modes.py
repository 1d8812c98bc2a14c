"""Which peaks the data support: the valleys that no one-peaked density explains, and the stretches between them."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.clumps import without_clumps
from kde_core.evidence.unimodal import Ogive, Staircase
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations

LEAST_VALUES = 10
MOST_MODES = 100
_FOCUS = 4
"""The level is shared among the steps by this power of their surprise, so that most goes to one or two of them."""
MODES_SENTENCE = (
    "Peaks were tested without smoothing: the likeliest one-peaked staircase density was fitted, each of its steps was "
    "tested for evenness (by Rayleigh's test, three further harmonics and a likelihood-ratio scan, with the level "
    "shared among the steps), and the data were split at each valley found and tested again."
)


@dataclass(frozen=True)
class Mode:
    """A stretch of the axis that holds one peak.

    Attributes:
        start, end: The valleys on either side; infinite where there is none.
        p_value: The evidence for the valley at its end; 1 for the last.
        low, high: The confidence interval for the position of its top.
    """

    start: float
    end: float
    p_value: float
    low: float
    high: float


@dataclass(frozen=True)
class Modes:
    """The modes from left to right, and the p-value against there being just one; or why there is no test."""

    found: tuple[Mode, ...] = ()
    p_value: float | None = None
    refusal: str = ""
    circle: tuple[Boundary, float] | None = None
    """For periodic data, their turn and where it was cut open."""

    def on_line(self, positions: Floats) -> Floats:
        """Positions on the axis of the analysis, on the line along which the modes lie."""
        return self.circle[0].turned(positions, self.circle[1]) if self.circle else positions


@dataclass(frozen=True, eq=False)
class _Part:
    start: float
    end: float
    p_value: float
    staircase: Staircase


_FOUND: WeakKeyDictionary[Observations, dict[tuple[float, bool], Modes]] = WeakKeyDictionary()


def find_modes(data: Observations, level: float, *, levels: bool = False) -> Modes:
    """The modes, whatever the bandwidth, and so found only once. With ``levels``, positions are the ranks of those."""
    found = _FOUND.setdefault(data, {})
    if (level, levels) not in found:
        found[level, levels] = _split(without_clumps(data), level, levels)
    return found[level, levels]


def _points(data: Observations, levels: bool) -> Sample:
    if levels and data.levels:
        ranks = np.arange(float(data.levels.values.size))
        turn = Boundary(-0.5, ranks.size - 0.5, periodic=data.boundary.periodic)
        return replace(data.levels, values=ranks, boundary=turn)
    return (data.drawn if data.trials else data.selecting).at_hand


def _ogive(sample: Sample, data: Observations) -> Ogive:
    ogive = Ogive.of(sample)
    if data.replicates:
        ogive = replace(ogive, squares=ogive.squares * data.crowding)
    return ogive.rounded(data.ties.heap_step) if data.ties.heap_step else ogive


def _split(data: Observations, level: float, levels: bool) -> Modes:
    """Split the data at one valley after another while the evidence lasts."""
    if (replicates := data.replicates) and not replicates.enough:
        quirk = "a burst" if data.trials else f"the level of one {replicates.kind}"
        few = f"with fewer than {replicates.least} {replicates.kind}s"
        return Modes(refusal=f"{few}, {quirk} cannot be told from a peak of the {'rate' if data.trials else 'density'}")
    sample = _points(data, levels)
    cut = sample.sparsest() if sample.boundary.periodic else 0.0
    ogive = _ogive(sample.opened(cut), data)
    if ogive.x.size < 3 or ogive.worth < LEAST_VALUES - 1.5:
        return Modes(refusal=f"the data are worth fewer than {LEAST_VALUES} independent values, or hardly vary")

    def part(start: float, end: float, p_value: float) -> _Part:
        knots = slice(*ogive.x.searchsorted([start, end]))
        return _Part(start, end, p_value, Staircase(ogive.at(knots).thinned()))

    parts, p_values = [part(-math.inf, math.inf, 1.0)], [0.0]
    while len(parts) < MOST_MODES:
        steps = [(place, step) for place, each in enumerate(parts) for step in each.staircase.steps]
        shares = np.array([step.surprise for _, step in steps]) ** _FOCUS
        chances = np.array([step.p_value for _, step in steps]).clip(1e-300, 1 - 1e-16)
        adjusted = -np.expm1(np.log1p(-chances) * shares.sum() / shares)
        p_values.append(max(p_values[-1], float(adjusted.min(initial=1))))
        if p_values[-1] >= 1 - level:
            break
        place, step = steps[int(adjusted.argmin())]
        whole, valley = parts[place], step.valley()
        parts[place : place + 1] = part(whole.start, valley, p_values[-1]), part(valley, whole.end, whole.p_value)
    found = tuple(Mode(each.start, each.end, each.p_value, *_top(each.staircase.ogive, level)) for each in parts)
    return Modes(found, p_values[1], circle=(sample.boundary, cut) if sample.boundary.periodic else None)


def _top(ogive: Ogive, level: float) -> tuple[float, float]:
    """Where the top of a one-peaked staircase has at least 1 - ``level`` of the best likelihood.

    In simulated normal and skewed samples of 50 to 3,000 values, the true top has less with about that chance.
    """
    if ogive.x.size < 3:
        return float(ogive.x[0]), float(ogive.x[-1])
    # In fine cells the top would chase two values that happen to be close.
    cells = ogive.thinned(8 + round(4 * ogive.worth ** (1 / 3)))
    fits = Staircase(cells).fits * ogive.worth / (ogive.weight[-1] - ogive.weight[0])
    near = np.flatnonzero(fits >= fits.max() + math.log(1 - level))
    return float(cells.x[near[0]]), float(cells.x[near[-1]])

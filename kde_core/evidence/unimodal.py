"""The one-peaked staircase that fits a sample best, and the test of each of its steps.

The staircase levels every valley, so a second peak hides inside one step. Given where the steps end, the values on
a step that is truly level lie as evenly spread points do around a circle (Groeneboom, 1983), and on a slope more
evenly still. So each step has a p-value without any resampling, whatever the shape of the rest.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.numerics.sample import Sample, run_starts

_MOST_KNOTS = 320
_LEAST_WORTH = 3.0
_HARMONICS = 4
_COSTS = (1.2, 14.0)
"""The factors on the p-value of Rayleigh's test, and on each of those for ripples and a narrow gap. The tests overlap,
so that together they keep about the level."""
_SCAN_TAIL = (0.085, 2.3)
"""On a step of n values the scan passes b with the chance a log(n + 1)^k b^2 exp(-b^2 / 2). These are a and k, fitted
to simulated steps of 3 to 1,000 values."""
_USUAL_SIZE = 0.55
"""On a smooth slope, a step holds about this power of the number of values from it outwards."""


@dataclass(frozen=True, eq=False)
class Ogive:
    """The weight of the data below each of some ascending knots, and that of its squares; straight between them."""

    x: Floats
    weight: Floats
    squares: Floats

    @staticmethod
    def of(sample: Sample) -> "Ogive":
        """A knot at each value; or, if most values are rounded or merged with others, halfway between them."""
        firsts = run_starts(np.diff(sample.values) > 1e-14 * np.abs(sample.values[1:]))
        x, weights, squares = sample.values[firsts], *np.add.reduceat([sample.weights, sample.squares], firsts, axis=1)
        if x.size > 1 and 2 * (squares / weights).sum() < weights.sum():
            x = np.concatenate(([1.5 * x[0] - x[1] / 2], (x[1:] + x[:-1]) / 2, [1.5 * x[-1] - x[-2] / 2]))
        else:
            weights, squares = ((each[1:] + each[:-1]) / 2 for each in (weights, squares))
        return Ogive(x, *(np.concatenate(([0.0], each.cumsum())) for each in (weights, squares)))

    def at(self, knots: slice | Indices) -> "Ogive":
        """Only some of the knots."""
        return Ogive(self.x[knots], self.weight[knots], self.squares[knots])

    def mirrored(self) -> "Ogive":
        """The same data on an axis that runs the other way."""
        return Ogive(-self.x[::-1], -self.weight[::-1], -self.squares[::-1])

    def rounded(self, step: float) -> "Ogive":
        """The same data as if each value were rounded to a multiple of ``step``."""
        multiples = np.rint(self.x / step)
        edges = step * distinct_values(np.concatenate((multiples - 0.5, multiples + 0.5)))
        return Ogive(edges, np.interp(edges, self.x, self.weight), np.interp(edges, self.x, self.squares))

    def thinned(self, most: int = _MOST_KNOTS) -> "Ogive":
        """About so many knots: closer in the tails, and on both sides of each wide gap."""
        if self.x.size <= most:
            return self
        shares = np.sin(np.linspace(0, math.pi / 2, most * 3 // 4)) ** 2
        by_weight = self.weight.searchsorted(self.weight[0] + shares * (self.weight[-1] - self.weight[0]))
        across = self.x.searchsorted(np.linspace(self.x[0], self.x[-1], most // 4))
        wide = across[1:][across[1:] == across[:-1]]
        last = self.x.size - 1
        return self.at(distinct_values(np.concatenate((by_weight, wide, wide - 1, [0, last])).clip(0, last)))

    @property
    def worth(self) -> float:
        """The number of independent values that the data are worth."""
        squares = float(self.squares[-1] - self.squares[0])
        return (
            float(self.weight[-1] - self.weight[0]) ** 2 / squares if squares > 1e-13 * abs(self.squares[-1]) else 0.0
        )


def _rising(ogive: Ogive, sign: int) -> tuple[list[int], Floats]:
    """For the data up to each knot, where the last step of their rising staircase starts, and its log-likelihood.

    With ``sign`` -1 the staircase falls. This pools adjacent violators, and keeps the result of every prefix.
    """
    x, below = ogive.x.tolist(), ogive.weight.tolist()
    starts, heights, fits = [0], [-math.inf], [0.0]
    for end in range(1, len(x)):
        start = end - 1
        while (height := sign * (below[end] - below[start]) / (x[end] - x[start])) <= heights[start]:
            start = starts[start]
        starts.append(start)
        heights.append(height)
        fits.append(fits[start] + (below[end] - below[start]) * math.log(sign * height or 1e-300))
    return starts, np.array(fits)


class Staircase:
    """The likeliest density that rises to one knot and falls after it; with ``sign`` -1, that falls and then rises.

    Attributes:
        fits: The log-likelihood with the turn at each knot; ``turn`` is the best of these.
    """

    def __init__(self, ogive: Ogive, sign: int = 1) -> None:
        self.ogive = ogive
        (self._left, before), (self._right, after) = _rising(ogive, sign), _rising(ogive.mirrored(), sign)
        self.fits: Floats = before + after[::-1]
        self.turn = int(self.fits.argmax())

    @cached_property
    def steps(self) -> list["Tread"]:
        """The steps that hold enough values to be tested."""
        steps = []
        for mirrored, starts in ((False, self._left), (True, self._right)):
            ogive, end = (self.ogive.mirrored(), len(starts) - 1 - self.turn) if mirrored else (self.ogive, self.turn)
            while end:
                start = starts[end]
                if end - start > 1 and (step := ogive.at(slice(start, end + 1))).worth >= _LEAST_WORTH:
                    surprise = step.worth / ogive.at(slice(end + 1)).worth ** _USUAL_SIZE
                    steps.append(Tread(step, mirrored, surprise))
                end = start
        return steps


@dataclass(frozen=True, eq=False)
class Tread:
    """One step of a staircase, turned so that it runs inwards: any peak in it comes first, and then the valley.

    Attributes:
        surprise: Its size over the usual size of a step there. That is known before the step is looked into.
    """

    ogive: Ogive
    mirrored: bool
    surprise: float

    @cached_property
    def p_value(self) -> float:
        """The chance of values so uneven on a level step: by Rayleigh's test, or by one for finer detail."""
        ogive, size = self.ogive, self.ogive.worth
        places, shares = ((each - each[0]) / (each[-1] - each[0]) for each in (ogive.x, ogive.weight))
        at_knot = np.minimum(np.diff(ogive.squares) / np.maximum(np.diff(ogive.weight), 1e-150) ** 2, 1)
        lengths = _resultants(places, np.diff(shares), at_knot)
        # Zar's approximation of the tail, for each harmonic.
        first, *ripples = np.exp(np.sqrt(1 + 4 * size + 4 * size**2 * (1 - lengths**2).clip(0)) - 1 - 2 * size).tolist()
        detail = min(*ripples, _scan(places[1:-1], shares[1:-1], size))
        return float(min(_COSTS[0] * first, _COSTS[1] * detail, 1))

    def valley(self) -> float:
        """The middle of the sparsest cell."""
        x, turn = self.ogive.x, Staircase(self.ogive, -1).turn
        cells = slice(max(turn - 1, 0), turn + 2)
        lowest = cells.start + int((np.diff(self.ogive.weight[cells]) / np.diff(x[cells])).argmin())
        return float(x[lowest] + x[lowest + 1]) / (-2 if self.mirrored else 2)


def _resultants(places: Floats, masses: Floats, at_knot: Floats) -> Floats:
    """Each harmonic's mean resultant length. Of a cell's mass, a part lies at its end and the rest is spread."""
    harmonics = np.arange(1.0, _HARMONICS + 1)[:, None]
    spread = np.exp(1j * math.pi * harmonics * (places[1:] + places[:-1])) * np.sinc(harmonics * np.diff(places))
    ends = np.exp(2j * math.pi * harmonics * places[1:])
    lengths: Floats = np.abs((spread + at_knot * (ends - spread)) @ masses)
    return lengths


def _scan(places: Floats, shares: Floats, size: float) -> float:
    """The p-value of the likeliest single change of height."""
    seen, even = (each.clip(1e-15, 1 - 1e-15) for each in (shares, places))
    losses = seen * np.log(seen / even) + (1 - seen) * np.log((1 - seen) / (1 - even))
    deviance, (factor, power) = max(2 * size * float(losses.max()), 2), _SCAN_TAIL
    return float(factor * math.log(size + 1) ** power * deviance * math.exp(-deviance / 2))

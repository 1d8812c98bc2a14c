"""What curves and the shares of a scale have in common: their data, and the distribution that they describe."""

import cmath
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from kde_core.arrays import Floats, Frozen, ascending
from kde_core.axis import DataAxis
from kde_core.checks import as_bounds, as_floats, as_generator, as_number, as_whole
from kde_core.curves.summary import QUARTERS, Summary, data_quantiles, unseen_share
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.observations.censoring import CensoredShare, drawn_range
from kde_core.observations.dataset import Dataset
from kde_core.observations.treatment import PointMass


@dataclass(frozen=True, eq=False)
class Cumulative:
    """The integral of a density that is straight between ascending nodes; a repeated node may carry a jump."""

    x: Floats
    y: Floats
    below: Floats

    @staticmethod
    def of(x: Floats, y: Floats, masses: Floats, shares: Floats) -> "Cumulative":
        """From a curve of any scale, and ascending point masses with their shares of the whole."""
        if masses.size:
            places = np.repeat(x.searchsorted(masses), 2)
            doubled = np.repeat(masses, 2)
            x, y = np.insert(x, places, doubled), np.insert(y, places, np.interp(doubled, x, y))
        below = np.zeros(x.size)
        areas = np.add(y[1:], y[:-1], out=below[1:])
        areas *= x[1:] - x[:-1]
        scale = 2 * (1 - shares.sum()) / areas.sum()
        areas *= scale / 2
        areas[x.searchsorted(masses)] += shares
        areas.cumsum(out=areas)
        below /= below[-1]
        return Cumulative(x, y * scale, below)

    @staticmethod
    def of_levels(levels: Floats, weights: Floats) -> "Cumulative":
        """From ascending point masses alone."""
        below = np.concatenate(([0.0], weights.cumsum())).repeat(2)[1:-1]
        return Cumulative(levels.repeat(2), np.zeros(below.size), below / below[-1])

    def at(self, positions: Floats, *, inclusive: bool = True) -> Floats:
        """The share at or below each position; strictly below unless ``inclusive``."""
        cell = self.x.searchsorted(positions, "right" if inclusive else "left") - 1
        inside = cell.clip(0, self.x.size - 2)
        length = self.x[inside + 1] - self.x[inside]
        run = np.clip(positions - self.x[inside], 0, length)
        rise = (self.y[inside + 1] - self.y[inside]) * run / np.where(length > 0, length, 1)
        shares = np.minimum(self.below[inside] + run * (self.y[inside] + rise / 2), 1)
        return np.where(np.isnan(positions), np.nan, np.where(cell > inside, 1.0, shares))

    def inverse(self, shares: Floats) -> Floats:
        """The least position at or below which each share lies."""
        cell = (self.below.searchsorted(np.maximum(shares, 1e-300)) - 1).clip(0, self.x.size - 2)
        length, area = self.x[cell + 1] - self.x[cell], shares - self.below[cell]
        start, rise = self.y[cell] * length, (self.y[cell + 1] - self.y[cell]) * length
        root = start + np.sqrt(np.maximum(start**2 + 2 * rise * area, 0))
        positions: Floats = self.x[cell] + length * np.clip(2 * area / np.where(root > 0, root, 1), 0, 1)
        return positions


class BeyondLimit(float):
    """A quantile that lies in a censored share. It is infinite, so that no sum takes it for the limit itself.

    >>> quantile = BeyondLimit(CensoredShare("below", 0.5, 0.4))
    >>> quantile, quantile < 0.5, quantile.censored.limit
    (below 0.5, True, 0.5)
    """

    censored: CensoredShare

    def __new__(cls, censored: CensoredShare) -> Self:
        made = super().__new__(cls, "-inf" if censored.side == "below" else "inf")
        made.censored = censored
        return made

    def __getnewargs__(self) -> tuple[CensoredShare]:  # type: ignore[override]
        return (self.censored,)

    def __repr__(self) -> str:
        return self.censored.text

    def __format__(self, spec: str) -> str:
        return self.censored.text


@dataclass(frozen=True, eq=False, repr=False)
class Distribution(Frozen, Shown, ABC):
    """The base of ``Curve`` and ``Scale``.

    Attributes:
        x: Ascending positions in the data's unit: the levels of a scale, or enough to draw and integrate a curve.
        kernel: The name of the kernel that smooths the data, or that would.
        point_masses: Values so frequent that they are kept apart from the curve; for a scale, every level.
        view: The range that shows the bulk of the data.
        values: The observations or events used, for a rug.
        notes: Everything that was decided for you.
    """

    x: Floats
    dataset: Dataset
    kernel: str
    point_masses: tuple[PointMass, ...]
    view: tuple[float, float]
    values: Floats
    notes: tuple[Note, ...]

    @property
    def axis(self) -> DataAxis:
        """The name, the unit and the kind of the values."""
        return self.dataset.axis

    @property
    def n(self) -> int:
        """The number of observations or events used."""
        return self.dataset.n

    @property
    def trials(self) -> int | None:
        """The number of trials, empty ones included; None unless it is a rate."""
        return self.dataset.trials

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """The bounds or the window; None on an open side."""
        return self.dataset.boundary.pair

    @property
    def log(self) -> bool:
        """Whether the estimate was made on a log axis."""
        return self.axis.log

    @property
    def asinh(self) -> float | None:
        """The cofactor, if the estimate was made on an asinh axis."""
        return self.axis.asinh

    @property
    def period(self) -> float | None:
        """The length of one turn of periodic data, which ``bounds`` then span."""
        return self.axis.period

    @property
    def censored(self) -> tuple[CensoredShare, ...]:
        """The shares beyond the detection limits, and that of zeros on a log axis. With them the area is 1."""
        return self.dataset.censored

    @property
    def circular_mean(self) -> float:
        """The direction of the data's mean on the circle. It says little if ``resultant_length`` is near 0."""
        angle = cmath.phase(self._resultant)
        return float(self.dataset.in_unit(np.array(angle / math.tau * self.dataset.boundary.length)))

    @property
    def resultant_length(self) -> float:
        """How closely periodic data gather around their mean: from 0, if not at all, to 1."""
        return abs(self._resultant)

    @cached_property
    def has_quantiles(self) -> bool:
        """Whether there is a first value: on a circle, only if the data leave half of it empty."""
        if not (self.period and (data := self.dataset.observations)):
            return bool(self.n)
        values = ascending(np.append(data.drawn.coarse.values, [mass.value for mass in self.point_masses]))
        return bool(np.diff(values, append=values[0] + self.period).max() > self.period / 2)

    @cached_property
    def _resultant(self) -> complex:
        if not (self.period and (data := self.dataset.observations)):
            raise InputError("Only periodic data have a circular mean. Give density their period.")
        angles = data.values * (math.tau / self.period)
        return complex(*(np.average(wave(angles), weights=data.weights) for wave in (np.cos, np.sin)))

    def cdf(self, at: Any) -> Floats:
        """The share of the data at or below each position, point masses included; for a rate, the share of events.

        On a circle it counts from the start of the turn. Past a detection limit it is not known, and NaN.

        >>> import kde_core as kc
        >>> round(float(kc.density([-1, 1]).cdf(0)), 2)
        0.5
        """
        return self._below(self._numbers(at))[()]

    @cached_property
    def summary(self) -> Summary:
        """The number, the median and the quartiles of the data themselves.

        >>> import kde_core as kc
        >>> kc.density([1, 2, 4, 8, 16]).summary
        Summary(n=5, median=4.0, quartiles=(2.0, 8.0))
        """
        found = self.own_quantiles(QUARTERS).tolist() if self.has_quantiles else [math.nan] * 3
        lower, median, upper = map(self._as_given, found)
        return Summary(self.n, median, (lower, upper))

    def own_quantiles(self, shares: Floats) -> Floats:
        """Quantiles of the data themselves, as plain numbers: the quick way to many of ``quantile(p, smoothed=False)``.

        >>> import kde_core as kc
        >>> kc.density([1, 2, 4, 8, 16]).own_quantiles(np.array([0.5, 1])).tolist()
        [4.0, 16.0]
        """
        return data_quantiles(self.dataset, shares, self.circular_mean + self.period / 2 if self.period else None)

    def _as_given(self, value: float) -> Any:
        """One of those as a date, or as lying beyond a limit, if it is that."""
        if math.isinf(value):
            return BeyondLimit(unseen_share(self.dataset.rows, value))
        return value if math.isnan(value) else self.axis.dates(value)

    def quantile(self, p: Any, *, smoothed: bool = True) -> Any:
        """The position at or below which each share ``p`` lies. One past a detection limit is infinite.

        It is read from the curve. Unless ``smoothed``, it is that of the data themselves, as in ``summary``.

        >>> import kde_core as kc
        >>> curve = kc.density([0.5, 0.5, 0.7, 1.1, 1.9], censored=[True, True, False, False, False])
        >>> curve.quantile(0.25), bool(curve.quantile(0.5) > 0.5)
        (below 0.5, True)
        """
        shares = as_floats(p, "the shares")
        if not ((shares >= 0) & (shares <= 1)).all():
            raise InputError("Quantiles need shares from 0 to 1. Write 95% as 0.95.")
        if self.period and not self.has_quantiles:
            raise InputError("These data go round a circle, so they have no quantiles. Use circular_mean or share.")
        if not smoothed and self.n:
            own = self.own_quantiles(shares.ravel()).reshape(shares.shape)
            return self.axis.dates(own) if shares.ndim else self._as_given(float(own))
        if self.period:
            shares = (shares.clip(1e-9, 1 - 1e-9) + self.cdf(self.circular_mean + self.period / 2)) % 1
        values = self._inverse(shares)[()]
        if not shares.ndim and np.isinf(values):
            return BeyondLimit(self.censored[0 if values < 0 else -1])
        return self.axis.dates(values)

    def share(self, low: Any, high: Any) -> float:
        """The share of the data in a closed interval; None leaves a side open. On a circle it may pass the turn's end.

        >>> import kde_core as kc
        >>> round(kc.density([350, 0, 10], period=360, bandwidth=5).share(270, 90), 3)
        1.0
        """
        ends = [None if end is None else as_number(self._numbers(end), "end of the interval") for end in (low, high)]
        given = None not in ends and (self.period or ends[0] == ends[1])
        start, end = np.array(ends if given else as_bounds(ends, "interval"), dtype=np.float64)
        if given and self.period and end - start >= self.period:
            return 1.0
        share = float(self._below(end) - self._below(start, inclusive=False))
        passes_the_end = self.period and given and self.axis.wrap(start) > self.axis.wrap(end)
        return share + bool(passes_the_end)

    def sample(self, size: int, rng: Any = None) -> Any:
        """Random draws from the estimate; ``rng`` is a seed or a NumPy generator. A censored draw is its limit.

        >>> import kde_core as kc
        >>> kc.density([0, 1, 3]).sample(5, rng=0).shape
        (5,)
        """
        shares = as_generator(rng).random(as_whole(size, "number of draws", 0, 10**8))
        return self.axis.dates(self._inverse(shares).clip(*drawn_range(self.censored)))

    @property
    @abstractmethod
    def _cumulative(self) -> Cumulative:
        """The distribution of the measured data, on the axis of the analysis."""

    def _numbers(self, at: Any) -> Floats:
        return as_floats(self.axis.numbers(at), "the positions")

    def _below(self, values: Floats, *, inclusive: bool = True) -> Floats:
        """The share at or below values in the data's unit; NaN past a limit, where it is not known."""
        shares = self._cumulative.at(self.axis.to_analysis(values), inclusive=inclusive)
        shares = np.where(np.isinf(values), values > 0, shares) * self.dataset.measured_share
        for each in self.censored:
            if each.side == "at":
                shares = shares + each.share * (values >= 0 if inclusive else values > 0)
            else:
                shares = shares + each.share * (each.side == "below")
                past = values < each.limit if each.side == "below" else values > each.limit
                shares = np.where(past, np.nan, shares)
        low, high = self.dataset.possible
        low = max(low, self.axis.lowest)
        # Past the limits, the share is known again where the variable itself ends.
        return np.where(np.isnan(shares) & (values <= low), 0, np.where(np.isnan(shares) & (values >= high), 1, shares))

    def _inverse(self, shares: Floats) -> Floats:
        """The least value at or below which each share lies; infinite if it is past a limit."""
        lowest = sum(each.share for each in self.censored if each.side != "above")
        positions = self._cumulative.inverse(((shares - lowest) / self.dataset.measured_share).clip(0, 1))
        values = self.dataset.in_unit(positions)
        for mass in () if self.axis.linear else self.point_masses:
            values = np.where(positions == self.axis.to_analysis(np.array(mass.value)), mass.value, values)
        for each in self.censored:
            inside = shares > 1 - each.share if each.side == "above" else shares <= each.share
            values = np.where(inside, 0.0 if each.side == "at" else BeyondLimit(each), values)
        return values

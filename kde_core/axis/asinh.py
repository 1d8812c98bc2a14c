"""The asinh axis: linear around 0 and logarithmic far from it, for data with negatives over several decades."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats, subset
from kde_core.axis import DataAxis, Ticks
from kde_core.checks import LARGEST, as_positive
from kde_core.errors import InputError
from kde_core.wording import number, typeset

_OVER_NOISE = 3.0
"""The chosen cofactor over the median size of the negative values. Of normal noise around 0, that makes two standard
deviations; below one, the axis would split the noise into two peaks."""
_SMALLEST_SHARE = 0.05  # Of the sizes. So many lie in the linear part, however few are negative. Set by judgement.
_OVER_SMALL = 15.0
"""The axis is offered if the 95th percentile of the sizes is so many times their lower quartile. Normal noise has 6 and
an exponential 10; most channels of a cytometer have over 20."""
_OVER_COFACTOR = 4.0  # That percentile must also lie so far past the linear part. For normal noise it is 1.
_FEWEST, _GLIMPSE = 20, 1000  # The values from which those ratios can be told, and that are enough for it.
_FURTHEST = 690.0  # The natural logarithm of 1e300. A float ends at 1e308.
_NEARLY_EVEN = math.log(5)  # As long as a log axis whose ends lie five times apart.
_TICK_GAP = 1 / 12  # Of the axis: the least that keeps labels of six digits apart in a figure of the usual width.
_TICK_SLACK = 1.2  # Near the cofactor, round numbers lie about so much closer together than on a log axis.
_TICK_FACTORS = ((1, 2, 5), (1, 3), (1,))  # Within a decade, from the finest.


@dataclass(frozen=True)
class AsinhAxis(DataAxis):
    """Any values, analysed as asinh(x / cofactor).

    >>> axis = AsinhAxis("CD4", cofactor=500)
    >>> axis.to_analysis(np.array([-500, 0, 50_000])).round(2).tolist(), axis.density_unit
    ([-0.88, 0.0, 5.3], 'per asinh unit')
    >>> [label for _, label in axis.ticks(-2000, 200_000)]
    ['−1000', '0', '1000', '3000', '10000', '30000', '100000']
    """

    cofactor: float = 1.0

    linear = False
    width_unit = "asinh units"

    @property
    def asinh(self) -> float:
        return self.cofactor

    @property
    def spacing(self) -> str:
        return f"an asinh axis with cofactor {self.cofactor:g}"

    @property
    def formula(self) -> str:
        """The map to the axis of the analysis, as a paper writes it."""
        return f"asinh({self.name or 'x'} / {self.cofactor:g})"

    @property
    def paper(self) -> str:
        return f"The estimate was made on {self.formula} and is a density per unit of that."

    def check(self, values: Floats, least: float, most: float) -> None:
        if least == most:
            return
        low, high = self.to_analysis(np.array([least, most])).tolist()
        if not 1 / LARGEST < high - low < math.inf or most - least < 1e-9 * max(-least, most):
            raise InputError(f"The values cannot be told apart on {self.spacing}. Use another one.")

    def to_analysis(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.arcsinh(values / self.cofactor))

    def from_analysis(self, positions: Floats) -> Floats:
        if (np.abs(positions) > _FURTHEST - max(math.log(self.cofactor), 0)).any():
            raise InputError(
                "On an asinh axis the bandwidth is in asinh units, and this one is too wide to draw. Try 0.2."
            )
        return np.asarray(self.cofactor * np.sinh(positions))

    def step_at(self, value: float, step: float) -> float:
        return math.asinh((value + step) / self.cofactor) - math.asinh(value / self.cofactor)

    def ticks(self, low: float, high: float) -> Ticks | None:
        """Zero and the round numbers of a log axis on either side. A nearly even stretch gets those of a line."""
        start, end = self.to_analysis(np.array([low, high])).tolist()
        if end - start < _NEARLY_EVEN:
            return None
        gap, places = _TICK_GAP * (end - start), {0.0: 0.0}
        # Towards 0 the sizes crowd together, and give way to those that came before them.
        for size in _round_sizes(self.cofactor, max(-low, high, self.cofactor), gap):
            place = math.asinh(size / self.cofactor)
            if all(abs(place - other) >= gap for other in places.values()):
                places |= {size: place, -size: -place}
        shown = [value for value in sorted(places) if low <= value <= high]
        return tuple((value, typeset(number(value))) for value in shown) if len(shown) > 1 else None


def _round_sizes(cofactor: float, largest: float, gap: float) -> list[float]:
    """Powers of ten from the largest down to below the cofactor, then the multiples that a ``gap`` has room for."""
    roomy = (each for each in _TICK_FACTORS if np.diff(np.log([*each, 10])).min() >= _TICK_SLACK * gap)
    factors, stride = next(roomy, (1,)), math.ceil(gap / math.log(10))
    exponents = range(math.floor(math.log10(largest)), math.floor(math.log10(cofactor)) - 2, -stride)
    return [float(f"{factor}e{exponent}") for factor in factors for exponent in exponents]


def is_chosen(asinh: Any) -> bool:
    """Whether an ``asinh`` argument leaves the cofactor to the data."""
    return isinstance(asinh, bool | np.bool_) and bool(asinh)


def is_wanted(asinh: Any) -> bool:
    """Whether an ``asinh`` argument asks for the axis. A cofactor of 0 does, and is then refused."""
    return bool(asinh) if asinh is None or isinstance(asinh, bool | np.bool_) else True


def as_cofactor(asinh: Any) -> float:
    """A cofactor that was given, checked."""
    return as_positive(asinh, "cofactor of asinh")


def choose_cofactor(values: Floats, weights: Floats | None = None) -> float:
    """A cofactor of two digits that keeps the noise around 0 in the linear part. The negative values show that noise.

    >>> choose_cofactor(np.array([-150.0, -100, -20, 10, 80, 3000, 50_000]))
    300.0
    """
    usable = np.isfinite(values) & (values != 0) & (True if weights is None else weights > 0)

    def size_at(share: float, rows: Any) -> float:
        if not rows.any():
            return 0.0
        own = None if weights is None else weights[rows]
        return float(np.quantile(np.abs(values[rows]), share, method="inverted_cdf", weights=own))

    cofactor = max(_OVER_NOISE * size_at(0.5, usable & (values < 0)), size_at(_SMALLEST_SHARE, usable))
    return float(f"{np.clip(cofactor or 1, 1 / LARGEST, LARGEST):.2g}")


def needs_asinh(values: Floats) -> bool:
    """Whether some values are negative, and the large ones dwarf both the small ones and the noise around 0.

    >>> needs_asinh(np.linspace(-2, 50, 99)), needs_asinh(np.sinh(np.linspace(-2, 7, 99)))
    (False, True)
    """
    if values.size < _FEWEST or values.min() >= 0:
        return False
    glimpse = values[subset(values.size, _GLIMPSE)]
    sizes = np.sort(np.abs(glimpse))
    small, large = sizes[sizes.size // 4], sizes[-1 - sizes.size // 20]
    return bool(large > _OVER_SMALL * small > 0 and large > _OVER_COFACTOR * choose_cofactor(glimpse))

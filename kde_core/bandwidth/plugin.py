"""Rules of thumb and plug-in selectors. All give the standard deviation of a Gauss kernel."""

import math
from collections.abc import Callable

import numpy as np

from kde_core.bandwidth.pair_distances import PairSums
from kde_core.bandwidth.selection import Selection
from kde_core.notes import Note
from kde_core.numerics.kernels import GAUSSIAN, NORMAL_QUARTILES
from kde_core.observations.prepare import Observations

_LAGS = 256  # A level serves widths of up to 24 cells, so this reaches over 10 widths.
_ROUGHNESS = 1 / (2 * math.sqrt(math.pi))  # The integral of the Gauss kernel squared.


def _spreads(data: Observations) -> tuple[float, float]:
    """The standard deviation, and the interquartile range as NumPy and R interpolate it."""
    sample = data.selecting.at(data.selecting.cell).opened()
    centred = sample.values - sample.values[sample.values.size // 2]
    shares, size = sample.weights / sample.total, sample.size
    deviation = math.sqrt(float(shares @ (centred - shares @ centred) ** 2) * size / max(size - 1, 1e-9))
    # Each point spans the ranks of the observations that it stands for.
    one = sample.squares / sample.weights
    ends = sample.weights.cumsum()
    ranks = np.column_stack((ends - sample.weights + one / 2, ends - one / 2)).ravel()
    lower, upper = np.interp(ranks[0] + np.array([0.25, 0.75]) * np.ptp(ranks), ranks, np.repeat(centred, 2))
    return deviation, float(upper - lower)


def _robust_scale(data: Observations, quartile_ratio: float) -> float:
    deviation, quartiles = _spreads(data)
    return min(deviation, quartiles / quartile_ratio) or deviation


def scott(data: Observations) -> Selection:
    """1.06 sd N^(-1/5): the best width if the data are normal."""
    return Selection("scott", 1.06 * _spreads(data)[0] * data.selecting.coarse.size**-0.2)


def silverman(data: Observations) -> Selection:
    """0.9 min(sd, IQR / 1.34) N^(-1/5)."""
    return Selection("silverman", 0.9 * _robust_scale(data, 1.34) * data.selecting.coarse.size**-0.2)


def _roughness_of_derivatives(data: Observations) -> Callable[[int, float], float]:
    """A function that estimates the integral of a derivative's square, from its order and a pilot width."""
    pairs = PairSums(data.selecting, data.ties.step, _LAGS)

    def roughness(order: int, width: float) -> float:
        level = pairs.serving(min(width, pairs.window))
        u = np.arange(_LAGS, dtype=np.float64) * (level.step / width)
        previous, hermite = np.zeros(_LAGS), GAUSSIAN.formula(u)
        for degree in range(2 * order):
            previous, hermite = hermite, u * hermite - degree * previous
        hermite[1:] *= 2
        total = float(hermite[: level.own.size] @ level.own + hermite[: level.others.size] @ level.others)
        return max((-1.0) ** order * total / pairs.total**2, 1e-30)

    return roughness


def _first_root(excess: Callable[[float], float], start: float) -> float | None:
    """The width near ``start`` at which ``excess`` turns from negative to positive."""
    low = high = start
    below = above = excess(start)
    for _ in range(60):
        if below < 0 <= above:
            break
        if below >= 0:
            low, high, above = low / 2, low, below
            below = excess(low)
        else:
            low, high, below = high, high * 1.5, above
            above = excess(high)
    else:
        return None
    for _ in range(20):
        middle = low * (high / low) ** min(max(below / (below - above), 0.02), 0.98)
        value = excess(middle)
        if abs(value) < 1e-6 or high < low * (1 + 1e-6):
            break
        low, below, high, above = (middle, value, high, above) if value < 0 else (low, below, middle, value)
    return float(middle)


def sheather_jones(data: Observations) -> Selection:
    """The solve-the-equation width of Sheather and Jones (1991), with the constants of R's bw.SJ."""
    roughness, size = _roughness_of_derivatives(data), data.selecting.coarse.size
    scale = _robust_scale(data, NORMAL_QUARTILES)
    # ``roughness`` leaves out a power of its width, which would overflow; widths here are in units of ``scale``.
    first, second = 1.24 * size ** (-1 / 7), 1.23 * size ** (-1 / 9)
    ratio = roughness(2, first * scale) / first**5 / (roughness(3, second * scale) / second**7)

    def excess(width: float) -> float:
        pilot = 1.357 * ratio ** (1 / 7) * width ** (5 / 7)
        return math.log(width**5 * size * roughness(2, pilot * scale) / pilot**5 / _ROUGHNESS) / 5

    return _solved("sheather-jones", data, _first_root(excess, size**-0.2), scale)


def improved_sheather_jones(data: Observations) -> Selection:
    """The fixed point of Botev, Grotowski and Kroese (2010) with seven stages, which assumes no normal shape."""
    roughness, size = _roughness_of_derivatives(data), data.selecting.coarse.size
    scale = _robust_scale(data, NORMAL_QUARTILES)

    def excess(width: float) -> float:
        pilot = width
        for order in range(7, 1, -1):
            log_rough = math.log(roughness(order, math.sqrt(2) * pilot * scale))
            log_rough -= (2 * order + 1) * math.log(math.sqrt(2) * pilot)
            lower = order - 1
            constant = 2 * (1 + 0.5 ** (lower + 0.5)) / 3 * math.prod(range(1, 2 * lower, 2)) / math.sqrt(2 * math.pi)
            pilot = math.exp((math.log((constant if lower > 1 else _ROUGHNESS) / size) - log_rough) / (2 * lower + 3))
        return math.log(width / pilot)

    start = max(6 * data.selecting.cell, data.selecting.coarse.floor) / scale
    return _solved("isj", data, _first_root(excess, start or 0.01), scale)


def _solved(method: str, data: Observations, root: float | None, scale: float) -> Selection:
    if root is not None:
        return Selection(method, root * scale)
    note = f'The "{method}" equation has no solution for these data, so Silverman\'s rule gave the width.'
    return Selection(method, silverman(data).value, notes=(Note("bandwidth", note),))

"""The blend's global estimate: an average of mixtures, on the plain axis and on a normalising one."""

import math
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.estimators.blend.mixture import Mixture, grow
from kde_core.estimators.blend.ranks import Ranks

_FENCE = 6.0
_BY_COUNT = 0.3
_MOST_SHORES = 6
_BINS = (24, 160)
_MOST_COMPONENTS = 12
_MOST_WARPED = 4
_WARP_EVIDENCE = 4.0
_PARAMETER_PRICE = 1.8
_WARP_PRICE = 3.5
_TEMPERATURE = 2.0
_NEGLIGIBLE = 0.01


@dataclass(frozen=True)
class Warp:
    """The axis ``asinh((t - centre) / scale)``: linear near the centre and logarithmic far from it."""

    centre: float
    scale: float

    def apply(self, at: Floats) -> Floats:
        """Positions on the warped axis."""
        return np.arcsinh((at - self.centre) / self.scale)

    def slope(self, at: Floats) -> Floats:
        """The derivative of ``apply``."""
        return np.asarray(1 / np.hypot(at - self.centre, self.scale))


@dataclass(frozen=True, eq=False)
class Average:
    """Weighted mixtures of the data between ``low`` and ``high``, fitted on that range scaled to length 1.

    Attributes:
        price: The mean penalty on their log-likelihoods.
        parameters: Their mean number of parameters.
    """

    low: float
    high: float
    members: list[tuple[float, Mixture, Warp | None]]
    price: float
    parameters: float

    def evaluate(self, at: Floats) -> Floats:
        """A multiple of the density, at points between ``low`` and ``high``."""
        at = (at - self.low) / (self.high - self.low)
        total = np.zeros(len(at))
        for weight, mixture, warp in self.members:
            total += weight * (mixture.evaluate(warp.apply(at)) * warp.slope(at) if warp else mixture.evaluate(at))
        return total


def average_mixtures(ranks: Ranks) -> Average:
    """Fit mixtures of every size, and weight them by penalised likelihood."""
    edges, counts = _histogram(ranks)
    low, high = float(edges[0]), float(edges[-1])
    edges = (edges - low) / (high - low)
    fits: list[tuple[Mixture, Warp | None]] = [
        (mixture, None) for mixture in grow(edges, counts, _MOST_COMPONENTS, closed=(low, high) == ranks.bounds)
    ]
    if warp := _normalising_warp(edges, counts):
        fits += [(mixture, warp) for mixture in grow(warp.apply(edges), counts, _MOST_WARPED, closed=False)]
    parameters = np.array([mixture.parameters for mixture, _ in fits])
    prices = _PARAMETER_PRICE * parameters + [mixture.narrowness() + _WARP_PRICE * bool(warp) for mixture, warp in fits]
    scores = (np.array([mixture.likelihood for mixture, _ in fits]) - prices) / _TEMPERATURE
    weights = np.exp(scores - scores.max())
    weights[weights < _NEGLIGIBLE] = 0
    weights /= weights.sum()
    members = [(float(weight), *fit) for weight, fit in zip(weights, fits, strict=True) if weight]
    return Average(low, high, members, float(weights @ prices), float(weights @ parameters))


def _histogram(ranks: Ranks) -> tuple[Floats, Floats]:
    """Edges and counts of the data but far outliers, with empty bins beyond the data."""
    values = ranks.values
    trimmed = max(len(values) // 20, 1)
    low, high = values[trimmed], values[-1 - trimmed]
    fences = np.array([low, high]) + _FENCE * (high - low) * np.array([-1, 1])
    values = values[np.searchsorted(values, fences[0]) : np.searchsorted(values, fences[1], "right")]
    inner = _root_density_edges(values)
    span = inner[-1] - inner[0]
    nearest = np.clip(np.diff(inner)[[0, -1]] / 4, 1e-9 * span, 0.25 * span / len(inner))
    before, after = (np.geomspace(start, 0.6 * span, 12) for start in nearest)
    edges = np.concatenate([inner[0] - before[::-1], inner[1:-1], inner[-1] + after])
    first, last = max(edges[0], ranks.bounds[0]), min(edges[-1], ranks.bounds[1])
    # No bin is much narrower than the rounding step, or too narrow to compute with.
    narrowest = max(2 * ranks.floor, 1e-9 * (last - first))
    edges = edges[np.diff(np.floor((edges - first) / narrowest), prepend=-1) > 0]
    edges = np.concatenate([[first], edges[(edges > first + nearest[0] / 2) & (edges < last - nearest[1] / 2)], [last]])
    counts = np.diff(np.searchsorted(values, edges[1:-1]), prepend=0, append=len(values))
    return edges, counts * (ranks.size / len(ranks.values))


def _root_density_edges(values: Floats) -> Floats:
    """Edges whose number per unit follows the root of the density, which serves both peaks and tails."""
    last = len(values) - 1
    tail = (2 ** np.arange(max(last // 96, 8).bit_length())).clip(0, last)
    even = np.linspace(0, last, min(max(last // 12, 2), 96) + 1).astype(np.intp)
    ranks = np.array(sorted({*even.tolist(), *tail.tolist(), *(last - tail).tolist()}))
    roots = np.sqrt(np.diff(ranks) * np.diff(values[ranks]))
    progress = np.concatenate([[0], np.cumsum(roots / roots.sum() + _BY_COUNT * np.diff(ranks) / last)])
    size = int(np.clip(4 * math.sqrt(last), *_BINS))
    edges = np.interp(np.linspace(0, progress[-1], size + 1), progress, values[ranks])
    # A long bin beside a short one is cut into ever longer parts, which keep a cluster's tail near the cluster.
    lengths = np.maximum(np.diff(edges), 1e-12 * np.ptp(edges))
    parts = [edges]
    for side, own, beside in ((1, lengths[1:], lengths[:-1]), (-1, lengths[:-1], lengths[1:])):
        for index in np.argsort(beside / own)[:_MOST_SHORES]:
            if own[index] > 8 * beside[index]:
                parts.append(edges[index + 1] + side * beside[index] * _shore(own[index] / beside[index]))
    return np.sort(np.concatenate(parts))


def _shore(ratio: float) -> Floats:
    growing = 2.0 ** np.arange(7)
    return np.asarray(growing[growing < ratio / 2], dtype=float)


def _normalising_warp(edges: Floats, counts: Floats) -> Warp | None:
    """The warp, from a grid of them, under which one normal curve fits best; None if it gains little."""
    cumulative = np.concatenate([[0], np.cumsum(counts)]) / counts.sum()
    quantiles = np.interp([1e-6, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1 - 1e-6], cumulative, edges)
    spread = quantiles[5] - quantiles[3]
    beyond = spread * np.array([0.1, 0.25, 0.5, 1, 2])
    centres, scales = np.meshgrid(
        np.concatenate([quantiles[0] - beyond, quantiles, quantiles[-1] + beyond]),
        spread * np.array([0.003, 0.03, 0.15, 0.4, 0.8, 1.6, 1000]),
    )
    middles, shares = ((edges[1:] + edges[:-1]) / 2)[counts > 0], counts[counts > 0] / counts.sum()
    scaled = (middles - centres.reshape(-1, 1)) / scales.reshape(-1, 1)
    warped = np.arcsinh(scaled)
    variance = (warped - (warped @ shares)[:, None]) ** 2 @ shares
    likelihood = -0.5 * (np.log(variance * scales.ravel() ** 2 + 1e-300) + np.log1p(scaled**2) @ shares)
    best = int(likelihood.argmax())
    if counts.sum() * (likelihood[best] - likelihood[-1]) < _WARP_EVIDENCE:
        return None
    return Warp(float(centres.flat[best]), float(scales.flat[best]))

"""Whether events are locked to the onset: could shifting each trial around the window by chance give what was seen?

A shift keeps a trial's bursts, rhythm and gain. Three kinds of test look for an excess or a lack of events in a
stretch, for a rhythm, and for any shape that the trials share. Each has a tail formula, so nothing is resampled.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.numerics.grids import fast_length, sum_by

_SHARES = {"above": 0.45, "below": 0.25, "rhythm": 0.12, "shape": 0.18}
"""How the tests share the chance of a false finding. This is a choice, and affects only their power."""
_EARLY = 0.1  # Half of the weight goes to early stretches, and falls off beyond this share of the time after the onset.
_WIDE = 0.1  # The share of the window from which drift matters in a stretch.
_DRIFTING = 1.1  # The growth of the dispersion, from half that width on, that is left to chance.
_CELLS = 48  # Of the histogram of a row's count in a stretch.
_TILTS = np.concatenate((-np.geomspace(40, 0.3, 14), [0], np.geomspace(0.3, 40, 18)))
_HARMONICS = (3, 8, 20, 50)
_BULK = 16, 120
"""Short of the tail, the mean of many 1/p runs high. These were set by hand to match its quantiles for simulated cells
with many events. No script fits them: the benchmark of false alarms among unresponsive cells checks them."""
_SURE = 600.0  # The greatest -log p: a float ends near 709.


@dataclass(frozen=True, eq=False)
class Stretches:
    """Overlapping stretches of many widths around a circle of bins that starts at the onset.

    Attributes:
        starts: The first bin of each; ``ends`` may lie on a second turn.
        rung: Which of ``widths`` each has; ``firsts`` are the places at which the next width begins.
        tested: For each width, the places of those that end within the window.
        weights: The share of each tested one in the combined test.
    """

    starts: Indices
    ends: Indices
    widths: Floats
    rung: Indices
    firsts: Indices
    tested: list[slice]
    weights: Floats


@lru_cache(maxsize=16)
def stretches(after: int, size: int) -> Stretches:
    """Widths from one bin to all ``after`` the onset, each placed from the onset to the end in even strides."""
    shares = [*(0.5 ** (np.arange(18, 0, -1) / 2)), 0.84, 0.93, 1]
    widths = sorted({1, 2, 4, *(round(after * share) for share in shares if after * share > 6)})
    widths = [width for width in widths if width <= 0.95 * size]
    runs, weights, tested, first = [], [], [], 0
    for width in widths:
        room, stride = after - width, max(min(width, size - width) / 4, min(width, 2), 1)
        strides = math.ceil(room / stride)
        runs.append(np.rint(np.arange(0, size - 0.5, room / strides if room else stride)).astype(np.intp))
        early = 1 / (runs[-1][: strides + 1] + _EARLY * after) ** 2
        weights.append(early / early.sum() + 1 / early.size)
        tested.append(slice(first, first + early.size))
        first += runs[-1].size
    rung = np.arange(len(runs)).repeat([run.size for run in runs])
    starts, firsts = np.concatenate(runs), np.array([part.start for part in tested])
    shared = np.concatenate(weights) / (2 * len(runs))
    return Stretches(starts, starts + np.array(widths)[rung], np.array(widths, float), rung, firsts, tested, shared)


@dataclass(frozen=True, eq=False)
class Locking:
    """The tests' mean 1/p; and at some widths in bins, a count's variance across trials over its mean, at least 1."""

    odds: float
    widths: Floats
    dispersion: Floats


def locking(after: Floats, before: Floats) -> Locking:
    """Test rows of counts in the bins after the onset; those before it add to what is expected of each row."""
    rows, size = len(after), after.shape[1] + before.shape[1]
    layout = stretches(after.shape[1], size)
    # 1. Each row's count in each stretch, less its mean over all shifts. Bins run down, so that whole lines are taken.
    circle = np.concatenate((after.T, before.T))
    means = circle.mean(axis=0)
    if not means.any():
        return Locking(1.0, layout.widths, np.ones(layout.widths.size))
    running = np.concatenate((np.zeros((1, rows)), circle - means)).cumsum(axis=0)
    excess = running.take(layout.ends % size, axis=0)
    excess -= running.take(layout.starts, axis=0)
    total = excess.sum(axis=1)
    squares = np.einsum("ij,ij->i", excess, excess) - total**2 / rows
    usual = np.add.reduceat(squares, layout.firsts) / np.diff(layout.firsts, append=total.size)
    expected = means.sum() * layout.widths
    poisson = expected * (1 - layout.widths / size) * (1 - 1 / rows)
    dispersion = np.maximum(usual / poisson, 1)
    # A rate that drifts within each trial varies most at the window's ends, where shifts would spread that evenly.
    # So a wide stretch that varies across rows by more than its own count and chance explain is discounted.
    allowance = np.maximum(1 + total / expected[layout.rung], 1) * (1 + rows**-0.5)
    # Drift shows as a dispersion that keeps growing with the width. Its share gets no allowance, and as its variance
    # is known from the rows alone, that grows with the total, which stands in for Student's longer tails.
    without_drift = _DRIFTING * np.interp(_WIDE * size / 2, layout.widths, dispersion)
    drift = (dispersion / without_drift - 1).clip(0, 1)[layout.rung]
    explained = usual[layout.rung] * (drift + (1 - drift) * allowance) + 1e-12
    squares += drift * np.minimum(2 * total**2 / rows, squares)
    total /= np.sqrt(np.maximum(squares / explained * (layout.ends - layout.starts > _WIDE * size), 1))
    # 2. The three kinds of test, as -log p.
    above, below = _stretch_tails(excess, total, layout)
    rhythm, frequencies, shape = _spectral_tails(after)
    families = (
        ("above", above, layout.weights),
        ("below", below, layout.weights),
        ("rhythm", rhythm, 1 / frequencies / (1 / frequencies).sum()),
        ("shape", shape, np.full(shape.size, 1 / shape.size)),
    )
    # 3. Their weighted harmonic mean.
    odds = sum(_SHARES[name] * float(np.exp(np.minimum(tails, _SURE)) @ weights) for name, tails, weights in families)
    return Locking(odds, layout.widths, dispersion)


def calibrated(odds: float) -> float:
    """The chance that the mean of 1/p is so large. In the tail it is 1 / odds, however alike the tests are."""
    return 1 / (1 + odds / (1 + (_BULK[0] + _BULK[1] / odds) / odds))


def _stretch_tails(excess: Floats, total: Floats, layout: Stretches) -> tuple[Floats, Floats]:
    """For each tested stretch, -log of the chance of a total so high, and so low, by the saddlepoint approximation.

    A total is a sum of one draw from each row. Drawing them all from the pooled rows keeps its variance, and by
    Jensen's inequality can only lengthen its tails.
    """
    rows, rungs = excess.shape[1], layout.widths.size
    flat, firsts = excess.ravel(), layout.firsts * rows
    reach = np.maximum(np.maximum.reduceat(flat, firsts), -np.minimum.reduceat(flat, firsts)) + 1e-6
    places = excess * ((_CELLS - 1) / 2 / reach)[layout.rung, None]
    places += (_CELLS * (layout.rung + 0.5))[:, None]
    cells = places.astype(np.intp).ravel()
    chances = sum_by(cells, None, rungs * _CELLS).reshape(rungs, _CELLS)
    values = sum_by(cells, flat, rungs * _CELLS).reshape(rungs, _CELLS) / np.maximum(chances, 1)
    chances /= chances.sum(axis=1, keepdims=True)
    values -= (chances * values).sum(axis=1, keepdims=True)
    # Tilt the distribution, to move its mean to a ladder of totals.
    tilts = _TILTS / np.sqrt(rows * (chances * values**2).sum(axis=1) + reach**2)[:, None]
    moments = np.stack((chances, chances * values, chances * values**2), axis=1)
    mass, first, second = (moments @ np.exp(values[:, :, None] * tilts[:, None])).transpose(1, 0, 2)
    totals = rows * first / mass
    u = np.abs(tilts) * np.sqrt(np.maximum(rows * second / mass - totals**2 / rows, 0))
    # Mills' ratio at u turns Chernoff's bound into the tail; this form of it errs by under 6%.
    beyond_half = tilts * totals - rows * np.log(mass) + np.log((u + np.sqrt(u * u + 8 / np.pi)) * math.sqrt(np.pi / 8))
    roots = np.sign(tilts) * np.sqrt(np.maximum(beyond_half, 0))
    found = np.concatenate(
        [np.interp(total[part], totals[rung], roots[rung]) for rung, part in enumerate(layout.tested)]
    )
    tails = found**2 + math.log(2)
    return tails * (found > 0), tails * (found < 0)


def _spectral_tails(counts: Floats) -> tuple[Floats, Floats, Floats]:
    """-log p of a rhythm at each frequency, those frequencies, and -log p of a shared shape at a few resolutions."""
    pairs = counts[:, :-1:2] + counts[:, 1::2]
    pairs = pairs[pairs.any(axis=1)]
    rows, size = pairs.shape
    if rows < 2:
        return np.zeros(1), np.ones(1), np.zeros(1)
    length = fast_length(2 * max(size, 8))
    # Twice as many frequencies as are independent, so that no rhythm falls between two.
    spectra = np.fft.rfft(pairs - pairs.mean(axis=1, keepdims=True), length)[:, 2 : length // 3]
    spectra /= np.sqrt((spectra.real**2 + spectra.imag**2).sum(axis=0) + 1e-12)
    # Under two cycles, drift would pass for a rhythm.
    power = np.abs(spectra[:, 2:].sum(axis=0)) ** 2
    # Rayleigh's test, in the form of Zar's Biostatistical Analysis.
    rhythm = 1 + 2 * rows - np.sqrt(1 + 4 * rows + 4 * rows * (rows - power))
    parts = np.ascontiguousarray(spectra[:, ::2]).view(np.float64)
    shape = [_shared_shape(parts[:, : 2 * harmonics]) for harmonics in _HARMONICS]
    return rhythm, np.arange(4.0, length // 3), np.array(shape)


def _shared_shape(parts: Floats) -> float:
    """-log p of the summed products of different rows, as a chi-square with the variance that random signs give."""
    products = parts @ parts.T
    own = float(products.trace())
    np.fill_diagonal(products, 0)
    variance = 2 * float(np.vdot(products, products))
    if variance < 1e-12:
        return 0.0
    spread = variance / (9 * own**2)
    # The cube root of Wilson and Hilferty (1931).
    z = (max(1 + float(products.sum()) / own, 0) ** (1 / 3) - 1 + spread) / math.sqrt(spread)
    return -math.log(max(math.erfc(z / math.sqrt(2)) / 2, 1e-300))

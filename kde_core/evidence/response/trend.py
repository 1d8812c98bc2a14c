"""A change of rate that began before the onset. It is no response, so it becomes the baseline."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.evidence.response.poisson import level_likelihood
from kde_core.evidence.response.ramps import Ramps, fit_ramps
from kde_core.evidence.response.segments import Segmenter, Span, search_cost

_CELLS_BEFORE = 12  # Of equal length. A ramp starts and ends at their edges.
_EDGES_AFTER = np.geomspace(0.01, 1, 12)  # As shares of the time after the onset: most responses begin early.
_BREAK = 0.05  # The risk of taking a segment that continues a trend for a new change.
_WIDE = 0.1  # Of the window: the width whose dispersion blurs a trend.
_ANTICIPATING = 10  # The prior weight of a ramp that ends at the onset or goes on: about half of all.
# These three are logs of likelihood ratios, set by judgement. They trade responses that are taken for trends against
# trends that are taken for responses, and `bench response` measures both.
_OVER_LEVEL = 4.0  # By which ramps that start before the onset must beat a constant rate,
_OVER_LATE = 1.2  # and those that start after it;
_SEEN_BEFORE = 1.0  # and by which the best must beat a constant rate in the time before the onset alone.


@dataclass(frozen=True, eq=False)
class Trend:
    """A baseline that moves.

    Attributes:
        calm: The bins that follow it, from its start up to any new change.
        rates: Events per trial in each bin of the window, held at their last value once the calm ends.
        continued: The same ramp's start and direction fitted to the whole window, as if nothing new happened.
    """

    calm: Span
    rates: Floats
    continued: Floats


def find_trend(segmenter: Segmenter, first: int, parts: list[Span], *, evident: bool) -> Trend | None:
    """The ramp that starts before the onset and explains the time from bin ``first`` up to a new change, if any does.

    Args:
        parts: The segments after the onset.
        evident: Whether the rate is already known to change before the onset.
    """
    onset, size = parts[0][0], parts[-1][1]
    after = np.append(onset + _EDGES_AFTER[:-1] * (size - onset), [end for _, end in parts])
    edges = np.append(np.linspace(first, onset, _CELLS_BEFORE + 1), distinct_values(after))
    counts, exposure = segmenter.cells(edges)
    counts, exposure = (each / segmenter.dispersion(_WIDE * size) for each in (counts, exposure))

    def fit(cells: int) -> Ramps:
        starts, ends = edges[_corners(cells)]
        return fit_ramps(edges[: cells + 1], counts[:cells], exposure[:cells], starts, ends)

    # 1. Take in one segment after another, until one is better explained by a rate of its own.
    cells, ramps = _CELLS_BEFORE, fit(_CELLS_BEFORE)
    if not evident and ramps.likelihood.max() < level_likelihood(counts[:cells], exposure[:cells]) + _SEEN_BEFORE:
        return None
    for start, end in parts:
        more = int(edges.searchsorted(end))
        longer = fit(more)
        apart = _early(ramps, onset).max() + level_likelihood(counts[cells:more], exposure[cells:more])
        if apart - _early(longer, onset).max() > search_cost(size - onset, end - start) - math.log(_BREAK):
            break
        cells, ramps = more, longer
    # 2. Decide whether the rate moves in that time, and began to before the onset.
    best = int(_early(ramps, onset).argmax())
    if not (evident or _began_early(ramps, best, edges[: cells + 1], counts[:cells], exposure[:cells])):
        return None
    middles, calm = np.arange(size, dtype=np.float64) + 0.5, (int(ramps.starts[best]), round(edges[cells]))
    # 3. Let it end wherever suits the whole window.
    ends = edges[edges >= ramps.starts[best]]
    whole = fit_ramps(edges, counts, exposure, np.full(ends.size, ramps.starts[best]), ends)
    same_way = (whole.last > whole.first) == (ramps.last[best] > ramps.first[best])
    place = int(np.where(same_way, whole.likelihood, -np.inf).argmax())
    continued = whole.rates(place, middles) if same_way.any() else np.ones(size)
    return Trend(calm, ramps.rates(best, np.minimum(middles, calm[1])), continued)


@lru_cache(maxsize=64)
def _corners(cells: int) -> Indices:
    """The places among the edges of so many cells at which ramps start, and at which they end."""
    return np.array(np.triu_indices(cells + 1))[:, 1:-1]


def _early(ramps: Ramps, onset: float) -> Floats:
    """The log likelihoods of the ramps that start before the onset, which come first."""
    return ramps.likelihood[ramps.starts < onset]


def _began_early(ramps: Ramps, best: int, edges: Floats, counts: Floats, exposure: Floats) -> bool:
    """Compare the mean likelihoods of early ramps, late ramps and a constant rate, as a Bayes factor does."""
    onset, before = edges[_CELLS_BEFORE], slice(_CELLS_BEFORE)
    early, late = _early(ramps, onset), ramps.likelihood[ramps.starts >= onset]
    starts, ends = ramps.starts[: early.size], ramps.ends[: early.size]
    # A ramp that starts just before the onset would mimic any early response, so it has little weight.
    prior = (onset - starts) * np.where((ends == onset) | (ends == edges[-1]), _ANTICIPATING, 1)
    support = _log_mean(early, prior)
    if support < level_likelihood(counts, exposure) + _OVER_LEVEL:
        return False
    if late.size and support < _log_mean(late, np.ones(late.size)) + _OVER_LATE:
        return False
    rates = ramps.rates(best, (edges[1:] + edges[:-1])[before] / 2)
    shaped = float(counts[before] @ np.log(rates)) + level_likelihood(counts[before], rates * exposure[before])
    return shaped > level_likelihood(counts[before], exposure[before]) + _SEEN_BEFORE


def _log_mean(logs: Floats, weights: Floats) -> float:
    return float(logs.max() + np.log(np.exp(logs - logs.max()) @ weights / weights.sum()))

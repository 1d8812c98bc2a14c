"""Where the rate of the pooled trials changes: segments of even rate, and the times between them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.response.locking import Locking, stretches
from kde_core.evidence.response.poisson import deviance
from kde_core.evidence.response.raster import BinnedTrials
from kde_core.numerics.grids import sum_by

Span = tuple[int, int]
"""The first bin of a segment, and the first one past it."""

_LOOKS = 5
"""How many times likelier chance stands out in overlapping stretches of all widths than in disjoint ones of one."""
_SPARED = 3.0  # The evidence that a second change must add before a sliver is left at the edge of a span.
FINE = 16  # The parts of a bin in which events are counted, to time a change.
_CANDIDATES = 512  # For the time of a change.
BURST = 8  # The width, in bins, whose dispersion blurs that time.


def search_cost(room: float, widths: Any) -> Any:
    """The log of the number of chances that a search among ``room`` bins gives a stretch of such a width."""
    return np.log(_LOOKS * room / widths)


@dataclass(frozen=True, eq=False)
class Segmenter:
    """Compares stretches of the pooled counts as Poisson counts, with the dispersion that the trials show.

    Attributes:
        trend: A factor on each bin's exposure. Rates are then multiples of it.
    """

    binned: BinnedTrials
    noise: Locking
    trend: Floats | float = 1.0

    @cached_property
    def _running(self) -> tuple[Floats, Floats]:
        totals = sum_by(self.binned.times.astype(np.intp), None, self.binned.size)
        return np.append(0, totals.cumsum()), np.append(0, (self.binned.exposure * self.trend).cumsum())

    @cached_property
    def _finely_running(self) -> tuple[Floats, Floats]:
        size = FINE * self.binned.size
        totals = sum_by((FINE * self.binned.times).astype(np.intp), None, size)
        return np.arange(size + 1) / FINE, np.append(0, totals.cumsum())

    def cells(self, edges: Floats) -> tuple[Floats, Floats]:
        """The events between some edges, and the bins times trials in which they were counted."""
        places, running = self._finely_running
        count, time = np.interp(edges, places, running), np.interp(edges, places[::FINE], self._running[1])
        return count[..., 1:] - count[..., :-1], time[..., 1:] - time[..., :-1]

    def dispersion(self, widths: Any) -> Any:
        """The variance of a count in so many bins, over that of a Poisson count."""
        return np.interp(widths, self.noise.widths, self.noise.dispersion)

    def held(self, spans: list[Span]) -> tuple[float, float]:
        """The events in some segments, and the bins times trials in which they were counted."""
        count, time = (sum(float(running[end] - running[start]) for start, end in spans) for running in self._running)
        return count, time

    def rate(self, spans: list[Span]) -> float:
        """Events per bin and trial."""
        count, time = self.held(spans)
        return count / time if time else 0.0

    def evidence(
        self, starts: Indices, ends: Indices, reference: list[Span], room: int, inside: bool = False
    ) -> Floats:
        """About -log p that each stretch has the rate of the reference, or of the rest of it if it lies ``inside``.

        It allows for a search among ``room`` bins, so narrow stretches, of which there are many, need more.
        """
        count, time = (running[ends] - running[starts] for running in self._running)
        other_count, other_time = self.held(reference)
        widths = ends - starts
        others = sum(end - start for start, end in reference) - inside * widths
        dispersion = self.dispersion(np.minimum(widths, others))
        ratio = deviance(count, time, other_count - inside * count, np.maximum(other_time - inside * time, 0))
        score: Floats = ratio / (2 * dispersion) - search_cost(room, widths)
        return score

    def strongest(self, span: Span, reference: list[Span] | None = None) -> tuple[Span, float]:
        """The stretch of a span that differs most from a reference, or else from the rest of it; and its evidence."""
        low, high = span

        def best(starts: Indices, ends: Indices) -> tuple[Span, float]:
            scores = self.evidence(starts, ends, reference or [span], high - low, inside=reference is None)
            place = int((scores + _SPARED * ((starts == low) | (ends == high))).argmax())
            return (int(starts[place]), int(ends[place])), float(scores[place])

        layout = stretches(self.binned.size, self.binned.size)
        near = (layout.starts < high) & (layout.ends > low)
        (start, end), score = best(np.maximum(layout.starts[near], low), np.minimum(layout.ends[near], high))
        if score > 0:
            (start, end), score = best(np.arange(low, end), np.full(end - low, end))
            (start, end), score = best(np.full(high - start, start), np.arange(start, high) + 1)
        return (start, end), score

    def split(self, span: Span, risk: float) -> list[Span]:
        """Cut out the strongest stretch while chance does not explain it, and go on within each part."""
        done, waiting = [], [span]
        while waiting:
            low, high = part = waiting.pop()
            (start, end), score = self.strongest(part) if high - low > 1 else (part, 0.0)
            if score > -math.log(risk):
                waiting += [(a, b) for a, b in ((end, high), (start, end), (low, start)) if a < b]
            else:
                done.append(part)
        return done

    def change(self, low: float, high: float, first_rate: float, second_rate: float) -> float:
        """When, in bins, one rate gave way to another: the median of the likelihood of the event times."""
        edges = np.linspace(low, high, _CANDIDATES + 1)
        counts, time = self.cells(edges)
        # A rate of 0 would let one stray event decide.
        least = 0.5 / max(float(time.sum()), 1)
        gains = counts * math.log((first_rate + least) / (second_rate + least)) - time * (first_rate - second_rate)
        likelihood = (gains.cumsum() - gains / 2) / self.dispersion(BURST)
        below = np.append(0, np.exp(likelihood - likelihood.max()).cumsum())
        return float(np.interp(below[-1] / 2, below, edges))

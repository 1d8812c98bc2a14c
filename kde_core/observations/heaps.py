"""Find values of rounded data that hold more than their share: regular heaps, and single point masses."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices, ascending
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import run_lengths, run_starts
from kde_core.observations.repeats import narrow_peaks
from kde_core.observations.ties import MOST_POINT_MASSES, rounding_step

_PERIODS = (2, 3, 4, 5, 6, 10, 12, 15, 20, 25, 30, 50, 60, 100)
_COMMON_PERIOD = 300
_PHASES = [(period, phase) for period in _PERIODS for phase in range(period)]
_CLASSES = np.ravel([_PHASES.index((period, 0)) + np.arange(_COMMON_PERIOD) % period for period in _PERIODS], "F")
_MOST_CELLS = 200_000
_EDGE = 3
# These are set by judgement, not fitted.
_PARTS = 8  # The cells over which a value is spread, where there is no finer lattice to spread it on.
_COMPARED = 64  # The values, around the most frequent one, among whose distances a lattice is sought.
_FEWEST_ON_LATTICE = 5
_ON_LATTICE = 1e-3  # Steps by which a value may miss its place, as one stored with seven digits does.


@dataclass(frozen=True, eq=False)
class Heaps:
    """Values rounded more coarsely than the rest: a ``share`` of each count came from ``parts`` cells of ``step``.

    Some of that share may have been rounded ``coarser`` still, as ages heap on tens among the fives.
    """

    share: Floats
    parts: Indices
    step: float
    coarser: "Heaps | None" = None

    @property
    def layers(self) -> list["Heaps"]:
        """The heaps of each step on their own, from the finest up."""
        if self.coarser is None:
            return [self]
        return [Heaps(self.share - self.coarser.share, self.parts, self.step), *self.coarser.layers]

    def levelled_shares(self, counts: Floats) -> Floats:
        """The share of each count that is no excess, as one ratio for all heaps of a kind.

        That leaves the noise of each heap, which levelling them one by one would take out.
        """
        kinds = np.zeros(counts.size, np.intp)
        for kind, layer in enumerate(self.layers, 1):
            kinds[layer.share > 0] = kind
        excess, whole = (sum_by(kinds, each, 1) for each in (self.share * counts, counts))
        return 1 - excess[kinds] / whole[kinds]


@dataclass(frozen=True, eq=False)
class Lattice:
    """Counts on consecutive lattice points, and the place of each distinct value among them."""

    step: float
    place: Indices
    counts: Floats

    @staticmethod
    def of(values: Floats, counts: Floats, step: float) -> "Lattice | None":
        """The lattice, if the values lie on one and are tied often enough to show any excess."""
        if values.size < 8 or counts.max() < 6 or values.size > _MOST_CELLS:
            return None
        gaps = np.maximum(np.rint((values[1:] - values[:-1]) / step), 0)
        if np.count_nonzero(gaps == 0) > 0.05 * gaps.size:
            return None
        wide = gaps > 2 * _COMMON_PERIOD
        gaps[wide] = _COMMON_PERIOD + gaps[wide] % _COMMON_PERIOD
        if gaps.sum() > _MOST_CELLS:
            return None
        place = np.concatenate(([_EDGE], gaps)).astype(np.intp).cumsum()
        return Lattice(step, place, sum_by(place, counts, int(place[-1]) + _EDGE + 1))

    def beside(self, offset: int) -> Floats:
        """The count ``offset`` points from each value."""
        return self.counts[self.place + offset]

    def point_masses(self, matter: Callable[[Floats, Floats], NDArray[np.bool_]]) -> tuple[Floats, Floats] | None:
        """The excess of each value that stands alone above level neighbours, and its significance in sigmas.

        None if no excess would ``matter`` with its sigmas, alone or not.
        """
        own = self.beside(0)
        near = self.beside(-1), self.beside(1)
        far = (self.beside(-2) + self.beside(-3)) / 2, (self.beside(2) + self.beside(3)) / 2
        sides = np.maximum(near[0] > 0, far[0] > 0) + np.maximum(near[1] > 0, far[1] > 0).astype(np.float64)
        inner, outer = (near[0] + near[1]) / np.maximum(sides, 1), (far[0] + far[1]) / np.maximum(sides, 1)
        level = np.maximum((inner + outer) / 2, np.maximum(*near) - np.sqrt(inner))
        sigmas = 2 * (np.sqrt(own) - np.sqrt(level + 0.5)) / math.sqrt(1.25)
        excess = np.rint(own - np.maximum(level, 1))
        if not matter(excess, sigmas).any():
            return None
        peaks = narrow_peaks(self.counts)[self.place]
        # Where the data crowd in narrow peaks, one more is such a peak even if its shoulders happen to be empty.
        alone = (sides > 0) & _sharp(excess.clip(0), inner, outer) & ~peaks & (own @ peaks < own.sum() / 4)
        sigmas = np.where(alone & (excess > 0), sigmas, 0.0)
        sigmas[np.argsort(sigmas)[:-MOST_POINT_MASSES]] = 0
        return excess, sigmas

    def heaps(self) -> Heaps | None:
        """The regular heaping, if there is any."""
        counts = self.counts
        level = (counts[1:-3] + counts[3:-1]) / 2
        excess = np.where(narrow_peaks(counts)[2:-2], 0.0, counts[2:-2] - level)
        if (found := self._most_evident(excess, level)) is None:
            return None
        period, phase = found
        # The most evident heaps may stand among lesser ones, as the hours do among the quarters.
        while lesser := self._most_evident(excess * (np.arange(2, counts.size - 2) % period != phase), level):
            if (common := math.gcd(period, lesser[0], phase - lesser[1])) in (1, period):
                break
            period, phase = common, phase % common
        share = (excess / np.maximum(counts[2:-2], 1)).clip(0)[self.place - 2]
        on_heaps = self.place % period == phase
        heaps = Heaps(np.where(on_heaps, share, 0.0), np.full(self.place.size, period), self.step)
        return _with_coarser(heaps, on_heaps, self.step * self.place.astype(np.float64), self.beside(0))

    def _most_evident(self, excess: Floats, level: Floats) -> tuple[int, int] | None:
        """The period and phase of the points whose counts most clearly exceed the ``level`` of their neighbours."""
        counts, standing = self.counts, excess > 1.2 * np.sqrt(1.5 * level + 1)
        if np.count_nonzero(standing) < 3:
            return None
        beyond = (counts[:-4] + counts[4:]) / 2
        cells = np.arange(2, counts.size - 2) % _COMMON_PERIOD
        totals, levels = (
            sum_by(_CLASSES, sum_by(cells, part, _COMMON_PERIOD).repeat(len(_PERIODS)), len(_PHASES))
            for part in (excess, level)
        )
        best, found = 0.0, None
        for period, phase in (_PHASES[index] for index in np.flatnonzero(totals > 3 * np.sqrt(1.5 * levels + 1))):
            on = slice((phase - 2) % period, None, period)
            total = excess[on].sum() - excess[on].max(initial=0)  # One point mass is no heaping.
            noise = math.sqrt(((excess[on] + level[on]).sum() + level[on].sum()) * (0.75 if period > 2 else 1) + 1)
            sharp = period < 5 or _sharp(total, level[on].sum(), beyond[on].sum())
            usual = float(level[on].sum()) + 1
            # Slight heaps need firmer evidence, since chance makes those.
            needed = max(2.8, math.sqrt(2 * math.log(period)) + 1) if total > 0.4 * usual else 5.0
            if total > needed * noise and total**2 / usual > best and sharp and np.count_nonzero(standing[on]) >= 3:
                best, found = total**2 / usual, (period, phase)
        return found


def _with_coarser(heaps: Heaps, on_heaps: NDArray[np.bool_], values: Floats, counts: Floats) -> Heaps:
    """Heaps lie on a lattice of their own, which may be heaped in turn."""
    own = Lattice.of(values[on_heaps], counts[on_heaps], heaps.parts[0] * heaps.step)

    def for_all_values(found: Heaps | None, most: Floats) -> Heaps | None:
        if found is None:
            return None
        share = np.zeros(on_heaps.size)
        share[on_heaps] = np.minimum(found.share, most[on_heaps])
        return Heaps(share, heaps.parts * found.parts[0], heaps.step, for_all_values(found.coarser, share))

    return replace(heaps, coarser=for_all_values(own.heaps() if own else None, heaps.share))


def _sharp(excess: Any, shoulders: Any, beyond: Any) -> Any:
    """Whether a count stands alone. A true narrow peak lifts its shoulders above what lies beyond them."""
    return shoulders - beyond <= np.minimum(0.22 * excess, 0.5 * shoulders) + np.sqrt(shoulders)


def find_heaps(values: Floats, counts: Floats, step: float) -> Heaps | None:
    """The values that were rounded more coarsely than ``step``, which is 0 if the rest is not rounded at all."""
    if not step:
        return _among_unrounded(values, counts, step)
    # Heaps add tied pairs, so the step that explains the ties may be a multiple of the true one.
    gaps = ascending(np.diff(values[:_MOST_CELLS]))
    finest = float(gaps[0]) if gaps[gaps.size // 4] < 1.01 * gaps[0] < 0.6 * step else step
    lattice = Lattice.of(values, counts, finest)
    regular = _coarser_stretches(values, counts, step) or (lattice.heaps() if lattice else None)
    return regular or _among_unrounded(values, counts, step)


def _coarser_stretches(values: Floats, counts: Floats, step: float) -> Heaps | None:
    """Stretches rounded more coarsely than ``step``, as a fixed number of significant digits makes them."""
    gaps = np.rint((values[1:] - values[:-1]) / step)
    even = ((gaps[1:] == gaps[:-1]) & (gaps[1:] >= 4) & (gaps[1:] <= 1000)).nonzero()[0] + 1
    if even.size < 3:
        return None
    parts = np.ones(values.size, dtype=np.intp)
    for spacing in sorted(set(gaps[even[counts[even] > 1]].tolist())):
        members = even[gaps[even] == spacing]
        # Values this sparse on the finer lattice would hardly ever be tied.
        tied = members.size >= 3 and counts[members].sum() - members.size >= max(8, 4 * members.size / spacing)
        fitting = gaps % spacing == 0
        if tied and (fitting[members - 2] & fitting.take(members + 1, mode="clip")).mean() > 0.6:
            parts[np.concatenate(([True], fitting)) & np.concatenate((fitting, [True]))] = spacing
            parts[np.concatenate((members - 1, members + 1))] = spacing
    return Heaps((parts > 1).astype(np.float64), parts, step) if parts.max() > 1 else None


def _among_unrounded(values: Floats, counts: Floats, fine: float) -> Heaps | None:
    """Heaps where the tied values lie on a lattice, and the others on none or on a far ``fine``r one."""
    tied = counts > 2
    if not MOST_POINT_MASSES < np.count_nonzero(tied) <= (tied.size / 2 if fine else tied.size):
        return None
    places, sizes = values[tied], counts[tied]
    # If more pairs are near neighbours than are tied, the step that explains the ties is a fine one.
    if fine and (sizes[1:] * sizes[:-1]) @ (places[1:] - places[:-1] < _PERIODS[-1] * fine / 2) > sizes @ sizes / 2:
        return None
    if (step := rounding_step(places, sizes)) <= _PERIODS[-1] * fine:
        return None
    return _with_coarser(
        Heaps(tied.astype(np.float64), np.full(tied.size, _PARTS), step / _PARTS), tied, values, counts
    )


def two_lattices(values: Floats, counts: Floats) -> Heaps | None:
    """Values rounded to two steps of which neither is a multiple of the other, such as whole centimetres and inches.

    >>> heights = np.union1d(np.arange(150.0, 190), 2.54 * np.arange(60, 74))
    >>> heaps = two_lattices(heights, np.full(heights.size, 5.0))
    >>> (heaps.step * np.unique(heaps.parts)).tolist()
    [1.0, 2.5]
    """
    first = max(int(counts.argmax()) - _COMPARED // 2, 0)
    if (found := _recurring_distance(values[first : first + _COMPARED])) is None:
        return None
    origin, step = found
    places = (values - origin) / step
    others = np.abs(places - np.rint(places)) > _ON_LATTICE
    if np.count_nonzero(others) < _FEWEST_ON_LATTICE or not (other := rounding_step(values[others], counts[others])):
        return None
    gaps = np.diff(values[others]) / other
    ratio = max(step, other) / min(step, other)
    if np.mean(np.abs(gaps - np.rint(gaps).clip(1)) < 0.1) < 0.9 or abs(ratio - round(ratio)) < 0.02:
        return None
    cell = min(step, other) / _PARTS
    return Heaps(np.ones(values.size), np.rint(np.where(others, other, step) / cell).astype(np.intp), cell)


def _recurring_distance(values: Floats) -> tuple[float, float] | None:
    """A value on a lattice and its step: the least distance that recurs at least half as often as any; or None."""
    lower, upper = np.triu_indices(values.size, 1)
    order = (values[upper] - values[lower]).argsort()
    distances = (values[upper] - values[lower])[order]
    if distances.size < _FEWEST_ON_LATTICE:
        return None
    starts = run_starts(np.diff(distances) > _ON_LATTICE * distances[0])
    times = run_lengths(starts, distances.size)
    if times.max() < _FEWEST_ON_LATTICE:
        return None
    run = int((2 * times >= times.max()).argmax())
    equal = slice(starts[run], starts[run] + times[run])
    return float(ascending(values[lower[order[equal]]])[times[run] // 2]), float(distances[equal].mean())

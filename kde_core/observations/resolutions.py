"""A sample at whatever resolution a job needs. Very many values are merged in cells, and sorted only if need be."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, ascending, chunks, constant, once_each, picked, picked_between
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.sample import Inflation, Sample

MANY = 30_000
"""Past this many values, merging them pays."""

SIXTEENTHS = np.linspace(0, 1, 17)
_STRETCH = 1000
_MIDDLE_EIGHTH = 0.31  # Its width in a standard normal density.
_CELLS_PER_WIDTH = 30
_SPIKE = 6.5 / 2  # Sigmas above both neighbours; the root of a Poisson count has a standard deviation of 1/2.
_CLOSE_PAIRS = 0.15  # Excess pairs per value from which a scale matters. At 0.27 they outweigh the self-pairs.
_FEW = 4096
_FINER = 4


def natural_cell(sixteenths: Floats, size: float) -> float:
    """A cell about a thirtieth of the bandwidth that the densest eighth of the data would need if it were normal."""
    eighths = sixteenths[2:] - sixteenths[:-2]
    eighths = eighths[eighths > 0]
    if not eighths.size:
        return 0.0
    # The densest eighth of a small sample is dense by chance.
    width = max(float(eighths.min()), float(ascending(eighths)[eighths.size // 2]) * min(30 / size, 0.7))
    return float(width / _MIDDLE_EIGHTH * size**-0.2 / _CELLS_PER_WIDTH)


@dataclass(frozen=True, eq=False)
class Condensed:
    """The values merged in cells, and the sorted values of the densest stretch, in which to look for ties."""

    cell: float
    sample: Sample
    stretch: Floats


def condense(values: Floats, extent: tuple[float, float], boundary: Boundary) -> Condensed | None:
    """Merge values in their natural cell; None if they are too wide or too lumpy for that to serve."""
    probe = _probe(values)
    sixteenths = probe[(SIXTEENTHS * (probe.size - 1)).astype(np.intp)]
    cell, most_cells = natural_cell(sixteenths, values.size), max(1 << 14, values.size // 16)
    if not 0 < sixteenths[12] - sixteenths[4] < cell * most_cells:
        return None
    # A value that comes nine times is a lump. If most recur, their rounding is coarser than the cells.
    if (probe[8:] == probe[:-8]).any() or 2 * once_each(probe).size < probe.size:
        return None
    sample = merge_unsorted(values, cell, extent, boundary, most_cells)
    points, counts = sample.values, sample.weights
    roots = np.sqrt(np.concatenate(([0.0], counts, [0.0])))
    if (roots[1:-1] - np.maximum(roots[:-2], roots[2:])).max() > _SPIKE:
        return None
    densest = int(counts.argmax())
    half = cell * math.ceil(_STRETCH / counts[densest]) / 2
    low, high = points[densest] - half, points[densest] + half
    return Condensed(cell, sample, ascending(picked_between(values, low, high)))


def _probe(values: Floats) -> Floats:
    return ascending(values[:: values.size // 1024 | 1])


def merge_unsorted(
    values: Floats, cell: float, extent: tuple[float, float], boundary: Boundary, most_cells: int
) -> Sample:
    """Merge values as ``Sample.merged`` does. Only those outside the fullest ``most_cells`` cells are sorted."""
    (least, most), span = extent, cell * most_cells
    outside = np.empty(0)
    if most - least > span:
        probe = _probe(values)
        ends = probe.searchsorted(probe + span, "right")
        first = int((ends - np.arange(probe.size)).argmax())
        least = max(least, float(probe[first] + probe[ends[first] - 1] - span) / 2)
        most = least + span
        outside = ascending(picked(values, (values < least) | (values > most)))
    weights, centres = _cell_moments(values, least, most, cell, bool(outside.size))
    points = np.clip(least + cell * centres, max(boundary.low, least), min(boundary.high, most))
    if outside.size:
        ones = np.ones(outside.size)
        rest = Sample(outside, ones, ones).merged(cell, least)
        at = rest.values.searchsorted(least)
        points = np.concatenate((rest.values[:at], points, rest.values[at:]))
        weights = np.concatenate((rest.weights[:at], weights, rest.weights[at:]))
    return Sample(points, weights, weights, boundary, cell=cell)


def _cell_moments(values: Floats, least: float, most: float, cell: float, sift: bool) -> tuple[Floats, Floats]:
    """The count and the mean position, in cells, in each filled cell; in chunks that stay in the cache."""
    # One scatter serves both: each value adds ``unit`` as well as its position, and no sum of fractions reaches that.
    totals, unit = np.zeros(int((most - least) / cell) + 2), 2.0 * values.size
    for part in chunks(values):
        positions = (picked_between(part, least, most) if sift else part) - least
        positions *= 1 / cell
        index = positions.astype(np.int32).astype(np.intp, copy=False)  # Quicker than the direct cast.
        positions += unit
        np.add.at(totals, index, positions)
    filled = np.flatnonzero(totals > 0)
    totals = totals[filled]
    counts = np.floor(totals / (unit + filled) + 0.25)
    return counts, (totals - unit * counts) / counts


def clump_scale(values: Floats, widest: float, narrowest: float = 0.0) -> float:
    """The smallest distance, from ``widest`` down, at which ascending values have more close pairs than chance gives.

    Infinite if there is none. A cost can have a minimum at such a scale that wider scales do not betray.
    """
    first = np.arange(0, values.size, 1 + values.size // 384)
    keys, taken = values[first], float(first.sum()) + first.size
    scale, found = widest, math.inf
    wider = values.searchsorted(keys + 4 * scale, "right").sum(dtype=np.float64) - taken
    while wider > _CLOSE_PAIRS * keys.size and scale > max(narrowest, 1e-15 * widest):
        pairs = values.searchsorted(keys + scale, "right").sum(dtype=np.float64) - taken
        if pairs - wider / 4 > _CLOSE_PAIRS * keys.size + 3 * math.sqrt(max(pairs - keys.size / 2, 0)):
            found = scale
        wider, scale = pairs, scale / 4
    return found


class Resolutions:
    """Weighted points, merged in cells of ``cell`` for most jobs. Many values are sorted only if a job needs that."""

    def __init__(
        self, source: Sample | Floats, coarse: tuple[float, Sample] | None = None, inflation: Inflation = None
    ) -> None:
        """Take a sample; or unsorted values, with their cell, what merging in it gives, and any factor on them."""
        self._source, self._inflation = source, inflation
        if coarse is None:
            assert isinstance(source, Sample)
            thinned = source.select(slice(None, None, 1 + source.values.size // _FEW))
            sixteenths = thinned.quantiles(SIXTEENTHS)
            self.cell = natural_cell(sixteenths, source.size)
            crowded = 0 < sixteenths[12] - sixteenths[4] < self.cell * source.values.size / 8
            self.coarse = source.merged(self.cell) if crowded and source.values.size > _FEW else source
        else:
            self.cell, self.coarse = coarse
        self.is_merged = self.coarse is not source
        self._finer: dict[float, Sample] = {}

    def within(self, boundary: Boundary) -> "Resolutions":
        """The same points within other limits."""
        source, coarse = self._source, replace(self.coarse, boundary=boundary)
        if isinstance(source, Sample):
            source = replace(source, boundary=boundary) if self.is_merged else coarse
        return Resolutions(source, (self.cell, coarse), self._inflation)

    @cached_property
    def exact(self) -> Sample:
        """Every value."""
        if isinstance(self._source, Sample):
            return self._source
        ones = constant(1.0, self._source.size)
        return replace(self.coarse, values=ascending(self._source), weights=ones, squares=ones, cell=0.0).inflated(
            self._inflation
        )

    @property
    def at_hand(self) -> Sample:
        """Every value if they are sorted already, as tied or clumped ones are; else ``coarse``."""
        return self._source if isinstance(self._source, Sample) else self.coarse

    def at(self, cell: float) -> Sample:
        """The sample with no point moved by more than ``cell``."""
        if not self.is_merged or cell >= self.cell * (1 - 1e-9):
            return self.coarse
        if not cell:
            return self.exact
        cell = self.cell / _FINER ** math.ceil(math.log(self.cell / cell, _FINER) - 1e-9)
        if cell not in self._finer:
            self._finer[cell] = self._merged(cell)
        return self._finer[cell]

    def _merged(self, cell: float) -> Sample:
        source, coarse = self._source, self.coarse
        size = source.values.size if isinstance(source, Sample) else source.size
        if np.minimum(coarse.weights * (size / coarse.total), self.cell / cell).sum() > size / 2:
            return self.exact
        if isinstance(source, Sample):
            return source.merged(cell)
        merged = merge_unsorted(source, cell, (float(source.min()), float(source.max())), coarse.boundary, size // 8)
        return replace(merged, floor=coarse.floor).inflated(self._inflation)

    def clump_scale(self, widest: float) -> float:
        """The smallest distance at which the points clump. Values are left unsorted only if they show no clumps."""
        source = self._source
        return clump_scale(source.values, widest, 4 * source.floor) if isinstance(source, Sample) else math.inf

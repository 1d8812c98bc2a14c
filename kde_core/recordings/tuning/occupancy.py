"""The time spent at each value of a covariate, on a grid on which spikes are counted too."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, Indices
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.grids import fast_length, sum_by
from kde_core.numerics.kernels import CUT
from kde_core.objects import aligned
from kde_core.recordings.recording import Covariate
from kde_core.recordings.tuning.tracking import track
from kde_core.wording import number

# Set by judgement, not fitted. Lower limits on a visit fill more of a map, with rates that rest on less time.
STRETCHES = 80  # Equal stretches of tracked time: far longer than a burst, and enough to give a variance.
FOOTPRINT = 0.02  # Whether a place was visited at all is judged under a kernel of this part of the range,
BRIEFEST_VISIT = 0.1  # which must hold this many seconds: three frames of a video.
_CELLS = {1: 1024, 2: 128}  # Along each axis, by the number of axes. Powers of 2, so that grids can be halved.
_TICKS_IN_VISIT = 2  # On average. With more, fewer spikes need a search, but the table takes longer to make.
_BATCH = 1 << 15  # Frequencies that are transformed back at once. Larger arrays leave the processor's cache.


@dataclass(frozen=True, eq=False)
class CovariateAxis(Frozen):
    """The centres of the cells along one axis, ``step`` apart; for a covariate's few levels the step is 0."""

    nodes: Floats
    step: float
    period: float | None
    shown: Floats
    """Where results are given: the nodes, or for an angle one whole turn."""

    @staticmethod
    def over(values: Floats, period: float | None, start: float, cells: int) -> "CovariateAxis":
        """The axis that holds the values. An angle's nodes begin at the first one, and so turn with the data."""
        if period:
            nodes = values[0] + np.arange(cells) * (period / cells)
            return CovariateAxis(nodes, period / cells, period, np.linspace(start, start + period, cells + 1))
        low, high = float(values.min()), float(values.max())
        if high - low <= max(1e-12 * abs(high), 1e-100):
            raise InputError(f"A column of the covariate stays at {low:g}. Leave it out.")
        nodes = np.linspace(low, high, cells)
        return CovariateAxis(nodes, (high - low) / (cells - 1), None, nodes)

    def places(self, values: Floats) -> Floats:
        """Where values lie, in cells from the first node; NaN off the axis, and between levels."""
        if self.step:
            places = (values - self.nodes[0]) / self.step
            if self.period:
                return np.asarray(places - self.nodes.size * np.floor(places / self.nodes.size))
            last = self.nodes.size - 1
            return np.where(np.abs(places - last / 2) <= last / 2 + 0.5, places.clip(0, last), np.nan)
        places = np.full(values.shape, np.nan)
        for index, level in enumerate(self.nodes):
            turns = (values - level) / (self.period or 1)
            places[np.abs(turns - np.rint(turns)) < 1e-9 if self.period else values == level] = index
        return places


class GridKernels:
    """Gauss kernels of height 1 on a grid, one for each row of ``widths``, which are in cells along each axis."""

    def __init__(self, axes: tuple[CovariateAxis, ...], shape: tuple[int, ...], widths: Floats) -> None:
        self.shape, self.lengths, self.response = shape, [], np.ones(len(widths))
        for index, (axis, size) in enumerate(zip(axes, shape, strict=True)):
            width = widths[:, index, None].clip(1e-3, 1e6 * size)
            length = size if axis.period else _padded_length(size, math.ceil(CUT * width.max()))
            lags = np.minimum(np.arange(length), np.arange(length, 0, -1))
            if axis.period:  # At a width of one period the wrapped kernel is flat to 1e-8.
                width = np.minimum(width, size)
                turns = math.ceil(CUT * width.max() / size - 0.5)
                taps = np.exp(-0.5 * ((lags + size * np.arange(-turns, turns + 1)[:, None, None]) / width) ** 2).sum(0)
                taps /= taps[:, :1]
            else:
                taps = np.exp(-0.5 * (lags / width) ** 2)
            spectrum = (np.fft.rfft if index == len(shape) - 1 else np.fft.fft)(taps).real
            self.response = self.response[..., None] * spectrum.reshape(len(widths), *[1] * index, -1)
            self.lengths.append(length)

    def sums(self, grids: Floats, *, signed: bool = False) -> Floats:
        """The kernel sums over each of a stack of grids, as (widths, grids, *shape); unless signed, not below 0."""
        sums = np.concatenate([part for _, part in self.batches(grids)])[..., : self.shape[-1]]
        return sums if signed else np.maximum(sums, 0)

    def batches(self, grids: Floats) -> Iterator[tuple[slice, Floats]]:
        """Some of the widths at a time, with their signed sums. The last axis has the padding of the transform."""
        spectra = self._transformed(grids)
        count = max(_BATCH // spectra.size, 1)
        for first in range(0, len(self.response), count):
            widths = slice(first, first + count)
            product = spectra * self.response[widths, None]
            if len(self.shape) == 2:
                product = np.fft.ifft(product, axis=2, out=product)[:, :, : self.shape[0]]
            yield widths, np.fft.irfft(product, self.lengths[-1])

    def padded(self, grids: Floats) -> Floats:
        """Grids with zeros after the last axis, up to the length of the transform."""
        padded = np.zeros((*grids.shape[:-1], self.lengths[-1]))
        padded[..., : self.shape[-1]] = grids
        return padded

    def _transformed(self, grids: Floats) -> NDArray[np.complex128]:
        """As ``np.fft.rfftn``, which is slower since it takes one row at a time if it has to pad them."""
        spectra = np.zeros((len(grids), *self.response.shape[1:]), np.complex128)
        if len(self.shape) == 1:
            return np.fft.rfft(self.padded(grids), out=spectra)
        np.fft.rfft(self.padded(grids), out=spectra[:, : self.shape[0]])
        return np.fft.fft(spectra, axis=1, out=spectra)


def _padded_length(size: int, reach: int) -> int:
    """A quick length for the transform, with room for a kernel's tail. Narrow kernels need only an eighth more."""
    return size + size // 8 if size % 16 == 0 and reach <= size // 8 else fast_length(size + min(reach, size))


@dataclass(frozen=True, eq=False, repr=False)
class Occupancy(Frozen):
    """Where the covariate was and when, prepared once for any number of units.

    Attributes:
        edges: Ascending times in seconds; between two of them the covariate stays in one cell.
        cells: That cell's place in the flattened grid, or -1 if it was not tracked.
        stretches: The stretch of time that each such visit belongs to.
        names: The covariate's columns, as far as they had names.
        whole: That of all the tracked time, if this is only the part in which a unit was observed.
    """

    axes: tuple[CovariateAxis, ...]
    edges: Floats
    cells: Indices
    stretches: Indices
    names: tuple[str, ...]
    notes: tuple[Note, ...]
    whole: "Occupancy | None" = None
    memo: dict[str, Any] = field(default_factory=dict)
    """What the next unit may need again: the last part that was taken, and what the search and the test prepare."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of cells along each axis."""
        return tuple(axis.nodes.size for axis in self.axes)

    @cached_property
    def seconds(self) -> Floats:
        """The time spent in each cell."""
        return np.asarray(self.tally()[0])

    @cached_property
    def visited(self) -> NDArray[np.bool_]:
        """Whether each cell lies on the path."""
        widths = np.array([[FOOTPRINT * axis.nodes.size * bool(axis.step) for axis in self.axes]])
        return self.enough(GridKernels(self.axes, self.shape, widths).sums(self.seconds[None])[0, 0], BRIEFEST_VISIT)

    def during(self, observed: Floats) -> "Occupancy":
        """The part within these disjoint, ascending (start, end), on the same grid.

        >>> occupancy(np.linspace(0, 10, 501), np.linspace(0, 100, 501)).during(np.array([[1.0, 3], [9, 20]]))
        Occupancy(3 s, cells=1024)
        """
        corners = observed.ravel().clip(self.edges[0], self.edges[-1])
        if np.array_equal(corners, self.edges[[0, -1]]):
            return self
        if not np.array_equal(corners, self.memo.get("corners", [np.nan])):
            edges = np.insert(self.edges, self.edges.searchsorted(corners), corners)
            cells = self.cells[self.edges[1:-1].searchsorted(edges[:-1], "right")]
            cells[corners.searchsorted(edges[:-1], "right") % 2 == 0] = -1
            if not np.diff(edges)[cells >= 0].any():
                raise InputError("The unit was not observed while the covariate was tracked. Check their clocks.")
            edges, cells, stretches = _visits(edges, cells)
            part = replace(self, edges=edges, cells=cells, stretches=stretches, whole=self, memo={})
            self.memo.update(corners=corners, part=part)
        return cast("Occupancy", self.memo["part"])

    def enough(self, near: Floats, seconds: float) -> NDArray[np.bool_]:
        """Where the time ``near`` a cell reaches ``seconds``, or in a very short recording a tenth of its mean.

        >>> track = occupancy(np.linspace(0, 10, 501), np.linspace(0, 100, 501))
        >>> bool(track.enough(track.seconds * 50, 0.1).any())
        True
        """
        return near >= min(seconds, 0.1 * float((near * self.seconds).sum() / self.seconds.sum()))

    def visits(self, spikes: Floats) -> Indices:
        """The visit during which each spike fell, without those outside the tracked time.

        >>> track = occupancy(np.linspace(0, 10, 501), np.linspace(0, 100, 501))
        >>> track.visits(np.array([2.0, 7.0, 50.0])).size
        2
        """
        inside = spikes[(spikes >= self.edges[0]) & (spikes <= self.edges[-1])]
        # Most spikes fall in the visit with which their tick begins, or in the next. Only the others need a search.
        ends, visits = self._ends, self._first_visits.take(self._ticks(inside))
        visits += ends.take(visits) <= inside
        later = np.flatnonzero(ends.take(visits) <= inside)
        visits[later] = ends.searchsorted(inside[later], "right")
        return visits.compress(self.cells.take(visits) >= 0)

    def _ticks(self, times: Floats) -> Indices:
        """In which of many equal parts of the whole time each of these lies."""
        pace = _TICKS_IN_VISIT * self.cells.size / (self.edges[-1] - self.edges[0])
        return np.asarray((times - self.edges[0]) * pace).astype(np.intp)

    @cached_property
    def _ends(self) -> Floats:
        """When each visit ends. The last one includes its end."""
        return np.append(self.edges[1:-1], np.inf)

    @cached_property
    def _first_visits(self) -> Indices:
        """For each tick, how many visits have ended in the ticks before it."""
        return np.bincount(self._ticks(self.edges[1:]) + 1).cumsum()

    def tally(self, visits: Indices | None = None, groups: Indices | None = None) -> Floats:
        """Spikes at these visits, or else seconds, in each cell: a grid for each group of stretches.

        >>> track = occupancy(np.linspace(0, 10, 501), np.linspace(0, 100, 501))
        >>> round(float(track.tally().sum()))
        10
        """
        chosen = np.flatnonzero(self.cells >= 0) if visits is None else visits
        weights = np.diff(self.edges)[chosen] if visits is None else None
        size, count, places = math.prod(self.shape), 1, self.cells.take(chosen)
        if groups is not None:
            count = int(groups.max()) + 1
            places += (groups * size).take(self.stretches.take(chosen))
        return sum_by(places, weights, count * size).reshape(count, *self.shape)

    def interpolate(self, grid: Floats, columns: Floats) -> Floats:
        """A grid's values at (d, ...) positions, linearly from the nodes around them that are not NaN.

        >>> track = occupancy(np.linspace(0, 10, 501), np.linspace(0, 100, 501))
        >>> track.interpolate(2 * track.axes[0].nodes, np.array([[30.0]])).round().tolist()
        [60.0]
        """
        corners: list[tuple[Any, Any]] = [(0, 1.0)]
        for axis, column in zip(self.axes, columns, strict=True):
            places, size = axis.places(np.where(np.isfinite(column), column, np.nan)), axis.nodes.size
            below = np.nan_to_num(places).astype(np.intp)
            sides = (below % size, 1 - (places - below)), ((below + 1) % size, places - below)
            corners = [(cell * size + node, weight * share) for cell, weight in corners for node, share in sides]
        values, weights = grid.take([cell for cell, _ in corners]), np.array([weight for _, weight in corners])
        known = (weights * ~np.isnan(values)).sum(axis=0)
        return np.asarray((weights * np.nan_to_num(values)).sum(axis=0) / np.where(known >= 0.5, known, np.nan))

    def __getstate__(self) -> dict[str, Any]:
        """The memo is large, and quicker to make again than to send to another process."""
        return {**vars(self), "memo": {}}

    def __repr__(self) -> str:
        return f"Occupancy({number(self.seconds.sum())} s, cells={' x '.join(map(str, self.shape))})"


def occupancy(times: Any, covariate: Any = None, *, period: Any = None, min_speed: float | None = None) -> Occupancy:
    """Prepare a covariate once, to pass to ``tuning`` for each unit in place of the times and the covariate.

    >>> times = np.arange(0, 60.01, 0.02)
    >>> occupancy(times, np.sin(times))
    Occupancy(60 s, cells=1024)
    """
    covariate = aligned(covariate, times)
    if covariate is None:
        if not any(hasattr(times, name) for name in ("times", "time_support")):
            raise InputError("Give the covariate's values after its times, or a signal that holds both.")
        times, covariate = (times.times, times.values) if isinstance(times, Covariate) else (times, times)
    path = track(times, covariate, period, min_speed)
    tracked = ~np.isnan(path.values).any(axis=0)
    edges = np.concatenate((path.times[:1], (path.times[1:] + path.times[:-1]) / 2, path.times[-1:]))
    if not np.diff(edges)[tracked].any():
        raise InputError("The covariate was not tracked for any length of time. Give samples that follow each other.")
    axes, cells = [], np.zeros(np.count_nonzero(tracked), np.intp)
    for column, turn, start in zip(path.values, path.periods, path.starts, strict=True):
        if path.levels.size:
            axis = CovariateAxis(path.levels, 0.0, turn, path.levels)
        else:
            axis = CovariateAxis.over(column[tracked], turn, start, _CELLS[len(path.values)])
        cells = cells * axis.nodes.size + np.rint(axis.places(column[tracked])).astype(np.intp) % axis.nodes.size
        axes.append(axis)
    places = np.full(tracked.size, -1, np.intp)
    places[tracked] = cells
    labels = getattr(covariate, "columns", [getattr(covariate, "name", None)])
    names = tuple(labels) if len(labels) == len(axes) and all(isinstance(name, str) for name in labels) else ()
    return Occupancy(tuple(axes), *_visits(edges, places), names, path.notes)


def _visits(edges: Floats, cells: Indices) -> tuple[Floats, Indices, Indices]:
    """The edges, cells and stretches once neighbours in the same cell and stretch are joined."""
    seconds = np.diff(edges) * (cells >= 0)
    stretches = ((seconds.cumsum() - seconds / 2) * (STRETCHES / seconds.sum())).astype(np.intp).clip(0, STRETCHES - 1)
    starts = np.flatnonzero(np.append(True, (cells[1:] != cells[:-1]) | (stretches[1:] != stretches[:-1])))
    return np.append(edges[starts], edges[-1]), cells[starts], stretches[starts]

"""Ties in several columns. A tie on any one axis pulls that axis's width toward 0, so each is explained first."""

from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.bandwidth.clumps import many_clumps, without_clumps
from kde_core.estimators.multivariate import scott_factor
from kde_core.joint.points import centre_and_scale
from kde_core.joint.records import Levels, records
from kde_core.notes import Note
from kde_core.observations.dataset import SampleInput, sample_dataset
from kde_core.wording import count_of, number

# These are set by judgement, not fitted.
HARMLESS = 0.02  # Tied pairs per row that are too few to move the cost's minimum, and so need no explaining.
FEWEST_LEFT = 20  # Point masses are thinned only if so many rows remain to choose the kernel,
LEAST_SHARE_LEFT = 0.05  # and this share of all.
LINK = 6.0  # The side, in kernel widths, of the cells within which rows belong to one clump.
TICK_ERROR = 0.2  # The share of a step by which a clock may be off. Values with no clock are off by 0.29.
LONE_SHARE = 0.25  # A kernel that leaves this share of the rows without a neighbour draws specks.


class UntiedRows(NamedTuple):
    """The rows from which to choose widths, each axis's rounding step (or 0), and what was decided."""

    rows: Indices | slice
    steps: Floats
    notes: list[Note]


def untie(columns: Floats, names: tuple[str, ...]) -> UntiedRows:
    """Leave out copies of records, thin point masses, and find the steps to which (d, n) columns were rounded."""
    levels = [Levels(column) for column in columns]
    if not any(map(_is_tied, levels)):
        return UntiedRows(slice(None), np.zeros(len(columns)), [])
    rows, notes = np.arange(columns.shape[1]), []
    if (found := records(levels)) is not None:
        rows = np.sort(np.unique(found, return_index=True)[1])
        levels = [Levels(column[rows]) for column in columns]
        what = f"{count_of(len(found), 'row')} counted as {count_of(len(rows), 'record')} in choosing the kernel"
        text = f"Equal rows beyond what rounding explains were taken as duplicate records: {what}."
        paper = f"Equal rows in excess of their neighbours were taken as repeats, so {what}; all entered the density."
        notes.append(Note("duplicates", text, paper=paper))
    keep, piled = np.ones(len(rows), dtype=bool), set()
    for axis, tied in enumerate(levels):
        if _is_tied(tied) and tied.untied.ties.point_masses:
            trimmed = keep & _without_masses(tied)
            if trimmed.sum() < max(FEWEST_LEFT, LEAST_SHARE_LEFT * len(keep)):
                piled.add(axis)
                continue
            keep = trimmed
            notes += [_pile_note(columns[axis], names[axis], mass.value) for mass in tied.untied.ties.point_masses]
    if not keep.all():
        rows = rows[keep]
        levels = [Levels(column[rows]) for column in columns]
    steps = np.array([_step(tied, piled=axis in piled) for axis, tied in enumerate(levels)])
    for name, tied in zip(names, levels, strict=True):
        if _is_tied(tied) and (heap_step := tied.untied.ties.heap_step):
            heaps = f"heaped on a step of {number(max(tied.untied.ties.step, heap_step))}"
            text = f"Values of {name} seem {heaps}, taken as rounding."
            notes.append(Note("rounding", text, paper=f"Values of {name} were {heaps}."))
    return UntiedRows(rows, steps, notes)


def _step(tied: Levels, *, piled: bool) -> float:
    """The step to which a column counts as rounded. It is ``piled`` if its point masses could not be thinned."""
    if not _is_tied(tied):
        return 0.0
    step = max(tied.untied.ties.step, tied.untied.ties.heap_step)
    if step and not piled:
        return step
    # Repeated levels that lie on no lattice resolve the axis no better than Scott's width for those levels.
    return max(step, float(centre_and_scale(tied.values[None])[1][0]) * scott_factor(len(tied.values), 1))


def _is_tied(column: Levels) -> bool:
    counts = column.counts
    return len(counts) > 1 and bool(counts @ (counts - 1) / 2 >= HARMLESS * counts.sum())


def _without_masses(tied: Levels) -> np.ndarray:
    """Which rows remain when each point mass is thinned evenly to its neighbours' level."""
    keep = np.ones(len(tied.place), dtype=bool)
    kept = np.rint(tied.untied.drawn.weights)
    for place in np.flatnonzero(kept < tied.counts):
        rows = np.flatnonzero(tied.place == place)
        keep[rows] = False
        keep[rows[np.linspace(0, len(rows) - 1, max(1, int(kept[place]))).astype(np.intp)]] = True
    return keep


def _pile_note(column: Floats, name: str, value: float) -> Note:
    share = f"{100 * np.isclose(column, value, 1e-12, 0).mean():.3g}% of the rows"
    where = f"at {name} = {value:.6g}"
    return Note(
        "point-mass",
        f"{share} pile up {where}. They are smoothed like the rest, but did not narrow the kernel.",
        paper=f"The {share} {where} were thinned in choosing the kernel, and smoothed like the rest in the density.",
    )


class JoinedRows(NamedTuple):
    """Rows whose clumps are joined, with the number of ``clumps``, and the rows for each independent one."""

    columns: Floats
    weights: Floats | None
    clumps: float
    effect: float


def join_clumps(columns: Floats, weights: Floats | None, kernel: Floats, suspects: Indices) -> JoinedRows | None:
    """The rows without the small errors that keep them from being tied; None if the kernel rests on no such clumps.

    A ``suspect`` column that a clock has polled is put on its ticks. Otherwise each clump of rows becomes one record.
    That is done for a few clumps too if many rows lie alone around them, so that a wider kernel can be offered.
    """
    on_ticks = {axis: ticks for axis in suspects if (ticks := _on_ticks(columns[axis], weights)) is not None}
    if on_ticks:
        polled = np.array([on_ticks.get(axis, column) for axis, column in enumerate(columns)])
        return JoinedRows(polled, weights, min(len(np.unique(ticks)) for ticks in on_ticks.values()), 1.0)
    centred = columns - np.median(columns, axis=1, keepdims=True)
    clump = _linked(np.linalg.solve(np.linalg.cholesky(kernel), centred) / LINK)
    sizes = np.bincount(clump).astype(np.float64)
    count = many_clumps(sizes * (sizes - 1), sizes[sizes > 1] / len(clump))
    if not count and np.count_nonzero(sizes == 1) < max(LONE_SHARE * len(clump), FEWEST_LEFT):
        return None
    centres = np.array([np.bincount(clump, column) / sizes for column in columns])
    mean_weights = None if weights is None else np.bincount(clump, weights) / sizes
    return JoinedRows(centres, mean_weights, count, float(sizes @ sizes) / len(clump))


def _on_ticks(column: Floats, weights: Floats | None) -> Floats | None:
    """The column with each value on the tick of its clock; None if it shows no clock."""
    data = sample_dataset(SampleInput(column, weights)).observations
    assert data is not None
    if (joined := without_clumps(data)) is data:
        return None
    # Clumps at random places may seem to have a step too, but they lie neither on its ticks nor one step apart.
    step = joined.ties.step
    one_step = np.abs(np.diff(joined.drawn.exact.values) - step) < TICK_ERROR * step
    on_ticks = np.std(joined.values - column) < TICK_ERROR * step
    return joined.values if on_ticks and one_step.mean() > 0.5 else None


def _linked(positions: Floats) -> Indices:
    """The clump of each row, numbered from 0. Rows are linked if they share a unit cell of one of d + 1 shifted grids.

    Each axis can part two close rows in only one of the grids, so they share a cell in at least one.
    """
    dimensions, count = positions.shape
    grids = [_cells(np.floor(positions + shift / (dimensions + 1))) for shift in range(dimensions + 1)]
    labels, earlier = np.arange(count), None
    while earlier is None or (labels != earlier).any():
        earlier = labels
        for cells in grids:
            least = np.full(count, count)
            np.minimum.at(least, cells, labels)
            labels = labels[least[cells]]
    return np.unique(labels, return_inverse=True)[1]


def _cells(corners: Floats) -> Indices:
    """A number for each row, below the count of rows, that equal rows share."""
    order = np.lexsort(corners)
    cells = np.zeros(len(order), np.intp)
    cells[order[1:]] = np.diff(corners[:, order]).any(axis=0).cumsum()
    return cells

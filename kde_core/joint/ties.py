"""Ties in several columns. A tie on any one axis pulls that axis's width toward 0, so each is explained first."""

from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.estimators.multivariate import scott_factor
from kde_core.joint.points import centre_and_scale
from kde_core.joint.records import Levels, records
from kde_core.notes import Note
from kde_core.wording import count_of, number

# These are set by judgement, not fitted.
HARMLESS = 0.02  # Tied pairs per row that are too few to move the cost's minimum, and so need no explaining.
FEWEST_LEFT = 20  # Point masses are thinned only if so many rows remain to choose the kernel,
LEAST_SHARE_LEFT = 0.05  # and this share of all.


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

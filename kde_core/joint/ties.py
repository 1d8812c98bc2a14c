"""Ties in several columns. A tie on any one axis pulls that axis's width toward 0, so each is explained first."""

from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.joint.points import centre_and_scale
from kde_core.notes import Note
from kde_core.numerics.sample import Sample
from kde_core.observations import treatment
from kde_core.observations.ties import common_divisor, distinct_starts
from kde_core.wording import count_of

HARMLESS = 0.02  # Tied pairs per row that do not move the cost's minimum.


class UntiedRows(NamedTuple):
    """The rows from which to choose widths, each axis's rounding step (or 0), and what was decided."""

    rows: Indices | slice
    steps: Floats
    notes: list[Note]


class _TiedColumn(NamedTuple):
    """A column's distinct values, their counts, the place of each row among them, and the verdict on them."""

    values: Floats
    counts: Floats
    place: Indices
    verdict: treatment.Untied


def untie(columns: Floats, names: tuple[str, ...]) -> UntiedRows:
    """Leave out point masses and duplicate records, and find the steps to which (d, n) columns were rounded."""
    ties = [_ties(column) for column in columns]
    if not any(ties):
        return UntiedRows(slice(None), np.zeros(len(columns)), [])
    count = columns.shape[1]
    keep = np.ones(count, dtype=bool)
    notes = []
    stubborn = set()
    for axis, tied in enumerate(ties):
        if tied and tied.verdict.ties.point_masses:
            trimmed = keep & _without_masses(tied)
            if trimmed.sum() < max(20, count / 20):
                stubborn.add(axis)
                continue
            keep = trimmed
            notes += [
                Note(
                    "point-mass",
                    f"{100 * mass.share:.3g}% of the rows pile up at {names[axis]} = {mass.value:.6g}. "
                    "They are smoothed like the rest, but did not narrow the kernel.",
                )
                for mass in tied.verdict.ties.point_masses
            ]
    rows = np.flatnonzero(keep)
    if all(ties):
        single = rows[_without_duplicates([tied for tied in ties if tied], rows)]
        if len(single) < len(rows):
            repeats = count_of(len(rows) - len(single), "row")
            notes.append(
                Note(
                    "duplicates",
                    f"Repeats that look like duplicate records ({repeats}) counted once in choosing the widths.",
                )
            )
            rows = single
    if len(rows) < count:
        ties = [_ties(column[rows]) for column in columns]
    steps = np.zeros(len(columns))
    for axis, tied in enumerate(ties):
        if tied:
            steps[axis] = max(tied.verdict.ties.step, tied.verdict.ties.heap_step)
            if tied.verdict.ties.heap_step:
                notes.append(
                    Note(
                        "heaps",
                        f"Values of {names[axis]} seem heaped on a step of {steps[axis]:.4g}, taken as rounding.",
                    )
                )
            if axis in stubborn or not steps[axis]:
                # Repeated levels that lie on no lattice: the axis can be resolved no better than the levels allow.
                levels = centre_and_scale(tied.values[None])[1][0] * len(tied.values) ** -0.2
                steps[axis] = max(steps[axis], levels)
    return UntiedRows(rows, steps, notes)


def _ties(column: Floats) -> _TiedColumn | None:
    ordered = np.sort(column)
    starts = distinct_starts(ordered)
    if starts is None or len(starts) < 2:
        return None
    values, counts = ordered[starts], np.diff(starts, append=len(column)).astype(float)
    if counts @ (counts - 1) / 2 < HARMLESS * len(column):
        return None
    verdict = treatment.untie(Sample(values, counts, counts), counts)
    return _TiedColumn(values, counts, np.searchsorted(values, column, side="right") - 1, verdict)


def _without_masses(tied: _TiedColumn) -> np.ndarray:
    """Which rows remain when each point mass is thinned evenly to its neighbours' level."""
    keep = np.ones(len(tied.place), dtype=bool)
    kept = np.rint(tied.verdict.drawn.weights)
    for place in np.flatnonzero(kept < tied.counts):
        rows = np.flatnonzero(tied.place == place)
        keep[rows] = False
        keep[rows[np.linspace(0, len(rows) - 1, max(1, int(kept[place]))).astype(np.intp)]] = True
    return keep


def _without_duplicates(ties: list[_TiedColumn], rows: Indices) -> Indices:
    """Which of these rows remain once each record is counted once.

    Rounding makes rows one step apart about as common as equal rows; duplicate records make only equal ones.
    """
    strides = np.random.default_rng(0).integers(1, 2**62, len(ties), dtype=np.uint64)
    keys = np.sum([tied.place[rows].astype(np.uint64) * stride for tied, stride in zip(ties, strides, strict=True)], 0)
    order = np.argsort(keys)
    cells, first, repeats = np.unique(keys[order], return_index=True, return_counts=True)
    divisor = common_divisor(repeats.astype(float))
    counts = repeats / divisor
    equal, beside = counts @ (counts - 1), 0.0
    for stride in strides:
        at = np.minimum(np.searchsorted(cells, cells + stride), len(cells) - 1)
        beside = max(beside, (counts * counts[at]) @ (cells[at] == cells + stride))
    # Coarse or heaped axes also make many equal rows, but those are separate observations.
    coarse = len(cells) < max(10, counts.sum() / 8) or any(tied.verdict.ties.heap_step for tied in ties)
    unrounded = not any(tied.verdict.ties.step for tied in ties)
    copied = equal > 2 * beside + 3 * np.sqrt(2 * equal + 4 * beside) and not coarse
    return np.sort(order[first] if unrounded or copied else order[::divisor])

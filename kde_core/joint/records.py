"""Which equal rows are copies of one record, and which are separate observations that rounding made equal.

Rows that agree in all other columns form lines of lattice cells along one column. The scatter of the counts on those
lines gives the design effect, and that gives the size of a record in each cell.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Indices, ascending
from kde_core.numerics.sample import Sample, run_starts
from kde_core.observations import treatment
from kde_core.observations.repeats import design_effect, record_sizes
from kde_core.observations.scales import MOST_LEVELS
from kde_core.observations.ties import distinct_starts

GOLDEN = 0.381966  # 2 less the golden ratio, whose multiples spread most evenly over 0 to 1.
# Set by judgement, not fitted. A larger UNEVEN takes fewer crowded cells for copies, and misses more true copies.
STRETCHES = 5  # Of the lines, each of which gives its own estimate of the design effect.
UNEVEN = 0.25  # The share of the chance ties that edges and ridges of the density may add.


class Levels:
    """A column's distinct ``values``, their ``counts``, and the ``place`` of each row among them."""

    def __init__(self, column: Floats) -> None:
        self._column, ordered = column, ascending(column)
        starts = distinct_starts(ordered)
        self.values = ordered if starts is None else ordered[starts]
        self.counts = np.ones(len(column)) if starts is None else np.diff(starts, append=len(column)).astype(float)

    @cached_property
    def place(self) -> Indices:
        return np.searchsorted(self.values, self._column, side="right") - 1

    @cached_property
    def untied(self) -> treatment.Untied:
        """The column's rounding step, heaps and point masses."""
        return treatment.untie(Sample(self.values, self.counts, self.counts), self.counts)


def records(levels: Iterable[Levels], classes: Indices | None = None) -> Indices | None:
    """Each row's record, numbered from 0, or None if no row is a copy.

    With ``classes``, equal rows of one class go together first, and a pile on one point is one record.

    >>> points = np.random.default_rng(0).normal(size=(2, 20))
    >>> found = records([Levels(column) for column in np.tile(points, 3)])
    >>> bool((found[:20] == found[40:]).all()), int(found.max()) + 1
    (True, 20)
    """
    columns = []
    for column in levels:
        if column.counts.max() == 1:
            return None
        columns.append(column)
    columns.sort(key=lambda column: len(column.values))
    keys = _keys(columns, slice(None))
    order = np.argsort(keys) if classes is None else np.lexsort((classes, keys))
    starts = run_starts(np.diff(keys[order]) > 0)
    firsts, counts = order[starts], np.diff(starts, append=len(keys)).astype(float)
    if counts.max() == 1:
        return None
    finest = columns[-1]
    place = finest.place[firsts]
    if len(finest.values) <= MOST_LEVELS:
        usual, effect = counts, _on_scales(counts, columns)
    else:
        usual = np.ceil(counts * (finest.untied.drawn.weights / finest.counts)[place] - 1e-9)  # Less point masses.
        effect = _on_lines(columns, finest, firsts, usual)
        # Copies show along every column, an uneven lattice only along its own.
        if effect > 1 and len(columns) > 1 and len(columns[-2].values) > MOST_LEVELS:
            effect = min(effect, _on_lines(columns, columns[-2], firsts, usual))
    # Fractions of a record are rounded up in some cells and down in others, so that nothing jumps as the effect grows.
    dither = 0.25 + 0.5 * (keys[firsts] * GOLDEN % 1)
    shares = np.floor(counts / np.minimum(counts, record_sizes(usual, effect).max()) + dither)
    if classes is not None:
        shares[counts - usual > finest.counts[place] / 2] = 1
    if shares.sum() == len(keys):
        return None
    cell = np.repeat(np.arange(len(counts)), counts.astype(np.intp))
    rank = np.arange(len(keys)) - starts[cell]
    found = np.empty(len(keys), np.intp)
    found[order] = (np.cumsum(shares) - shares)[cell] + rank * shares[cell] // counts[cell]
    return found


def _keys(columns: Sequence[Levels], rows: Indices | slice) -> Floats:
    """Numbers that sort rows by these columns, and are equal for equal rows."""
    keys = np.zeros(1)
    for column in columns:
        if keys.max() > 2**52 / len(column.values):
            keys = np.unique(keys, return_inverse=True)[1].astype(float)
        keys = keys * len(column.values) + column.place[rows]
    return keys


def _on_lines(columns: Sequence[Levels], along: Levels, rows: Indices, counts: Floats) -> float:
    """The design effect of the counts of distinct rows, on lines of cells along one column.

    Where cells are crowded, edges of the density scatter the counts too, in a few stretches, and heaps do everywhere.
    """
    gaps = np.diff(along.values)
    cell = np.r_[0, np.clip(np.rint(gaps / np.sort(gaps)[len(gaps) // 20]), 1, 10).cumsum()][along.place[rows]]
    line = np.unique(_keys([column for column in columns if column is not along], rows), return_inverse=True)[1]
    # Lines are joined at alternate ends, so that their ends are no jumps.
    position = line * (cell.max() + 1) + np.where(line % 2, cell.max() - cell, cell)
    order = position.argsort()
    position, counts = position[order], counts[order]
    excess = design_effect(np.diff(position), counts) - 1
    chance = float((counts[1:] * counts[:-1]) @ (np.diff(position) == 1) / counts.sum())
    if along.untied.ties.heap_step:
        totals = along.counts
        least, uneven = 0.0, UNEVEN + 3 * float(totals @ totals / (totals[1:] @ totals[:-1]) - 1)
    else:
        parts = np.array_split(np.arange(len(counts)), STRETCHES)
        effects = sorted(design_effect(np.diff(position[part]), counts[part]) for part in parts)
        least, uneven = min(effects[STRETCHES // 2] - 1, excess), UNEVEN
    return 1 + max(least, excess - (uneven * chance) ** 2 / excess) if excess else 1.0


def _on_scales(counts: Floats, columns: Sequence[Levels]) -> float:
    """The design effect if all columns are scales. Chance may tie as many rows as it would without any one of them."""
    total = float(counts.sum())
    chances = np.sort([column.counts @ column.counts / total**2 for column in columns])
    return max(1.0, float(counts @ counts / total - total * chances[1:].prod()))

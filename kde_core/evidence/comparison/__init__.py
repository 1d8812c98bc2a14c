"""Whether, where and how much groups differ."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_fraction, as_generator
from kde_core.estimators.estimate import Fit
from kde_core.evidence.comparison.methods import methods_sentences
from kde_core.evidence.comparison.omnibus import CELLS, combined, p_value, position_and_spread
from kde_core.evidence.comparison.overlap import DRAWS, overlap_limits, shared_area, shared_levels
from kde_core.evidence.comparison.result import Comparison as Comparison, Interval, Pair as Pair
from kde_core.evidence.comparison.shift import Shift
from kde_core.evidence.comparison.stretches import stretches
from kde_core.evidence.comparison.tally import FINE_CELLS, Tally
from kde_core.evidence.comparison.units import treatment_notes, units_of
from kde_core.evidence.comparison.units.replicated import ReplicatedValues
from kde_core.observations.censoring import drawn_range
from kde_core.observations.dataset import Dataset


def compare_groups(
    drawn: Mapping[str, Dataset], fits: Mapping[str, Fit], undrawn: Mapping[str, Dataset], level: float, rng: Any
) -> Comparison:
    """See ``Groups.compare``. The ``drawn`` groups have ``fits`` or are shares; ``undrawn`` ones have only values."""
    level, normals = as_fraction(level, "level"), as_generator(rng).standard_normal((DRAWS, CELLS))
    units = units_of({**drawn, **undrawn})
    names = tuple(units.sizes)
    # 1. Test each pair, and all groups together.
    couples = {couple: units.of(couple) for couple in combinations(names, 2)}
    tallies = [compared.tally(CELLS) for compared in couples.values()]
    own = np.array([p_value(tally) for tally in tallies])
    if own.size == 1:
        overall = float(own[0])
    else:
        overall = (
            p_value(units.of(names).tally(CELLS)) if units.shuffled else combined(own, np.full(own.size, 1 / own.size))
        )
    adjusted = np.maximum(holm(own), overall).tolist()
    # 2. Say of each pair how much, which way and where it differs.
    pairs, everywhere, limits = [], [], {}
    for (couple, compared), tally, chance in zip(couples.items(), tallies, adjusted, strict=True):
        differs, shift = chance < 1 - level, compared.shift(level)
        fine = compared.tally(FINE_CELLS) if differs else None
        found = stretches(fine, (1 - level) / own.size) if fine else []
        intervals = [(stretch.start, stretch.end) for stretch in found]
        everywhere += intervals
        on_a_line = shift is not None or not next(iter(drawn.values())).axis.period
        above, wider = _aspects(couple, tally, shift, level) if differs and tally and on_a_line else (None, None)
        if tally and drawn.keys() >= set(couple) and tally.sums.any(axis=1).all():
            limits[couple] = overlap_limits(tally, level, normals)
        pair = Pair(
            names=couple,
            p_value=chance,
            intervals=_reported(intervals, drawn),
            higher=tuple(couple[stretch.higher] for stretch in found),
            overlap=None,
            overlap_interval=None,
            shift=shift.value if shift else None,
            shift_interval=shift.interval if shift else None,
            shift_kind=shift.kind if shift else None,
            above=above,
            wider=wider,
            paired=compared.pairs if isinstance(compared, ReplicatedValues) else 0,
        )
        pairs.append(pair)
    only, notes = pairs[0] if len(pairs) == 1 else None, (*units.notes, *treatment_notes(couples))
    events = any(dataset.trials for dataset in drawn.values())
    comparison = Comparison(
        names=names,
        p_value=overall,
        intervals=only.intervals if only else _reported(_joined(everywhere), drawn),
        overlap=None,
        overlap_interval=None,
        pairs=tuple(pairs),
        level=level,
        unit=units.unit,
        units=units.sizes,
        methods=methods_sentences(units, pairs, notes, level, events=events),
        notes=notes,
        _limits=limits,
    )
    # 3. Only the overlaps depend on the curves.
    return with_overlaps(comparison, drawn, fits)


def with_overlaps(comparison: Comparison, drawn: Mapping[str, Dataset], fits: Mapping[str, Fit]) -> Comparison:
    """The comparison with the overlaps of these curves, or of the shares if there are no ``fits``."""

    def overlapping(pair: Pair) -> Pair:
        if (limits := comparison._limits.get(pair.names)) is None:
            return pair
        first, second = pair.names
        overlap = shared_area(fits[first], fits[second]) if fits else shared_levels(drawn[first], drawn[second])
        return replace(pair, overlap=overlap, overlap_interval=limits.around(overlap))

    pairs = tuple(map(overlapping, comparison.pairs))
    if len(pairs) > 1:
        return replace(comparison, pairs=pairs)
    return replace(comparison, pairs=pairs, overlap=pairs[0].overlap, overlap_interval=pairs[0].overlap_interval)


def _aspects(couple: tuple[str, str], tally: Tally, shift: Shift | None, level: float) -> tuple[str | None, str | None]:
    """Of two groups that differ, the one that lies higher and the one that is spread more, as far as that shows."""
    above = couple[shift.value < 0] if shift and not shift.interval[0] <= 0 <= shift.interval[1] else None
    if tally.events:
        return above, None
    found = position_and_spread(tally)
    (position, spread), (placed, widened) = found.scores.tolist(), (found.p_values < 1 - level).tolist()
    # A shift also moves a group away from the pooled middle, so the spread counts only where it shows more.
    if widened and abs(spread) > abs(position):
        return above, couple[spread < 0]
    agrees = shift is None or shift.value * position >= 0
    return couple[position < 0] if above is None and placed and agrees else above, None


def _reported(intervals: Sequence[Interval], drawn: Mapping[str, Dataset]) -> tuple[Interval, ...]:
    """Stretches within a circle's turn, as dates, or with an infinite end past a detection limit."""
    axis = next(iter(drawn.values())).axis
    ends = axis.wrap(np.array(intervals)).tolist()
    if axis.dated and not axis.period:
        return tuple(map(tuple, axis.dates(np.array(ends))))
    low, high = drawn_range([each for dataset in drawn.values() for each in dataset.censored])
    return tuple((-math.inf if start < low else start, math.inf if end > high else end) for start, end in ends)


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment, which controls the chance of any false finding.

    >>> holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order, adjusted = p_values.argsort(), np.empty(p_values.size)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(p_values.size, 0, -1))
    return np.minimum(adjusted, 1)


def _joined(intervals: Sequence[Interval]) -> tuple[Interval, ...]:
    joined: list[Interval] = []
    for start, end in sorted(intervals):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return tuple(joined)

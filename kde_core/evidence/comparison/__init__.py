"""Whether, where and how much groups differ."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_fraction, as_generator
from kde_core.estimators.estimate import Fit
from kde_core.evidence.comparison.omnibus import CELLS, p_value
from kde_core.evidence.comparison.overlap import DRAWS, overlap_limits, shared_area, shared_levels
from kde_core.evidence.comparison.units import Units, units_of
from kde_core.evidence.comparison.windows import stretches
from kde_core.frames import frame_of_rows
from kde_core.notes import Note
from kde_core.observations.censoring import drawn_range
from kde_core.observations.dataset import Dataset
from kde_core.references import LIU_XIE_2020
from kde_core.wording import listing, number, p_text

if TYPE_CHECKING:
    from pandas import DataFrame

Interval = tuple[float, float]
_FINE_CELLS = 128


@dataclass(frozen=True, repr=False)
class Pair:
    """Two of the groups that were compared.

    Attributes:
        p_value: Adjusted for the number of pairs, and never below the p-value of all groups together.
        intervals: The stretches where the two differ, from left to right.
        higher: The name of the group that has the greater share, or the higher rate, in each of them.
        overlap: The area that their curves share, from 0 to 1. Rates are scaled to unit area first, so it describes
            their timing; it is None if either has no events or no curve.
        overlap_interval: A confidence interval for it, which is not adjusted for the number of pairs.
    """

    names: tuple[str, str]
    p_value: float
    intervals: tuple[Interval, ...]
    higher: tuple[str, ...]
    overlap: float | None
    overlap_interval: Interval | None

    def __repr__(self) -> str:
        parts = [f"{self.names[0]} and {self.names[1]}: {p_text(self.p_value)}"]
        for name, (start, end) in zip(self.higher, self.intervals, strict=True):
            ends = [number(at, within=end - start) if isinstance(at, float) else str(at)[:16] for at in (start, end)]
            parts.append(f"{name} is higher " + (f"at {ends[0]}" if start == end else "from {} to {}".format(*ends)))
        if self.overlap is not None and self.overlap_interval:
            parts.append("overlap {:.0%} ({:.0%} to {:.0%})".format(self.overlap, *self.overlap_interval))
        return "; ".join(parts)


@dataclass(frozen=True, repr=False)
class Comparison:
    """The evidence that groups differ. A large p-value does not show that they are alike: see ``overlap_interval``.

    Attributes:
        names: The groups that were compared.
        p_value: The chance of differences as large as these if all groups came from one distribution.
        intervals: The stretches, in the data's unit, where some two groups differ. The chance that any is false is at
            most 1 - ``level``. There are none unless the p-value is below that, and may be none for a slight and
            diffuse difference. On a circle, one that starts after its end runs through the end of the turn. One
            that reaches past a detection limit has an infinite end.
        overlap: That of the one pair; None for more than two groups. So is ``overlap_interval``.
        pairs: Every two groups, in the order of ``names``.
        methods: Sentences for a paper's methods.
    """

    names: tuple[str, ...]
    p_value: float
    intervals: tuple[Interval, ...]
    overlap: float | None
    overlap_interval: Interval | None
    pairs: tuple[Pair, ...]
    level: float
    methods: str
    notes: tuple[Note, ...]

    def to_frame(self) -> "DataFrame":
        """The pairs as a pandas data frame.

        >>> import kde_core as kc
        >>> kc.densities({"a": range(20), "b": range(15, 35)}).compare().to_frame()[["first", "second"]].values.tolist()
        [['a', 'b']]
        """
        header = "first", "second", "p_value", "overlap", "overlap_low", "overlap_high", "intervals", "higher"
        rows = [
            (
                *pair.names,
                pair.p_value,
                pair.overlap,
                *(pair.overlap_interval or (None, None)),
                pair.intervals,
                pair.higher,
            )
            for pair in self.pairs
        ]
        return frame_of_rows(header, rows)

    def __repr__(self) -> str:
        head = f"Comparison({listing([*map(str, self.names)])}, p_value={self.p_value:.2g}, level={self.level:g})"
        return "\n  ".join([head, *map(repr, self.pairs), *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(repr(self))}</pre>"


def compare_groups(
    drawn: Mapping[str, Dataset], fits: Mapping[str, Fit], unmeasured: Mapping[str, Dataset], level: float, rng: Any
) -> Comparison:
    """See ``Groups.compare``. The ``drawn`` groups have ``fits`` or are shares; ``unmeasured`` ones have limits."""
    level, normals = as_fraction(level, "level"), as_generator(rng).standard_normal((DRAWS, CELLS))
    units = units_of({**drawn, **unmeasured})
    couples = list(combinations(units.names, 2))
    tallies = [units.tally(couple, CELLS) for couple in couples]
    own = np.array([p_value(tally) for tally in tallies])
    overall = float(own[0]) if len(couples) == 1 else p_value(units.tally(units.names, CELLS))
    pairs = []
    for couple, tally, adjusted in zip(couples, tallies, np.maximum(_holm(own), overall).tolist(), strict=True):
        fine = units.tally(couple, _FINE_CELLS) if adjusted < 1 - level else None
        found = stretches(fine, (1 - level) / len(couples)) if fine else []
        overlap = limits = None
        if tally and drawn.keys() >= set(couple) and (tally.members @ tally.counts).any(axis=1).all():
            first, second = couple
            overlap = shared_area(fits[first], fits[second]) if fits else shared_levels(drawn[first], drawn[second])
            limits = overlap_limits(tally, overlap, level, normals)
        intervals = tuple((stretch.start, stretch.end) for stretch in found)
        higher = tuple(couple[stretch.higher] for stretch in found)
        pairs.append(Pair(couple, adjusted, intervals, higher, overlap, limits))
    axis = next(iter(drawn.values())).axis
    low, high = drawn_range([each for dataset in drawn.values() for each in dataset.censored])

    def reported(intervals: Sequence[Interval]) -> tuple[Interval, ...]:
        ends = axis.wrap(np.array(intervals)).tolist()
        if axis.dated and not axis.period:
            return tuple(map(tuple, axis.dates(np.array(ends))))
        return tuple((-math.inf if start < low else start, math.inf if end > high else end) for start, end in ends)

    only = pairs[0] if len(pairs) == 1 else None
    return Comparison(
        names=units.names,
        p_value=overall,
        intervals=reported(only.intervals if only else _joined([each for pair in pairs for each in pair.intervals])),
        overlap=only.overlap if only else None,
        overlap_interval=only.overlap_interval if only else None,
        pairs=tuple(replace(pair, intervals=reported(pair.intervals)) for pair in pairs),
        level=level,
        methods=_methods(units, level),
        notes=units.notes,
    )


def _holm(p_values: Floats) -> Floats:
    """Holm's adjustment, which controls the chance of any false finding.

    >>> _holm(np.array([0.04, 0.01, 0.03])).tolist()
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


def _methods(units: Units, level: float) -> str:
    what, shuffled, features = (
        ("Conditions", "whole trials", "the number of events and of cosines of their pooled ranks in time")
        if units.events
        else ("Groups", "the values", "cosines of the pooled ranks")
    )
    sentences = [
        f"{what} were compared by permutation tests on {shuffled}: smooth tests of {features} at several resolutions, "
        "and a scan over windows of many lengths. Their p-values came from gamma distributions with the first three "
        f"moments of the permutation distributions, and were joined by the Cauchy combination ({LIU_XIE_2020.cited}).",
        "Pairs were adjusted by Holm's method." if len(units.names) > 2 else "",
        f"Stretches that differ were found among windows at a family-wise error rate of {100 * (1 - level):.3g}%, by a "
        "weighted Bonferroni bound.",
        "Overlap is the integral of the lower of two "
        + ("rates, each scaled to unit area." if units.events else "densities, point masses included."),
        *(note.paper for note in units.notes),
    ]
    return " ".join(filter(None, sentences))

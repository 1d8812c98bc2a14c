"""Check and prepare one-dimensional data once, for every selector and estimate made from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from kde_core.arrays import Floats, chunks, constant, distinct_values, picked_between
from kde_core.axis import DataAxis
from kde_core.checks import LARGEST, as_weights
from kde_core.errors import InputError
from kde_core.numerics.boundary import Boundary
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import Inflation, Sample, run_lengths
from kde_core.observations.repeats import evident_copies
from kde_core.observations.replicates import Replicates, scatter
from kde_core.observations.resolutions import MANY, Resolutions, clump_scale, condense
from kde_core.observations.scales import MOST_SHARES, is_scale, smoothable
from kde_core.observations.ties import distinct_starts, tallied
from kde_core.observations.treatment import Ties, Untied, unrounded, untie, untie_circle, untie_events
from kde_core.observations.trials import TrialIndex
from kde_core.wording import count_of

_NEARLY_INDEPENDENT = 1.05
_CROWDING_CELLS = (4, 16, 64)  # From a subject that lies high or low, to a burst.
_SHOWS_REPEATS = 300  # Distinct values.
_SHOWS_HEAPS = 0.55
"""The bandwidth, in heap steps, at which heaps leave a ripple of 0.5%: 2 exp(-2 (pi w)^2)."""


class ReplicatedPoints(NamedTuple):
    """Values in any order, on the axis of the analysis, with the weight and the replicate of each."""

    positions: Floats
    weights: Floats
    replicates: Replicates


@dataclass(frozen=True, eq=False)
class Observations:
    """Prepared data. Their samples lie on the axis of the analysis.

    Attributes:
        values: The observations that are used, as given.
        given: Their weights if they have any, or if ``counted`` their counts.
        inflation: Gives the factor on those weights that makes up for censored values.
        n: The number of observations.
        missing: The number left out as NaN.
        extent: The least and the greatest of ``values``.
        boundary: The limits of the variable, on the axis of the analysis.
        replicates: The independent units, unless each value is one.
        drawn: What estimates are made of: the data less their point masses.
        selecting: What widths are chosen from.
        unheaped: ``drawn`` with its heaps levelled, if it has any.
        trials: For events, the trials that they belong to.
        levels: For a scale, its levels in the data's unit.
        optima: The cost's minima and the verdict on clumps, kept since bounds, widths and peaks all need them.
    """

    values: Floats
    given: Floats | None
    inflation: Inflation
    n: int
    missing: int
    extent: tuple[float, float]
    axis: DataAxis
    boundary: Boundary
    replicates: Replicates | None
    counted: bool
    ties: Ties
    drawn: Resolutions
    selecting: Resolutions
    unheaped: Resolutions | None = None
    trials: TrialIndex | None = None
    levels: Sample | None = None
    optima: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def weights(self) -> Floats | None:
        """What each value counts for, unless that is 1."""
        if self.inflation is None:
            return self.given
        factors = self.inflation(self.values)
        return factors if self.given is None else factors * self.given

    @cached_property
    def are_whole(self) -> bool:
        """Whether all values are whole numbers."""
        return all((np.rint(part) == part).all() for part in chunks(self.values))

    @property
    def area(self) -> float:
        """The area under the whole estimate: the events in a trial, or 1 for a density."""
        if self.trials is None:
            return 1.0
        return (self.n if self.weights is None else float(self.weights.sum())) / self.trials.given

    @property
    def cost_scale(self) -> float:
        """The factor from the squared error of a density to that of the rate."""
        return self.area**2

    @property
    def replicated(self) -> bool:
        """Whether variances are taken across replicates."""
        return self.replicates is not None and self.replicates.enough

    @cached_property
    def by_replicate(self) -> ReplicatedPoints:
        """The values that the curve is made of, which are all but the point masses."""
        values, replicates = self.values, self.replicates
        assert replicates is not None
        weights = constant(1.0, values.size) if self.weights is None else self.weights
        if self.ties.point_masses:
            smooth = ~np.isin(values, [mass.value for mass in self.ties.point_masses])
            # The replicates stay as they are, also one that has nothing else.
            replicates = replace(replicates, of_value=replicates.of_value[smooth])
            values, weights = values[smooth], weights[smooth]
        return ReplicatedPoints(self.axis.to_analysis(values), weights, replicates)

    @cached_property
    def crowding(self) -> float:
        """How many times more than by chance the values of a replicate lie together, at the worst of some scales.

        It is a factor on what ties already account for, and at least 1.
        """
        positions, weights, replicates = self.by_replicate
        counts, finest = weights if self.counted else constant(1.0, positions.size), _CROWDING_CELLS[-1]
        cells = self.drawn.coarse.quantiles(np.arange(1, finest) / finest).searchsorted(positions)
        total, ratios = float(counts.sum()), [self.ties.effect]
        shares = sum_by(replicates.of_value, counts, replicates.count)[None] / (total or 1)
        for parts in _CROWDING_CELLS:
            cell_of = cells // (finest // parts)
            totals = sum_by(cell_of, counts, parts)
            chance = total - totals @ totals / (total or 1)
            variance = scatter(replicates.of_value, cell_of, counts, shares, totals[None]).sum()
            ratios.append(float(variance / chance) if chance > 0 and shares.max() < 1 else total)
        return max(ratios) / self.ties.effect

    def within(self, boundary: Boundary) -> "Observations | None":
        """The same data within other limits; None if their treatment depends on those, and must be done again."""
        if self.drawn is not self.selecting:
            return None
        boundary = self.axis.limits(boundary)
        points = self.drawn.within(boundary)
        return replace(self, boundary=boundary, drawn=points, selecting=points, optima={})

    def as_scale(self) -> "Observations":
        """The same data as the levels of a scale, however rarely each recurs."""
        if self.levels:
            return self
        return self.on_levels(_distinct(self.values, self.weights, self.counted, self.boundary)[0])

    def on_levels(self, levels: Sample) -> "Observations":
        """The same data as a scale with these levels."""
        points, ties = smoothable(replace(levels, values=self.axis.to_analysis(levels.values), boundary=self.boundary))
        drawn = Resolutions(points)
        return replace(self, ties=ties, drawn=drawn, selecting=drawn, unheaped=None, levels=levels, optima={})

    def require_spread(self, width_name: str) -> None:
        """Refuse data from which no width can be chosen."""
        if self.drawn.coarse.values.size < 2:
            value = float(self.values[0])
            cause = (
                f"There is only one value, {value:g}"
                if self.n == 1
                else f"The {self.n:,} values are all equal ({value:g})"
            )
            raise InputError(
                f"{cause}, so no {width_name} can be chosen. Give more varied data, or type a {width_name}."
            )

    def for_width(self, width: float) -> Resolutions:
        """The points to draw at a bandwidth: a curve so narrow that it would show the heaps gets them levelled."""
        return self.unheaped if self.unheaped and width < _SHOWS_HEAPS * self.ties.heap_step else self.drawn

    def distinct(self, cell: float) -> Sample:
        """The selecting sample, resolved to ``cell``, with rounded values spread over their rounding cells."""
        return unrounded(self.selecting.at(cell), self.ties.step if self.ties.step > cell else 0.0)


def observe(
    values: Floats,
    axis: DataAxis,
    boundary: Boundary,
    *,
    weights: Any = None,
    counts: Any = None,
    trials: TrialIndex | None = None,
    replicates: Replicates | None = None,
    inflation: Inflation = None,
    continuous: bool = False,
) -> Observations:
    """Take over an array, check it and treat its ties. ``inflation`` scales each weight.

    With ``replicates``, no value may be missing or have the weight 0. ``continuous`` data are never a scale.
    """
    given = given_weights(values.size, weights, counts)
    values, given, least, most, missing = _present(values, given)
    if boundary.periodic and max(-least, most) <= LARGEST and (least < boundary.low or most >= boundary.high):
        least, most = _turn_into(boundary, values, least, most)
    check_range(values, least, most, axis, boundary)
    values.flags.writeable = False
    n = values.size if counts is None or given is None else int(given.sum())
    limits = axis.limits(boundary)
    counted = counts is not None
    replicates = trials.replicates if trials else replicates
    observations = partial(
        Observations, values, given, inflation, n, missing, (least, most), axis, limits, replicates, counted
    )
    if given is None and values.size > MANY and (quick := _unsorted(values, least, most, axis, limits, inflation)):
        return observations(quick[1], quick[0], quick[0], trials=trials)
    sample, seen = _distinct(values, given, counted, boundary)
    sample = sample.inflated(inflation)
    if n == seen.size:
        untied = Untied(sample, sample, Ties())
    elif trials:
        untied = untie_events(sample, seen, partial(trials.tie_effect, values))
    else:
        untied = (untie_circle if boundary.periodic else untie)(sample, seen, table=counted)
        copies = 1.0 if counted else evident_copies(values, sample.values, seen, untied.ties.effect)
        untied = replace(untied, ties=replace(untied.ties, copies=copies))
    if not axis.linear:
        untied = _mapped(untied, least, axis, limits)
    drawn = Resolutions(untied.drawn)
    selecting = drawn if untied.selecting is untied.drawn else Resolutions(untied.selecting)
    unheaped = Resolutions(untied.unheaped) if untied.unheaped else None
    data = observations(untied.ties, drawn, selecting, unheaped, trials)
    may_be_scale = trials is None and not continuous
    return data.on_levels(sample) if may_be_scale and is_scale(seen, untied.ties.point_masses) else data


def level_count(groups: Sequence[Observations]) -> float:
    """How many distinct values the groups hold between them; infinite if one has too many to show as shares."""
    values = [data.drawn.coarse.values for data in groups]
    if any(data.drawn.is_merged for data in groups) or max(map(len, values)) > MOST_SHARES:
        return math.inf
    return distinct_values(np.concatenate(values)).size


def given_weights(size: int, weights: Any, counts: Any) -> Floats | None:
    """The weights or the counts of so many values, checked."""
    if weights is not None and counts is not None:
        raise InputError("Give weights or counts, not both: counts for repeated observations, weights for importance.")
    given = None if weights is None else as_weights(weights, size)
    if counts is not None:
        given = as_weights(counts, size, "counts")
        if (given % 1 > 0).any() or np.nansum(given) > 2.0**53:
            raise InputError("Counts must be whole numbers. Pass fractional ones as weights.")
    return given


def _turn_into(circle: Boundary, values: Floats, least: float, most: float) -> tuple[float, float]:
    """Move the values into one turn, whose end is its start again, and give their new extent."""
    near, last = circle.low - circle.length <= least and most < circle.high, circle.high - 1e-12 * circle.length
    for part in chunks(values):
        if near:
            part += circle.length * (part < circle.low)
        else:
            part[:] = circle.turned(part, circle.low)
    least, most = float(values.min()), float(values.max())
    if least < circle.low or most > last:
        values[(values < circle.low) | (values > last)] = circle.low
        return circle.low, float(values.max())
    return least, most


def _present(values: Floats, weights: Floats | None) -> tuple[Floats, Floats | None, float, float, int]:
    """The values that are not missing and have some weight, their least and greatest, and how many are missing."""
    lost = 0
    least = float(values.min()) if values.size else 0.0
    if math.isnan(least) or weights is not None:
        missing = np.isnan(values) if weights is None else np.isnan(values) | np.isnan(weights)
        lost = int(np.count_nonzero(missing))
        used = ~missing if weights is None else ~missing & (weights > 0)
        values, weights = values[used], None if weights is None else weights[used]
        least = float(values.min(initial=math.inf))
    if not values.size:
        cause = "There are no values" if weights is None else "No value has a weight or count above 0"
        raise InputError(f"{cause}{' apart from missing ones' if lost else ''}. Give at least two numbers.")
    return values, weights, least, float(values.max()), lost


def check_range(values: Floats, least: float, most: float, axis: DataAxis, boundary: Boundary) -> None:
    """Refuse values that cannot be computed with."""
    if math.isinf(least) or math.isinf(most):
        infinite = count_of(np.count_nonzero(np.isinf(values)), "infinite value")
        raise InputError(f"The data hold {infinite}. Remove them, or replace them by NaN to leave them out.")
    if max(-least, most) > LARGEST or 0 < most - least < 1 / LARGEST:
        raise InputError(f"The values run from {least:g} to {most:g}, too extreme to compute with. Rescale them.")
    if least < boundary.low or most > boundary.high:
        outside = count_of(np.count_nonzero(~boundary.contains(values)), "value")
        raise InputError(
            f"The data run from {least:g} to {most:g}, with {outside} outside the bounds. "
            "Widen the bounds or remove those values."
        )
    axis.check(values, least, most)


def _mapped(untied: Untied, least: float, axis: DataAxis, limits: Boundary) -> Untied:
    """The data on an axis that is not linear. Rounding cells differ in width there, so values are spread beforehand."""
    step = untied.ties.step
    # Within the middle half of the data, a step is longest at the point nearest to 0.
    quartile = float(np.clip(0, *untied.selecting.quantiles(np.array([0.25, 0.75])))) if step else least

    def mapped(sample: Sample) -> Sample:
        # Spreading must not carry a value to where the axis ends.
        values = np.maximum(sample.values, (least + axis.lowest) / 2)
        positions = limits.clip(axis.to_analysis(values))
        return replace(sample, values=positions, boundary=limits, floor=axis.step_at(quartile, step) / 2)

    drawn = mapped(untied.drawn)
    return Untied(
        drawn=drawn,
        selecting=mapped(unrounded(untied.selecting, step)) if step else drawn,
        ties=replace(untied.ties, step=0.0, heap_step=axis.step_at(quartile, untied.ties.heap_step)),
        unheaped=untied.unheaped and mapped(untied.unheaped),
    )


def _unsorted(
    values: Floats, least: float, most: float, axis: DataAxis, boundary: Boundary, inflation: Inflation
) -> tuple[Resolutions, Ties] | None:
    """Many values and their rounding step, if the densest stretch shows nothing that needs them all sorted."""
    if not axis.linear:
        if inflation:
            return None
        values = axis.to_analysis(values)
        least, most = axis.to_analysis(np.array([least, most])).tolist()
    condensed = condense(values, (least, most), boundary)
    if condensed is None:
        return None
    sample, seen = _distinct(condensed.stretch, None, False, boundary)
    reach = _SHOWS_REPEATS * np.ptp(condensed.stretch) / seen.size
    if 8 <= seen.size < _SHOWS_REPEATS:
        middle = condensed.stretch[condensed.stretch.size // 2]
        wider = picked_between(values, middle - 0.7 * reach, middle + 0.7 * reach)
        sample, seen = _distinct(wider, None, False, boundary)
    stretch = untie(sample, seen) if seen.max() > 1 else Untied(sample, sample, Ties())
    step, plain = stretch.ties.step, not (stretch.ties.point_masses or stretch.ties.heaped)
    if (
        not plain
        or stretch.ties.effect > _NEARLY_INDEPENDENT
        or step > condensed.cell / 2
        or seen.size < _SHOWS_REPEATS
    ):
        return None
    if clump_scale(stretch.drawn.values, float(np.ptp(condensed.stretch)) / 1024, 2 * step) < math.inf:
        return None
    coarse = replace(condensed.sample, floor=step / 2).inflated(inflation)
    return Resolutions(values, (condensed.cell, coarse), inflation), Ties(step, step if axis.linear else 0.0)


def _distinct(values: Floats, given: Floats | None, counted: bool, boundary: Boundary) -> tuple[Sample, Floats]:
    """The distinct values, ascending, and how often each was seen."""
    rows = None
    if given is None:
        values, rows = tallied(values)
        weights = constant(1.0, values.size) if rows is None else rows
    else:
        order = values.argsort()
        values, weights = values[order], given[order] if counted else given[order] / given.max()
        weights = np.maximum(weights, 1 / LARGEST)
    sample = Sample(values, weights, weights if given is None or counted else weights * weights, boundary)
    if (starts := distinct_starts(values, rows)) is None:
        return sample, weights if given is None or counted else constant(1.0, values.size)
    repeats = run_lengths(starts, values.size).astype(np.float64)
    weights = repeats if given is None and rows is None else np.add.reduceat(weights, starts)
    squares = weights if sample.squares is sample.weights else np.add.reduceat(sample.squares, starts)
    return Sample(values[starts], weights, squares, boundary), weights if given is None or counted else repeats

"""Check and prepare one-dimensional data once, for every selector and estimate made from them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import LARGEST, as_bounds, as_column, as_weights
from kde_core.errors import InputError
from kde_core.notes import missing_notes
from kde_core.numerics.sample import Sample
from kde_core.observations.resolutions import MANY, Resolutions, clump_scale, condense
from kde_core.observations.ties import distinct_starts
from kde_core.observations.treatment import PointMass, Untied, unrounded, untie
from kde_core.wording import count_of


@dataclass(frozen=True, eq=False)
class Observations:
    """Prepared data. Samples lie on the axis of the analysis, which is log10 of the data's if ``log``.

    Attributes:
        values: The observations that are used, as given.
        weights: Their weights or counts, if any.
        n: The number of observations.
        drawn: What estimates are made of: the data less their point masses.
        selecting: What widths are chosen from.
        step: The rounding step of ``selecting``, or 0.
        heap_step: The coarser step of heaped values, or 0.
    """

    values: Floats
    weights: Floats | None
    n: int
    log: bool
    drawn: Resolutions
    selecting: Resolutions
    missing_notes: tuple[str, ...]
    step: float = 0.0
    heap_step: float = 0.0
    unheaped: Resolutions | None = None
    point_masses: tuple[PointMass, ...] = ()
    tie_notes: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, and what was done about ties."""
        return (*self.missing_notes, *self.tie_notes)

    @property
    def bounds(self) -> tuple[float, float]:
        """The bounds on the axis of the analysis."""
        return self.drawn.coarse.bounds

    def for_width(self, width: float) -> Resolutions:
        """The points to draw at a bandwidth: a curve so narrow that it would show the heaps gets them levelled."""
        return self.unheaped if self.unheaped and width < 0.55 * self.heap_step else self.drawn

    def distinct(self, cell: float) -> Sample:
        """The selecting sample, resolved to ``cell``, with rounded values spread over their rounding cells."""
        return unrounded(self.selecting.at(cell), self.step if self.step > cell else 0.0)


def observe(
    x: Any, *, bounds: Any = None, weights: Any = None, counts: Any = None, log: bool = False, heaping: bool = True
) -> Observations:
    """Check the data and treat their ties."""
    values, limits = as_column(x), as_bounds(bounds)
    if weights is not None and counts is not None:
        raise InputError("Give weights or counts, not both: counts for repeated observations, weights for importance.")
    given = None if weights is None else as_weights(weights, values.size)
    if counts is not None:
        given = as_weights(counts, values.size, "counts")
        if (given % 1 > 0).any() or np.nansum(given) > 2.0**53:
            raise InputError("Counts must be whole numbers. Pass fractional ones as weights.")
    values, given, least, most, notes = _present(values, given)
    _check_range(values, least, most, limits, log)
    values.flags.writeable = False
    n = values.size if counts is None or given is None else int(given.sum())
    if given is None and values.size > MANY and (quick := _unsorted(values, least, most, limits, log)):
        return Observations(values, None, n, log, quick[0], quick[0], tuple(notes), quick[1])
    untied = _sorted(values, given, counts is not None, limits, heaping)
    if log:
        untied = _on_log_axis(untied, least)
    drawn = Resolutions(untied.drawn)
    return Observations(
        values,
        given,
        n,
        log,
        drawn,
        drawn if untied.selecting is untied.drawn else Resolutions(untied.selecting),
        tuple(notes),
        untied.step,
        untied.heap_step,
        Resolutions(untied.unheaped) if untied.unheaped else None,
        untied.point_masses,
        tuple(untied.notes),
    )


def _present(values: Floats, weights: Floats | None) -> tuple[Floats, Floats | None, float, float, list[str]]:
    """The values that are not missing and have some weight, with their least and greatest."""
    notes: list[str] = []
    least = float(values.min()) if values.size else 0.0
    if math.isnan(least) or weights is not None:
        missing = np.isnan(values) if weights is None else np.isnan(values) | np.isnan(weights)
        notes = missing_notes(np.count_nonzero(missing))
        used = ~missing if weights is None else ~missing & (weights > 0)
        values, weights = values[used], None if weights is None else weights[used]
        least = float(values.min(initial=math.inf))
    if not values.size:
        cause = "There are no values" if weights is None else "No value has a weight or count above 0"
        raise InputError(f"{cause}{' apart from missing ones' if notes else ''}. Give at least two numbers.")
    return values, weights, least, float(values.max()), notes


def _check_range(values: Floats, least: float, most: float, bounds: tuple[float, float], log: bool) -> None:
    if math.isinf(least) or math.isinf(most):
        infinite = count_of(np.count_nonzero(np.isinf(values)), "infinite value")
        raise InputError(f"The data hold {infinite}. Remove them, or replace them by NaN to leave them out.")
    if max(-least, most) > LARGEST or 0 < most - least < 1 / LARGEST:
        raise InputError(f"The values run from {least:g} to {most:g}, too extreme to compute with. Rescale them.")
    if least < bounds[0] or most > bounds[1]:
        outside = count_of(np.count_nonzero((values < bounds[0]) | (values > bounds[1])), "value")
        raise InputError(
            f"The data run from {least:g} to {most:g}, with {outside} outside the bounds. "
            "Widen the bounds or remove those values."
        )
    if log and least <= 0:
        bad = count_of(np.count_nonzero(values <= 0), "value")
        raise InputError(f"A log axis needs positive data, but found {bad} of 0 or less. Use a linear axis.")


def _log_bounds(bounds: tuple[float, float]) -> tuple[float, float]:
    return float(np.log10(bounds[0])) if bounds[0] > 0 else -math.inf, float(np.log10(bounds[1]))


def _on_log_axis(untied: Untied, least: float) -> Untied:
    """Rounding cells differ in width on a log axis, so the values are spread over them beforehand."""
    bounds = _log_bounds(untied.drawn.bounds)
    quartile = float(untied.selecting.quantiles(np.array([0.25]))[0]) if untied.step else least

    def logarithm(sample: Sample) -> Sample:
        values = np.log10(np.maximum(sample.values, least / 2)).clip(*bounds)
        return replace(sample, values=values, bounds=bounds, floor=math.log10(1 + untied.step / quartile) / 2)

    drawn = logarithm(untied.drawn)
    return replace(
        untied,
        drawn=drawn,
        selecting=drawn if untied.selecting is untied.drawn else logarithm(unrounded(untied.selecting, untied.step)),
        step=0.0,
        heap_step=math.log10(1 + untied.heap_step / quartile),
        unheaped=untied.unheaped and logarithm(untied.unheaped),
    )


def _unsorted(
    values: Floats, least: float, most: float, bounds: tuple[float, float], log: bool
) -> tuple[Resolutions, float] | None:
    """Many values and their rounding step, if the densest stretch shows nothing that needs them all sorted."""
    if log:
        values, least, most, bounds = np.log10(values), math.log10(least), math.log10(most), _log_bounds(bounds)
    condensed = condense(values, (least, most), bounds)
    if condensed is None:
        return None
    stretch = _sorted(condensed.stretch, None, False, bounds, heaping=False)
    if stretch.notes or stretch.step > condensed.cell / 2 or stretch.drawn.values.size < 8:
        return None
    if (
        clump_scale(stretch.drawn.values, (condensed.stretch[-1] - condensed.stretch[0]) / 1024, 2 * stretch.step)
        < math.inf
    ):
        return None
    return Resolutions(values, (condensed.cell, replace(condensed.sample, floor=stretch.step / 2))), stretch.step


def _sorted(values: Floats, given: Floats | None, counted: bool, bounds: tuple[float, float], heaping: bool) -> Untied:
    if given is None:
        values, weights = np.sort(values), np.broadcast_to(1.0, values.size)
    else:
        order = values.argsort()
        values, weights = values[order], given[order] if counted else given[order] / given.max()
        weights = np.maximum(weights, 1 / LARGEST)
    sample = Sample(values, weights, weights if given is None or counted else weights * weights, bounds)
    counts = weights if counted else None
    if (starts := distinct_starts(values)) is not None:
        repeats = np.diff(starts, append=values.size).astype(np.float64)
        weights = repeats if given is None else np.add.reduceat(weights, starts)
        squares = weights if sample.squares is sample.weights else np.add.reduceat(sample.squares, starts)
        sample, counts = Sample(values[starts], weights, squares, bounds), weights if counted else repeats
    if counts is None or counts.max() == 1:
        return Untied(sample, sample)
    return untie(sample, counts, heaping=heaping)

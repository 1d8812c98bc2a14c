"""One curve less another, with a confidence band."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.curves.bands import Debiased, aim_of_band, coverage, debiased, normal_quantile, simultaneous_widths
from kde_core.curves.curve import Curve, Scale
from kde_core.curves.shares import share_differences
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.boundary import Boundary
from kde_core.objects.frames import data_frame
from kde_core.observations.censoring import drawn_range
from kde_core.observations.prepare import Observations

if TYPE_CHECKING:
    from pandas import DataFrame

_WIDER = 1.4
"""A difference's kernel over that of the narrower curve's own band. Both curves add noise, which hides more bias."""
_AS_SHARP = 0.6  # Of a curve's width: the Gauss kernel that is about as tall as the debiased one of a band.


@dataclass(frozen=True, eq=False, repr=False)
class Difference(Frozen, Shown):
    """The first curve less the second at ``x``; of scales, by share.

    Attributes:
        low: The lower limit. It allows for subjects that the groups share.
        high: The upper limit.
        simultaneous: Whether the limits hold the true difference at all ``x`` at once, or at each by itself.
    """

    x: Floats
    y: Floats
    low: Floats
    high: Floats
    names: tuple[str, str]
    level: float
    simultaneous: bool
    notes: tuple[Note, ...]
    curves: tuple[Curve | Scale, Curve | Scale]

    def to_frame(self) -> "DataFrame":
        """The difference and its limits as a pandas data frame.

        >>> import kde_core as kc
        >>> list(kc.densities({"a": [0, 1, 3], "b": [1, 2, 5]}).difference().to_frame())
        ['x', 'difference', 'low', 'high']
        """
        axis = self.curves[0].axis
        header = axis.name or "x", "difference", "low", "high"
        return data_frame(header, (axis.dates(self.x), self.y, self.low, self.high))

    def __repr__(self) -> str:
        return f"Difference({self.names[0]!r} - {self.names[1]!r}, level={self.level:g}, {coverage(self)})"


def difference_of(curves: Mapping[str, Curve | Scale], level: float, simultaneous: bool) -> Difference:
    """See ``Groups.difference``."""
    (first_name, first), (second_name, second) = curves.items()
    if isinstance(first, Scale) and isinstance(second, Scale):
        x, y, low, high = share_differences(first.counted, second.counted, level, simultaneous)
    else:
        assert isinstance(first, Curve) and isinstance(second, Curve), "Groups are all of one kind."
        x = np.union1d(first.x, second.x)
        # Past either group's detection limit the difference is not known.
        if (x := x[Boundary(*drawn_range(first.censored + second.censored)).contains(x)]).size < 2:
            raise InputError("The groups were not measured over any common range, so they have no difference.")
        y = first.evaluate(x) - second.evaluate(x)
        low, high = _limits(first, second, x, level, simultaneous)
        low, high = low - _unmatched(second, first, x), high + _unmatched(first, second, x)
        low, high = np.minimum(low, y), np.maximum(high, y)
    note = Note("band", aim_of_band(level, simultaneous))
    return Difference(x, y, low, high, (first_name, second_name), level, simultaneous, (note,), (first, second))


def _limits(first: Curve, second: Curve, x: Floats, level: float, simultaneous: bool) -> tuple[Floats, Floats]:
    curves, widths = (first, second), np.full(x.size, np.inf)
    # Under the same widths, the bias of equal curves cancels.
    for curve in curves if simultaneous else ():
        if (own := simultaneous_widths(curve.fit)) is not None:
            widths = np.minimum(widths, _WIDER * _between(curve, x, curve.x, own))
    pair, copies = _pair(first, second), _copies(first, second)
    ours, theirs = (
        _at(
            x,
            curve,
            debiased(curve.fit, _between(curve, curve.x, x, widths) if np.isfinite(widths[0]) else None, pair, copies),
        )
        for curve in curves
    )
    variances = [each.factor * (each.centre + 3 * each.factor / 8) for each in (ours, theirs)]
    middle, variance = ours.centre - theirs.centre, variances[0] + variances[1]
    if not simultaneous:
        half = normal_quantile(level, 0) * np.sqrt(variance)
        return middle - half, middle + half
    pace = np.sqrt((variances[0] * ours.lively**2 + variances[1] * theirs.lively**2) / variance)
    quantile = normal_quantile(level, float(np.trapezoid(pace, first.axis.to_analysis(x))))
    # So far out, the skew of each curve's noise matters. Newcombe's way of joining two intervals keeps it.
    one, other = (own.far_limits(quantile) - own.centre for own in (ours, theirs))
    return middle - np.hypot(one[0], other[1]), middle + np.hypot(one[1], other[0])


def _unmatched(curve: Curve, other: Curve, x: Floats) -> Floats:
    """The point masses that only one curve keeps apart, smoothed. The other may hold as much at the same values."""
    shared, heights = {mass.value for mass in other.point_masses}, np.zeros(x.size)
    for mass in (mass for mass in curve.point_masses if mass.value not in shared):
        width = _AS_SHARP * float(np.interp(mass.value, other.x, other.bandwidth))
        distances = (curve.axis.to_analysis(x) - curve.axis.to_analysis(np.array(mass.value))) / width
        heights += mass.share * np.exp(-(distances**2) / 2) / (width * math.sqrt(math.tau))
    return heights


def _pair(*curves: Curve) -> list[Observations]:
    """The data of two groups that share subjects with several values each; none for any others."""
    groups = [data for curve in curves if (data := curve.dataset.observations) and data.replicated]
    labels = [set(data.replicates.labels) for data in groups if data.replicates]
    return groups if len(groups) == 2 and labels[0] & labels[1] else []


def _copies(*curves: Curve) -> float:
    """The design effect of copied rows, as the comparison of two groups of independent values finds it."""
    from kde_core.evidence.comparison.units.values import IndependentValues, value_groups

    datasets = [curve.dataset for curve in curves]
    tied = any((data := own.observations) and (data.ties.rounding or data.ties.effect > 1) for own in datasets)
    if not tied or any(own.trials or own.replicates for own in datasets):
        return 1.0
    groups = list(value_groups(dict(zip("ab", datasets, strict=True))).values())
    return 1.0 if any(group.weighted for group in groups) else IndependentValues(groups).effect


def _at(x: Floats, curve: Curve, estimate: Debiased) -> Debiased:
    others = {name: _between(curve, x, curve.x, getattr(estimate, name)) for name in ("factor", "pace", "excess")}
    return replace(estimate, centre=_between(curve, x, curve.x, estimate.centre, beyond=0), **others)


def _between(curve: Curve, at: Floats, nodes: Floats, values: Floats, beyond: float | None = None) -> Floats:
    """Values between their nodes, along lines that are straight on the curve's axis."""
    if not curve.axis.linear:
        at, nodes = curve.axis.to_analysis(at), curve.axis.to_analysis(nodes)
    return np.asarray(np.interp(at, nodes, values, beyond, beyond))

"""Several groups or conditions, estimated together."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from types import MappingProxyType
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.bandwidth.selection import Selection
from kde_core.checks import Bounds, as_bounds, as_fraction, as_window
from kde_core.curves.bands import debiased
from kde_core.curves.curve import Curve, fit_curve
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.methods import Bandwidth, smoother
from kde_core.groups import each_group, failure_notes
from kde_core.notes import Note
from kde_core.numerics.boundary import Boundary
from kde_core.observations.dataset import Dataset, sample_dataset, trial_dataset


@dataclass(frozen=True, eq=False, repr=False)
class Difference(Frozen):
    """The first curve less the second at ``x``, with pointwise limits for independent groups."""

    x: Floats
    y: Floats
    low: Floats
    high: Floats
    names: tuple[str, str]
    level: float

    def __repr__(self) -> str:
        return f"Difference({self.names[0]!r} - {self.names[1]!r}, level={self.level:g})"


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Shown):
    """A curve for each group that has one, and the reason for each that has none."""

    _curves: dict[str, Curve]
    _failures: dict[str, str]
    notes: tuple[Note, ...]

    @property
    def curves(self) -> Mapping[str, Curve]:
        """The curves by name, in the order given."""
        return MappingProxyType(self._curves)

    @property
    def failures(self) -> Mapping[str, str]:
        """Why each other group has no curve."""
        return MappingProxyType(self._failures)

    def difference(self, level: float = 0.95) -> Difference:
        """The first of exactly two curves less the second."""
        if len(self.curves) != 2:
            raise InputError(f"A difference needs exactly two curves, not {len(self.curves)}. Choose two groups.")
        quantile = NormalDist().inv_cdf((1 + as_fraction(level, "level")) / 2)
        (first_name, first), (second_name, second) = self.curves.items()
        x = np.union1d(first.x, second.x)
        centres, variance = [], np.zeros(x.size)
        for curve in (first, second):
            centre, factor = debiased(curve.fit)
            centres.append(np.interp(x, curve.x, centre, left=0, right=0))
            factor = np.interp(x, curve.x, factor)
            variance += factor * (centres[-1] + 3 * factor / 8)
        y, middle, half = first.evaluate(x) - second.evaluate(x), centres[0] - centres[1], quantile * np.sqrt(variance)
        low, high = np.minimum(middle - half, y), np.maximum(middle + half, y)
        return Difference(x, y, low, high, (first_name, second_name), level)

    def __repr__(self) -> str:
        lines = [f"  {name}: {repr(curve).splitlines()[0]}" for name, curve in self.curves.items()]
        return "\n".join(["Groups", *lines, *(f"  Note: {note}" for note in self.notes)])


def densities(
    groups: Mapping[str, Any],
    *,
    shared: bool = False,
    bandwidth: Bandwidth = "shimazaki",
    kernel: str = "gaussian",
    bounds: Bounds | None = None,
    weights: Mapping[str, Any] | None = None,
    counts: Mapping[str, Any] | None = None,
    log: bool = False,
) -> Groups:
    """A density of area 1 for each named group of values; a group that has none does not stop the others.

    With ``shared``, all use the geometric mean of their own bandwidths. ``weights`` and ``counts`` are by name too.

    >>> result = densities({"a": [0, 1, 3], "b": [2.5] * 6})
    >>> list(result.curves), list(result.failures)
    (['a'], ['b'])
    """
    bounded = bool(Boundary(*as_bounds(bounds)).ends)

    def prepare(name: str, x: Any) -> Dataset:
        own_weights, own_counts = (None if given is None else given[name] for given in (weights, counts))
        return sample_dataset(x, bounds, own_weights, own_counts, log)

    return _fit_all(groups, prepare, shared, bandwidth, kernel, rate=False, bounded=bounded)


def rates(
    conditions: Mapping[str, Any],
    *,
    window: tuple[float, float],
    shared: bool = False,
    bandwidth: Bandwidth = "shimazaki",
    kernel: str = "gaussian",
) -> Groups:
    """A rate for each named list of trials; ``shared`` is as for ``densities``.

    >>> result = rates({"left": [[0.1, 0.2], [0.15]], "right": [[0.7], []]}, window=(0, 1), bandwidth=0.1)
    >>> result.difference().names
    ('left', 'right')
    """
    as_window(window)
    return _fit_all(
        conditions, lambda _, x: trial_dataset(x, window), shared, bandwidth, kernel, rate=True, bounded=True
    )


def _fit_all(
    groups: Mapping[str, Any],
    prepare: Callable[[str, Any], Dataset],
    shared: bool,
    bandwidth: Bandwidth,
    kernel: str,
    **kind: bool,
) -> Groups:
    if not hasattr(groups, "items") or not len(groups):
        raise InputError("Give the groups as a dictionary from each name to its data, with at least one.")
    method, shape = smoother(bandwidth, kernel, **kind)
    if not shared or method.width:
        curves, failures = each_group(groups, lambda name, x: fit_curve(prepare(name, x), bandwidth, kernel))
        return Groups(curves, failures, tuple(failure_notes(failures)))
    if method.vary:
        raise InputError(
            f'"{method.name}" widths follow each group\'s own data. Use separate bandwidths, or "shimazaki".'
        )

    def choose(name: str, x: Any) -> tuple[Dataset, Selection | None]:
        dataset = prepare(name, x)
        return dataset, method.select(dataset.observations, shape) if dataset.observations else None

    chosen, failures = each_group(groups, choose)
    # A flat group has no width of its own to offer.
    widths = [own.value for dataset, own in chosen.values() if own and own.value < dataset.boundary.length]
    width = math.exp(np.log(widths).mean()) if widths else None
    curves, notes = {}, []
    for name, (dataset, own) in chosen.items():
        curve = fit_curve(dataset, width or bandwidth, kernel)
        curves[name] = replace(curve, selection=replace(own, value=width, notes=())) if width and own else curve
    if width:
        notes.append(Note("shared", f"All groups share the bandwidth {width:.4g}, the geometric mean of their own."))
    return Groups(curves, failures, (*notes, *failure_notes(failures)))

"""From data and settings to series: the curves, and whatever is asked for with them.

Each step is cached, so a change redoes only what depends on it.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.selection import Selection
from kde_core.curves.curve import Curve, Scale
from kde_core.curves.groups import Difference, Groups
from kde_core.curves.histogram import Histogram
from kde_core.errors import InputError
from kde_core.estimators.methods import METHODS
from kde_core.groups import each_group
from kde_core.notes import Note
from kde_core.report.cache import Cache
from kde_core.views.curves.chart import Series
from kde_core.views.curves.data.groups import GroupData
from kde_core.views.curves.settings import CurveSettings

Result = TypeVar("Result")


def histograms(
    data: GroupData, names: Iterable[str], width: float | str, cache: Cache
) -> tuple[dict[str, Histogram], dict[str, str]]:
    """The histogram of each group, or why it has none."""
    groups = dict.fromkeys(names)
    make = partial(each_group, groups, lambda name, _: data.histogram(name, width))
    return cache.get("histograms", (data.key, list(groups), width), make, stage="Choosing the bin width")


@dataclass(frozen=True)
class Fitter:
    """Fits one set of groups."""

    data: GroupData
    settings: CurveSettings
    cache: Cache

    def series(self, notes: list[Note], *, rug: bool) -> list[Series]:
        """Each group that has a curve, with all that goes with it. Adds to ``notes`` what could not be made."""
        data, settings, method = self.data, self.settings, METHODS[self._method]
        curves, chosen = self.shown().curves, self._chosen_if_possible(method.name)
        own_cost = all(curve.selection is not None and len(curve.selection.candidates) for curve in chosen.values())
        compared = settings.histogram or settings.selectors or not own_cost
        lacks_fixed = method.vary or (compared and method.cost != "squared error")
        fixed = self._chosen_if_possible("shimazaki") if lacks_fixed else {}

        def told(kind: str, made: tuple[dict[str, Result], dict[str, str]]) -> dict[str, Result]:
            notes.extend(Note("failure", f"{name} has no {kind}. {why}") for name, why in made[1].items())
            return made[0]

        def each(kind: str, key: object, make: Callable[[Curve], Result], stage: str = "") -> dict[str, Result]:
            loop = partial(each_group, curves, lambda _, curve: make(curve))
            return told(kind, self.cache.get(kind, (key, list(curves)), loop, stage=stage, keep=1))

        band, selectors = (
            settings.band_keywords,
            (data.key, settings.kernel, settings.selector("holdout")) if settings.selectors else None,
        )
        smooth = [name for name, curve in curves.items() if not isinstance(curve, Scale)]
        values = each("rug", data.key, lambda curve: _ascending(curve.values)) if rug and smooth else {}
        bins = told("histogram", histograms(data, smooth, settings.bins, self.cache)) if settings.histogram else {}
        if settings.histogram and not smooth:
            notes.append(Note("idle-option", "No histogram is drawn: the shares of the levels are one already."))
        bands = (
            each("band", (self._shown_key, band), lambda curve: curve.band(**band), "Making the band")
            if settings.band
            else {}
        )
        peaks = each("peaks", self._shown_key, Curve.peaks) if settings.peaks else {}
        selections = each("selectors", selectors, self._selections, "Running every selector") if selectors else {}
        return [
            Series(
                name,
                color,
                data.scale,
                curves[name],
                chosen.get(name),
                fixed.get(name),
                histogram=bins.get(name),
                band=bands.get(name) if name in smooth else None,
                peaks=peaks.get(name, ()),
                selections=selections.get(name, {}),
                values=values.get(name),
            )
            for color, name in enumerate(data.groups)
            if name in curves
        ]

    def difference(self, notes: list[Note]) -> Difference | None:
        """The difference of two curves, if it is asked for."""
        groups, level = self.shown(), self.settings.level
        if self.settings.difference and len({type(curve) for curve in groups.curves.values()}) > 1:
            notes.append(Note("idle-option", "No difference is drawn between a scale and a density."))
            return None
        if self.settings.difference and len(groups.curves) == 2:
            return self.cache.get("difference", (self._shown_key, level), lambda: groups.difference(level), keep=1)
        if self.settings.difference:
            notes.append(
                Note("idle-option", f"No difference is drawn: it needs exactly two curves, not {len(groups.curves)}.")
            )
        return None

    def shown(self) -> Groups:
        """The curves at the typed bandwidth if there is one, and else at the chosen one."""
        if width := self.settings.bandwidth:
            return self.cache.get("typed", self._shown_key, lambda: self._typed(width), keep=1)
        return self._chosen(self._method)

    @property
    def _method(self) -> str:
        """The selector in force. Beside a typed bandwidth, only a fixed one has meaning."""
        return "auto" if self.settings.bandwidth and METHODS[self.settings.method].vary else self.settings.method

    def _smoothing(self, method: str) -> dict[str, Any]:
        shared = self.settings.shared and len(self.data.groups) > 1
        return {"bandwidth": self.settings.selector(method), "kernel": self.settings.kernel, "shared": shared}

    @property
    def _shown_key(self) -> object:
        return self.data.key, self._smoothing(self._method), self.settings.bandwidth

    def _chosen(self, method: str) -> Groups:
        smoothing = self._smoothing(method)
        make = partial(self.data.curves, **smoothing)
        return self.cache.get("chosen", (self.data.key, smoothing), make, stage="Choosing the bandwidth", keep=3)

    def _chosen_if_possible(self, method: str) -> Mapping[str, Curve]:
        try:
            return self._chosen(method).curves
        except InputError:
            return {}

    def _typed(self, width: float) -> Groups:
        curves = self._chosen_if_possible(self._method)
        if len(curves) < len(self.data.groups):
            return self.data.curves(bandwidth=width, kernel=self.settings.kernel)
        return Groups({name: curve.with_bandwidth(width) for name, curve in curves.items()}, {}, ())

    def _selections(self, curve: Curve) -> dict[str, Selection | str]:
        """Each fixed method's choice, or why it has none."""
        methods = {
            name: each
            for name, each in METHODS.items()
            if name != "auto" and not each.vary and (curve.trials or not each.needs_trials)
        }
        with suppress(InputError):
            made, failures = each_group(
                methods if curve.n else {}, lambda name, _: curve.with_bandwidth(self.settings.selector(name)).selection
            )
            return {name: made.get(name) or failures[name] for name in methods if curve.n}
        return {}


def _ascending(values: Floats) -> Floats:
    return values if (values[1:] >= values[:-1]).all() else np.sort(values)

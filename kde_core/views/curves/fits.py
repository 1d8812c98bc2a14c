"""From data and settings to series: the curves, and whatever is asked for with them.

Each step is cached, so a change redoes only what depends on it.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from kde_core.arrays import Floats, ascending
from kde_core.bandwidth.selection import Selection
from kde_core.bandwidth.shimazaki import across_name
from kde_core.curves.curve import Curve, Scale
from kde_core.curves.groups import Difference, Groups
from kde_core.curves.histogram import Histogram
from kde_core.curves.summary import QUARTERS
from kde_core.errors import InputError
from kde_core.estimators.methods import METHODS
from kde_core.groups import each_group, try_each
from kde_core.notes import Note
from kde_core.report.cache import Cache
from kde_core.views.curves.chart import Series
from kde_core.views.curves.data.groups import DENSITY, GroupData
from kde_core.views.curves.settings import CurveSettings
from kde_core.wording import name_order

Result = TypeVar("Result")
_ORDERS: dict[str, Callable[[Series], Any]] = {
    "given": lambda series: 0,
    "name": lambda series: name_order(series.name),
    "median": lambda series: _middle(series),
    "size": lambda series: -series.n,
}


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
        data, settings, method = self.data, self.settings, METHODS[self.settings.selector_in_force]
        results = self.shown().curves
        curves, chosen = _smooth(results), _smooth(self._chosen_if_possible(method.name))
        if curves and not chosen and method.name == "auto":
            # A typed bandwidth smooths a scale. Its slider and its cost curve go by the width that suits that.
            chosen = _smooth(self._chosen_if_possible("shimazaki"))
        own_cost = all(curve.selection is not None and len(curve.selection.candidates) for curve in chosen.values())
        compared = settings.histogram or settings.selectors or not own_cost
        lacks_fixed = method.vary or (compared and method.cost != "squared error")
        fixed = _smooth(self._chosen_if_possible("shimazaki")) if lacks_fixed else {}

        def told(kind: str, made: tuple[dict[str, Result], dict[str, str]]) -> dict[str, Result]:
            notes.extend(Note("failure", f"{name} has no {kind}. {why}") for name, why in made[1].items())
            return made[0]

        def each(kind: str, key: object, make: Callable[[Curve | Scale], Result], stage: str = "") -> dict[str, Result]:
            loop = partial(each_group, results, lambda _, curve: make(curve))
            return told(kind, self.cache.get(kind, (key, list(results)), loop, stage=stage, keep=1))

        values = each("rug", data.key, lambda curve: _ascending(curve.values)) if rug and curves else {}
        bins = told("histogram", histograms(data, curves, settings.bins, self.cache)) if settings.histogram else {}
        if settings.histogram and not curves:
            notes.append(Note("idle-option", "No histogram is drawn: the shares of the levels are one already."))
        band, bands = settings.band_keywords, {}
        if settings.band and curves:
            bands = each("band", (self._shown_key, band), lambda curve: curve.band(**band), "Making the band")
        level = settings.peak_level
        peaks = each("peaks", (self._shown_key, level), lambda curve: curve.peaks(level)) if settings.peaks else {}
        is_summed_up = data.quantity is DENSITY or settings.order == "median"
        quartiles = each("quartiles", data.key, quartiles_of) if is_summed_up else {}
        key = data.key, settings.kernel, settings.selector("holdout") if settings.selectors else None
        selections = each("selectors", key, self._selections, "Running every selector") if settings.selectors else {}
        series = [
            Series(
                name,
                data.colors[name],
                data.scale,
                result,
                chosen.get(name),
                fixed.get(name),
                histogram=bins.get(name),
                band=bands.get(name),
                peaks=peaks.get(name, ()),
                selections=selections.get(name, {}),
                values=values.get(name),
                quartiles=quartiles.get(name),
            )
            for name, result in results.items()
        ]
        return ordered(series, settings.order)

    def difference(self, notes: list[Note]) -> Difference | None:
        """The difference of two curves, if it is asked for."""
        if not self.settings.difference:
            return None
        groups, keywords = self.shown(), self.settings.difference_keywords
        if len(groups) != 2:
            notes.append(
                Note("idle-option", f"No difference is drawn: it needs exactly two curves, not {len(groups)}.")
            )
            return None
        return self.cache.get("difference", (self._shown_key, keywords), partial(groups.difference, **keywords), keep=1)

    def shown(self) -> Groups:
        """The curves at the typed bandwidth if there is one, and else at the chosen one."""
        if width := self.settings.bandwidth:
            return self.cache.get("typed", self._shown_key, lambda: self._typed(width), keep=1)
        return self._chosen(self.settings.selector_in_force)

    def tested(self) -> tuple[object, Groups]:
        """The curves that findings are about, with a key: the chosen ones, so that the slider repeats no test."""
        method = self.settings.selector_in_force
        if len(self._chosen_if_possible(method)) < len(self.shown()):
            return self._shown_key, self.shown()
        return (self.data.key, self._smoothing(method)), self._chosen(method)

    def shares_width(self) -> bool:
        """Whether the chosen curves have one bandwidth between them."""
        try:
            return self._chosen(self.settings.selector_in_force).shared
        except InputError:
            return False

    def _smoothing(self, method: str) -> dict[str, Any]:
        wanted = "auto" if self.settings.shared is None else self.settings.shared
        shared = len(self.data.groups) > 1 and wanted
        return {"bandwidth": self.settings.selector(method), "kernel": self.settings.kernel, "shared": shared}

    @property
    def _shown_key(self) -> object:
        typed = self.settings.bandwidth, self.settings.proportional
        return self.data.key, self._smoothing(self.settings.selector_in_force), typed

    def _chosen(self, method: str) -> Groups:
        smoothing = self._smoothing(method)
        make = partial(self.data.curves, **smoothing)
        return self.cache.get("chosen", (self.data.key, smoothing), make, stage="Choosing the bandwidth", keep=3)

    def _chosen_if_possible(self, method: str) -> Mapping[str, Curve | Scale]:
        try:
            return self._chosen(method).curves
        except InputError:
            return {}

    def _typed(self, width: float) -> Groups:
        curves = self._chosen_if_possible(method := self.settings.selector_in_force)
        if len(curves) < len(self.data.groups):
            return self.data.curves(bandwidth=width, kernel=self.settings.kernel)
        own = {name: curve.width for name, curve in _smooth(curves).items() if self.settings.proportional}
        widths = {name: width * (each / next(iter(own.values()))) for name, each in own.items()}
        return self._chosen(method).with_bandwidth(dict.fromkeys(curves, width) | widths)

    def _selections(self, curve: Curve | Scale) -> dict[str, Selection | str]:
        """Each fixed method's choice, or why it has none."""
        data = curve.dataset.observations
        across = across_name(data) if data and data.replicates else None
        methods = {
            name: each
            for name, each in METHODS.items()
            if name != "auto" and not (each.vary or each.shares) and (name == across or not each.needs)
        }
        made, failures = try_each(
            methods if curve.n else {}, lambda name, _: curve.with_bandwidth(self.settings.selector(name)).selection
        )
        return {name: made.get(name) or failures[name] for name in methods if made}


def _smooth(results: Mapping[str, Curve | Scale]) -> dict[str, Curve]:
    """The results if they are curves; none if they are shares."""
    return {name: result for name, result in results.items() if isinstance(result, Curve)}


def _ascending(values: Floats) -> Floats:
    return values if (values[1:] >= values[:-1]).all() else ascending(values)


def _middle(series: Series) -> float:
    if series.result and series.result.period:
        return series.result.circular_mean
    return math.inf if series.quartiles is None else float(series.quartiles[1])


def ordered(series: Iterable[Series], order: str) -> list[Series]:
    """The series in one of the orders that the settings offer."""
    return sorted(series, key=_ORDERS[order])


def quartiles_of(curve: Curve | Scale) -> Floats | None:
    """The quartiles of the data, with their median between them. One beyond a limit is infinite."""
    return curve.own_quantiles(QUARTERS) if curve.has_quantiles else None

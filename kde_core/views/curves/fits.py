"""Curves for a subject and options. Each step is cached, so a change redoes only what depends on it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

import kde_core as kc
from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.estimators.methods import LOCAL
from kde_core.examples import truth_of
from kde_core.report.cache import Cache
from kde_core.report.option import Options
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.data import Subject
from kde_core.views.curves.options import METHODS

MOST_GROUPS = 200
L2_METHODS = ("shimazaki", "lscv", "trials")


def selector_keywords(method: str, options: Options) -> dict[str, Any]:
    """The settings of a selector that has some."""
    if method == "adaptive":
        return {"window": options["adaptive_window"], "stiffness": options["stiffness"]}
    if method == "holdout":
        widths = options["holdout_widths"]
        return {"fraction": options["holdout_fraction"], "candidates": widths and tuple(widths), "rng": options["seed"]}
    return {}


def selector(method: str, options: Options) -> Any:
    """What the library takes as ``bandwidth`` for a method."""
    keywords = selector_keywords(method, options)
    return getattr(kc, method.capitalize())(**keywords) if keywords else method


def check_size(subject: Subject) -> None:
    """Refuse more groups than a figure can hold."""
    if len(subject.data) > MOST_GROUPS:
        raise InputError(
            f"There are {len(subject.data):,} groups, and at most {MOST_GROUPS} can be drawn. "
            "Choose another group column, or none."
        )


@dataclass(frozen=True)
class Fitter:
    """Fits one subject."""

    subject: Subject
    options: Options
    cache: Cache

    @property
    def method(self) -> str:
        """The selector in force. Beside a typed bandwidth, only a fixed one has meaning."""
        method: str = self.options["method"]
        return "shimazaki" if self.options["bandwidth"] and method in LOCAL else method

    @property
    def shared(self) -> bool:
        """Whether groups share one chosen bandwidth."""
        return bool(self.options["shared"]) and len(self.subject.data) > 1

    def key(self, method: str) -> tuple[Any, ...]:
        """What identifies a selector's curves."""
        return self.subject.key, self.options["kernel"], self.shared, method, selector_keywords(method, self.options)

    @property
    def shown_key(self) -> tuple[Any, ...]:
        """What identifies the curves that are shown."""
        return *self.key(self.method), self.options["bandwidth"]

    def chosen(self, method: str) -> kc.Groups:
        """The curves at a selector's bandwidth."""
        return self.cache.get(
            "chosen",
            self.key(method),
            lambda: self._fit(selector(method, self.options), self.shared),
            stage="Choosing the bandwidth",
            keep=3,
        )

    def chosen_if_possible(self, method: str) -> dict[str, kc.Curve]:
        """The same, or none where the selector has no answer."""
        try:
            return dict(self.chosen(method).curves)
        except InputError:
            return {}

    def shown(self) -> kc.Groups:
        """The curves at the typed bandwidth, if there is one."""
        if not self.options["bandwidth"]:
            return self.chosen(self.method)
        return self.cache.get("typed", self.shown_key, self._typed, keep=1)

    def _typed(self) -> kc.Groups:
        width, curves = self.options["bandwidth"], self.chosen_if_possible(self.method)
        if len(curves) < len(self.subject.data):
            return self._fit(width, shared=False)
        smoothed = {name: curve.with_bandwidth(width) for name, curve in curves.items()}
        return kc.Groups(smoothed, {}, ())

    def _fit(self, bandwidth: Any, shared: bool) -> kc.Groups:
        check_size(self.subject)
        smoothing = {"bandwidth": bandwidth, "kernel": self.options["kernel"]}
        if len(self.subject.data) == 1:
            curves = {name: self.subject.curve(name, **smoothing) for name in self.subject.data}
            return kc.Groups(curves, {}, ())
        return self.subject.groups(shared=shared, **smoothing)


def each(names: Iterable[str], make: Callable[[str], Any]) -> dict[str, Any]:
    """A result for each group, or as text the reason why it has none. If none has one, the reason is raised."""
    results: dict[str, Any] = {}
    for name in names:
        try:
            results[name] = make(name)
        except InputError as error:
            results[name] = str(error)
    if results and all(isinstance(result, str) for result in results.values()):
        raise InputError(next(iter(results.values())))
    return results


def histograms(subject: Subject, names: Iterable[str], options: Options, cache: Cache) -> dict[str, Any]:
    """The histogram of each group."""
    width, names = options["bin_width"], list(names)
    return cache.get(
        "histograms",
        (subject.key, names, width),
        lambda: each(names, lambda name: subject.histogram(name, width)),
        stage="Choosing the bin width",
    )


def band_keywords(options: Options) -> dict[str, Any]:
    """The keywords of ``Curve.band``."""
    bootstrap = {"method": "bootstrap", "resamples": options["resamples"], "rng": options["seed"]}
    return {"level": options["level"], **(bootstrap if options["band_method"] == "bootstrap" else {})}


def stage(subject: Subject, options: Options, cache: Cache) -> tuple[Chart, list[str]]:
    """The chart, and notes on the groups as a whole."""
    fitter = Fitter(subject, options, cache)
    groups = fitter.shown()
    curves, chosen = groups.curves, fitter.chosen_if_possible(fitter.method)
    own_cost = all(curve.selection is not None and len(curve.selection.candidates) for curve in chosen.values())
    compared = options["histogram"] or options["selectors"] or not own_cost or fitter.method in LOCAL
    fixed = fitter.chosen_if_possible("shimazaki") if compared and fitter.method not in L2_METHODS else {}

    extras, notes = _extras(fitter, groups), list(groups.notes)
    for kind, results in extras.items():
        notes += [f"{name} has no {kind}. {why}" for name, why in results.items() if isinstance(why, str)]
    by_size = options.get("area") == "n" and len(curves) > 1
    total = sum(curve.n for curve in curves.values())
    series = [
        Series(
            name=name,
            color=color,
            scale=curves[name].n / total if by_size else subject.scale,
            curve=curves[name],
            chosen=chosen.get(name),
            fixed=fixed.get(name),
            trials=subject.data[name] if subject.rate else None,
            truth=None if subject.rate or options["log"] else truth_of(subject.data[name]),
            **{kind: results[name] for kind, results in extras.items() if not isinstance(results[name], str)},
        )
        for color, name in enumerate(subject.data)
        if name in curves
    ]
    difference = None
    if options["difference"] and len(curves) == 2:
        key = (fitter.shown_key, options["level"])
        difference = cache.get("difference", key, lambda: groups.difference(options["level"]), keep=1)
    elif options["difference"]:
        notes.append(f"No difference is drawn: it needs exactly two curves, not {len(curves)}.")
    chart = Chart(
        series,
        subject.x_label,
        subject.y_label.replace("Density", "Density \N{MULTIPLICATION SIGN} share of n")
        if by_size
        else subject.y_label,
        rate=subject.rate,
        log=bool(options.get("log")),
        unit=subject.unit,
        difference=difference,
        failures=groups.failures,
        options=options,
    )
    return chart, notes


def _extras(fitter: Fitter, groups: kc.Groups) -> dict[str, dict[str, Any]]:
    """What the options ask for beside the curves, by field of ``Series`` and then by group."""
    subject, options, cache, curves = fitter.subject, fitter.options, fitter.cache, groups.curves

    def cached(kind: str, key: object, make: Callable[[str], Any], stage: str = "") -> None:
        extras[kind] = cache.get(kind, (key, list(curves)), lambda: each(curves, make), stage=stage, keep=1)

    extras: dict[str, dict[str, Any]] = {}
    if options.get("rug"):
        cached("values", subject.key, lambda name: _ascending(curves[name].values))
    if options["histogram"]:
        extras["histogram"] = histograms(subject, curves, options, cache)
    if options["band"]:
        keywords = band_keywords(options)
        cached("band", (fitter.shown_key, keywords), lambda name: curves[name].band(**keywords), "Making the band")
    if options["peaks"]:
        cached("peaks", fitter.shown_key, lambda name: curves[name].peaks())
    if options["selectors"]:
        key = (subject.key, options["kernel"], selector_keywords("holdout", options))
        cached("selections", key, lambda name: _selections(curves[name], options), "Running every selector")
    return extras


def _selections(curve: kc.Curve, options: Options) -> dict[str, Any]:
    methods = [method for method in METHODS if method not in LOCAL and (curve.trials or method != "trials")]
    if not curve.n:
        return {}
    with suppress(InputError):
        return each(methods, lambda method: curve.with_bandwidth(selector(method, options)).selection)
    return {}


def _ascending(values: Floats) -> Floats:
    return values if (values[1:] >= values[:-1]).all() else np.sort(values)

"""The tests that suit the data: for peaks, between groups, and for a response."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kde_core.curves.curve import Curve, Scale
from kde_core.curves.groups import Groups, datasets_and_fits
from kde_core.errors import InputError
from kde_core.groups import try_each
from kde_core.notes import Finding
from kde_core.views.curves.chart import Findings
from kde_core.views.curves.data.groups import RATE
from kde_core.views.curves.fits import Fitter
from kde_core.wording import listing

if TYPE_CHECKING:
    from kde_core.evidence.comparison import Comparison

# A comparison of so many takes a tenth of a second in the page. Past that, the curves are drawn first.
_QUICK_GROUPS, _QUICK_VALUES = 5, 200_000
_VISIBLE = 0.05  # Of a curve's height: a bump that rises so far catches the eye. Set by judgement.


def findings_of(fitter: Fitter, stimulus: list[float] | None) -> Findings:
    """Peaks are tested for a lone density, and otherwise when they are asked for."""
    settings, (key, groups) = fitter.settings, fitter.tested()
    curves, level, seed = groups.curves, settings.level, settings.seed
    asked = key, level, seed, stimulus
    slow = len(curves) > _QUICK_GROUPS or (len(curves) > 1 and sum(one.n for one in curves.values()) > _QUICK_VALUES)
    if slow and fitter.cache.hasty and not fitter.cache.holds("comparison", asked):
        return Findings(pending=True)
    kept = partial(fitter.cache.get, key=asked, stage="Testing", keep=1)
    found, refusals = Findings(), []
    if settings.peaks or (len(curves) == 1 and len(groups.comparable) < 2 and fitter.data.quantity is not RATE):
        peaks = kept("supported peaks", make=lambda: {name: curve.peaks(level) for name, curve in curves.items()})
        found = replace(found, peaks=peaks)
    if len(groups.comparable) > 1:
        try:
            comparison = kept("comparison", make=partial(groups.compare, level, seed))
            found = replace(found, comparison=_as_drawn(comparison, groups, fitter.shown()))
        except InputError as error:
            refusals.append(Finding("comparison", f"The {fitter.data.quantity.group}s were not compared. {error}"))
    if fitter.data.quantity is RATE:
        test = partial(try_each, curves, lambda _, curve: curve.response(_onset(curve, stimulus), level, seed))
        responses, untested = kept("responses", make=test)
        found = replace(found, responses=responses)
        if untested:
            which = f" for {listing(list(untested))}" if responses else ""
            refusals.append(Finding("response", f"No response was tested{which}. {next(iter(untested.values()))}"))
    if settings.method_in_force.name == "auto" and not slow:
        bumpy = fitter.cache.get("bumps", asked, lambda: any(_is_bumpy(each, level) for each in curves.values()))
        found = replace(found, bumpy=bumpy)
    return replace(found, refusals=refusals)


def _as_drawn(comparison: "Comparison", tested: Groups, shown: Groups) -> "Comparison":
    """The comparison with the overlaps of the curves in the figure, which may have a typed width."""
    from kde_core.evidence.comparison import with_overlaps

    return comparison if shown is tested else with_overlaps(comparison, *datasets_and_fits(shown))


def _is_bumpy(curve: Curve | Scale, level: float) -> bool:
    """Whether a curve has more bumps that catch the eye than the data support peaks."""
    if not isinstance(curve, Curve):
        return False
    prominences = curve.maxima()[:, 2]
    visible = int((prominences > _VISIBLE * curve.y.max()).sum())
    if visible < 2:
        return False
    supported = curve.peaks(level)
    return supported.p_value is not None and visible > len(supported)


def _onset(curve: Curve | Scale, stimulus: list[float] | None) -> float:
    """The first stimulus in the window, which by default is at 0; or else the window's start."""
    start, end = curve.view
    return min((time for time in stimulus or [0.0] if start <= time < end), default=start)

"""The tests that suit the data: for peaks, between groups, and for a response."""

from dataclasses import replace
from functools import partial

from kde_core.curves.curve import Curve, Scale
from kde_core.errors import InputError
from kde_core.groups import try_each
from kde_core.views.curves.chart import Findings
from kde_core.views.curves.data.groups import RATE
from kde_core.views.curves.fits import Fitter
from kde_core.wording import listing

# A comparison of so many takes a tenth of a second in the page. Past that, the curves are drawn first.
_QUICK_GROUPS, _QUICK_VALUES = 5, 200_000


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
            found = replace(found, comparison=kept("comparison", make=partial(groups.compare, level, seed)))
        except InputError as error:
            refusals.append(f"The {fitter.data.quantity.group}s were not compared. {error}")
    if fitter.data.quantity is RATE:
        test = partial(try_each, curves, lambda _, curve: curve.response(_onset(curve, stimulus), level, seed))
        responses, untested = kept("responses", make=test)
        found = replace(found, responses=responses)
        if untested:
            which = f" for {listing(list(untested))}" if responses else ""
            refusals.append(f"No response was tested{which}. {next(iter(untested.values()))}")
    return replace(found, refusals=refusals)


def _onset(curve: Curve | Scale, stimulus: list[float] | None) -> float:
    """The first stimulus in the window, which by default is at 0; or else the window's start."""
    start, end = curve.view
    return min((time for time in stimulus or [0.0] if start <= time < end), default=start)

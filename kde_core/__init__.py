"""Kernel density and firing-rate estimation at the Shimazaki-Shinomoto optimal bandwidth.

>>> import kde_core as kc
>>> round(kc.density([0, 1, 3]).selection.value, 2)
2.92
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kde_core.display import Shown
from kde_core.errors import InputError as InputError
from kde_core.version import __version__ as __version__

if TYPE_CHECKING:
    from kde_core.bandwidth.likelihood import Holdout as Holdout
    from kde_core.bandwidth.selection import Selection as Selection
    from kde_core.classify.assessment import held_out as held_out
    from kde_core.classify.classifier import Classifier as Classifier, classifier as classifier
    from kde_core.curves.bands import Band as Band
    from kde_core.curves.curve import Curve as Curve, Scale as Scale
    from kde_core.curves.density import density as density, rate as rate, select_bandwidth as select_bandwidth
    from kde_core.curves.difference import Difference as Difference
    from kde_core.curves.groups import (
        Groups as Groups,
        densities as densities,
        rates as rates,
    )
    from kde_core.curves.histogram import Histogram as Histogram, histogram as histogram, psth as psth
    from kde_core.curves.peaks import Peak as Peak, Peaks as Peaks
    from kde_core.curves.shares import Share as Share
    from kde_core.estimators.adaptive import Adaptive as Adaptive
    from kde_core.evidence.comparison import Comparison as Comparison, Pair as Pair
    from kde_core.evidence.response import Response as Response
    from kde_core.joint.density import JointDensity as JointDensity, joint_density as joint_density
    from kde_core.observations.censoring import CensoredShare as CensoredShare
    from kde_core.observations.treatment import PointMass as PointMass
    from kde_core.observations.trials import cut_trials as cut_trials
    from kde_core.reading.population import population as population
    from kde_core.reading.read import read_recording as read_recording, read_table as read_table
    from kde_core.reading.table import Table as Table
    from kde_core.recordings.population import Population as Population
    from kde_core.recordings.recording import Recording as Recording
    from kde_core.recordings.tuning.curve import TuningCurve as TuningCurve, tuning as tuning
    from kde_core.recordings.tuning.occupancy import Occupancy as Occupancy, occupancy as occupancy
    from kde_core.recordings.tuning.survey import Tunings as Tunings, tunings as tunings
    from kde_core.views.plots import plot as plot


# Each name is imported on first use, so that the page and the command line start quickly.
_HOMES = {
    "bandwidth.likelihood": ["Holdout"],
    "bandwidth.selection": ["Selection"],
    "classify.assessment": ["held_out"],
    "classify.classifier": ["Classifier", "classifier"],
    "curves.bands": ["Band"],
    "curves.curve": ["Curve", "Scale"],
    "curves.density": ["density", "select_bandwidth"],
    "curves.difference": ["Difference"],
    "curves.groups": ["Groups", "densities"],
    "curves.histogram": ["Histogram", "histogram", "psth"],
    "curves.peaks": ["Peak", "Peaks"],
    "curves.shares": ["Share"],
    "estimators.adaptive": ["Adaptive"],
    "evidence.comparison": ["Comparison", "Pair"],
    "evidence.response": ["Response"],
    "joint.density": ["JointDensity", "joint_density"],
    "observations.censoring": ["CensoredShare"],
    "observations.treatment": ["PointMass"],
    "observations.trials": ["cut_trials"],
    "reading.population": ["population"],
    "reading.rates": ["rate", "rates"],
    "reading.read": ["read_recording", "read_table"],
    "reading.table": ["Table"],
    "recordings.tuning.occupancy": ["Occupancy", "occupancy"],
    "recordings.population": ["Population"],
    "recordings.recording": ["Recording"],
    "recordings.tuning.curve": ["TuningCurve", "tuning"],
    "recordings.tuning.survey": ["Tunings", "tunings"],
    "views.plots": ["plot"],
}

__all__ = ["InputError", *(name for names in _HOMES.values() for name in names)]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"kde_core.{home}"), name))
    raise AttributeError(f"module 'kde_core' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _drawing(name: str) -> Any:
    from kde_core.views import plots

    return getattr(plots, name)


Shown._drawing = _drawing

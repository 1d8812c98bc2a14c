"""Kernel density and firing-rate estimation at the Shimazaki-Shinomoto optimal bandwidth.

>>> import kde_core as kc
>>> round(kc.density([0, 1, 3]).selection.value, 2)
2.92
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kde_core.errors import InputError

if TYPE_CHECKING:
    from kde_core.bandwidth.likelihood import Holdout
    from kde_core.bandwidth.selection import Selection
    from kde_core.classify.assessment import held_out
    from kde_core.classify.classifier import Classifier, classifier
    from kde_core.curves.bands import Band
    from kde_core.curves.curve import Curve
    from kde_core.curves.density import density, select_bandwidth
    from kde_core.curves.groups import Difference, Groups, densities, rates
    from kde_core.curves.histogram import Histogram, histogram, psth
    from kde_core.curves.peaks import Peak
    from kde_core.curves.rate import rate
    from kde_core.estimators.adaptive import Adaptive
    from kde_core.joint.density import JointDensity, joint_density
    from kde_core.observations.treatment import PointMass
    from kde_core.observations.trials import cut_trials
    from kde_core.reading import Table, read_table
    from kde_core.views.plots import plot

__version__ = "0.1.0"

# Each name is imported on first use, so that the page and the command line start quickly.
_HOMES = {
    "bandwidth.likelihood": ["Holdout"],
    "bandwidth.selection": ["Selection"],
    "classify.assessment": ["held_out"],
    "classify.classifier": ["Classifier", "classifier"],
    "curves.bands": ["Band"],
    "curves.curve": ["Curve"],
    "curves.density": ["density", "select_bandwidth"],
    "curves.groups": ["Difference", "Groups", "densities", "rates"],
    "curves.histogram": ["Histogram", "histogram", "psth"],
    "curves.peaks": ["Peak"],
    "curves.rate": ["rate"],
    "estimators.adaptive": ["Adaptive"],
    "joint.density": ["JointDensity", "joint_density"],
    "observations.treatment": ["PointMass"],
    "observations.trials": ["cut_trials"],
    "reading": ["Table", "read_table"],
    "views.plots": ["plot"],
}

__all__ = [
    "Adaptive",
    "Band",
    "Classifier",
    "Curve",
    "Difference",
    "Groups",
    "Histogram",
    "Holdout",
    "InputError",
    "JointDensity",
    "Peak",
    "PointMass",
    "Selection",
    "Table",
    "classifier",
    "cut_trials",
    "densities",
    "density",
    "held_out",
    "histogram",
    "joint_density",
    "plot",
    "psth",
    "rate",
    "rates",
    "read_table",
    "select_bandwidth",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"kde_core.{home}"), name))
    raise AttributeError(f"module 'kde_core' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

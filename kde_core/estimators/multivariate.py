"""The methods of joint densities and classifiers. Forms list them from here, without loading either's code."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from kde_core.checks import as_choice
from kde_core.estimators.methods import METHODS, TYPED, Method


def scott_factor(size: float, dimensions: int) -> float:
    """The kernel's standard deviation over the data's by Scott's rule, as in ``scipy.stats.gaussian_kde``.

    >>> scott_factor(64, 2)
    0.5
    """
    return float(size ** (-1 / (dimensions + 4)))


def _silverman_factor(size: float, dimensions: int) -> float:
    return scott_factor(size * (dimensions + 2) / 4, dimensions)


def _rule(method: Method, factor: Callable[[float, int], float]) -> Method:
    """A rule of thumb for one dimension, in its form for several."""
    sentence = f"was set by {method.label}, as a multiple of the data's covariance ({method.references[0].cited})"
    return replace(method, sentence=sentence, factor=factor)


_TUNED = Method(
    "tuned",
    "Tuned by cross-validation",
    "The kernels that best predict the classes of rows that are left out.",
    "was chosen from a grid by the five-fold cross-validated Brier score",
    cost=None,
)
_RULES = {"scott": _rule(METHODS["scott"], scott_factor), "silverman": _rule(METHODS["silverman"], _silverman_factor)}
JOINT_METHODS = {"shimazaki": METHODS["shimazaki"], **_RULES}
CLASS_METHODS = {"tuned": _TUNED, **_RULES}


def method_among(offered: Mapping[str, Method], bandwidth: object, what: str = "bandwidth") -> Method:
    """The offered method that ``bandwidth`` names. Anything but a name is a bandwidth that was typed."""
    return offered[as_choice(bandwidth, offered, what)] if isinstance(bandwidth, str) else TYPED

"""What a curve needs from an estimator, and what stands behind it."""

from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np

from kde_core.arrays import Floats
from kde_core.numerics.kernels import Kernel
from kde_core.numerics.sample import Sample
from kde_core.observations.dataset import Dataset

_WINDOW_PARTS = 10  # Set by judgement: more parts give a wider band, which rules out fewer peaks.
_HIDES_STEPS = 1.44  # In half steps: the ripple that rounding leaves under the debiased kernel is then 0.1%.


class Estimate(Protocol):
    """A density of unit area on the axis of the analysis. It must be picklable."""

    @property
    def x(self) -> Floats:
        """Ascending positions inside the bounds, fine enough to draw and integrate by straight lines."""

    @property
    def y(self) -> Floats:
        """The density at ``x``."""

    @property
    def bandwidth(self) -> Floats:
        """The kernel's standard deviation at ``x``."""

    def evaluate(self, at: Floats) -> Floats:
        """The density at finite positions, in any order; 0 outside the bounds."""

    def debiased(self) -> tuple[Floats, Floats]:
        """The centre g >= 0 of a band, and v such that its variance is about v g; both aligned with ``x``."""


@runtime_checkable
class LocalEstimate(Estimate, Protocol):
    """An estimate whose width varies."""

    def redraw(self, sample: Sample) -> Floats:
        """The density of other data at ``x``, with the same widths; for the bootstrap."""


def own_margins(estimate: Estimate) -> Floats | None:
    """How far the estimate's own 95% band reaches below and above the root of ``y``; None if it has no such band."""
    return getattr(estimate, "margins", None)


@dataclass(frozen=True, eq=False)
class Fit:
    """Prepared data, their estimate of unit area, and the factor that makes that the user's density or rate."""

    dataset: Dataset
    estimate: Estimate
    kernel: Kernel
    scale: float
    maxima: dict[float, Floats] = field(default_factory=dict, init=False)
    """Its local maxima by least prominence, kept since a test of peaks and a list of them both need these."""


def band_width(width: Any, sample: Sample) -> Any:
    """The width of a band's kernel, given the one that suits the curve.

    Between two bounds a curve may be flat or wide only because the data were too few to show a peak, and the band must
    not rule that peak out. On rounded data it must not show the steps.
    """
    widest = sample.boundary.length * sample.size**-0.2 / _WINDOW_PARTS
    return np.maximum(np.minimum(width, widest), _HIDES_STEPS * sample.floor)

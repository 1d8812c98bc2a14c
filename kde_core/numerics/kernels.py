"""The kernels. Each has unit area and unit standard deviation, so a bandwidth means the same for all."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_choice
from kde_core.numerics.tabulated import Tabulated

CUT = 5.0
"""Standard deviations past which a Gauss term is left out. Other tails are cut where as little mass remains."""
NORMAL_QUARTILES = 1.349  # The interquartile range of a standard normal density.
_BOX, _TRIANGLE, _COSINE = math.sqrt(3), math.sqrt(6), 1 / math.sqrt(1 - 8 / math.pi**2)
_ROOT2 = math.sqrt(2)
_EPONYMS = ("gaussian", "epanechnikov", "laplace")


@dataclass(frozen=True, eq=False)
class Kernel:
    """A kernel of unit standard deviation.

    Attributes:
        formula: The density inside the support.
        support: Where it is not zero, after the cut.
        native_name: What the kernel's customary width is called.
        native_factor: That width over the standard deviation.
        corners: Where the density or its slope jumps.
        jumps: Whether the density itself jumps.
    """

    name: str
    formula: Callable[[Floats], Floats]
    support: tuple[float, float]
    native_name: str
    native_factor: float
    corners: tuple[float, ...] = ()
    jumps: bool = False

    @property
    def title(self) -> str:
        """The name in a sentence."""
        name = self.name.capitalize() if self.name in _EPONYMS else self.name
        return f"causal {name}" if self.causal else name

    @property
    def causal(self) -> bool:
        """Whether an event affects only later times."""
        return self.support[0] == 0

    def pdf(self, u: Any) -> Floats:
        """The density at ``u`` standard deviations from the event.

        >>> KERNELS["boxcar"].pdf([0, 2]).round(4).tolist()
        [0.2887, 0.0]
        """
        u = np.asarray(u, dtype=np.float64)
        inside = np.clip(u, *self.support)
        density: Floats = self.formula(inside) * (inside == u)
        return density

    def native(self, bandwidth: float) -> tuple[str, float]:
        """The name and size of the customary width at a given standard deviation."""
        return self.native_name, self.native_factor * bandwidth

    @cached_property
    def shape(self) -> Tabulated:
        """The kernel as a fine table."""
        return Tabulated.of(self.pdf, *self.support)

    @property
    def gauss_equivalent(self) -> float:
        """The bandwidth that smooths as much as a Gauss kernel of bandwidth 1, for a symmetric kernel."""
        return float((self.shape.roughness / GAUSSIAN.shape.roughness) ** 0.2)

    def __reduce__(self) -> tuple[Callable[[str], "Kernel"], tuple[str]]:
        return kernel_named, (self.name,)


def _symmetric(name: str, formula: Callable[[Floats], Floats], edge: float, *, peak: bool = False) -> Kernel:
    corners = (-edge, 0.0, edge) if peak else (-edge, edge)
    return Kernel(name, formula, (-edge, edge), "full width", 2 * edge, corners)


def _polynomial(name: str, power: int, height: float) -> Kernel:
    edge = math.sqrt(2 * power + 3)
    return _symmetric(name, lambda u: height / edge * np.abs(1 - (u / edge) ** 2) ** power, edge)


GAUSSIAN = Kernel(
    "gaussian", lambda u: np.exp(-0.5 * u * u) / math.sqrt(2 * math.pi), (-CUT, CUT), "FWHM", math.sqrt(8 * math.log(2))
)

KERNELS = {
    kernel.name: kernel
    for kernel in (
        GAUSSIAN,
        Kernel(
            "boxcar", lambda u: np.full_like(u, 0.5 / _BOX), (-_BOX, _BOX), "box width", 2 * _BOX, (-_BOX, _BOX), True
        ),
        _symmetric("triangular", lambda u: (1 - np.abs(u) / _TRIANGLE) / _TRIANGLE, _TRIANGLE, peak=True),
        _polynomial("epanechnikov", 1, 3 / 4),
        _polynomial("biweight", 2, 15 / 16),
        _polynomial("triweight", 3, 35 / 32),
        _symmetric("cosine", lambda u: math.pi / (4 * _COSINE) * np.cos(math.pi / (2 * _COSINE) * u), _COSINE),
        # These three end where as little mass remains as past CUT for the Gauss kernel.
        Kernel("laplace", lambda u: np.exp(-_ROOT2 * np.abs(u)) / _ROOT2, (-10.2, 10.2), "scale", 1 / _ROOT2, (0.0,)),
        Kernel("alpha", lambda u: 2 * u * np.exp(-_ROOT2 * u), (0.0, 12.3), "time to peak 1/a", 1 / _ROOT2, (0.0,)),
        Kernel("exponential", lambda u: np.exp(-u), (0.0, 14.4), "time constant", 1.0, (0.0,), True),
    )
}


def kernel_named(name: str) -> Kernel:
    """The kernel of that name, or an InputError that lists the names."""
    return KERNELS[as_choice(name, KERNELS, "kernel")]

"""The locally adaptive bandwidth."""

from dataclasses import dataclass
from numbers import Real

from kde_core.bandwidth.selection import Selection
from kde_core.errors import InputError
from kde_core.estimators.estimate import Estimate
from kde_core.numerics.sample import Sample

WINDOW_NAMES = ("boxcar", "gauss", "laplace", "cauchy")
_SMALLEST_STIFFNESS = 0.01


@dataclass(frozen=True)
class Adaptive:
    """The locally adaptive Gauss bandwidth of Shimazaki and Shinomoto (2010), Algorithm 2 and Eq. 12 to 18.

    Pass it as ``bandwidth=``; ``"adaptive"`` stands for ``Adaptive()``.

    Attributes:
        window: The weight function that localises the cost: "boxcar", "gauss", "laplace" or "cauchy".
        stiffness: The ratio of the local bandwidth to the scale of the window that chose it, from 0.01
            to 1; it has no unit. Small values give a nearly fixed bandwidth. None chooses it by its cost.

    >>> Adaptive(window="gauss", stiffness=0.5)
    Adaptive(window='gauss', stiffness=0.5)
    """

    window: str = "boxcar"
    stiffness: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.window, str) or self.window not in WINDOW_NAMES:
            raise InputError(f"Unknown window {self.window!r}. Use one of: {', '.join(WINDOW_NAMES)}.")
        typed: object = self.stiffness
        if typed is not None and not (isinstance(typed, Real) and _SMALLEST_STIFFNESS <= float(typed) <= 1):
            raise InputError(
                f"The stiffness must be a number from {_SMALLEST_STIFFNESS} to 1, not {typed!r}. "
                "Leave it out to have it chosen."
            )

    def fit(self, sample: Sample, pilot: float) -> tuple[Estimate, Selection]:
        """Estimate the density of a sample whose best fixed bandwidth is ``pilot``. ``density`` calls this.

        >>> import kde_core as kc
        >>> kc.density([0, 1, 3, 4, 9], bandwidth=Adaptive(stiffness=0.5)).selection.stiffness
        0.5
        """
        from kde_core.estimators.adaptive.stiffness import fit_adaptive

        return fit_adaptive(sample, pilot, self.window, self.stiffness)

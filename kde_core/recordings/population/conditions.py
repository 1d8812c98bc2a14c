"""One unit's evoked rate against the conditions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.display import Shown


@dataclass(frozen=True, eq=False, repr=False)
class ConditionTuning(Frozen, Shown):
    """For each condition, a unit's ``evoked`` rate with its standard ``error``, and its rate in the response window.

    Attributes:
        factors: For each of several columns of conditions, its label in each condition.
        baseline: The mean rate in the baseline window; NaN if there is none.
        period: One turn, if the conditions are angles.
    """

    conditions: tuple[str, ...]
    factors: Mapping[str, tuple[str, ...]]
    evoked: Floats
    error: Floats
    response: Floats
    baseline: float
    period: float | None

    @property
    def x(self) -> Floats | None:
        """The conditions as numbers; None unless all are."""
        try:
            numbers = np.array(self.conditions, np.float64)
        except ValueError:
            return None
        return numbers if np.isfinite(numbers).all() else None

    def __repr__(self) -> str:
        rates = ", ".join(f"{name}: {rate:.3g}" for name, rate in zip(self.conditions, self.evoked, strict=True))
        return f"ConditionTuning({rates})"

"""Times that carry their unit. Those of Neo, pynapple and NumPy are known by their attributes."""

from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_column
from kde_core.errors import InputError


def given_times(item: Any, what: str) -> tuple[Floats, str]:
    """Times, and "s" if they carried a unit and are now in seconds."""
    if hasattr(item, "rescale"):
        quantity = getattr(item, "times", item)
        try:
            return as_column(quantity.magnitude, what) * float(quantity.units.rescale("s")), "s"
        except ValueError as error:
            raise InputError(f"Expected a unit of time for {what} ({error}).") from None
    if hasattr(item, "time_support"):
        return as_column(item.t, what), "s"
    if getattr(getattr(item, "dtype", None), "kind", "") == "m":
        return as_column(np.asarray(item) / np.timedelta64(1, "s"), what), "s"
    return as_column(item, what), ""


def given_support(train: Any) -> Floats | None:
    """The (start, end) in seconds of each stretch in which a train says that it was recorded."""
    if hasattr(train, "t_stop"):
        return np.column_stack(
            [given_times(end, "the ends of a spike train")[0] for end in (train.t_start, train.t_stop)]
        )
    support = getattr(train, "time_support", ())
    return np.column_stack([support.start, support.end]) if len(support) else None  # type: ignore[union-attr]

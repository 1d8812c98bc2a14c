"""`kc.rate` and `kc.rates`, which also take a table of spikes."""

from functools import wraps
from typing import Any

from kde_core.curves import density, groups
from kde_core.curves.curve import Curve
from kde_core.errors import InputError


@wraps(density.rate, assigned=("__doc__",))
def rate(trials: Any, **keywords: Any) -> Curve:
    conditions = _conditions(trials, keywords.get("window"))
    if conditions and len(conditions) > 1:
        raise InputError(f"The data frame holds {len(conditions)} conditions or units. Use rates, or choose its rows.")
    return density.rate(next(iter(conditions.values())) if conditions else trials, **keywords)


@wraps(groups.rates, assigned=("__doc__",))
def rates(conditions: Any, **keywords: Any) -> groups.Groups:
    return groups.rates(_conditions(conditions, keywords.get("window")) or conditions, **keywords)


def _conditions(frame: Any, window: Any) -> dict[str, Any] | None:
    """The trials of a data frame that has a row for each spike; None for anything else, such as a matrix."""
    if not hasattr(frame, "columns") or not all(isinstance(name, str) for name in frame.columns):
        return None
    from kde_core.reading.read import read_table

    table = read_table(frame)
    return table.trials(window=window).conditions if table.layout == "long" else None

"""Turn what callers pass into arrays and numbers, or say why it cannot be used."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.objects import VectorTable, ordinary

LARGEST = 1e100
"""Past this size, or below its inverse, the powers that the formulas take would overflow."""

Bounds = tuple[float | None, float | None]


def as_floats(values: Any, name: str = "the data", *, copy: bool = True) -> Floats:
    """A float array of any shape, with NaN for missing entries. Without ``copy`` it may be the caller's own."""
    if isinstance(values, str | bytes):
        raise InputError(f"Expected numbers for {name}, not text. Read text or files with kde_core.read_table.")
    values = ordinary(values)
    for column in values.vectors if isinstance(values, VectorTable) else ():
        as_floats(column, f"the column {column.name!r}", copy=False)  # So that an error names the column.
    if hasattr(values, "time_support") and not isinstance(values, Mapping):  # Of pynapple.
        values = getattr(values, "d", values.t)
    elif isinstance(values, Iterable) and not hasattr(values, "__getitem__"):
        values = list(values)
    elif isinstance(values, list | tuple) and values and type(values[0]) not in (float, int, list):
        values = [ordinary(value) for value in values]  # Rows may have masks of their own.
    kind = getattr(getattr(values, "dtype", None), "kind", "f")
    if kind in "mM":
        raise InputError(f"Expected numbers for {name}, not dates or durations. Convert them to seconds or days.")
    if kind == "c":
        raise InputError(f"Expected real numbers for {name}. Pass the real part or the magnitude.")
    try:
        return np.array(values, dtype=np.float64, copy=copy or None)
    except (TypeError, ValueError, OverflowError, KeyError) as error:
        raise InputError(f"Expected only numbers for {name} ({error}). Remove or convert other entries.") from None


def as_column(values: Any, name: str = "the data", *, copy: bool = True) -> Floats:
    """As ``as_floats``, in one dimension; a table of one row or one column is accepted."""
    array = as_floats(values, name, copy=copy)
    if array.ndim > 1 and array.size not in array.shape:
        raise InputError(f"Expected one column of numbers for {name}, not shape {array.shape}. Pass one column.")
    return array.reshape(-1)


def as_number(value: Any, name: str) -> float:
    """One finite number."""
    if hasattr(value, "units") or bool(getattr(value, "unit", None)):
        raise InputError(f"The {name} carries a unit ({value}). Give a plain number, in the unit of the data.")
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"The {name} must be a finite number, not {value!r}.")
    return number


def as_positive(value: Any, name: str) -> float:
    """One finite number above zero."""
    number = as_number(value, name)
    if not 1 / LARGEST**2 < number < LARGEST**2:
        raise InputError(f"The {name} must be a positive number of ordinary size, not {number:g}.")
    return number


def as_whole(value: Any, name: str, least: int, most: int) -> int:
    """One whole number in a closed range."""
    number = as_number(value, name)
    if number != int(number) or not least <= number <= most:
        raise InputError(f"The {name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(number)


def as_fraction(value: Any, name: str) -> float:
    """One number strictly between 0 and 1."""
    number = as_number(value, name)
    if not 0 < number < 1:
        raise InputError(f"The {name} must lie between 0 and 1, not {number:g}. Write 95% as 0.95.")
    return number


def as_choice(value: Any, choices: Iterable[str], name: str) -> str:
    """One of a set of names."""
    names = list(choices)
    if not isinstance(value, str) or value not in names:
        raise InputError(f"Unknown {name} {value!r}. Choose one of: {', '.join(names)}.")
    return value


def as_bounds(bounds: Any, name: str = "bounds") -> tuple[float, float]:
    """An ascending pair in which an open side is infinite."""
    if bounds is None:
        return -math.inf, math.inf
    try:
        low, high = bounds
        low, high = -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise InputError(f"Give the {name} as a pair of numbers (low, high), not {bounds!r}.") from None
    if not low < high:
        raise InputError(f"The {name} must run from low to high, not from {low:g} to {high:g}.")
    return low, high


def as_window(window: Any) -> tuple[float, float]:
    """An ascending pair of finite times."""
    start, end = as_bounds(window, "window")
    if not math.isfinite(end - start):
        raise InputError("A rate needs the time that was observed. Give the window as (start, end), both finite.")
    return start, end


def as_weights(weights: Any, size: int, name: str = "weights") -> Floats:
    """One weight for each of ``size`` observations, none negative; NaN marks a missing one."""
    array = as_column(weights, f"the {name}")
    if array.size != size:
        raise InputError(f"There are {size:,} values but {array.size:,} {name}. Give one for each value.")
    if (array < 0).any() or np.isinf(array).any():
        raise InputError(f"Some {name} are negative or infinite. Use finite {name} of 0 or more.")
    return array


def as_generator(rng: Any) -> "np.random.Generator":
    """A random generator from a seed, a generator or None."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"The seed must be a whole number of 0 or more, or a Generator, not {rng!r}.") from None

"""Units of measure: those in the names of columns, and those that the times of Neo, pynapple and pandas carry."""

import operator
import re
import unicodedata
from datetime import timedelta
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_column, as_floats
from kde_core.errors import InputError
from kde_core.objects import ordinary, unit_of

TIME_UNITS = {
    "s": "Seconds",
    "ms": "Milliseconds",
    "us": "Microseconds",
    "samples": "Samples",
    "min": "Minutes",
    "h": "Hours",
    "days": "Days",
    "years": "Years",
}
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "min": 1 / 60, "h": 1 / 3600, "days": 1 / 86400}
SPELLINGS = {
    **{spelling: unit for unit, word in TIME_UNITS.items() for spelling in (unit, word.lower())},
    **dict.fromkeys(("sec", "secs"), "s"),
    **dict.fromkeys(("msec", "msecs"), "ms"),
    **dict.fromkeys(("μs", "µs", "usec"), "us"),
    **dict.fromkeys(("year", "yr"), "years"),
}
UNIT_IN_NAME = re.compile(
    r"(?P<stem>.*?)\s*[(\[](?P<unit>[^()\[\]]*[^()\[\]\d][^()\[\]]*)[)\]]"
    r"|(?P<start>.+?)(?:_|, | / | in |\.)(?P<suffix>[mcnuµμk]m|[mk]?g|[muµμ]?s|m?sec|min|k?Hz|mV|Ma|ka|days|°[CF]|%)"
)
REMARK_IN_NAME = re.compile(r"\s*\([^()]*(?:: |[:#]\d)[^()]*\)$")  # Such as a logger's “(S/N: 20024354)”.
RESPELLED = re.compile(r"[^µ¹²³⁰-₎]+")  # All but the micro sign and raised or lowered signs, which stay as written.


def split_unit(name: str) -> tuple[str, str]:
    """A header's words and its unit.

    >>> split_unit("Mass [kg]"), split_unit("time_ms"), split_unit("year")
    (('Mass', 'kg'), ('time', 'ms'), ('year', ''))
    """
    name = RESPELLED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), name[:200])
    match = UNIT_IN_NAME.fullmatch(REMARK_IN_NAME.sub("", name))
    unit = (match["unit"] or match["suffix"]).removeprefix("in ") if match else ""
    return (match["stem"] or match["start"] or "", unit) if match else (name, "")


def is_same_unit(first: str, second: str) -> bool:
    """Whether two spellings differ only as day and days, or um and μm, do."""
    units = [unicodedata.normalize("NFKC", unit) for unit in (first, second)]
    plain = [re.sub(r"(?<=[a-z]{3})s$", "", unit).replace("μ", "u") for unit in units]
    return plain[0] == plain[1]


def in_seconds(item: Any, what: str) -> Any:
    """Times that carry a unit as plain seconds, in their shape and within lists too. All else is returned as it is.

    >>> in_seconds((timedelta(milliseconds=-500), 1), "the window")
    [-0.5, 1]
    """
    if isinstance(item, list | tuple) and not set(map(type, item)) <= {float, int, np.float64}:
        parts = [in_seconds(part, what) for part in item]
        return item if all(map(operator.is_, parts, item)) else parts
    if hasattr(item, "rescale"):
        quantity = getattr(item, "times", item)
        try:
            return as_floats(quantity.magnitude, what) * float(quantity.units.rescale("s"))
        except ValueError as error:
            raise InputError(f"Expected a unit of time for {what} ({error}).") from None
    if hasattr(item, "time_support") and hasattr(item, "t"):
        return item.t
    if hasattr(item, "tot_length"):  # An IntervalSet of pynapple.
        return item.values
    if hasattr(item, "to_base_units") or hasattr(item, "to_value"):
        raise InputError(f"The units of Pint and Astropy are not read. Give {what} as plain numbers of seconds.")
    return item.total_seconds() if isinstance(item, timedelta) else _array_in_seconds(item, what)


def _array_in_seconds(item: Any, what: str) -> Any:
    """Durations, and arrays that state their unit."""
    values = ordinary(item) if hasattr(item, "shape") or hasattr(item, "null_count") else item
    if getattr(getattr(values, "dtype", None), "kind", "") == "m":
        return np.asarray(values) / np.timedelta64(1, "s")
    if not (unit := unit_of(values)):
        return item
    if (name := SPELLINGS.get(unit.casefold(), "")) not in PER_SECOND:
        raise InputError(f"Expected a unit of time for {what}, such as s or ms, not {unit!r}.")
    return as_floats(values, what) / PER_SECOND[name]


def timed(item: Any, what: str) -> tuple[Floats, str]:
    """A column of times, and "s" if they carried a unit and are now in seconds."""
    seconds = in_seconds(item, what)
    return as_column(seconds, what), "" if seconds is item else "s"


def recorded_stretches(train: Any) -> Floats | None:
    """The (start, end) in seconds of each stretch in which a train says that it was recorded.

    If pynapple is told none, it fills in the time from the first spike to the last, which says nothing.
    """
    if hasattr(train, "t_stop"):
        return np.array([in_seconds((train.t_start, train.t_stop), "the ends of a spike train")])
    if not len(support := getattr(train, "time_support", ())):
        return None
    stretches: Floats = in_seconds(support, "the time support")
    return None if len(train) and np.array_equal(stretches, [train.t[[0, -1]]]) else stretches

"""Units of measure: those in the names of columns, and those that the times of Neo, pynapple and pandas carry."""

import re
import unicodedata
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_column
from kde_core.errors import InputError

UNIT_IN_NAME = re.compile(
    r"(?P<stem>.*?)\s*[(\[](?P<unit>[^()\[\]]*[^()\[\]\d][^()\[\]]*)[)\]]"
    r"|(?P<start>.+?)(?:_|, | / | in |\.)(?P<suffix>[mcnuµμk]m|[mk]?g|[muµμ]?s|m?sec|min|k?Hz|mV|Ma|ka|days)"
)


def split_unit(name: str) -> tuple[str, str]:
    """A header's words and its unit.

    >>> split_unit("Mass [kg]"), split_unit("time_ms"), split_unit("year")
    (('Mass', 'kg'), ('time', 'ms'), ('year', ''))
    """
    name = unicodedata.normalize("NFKC", name[:200])
    match = UNIT_IN_NAME.fullmatch(name)
    return (match["stem"] or match["start"] or "", match["unit"] or match["suffix"]) if match else (name, "")


def is_same_unit(first: str, second: str) -> bool:
    """Whether two spellings differ only as day and days, or um and μm, do."""
    plain = [re.sub(r"(?<=[a-z]{3})s$", "", unit).replace("μ", "u") for unit in (first, second)]
    return plain[0] == plain[1]


def timed(item: Any, what: str) -> tuple[Floats, str]:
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

"""The options that correct a guess about how a file is written."""

from collections.abc import Collection
from dataclasses import dataclass, fields

from kde_core.errors import InputError
from kde_core.reading.cells.times import DATE_ORDERS
from kde_core.reading.text.dialect import DECIMALS, DELIMITERS

LAYOUTS = {
    "sample": "All numbers are one sample",
    "columns": "A variable per column",
    "groups": "A group per column",
    "rows": "A group per line, after its name",
    "long": "Values with a group or trial column",
    "trials": "A trial per line",
    "matrix": "0/1 spike matrix, a trial per row",
    "matrix-columns": "0/1 spike matrix, a trial per column",
}


@dataclass(frozen=True)
class ReadOptions:
    """The keyword options of `read_table`; None asks for a guess."""

    sheet: str | None = None
    layout: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    dates: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        _check("layout", self.layout, LAYOUTS)
        _check("delimiter", self.delimiter, DELIMITERS)
        _check("decimal", self.decimal, DECIMALS)
        _check("dates", self.dates, DATE_ORDERS)
        _check("header", self.header, (True, False))
        if self.skip is not None and not (isinstance(self.skip, int) and 0 <= self.skip <= 10**6):
            raise InputError(f"skip must be a whole number of lines from 0 to a million, not {self.skip!r}.")


def _check(option: str, value: object, allowed: Collection[object]) -> None:
    if value is not None and value not in list(allowed):
        raise InputError(f"{option} must be one of {', '.join(map(str, allowed))}; not {value!r}.")


READ_OPTIONS = tuple(field.name for field in fields(ReadOptions))

"""The options that correct a guess about how a file is written."""

from dataclasses import dataclass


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

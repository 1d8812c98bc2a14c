"""The options that correct a guess about how a file is written."""

from collections.abc import Sequence
from dataclasses import dataclass

ALL = "*"
"""The name of a sheet that stands for all tables of a file, as groups. Excel allows it in no name."""
KEEPABLE = {
    "surroundings": "Lines around the table",
    "prose": "Sentences among numbers",
    "repeated-header": "Repeats of the header",
    "headed-blocks": "Words among a column of numbers",
    "margin": "Remarks beside the table",
    "long-rows": "Rows longer than the header",
    "totals": "Totals and means",
    "missing-codes": "Codes such as -999",
    "merged-labels": "Empty labels",
    "line-numbers": "Numbers that count the lines",
    "zero-padding": "Zeros that end a line",
    "blank-lines": "Every blank line as a trial",
}
"""What the reader takes out or fills in, unless `keep` names it."""
MEANINGS_OF_NA = {"missing": "No label", "label": "A label"}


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
    clock: str | None = None
    encoding: str | None = None
    keep: Sequence[str] = ()
    omit: Sequence[float] = ()
    na: str | None = None

    def keeping(self, step: str) -> dict[str, object]:
        """The option that switches one more clean-up off."""
        return {"keep": [*self.keep, step]}


def sheet_label(name: str) -> str:
    """A table's name as a picker shows it.

    >>> sheet_label("Day 1: *")
    'Day 1: all, as groups'
    """
    return name.removesuffix(ALL) + "all, as groups" if name.rpartition(" ")[2] == ALL else name

"""The options that correct a guess about how a file is written."""

from collections.abc import Sequence
from dataclasses import dataclass

KEEPABLE = {
    "surroundings": "Lines around the table",
    "prose": "Sentences among numbers",
    "repeated-header": "Repeats of the header",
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

    def keeping(self, step: str) -> dict[str, object]:
        """The option that switches one more clean-up off."""
        return {"keep": [*self.keep, step]}

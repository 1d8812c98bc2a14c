"""Notes: the sentences in which a result says what was decided for the user."""

from collections.abc import Mapping
from typing import Self, SupportsFloat

from kde_core.wording import count_of


class Note(str):
    """A plain sentence that may carry a remedy: options that would mend the matter.

    >>> note = Note("No value is negative.", action="Bound at 0", remedy={"bounds": (0, None)})
    >>> note.startswith("No value"), note.remedy
    (True, {'bounds': (0, None)})
    """

    action: str
    remedy: Mapping[str, object]

    def __new__(cls, text: str, *, action: str = "", remedy: Mapping[str, object] | None = None) -> Self:
        note = super().__new__(cls, text)
        note.action = action
        note.remedy = dict(remedy or {})
        return note


NO_EVENTS = "There are no events in the window, so the rate is 0."


def missing_notes(count: SupportsFloat) -> list[str]:
    """The note on values left out as missing; none if there were none."""
    return [f"Left out {count_of(count, 'missing value')} (NaN)."] if float(count) else []

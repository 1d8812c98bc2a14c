"""The unit of event times: stated by the data, or asked for. It is never guessed."""

import re
from collections.abc import Sequence

from kde_core.errors import InputError
from kde_core.reading.cells.columns import Column
from kde_core.units import SPELLINGS, TIME_UNITS
from kde_core.vocabulary import words_of

IN_CAPTION = re.compile(
    rf"(?i)\b(?:times|timestamps?|spikes|(?:spike|event)[ _]?times?|(?<!\w )time|units?)(?: are)?"
    rf"(?: in |\s*[:=(\[]\s*(?:in )?)({'|'.join(SPELLINGS)})\b(?![)\]]?\s*[:=]?\s*-?\d|/)"
)


def stated_unit(source: Column, captions: Sequence[str] = ()) -> str:
    """The unit in the column's name or cells, or else the only one that the titles above the data give to times."""
    if source.unit:
        return SPELLINGS.get(source.unit.lower().removeprefix("in "), "")
    *others, last = words_of(source.name) or [""]
    if last in SPELLINGS and (others or len(last) > 3 or last == "ms"):
        return SPELLINGS[last]
    found = {SPELLINGS.get(word.lower(), "") for line in captions for word in IN_CAPTION.findall(line[:500])}
    return found.pop() if len(found) == 1 else ""


def checked_unit(unit: str) -> str:
    """A key of `TIME_UNITS`, for any of its spellings."""
    if str(unit).lower() not in SPELLINGS:
        raise InputError(f"unit must be one of {', '.join(TIME_UNITS)}; not {unit!r}.")
    return SPELLINGS[unit.lower()]

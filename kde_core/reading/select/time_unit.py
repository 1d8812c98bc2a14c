"""The unit of event times: stated by the data, or asked for. It is never guessed."""

import re

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.raw_table import RawTable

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
SPELLINGS = {
    **{spelling: unit for unit, word in TIME_UNITS.items() for spelling in (unit, word.lower())},
    **dict.fromkeys(("sec", "secs"), "s"),
    **dict.fromkeys(("msec", "msecs"), "ms"),
    **dict.fromkeys(("μs", "µs", "usec"), "us"),
    **dict.fromkeys(("year", "yr"), "years"),
}
IN_CAPTION = re.compile(
    rf"(?i)\b(?:times|timestamps?|spikes|(?:spike|event)[ _]?times?|(?<!\w )time|units?)(?: are)?"
    rf"(?: in |\s*[:=(\[]\s*(?:in )?)({'|'.join(SPELLINGS)})\b(?![)\]]?\s*[:=]?\s*-?\d|/)"
)
UNIT_QUESTION = Note(
    "unit",
    "Which unit are the times in? The data do not say, so rates are per unit of their time until you give the unit.",
    weight="caution",
    answers={TIME_UNITS[unit]: {"unit": unit} for unit in ("s", "ms", "us", "samples", "years")},
)


def stated_unit(source: Column | None, raw: RawTable) -> str:
    """The unit in the column's name or cells, or else the only one that the titles above the data give to times."""
    if source and source.unit:
        return SPELLINGS.get(source.unit.lower().removeprefix("in "), "")
    words = source.stem.split() if source else []
    if words and words[-1] in SPELLINGS and (len(words) > 1 or len(words[0]) > 3 or words[0] == "ms"):
        return SPELLINGS[words[-1]]
    found = {SPELLINGS.get(word.lower(), "") for line in raw.captions for word in IN_CAPTION.findall(line[:500])}
    return found.pop() if len(found) == 1 else ""


def checked_unit(unit: str) -> str:
    """A key of `TIME_UNITS`, for any of its spellings."""
    if str(unit).lower() not in SPELLINGS:
        raise InputError(f"unit must be one of {', '.join(TIME_UNITS)}; not {unit!r}.")
    return SPELLINGS[unit.lower()]

"""How a reading is accounted for: the guesses that can be corrected, and the cells left out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Frozen, Indices, distinct_values
from kde_core.notes import Note, Question
from kde_core.reading.options import ALL
from kde_core.wording import count_of

SHOWN = 8
MOST_ANSWERS = 6  # Buttons that fit in a row. The picker offers the rest.
NEVER_DATA = (
    "title or comment",
    "describes the columns",
    "printed by the console",
    "the header again",
    "above the table",
)


@dataclass(frozen=True)
class Choice:
    """A keyword option, the value in force, and the values that it may take, each with its words."""

    option: str
    label: str
    value: object
    alternatives: tuple[tuple[object, str], ...]

    @staticmethod
    def among(option: str, value: object, names: Iterable[str]) -> "Choice":
        """A choice between things in the data, which go by their own names."""
        return Choice(option, "", value, tuple((name, name) for name in names))


@dataclass(frozen=True, eq=False)
class Omission(Frozen):
    """Cells of one column, or whole lines, left out for one reason. `lines` count from 1.

    `remedy` holds the options that keep them, and `caution` says that the result may depend on them.

    >>> print(omitted("empty or NA", [4, 5, 6, 9], column="mass")[0])
    Left out 4 cells of “mass” (empty or NA): lines 4–6, 9.
    """

    reason: str
    count: int
    lines: Indices
    column: str = ""
    remedy: Mapping[str, object] = field(default_factory=dict)
    caution: bool = False
    more_columns: int = 0

    def __str__(self) -> str:
        return f"Left out {self._what} ({self.reason}): {line_list(self.lines)}."

    @property
    def note(self) -> Note:
        """The omission for the user, and for a paper unless the lines held no data."""
        paper = "" if self.reason in NEVER_DATA else f"The analysis left out {self._what} ({self.reason})."
        note = Note("left-out", str(self), weight="caution" if self.caution else "remark", paper=paper)
        return note.offering("Keep it" if self.count == 1 else "Keep them", self.remedy)

    @property
    def _what(self) -> str:
        more = f" and {self.more_columns:,} more columns" if self.more_columns else ""
        cells = f"{count_of(self.count, 'cell')} of {quoted(self.column)}{more}"
        return cells if self.column else count_of(self.count, "line")


def omitted(
    reason: str,
    lines: ArrayLike,
    column: str = "",
    *,
    remedy: Mapping[str, object] | None = None,
    caution: bool = False,
) -> list[Omission]:
    """An omission with one entry of `lines` for each cell, or none when there are no lines."""
    numbers = np.asarray(lines, dtype=np.intp)
    return (
        [Omission(reason, len(numbers), distinct_values(numbers), column, remedy or {}, caution)]
        if len(numbers)
        else []
    )


def which_table(nouns: str, names: Sequence[str], prefix: str = "") -> Question:
    """The question which of a file's tables is meant. The first was taken meanwhile."""
    answers = {name: {"sheet": prefix + name} for name in names[:MOST_ANSWERS]}
    text = f"The file holds {len(names):,} {nouns}: {listed(names)}. Which one is meant?"
    return Question("sheets", text, answers | {"All, as groups": {"sheet": prefix + ALL}})


def line_list(lines: Indices) -> str:
    """Sorted line numbers as a short list of ranges."""
    breaks = np.flatnonzero(np.diff(lines) > 1)[:SHOWN]
    firsts, lasts = np.r_[0, breaks + 1][:SHOWN], np.r_[breaks, len(lines) - 1][:SHOWN]
    ranges = [f"{lines[a]}" if a == b else f"{lines[a]}–{lines[b]}" for a, b in zip(firsts, lasts, strict=True)]
    rest = len(lines) - 1 - lasts[-1]
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(ranges)}{f' and {rest:,} more' if rest else ''}"


def quoted(text: str) -> str:
    """The user's text in quotation marks, on one short line."""
    text = " ".join(text[:200].split())
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def listed(names: Sequence[str], most: int = SHOWN) -> str:
    """The first few names, quoted."""
    return ", ".join(map(quoted, names[:most])) + (", …" if len(names) > most else "")


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat.

    >>> distinct_names(["a", "b", "a"])
    ['a', 'b', 'a (2)']
    """
    repeats: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate in repeats:
            repeats[name] += 1
            candidate = f"{name} ({repeats[name]})"
        repeats[candidate] = 1
    return list(repeats)


def merged(omissions: Iterable[Omission]) -> list[Omission]:
    """The omissions of several columns, with one for each reason if more than a few columns share it."""
    by_reason: dict[tuple[str, bool], list[Omission]] = {}
    for omission in omissions:
        by_reason.setdefault((omission.reason, not omission.column), []).append(omission)

    def as_one(alike: list[Omission]) -> Omission:
        lines = distinct_values(np.concatenate([each.lines for each in alike]))
        count, caution = sum(each.count for each in alike), any(each.caution for each in alike)
        return replace(alike[0], count=count, lines=lines, caution=caution, more_columns=len(alike) - 1)

    return [each for alike in by_reason.values() for each in (alike if len(alike) < 4 else [as_one(alike)])]


def told(omissions: Iterable[Omission]) -> list[Note]:
    """The omissions as notes."""
    return [omission.note for omission in merged(omissions)]

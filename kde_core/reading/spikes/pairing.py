"""Which files of spikes are sessions of their own, and which files of events or behaviour go with each."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import listed
from kde_core.reading.spikes.model import Spikes
from kde_core.vocabulary import mentions

_CHUNKS, _NUMBERS = re.compile(r"[^\W_]+"), re.compile(r"\d+")


class SessionFiles(NamedTuple):
    """The places of one session's files among those of spikes, and among those beside them."""

    spiking: list[int]
    beside: list[int]


def session_files(
    names: Sequence[str], files: Sequence[Spikes], others: Sequence[str], are_apart: bool | None
) -> tuple[list[SessionFiles], list[Note]]:
    """The sessions among files of spikes with these ``names``, and a question if their names only suggest them.

    ``others`` are the names of the files beside them. ``are_apart`` is the answer, if there is one.
    """
    together = [SessionFiles(list(range(len(files))), list(range(len(others))))]
    must_be_apart = _have_own_clocks(files)
    if len(files) < 2 or (are_apart is False and not must_be_apart):
        return together, []
    companions = [_companions(name, names, others) for name in names]
    is_paired = all(companions) and len(set(companions)) > 1 and len(set().union(*companions)) == len(others)
    if must_be_apart or (are_apart and not is_paired):
        if not is_paired and len(others) > 1:
            raise InputError(
                f"It is not clear which of {listed(others)} goes with which of {listed(names)}. "
                "Name the files of each session alike, as in day1_spikes.csv and day1_events.csv."
            )
        own = companions if is_paired else [tuple(range(len(others)))] * len(files)
        return [SessionFiles([place], list(beside)) for place, beside in enumerate(own)], []
    if not is_paired:
        return together, []
    apart = [
        SessionFiles([place for place, own in enumerate(companions) if own == beside], list(beside))
        for beside in dict.fromkeys(companions)
    ]
    if are_apart or all(mentions(name, "session", "subject", "date") for name in others):
        return apart, []
    text = f"Does each of {listed(others)} go with the spikes of the like name alone, as in separate sessions?"
    answers = {"Yes, separate sessions": {"sessions": True}, "No, one recording": {"sessions": False}}
    return apart, [Question("roles", text, answers)]


def _have_own_clocks(files: Sequence[Spikes]) -> bool:
    """Whether the files are whole recordings, or hold trials that are not the same in all."""
    if any(each.kind not in ("Table", "Spike trains") for each in files):
        return True
    if not any(each.events for each in files):
        return False
    first, *rest = (
        [(column.name, column.texts) for table in each.events.values() for column in table] for each in files
    )
    return any(not _are_equal(first, own) for own in rest) and all(each.events for each in files)


def _are_equal(ours: Sequence[tuple[str, np.ndarray]], theirs: Sequence[tuple[str, np.ndarray]]) -> bool:
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(a[0] == b[0] and np.array_equal(a[1], b[1]) for a, b in pairs)


def _companions(name: str, names: Sequence[str], others: Sequence[str]) -> tuple[int, ...]:
    """The places of the other files whose names share most with this one, of what tells it from the rest."""
    telling = _marks(name) - set.intersection(*map(_marks, names))
    shared = [len(telling & _marks(other)) for other in others]
    return tuple(place for place, count in enumerate(shared) if count == max(shared) > 0)


def _marks(name: str) -> set[str]:
    """The parts of a name, and the numbers in them.

    >>> sorted(_marks("Day02_spikes.csv"))
    ['#2', 'day02', 'spikes']
    """
    stem = str(PurePath(name).with_suffix("")).casefold() if name else ""
    return {*_CHUNKS.findall(stem), *(f"#{digits.lstrip('0')}" for digits in _NUMBERS.findall(stem))}

"""Which of several files hold spikes, and which view suits a table."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.roles.kinds import called, grouping, measured
from kde_core.reading.roles.spikes import count_units, event_trains, events_note, names_onsets, names_spikes
from kde_core.vocabulary import is_called, mentions, names_one

OF_TRIALS = ("trials", "matrix", "matrix-columns")
"""The layouts that only spike times have."""


class Candidate(NamedTuple):
    """What is known of a file before its role is: its name, its columns, its layout, and whether it is tracking."""

    name: str
    columns: Sequence[Column]
    layout: str
    is_sampled: bool = False

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @property
    def has_spikes(self) -> bool:
        """Whether it plainly holds spikes."""
        names = [self.stem, *(column.name for column in self.columns)]
        return any(mentions(name, "spike") for name in names) or count_units(self.columns) > 0

    @property
    def has_onsets(self) -> bool:
        """Whether it plainly holds onsets, and no spikes."""
        names = [self.stem, *(column.name for column in measured(self.columns)[:1])]
        return any(map(names_onsets, names)) and not self.has_spikes

    @property
    def has_trials(self) -> bool:
        """Whether it holds several times for each of its trials."""
        return self.layout in OF_TRIALS or repeats_trials(self.columns)

    @property
    def names_events(self) -> bool:
        """Whether some column is named as events or their onsets are."""
        return any(mentions(column.name, "event", "stimulus", "onset") for column in self.columns)

    def could_be_log_beside(self, spikes: "Candidate") -> bool:
        """Whether it has further columns than a bare list of spikes, and nothing shows that it holds spikes too."""
        is_bare = len(spikes.columns) == 1 and not spikes.has_trials
        return is_bare and len(self.columns) > 1 and not self.has_spikes and not self.has_trials


def is_beside_spikes(name: str) -> bool:
    """Whether a file, a sheet or a variable is named as events or behaviour are."""
    return mentions(name, "event", "trial", "stimulus", "onset", "behaviour") and not mentions(name, "spike")


def spike_files(files: Sequence[Candidate]) -> tuple[list[int], list[Note]]:
    """The positions of the files that hold spikes, and a note or a question on why the others do not."""
    kept = [file for file in files if not file.has_onsets and not file.is_sampled] or list(files[:1])
    named = [file for file in kept if is_beside_spikes(file.stem) and not file.has_spikes and not file.has_trials]
    if not any(file.has_trials for file in kept):
        kept = [file for file in kept if file not in named] or kept
    marks = event_trains([file.stem for file in kept])
    kept = [file for file in kept if file.stem not in marks or file.has_spikes or file.has_trials]
    if any(count_units(file.columns) for file in kept):
        kept = [file for file in kept if file.has_spikes or file.has_trials]
    first = next((file for file in kept if file.has_spikes), kept[0])
    logs = [file for file in kept if file.could_be_log_beside(first)]
    kept = [file for file in kept if file not in logs]
    doubtful = [file for file in files if file not in kept and not file.has_onsets and len(file.columns) == 1]
    notes = events_note([file.name for file in doubtful])
    is_plain = any(file.has_spikes or names_one(file.stem, "unit") for file in kept)
    unclear = [file for file in logs if not file.names_events] + ([] if is_plain else doubtful)
    if unclear:
        name = unclear[0].name
        answers = {"The onsets of trials": {"events": name}, "Spikes": {"events": False}}
        notes = [Question("roles", f"What does {quoted(name)} hold?", answers)]
    return [place for place, file in enumerate(files) if file in kept], notes


def repeats_trials(columns: Sequence[Column]) -> bool:
    """Whether a column is called trial, and some trial has several rows."""
    trial = called(columns, "trial")
    return bool(trial and len(trial.levels()[0]) < np.count_nonzero(trial.levels()[1] >= 0))


def best_view(columns: Sequence[Column], layout: str) -> str:
    """The analysis that suits one table."""
    values = measured(columns)
    if layout in OF_TRIALS or any(names_onsets(column.name) for column in values[1:]):
        return "rate"
    if layout == "groups" and values and names_one(values[0].name, "trial"):
        return "rate"
    timed = [column for column in values if names_spikes(column.name)]
    spiking = [column for column in timed if mentions(column.name, "spike")]
    if any(len(values) == 1 or mentions(column.name, "time") for column in spiking):
        return "rate"
    if (spiking or (timed and len(values) == 1)) and repeats_trials(columns):
        return "rate"
    label = grouping(columns)
    if label and len(values) > 1 and is_called(label.name, "class") and (label.levels()[1] < 0).any():
        return "classify"
    return "joint" if [column.name.casefold() for column in values] == ["x", "y"] else "density"

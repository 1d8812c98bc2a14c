"""A sorted recording: the spike times of its units, its tables of events, and the behaviour sampled beside them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, ascending
from kde_core.errors import InputError
from kde_core.notes import Note, left_out
from kde_core.wording import count_of, listing

EventTable = Mapping[str, NDArray[Any]]
"""Columns of one length. Times are floats, with NaN for a missing one; all else is text, with "" for none."""


class FrozenDict(dict[str, Any]):
    """A dictionary that cannot be changed. Unlike a mapping proxy, it can be pickled, and pandas takes it."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A recording cannot be changed. Change a copy, made with dict().")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _frozen, (dict(self),)


def _frozen(value: Any) -> Any:
    """Dictionaries and the arrays in them, made read-only."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    return FrozenDict({name: _frozen(own) for name, own in value.items()}) if isinstance(value, dict) else value


@dataclass(frozen=True, eq=False)
class Covariate(Frozen):
    """Behaviour such as position or head direction: `values` of shape (n,) or (n, 2), in `unit`, at `times`."""

    times: Floats
    values: Floats
    unit: str = ""


class Covariates(Mapping[str, Covariate]):
    """Covariates by name. Each is read from its file when it is first asked for."""

    def __init__(self, readers: Mapping[str, Callable[[], Covariate]]) -> None:
        self._readers = dict(readers)
        self._read: dict[str, Covariate] = {}

    def __getitem__(self, name: str) -> Covariate:
        if name not in self._read:
            self._read[name] = self._readers[name]()
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)

    def __repr__(self) -> str:
        return f"<Covariates: {listing(list(self)) or 'none'}>"


@dataclass(frozen=True, eq=False)
class TrialOnsets(Frozen):
    """The onset and the condition of each trial, with where they were taken from.

    Attributes:
        times: An onset for each row of the table; NaN where it is missing.
        conditions: A label for each row, "" where it is missing; None if the trials are not split.
        levels: The distinct labels: numbers in rising order, then words as they first appear.
        table, align, condition: The table, its column of times and its column of labels, if any.
        factors: If the conditions combine several columns, each of those by name.
    """

    times: Floats = field(repr=False)
    conditions: NDArray[np.str_] | None = field(repr=False)
    levels: tuple[str, ...]
    table: str
    align: str
    condition: str | None
    factors: EventTable = field(default_factory=dict, repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """What `read_recording` found, all on one clock.

    Attributes:
        units: The ascending spike times of each unit.
        events: Tables by name. Their columns of floats are times, and those of text are labels.
        observed: For the units of which it is known, the start and end of each stretch in which they were recorded.
        properties: Such as "depth" and "label": for each, the value of each unit that has one.
        covariates: Sampled behaviour, by name.
        time_unit: "s"; or "" if nothing states the unit, in which case times are as in the file and a note asks.
        window: The time around the onsets that was given or that suits them; None without events.
        proposed: For each table of events, the likeliest first, its columns of onsets and of conditions.
        combined: For a column of conditions that combines several, their names.
        choices: The reader's guesses, each a `Choice` for one of its keywords.

    >>> trials = {"onset": np.array([1.0, 2, 3, 4]), "side": np.array(["left", "right", "left", "right"])}
    >>> recording = Recording({"a": np.array([1.1, 3.2])}, {"trials": trials})
    >>> recording
    <Recording: 1 unit, 2 spikes, 1 table of events>
    >>> recording.onsets(conditions="side")
    TrialOnsets(levels=('left', 'right'), table='trials', align='onset', condition='side')
    """

    units: Mapping[str, Floats]
    events: Mapping[str, EventTable] = field(default_factory=dict)
    observed: Mapping[str, Floats] = field(default_factory=dict)
    properties: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    covariates: Mapping[str, Covariate] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    time_unit: str = "s"
    window: tuple[float, float] | None = None
    proposed: Mapping[str, tuple[str, str | None]] = field(default_factory=dict)
    choices: tuple[Any, ...] = ()
    combined: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self).update(_frozen(vars(self)))

    @property
    def summary(self) -> str:
        """What the recording holds, in a few words."""
        return contents(self.units, len(self.events), len(self.covariates))

    def onsets(
        self, table: str | None = None, align: str | None = None, conditions: str | Literal[False] | None = None
    ) -> TrialOnsets:
        """The trials of one table of events. What is left at None is as the reader proposed.

        Args:
            table: The name of the table.
            align: Its column of the times to align on.
            conditions: Its column of labels, or False for trials that are not split.

        >>> trials = {"start": np.array([1.0, 3]), "go": np.array([1.5, 3.5])}
        >>> Recording({}, {"trials": trials}).onsets(align="go").times
        array([1.5, 3.5])
        """
        if not self.events:
            raise InputError("The recording has no events to align on. Add a file with the times of their onsets.")
        ranked = list(dict.fromkeys([*self.proposed, *self.events]))
        fitting = [
            name for name in ranked if all(column in self.events[name] for column in (align, conditions) if column)
        ]
        table = _named(table, ranked, "table of events") or (fitting or ranked)[0]
        columns = self.events[table]
        timed = [name for name, column in columns.items() if column.dtype.kind == "f"]
        labels = [name for name in columns if name not in timed]
        usual_align, usual_condition = self.proposed.get(table, (timed[0], None))
        align = _named(align, timed, f"column of times in “{table}”") or usual_align
        condition = _named(conditions, labels, f"column of conditions in “{table}”")
        condition = usual_condition if conditions is None else condition
        texts = columns[condition] if condition else None
        levels = () if texts is None else ordered_levels(texts)
        parts = self.combined.get(condition or "", ())
        factors = {name: columns[name] for name in parts} if columns.keys() >= set(parts) else {}
        return TrialOnsets(columns[align], texts, levels, table, align, condition, factors)

    def __repr__(self) -> str:
        return f"<Recording: {self.summary}>"

    def _repr_html_(self) -> str:
        lines = [f"Events in “{name}”: {listing(list(columns), 20)}" for name, columns in self.events.items()]
        lines += [f"Covariates: {listing(list(self.covariates), 20)}"] if self.covariates else []
        items = "".join(f"<li>{escape(line)}</li>" for line in (*lines, *self.notes))
        return f"<p>A recording of {self.summary}.</p><ul>{items}</ul>"


def contents(units: Mapping[str, Floats], tables: int, covariates: int) -> str:
    """The numbers of units, spikes, tables of events and covariates, in words."""
    parts = [count_of(len(units), "unit"), count_of(sum(map(len, units.values())), "spike")]
    parts += [f"{count_of(tables, 'table')} of events"] if tables else []
    return ", ".join([*parts, count_of(covariates, "covariate")] if covariates else parts)


def in_order(trains: Mapping[Any, Floats]) -> tuple[dict[Any, Floats], list[Note]]:
    """Each train ascending, and a note if some times were not finite. Those that are in order are not copied."""
    result, lost = {}, 0
    for name, times in trains.items():
        is_ordered = not len(times) or ((times[1:] >= times[:-1]).all() and np.isfinite(times[[0, -1]]).all())
        result[name] = times if is_ordered else ascending(times[np.isfinite(times)])
        lost += len(times) - len(result[name])
    what = f"{count_of(lost, 'spike time')} (missing or infinite)"
    return result, [left_out("missing", what)] if lost else []


def _named(name: str | Literal[False] | None, names: list[str], what: str) -> str | None:
    if name and name not in names:
        advice = f"Choose from {listing([f'“{each}”' for each in names], 20)}." if names else "Leave it out."
        raise InputError(f"“{str(name)[:60]}” is no {what}. {advice}")
    return name or None


def ordered_levels(labels: NDArray[np.str_]) -> tuple[str, ...]:
    """The distinct labels but "": numbers in rising order, then words as they first appear."""

    def size(label: str) -> float:
        return float(label) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", label) else np.inf

    return tuple(sorted(filter(None, dict.fromkeys(labels.tolist())), key=size))

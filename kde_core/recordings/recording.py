"""A sorted recording: the spike times of its units, its tables of events, and the behaviour sampled beside them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from operator import length_hint
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.wording import count_of, listing

EventTable = Mapping[str, NDArray[Any]]
"""Columns of one length. Times are floats, with NaN for a missing one; all else is text, with "" for none."""

MOST_CONDITIONS = 100  # As many as the Rate view splits a table into by itself.
MOST_DEFAULT_CONDITIONS = 12  # Past this, too few trials are left for each, and the panels no longer fit a page.
MOST_UNLABELLED = 0.2  # The share of trials that a default split may leave out. Blank sweeps are about a tenth.
UNIT_COLUMN = re.compile(r"(?i)(spikes?.?)?(unit|neuron|cell|cluster)s?[ _.]?(ids?|index|name|number)?")
# Patterns of the words of names, from the likeliest to the least likely.
TABLES = ("trials?$", "trial|stim|present|event|evt", "^(?!epoch|sleep)")
STIMULUS_ONSETS = (
    r"stim(ulus|.*\b)?(on|start)(set)?(time|\b)",
    r"onset|trigger|\bon ?time|(stim|present)\w* time",
    r"start|^(time|t)\b",
    "^(?!.*(off|stop|end))",
)
CONDITIONS = (
    r"\bcond|trial ?type",
    r"stim(?!.*(block|index))|categ|\bori\b|orient|direction|angle",
    "contrast|freq|odou?r|tone|type|label|class|side",
)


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
    """The onset and the condition of each trial, with where they were taken from and what else could be.

    Attributes:
        times: An onset for each row of the table; NaN where it is missing.
        conditions: A label for each row, "" where it is missing; None if the trials are not split.
        levels: The distinct labels: numbers in rising order, then words as they first appear.
        table, align, condition: The table, its column of times and its column of labels, if any.
        tables, time_columns, condition_columns: What can be chosen for each of these three.
    """

    times: Floats = field(repr=False)
    conditions: NDArray[np.str_] | None = field(repr=False)
    levels: tuple[str, ...]
    table: str
    align: str
    condition: str | None
    tables: tuple[str, ...] = field(repr=False)
    time_columns: tuple[str, ...] = field(repr=False)
    condition_columns: tuple[str, ...] = field(repr=False)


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
        choices: The reader's guesses, each a `Choice` for one of its keywords.

    >>> trials = {"onset": np.array([1.0, 2, 3, 4]), "side": np.array(["left", "right", "left", "right"])}
    >>> recording = Recording({"a": np.array([1.1, 3.2])}, {"trials": trials})
    >>> recording
    <Recording: 1 unit, 2 spikes, 1 table of events>
    >>> recording.onsets()
    TrialOnsets(levels=('left', 'right'), table='trials', align='onset', condition='side')
    """

    units: Mapping[str, Floats]
    events: Mapping[str, EventTable] = field(default_factory=dict)
    observed: Mapping[str, Floats] = field(default_factory=dict)
    properties: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    covariates: Mapping[str, Covariate] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    time_unit: str = "s"
    choices: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        vars(self).update(_frozen(vars(self)))

    @property
    def summary(self) -> str:
        """What the recording holds, in a few words."""
        return contents(self.units, len(self.events), len(self.covariates))

    def onsets(
        self, table: str | None = None, align: str | None = None, conditions: str | Literal[False] | None = None
    ) -> TrialOnsets:
        """The trials of one table of events. What is left at None is chosen by its name and content.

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
        fitting = [name for name, own in self.events.items() if all(c in own for c in (align, conditions) if c)]
        table = _named(table, list(self.events), "table of events") or _likeliest(fitting or list(self.events), TABLES)
        columns = self.events[table]
        timed = [name for name, column in columns.items() if column.dtype.kind == "f"]
        align = _named(align, timed, f"column of times in “{table}”") or _likeliest(timed, STIMULUS_ONSETS)
        levels = {name: ordered_levels(column) for name, column in columns.items() if name not in timed}
        most = min(MOST_CONDITIONS, len(columns[align]) / 2)
        splitting = [name for name, own in levels.items() if 2 <= len(own) <= most]
        condition = _named(conditions, list(levels), f"column of conditions in “{table}”")
        if conditions is None:
            rows = np.isfinite(columns[align])
            whole = [name for name in splitting if np.sum(columns[name][rows] == "") <= MOST_UNLABELLED * rows.sum()]
            few = [name for name in whole if len(levels[name]) <= MOST_DEFAULT_CONDITIONS]
            named = [name for name in few if len(splitting) == 1 or _rank(name, CONDITIONS) < len(CONDITIONS)]
            condition = _likeliest(named, CONDITIONS) if named else None
        return TrialOnsets(
            columns[align],
            columns[condition] if condition else None,
            levels[condition] if condition else (),
            table,
            align,
            condition,
            tuple(self.events),
            tuple(timed),
            tuple(name for name in levels if name in splitting or name == condition),
        )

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


def has_unit_column(arrays: Mapping[Any, Any]) -> bool:
    """Whether these are the columns of a table with a row for each spike, and not one unit each."""
    is_named = len(arrays) > 1 and any(UNIT_COLUMN.fullmatch(str(name)) for name in arrays)
    return is_named and len(set(map(length_hint, arrays.values()))) == 1


def _named(name: str | Literal[False] | None, names: list[str], what: str) -> str | None:
    if name and name not in names:
        advice = f"Choose from {listing([f'“{each}”' for each in names], 20)}." if names else "Leave it out."
        raise InputError(f"“{str(name)[:60]}” is no {what}. {advice}")
    return name or None


def _rank(name: str, patterns: tuple[str, ...]) -> int:
    words = re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return next((rank for rank, each in enumerate(patterns) if re.search(each, words)), len(patterns))


def _likeliest(names: list[str], patterns: tuple[str, ...]) -> str:
    return min(names, key=lambda name: _rank(name, patterns))


def ordered_levels(labels: NDArray[np.str_]) -> tuple[str, ...]:
    """The distinct labels but "": numbers in rising order, then words as they first appear."""

    def size(label: str) -> float:
        return float(label) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", label) else np.inf

    return tuple(sorted(filter(None, dict.fromkeys(labels.tolist())), key=size))

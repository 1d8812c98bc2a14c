"""Recordings among the variables of a .mat or .npz file, told by their names and shapes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kde_core.arrays import median
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, distinct_names, quoted
from kde_core.reading.cells.columns import Column, typed_column
from kde_core.reading.cells.lookup import joined, lookup
from kde_core.reading.cells.patterns import PROBED, is_sampled, is_whole, never_falls, repeats, rises, without_padding
from kde_core.reading.cells.time_units import stated_unit
from kde_core.reading.formats.arrays import Array, Variable, Variables, unreadable_notes
from kde_core.reading.limits import MAX_TRIALS, MAX_VALUES
from kde_core.reading.roles.events import FEWEST_ONSETS, event_columns, names_times
from kde_core.reading.roles.files import is_beside_spikes
from kde_core.reading.roles.spikes import parting_sites
from kde_core.reading.spikes.model import SpikeQuery, Spikes, Sweeps
from kde_core.reading.spikes.readers.behaviour import sampled_table
from kde_core.reading.spikes.trains import ascending, by_unit, numbered, pieces
from kde_core.vocabulary import ends_in, is_called, mentions, names_one, words_of

ITEM = re.compile(r"[({](\d+)[)}]")
"""The place of a structure or a cell in its array, as in `units(2).times`."""
VERDICTS = {"good", "mua", "noise"}

Shelves = Mapping[tuple[str, int], Mapping[str, Array]]
"""A file's vectors by name, under the structure that holds them and their length."""


def sorted_variables(variables: Variables) -> Spikes | None:
    """The recording, if the names or the events beside them show that some vectors are units and not trials."""
    variables = _with_lists(variables)
    name, is_named = next(iter(_candidates(variables).items()), ("", False))
    is_list = isinstance(variables.get(name), list) and _names_spikes(name) and not ITEM.search(name)
    if mentions(name, "trial") or not (is_named or is_list):
        return None
    spikes = variable_units(variables, name, SpikeQuery())
    counts = [len(columns[0].values) for title, columns in spikes.events.items() if is_beside_spikes(title)]
    has_onsets = any(FEWEST_ONSETS <= count != len(spikes.units) for count in counts)
    return spikes if len(spikes.units) > 1 and (is_named or has_onsets) else None


def variable_units(variables: Variables, wanted: str | None, query: SpikeQuery) -> Spikes:
    """The units in the `wanted` variable or else the likeliest, with the events and behaviour in the others."""
    variables = _with_lists(variables)
    name = wanted or next(iter(_candidates(variables)))
    spikes = Spikes(
        "Spike trains",
        time_unit=stated_unit(typed_column(_end(name), np.empty(0))),
        notes=tuple(unreadable_notes(variables)),
        choices=(Choice.among("sheet", name, (each for each, variable in variables.items() if _size(variable))),),
    )
    variable, family, shelves = variables[name], _family(variables, name), _shelves(variables)
    if isinstance(variable, list) and len(family) > 1:
        return _by_trial(spikes, {unit: variables[each] for each, unit in family.items()}, shelves)
    trains, used, notes = _trains(variables, name, family, shelves)
    described = shelves.get((ITEM.sub("", _home(name)), len(trains)), {}) if len(trains) > 1 else {}
    about = _columns((each, vector) for each, vector in described.items() if each not in used)
    names = next(filter(_names_units, about), None)
    labels = names.texts.tolist() if names else trains
    trains = {unit: own.astype(float, copy=False) for unit, own in zip(labels, trains.values(), strict=True)}
    spikes = replace(spikes, about=[column for column in about if column is not names]).noting(*notes)
    if numbers := _trial_numbers(variables, name):
        return _in_numbered_trials(spikes, trains, numbers, variables, _home(name))
    units, notes = ascending(trains)
    count = sum(map(len, trains.values()))  # What has a row for each spike lists no events.
    rest = {each: own for each, own in variables.items() if each not in used and each not in described}
    rest = {each: own for each, own in rest.items() if count not in getattr(own, "shape", ()) or each == query.onsets}
    others = variables_beside({each: own for each, own in rest.items() if not mentions(_end(each), "spike")}, query)
    spikes = replace(spikes, units=units, events=others.events, covariates=others.covariates)
    return replace(spikes, choices=(*spikes.choices, *others.choices)).noting(*notes, *others.notes)


def _trains(
    variables: Variables, name: str, family: Mapping[str, str], shelves: Shelves
) -> tuple[dict[str, Array], Collection[str], list[Note]]:
    """The trains that a variable holds or belongs to, the variables that were used for them, and a note on how."""
    variable = variables[name]
    if isinstance(variable, list):
        return {str(place): each for place, each in enumerate(variable, 1)}, family, []
    beside = shelves[_home(name), _size(variable)]
    if (clusters := _clusters(beside)) is None:
        vectors = {unit: _vector(variables[each]) for each, unit in family.items()}
        return {unit: own for unit, own in vectors.items() if own is not None and own.dtype.kind != "U"}, family, []
    sites = _columns(item for item in beside.items() if is_called(_end(item[0]), "site", "subject", "recording"))
    sites = sites and parting_sites(typed_column("cluster", clusters), sites)
    if not sites:
        numbers, places = numbered(clusters)
        trains = by_unit(places, len(numbers), pieces(beside[name]))
        return dict(zip(map(str, numbers.tolist()), trains, strict=True)), beside, []
    units = joined([*sites, typed_column("cluster", clusters)])
    names, rows = units.levels()
    trains = by_unit(rows[rows >= 0], len(names), pieces(beside[name][rows >= 0]))
    return (
        dict(zip(names, trains, strict=True)),
        beside,
        [Note("roles", f"Units were told apart by {quoted(units.name)}.")],
    )


def _names_spikes(name: str) -> bool:
    return ends_in(name, "spike") or (names_times(name) and not ends_in(name, "onset", "start"))


def has_trains(variables: Variables, wanted: str | None) -> bool:
    """Whether the `wanted` variable, or else any, holds trains of spikes, and not a table with a row for each."""
    variables = _with_lists(variables)
    if wanted:
        return isinstance(variables[wanted], list) or _vector(variables[wanted]) is not None
    return bool(_candidates(variables))


def _with_lists(variables: Variables) -> Variables:
    """A matrix of spikes in which each long row or column rises, up to what fills it, is a list of trains.

    A list of single values is a vector, in which an empty one is missing.
    """

    def trains(name: str, matrix: Variable) -> Variable:
        if isinstance(matrix, list) and max(map(len, matrix), default=0) == 1:
            is_unit = ITEM.search(name) or _is_one_unit(name) or mentions(name, "spike")
            return matrix if is_unit else np.array([each[0] if len(each) else np.nan for each in matrix], float)
        if not isinstance(matrix, np.ndarray) or matrix.ndim != 2 or matrix.dtype.kind != "f" or min(matrix.shape) < 2:
            return matrix
        rows = matrix if len(matrix) <= matrix.shape[1] else matrix.T
        if not _names_spikes(name) or _are_intervals(rows.T):
            return matrix
        own = list(map(without_padding, rows))
        return own if all(map(never_falls, own)) and not repeats(max(own, key=len)) else matrix

    return {name: trains(name, variable) for name, variable in variables.items()}


def _are_intervals(tall: Array) -> bool:
    """Whether each row is a start and a stop."""
    is_pair = tall.shape[1] == 2 and tall.dtype.kind in "iuf" and np.array_equal(*np.isnan(tall.T))
    return is_pair and not (tall[:, 0] > tall[:, 1]).any() and rises(tall[:, 0]) and rises(tall[:, 1])


def _end(name: str) -> str:
    return name.rpartition(".")[2]


def _home(name: str) -> str:
    return name.rpartition(".")[0]


def _size(variable: Variable) -> int:
    if isinstance(variable, list):
        return sum(map(len, variable))
    return variable.size if isinstance(variable, np.ndarray) and variable.dtype.kind in "biuf" else 0


def _vector(variable: Variable) -> Array | None:
    if not isinstance(variable, np.ndarray) or variable.dtype.kind not in "biufU":
        return None
    return variable.ravel() if variable.size in (0, max(variable.shape, default=1)) else None


def _shelves(variables: Variables) -> Shelves:
    shelves: dict[tuple[str, int], dict[str, Array]] = {}
    for name, variable in variables.items():
        if (vector := _vector(variable)) is not None:
            shelves.setdefault((_home(name), len(vector)), {})[name] = vector
    return shelves


def _columns(vectors: Iterable[tuple[str, Array]]) -> list[Column]:
    return [typed_column(_end(name), vector) for name, vector in vectors]


def _is_one_unit(name: str) -> bool:
    return names_one(_end(name), "unit", "channel")


def _candidates(variables: Variables) -> dict[str, bool]:
    """The variables that could hold spike times, the likeliest first, and whether they are named as units."""
    shelves, ranks = _shelves(variables), {}
    families = Counter(_home(name) for name in variables if _is_one_unit(name))
    for name, variable in variables.items():
        vectors = variable if isinstance(variable, list) else [_vector(variable)]
        starts = [each[:PROBED] for each in vectors if each is not None]
        if _size(variable) < 2 or not starts:
            continue
        words = ITEM.sub("", name)
        is_timed, says_spike = _names_spikes(words), mentions(words, "spike")
        rising = 2 * sum(map(never_falls, starts)) > len(starts)
        if isinstance(variable, list):
            is_named = _is_list_of_units(words, shelves.get((_home(name), len(variable)), {}))
        elif is_timed and not repeats(starts[0]) and _clusters(shelves[_home(name), _size(variable)]) is not None:
            is_named = rising = True
        else:
            is_named = _is_one_unit(name) and families[_home(name)] > 1
            likely = is_named or is_timed or says_spike or len(variables) == 1
            rising = rising and likely and not is_sampled(starts[0]) and not is_beside_spikes(name)
        if (by_trial := bool(_trial_numbers(variables, name))) or rising:
            said = is_timed, says_spike, mentions(words, "time")
            ranks[name] = is_named or by_trial, by_trial, *said, isinstance(variable, list), _size(variable)
    return {name: bool(ranks[name][0]) for name in sorted(ranks, key=ranks.__getitem__, reverse=True)}


def _is_list_of_units(name: str, beside: Mapping[str, Array]) -> bool:
    """Whether a list is named after several units, or vectors `beside` it give their numbers, depths or quality."""
    is_plural = any(word.endswith("s") and is_called(word, "unit") for word in words_of(name))
    describing = (
        each for other, each in beside.items() if is_called(_end(other), "unit", "depth") or _end(other) == "quality"
    )
    return is_plural or any((each != each[0]).any() for each in describing)


def _clusters(beside: Mapping[str, Array]) -> Array | None:
    """Among vectors with a value for each spike, the one that says whose it is."""
    named = (each for name, each in beside.items() if is_called(_end(name), "unit"))
    return next((each for each in named if _size(each) and repeats(each)), None)


def _names_units(column: Column) -> bool:
    is_name = is_called(column.name, "unit") or column.name.casefold() in ("id", "name")
    is_name = is_name or (column.name == "label" and not column.is_numeric and VERDICTS.isdisjoint(column.words))
    return bool(is_name) and len(column.levels()[0]) == len(column.values)


def _family(variables: Variables, name: str) -> dict[str, str]:
    """The variables that differ from `name` only in the number of their unit, and the name of each one's unit."""
    if ITEM.search(name):
        alike = (each for each in variables if ITEM.sub("#", each) == ITEM.sub("#", name))
        return {each: ".".join(ITEM.findall(each)) for each in alike}
    alike = (each for each in variables if _home(each) == _home(name) and _is_one_unit(each))
    return {each: _end(each) or "1" for each in (alike if _is_one_unit(name) else [name])}


def _by_trial(spikes: Spikes, units: Mapping[str, Variable], shelves: Shelves) -> Spikes:
    """Units that each have a list of trials. Vectors with a value for each trial are its labels."""
    lists = {unit: own if isinstance(own, list) else [] for unit, own in units.items()}
    count, *others = set(map(len, lists.values()))
    if others:
        raise InputError("The units differ in their number of trials. Give each the same trials, empty ones included.")
    trains = {unit: np.concatenate(own).astype(float) for unit, own in lists.items()}
    trials = [np.repeat(np.arange(count), list(map(len, own))) for own in lists.values()]
    labels = _columns(item for (_, length), own in shelves.items() if length == count for item in own.items())
    return _in_sweeps(spikes, trains, trials, Sweeps.counted(count, {}), labels)


def _in_sweeps(
    spikes: Spikes, trains: Mapping[str, Array], trials: Sequence[Array], sweeps: Sweeps, labels: Sequence[Column]
) -> Spikes:
    """The trains, with each spike in its trial."""
    known = {unit: np.isfinite(times) for unit, times in trains.items()}
    of_spikes = {unit: own[known[unit]] for unit, own in zip(trains, trials, strict=True)}
    spikes = replace(spikes, units={unit: times[known[unit]] for unit, times in trains.items()})
    return spikes.in_sweeps(replace(sweeps, of_spikes=of_spikes), [replace(each, kind="label") for each in labels])


def _trial_numbers(variables: Variables, name: str) -> list[Array]:
    """The trial of each spike, counted from 1, if a list `trial` stands beside a list `time`, as in FieldTrip."""
    times, numbers = variables[name], variables.get(name.removesuffix("time") + "trial")
    if not (isinstance(times, list) and isinstance(numbers, list)) or list(map(len, times)) != list(map(len, numbers)):
        return []
    counted = (is_whole(own) and ((own >= 1) & (own <= MAX_TRIALS)).all() for own in numbers)
    return numbers if _end(name) == "time" and _size(numbers) and all(counted) else []


def _in_numbered_trials(
    spikes: Spikes, trains: Mapping[str, Array], numbers: list[Array], variables: Variables, home: str
) -> Spikes:
    """`trialtime` has the start and the end of each trial, and `trialinfo` a column for each of its labels."""
    trials = np.concatenate(numbers).astype(np.intp) - 1
    ends, info = (variables.get(f"{home}.{field}".lstrip(".")) for field in ("trialtime", "trialinfo"))
    if not (isinstance(ends, np.ndarray) and _size(ends) and ends.shape[1:] == (2,) and len(ends) > trials.max()):
        raise InputError("The spikes have trials, but “trialtime” lacks the start and the end of some. Add them.")
    table = info.reshape(len(ends), -1).T if isinstance(info, np.ndarray) and len(ends) in info.shape[:1] else ()
    labels = [typed_column(f"trialinfo {number}", own) for number, own in enumerate(table, 1)]
    spikes = replace(spikes, time_unit="s", window=(median(ends[:, 0]), median(ends[:, 1])))
    sweeps = Sweeps.counted(len(ends), {}, recorded=ends.astype(float))
    return _in_sweeps(spikes, trains, [own.astype(np.intp) - 1 for own in numbers], sweeps, labels)


def variables_beside(variables: Variables, query: SpikeQuery) -> Spikes:
    """Vectors of one length in one structure are a table: of behaviour if it has an even clock, else of events."""
    found, events = Spikes(), list[tuple[str, Sequence[Column]]]()
    for (home, length), columns in _tables(variables).items():
        if sampled := sampled_table(columns, query):
            found = replace(found, covariates={**found.covariates, **sampled.covariates}).noting(*sampled.notes)
            found = replace(found, choices=(*found.choices, *sampled.choices))
            events += sampled.events.items()
        elif _may_be_events(length, columns, query) and (table := event_columns(columns, onsets=query.onsets)):
            events.append((home or next(each.name for each in table if each.kind == "time") or "events", table))
    names = distinct_names(name for name, _ in events)
    return replace(found, events=dict(zip(names, (table for _, table in events), strict=True)))


def _tables(variables: Variables) -> dict[tuple[str, int], list[Column]]:
    """The vectors, and the columns of narrow matrices, by the structure that holds them and their length."""
    tables: dict[tuple[str, int], list[Column]] = {}
    for name, variable in _with_lists(variables).items():
        if not isinstance(variable, np.ndarray) or not 1 < variable.size <= MAX_VALUES or variable.ndim > 2:
            continue
        tall = variable.reshape(len(variable), -1)
        tall = tall.T if len(tall) < tall.shape[1] else tall
        if tall.shape[1] <= 3 and tall.dtype.kind in "biufU":
            endings = (("",), (" x", " y"), (" 1", " x", " y"))[tall.shape[1] - 1]
            is_event = is_beside_spikes(name) and not mentions(name, "behaviour")
            endings = (" 1", " 2", " 3") if is_event and len(endings) > 1 else endings
            endings = (" start", " stop") if _are_intervals(tall) else endings
            tables.setdefault((_home(name), len(tall)), []).extend(map(partial(_column, _end(name)), endings, tall.T))
    return tables


def _may_be_events(length: int, columns: list[Column], query: SpikeQuery) -> bool:
    is_chosen = isinstance(query.onsets, str) and lookup(columns, query.onsets)
    is_named = any(names_times(each.name) or is_beside_spikes(each.name) for each in columns)
    is_rising = length >= FEWEST_ONSETS and any(each.is_numeric and rises(each.values) for each in columns)
    return bool(is_chosen or is_named or is_rising) and length <= MAX_TRIALS


def _column(name: str, ending: str, values: Array) -> Column:
    return typed_column(name + ending or "onset", values)

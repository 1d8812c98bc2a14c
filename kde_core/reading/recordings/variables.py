"""Recordings among the variables of a .mat or .npz file, told by their names and shapes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from kde_core.arrays import distinct_values
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, distinct_names, quoted
from kde_core.reading.cells.columns import Column, stem_of
from kde_core.reading.cells.sites import SITE, with_sites
from kde_core.reading.formats.arrays import Array, Variable, Variables, unreadable_notes
from kde_core.reading.limits import MAX_TRIALS, MAX_VALUES
from kde_core.reading.recordings.behaviour import is_sampled, sampled_columns
from kde_core.reading.recordings.holdings import (
    FEWEST_ONSETS,
    TIME_NAME,
    Holdings,
    Sampled,
    ascending,
    by_unit,
    event_columns,
    numbered,
    pieces,
    rises,
    typed_column,
    unit_of,
    unit_properties,
    without_padding,
)
from kde_core.reading.recordings.trials import end_to_end

SPIKES = re.compile(r".*(?:spike|spk)(?:s| ?trains?)?|(?:.* )?(?:st|ts|\w*times?|timestamps?)(?: \w?s| sec)?")
UNIT_NUMBERS = re.compile(r"(?:spikes? ?)?(?:clu|clusters?|units?|neurons?|cells?) ?(?:ids?|names?)?|uid")
OF_UNITS = re.compile(rf"{UNIT_NUMBERS.pattern}|depths?|quality")
MANY_UNITS = re.compile(r".*\b(?:units|neurons|cells|clusters)\b.*")
ONE_UNIT = re.compile(rf"{roles.ONE_NEURON.pattern}|(?:sig|spk)\d+[a-z]")  # The last as Plexon names them.
ITEM = re.compile(r"[({](\d+)[)}]")
VERDICTS = {"good", "mua", "noise"}

Shelves = Mapping[tuple[str, int], Mapping[str, Array]]
"""A file's vectors by name, under the structure that holds them and their length."""


def sorted_variables(variables: Variables) -> Holdings | None:
    """The recording, if the names or the events beside them show that some vectors are units and not trials."""
    variables = _with_lists(variables)
    name, is_named = next(iter(_candidates(variables).items()), ("", False))
    is_list = isinstance(variables.get(name), list) and SPIKES.fullmatch(stem_of(name)) and not ITEM.search(name)
    if "trial" in name.casefold() or not (is_named or is_list):
        return None
    held = variable_units(variables, name)
    counts = [len(columns[0].values) for title, columns in held.events.items() if roles.EVENT_FILE.match(title)]
    has_onsets = any(FEWEST_ONSETS <= count != len(held.units) for count in counts)
    return held if len(held.units) > 1 and (is_named or has_onsets) else None


def variable_units(variables: Variables, wanted: str | None) -> Holdings:
    """The units in the `wanted` variable or else the likeliest, with the events and behaviour in the others."""
    variables = _with_lists(variables)
    name, unread = wanted or next(iter(_candidates(variables))), unreadable_notes(variables)
    offered = tuple((each, each) for each, variable in variables.items() if _size(variable))
    held = Holdings(
        "Spike trains",
        time_unit=unit_of(typed_column(_end(name), np.empty(0))),
        notes=tuple(unread),
        choices=(Choice("sheet", "Variable", name, offered),),
    )
    variable, family, shelves = variables[name], _family(variables, name), _shelves(variables)
    if isinstance(variable, list) and len(family) > 1:
        return _by_trial(held, {unit: variables[each] for each, unit in family.items()}, shelves)
    if isinstance(variable, list):
        trains = {str(place): each for place, each in enumerate(variable, 1)}
    elif (clusters := _clusters(beside := shelves[_home(name), _size(variable)])) is not None:
        trains, doubts = _by_cluster(beside[name], clusters, beside)
        family, unread = dict.fromkeys(beside, ""), [*doubts, *unread]
    else:
        trains = {
            unit: own
            for each, unit in family.items()
            if (own := _vector(variables[each])) is not None and own.dtype.kind != "U"
        }
    about = shelves.get((ITEM.sub("", _home(name)), len(trains)), {}) if len(trains) > 1 else {}
    columns = _columns((each, vector) for each, vector in about.items() if each not in family)
    names = next(filter(_names_units, columns), None)
    labels = np.array(names.levels()[0])[names.levels()[1]].tolist() if names else trains
    trains = {unit: own.astype(float, copy=False) for unit, own in zip(labels, trains.values(), strict=True)}
    held = replace(held, properties=unit_properties(list(trains), [each for each in columns if each is not names]))
    if numbers := _trial_numbers(variables, name):
        return _in_numbered_trials(held, trains, numbers, variables, _home(name))
    units, notes = ascending(trains)
    spikes = sum(map(len, trains.values()))  # What has a row for each spike lists no events.
    rest = {each: own for each, own in variables.items() if each not in family and each not in about}
    rest = {each: own for each, own in rest.items() if spikes not in getattr(own, "shape", ())}
    others = variables_beside({each: own for each, own in rest.items() if "spike" not in _end(each).casefold()})
    return replace(held, units=units, events=others.events, covariates=others.covariates, notes=(*notes, *unread))


def _by_cluster(times: Array, clusters: Array, beside: Mapping[str, Array]) -> tuple[dict[str, Array], list[Note]]:
    """The train of each cluster, or of each on each electrode if their numbers start again there."""
    sites = _columns(item for item in beside.items() if SITE.fullmatch(stem_of(_end(item[0]))))
    joined, is_needed = with_sites(typed_column("cluster", clusters) if sites else None, sites)
    if not joined or not is_needed:
        numbers, places = numbered(clusters)
        return dict(zip(map(str, numbers.tolist()), by_unit(places, len(numbers), pieces(times)), strict=True)), []
    names, rows = joined.levels()
    trains = by_unit(rows[rows >= 0], len(names), pieces(times[rows >= 0]))
    return dict(zip(names, trains, strict=True)), [Note("units", f"Units were told apart by {quoted(joined.name)}.")]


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
            is_unit = ITEM.search(name) or _is_one_unit(name) or "spike" in name.casefold()
            return matrix if is_unit else np.array([each[0] if len(each) else np.nan for each in matrix], float)
        if not isinstance(matrix, np.ndarray) or matrix.ndim != 2 or matrix.dtype.kind != "f" or min(matrix.shape) < 2:
            return matrix
        rows = matrix if len(matrix) <= matrix.shape[1] else matrix.T
        if not SPIKES.fullmatch(stem_of(name)) or _are_intervals(rows.T):
            return matrix
        own = list(map(without_padding, rows))
        return own if all(map(_never_falls, own)) and not _repeats(max(own, key=len)) else matrix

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
    return bool(ONE_UNIT.fullmatch(stem_of(_end(name))))


def _candidates(variables: Variables) -> dict[str, bool]:
    """The variables that could hold spike times, the likeliest first, and whether they are named as units."""
    shelves, ranks = _shelves(variables), {}
    families = Counter(_home(name) for name in variables if _is_one_unit(name))
    for name, variable in variables.items():
        vectors = variable if isinstance(variable, list) else [_vector(variable)]
        starts = [each[: roles.PROBED] for each in vectors if each is not None]
        if _size(variable) < 2 or not starts:
            continue
        words = stem_of(ITEM.sub("", name))
        timed, rising = bool(SPIKES.fullmatch(words)), 2 * sum(map(_never_falls, starts)) > len(starts)
        if isinstance(variable, list):
            beside = shelves.get((_home(name), len(variable)), {})
            described = (each for other, each in beside.items() if OF_UNITS.fullmatch(stem_of(_end(other))))
            is_named = bool(MANY_UNITS.fullmatch(words)) or any((each != each[0]).any() for each in described)
        elif timed and not _repeats(starts[0]) and _clusters(shelves[_home(name), _size(variable)]) is not None:
            is_named = rising = True
        else:
            is_named = _is_one_unit(name) and families[_home(name)] > 1
            likely = is_named or timed or "spike" in words or len(variables) == 1
            rising = rising and likely and not is_sampled(starts[0]) and not roles.BESIDE_SPIKES.match(name)
        if (by_trial := bool(_trial_numbers(variables, name))) or rising:
            ranks[name] = (
                is_named or by_trial,
                by_trial,
                timed,
                "spike" in words,
                "time" in words,
                isinstance(variable, list),
                _size(variable),
            )
    return {name: ranks[name][0] for name in sorted(ranks, key=ranks.__getitem__, reverse=True)}


def _never_falls(values: Array) -> bool:
    return not (values[1:] < values[:-1]).any()


def _repeats(values: Array) -> bool:
    return 2 * len(distinct_values(values[: roles.PROBED])) <= min(len(values), roles.PROBED)


def _clusters(beside: Mapping[str, Array]) -> Array | None:
    """Among vectors with a value for each spike, the one that says whose it is."""
    named = (each for name, each in beside.items() if UNIT_NUMBERS.fullmatch(stem_of(_end(name))))
    return next((each for each in named if _size(each) and _repeats(each)), None)


def _names_units(column: Column) -> bool:
    is_name = UNIT_NUMBERS.fullmatch(column.stem) or column.stem in ("id", "name")
    is_name = is_name or (column.stem == "label" and not column.is_numeric and VERDICTS.isdisjoint(column.words))
    return bool(is_name) and len(column.levels()[0]) == len(column.values)


def _family(variables: Variables, name: str) -> dict[str, str]:
    """The variables that differ from `name` only in the number of their unit, and the name of each one's unit."""
    if ITEM.search(name):
        alike = (each for each in variables if ITEM.sub("#", each) == ITEM.sub("#", name))
        return {each: ".".join(ITEM.findall(each)) for each in alike}
    alike = (each for each in variables if _home(each) == _home(name) and _is_one_unit(each))
    return {each: _end(each) or "1" for each in (alike if _is_one_unit(name) else [name])}


def _by_trial(held: Holdings, units: Mapping[str, Variable], shelves: Shelves) -> Holdings:
    """Units that each have a list of trials. Vectors with a value for each trial are its labels."""
    lists = [own if isinstance(own, list) else [] for own in units.values()]
    count, *others = set(map(len, lists))
    if others:
        raise InputError("The units differ in their number of trials. Give each the same trials, empty ones included.")
    trials = [trial for own in lists for trial in own]
    cells = np.repeat(np.arange(len(trials)), list(map(len, trials)))
    labels = _columns(item for (_, length), own in shelves.items() if length == count for item in own.items())
    times = np.concatenate(trials).astype(float)
    return end_to_end(held, list(units), cells // count, times, cells % count, count, labels)


def _trial_numbers(variables: Variables, name: str) -> list[Array]:
    """The trial of each spike, counted from 1, if a list `trial` stands beside a list `time`, as in FieldTrip."""
    times, numbers = variables[name], variables.get(name.removesuffix("time") + "trial")
    if not (isinstance(times, list) and isinstance(numbers, list)) or list(map(len, times)) != list(map(len, numbers)):
        return []
    counted = (roles.is_whole(own) and ((own >= 1) & (own <= MAX_TRIALS)).all() for own in numbers)
    return numbers if _end(name) == "time" and _size(numbers) and all(counted) else []


def _in_numbered_trials(
    held: Holdings, trains: Mapping[str, Array], numbers: list[Array], variables: Variables, home: str
) -> Holdings:
    """`trialtime` has the start and the end of each trial, and `trialinfo` a column for each of its labels."""
    trials = np.concatenate(numbers).astype(np.intp) - 1
    ends, info = (variables.get(f"{home}.{field}".lstrip(".")) for field in ("trialtime", "trialinfo"))
    if not (isinstance(ends, np.ndarray) and _size(ends) and ends.shape[1:] == (2,) and len(ends) > trials.max()):
        raise InputError("The spikes have trials, but “trialtime” lacks the start and the end of some. Add them.")
    table = info.reshape(len(ends), -1).T if isinstance(info, np.ndarray) and len(ends) in info.shape[:1] else ()
    labels = [replace(typed_column(f"trialinfo {n}", own), kind="label") for n, own in enumerate(table, 1)]
    units, times = np.repeat(np.arange(len(numbers)), list(map(len, numbers))), np.concatenate(list(trains.values()))
    return end_to_end(replace(held, time_unit="s"), list(trains), units, times, trials, len(ends), labels, ends)


def variables_beside(variables: Variables) -> Holdings:
    """Vectors of one length in one structure are a table: of behaviour if it has an even clock, else of events."""
    tables: dict[tuple[str, int], list[Column]] = {}
    for name, variable in _with_lists(variables).items():
        if not isinstance(variable, np.ndarray) or not 1 < variable.size <= MAX_VALUES or variable.ndim > 2:
            continue
        tall = variable.reshape(len(variable), -1)
        tall = tall.T if len(tall) < tall.shape[1] else tall
        if tall.shape[1] <= 3 and tall.dtype.kind in "biufU":
            endings = (("",), (" x", " y"), (" 1", " x", " y"))[tall.shape[1] - 1]
            endings = endings if len(endings) == 1 or not roles.EVENT_FILE.match(name) else (" 1", " 2", " 3")
            endings = (" start", " stop") if _are_intervals(tall) else endings
            tables.setdefault((_home(name), len(tall)), []).extend(map(partial(_column, _end(name)), endings, tall.T))
    events, covariates = [], dict[str, Sampled]()
    for (home, length), columns in tables.items():
        clocks = [each for each in columns if each.is_numeric and is_sampled(each.values)]
        clock = next((each for each in clocks if TIME_NAME.fullmatch(each.stem) or each.stem.endswith(" 1")), None)
        if clock and (found := sampled_columns(clock, columns)):
            covariates |= found
        elif _may_be_events(length, columns) and (table := event_columns(columns)):
            events.append((home or next(each.name for each in table if each.kind == "time") or "events", table))
    names = distinct_names(name for name, _ in events)
    return Holdings(events=dict(zip(names, (table for _, table in events), strict=True)), covariates=covariates)


def _may_be_events(length: int, columns: list[Column]) -> bool:
    named = any(TIME_NAME.fullmatch(each.stem) or roles.EVENT_FILE.match(each.name) for each in columns)
    rising = length >= FEWEST_ONSETS and any(each.is_numeric and rises(each.values) for each in columns)
    return (named or rising) and length <= MAX_TRIALS


def _column(name: str, ending: str, values: Array) -> Column:
    return typed_column(name + ending or "onset", values)

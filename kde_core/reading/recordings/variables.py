"""Recordings among the variables of a .mat or .npz file, told by their names and shapes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from kde_core.arrays import Floats
from kde_core.errors import InputError
from kde_core.reading.cells import roles
from kde_core.reading.cells.accounts import Choice, distinct_names, quoted
from kde_core.reading.cells.columns import Column, stem_of, vector_column
from kde_core.reading.formats.arrays import Array, Variable, Variables, unreadable_notes
from kde_core.reading.limits import MAX_TRIALS, MAX_VALUES
from kde_core.reading.recordings.behaviour import is_sampled, sampled_columns
from kde_core.reading.recordings.holdings import (
    TIME_NAME,
    Holdings,
    Sampled,
    ascending,
    by_unit,
    event_columns,
    numbered,
    pieces,
    unit_of,
    unit_properties,
)
from kde_core.reading.recordings.trials import end_to_end

SPIKES = re.compile(r".*(?:spike|spk)(?:s| ?trains?)?|(?:.* )?(?:st|ts|\w*times?|timestamps?)(?: \w?s| sec)?")
UNIT_NUMBERS = re.compile(r"(?:spikes? ?)?(?:clu|clusters?|units?|neurons?|cells?) ?(?:ids?|names?)?|uid")
OF_UNITS = re.compile(rf"{UNIT_NUMBERS.pattern}|depths?|quality")
MANY_UNITS = re.compile(r".*\b(?:units|neurons|cells|clusters)\b.*")
ONE_UNIT = re.compile(rf"{roles.ONE_NEURON.pattern}|(?:sig|spk)\d+[a-z]")  # The last as Plexon names them.
ITEM = re.compile(r"[({](\d+)[)}]")
FEWEST_ONSETS = 8

Trains = dict[str, Floats]


def sorted_variables(variables: Variables) -> Holdings | None:
    """The recording, if the names or the events beside them show that some vectors are units and not trials."""
    found = _candidates(variables)
    name = next(iter(found), "")
    is_list = isinstance(variables.get(name), list) and SPIKES.fullmatch(_words(name))
    if "trial" in name.casefold() or not (found.get(name) or is_list):
        return None
    held = variable_units(variables, name)
    counts = [len(columns[0].values) for title, columns in held.events.items() if roles.BESIDE_SPIKES.match(title)]
    has_onsets = any(FEWEST_ONSETS <= count != len(held.units) for count in counts)
    return held if len(held.units) > 1 and (found[name] or has_onsets) else None


def variable_units(variables: Variables, wanted: str | None) -> Holdings:
    """The units in the `wanted` variable or else the likeliest, with the events and behaviour in the others."""
    found = _candidates(variables)
    name = wanted or next(iter(found), "")
    if not name:
        reasons = unreadable_notes(variables)
        raise InputError(" ".join(["No variable holds rising spike times. Choose the one that does.", *reasons]))
    family = _family(variables, name)
    trains, used = _trains(variables, name, family)
    held = Holdings("Spike trains", time_unit=unit_of(vector_column(_end(name), np.empty(0))))
    rest = {
        other: each for other, each in variables.items() if other not in used and "spike" not in _end(other).casefold()
    }
    if not trains:
        return _by_trial(held, {key: each for key in family if isinstance(each := variables[key], list)}, rest)
    about = _beside(rest, name, len(trains)) if isinstance(variables.get(name), list) or ITEM.search(name) else {}
    names = next((each for each in about.values() if _names_units(each)), None)
    if names:
        labels, places = names.levels()
        trains = dict(zip((labels[place] for place in places), trains.values(), strict=True))
    units, notes = ascending(trains)
    others = variables_beside({other: each for other, each in rest.items() if other not in about})
    return replace(
        held,
        units=units,
        events=others.events,
        properties=unit_properties(list(units), [each for each in about.values() if each is not names]),
        covariates=others.covariates,
        notes=(*notes, *unreadable_notes(variables)),
        choices=(
            Choice("sheet", "Variable", name, tuple((each, each) for each in variables if _size(variables[each]))),
        ),
    )


def _words(name: str) -> str:
    return stem_of(ITEM.sub("", name))


def _end(name: str) -> str:
    return name.rpartition(".")[2]


def _home(name: str) -> str:
    return name.rpartition(".")[0]


def _size(variable: Variable) -> int:
    if isinstance(variable, list):
        return sum(map(len, variable))
    return variable.size if isinstance(variable, np.ndarray) and variable.dtype.kind in "biuf" else 0


def _vector(variable: Variable | None) -> Array | None:
    is_vector = isinstance(variable, np.ndarray) and variable.size in (0, max(variable.shape, default=1))
    return (
        variable.ravel() if isinstance(variable, np.ndarray) and is_vector and variable.dtype.kind in "biufU" else None
    )


def _never_falls(variable: Variable) -> bool:
    vectors = variable if isinstance(variable, list) else [_vector(variable)]
    starts = [None if each is None else each[: roles.PROBED] for each in vectors]
    return all(each is not None and not (each[1:] < each[:-1]).any() for each in starts)


def _candidates(variables: Variables) -> dict[str, bool]:
    """The variables that could hold spike times, the likeliest first, and whether they are named as units."""
    ranks = {}
    for name, variable in variables.items():
        if not _size(variable):
            continue
        words, vector = _words(name), _vector(variable)
        timed = bool(SPIKES.fullmatch(words))
        if vector is not None and timed and len(vector) > 1 and _unit_numbers(variables, name):
            sure = True
        elif not _never_falls(variable):
            continue
        elif isinstance(variable, list):
            about = _beside(variables, name, len(variable))
            named = MANY_UNITS.fullmatch(words) or any(
                OF_UNITS.fullmatch(each.stem) and _differs(each) for each in about.values()
            )
            sure = bool(named)
        elif vector is None or len(vector) < 2 or is_sampled(vector) or roles.BESIDE_SPIKES.match(name):
            continue
        else:
            sure = bool(ONE_UNIT.fullmatch(stem_of(_end(name))) and len(_family(variables, name)) > 1)
            if not (sure or timed or "spike" in words or len(variables) == 1):
                continue
        ranks[name] = sure, timed, "spike" in words, "time" in words, isinstance(variable, list), _size(variable)
    return {name: ranks[name][0] for name in sorted(ranks, key=ranks.__getitem__, reverse=True)}


def _differs(column: Column) -> bool:
    return bool((column.values != column.values[0]).any())


def _names_units(column: Column) -> bool:
    is_name = UNIT_NUMBERS.fullmatch(column.stem) or column.stem in ("id", "name")
    return bool(is_name) and len(column.levels()[0]) == len(column.values)


def _unit_numbers(variables: Variables, name: str) -> str | None:
    """The variable beside `name` that says whose each spike is."""
    for other, variable in variables.items():
        if UNIT_NUMBERS.fullmatch(stem_of(_end(other))) and _home(other) == _home(name) and other != name:
            vector = _vector(variable)
            if vector is not None and _size(vector) == _size(variables[name]):
                start = vector[: roles.PROBED]
                return other if 2 * len(set(start.tolist())) <= len(start) else None
    return None


def _family(variables: Variables, name: str) -> list[str]:
    """The variables that differ from `name` only in the number of their unit."""
    if ITEM.search(name):
        return [other for other in variables if ITEM.sub("#", other) == ITEM.sub("#", name)]
    if ONE_UNIT.fullmatch(stem_of(_end(name))):
        return [each for each in variables if _home(each) == _home(name) and ONE_UNIT.fullmatch(stem_of(_end(each)))]
    return [name]


def _trains(variables: Variables, name: str, family: list[str]) -> tuple[Trains, list[str]]:
    """The spikes of each unit, and the variables that gave them. There are none if each unit is a list of trials."""
    variable, vector = variables[name], _vector(variables[name])
    if isinstance(variable, list):
        trains = (
            {} if family[1:] else {str(place): each.astype(float, copy=False) for place, each in enumerate(variable, 1)}
        )
        return trains, family
    if vector is None:
        raise InputError(f"{quoted(name)} is a matrix. Choose a vector of spike times, or a cell array of them.")
    if other := _unit_numbers(variables, name):
        numbers, places = numbered(np.ravel(variables[other]))
        parallel = [each for each in variables if _size(variables[each]) == len(vector)]
        return dict(
            zip(map(str, numbers.tolist()), by_unit(places, len(numbers), pieces(vector)), strict=True)
        ), parallel
    vectors = {each: own for each in family if (own := _vector(variables[each])) is not None and own.dtype.kind != "U"}
    names = distinct_names(match[1] if (match := ITEM.search(each)) else _end(each) or "1" for each in vectors)
    return dict(zip(names, (own.astype(float, copy=False) for own in vectors.values()), strict=True)), family


def _beside(variables: Variables, name: str, count: int) -> dict[str, Column]:
    """The vectors of `count` values in the same structure as `name`."""
    vectors = {
        other: _vector(each) for other, each in variables.items() if _home(other) == _home(name) and other != name
    }
    return {
        other: vector_column(_end(other), each)
        for other, each in vectors.items()
        if each is not None and len(each) == count
    }


def _by_trial(held: Holdings, units: Mapping[str, list[Array]], rest: Variables) -> Holdings:
    """Units that each have a list of trials. Vectors with a value for each trial are its labels."""
    count, *others = {len(trials) for trials in units.values()}
    if others:
        raise InputError("The units differ in their number of trials. Give each the same trials, empty ones included.")
    names = distinct_names(match[1] if (match := ITEM.search(each)) else _end(each) for each in units)
    trials = [trial for own in units.values() for trial in own]
    cells = np.repeat(np.arange(len(trials)), list(map(len, trials)))
    vectors = {name: own for name, each in rest.items() if (own := _vector(each)) is not None and len(own) == count}
    labels = [vector_column(name, each) for name, each in vectors.items()]
    return end_to_end(held, names, cells // count, np.concatenate(trials).astype(float), cells % count, count, labels)


def variables_beside(variables: Variables) -> Holdings:
    """Vectors of one length in one structure are a table: of behaviour if it has an even clock, else of events."""
    tables: dict[tuple[str, int], list[Column]] = {}
    for name, variable in variables.items():
        if not isinstance(variable, np.ndarray) or not 1 < variable.size <= MAX_VALUES or variable.ndim > 2:
            continue
        tall = variable.reshape(len(variable), -1)
        tall = tall.T if len(tall) < tall.shape[1] else tall
        if tall.shape[1] <= 3 and tall.dtype.kind in "biufU":
            endings = (("",), (" x", " y"), (" 1", " x", " y"))[tall.shape[1] - 1]
            endings = endings if len(endings) == 1 or not roles.EVENT_FILE.match(name) else (" 1", " 2", " 3")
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
    return (2 if named else FEWEST_ONSETS) <= length <= MAX_TRIALS


def _column(name: str, ending: str, values: Array) -> Column:
    return vector_column(name + ending or "onset", values)

"""The roles in a table of spikes: times, units, trials and onsets, and the blocks in which trials are numbered."""

from collections.abc import Sequence

import numpy as np

from kde_core.arrays import distinct_values
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import joined
from kde_core.reading.cells.patterns import (
    are_spike_counts,
    counts_trials,
    is_clock,
    is_whole,
    never_falls,
    repeats,
    without_padding,
)
from kde_core.reading.cells.raw_table import EMPTY
from kde_core.reading.roles.assignment import Role, Roles, names_of
from kde_core.reading.roles.events import clock_question
from kde_core.reading.roles.kinds import (
    NAMING_GROUPS,
    called,
    could_group,
    grouping,
    measured,
    parts_rows,
    without_keys,
)
from kde_core.vocabulary import ends_in, is_called, mentions, names_one, without_ending

FEWEST_IN_A_BLOCK = 1.2  # Spikes of a trial, on average. A column that leaves fewer only numbers the spikes.


def names_onsets(name: str) -> bool:
    """Whether a name is that of onsets, as “stim_on” and “onset time” are."""
    return ends_in(name, "onset") or (ends_in(name, "time") and mentions(name, "onset") and not mentions(name, "spike"))


def names_spikes(name: str) -> bool:
    """Whether a name could be that of the times of events."""
    return ends_in(name, "time", "spike") or is_called(name, "event") or name.casefold() == "latency"


def names_units(labels: Sequence[str]) -> bool:
    """Whether labels are such as “unit 3” or “cell_a”."""
    return len(labels) > 1 and all(names_one(label, "unit", "channel") for label in labels)


def unit_column(columns: Sequence[Column]) -> Column | None:
    """The column that names the neuron of each row."""
    labelled = (column for column in columns if column.kind == "label" and names_units(column.levels()[0]))
    return (called(columns, "unit") or called(columns, "channel") or next(labelled, None)) if columns[1:] else None


def count_units(columns: Sequence[Column]) -> int:
    """How many neurons a table plainly has the spike times of: in a column each, or in a row for each spike."""
    named = [column for column in columns if column.is_numeric and names_one(column.name, "unit", "channel")]
    if named and all(never_falls(column.values) for column in named):
        return len(named)
    numbers = measured(columns)
    times = next((column for column in numbers if names_spikes(column.name)), None)
    units = unit_column(columns) if times else None
    if not times or not units or not (mentions(times.name, "spike") or len(numbers) <= 2):
        return 0
    count = len(units.levels()[0])
    return 0 if repeats(times.values) or 2 * count > len(units.values) else count  # A logger's clock repeats.


def is_train(column: Column) -> bool:
    """Whether a column's numbers never fall, and do not just count the rows. An empty one may be a silent unit."""
    if not column.is_numeric or names_one(column.name, "unit", "channel", "trial"):
        return column.is_numeric
    steps = np.diff(without_padding(column.values[np.isfinite(column.values)]))
    is_uneven = len(steps) < 3 or (steps != steps[0]).any() or (steps[0] and names_events(column.name))
    return bool(
        column.values.any()
        and (steps >= 0).all()
        and is_uneven
        and column.kind != "category"
        and not is_called(column.name, "count")
    )


def names_events(name: str) -> bool:
    """Whether a train or a file is named as events are."""
    is_event = mentions(name, "event", "stimulus", "onset") or is_called(name, "start", "offset")
    return is_event and not mentions(name, "spike", "unit")


def event_trains(names: Sequence[str]) -> list[str]:
    """The trains that are named as events are; and if most are named as units, all the others."""
    others = [name for name in names if not mentions(name, "unit", "channel", "spike")]
    events = [name for name in others if 2 * len(others) < len(names) or names_events(name)]
    return events if len(events) < len(names) else []


def events_note(names: Sequence[str]) -> list[Note]:
    """Says which trains were taken for events."""
    return [Note("roles", f"Read as events, not as units: {', '.join(map(quoted, names))}.")] if names else []


def listed_events(columns: Sequence[Column], onset: Column) -> list[Column]:
    """If the onsets are a list of their own beside the spikes, they and the columns that end where they do."""
    filled = onset.codes != EMPTY
    if (onset.values[1:] == onset.values[:-1]).any():
        return []
    is_short = onset.filled_length < len(filled) and filled[: onset.filled_length].all()
    if called(columns, "trial") and not is_short:
        return []
    others = [column for column in columns if column is not onset and not mentions(column.name, "unit", "spike")]
    if onset.filled_length == len(filled):  # The spikes may end on the same row.
        others = [
            column for column in others if column not in measured(others)[:1] or is_called(column.name, "setting")
        ]
    return [onset, *(column for column in others if column.filled_length == onset.filled_length)]


def binned(columns: Sequence[Column]) -> tuple[Column, Column] | None:
    """The time and the count of spikes, in a table that has a row for each bin and not for each event."""
    numbers = [column for column in columns if column.is_numeric]
    for counts in numbers:
        name = counts.name
        is_count = is_called(name, "spike", "event", "count") or (mentions(name, "spike") and mentions(name, "count"))
        if is_count and are_spike_counts(counts.values) and not counts.values.all():
            clock = next((column for column in numbers if column is not counts and names_spikes(column.name)), None)
            return (clock, counts) if clock and is_clock(distinct_values(clock.values)) else None
    return None


def _bin_counts(roles: Roles) -> list[Column]:
    bins = binned(roles.columns)
    return [bins[1]] if bins and roles.every("column") in ([], [bins[0]]) else []


def _onsets(roles: Roles) -> list[Column]:
    """A column that is named as onsets are, beside another that could hold the spikes."""
    numbers = [column for column in roles.free if column.kind in ("number", "time", "index")]
    has_spikes = len(numbers) > 1 or roles.every("column")
    return [column for column in numbers if column.is_numeric and names_onsets(column.name) and has_spikes][:1]


def _trial(roles: Roles) -> list[Column | None]:
    """A column called trial; else one that counts upwards just where the times start again."""
    if named := called(roles.free, "trial"):
        return [named] if roles.columns[1:] else []
    times = _likeliest_times(roles)[:1]
    if not times or roles.given.get("neuron") not in (None, False):
        return []
    falls = times[0].values[1:] < times[0].values[:-1]
    for column in roles.free:
        is_other = is_called(column.name, *NAMING_GROUPS, "unit", "site", "subject", "session", "stratum", "setting")
        if column.is_numeric and column is not times[0] and not is_other and counts_trials(column.values):
            changes = column.values[1:] != column.values[:-1]
            if not roles.named or (falls.any() and not (falls & ~changes).any()):
                return [column]
    return []


def _likeliest_times(roles: Roles) -> list[Column]:
    """The columns that could equally well hold the spike times."""
    if given := roles.every("column"):
        return given
    if bins := binned(roles.columns):
        return [bins[0]]
    found = measured([column for column in roles.free if not is_called(column.name, "unit", "site", "recording")])
    if trial := roles.one("trial"):  # A trial's own property, such as its length, is none.
        within = trial.values[1:] == trial.values[:-1]
        found = [column for column in found if ((column.values[1:] != column.values[:-1]) & within).any()] or found
    timed = [column for column in found if names_spikes(column.name)]
    dated = [column for column in roles.free if column.kind == "time" and not trial]
    rising = sorted(found, key=lambda column: np.count_nonzero(column.values[1:] <= column.values[:-1]))
    spikes = [column for column in timed if mentions(column.name, "spike")]
    return spikes or timed or dated[:1] or without_keys(rising)


def _times(roles: Roles) -> list[Column]:
    found = _likeliest_times(roles) or (roles.free_measured() if len(roles.columns) == 1 else [])
    if not found:
        names = listed([column.name for column in roles.columns])
        raise InputError(f"One column must hold the spike times. Name one of {names}.")
    roles.notes += clock_question("column", "spike times", found)
    return found[:1]


def _units(roles: Roles) -> list[Column]:
    """The column that names the neurons, with those of electrodes or sessions on which their numbers start again."""
    names = unit_column(roles.free if roles.free[1:] else [*roles.free, *roles.every("column")])
    names = names or _unnamed_units(roles)
    if not names:
        return []
    sites = parting_sites(names, roles.free)
    if sites:
        text = f"Units were told apart by {quoted(joined([*sites, names]).name)}. Check that each is one neuron."
        note = Note("roles", text, weight="caution")
        roles.notes.append(note.offering(f"Use {quoted(names.name)} alone", {"neuron": names.name}))
    return [*sites, names]


def parting_sites(units: Column, columns: Sequence[Column]) -> list[Column]:
    """The columns of electrodes or sessions in which the units' numbers start again.

    They do not where a column gives each spike's peak channel: a unit then shares few channels with the others.
    """
    sites: list[Column] = []
    for column in columns:
        if column is not units and is_called(column.name, "site", "subject", "recording"):
            so_far = joined([*sites, units]).levels()[1]
            pairs = joined([column, *sites, units]).levels()[1]
            unit_of_pair = np.zeros(pairs.max(initial=0) + 1, np.intp)
            unit_of_pair[pairs[pairs >= 0]] = so_far[pairs >= 0]
            shared = np.bincount(unit_of_pair).max()
            if shared > 1 and 2 * shared > len(column.levels()[0]):
                sites.insert(0, column)
    return sites


def _unnamed_units(roles: Roles) -> Column | None:
    """Without trials, whatever parts the spikes makes trains of them."""
    if roles.every("trial") or roles.every("onsets") or roles.given.get("group") is not None:
        return None
    whole = [column for column in roles.free if column.is_numeric and is_whole(column.values)]
    numbered = [column for column in whole if parts_rows(column, len(column.values))]
    return grouping(roles.free) or next(iter(numbered if len(roles.free) == 1 or not roles.named else ()), None)


def _blocks(roles: Roles) -> list[Column]:
    """The columns in whose levels the numbers of the trials start again, such as conditions and sessions."""
    blocks: list[Column] = []
    candidates = [*filter(is_session, roles.every("neuron")[:-1]), *filter(could_group, roles.free)]
    for column in candidates if roles.every("trial") else ():
        coarse = joined([*blocks, *roles.every("trial")])
        fine = joined([column, coarse])
        labelled = fine.levels()[1] >= 0
        if len(fine.levels()[0]) > len(distinct_values(coarse.levels()[1][labelled])) and _parts_trials(
            roles, column, fine
        ):
            blocks.append(column)
    return blocks


def _parts_trials(roles: Roles, column: Column, parted: Column) -> bool:
    """Whether a column that varies within a trial's number makes several trials of it. It may also make units."""
    is_named = is_called(column.name, *NAMING_GROUPS, "setting", "session", "subject", "stratum")
    if is_named or column.name in roles.given.get("conditions", ()):
        return True
    places = joined([*roles.every("neuron"), parted]).levels()[1]
    runs, count = np.count_nonzero(places[1:] != places[:-1]) + 1, places.max() + 1
    in_one_piece = runs <= 2 * count  # The rows of a trial stand together, unless they are those of several units.
    if len(places) < FEWEST_IN_A_BLOCK * count or (roles.every("neuron") and not in_one_piece):
        return False
    if column.is_numeric and roles.given.get("neuron") is None and roles.given.get("group") is None:
        as_conditions = {"Conditions": {"group": column.name}}
        as_units = {"Units, recorded together": {"neuron": names_of([*roles.every("neuron"), column])}}
        answers = as_conditions | as_units if in_one_piece else as_units | as_conditions
        roles.ask(
            f"Each trial's number occurs with several values of {quoted(column.name)}. What are those?",
            answers,
        )
    if not in_one_piece and roles.given.get("neuron") is None:
        roles.assigned["neuron"] = [column]
    return bool(in_one_piece)


def is_session(column: Column) -> bool:
    """Whether a column says in which session a unit was recorded. A block or a run is part of one."""
    return is_called(column.name, "recording", "subject")


def trial_number(label: str) -> float:
    """The number in a label such as “T3” or “trial 3”; NaN for any other."""
    label = label.rstrip(":")
    stem = label.rstrip("0123456789")
    digits = label[len(stem) :]
    is_trial = without_ending(stem, "trial") == () or stem.strip(" _#-").casefold() == "t"
    return float(digits) if is_trial and 0 < len(digits) < 10 else np.nan


SPIKE_ROLES = (
    Role("counts", _bin_counts, lambda column: False),
    Role("onsets", _onsets, numeric=True),
    Role("trial", _trial, lambda column: column.kind == "index" or could_group(column)),
    Role("column", _times, lambda column: column.is_numeric, numeric=True),
    Role("neuron", _units, could_group, joins=True),
    Role("blocks", _blocks, lambda column: False),
)

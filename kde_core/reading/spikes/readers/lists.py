"""Trains that stand side by side: one on each line, in each column, or in each row of a matrix of counts."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values, median, split_at
from kde_core.checks import as_positive
from kde_core.errors import InputError
from kde_core.notes import Note, Question, left_out
from kde_core.reading.cells.accounts import Choice, distinct_names, line_list, listed, omitted, told
from kde_core.reading.cells.columns import Column, typed_column, vector_column
from kde_core.reading.cells.lookup import find
from kde_core.reading.cells.patterns import are_counts, is_clock, without_padding
from kde_core.reading.cells.time_units import stated_unit
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.guess import starts_with_counting
from kde_core.reading.limits import check_cells, check_trials, check_units
from kde_core.reading.roles.events import as_times, clock_question
from kde_core.reading.roles.spikes import names_onsets, names_spikes, names_units, trial_number
from kde_core.reading.spikes.model import SpikeQuery, Spikes, Sweeps
from kde_core.reading.spikes.trains import ascending
from kde_core.units import split_unit
from kde_core.vocabulary import mentions
from kde_core.wording import count_of

LONG_RECORDING = 100  # Spikes on a line. With so many, and a title that speaks of neurons, each line is one.
MOST_COUNTS = 100  # Different values in a matrix of counts; set by judgement. Whole times have more.
FEWEST_REPEATS = 4  # How often each of those occurs on average; set by judgement.


def timed_by(source: Column, part: Arrangement) -> Spikes:
    """No spikes yet, but the name, the unit and the origin of the times in a column."""
    name = split_unit(source.name)[0] if source.name in part.raw.header else "time"
    return Spikes(time_unit=stated_unit(source, part.raw.captions), name=name, origin=source.origin)


def line_spikes(part: Arrangement, query: SpikeQuery, *, of_units: bool) -> Spikes:
    """A train on each line, blank lines too. With `of_units`, they are units unless something says otherwise."""
    query.refuse("times", "start", *(() if query.trial in (1, "1", "line") else ("trial",)))
    source, sizes = find(part.columns, query.column or 1), part.trial_sizes  # type: ignore[arg-type]
    check_trials(len(sizes))
    lines = split_at(source.values, np.cumsum(sizes)[:-1])
    spikes = timed_by(source, part).noting(*told(source.omissions(part.lines)))
    if query.trial in (1, "1"):
        lines = [line[1:] for line in lines]
        spikes = spikes.noting(*told(omitted("the number that starts each line", part.trial_lines[sizes > 0], "trial")))
    elif query.trial is None and starts_with_counting(source.values[(np.cumsum(sizes) - sizes)[sizes > 0]]):
        answers = {"No, they are events": {"trial": "line"}, "Yes, leave them out": {"trial": 1}}
        text = "The first numbers of the lines count upwards. Do they number the trials?"
        spikes = spikes.noting(Question("trials", text, answers))
    labels = [*part.beside, *part.variables(len(sizes))]
    names = [str(name) for name in part.beside[0].texts] if part.beside else [""] * len(sizes)
    is_titled = mentions(part.raw.title, "unit") and not mentions(part.raw.title, "trial")
    of_units = of_units or (is_titled and len(sizes) > 1 and median(sizes) >= LONG_RECORDING)
    spikes = side_by_side(spikes, source.name, names, lines, labels, "line", query, of_units=of_units)
    return spikes.noting(*_blank_notes(part, query)) if spikes.sweeps else spikes


def _blank_notes(part: Arrangement, query: SpikeQuery) -> list[Note]:
    sizes = part.trial_sizes
    if sizes.all() or part.beside:
        return []
    text = (
        f"{count_of(np.count_nonzero(sizes == 0), 'trial')} without events: {line_list(part.trial_lines[sizes == 0])}."
    )
    if sizes[-1] or not sizes.any() or query.trial_count is not None:
        return [Note("trials", text)]
    counts = len(sizes), int(np.flatnonzero(sizes)[-1]) + 1
    answers = {count_of(count, "trial"): {"trial_count": count} for count in counts}
    return [Question("trials", f"{text} Are the blank lines at the end trials too?", answers)]


def column_spikes(
    part: Arrangement, trains: Sequence[Column], unused: Sequence[str], query: SpikeQuery, *, of_units: bool
) -> Spikes:
    """A train in each of some columns."""
    if len({stated_unit(column, part.raw.captions) for column in trains} - {""}) > 1:
        raise InputError("The columns of spike times are in different units of time. Give all in one.")
    keeps_zeros = "zero-padding" in part.options.keep
    times = [column.values if keeps_zeros else without_padding(column.values) for column in trains]
    rows = np.arange(len(part.lines))
    notes = told(lost for column in trains for lost in column.omissions(part.lines, rows < column.filled_length))
    if zeros := sum(
        np.count_nonzero(c.values == 0) - np.count_nonzero(own == 0) for c, own in zip(trains, times, strict=True)
    ):
        notes.append(left_out("left-out", f"{count_of(zeros, 'zero')} below the last spikes of the columns"))
    if unused:
        notes.append(Note("roles", f"Not read as spike times: {listed(unused)}."))
    stating = max(trains, key=lambda column: bool(stated_unit(column)))
    spikes = replace(timed_by(stating, part), name="time", options={"column": [column.name for column in trains]})
    names = [column.name for column in trains]
    return side_by_side(spikes.noting(*notes), "trials", names, times, [], "column", query, of_units=of_units)


def side_by_side(
    spikes: Spikes,
    title: str,
    names: Sequence[str],
    trains: Sequence[Floats],
    labels: Sequence[Column],
    noun: str,
    query: SpikeQuery,
    *,
    of_units: bool,
) -> Spikes:
    """Trains as units, or as the trials of one unit called `title`. Each is a `noun` of the file."""
    trains = [train[np.isfinite(train)] for train in trains]
    _check_are_times(trains)
    are_trials, is_sure = _are_trials(names, trains, noun, query, of_units=of_units)
    names = distinct_names(name or str(place) for place, name in enumerate(names, 1))
    spikes = _taken_as(spikes, noun, query, are_trials=are_trials, is_sure=is_sure or len(trains) == 1)
    if not are_trials:
        check_units(len(names))
        return replace(spikes, units=ascending(dict(zip(names, trains, strict=True)))[0])
    sweeps = Sweeps.counted(len(trains), {title: np.repeat(np.arange(len(trains)), list(map(len, trains)))})
    numbers = typed_column(noun, np.array(names)) if noun == "column" else vector_column(noun, sweeps.sweep + 1)
    spikes = replace(spikes, units={title: np.concatenate([np.empty(0), *trains])})
    return spikes.in_sweeps(sweeps, [*_timed_labels(labels, query), numbers])


def _check_are_times(trains: Sequence[Floats]) -> None:
    """Refuse counts in bins, which take the same few whole values again and again, and fall about as often as rise."""
    values = np.concatenate([np.empty(0), *trains])
    if not are_counts(values) or len(distinct_values(values)) > min(MOST_COUNTS, len(values) / FEWEST_REPEATS):
        return
    steps = np.concatenate([np.empty(0), *map(np.diff, trains)])
    if 2 * np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0):
        raise InputError(
            "These are a few whole numbers in no order, as counts of spikes in bins are and spike times are not. "
            "Choose the layout matrix-columns if each row is a bin, or matrix if each column is."
        )


def _taken_as(spikes: Spikes, noun: str, query: SpikeQuery, *, are_trials: bool, is_sure: bool) -> Spikes:
    """The spikes with the choice of whether each `noun` is a trial or a unit, and a question if that is open."""
    if not is_sure:
        as_trials, as_units = {"A trial": {"trial": noun}}, {"A unit": {"neuron": noun}}
        answers = as_trials | as_units if are_trials else as_units | as_trials
        spikes = spikes.noting(Question("trials", f"What is each {noun} of spikes?", answers))
    role, other = ("trial", "neuron") if are_trials else ("neuron", "trial")
    choices = (Choice(each, "", noun if each == role else False, ((noun, f"Each {noun}"),)) for each in (role, other))
    options = {**spikes.options, role: getattr(query, role) or noun}
    return replace(spikes, choices=(*spikes.choices, *choices), options=options)


def _are_trials(
    names: Sequence[str], trains: Sequence[Floats], noun: str, query: SpikeQuery, *, of_units: bool
) -> tuple[bool, bool]:
    """Whether the trains are trials and not units, and whether that is certain."""
    if query.neuron or query.trial:
        if query.neuron not in (None, False, noun, 1, "1"):  # The first cell of a line may name its unit.
            query.refuse("neuron")
        return not query.neuron, True
    labelled = [name for name in names if name]
    are_numbered = labelled and not np.isnan(list(map(trial_number, labelled[:100]))).any()
    if are_numbered or len(set(labelled)) < len(labelled) or (query.neuron is False and not of_units):
        return True, True
    if names_units(labelled) or (query.trial is False and of_units):
        return False, True
    if query.trial_count is not None:
        return True, True
    # Whoever asks for a rate has trials. Times before 0 count from a stimulus, so they show trials too.
    from_stimulus = any(len(train) and train[0] < 0 for train in trains)
    return not of_units or from_stimulus, not (of_units and from_stimulus)


def _timed_labels(labels: Sequence[Column], query: SpikeQuery) -> list[Column]:
    """Vectors with a value for each trial. Those that are chosen or named as onsets are times, and the rest labels."""
    chosen = query.onsets if isinstance(query.onsets, str) else ""
    timed = [each for each in labels if each.is_numeric and (each.name == chosen or names_onsets(each.name))]
    return [as_times(each) if each in timed else replace(each, kind="label") for each in labels]


def matrix_spikes(part: Arrangement, query: SpikeQuery, *, of_units: bool) -> Spikes:
    """Each count stands for that many events at its bin's time. A train was recorded where its bins hold numbers.

    The trains are trials, unless they are named as units. With `of_units`, a question asks if nothing describes them.
    """
    noun = "line" if part.layout == "matrix" else "column"
    query.refuse("column", *(role for role in ("trial", "neuron") if getattr(query, role) != noun))
    matrix = part.matrix
    check_trials(len(matrix))
    check_cells(np.nansum(matrix))
    clocks = [column for column in part.beside if len(column.values) == matrix.shape[1] and is_clock(column.values)]
    spikes, starts, step = _bins(part, clocks, query)
    known = ~np.isnan(matrix)
    ends = starts[known.argmax(axis=1)], starts[matrix.shape[1] - 1 - known[:, ::-1].argmax(axis=1)] + step
    recorded = np.array([[float(f"{end:.15g}") for end in pair] for pair in zip(*ends, strict=True)])
    trials, bins = np.nonzero(matrix > 0)
    counts, title = matrix[trials, bins].astype(np.intp), part.raw.title or "spikes"
    times = starts[bins].repeat(counts)
    labels = [column for column in part.beside if len(column.values) == len(matrix) and column not in clocks]
    names: list[str] = next(filter(names_units, (column.texts.tolist() for column in labels)), [])
    are_trials = not query.neuron and (bool(query.trial) or query.neuron is False or not names)
    is_sure = not of_units or len(matrix) == 1 or bool(labels or query.neuron is not None or query.trial)
    spikes = _taken_as(spikes, noun, query, are_trials=are_trials, is_sure=is_sure or starts[0] < 0)
    if not are_trials:
        check_units(len(matrix))
        names = distinct_names(names or map(str, range(1, len(matrix) + 1)))
        trains = split_at(times, np.nansum(matrix, axis=1).cumsum().astype(np.intp)[:-1])
        observed = dict(zip(names, recorded[:, None], strict=True))
        return replace(spikes, units=dict(zip(names, trains, strict=True)), observed=observed)
    sweeps = Sweeps.counted(len(matrix), {title: trials.repeat(counts)}, recorded=recorded)
    window = float(f"{starts[0]:.15g}"), float(f"{starts[-1] + step:.15g}")
    spikes = replace(spikes, units={title: times}, window=window)
    return spikes.in_sweeps(sweeps, _timed_labels(labels, query))


def matrix_events(part: Arrangement) -> tuple[Column, Indices]:
    """The times of all the events in a spike matrix, and the trial of each."""
    spikes = matrix_spikes(part, SpikeQuery(neuron=False), of_units=False)
    assert spikes.sweeps is not None
    ((title, times),) = spikes.units.items()
    return replace(vector_column(spikes.name, times), unit=spikes.time_unit), spikes.sweeps.of_spikes[title]


def _bins(part: Arrangement, clocks: Sequence[Column], query: SpikeQuery) -> tuple[Spikes, Floats, float]:
    """What is known of a matrix's times, the start of each of its bins, and their width."""
    count, times = part.matrix.shape[1], query.times
    if isinstance(times, str) or (times is None and clocks):
        likely = [find(clocks, times)] if times else [c for c in clocks if names_spikes(c.name)] or clocks
        starts, step = likely[0].values, float(np.ptp(likely[0].values)) / (count - 1)
        choice = Choice.among("times", likely[0].name, [column.name for column in clocks])
        spikes = replace(timed_by(likely[0], part), options={"times": likely[0].name}, choices=(choice,))
        spikes = spikes.noting(*clock_question("times", "times of the bins", likely))
    else:
        step = as_positive(times, "times, the width of a bin,") if times else 1.0
        spikes, starts = Spikes(), step * np.arange(count)
        if times is None and query.start is None:
            text = "The matrix has no time vector, so its bins are 1 unit wide and start at 0."
            spikes = spikes.noting(
                Note("trials", f"{text} If they are not, give their width and the start.", weight="caution")
            )
    if query.start is not None and not math.isfinite(query.start):
        raise InputError(f"The start of the matrix must be a finite time, not {query.start}.")
    return spikes, starts if query.start is None else starts - starts[0] + query.start, step

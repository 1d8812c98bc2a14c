"""The work on each unit, which an executor may share out, and its findings across units."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices, ascending, median
from kde_core.errors import InputError
from kde_core.evidence.comparison.omnibus import trial_p_value
from kde_core.evidence.response.course import Baseline, Change, Course, course_and_baseline
from kde_core.evidence.response.raster import LEAST_EVENTS, bin_trials
from kde_core.evidence.response.result import NO_BEFORE, NOT_COUNTED, RAGGED, RESPONSE_METHOD
from kde_core.notes import Note, NoteKind
from kde_core.observations.replicates import LEAST_TRIALS
from kde_core.observations.ties import distinct_starts, rounding_step, without_point_masses
from kde_core.recordings.discoveries import method_of_discoveries
from kde_core.recordings.population.activity import CELLS, UnitActivity, tally
from kde_core.recordings.population.changes import FirstChanges, condition_changes, pooled_change
from kde_core.recordings.population.evoked import CountingWindows, TrialRates, trial_rates
from kde_core.recordings.schedule import AlignedUnit, Schedule, UnitTrain
from kde_core.wording import count_of, listing

_SHOWS_ROUNDING = 1024  # Spikes. A step that leaves no ties among so many is far finer than any bin.
_FINEST_STEPS = 40 * CELLS  # In a window. With more, the bins hold equally many to within 2.5%.
_SHARPER = 4.0  # A width so many times a unit's own takes about half off its peak.
_HIDDEN = 1.5  # A response whose mean is so many times the curve's peak is not what the curve shows. Set by judgement.
_BY_CHANCE = 1e-6  # Of a run of empty trials, so that a thousand steady units seldom have one.


class Screened(NamedTuple):
    """What was found of one unit.

    Attributes:
        trials: The number in which it was recorded, by condition.
        lapse: Its longest run of empty trials, if that is far beyond chance; else 0.
        width: Its own best bandwidth, in windows; NaN if its rates may be flat.
        response: None if it was not tested, as NaN is for ``conditions_p_value``.
        changes: By condition, if it responds or its conditions differ.
    """

    activity: UnitActivity
    spikes: int
    trials: Indices
    lapse: int
    width: float
    response: Course | None
    conditions_p_value: float
    changes: FirstChanges
    rates: TrialRates


def screen(plan: Schedule, windows: CountingWindows, level: float | None, seed: int, train: UnitTrain) -> Screened:
    """Count a train, and test it unless there is no ``level``."""
    aligned, length, count = plan.align(train), plan.window[1] - plan.window[0], len(plan.conditions)
    step, condition = _rounding(aligned.times, length), plan.condition[aligned.kept]
    activity = tally(aligned, plan, CELLS, step / length)
    response, p_value, changes = None, math.nan, FirstChanges.none(count)
    if level and aligned.kept.size:
        p_value = _conditions_p_value(aligned, plan)
        with suppress(InputError):
            response, baseline = _response(aligned, plan, step, level, seed)
            if count == 1:
                changes = pooled_change(response)
            elif response.stretches or p_value <= 1 - level:
                changes = condition_changes(response, baseline, condition, count, level)
    return Screened(
        activity=activity,
        spikes=aligned.times.size,
        trials=np.bincount(condition, minlength=count),
        lapse=_lapse(aligned, plan),
        width=activity.own_width(),
        response=response,
        conditions_p_value=p_value,
        changes=changes,
        rates=trial_rates(aligned, plan, windows),
    )


def _lapse(aligned: AlignedUnit, plan: Schedule) -> int:
    """Chance goes by the share of the other trials that are empty. A run of under a tenth of all does little harm."""
    count, filled = aligned.kept.size, np.flatnonzero(np.bincount(aligned.trial))
    run = int(np.diff(filled, prepend=-1, append=count).max()) - 1
    empty = (count - run - filled.size + 1) / (count - run + 2)
    independent = run * (plan.block[-1] + 1.0) / plan.block.size
    unlikely = filled.size and count * empty**independent < _BY_CHANCE
    return run if unlikely and run >= max(LEAST_TRIALS, count / 10) else 0


def _rounding(times: Floats, length: float) -> float:
    """The step to which times in a window of this length were rounded; 0 if it is too fine to matter."""
    values = ascending(times[:_SHOWS_ROUNDING])
    if values.size < 2 or (starts := distinct_starts(values)) is None:
        return 0.0
    if starts.size < 2 or np.diff(values[starts]).min() < length / _FINEST_STEPS:
        return 0.0
    return rounding_step(values[starts], without_point_masses(np.diff(starts, append=values.size).astype(np.float64)))


def _response(aligned: AlignedUnit, plan: Schedule, step: float, level: float, seed: int) -> tuple[Course, Baseline]:
    window = float(aligned.recorded.min()), float(aligned.recorded.max())
    if window[1] <= 0:
        raise InputError("The unit was not recorded after any onset.")
    blocks = plan.block[aligned.kept]
    rows = (np.diff(blocks, prepend=blocks[0]) > 0).cumsum()
    recorded = aligned.recorded if aligned.partial else None
    rng = np.random.default_rng(seed)
    return course_and_baseline(bin_trials(aligned.times, aligned.trial, rows, recorded, window, 0.0, step, rng), level)


def _conditions_p_value(aligned: AlignedUnit, plan: Schedule) -> float:
    """Trials can only be exchanged over a stretch that all cover: the one from the median start to the median end."""
    times, trial, condition = aligned.times, aligned.trial, plan.condition[aligned.kept]
    block = plan.block[aligned.kept]
    if aligned.partial and len(plan.conditions) > 1:
        start, end = map(median, aligned.recorded.T)
        whole = (aligned.recorded[:, 0] <= start) & (aligned.recorded[:, 1] >= end)
        used = whole[trial] & (times >= start) & (times <= end)
        times, trial, condition = times[used], (whole.cumsum() - 1)[trial[used]], condition[whole]
        block = block[whole]
    return trial_p_value(times, trial, condition, block if plan.overlaps else None) if times.size else math.nan


def method_of_tests(conditions: int, level: float) -> str:
    """Sentences for a methods paragraph."""
    differ = (
        " Differences among conditions were tested against permutations of the trials' labels. In a unit that "
        "responded or told the conditions apart, each condition's first change was sought against its own baseline."
    )
    return f"{RESPONSE_METHOD}{differ if conditions > 1 else ''} {method_of_discoveries(level)}"


def exposure_notes(screened: Sequence[Screened], trials: int) -> list[Note]:
    """A note unless every unit was recorded throughout all of the trials."""
    fewest = min(int(own.trials.sum()) for own in screened)
    if fewest == trials and all(own.activity.exposure.shape[-1] == 1 for own in screened):
        return []
    text = "Each unit counts only while it was recorded"
    text += f", which leaves as few as {fewest:,} of {count_of(trials, 'trial')}." if fewest < trials else "."
    return [Note("exposure", text, paper=text)]


def lapse_notes(screened: Sequence[Screened], names: Sequence[object]) -> list[Note]:
    """A caution on units that may have been lost for a while, or not yet found."""
    lapses = {str(name): own.lapse for name, own in zip(names, screened, strict=True) if own.lapse}
    who = f"Units {listing(list(lapses))} have" if len(lapses) > 1 else f"Unit {listing(list(lapses))} has"
    text = (
        f"{who} no spike in {'up to ' * (len(set(lapses.values())) > 1)}{max(lapses.values(), default=0):,} trials "
        "in a row, far beyond chance. These count as silence, so the rates are too low if they were not recorded. "
        "If so, leave out those units or trials, or state when each unit was observed."
    )
    return [Note("drift", text, weight="caution")] if lapses else []


def sharpness_notes(screened: Sequence[Screened], names: Sequence[object], shared: float) -> list[Note]:
    """A note on the units whose peaks a ``shared`` width, in windows, flattens."""
    sharp = [str(name) for name, own in zip(names, screened, strict=True) if _SHARPER * own.width < shared]
    who = f"Units {listing(sharp)} respond" if sharp[1:] else f"Unit {listing(sharp)} responds"
    text = f"{who} far more sharply than the shared bandwidth can show, which lowers the peak."
    return [Note("bandwidth", text, action="Give each unit its own", remedy={"separate": True})] if sharp else []


def blur_notes(stretches: Mapping[object, Sequence[Change]], peaks: Floats) -> list[Note]:
    """A note on the units whose curve peaks well under the mean rate of a brief response that the test found."""
    hidden = {
        str(name): own.end - own.start
        for (name, found), peak in zip(stretches.items(), peaks.tolist(), strict=True)
        for own in found
        if own.sign > 0 and own.rate > _HIDDEN * peak
    }
    if not hidden:
        return []
    whose = f"unit{'s' * (len(hidden) > 1)} {listing(list(hidden))}"
    text = f"This bandwidth blurs a brief response of {whose}, so the peak in the table is too low."
    width = float(f"{median(np.array(list(hidden.values()))) / 4:.1g}")
    return [Note("bandwidth", text, action=f"Use a bandwidth of {width:g}", remedy={"bandwidth": width})]


def design_notes(plan: Schedule) -> list[Note]:
    """A caution if the test of conditions cannot tell them from the passing of time."""
    text = "The conditions are not interleaved in time, so a slow drift of a unit's rate also counts as a difference."
    return [] if plan.interleaved else [Note("drift", text, weight="caution", paper=text)]


def response_notes(responses: list[Course | None]) -> list[Note]:
    """What was decided in testing the units."""
    tested = [own for own in responses if own]
    untested, unsteady = len(responses) - len(tested), sum(not own.steady for own in tested)
    needs = f"{LEAST_TRIALS} independent trials and {LEAST_EVENTS} spikes"
    notes: tuple[tuple[object, NoteKind, str], ...] = (
        (untested, "untested", f"No response was tested in {count_of(untested, 'unit')}: that takes {needs}."),
        (not all(own.has_before for own in tested), "response", NO_BEFORE),
        (unsteady, "response", f"The rate of {count_of(unsteady, 'unit')} changes before the onset. {NOT_COUNTED}"),
        (any(own.ragged for own in tested), "exposure", RAGGED),
    )
    return [Note(kind, text, paper=text) for applies, kind, text in notes if applies]

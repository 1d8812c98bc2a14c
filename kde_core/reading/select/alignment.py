"""Trials put on the clock of their onsets, each with the stretch in which it was recorded."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kde_core.arrays import Floats, Indices, distinct_values
from kde_core.errors import InputError
from kde_core.groups import name_of
from kde_core.notes import Note, left_out
from kde_core.observations.trials import cut_trials
from kde_core.reading.limits import check_trials
from kde_core.reading.select.events import ALWAYS, Conditions, Events, Span, Trial
from kde_core.wording import count_of

FEWEST_EVENTS = 10
LONG_SILENCE = 2  # Times the longest pause within the recording.
MISSED_EVENTS = 5  # At the mean rate, so many fail to come less than once in a hundred times.


def at_onsets(events: Events, onsets: Floats, groups: dict[str, Indices]) -> None:
    """Give the trials their onsets: one each if there are as many of both, else all. `groups` part the onsets."""
    conditions, trials, count = events.conditions, events.trials, len(onsets)
    several = len(trials) > len(conditions)
    places: dict[str, list[int]] = {}
    if several and all(len(own) == count for own in conditions.values()):
        places = {name: list(range(count)) for name in conditions}
    elif several and len(trials) == count:
        ranks = iter(np.argsort(np.argsort([trial.place for trial in trials], kind="stable")).tolist())
        places = {name: [next(ranks) for _ in own] for name, own in conditions.items()}
    if places:
        events.notes.append(Note("trials", "There are as many onsets as trials, so each trial was given its own."))
    elif several and count > 1:
        text = f"Each of the {len(trials):,} trials was cut at all {count:,} onsets. For one each, give as many."
        events.notes.append(Note("trials", text, weight="caution"))
    events.conditions = {}
    for name, own in conditions.items():
        for label, rows in groups.items():
            key = name if not label else label if len(conditions) == 1 else name_of((name, label))
            if places:
                inside, pairs = set(rows.tolist()), zip(own, places[name], strict=True)
                events.conditions[key] = [each._replace(onsets=onsets[[at]]) for each, at in pairs if at in inside]
            else:
                events.conditions[key] = [each._replace(onsets=onsets[rows]) for each in own]


def limit(events: Events, recording: Sequence[float | None]) -> None:
    """Keep the trials to the stretch in which the user says that events were recorded."""
    start, end = (open_end if given is None else given for given, open_end in zip(recording, ALWAYS, strict=True))
    if not start < end:
        raise InputError("The recording must start before it ends.")
    before = len(events.pooled)
    events.conditions = {
        name: [
            _within(trial, (start, end))._replace(times=trial.times[(trial.times >= start) & (trial.times <= end)])
            for trial in trials
        ]
        for name, trials in events.conditions.items()
    }
    if lost := before - len(events.pooled):
        what = f"{count_of(lost, 'event')} outside the recording"
        events.notes.append(left_out("left-out", what))


def _within(trial: Trial, stretch: Span) -> Trial:
    return trial._replace(recorded=(max(trial.recorded[0], stretch[0]), min(trial.recorded[1], stretch[1])))


def align(events: Events, window: Span | None, *, infer: bool) -> None:
    """Count each trial's times from its onset; a trial with several is cut around each.

    With `infer`, trials also end where the events show that the recording did.
    """
    own = [trial.onsets for trial in events.trials if trial.onsets is not None]
    check_trials(sum(map(len, own)))
    onsets, cut = np.concatenate([np.empty(0), *own]), any(len(each) > 1 for each in own)
    if not len(onsets):
        raise InputError("No trial has an onset. Choose another column of onsets.")
    if window is None and cut and len(gaps := np.diff(distinct_values(onsets))):
        gap = float(f"{gaps.min():.2g}")
        window = (-0.25 * gap, 0.75 * gap)
        text = f"The window, {window[0]:g} to {window[1]:g}, spans the shortest gap between onsets."
        events.notes.append(Note("window", text))
    known = any(trial.recorded != ALWAYS for trial in events.trials)
    stretch = (
        _recording(np.sort(events.pooled), onsets, window, events.notes) if infer and window and not known else ALWAYS
    )
    if lost := sum(
        trial.onsets is not None and not len(trial.onsets) and len(trial.times) > 0 for trial in events.trials
    ):
        what = f"{count_of(lost, 'trial')} without an onset"
        events.notes.append(left_out("left-out", what, "caution"))
    aligned: Conditions = {
        name: [piece for trial in trials for piece in _pieces(_within(trial, stretch), window if cut else None)]
        for name, trials in events.conditions.items()
    }
    events.conditions, events.span, events.origin = {name: own for name, own in aligned.items() if own}, window, ""
    done = f"The events were cut into trials at {count_of(len(distinct_values(onsets)), 'onset')}."
    done = done if cut else "The times of each trial were counted from its onset."
    events.notes.append(Note("onsets", done, paper=done))


def _pieces(trial: Trial, window: Span | None) -> Iterator[Trial]:
    if trial.onsets is None or not (len(trial.onsets) or len(trial.times)):
        yield Trial(trial.times, trial.place)
    elif len(trial.onsets):
        starts = trial.onsets.tolist()
        cut = cut_trials(trial.times, onsets=starts, window=window) if window else [trial.times - at for at in starts]
        for times, onset in zip(cut, starts, strict=True):
            yield Trial(times, trial.place, recorded=(trial.recorded[0] - onset, trial.recorded[1] - onset))


def _recording(times: Floats, onsets: Floats, window: Span, notes: list[Note]) -> Span:
    """The stretch of the clock that was recorded, as far as the windows reach past it and some trial is still whole.

    A clock without negative times starts at 0. The end shows only as a silence much longer than any before it.
    """
    first, last = float(onsets.min()), float(onsets.max())
    start, end = ALWAYS
    if len(times) and min(times[0], first) >= 0 and first + window[0] < 0 <= last + window[0]:
        start = 0.0
    if len(times) >= FEWEST_EVENTS and times[-1] > times[0]:
        gaps, span = np.diff(times), float(times[-1] - times[0])
        pause = max(float(gaps.max()), times[0] - first)
        proof = times[-1] + max(LONG_SILENCE * pause, MISSED_EVENTS * span / len(gaps))
        stop = float(times[-1] + (gaps / span) @ gaps / 2)  # The mean time from the last event to a random moment.
        if last > proof:
            late = count_of(np.count_nonzero(distinct_values(onsets) > stop), "onset")
            text = f"The events stop at {times[-1]:.8g}, and the silence around the last {late} was counted."
            action, remedy = "End the recording there", {"recording": [None, float(f"{stop:.10g}")]}
            notes.append(Note("recording", text, weight="caution", action=action, remedy=remedy))
        elif last + window[1] > proof and first + window[1] <= stop:
            end = stop
    ends = [f"{verb} at {time:.8g}" for verb, time in (("start", start), ("end", end)) if math.isfinite(time)]
    if ends:
        text = f"The recording was taken to {' and '.join(ends)}."
        action, remedy = "Count whole windows", {"recording": [None, None]}
        notes.append(Note("recording", text, weight="caution", action=action, remedy=remedy, paper=text))
    return start, end


def recorded_window(events: Events, window: Span) -> Span:
    """The window without what no trial recorded. Trials that lie wholly outside it are left out."""
    trials = events.trials
    start, end = max(window[0], min(t.recorded[0] for t in trials)), min(window[1], max(t.recorded[1] for t in trials))
    inside = {
        name: [trial for trial in own if max(trial.recorded[0], start) < min(trial.recorded[1], end)]
        for name, own in events.conditions.items()
    }
    events.conditions = {name: own for name, own in inside.items() if own}
    if not events.conditions:
        raise InputError(f"No trial was recorded between {window[0]:.12g} and {window[1]:.12g}. Choose another window.")
    if (start, end) != tuple(window):
        text = f"The window was narrowed to the time that was recorded, {start:.12g} to {end:.12g}."
        events.notes.append(Note("window", text, weight="caution"))
    if lost := len(trials) - len(events.trials):
        what = f"{count_of(lost, 'trial')} recorded wholly outside the window"
        events.notes.append(left_out("left-out", what, "caution"))
    return start, end


def partly_recorded(events: Events, window: Span) -> dict[str, list[Span]] | None:
    """Each trial's stretch of the window, unless all trials cover it."""
    stretches = {name: [_within(trial, window).recorded for trial in own] for name, own in events.conditions.items()}
    slack = 1e-9 * (window[1] - window[0])
    short = (end - start < window[1] - window[0] - slack for own in stretches.values() for start, end in own)
    return stretches if any(short) else None

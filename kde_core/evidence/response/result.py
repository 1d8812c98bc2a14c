"""The response of a rate, as users get it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.checks import as_fraction, as_generator, as_number
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.estimate import Fit
from kde_core.evidence.response.course import Course, course
from kde_core.evidence.response.raster import LEAST_EVENTS, bin_trials
from kde_core.notes import Note
from kde_core.numerics.grids import sum_by
from kde_core.numerics.sample import run_starts
from kde_core.objects.frames import frame_of_rows

if TYPE_CHECKING:
    from pandas import DataFrame

Interval = tuple[float, float]

RESPONSE_METHOD = (
    "A response was tested against the null hypothesis that each trial could be shifted circularly within the window, "
    "which preserves bursts and differences in gain. Tests of the count in stretches of many widths after the onset, "
    "of rhythms, and of any shape shared by the trials were combined by the weighted harmonic mean of their p-values "
    "(for a bursting cell, also with each burst counted once). "
    "The pooled trials were divided into segments of constant rate, allowing for the dispersion across trials. "
    "The latency was the start of a step or linear ramp fitted to the event times up to the end of the first segment "
    "that differed from baseline, and its interval came from the profile likelihood over the ramp's length."
)
"""Sentences for a methods paragraph. A result's notes add theirs."""

_MOST_COPIES = 4
NO_BEFORE = (
    "The window has next to no time before the onset, so the baseline is the lower of the rates at its start and its "
    "end, or without a response its mean rate."
)
NOT_COUNTED = "That is not counted as a response, and the baseline follows that change up to any new one."
_UNSTEADY = f"The rate changes before the onset. {NOT_COUNTED}"
RAGGED = (
    "The trials seem to end at different times, so for the response each counts only up to its last event. "
    "The rate drawn is too low where trials are over, unless their ends are given."
)
_DIFFUSE = "No single stretch differs from the baseline on its own. The strongest is given, so the latency is rough."


@dataclass(frozen=True, repr=False)
class Response(Shown):
    """Whether the rate after an onset departs from its baseline, and when. Times are on the curve's axis.

    Attributes:
        p_value: The chance of evidence this strong from a cell that ignores the onset.
        latency: The time from the onset to the start of the first interval. It is None without a response, and also
            if ``latency_interval`` is too wide to name a time.
        peak_time: Where the curve is highest after the onset, or lowest if the response is suppression alone.
        peak_rate: The curve's height there.
        baseline: The mean rate before the onset, unless a note says otherwise.
        above: (start, end) of each stretch above the baseline; ``below`` is the same for those below it.
        sign: 1 if the first change is a rise and -1 if it is a fall; None without a response.
        latency_interval: The limits of the latency at ``level``; None without a response.
        interval_rates: The mean rate in each of ``intervals``.
    """

    p_value: float
    latency: float | None
    peak_time: float
    peak_rate: float
    baseline: float
    above: tuple[Interval, ...]
    below: tuple[Interval, ...]
    level: float
    onset: float
    notes: tuple[Note, ...]
    sign: int | None
    latency_interval: Interval | None
    interval_rates: tuple[float, ...]

    @property
    def responds(self) -> bool:
        """Whether the response is significant, with or without a latency."""
        return self.sign is not None

    @property
    def intervals(self) -> tuple[Interval, ...]:
        """All stretches that differ from the baseline, in order; at least one if the response is significant."""
        return tuple(sorted(self.above + self.below))

    def to_frame(self) -> "DataFrame":
        """The response as one row of a pandas data frame.

        >>> import kde_core as kc
        >>> trials = np.random.default_rng(0).uniform(-1, 1, (10, 20))
        >>> list(kc.rate(trials, window=(-1, 1)).response().to_frame())[:3]
        ['p_value', 'latency', 'peak_time']
        """
        row = {name: value for name, value in vars(self).items() if name != "notes"}
        return frame_of_rows(list(row), [list(row.values())])

    def __repr__(self) -> str:
        found = "none shown"
        if self.latency_interval:
            latency = "no clear latency" if self.latency is None else f"latency={self.latency:.3g}"
            found = f"sign={self.sign:+d}, {latency} ({self.latency_interval[0]:.3g} to {self.latency_interval[1]:.3g})"
        rates = f"baseline={self.baseline:.3g}, peak={self.peak_rate:.3g} at {self.peak_time:.4g}"
        return self._with_notes(f"Response(p={self.p_value:.2g}, {found}, {rates})")


def respond(fit: Fit, onset: float = 0, level: float = 0.95, rng: Any = 0) -> Response:
    """Test a rate for a response. Only the peak depends on the bandwidth. ``rng`` serves rounded or partial trials.

    >>> import kde_core as kc
    >>> rng = np.random.default_rng(1)
    >>> trials = [np.append(rng.uniform(-0.5, 1, 6), rng.uniform(0.05, 0.15, 4)) for _ in range(40)]
    >>> response = respond(kc.rate(trials, window=(-0.5, 1)).fit)
    >>> response.p_value < 1e-6, round(response.latency, 2), np.round(response.above, 2).tolist()
    (True, 0.05, [[0.05, 0.15]])
    """
    onset, level, generator = as_number(onset, "onset"), as_fraction(level, "level"), as_generator(rng)
    data, window = fit.dataset.observations, (fit.dataset.boundary.low, fit.dataset.boundary.high)
    if fit.dataset.trials is None:
        raise InputError("A response needs events in trials, and this curve is a density. Estimate a rate instead.")
    if not window[0] <= onset < window[1]:
        raise InputError(
            f"The onset, {onset:g}, must lie in the window, from {window[0]:g} to before {window[1]:g}. "
            "Give the time of the stimulus on the trials' axis."
        )
    if data is None or data.trials is None:
        raise InputError(f"Testing a response needs at least {LEAST_EVENTS} events in the window, not 0.")
    index = data.trials
    shares = (data.values - window[0]) / (window[1] - window[0])
    trial = np.empty(index.count, np.intp)
    trial[index.of_trial] = np.arange(index.given)
    order = (shares + 2.0 * index.of_event).argsort()
    times, of_event, step = data.values[order], index.of_event[order], data.ties.step
    rows = _originals(shares, index.of_event, index.count)[index.of_trial] if index.blocks is None else index.blocks
    binned = bin_trials(times, trial[of_event], rows, index.recorded, window, onset, step, generator)
    found = course(binned, level)
    above, below = (
        tuple((max(own.start, onset), min(own.end, window[1])) for own in found.stretches if own.sign == side)
        for side in (1, -1)
    )
    x = np.append(onset, fit.estimate.x[fit.estimate.x > onset])
    y = fit.estimate.evaluate(x) * fit.scale
    place = peak_place(y, found)
    latency, latency_interval = found.latencies(onset)
    return Response(
        p_value=found.p_value,
        latency=latency,
        peak_time=float(x[place]),
        peak_rate=float(y[place]),
        baseline=found.baseline,
        above=above,
        below=below,
        level=level,
        onset=onset,
        notes=_notes(found),
        sign=found.stretches[0].sign if found.stretches else None,
        latency_interval=latency_interval,
        interval_rates=tuple(own.rate for own in found.stretches),
    )


def peak_place(rates: Floats, found: Course | None) -> int:
    """Where rates after the onset are highest, or lowest if the response is suppression alone."""
    suppressed = found and found.stretches and all(own.sign < 0 for own in found.stretches)
    return int(rates.argmin() if suppressed else rates.argmax())


def _originals(shares: Floats, trial: Indices, count: int) -> Indices:
    """A number from 0 up for each trial, which its copies share even if it has only an event or two.

    A few trials that are alike by chance lose little by counting as one. Many that are alike show locking.
    """
    marks = sum_by(trial, np.sqrt(shares + 0.1), count)
    order = marks.argsort(kind="stable")
    firsts = run_starts(np.diff(marks[order]) > 0)
    sizes = np.diff(firsts, append=count)
    copied = ((sizes <= _MOST_COPIES) & (marks[order[firsts]] > 0)).repeat(sizes)
    original = np.arange(count)
    original[order[copied]] = order[firsts].repeat(sizes)[copied]
    numbers: Indices = (original == np.arange(count)).cumsum()[original] - 1
    return numbers


def _notes(found: Course) -> tuple[Note, ...]:
    notes = (
        (not found.has_before, Note("response", NO_BEFORE, paper=NO_BEFORE)),
        (not found.steady, Note("response", _UNSTEADY, weight="caution", paper=_UNSTEADY)),
        (found.ragged, Note("exposure", RAGGED, weight="caution", paper=RAGGED)),
        (not found.distinct, Note("response", _DIFFUSE)),
    )
    return tuple(note for applies, note in notes if applies)

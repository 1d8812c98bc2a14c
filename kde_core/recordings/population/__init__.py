"""The responses of many units to the same onsets."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, Indices
from kde_core.checks import as_choice, as_fraction, as_generator, as_positive
from kde_core.curves.groups import Groups
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.methods import METHODS
from kde_core.evidence.response.course import Change
from kde_core.groups import rows_by_level
from kde_core.notes import Note, on_paper
from kde_core.recordings.batches import Progress, Workers
from kde_core.recordings.joining import SESSION, as_one_recording
from kde_core.recordings.population.activity import CELLS, FOR_FLAT
from kde_core.recordings.population.conditions import ConditionTuning
from kde_core.recordings.population.evoked import CountingWindows, EvokedRates, trial_rates
from kde_core.recordings.population.overview import Ordering, PopulationMean, mean_across_units, sorting_times
from kde_core.recordings.population.screening import (
    Screened,
    blur_notes,
    design_notes,
    exposure_notes,
    lapse_notes,
    method_of_tests,
    response_notes,
    screen,
    sharpness_notes,
)
from kde_core.recordings.population.selectivity import angles_of, method_of_selectivity, preference_columns
from kde_core.recordings.population.smoothing import (
    EVERY,
    MOST_VALUES,
    POOLED,
    SHOWN,
    SORTING,
    Smoothing,
    selector_of,
    smoothed,
    unit_curves,
)
from kde_core.recordings.population.tables import Columns, condition_columns, finding_columns
from kde_core.recordings.population.unit_groups import UnitGroups, labels_of_units, unit_groups
from kde_core.recordings.schedule import UnitTrain
from kde_core.recordings.session import SpikeSession, session
from kde_core.references import KERNEL_2010, SOFTWARE
from kde_core.wording import count_of, listing, number

if TYPE_CHECKING:
    from concurrent.futures import Executor

ORDERS = ("latency", "peak", "depth", "unit")


@dataclass(frozen=True, eq=False, repr=False)
class Population(Frozen, Shown):
    """A rate for each unit and condition, and a table of tests. ``population[unit]`` gives one unit's curves.

    Attributes:
        level: One less the false discovery rate at which units count as responsive.
        tested: Whether the tests were run.
        period: One turn, if the conditions are angles.
    """

    level: float
    tested: bool
    period: float | None
    _session: SpikeSession
    _screened: tuple[Screened, ...]
    _smoothing: Smoothing
    _evoked: EvokedRates
    _has_given_baseline: bool

    @property
    def units(self) -> tuple[Any, ...]:
        """The names of the units, in the order of the rows."""
        return tuple(self._session.trains)

    @property
    def conditions(self) -> tuple[str, ...]:
        """Their names: numbers in rising order, then words as they first appear; "all" if none were given."""
        return self._session.schedule.conditions

    @property
    def window(self) -> tuple[float, float]:
        """(start, end) in seconds from the onset."""
        return self._session.schedule.window

    @property
    def baseline(self) -> tuple[float, float] | None:
        """The baseline window; None if there is none."""
        return self._evoked.windows.baseline

    @property
    def evoked(self) -> tuple[float, float]:
        """The response window."""
        return self._evoked.windows.evoked

    @property
    def selector(self) -> str:
        """How the rates were smoothed: "auto" or "each" if the bandwidths were optimised, "blend", or "typed"."""
        return self._smoothing.selector

    @property
    def bandwidths(self) -> Floats:
        """Each unit's kernel standard deviation in seconds; for the blend, the median one that it amounts to."""
        return self._smoothing.bandwidths

    @property
    def bandwidth(self) -> float | None:
        """The bandwidth that all units share; None if each has its own."""
        return None if self.selector in ("each", "blend") else float(self.bandwidths[0])

    @property
    def _is_shared(self) -> bool:
        """Whether one bandwidth was chosen for several units. A lone unit has its own, as in ``kc.rates``."""
        return self.selector == "auto" and len(self) > 1

    @cached_property
    def x(self) -> Floats:
        """Evenly spaced times from one end of the window to the other."""
        return _locked(np.linspace(*self.window, self._smoothing.cells + 1))

    @cached_property
    def rates(self) -> Floats:
        """Spikes a second, of shape (units, conditions, x); NaN where a unit was not recorded."""
        return _locked(self._smoothing.rates(EVERY))

    @cached_property
    def pooled_rates(self) -> Floats:
        """The same with the trials of all conditions together, of shape (units, x)."""
        return _locked(self._smoothing.rates(POOLED)[:, 0]) if self.conditions[1:] else self.rates[:, 0]

    @cached_property
    def z_scores(self) -> Floats:
        """The rates less each baseline, over their Poisson standard error at baseline in an average condition."""
        return _locked(self._standardised(self.rates, 1))

    @cached_property
    def trials(self) -> Indices:
        """The number of trials in which each unit was recorded, of shape (units, conditions)."""
        return _locked(np.array([own.trials for own in self._screened]))

    @property
    def responsive(self) -> NDArray[np.bool_]:
        """Whether each unit responds, with the false discovery rate held to 1 - ``level``."""
        return np.asarray(self.table["q_value"] <= 1 - self.level)

    @property
    def table(self) -> Mapping[str, NDArray[Any]]:
        """Columns with a row for each unit; ``pandas.DataFrame(dict(table))`` takes them.

        The response's columns pool the conditions, and mean what they do in ``Response``. ``q_value`` is ``p_value``
        adjusted across units, and ``sign``, ``latency`` and its limits ``latency_low`` and ``latency_high`` are NaN
        unless the unit is ``responsive``; so is a ``latency`` whose limits are wide. With several conditions,
        ``conditions_p_value`` and ``conditions_q_value`` test whether they differ. NaN is a test that cannot be made.
        The peak is that of ``pooled_rates``. ``evoked_rate`` has the standard error ``evoked_error``. ``preferred`` is
        the condition in which it is highest; ``preferred_rate`` and ``selectivity`` are free of that choice's bias.
        """
        return MappingProxyType(self._columns)

    @property
    def by_condition(self) -> Mapping[str, NDArray[Any]]:
        """Columns with a row for each unit and each condition in which it was recorded.

        ``baseline`` and ``response_rate`` are the mean rates in the two windows over so many ``trials``, and
        ``evoked_rate`` is their difference. ``sign`` and the latency are those of the condition's first change, in a
        unit that responds or whose conditions differ. The peak is that of ``rates``.
        """
        return MappingProxyType(self._condition_columns)

    @cached_property
    def _columns(self) -> Columns:
        after, pooled = self._after, self._evoked.pooled
        columns = {
            "unit": np.fromiter(self.units, object, len(self)),
            "spikes": np.array([own.spikes for own in self._screened]),
            "trials": self.trials.sum(axis=1),
            "baseline": self._baselines,
            **finding_columns(self._screened, self.x[after], self.pooled_rates[:, after], self.level),
            "evoked_rate": pooled.evoked[:, 0],
            "evoked_error": pooled.error[:, 0],
            **preference_columns(self._evoked, self.period),
        }
        if self._session.depths is not None:
            columns["depth"] = self._session.depths
        return {name: _locked(column) for name, column in columns.items()}

    @cached_property
    def _condition_columns(self) -> Columns:
        x, rates = self.x[self._after], self.rates[..., self._after]
        columns = condition_columns(self.table, self._screened, self._evoked, x, rates, self.level)
        return {name: _locked(column) for name, column in columns.items()}

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Everything that was decided for you."""
        plan, screened = self._session.schedule, self._screened
        notes = [*self._session.notes, *exposure_notes(screened, plan.onsets.size)]
        # Where conditions come in runs, a run of silence may well be that of a condition.
        notes += lapse_notes(screened, self.units) if plan.interleaved else []
        notes += self._evoked.notes(int(self.trials.sum()))
        if self._is_shared and self._all_flat:
            text = f"No rate changes enough to choose a bandwidth from, so it is {FOR_FLAT:.0%} of the window."
            notes.append(Note("flat", text, paper=text))
        elif self._is_shared:
            notes += sharpness_notes(screened, self.units, self.bandwidths[0] / self._smoothing.length)
        if self.tested and all(note.kind != "bandwidth" for note in notes):
            stretches = {unit: self.stretches_of(unit) for unit in compress(self.units, self.responsive)}
            notes += blur_notes(stretches, np.fmax.reduce(self.pooled_rates[self.responsive], axis=1))
        if self.tested:
            notes += [*design_notes(plan), *response_notes([own.response for own in screened])]
        return tuple(notes)

    @property
    def _all_flat(self) -> bool:
        return all(math.isnan(own.width) for own in self._screened)

    @property
    def methods(self) -> str:
        """How the rates were estimated and tested, in sentences for a paper."""
        least = f"the least estimated mean integrated squared error ({KERNEL_2010.cited})"
        width = f"Its standard deviation, {number(self.bandwidth or 0)} s,"
        blend = self.selector == "blend"
        estimator = METHODS["blend"].estimator if blend else "a Gaussian kernel reflected at the window's edges"
        sentences = [
            f"The firing rates of {count_of(len(self), 'unit')} from {number(self.window[0])} to "
            f"{number(self.window[1])} s around {count_of(self._session.schedule.onsets.size, 'onset')} were estimated "
            f"with {SOFTWARE}, using {estimator.rstrip(',')}."
        ]
        if self.selector == "typed":
            sentences.append(f"{width} was set by hand.")
        elif blend:
            sentences.append("It was fitted to each unit and condition on its own.")
        elif not self._is_shared:
            sentences.append(f"Each unit's bandwidth was the geometric mean over conditions of those with {least}.")
        elif not self._all_flat:
            sentences.append(
                f"{width} was the median, over the units whose rate was evidently not flat, of the bandwidth with "
                f"{least}, cross-validated between two halves of the trials."
            )
        sentences += ["Peaks were read from these rates.", self._evoked.windows.method]
        sentences += [method_of_selectivity(self.period)] if self.conditions[1:] else []
        sentences += [method_of_tests(len(self.conditions), self.level)] if self.tested else []
        return " ".join([*sentences, *on_paper(self.notes)])

    def with_bandwidth(self, bandwidth: float | str) -> "Population":
        """The same tests with the rates smoothed anew: by a number of seconds, "auto", "each" or "blend".

        >>> result = population({"a": np.arange(0, 9, 0.5)}, onsets=[2, 5], window=(0, 0.6))
        >>> result.with_bandwidth(0.05).bandwidth
        0.05
        """
        return replace(self, _smoothing=smoothed(self._session, self._screened, bandwidth, Workers()))

    def with_windows(self, baseline: Any = None, evoked: Any = None) -> "Population":
        """The same rates and tests, with evoked rates counted in other windows. None is the default one.

        >>> result = population({"a": np.arange(0, 9, 0.5)}, onsets=[2, 5], window=(-1, 1))
        >>> result.with_windows(evoked=(0, 0.1)).table["evoked_rate"].tolist()
        [8.0]
        """
        plan, windows = self._session.schedule, CountingWindows.within(self.window, baseline, evoked)
        counted = self._evoked
        if windows != counted.windows:
            rates = [trial_rates(plan.align(train), plan, windows) for train in self._session.trains.values()]
            counted = EvokedRates.of(plan, windows, rates)
        other = replace(self, _evoked=counted, _has_given_baseline=baseline is not None)
        vars(other).update({name: vars(self)[name] for name in ("rates", "pooled_rates") if name in vars(self)})
        return other

    def compare_units(self, groups: Any, sessions: Any = None) -> UnitGroups:
        """Describe groups of units, such as brain areas, and test whether their mean evoked rates differ.

        ``groups`` and ``sessions`` have a label for each unit, by name or in their order. The sessions are by default
        those of the recording. If each group has several, they are the unit of evidence.

        >>> spikes = {name: np.arange(0, 9, 0.5) + lag for name, lag in zip("abcd", (0, 0.1, 0.2, 0.3))}
        >>> result = population(spikes, onsets=[2, 5], window=(-1, 1))
        >>> result.compare_units(["V1", "V1", "V2", "V2"]).pairs[0].shift
        0.0
        """
        labels = labels_of_units(groups, self.units, "groups")
        sessions = self._session.properties.get(SESSION, {}) if sessions is None else sessions
        return unit_groups(
            self._evoked, self.table, labels, labels_of_units(sessions, self.units, "sessions"), self.level
        )

    def mean(self, z_scores: bool = False, level: float | None = None) -> PopulationMean:
        """The mean over units of the rates or z-scores, with Student's pointwise band across units.

        >>> spikes = {"a": np.arange(0, 9, 0.25), "b": np.arange(0, 9, 0.5)}
        >>> result = population(spikes, onsets=[2, 5], window=(0, 0.6))
        >>> result.mean().y.shape
        (1, 513)
        """
        level = self.level if level is None else as_fraction(level, "level")
        return mean_across_units(self.x, self.z_scores if z_scores else self.rates, level)

    def ordered(self, by: str = "latency") -> Ordering:
        """The rows of a heat map, sorted by "latency", "peak", "depth" or "unit" (as given).

        Sorting noise by its own peaks draws a diagonal. So for "latency" and "peak", one half of the trials sets the
        order and the other half is shown: a sequence then appears only if it repeats.

        >>> spikes = {"a": np.arange(0, 9, 0.25), "b": np.arange(0, 9, 0.5)}
        >>> result = population(spikes, onsets=[2, 5], window=(0, 0.6))
        >>> result.ordered("unit").order.tolist()
        [0, 1]
        """
        if as_choice(by, ORDERS, "order") == "depth" and self._session.depths is None:
            raise InputError("The depths of these units are not known. Sort by latency, peak or unit.")
        if by in ("depth", "unit"):
            order = np.argsort(self.table["depth"], kind="stable") if by == "depth" else np.arange(len(self))
            caption = "Units are sorted by depth." if by == "depth" else "Units are in the order given."
            return Ordering(order, self.rates[order], self.z_scores[order], False, caption)
        if not self._session.schedule.half.any():
            raise InputError(f"Sorting by {by} needs at least two trials, to sort on one and show the other.")
        order = sorting_times(self.x, self._smoothing.rates(SORTING)[:, 0], self._after, by).argsort(kind="stable")
        shown = self._smoothing.rates(SHOWN)
        key = "the time of their peak" if by == "peak" else "the time at which they reach half of their response"
        caption = f"Units are sorted by {key} in one half of the trials, and the other half is shown."
        return Ordering(order, shown[order], self._standardised(shown, 0.5)[order], True, caption)

    def spikes_of(self, unit: Any) -> Floats:
        """All of a unit's spike times, on the recording's clock.

        >>> result = population({"a": np.arange(0, 9, 0.5)}, onsets=[2, 5], window=(0, 0.6))
        >>> result.spikes_of("a").size
        18
        """
        return _locked(self._train(unit).spikes)

    def trials_of(self, unit: Any) -> dict[str, list[Floats]]:
        """By condition, the spike times of each trial in which a unit was recorded, relative to the onset.

        >>> result = population({"a": np.arange(0, 9, 0.5)}, onsets=[2, 5], window=(0, 0.6))
        >>> result.trials_of("a")
        {'all': [array([0. , 0.5]), array([0. , 0.5])]}
        """
        aligned = self._session.schedule.align(self._train(unit))
        rows = aligned.by_trial()
        return {name: [rows[place] for place in own] for name, own in self._by_condition(aligned.kept).items()}

    def recorded_of(self, unit: Any) -> dict[str, Floats]:
        """By condition, the (start, end) for which each of those trials was recorded.

        >>> result = population({"a": np.arange(0, 9, 0.5)}, onsets=[2, 5], window=(0, 0.6))
        >>> result.recorded_of("a")["all"].tolist()
        [[0.0, 0.6], [0.0, 0.6]]
        """
        aligned = self._session.schedule.align(self._train(unit))
        return {name: aligned.recorded[own] for name, own in self._by_condition(aligned.kept).items()}

    def stretches_of(self, unit: Any) -> tuple[Change, ...]:
        """The ``start``, ``end``, ``sign`` and mean ``rate`` of each stretch in which a responsive unit responds.

        >>> result = population({"a": np.arange(0, 9, 0.5)}, onsets=[2, 5], window=(0, 0.6))
        >>> result.stretches_of("a")
        ()
        """
        row = self._row(unit)
        found = self._screened[row].response
        return found.stretches if found and self.responsive[row] else ()

    def evoked_of(self, unit: Any) -> ConditionTuning:
        """A unit's evoked rate against the conditions.

        >>> spikes = {"a": np.append(np.arange(0, 9, 0.5), 5.2)}
        >>> population(spikes, onsets=[2, 5], window=(-1, 1), conditions=[10, 20]).evoked_of("a")
        ConditionTuning(10: 0, 20: 1)
        """
        row, means = self._row(unit), self._evoked.by_condition
        rates, baseline = (means.evoked[row], means.error[row], means.response[row]), self._evoked.pooled.baseline[row]
        return ConditionTuning(self.conditions, self._session.schedule.factors, *rates, float(baseline[0]), self.period)

    def __getitem__(self, unit: Any) -> Groups:
        width = "blend" if self.selector == "blend" else float(self.bandwidths[self._row(unit)])
        return unit_curves(self._session.schedule, self._train(unit), bandwidth=width)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.units)

    def __len__(self) -> int:
        return len(self._screened)

    def __repr__(self) -> str:
        width = "each its own" if self.bandwidth is None else f"{self.bandwidth:.3g}"
        parts = [count_of(len(self), "unit"), count_of(len(self.conditions), "condition"), f"bandwidth={width}"]
        parts += [f"{np.count_nonzero(self.responsive):,} responsive"] if self.tested else []
        return self._with_notes(f"Population({', '.join(parts)})")

    def _row(self, unit: Any) -> int:
        if unit not in self.units:
            raise InputError(f"There is no unit {unit!r}. Choose from {listing([*map(repr, self.units)])}.")
        return self.units.index(unit)

    def _train(self, unit: Any) -> UnitTrain:
        return self._session.trains[self.units[self._row(unit)]]

    def _by_condition(self, kept: Indices) -> dict[str, Indices]:
        rows = rows_by_level(self._session.schedule.condition[kept], len(self.conditions))
        return dict(zip(self.conditions, rows, strict=True))

    @property
    def _after(self) -> slice:
        """The nodes from the onset on, or all if there are none."""
        return slice(int(self.x.searchsorted(0)) % self.x.size, None)

    @cached_property
    def _baselines(self) -> Floats:
        """The mean rates in a baseline window that was given; else those of the tests, or else before the onset."""
        if self._has_given_baseline:
            return self._evoked.pooled.baseline[:, 0]
        (start, end), before = self.window, -self.window[0] / (self.window[1] - self.window[0])
        return np.array(
            [
                own.response.baseline if own.response else own.activity.mean_rate(before) / (end - start)
                for own in self._screened
            ]
        )

    def _standardised(self, rates: Floats, share: float) -> Floats:
        """Z-scores of rates from a share of the trials. One more spike under the kernel keeps silent units finite."""
        reach = np.minimum(2 * math.sqrt(math.pi) * self.bandwidths, self.window[1] - self.window[0])
        seconds = np.maximum(share * self.trials.mean(axis=1), 1) * reach
        errors = np.sqrt(self._baselines * seconds + 1) / seconds
        return np.asarray((rates - self._baselines[:, None, None]) / errors[:, None, None])

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def _locked(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def population(
    units: Any,
    *,
    onsets: Any = None,
    window: tuple[float, float] | None = None,
    conditions: Any = None,
    period: float | None = None,
    baseline: tuple[float, float] | None = None,
    evoked: tuple[float, float] | None = None,
    bandwidth: float | str = "auto",
    observed: Any = None,
    tests: bool = True,
    level: float = 0.95,
    rng: Any = 0,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> Population:
    """Estimate every unit's rate around the onsets, and test which respond and which tell the conditions apart.

    Args:
        units: Spike times in seconds: a dictionary by name, a list, a ``Recording``, or a data frame, which is
            read as the same table in a file. Neo's and pynapple's objects keep their unit of time and their stretches.
            Several recordings, in a list or by name, are sessions that each have their own events.
        onsets: Times on the same clock; by default the recording's own. NaN is left out and counted in a note. For
            units that were not recorded together, a dictionary with the onsets of each.
        window: (start, end) in seconds from each onset; by default the recording's.
        conditions: A label for each onset, or several columns of them as a dictionary or a data frame. Beside onsets
            by unit, they are by unit too.
        period: One turn, if the conditions are angles: 360 for directions, and 180 for orientations.
        baseline, evoked: The two windows whose rates are subtracted; by default the time before the onset, and after.
        bandwidth: "auto" for one optimised bandwidth, so that rows are comparable; "each" for each unit's own;
            "blend" for the blend of each unit and condition; or a number of seconds. A lone unit gets its own
            bandwidth, which is that of ``kc.rates(..., shared=True)``.
        observed: The (start, end) of the stretches that were recorded, for all units or in a dictionary by unit.
            By default, from about the first spike of any unit to the last, without pauses in which all are silent.
        tests: False gives the rates alone, sooner.
        level: One less the false discovery rate.
        rng: The seed that spreads rounded times and fills in partly recorded trials for the tests.
        executor: Any ``concurrent.futures`` executor, to share out the units. The result is the same.
        progress: Called now and then with the number of units done and of all. It may raise an error to stop.

    >>> import numpy as np
    >>> rng, onsets = np.random.default_rng(0), 2.0 * np.arange(1, 41)
    >>> evoked = (onsets[:, None] + rng.uniform(0.05, 0.15, (40, 4))).ravel()
    >>> units = {"a": np.append(rng.uniform(0, 82, 400), evoked), "b": rng.uniform(0, 82, 400)}
    >>> result = population(units, onsets=onsets, window=(-0.5, 1))
    >>> result.rates.shape, result.responsive.tolist(), result.table["latency"].round(2).tolist()
    ((2, 1, 513), [True, False], [0.05, nan])
    """
    selector_of(bandwidth)
    level, seed = as_fraction(level, "level"), int(as_generator(rng).integers(2**31))
    workers = Workers(executor, progress)
    given = session(*as_one_recording(units, onsets, window, conditions, observed))
    trains, plan = list(given.trains.values()), given.schedule
    if tests and plan.window[1] <= 0:
        raise InputError("The window ends before the onset, so no response can be tested. Widen it past 0.")
    if len(trains) * len(plan.conditions) * CELLS > MOST_VALUES:
        raise InputError(f"{len(trains):,} units in {len(plan.conditions):,} conditions are too many. Use fewer.")
    if period is not None:
        angles_of(plan.conditions, period := as_positive(period, "period"))
    windows = CountingWindows.within(plan.window, baseline, evoked)
    screened = tuple(workers.each(partial(screen, plan, windows, level if tests else None, seed), trains))
    if not any(own.trials.any() for own in screened):
        raise InputError("No trial lies in a stretch that was observed. Give both in seconds from the same moment.")
    smoothing = smoothed(given, screened, bandwidth, workers)
    counted = EvokedRates.of(plan, windows, [own.rates for own in screened])
    return Population(level, bool(tests), period, given, screened, smoothing, counted, baseline is not None)

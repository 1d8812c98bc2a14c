"""The responses of many units to the same onsets."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen, Indices, median
from kde_core.checks import as_choice, as_fraction, as_generator, as_positive
from kde_core.curves.groups import Groups, rates as rates_by_condition
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.methods import METHODS
from kde_core.evidence.response.course import Change
from kde_core.groups import rows_by_level
from kde_core.notes import Note, on_paper
from kde_core.numerics.boundary import FLAT
from kde_core.recordings.activity import CELLS, FOR_FLAT, LEAST_CELLS, UnitActivity, blended, tally, typical_width
from kde_core.recordings.overview import Ordering, PopulationMean, mean_across_units, sorting_times
from kde_core.recordings.schedule import UnitTrain
from kde_core.recordings.screening import (
    Screened,
    design_notes,
    exposure_notes,
    finding_columns,
    lapse_notes,
    method_of_tests,
    response_notes,
    screen,
)
from kde_core.recordings.session import SpikeSession, session
from kde_core.references import KERNEL_2010, SOFTWARE
from kde_core.units import in_seconds
from kde_core.wording import count_of, listing, number

if TYPE_CHECKING:
    from concurrent.futures import Executor

ORDERS = ("latency", "peak", "depth", "unit")
_BATCH = 12  # Units in a task: a tenth of a second in the page.
_MOST_CELLS = 16 * CELLS
_MOST_VALUES = 10**8  # In ``rates``.


@dataclass(frozen=True, eq=False, repr=False)
class Population(Frozen, Shown):
    """A rate for each unit and condition, and a table of tests. ``population[unit]`` gives one unit's curves.

    Attributes:
        bandwidths: Each unit's kernel standard deviation in seconds; for the blend, the median one that it amounts to.
        selector: "auto" or "each" if they were optimised, "blend", or "typed".
        level: One less the false discovery rate at which units count as responsive.
        tested: Whether the tests were run.
    """

    bandwidths: Floats
    selector: str
    level: float
    tested: bool
    _session: SpikeSession
    _screened: tuple[Screened, ...]
    _activities: tuple[UnitActivity, ...]
    _blends: Floats | None = None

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
        return _locked(np.linspace(*self.window, self._activities[0].counts.shape[-1]))

    @cached_property
    def rates(self) -> Floats:
        """Spikes a second, of shape (units, conditions, x); NaN where a unit was not recorded."""
        return _locked(self._rates(self.bandwidths) if self._blends is None else self._blends)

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
        Unless the bandwidth is typed, the peak is read at the one that suits the pooled trials.
        """
        return MappingProxyType(self._columns)

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        pooled = self._rates(self._pooled_bandwidths(), pooled=True)[:, 0, self._after]
        columns = {
            "unit": np.fromiter(self.units, object, len(self)),
            "spikes": np.array([own.spikes for own in self._screened]),
            "trials": self.trials.sum(axis=1),
            "baseline": self._baselines,
            **finding_columns(self._screened, self.x[self._after], pooled, self.level),
        }
        if self._session.depths is not None:
            columns["depth"] = self._session.depths
        return {name: _locked(column) for name, column in columns.items()}

    def _pooled_bandwidths(self) -> Floats:
        """Those that suit the conditions together, shared or not as the rows' are. A flat unit keeps its own."""
        if not self.conditions[1:] or self.selector in ("typed", "blend"):
            return self.bandwidths
        shares = [own.pooled().own_width() for own in self._activities]
        chosen = np.array(shares) if self.selector == "each" else typical_width(shares)
        widths = np.maximum(chosen, LEAST_CELLS / (self.x.size - 1)) * (self.x[-1] - self.x[0])
        return np.where(np.isnan(widths), self.bandwidths, widths)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Everything that was decided for you."""
        plan, screened = self._session.schedule, self._screened
        notes = [*self._session.notes, *exposure_notes(screened, plan.onsets.size), *lapse_notes(screened, self.units)]
        if self._is_shared and self._all_flat:
            text = f"No rate changes enough to choose a bandwidth from, so it is {FOR_FLAT:.0%} of the window."
            notes.append(Note("flat", text, paper=text))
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
        if self.conditions[1:] and blend:
            sentences.append("Peaks were read from its fit to the pooled conditions.")
        elif self.conditions[1:] and self.selector != "typed":
            which = "each unit's" if self.selector == "each" else "one"
            sentences.append(f"Peaks were read from the pooled conditions, at {which} bandwidth optimised for those.")
        sentences += [method_of_tests(len(self.conditions), self.level)] if self.tested else []
        return " ".join([*sentences, *on_paper(self.notes)])

    def with_bandwidth(self, bandwidth: float | str) -> "Population":
        """The same tests with the rates smoothed anew: by a number of seconds, "auto", "each" or "blend".

        >>> result = population({"a": np.arange(0, 9, 0.5)}, onsets=[2, 5], window=(0, 0.6))
        >>> result.with_bandwidth(0.05).bandwidth
        0.05
        """
        selector, length = _selector(bandwidth), self.window[1] - self.window[0]
        if selector == "blend":
            return self._with_blends()
        activities = self._activities
        if selector == "each" or (selector == "auto" and len(self) == 1):
            widths = np.array([self._own_bandwidth(unit) for unit in self]).clip(LEAST_CELLS * length / self._finest)
        elif selector == "typed":
            widths = np.full(len(self), float(in_seconds(bandwidth, "the bandwidth")))
        else:
            shares, cells = [own.width for own in self._screened], CELLS
            while typical_width(shares) * cells < LEAST_CELLS and cells < self._finest:
                cells = min(4 * cells, self._finest)
                shares = [own.own_width() for own in self._counted(cells)]
            widths = np.full(len(self), length * max(typical_width(shares), LEAST_CELLS / cells))
        cells = CELLS * 2 ** math.ceil(math.log2(max(LEAST_CELLS * length / widths.min() / CELLS - 1e-9, 1)))
        if cells > self._finest:
            raise InputError(
                f"A bandwidth of {widths.min():g} is too narrow for this window. Use at least "
                f"{1.01 * LEAST_CELLS * length / self._finest:.3g}, or a shorter window."
            )
        if cells != activities[0].counts.shape[-1] - 1:
            activities = tuple(self._counted(cells))
        return replace(self, bandwidths=widths, selector=selector, _activities=activities, _blends=None)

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
        order = sorting_times(self.x, self._rates(self.bandwidths, 0, pooled=True)[:, 0], self._after, by).argsort(
            kind="stable"
        )
        shown = self._rates(self.bandwidths, 1)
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
        self._train(unit)
        row = self.units.index(unit)
        found = self._screened[row].response
        return found.stretches if found and self.responsive[row] else ()

    def __getitem__(self, unit: Any) -> Groups:
        self._train(unit)
        width = float(self.bandwidths[self.units.index(unit)])
        return self._groups(unit, bandwidth="blend" if self.selector == "blend" else width)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.units)

    def __len__(self) -> int:
        return len(self._screened)

    def __repr__(self) -> str:
        width = "each its own" if self.bandwidth is None else f"{self.bandwidth:.3g}"
        parts = [count_of(len(self), "unit"), count_of(len(self.conditions), "condition"), f"bandwidth={width}"]
        parts += [f"{np.count_nonzero(self.responsive):,} responsive"] if self.tested else []
        return self._with_notes(f"Population({', '.join(parts)})")

    def _train(self, unit: Any) -> UnitTrain:
        if unit not in self.units:
            raise InputError(f"There is no unit {unit!r}. Choose from {listing([*map(repr, self.units)])}.")
        return self._session.trains[unit]

    def _by_condition(self, kept: Indices) -> dict[str, Indices]:
        rows = rows_by_level(self._session.schedule.condition[kept], len(self.conditions))
        return dict(zip(self.conditions, rows, strict=True))

    def _groups(self, unit: Any, **options: Any) -> Groups:
        plan = self._session.schedule
        if plan.overlaps:
            kept = plan.align(self._train(unit)).kept
            options["blocks"] = {name: plan.block[kept[own]] for name, own in self._by_condition(kept).items()}
        return rates_by_condition(self.trials_of(unit), window=self.window, recorded=self.recorded_of(unit), **options)

    def _with_blends(self) -> "Population":
        """The blend of each unit and condition, on the grid that holds the narrowest of them."""
        length, cells = self.window[1] - self.window[0], CELLS
        while True:
            rates, each = zip(*self._blended(np.linspace(*self.window, cells + 1)), strict=True)
            known = [own[~np.isnan(own)] for own in each]
            widths = np.array([median(own) if own.size else FLAT * length for own in known])
            if widths.min() * cells >= LEAST_CELLS * length or cells >= self._finest:
                break
            cells = min(4 * cells, self._finest)
        activities = tuple(self._counted(cells))
        return replace(self, bandwidths=widths, selector="blend", _activities=activities, _blends=np.array(rates))

    def _blended(self, x: Floats, half: int | None = None, *, pooled: bool = False) -> list[tuple[Floats, Floats]]:
        plan = self._session.schedule
        return [blended(plan.align(train), plan, x, half, pooled=pooled) for train in self._session.trains.values()]

    def _own_bandwidth(self, unit: Any) -> float:
        try:
            return min(float(own.bandwidth[0]) for own in self._groups(unit, shared=True).curves.values())
        except InputError:  # It was never recorded.
            return FLAT * (self.window[1] - self.window[0])

    @property
    def _finest(self) -> int:
        """The most cells that the grid may have."""
        room = _MOST_VALUES / (len(self) * len(self.conditions) * CELLS)
        return min(CELLS << int(math.log2(room)), _MOST_CELLS)

    def _counted(self, cells: int) -> Iterator[UnitActivity]:
        plan = self._session.schedule
        for train, own in zip(self._session.trains.values(), self._screened, strict=True):
            yield own.activity if cells == CELLS else tally(plan.align(train), plan, cells, own.activity.step)

    @property
    def _after(self) -> slice:
        """The nodes from the onset on, or all if there are none."""
        return slice(int(self.x.searchsorted(0)) % self.x.size, None)

    def _rates(self, widths: Floats, half: int | None = None, *, pooled: bool = False) -> Floats:
        if self._blends is not None:
            if half is None and not self.conditions[1:]:
                return self._blends
            return np.array([rates for rates, _ in self._blended(self.x, half, pooled=pooled)])
        length = self.window[1] - self.window[0]
        rates = np.empty((len(self), 1 if pooled else len(self.conditions), self.x.size))
        for row, (own, width) in enumerate(zip(self._activities, widths.tolist(), strict=True)):
            rates[row] = (own.pooled() if pooled else own).rates(min(width / length, FLAT), half) / length
        return rates

    @cached_property
    def _baselines(self) -> Floats:
        """Those of the tests, or else the mean rates before the onset."""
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


def _selector(bandwidth: Any) -> str:
    if isinstance(bandwidth, str):
        return as_choice(bandwidth, ("auto", "each", "blend"), "bandwidth for a population")
    as_positive(in_seconds(bandwidth, "the bandwidth"), "bandwidth")
    return "typed"


def population(
    units: Any,
    *,
    onsets: Any,
    window: tuple[float, float],
    conditions: Any = None,
    bandwidth: float | str = "auto",
    observed: Any = None,
    tests: bool = True,
    level: float = 0.95,
    rng: Any = 0,
    executor: "Executor | None" = None,
    progress: Callable[[int, int], object] | None = None,
) -> Population:
    """Estimate every unit's rate around the onsets, and test which respond and which tell the conditions apart.

    Args:
        units: Spike times in seconds: a dictionary by name, a list, a ``Recording``, or a data frame, which is
            read as the same table in a file. Neo's and pynapple's objects keep their unit of time and their stretches.
        onsets: Times on the same clock, or ``Recording.onsets()``. NaN is left out and counted in a note.
        window: (start, end) in seconds from each onset. Time before 0 gives the baseline.
        conditions: A label for each onset.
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
    selector, level, seed = _selector(bandwidth), as_fraction(level, "level"), int(as_generator(rng).integers(2**31))
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"The executor must be one of concurrent.futures, not {executor!r}.")
    given = session(units, onsets, window, conditions, observed)
    trains, plan = list(given.trains.values()), given.schedule
    if tests and plan.window[1] <= 0:
        raise InputError(
            "The window ends before the onset, so no response can be tested. Widen it, or set tests=False."
        )
    if len(trains) * len(plan.conditions) * CELLS > _MOST_VALUES:
        raise InputError(f"{len(trains):,} units in {len(plan.conditions):,} conditions are too many. Use fewer.")
    batches = [trains[first : first + _BATCH] for first in range(0, len(trains), _BATCH)]
    screened: list[Screened] = []
    for batch in (executor.map if executor else map)(partial(screen, plan, level if tests else None, seed), batches):
        screened += batch
        if progress:
            progress(len(screened), len(trains))
    if not any(own.trials.any() for own in screened):
        raise InputError("No trial lies in a stretch that was observed. Give both in seconds from the same moment.")
    activities = tuple(own.activity for own in screened)
    unsmoothed = Population(np.empty(0), selector, level, bool(tests), given, tuple(screened), activities)
    return unsmoothed.with_bandwidth(bandwidth)

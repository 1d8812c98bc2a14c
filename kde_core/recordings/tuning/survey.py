"""The tuning of many units to one covariate, with the false discovery rate across them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Frozen
from kde_core.checks import as_fraction
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.recordings.batches import Progress, Workers
from kde_core.recordings.coverage import running_time
from kde_core.recordings.discoveries import method_of_discoveries, q_values
from kde_core.recordings.recording import Recording
from kde_core.recordings.session import trains_by_name
from kde_core.recordings.tuning.curve import TuningCurve, prepared, tuning
from kde_core.recordings.tuning.occupancy import Occupancy
from kde_core.wording import count_of, listing

if TYPE_CHECKING:
    from concurrent.futures import Executor


class _Digest(NamedTuple):
    """What is kept of one unit's tuning, as all of a map takes several times the memory of its rates."""

    rate: Floats
    numbers: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Tunings(Frozen, Shown):
    """The tuning curve or the map of every unit. ``tunings[unit]`` gives one as a ``TuningCurve``.

    Attributes:
        rates: Of shape (units, x), or for maps (units, x, y); NaN where none is known.
        failures: Why each unit that has no tuning has none.
        level: One less the false discovery rate at which units count as ``tuned``.
    """

    units: tuple[Any, ...]
    rates: Floats
    occupancy: Occupancy
    failures: Mapping[Any, str]
    level: float
    _numbers: dict[str, Floats]
    _trains: dict[Any, tuple[Any, Any]]
    _bandwidth: Any

    @property
    def axes(self) -> tuple[Floats, ...]:
        """The positions along each axis of ``rates``."""
        return tuple(axis.shown for axis in self.occupancy.axes)

    @property
    def table(self) -> Mapping[str, NDArray[Any]]:
        """Columns with a row for each unit, named as the members of a ``TuningCurve``; and ``q_value``."""
        columns = {"unit": np.fromiter(self.units, object, len(self)), **self._numbers}
        return MappingProxyType(columns | {"q_value": q_values(self._numbers["p_value"])})

    @property
    def tuned(self) -> NDArray[np.bool_]:
        """Whether each unit's spikes tell more about the covariate than shifted ones do."""
        return np.asarray(self.table["q_value"] <= 1 - self.level)

    @cached_property
    def clearest(self) -> Any:
        """The unit with the least p-value, or else the most spikes."""
        return self.units[np.lexsort((-np.nan_to_num(self._numbers["spikes"], nan=-1), self._numbers["p_value"]))[0]]

    @property
    def notes(self) -> tuple[Note, ...]:
        """Everything that was decided for you about the covariate, and which units have no tuning."""
        if len(self) == 1:
            return self[self.units[0]].notes
        names, reasons = listing([*map(str, self.failures)]), list(self.failures.values())
        failed = [Note("failure", f"There is no tuning for {names}. {reasons[0]}")] if reasons else []
        return (*self.occupancy.notes, *failed)

    @property
    def methods(self) -> str:
        """How the tuning was estimated and tested, in sentences for a paper."""
        methods = self[self.clearest].methods
        if len(self) == 1:
            return methods
        lead = f"Tuning was estimated for each unit alike; the figures that follow are those of unit {self.clearest}."
        return f"{lead} {methods} {method_of_discoveries(self.level)}"

    def __getitem__(self, unit: Any) -> TuningCurve:
        if unit not in self._trains:
            raise InputError(f"There is no unit {unit!r}. Choose from {listing([*map(repr, self.units)])}.")
        spikes, observed = self._trains[unit]
        return tuning(spikes, self.occupancy, bandwidth=self._bandwidth, observed=observed)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.units)

    def __len__(self) -> int:
        return len(self.units)

    def __repr__(self) -> str:
        return self._with_notes(f"Tunings({count_of(len(self), 'unit')}, {np.count_nonzero(self.tuned):,} tuned)")


def tunings(
    units: Any,
    times: Any,
    covariate: Any = None,
    *,
    period: Any = None,
    min_speed: float | None = None,
    bandwidth: Any = "auto",
    observed: Any = None,
    level: float = 0.95,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> Tunings:
    """Estimate and test the tuning of many units to one covariate.

    ``units``, ``observed``, ``level``, ``executor`` and ``progress`` are as for ``population``, and the rest as for
    ``tuning``. A unit of a ``Recording`` that does not state when it was observed counts while that recording ran.

    >>> rng, times = np.random.default_rng(0), np.arange(0, 600, 0.02)
    >>> heading = rng.normal(0, 4, times.size).cumsum() % 360
    >>> fires = rng.random(times.size) < 0.1
    >>> units = {"north": times[fires & (heading < 60)], "any": times[fires]}
    >>> tunings(units, times, heading, period=360).tuned.tolist()
    [True, False]
    """
    level, workers = as_fraction(level, "level"), Workers(executor, progress)
    where = prepared(times, covariate, period, min_speed)
    trains = trains_by_name(units.units if isinstance(units, Recording) else units)
    stretches = _observed(units, observed)
    pairs = {name: (train, stretches(name)) for name, train in trains.items()}
    found = dict(zip(pairs, workers.each(partial(_digest, where, bandwidth), list(pairs.values())), strict=True))
    failures = {name: own for name, own in found.items() if isinstance(own, str)}
    if len(failures) == len(found):
        raise InputError(next(iter(failures.values()), "There are no units. Give the spike times of at least one."))
    model = next(own for own in found.values() if isinstance(own, _Digest))
    missing = _Digest(np.full(model.rate.shape, np.nan), dict.fromkeys(model.numbers, np.nan))
    digests = [missing if isinstance(own, str) else own for own in found.values()]
    numbers = {name: np.array([own.numbers[name] for own in digests]) for name in model.numbers}
    rates = np.array([own.rate for own in digests])
    return Tunings(tuple(pairs), rates, where, failures, level, numbers, pairs, bandwidth)


def _observed(units: Any, observed: Any) -> Callable[[Any], Any]:
    """What gives each unit's stretches: those that are given, or else those of its recording."""
    if observed is not None and not isinstance(observed, Mapping):
        return lambda unit: observed
    if not isinstance(units, Recording):
        return dict(observed or {}).get
    known = {**units.observed, **(observed or {})}
    running = running_time(units.units.values()) if units.units.keys() - known.keys() else None
    return lambda unit: known.get(unit, running)


def _digest(where: Occupancy, bandwidth: Any, unit: tuple[Any, Any]) -> _Digest | str:
    """A unit's rates and numbers, or why it has none."""
    try:
        result = tuning(unit[0], where, bandwidth=bandwidth, observed=unit[1])
    except InputError as error:
        return str(error)
    at, widths = np.atleast_1d(result.peak.position).tolist(), np.atleast_1d(result.bandwidth).tolist()
    numbers = {
        "spikes": result.n,
        "mean_rate": result.mean_rate,
        "peak_rate": result.peak.rate,
        **dict(zip(("peak_x", "peak_y"), at, strict=False)),
        **dict(zip(("bandwidth_x", "bandwidth_y"), widths, strict=False)),
        "information": result.information,
        "p_value": result.p_value,
    }
    return _Digest(result.rate, numbers)

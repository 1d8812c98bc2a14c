"""What the settings pick from a recording: its units, its trials with their window, and a covariate."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.axis import axis_title
from kde_core.errors import InputError
from kde_core.groups import label_of
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, listed, quoted
from kde_core.reading.cells.patterns import is_sampled
from kde_core.reading.roles.circles import turn_of_conditions
from kde_core.reading.table import Table
from kde_core.recordings.coverage import disjoint, running_time, within
from kde_core.recordings.recording import Recording, TrialOnsets
from kde_core.recordings.tuning.curve import TuningCurve, tuning
from kde_core.recordings.tuning.occupancy import Occupancy, occupancy
from kde_core.recordings.tuning.survey import Tunings, tunings
from kde_core.report.cache import Cache
from kde_core.report.code import call
from kde_core.views.population.settings import SORTINGS, PopulationSettings
from kde_core.wording import number

MOST_TESTED, MOST_TUNED = 100, 24  # Units that take the page about a second.
MOST_UNIT_GROUPS = 12  # More are not offered, as such a property is rather a measurement or a name.
TURNS = {"deg": 360.0, "°": 360.0, "rad": 2 * math.pi}


@dataclass(frozen=True, eq=False)
class Experiment:
    """A recording as the settings have it analysed. ``reading`` holds the keywords that it was read with."""

    recording: Recording
    reading: dict[str, Any]
    settings: PopulationSettings
    cache: Cache

    @staticmethod
    def of(table: Table, settings: PopulationSettings, cache: Cache) -> "Experiment":
        """The recording in a table."""
        reading = settings.spike_keywords("period")
        recording = cache.get(
            "recording", reading, lambda: table.recording(**reading), stage="Reading the units", keep=1
        )
        return Experiment(recording, reading, settings, cache)

    @property
    def unit(self) -> str:
        """That of times: "s", or nothing while it is not known."""
        return self.recording.time_unit

    @property
    def rate_unit(self) -> str:
        """That of rates."""
        return "spikes/s" if self.unit else "spikes per unit of time"

    @cached_property
    def trials(self) -> TrialOnsets | None:
        """The onsets and conditions, if the trials have any."""
        return self.recording.onsets() if self.recording.window else None

    @property
    def window(self) -> tuple[float, float]:
        """As typed, with the ends that are left open filled in."""
        assert self.recording.window is not None
        start, end = self.recording.window
        if end <= 0:
            raise InputError(f"The window ends at {end:g}, before any response to the onset. Let it end after 0.")
        return start, end

    @property
    def is_withheld(self) -> bool:
        """Whether the tests wait for the answer to a question."""
        return self.cache.withholds(self.recording.notes)

    @property
    def keywords(self) -> dict[str, Any]:
        """Those of ``population``."""
        settings = self.settings
        bandwidth = "each" if settings.separate and settings.method == "auto" else settings.method
        smoothing = {"window": self.window, "period": self.condition_period, "bandwidth": bandwidth}
        return smoothing | {"level": 1 - settings.fdr, "rng": settings.seed}

    @cached_property
    def condition_period(self) -> float | None:
        """One turn, if it is given or the conditions are evidently angles."""
        trials, given = self.trials, self.settings.condition_period
        if not trials or not trials.condition:
            return None
        if given is not None:
            return given or None
        try:
            return turn_of_conditions(trials.condition, np.array(trials.levels, np.float64))
        except ValueError:
            return None

    @property
    def condition_label(self) -> str:
        """The title of an axis of conditions."""
        return (self.trials and self.trials.condition) or "Condition"

    @property
    def notes(self) -> list[Note]:
        """What was decided about the conditions."""
        if not self.condition_period or self.settings.condition_period:
            return []
        text = f"The conditions were taken as angles with a period of {number(self.condition_period)}."
        return [Note("axis", text, action="Take them as plain numbers", remedy={"condition_period": 0}, paper=text)]

    @cached_property
    def unit_groupings(self) -> list[str]:
        """The properties that put the units in a few groups."""
        counts = {name: len(set(map(label_of, own.values()))) for name, own in self.recording.properties.items()}
        most = min(MOST_UNIT_GROUPS, len(self.recording.units) - 1)
        return [name for name, count in counts.items() if 1 < count <= most or name == self.settings.unit_group]

    @property
    def unit_labels(self) -> Mapping[str, object] | None:
        """The group of each unit, if they are to be compared."""
        wanted = self.settings.unit_group
        if wanted and wanted not in self.recording.properties:
            advice = f"Choose from {listed(self.unit_groupings)}." if self.unit_groupings else "Leave it out."
            raise InputError(f"The units have no property {quoted(wanted)}. {advice}")
        return self.recording.properties[wanted] if wanted else None

    def key(self, *, whole: bool) -> object:
        """What the analysis of all units depends on: the population, or without trials their tuning."""
        if self.trials is None:
            return self.reading, self.covariate, self.tuning_keywords
        return self.reading, self.keywords, whole

    @cached_property
    def provisional(self) -> bool:
        """Whether to leave out the tests or the tuning for now. With a fit for each unit that would save little."""
        count, separate = len(self.recording.units), self.settings.separate or self.settings.method == "blend"
        slow = count > MOST_TESTED and not separate if self.trials else self.covariate and count > MOST_TUNED
        waits = self.trials and self.is_withheld
        return bool(slow and not waits) and self.cache.hasty and not self.cache.holds("units", self.key(whole=True))

    @cached_property
    def running(self) -> Floats:
        """The stretches in which the recording ran, going by its spikes."""
        return self.cache.get("running", self.reading, lambda: running_time(self.recording.units.values()), keep=1)

    def observed_of(self, unit: str) -> Floats:
        """The stretches in which a unit was recorded."""
        return self.recording.observed.get(unit, self.running)

    def spikes_of(self, unit: str) -> Floats:
        """A unit's spikes, without any in the time in which it is said not to have been observed."""
        spikes, observed = self.recording.units[unit], self.recording.observed.get(unit)
        return spikes if observed is None else within(spikes, disjoint(observed))

    def intervals_of(self, unit: str) -> Floats:
        """The times from each spike to the next, but for those that span a break in the unit's recording."""
        spikes, observed = self.spikes_of(unit), self.observed_of(unit)
        return np.asarray(np.diff(spikes)[np.diff(np.sort(observed[:, 0]).searchsorted(spikes, "right")) == 0])

    @cached_property
    def covariate(self) -> str | None:
        """The name of the covariate: by default the first that was sampled steadily, as markers of events are not."""
        names, wanted = list(self.recording.covariates), self.settings.covariate
        if wanted and wanted not in names:
            advice = f"Choose from {listed(names)}." if names else "Add a file with its samples and their times."
            raise InputError(f"There is no covariate {quoted(wanted)}. {advice}")
        for name in names if wanted is None else ():
            with suppress(InputError):
                if is_sampled(self.recording.covariates[name].times):
                    return name
        return wanted or None

    @cached_property
    def period(self) -> float | None:
        """One turn, if it is given or the covariate is an angle that goes all the way round."""
        if self.settings.period is not None or not self.covariate:
            return self.settings.period or None
        covariate = self.recording.covariates[self.covariate]
        turn, known = TURNS.get(covariate.unit.casefold()[:3]), covariate.values[np.isfinite(covariate.values)]
        return turn if turn and covariate.values.ndim == 1 and known.size and np.ptp(known) > 0.95 * turn else None

    @cached_property
    def covariate_labels(self) -> tuple[str, ...]:
        """The titles of the covariate's axes."""
        assert self.covariate is not None
        name, covariate = self.covariate, self.recording.covariates[self.covariate]
        parts = name.split(", ") if name.count(", ") == 1 else [f"{name}, x", f"{name}, y"]
        unit = "" if f"({covariate.unit})" in name else covariate.unit
        return tuple(axis_title(part, unit) for part in ([name] if covariate.values.ndim == 1 else parts))

    @property
    def tuning_keywords(self) -> dict[str, Any]:
        """Those of ``tunings``."""
        settings = self.settings
        place = {"period": self.period, "min_speed": settings.min_speed}
        return place | {"bandwidth": settings.tuning_bandwidth or "auto", "level": 1 - settings.fdr}

    @property
    def occupancy(self) -> Occupancy:
        """The covariate, as it is prepared once for all units."""
        assert self.covariate is not None
        covariate, least = self.recording.covariates[self.covariate], self.settings.min_speed
        prepare = partial(occupancy, covariate.times, covariate.values, period=self.period, min_speed=least)
        return self.cache.get("occupancy", (self.reading, self.covariate, self.period, least), prepare, keep=1)

    def tuning_of(self, unit: str) -> TuningCurve:
        """One unit's rate against the covariate."""
        spikes, width = self.recording.units[unit], self.tuning_keywords["bandwidth"]
        fit = partial(tuning, spikes, self.occupancy, bandwidth=width, observed=self.observed_of(unit))
        return self.cache.get("tuning", (self.reading, self.covariate, self.tuning_keywords, unit), fit, keep=8)

    @property
    def tunings(self) -> Tunings:
        """That of all units, with their tests."""
        options = {name: self.tuning_keywords[name] for name in ("bandwidth", "level")}
        fit = partial(tunings, self.recording, self.occupancy, **options, **self.workers)
        kind = "tunings" if self.trials else "units"
        key = self.reading, self.covariate, self.tuning_keywords
        return self.cache.get(kind, key, fit, stage="Testing each unit's tuning", keep=1)

    @property
    def workers(self) -> dict[str, Any]:
        """The keywords that share out the units, and that report how many are done."""
        return {"executor": self.cache.executor, "progress": lambda done, total: self.cache.advance(done / total)}

    @property
    def choices(self) -> tuple[Choice, ...]:
        """What the pickers offer."""
        found = list(self.recording.choices)
        if self.trials:
            sortings = [pair for pair in SORTINGS.items() if pair[0] != "depth" or "depth" in self.recording.properties]
            found.append(Choice("sort", "", self.settings.sort, tuple(sortings)))
        if self.recording.covariates:
            found.append(Choice.among("covariate", self.covariate or False, self.recording.covariates))
        if self.trials and self.unit_groupings:
            found.append(Choice.among("unit_group", self.settings.unit_group or False, self.unit_groupings))
        return tuple(found)

    @property
    def automatic(self) -> dict[str, Any]:
        """What was taken for the options that are left open."""
        taken = {self.settings.name_for(choice.option): choice.value for choice in self.choices}
        if self.trials:
            taken |= {"window": list(self.window), "condition_period": self.condition_period}
        return taken | {"aligned": self.trials is not None}

    def script(self, analysis: list[str]) -> str:
        """Code that leaves ``recording``, the results of the analysis, and with a covariate ``tunings`` by unit."""
        lines = [f"recording = {call('table.recording', **self.reading)}", *analysis]
        if self.covariate:
            fit = call("kc.tunings", "recording, covariate.times, covariate.values", **self.tuning_keywords)
            lines += ["", f"covariate = recording.covariates[{self.covariate!a}]", f"tunings = {fit}", "print(tunings)"]
        return "\n".join(lines)

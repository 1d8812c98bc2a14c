"""Groups of units, such as those of two brain areas: what each is like, and whether their evoked rates differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices, median
from kde_core.errors import InputError
from kde_core.evidence.comparison import holm
from kde_core.evidence.comparison.contrast import FEWEST, Contrast, Side, contrast
from kde_core.groups import check_group_count, label_of, rows_by_level
from kde_core.numerics.grids import sum_by
from kde_core.objects import ordinary
from kde_core.observations.replicates import LEAST_SUBJECTS
from kde_core.recordings.population.evoked import EvokedRates
from kde_core.recordings.recording import ordered_levels

_MOST_GROUPS = 50


class UnitPair(NamedTuple):
    """Two groups of units.

    Attributes:
        shift: The first group's mean evoked rate less the second's, with its ``shift_interval``.
        p_value: Adjusted for the number of pairs, as the interval is not.
        unit: The unit of evidence: "unit" or "session".
    """

    names: tuple[str, str]
    shift: float
    shift_interval: tuple[float, float]
    p_value: float
    unit: str


@dataclass(frozen=True, eq=False)
class UnitGroups:
    """Groups of a population's units.

    Attributes:
        rows: For each group, the places of its units in the population.
        table: Columns with a row for each group. Latency and selectivity are medians, and rates are means.
        pairs: Every two groups that have at least two units each.
    """

    rows: Mapping[str, Indices]
    table: Mapping[str, NDArray[Any]]
    pairs: tuple[UnitPair, ...]
    level: float

    @property
    def methods(self) -> str:
        """Sentences for a paper."""
        ways = {
            "session": "by t-tests on the means of sessions, paired where a session had both groups",
            "unit": "by Welch's t-test across units, with the variance raised by the noise that they shared in trials",
        }
        used = [ways[unit] for unit in dict.fromkeys(pair.unit for pair in self.pairs)]
        adjusted = ", with Holm's adjustment" * (len(self.pairs) > 1)
        return f"The mean evoked rates of groups of units were compared {' or '.join(used)}{adjusted}." * bool(used)


def labels_of_units(given: Any, units: Sequence[Any], what: str) -> NDArray[np.str_]:
    """A label for each unit, "" where it has none, from a dictionary by unit or a list in their order."""
    if hasattr(given, "items"):
        known = dict(given.items())
        given = [known.get(unit) for unit in units]
    given = ordinary(given)
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != len(units):
        raise InputError(f"Give the {what} as a dictionary by unit, or as a list with a label for each unit.")
    return np.array([label_of(label) for label in given], dtype=str)


def unit_groups(
    evoked: EvokedRates, table: Mapping[str, Any], groups: NDArray[np.str_], sessions: NDArray[np.str_], level: float
) -> UnitGroups:
    """See ``Population.compare_units``."""
    names = ordered_levels(groups)
    if len(names) < 2:
        raise InputError("The units are all in one group, so there is nothing to compare. Choose other labels.")
    check_group_count(len(names), _MOST_GROUPS)
    places = {name: place for place, name in enumerate(names)}
    group_of = np.array([places.get(label, -1) for label in groups.tolist()])
    rows = dict(zip(names, rows_by_level(group_of, len(names)), strict=True))
    measured = {name: own[~np.isnan(table["evoked_rate"][own])] for name, own in rows.items()}
    session_of = np.unique(sessions, return_inverse=True)[1]

    couples = list(combinations([name for name, own in measured.items() if own.size >= FEWEST], 2))
    found = [_contrast(evoked, session_of, measured[first], measured[second]) for first, second in couples]
    p_values = holm(np.array([own.p_values[0] for own, _ in found])).tolist()
    pairs = tuple(
        UnitPair(couple, float(own.estimate[0]), own.interval(level), p_value, unit)
        for couple, (own, unit), p_value in zip(couples, found, p_values, strict=True)
    )
    return UnitGroups(rows, _summary(table, rows, level), pairs, level)


def _summary(table: Mapping[str, Any], rows: Mapping[str, Indices], level: float) -> dict[str, NDArray[Any]]:
    def each(column: str, middle: Any) -> Floats:
        known = (table[column][own][~np.isnan(table[column][own])] for own in rows.values())
        return np.array([middle(values) if values.size else np.nan for values in known])

    return {
        "group": np.array(list(rows), dtype=str),
        "units": np.array([own.size for own in rows.values()]),
        "responsive": np.array([np.count_nonzero(table["q_value"][own] <= 1 - level) for own in rows.values()]),
        **{column: each(column, np.mean) for column in ("baseline", "evoked_rate")},
        **{column: each(column, median) for column in ("latency", "selectivity")},
    }


def _contrast(evoked: EvokedRates, session_of: Indices, first: Indices, second: Indices) -> tuple[Contrast, str]:
    """The difference of two groups' means, and its unit of evidence."""
    rates = evoked.pooled.evoked[:, 0]
    ours, theirs = (_by_session(rates[own], session_of[own]) for own in (first, second))
    # Where each group has its own sessions, only those can tell a difference of groups from one of days or animals.
    are_apart = not np.isin(session_of[first], session_of[second]).any()
    if min(ours.units.size, theirs.units.size) >= (FEWEST if are_apart else LEAST_SUBJECTS):
        return contrast(ours, theirs), "session"
    found = contrast(*(Side(rates[own, None], np.ones(own.size), np.ones(own.size)) for own in (first, second)))
    return found._replace(variance=found.variance + _shared_variance(evoked, first, second)), "unit"


def _by_session(rates: Floats, session_of: Indices) -> Side:
    sessions, places = np.unique(session_of, return_inverse=True)
    means = np.bincount(places, rates) / np.bincount(places)
    return Side(means[:, None], np.ones(sessions.size), np.ones(sessions.size), sessions)


def _shared_variance(evoked: EvokedRates, first: Indices, second: Indices) -> float:
    """What the noise that units have in common in a trial adds to the variance of the difference.

    The scatter across units does not show it, since it moves all units of a group alike.
    """
    weights = np.zeros(evoked.units)
    weights[first], weights[second] = 1 / first.size, -1 / second.size
    parts = evoked.residuals * (weights / evoked.pooled.trials[:, 0].clip(1))[evoked.unit]
    together = sum_by(evoked.plan.block[evoked.rates.trials], parts, 1)
    return max(float(together @ together - parts @ parts), 0.0)

"""What the unit of evidence is, whether each group has enough of them, and what was done to make them comparable."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from kde_core.errors import InputError
from kde_core.evidence.comparison.contrast import FEWEST
from kde_core.evidence.comparison.units.replicated import ReplicatedValues, replicates_of
from kde_core.evidence.comparison.units.trials import IndependentTrials, Raster, common_stretch, drift_notes
from kde_core.evidence.comparison.units.values import IndependentValues, ValueGroup, value_groups
from kde_core.notes import Note
from kde_core.observations.dataset import Dataset
from kde_core.observations.replicates import LEAST_SUBJECTS, LEAST_TRIALS
from kde_core.wording import listing, number

MOST_GROUPS = 50
_WORTH_A_NOTE = 1.5
Unit = Literal["value", "weighted value", "subject", "block", "trial"]
Compared = IndependentValues | ReplicatedValues | IndependentTrials
_LEAST: dict[Unit, int] = {"subject": FEWEST, "block": LEAST_SUBJECTS}
"""How many units a group needs, if not as many as shuffling does."""


@dataclass(frozen=True, eq=False)
class Units:
    """The groups that can be compared.

    Attributes:
        sizes: How many units each group has, in the order given.
        of: Makes some of the groups ready for a test. Unless their units are ``shuffled``, it takes only two.
    """

    unit: Unit
    sizes: dict[str, int]
    of: Callable[[Sequence[str]], Compared]
    shuffled: bool
    notes: tuple[Note, ...]


def units_of(datasets: Mapping[str, Dataset]) -> Units:
    """Prepare the groups for a test. One that is too small is left out, as long as two remain."""
    if not 2 <= len(datasets) <= MOST_GROUPS:
        raise InputError(f"A comparison needs from 2 to {MOST_GROUPS} groups with a curve, not {len(datasets):,}.")
    return (_of_trials if any(dataset.trials for dataset in datasets.values()) else _of_values)(datasets)


def _of_trials(datasets: Mapping[str, Dataset]) -> Units:
    rasters = {name: Raster.of(dataset) for name, dataset in datasets.items()}
    overlap = any(
        (data := own.observations) and data.trials and data.trials.blocks is not None for own in datasets.values()
    )
    unit: Unit = "block" if overlap else "trial"
    sizes, notes = _large_enough({name: own.trials.size for name, own in rasters.items()}, unit, LEAST_TRIALS)
    start, end, cut = common_stretch([datasets[name] for name in sizes])
    rasters = {name: rasters[name].within(start, end) if cut else rasters[name] for name in sizes}
    notes += [*cut, *drift_notes(rasters)]
    return Units(
        unit, sizes, lambda names: IndependentTrials([rasters[name] for name in names], end - start), True, tuple(notes)
    )


def _of_values(datasets: Mapping[str, Dataset]) -> Units:
    groups = value_groups(datasets)
    unit = _unit_of(list(groups.values()))
    counted = {name: _count(group, unit) for name, group in groups.items()}
    sizes, notes = _large_enough(counted, unit, _LEAST.get(unit, LEAST_TRIALS))
    if any(group.whole for group in groups.values()):
        text = "Censored values were ranked by the Kaplan-Meier estimate of the pooled groups."
        notes.append(Note("censored", f"{text} The overlap takes shares past a limit as alike in shape.", paper=text))

    def ready(names: Sequence[str]) -> Compared:
        values = IndependentValues([groups[name] for name in names])
        return values if unit == "value" else ReplicatedValues(values)

    return Units(unit, sizes, ready, unit == "value", tuple(notes))


def _unit_of(groups: Sequence[ValueGroup]) -> Unit:
    """Subjects that each gave a single value in all are independent values, if there are enough to shuffle."""
    if any(group.in_blocks for group in groups):
        return "block"
    subjects = [own for group in groups if (own := group.dataset.replicates)]
    labels = {label for own in subjects for label in own.labels}
    single = len(labels) == sum(group.dataset.n for group in groups)
    if subjects and not (single and all(own.count >= LEAST_TRIALS for own in subjects)):
        return "subject"
    return "weighted value" if any(group.weighted for group in groups) else "value"


def _count(group: ValueGroup, unit: Unit) -> int:
    return round(group.ranked.size) if unit == "value" else group.in_blocks or replicates_of(group).count


def _large_enough(sizes: dict[str, int], unit: Unit, least: int) -> tuple[dict[str, int], list[Note]]:
    """The groups that have so many units, and a note on the others."""
    if not (small := [str(name) for name, size in sizes.items() if size < least]):
        return sizes, []
    few = f"fewer than {least} independent {unit}s"
    cause = f"{listing(small)} {'has' if len(small) == 1 else 'have'} {few}"
    if len(sizes) - len(small) < 2:
        why = " A block must be several times as long as neighbours resemble each other." * (unit == "block")
        raise InputError(f"There are too few data for a comparison: {cause}.{why}")
    text = f"The comparison leaves out what is too small to test: {cause}."
    note = Note("few", text, weight="caution", paper=f"Groups of {few} were not compared.")
    return {name: size for name, size in sizes.items() if size >= least}, [note]


def treatment_notes(couples: Mapping[tuple[Any, Any], Compared]) -> list[Note]:
    """What was done about unlike rounding and copied rows in these pairs of groups."""
    steps, copied, notes = set(), dict[str, None](), []
    for names, compared in couples.items():
        values = compared.values if isinstance(compared, ReplicatedValues) else compared
        if isinstance(values, IndependentValues) and values.lattice:
            steps.add(number(values.lattice.step))
        if isinstance(compared, IndependentValues):
            for name, group in zip(names, compared.groups, strict=True):
                if group.copies * min(compared.effect, group.tie_effect) >= _WORTH_A_NOTE:
                    copied[str(name)] = None
    if steps:
        text = f"The groups were rounded unlike, so they were tested at the coarser step, {listing(sorted(steps))}."
        notes.append(Note("rounding", text, paper=text))
    if copied:
        text = f"Rows of {listing([*copied])} seem to come in copies, so the comparison counts them as fewer."
        notes.append(Note("duplicates", text, paper="Variances were multiplied by the design effect of repeated rows."))
    return notes

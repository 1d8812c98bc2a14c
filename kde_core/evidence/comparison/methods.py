"""How a comparison was made, in sentences for a paper."""

from collections.abc import Sequence

from kde_core.evidence.comparison.result import Pair
from kde_core.evidence.comparison.units import Units
from kde_core.notes import Note, on_paper
from kde_core.references import LIU_XIE_2020
from kde_core.wording import listing

_MOST_LISTED = 30
_MEDIAN = (
    "the median of all differences between the groups' values (the Hodges-Lehmann estimate), with the interval of the "
    "Brunner-Munzel rank test"
)


def methods_sentences(units: Units, pairs: Sequence[Pair], notes: Sequence[Note], level: float, *, events: bool) -> str:
    """The unit of evidence and its number, the test, the size of the effect, the stretches and the overlap."""
    sentences = [
        _evidence(units, pairs, events),
        _permutation(units, events) if units.shuffled else _student(units, pairs),
        "Pairs of groups were adjusted by Holm's method; intervals were not adjusted." if len(pairs) > 1 else "",
        _shifts(units, pairs, events),
        f"Stretches that differ were found among windows at a family-wise error rate of {100 * (1 - level):.3g}%, by a "
        "weighted Bonferroni bound, and their ends were drawn in to the limits of a change point's likelihood.",
        "Overlap is the integral of the lower of two "
        + ("rates, each scaled to unit area." if events else "densities, point masses included."),
        *on_paper(notes),
    ]
    return " ".join(filter(None, sentences))


def _evidence(units: Units, pairs: Sequence[Pair], events: bool) -> str:
    unit = f"block of consecutive {'trials' if events else 'values'}" if units.unit == "block" else units.unit
    sizes = listing([f"{size:,} for {name}" for name, size in units.sizes.items()], _MOST_LISTED)
    paired = [pair.paired for pair in pairs]
    if units.unit != "subject" or not any(paired):
        return f"The unit of evidence was the {unit} ({sizes})."
    if len({*paired, *units.sizes.values()}) == 1:
        return f"The unit of evidence was the subject ({paired[0]:,}, each measured in every group)."
    shared = f"{paired[0]:,} were in both" if len(pairs) == 1 else "some were in several groups"
    return f"The unit of evidence was the subject ({sizes}; {shared})."


def _permutation(units: Units, events: bool) -> str:
    what, shuffled, features = (
        ("Conditions", f"whole {units.unit}s", "the number of events and of cosines of their pooled ranks in time")
        if events
        else ("Groups", "the values", "cosines of the pooled ranks")
    )
    return (
        f"{what} were compared by permutation tests on {shuffled}: smooth tests of {features} at several resolutions, "
        "and a scan over windows of many lengths. Their p-values came from gamma distributions with the first three "
        f"moments of the permutation distributions, and were joined by the Cauchy combination ({LIU_XIE_2020.cited})."
    )


def _student(units: Units, pairs: Sequence[Pair]) -> str:
    own = "the values" if units.unit == "weighted value" else f"each {units.unit}'s mean"
    how = ", with a sandwich variance for the weights" if units.unit == "weighted value" else ""
    how += ", on the differences where they were paired" if any(pair.paired for pair in pairs) else ""
    return (
        f"Groups were compared by t-tests of {own} and of three cosines of the pooled ranks, for position, spread and "
        f"skew{how}. Their p-values were joined by the Cauchy combination ({LIU_XIE_2020.cited})."
    )


def _shifts(units: Units, pairs: Sequence[Pair], events: bool) -> str:
    kinds = {pair.shift_kind for pair in pairs} - {None}
    means = "mean rates" if events else "means" if units.unit.endswith("value") else f"{units.unit}s' means"
    mean = f"the difference of the {means}, with a t interval that allows for unequal variances"
    if len(kinds) > 1:
        return f"A shift is {_MEDIAN}; where most of those were tied, it is {mean}."
    return f"A shift is {mean if 'mean' in kinds else _MEDIAN}." if kinds else ""

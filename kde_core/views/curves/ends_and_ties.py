"""For a methods paragraph: what was done at the ends of the data, and about ties, beyond the plain formula."""

from kde_core.axis import DataAxis
from kde_core.bandwidth.clumps import without_clumps
from kde_core.bandwidth.selection import Selection
from kde_core.estimators.methods import METHODS
from kde_core.observations.prepare import Observations
from kde_core.views.curves.chart import Chart, Series
from kde_core.wording import listing, number


def ends_and_ties(chart: Chart, series: Series) -> list[str]:
    """The sentences for one series."""
    data = series.dataset.observations
    if series.shares:
        return []
    sentences = _limits(chart, series)
    if data is None:
        return sentences
    results = {"the bandwidth": series.curve, "the bin width": series.histogram}
    chosen = {what: result.selection for what, result in results.items() if result and result.selection}
    for what, selection in chosen.items():
        if selection.undercut:
            sentences.append(
                f"In choosing {what}, the widest minimum within one standard error of the lowest cost was taken."
            )
    judged = without_clumps(data) if chosen else data
    return [*sentences, *_choice(chart.axis, judged, chosen), *_drawing(chart, series, data)]


def _place(axis: DataAxis, value: float, digits: int) -> str:
    """A value in full. A time has a fraction of a second only if it needs one."""
    return axis.text(value, digits, step=float(value % 1 == 0)) if axis.counts_seconds else number(value, digits)


def _limits(chart: Chart, series: Series) -> list[str]:
    boundary, curve = series.dataset.boundary, series.curve
    ends = [_place(chart.axis, end, 12) for end in boundary.ends if end > chart.axis.lowest]
    selection = curve.selection if curve else None
    if curve is None or (selection and METHODS[selection.method].estimator):
        how = ""
    elif curve.fit.kernel.causal:
        how = "; the causal kernels were not corrected at its edges"
    else:
        in_cost = selection and METHODS[selection.method].cost == "squared error"
        how = "; kernels were reflected there" + (", in the cost as in the estimate" if in_cost else "")
    if boundary.periodic:
        period = chart.axis.width_text(boundary.length, 6)
        if series.varying:
            how = "; the estimate was made over two turns of the data, and its middle turn taken"
        return [
            f"The values were periodic, with a period of {period}{how.replace('reflected there', 'wrapped around it')}."
        ]
    if series.trial_count:
        window = f"{ends[0]} to {ends[1]}"
        if not chart.axis.counts_seconds:
            since = f" since {chart.axis.origin}" if chart.axis.origin else ""
            window = f"{window} {chart.axis.unit}".strip() + since
        return [f"The observation window ran from {window}{how.replace('there', 'at its edges')}."]
    return [f"The estimate was bounded at {listing(ends)}{how}."] if ends else []


def _choice(axis: DataAxis, data: Observations, chosen: dict[str, Selection]) -> list[str]:
    """How ties entered the choice of widths."""
    ties, sentences, choosing = data.ties, [], f"In choosing {listing(list(chosen))}"
    if not chosen:
        return []
    if ties.rounding and any(METHODS[each.method].cost for each in chosen.values()):
        step = axis.length_text(ties.rounding)
        sentences.append(f"{choosing}, values were treated as spread evenly over a rounding step of {step}.")
    floor = data.selecting.coarse.floor
    if "the bandwidth" in chosen and chosen["the bandwidth"].value <= 1.001 * floor:
        sentences.append("The bandwidth was the least that is allowed for rounded values, half their step.")
    if ties.heaped:
        step = axis.length_text(ties.heaped[1])
        sentences.append(f"{choosing}, values heaped on a coarser step of {step} were spread over that.")
    if ties.frequent:
        values = listing([_place(axis, value, 6) for value in ties.frequent])
        sentences.append(f"{choosing}, the excess of values at {values} over their neighbours was left out.")
    if data.trials and data.selecting is not data.drawn:
        sentences.append(f"{choosing}, equal times counted once.")
    elif ties.effect > 1 and not all(METHODS[each.method].needs for each in chosen.values()):
        sentences.append(
            f"Values were tied more often than chance explains, so for widths and peaks their number was divided by a "
            f"design effect of {ties.effect:.3g}."
        )
    if ties.point_masses and "the bin width" in chosen:
        sentences.append("Point masses were left out in choosing the bin width, and counted in the bins.")
    return sentences


def _drawing(chart: Chart, series: Series, data: Observations) -> list[str]:
    """How ties entered the curve."""
    ties, sentences, curve = data.ties, [], series.curve
    if curve is None:
        return []
    varies = curve.selection is not None and METHODS[curve.selection.method].vary is not None
    if varies and ties.rounding:
        sentences.append("The curve was made from the values as spread over their steps.")
    elif data.for_width(series.bandwidth) is data.unheaped:
        sentences.append("The curve was made with the heaped values spread over their coarser step.")
    if ties.point_masses:
        masses = listing(
            [f"{number(100 * mass.share, 3)}% at {_place(chart.axis, mass.value, 6)}" for mass in ties.point_masses], 20
        )
        sentences.append(
            f"What a value had in excess of its neighbours was kept out of the curve as a point mass: {masses}."
        )
    if ties.copies > 1 and series.band and not data.replicated:
        sentences.append(f"Bands allow for repeated rows by a design effect of {ties.copies:.3g}.")
    return sentences

"""The paragraph that says, for a paper, how a density, a rate or a histogram was made."""

from kde_core.estimators.methods import method_for
from kde_core.references import HISTOGRAM_2007, SOFTWARE
from kde_core.views.curves.chart import Chart
from kde_core.wording import count_of, listing, number

MOST_LISTED = 30


def methods_paragraph(chart: Chart, *, weighted: bool) -> str:
    """The paragraph, then its references."""
    sentences = [*(_smoothing(chart) if chart.curves else []), *_bins(chart), *_data(chart, weighted), *_bands(chart)]
    paragraph = " ".join([*sentences, f"The computations used {SOFTWARE}."])
    references = [*chart.settings.method_in_force.references] if chart.curves else []
    if any(series.histogram for series in chart.series) and not chart.settings.bin_width:
        references.append(HISTOGRAM_2007)
    return "\n\n".join([paragraph, *(work.entry for work in references)])


def _each(chart: Chart, texts: list[str]) -> str:
    """A text for each series, named unless they are all the same."""
    if len(set(texts)) == 1:
        return texts[0] + (" for each group" if len(texts) > 1 else "")
    return listing([f"{text} for {s.name}" for s, text in zip(chart.series, texts, strict=True)], MOST_LISTED)


def _smoothing(chart: Chart) -> list[str]:
    settings, quantity, shape = chart.settings, chart.quantity, chart.curves[0][1].fit.kernel.title
    method = method_for(settings.bandwidth or settings.selector(settings.method))
    sizes = [count_of(s.n, quantity.item) + (f" in {s.size}" if s.trial_count else "") for s in chart.series]
    what, how = quantity.in_a_paper, method.sentence
    if settings.shared and chart.grouped and not method.width:
        how += ", for each group; all were then given the geometric mean of these"
    widths = _each(chart, [chart.width(series.bandwidth) for series in chart.series])
    sentences = [
        f"The {what} was estimated with {'an' if shape[0] == 'E' else 'a'} {shape} kernel from {_each(chart, sizes)}.",
        f"The bandwidth (the kernel's standard deviation) {how}; {'its median' if method.vary else 'it'} was {widths}.",
    ]
    if method.name == "shimazaki" and any(curve.selection and curve.selection.rivals for _, curve in chart.curves):
        sentences.append("Of several minima, the widest within one standard error of the lowest was taken.")
    stiffnesses = [curve.selection and curve.selection.stiffness for _, curve in chart.curves]
    if all(stiffnesses):
        values = _each(chart, [number(stiffness or 0, 3) for stiffness in stiffnesses])
        origin = "set by hand" if settings.stiffness else "chosen by the same cost"
        sentences.append(f"The local window was a {settings.adaptive_window}; the stiffness, {origin}, was {values}.")
    return sentences


def _bins(chart: Chart) -> list[str]:
    widths = [chart.width(series.histogram.width) if series.histogram else "undefined" for series in chart.series]
    if not any(series.histogram for series in chart.series):
        return []
    chosen = f"chosen by minimising an estimate of the mean integrated squared error ({HISTOGRAM_2007.cited})"
    how = "set by hand" if chart.settings.bin_width else chosen
    return [f"The histogram's bin width, {how}, was {_each(chart, widths)}."]


def _data(chart: Chart, weighted: bool) -> list[str]:
    sentences = []
    reflected = bool(chart.curves) and not chart.curves[0][1].fit.kernel.causal
    if chart.trial_count:
        start, stop = (number(end, 12) for end in chart.series[0].extent)
        edges = ", and the estimate was corrected at its edges by reflection" if reflected else ""
        sentences.append(f"The observation window ran from {start} to {stop} {chart.unit}{edges}.")
    elif chart.bounds:
        ends = listing([number(end, 12) for end in chart.bounds if end is not None])
        sentences.append(f"The estimate was bounded at {ends}{' by reflection' if reflected else ''}.")
    if chart.log:
        sentences.append("The estimate was made on the base-10 logarithm of the values and is a density per decade.")
    if weighted:
        sentences.append("The values were weighted.")
    if chart.by_size:
        sentences.append("Each curve's area is its group's share of the observations.")
    prepared = [curve.fit.dataset.observations for _, curve in chart.curves if curve.selection]
    if any(data and (data.ties.step or data.ties.heap_step) for data in prepared):
        sentences.append("In choosing the bandwidth, rounded values were treated as spread over their rounding step.")
    if any(curve.point_masses for _, curve in chart.curves):
        sentences.append("Values far more frequent than their neighbours were set apart as point masses.")
    return sentences


def _bands(chart: Chart) -> list[str]:
    settings, sentences = chart.settings, []
    if settings.band:
        how = "centred on a bias-corrected estimate"
        if settings.band_method == "bootstrap":
            how = f"from the percentiles of {settings.resamples:,} bootstrap resamples (seed {settings.seed})"
        sentences.append(f"Bands are pointwise {100 * settings.level:g}% confidence intervals, {how}.")
    if chart.difference is not None:
        first, second = chart.difference.names
        sentences.append(f"The difference is {first} minus {second}, with a pointwise {100 * settings.level:g}% band.")
    return sentences

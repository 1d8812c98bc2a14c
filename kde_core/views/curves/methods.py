"""The paragraph that says, for a paper, how a density, a rate or a histogram was made."""

from kde_core.estimators.methods import LOCAL
from kde_core.numerics.kernels import KERNELS
from kde_core.references import HISTOGRAM_2007, KERNEL_2010, SOFTWARE
from kde_core.views.curves.answer import method_of
from kde_core.views.curves.chart import Chart
from kde_core.wording import count_of, listing, number

PAPER = "(Shimazaki and Shinomoto, 2010)"
CHOICES = {
    "shimazaki": f"was chosen by minimising an estimate of the mean integrated squared error {PAPER}",
    "trials": f"was chosen by minimising an estimate of the mean integrated squared error {PAPER}, modified to "
    "use only pairs of events from different trials",
    "adaptive": f"was varied along the axis by the locally adaptive method {PAPER}",
    "blend": "was varied along the axis by the blend method, which averages local fits of many widths with "
    "mixtures of normal curves",
    "holdout": "was chosen by maximising the log-likelihood of held-out data",
    "likelihood": "was chosen by maximising the leave-one-out log-likelihood",
    "lscv": "was chosen by least-squares cross-validation",
    "sheather-jones": "was chosen by the Sheather-Jones plug-in method",
    "isj": "was chosen by the improved Sheather-Jones method",
    "silverman": "was set by Silverman's rule of thumb",
    "scott": "was set by Scott's rule of thumb",
    "typed": "was set by hand",
}
MOST_LISTED = 30


def methods_paragraph(chart: Chart) -> str:
    """The paragraph, then its references."""
    sentences = [*(_smoothing(chart) if chart.curves else []), *_bins(chart), *_data(chart), *_bands(chart)]
    paragraph = " ".join([*sentences, f"The computations used {SOFTWARE}."])
    references = [
        work for year, work in (("2010)", KERNEL_2010), ("2007)", HISTOGRAM_2007)) if f", {year}" in paragraph
    ]
    return "\n\n".join([paragraph, *references])


def _each(chart: Chart, texts: list[str]) -> str:
    """A text for each series, named unless they are all the same."""
    if len(set(texts)) == 1:
        return texts[0] + " for each group" * (len(texts) > 1)
    return listing([f"{text} for {s.name}" for s, text in zip(chart.series, texts, strict=True)], MOST_LISTED)


def _smoothing(chart: Chart) -> list[str]:
    options, method, kernel = chart.options, method_of(chart), KERNELS[chart.curves[0][1].kernel]
    shape = {"gaussian": "Gaussian", "epanechnikov": "Epanechnikov", "laplace": "Laplace"}.get(kernel.name, kernel.name)
    shape = f"causal {shape}" if kernel.causal else shape
    sizes = [count_of(s.n, "event") + f" in {s.size}" if chart.rate else count_of(s.n, "value") for s in chart.series]
    what = "event rate" if chart.rate else "probability density"
    how = CHOICES[method]
    if method == "holdout":
        how += f" ({100 * options['holdout_fraction']:g}% of the data, drawn with seed {options['seed']})"
    if options["shared"] and chart.grouped and method != "typed":
        how += ", for each group; all were then given the geometric mean of these"
    widths = _each(chart, [chart.width(series.bandwidth) for series in chart.series])
    sentences = [
        f"The {what} was estimated with {'an' if shape[0] == 'E' else 'a'} {shape} kernel from {_each(chart, sizes)}.",
        f"The bandwidth (the kernel's standard deviation) {how}; {'its median' if method in LOCAL else 'it'} was "
        f"{widths}.",
    ]
    if method == "shimazaki" and any(curve.selection and curve.selection.rivals for _, curve in chart.curves):
        sentences.append("Of several minima, the widest within one standard error of the lowest was taken.")
    stiffnesses = [curve.selection and curve.selection.stiffness for _, curve in chart.curves]
    if method == "adaptive" and all(stiffnesses):
        values = _each(chart, [number(stiffness or 0, 3) for stiffness in stiffnesses])
        origin = "set by hand" if options["stiffness"] else "chosen by the same cost"
        sentences.append(f"The local window was a {options['adaptive_window']}; the stiffness, {origin}, was {values}.")
    return sentences


def _bins(chart: Chart) -> list[str]:
    widths = [chart.width(series.histogram.width) if series.histogram else "undefined" for series in chart.series]
    if not any(series.histogram for series in chart.series):
        return []
    how = "set by hand" if chart.options["bin_width"] else "chosen by minimising an estimate of the mean integrated "
    how += "" if chart.options["bin_width"] else "squared error (Shimazaki and Shinomoto, 2007)"
    return [f"The histogram's bin width, {how}, was {_each(chart, widths)}."]


def _data(chart: Chart) -> list[str]:
    options, sentences = chart.options, []
    reflected = bool(chart.curves) and not KERNELS[chart.curves[0][1].kernel].causal
    if chart.rate:
        start, stop = (number(end, 12) for end in chart.series[0].extent)
        edges = ", and the estimate was corrected at its edges by reflection" * reflected
        sentences.append(f"The observation window ran from {start} to {stop} {chart.unit}{edges}.")
    elif options["bounds"]:
        ends = listing([number(end, 12) for end in options["bounds"] if end is not None])
        sentences.append(f"The estimate was bounded at {ends}{' by reflection' * reflected}.")
    if chart.log:
        sentences.append("The estimate was made on the base-10 logarithm of the values and is a density per decade.")
    if options.get("weights"):
        sentences.append("The values were weighted.")
    if options.get("area") == "n" and chart.grouped:
        sentences.append("Each curve's area is its group's share of the observations.")
    prepared = [curve.model.source.data for _, curve in chart.curves if curve.selection]
    if any(data and (data.step or data.heap_step) for data in prepared):
        sentences.append("In choosing the bandwidth, rounded values were treated as spread over their rounding step.")
    if any(curve.point_masses for _, curve in chart.curves):
        sentences.append("Values far more frequent than their neighbours were set apart as point masses.")
    return sentences


def _bands(chart: Chart) -> list[str]:
    options, sentences = chart.options, []
    if options.get("band"):
        how = "centred on a bias-corrected estimate"
        if options["band_method"] == "bootstrap":
            how = f"from the percentiles of {options['resamples']:,} bootstrap resamples (seed {options['seed']})"
        sentences.append(f"Bands are pointwise {100 * options['level']:g}% confidence intervals, {how}.")
    if chart.difference is not None:
        first, second = chart.difference.names
        sentences.append(
            f"The difference is {first} minus {second}, with a pointwise {100 * options['level']:g}% band."
        )
    return sentences

"""The paragraph that says, for a paper, how a density, a rate or a histogram was made.

It is put together from what the results record, not from what was asked for.
"""

from collections.abc import Callable, Sequence
from functools import partial

from kde_core.curves.bands import coverage
from kde_core.curves.peaks import Peaks
from kde_core.estimators.methods import Method, by_hand, method_for
from kde_core.evidence.modes import MODES_SENTENCE
from kde_core.notes import Note, on_paper
from kde_core.numerics.boundary import FLAT
from kde_core.numerics.kernels import GAUSSIAN
from kde_core.references import HISTOGRAM_2007, LIU_XIE_2020, SOFTWARE
from kde_core.views.curves.chart import Chart, Series
from kde_core.views.curves.ends_and_ties import ends_and_ties
from kde_core.views.curves.notes import notes_of
from kde_core.views.curves.settings import LANES
from kde_core.wording import count_of, listing, number

MOST_LISTED = 30


def methods_paragraph(chart: Chart, reading: Sequence[Note], *, weighted: bool) -> str:
    """The paragraph, then its references. ``reading`` holds the reader's notes."""
    sentences = [
        *on_paper(reading),
        *_for_groups(chart, _estimate, partial(_kind_of_estimate, chart)),
        *_data(chart, weighted),
        *_for_groups(chart, lambda _, series: on_paper(notes_of(chart, series))),
        *_for_groups(chart, ends_and_ties),
        *_for_groups(chart, _bins),
        *_for_groups(chart, _bands),
        *_display(chart),
        *_tests(chart),
        f"The computations used {SOFTWARE}.",
    ]
    methods = [_method(chart, series) for series, _ in chart.curves]
    works = [work for method in methods if method for work in method.references]
    works += [HISTOGRAM_2007 for series in chart.series if series.histogram and series.histogram.selection]
    works += [LIU_XIE_2020] if chart.findings.comparison else []
    return "\n\n".join([" ".join(sentences), *(work.entry for work in dict.fromkeys(works))])


def _for_groups(
    chart: Chart, say: Callable[[Chart, Series], list[str]], kind: Callable[[Series], object] = id
) -> list[str]:
    """Each sentence once, after the names of the groups of which it is true unless that is all of them.

    Series of one ``kind`` have the same sentences.
    """
    owners: dict[str, list[str]] = {}
    said: dict[object, list[str]] = {}
    for series in chart.series:
        if (key := kind(series)) not in said:
            said[key] = say(chart, series)
        for sentence in said[key]:
            owners.setdefault(sentence, []).append(series.name)
    return [
        text if len(names) == len(chart.series) else f"For {listing(names, MOST_LISTED)}, {text[0].lower()}{text[1:]}"
        for text, names in owners.items()
    ]


def _each(say: Callable[[Series], str], among: Sequence[Series]) -> str:
    """A text for each series, named unless they are all the same."""
    texts = [say(series) for series in among]
    if len(set(texts)) == 1:
        return texts[0] + (" for each group" if len(texts) > 1 else "")
    return listing([f"{text} for {s.name}" for s, text in zip(among, texts, strict=True)], MOST_LISTED)


def _method(chart: Chart, series: Series) -> Method | None:
    """The method that gave a series its bandwidth; None if there was nothing to choose from."""
    if chart.settings.bandwidth:
        return by_hand(chart.settings.bandwidth)
    selection = series.curve and series.curve.selection
    return method_for(chart.settings.selector(selection.method)) if selection else None


def _kind_of_estimate(chart: Chart, series: Series) -> object:
    return bool(series.n), getattr(_method(chart, series), "name", ""), bool(series.stiffness)


def _estimate(chart: Chart, series: Series) -> list[str]:
    settings, quantity, curve = chart.settings, chart.quantity, series.curve
    if series.result is None:
        return []
    if not series.n:
        return ["There were no events, so the rate was 0."]
    alike, method = [other for other in chart.series if other.n], _method(chart, series)
    sizes = _each(lambda s: count_of(s.n, quantity.item) + _in_units(s), alike)
    if curve is None or method is None:
        interval = f"a {settings.percent} Wilson interval"
        return [f"The data ({sizes}) lay on a scale, so each level's share is given, with {interval}."]
    kernel, how = curve.fit.kernel, method.sentence
    estimator = method.estimator or f"{'an' if kernel.title[0] == 'E' else 'a'} {kernel.title} kernel"
    if method.cost is None and kernel is not GAUSSIAN:
        how += ", rescaled to equal smoothing under this kernel"
    if chart.shared_width and len(alike) > 1 and not method.width:
        how += ", for each group; all were then given the geometric mean of those that were not flat"
    alike = [other for other in alike if getattr(_method(chart, other), "name", "") == method.name]
    widths = _each(
        lambda s: "unlimited, which gives a flat line" if _is_flat(s) else chart.axis.width_text(s.bandwidth), alike
    )
    sentences = [
        f"The {quantity.in_a_paper} was estimated with {estimator} from {sizes}.",
        f"The bandwidth (the kernel's standard deviation) {how}; {'its median' if method.vary else 'it'} was {widths}.",
    ]
    if series.stiffness:
        values = _each(lambda s: number(s.stiffness, 3), alike)
        chosen = "chosen by the paper's cost plus a term for the optimism of widths fitted to the same data"
        origin = "set by hand" if settings.stiffness else chosen
        sentences.append(f"The local window was a {settings.adaptive_window}; the stiffness, {origin}, was {values}.")
    return sentences


def _in_units(series: Series) -> str:
    """The trials, subjects or blocks that a series' events or values came in."""
    if replicates := series.dataset.replicates:
        unit = count_of(replicates.count, replicates.kind)
        return f" of {unit}" if series.subjects else f" in {unit} of consecutive ones"
    return f" in {series.size}" if series.trial_count else ""


def _is_flat(series: Series) -> bool:
    chosen = series.curve is not None and series.curve.selection is not None and not series.varying
    return chosen and series.bandwidth >= FLAT * series.dataset.axis.limits(series.dataset.boundary).length


def _bins(chart: Chart, series: Series) -> list[str]:
    if series.histogram is None or not series.n:
        return []
    binned = [other for other in chart.series if other.histogram and other.n]
    widths = _each(lambda s: chart.axis.width_text(s.histogram.width if s.histogram else 0), binned)
    if (selection := series.histogram.selection) is None:
        return [f"The histogram's bin width, set by hand, was {widths}."]
    pairs = ", from pairs of events of different trials only" if selection.method == "trials" else ""
    return [
        f"The histogram's bin width was chosen by minimising an estimate of the mean integrated squared error "
        f"({HISTOGRAM_2007.cited}), averaged over bin origins{pairs}, and then fitted to any rounding step or window.",
        f"The bin width was {widths}.",
    ]


def _data(chart: Chart, weighted: bool) -> list[str]:
    sentences = [chart.axis.paper] if chart.axis.paper and not chart.shares else []
    if weighted:
        sentences.append(
            "The values were weighted, and their number was taken as (sum of weights)^2 / sum of squared weights."
        )
    if chart.by_size:
        sentences.append("Each group's estimate is scaled by its share of the observations.")
    if chart.failures:
        sentences.append(f"No estimate could be made for {listing(list(chart.failures), MOST_LISTED)}.")
    return sentences


def _bands(chart: Chart, series: Series) -> list[str]:
    settings, data = chart.settings, series.dataset.observations
    if series.band is None:
        return []
    across = f"{data.replicates.kind}s" if data and data.replicates and data.replicated else ""
    noise = (
        f", with the variance taken across {across}"
        if across
        else ", assuming Poisson events" * bool(series.trial_count)
    )
    if settings.band_method == "bootstrap":
        drawn = f"whole {across}" if across else "a Poisson number of events" if series.trial_count else "the values"
        how = f"from the percentiles of {settings.resamples:,} bootstrap resamples of {drawn} (seed {settings.seed})"
    else:
        how = f"around a bias-corrected kernel estimate and widened to hold the curve{noise}"
    if series.band.simultaneous:
        resampled = f"{settings.resamples:,} bootstrap resamples (seed {settings.seed})"
        height = "Rice's formula" + (
            f" or {resampled}, whichever was wider" if settings.band_method == "bootstrap" else ""
        )
        how = f"around an undersmoothed, bias-corrected kernel estimate, with their height from {height}{noise}"
        return [f"Bands are simultaneous {settings.percent} confidence bands, {how}."]
    return [f"Bands are pointwise {settings.percent} confidence intervals, {how}."]


def _tests(chart: Chart) -> list[str]:
    found, settings, sentences = chart.findings, chart.settings, []
    listed = [series.peaks for series in chart.series if isinstance(series.peaks, Peaks)]
    if any(peaks.p_value is not None for peaks in (*found.peaks.values(), *listed)):
        sentences.append(MODES_SENTENCE)
        for kind in dict.fromkeys(
            own.kind for s in chart.series if (data := s.dataset.observations) and (own := data.replicates)
        ):
            sentences.append(f"Its counts were divided by the design effect of {kind}s.")
    if found.comparison:
        sentences.append(found.comparison.methods)
    if found.responses:
        from kde_core.evidence.response import RESPONSE_METHOD

        onsets = listing(list(dict.fromkeys(number(response.onset, 6) for response in found.responses.values())))
        sentences += [RESPONSE_METHOD, f"The onset was at {f'{onsets} {chart.axis.unit}'.strip()}."]
    if sentences:
        alone = len(found.responses) > 1 or len(found.peaks) > 1
        each = f"; each {chart.quantity.group}'s own tests were not adjusted for the others" if alone else ""
        sentences.append(f"The significance level was {1 - settings.level:.4g}{each}.")
        if settings.bandwidth and all(series.chosen for series in chart.series):
            sentences.append("The findings give positions, heights and overlaps at the optimal bandwidth.")
    return sentences


def _display(chart: Chart) -> list[str]:
    sentences = []
    if chart.arrangement in LANES and any(series.quartiles is not None for series in chart.series):
        sentences.append("A dot marks each group's median and a bar its quartiles, both of the data themselves.")
    if chart.arrangement in LANES and any(series.subjects for series in chart.series):
        sentences.append("A diamond marks each subject's mean, and a line joins a subject that is in two groups.")
    if chart.settings.own_scales and chart.apart:
        sentences.append("Each curve is drawn on its own vertical scale.")
    if chart.difference is not None:
        first, second = chart.difference.names
        kind = "Newcombe intervals" if chart.shares else "limits"
        how = "" if any(series.subjects for series in chart.series) else " for independent groups"
        limits = f"{chart.settings.percent} {coverage(chart.difference)} {kind}"
        sentences.append(f"The difference is {first} minus {second}, with {limits}{how}.")
    return sentences

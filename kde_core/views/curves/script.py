"""Python code that makes a density, a rate or a histogram again through the library."""

from typing import Any

from kde_core.bandwidth.likelihood import Holdout
from kde_core.estimators.adaptive import Adaptive
from kde_core.report.code import Code, call
from kde_core.views.curves.chart import Chart
from kde_core.views.curves.data.groups import GroupData


def script(picked: GroupData, chart: Chart) -> str:
    """Code that leaves ``curves`` and ``heights`` by group, and likewise whatever else was asked for."""
    data = f"data.{picked.quantity.member}"
    keywords = {name: Code("None") if value is None else value or None for name, value in picked.keywords.items()}
    lines = [f"data = {call(f'table.{picked.quantity.source}', **picked.reading)}", ""]
    if chart.results:
        companions = {name: Code(f"data.{name}") for name in picked.companions}
        function = f"kc.{picked.quantity.curves.__name__}"
        fit = call(function, data, **_smoothing(chart, typed=bool(chart.settings.bandwidth)), **keywords, **companions)
        lines += [
            f"groups = {fit}",
            *_own_widths(chart),
            "curves = groups.curves",
            *_heights(picked, chart),
            *_extras(chart),
        ]
        if chart.settings.bandwidth and all(series.chosen for series in chart.series) and _tests(chart, ""):
            chosen = call(function, data, **_smoothing(chart, typed=False), **keywords, **companions)
            lines += [f"chosen = {chosen}", *_tests(chart, "chosen")]
        else:
            lines += _tests(chart, "groups")
        if chart.findings.comparison:
            lines.append(f"comparison = groups.compare({chart.settings.level!r}, rng={chart.settings.seed})")
    if names := [series.name for series in chart.series if series.histogram is not None]:
        companions = {name: Code(f"data.{name}[name]") for name in picked.of_histograms}
        function = f"kc.{picked.quantity.histogram.__name__}"
        fit = call(function, f"{data}[name]", width=chart.settings.bins, **keywords, **companions)
        lines.append(
            f"histograms = {{name: {fit} for name in {data if len(names) == len(picked.groups) else ascii(names)}}}"
        )
    shown = "curves" if chart.results else "histograms"
    lines += ["", f"for name, result in {shown}.items():", "    print(name, result)"]
    return "\n".join([*lines, f"# To draw them: kc.plot({shown})"])


def _smoothing(chart: Chart, *, typed: bool) -> dict[str, Any]:
    settings = chart.settings
    selector = settings.bandwidth if typed else settings.selector(settings.selector_in_force)
    if isinstance(selector, Adaptive | Holdout):
        selector = Code(call(f"kc.{type(selector).__name__}", **vars(selector)))
    return {
        "bandwidth": selector,
        "kernel": settings.kernel,
        "shared": chart.shared_width if chart.grouped and not typed else None,
    }


def _own_widths(chart: Chart) -> list[str]:
    if not (chart.settings.bandwidth and chart.settings.proportional):
        return []
    widths = {series.name: float(series.bandwidth) for series, _ in chart.curves}
    return [f"groups = groups.with_bandwidth({widths!a})"]


def _heights(picked: GroupData, chart: Chart) -> list[str]:
    heights = "curve.shares" if chart.shares else "curve.y"
    if chart.by_size:
        total = "total = sum(curve.n for curve in curves.values())"
        return [total, _per_curve("heights", f"{heights} * curve.n / total")]
    if picked.scale != 1:
        remark = "  # The library's rates, bands and peaks are per unit of the times."
        return [f"per_second = {picked.scale!r}{remark}", _per_curve("heights", "curve.y * per_second")]
    return [_per_curve("heights", heights)]


def _extras(chart: Chart) -> list[str]:
    settings, lines = chart.settings, []
    if chart.shares:
        lines.append(_per_curve("levels", f"curve.levels({settings.level!r})"))
    elif settings.band:
        lines.append(_per_curve("bands", call("curve.band", **settings.band_keywords)))
    if chart.difference is not None:
        lines.append(f"difference = {call('groups.difference', **settings.difference_keywords)}")
    if settings.peaks:
        lines.append(_per_curve("peaks", f"curve.peaks({settings.peak_level!r})"))
    if settings.cumulative:
        lines.append(_per_curve("cumulative", "curve.cdf(curve.x)", " if curve.n"))
    if settings.quantiles:
        for variable, more in (("data_quantiles", ", smoothed=False"), ("quantiles", "")):
            lines.append(
                _per_curve(variable, f"curve.quantile({settings.quantiles!r}{more})", " if curve.has_quantiles")
            )
    if settings.interval:
        lines.append(_per_curve("shares", f"curve.share{chart.interval}", " if curve.n"))
    if settings.sample:
        lines.append(f"rng = np.random.default_rng({settings.seed})")
        lines.append(_per_curve("draws", f"curve.sample({settings.sample}, rng)", " if curve.n"))
    return lines


def _tests(chart: Chart, groups: str) -> list[str]:
    """The lines that give the peaks and the responses of the ``Groups`` of this name."""
    found, level, seed, lines = chart.findings, chart.settings.level, chart.settings.seed, []
    if found.peaks:
        lines.append(f"supported_peaks = {{name: curve.peaks({level!r}) for name, curve in {groups}.curves.items()}}")
    if onsets := {name: response.onset for name, response in found.responses.items()}:
        test = f"{groups}.curves[name].response(onset, {level!r}, rng={seed})"
        lines += [f"onsets = {onsets!a}", f"responses = {{name: {test} for name, onset in onsets.items()}}"]
    return lines


def _per_curve(variable: str, expression: str, condition: str = "") -> str:
    return f"{variable} = {{name: {expression} for name, curve in curves.items(){condition}}}"

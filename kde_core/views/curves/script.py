"""Python code that makes a density, a rate or a histogram again through the library."""

from typing import Any

from kde_core.views.curves.chart import Chart
from kde_core.views.curves.data import Subject
from kde_core.views.curves.fits import band_keywords, selector_keywords
from kde_core.views.export import Code, call


def script(subject: Subject, chart: Chart) -> str:
    """Code that leaves ``curves`` and ``heights`` by group, and likewise whatever else was asked for."""
    data = "data.conditions" if subject.rate else "data.values"
    keywords = {name: value or None for name, value in subject.keywords.items()}
    lines = [f"data = {call('table.trials' if subject.rate else 'table.samples', **subject.reading)}", ""]
    if chart.curves:
        companions = {name: Code(f"data.{name}") for name in subject.companions}
        fit = call("kc.rates" if subject.rate else "kc.densities", data, **_smoothing(chart), **keywords, **companions)
        lines += [f"groups = {fit}", "curves = groups.curves", *_heights(subject, chart), *_extras(chart)]
    if names := [series.name for series in chart.series if series.histogram is not None]:
        companions = {name: Code(f"data.{name}[name]") for name in subject.companions}
        function = "kc.psth" if subject.rate else "kc.histogram"
        fit = call(function, f"{data}[name]", width=chart.options["bin_width"], **keywords, **companions)
        lines.append(
            f"histograms = {{name: {fit} for name in {data if len(names) == len(subject.data) else ascii(names)}}}"
        )
    shown = "curves" if chart.curves else "histograms"
    lines += ["", f"for name, result in {shown}.items():", "    print(name, result)"]
    return "\n".join([*lines, f"# To draw them: kc.plot({shown})"])


def _smoothing(chart: Chart) -> dict[str, Any]:
    options = chart.options
    method = options["method"]
    settings = selector_keywords(method, options)
    return {
        "bandwidth": options["bandwidth"]
        or (Code(call(f"kc.{method.capitalize()}", **settings)) if settings else method),
        "kernel": options["kernel"],
        "shared": (options["shared"] and chart.grouped and not options["bandwidth"]) or None,
    }


def _heights(subject: Subject, chart: Chart) -> list[str]:
    if chart.options.get("area") == "n":
        total = "total = sum(curve.n for curve in curves.values())"
        return [total, _per_curve("heights", "curve.y * curve.n / total")]
    if subject.scale != 1:
        remark = "  # The library's rates, bands and peaks are per unit of the times."
        return [f"per_second = {subject.scale!r}{remark}", _per_curve("heights", "curve.y * per_second")]
    return [_per_curve("heights", "curve.y")]


def _extras(chart: Chart) -> list[str]:
    options, lines = chart.options, []
    if options["band"]:
        lines.append(_per_curve("bands", call("curve.band", **band_keywords(options))))
    if chart.difference is not None:
        lines.append(f"difference = groups.difference({options['level']!r})")
    if options["peaks"]:
        lines.append(_per_curve("peaks", "curve.peaks()"))
    if options["cumulative"]:
        lines.append(_per_curve("cumulative", "curve.cdf(curve.x)", " if curve.n"))
    if options["quantiles"]:
        lines.append(_per_curve("quantiles", f"curve.quantile({options['quantiles']!r})", " if curve.n"))
    if options["interval"]:
        lines.append(_per_curve("shares", f"curve.share{tuple(options['interval'])}", " if curve.n"))
    if options["sample"]:
        lines.append(f"rng = np.random.default_rng({options['seed']})")
        lines.append(_per_curve("draws", f"curve.sample({options['sample']}, rng)", " if curve.n"))
    return lines


def _per_curve(variable: str, expression: str, condition: str = "") -> str:
    return f"{variable} = {{name: {expression} for name, curve in curves.items(){condition}}}"

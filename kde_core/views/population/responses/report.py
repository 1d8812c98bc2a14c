"""The report of a recording with events: each unit's response to them."""

import math
from functools import partial
from typing import Any

import numpy as np

from kde_core.arrays import median
from kde_core.axis import axis_title
from kde_core.estimators.methods import METHODS
from kde_core.evidence.response.sentence import FIRST_CHANGES, change_text, latency_text
from kde_core.reading.cells.accounts import quoted
from kde_core.recordings.population import Population, population
from kde_core.recordings.population.overview import Ordering
from kde_core.references import BENJAMINI_HOCHBERG_1995, KERNEL_2010
from kde_core.report.code import Code, call
from kde_core.report.model import Detail, Download, Fact, Report, Slider, UnitTable
from kde_core.report.sheet import Sheet, chances
from kde_core.views.population.covariate import tuning_methods, tuning_sheets
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.figures import FEWEST_FOR_BAND, population_figure, rows_in_order
from kde_core.views.population.unit import rates_figure, unit_detail
from kde_core.wording import count_of, number, p_text

Z_SCORES = "Z-scores are rates less the unit's baseline, over their Poisson standard error at that baseline."
MEAN_BAND = "The band of the population mean is Student's pointwise 95% interval across units."
NARROWEST = 0.002  # Of the window: about two dots of the heat map.
MOST_IN_JSON = 5_000_000  # Rates. As text they would then take 100 MB.


def response_report(experiment: Experiment) -> Report:
    """The heat map, the findings and the table of units."""
    settings, trials = experiment.settings, experiment.trials
    assert trials is not None
    chosen, result, ordering = _fitted(experiment)
    unit, count = experiment.unit, int(result.trials.max(axis=0).sum())
    figure = population_figure(
        result, ordering, z_scores=settings.heights == "z", unit=unit, rate_unit=experiment.rate_unit
    )
    low, high = np.fmin.reduce(result.bandwidths), np.fmax.reduce(result.bandwidths)
    widths = f"{' to '.join(dict.fromkeys(map(number, (low, high))))} {unit}".strip()
    how = "typed" if settings.bandwidth else "optimal" if _optimised(result) else "default"
    if result.selector == "blend":
        how = METHODS["blend"].adjective
    facts = [
        Fact("Bandwidth", widths, "bandwidth"),
        Fact("Units", f"{len(result):,}"),
        Fact("Trials", f"{count:,}"),
        Fact("Aligned on", trials.align, "minor"),
        *(
            [Fact("Conditions", f"{len(result.conditions)}, by {trials.condition}", "minor")]
            if trials.condition
            else []
        ),
        Fact("Window", f"{' to '.join(map(number, result.window))} {unit}".strip(), "minor"),
        Fact("Spikes in trials", f"{result.table['spikes'].sum(dtype=float):,.0f}", "minor"),
    ]
    order = np.lexsort((-np.nan_to_num(result.table["peak_rate"]), result.table["p_value"]))
    return Report(
        headline=f"Rates of {count_of(len(result), 'unit')} in {count_of(count, 'trial')}: {how} bandwidth {widths}.",
        facts=tuple(facts),
        findings=() if experiment.is_withheld else _findings(result, settings.fdr),
        conclusion=result.responsive.tolist() if result.tested else None,
        provisional=not result.tested and not experiment.is_withheld,
        slider=_slider(chosen, result, unit),
        notes=result.notes,
        figures=(figure,),
        unit_table=UnitTable(
            _overview(experiment, result), "show", result.units[order[0]], partial(_detail, experiment, result)
        ),
        sheets={
            "units": Download("Units", partial(_units_sheet, result)),
            "rates": Download("Rates", partial(_matrix_sheet, result, "rates", "Rates")),
            "z_scores": Download("Z-scores", partial(_matrix_sheet, result, "z_scores", "Z-scores")),
            "mean": Download("Population mean", partial(_mean_sheet, result)),
            **tuning_sheets(experiment),
        },
        methods=_methods(experiment, result, ordering),
        code=partial(_script, experiment),
        results=partial(_records, result, ordering),
        arrays=partial(_arrays, result, ordering),
    )


def _fitted(experiment: Experiment) -> tuple[Population, Population, Ordering]:
    """The population at the chosen bandwidth, that at the one in force, and its rows in order."""
    settings, cache, trials = experiment.settings, experiment.cache, experiment.trials
    tests = not experiment.provisional and not experiment.is_withheld
    assert trials is not None
    key, stage = experiment.key(whole=tests), "Testing each unit" if tests else "Estimating each unit's rates"

    def fit() -> Population:
        return population(
            experiment.recording,
            onsets=trials.times,
            conditions=trials.conditions,
            executor=cache.executor,
            progress=lambda done, total: cache.advance(done / total),
            tests=tests,
            **experiment.keywords,
        )

    result = chosen = cache.get("units", key, fit, stage=stage, keep=1)
    if width := settings.bandwidth:
        result = cache.get("typed", (key, width), lambda: chosen.with_bandwidth(width), stage="Smoothing", keep=1)
    sort = settings.sort
    return (
        chosen,
        result,
        cache.get("order", (key, width, sort), lambda: rows_in_order(result, sort), stage="Sorting", keep=1),
    )


def _optimised(result: Population) -> bool:
    return result.selector != "typed" and all(note.kind != "flat" for note in result.notes)


def _slider(chosen: Population, result: Population, unit: str) -> Slider:
    """From the narrowest width that can be seen to one that leaves every rate nearly flat."""
    length = result.window[1] - result.window[0]
    optimal = chosen.bandwidth
    value = result.bandwidth or min(median(result.bandwidths), length / 2)
    return Slider(value, optimal, min(NARROWEST * length, optimal or value, value), max(length / 2, value), unit)


def _findings(result: Population, fdr: float) -> tuple[str, ...]:
    def finding(column: str, verb: str, verbs: str, missing: str) -> str:
        q_values, rate = result.table[column], f"(false discovery rate {100 * fdr:g}%)"
        tested, found = np.count_nonzero(~np.isnan(q_values)), np.count_nonzero(_found(result, column))
        among = count_of(tested, "unit" if tested == len(result) else "testable unit")
        if not result.tested:
            return f"Testing each unit for a {missing}…"
        if not tested:
            return f"No unit has the spikes and trials to test for a {missing}."
        if not found:
            return f"No {missing} was detected in {among} {rate}; a weak one may have been missed."
        return f"{found:,} of {among} {verbs if found == 1 else verb} {rate}."

    findings = [finding("q_value", "respond", "responds", "response")]
    if "conditions_q_value" in result.table:
        words = "differ between conditions", "differs between conditions", "difference between conditions"
        findings.append(finding("conditions_q_value", *words))
    return tuple(findings)


def _found(result: Population, column: str) -> Any:
    return result.table[column] <= 1 - result.level


def _overview(experiment: Experiment, result: Population) -> Sheet:
    """The table for the eye, to three digits."""
    table, unit, rate = result.table, experiment.unit, "spikes/s" if experiment.unit else ""
    decimals = 3 - math.floor(math.log10(result.window[1] - result.window[0]))

    def rounded(column: str) -> list[float]:
        return [float(f"{value:.3g}") for value in table[column].tolist()]

    def limits(row: int) -> str:
        low, high = (number(round(table[column][row], decimals)) for column in ("latency_low", "latency_high"))
        return f"{low} to {high}" if low else ""

    def verdicts(column: str) -> list[str]:
        found = np.where(_found(result, column), "Yes", "Not detected")
        return list(np.where(np.isnan(table[column]), "", found).tolist())

    columns: dict[str, Any] = {
        "Unit": result.units,
        axis_title("Baseline", rate): rounded("baseline"),
        axis_title("Peak", rate): rounded("peak_rate"),
        axis_title("Peak at", unit): table["peak_time"].round(decimals),
        axis_title("Latency", unit): table["latency"].round(decimals),
        axis_title("Its limits", unit): [limits(row) for row in range(len(result))],
        "First change": [FIRST_CHANGES.get(sign, "") for sign in table["sign"].tolist()],
        "Responds": verdicts("q_value"),
        "q": chances(table["q_value"].tolist()),
    }
    if "conditions_q_value" in table:
        columns["Conditions differ"] = verdicts("conditions_q_value")
        columns["q (differ)"] = chances(table["conditions_q_value"].tolist())
    if "depth" in table:
        columns["Depth"] = table["depth"]
    title = (
        "Units (the peak of a suppressed one is its trough)" if any(table["peak_rate"] < table["baseline"]) else "Units"
    )
    return Sheet("units", title, tuple(columns), tuple(columns.values()))


def _detail(experiment: Experiment, result: Population, name: str) -> Detail:
    index, unit = result.units.index(name), f" {experiment.unit}".rstrip()
    row = {column: values[index] for column, values in result.table.items()}
    findings = [f"{count_of(row['spikes'], 'spike')} in {count_of(row['trials'], 'trial')}."]
    whose, response = "Over all conditions the" if result.conditions[1:] else "The", ""
    if stretches := result.stretches_of(name):
        latency = None if np.isnan(row["latency"]) else row["latency"]
        when = latency_text(latency, (row["latency_low"], row["latency_high"]), result.level, experiment.unit)
        changes = [(own.sign, own.rate) for own in stretches]
        response = f"It responds: the {change_text(row['baseline'], changes, experiment.rate_unit, when)}"
    if row["spikes"] and not np.isnan(row["peak_rate"]):
        baseline = "" if np.isnan(row["baseline"]) else f", from a baseline of {number(row['baseline'], 3)}"
        peak = f"{number(row['peak_rate'], 3)} {experiment.rate_unit} at {number(row['peak_time'], 3)}{unit}"
        verb = "falls to" if row["peak_rate"] < row["baseline"] else "peaks at"
        findings.append(f"{whose} curve {verb} {peak}{baseline}.")
    for column, yes, no in (
        ("q_value", response, "No response was detected"),
        ("conditions_q_value", "Its conditions differ", "No difference between conditions was detected"),
    ):
        if not np.isnan(row.get(column, np.nan)):
            findings.append(f"{yes if _found(result, column)[index] else no} (q{p_text(row[column])[1:]}).")
    return unit_detail(experiment, name, findings, rates_figure(experiment, result, name))


def _units_sheet(result: Population) -> Sheet:
    columns: dict[str, Any] = {**result.table, "bandwidth": result.bandwidths}
    columns |= {name: chances(values.tolist()) for name, values in columns.items() if name.endswith("_value")}
    return Sheet("units", "Units", tuple(columns), tuple(columns.values()))


def _matrix_sheet(result: Population, key: str, title: str) -> Sheet:
    """A row for each unit and condition, and a column for each time."""
    units = [name for name in result.units for _ in result.conditions]
    columns = units, result.conditions * len(result), *getattr(result, key).reshape(len(units), -1).T
    return Sheet(key, title, ("unit", "condition", *(f"t = {time:.10g}" for time in result.x.tolist())), columns)


def _means(result: Population) -> dict[str, Any]:
    """The mean rate and the mean z-score with their limits, by condition and time."""
    means = {"rate": result.mean(level=0.95), "z_score": result.mean(z_scores=True, level=0.95)}
    parts = {"": "y", "_low": "low", "_high": "high"}
    return {name + suffix: getattr(mean, part) for name, mean in means.items() for suffix, part in parts.items()}


def _mean_sheet(result: Population) -> Sheet:
    means = _means(result)
    blocks = [
        (condition, {"time": result.x, **{name: values[index] for name, values in means.items()}})
        for index, condition in enumerate(result.conditions)
    ]
    return Sheet.stacked("mean", "Population mean", blocks, "condition")


def _records(result: Population, ordering: Ordering) -> dict[str, Any]:
    return {
        "x": result.x,
        "window": result.window,
        "conditions": result.conditions,
        "bandwidth": result.bandwidth,
        "table": {**result.table, "bandwidth": result.bandwidths},
        "order": ordering.order,
        "mean": _means(result),
        "rates": result.rates if result.rates.size <= MOST_IN_JSON else None,
    }


def _arrays(result: Population, ordering: Ordering) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in ("x", "rates", "z_scores", "trials", "bandwidths")},
        **{name: np.array(getattr(result, name), dtype=str) for name in ("units", "conditions")},
        **{name: values for name, values in result.table.items() if name not in ("unit", "trials")},
        "order": ordering.order,
        "shown_rates": ordering.rates,
    }


def _methods(experiment: Experiment, result: Population, ordering: Ordering) -> str:
    trials = experiment.trials
    assert trials is not None
    split = f", and split by {quoted(trials.condition)}" if trials.condition else ""
    sentences = [
        f"Trials were aligned on {quoted(trials.align)} of the table {quoted(trials.table)}{split}.",
        result.methods,
        ordering.caption,
        *([Z_SCORES] if experiment.settings.heights == "z" else []),
        *([MEAN_BAND] if len(result) >= FEWEST_FOR_BAND else []),
        *tuning_methods(experiment),
    ]
    cited = {KERNEL_2010: _optimised(result), BENJAMINI_HOCHBERG_1995: True}
    return "\n\n".join([" ".join(sentences), *(work.entry for work, used in cited.items() if used)])


def _script(experiment: Experiment) -> str:
    settings, trials = experiment.settings, experiment.trials
    assert trials is not None
    onsets = call("recording.onsets", table=trials.table, align=trials.align, conditions=trials.condition or False)
    data = {"onsets": Code("trials.times"), "conditions": Code("trials.conditions")}
    keywords = experiment.keywords | ({"tests": False} if experiment.is_withheld else {})
    lines = [
        f"trials = {onsets}",
        "",
        f"population = {call('kc.population', 'recording', **data, **keywords)}",
    ]
    if settings.bandwidth:
        lines.append(f"population = population.with_bandwidth({settings.bandwidth!r})")
    lines += [
        f"ordering = population.ordered({settings.sort!r})",
        "print(population)",
        "# To draw it: kc.plot(population)",
    ]
    return experiment.script(lines)

"""The report of a recording with events: each unit's response to them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from kde_core.arrays import median
from kde_core.estimators.methods import METHODS
from kde_core.figure import Figure
from kde_core.notes import findings_on
from kde_core.observations.replicates import LEAST_TRIALS
from kde_core.reading.cells.accounts import quoted
from kde_core.recordings.joining import SESSION
from kde_core.recordings.population import Population, population
from kde_core.recordings.population.overview import Ordering
from kde_core.recordings.population.unit_groups import UnitGroups
from kde_core.references import (
    BENJAMINI_HOCHBERG_1995,
    KERNEL_2010,
    MAZUREK_2014,
    RAINER_1998,
    SKAGGS_1993,
    with_references,
)
from kde_core.report.code import Code, call
from kde_core.report.model import Fact, Report, Slider, UnitTable
from kde_core.views.population.discoveries import discovery_sentence
from kde_core.views.population.experiment import Experiment
from kde_core.views.population.responses.conditions import conditions_overview
from kde_core.views.population.responses.heat_map import FEWEST_FOR_BAND, population_figure, rows_in_order
from kde_core.views.population.responses.sheets import arrays, downloads, overview_sheet, records
from kde_core.views.population.responses.unit import response_detail
from kde_core.views.population.responses.unit_groups import group_findings, group_sheets
from kde_core.views.population.responses.windows import windows_figure
from kde_core.views.population.tuning import tuning_methods, tuning_sheets
from kde_core.wording import count_of, number

Z_SCORES = "Z-scores are rates less the unit's baseline, over their Poisson standard error at that baseline."
MEAN_BAND = "The band of the population mean is Student's pointwise 95% interval across units."
NARROWEST = 0.002  # Of the window: about two dots of the heat map.


class Fitted(NamedTuple):
    """The population at the ``chosen`` bandwidth and as it is in force, with its rows in order and in their groups."""

    chosen: Population
    result: Population
    ordering: Ordering
    groups: UnitGroups | None


def response_report(experiment: Experiment) -> Report:
    """The heat map, the findings and the table of units."""
    fitted = _fitted(experiment)
    chosen, result, ordering, groups = fitted
    settings, unit = experiment.settings, experiment.unit
    facts = _facts(experiment, result)
    how = "typed" if settings.bandwidth else "optimal" if _optimised(result) else "default"
    if result.selector == "blend":
        how = METHODS["blend"].adjective
    clearest = result.units[np.lexsort((-np.nan_to_num(result.table["peak_rate"]), result.table["p_value"]))[0]]
    units, trials = count_of(len(result), "unit"), count_of(_trial_count(result), "trial")
    is_different = [pair.p_value <= settings.fdr for pair in groups.pairs] if groups else []
    title = str(settings.unit_group)
    return Report(
        headline=f"Rates of {units} in {trials}: {how} bandwidth {facts[0].text}.",
        facts=facts,
        findings=() if experiment.is_withheld else findings_on("population", _findings(experiment, result, groups)),
        conclusion=[*result.responsive.tolist(), *is_different] if result.tested else None,
        provisional=not result.tested and not experiment.is_withheld,
        slider=_slider(chosen, result, unit),
        notes=(*result.notes, *experiment.notes),
        figures=_figures(experiment, fitted),
        tables=group_sheets(groups, title, unit, experiment.rate_unit, tested=result.tested) if groups else (),
        unit_table=UnitTable(
            overview_sheet(experiment, result), "show", clearest, partial(response_detail, experiment, result)
        ),
        sheets=downloads(experiment, result) | tuning_sheets(experiment),
        automatic={"baseline": result.baseline and list(result.baseline), "evoked": list(result.evoked)},
        methods=_methods(experiment, fitted),
        code=partial(_script, experiment),
        results=partial(records, result, ordering, groups),
        arrays=partial(arrays, result, ordering),
    )


def _fitted(experiment: Experiment) -> Fitted:
    """Each step is kept, so that other windows or another bandwidth repeat none of the tests."""
    settings, cache = experiment.settings, experiment.cache
    tests = not experiment.provisional and not experiment.is_withheld
    key, stage = experiment.key(whole=tests), "Testing each unit" if tests else "Estimating each unit's rates"
    keywords = {"onsets": experiment.trials, "tests": tests, **experiment.workers, **experiment.keywords}
    smoothed = chosen = cache.get(
        "units", key, partial(population, experiment.recording, **keywords), stage=stage, keep=1
    )
    if width := settings.bandwidth:
        smoothed = cache.get("typed", (key, width), partial(chosen.with_bandwidth, width), stage="Smoothing", keep=1)
    result, windows = smoothed, (settings.baseline, settings.evoked)
    if any(windows):
        result = cache.get("windows", (key, width, windows), partial(smoothed.with_windows, *windows), keep=1)
    order_key = key, width, settings.baseline, settings.sort
    ordering = cache.get("order", order_key, partial(rows_in_order, result, settings.sort), stage="Sorting", keep=1)
    if experiment.unit_labels is None:
        return Fitted(chosen, result, ordering, None)
    groups = result.compare_units(experiment.unit_labels)
    return Fitted(chosen, result, ordering.grouped(groups.rows), groups)


def _trial_count(result: Population) -> int:
    """That of the unit with the most in each condition."""
    return int(result.trials.max(axis=0).sum())


def _facts(experiment: Experiment, result: Population) -> tuple[Fact, ...]:
    trials, unit = experiment.trials, experiment.unit
    assert trials is not None
    narrowest, widest = np.fmin.reduce(result.bandwidths), np.fmax.reduce(result.bandwidths)
    widths = " to ".join(dict.fromkeys(map(number, (narrowest, widest))))
    sessions = len(set(experiment.recording.properties.get(SESSION, {}).values()))
    facts = [
        Fact("Bandwidth", f"{widths} {unit}".strip(), "bandwidth"),
        Fact("Units", f"{len(result):,}"),
        Fact("Trials", f"{_trial_count(result):,}"),
    ]
    if sessions > 1:
        per_unit = result.table["trials"]
        counts = " to ".join(dict.fromkeys(f"{count:,}" for count in (per_unit.min(), per_unit.max())))
        facts[-1:] = [Fact("Sessions", f"{sessions:,}"), Fact("Trials per unit", counts)]
    facts.append(Fact("Aligned on", trials.align, "minor"))
    if trials.condition:
        facts.append(Fact("Conditions", f"{len(result.conditions)}, by {trials.condition}", "minor"))
    facts.append(Fact("Window", f"{' to '.join(map(number, result.window))} {unit}".strip(), "minor"))
    facts.append(Fact("Spikes in trials", f"{result.table['spikes'].sum(dtype=float):,.0f}", "minor"))
    return tuple(facts)


def _figures(experiment: Experiment, fitted: Fitted) -> tuple[Figure, ...]:
    _, result, ordering, groups = fitted
    settings, unit, rate_unit = experiment.settings, experiment.unit, experiment.rate_unit
    z_scores = settings.heights == "z"
    figures = [
        population_figure(
            result,
            ordering,
            z_scores=z_scores,
            unit=unit,
            rate_unit=rate_unit,
            ranges=settings,
            condition_label=experiment.condition_label,
        ),
        windows_figure(result, groups.rows if groups else {}, unit, rate_unit),
    ]
    if result.conditions[1:] and len(result) > 1:  # A lone unit's conditions are in its detail.
        figures.append(conditions_overview(result, ordering.order.tolist(), experiment.condition_label, rate_unit))
    return tuple(figures)


def _optimised(result: Population) -> bool:
    return result.selector != "typed" and all(note.kind != "flat" for note in result.notes)


def _slider(chosen: Population, result: Population, unit: str) -> Slider:
    """From the narrowest width that can be seen to one that leaves every rate nearly flat."""
    length = result.window[1] - result.window[0]
    optimal = chosen.bandwidth
    value = result.bandwidth or min(median(result.bandwidths), length / 2)
    return Slider(value, optimal, min(NARROWEST * length, optimal or value, value), max(length / 2, value), unit)


def _findings(experiment: Experiment, result: Population, groups: UnitGroups | None) -> tuple[str, ...]:
    if not result.tested:
        return ("Testing each unit for a response…",)
    table, most = result.table, int(result.table["trials"].max())
    if most < LEAST_TRIALS:
        return (
            f"Nothing was tested: no unit has more than {count_of(most, 'trial')}, and a test takes {LEAST_TRIALS}.",
        )
    findings = [discovery_sentence(table["q_value"], result.level, "respond", "responds", "response")]
    if result.conditions[1:] and np.count_nonzero(result.trials.max(axis=0) >= LEAST_TRIALS) < 2:
        findings.append(f"The conditions were not compared: that takes two with {LEAST_TRIALS} trials each.")
    elif result.conditions[1:]:
        words = "differ between conditions", "differs between conditions", "difference between conditions"
        findings.append(discovery_sentence(table["conditions_q_value"], result.level, *words))
    return (*findings, *(group_findings(groups, experiment.rate_unit) if groups else ()))


def _methods(experiment: Experiment, fitted: Fitted) -> str:
    trials, (_, result, ordering, groups) = experiment.trials, fitted
    assert trials is not None
    split = f", and split by {quoted(trials.condition)}" if trials.condition else ""
    sentences = [
        f"Trials were aligned on {quoted(trials.align)} of the table {quoted(trials.table)}{split}.",
        result.methods,
        *([groups.methods] if groups and groups.methods and result.tested else []),
        ordering.caption,
        *([Z_SCORES] if experiment.settings.heights == "z" else []),
        *([MEAN_BAND] if len(result) >= FEWEST_FOR_BAND else []),
        *tuning_methods(experiment, of_all=False),
    ]
    works = KERNEL_2010, BENJAMINI_HOCHBERG_1995, RAINER_1998, MAZUREK_2014, SKAGGS_1993
    return with_references(" ".join(sentences), *works)


def _script(experiment: Experiment) -> str:
    settings, trials = experiment.settings, experiment.trials
    assert trials is not None
    onsets = call("recording.onsets", table=trials.table, align=trials.align, conditions=trials.condition or False)
    windows = {"baseline": settings.baseline, "evoked": settings.evoked}
    keywords = experiment.keywords | windows | ({"tests": False} if experiment.is_withheld else {})
    lines = [
        f"trials = {onsets}",
        "",
        f"population = {call('kc.population', 'recording', onsets=Code('trials'), **keywords)}",
    ]
    if settings.bandwidth:
        lines.append(f"population = population.with_bandwidth({settings.bandwidth!r})")
    if settings.unit_group:
        lines.append(f"groups = population.compare_units(recording.properties[{settings.unit_group!a}])")
    lines += [
        f"ordering = population.ordered({settings.sort!r})",
        "print(population)",
        "# To draw it: kc.plot(population)",
    ]
    return experiment.script(lines)

"""Tables and reports for tests."""

import numpy as np

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.report.form import form
from kde_core.views.registry import VIEWS
from kde_core.views.reporter import Reporter

NORMAL = np.random.default_rng(0).normal(size=1000)


def column(values, header="x"):
    return header + "\n" + "".join(f"{value!r}\n" for value in np.asarray(values).tolist())


def long_form(groups):
    rows = [f"{name},{value!r}\n" for name, values in groups.items() for value in np.asarray(values).tolist()]
    return "group,x\n" + "".join(rows)


def report_of(text, view="density", **options):
    return Reporter().report(kc.read_table(text=text), view, options)


def example(name, **options):
    chosen = EXAMPLES[name]
    return report_of(chosen.text, chosen.view, **{**chosen.options, **options})


def figure(report, key="main"):
    return next(figure for figure in report.figures if figure.key == key)


def layers(drawn, kind):
    return [layer for panel in drawn.panels for layer in panel.layers if isinstance(layer, kind)]


def facts(report):
    return {fact.label: fact.text for fact in report.facts}


def kernel_sum(values, width, at):
    distances = (np.asarray(at)[:, None] - np.asarray(values)) / width
    return np.exp(-0.5 * distances**2).mean(axis=1) / (width * np.sqrt(2 * np.pi))


def declared(view):
    return VIEWS[view].settings.declared


def resolve(view, options):
    return VIEWS[view].settings(options).values


def form_of(view, *arguments):
    return form(VIEWS[view].settings, *arguments)

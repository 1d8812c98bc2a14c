"""Tables and reports for tests."""

import numpy as np

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.report.form import form
from kde_core.views.registry import VIEWS
from kde_core.views.reporter import Reporter

NORMAL = np.random.default_rng(0).normal(size=1000)
SENTENCE = "Body mass of three species of penguins in the Palmer Archipelago"


def column(values, header="x"):
    return header + "\n" + "".join(f"{value!r}\n" for value in np.asarray(values).tolist())


def long_form(groups):
    rows = [f"{name},{value!r}\n" for name, values in groups.items() for value in np.asarray(values).tolist()]
    return "group,x\n" + "".join(rows)


def groups(count, name="g{}"):
    return long_form({name.format(index): NORMAL[40 * index : 40 * index + 40] + index for index in range(count)})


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


def recording_files(units=10, trials=60, conditions=2, seed=0):
    """Files of spikes at 8 a second and of onsets 2 s apart.

    The first half of the units burst for 50 ms: u0 from 50 ms after the onset, and each next one 20 ms later. u0 does
    so only in the first condition.
    """
    random, onsets, lines = np.random.default_rng(seed), 1.0 + 2 * np.arange(trials), ["unit,time (s)"]
    for unit in range(units):
        evoking = onsets[:: conditions if unit == 0 else 1] if unit < units // 2 else onsets[:0]
        starts = np.repeat(evoking, random.poisson(4, len(evoking))) + 0.05 + 0.02 * (unit % 30)
        times = np.r_[random.uniform(0, 2 * trials + 1, 16 * trials), starts + 0.05 * random.random(len(starts))]
        lines += [f"u{unit},{time!r}" for time in np.sort(times).tolist()]
    events = [f"{onset},{onset + 0.5},c{row % conditions}" for row, onset in enumerate(onsets)]
    tables = {"spikes.csv": lines, "trials.csv": ["onset (s),offset (s),condition", *events]}
    return [(name, "\n".join(rows).encode()) for name, rows in tables.items()]

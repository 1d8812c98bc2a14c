"""What a report adds to the library's own work, and how large its JSON is."""

import json
from functools import partial
from itertools import count

import numpy as np

import kde_core as kc
from kde_core.views.reporter import Reporter
from tests.benchmarks.harness import Row, best_times
from tests.report.making import column, long_form

TITLE = "Reports: a slider step and a zoom beside the first answer"
WASM = True


def cases():
    random = np.random.default_rng(11)
    yield "1e4 values", "density", {}, column(random.normal(size=10**4))
    yield "1e6 values", "density", {}, column(random.normal(size=10**6))
    yield "1e5 heavy-tailed values", "density", {}, column(random.standard_cauchy(10**5))
    yield "16 groups", "density", {}, long_form({f"g{k}": random.gamma(k + 1, size=600) for k in range(16)})
    trials = np.sort(random.beta(2, 3, size=(1000, 60)), axis=1)
    text = "trial,time\n" + "".join(f"{k},{time:.6f}\n" for k, row in enumerate(trials, 1) for time in row)
    yield "1000 trials", "rate", {"window": [0, 1]}, text


def shown(reporter, table, view, options):
    return json.dumps(reporter.report(table, view, options).to_json())


def rows(case, view, options, text):
    table, reporter, steps = kc.read_table(text=text), Reporter(), count(1)
    first = reporter.report(table, view, options)
    axis, again = first.figures[0].panels[0].x, partial(shown, reporter, table, view)
    fresh, slider, zoom = best_times(
        lambda: shown(Reporter(), table, view, options),
        lambda: again({**options, "bandwidth": first.slider.value * (1 + next(steps) / 1000)}),
        lambda: again({**options, "zoom": [axis.low, (axis.low + axis.high) / 2]}),
    )
    yield Row(f"{case}: slider step", ours=slider, peer=fresh, ratio=fresh / slider)
    yield Row(f"{case}: zoom", ours=zoom, peer=fresh, ratio=fresh / zoom)
    yield Row(f"{case}: JSON", ours=len(again(options)), at_most=500_000, unit="B")


def run():
    for case in cases():
        yield from rows(*case)

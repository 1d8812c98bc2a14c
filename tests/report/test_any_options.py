"""Whatever the options, awkward data give a whole report or an InputError."""

import json
import re
from contextlib import suppress

import numpy as np
import pytest

import kde_core as kc
from kde_core.report.export import python_code, to_json
from kde_core.views.curves.report import TRIAL_OPTIONS, VALUE_OPTIONS
from kde_core.views.reporter import Reporter
from tests.report.making import NORMAL, column, declared, form_of, long_form, resolve

TEXTS = [
    "1\n2\n",
    "5\n",
    column(np.round(np.exp(NORMAL[:80]) + 1)),
    column(np.r_[NORMAL[:60], 1e12]),
    column(NORMAL[:60] * 1e-15),
    column(NORMAL[:60] + 1.7e9),
    column(np.r_[np.ones(25), np.abs(NORMAL[:60])]),
    long_form({"a": np.abs(NORMAL[:40]), "b": [2.5] * 6, "c": [1, 3]}),
    long_form({"a": np.abs(NORMAL[:40]), "b": np.abs(NORMAL[40:70]) * 3}),
    "g,x\n"
    + "".join(
        f"{'ab'[n % 2]},{'<0.8' if x < 0.8 else '>3' if x > 3 else x}\n" for n, x in enumerate(np.exp(NORMAL[:90]))
    ),
    column(NORMAL[:60] * 70 % 360, "direction"),
    column(np.r_[np.zeros(9), np.abs(NORMAL[:40])]),
    "0.11 0.35\n\n0.12 0.31 0.8\n",
]
UNFIT_DATA = (
    "only one value|all equal|outside the bounds|no place below 0|at least two trials|cannot be guessed"
    "|cannot be told apart|makes over 1,000,000 trials|no log axis and no detection|leaves one part empty"
    "|in decades, and this one is too wide|must begin above 0 on a log axis|have no level to be shown at"
    "|cannot end at a detection limit|either log or asinh"
)
TYPED = {
    "bandwidth": [0.01, 50],
    "bin_width": [0.3],
    "asinh": [True, 0.5],
    "bounds": [[0, None], [-4, 9]],
    "window": [[0, 1], [-1, None]],
    "zoom": [[0.5, 0.6], [-1e9, None]],
    "quantiles": [[0, 0.5, 1]],
    "interval": [[None, 1]],
    "holdout_widths": [[0.5], [0.1, 1]],
    "stiffness": [1],
    "sample": [3],
    "period": [0.5],
    "stimulus": [[0.2]],
}


def random_options(view, random):
    """Options that the form would let through together. A histogram is of values or of trials."""
    options = {"resamples": 20}
    other_kind = (VALUE_OPTIONS, TRIAL_OPTIONS)[random.integers(2)] if view == "histogram" else ()
    for option in declared(view):
        fixed = [] if callable(option.choices) else [value for value, _ in option.choices]
        values = [not option.default] if option.kind == "flag" else TYPED.get(option.name, fixed)
        wanted = values and option.section != "reading" and option.name not in other_kind
        if wanted and random.random() < (0.6 if option.name == "method" else 0.25):
            with suppress(kc.InputError):
                options = resolve(view, {**options, option.name: values[random.integers(len(values))]})
    return options


def attempt(seed):
    random = np.random.default_rng(seed)
    view = ("density", "density", "rate", "histogram")[random.integers(4)]
    table, options = kc.read_table(text=TEXTS[seed % len(TEXTS)]), random_options(view, random)
    try:
        report = Reporter().report(table, view, options)
    except kc.InputError as error:
        assert re.search(UNFIT_DATA, str(error)), (seed, error)
        assert form_of(view, table, options)
        return None
    for figure in json.loads(json.dumps(report.to_json(), allow_nan=False))["figures"]:
        for axis in [panel[side] for panel in figure["panels"] for side in "xy"]:
            assert (0 if axis["log"] else -np.inf) < axis["low"] < axis["high"], (seed, figure["key"])
    assert json.loads(to_json(report))["series"]
    assert all(report.sheet(key).to_csv() for key in report.sheets)
    assert compile(python_code(report), "script", "exec")
    assert json.dumps(form_of(view, table, options, report))
    return report


@pytest.mark.native
def test_random_options():
    assert np.mean([attempt(seed) is not None for seed in range(120)]) >= 0.7

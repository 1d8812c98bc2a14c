"""The methods paragraph says what was done, and nothing else."""

import numpy as np
import pytest

from kde_core.estimators.methods import METHODS
from tests.core.oracles import R
from tests.core.test_rates import response
from tests.report.making import NORMAL, column, long_form, report_of

WAITS = R(0).exponential(size=300)
HEAPED = np.r_[(2 * NORMAL[:400]).round() / 2, NORMAL[400:].round(1)]
PAPER = "Kernel bandwidth optimization"
TREATMENTS = [
    "rounding step",
    "design effect",
    "heaped",
    "point mass",
    "bounded",
    "reflected",
    "standard error",
    "left out",
]


def check(text, said, unsaid):
    assert [words for words in said if words not in text] == []
    assert [words for words in unsaid if words in text] == []


WORDS = {
    "auto": (["mean integrated squared error", PAPER], ["different trials"]),
    "shimazaki": (["mean integrated squared error", PAPER], ["modified"]),
    "adaptive": (["locally adaptive", "plus a term", "rescaled to its area", "its median", PAPER], ["same cost"]),
    "blend": (["not a kernel sum", "pilot", PAPER], ["Gaussian kernel"]),
    "holdout": (["held-out data (25%"], [PAPER]),
    "likelihood": (["leave-one-out"], [PAPER]),
    "lscv": (["least-squares cross-validation", "Bowman AW"], [PAPER]),
    "sheather-jones": (["Sheather SJ, Jones MC (1991)"], [PAPER]),
    "isj": (["Botev ZI"], [PAPER]),
    "silverman": (["0.9 min(sd, IQR/1.34)", "Silverman BW"], [PAPER]),
    "scott": (["1.06 sd", "Scott DW"], [PAPER]),
}


@pytest.mark.parametrize("method", [name for name, each in METHODS.items() if not (each.needs or each.shares)])
def test_each_method_on_a_clean_sample(method):
    report = report_of(column(NORMAL), method=method)
    bandwidth = report.results()["series"][0]["bandwidth"]
    check(
        report.methods, [*WORDS[method][0], "1,000 values", f"was {bandwidth:.4g}."], [*WORDS[method][1], *TREATMENTS]
    )


@pytest.mark.parametrize(
    ("x", "options", "said", "unsaid"),
    [
        (WAITS, {}, ["inferred from the data", "bounded at 0; kernels were reflected there, in the cost"], []),
        (WAITS, {"bounds": [0, None]}, ["bounded at 0"], ["inferred"]),
        (WAITS, {"bounds": ["none", "none"]}, [], ["bounded", "reflected"]),
        (WAITS, {"method": "scott"}, ["reflected"], ["in the cost"]),
        (WAITS, {"method": "blend"}, ["bounded at 0."], ["reflected"]),
        (
            (50 * WAITS).round() + 1,
            {"log": True, "bounds": [0, None]},
            ["logarithm", "rounding step of 1"],
            ["bounded"],
        ),
        (NORMAL.round(1), {}, ["rounding step of 0.1"], ["design effect", "The curve was made"]),
        (NORMAL.round(1), {"method": "adaptive"}, ["The curve was made from the values as spread"], []),
        (NORMAL.round(1), {"bandwidth": 0.3}, ["set by hand"], ["In choosing", PAPER]),
        (NORMAL.repeat(2), {}, ["design effect of 2."], ["rounding"]),
        (NORMAL.repeat(2), {"bandwidth": 0.3, "band": True}, ["Bands allow for repeated rows"], ["In choosing"]),
        (HEAPED, {}, ["heaped on a coarser step of 0.5"], []),
        (HEAPED, {"bandwidth": 0.1}, ["The curve was made with the heaped values spread"], []),
        (HEAPED, {"bandwidth": 0.5}, [], ["heaped"]),
        (np.r_[np.zeros(101), NORMAL[:900]], {}, ["point mass: 9.99% at 0"], []),
        (np.r_[np.zeros(101), NORMAL[:900]], {"histogram": True}, ["counted in the bins", "bin size of a time"], []),
        (R(41).normal(size=100), {}, ["within one standard error"], []),
        (R(41).normal(size=100), {"method": "lscv"}, ["within one standard error"], []),
        (R(1).uniform(size=300), {"bounds": [0, 1]}, ["flat line"], ["was 2."]),
        (NORMAL, {"method": "scott", "kernel": "boxcar"}, ["rescaled to equal smoothing"], []),
        ([1, 2, 3] * 9, {"band": True, "level": 0.9}, ["90% Wilson interval"], ["kernel", "Bands", "bounded", PAPER]),
    ],
)
def test_each_treatment(x, options, said, unsaid):
    check(report_of(column(x), **options).methods, said, unsaid)


def test_groups_are_named_where_they_differ():
    text = report_of(long_form({"a": NORMAL.round(1), "b": NORMAL[:200], "c": [2.0] * 5})).methods
    check(text, ["For a, in choosing the bandwidth, values were", "No estimate could be made for c."], ["For b"])


def trials_text(count):
    return "\n".join(" ".join(map(repr, np.sort(row).tolist())) for row in response(R(0), count))


@pytest.mark.parametrize(
    ("count", "options", "said", "unsaid"),
    [
        (20, {"band": True}, ["pairs of events from different trials", "variance taken across trials"], ["left out"]),
        (20, {"method": "trials", "histogram": True}, ["different trials only", "reflected at its edges"], []),
        (20, {"method": "shimazaki", "histogram": True}, [PAPER], ["different trials"]),
        (3, {"band": True}, ["assuming Poisson events"], ["different trials"]),
        (20, {"window": [0.2, 0.7]}, ["outside the window", "from 0.2 to 0.7"], []),
        (20, {"kernel": "alpha"}, ["causal alpha", "not corrected"], ["reflected"]),
        (500, {}, ["500 trials"], ["random"]),
    ],
)
def test_rates(count, options, said, unsaid):
    report = report_of(trials_text(count), "rate", **{"window": [0, 1], "unit": "s", **options})
    check(report.methods, said, unsaid)


def test_cells_left_out_and_trials_cut_are_told():
    check(report_of("x\n1.5\nNA\n2.5\n4.1\n3.3\n").methods, ["left out 1 cell of “x”"], [])
    cut = report_of(column(np.arange(0.25, 30, 0.5)), "rate", onsets=[5, 15], window=[0, 2], unit="s")
    check(cut.methods, ["cut into trials at 2 onsets", "8 events in 2 trials"], [])

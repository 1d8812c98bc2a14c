"""Real files through the whole way: the offered columns, each guess as an option, and the reproducing code."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.report.export import python_code
from kde_core.views.reporter import Reporter
from tests.report.making import form_of

pytestmark = pytest.mark.native


@pytest.mark.parametrize(
    ("names", "view", "sizes"),
    [
        (["faithful_107.txt"], "density", [107]),
        (["galaxies.csv", "nerve.dat"], "density", [82, 799]),
        (["DZ.csv"], "density", None),
        (["starling_st11_A8.txt", "starling_st11_B0.txt"], "rate", [103, 12]),
        (["stn_10_spikes-1.mat"], "rate", [2933, 1763]),
        (["stn_10_spikes-1.mat"], "density", [2933, 1763]),
    ],
)
def test_real_files(shared_data, names, view, sizes):
    paths = [shared_data / name for name in names]
    table, reporter = kc.read_table(paths if len(paths) > 1 else paths[0]), Reporter()
    report = reporter.report(table, view, {})
    series = report.results()["series"]
    assert [one["n"] for one in series] == sizes if sizes else sum(one["n"] for one in series) == 1534
    assert all(note.action for note in report.notes if note.remedy)

    made = {}
    exec(python_code(report, list(map(str, paths))), made)
    for one in series:
        np.testing.assert_allclose(made["heights"][one["name"]], one["y"], rtol=1e-12)

    for field in form_of(view, table, {}, report):
        for choice in field["choices"][:4] if field["section"] == "data" else ():
            assert reporter.report(table, view, {**field["keep"], field["name"]: choice["value"]}).headline
        if field["section"] == "reading" and field["automatic"] is not None and len(paths) == 1:
            told = kc.read_table(paths[0], **{field["name"]: field["automatic"]})
            assert Reporter().report(told, view, {}).headline == report.headline

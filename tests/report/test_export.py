import csv
import io
import json
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote_plus

import numpy as np
import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.report.export import python_code, to_json
from kde_core.report.sheet import Sheet
from kde_core.views.links import from_link, to_link
from kde_core.views.positions import names_in
from kde_core.views.registry import TABS
from tests.report.making import NORMAL, column, declared, example, report_of, resolve

HOSTILE = "=1+1'); raise SystemExit # \\ <b>"
FROZEN = Path(__file__).with_name("version_1.json")


def run_code(report, text, folder, monkeypatch):
    monkeypatch.chdir(folder)
    Path("data.txt").write_text(text, encoding="utf-8")
    names = {}
    exec(python_code(report), names)
    return names


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("faithful", {"histogram": True, "band": True, "sample": 5, "quantiles": [0.5], "interval": [None, 3]}),
        ("faithful", {"bandwidth": 0.2, "kernel": "boxcar", "bounds": [1, None], "weights": "waiting (min)"}),
        ("faithful", {"method": "holdout", "holdout_fraction": 0.4, "seed": 3, "column": "2"}),
        ("mixture", {"adaptive_window": "gauss", "stiffness": 0.5}),
        ("penguins", {"shared": True, "area": "n"}),
        ("ages", {}),
        ("spikes", {"unit": "ms", "difference": True, "method": "trials", "trial_count": [26, 27]}),
        ("spikes", {"band_method": "bootstrap", "resamples": 20, "seed": 4, "histogram": True}),
    ],
)
def test_the_code_reproduces_the_numbers(name, options, tmp_path, monkeypatch):
    report = example(name, **options)
    names = run_code(report, EXAMPLES[name].text, tmp_path, monkeypatch)
    exported = json.loads(to_json(report))["series"]
    assert [series["name"] for series in exported] == list(names["curves"])
    for series in exported:
        key = series["name"]
        np.testing.assert_allclose(names["curves"][key].x, series["x"], rtol=1e-12)
        np.testing.assert_allclose(names["heights"][key], series["y"], rtol=1e-12)
        if "band" in series:
            np.testing.assert_allclose(names["bands"][key].high * names.get("per_second", 1), series["band"]["high"])
        if "histogram" in series:
            assert names["histograms"][key].counts.tolist() == series["histogram"]["counts"]
        if "sample" in series:
            assert (names["draws"][key].tolist(), names["shares"][key]) == (series["sample"], series["share"])


def test_a_hostile_column_name_stays_text(tmp_path, monkeypatch):
    text = f'other,"{HOSTILE}"\n' + "".join(f"{a:.5f},{b:.5f}\n" for a, b in NORMAL.reshape(-1, 2))
    report = report_of(text, column=HOSTILE)
    (curve,) = run_code(report, text, tmp_path, monkeypatch)["curves"].values()
    assert curve.selection.value == report.slider.value
    assert next(csv.reader(io.StringIO(report.sheet("curve").to_csv())))[0] == "'" + HOSTILE


@pytest.mark.parametrize("text", ["=A1", "+A1", "-A1", "@A1", " =A1", "\t=A1", "\r=A1", "a;=A1", "a\n=A1", "a,=A1"])
@pytest.mark.parametrize("delimiter", ",\t")
def test_no_cell_is_a_formula(text, delimiter):
    written = Sheet("", "", (text, "x"), ([text], np.array([-1.5]))).to_csv(delimiter)
    header, row = csv.reader(io.StringIO(written), delimiter=delimiter)
    assert row == [header[0], "-1.5"]
    assert not any(part.strip().startswith(tuple("=+-@")) for part in header[0].split(";"))


def test_csv_has_every_digit():
    report = report_of(column(NORMAL + 1.7e9), band=True)
    (series,) = report.results()["series"]
    x, y, low, *_ = np.loadtxt(io.StringIO(report.sheet("curve").to_csv()), delimiter=",", skiprows=1).T
    assert np.array_equal([x, y, low], [series["x"], series["y"], series["band"]["low"]])
    assert len({row[0] for row in report.sheet("curve").to_json(count=20)["rows"]}) == 20


def test_the_methods_paragraph_gives_the_figures_and_cites_what_it_used():
    report = example("spikes", histogram=True, bandwidth=0.02, kernel="alpha", band=False)
    for words in ("causal alpha", "25 trials", "0.02 s", "-0.5 to 1 s", "(2007)", kc.__version__):
        assert words in report.methods
    assert "(2010)" not in report.methods
    assert "reflect" not in report.methods
    assert "29:171" in example("faithful").methods


def shape(value):
    """Every path of keys in a document."""
    if isinstance(value, dict):
        return {(key, *rest) for key, item in value.items() for rest in shape(item) | {()}}
    return set().union(*map(shape, value)) if isinstance(value, list) else set()


def test_version_1_json_keeps_its_fields_and_its_settings_still_run():
    frozen = json.loads(FROZEN.read_text(encoding="utf-8"))
    now = json.loads(to_json(example("spikes", **frozen["settings"])))
    assert shape(frozen) <= shape(now)
    assert now["version"] == 1
    assert now["settings"].items() >= frozen["settings"].items()
    for old, new in zip(frozen["series"], now["series"], strict=True):
        assert all(new[name] == old[name] for name in ("name", "n", "trials", "window", "method", "kernel"))
        assert new["cost"]["value"] == pytest.approx(old["cost"]["value"], rel=0.005)


def test_a_version_1_link_opens_whole():
    link = "#v=1&view=density&example=penguins&column=%5B%22body+mass+%28g%29%22%5D&group=species&method=adaptive"
    link += "&bounds=%5B0.0,null%5D&band=true&level=0.9&rug=false"
    options = {"column": ["body mass (g)"], "group": "species", "method": "adaptive", "bounds": [0, None]}
    options |= {"band": True, "level": 0.9, "rug": False}
    assert from_link(link) == {"view": "density", "example": "penguins", "options": options | {"shared": False}}


@pytest.mark.parametrize("name", EXAMPLES)
def test_links_restore_examples(name):
    view, options = EXAMPLES[name].view, EXAMPLES[name].options
    opened = from_link(to_link(view, options, name, names_in(kc.read_table(text=EXAMPLES[name].text or "1"))))
    assert (opened["view"], opened["example"], resolve(view, opened["options"])) == (view, name, resolve(view, options))


@pytest.mark.parametrize("view", TABS)
@pytest.mark.parametrize("name", [None, "iris"])
def test_no_typed_word_reaches_a_link(view, name):
    options = dict.fromkeys((option.name for option in declared(view)), "secret")
    options |= {"onsets": [777.0], "skip@secret": 1, "x_label": "777"}
    link = unquote_plus(to_link(view, options, name, None if name else {"column:1": "secret"}))
    assert "secret" not in link
    assert "777" not in link


@pytest.mark.parametrize(
    ("link", "message"),
    [("v=3&view=density", "newer"), ("view=density", "incomplete"), ("v=1&view=rate&window=[0,", "Window")],
)
def test_broken_links_say_so(link, message):
    with pytest.raises(kc.InputError, match=message):
        from_link(link)


@pytest.mark.parametrize(("unit", "version", "area"), [("ms", 1, 2000), ("s", 1, 2), (None, 2, 2), ("years", 2, 2)])
def test_a_rate_is_per_second_in_version_1(unit, version, area):
    document = json.loads(to_json(report_of("100 200 700\n300\n", "rate", unit=unit, window=[0, 900])))
    (series,) = document["series"]
    assert (document["version"], np.trapezoid(series["y"], series["x"])) == (version, pytest.approx(area, rel=1e-3))


def test_json_holds_long_arrays_exactly_and_in_their_places():
    long = np.random.default_rng(0).standard_cauchy(40_000) ** 9
    gaps = np.where(long > 1, np.nan, np.where(long < -1, -np.inf, long)).reshape(-1, 2)
    results = {"a": [long, {"\N{MICRO SIGN}\ud800": gaps}], "b": "NaN", "c": long[::-1]}
    text = to_json(replace(report_of(column(NORMAL)), results=lambda: results))
    document = json.loads(text, parse_constant=pytest.fail)
    assert text.isascii() and (document["a"][0], document["b"]) == (long.tolist(), "NaN")
    assert document["c"] == long[::-1].tolist()
    assert document["a"][1]["\N{MICRO SIGN}\ud800"] == np.where(np.isfinite(gaps), gaps, None).tolist()

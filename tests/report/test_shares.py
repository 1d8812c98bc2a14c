"""Shares are offered, drawn, tabulated and exported as shares, and never as a density of 0."""

import csv
import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.cli import main
from kde_core.figure import Area, Line
from kde_core.report.export import python_code, to_json
from tests.report.making import NORMAL, column, figure, form_of, layers, long_form, report_of

SODIUM = np.random.default_rng(0).normal(140, 1.5, 300).round()
RATINGS = {"A": [6, 1, 2, 2, 2, 6, 7, 5, 1, 1], "B": [3, 4, 5, 4, 2, 2, 5, 6, 1, 1, 4, 3], "C": [4] * 3}


def offers(report):
    return [note.remedy for note in report.notes if note.action == "Show shares"]


def test_small_groups_of_ratings_are_shares_in_one_click():
    text = long_form({name: RATINGS[name] for name in "AB"})
    smooth = report_of(text, bandwidth=0.5)
    assert len(layers(figure(smooth), Line)) == 2
    (remedy,) = offers(smooth)
    shares = report_of(text, **{"bandwidth": 0.5, **remedy})
    assert [bars.high.max() for bars in layers(figure(shares), Area)] == pytest.approx([30, 25])
    assert (offers(shares), shares.slider) == ([], None)
    assert "Wilson" in shares.methods and "kernel" not in shares.methods


@pytest.mark.parametrize(
    "text", [column(NORMAL), column((3 * NORMAL).round()), "1 2 4 8", "<1 <1 2 2 3 3 4 4"], ids=range(4)
)
def test_shares_are_not_offered_for_varied_unrepeated_or_censored_values(text):
    assert offers(report_of(text)) == []


def test_the_grid_has_each_groups_share_of_every_level():
    grid = report_of(long_form(RATINGS), method="shares").sheet("grid")
    assert grid.columns[0].tolist() == [1, 2, 3, 4, 5, 6, 7]
    for values, shares in zip(RATINGS.values(), grid.columns[1:], strict=True):
        assert shares == pytest.approx(np.bincount(values, minlength=8)[1:] / len(values))


def test_no_export_of_shares_holds_a_density(tmp_path, monkeypatch):
    text, expected = column(SODIUM), np.unique(SODIUM, return_counts=True)[1] / 300
    report = report_of(text, band=True, cumulative=True)
    document = json.loads(to_json(report))
    (series,) = document["series"]
    assert (document["version"], series["y"], series["bandwidth"], "band" in series) == (3, None, None, False)
    assert [level["share"] for level in series["levels"]] == pytest.approx(expected)
    assert series["cumulative"] == pytest.approx(expected.cumsum())
    rows = csv.DictReader(report.sheet("curve").to_csv().splitlines())
    assert [float(row["share"]) for row in rows] == pytest.approx(expected)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text(text)
    exec(python_code(report), names := {})
    assert names["heights"]["x"] == pytest.approx(expected)


def test_smoothed_shares_are_version_1_and_the_slider_knows_their_best_width():
    report = report_of(column(SODIUM), method="shares", bandwidth=2)
    assert json.loads(to_json(report))["version"] == 1
    assert report.slider.optimal == kc.select_bandwidth(SODIUM).value


def test_only_densities_have_the_choice():
    def methods(view):
        (field,) = (field for field in form_of(view, None, {}) if field["name"] == "method")
        return [choice["value"] for choice in field["choices"]]

    assert "shares" in methods("density") and "shares" not in methods("rate")


@pytest.mark.native
@pytest.mark.parametrize("flag", ["--method", "--bandwidth"])
def test_the_command_line_takes_shares(flag, tmp_path, capsys):
    (path := tmp_path / "ratings.csv").write_text(long_form(RATINGS))
    main(["density", str(path), flag, "shares"])
    assert capsys.readouterr().out.startswith("Shares of 25 values in 3 groups, on a scale of 7 levels.")


def test_shares_and_densities_are_not_plotted_together():
    pytest.importorskip("matplotlib")
    with pytest.raises(kc.InputError, match="plot them apart"):
        kc.plot(kc.density(SODIUM), kc.density(NORMAL))

"""The Population view's windows, conditions, groups of units and tuning tests."""

import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.figure import Image, Points
from kde_core.report.export import to_json
from kde_core.views.reporter import Reporter
from tests.report.making import facts, figure, layers
from tests.report.test_population_report import column, tracked

ONSETS = 1.0 + 2 * np.arange(160)
ANGLES = np.random.default_rng(0).permutation(45 * (np.arange(160) % 8))
SIZES = np.where(np.arange(160) % 2, "large", "small")
CORRECT = (np.arange(160) % 5 > 0).astype(int)


def spikes_of(number):
    """Units 0 to 3 lie in V1, and add spikes from 0.1 to 0.3 s that are most at 90 degrees. The rest are flat."""
    rng = np.random.default_rng(number)
    starts = ONSETS.repeat(rng.poisson((number < 4) * 3 * (1 + np.sin(np.radians(ANGLES)))))
    return np.sort(np.r_[rng.uniform(0, 321, 1600), starts + rng.uniform(0.1, 0.3, starts.size)]).round(5)


SPIKES = [f"u{unit},{'V1' if unit < 4 else 'LGN'},{time}" for unit in range(8) for time in spikes_of(unit)]
TRIALS = [",".join(map(str, row)) for row in zip(ONSETS, ANGLES, SIZES, CORRECT, strict=True)]
TABLE = kc.read_table(
    [
        ("spikes.csv", "\n".join(["unit,area,time (s)", *SPIKES]).encode()),
        ("trials.csv", "\n".join(["onset (s),direction,size,correct", *TRIALS]).encode()),
    ]
)
REPORTER = Reporter()


def report(table=TABLE, **options):
    return REPORTER.report(table, "population", {"conditions": "direction"} | options if table is TABLE else options)


def test_the_tidy_table_follows_the_windows_and_the_filter():
    made = report(baseline=[-0.3, 0], evoked=[0.1, 0.3], where=["correct=1", "area=V1"])
    sheet = made.sheet("by_condition")
    assert (len(sheet), set(column(sheet, "unit"))) == (32, {"u0", "u1", "u2", "u3"})
    lags = spikes_of(0) - ONSETS[(ANGLES == 90) & (CORRECT == 1), None]
    evoked = ((lags >= 0.1) & (lags < 0.3)).sum(axis=1) / 0.2 - ((lags >= -0.3) & (lags < 0)).sum(axis=1) / 0.3
    row = [column(sheet, name)[2] for name in ("condition", "trials", "evoked_rate")]
    assert row == ["90", len(lags), pytest.approx(evoked.mean())]
    grips = [(grip.option, grip.low, grip.high) for grip in figure(made, "windows").grips]
    assert grips == [("baseline", -0.3, 0), ("evoked", 0.1, 0.3)]


def test_directions_are_drawn_around_a_circle_unless_they_are_said_to_be_none():
    made = report(show="u1")
    assert [own.key for own in made.detail.figures] == ["unit", "pooled", "conditions", "polar", "intervals"]
    (points,) = layers(made.detail.figures[2], Points)
    assert points.x.tolist() == list(range(0, 360, 45)) and points.y[2] - points.y[6] == pytest.approx(6, abs=2.5)
    (note,) = (note for note in made.notes if note.kind == "axis")
    assert "polar" not in [own.key for own in report(show="u1", **note.remedy).detail.figures]


def test_the_peak_in_the_table_is_marked_on_a_curve():
    made = report(show="u1")
    (dot,) = layers(made.detail.figures[1], Points)
    assert dot.y[0] == column(made.sheet("units"), "peak_rate")[1]


def test_two_columns_of_conditions_give_a_grid():
    made = report(conditions=["size", "direction"], show="u0")
    (image,) = layers(next(own for own in made.detail.figures if own.key == "conditions"), Image)
    assert image.values.shape == (2, 8)
    assert {"size", "direction"} < set(made.sheet("by_condition").header)


def test_groups_of_units_are_compared_and_stand_together():
    made = report(unit_group="area")
    assert made.findings[-1].startswith("The mean evoked rate is higher in V1 than in LGN by ")
    (pair,) = json.loads(to_json(made))["unit_groups"]["pairs"]
    assert pair["shift_interval"][0] < 3 < pair["shift_interval"][1]
    assert set(layers(figure(made), Image)[0].rows[:4]) == {"u0", "u1", "u2", "u3"}
    with pytest.raises(kc.InputError, match="Choose from “area”"):
        report(unit_group="layer")


def test_the_heat_map_names_its_rows_and_takes_typed_ranges():
    panel = figure(report(sort="unit", zoom=[0, 0.5], y_zoom=[2, 4])).panels[0]
    assert (panel.x.low, panel.x.high, [name for _, name in panel.y.ticks]) == (0, 0.5, ["u1", "u2", "u3"])
    with pytest.raises(kc.InputError, match="from 1 to 8"):
        report(y_zoom=[20, 30])


def test_too_few_trials_are_named_as_the_cause():
    assert "no unit has more than 4 trials" in report(where=["onset (s)<8"], conditions=False).findings[0]
    assert "two with 5 trials each" in report(where=["onset (s)<30"]).findings[1]


def test_spikes_beside_tracking_are_tested_for_tuning():
    table = kc.read_table(tracked())
    made = report(table)
    assert (table.view, made.findings) == (
        "population",
        ("3 of 3 units are tuned to place (cm) (false discovery rate 5%).",),
    )
    assert column(made.unit_table.sheet, "Tuned") == ["Yes"] * 3
    # A Gauss field of width 0.04 on a track of length 1 tells so many bits.
    expected = -np.log2(0.04 * np.sqrt(2 * np.pi * np.e))
    assert column(made.unit_table.sheet, "Information (bits/spike)") == pytest.approx([expected] * 3, abs=0.2)
    assert "Skaggs" in made.methods.split("\n\n", 1)[1]


def test_real_recordings_open_on_what_they_show(shared_data):
    assert kc.read_table(shared_data / "Ch9-spikes-1.mat").view == "population"
    grating = report(kc.read_table(shared_data / "ExampleDataZetaTest.mat"), unit="s")
    assert facts(grating)["Conditions"] == "24, by Orientation"
    assert "polar" in [own.key for own in grating.detail.figures]
    human = report(kc.read_table(shared_data / "sub4.nwb"), event_table="encoding_table", unit_group="location")
    assert set(column(human.sheet("unit_groups"), "location")) == {"amygdala_right", "hippocampus_right"}

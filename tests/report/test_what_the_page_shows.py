"""Captions are true, remedies lose nothing, and sheets follow the range that was typed."""

import io

import numpy as np
import pytest

import kde_core as kc
from kde_core.figure import Points
from kde_core.views.reporter import Reporter
from tests.report.making import NORMAL, figure, groups, kernel_sum, layers, long_form, recording_files, report_of

PAIRS = NORMAL[:240].reshape(-1, 2)
TWO_COLUMNS = "length,mass,site\n" + "".join(
    f"{x:.4f},{90 + 9 * y:.3f},{'pq'[row % 2]}\n" for row, (x, y) in enumerate(PAIRS)
)


def test_the_caption_of_areas_by_n_says_so():
    assert "area is its group's share" in figure(report_of(groups(2), area="n")).summary
    shares = report_of(long_form({"a": [1] * 30 + [2] * 10, "b": [1] * 60 + [2] * 100}), area="n")
    assert "15% at 1 for a and 50% at 2 for b" in figure(shares).summary


def test_the_bars_of_all_groups_have_labels_or_none_have():
    text = long_form({"a": [1, 2, 3, 4, 5] * 20, "b": [1, 2, 3] * 20, "c": [2, 3, 4] * 20})
    assert len({bool(points.labels) for points in layers(figure(report_of(text, method="shares")), Points)}) == 1


def test_using_another_column_keeps_the_groups():
    (offer,) = (note for note in report_of(TWO_COLUMNS).notes if note.action == "Use mass")
    assert [group.name for group in report_of(TWO_COLUMNS, **offer.remedy).groups] == ["p", "q"]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (0, 2, 1)])
def test_a_numeric_group_parts_the_rows_in_two_dimensions_as_in_one(order):
    rows = [
        ("length", "mass", "dose"),
        *((f"{x:.4f}", f"{90 + y:.3f}", str(5 * (row % 3))) for row, (x, y) in enumerate(PAIRS)),
    ]
    text = "\n".join(",".join(row[place] for place in order) for row in rows)
    for options in ({}, {"group": "dose"}, {"x": "mass", "y": "length"}):
        assert [group.name for group in report_of(text, "joint", **options).groups] == ["0", "5", "10"]


def test_the_sheets_follow_a_typed_range():
    report = report_of(groups(2), zoom=[-0.5, 9], bandwidth=0.4)
    x, first, _ = report.sheet("grid").columns
    assert x == pytest.approx(np.linspace(-0.5, 9, 512))
    assert first == pytest.approx(kernel_sum(NORMAL[:40], 0.4, x), abs=1e-5)
    assert report.sheet("curve").columns[1].min() == pytest.approx(-0.45, abs=0.05)
    _, across, up, _ = report_of(TWO_COLUMNS, "joint", zoom=[0, 1]).sheet("grid").columns
    assert 0 <= across.min() < 0.2 < 0.8 < across.max() <= 1
    assert np.ptp(up) > 40


def test_the_grid_of_rates_never_passes_their_window():
    rows = "".join(f"{abs(time) % 1:.4f},{row % 30},{'ab'[row % 2]}\n" for row, time in enumerate(NORMAL))
    x = report_of("time,trial,condition\n" + rows, "rate", window=[0, 1], zoom=[-5, 0.5]).sheet("grid").columns[0]
    assert (x[0], x[-1]) == (0, 0.5)


def test_a_sorters_name_is_not_said_twice():
    def saved(array):
        buffer = io.BytesIO()
        np.save(buffer, array)
        return buffer.getvalue()

    files = [("spike_times.npy", saved(np.arange(100) * 300)), ("spike_clusters.npy", saved(np.arange(100) % 2))]
    summary = kc.read_table([*files, ("trials.csv", b"onset (s)\n0.1\n0.5")]).summary
    assert summary.startswith("Kilosort: 2 units")


def test_a_bound_is_offered_only_if_it_suits_every_group():
    near_zero = {"a": np.linspace(0.5, 13, 20), "b": np.linspace(1.2, 15, 20)}

    def actions(samples):
        return [note.action for note in report_of(long_form(samples)).notes if note.kind == "bound"]

    assert actions(near_zero) == ["Bound at 0"] * 2
    assert [bool(action) for action in actions({**near_zero, "b": near_zero["b"] - 6})] == [False]


def test_the_heat_map_says_what_a_numbered_condition_is():
    spikes, (name, trials) = recording_files()
    numbered = trials.replace(b",c0", b",0").replace(b",c1", b",1")
    for events, titles in ((trials, ["c0", "c1"]), (numbered, ["condition 0", "condition 1"])):
        report = Reporter().report(kc.read_table([spikes, (name, events)]), "population", {})
        assert [panel.title for panel in figure(report).panels if panel.title] == titles

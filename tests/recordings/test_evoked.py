"""Evoked rates, preferences and groups of units, against counts that are made here with plain loops."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kde_core as kc
from tests.cells import WINDOW, plateau, train, trials

ONSETS = 1 + 2.0 * np.arange(120)
LABELS = np.random.default_rng(0).permutation(np.arange(120) % 4)


def cell(rng, heights, rate=8.0, labels=LABELS):
    """A cell whose rate is raised from 0.1 to 0.5 s by a share of itself that depends on the condition."""
    rows = [trials(rng, count=1, rate=rate, change=plateau(0.1, 0.5, heights[label]))[0] for label in labels]
    return train(rows, ONSETS)


def counted(spikes, onsets, start, end):
    return np.array([sum(onset + start <= time < onset + end for time in spikes) for onset in onsets]) / (end - start)


@pytest.mark.parametrize("seed", range(4))
def test_evoked_rates_and_their_errors_equal_a_plain_count(seed):
    rng = np.random.default_rng(seed)
    units = {name: cell(rng, rng.uniform(-1, 3, 4)) for name in "ab"}
    baseline, evoked = (rng.uniform(-0.5, -0.3), rng.uniform(-0.2, 0)), (rng.uniform(0, 0.2), rng.uniform(0.3, 0.9))
    result = kc.population(units, onsets=ONSETS, window=WINDOW, conditions=LABELS, baseline=baseline, evoked=evoked)
    table = result.by_condition
    assert table["unit"].tolist() == list("aaaabbbb")
    for row, (unit, condition) in enumerate(zip(table["unit"], table["condition"], strict=True)):
        onsets = ONSETS[int(condition) == LABELS]
        before, after = counted(units[unit], onsets, *baseline), counted(units[unit], onsets, *evoked)
        expected = 30, before.mean(), (after - before).mean(), (after - before).std(ddof=1) / np.sqrt(30)
        found = [table[name][row] for name in ("trials", "baseline", "evoked_rate", "evoked_error")]
        assert found == pytest.approx(expected)
    whole = counted(units["b"], ONSETS, *evoked) - counted(units["b"], ONSETS, *baseline)
    assert result.table["evoked_rate"][1] == pytest.approx(whole.mean())
    moved = kc.population(units, onsets=ONSETS, window=WINDOW, conditions=LABELS).with_windows(baseline, evoked)
    assert moved.by_condition["evoked_rate"] == pytest.approx(table["evoked_rate"])


def test_each_condition_has_its_own_sign_and_latency():
    spikes = cell(np.random.default_rng(1), [4, 0, -0.95, 0], rate=20)
    table = kc.population([spikes], onsets=ONSETS, window=WINDOW, conditions=LABELS).by_condition
    assert table["sign"] == pytest.approx([1, np.nan, -1, np.nan], nan_ok=True)
    assert (table["latency_low"][[0, 2]] <= 0.1).all() and (table["latency_high"][[0, 2]] >= 0.1).all()
    assert table["peak_rate"][0] > 80 and table["peak_rate"][2] < 6


def test_the_choice_of_a_preference_does_not_make_flat_cells_selective():
    rng = np.random.default_rng(2)
    flat = [train(trials(rng, count=120), ONSETS) for _ in range(80)]
    result = kc.population(
        [*flat, cell(rng, [0, 0, 5, 0])], onsets=ONSETS, window=WINDOW, conditions=LABELS, tests=False
    )
    table, highest = result.table, result.by_condition["evoked_rate"].reshape(-1, 4).max(axis=1)
    assert highest[:-1].mean() > 0.5
    assert abs(table["preferred_rate"][:-1].mean()) < 0.25 and abs(table["selectivity"][:-1].mean()) < 0.03
    # The rate in the window of 1 s is 8 + 0.4 * 40 in one condition, and 8 in the others.
    assert (table["preferred"][-1], table["selectivity"][-1]) == ("2", pytest.approx(1 - 8 / 24, abs=0.07))


def test_the_selectivity_of_angles_is_one_less_the_circular_variance():
    angles = 45 * (np.arange(120) % 8)
    heights = dict(zip(range(0, 360, 45), 5 * np.cos(np.radians(np.arange(0, 360, 45))) ** 2, strict=True))
    spikes = cell(np.random.default_rng(3), heights, 30, angles)
    table = kc.population([spikes], onsets=ONSETS, window=WINDOW, conditions=angles, period=360, tests=False).table
    # The rate goes as 1 + 2 cos^2, which is 2 + cos of twice the angle.
    assert (table["selectivity"][0], table["orientation_selectivity"][0]) == pytest.approx((0, 0.25), abs=0.03)


def test_two_columns_of_conditions_keep_their_names():
    conditions = {"contrast": np.arange(120) % 2, "size": 10 * (np.arange(120) % 3)}
    spikes = cell(np.random.default_rng(4), [0] * 4)
    table = kc.population([spikes], onsets=ONSETS, window=WINDOW, conditions=conditions, tests=False).by_condition
    assert (table["contrast"].tolist(), table["size"].tolist()) == (list("000111"), ["0", "10", "20"] * 2)


@pytest.mark.parametrize(
    ("windows", "message"),
    [
        ({"evoked": (0, 2)}, "reaches past the window"),
        ({"baseline": (-0.2, 0.2), "evoked": (0, 0.5)}, "overlaps"),
        ({"baseline": (0, -0.2)}, "a start and a later end"),
    ],
)
def test_wrong_windows_are_named(windows, message):
    with pytest.raises(kc.InputError, match=message):
        kc.population([ONSETS + 0.1], onsets=ONSETS, window=WINDOW, **windows)


def test_the_peak_in_the_table_is_that_of_the_curve_and_a_blurred_one_is_pointed_out():
    rng = np.random.default_rng(5)
    units = {f"slow{number}": cell(rng, [2] * 4, 10) for number in range(5)}
    units["sharp"] = np.sort(np.r_[rng.uniform(0, 241, 1200), ONSETS + rng.normal(0.05, 0.001, 120)])
    shared = kc.population(units, onsets=ONSETS, window=WINDOW)
    (note,) = (note for note in shared.notes if note.kind == "bandwidth")
    assert "sharp" in note
    for result in (shared, shared.with_bandwidth("each"), shared.with_bandwidth(0.2)):
        assert result.table["peak_rate"] == pytest.approx(result.pooled_rates[:, result.x >= 0].max(axis=1))
    assert shared.with_bandwidth("each").table["peak_rate"][-1] > 250
    (blurred,) = (note for note in shared.with_bandwidth(0.2).notes if note.kind == "bandwidth")
    assert "sharp" in blurred


def test_groups_of_units_are_compared_as_by_welch():
    stats = pytest.importorskip("scipy.stats")
    rng = np.random.default_rng(6)
    cells = [cell(rng, [height] * 4) for height in (*rng.normal(3, 1, 8), *rng.normal(1, 0.5, 6))]
    result = kc.population(cells, onsets=ONSETS, window=WINDOW, tests=False)
    (pair,) = result.compare_units(["V1"] * 8 + ["V2"] * 6).pairs
    first, second = np.split(result.table["evoked_rate"], [8])
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert (pair.shift, pair.unit) == (pytest.approx(first.mean() - second.mean()), "unit")
    assert pair.shift_interval == pytest.approx(tuple(welch.confidence_interval()), rel=0.05)
    (by_day,) = result.compare_units(["V1"] * 8 + ["V2"] * 6, [1] * 4 + [2] * 4 + [3] * 3 + [4] * 3).pairs
    assert by_day.unit == "session" and by_day.p_value > pair.p_value


def test_units_with_onsets_of_their_own_are_not_diluted():
    rng = np.random.default_rng(7)
    onsets = {name: ONSETS[:count] + rng.random() for name, count in (("a", 20), ("b", 50), ("c", 30))}
    units = {name: np.sort(rng.uniform(0, own[-1] + 2, int(10 * own[-1]))) for name, own in onsets.items()}
    table = kc.population(units, onsets=onsets, window=WINDOW).by_condition
    assert table["trials"].tolist() == [20, 50, 30]
    assert table["response_rate"] == pytest.approx([counted(units[name], onsets[name], 0, 1).mean() for name in units])


@pytest.mark.native
def test_an_executor_and_a_pickle_give_the_same_tables():
    rng = np.random.default_rng(8)
    cells, options = [cell(rng, [0, 1, 2, 3]) for _ in range(5)], {"window": WINDOW, "conditions": LABELS}
    alone = kc.population(cells, onsets=ONSETS, **options)
    with ThreadPoolExecutor(2) as executor:
        shared = kc.population(cells, onsets=ONSETS, executor=executor, **options)
    for other in (shared, pickle.loads(pickle.dumps(alone))):
        np.testing.assert_equal(dict(other.by_condition), dict(alone.by_condition))

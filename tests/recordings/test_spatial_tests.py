"""Spatial information, its test against shifted spike trains, and the time that does not count."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kde_core as kc
from tests.recordings.walks import HERTZ, bump, fire, walk


def test_information_on_levels_is_that_of_pynapple():
    nap = pytest.importorskip("pynapple")
    rng = np.random.default_rng(0)
    times, levels = np.arange(18000) / HERTZ, np.repeat(rng.integers(0, 6, 300), 60).astype(float)
    spikes = fire(rng, times, 2 + 3 * levels)
    with warnings.catch_warnings(action="ignore"):
        feature = nap.Tsd(times, levels)
        group = nap.TsGroup({0: nap.Ts(spikes)}, time_support=feature.time_support)
        curves = nap.compute_tuning_curves(group, feature, bins=6, range=(-0.5, 5.5))
        expected = nap.compute_mutual_information(curves)["bits/spike"][0]
    assert kc.tuning(spikes, times, levels).information == pytest.approx(expected, rel=0.005)


def test_a_cell_that_fires_in_a_quarter_of_the_track_tells_two_bits():
    rng, times = np.random.default_rng(1), np.arange(18000) / HERTZ
    place = times * 13.7 % 100
    found = kc.tuning(fire(rng, times, 20.0 * (place < 25)), times, place, period=100, bandwidth=0.5)
    assert found.information == pytest.approx(2, abs=0.08) and found.p_value < 0.001


def test_bursty_and_drifting_cells_are_seldom_tuned_and_fields_are():
    rng = np.random.default_rng(2)
    times, path = walk(rng, 600, 2)
    slow = [np.interp(times, np.linspace(0, 600, 8), rng.gamma(2, 2, 8)) for _ in range(60)]
    cells = [fire(rng, times, rates, burst=4) for rates in slow]
    fields = [fire(rng, times, 0.5 + bump(path, rng.uniform(20, 80, 2), 10, 8)) for _ in range(5)]
    found = kc.tunings([*cells, *fields], times, path, bandwidth=10)
    assert np.count_nonzero(found.table["p_value"][:60] < 0.05) <= 7  # At a true 5%, more has a chance of 1%.
    assert found.tuned[60:].all() and np.count_nonzero(found.tuned[:60]) <= 1


@pytest.mark.parametrize("lost_at", [None, (0.0, 0.0)])
def test_no_field_appears_where_the_tracker_froze_or_was_lost(lost_at):
    rng = np.random.default_rng(3)
    times, path = walk(rng, 600, 2)
    rates, gap = np.full(times.size, 2.0), slice(6000, 7500)
    path[gap], rates[gap] = lost_at or path[gap.start], 20
    found = kc.tuning(fire(rng, times, rates), times, path, bandwidth=6)
    assert found.mean_rate == pytest.approx(2, abs=0.2) and found.flat and found.p_value > 0.01


def test_a_speed_threshold_leaves_out_the_spikes_at_rest():
    rng, times = np.random.default_rng(4), np.arange(18000) / HERTZ
    is_resting = times % 20 < 10
    place = np.cumsum(np.where(is_resting, 0.5, 23) / HERTZ) % 100
    spikes = fire(rng, times, np.where(is_resting, 20.0, 2.0))
    assert kc.tuning(spikes, times, place, period=100).mean_rate == pytest.approx(11, abs=0.5)
    assert kc.tuning(spikes, times, place, period=100, min_speed=12).mean_rate == pytest.approx(2, abs=0.4)


@pytest.mark.native
def test_all_units_at_once_are_as_each_alone_and_as_with_an_executor():
    rng = np.random.default_rng(5)
    times, path = walk(rng, 300)
    units = {centre: fire(rng, times, 1 + bump(path, centre, 8)) for centre in (20, 50, 80)}
    done = []
    with ThreadPoolExecutor(2) as executor:
        found = kc.tunings(units, times, path, executor=executor, progress=lambda *counts: done.append(counts))
    assert done[-1] == (3, 3)
    for row, spikes in enumerate(units.values()):
        alone = kc.tuning(spikes, times, path)
        assert (found.table["information"][row], found.table["p_value"][row]) == (alone.information, alone.p_value)
        np.testing.assert_equal(found.rates[row], alone.rate)

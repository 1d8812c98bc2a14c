"""Tuning curves and rate maps, against direct sums and simulated cells."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.figure import Area, Image, Points
from kde_core.recordings.recording import Covariate
from kde_core.recordings.tuning.curve import tuning
from kde_core.recordings.tuning.occupancy import occupancy
from kde_core.views.population.tuning.figures import tuning_figure
from tests.fuzzing import share_accepted
from tests.recordings.walks import HERTZ, bump, fire, walk, wander


def field(x):
    return 0.5 + bump(x, 60, 6)


def cell(seed=0, seconds=600, burst=1):
    rng = np.random.default_rng(seed)
    times, x = walk(rng, seconds)
    return fire(rng, times[1:-9], field(x[1:-9]), burst), times, x


def place_cell(seconds=900):
    rng = np.random.default_rng(0)
    times, path = walk(rng, seconds, 2)
    return fire(rng, times[1:-1], 0.2 + bump(path[1:-1], (30, 70), 9)), times, path


def direct(spikes, times, path, at, width):
    """The ratio of two kernel sums, term by term."""
    path, at = path.reshape(len(path), -1), np.reshape(at, (len(at), -1))
    fired = np.column_stack([np.interp(spikes, times, column) for column in path.T])
    sums = [np.exp(-0.5 * (((at[:, None] - points) / width) ** 2).sum(axis=2)).sum(axis=1) for points in (fired, path)]
    return sums[0] / sums[1] * HERTZ


def kinds(result):
    return [note.kind for note in result.notes]


def error(result, truth=field):
    return np.sqrt(np.nanmean((result.y - truth(result.x)) ** 2))


def test_a_curve_and_a_map_are_ratios_of_kernel_sums():
    at = np.linspace(1, 99, 30)
    assert tuning(*cell(), bandwidth=3).evaluate(at) == pytest.approx(direct(*cell(), at, 3), abs=0.06)
    at = np.random.default_rng(0).uniform(10, 90, (30, 2))
    found = tuning(*place_cell(), bandwidth=(4, 6)).evaluate(at)
    assert found == pytest.approx(direct(*place_cell(), at, np.array([4, 6])), abs=0.1)


def test_the_cost_estimates_the_error_less_the_mean_square_of_the_truth():
    spikes, times, x = cell(seconds=3000)
    selection = tuning(spikes, times, x).selection
    for index in (12, 22, 28):
        rates = tuning(spikes, times, x, bandwidth=selection.candidates[index]).evaluate(x)
        assert selection.cost[index] == pytest.approx(np.mean(rates**2 - 2 * rates * field(x)), rel=0.06)


@pytest.mark.parametrize("burst", [1, 4])
def test_the_chosen_width_is_near_the_best_also_with_bursts(burst):
    chosen, fixed = [], []
    for seed in range(8):
        spikes, *path = cell(seed, burst=burst)
        where = occupancy(*path)
        chosen.append(error(tuning(spikes, where)))
        fixed.append([error(tuning(spikes, where, bandwidth=width)) for width in (0.7, 1, 1.5, 2, 3, 4)])
    assert np.mean(chosen) < 1.25 * np.mean(fixed, axis=0).min()


@pytest.mark.parametrize("burst", [1, 4])
def test_the_band_holds_the_truth_and_is_not_idly_wide(burst):
    held = []
    for seed in range(20):
        curve = tuning(*cell(seed, 300, burst))
        truth = field(curve.x)
        held.append([np.mean((band.low <= truth) & (truth <= band.high)) for band in map(curve.band, (0.95, 0.5))])
    assert np.mean(held, axis=0)[0] > 0.93
    assert 0.45 < np.mean(held, axis=0)[1] < 0.75


def test_a_place_field_is_found_and_an_unvisited_corner_has_no_rate():
    spikes, times, path = place_cell()
    path[(path[:, 0] > 65) & (path[:, 1] < 35)] = np.nan
    found = tuning(spikes, times, path)
    assert found.peak.position == pytest.approx((30, 70), abs=4)
    assert found.peak.rate == pytest.approx(15, rel=0.25)
    assert found.bandwidth[0] == pytest.approx(found.bandwidth[1])
    assert np.isnan(found.evaluate([[85, 15], [50, 150]])).all()
    assert found.evaluate([found.x[40], found.y[90]]) == pytest.approx(found.rate[40, 90])
    flat = tuning(times[::7], times, path)
    assert np.isnan(flat.evaluate([85, 15]))
    assert flat.evaluate([20, 20]) == pytest.approx(HERTZ / 7, rel=0.02)


def test_axes_in_different_units_get_their_own_widths():
    spikes, times, path = place_cell()
    found = tuning(spikes, times, path * [1, 0.001])
    assert found.bandwidth[0] / found.bandwidth[1] == pytest.approx(1000, rel=0.02)
    assert found.peak.position == pytest.approx((30, 0.07), rel=0.15)


@pytest.mark.parametrize("turn", [0.3, 123.4, 270])
def test_turning_an_angle_only_turns_the_curve(turn):
    rng = np.random.default_rng(0)
    times, angle = wander(rng, 300, 200)
    spikes = fire(rng, times, 20 * np.exp(3 * np.cos(np.radians(angle)) - 3))
    plain, turned = (tuning(spikes, times, (angle + by) % 360, period=360) for by in (0, turn))
    at = np.arange(-400, 400, 7.0)
    assert turned.bandwidth == pytest.approx(plain.bandwidth)
    assert turned.evaluate(at + turn) == pytest.approx(plain.evaluate(at))
    assert (turned.peak.position - turn + 180) % 360 == pytest.approx(180, abs=10)
    assert (plain.x[0], plain.x[-1], plain.y[0]) == (0, 360, pytest.approx(plain.y[-1]))


def test_a_coarsely_sampled_phase_is_followed_across_the_wrap():
    times = np.arange(0, 300, 1 / 20)
    spikes = np.arange(1, 1500) / 5
    curve = tuning(
        spikes, times, (2 * np.pi * 5 * times + np.pi + 0.7) % (2 * np.pi) - np.pi, period=2 * np.pi, bandwidth=0.3
    )
    assert curve.x[0] == -np.pi
    assert curve.peak.position == pytest.approx(0.7, abs=0.1)
    assert not np.isnan(curve.y).any()
    assert curve.evaluate(0.7) == pytest.approx(5 * np.sqrt(2 * np.pi) / 0.3, rel=0.03)


def test_the_jump_to_a_new_lap_is_not_a_run_along_the_track():
    times = np.arange(0, 600, 0.2)
    curve = tuning(np.arange(1, 100) * 5 - 0.05, times, 20 * (np.arange(times.size) % 25) / 5, bandwidth=2)
    assert curve.evaluate(np.arange(20, 80)).max() == 0


def test_lost_tracking_and_gaps_count_neither_time_nor_spikes():
    spikes, times, x = cell()
    lost = (times > 100) & (times < 300)
    extra = np.append(spikes, np.linspace(101, 299, 5000))
    masked, cut = tuning(extra, times, np.where(lost, np.nan, x)), tuning(extra, times[~lost], x[~lost])
    assert (kinds(masked), kinds(cut)) == (["missing", "left-out"], ["exposure", "left-out"])
    for curve in (masked, cut):
        assert curve.n == pytest.approx(np.count_nonzero((spikes < 100) | (spikes > 300)), abs=2)
        assert curve.n / curve.mean_rate == pytest.approx(400, abs=0.1)
        assert error(curve) < 0.8
        assert "outside the tracked time" in curve.methods


def test_sampling_may_be_uneven_unsorted_or_change_its_rate():
    spikes, times, x = cell()
    rng, plain = np.random.default_rng(0), tuning(spikes, times, x, bandwidth=3)
    order = rng.permutation(times.size)
    assert (tuning(rng.permutation(spikes), times[order], x[order], bandwidth=3).y == plain.y).all()
    for kept in (rng.random(times.size) < 0.3 + x / 150, (times < 300) | (np.arange(times.size) % 20 == 0)):
        curve = tuning(spikes, times[kept], x[kept], bandwidth=3)
        assert curve.n > 0.99 * plain.n
        assert curve.evaluate([30, 55, 60, 70]) == pytest.approx(plain.evaluate([30, 55, 60, 70]), abs=0.6)


@pytest.mark.parametrize("glitch", [lambda rng, count: 9999, lambda rng, count: rng.uniform(200, 5000, count)])
def test_outlying_positions_are_left_out(glitch):
    spikes, times, x = cell()
    rng = np.random.default_rng(1)
    wrong = rng.random(x.size) < 0.02
    x[wrong] = glitch(rng, wrong.sum())
    curve = tuning(spikes, times, x)
    assert "outliers" in kinds(curve)
    assert curve.x[-1] <= 100
    assert error(curve) < 0.7


def test_a_long_rest_does_not_make_the_run_an_outlier():
    _, times, x = cell()
    rng = np.random.default_rng(0)
    x[900:] = x[900] + rng.normal(0, 0.05, x.size - 900)
    assert "outliers" not in kinds(tuning(times[::9], times, x))


def test_each_of_a_few_levels_has_its_own_rate():
    rng, times = np.random.default_rng(0), np.arange(12000) / HERTZ
    doses = np.repeat(rng.choice([0, 0.001, 1, 100], 200), 60)
    spikes = fire(rng, times[1:-1], 2 + 8 * (doses[1:-1] == 0.001))
    curve, at_spikes = tuning(spikes, times, doses), doses[np.rint(spikes * HERTZ).astype(int)]
    assert curve.x.tolist() == [0, 0.001, 1, 100]
    assert curve.y == pytest.approx([(at_spikes == x).sum() / (doses == x).sum() * HERTZ for x in curve.x], rel=1e-3)
    assert (curve.peak.position, curve.bandwidth, np.isnan(curve.evaluate(50))) == (0.001, 0, True)
    assert ((curve.band(0.99).low < [2, 10, 2, 2]) & (curve.band(0.99).high > [2, 10, 2, 2])).all()
    assert isinstance(tuning_figure(curve).panels[0].layers[-1], Points)
    assert tuning(spikes, times, np.repeat([0, 90, 360, 180], 3000), period=360).x.tolist() == [0, 90, 180]


def test_many_switched_levels_are_not_passed_through():
    rng, times = np.random.default_rng(0), np.arange(30000) / HERTZ
    angles = np.repeat(15.0 * rng.integers(0, 24, 1000), 30)
    curve = tuning(fire(rng, times, 1 + 30 * (angles == 45)), times, angles, period=360)
    assert curve.peak.position == pytest.approx(45, abs=0.2)
    assert curve.evaluate([30, 45, 60]) == pytest.approx([1, 31, 1], abs=2)


def test_no_spikes_give_a_rate_of_zero():
    curve = tuning([], *cell()[1:])
    assert (curve.n, curve.y.max(), curve.peak.rate, kinds(curve)) == (0, 0, 0, ["few"])
    assert (curve.band().low.max(), 0 < curve.band().high.max() < 0.2) == (0, True)
    assert tuning_figure(tuning([], *place_cell(60)[1:])).panels[0].layers[0].scale.high == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s, t, x: (s * 1000, t, x), "another clock"),
        (lambda s, t, x: (s, t * 1000, x), "another clock"),
        (lambda s, t, x: (s + 1.7e9, t, x), "another clock"),
        (lambda s, t, x: (s, t[1:], x), "one for each time"),
        (lambda s, t, x: (s, t, x * np.nan), "missing"),
        (lambda s, t, x: (s, t * 0, x), "two times"),
        (lambda s, t, x: (s, [], []), "two times"),
        (lambda s, t, x: (s, t, np.column_stack([x, x, x])), "3 columns"),
        (lambda s, t, x: (s, t, np.column_stack([x, 0 * x])), "stays at 0"),
        (lambda s, t, x: ([np.inf], t, x), "infinite"),
        (lambda s, t, x: (s, t), "values after its times"),
    ],
)
def test_bad_data_are_refused(change, message):
    with pytest.raises(kc.InputError, match=message):
        tuning(*change(*cell(seconds=100)))


@pytest.mark.parametrize(
    "options", [{"period": 0}, {"period": (1, 2)}, *({"bandwidth": bad} for bad in (-1, "wide", (1, 2), None, 1e-9))]
)
def test_bad_options_are_refused(options):
    with pytest.raises(kc.InputError):
        tuning(*cell(seconds=20), **options)


def check_small_input(seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([2, 3, 10, 200])
    times = rng.exponential(10.0 ** rng.integers(-3, 2), count).cumsum().round(rng.integers(1, 6))
    path = rng.standard_cauchy((count, rng.choice([1, 1, 2]))).round(rng.integers(0, 3)) * 10.0 ** rng.integers(-9, 9)
    path[rng.random(count) < rng.choice([0, 0.5])] = np.nan
    found = tuning(rng.uniform(0, times[-1], rng.choice([0, 1, 50])), times, path, period=[None, 7][seed % 3 == 0])
    assert np.nanmin(found.rate) >= 0
    assert np.isfinite(np.nanmax(found.rate))
    assert tuning_figure(found).summary and found.methods
    if found.rate.ndim == 1:
        assert ((found.band().low <= found.y) & (found.y <= found.band().high))[~np.isnan(found.y)].all()


def test_any_small_input_gives_rates_or_an_input_error():
    assert share_accepted(check_small_input, range(60)) > 0.5


def test_a_result_is_frozen_picklable_and_the_same_from_a_prepared_occupancy():
    spikes, times, x = cell()
    curve = tuning(spikes, times, x)
    for other in (pickle.loads(pickle.dumps(curve)), tuning(spikes, curve.occupancy)):
        assert (other.y == curve.y).all()
        assert not other.y.flags.writeable
    assert f"{curve.bandwidth:.4g}" in curve.methods
    assert "deviation, 3, was set by hand." in tuning(spikes, times, x, bandwidth=3).methods


@pytest.mark.native
def test_neo_pynapple_and_pandas_objects_keep_their_units_and_names():
    import neo
    import pandas as pd
    import quantities as pq

    nap = pytest.importorskip("pynapple")
    spikes, times, x = cell(seconds=100)
    train = neo.SpikeTrain(1000 * spikes, units="ms", t_stop=1e5)
    signal = neo.AnalogSignal(x, units="cm", sampling_period=1000 / HERTZ * pq.ms)
    series = pd.Series(x, pd.to_timedelta(times, unit="s"), name="Position")
    for given in (
        (train, signal),
        (train, signal.times, signal),
        (nap.Ts(spikes), nap.Tsd(times, x)),
        (spikes, Covariate(times, x)),
        (spikes, series.index, series),
    ):
        assert tuning(*given).y == pytest.approx(tuning(spikes, times, x).y, rel=1e-3)
    assert tuning_figure(tuning(*given)).panels[0].x.label == "Position"


def test_figures_show_the_result():
    curve, field_map = tuning(*cell()), tuning(*place_cell(200))
    (panel,) = tuning_figure(curve, ["Position (cm)"]).panels
    assert (panel.x.label, type(panel.layers[0]), panel.layers[1].y.max()) == ("Position (cm)", Area, curve.y.max())
    (panel,) = tuning_figure(field_map).panels
    assert (type(panel.layers[0]), panel.equal) == (Image, True)
    assert panel.layers[0].values[90, 40] == field_map.rate[40, 90]
    assert field_map.evaluate([field_map.x[40], field_map.y[90]]) == pytest.approx(field_map.rate[40, 90])


def test_a_real_place_cell_has_its_published_field(shared_data):
    from scipy.io import loadmat

    data = loadmat(shared_data / "Ch9-spikes-1.mat")
    curve = tuning(data["spiketimes"], data["t"], data["X"])
    assert (curve.n, *curve.peak) == (220, pytest.approx(65, abs=2), pytest.approx(14, abs=1.5))


def test_time_in_which_the_unit_was_not_observed_is_not_silence():
    spikes, times, x = cell()
    seen, early = (times < 200) | (times >= 500), spikes[(spikes < 200) | (spikes >= 500)]
    part = tuning(early, times, x, bandwidth=3, observed=[(500, 900), (-5, 200)])
    at = np.linspace(30, 80, 11)
    assert part.evaluate(at) == pytest.approx(direct(early, times[seen], x[seen], at, 3), rel=0.02)
    assert "exposure" in [note.kind for note in part.notes]
    np.testing.assert_array_equal(tuning(spikes, part.occupancy).y, tuning(spikes, times, x).y)
    with pytest.raises(kc.InputError, match="not observed"):
        tuning([], times, x, observed=(700, 800))


@pytest.mark.native
def test_trains_of_neo_and_pynapple_say_when_they_were_observed():
    import neo

    nap = pytest.importorskip("pynapple")
    spikes, times, x = cell()
    early = spikes[spikes < 300]
    for train in (
        neo.SpikeTrain(1000 * early, units="ms", t_stop=3e5),
        nap.Ts(early, time_support=nap.IntervalSet(0, 300)),
    ):
        assert tuning(train, times, x).mean_rate == pytest.approx(early.size / 300)


def test_only_a_rate_that_varies_is_said_to_peak():
    rng = np.random.default_rng(0)
    for tuned in (tuning(*cell()), tuning(*place_cell(200))):
        assert "The peak is" in tuning_figure(tuned).summary
        end = tuned.occupancy.edges[-1]
        flat = [tuning(rng.uniform(0, end, count), tuned.occupancy) for count in (20, 200, 5000) * 4]
        assert all(own.flat for own in flat) and "peak" not in tuning_figure(flat[0]).summary


def test_bursts_do_not_make_a_flat_cell_peak_and_do_not_hide_a_field():
    rng = np.random.default_rng(1)
    times, path = walk(rng, 300)
    where = tuning(times[::9], times, path).occupancy
    flat = [tuning(fire(rng, times, np.full(times.size, 4.0), burst=6), where).flat for _ in range(60)]
    assert flat.count(False) <= 6  # At a true 5%, more has a chance of 3%.
    assert not tuning(fire(rng, times, 1 + bump(path, 40, 8), burst=6), where).flat


def test_each_spike_falls_in_the_visit_that_holds_its_time():
    rng = np.random.default_rng(3)
    times = np.concatenate((np.arange(0, 20, 0.001), np.arange(20, 200, 0.3), np.arange(9000, 9100, 0.02)))
    where = occupancy(times, np.sin(times) + rng.normal(0, 0.01, times.size))
    spikes = rng.permutation(np.concatenate((where.edges, rng.uniform(0, 9099, 5000), rng.uniform(0, 20, 5000))))
    holding = np.digitize(spikes, where.edges[1:-1])
    assert np.array_equal(where.visits(spikes), holding[where.cells[holding] >= 0])

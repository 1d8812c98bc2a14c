"""`population`: rates against plain kernel sums, tests across units, what was not recorded, and executors."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.recordings.recording import Recording
from tests.benchmarks.harness import peak_memory
from tests.cells import WINDOW, bump, plateau, recording, train, trials
from tests.fuzzing import share_accepted

ONSETS = 1 + 2.0 * np.arange(60)
SIDES = ["left", "right"] * 30


def around(units, onsets=ONSETS, window=WINDOW, **options):
    return kc.population(units, onsets=onsets, window=window, **options)


@pytest.fixture(scope="module")
def units():
    return recording(np.random.default_rng(0), 20, ONSETS, 15, responding=0.5)


@pytest.fixture(scope="module")
def result(units):
    return around(units, conditions=SIDES)


def same(first, second):
    np.testing.assert_array_equal(first.rates, second.rates)
    for name, column in first.table.items():
        np.testing.assert_array_equal(column, second.table[name])


@pytest.mark.parametrize("width", [0.001, 0.005, 0.04, 0.6])
def test_rates_are_the_reflected_kernel_sums(units, width):
    found = around(units[:2], conditions=SIDES, bandwidth=width, tests=False)
    times = (units[1][:, None] - ONSETS[1::2]).ravel()
    times = times[(times >= -0.5) & (times < 1)]
    images = np.concatenate([own + 3 * turn for own in (times, -1 - times) for turn in (-1, 0, 1)])
    kernels = np.exp(-0.5 * ((found.x[::8, None] - images) / width) ** 2) / (width * np.sqrt(2 * np.pi))
    expected = kernels.sum(axis=1) / 30
    np.testing.assert_allclose(found.rates[1, 1, ::8], expected, atol=0.015 * expected.max())
    np.testing.assert_allclose(found["1"].curves["right"].evaluate(found.x[::8]), expected, atol=0.002 * expected.max())
    assert np.isnan(found.table["p_value"]).all() and "discovery" not in found.methods


def test_the_table_agrees_with_each_unit_on_its_own(units, result):
    assert result.conditions == ("left", "right") and result.rates.shape == (20, 2, 513)
    result = result.with_bandwidth(0.03)
    for row in (0, 3, 15):
        rows = kc.cut_trials(units[row], onsets=ONSETS, window=WINDOW)
        own = kc.rate(rows, window=WINDOW, bandwidth=0.03).response()
        for name in ("p_value", "baseline", "peak_rate", "peak_time", "latency"):
            expected = np.nan if getattr(own, name) is None else getattr(own, name)
            assert result.table[name][row] == pytest.approx(
                expected, rel=0.01, abs=0.003 * (name == "peak_time"), nan_ok=True
            )
        assert result.table["spikes"][row] == sum(map(len, rows))
        assert result.table["conditions_p_value"][row] == pytest.approx(result[str(row)].compare().p_value)
    assert result.responsive[:10].all() and result.responsive[10:].sum() <= 1


def test_the_peaks_in_the_tables_are_those_of_the_curves(units):
    result = around(units, conditions=np.arange(60) % 15, tests=False)
    rates = result.rates[..., result.x >= 0]
    np.testing.assert_allclose(result.table["peak_rate"], rates.mean(axis=1).max(axis=1), rtol=1e-6)
    np.testing.assert_allclose(result.by_condition["peak_rate"], rates.max(axis=2).ravel())


def test_q_values_and_the_band_match_scipy(units):
    from scipy import stats

    found = around([*units, []], conditions=SIDES)
    for prefix in ("", "conditions_"):
        p, q = found.table[f"{prefix}p_value"], found.table[f"{prefix}q_value"]
        np.testing.assert_allclose(q[:-1], stats.false_discovery_control(p[:-1]))
        assert np.isnan(q[-1])
    mean = found.mean(z_scores=True, level=0.9)
    np.testing.assert_allclose(
        (mean.low, mean.high), stats.ttest_1samp(found.z_scores, 0).confidence_interval(0.9), atol=1e-4
    )


def test_a_unit_that_prefers_a_condition_is_found(units):
    rng = np.random.default_rng(1)
    rows = trials(rng, count=30, rate=10, change=bump(0.2, 0.04, 4)) + trials(rng, count=30, rate=10)
    found = around([train(rows, np.append(ONSETS[::2], ONSETS[1::2])), *units[:9]], conditions=SIDES)
    assert (found.table["conditions_q_value"] < 0.01).tolist() == [True] + [False] * 9


def test_loud_and_flat_units_do_not_decide_the_bandwidth():
    rng = np.random.default_rng(2)
    rows = [trials(rng, "bursty", 60, 15, bump(0.3, 0.08, 3)) for _ in range(9)]
    own = np.median([kc.rate(each, window=WINDOW).selection.value for each in rows])
    rows += [trials(rng, "Poisson", 60, 80, bump(0.1, 0.002, 40)), *(trials(rng, "bursty", 60, 10) for _ in range(20))]
    assert around([train(each, ONSETS) for each in rows], tests=False).bandwidth == pytest.approx(own, rel=0.3)


def test_precise_responses_get_a_finer_grid_and_binned_times_do_not():
    rng = np.random.default_rng(3)
    precise = around([train(trials(rng, "Poisson", 60, 5, bump(0.1, 0.001, 100)), ONSETS) for _ in range(3)])
    assert precise.bandwidth < 0.0015 and precise.x.size > 2000
    binned = around([own.round(2) for own in recording(rng, 12, ONSETS, 40, 0.25)])
    assert binned.bandwidth > 0.01 and binned.responsive.tolist() == [True] * 3 + [False] * 9


def test_smoothing_anew_keeps_the_tests(units, result):
    wide = result.with_bandwidth(0.1)
    same(wide, around(units, conditions=SIDES, bandwidth=0.1))
    same(wide.with_bandwidth(0.002).with_bandwidth("auto"), result)
    each = around(units[:2], bandwidth="each", tests=False)
    expected = kc.rate(kc.cut_trials(units[1], onsets=ONSETS, window=WINDOW), window=WINDOW).selection.value
    assert each.bandwidth is None and each.bandwidths[1] == pytest.approx(expected)


@pytest.mark.parametrize("by", ["latency", "peak"])
def test_sorting_makes_no_sequence_of_noise_and_keeps_a_real_one(by):
    def sequence(share):
        found = around(recording(np.random.default_rng(4), 100, ONSETS, 15, share), bandwidth=0.03, tests=False)
        shown = found.ordered(by)
        assert shown.held_out and sorted(shown.order) == list(range(100))
        return np.corrcoef(np.arange(100), shown.z_scores[:, 0, found.x >= 0].argmax(axis=1))[0, 1]

    assert abs(sequence(0)) < 0.25
    assert sequence(1) > 0.8


def test_a_recording_brings_depths_stretches_and_onsets(units):
    events = {"trials": {"onset": ONSETS.copy(), "side": np.array(SIDES)}}
    named = dict(zip("abc", (own.copy() for own in units), strict=False))
    given = Recording(named, events, {"b": np.array([[0, 40.2]])}, {"depth": {"a": 300, "c": 20}})
    found = around(given, given.onsets(conditions="side"))
    assert found.trials.tolist() == [[30, 30], [10, 10], [30, 30]]
    assert found.ordered("depth").order.tolist() == [2, 0, 1]
    np.testing.assert_array_equal(found.ordered("depth").rates[0], found.rates[2])


def test_missing_trials_are_counted_and_left_out(units):
    onsets, labels = np.append(ONSETS, [np.nan, 50, ONSETS[0]]), [10.0, 9] * 30 + [9, np.nan, 10]
    found = around([np.append(units[0][::-1], np.nan)], onsets, conditions=labels)
    assert found.conditions == ("9", "10") and [note.kind for note in found.notes] == ["missing"] * 4
    np.testing.assert_array_equal(found.rates[:, ::-1], around(units[:1], conditions=SIDES).rates)


def test_time_that_was_not_recorded_is_not_silence():
    spikes = np.sort(np.random.default_rng(5).uniform(0, 122, 122 * 80))
    past_the_end = around([spikes], 1 + 2.0 * np.arange(200), bandwidth=0.1)
    assert past_the_end.trials.item() == 61 and past_the_end.notes[0].weight == "caution"
    stretches = ONSETS[:, None] + [[-0.2, 0.4], [-0.2, 0.8]] * 30
    observed = {"early": [(0, 30), (30, 60)], "cut": stretches, "never": []}
    found = around({"early": spikes[spikes < 60], "cut": spikes, "never": []}, observed=observed, bandwidth=0.1)
    assert found.table["trials"].tolist() == [30, 60, 0] and not found.responsive.any()
    seen = (found.x > -0.199) & (found.x < 0.799)
    for rates in (past_the_end.rates, found.rates[0], found.rates[1, 0, seen], found["cut"].curves["all"].y):
        np.testing.assert_allclose(rates, 80, rtol=0.15)
    assert np.isnan(found.rates[1, 0, found.x > 0.81]).all() and np.isnan(found.rates[2]).all()
    np.testing.assert_allclose(found.mean().y, 80, rtol=0.15)


def test_z_scores_are_standard_for_flat_units_and_zero_for_silent_ones():
    found = around([*recording(np.random.default_rng(6), 30, ONSETS, 15, 0), []], bandwidth=0.02, tests=False)
    assert found.z_scores[:-1].std() == pytest.approx(1, abs=0.1)
    assert not found.z_scores[-1].any() and found.ordered().order[-1] == 30


@pytest.mark.native
def test_overlapping_windows_make_no_responses():
    onsets = 1 + 0.5 * np.arange(240)
    found = around(recording(np.random.default_rng(7), 150, onsets, 8, 0), onsets)
    assert np.count_nonzero(found.table["p_value"] < 0.05) <= 13 and not found.responsive.any()
    assert "overlap" in [note.kind for note in found.notes]


def test_latencies_are_from_the_onset_whatever_the_window():
    spikes = train(trials(np.random.default_rng(8), count=60, rate=10, change=plateau(0.2, 0.4, 4)), ONSETS)
    for window in (WINDOW, (0, 1), (0.1, 0.9)):
        found = around([spikes], window=window)
        assert found.table["latency"][0] == pytest.approx(0.2, abs=0.005)
        assert found.table["baseline"][0] == pytest.approx(10, rel=0.2)


def test_bad_input_is_refused_with_its_cause(units, result):
    for call, cause in [
        (lambda: around(units, ONSETS * 1000), "another clock"),
        (lambda: around(units, (ONSETS - 1) * 1000), "another clock"),
        (lambda: around(units, ONSETS + 90), "another clock"),
        (lambda: around(units, ONSETS + 1.7e6), "another clock"),
        (lambda: around([own * 1000 for own in units]), "another clock"),
        (lambda: around(units, observed=(500, 600)), "No trial lies"),
        (lambda: around(units, observed=[(5, 2)]), "ascending pairs"),
        (lambda: around(units, observed={7: (0, 9)}), "no unit"),
        (lambda: around(units[0]), "one array of spike times for each"),
        (lambda: around({}), "one array of spike times for each"),
        (lambda: around([[], []]), "No unit has a spike"),
        (lambda: around([["soon"]]), "spike times of unit 0"),
        (lambda: around(units, [np.nan]), "No trial has an onset"),
        (lambda: around(units, conditions=SIDES[1:]), "60 onsets but 59"),
        (lambda: around(units, conditions="side"), "a label for each"),
        (lambda: around(units, window=(-1, 0)), "ends before the onset"),
        (lambda: around(units, executor=4), "executor"),
        (lambda: result.with_bandwidth("isj"), "auto, each"),
        (lambda: result.with_bandwidth(1e-6), "too narrow"),
        (lambda: result.ordered("depth"), "not known"),
        (lambda: result[0], "no unit 0"),
    ]:
        with pytest.raises(kc.InputError, match=cause):
            call()


def check_small_recording(seed):
    rng = np.random.default_rng(seed)
    onsets = rng.uniform(0, 30, rng.choice([1, 2, 7, 40]))
    trains = [rng.uniform(0, 30, rng.choice([0, 1, 30, 600])).round(rng.choice([0, 2, 9])) for _ in range(3)]
    observed = {"1": np.sort(rng.uniform(0, 30, 2 * rng.choice([0, 1, 30]))).reshape(-1, 2)}
    window, labels = [WINDOW, (0, 0.1), (2, 9)][seed % 3], rng.integers(0, rng.choice([1, 2, 9]), onsets.size)
    found = around(trains, onsets, window, conditions=labels, observed=observed, bandwidth=["auto", "each"][seed % 2])
    shown = found.ordered(["latency", "peak"][seed % 2])
    assert (np.isnan(found.rates) == np.isnan(found.z_scores)).all() and not (found.rates < 0).any()
    assert (np.isnan(found.table["latency"]) != found.responsive).all()
    assert found.table["spikes"].tolist() == [
        sum(row.size for rows in found.trials_of(unit).values() for row in rows) for unit in found
    ]
    assert shown.rates.shape == found.rates.shape and found.mean().y.shape == found.rates.shape[1:]
    assert found.methods and repr(found)


def test_any_small_recording_gives_a_whole_result_or_a_clear_refusal():
    assert share_accepted(check_small_recording, range(40)) > 0.5


def test_results_are_frozen_and_picklable(result):
    copy = pickle.loads(pickle.dumps(result))
    same(copy, result)
    for array in (copy.rates, copy.x, copy.table["p_value"], copy.bandwidths, copy.spikes_of("0")):
        assert not array.flags.writeable


def test_progress_is_reported_and_can_stop_the_work(units):
    calls = []
    around(units, tests=False, progress=lambda *counts: calls.append(counts))
    assert calls == [(12, 20), (20, 20)]
    with pytest.raises(ZeroDivisionError):
        around(units, progress=lambda done, total: 1 / 0)


@pytest.mark.native
def test_processes_and_dask_give_identical_results(units):
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from distributed import Client, LocalCluster

    rounded = [own.round(3) for own in units]  # So that the seed matters.
    alone = around(rounded, conditions=SIDES)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        same(around(rounded, conditions=SIDES, executor=pool), alone)
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        same(around(rounded, conditions=SIDES, executor=client.get_executor()), alone)


@pytest.mark.native
def test_neo_and_pynapple_objects_keep_their_units(units):
    import neo
    import quantities as pq

    pynapple = pytest.importorskip("pynapple")
    expected = around(units[:2], observed=(0, 80.5))
    early = [own[own < 80.5] for own in units[:2]]
    trains = [neo.SpikeTrain(own * 1000, units="ms", t_stop=80_500) for own in early]
    from_neo = around(trains, neo.Event(ONSETS * 1000 * pq.ms), (-500 * pq.ms, 1 * pq.s))
    group = pynapple.TsGroup(dict(enumerate(map(pynapple.Ts, early))), time_support=pynapple.IntervalSet(0, 80.5))
    for found in (from_neo, around(group, pynapple.Ts(ONSETS))):
        np.testing.assert_allclose(found.rates, expected.rates, rtol=1e-4)


@pytest.mark.native
def test_real_units_do_not_respond_to_random_onsets(shared_data):
    real = kc.read_recording(shared_data / "sub4.nwb")
    rng, last = np.random.default_rng(9), min(own[-1] for own in real.units.values())
    first = max(own[0] for own in real.units.values())
    tables = [around(real, rng.uniform(first, last, 80), conditions=np.arange(80) % 2).table for _ in range(5)]
    for name in ("p_value", "conditions_p_value"):
        assert np.mean([table[name] < 0.05 for table in tables]) < 0.09


@pytest.mark.native
def test_a_flat_rate_needs_little_memory():
    rows = [np.linspace(-0.5, 1, 20, endpoint=False) + shift for shift in np.random.default_rng(0).random(30) * 0.075]
    assert peak_memory(lambda: kc.rate(rows, window=WINDOW, bandwidth=3)) < 5e6
    np.testing.assert_allclose(kc.rate(rows, window=WINDOW, bandwidth=3).y, 20 / 1.5, rtol=1e-4)


def test_a_recording_passes_on_its_open_question():
    recording = kc.read_recording("unit,time\n" + "".join(f"{'ab'[n % 2]},{n / 7:.3f}\n" for n in range(200)))
    result = kc.population(recording, onsets=[5, 10, 15], window=(-1, 1), tests=False)
    assert [note.weight for note in result.notes if note.kind == "unit"] == ["caution"]

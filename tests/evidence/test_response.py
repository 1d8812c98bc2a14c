"""`Curve.response`: false findings, power, latency, baseline and refusals."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.evidence.response.locking import _stretch_tails, stretches
from tests.cells import KINDS, WINDOW, bump, decay, plateau, trials
from tests.fuzzing import share_accepted


def response(rows, window=WINDOW, recorded=None, bandwidth=0.02, **options):
    return kc.rate(rows, window=window, recorded=recorded, bandwidth=bandwidth).response(**options)


NULLS = {
    **{kind: lambda rng, kind=kind: response(trials(rng, kind, 20, 8)) for kind in KINDS},
    "five trials": lambda rng: response(trials(rng, "bursty", 5, 30)),
    "sparse": lambda rng: response(trials(rng, count=40, rate=0.5)),
    "no baseline": lambda rng: response(trials(rng, "bursty", 20, 15, window=(0, 1)), (0, 1)),
    "rounded": lambda rng: response([row.round(2) for row in trials(rng, count=20, rate=30)]),
    "binned": lambda rng: response([np.floor(row * 10) / 10 for row in trials(rng, count=20, rate=30)]),
    "duplicated": lambda rng: response(trials(rng, count=10) * 3),
    "duplicated and sparse": lambda rng: response(trials(rng, count=30, rate=0.7) * 2),
    "partly recorded": lambda rng: response(
        trials(rng, "variable gain", 20, 15), recorded=[(-0.5, end) for end in (0.2, 0.5, 1, 1) * 5]
    ),
}


@pytest.mark.native
@pytest.mark.parametrize("name", NULLS)
def test_a_cell_that_ignores_the_onset_is_seldom_found_to_respond(name):
    rng = np.random.default_rng(1)
    p = np.array([NULLS[name](rng).p_value for _ in range(100)])
    assert np.count_nonzero(p <= 0.05) <= 10  # At a true 5%, more has a chance of 1%.
    assert p.min() > 1e-4


def test_the_tails_of_a_stretch_are_those_of_shifted_trials():
    rng = np.random.default_rng(0)
    counts, layout = rng.poisson(0.3, (64, 20)) * rng.integers(1, 4, (64, 20)), stretches(64, 64)
    running = np.vstack((np.zeros(20), np.tile(counts - counts.mean(axis=0), (2, 1)).cumsum(axis=0)))
    excess = running[layout.ends] - running[layout.starts]
    eight = int(np.flatnonzero(layout.widths == 8)[0])
    sums = running[8:72] - running[:64]
    shifted = sum(sums[rng.integers(0, 64, 200_000), row] for row in range(20))
    for chance in (0.05, 0.001):
        for side, quantile in enumerate((1 - chance, chance)):
            tails = _stretch_tails(excess, np.full(len(excess), np.quantile(shifted, quantile)), layout)[side]
            place = sum(part.stop - part.start for part in layout.tested[:eight])
            assert 0.7 * chance < np.exp(-tails[place]) < 1.7 * chance


@pytest.mark.parametrize(
    "change",
    [bump(0.1, 0.004, 9), plateau(0.05, 2, 1), plateau(0.1, 0.4, -0.9), lambda t: 0.8 * np.sin(70 * t) * (t > 0)],
)
@pytest.mark.parametrize("kind", ["Poisson", "bursty"])
def test_responses_of_many_shapes_are_found(kind, change):
    found = response(trials(np.random.default_rng(2), kind, 60, 12, change))
    assert found.p_value < 1e-3
    assert found.intervals and found.latency == found.intervals[0][0]


def test_a_strong_response_has_a_tiny_p_value():
    assert 0 < response(trials(np.random.default_rng(0), change=plateau(0.05, 0.2, 6))).p_value < 1e-12


@pytest.mark.parametrize("window", [WINDOW, (0, 1)])
@pytest.mark.parametrize(
    ("rate", "change"), [(5, plateau(0.05, 2, 4)), (5, decay(0.05, 0.06, 6)), (20, plateau(0.05, 0.3, -0.9))]
)
def test_an_abrupt_onset_is_timed_to_five_milliseconds(window, rate, change):
    rng = np.random.default_rng(3)
    found = [response(trials(rng, "Poisson", 40, rate, change, window), window) for _ in range(15)]
    assert np.median([abs(each.latency - 0.05) for each in found]) < 0.005
    assert np.median([each.baseline for each in found]) == pytest.approx(rate, rel=0.2)
    assert [note.kind for note in found[0].notes] == (["response"] if window[0] == 0 else [])


def test_stretches_above_and_below_are_told_apart():
    def change(t):
        return plateau(0.05, 0.15, 3)(t) + plateau(0.15, 0.4, -0.8)(t) + plateau(0.7, 0.8, 2)(t)

    found = response(trials(np.random.default_rng(4), count=80, rate=15, change=change))
    np.testing.assert_allclose(found.above, [(0.05, 0.15), (0.7, 0.8)], atol=0.01)
    np.testing.assert_allclose(found.below, [(0.15, 0.4)], atol=0.01)
    assert found.intervals == (found.above[0], found.below[0], found.above[1])
    assert 0.05 < found.peak_time < 0.15 and found.peak_rate == pytest.approx(60, rel=0.15)
    assert pickle.loads(pickle.dumps(found)) == found


def test_the_peak_of_suppression_is_its_trough():
    found = response(trials(np.random.default_rng(5), rate=20, change=plateau(0.1, 0.3, -0.9)))
    assert not found.above and 0.1 < found.peak_time < 0.3 and found.peak_rate < 4


def test_without_a_response_there_is_no_latency():
    found = response([np.linspace(-0.5, 0.95, 30) + shift for shift in np.arange(20) / 400 + 1e-4 * np.sin(range(20))])
    assert found.p_value > 0.05 and found.latency is None and found.intervals == ()
    assert "none shown" in repr(found)


def test_a_change_before_the_onset_is_no_response_and_hides_none():
    rng, early = np.random.default_rng(6), bump(-0.3, 0.03, 8)
    found = [response(trials(rng, change=early)) for _ in range(20)]
    assert sum(each.p_value < 0.05 for each in found) <= 3
    assert all(each.notes[0].weight == "caution" for each in found)
    assert np.median([each.baseline for each in found]) == pytest.approx(5, rel=0.15)
    both = response(trials(rng, change=lambda t: early(t) + plateau(0.1, 0.3, 4)(t)))
    assert both.latency == pytest.approx(0.1, abs=0.01)


def test_time_that_was_not_recorded_is_not_silence():
    rows = trials(np.random.default_rng(7), count=60, rate=20, change=plateau(0.7, 0.8, 3))
    found = response(rows, recorded=[(-0.5, 1), (-0.2, 0.4)] * 30)
    np.testing.assert_allclose(found.intervals, [(0.7, 0.8)], atol=0.01)
    assert found.baseline == pytest.approx(20, rel=0.15)


@pytest.mark.parametrize("digits", [9, 3])
def test_results_follow_the_unit_and_origin_of_time_and_the_seed(digits):
    rows = [row.round(digits) for row in trials(np.random.default_rng(8), "bursty", change=plateau(0.05, 0.3, 4))]
    seconds = response(rows)
    ms = response([1000 * row + 500 for row in rows], (0, 1500), bandwidth=20, onset=500)
    assert seconds == response(rows)
    assert ms.p_value == pytest.approx(seconds.p_value, rel=1e-3)
    assert (ms.latency, ms.peak_time - 500) == pytest.approx((1000 * seconds.latency, 1000 * seconds.peak_time))
    assert (ms.baseline, ms.peak_rate) == pytest.approx((seconds.baseline / 1000, seconds.peak_rate / 1000))


def test_what_cannot_be_tested_is_refused():
    rows = trials(np.random.default_rng(9))
    for call, cause in [
        (lambda: response(rows[:4]), "5 independent trials, not 4"),
        (lambda: response(rows[:2] * 3), "5 independent trials, not 2"),
        (lambda: response([[0.1], [0.2], [], [], [0.33], []]), "10 events in the window, not 3"),
        (lambda: response([[]] * 9), "10 events in the window, not 0"),
        (lambda: response(rows, onset=1), "must lie in the window"),
        (lambda: response(rows, onset="soon"), "finite number"),
        (lambda: response(rows, level=95), "between 0 and 1"),
        (lambda: kc.density(rows[0]).response(), "is a density"),
    ]:
        with pytest.raises(kc.InputError, match=cause):
            call()


def check_any_trials(seed):
    rng = np.random.default_rng(seed)
    onset, level = rng.choice([-0.5, -0.499, -0.47, 0, 0.9, 0.9999]), rng.choice([0.5, 0.95])
    digits, spread = rng.choice([0, 1, 2, 9]), rng.choice([0.001, 0.05, 1])
    centre, count = rng.uniform(*WINDOW), int(rng.integers(5, 70))
    rows = [rng.normal(centre, spread, rng.poisson(rng.choice([0.3, 8]))).round(digits) for _ in range(count)]
    recorded = [WINDOW, *np.sort(rng.uniform(-1, 1.5, (count - 1, 2)))] if seed % 3 == 0 else None
    found = response(rows, recorded=recorded, onset=onset, level=level)
    edges = np.ravel(found.intervals)
    assert 0 < found.p_value <= 1 and found.baseline >= 0 and onset <= found.peak_time <= 1
    assert found.responds == (found.p_value <= 1 - level) == bool(edges.size) == bool(found.latency_interval)
    assert found.latency is None or 0 <= found.latency_interval[0] <= found.latency <= found.latency_interval[1]
    assert (np.diff([onset, *edges, 1]) >= 0).all()


def test_any_trials_give_a_consistent_answer_or_a_clear_refusal():
    assert share_accepted(check_any_trials, range(150)) > 0.5


def test_real_cells_respond_as_published(shared_data):
    from scipy.io import loadmat

    visual = loadmat(shared_data / "ExampleDataZetaTest.mat", squeeze_me=True)
    rows = kc.cut_trials(visual["sNeuron"]["SpikeTimes"][0], onsets=visual["sStim"]["StimOnTime"].item(), window=(0, 1))
    found = response(rows, (0, 1))
    assert found.p_value < 1e-10 and 0.04 < found.latency < 0.06
    stn = loadmat(shared_data / "stn_10_spikes-1.mat", squeeze_me=True)
    found = response([stn["t"][row > 0] for row in stn["train"]], (-1000, 1000), bandwidth=20)
    assert found.p_value < 1e-6 and found.above
    assert found.baseline == pytest.approx(stn["train"][:, stn["t"] < 0].mean(), rel=0.1)


@pytest.mark.native
def test_slow_drift_within_trials_is_no_response():
    def drifting(rng):
        times = rng.uniform(*WINDOW, rng.poisson(150))
        return times[rng.random(times.size) < 0.5 + 0.45 * np.sin(1.5 * times + 2 * np.pi * rng.random())]

    rng = np.random.default_rng(10)
    p = np.array([response([drifting(rng) for _ in range(30)]).p_value for _ in range(150)])
    assert np.count_nonzero(p <= 0.05) <= 13 and p.min() > 1e-4

"""Untidy sessions: pauses, lost units, blocks, overlapping trials, other scales, and times that carry a unit."""

from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest

import kde_core as kc
from kde_core.recordings.coverage import running_time
from kde_core.recordings.schedule import schedule

ONSETS, WINDOW = 5 + 2.0 * np.arange(120), (-0.5, 1)


def poisson(rng, rate=5, seconds=250):
    return np.sort(rng.uniform(0, seconds, rng.poisson(rate * seconds)))


def evoked(rng, latency, length, count, onsets=ONSETS):
    own = onsets.repeat(rng.poisson(count, onsets.size))
    return own + latency + rng.uniform(0, length, own.size)


def around(units, onsets=ONSETS, window=WINDOW, **options):
    return kc.population(units, onsets=onsets, window=window, **options)


def noted(result, kind):
    return [note for note in result.notes if note.kind == kind]


@pytest.fixture(scope="module")
def units():
    rng = np.random.default_rng(0)
    return [poisson(rng, 10) for _ in range(4)]


def test_onsets_on_a_smaller_scale_are_refused_but_a_brief_protocol_is_not(units):
    for window in (WINDOW, (-0.001, 0.002), (-2, 5)):
        with pytest.raises(kc.InputError, match="another clock"):
            around(units, ONSETS / 1000, window)
    long = [poisson(np.random.default_rng(1), 5, 7200)]
    for onsets in (2.0 * np.arange(1, 11), 3000 + 0.05 * np.arange(10), [3.0]):
        assert around(long, onsets, tests=False).trials.item() == len(onsets)


@pytest.mark.parametrize("pauses", [[(80, 170)], [(20, 225)], [(30, 45), (100, 110), (150, 200)]])
def test_a_pause_in_all_units_is_not_silence(units, pauses):
    paused = [own[np.searchsorted(np.ravel(pauses), own) % 2 == 0] for own in units]
    np.testing.assert_allclose(running_time(paused).ravel()[1:-1], np.ravel(pauses), atol=0.15)
    found = around(paused)
    assert found.rates.mean() == pytest.approx(10, rel=0.06) and noted(found, "exposure") and not noted(found, "drift")
    assert not noted(around(paused, observed=(0, 250), tests=False), "exposure")


def test_the_silence_of_few_slow_or_driven_units_is_no_pause(units):
    rng, sparse = np.random.default_rng(2), 5 + 20.0 * np.arange(60)
    for trains, onsets in [
        ([own[(own < 80) | (own > 170)] for own in units[:2]], ONSETS),
        ([np.append(poisson(rng, 0.05), [0, 250]) for _ in range(5)], ONSETS),
        ([own[own % 20 < 12] for own in units], ONSETS[:-3]),
        ([evoked(rng, 0.05, 0.3, 20, sparse) for _ in range(6)], sparse),
        ([evoked(rng, 0.05, 0.3, 20, sparse[:6]) for _ in range(6)], sparse[:6]),
    ]:
        found = around(trains, onsets, tests=False)
        assert (found.trials == onsets.size).all() and not noted(found, "exposure")


def test_a_unit_that_is_lost_is_named_until_its_stretches_are_given(units):
    rng = np.random.default_rng(3)
    named = {"lost": units[0][units[0] < 84.2], "silent": [], **{n: poisson(rng, 0.02 * n) for n in range(1, 100)}}
    (note,) = noted(around(named, tests=False), "drift")
    assert (
        note.startswith("Unit lost has no spike in 80 trials")
        and "when each unit was observed" in note
        and note.weight == "caution"
    )
    assert not noted(around(named, observed={"lost": (0, 84.2)}, tests=False), "drift")


def test_conditions_that_are_not_interleaved_get_a_caution(units):
    (note,) = noted(around(units[:1], conditions=np.repeat([2, 5, 7], 40)), "drift")
    assert note.weight == "caution" and not noted(around(units[:1], conditions=[2, 5, 7] * 40), "drift")
    for labels in (np.repeat([*"abbaab"], 20), np.repeat([*"ab" * 6], 10), [*"ab" * 30, *"cd" * 30]):
        assert not schedule(ONSETS, WINDOW, labels)[0].interleaved
    rng = np.random.default_rng(4)
    shuffled = [schedule(ONSETS, WINDOW, rng.integers(0, 2 + n % 12, 120))[0].interleaved for n in range(300)]
    assert np.mean(shuffled) >= 0.99


def test_with_separate_bandwidths_each_peak_is_read_at_the_units_own():
    rng = np.random.default_rng(5)
    shapes = (0.003, 0.002, 1), (0.1, 0.4, 3), (0.1, 0.4, 3)
    trains = [np.append(poisson(rng), evoked(rng, *shape)) for shape in shapes]
    split, pooled = (around(trains, conditions=labels, bandwidth="each") for labels in ([0, 1] * 60, None))
    np.testing.assert_allclose(split.table["peak_rate"], pooled.table["peak_rate"], rtol=0.2)
    assert split.table["peak_rate"][0] > 300


@pytest.mark.parametrize("lags", [(0, 0), (0, 0.1, 0.2), (0, 0.1, 0.2, 0.3, 0.4)])
def test_trials_that_overlap_fall_in_one_half(lags):
    onsets = (3 * np.arange(1, 81)[:, None] + lags).ravel()
    halves = schedule(onsets, WINDOW, [*range(len(lags))] * 80)[0].half.reshape(80, -1)
    assert (halves == halves[:, :1]).all() and halves.mean() == 0.5


@pytest.mark.parametrize("onsets", [(ONSETS[:, None] + [0, 0.1, 0.2]).ravel(), 5 + 0.3 * np.arange(780)])
def test_overlapping_trials_make_no_sequence_of_noise(onsets):
    rng = np.random.default_rng(6)
    found = around([poisson(rng) for _ in range(400)], onsets, conditions=[*"abc"] * (onsets.size // 3), tests=False)
    peaks = found.ordered("peak").rates.mean(axis=1)[:, found.x >= 0].argmax(axis=1)
    assert abs(np.corrcoef(np.arange(400), peaks)[0, 1]) < 0.13


def test_durations_are_seconds_and_unknown_units_are_refused(units):
    half = timedelta(milliseconds=500)
    found = around(units, window=(-half, 2 * half), bandwidth=np.timedelta64(20, "ms"), observed=[(half, 100 * half)])
    np.testing.assert_array_equal(found.rates, around(units, bandwidth=0.02, observed=(0.5, 50)).rates)
    with pytest.raises(kc.InputError, match="plain numbers of seconds"):
        around(units, bandwidth=SimpleNamespace(to_base_units=None))


@pytest.mark.native
def test_every_time_that_carries_a_unit_is_converted_or_refused(units):
    import neo
    from quantities import cm, ms

    nap = pytest.importorskip("pynapple")
    expected = around(units, bandwidth=0.02, observed=[(0, 50), (90, 200)], tests=False)
    for observed in (
        [(0 * ms, 5e4 * ms), (9e4 * ms, 2e5 * ms)],
        neo.Epoch([0, 9e4] * ms, [5e4, 11e4] * ms),
        nap.IntervalSet([0, 90], [50, 200]),
    ):
        found = around(units, [*(1000 * ONSETS * ms)], bandwidth=20 * ms, observed=observed, tests=False)
        np.testing.assert_allclose(found.rates, expected.rates, atol=1e-3)
    rows = kc.cut_trials(1000 * units[0] * ms, onsets=1000 * ONSETS * ms, window=(0, 800) * ms)
    plain = kc.rate(kc.cut_trials(units[0], onsets=ONSETS, window=(0, 0.8)), window=(0, 0.8), bandwidth=0.02)
    trains = [neo.SpikeTrain(1000 * row, units="ms", t_stop=800) for row in rows]
    for curve in (
        kc.rate(trains, window=(0 * ms, 800 * ms), bandwidth=20 * ms),
        kc.rate(trains, window=(0, 800), bandwidth=0.02),
        kc.rates({"a": trains}, window=(0, 800) * ms, bandwidth=20 * ms).curves["a"],
    ):
        np.testing.assert_allclose(curve.evaluate(plain.x[1:-1]), plain.y[1:-1], rtol=1e-4)
    for call, cause in [
        (lambda: around(units, bandwidth=2 * cm), "unit of time"),
        (lambda: plain.response(onset=100 * ms), "carries a unit"),
        (lambda: kc.tuning(units[0], ONSETS, np.sin(ONSETS), bandwidth=2 * cm), "carries a unit"),
    ]:
        with pytest.raises(kc.InputError, match=cause):
            call()

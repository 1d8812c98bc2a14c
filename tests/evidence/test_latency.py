"""The start of a response: its sign, its interval, and changes that began before the onset."""

import numpy as np
import pytest

import kde_core as kc
from tests.cells import WINDOW, both, decay, plateau, ramp, trials

ANTICIPATION = ramp(-0.25, 0, 2)  # From 5 to 15 spikes a second.


def responses(seed, runs, *cell, **options):
    rng = np.random.default_rng(seed)
    return [kc.rate(trials(rng, *cell, **options), window=WINDOW, bandwidth=0.02).response() for _ in range(runs)]


@pytest.mark.native
@pytest.mark.parametrize(("kind", "count"), [("Poisson", 15), ("Poisson", 120), ("bursty", 50)])
@pytest.mark.parametrize(
    ("change", "sign"),
    [(plateau(0.08, 0.4, 3), 1), (decay(0.08, 0.05, 9), 1), (ramp(0.08, 0.25, 4), 1), (plateau(0.08, 0.4, -0.9), -1)],
)
def test_the_interval_holds_the_start_of_the_change(kind, count, change, sign):
    found = responses(0, 30, kind, count, 12, change)
    assert sum(own.sign == sign and own.latency_interval[0] <= 0.08 <= own.latency_interval[1] for own in found) >= 26


def test_a_burst_after_a_ramp_is_timed_from_the_level_that_the_ramp_reached():
    found = responses(1, 15, change=both(ANTICIPATION, plateau(0.1, 0.2, 9)))
    assert np.median([abs(own.latency - 0.1) for own in found]) < 0.005
    assert np.median([own.baseline for own in found]) == pytest.approx(15, rel=0.15)
    assert all(own.sign == 1 and own.notes[0].weight == "caution" for own in found)


@pytest.mark.native
@pytest.mark.parametrize("change", [ANTICIPATION, ramp(-0.25, 1, 10), plateau(-0.1, 2, 2), ramp(-0.3, 0, -0.7)])
def test_a_change_that_began_before_the_onset_is_no_response(change):
    assert sum(own.responds for own in responses(2, 40, count=80, change=change)) <= 5


def test_a_ramp_that_collapses_after_the_onset_is_a_fall():
    (found,) = responses(3, 1, count=200, change=both(ANTICIPATION, plateau(0.1, 2, -2)))
    assert found.sign == -1 and found.latency == pytest.approx(0.1, abs=0.01)


def test_a_gradual_rise_is_timed_at_its_start_and_not_its_middle():
    found = responses(4, 9, count=300, rate=10, change=ramp(0.1, 0.2, 6))
    assert np.median([own.latency for own in found]) == pytest.approx(0.1, abs=0.008)


def test_a_slow_weak_rise_responds_without_a_latency():
    found = responses(5, 9, change=ramp(0.05, 0.9, 2))
    untimed = [own for own in found if own.latency is None]
    assert all(own.responds and own.sign == 1 for own in found) and len(untimed) >= 6
    assert "sign=+1, no clear latency" in repr(untimed[0])


def test_suppression_with_a_rebound_has_the_sign_of_its_first_change():
    (found,) = responses(6, 1, count=80, rate=20, change=both(plateau(0.05, 0.2, -0.9), plateau(0.2, 0.3, 2)))
    assert found.sign == -1 and found.interval_rates == pytest.approx((2, 60), rel=0.3)

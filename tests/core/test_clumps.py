"""Tight clumps must not drive the width to nothing, and true fine structure is kept or offered."""

import csv

import numpy as np
import pytest

import kde_core as kc
from tests.clumped import polled, reaction_times
from tests.core.oracles import R, gauss_cost, kernel_sum, nearest_minimum, regular_bursts
from tests.report.making import column, report_of
from tests.shapes import MARRON_WAND

TIMES = reaction_times(R(0), 3000)
POLLED = polled(R(1), TIMES)


def remedy(result, action):
    return next((note.remedy for note in result.notes if note.action == action), None)


@pytest.mark.parametrize(("hertz", "jitter"), [(60, 0.0004), (60, 0.00002), (60, 0.0015), (30, 0.001), (144, 0.0002)])
@pytest.mark.parametrize("size", [200, 3000])
def test_polled_times_get_the_width_of_the_true_times(size, hertz, jitter):
    for seed in range(3):
        times = reaction_times(R(seed), size)
        curve = kc.density(polled(R(seed + 10), times, hertz, jitter))
        assert 0.5 < curve.width / kc.select_bandwidth(times).value < 2
        assert len(curve.peaks()) == 1


def test_real_polled_times(shared_data):
    with (shared_data / "iat_rt_28.csv").open(newline="", encoding="utf-8") as file:
        cells = [row["requiredResponse.rt"] for row in csv.DictReader(file)]
    times = np.array([float(cell) for cell in cells if cell])
    curve = kc.density(times)
    assert curve.width == pytest.approx(kc.select_bandwidth(np.rint(60 * times)).value / 60, rel=0.05)
    assert len(curve.peaks()) == 1


def test_the_curve_is_made_of_the_values_as_given():
    curve, at = kc.density(POLLED), np.linspace(0.4, 1.2, 9)
    assert curve.width == pytest.approx(0.02, rel=0.3)
    assert curve.evaluate(at) == pytest.approx(kernel_sum(POLLED, curve.width, at), abs=1e-3 * curve.y.max())


def test_the_offered_width_is_the_exact_minimum_and_its_teeth_are_not_supported():
    x = POLLED[:400]
    narrow = remedy(kc.density(x), "Show the clumps")["bandwidth"]
    assert narrow == pytest.approx(nearest_minimum(lambda w: gauss_cost(x, w), narrow), rel=0.005)
    comb = kc.density(x, bandwidth=narrow)
    assert len(comb.peaks(None)) > 25
    assert len(comb.peaks()) == 1


@pytest.mark.parametrize(
    "options",
    [
        *({"bandwidth": name} for name in ("adaptive", "blend", "lscv", "likelihood", "isj")),
        {"kernel": "epanechnikov"},
        {"subjects": np.arange(3000) % 20},
        {"weights": R(2).uniform(1, 2, 3000)},
        {"bounds": (0, 3)},
        {"log": True},
    ],
)
def test_no_way_of_estimating_collapses(options):
    curve, true = kc.density(POLLED, **options), kc.density(TIMES, **options)
    assert curve.width > 0.4 * true.width
    assert curve.y.max() == pytest.approx(true.y.max(), rel=0.15)
    assert remedy(curve, "Show the clumps")


def test_bins_hold_whole_frames():
    frames = 60 * kc.histogram(POLLED).width
    assert frames == pytest.approx(max(round(frames), 1), abs=0.02)


def test_two_true_peaks_survive_polling():
    times = np.r_[TIMES[:500], TIMES[500:1000] + 0.7]
    peaks = kc.density(polled(R(0), times)).peaks()
    assert len(peaks) == 2
    assert all(peak.interval[0] < mode < peak.interval[1] for peak, mode in zip(peaks, (0.53, 1.23), strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_repeated_measurements_count_as_their_records(seed):
    records = R(seed).normal(size=150)
    x = records.repeat(4) + R(9).normal(0, 1e-4, 600)
    assert kc.select_bandwidth(x).value == pytest.approx(kc.select_bandwidth(records).value, rel=0.25)


def test_a_heavy_clump_stays_in_a_varying_curve():
    x = np.r_[R(0).normal(size=200).repeat(3), np.full(40, 4.0)] + R(1).normal(0, 1e-4, 640)
    curve = kc.density(x, bandwidth="adaptive")
    assert remedy(curve, "Show the clumps")
    assert 1 - curve.cdf(3) == pytest.approx(40 / 640, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_heaps_of_many_sizes_do_not_collapse(seed):
    incomes = R(seed).lognormal(10.5, 0.5, 5000)
    steps = R(seed + 10).choice([1, 100, 500, 1000, 1200, 5000], 5000)
    ratio = kc.select_bandwidth(np.round(incomes / steps) * steps).value / kc.select_bandwidth(incomes).value
    assert 0.4 < ratio < 3


@pytest.mark.parametrize(("scale", "offset"), [(1000, 0), (1e-6, 0), (1, 1e5), (-1, 0)])
def test_the_verdict_is_free_of_units(scale, offset):
    moved = kc.select_bandwidth(scale * POLLED + offset, bounds=None).value
    assert moved == pytest.approx(abs(scale) * kc.select_bandwidth(POLLED).value, rel=0.02)


@pytest.mark.parametrize("x", [regular_bursts(), R(0).normal(R(1).normal(size=12).repeat(60), 0.001)])
def test_bursts_and_large_clusters_are_kept_and_the_trend_is_offered(x):
    selection = kc.select_bandwidth(x, bounds=None)
    assert selection.value == pytest.approx(nearest_minimum(lambda w: gauss_cost(x, w), selection.value), rel=0.005)
    assert remedy(selection, "Smooth over the clumps")["bandwidth"] > 50 * selection.value


def test_a_rate_keeps_its_comb():
    curve = kc.rate(list(POLLED.reshape(100, 30)), window=(0, 2))
    assert curve.width < 0.001


@pytest.mark.parametrize("name", MARRON_WAND)
def test_marron_and_wand_have_no_clumps(name):
    for size in (50, 500, 20_000):
        selection = kc.select_bandwidth(MARRON_WAND[name].sample(size, 3))
        assert not any("clumps" in note for note in selection.notes)


@pytest.mark.parametrize("share", [0.15, 0.4, 0.8])
def test_a_tight_cluster_gets_the_adaptive_curve_offered(share):
    x = np.where(R(0).random(500) < share, R(1).normal(0.5, 0.01, 500), R(2).normal(size=500))
    offer = remedy(kc.density(x), "Use the adaptive curve")
    adaptive = kc.density(x, bandwidth=offer["method"])
    assert adaptive.evaluate(0.5) == pytest.approx(share / (0.01 * np.sqrt(2 * np.pi)), rel=0.35)
    assert np.mean(adaptive.evaluate(np.linspace(-1, 0, 20))) == pytest.approx(0.34 * (1 - share), rel=0.35)
    assert remedy(adaptive, "Use the adaptive curve") is None


def test_the_report_offers_the_other_minimum_and_says_what_was_done():
    report = report_of(column(POLLED))
    assert "joined at its centre" in report.methods
    assert "rounding step of 0.0166" in report.methods
    narrow = report_of(column(POLLED), **remedy(report, "Show the clumps"))
    assert narrow.slider.value < 0.001 < 0.01 < report.slider.value

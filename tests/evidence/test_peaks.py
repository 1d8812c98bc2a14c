"""Which peaks are listed: few on one-peaked data, the true ones where the data show them."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.evidence.unimodal import Ogive, Staircase
from kde_core.numerics.sample import Sample

R = np.random.default_rng
ONE_PEAKED = {
    "normal": lambda rng: rng.normal(size=150),
    "skewed": lambda rng: rng.lognormal(size=150),
    "uniform": lambda rng: rng.random(150),
    "peak on a plateau": lambda rng: np.append(rng.random(110), rng.normal(0.3, 0.02, 40)),
    "rounded": lambda rng: rng.random(400).round(2),
    "two digits": lambda rng: [float(f"{value:.2g}") for value in rng.lognormal(2, 0.7, 600)],
    "repeated": lambda rng: rng.random(80).repeat(rng.integers(1, 8, 80)),
    "repeated and rounded": lambda rng: rng.normal(size=150).round(1).repeat(rng.integers(1, 5, 150)),
    "scale": lambda rng: rng.integers(1, 8, 200),
}


def two_peaks(rng, size=200):
    return rng.normal([0, 5], 1, (size, 2)).ravel()


@pytest.mark.parametrize("shape", ONE_PEAKED)
def test_one_peak_is_seldom_taken_for_several(shape):
    rng = R(0)
    found = [len(kc.density(ONE_PEAKED[shape](rng), bounds=None).peaks()) for _ in range(80)]
    assert min(found) == 1 and sum(count > 1 for count in found) <= 8  # 9 of 80 has the chance 2% at a rate of 5%.


def test_bursts_and_weights_make_no_peaks():
    rng = R(1)

    def trial():
        bursts = [start + rng.exponential(0.004, rng.geometric(0.3)).cumsum() for start in rng.random(rng.poisson(4))]
        return np.concatenate([[], *bursts])

    rates = [kc.rate([trial() for _ in range(20)], window=(0, 1), bandwidth=0.02) for _ in range(50)]
    weighted = [kc.density(rng.random(200), weights=rng.lognormal(size=200), bandwidth=0.02) for _ in range(50)]
    for curves in (rates, weighted):
        assert min(len(curve.peaks(None)) for curve in curves) > 3
        assert sum(len(curve.peaks()) > 1 for curve in curves) <= 5


@pytest.mark.parametrize("bandwidth", ["auto", 0.1, "adaptive", "blend"])
def test_true_peaks_are_listed_at_any_bandwidth(bandwidth):
    peaks = kc.density(two_peaks(R(2)), bandwidth=bandwidth).peaks()
    assert [peak.interval[0] < top < peak.interval[1] for peak, top in zip(peaks, (0, 5), strict=True)] == [True, True]
    assert [peak.share for peak in peaks] == pytest.approx([0.5, 0.5], abs=0.05)
    assert peaks.p_value == peaks[0].p_value == peaks[1].p_value < 1e-6


def test_a_small_far_peak_and_many_peaks_are_found():
    rng = R(3)
    far = kc.density(np.append(rng.normal(size=500), rng.normal(7, 0.2, 15))).peaks()[-1]
    assert far.position == pytest.approx(7, abs=0.2) and far.p_value < 0.001
    comb = kc.density(np.arange(1200) % 20 + rng.normal(0, 0.05, 1200)).peaks()
    assert [peak.position for peak in comb] == pytest.approx(range(20), abs=0.1)


def test_a_rate_has_its_two_responses():
    rng = R(4)
    trials = [np.concatenate([rng.random(5), rng.normal([0.2, 0.7], 0.02, (2, 2)).ravel()]) for _ in range(30)]
    assert [peak.position for peak in kc.rate(trials, window=(0, 1)).peaks()] == pytest.approx([0.2, 0.7], abs=0.02)


def test_the_interval_holds_the_true_position():
    rng = R(5)
    intervals = [kc.density(rng.gamma(3, size=200)).peaks()[0].interval for _ in range(80)]
    assert sum(low <= 2 <= high for low, high in intervals) >= 71
    assert np.mean([high - low for low, high in intervals]) < 3


def test_the_evidence_does_not_depend_on_unit_direction_or_order():
    values = R(6).normal([0, 3.5], 1, (100, 2)).ravel()
    p_value = kc.density(values).peaks().p_value
    for other in (1e-6 * values + 3, -values, values[::-1], values.repeat(2)):
        assert kc.density(other).peaks().p_value == pytest.approx(p_value, rel=1e-3)
    assert kc.density(10**values, log=True).peaks().p_value == pytest.approx(p_value, rel=1e-3)


def test_a_scale_has_peaks_at_its_levels():
    assert [peak.position for peak in kc.density([1, 2, 3, 4, 5], counts=[40, 15, 10, 20, 50]).peaks()] == [1, 5]
    assert [peak.position for peak in kc.density([1, 2, 3, 4, 5], counts=[20, 15, 20, 18, 22]).peaks()] == [5]


@pytest.mark.parametrize(
    ("curve", "reason"),
    [
        (lambda: kc.density([0, 0.1, 9, 9.2], bandwidth=0.5), "fewer than 10 independent values"),
        (lambda: kc.rate([two_peaks(R(7))], window=(-5, 10)), "fewer than 5 trials"),
    ],
)
def test_too_few_data_get_a_reason_and_no_number(curve, reason):
    peaks = pickle.loads(pickle.dumps(curve().peaks()))
    assert (len(peaks), peaks.p_value, peaks[0].p_value, peaks[0].interval) == (1, None, None, None)
    assert reason in peaks.notes[0] and len(curve().peaks(None)) >= 2


def test_a_prominence_in_place_of_the_level_is_refused():
    with pytest.raises(kc.InputError, match="prominence="):
        kc.density([1, 2, 4]).peaks(0.05)


def test_the_staircase_is_the_isotonic_fit():
    from scipy.optimize import isotonic_regression

    values = np.sort(R(8).gamma(2, size=40))
    gaps, fits = np.diff(values), Staircase(Ogive.of(Sample(values, np.ones(40), np.ones(40)))).fits
    for turn in range(1, 39):
        parts = ((gaps[:turn], True), (gaps[turn:], False))
        heights = [isotonic_regression(1 / part, weights=part, increasing=rises).x for part, rises in parts]
        assert fits[turn] == pytest.approx(np.log(np.concatenate(heights)).sum())


@pytest.mark.parametrize(
    ("file", "counts"), [("faithful_107.txt", [2]), ("statfaculty.csv", [1]), ("stamps.csv", range(2, 8))]
)
def test_published_data(shared_data, file, counts):
    (values,) = kc.read_table(shared_data / file).samples().values.values()
    assert len(kc.density(values).peaks()) in counts

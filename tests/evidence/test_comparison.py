"""Comparisons are calibrated, find what is there, and refuse what they cannot test."""

import itertools
import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.evidence.comparison.omnibus import trial_p_value
from kde_core.evidence.comparison.permutation import (
    feature_invariants,
    label_invariants,
    log_tail,
    normal_score,
    pair_moments,
)
from tests.core.oracles import R
from tests.evidence.cases import ALIKE, OVERLAPPING, as_densities, as_rates, mixed, trials
from tests.fuzzing import share_accepted

A, B = R(0).normal(size=300), R(1).normal(1, 1, 200)


@pytest.mark.parametrize("labels", [(0, 0, 0, 1, 1, 1, 1, 1), (0, 0, 1, 1, 1, 2, 2, 2)])
def test_moments_are_those_of_all_permutations(labels):
    rows, units, emphases = (
        R(2).exponential(size=(6, 3)),
        np.array([2, 1, 1, 2, 1, 1]),
        np.array([[1, 0, 0], [0.4, 1, 2]]),
    )
    rows -= units @ rows / 8
    sizes, features = np.bincount(labels), rows.repeat(units, axis=0)
    members = np.array(list(set(itertools.permutations(labels))))[:, None] == np.arange(sizes.size)[:, None]
    sums = ((members @ features) ** 2 / sizes[:, None]).sum(axis=1) @ emphases.T
    moments = pair_moments(feature_invariants(rows, units * 1.0, emphases), label_invariants(sizes * 1.0), 8)
    expected = [sums.mean(axis=0), sums.var(axis=0), ((sums - sums.mean(axis=0)) ** 3).mean(axis=0)]
    assert np.array(moments) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("freedom", [1, 4, 100])
def test_the_tail_is_the_gamma_distributions(freedom):
    from scipy import stats

    p = np.array([0.1, 0.01, 1e-5, 1e-30])
    deviations = (stats.chi2.isf(p, freedom) - freedom) / np.sqrt(2 * freedom)
    assert np.exp(log_tail(normal_score(deviations, np.sqrt(8 / freedom)))) / p == pytest.approx(1, abs=0.16)


@pytest.mark.native
def test_false_findings():
    r = R(0)
    found = {name: [make(r).compare().p_value < 0.05 for _ in range(100)] for name, make in ALIKE.items()}
    assert {name: sum(each) for name, each in found.items() if sum(each) > 11} == {}
    assert 0.03 < np.mean(list(found.values())) <= 0.06


@pytest.mark.native
def test_small_p_values_of_sparse_unequal_conditions_are_calibrated():
    r, conditions, p = R(3), (np.arange(90) < 10).astype(np.intp), []
    for _ in range(1500):
        trial_of = np.arange(90).repeat(r.poisson(r.gamma(2, 0.5, 90)))
        p.append(trial_p_value(r.random(trial_of.size), trial_of, conditions))
    assert 0.03 < np.mean(np.less(p, 0.05)) <= 0.06
    assert np.sum(np.less(p, 0.002)) <= 7


@pytest.mark.native
def test_power_is_near_the_t_tests_for_a_shift_and_twice_kolmogorovs_for_a_scale():
    from scipy import stats

    x, y = R(4).normal(size=(2, 100, 100))
    for other, peer, ratio in ((y + 0.45, stats.ttest_ind, 0.8), (1.4 * y, stats.ks_2samp, 2)):
        ours = [as_densities(*pair, bandwidth=1).compare().p_value < 0.05 for pair in zip(x, other, strict=True)]
        assert sum(ours) >= ratio * np.sum(peer(x, other, axis=1).pvalue < 0.05)


@pytest.mark.native
def test_the_interval_holds_the_true_overlap():
    held = []
    for (make, truth), seed in itertools.product(OVERLAPPING.values(), range(20)):
        result = make(R(seed)).compare()
        low, high = result.overlap_interval
        assert 0 <= low <= result.overlap <= high <= 1
        held.append(low <= truth <= high)
    assert np.mean(held) >= 0.94


def test_a_shift():
    result = as_densities(A, B).compare()
    (pair,), ((_, below), (above, _)) = result.pairs, result.intervals
    assert result.p_value == pair.p_value < 1e-10
    assert pair.higher == result.names == ("a", "b")
    assert -0.5 < below < 0.5 < above < 1.5
    assert result.overlap == pytest.approx(0.617, abs=0.06)
    assert np.ptp(result.overlap_interval) < 0.25
    assert pickle.loads(pickle.dumps(result)) == result
    assert "a is higher from" in result._repr_html_()


def test_a_narrow_bump_is_placed():
    r = R(5)
    pair = (
        as_densities(r.normal(size=3000), mixed(r, 0.06, r.normal(size=3000), r.normal(1, 0.04, 3000)))
        .compare()
        .pairs[0]
    )
    ((start, end),) = (interval for interval, name in zip(pair.intervals, pair.higher, strict=True) if name == "b")
    assert 0.88 < start <= 1 <= end < 1.12  # Within three standard deviations of the bump, and over its top.


def test_order_unit_bandwidth_and_seed_do_not_matter():
    first = as_densities(A, B).compare()
    second = as_densities(1e6 * B[::-1], 1e6 * A[::-1], bandwidth=1e4).compare(rng=5)
    assert second.p_value == pytest.approx(first.p_value, rel=1e-6, abs=0)
    assert np.array(second.intervals) == pytest.approx(1e6 * np.array(first.intervals))
    assert as_densities(B, A).compare().overlap_interval == pytest.approx(first.overlap_interval)


def test_a_log_axis_gives_stretches_in_the_datas_unit():
    plain, logged = as_densities(A, B).compare(), as_densities(10**A, 10**B, log=True).compare()
    assert np.log10(logged.intervals) == pytest.approx(np.array(plain.intervals))
    assert logged.overlap == pytest.approx(plain.overlap, abs=0.01)


def test_counts_are_rows_and_copies_add_nothing():
    rows = [values.round(1) for values in (A, B - 0.7)]
    values, counts = zip(*(np.unique(each, return_counts=True) for each in rows), strict=True)
    expected = as_densities(*rows).compare().p_value
    assert as_densities(*values, counts=counts).compare().p_value == pytest.approx(expected, rel=0.01)
    copied = as_densities(A.repeat(3), B - 0.7).compare()
    assert np.log(copied.p_value) == pytest.approx(np.log(as_densities(A, B - 0.7).compare().p_value), rel=0.05)
    assert [note.kind for note in copied.notes] == ["duplicates"]


def test_floating_point_noise_is_no_difference():
    tenths = R(6).integers(0, 30, (2, 3000))
    assert as_densities(tenths[0] * 0.1, (tenths[1] / 10).astype(np.float32)).compare().p_value > 0.05


def test_two_levels_are_a_chi_square_test():
    result = kc.densities({"a": [0, 1], "b": [0, 1]}, counts={"a": [140, 560], "b": [200, 500]}).compare()
    assert 1.8e-4 < result.p_value < 3e-4  # Pearson's chi-square is 13.98, and its p-value 1.84e-4.
    assert (result.intervals, result.pairs[0].higher) == (((0, 0), (1, 1)), ("b", "a"))
    assert result.overlap == pytest.approx(1 - 60 / 700)


def test_point_masses_count_in_the_overlap():
    amounts = R(7).gamma(3, size=(2, 2000))
    amounts[0, :400] = amounts[1, :1000] = 0
    result = as_densities(*amounts).compare()
    assert result.overlap == pytest.approx(0.7, abs=0.02)
    assert result.intervals[0] == (0, 0)


def test_pairs_are_adjusted_and_a_small_group_is_left_out():
    result = as_densities(A[:150], A[150:], B, [1, 2, 4]).compare()
    assert [(*pair.names, pair.p_value < 0.05, bool(pair.intervals)) for pair in result.pairs] == [
        ("a", "b", False, False),
        ("a", "c", True, True),
        ("b", "c", True, True),
    ]
    assert (
        max(
            pair.p_value / as_densities(x, B).compare().p_value
            for pair, x in zip(result.pairs[1:], np.split(A, 2), strict=True)
        )
        >= 2
    )
    assert (result.overlap, [note.kind for note in result.notes]) == (None, ["few"])
    assert "Holm" in result.methods


def test_a_response_and_an_overall_rate_are_found():
    r = R(8)
    ((start, end),) = as_rates(trials(r, 40, 10), trials(r, 40, 10, peak=6)).compare().intervals
    assert 0.15 < start < 0.28 and 0.32 < end < 0.45
    doubled = as_rates(trials(r, 30, 10), trials(r, 30, 20)).compare()
    # No data can show that the difference holds up to the very ends.
    assert np.array(doubled.intervals) == pytest.approx(np.array([[0.05, 0.95]]), abs=0.05)
    assert doubled.pairs[0].shift_interval[0] < -10 < doubled.pairs[0].shift_interval[1]
    assert (doubled.pairs[0].higher, doubled.overlap_interval[1]) == (("b",), 1)


def test_the_quick_p_value_is_the_same_and_neither_counts_copies_or_order():
    r = R(9)
    rows = trials(r, 50, 12) + trials(r, 40, 12, peak=1.5)
    expected = as_rates(rows[:50], rows[50:]).compare().p_value
    trial_of = np.arange(90).repeat([row.size for row in rows])
    assert trial_p_value(np.concatenate(rows), trial_of, np.repeat([0, 1], [50, 40])) == pytest.approx(expected)
    assert as_rates(rows[:49:-1], rows[:50] * 2).compare().p_value == pytest.approx(expected)
    assert np.isnan(trial_p_value(np.concatenate(rows), trial_of, np.repeat([0, 1], [87, 3])))


def test_a_short_trial_is_not_a_silent_one():
    r = R(10)
    recorded = {"a": [(0, 0.6)] * 25 + [(0, 1)] * 4 + [(2, 3)], "b": [(0, 1)] * 30}
    result = as_rates(trials(r, 30, 40), trials(r, 30, 40), recorded=recorded).compare()
    assert result.p_value > 0.05
    assert [note.kind for note in result.notes] == ["exposure"]


def test_drift_is_pointed_out():
    rows = trials(R(11), 80, 20, gains=np.linspace(0.3, 3, 80))
    result = as_rates(rows[::2], rows[1::2]).compare()
    assert result.p_value > 0.05
    assert [note.kind for note in result.notes] == ["drift"]


def test_silence():
    assert as_rates([[]] * 6, [[]] * 6).compare().p_value == 1
    assert as_rates([[0.5]] + [[]] * 5, [[]] * 6).compare().p_value > 0.5
    result = as_rates([[]] * 12, trials(R(12), 12, 10)).compare()
    assert (result.p_value < 0.001, result.overlap) == (True, None)


def check_small_input(seed):
    r = R(seed)
    if seed % 2:
        groups = as_rates(
            *([r.random(r.poisson(seed % 5 / 2)).round(seed % 3) for _ in range(r.integers(4, 9))] for _ in "abc")
        )
    else:
        samples = ((r.standard_cauchy(r.integers(4, 40)) * 10.0 ** (seed % 7 - 4)).round(2) for _ in "abc")
        groups = as_densities(*samples, bandwidth="auto" if seed % 7 > 1 else 0.1)
    try:
        result = groups.compare()
    except kc.InputError as error:
        assert "too few" in str(error)
        raise
    for pair in result.pairs:
        assert 0 < result.p_value <= pair.p_value <= 1
        assert pair.p_value < 0.05 or not pair.intervals
        assert pair.overlap is None or 0 <= pair.overlap_interval[0] <= pair.overlap <= pair.overlap_interval[1] <= 1


def test_any_small_input_gives_an_answer_or_a_reason():
    assert share_accepted(check_small_input, range(60)) > 0.5


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: as_densities(A).compare(), "from 2 to 50"),
        (lambda: kc.densities({str(k): A[k : k + 9] for k in range(51)}, bandwidth=1).compare(), "from 2 to 50"),
        (lambda: as_densities(A, B[:4]).compare(), "b has fewer than 5 independent values"),
        (lambda: as_rates([[0.1]] * 9, [[0.2, 0.5]]).compare(), "b has fewer than 5 independent trials"),
        (lambda: as_densities(A, B).compare(95), "level"),
        (lambda: as_densities(A, B).compare(rng="x"), "seed"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(kc.InputError, match=words):
        call()


def test_tigers_and_macaques_overlap_as_ridout_and_linkie_found(shared_data):
    import pandas as pd

    zone = pd.read_csv(shared_data / "kerinci.csv").query("Zone == 2")
    result = kc.densities({name: zone.Time[zone.Sps == name] for name in ("tiger", "macaque")}, bounds=(0, 1)).compare()
    assert result.overlap == pytest.approx(0.42, abs=0.02)
    assert result.pairs[0].higher == ("tiger", "macaque", "tiger")


def test_a_real_neuron_tells_directions_apart_but_not_random_halves(shared_data):
    from scipy.io import loadmat

    data = loadmat(shared_data / "stn_10_spikes-1.mat", squeeze_me=True)
    rows = [(data["t"][train > 0] + 1000) / 2000 for train in data["train"]]

    def split(sides):
        return as_rates(*([row for row, own in zip(rows, sides, strict=True) if own == side] for side in (0, 1)))

    assert split(data["direction"]).compare().p_value < 1e-6
    halves = [split(R(seed).permutation(data["direction"])) for seed in range(60)]
    assert sum(groups.compare().p_value < 0.05 for groups in halves) <= 6
    assert sum(((each := groups.difference()).low > 0).any() or (each.high < 0).any() for groups in halves) <= 6

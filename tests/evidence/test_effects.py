"""How much, which way and where groups differ, also among ties, unlike rounding and detection limits."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, said
from tests.evidence import designs
from tests.evidence.designs import compared, heaped, prices, ratios, stepped_trials


def pair_of(first, second, **options):
    return compared(({"a": first, "b": second}, options)).pairs[0]


@pytest.mark.parametrize("sizes", [(5, 8), (40, 41), (700, 900)])
def test_the_shift_is_the_median_of_all_differences(sizes):
    first, second = R(0).standard_cauchy(sizes[0]) + 2, R(1).standard_cauchy(sizes[1])
    pair = pair_of(first, second)
    assert (pair.shift, pair.shift_kind) == (pytest.approx(np.median(first[:, None] - second)), "median")
    assert pair_of(second, first).shift_interval == pytest.approx([-end for end in pair.shift_interval[::-1]])


def test_thinning_many_values_moves_the_shift_by_little_of_its_error():
    first, second = R(2).lognormal(size=3000) + 1, R(3).lognormal(size=2500)
    pair = pair_of(first, second)
    assert abs(pair.shift - np.median(first[:, None] - second)) < 0.01 * np.ptp(pair.shift_interval)


def test_the_interval_ends_where_the_rank_test_begins_to_reject():
    from scipy import stats

    first, second = R(4).normal(1, 1, 200), R(5).normal(0, 2, 300)
    ends = pair_of(first, second).shift_interval
    assert [stats.brunnermunzel(first - end, second).pvalue for end in ends] == pytest.approx([0.05, 0.05], abs=0.006)


@pytest.mark.native
def test_shift_intervals_cover():
    r, held = R(6), {}
    for name, make in designs.SHIFTS.items():
        intervals = [compared(make(r)).pairs[0].shift_interval for _ in range(60)]
        held[name] = np.mean([low <= 1 <= high for low, high in intervals])
    assert min(held.values()) >= 0.86 and 0.93 <= np.mean([*held.values()]) <= 0.98


def test_ratings_differ_by_their_means():
    first, second = R(7).binomial(4, 0.6, 200), R(8).binomial(4, 0.5, 200)
    pair = pair_of(first, second)
    assert (pair.shift, pair.shift_kind, pair.above) == (pytest.approx(first.mean() - second.mean()), "mean", "a")


def test_spread_and_shape_are_told_from_position():
    usual = R(9).normal(size=400)
    wider = pair_of(usual, 2 * np.r_[(half := R(10).normal(size=200)), -half])
    split = pair_of(np.r_[usual, -usual], np.repeat([-1.5, 0, 1.5], [180, 440, 180]) + R(11).normal(0, 0.1, 800))
    assert (wider.p_value < 0.001, wider.above, wider.wider) == (True, None, "b")
    assert (split.p_value < 0.001, split.above) == (True, None)


def test_a_shift_on_a_circle_needs_groups_that_lie_somewhere():
    first, second = R(12).normal(10, 15, 200) % 360, R(13).normal(-20, 15, 200) % 360
    assert pair_of(first, second, period=360).shift == pytest.approx(30, abs=4)
    assert pair_of(first, R(14).uniform(0, 360, 200), period=360).shift is None


def test_limits_do_not_shrink_the_shift():
    first, second = R(15).normal(1, 1, 1500), R(16).normal(0, 1, 1500)
    marks = {"a": first < 0.8, "b": second < 0.2}
    assert pair_of(np.maximum(first, 0.8), np.maximum(second, 0.2), censored=marks).shift == pytest.approx(1, abs=0.1)


def test_a_constant_group_is_compared():
    values = R(17).normal(3, 1, 30)
    groups = kc.densities({"a": values, "b": np.zeros(12)})
    (pair,) = groups.compare().pairs
    assert list(groups.failures) == ["b"] and (pair.p_value < 0.001, pair.above, pair.overlap) == (True, "a", None)
    assert pair.shift == pytest.approx(np.median(values))


def test_a_group_that_is_wholly_below_its_limits_is_counted_and_ranked():
    marks = {"a": np.zeros(20, bool), "b": np.ones(9, bool)}
    result = kc.densities({"a": 1 + R(18).lognormal(size=20), "b": [0.5, 1, 1] * 3}, censored=marks).compare()
    assert (result.units, result.p_value < 0.001) == ({"a": 20, "b": 9}, True)
    assert (result.pairs[0].above, result.pairs[0].shift) == ("a", None)


@pytest.mark.native
def test_ties_cost_little_power():
    r, tied, untied = R(19), 0, 0
    for make in [*designs.TIED.values()] * 80:
        groups = make(r)
        tied += pair_of(*groups).p_value < 0.05
        untied += pair_of(*(designs.untied(r, each) for each in groups)).p_value < 0.05
    assert tied >= 0.9 * untied > 100


def test_spiky_ratios_and_prices_nearly_always_differ():
    r = R(29)
    studies = [(ratios(r, 300, 0.5), ratios(r, 300, 0.56)) for _ in range(20)]
    studies += [(prices(r.lognormal(3, 0.5, 300)), prices(r.lognormal(3.2, 0.5, 300))) for _ in range(20)]
    assert sum(pair_of(*study).p_value < 0.05 for study in studies) >= 37


def test_the_affairs_of_the_religious_differ():
    fair = pytest.importorskip("statsmodels.datasets.fair")
    data = fair.load_pandas().data
    result = kc.densities(data.groupby(data.religious <= 2).affairs).compare()
    assert result.p_value < 1e-18 and result.pairs[0].above  # Mann and Whitney's test gives 1e-21.


def test_every_penguin_counts():
    from kde_core.examples import EXAMPLES

    table = kc.read_table(text=EXAMPLES["penguins"].text)
    for column, group, name, size in (
        ("body mass", "species", "Chinstrap", 68),
        ("flipper length", "sex", "female", 165),
    ):
        groups = kc.densities(table.samples(column=column, group=group).values)
        result = groups.compare()
        assert result.units[name] == size
        assert "duplicates" not in [note.kind for note in (*result.notes, *groups[name].notes)]


def test_spikes_do_not_widen_a_band_but_copies_do():
    def height(values):
        band = kc.density(values, bandwidth=8, bounds=None).band()
        return float((band.high - band.low).max())

    values = prices(R(20).normal(100, 20, 400)) - R(21).choice([0, 0.5, 2], 400, p=[0.8, 0.1, 0.1])
    assert height(values) == pytest.approx(height(designs.untied(R(22), values)), rel=0.1)
    assert height(values.repeat(3)) >= 0.9 * height(values)


@pytest.mark.native
def test_small_samples_of_whole_numbers_get_a_true_p_value():
    r = R(23)
    p = np.array([pair_of(*(r.normal(50, 8, r.integers(8, 31)).round() for _ in "ab")).p_value for _ in range(1500)])
    assert np.mean(p < 0.001) <= 0.002 and 0.025 < np.mean(p < 0.05) <= 0.06


def test_unlike_rounding_is_named_and_hides_no_shift():
    result = compared(({"a": R(24).normal(0.6, 2, 400).round(), "b": R(25).normal(0, 2, 400).round(2)}, {}))
    assert result.p_value < 0.01 and said(result, "coarser step, 1.")


@pytest.mark.native
@pytest.mark.parametrize(
    "draw",
    [
        lambda r: heaped(r, r.normal(45, 14, 1000)),
        lambda r: (step := r.choice([5, 15, 30, 60], 1500)) * np.rint(r.gamma(4, 30, 1500) / step),
    ],
    ids=["ages", "minutes"],
)
def test_heaps_at_several_steps_are_no_peaks(draw):
    assert sum(len(kc.density(draw(R(seed))).peaks()) > 1 for seed in range(60)) <= 4


@pytest.mark.native
@pytest.mark.parametrize(("trials", "raised"), [(20, 10), (60, 30)])
def test_a_stretch_does_not_start_before_the_difference(trials, raised):
    r, starts = R(26), []
    for _ in range(100):
        conditions = {"flat": stepped_trials(r, trials, 5, 5), "raised": stepped_trials(r, trials, 5, raised)}
        (pair,) = kc.rates(conditions, window=(-0.5, 1), bandwidth=0.1).compare().pairs
        starts += [start for start, _ in pair.intervals[:1]]
    assert len(starts) >= 85 and np.count_nonzero(np.array(starts) < 0.1) <= 5


@pytest.mark.parametrize("seed", range(8))
def test_the_band_of_the_difference_never_denies_a_stretch(seed):
    r = R(seed)
    groups = kc.densities({"a": r.normal(size=400), "b": r.normal(0.8 * (seed % 2), 1.8, 400)})
    difference, (pair,) = groups.difference(), groups.compare().pairs
    assert pair.intervals
    for (start, end), higher in zip(pair.intervals, pair.higher, strict=True):
        at, sign = np.linspace(start, end, 30), 1 if higher == "a" else -1
        low, middle, high = (
            sign * np.interp(at, difference.x, each) for each in (difference.low, difference.y, difference.high)
        )
        assert middle.mean() > 0 and (np.maximum(low, high) > 0).all()


def test_overlapping_trials_are_compared_in_blocks():
    def study(r):
        trains = (np.sort(r.uniform(0, 200, 2000)) for _ in "ab")
        trials = {
            name: kc.cut_trials(train, onsets=0.25 * np.arange(780), window=(0, 3))
            for name, train in zip("ab", trains, strict=True)
        }
        return kc.rates(trials, window=(0, 3), bandwidth=0.2).compare()

    results = [study(R(seed)) for seed in range(12)]
    assert results[0].units == {"a": 15, "b": 15} and sum(result.p_value < 0.05 for result in results) <= 2


def test_the_summary_is_the_datas_own():
    values = [1, 1.5, 2, 2.5, 3, 8, 9, 10, 10.5]
    curve = kc.density(values)
    assert (curve.summary.n, curve.summary.median, curve.summary.quartiles) == (9, 3, (2, 9))
    assert curve.quantile([0.025, 0.975], smoothed=False) == pytest.approx(np.quantile(values, [0.025, 0.975]))
    counts = [3, 1, 1, 4, 1, 2, 1, 1, 5]
    assert kc.density(values, counts=counts).summary == kc.density(np.repeat(values, counts)).summary
    assert kc.density([350, 355, 5, 10, 20], period=360).summary.quartiles == (355, 10)
    dates = np.datetime64("2024-03-01") + np.array([0, 1, 5]).astype("m8[D]")
    assert kc.density(dates).summary.median == dates[1]


def test_the_summary_under_limits_is_kaplan_and_meiers():
    from scipy import stats

    true, limits = R(27).lognormal(size=201), R(28).choice([0.4, 0.9, 1.5], 201)
    values, marks = np.maximum(true, limits), true < limits
    survival = stats.ecdf(stats.CensoredData(uncensored=-values[~marks], right=-values[marks])).sf
    summary = kc.density(values, censored=marks).summary
    assert summary.median == -survival.quantiles[(survival.probabilities < 0.5).argmax()]
    assert str(kc.density([1, 1, 1, 2, 3], censored=[True, True, True, False, False]).summary.median) == "below 1"

"""Subjects, pairs, series and weights: the unit of evidence in comparisons, bandwidths, bands and peaks."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, gauss, said
from tests.evidence import designs
from tests.evidence.designs import chain, compared, nested, paired, subject_means
from tests.fuzzing import share_accepted

# The extra hours of sleep of ten patients under two drugs (Student 1908, from Cushny and Peebles).
SLEEP = {
    "first": [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0],
    "second": [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
}


def p_values(make, runs, seed=0):
    """A study that is refused finds nothing."""
    r, found = R(seed), []
    for _ in range(runs):
        try:
            found.append(compared(make(r)).p_value)
        except kc.InputError:
            found.append(1.0)
    return np.array(found)


@pytest.mark.native
@pytest.mark.parametrize(
    ("cases", "most", "runs"),
    [
        (designs.ALIKE_SUBJECTS, 0.07, 100),
        (designs.ALIKE_SERIES, 0.08, 300),
        (designs.COPIED, 0.09, 100),
        (designs.ROUNDED, 0.07, 100),
        (designs.OTHERS, 0.07, 100),
    ],
    ids=["subjects", "series", "copies", "rounding", "weights and limits"],
)
def test_false_findings(cases, most, runs):
    shares = {name: np.mean(p_values(make, runs) < 0.05) for name, make in cases.items()}
    assert {name: share for name, share in shares.items() if share > 0.12} == {}
    assert 0.015 < np.mean(list(shares.values())) <= most


@pytest.mark.native
def test_a_shift_is_found_nearly_as_often_as_by_the_t_test_on_means():
    from scipy import stats

    r, ours, theirs = R(1), 0, 0
    for make in [*designs.SHIFTED_SUBJECTS.values()] * 60:
        first, second = subject_means(study := make(r))
        test = stats.ttest_rel if first.keys() == second.keys() else stats.ttest_ind
        ours += compared(study).p_value < 0.05
        theirs += test([*first.values()], [*second.values()]).pvalue < 0.05
    assert ours >= 0.85 * theirs > 100


def test_a_change_of_spread_is_found_and_named():
    (pair,) = compared(nested(R(0), 8, 8, 40, spread=2, between=0.2)).pairs
    assert (pair.p_value < 0.001, pair.wider, pair.above) == (True, "a", None)


def test_students_patients_sleep_longer_as_published():
    (pair,) = kc.densities(SLEEP, subjects=dict.fromkeys(SLEEP, range(10))).compare().pairs
    # The paired t-test gives -1.58 (-2.46 to -0.70) and p = 0.0028; unpaired, p = 0.079.
    assert (pair.shift, *pair.shift_interval) == pytest.approx((-1.58, -2.4598858, -0.7001142), abs=1e-5)
    assert 0.0028 < pair.p_value < 0.0028 / 0.7  # The mean has that share of the weight.
    assert (pair.above, pair.paired, pair.shift_kind) == ("second", 10, "mean")
    assert kc.densities(SLEEP).compare().p_value > 0.05


@pytest.mark.parametrize("sizes", [(3, 3, 20), (4, 9, (2, 40))])
def test_the_interval_of_nested_subjects_is_welchs_on_their_means(sizes):
    from scipy import stats

    study = nested(R(2), *sizes, shift=1)
    first, second = ([*means.values()] for means in subject_means(study))
    result = compared(study)
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert result.pairs[0].shift_interval == pytest.approx(tuple(expected), abs=1e-4)
    assert (result.unit, [*result.units.values()]) == ("subject", [*sizes[:2]])
    assert f"unit of evidence was the subject ({sizes[0]} for a and {sizes[1]} for b)" in result.methods


def test_labels_pair_subjects_in_any_order_and_of_any_type():
    groups, keywords = paired(R(3), 8, (1, 6), missing=2, shift=1)
    expected = compared((groups, keywords))
    orders = {name: R(4).permutation(values.size) for name, values in groups.items()}
    labels = {name: [f"mouse {label}" for label in keywords["subjects"][name][orders[name]]] for name in groups}
    shuffled = compared(({name: groups[name][orders[name]] for name in groups}, {"subjects": labels}))
    assert shuffled.p_value == pytest.approx(expected.p_value)
    assert shuffled.pairs[0].shift_interval == pytest.approx(expected.pairs[0].shift_interval)
    assert pickle.loads(pickle.dumps(shuffled)) == shuffled


def test_a_patient_who_missed_a_visit_does_not_undo_the_pairing():
    before = R(5).normal(140, 15, 12)
    after = np.r_[(before - 5 + R(6).normal(0, 2, 12))[:-1], np.nan]
    (pair,) = compared(({"a": before, "b": after}, {"subjects": dict.fromkeys("ab", range(12))})).pairs
    assert (pair.p_value < 0.001, pair.paired) == (True, 11)
    assert pair.shift == pytest.approx(np.nanmean(before - after))


def test_pandas_gives_subjects_in_long_and_in_wide_form():
    import pandas as pd

    wide = pd.DataFrame(SLEEP)
    long = wide.melt(ignore_index=False).rename_axis("patient").reset_index().sample(frac=1, random_state=0)
    results = (
        kc.densities(wide, subjects=wide.index),
        kc.densities(long.groupby("variable")["value"], subjects=long["patient"]),
    )
    assert [groups.compare().pairs[0].shift_interval[1] for groups in results] == pytest.approx([-0.7001142] * 2)


def test_subjects_with_one_value_each_are_independent_values():
    groups, keywords = nested(R(7), 30, 30, 1, shift=1)
    assert compared((groups, keywords)) == compared((groups, {}))


def test_counts_within_subjects_are_rows():
    groups, keywords = nested(R(8), 5, 5, 6, shift=1)
    counts = {name: R(9).integers(1, 5, values.size) for name, values in groups.items()}
    rows = ({name: own[name].repeat(counts[name]) for name in own} for own in (groups, keywords["subjects"]))
    expected = compared((next(rows), {"subjects": next(rows)})).pairs[0]
    assert compared((groups, keywords), counts=counts).pairs[0].shift_interval == pytest.approx(expected.shift_interval)


def test_very_many_pairs_give_the_paired_interval():
    groups, keywords = paired(R(10), 20_000, 1, between=3, shift=0.05)
    differences, (pair,) = groups["a"] - groups["b"], compared((groups, keywords)).pairs
    assert pair.shift == pytest.approx(differences.mean())
    assert np.ptp(pair.shift_interval) == pytest.approx(2 * 1.96 * differences.std() / np.sqrt(20_000), rel=0.04)


def test_three_groups_of_one_mixed_design():
    r = R(11)
    levels = r.normal(0, 3, 16)
    groups = {"before": levels[:8], "after": levels[:8] + 2 + r.normal(0, 0.3, 8), "others": levels[8:]}
    result = compared((groups, {"subjects": {"before": range(8), "after": range(8), "others": range(8, 16)}}))
    assert [(pair.paired, pair.p_value < 0.05) for pair in result.pairs] == [(8, True), (0, False), (0, False)]
    assert result.p_value < 0.001


def test_paired_series_keep_both_their_pairing_and_their_memory():
    def study(r, shift):
        common = 3 * chain(r, 1500, 0.9)
        groups = {"a": common + 0.5 * chain(r, 1500, 0.9) + shift, "b": common + 0.5 * chain(r, 1500, 0.9)}
        return groups, {"serial": True, "subjects": dict.fromkeys("ab", range(1500))}

    assert compared(study(R(0), 0.6)).p_value < 0.01
    assert np.mean(p_values(lambda r: study(r, 0), 30) < 0.05) < 0.15


def test_a_series_that_is_too_short_for_its_memory_is_refused():
    with pytest.raises(kc.InputError, match="fewer than 3 independent blocks"):
        compared(({"a": np.sin(np.linspace(0, 3, 200)), "b": np.arange(200.0)}, {"serial": True}))


def test_weights_give_the_weighted_means():
    groups, keywords = designs.weighted(R(12), 300, shift=1)
    means = [np.average(groups[name], weights=keywords["weights"][name]) for name in groups]
    result = compared((groups, keywords))
    assert (result.unit, result.p_value < 0.001) == ("weighted value", True)
    assert result.pairs[0].shift == pytest.approx(means[0] - means[1])


def test_the_width_leaves_out_the_pairs_within_a_subject():
    labels = np.arange(12).repeat(40)
    values = R(13).normal(size=12)[labels] + R(14).normal(0, 0.03, labels.size)
    curve = kc.density(values, subjects=labels)
    assert curve.selection.method == "subjects" and curve.width > 10 * kc.density(values).width
    widths, apart = curve.selection.candidates, labels[:, None] != labels
    distances = values[:, None] - values
    for place in widths.searchsorted([0.1, 0.6]):
        width = widths[place]
        cost = gauss(distances, width * 2**0.5).mean() - 2 * gauss(distances[apart], width).mean()
        assert curve.selection.cost[place] == pytest.approx(cost, abs=2e-3)
    assert kc.histogram(values, subjects=labels).selection.method == "subjects"


def test_subjects_that_lie_apart_are_no_peaks_but_what_each_shows_is_one():
    labels, noise = np.arange(6).repeat(100), R(15).normal(size=600)
    apart, within = noise + 6 * (labels % 2), noise + 6 * (np.arange(600) % 2)
    assert [len(kc.density(apart, bandwidth=0.7, subjects=each).peaks()) for each in (None, labels)] == [2, 1]
    assert len(kc.density(within, subjects=labels).peaks()) == 2
    assert "fewer than 3 subjects" in kc.density(within, subjects=labels // 3).peaks().notes[0]


@pytest.mark.native
@pytest.mark.parametrize(
    ("draw", "spread"),
    [
        (lambda r: (r.normal(0, 0.7, 8).repeat(80) + r.normal(size=640), {"subjects": np.arange(8).repeat(80)}), 1.22),
        (lambda r: (chain(r, 1500, 0.9), {"serial": True}), 1),
    ],
)
def test_bands_take_their_variance_across_replicates(draw, spread):
    def held(values, **keywords):
        band, at = (curve := kc.density(values, **keywords)).band(), spread * np.linspace(-1.5, 1.5, 7)
        return np.mean(
            (np.interp(at, curve.x, band.low) < gauss(at, spread))
            & (gauss(at, spread) < np.interp(at, curve.x, band.high))
        )

    samples = [draw(R(seed)) for seed in range(50)]
    assert np.mean([held(values, **keywords) for values, keywords in samples]) > 0.91
    assert np.mean([held(values) for values, _ in samples]) < 0.87


def test_pairing_narrows_the_band_of_a_difference():
    groups, keywords = paired(R(16), 10, 60, between=1.5)
    apart = {"a": keywords["subjects"]["a"], "b": keywords["subjects"]["b"] + 10}
    bands = (kc.densities(groups, subjects=own, bandwidth=0.6).difference() for own in (keywords["subjects"], apart))
    narrow, wide = (np.trapezoid(band.high - band.low, band.x) for band in bands)
    assert narrow < 0.75 * wide


def test_ratings_of_few_raters_have_wider_intervals():
    raters = np.arange(5).repeat(60)
    ratings = R(17).binomial(4, np.array([0.2, 0.35, 0.5, 0.65, 0.8])[raters])
    plain, honest = (kc.density(ratings, subjects=each).levels()[0] for each in (None, raters))
    assert honest.share == plain.share and honest.high - honest.low > 2 * (plain.high - plain.low)


def test_values_without_a_subject_are_left_out_with_a_caution():
    curve = kc.density([1, 2, 4, 8, np.nan], subjects=["a", None, "b", "b", "c"])
    assert curve.n == 3 and said(curve, "1 value without a subject")


@pytest.mark.parametrize(
    ("subjects", "words"),
    [("mouse", "one label"), ([1, 2], "2 labels"), ([[1], [2], [3]], "one label"), (7, "one label")],
)
def test_refusals(subjects, words):
    with pytest.raises(kc.InputError, match=words):
        kc.density([1, 2, 4], subjects=subjects)


def check_any_design(seed):
    r = R(seed)
    sizes = dict(zip("abc"[: r.integers(2, 4)], r.integers(3, 70, 3).tolist(), strict=False))

    def each(draw):
        return {name: draw(size) for name, size in sizes.items()}

    step = r.choice([1e-9, 0.1, 1, 3])
    groups = each(lambda size: step * np.rint((r.gamma(2, 2, size) + r.integers(3)) * (r.random(size) > 0.1) / step))
    options = {
        "subjects": each(lambda size: r.integers(r.integers(3), r.integers(4, 30), size)),
        "serial": True,
        r.choice(["weights", "counts"]): each(lambda size: r.integers(0, 5, size)),
        "bandwidth": str(r.choice(["adaptive", "blend", "silverman", "shares"])),
        **({"period": 7} if seed % 3 == 0 else {"log": True}),
        **({"censored": each(lambda size: r.choice([0, -1, 1], size, p=[0.8, 0.1, 0.1]))} if seed % 3 else {}),
    }
    result = kc.densities(groups, **{str(name): value for name, value in options.items() if r.random() < 0.5})
    for curve in result.values():
        assert curve.summary.n == curve.n and len(curve.peaks()) <= 100
        for method in ("debiased", "bootstrap") if isinstance(curve, kc.Curve) else ():
            band = curve.band(simultaneous=seed % 2, method=method, resamples=20)
            assert np.isfinite(band.high).all() and (band.low <= band.high).all()
    if len(result) == 2:
        assert np.isfinite(result.difference().high).all()
    for pair in (comparison := result.compare()).pairs:
        assert 0 < comparison.p_value <= pair.p_value <= 1
        assert pair.shift is None or pair.shift_interval[0] <= pair.shift <= pair.shift_interval[1]
        assert pair.p_value < 0.05 or not (pair.intervals or pair.above or pair.wider)
        assert pair.overlap is None or 0 <= pair.overlap_interval[0] <= pair.overlap <= pair.overlap_interval[1] <= 1


def test_any_design_gives_an_answer_or_a_reason():
    assert share_accepted(check_any_design, range(90)) > 0.6


@pytest.mark.parametrize("design", [{"subjects": np.arange(900) % 8}, {"serial": True}])
def test_values_that_recur_across_subjects_or_blocks_get_an_ordinary_width(design):
    random = np.random.default_rng(0)
    tries = random.integers(4, 13, 900)
    for values in (random.binomial(tries, 0.5) / tries, random.choice(random.normal(size=500), 900)):
        assert 0.2 < kc.density(values, **design).width / values.std() < 1

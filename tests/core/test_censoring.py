"""Values beyond detection limits, and zeros on a log axis."""

import pickle

import numpy as np
import pytest

import kde_core as kc

R = np.random.default_rng
TRUE = R(0).lognormal(-0.45, 1, 2000)


def below(values, limits):
    return {"x": np.maximum(values, limits), "censored": values < limits}


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("bandwidth", ["auto", "adaptive", "blend"])
def test_one_limit_is_a_share_and_a_bounded_curve(log, bandwidth):
    curve, share = kc.density(**below(TRUE, 0.5), log=log, bandwidth=bandwidth), np.mean(TRUE < 0.5)
    assert (curve.n, curve.censored) == (2000, (kc.CensoredShare("below", 0.5, pytest.approx(share)),))
    assert curve.x[0] == 0.5 and np.trapezoid(curve.y, np.log10(curve.x) if log else curve.x) == pytest.approx(
        1 - share, abs=3e-3
    )
    assert curve.quantile([0.5, 0.9]) == pytest.approx(np.quantile(TRUE, [0.5, 0.9]), rel=0.06)
    assert curve.share(None, 0.5) == pytest.approx(share) and np.isnan(curve.cdf(0.2))
    assert (
        curve.share(0.5, None)
        == pytest.approx(1 - share)
        == pytest.approx(sum(p.share for p in curve.peaks()), abs=3e-3)
    )


def test_a_quantile_in_the_share_is_no_number():
    curve = kc.density(np.clip(TRUE, 0.5, 2), censored=(TRUE > 2) * 1 - (TRUE < 0.5))
    low, high = pickle.loads(pickle.dumps(curve.quantile(0.25))), curve.quantile(0.99)
    assert (str(low), f"{high:.2f}", low < 0.5, high > 2) == ("below 0.5", "above 2", True, True)
    assert np.isinf(curve.quantile([0.25, 0.5, 0.99])).tolist() == [True, False, True]
    draws = curve.sample(5000, 0)
    assert [np.mean(draws == 0.5), np.mean(draws == 2)] == pytest.approx(
        [each.share for each in curve.censored], abs=0.02
    )


@pytest.mark.parametrize("side", [-1, 1])
def test_several_limits_give_the_kaplan_meier_estimate(side):
    from scipy.stats import CensoredData, ecdf

    rng = R(1)
    times, limits = rng.exponential(size=300).round(2), rng.choice([0.4, 1, 2, 3], 300)
    values, hidden = np.minimum(times, limits), times > limits
    curve = kc.density(side * values, censored=side * hidden, bandwidth=0.2, bounds=None)
    at = np.unique(values[~hidden])
    whole = curve.fit.dataset.censoring.completed(curve.fit.dataset.censoring)
    survival = [whole.weights[side * whole.values > time].sum() / 300 for time in at]
    assert survival == pytest.approx(ecdf(CensoredData.right_censored(values, hidden)).sf.evaluate(at))


def test_limits_on_both_sides_are_self_consistent():
    rng = R(2)
    true, low, high = rng.normal(size=400), rng.normal(-0.7, 0.7, 400), rng.normal(0.7, 0.7, 400)
    high = np.maximum(high, low)
    sides = (true > high) * 1.0 - (true < low)
    values = np.clip(true, low, high)
    censoring = kc.density(values, censored=sides).fit.dataset.censoring
    whole = censoring.completed(censoring)
    cells, places = np.unique(whole.values, return_inverse=True)
    masses = np.bincount(places, whole.weights)
    allowed = np.where(sides[:, None], sides[:, None] * (cells - values[:, None]) > 0, cells == values[:, None])
    assert (allowed * masses / (allowed @ masses)[:, None]).sum(axis=0) == pytest.approx(masses, abs=1e-5)


@pytest.mark.parametrize("side", [-1, 1])
def test_many_rows_with_their_own_limits_give_the_kaplan_meier_weighted_sum(side):
    from scipy.stats import CensoredData, ecdf, norm

    rng = R(8)
    true, limits = rng.normal(size=100_000), rng.normal(1, 0.5, 100_000)
    values, hidden, at = np.minimum(true, limits), true > limits, np.linspace(-2, 1, 13)
    curve = kc.density(side * values, censored=side * hidden, bandwidth=0.05)
    estimate = ecdf(CensoredData.right_censored(values, hidden)).cdf
    masses = np.diff(estimate.probabilities, prepend=0)
    expected = norm.pdf(at[:, None], estimate.quantiles, 0.05) @ masses
    assert curve.evaluate(side * at) == pytest.approx(expected, abs=1e-3 * expected.max())


def test_many_values_give_the_same_curve_without_sorting():
    rng = R(7)
    given, at = below(rng.normal(size=100_000), rng.choice([-1, 0, 0.5], 100_000)), np.linspace(-0.9, 3, 9)
    quick, weighted = kc.density(**given), kc.density(**given, weights=np.ones(100_000))
    assert quick.evaluate(at) == pytest.approx(weighted.evaluate(at), abs=2e-3)
    assert quick.with_bandwidth(0.002).cdf(at) == pytest.approx(weighted.cdf(at), abs=3e-3)


def test_several_limits_recover_the_quantiles_and_a_stray_value_takes_no_crowd():
    curve = kc.density(**below(TRUE, R(3).choice([0.2, 0.5, 1.5], 2000)), log=True)
    assert curve.quantile([0.25, 0.5, 0.75]) == pytest.approx(np.quantile(TRUE, [0.25, 0.5, 0.75]), rel=0.08)
    stray = kc.density(**below(np.append(TRUE, 0.3), np.append(np.full(2000, 0.5), 0)))
    assert stray.censored[0].limit == 0.5 and stray.n == 2001


def test_counts_are_as_many_rows_and_marks_may_be_mixed():
    values, counts, marks = [1, 1, 2, 3, 5, 8], [9, 3, 5, 4, 2, 3], [True, 0, 0, False, 0, 1]
    counted = kc.density(values, counts=counts, censored=marks, bandwidth=1)
    listed = kc.density(np.repeat(values, counts), censored=np.repeat([-1, 0, 0, 0, 0, 1], counts), bandwidth=1)
    assert (counted.n, [each.share for each in counted.censored]) == (26, pytest.approx([9 / 26, 3 / 26]))
    assert counted.evaluate([1, 4]) == pytest.approx(listed.evaluate([1, 4]))


def test_zeros_on_a_log_axis_are_a_share():
    values = np.append(TRUE[:600], np.zeros(200))
    curve, plain = kc.density(values, log=True), kc.density(TRUE[:600], log=True)
    assert (curve.n, curve.censored, curve.bounds) == (
        800,
        (kc.CensoredShare("at", 0, pytest.approx(0.25)),),
        (None, None),
    )
    assert curve.y == pytest.approx(0.75 * plain.y)
    assert (curve.quantile(0.2), curve.share(0, 0), curve.cdf(-1)) == (0, pytest.approx(0.25), 0)
    assert curve.quantile(0.625) == pytest.approx(plain.quantile(0.5))
    bins = kc.histogram(values, log=True)
    assert (bins.n, bins.heights @ np.diff(np.log10(bins.edges))) == (800, pytest.approx(0.75))


def test_bands_are_on_the_scale_of_all_the_data():
    rng, truth = R(4), np.exp(-0.5) / np.sqrt(2 * np.pi)
    curves = [kc.density(**below(rng.normal(size=300), rng.choice([0, 0.5], 300))) for _ in range(40)]
    limits = np.array([[np.interp(1, c.x, side) for side in (c.band().low, c.band().high)] for c in curves])
    assert np.mean((limits[:, 0] < truth) & (truth < limits[:, 1])) >= 0.85 and np.diff(limits).mean() < 0.25


def compared(first, second):
    groups = dict(zip("ab", (first, second), strict=True))
    x, censored = ({name: group[key] for name, group in groups.items()} for key in ("x", "censored"))
    return kc.densities(x, censored=censored, log=True).compare()


def test_different_limits_make_no_difference_and_different_shares_do():
    rng = R(5)
    alike = [compared(below(rng.lognormal(size=150), 1), below(rng.lognormal(size=150), 0.3)) for _ in range(60)]
    assert sum(each.p_value < 0.05 for each in alike) <= 6 and np.mean([each.overlap for each in alike]) > 0.85
    measured = TRUE[TRUE > 0.5]
    fewer, more = (
        below(np.append(np.zeros(count), part), 0.5) for count, part in ((20, measured[:200]), (150, measured[200:400]))
    )
    assert compared(fewer, more).p_value < 1e-6
    assert compared(fewer, more).overlap == pytest.approx(1 - (150 / 350 - 20 / 220), abs=0.05)


@pytest.mark.parametrize(
    ("censored", "message"),
    [
        ([True], "3 values but 1"),
        (True, "one mark for each"),
        ([0, 2, 0], "Each mark"),
        ([1, 1, -1], "Every value"),
        ("abc", "one mark"),
    ],
)
def test_bad_marks_are_refused(censored, message):
    with pytest.raises(kc.InputError, match=message):
        kc.density([1, 2, 4], censored=censored)


def test_random_limits_give_a_whole_distribution_or_an_input_error():
    rng, made = R(6), 0
    for _ in range(150):
        size = int(rng.choice([3, 8, 60]))
        values = rng.exponential(size=size).round(rng.choice([0, 1, 8]))
        try:
            curve = kc.density(values, censored=rng.choice([-1, 0, 0, 0, 1], size), log=rng.random() < 0.3)
        except kc.InputError:
            continue
        made += 1
        area = np.trapezoid(curve.y, np.log10(curve.x) if curve.log else curve.x)
        assert area + sum(each.share for each in (*curve.censored, *curve.point_masses)) == pytest.approx(1, abs=0.01)
        assert curve.n == size and (np.diff(curve.quantile([0.1, 0.5, 0.9]).clip(-1e9, 1e9)) >= 0).all()
    assert made > 100


def test_published_data(shared_data):
    samples = kc.read_table(shared_data / "ShePyrene_text.csv").samples()
    curve = kc.densities(samples.values, censored=samples.censored)["Pyrene"]
    assert curve.n == 56 and curve.fit.dataset.censoring.quantiles(np.array([0.25, 0.5])).tolist() == [63, 98]
    assert curve.quantile([0.25, 0.5]) == pytest.approx([63, 98], rel=0.1)

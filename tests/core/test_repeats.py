"""Repeated rows add no evidence, with or without rounding, and counts do."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, gauss, said


def width(x, **options):
    return kc.select_bandwidth(x, **options).value


def test_one_row_short_of_a_second_copy():
    x = np.repeat(R(0).normal(50, 10, 1000).round(1), 2)
    assert [width(x[::2]), width(x), width(x[1:])] == pytest.approx([2.96] * 3, rel=0.05)
    assert said(kc.density(x[1:]), "duplicated rows")


def sticky(x, r):
    moves = np.r_[True, r.random(4 * x.size - 1) < 0.25]
    return x[(moves.cumsum() - 1) % x.size]


@pytest.mark.parametrize("digits", [1, 2, 3, 12])
@pytest.mark.parametrize(
    "repeat",
    [
        lambda x, r: np.repeat(x, r.integers(1, 8, x.size)),
        lambda x, r: r.choice(x, x.size),
        lambda x, r: np.repeat(x, 30)[3:],
        sticky,
    ],
)
def test_repeats_give_about_the_width_of_one_row_each(repeat, digits):
    samples = [(R(seed).normal(size=200).round(digits), R(seed + 100)) for seed in range(15)]
    ratios = [width(repeat(x, r)) / width(x) for x, r in samples]
    assert 0.9 < np.median(ratios) < 1.35
    # Some 40 cells measure the design effect only to 40%, so at one digit a few samples are still too narrow.
    assert np.count_nonzero(np.array(ratios) < 0.4) <= (3 if digits == 1 else 1)


@pytest.mark.parametrize("seed", range(12))
def test_dropping_or_repeating_a_row_changes_the_curve_little(seed):
    r = R(seed)
    x = r.choice([r.normal(50, 10, 400), r.gamma(3, 8, 400), r.uniform(0, 100, 400)]).round(seed % 3)
    x = np.repeat(x, [1, 2, 3, r.integers(1, 5, x.size)][seed // 3])
    at, curve = np.linspace(0, 100, 201), kc.density(x)
    for row in r.integers(x.size, size=4):
        for changed in (np.delete(x, row), np.append(x, x[row])):
            assert np.abs(kc.density(changed).cdf(at) - curve.cdf(at)).max() < 0.01


def test_counts_are_evidence():
    values = np.arange(-30, 31) / 10
    small, large = (R(0).poisson(size * gauss(values, 1) / 10) for size in (1e3, 1e6))
    assert max(width(values, counts=large), width(values, counts=1000 * small)) < 0.4 * width(values, counts=small)
    assert len(kc.density(values, counts=large).peaks(None)) == 1
    in_fives = kc.density(values, counts=5 * np.rint(small / 5))
    assert in_fives.selection.value == pytest.approx(width(values, counts=small), rel=0.15)
    assert not said(in_fives, "duplicate")


def test_a_jump_among_many_rounded_values_is_no_repeat():
    x = np.r_[R(0).uniform(0, 40, 100_000), R(1).uniform(20.5, 40, 100_000)].round()
    assert not said(kc.density(x), "duplicate")


@pytest.mark.parametrize("size", [300, 1200, 6000])
def test_real_peaks_narrower_than_the_rounding_step_stay(size):
    curve = kc.density(R(0).normal(R(1).integers(2, 8, size), 0.03).round(1))
    assert [peak.position for peak in curve.peaks(None)] == pytest.approx(range(2, 8), abs=0.03)
    assert not curve.point_masses
    assert not said(curve, "heap")


def test_a_point_mass_is_named_by_the_datas_share():
    x = np.r_[np.zeros(120), R(0).normal(size=880).round(1)]
    curve = kc.density(x)
    assert curve.point_masses[0].observed == pytest.approx(np.mean(x == 0))
    assert curve.point_masses[0].share == pytest.approx(0.12, abs=0.015)
    assert said(curve, f"{100 * np.mean(x == 0):.3g}% of the data")


def test_several_favoured_values_are_point_masses():
    x = np.r_[np.repeat([2.0, 2.0001, 2.5, 4.5, 4.5001], 100), R(0).normal(3, 1, 500)]
    assert [mass.observed for mass in kc.density(x).point_masses] == pytest.approx([0.1] * 5)

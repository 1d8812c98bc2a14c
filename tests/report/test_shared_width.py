"""Groups of like scale share a width, and others keep their own."""

import json

import numpy as np
import pytest

import kde_core as kc
from kde_core.report.export import to_json
from kde_core.views.links import from_link, to_link
from tests.core.oracles import R, kernel_sum
from tests.report.making import column, long_form, report_of
from tests.shapes import MARRON_WAND, bell

LIKE = {"a": R(0).normal(0, 1, 60), "b": R(1).normal(0.7, 1, 60)}


def own_widths(groups):
    return [kc.density(values).width for values in groups.values()]


def test_like_groups_get_the_geometric_mean():
    groups = kc.densities(LIKE)
    assert groups.shared
    assert [curve.width for curve in groups.values()] == pytest.approx([np.sqrt(np.prod(own_widths(LIKE)))] * 2)
    assert groups["a"].evaluate([0.0]) == pytest.approx(kernel_sum(LIKE["a"], groups["a"].width, np.zeros(1)), abs=1e-3)
    assert [curve.width for curve in kc.densities(LIKE, shared=False).values()] == own_widths(LIKE)


@pytest.mark.parametrize(("count", "size"), [(2, 25), (4, 60), (10, 40)])
def test_samples_of_one_density_mostly_share_and_gain_by_it(count, size):
    at, shared, errors = np.linspace(-4, 4, 200), [], np.zeros(2)
    for seed in range(60 // count):
        groups = dict(enumerate(R(seed).normal(size=(count, size))))
        fits = kc.densities(groups), kc.densities(groups, shared=False)
        shared.append(fits[0].shared)
        errors += [sum(((curve.evaluate(at) - bell(at, 0, 1)) ** 2).sum() for curve in fit.values()) for fit in fits]
    assert np.mean(shared) > 0.75
    assert errors[0] < errors[1]


@pytest.mark.parametrize("other", [5 * R(1).normal(size=500), MARRON_WAND["claw"].sample(2000, 1)])
def test_another_scale_or_finer_detail_keeps_its_own(other):
    groups = {"a": R(0).normal(size=500), "b": other}
    assert [curve.width for curve in kc.densities(groups).values()] == own_widths(groups)


@pytest.mark.parametrize("method", ["adaptive", "blend", "silverman", 0.3])
def test_other_methods_do_not_share_unasked(method):
    assert not kc.densities(LIKE, bandwidth=method).shared


def test_an_unknown_word_is_refused():
    with pytest.raises(kc.InputError, match="shared"):
        kc.densities(LIKE, shared="yes")


def test_an_old_link_shows_what_it_showed_and_a_new_one_keeps_its_choice():
    def widths(fragment):
        document = json.loads(to_json(report_of(long_form(LIKE), **from_link(fragment)["options"])))
        return [series["bandwidth"] for series in document["series"]]

    assert widths("v=1&view=density") == widths(to_link("density", {"shared": False})) == own_widths(LIKE)
    assert widths("v=1&view=density&shared=true") == widths(to_link("density", {})) != own_widths(LIKE)


def test_the_report_says_so_and_offers_the_way_back():
    report = report_of(long_form(LIKE))
    assert "geometric mean" in report.methods and report.automatic["shared"]
    (remedy,) = [note.remedy for note in report.notes if note.action == "Give each its own"]
    assert "geometric mean" not in report_of(long_form(LIKE), **remedy).methods


@pytest.mark.parametrize("width", [0.05, 2.0])
def test_the_overlap_is_that_of_the_curves_as_drawn(width):
    at = np.linspace(-15, 15, 6001)
    lower = np.minimum(*(kernel_sum(values, width, at) for values in LIKE.values()))
    comparison = json.loads(to_json(report_of(long_form(LIKE), bandwidth=width)))["comparison"]
    assert comparison["overlap"] == pytest.approx(np.trapezoid(lower, at), abs=0.003)
    assert comparison["overlap_interval"] == pytest.approx(
        kc.densities(LIKE, bandwidth=width).compare().overlap_interval
    )


def test_the_blend_is_offered_for_bumps_that_are_noise_and_only_for_those():
    def offer(values, **options):
        return [note.remedy for note in report_of(column(values), **options).notes if note.action == "Use the blend"]

    bumpy = next(
        x for seed in range(50) if len(kc.density(x := R(seed).uniform(-1, 1, 200)).peaks(None, prominence=0.15)) > 2
    )
    (remedy,) = offer(bumpy)
    assert remedy["method"] == "blend" and not offer(bumpy, **remedy)
    assert not offer(R(0).normal([0, 8], 1, (300, 2)).ravel())

"""Weights go with their values, or are refused."""

import numpy as np
import pytest

import kde_core as kc
from tests.core.oracles import R, Z, said

WEIGHTS = R(1).exponential(size=Z.size)


@pytest.mark.parametrize("keyword", ["weights", "counts"])
@pytest.mark.parametrize("given", [{"a": np.ones(Z.size)}, np.ones(Z.size)])
def test_groups_need_weights_by_name(keyword, given):
    with pytest.raises(kc.InputError, match="each of a and b"):
        kc.densities({"a": Z, "b": Z}, **{keyword: given})


def test_pandas_weights_are_matched_by_index():
    pandas = pytest.importorskip("pandas")
    x, weights = pandas.Series(Z), pandas.Series(WEIGHTS)
    assert (kc.density(x, weights=weights.sample(frac=1, random_state=0)).y == kc.density(Z, weights=WEIGHTS).y).all()
    frame, shuffled = pandas.DataFrame({"a": Z, "b": Z[::-1]}), weights.sample(frac=1, random_state=0)
    assert kc.joint_density(frame, weights=shuffled).weights == pytest.approx(WEIGHTS / WEIGHTS.mean())
    assert (kc.density(x[x > 0], weights=weights).y == kc.density(Z[Z > 0], weights=WEIGHTS[Z > 0]).y).all()


def test_a_weight_that_outweighs_the_rest_is_named():
    (note,) = [note for note in kc.density(Z[:200], weights=[1000] + [1] * 199).notes if note.kind == "weights"]
    assert note.weight == "caution"
    assert "83%" in note
    assert not said(kc.density(Z, weights=WEIGHTS), "weight")


def test_a_pandas_series_of_groups():
    groups = pytest.importorskip("pandas").Series({"a": Z[:50], "b": Z[50:]})
    assert [curve.n for curve in kc.densities(groups).curves.values()] == [50, 950]
    assert list(kc.rates(groups, window=(-5, 5)).curves) == ["a", "b"]

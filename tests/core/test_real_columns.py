"""The default on every real column of statsmodels and scikit-learn."""

import numpy as np
import pytest

import kde_core as kc
from tests.real_columns import contradiction, real_columns


@pytest.fixture(scope="module")
def curves():
    pytest.importorskip("statsmodels")
    pytest.importorskip("sklearn")
    found = {name: (x, kc.density(x)) for name, x in real_columns().items()}
    assert len(found) > 250
    return found


def test_curves_agree_with_the_datas_cumulative_shares(curves):
    # There 86% of the values were rounded to whole numbers and the rest to 0.01; the curve shows what was rounded.
    assert [name for name, (x, curve) in curves.items() if contradiction(curve, x) > 1] == ["diabetes.s4"]


def test_mass_lies_below_zero_only_where_the_values_are_too_few_to_prove_a_bound(curves):
    spilt = {name: x.size for name, (x, curve) in curves.items() if x.min() >= 0 and curve.cdf(-1e-9) > 0.05}
    assert max(spilt.values()) < 90  # 0.95 ** 90 is 0.01.
    assert sum(size >= 30 for size in spilt.values()) <= 1


def test_dropping_a_row_changes_the_bandwidth_twofold_only_where_two_minima_nearly_tie(curves):
    r, changed = np.random.default_rng(0), []
    for x, _ in curves.values():
        before, after = kc.select_bandwidth(x), kc.select_bandwidth(np.delete(x, r.integers(x.size)))
        if x.size >= 30 and abs(np.log2(after.value / before.value)) > 1:
            changed.append(bool(before.rivals or after.rivals))
    assert all(changed)
    assert len(changed) <= 0.02 * len(curves)

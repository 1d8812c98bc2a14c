"""The quick inner loops against plain formulas."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.classify.kernels import WIDTHS, _log_densities
from tests.joint.oracle import R, log_density


@pytest.mark.parametrize("lightest", [1, 1e-90])
def test_log_densities_at_every_distance_and_over_several_blocks(lightest):
    points, weights = R(0).normal(size=(4500, 3)), np.geomspace(lightest, 1, 4500)
    at = np.outer(np.arange(60.0), [0.6, 0.8, 0])
    terms = np.log(weights / weights.sum()) - ((at[:, None] - points) ** 2).sum(axis=2) / 2 - 1.5 * np.log(2 * np.pi)
    found = kc.joint_density(points, bandwidth=1, weights=weights).log_evaluate(at)
    assert found == pytest.approx(np.logaddexp.reduce(terms, axis=1), rel=1e-10)


@pytest.mark.parametrize("count", [20, 400, 2000])
def test_tuning_scores_the_true_densities(count):
    points, at, roots = R(0).normal(size=(count, 2)), R(1).normal(size=(50, 2)), R(2).normal(size=(4, 2, 2))
    covariances = roots @ roots.transpose(0, 2, 1) + 0.1 * np.eye(2)
    found = _log_densities(points.T, covariances, at.T, WIDTHS)
    for step in (0, 7, 14):
        plain = [log_density(points, covariance * WIDTHS[step] ** 2, at) for covariance in covariances]
        assert found[step] == pytest.approx(np.array(plain) + 2 * np.log(WIDTHS[step] / WIDTHS[0]), abs=1e-6)

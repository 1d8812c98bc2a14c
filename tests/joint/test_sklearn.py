"""The scikit-learn adapters obey its conventions, and give the library's numbers."""

import subprocess
import sys

import numpy as np
import pytest

import kde_core as kc

pytest.importorskip("sklearn")
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity as Reference
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from kde_core.sklearn import KernelClassifier, KernelDensity

LABELS = np.arange(150) % 3
POINTS = np.random.default_rng(0).normal(size=(150, 2)) + 4 * np.eye(3)[LABELS, :2]


@pytest.mark.parametrize("estimator", [KernelDensity(), KernelClassifier()], ids=repr)
def test_the_estimator_checks_pass(estimator):
    assert {result["status"] for result in check_estimator(estimator, on_skip=None)} <= {"passed", "skipped"}


@pytest.mark.parametrize("columns", [1, 2])
def test_the_log_density_is_scikit_learns_also_far_away(columns):
    points, weights = POINTS[:, :columns], 1.0 + LABELS
    at = np.r_[points[:9], np.full((1, columns), 1e4)]
    ours, theirs = (kind(bandwidth=0.7).fit(points, sample_weight=weights) for kind in (KernelDensity, Reference))
    assert ours.score_samples(at) == pytest.approx(theirs.score_samples(at), rel=1e-3)
    assert np.isfinite(KernelDensity().fit(np.abs(points).round()).score_samples(-at)).all()


def test_they_work_in_pipelines_and_searches():
    grid = {"kernelclassifier__bandwidth": ["tuned", 1e-3], "kernelclassifier__priors": ["equal", [1, 0, 0]]}
    search = GridSearchCV(make_pipeline(StandardScaler(), KernelClassifier()), grid, cv=3).fit(POINTS, LABELS)
    assert (search.best_params_["kernelclassifier__priors"], search.best_score_ > 0.9) == ("equal", True)
    grid = {"kerneldensity__bandwidth": [0.01, "shimazaki", 9]}
    search = GridSearchCV(make_pipeline(StandardScaler(), KernelDensity()), grid).fit(POINTS)
    assert search.best_params_ == {"kerneldensity__bandwidth": "shimazaki"}


def test_they_are_the_librarys_results_with_the_columns_names():
    frame = pd.DataFrame(POINTS, columns=["x (m)", "y (m)"])
    assert (KernelDensity().fit(frame).density_.covariance == kc.joint_density(frame).covariance).all()
    model = KernelClassifier().fit(frame, LABELS)
    assert model.classifier_.names == ("x (m)", "y (m)")
    assert (model.predict_proba(frame) == kc.classifier(frame, LABELS).predict_proba(frame)).all()


def test_the_library_does_not_import_scikit_learn():
    code = "import sys; from kde_core import *; sys.exit('sklearn' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0

"""The density and the classifier as scikit-learn estimators, for pipelines and searches. Needs scikit-learn.

>>> import numpy as np
>>> from sklearn.model_selection import GridSearchCV
>>> points = np.random.default_rng(0).normal(size=(200, 2))
>>> GridSearchCV(KernelDensity(), {"bandwidth": [0.05, 0.5, 5]}).fit(points).best_params_
{'bandwidth': 0.5}
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, DensityMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kde_core.arrays import Floats
from kde_core.classify.classifier import classifier
from kde_core.classify.labels import Priors
from kde_core.joint.density import joint_density


class KernelDensity(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A Gauss kernel density that chooses its own bandwidth. The parameters are those of ``kc.joint_density``.

    Attributes:
        density_: The ``JointDensity``, with its notes and contours.
        bandwidth_: The kernel's standard deviation along each feature.
    """

    def __init__(
        self, *, bandwidth: str | ArrayLike = "shimazaki", shape: str = "auto", same_unit: bool | None = None
    ) -> None:
        self.bandwidth, self.shape, self.same_unit = bandwidth, shape, same_unit

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Estimate the density of (n, d) rows, with any importance weights.

        >>> KernelDensity().fit([[0], [1], [3]]).bandwidth_.round(2)
        array([2.92])
        """
        points = validate_data(self, X, dtype=float, ensure_min_samples=1 + isinstance(self.bandwidth, str))
        # With names, a table of more features than rows is not taken for a transposed one.
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(points.shape[1])])
        self.density_ = joint_density(points, weights=sample_weight, names=names, **self.get_params())
        self.bandwidth_ = self.density_.bandwidth
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """The log density at each row; it is finite however far from the data.

        >>> KernelDensity(bandwidth=1).fit([[0]]).score_samples([[0], [100]]).round(1)
        array([-9.0000e-01, -5.0009e+03])
        """
        points = _checked(self, X)
        return self.density_.log_evaluate(points)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The log likelihood of all rows together.

        >>> round(KernelDensity(bandwidth=1).fit([[0]]).score([[0], [1]]), 2)
        -2.34
        """
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Floats:
        """Draw new rows from the density.

        >>> KernelDensity().fit([[0], [1], [3]]).sample(5, random_state=0).shape
        (5, 1)
        """
        check_is_fitted(self)
        return self.density_.sample(n_samples, check_random_state(random_state).randint(2**31 - 1))


class KernelClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Bayes' rule on one kernel density for each class. The parameters are those of ``kc.classifier``.

    Attributes:
        classifier_: The ``Classifier``, with its notes and its flags for far rows.
        classes_: The labels, sorted.
    """

    def __init__(self, *, bandwidth: str | ArrayLike = "tuned", priors: Priors = "observed") -> None:
        self.bandwidth, self.priors = bandwidth, priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, d) rows and their labels.

        >>> KernelClassifier().fit([[0], [0.2], [1], [1.2]], ["a", "a", "b", "b"]).classes_.tolist()
        ['a', 'b']
        """
        points, labels = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(labels)
        names = getattr(self, "feature_names_in_", None)
        self.classifier_ = classifier(points, labels, names=names, **self.get_params())
        self.classes_ = self.classifier_.classes.astype(labels.dtype)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class for each row.

        >>> KernelClassifier(bandwidth=1).fit([[0], [2]], ["a", "b"]).predict_proba([[1]])
        array([[0.5, 0.5]])
        """
        points = _checked(self, X)
        return self.classifier_.predict_proba(points)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row.

        >>> KernelClassifier(bandwidth=1).fit([[0], [2]], ["a", "b"]).predict([[0.3], [9]]).tolist()
        ['a', 'b']
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


def _checked(estimator: BaseEstimator, X: ArrayLike) -> Any:
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=float, reset=False)

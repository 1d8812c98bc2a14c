"""A classifier made of one joint density per class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Floats, Frozen, Indices, subset
from kde_core.checks import LARGEST
from kde_core.classify.calibration import Calibration, posterior
from kde_core.classify.kernels import Kernels, Tuned, Tuning, class_kernels, depths_at
from kde_core.classify.labels import Labelled, Priors, as_labels, as_priors, labelled_rows
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.methods import TYPED
from kde_core.estimators.multivariate import CLASS_METHODS, method_among
from kde_core.joint.bandwidth import typed_covariance
from kde_core.joint.density import JointDensity
from kde_core.joint.points import (
    as_queries,
    bulk_correlation,
    centre_and_scale,
    column_names,
    dependent_columns,
    listed,
)
from kde_core.joint.sums import log_kernel_sums
from kde_core.notes import Note
from kde_core.objects.frames import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame

# Set by judgement, not fitted. A shorter reach flags more extrapolations, and more ordinary rows too.
SMALL_CLASS = 5  # Fewer rows get a note.
PROBES = 200  # Training rows from which the usual remoteness is measured.
FAR = 1.5  # A row is far beyond this multiple of it,
LEAST_REACH = 0.5  # but never within so many kernel widths,
WARY_REACH = 4.0  # or within so many,
FEW_PROBES = 30  # if there are fewer probes than this.


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Frozen):
    """The verdict on m rows.

    Attributes:
        labels: The likeliest class, (m,).
        probabilities: The probability of each class, (m, classes).
        remoteness: How far each row lies from all training rows, (m,); ordinary rows stay below 1.
        classes: The labels in the order of the probabilities.
    """

    labels: NDArray[Any]
    probabilities: Floats
    remoteness: Floats
    classes: NDArray[Any]

    @property
    def far(self) -> NDArray[np.bool_]:
        """Which rows lie far from all training rows."""
        return self.remoteness > 1

    def to_frame(self) -> "DataFrame":
        """Each row's label, far flag and probabilities, as a data frame.

        >>> classifier([0, 2], ["a", "b"], bandwidth=1).classify([0.5, 9]).to_frame().round(2)
          label    far  P(a)  P(b)
        0     a  False  0.73  0.27
        1     b   True  0.00  1.00
        """
        header = ("label", "far", *(f"P({name})" for name in self.classes))
        return data_frame(header, (self.labels, self.far, *self.probabilities.T))

    def __repr__(self) -> str:
        return f"Prediction(labels={np.array2string(self.labels, threshold=8)}, far={self.far.sum()})"


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Frozen, Shown):
    """Predicts the likeliest class by Bayes' rule on the class densities, which are calibrated if they were tuned.

    Attributes:
        classes: The labels, sorted; every array over classes has this order.
        priors: The classes' prior probabilities.
        densities: Each class's density over the features in use.
        names: The names of all features.
        used: The features in use, by position; constant ones are not.
        method: "tuned", "scott", "silverman" or "typed".
        tuned: The record of the cross-validation, for "tuned".
        reach: The distance, as sqrt(-2 log mean kernel) for the nearest class, beyond which a row is far.
        notes: What was decided on the way.
    """

    classes: NDArray[Any]
    priors: Floats
    densities: tuple[JointDensity, ...]
    names: tuple[str, ...]
    used: Indices
    method: str
    tuned: Tuned | None
    reach: float
    notes: tuple[Note, ...] = ()

    @property
    def tuning(self) -> Tuning | None:
        """The width, own share and shrinkage that cross-validation chose."""
        return self.tuned.tuning if self.tuned else None

    @property
    def calibration(self) -> Calibration | None:
        """What turns the densities into probabilities; None if they are used as they are."""
        return self.tuned.calibration if self.tuned else None

    @property
    def counts(self) -> Indices:
        """The training rows of each class."""
        return np.array([density.n for density in self.densities])

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the features in use."""
        return self.densities[0].names

    def classify(self, at: ArrayLike) -> Prediction:
        """Labels, probabilities and far flags for (m, d) rows. A row with missing cells is judged on the others.

        >>> model = classifier([0, 2], ["a", "b"], bandwidth=1)
        >>> model.classify([0.5, 9])
        Prediction(labels=['a' 'b'], far=1)
        """
        queries = as_queries(at, self.names)[self.used]
        if (np.abs(queries) > LARGEST).any():
            raise InputError(f"A row to classify holds an infinite value or one beyond {LARGEST:g}; remove it.")
        present = ~np.isnan(queries)
        probabilities = np.tile(self.priors, (queries.shape[1], 1))
        nearest = np.full(len(probabilities), -np.inf)
        for features, rows in _patterns(present):
            # A Gauss kernel's marginal is the Gauss kernel of the remaining features.
            kernels = [density.covariance[np.ix_(features, features)] for density in self.densities]
            members = [density.points.T[features] for density in self.densities]
            depths, means = depths_at(members, kernels, queries[np.ix_(features, rows)])
            if self.calibration:
                missing = 1 - len(features) / len(self.used)
                probabilities[rows] = self.calibration.probabilities(depths, self.priors, missing).T
            else:
                probabilities[rows] = posterior(-depths, self.priors).T
            nearest[rows] = means.max(axis=0)
        remoteness = np.sqrt(np.maximum(-2 * nearest, 0)) / self.reach
        return Prediction(self.classes[probabilities.argmax(axis=1)], probabilities, remoteness, self.classes)

    def predict(self, at: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each of (m, d) rows.

        >>> model = classifier([0, 2], ["a", "b"], bandwidth=1)
        >>> model.predict([0.5, 9]).tolist()
        ['a', 'b']
        """
        return self.classify(at).labels.copy()

    def predict_proba(self, at: ArrayLike) -> Floats:
        """The probability of each class for each of (m, d) rows, as (m, classes).

        >>> model = classifier([0, 2], ["a", "b"], bandwidth=1)
        >>> model.predict_proba([1])
        array([[0.5, 0.5]])
        """
        return self.classify(at).probabilities.copy()

    def far(self, at: ArrayLike) -> NDArray[np.bool_]:
        """Which of (m, d) rows lie far from all training rows, so that their prediction is an extrapolation.

        >>> model = classifier([0, 2], ["a", "b"], bandwidth=1)
        >>> model.far([0.5, 9]).tolist()
        [False, True]
        """
        return self.classify(at).far

    def score(self, at: ArrayLike, labels: Any) -> float:
        """The share of the labelled among (m, d) rows that are predicted rightly.

        >>> model = classifier([0, 2], ["a", "b"], bandwidth=1)
        >>> model.score([0.5, 3], ["a", "a"])
        0.5
        """
        predicted = self.predict(at)
        truth, rows = as_labels(labels, len(predicted))
        if not len(rows) or (truth.dtype.kind == "U") != (predicted.dtype.kind == "U"):
            raise InputError(f"Scoring needs labels like the classes, such as {self.classes[0].item()!r}.")
        return float(np.mean(predicted[rows] == truth))

    def to_frame(self) -> "DataFrame":
        """Each class's training rows, prior and kernel widths, as a data frame.

        >>> classifier([0, 2], ["a", "b"], bandwidth=1, names=["mass"]).to_frame()
          class  n  prior  bandwidth of mass
        0     a  1    0.5                1.0
        1     b  1    0.5                1.0
        """
        widths = np.array([density.bandwidth for density in self.densities])
        header = ("class", "n", "prior", *(f"bandwidth of {name}" for name in self.features))
        return data_frame(header, (self.classes, self.counts, self.priors, *widths.T))

    def __repr__(self) -> str:
        classes = np.array2string(self.classes, threshold=8, separator=", ")
        return (
            f"Classifier(classes={classes}, n={self.counts.sum()}, features={len(self.names)}, method={self.method!r})"
        )


def _patterns(present: NDArray[np.bool_]) -> list[tuple[Indices, Indices]]:
    """Rows grouped by the features that they have, for those that have any."""
    if present.all():
        return [(np.arange(present.shape[0]), np.arange(present.shape[1]))]
    patterns, which = np.unique(present, axis=1, return_inverse=True)
    groups = np.split(np.argsort(which, axis=None), np.cumsum(np.bincount(which.ravel()))[:-1])
    return [(np.flatnonzero(pattern), rows) for pattern, rows in zip(patterns.T, groups, strict=True) if pattern.any()]


def classifier(
    points: ArrayLike,
    labels: Any,
    *,
    bandwidth: str | ArrayLike = "tuned",
    priors: Priors = "observed",
    names: Sequence[str] | None = None,
) -> Classifier:
    """Fit one Gauss kernel density per class.

    Args:
        points: One row per observation, (n, d); a flat sequence is one feature.
        labels: Text or numbers, (n,). Rows with no label (None, NaN, "") or a missing cell are left out.
        bandwidth: "tuned" chooses the kernels by cross-validation on these rows. "scott" and "silverman" are SciPy's
            multiples of each class's covariance. Or numbers in the features' units, as for ``joint_density``.
        priors: "observed", "equal", a mapping from class to prior, or a sequence in the order of the sorted classes.
        names: The features' names; by default a data frame's.

    >>> model = classifier([0, 0.1, 0.2, 1, 1.1, 1.2], ["a", "a", "a", "b", "b", "b"])
    >>> model.predict([0.15, 50]).tolist(), model.far([0.15, 50]).tolist()
    (['a', 'b'], [False, True])
    """
    data = labelled_rows(points, labels)
    return fit(data, column_names(points, names, len(data.columns)), bandwidth, priors)


def fit(data: Labelled, names: tuple[str, ...], bandwidth: str | ArrayLike, priors: Priors) -> Classifier:
    """The classifier of rows that are already checked."""
    counts = np.bincount(data.codes).astype(float)
    shares = as_priors(priors, data.classes, counts)
    centre, scale = centre_and_scale(data.columns)
    used, constant = np.flatnonzero(scale > 0), np.flatnonzero(scale == 0)
    if not len(used):
        raise InputError("Every feature is constant, so nothing tells the classes apart; choose other features.")
    notes, kept = list(data.notes), tuple(names[axis] for axis in used)
    if len(constant):
        flat = listed(names, constant)
        paper = f"Constant features were left out: {flat}."
        notes.append(Note("collinear", f"Left out because the value is constant: {flat}.", paper=paper))
    if len(data.codes) > len(used) + 1:
        dependent = dependent_columns(bulk_correlation((data.columns[used] - centre[used, None]) / scale[used, None]))
        if len(dependent):
            text = f"Collinear with the other features, and so adding nothing: {listed(kept, dependent)}."
            notes.append(Note("collinear", text))
    if len(small := np.flatnonzero(counts < SMALL_CLASS)):
        few = listed(data.classes, small)
        text = f"Fewer than {SMALL_CLASS} training rows, so the probabilities are rough, in class {few}."
        notes.append(Note("few", text))
    method = method_among(CLASS_METHODS, bandwidth, "bandwidth for a classifier")
    if method is TYPED:
        kernels = Kernels([typed_covariance(bandwidth, names)[np.ix_(used, used)]] * len(data.classes))
    else:
        kernels = class_kernels(data, used, method, shares)
    densities = tuple(
        JointDensity(data.columns[np.ix_(used, data.codes == member)].T, None, covariance, kept, method.name)
        for member, covariance in enumerate(kernels.covariances)
    )
    firsts = data.one_per_record(np.random.default_rng(0))
    members = [data.columns[np.ix_(used, firsts[data.codes[firsts] == member])] for member in range(len(counts))]
    reach = _reach(members, kernels.covariances)
    notes += kernels.notes
    return Classifier(data.classes, shares, densities, names, used, method.name, kernels.tuned, reach, tuple(notes))


def _reach(members: list[Floats], kernels: list[Floats]) -> float:
    """A multiple of how remote nearly all training records are from the others of their class."""
    means = []
    for columns, kernel in zip(members, kernels, strict=True):
        count = columns.shape[1]
        probes = subset(count, max(4, PROBES // len(members)))
        for part in (probes[start::4] for start in range(min(4, count) if count > 1 else 0)):
            others = np.delete(columns, part, axis=1)
            means.extend(log_kernel_sums(others, None, kernel, columns[:, part]) - np.log(others.shape[1]))
    usual = np.sqrt(-2 * min(sorted(means)[len(means) // 40], 0)) if means else 0.0
    # A handful of rows understates how far the next one may lie.
    return float(max(FAR * usual, WARY_REACH if len(means) < FEW_PROBES else LEAST_REACH))

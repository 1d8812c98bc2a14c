"""From a classifier's ``bandwidth`` argument to a kernel covariance for each class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats, Indices
from kde_core.checks import as_choice
from kde_core.classify.labels import Labelled
from kde_core.classify.tuning import Spread, Tuning, tune
from kde_core.joint import points
from kde_core.joint.bandwidth import RULES, regular, rule_factor, typed_covariance

METHODS = ("tuned", *RULES)
BORROWED = 0.1  # The share of the pooled variances that mends a singular class covariance.


class Kernels(NamedTuple):
    """A covariance per class over the features in use, the tuning if there was one, and what was decided."""

    covariances: list[Floats]
    tuning: Tuning | None = None
    notes: tuple[str, ...] = ()


def class_kernels(
    data: Labelled, names: tuple[str, ...], used: Indices, bandwidth: str | ArrayLike, priors: Floats
) -> Kernels:
    """Choose or check the kernels."""
    if not isinstance(bandwidth, str):
        return Kernels([typed_covariance(bandwidth, names)[np.ix_(used, used)]] * len(data.classes))
    method = as_choice(bandwidth, METHODS, "bandwidth for a classifier")
    columns = data.columns[used]
    members = [columns[:, data.codes == member] for member in range(len(data.classes))]
    spread = Spread(members, points.centre_and_scale(columns)[1])
    if method == "tuned":
        best = tune(columns, data.codes, priors)
        covariances = [best.width**2 * spread.mixed(member, best.own, best.shrinkage) for member in range(len(members))]
        return Kernels(covariances, best)
    covariances, singular = [], []
    for member, rows in enumerate(members):
        covariance = np.atleast_2d(np.cov(rows)) if rows.shape[1] > 1 else spread.diagonal
        flat = rows.shape[1] <= len(rows) or not np.ptp(rows, axis=1).all()
        if flat or len(points.dependent_columns(points.correlation_of(covariance))):
            covariance = (1 - BORROWED) * regular(covariance) + BORROWED * spread.diagonal
            singular.append(member)
        covariances.append(covariance * rule_factor(method, rows.shape[1], len(rows)) ** 2)
    which = points.listed([str(name) for name in data.classes], np.array(singular))
    note = (
        f"The covariance of class {which} is singular, from too few rows or from constant or collinear features; "
        f"it took {BORROWED:.0%} from the pooled variances."
    )
    return Kernels(covariances, None, (note,) if singular else ())

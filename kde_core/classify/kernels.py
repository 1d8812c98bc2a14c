"""The kernel of each class: given, by a rule, or tuned by cross-validation.

A tuned covariance is ``width^2 ((1 - shrinkage) (own C + (1 - own) P) + shrinkage diag(P))``, with C the class's own
covariance and P the pooled one. The three numbers are those with the lowest five-fold Brier score.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.classify.calibration import Calibration, calibrate, posterior
from kde_core.classify.labels import Labelled, shuffled_members
from kde_core.estimators.methods import Method
from kde_core.estimators.multivariate import scott_factor
from kde_core.joint import points
from kde_core.joint.bandwidth import regular
from kde_core.joint.sums import BLOCK, log_kernel_sums, whitening
from kde_core.notes import Note

# Set by judgement, not fitted. A finer grid, and more folds and rows, choose more steadily and take longer.
MIXES = np.array([*((own, shrinkage) for own in (0, 0.5, 0.95) for shrinkage in (0.01, 0.1, 0.4)), (0, 1)])
WIDTHS = 2.0 ** (np.arange(3, -12, -1) / 2)  # Each is 1 / sqrt(2) of the last, so its kernel is the last one squared.
FOLDS = 5
MOST_ROWS = 1500  # That take part in tuning,
MOST_SCORED = 800  # and that are scored,
LEAST_OF_A_CLASS = 25  # but for so many of each class.
ENOUGH_TO_DROP = 150  # Rows scored, from which each fold ends the race for the worse half of the mixes.
TIE_BREAK = 0.05  # In rows' Brier scores: the price of a width twice or half Scott's, or of a class's own shape.
PULLED_IN = 6  # Values lie at most so many upper quartiles of the distance from their class's median.
BORROWED = 0.1  # The share of the pooled variances that mends a singular class covariance.


@dataclass(frozen=True)
class Tuning:
    """The three numbers that cross-validation chose."""

    width: float
    own: float
    shrinkage: float


class Tuned(NamedTuple):
    """What cross-validation chose, on how many ``rows`` of how many ``records``. Single rows give no calibration."""

    tuning: Tuning
    calibration: Calibration | None
    rows: int
    records: int


class Spread:
    """The covariances of classes, each given as (d, n) columns. Far outliers are pulled in first."""

    def __init__(self, members: list[Floats], scale: Floats) -> None:
        self._counts = np.array([columns.shape[1] - 1.0 for columns in members])
        self._scatters = [rest @ rest.T for rest in (_residuals(columns, scale) for columns in members)]
        self._pooled = sum(self._scatters) / max(self._counts.sum(), 1)
        # A feature that is constant within every class still gets some width.
        self.diagonal: Floats = np.diag(np.diag(self._pooled) + (1e-3 if self._counts.any() else 1) * scale**2)

    def mixed(self, member: int, own: float | Floats, shrinkage: float | Floats) -> Floats:
        """One class's kernel covariance at width 1, or a stack for (k, 1, 1) shares.

        Classes of one or two rows have no shape of their own.
        """
        covariance = self._pooled
        if self._counts[member] > 1:
            covariance = own * self._scatters[member] / self._counts[member] + (1 - own) * covariance
        return np.asarray((1 - shrinkage) * covariance + shrinkage * self.diagonal)


def _residuals(columns: Floats, scale: Floats) -> Floats:
    middle = columns.shape[1] // 2
    rest = columns - np.partition(columns, middle, axis=1)[:, middle, None]
    upper = 3 * (columns.shape[1] - 1) // 4
    limit = PULLED_IN * np.maximum(np.partition(np.abs(rest), upper, axis=1)[:, upper], scale)[:, None]
    rest = np.clip(rest, -limit, limit)
    return np.asarray(rest - rest.mean(axis=1, keepdims=True))


def tune(columns: Floats, codes: Indices, firsts: Indices, priors: Floats) -> Tuned:
    """The best kernels for (d, n) columns that all vary, judged by the rows ``firsts``, none of which is a copy.

    Large samples are thinned, and the width scaled back.
    """
    lost = np.flatnonzero(np.bincount(codes[firsts], minlength=len(priors)) == 0)
    firsts = np.r_[firsts, [np.argmax(codes == member) for member in lost]].astype(np.intp)
    dimensions, count = len(columns), len(firsts)
    members = [
        firsts[rows[: max(LEAST_OF_A_CLASS, round(len(rows) * MOST_ROWS / count))]]
        for rows in shuffled_members(codes[firsts], np.random.default_rng(0))
    ]
    rows = np.concatenate(members)
    centre, scale = points.centre_and_scale(columns)
    standard = np.clip((columns[:, rows] - centre[:, None]) / scale[:, None], -1e6, 1e6)
    codes = codes[rows]
    folds = _folds(codes)
    share = MOST_SCORED / len(rows)
    scored = np.concatenate([np.arange(len(part)) < max(LEAST_OF_A_CLASS, share * len(part)) for part in members])
    scored &= folds >= 0
    weights = priors[codes] / np.maximum(np.bincount(codes, scored), 1)[codes]
    widths = WIDTHS if dimensions <= 4 else WIDTHS[:11]
    scores = np.zeros((len(MIXES), len(widths)))
    running, splits = np.arange(len(MIXES)), []
    for fold in np.flatnonzero(np.bincount(folds[scored])):
        tested = scored & (folds == fold)
        known = [standard[:, (codes == member) & (folds != fold)] for member in range(len(members))]
        spread = Spread(known, np.ones(dimensions))
        shares, at = MIXES[running].T[..., None, None], standard[:, tested]
        splits.append((known, spread, tested))
        logs = [_log_densities(part, spread.mixed(member, *shares), at, widths) for member, part in enumerate(known)]
        errors = posterior(np.array(logs), priors)
        errors -= (codes[tested] == np.arange(len(members))[:, None])[:, None, None]
        scores[running] += ((errors**2).sum(axis=0) @ weights[tested]).T
        if np.count_nonzero(scored & (folds <= fold)) >= ENOUGH_TO_DROP:
            ranked = running[np.argsort(scores[running].min(axis=1), kind="stable")]
            running, dropped = np.split(ranked, [max(2, len(ranked) // 2)])
            scores[dropped] = np.inf
    # Where the data cannot tell, as when the classes lie well apart, prefer a pooled shape and Scott's width.
    usual = scott_factor(len(rows) / len(members), dimensions)
    scores += (np.log2(widths / usual) ** 2 + MIXES[:, :1]) * TIE_BREAK / max(scored.sum(), 1)
    best, width = np.unravel_index(scores.argmin(), scores.shape)
    tuning = Tuning(float(widths[width] * (len(rows) / count) ** (1 / (dimensions + 4))), *MIXES[best].tolist())
    if not weights[scored].any():
        return Tuned(tuning, None, len(rows), count)
    depths = np.zeros((len(members), len(rows)))
    for known, spread, tested in splits:
        kernels = [widths[width] ** 2 * spread.mixed(member, *MIXES[best]) for member in range(len(members))]
        depths[:, tested] = depths_at(known, kernels, standard[:, tested])[0]
    depths += dimensions * np.log(widths[width] / tuning.width)  # The kernels of all rows are taller.
    return Tuned(tuning, calibrate(depths[:, scored], codes[scored], weights[scored], priors), len(rows), count)


def depths_at(members: list[Floats], kernels: list[Floats], at: Floats) -> tuple[Floats, Floats]:
    """For (d, m) positions, each class's depth (see ``Calibration``), and the log of its mean kernel of height 1."""
    pairs = zip(members, kernels, strict=True)
    means = np.array([log_kernel_sums(part, None, kernel, at) - np.log(part.shape[1]) for part, kernel in pairs])
    heights = whitening(np.array(kernels))[1][:, None]
    return heights.max() - heights - means, means


def _folds(codes: Indices) -> Indices:
    """Each row's fold; -1, never left out, for a class of one row."""
    return np.where(np.bincount(codes)[codes] > 1, np.arange(len(codes)) % FOLDS, -1)


def _log_densities(columns: Floats, covariances: Floats, at: Floats, widths: Floats) -> Floats:
    """One class's log density, (widths, covariances, m), less a term that all classes share."""
    matrices, log_heights = whitening(covariances * widths[0] ** 2)
    centre, count = columns[:, :1], columns.shape[1]
    columns, queries = matrices @ (columns - centre), (at - centre).T @ matrices.transpose(0, 2, 1)
    halves = (columns**2).sum(axis=1, keepdims=True) / 2
    nearest, sums = np.empty(queries.shape[:2]), np.empty((len(widths), *queries.shape[:2]))
    # A block that fits the cache holds several small kernels whole, or some of the queries for a large one.
    rows = max(1, BLOCK // count)
    kernels = max(1, rows // at.shape[1])
    for first, start in product(range(0, len(matrices), kernels), range(0, at.shape[1], rows)):
        some = slice(first, first + kernels)
        part = some, slice(start, start + rows)
        terms = queries[part] @ columns[some]
        terms -= halves[some]
        nearest[part] = terms.max(axis=-1)
        terms -= nearest[part][..., None]
        np.exp(terms, out=terms)
        for index, row in enumerate(sums):
            if index % 3 == 0:
                terms += 1e-30  # Three squarings later, still no slow subnormal number.
            row[part] = np.einsum("kij->ki", terms)
            terms *= terms
    exponent = (nearest - (queries**2).sum(axis=-1) / 2) * (widths[0] / widths[:, None, None]) ** 2
    return np.asarray(np.log(sums / count) + exponent + log_heights[:, None])


class Kernels(NamedTuple):
    """A covariance per class over the features in use, the tuning if there was one, and what was decided."""

    covariances: list[Floats]
    tuned: Tuned | None = None
    notes: tuple[Note, ...] = ()


def class_kernels(data: Labelled, used: Indices, method: Method, priors: Floats) -> Kernels:
    """The kernels over the features in use: by the method's rule of thumb if it has one, and else tuned."""
    columns = data.columns[used]
    members = [columns[:, data.codes == member] for member in range(len(data.classes))]
    spread = Spread(members, points.centre_and_scale(columns)[1])
    if method.factor is None:
        tuned = tune(columns, data.codes, data.one_per_record(np.random.default_rng(0)), priors)
        best = tuned.tuning
        covariances = [best.width**2 * spread.mixed(member, best.own, best.shrinkage) for member in range(len(members))]
        return Kernels(covariances, tuned)
    covariances, singular = [], []
    for member, rows in enumerate(members):
        covariance = np.atleast_2d(np.cov(rows)) if rows.shape[1] > 1 else spread.diagonal
        flat = rows.shape[1] <= len(rows) or not np.ptp(rows, axis=1).all()
        if flat or len(points.dependent_columns(points.correlation_of(covariance))):
            covariance = (1 - BORROWED) * regular(covariance) + BORROWED * spread.diagonal
            singular.append(member)
        covariances.append(covariance * method.factor(rows.shape[1], len(rows)) ** 2)
    which = points.listed(data.classes, np.array(singular))
    note = (
        f"The covariance of class {which} is singular, from too few rows or from constant or collinear features; "
        f"it took {BORROWED:.0%} from the pooled variances."
    )
    paper = f"The singular covariance of class {which} got a 1% ridge and {BORROWED:.0%} from the pooled variances."
    return Kernels(covariances, None, (Note("collinear", note, paper=paper),) if singular else ())

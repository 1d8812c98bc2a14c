"""How well a classifier does on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Frozen, Indices
from kde_core.checks import as_fraction, as_generator
from kde_core.classify.classifier import fit
from kde_core.classify.labels import Labelled, Priors, labelled_rows, shuffled_members
from kde_core.errors import InputError
from kde_core.joint.points import column_names, listed
from kde_core.notes import Note

Z95 = 1.959964  # The normal quantile of a 95% interval.
MOST_TESTED = 2000  # Enough for a standard error of at most 1.1 percentage points.


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Frozen):
    """The outcome on held-out rows.

    Attributes:
        classes: The labels, sorted.
        confusion: Counts of held-out rows, with the true class down and the predicted class across.
        trained: The number of rows that the classifier learned from.
        notes: What was decided on the way.
    """

    classes: NDArray[Any]
    confusion: Indices
    trained: int
    notes: tuple[Note, ...] = ()

    @property
    def tested(self) -> int:
        """The number of held-out rows."""
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        """The share of them that were predicted rightly."""
        return int(self.confusion.trace()) / self.tested

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        share, weight = self.accuracy, Z95**2 / self.tested
        half = (weight * (share * (1 - share) + weight / 4)) ** 0.5
        low, high = ((share + weight / 2 + side * half) / (1 + weight) for side in (-1, 1))
        return max(low, 0.0), min(high, 1.0)

    def __repr__(self) -> str:
        return f"Assessment(accuracy={self.accuracy:.3f}, tested={self.tested}, trained={self.trained})"


def held_out(
    points: ArrayLike,
    labels: Any,
    *,
    fraction: float = 0.3,
    rng: int | np.random.Generator | None = 0,
    bandwidth: str | ArrayLike = "tuned",
    priors: Priors = "observed",
    names: Sequence[str] | None = None,
) -> Assessment:
    """Hold out a random ``fraction`` of each class, at most about 2,000 rows in all, fit on the rest, and score.

    The other arguments are those of ``classifier``. Scaling and tuning see the training rows only.

    >>> x = np.r_[np.linspace(0, 1, 20), np.linspace(3, 4, 20)]
    >>> held_out(x, ["low"] * 20 + ["high"] * 20).confusion.tolist()
    [[6, 0], [0, 6]]
    """
    fraction = as_fraction(fraction, "held-out fraction")
    data = labelled_rows(points, labels)
    count, notes = len(data.codes), list(data.notes)
    if fraction * count > MOST_TESTED:
        fraction = MOST_TESTED / count
        notes.append(
            Note(
                "subset", f"About {MOST_TESTED:,} rows were held out, which is enough; all the others were trained on."
            )
        )
    tested = np.zeros(count, dtype=bool)
    for rows in shuffled_members(data.codes, as_generator(rng)):
        tested[rows[: min(max(round(fraction * len(rows)), 1), len(rows) - 1)]] = True
    if not tested.any():
        raise InputError("Every class has one row, so none can be held out; choose a label that rows share.")
    if len(single := np.flatnonzero(np.bincount(data.codes) == 1)):
        notes.append(Note("few", f"With one row, and so not tested: class {listed(data.classes, single)}."))
    keys = np.random.default_rng(0).uniform(1, 2, len(data.columns))[:, None] * data.columns
    twins = np.isin(keys[:, tested].sum(axis=0), keys[:, ~tested].sum(axis=0)).mean()
    if twins > 0.2 and len(data.columns) > 2:
        notes.append(
            Note(
                "duplicates",
                f"{twins:.0%} of the held-out rows equal a training row; if they are copies, the accuracy is too high.",
                weight="caution",
            )
        )
    training = Labelled(data.columns[:, ~tested], data.classes, data.codes[~tested], [])
    model = fit(training, column_names(points, names, len(data.columns)), bandwidth, priors)
    predicted = model.predict_proba(data.columns[:, tested].T).argmax(axis=1)
    size = len(data.classes)
    confusion = np.bincount(data.codes[tested] * size + predicted, minlength=size * size).reshape(size, size)
    return Assessment(data.classes, confusion, len(training.codes), tuple(notes))

"""How well a classifier does on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Frozen, Indices
from kde_core.checks import as_fraction, as_generator
from kde_core.classify.classifier import fit
from kde_core.classify.labels import Priors, as_priors, labelled_rows, shuffled_members
from kde_core.curves.shares import wilson_limits
from kde_core.errors import InputError
from kde_core.joint.points import column_names, listed
from kde_core.notes import Note
from kde_core.objects.frames import data_frame
from kde_core.wording import count_of

if TYPE_CHECKING:
    from pandas import DataFrame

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
        low, high = wilson_limits(self.accuracy, 1 / self.tested, 0.95)
        return float(low), float(high)

    def to_frame(self) -> "DataFrame":
        """The confusion matrix as a data frame, with the true class down and the predicted class across.

        >>> held_out([0, 0.1, 0.2, 5, 5.1, 5.2], ["a", "a", "a", "b", "b", "b"]).to_frame()
           a  b
        a  1  0
        b  0  1
        """
        return data_frame(self.classes.tolist(), list(self.confusion.T), self.classes)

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

    The other arguments are those of ``classifier``. Scaling and tuning see the training rows only. Copies of a
    row are held out together, and tested once.

    >>> x = np.r_[np.linspace(0, 1, 20), np.linspace(3, 4, 20)]
    >>> held_out(x, ["low"] * 20 + ["high"] * 20).confusion.tolist()
    [[6, 0], [0, 6]]
    """
    fraction = as_fraction(fraction, "held-out fraction")
    data = labelled_rows(points, labels)
    generator, notes = as_generator(rng), list(data.notes)
    firsts = data.one_per_record(generator)
    if fraction * len(firsts) > MOST_TESTED:
        fraction = MOST_TESTED / len(firsts)
        text = f"About {MOST_TESTED:,} rows were held out, which is enough; all the others were trained on."
        notes.append(Note("bandwidth", text))
    members = shuffled_members(data.codes[firsts], generator)
    parts = [rows[: min(max(round(fraction * len(rows)), 1), len(rows) - 1)] for rows in members]
    tested = firsts[np.concatenate(parts)]
    if not len(tested):
        raise InputError("Every class has one row, or copies of one, so none can be held out; choose another label.")
    size = len(data.classes)
    if len(single := np.flatnonzero(np.bincount(data.codes[tested], minlength=size) == 0)):
        which = listed(data.classes, single)
        paper = f"Class {which} had too few different rows to be tested."
        notes.append(Note("few", f"With one row, or copies of one, and so not tested: class {which}.", paper=paper))
    record = np.arange(len(data.codes)) if data.records is None else data.records
    training = data.select(np.flatnonzero(~np.isin(record, record[tested])))
    if data.records is not None:
        notes.append(_copies_note(len(record), len(firsts)))
    # A class can lose all its rows where they equal held-out rows of another class.
    present, codes = np.unique(training.codes, return_inverse=True)
    shares = as_priors(priors, data.classes, np.bincount(training.codes, minlength=size).astype(float))[present]
    training = training._replace(classes=data.classes[present], codes=codes)
    model = fit(training, column_names(points, names, len(data.columns)), bandwidth, shares)
    predicted = present[model.predict_proba(data.columns[:, tested].T).argmax(axis=1)]
    confusion = np.bincount(data.codes[tested] * size + predicted, minlength=size * size).reshape(size, size)
    return Assessment(data.classes, confusion, len(codes), tuple(notes))


def _copies_note(rows: int, records: int) -> Note:
    counted = f"the {rows:,} rows counted as {count_of(records, 'record')}"
    return Note(
        "duplicates",
        f"Some equal rows look like copies, so {counted}. No copy of a held-out row was trained on.",
        paper=f"Equal rows in excess of chance were taken as copies, so {counted}. Each record was scored at "
        "most once, and no copy of a held-out row was trained on.",
    )

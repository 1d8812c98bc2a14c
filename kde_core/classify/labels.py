"""Class labels and priors, as users give them."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Floats, Indices
from kde_core.checks import as_choice, as_column
from kde_core.errors import InputError
from kde_core.joint.points import as_columns, complete_rows
from kde_core.joint.records import Levels, records
from kde_core.notes import Note
from kde_core.objects import aligned, ordinary
from kde_core.wording import count_of

Priors = str | Mapping[Any, float] | ArrayLike

MOST_CLASSES = 200
MOST_FEATURES = 500


class Labelled(NamedTuple):
    """Complete, labelled rows: (d, n) columns, the sorted classes, and each row's place among those.

    Copies of one row share a number in ``records``, which is None if there are no copies.
    """

    columns: Floats
    classes: NDArray[Any]
    codes: Indices
    records: Indices | None
    notes: list[Note]

    def select(self, rows: Indices) -> "Labelled":
        """Some of the rows, without notes."""
        records = None if self.records is None else self.records[rows]
        return Labelled(self.columns[:, rows], self.classes, self.codes[rows], records, [])

    def one_per_record(self, rng: np.random.Generator) -> Indices:
        """A row of each record, drawn at random."""
        if self.records is None:
            return np.arange(len(self.codes))
        order = rng.permutation(len(self.codes))
        return np.sort(order[np.unique(self.records[order], return_index=True)[1]])


def as_labels(labels: Any, count: int) -> tuple[NDArray[Any], Indices]:
    """The labels that are present, all as numbers or all as text, and their rows. None, NaN and "" are missing."""
    labels = ordinary(labels)
    given = np.asarray(labels, dtype=getattr(labels, "dtype", object))
    if given.size != count or (given.ndim > 1 and count not in given.shape):
        raise InputError(f"There are {count_of(count, 'row')} but {count_of(given.size, 'label')}; give one per row.")
    given = given.reshape(-1)
    if given.dtype.kind == "O":
        rows = np.flatnonzero([cell is not None and _equals_itself(cell) and cell != "" for cell in given.tolist()])
        numeric = all(issubclass(kind, Real | np.bool_) for kind in set(map(type, given[rows])))
        return np.array(given[rows].tolist()) if numeric else given[rows].astype(str), rows
    rows = np.flatnonzero(given != "" if given.dtype.kind == "U" else given == given)
    return given[rows], rows


def _equals_itself(cell: Any) -> bool:
    """False for NaN, and for the NA of pandas, whose comparisons give NA."""
    same = cell == cell
    return same is True or same is np.True_


def labelled_rows(points: ArrayLike, labels: Any) -> Labelled:
    """The rows that can be learned from."""
    columns = as_columns(points)
    if len(columns) > MOST_FEATURES:
        raise InputError(f"There are {len(columns):,} features, over the limit of {MOST_FEATURES}; choose fewer.")
    complete = complete_rows(columns)
    present, rows = as_labels(aligned(labels, points), columns.shape[1])
    notes = []
    if len(rows) < columns.shape[1]:
        notes.append(_left_out(columns.shape[1] - len(rows), "without a label"))
    if complete is not None and not (whole := np.isin(rows, complete)).all():
        if not whole.any():
            raise InputError("Every labelled row has a missing cell; leave out the features that are mostly empty.")
        notes.append(_left_out(len(rows) - int(whole.sum()), "with a missing cell"))
        lost = np.setdiff1d(present, present[whole])
        notes += [
            Note("missing", f"Class {name} has no complete row, so it is never predicted.", weight="caution")
            for name in lost[:5]
        ]
        present, rows = present[whole], rows[whole]
    classes, codes = np.unique(present, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"The labels name {'only one class' if len(classes) else 'no class'}; two or more are needed.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"There are {len(classes):,} different labels, over the limit of {MOST_CLASSES} classes; "
            "choose a column that names groups."
        )
    columns = columns[:, rows]
    return Labelled(columns, classes, codes, records(map(Levels, columns), codes), notes)


def _left_out(count: int, why: str) -> Note:
    rows = f"{count_of(count, 'row')} {why}"
    return Note("missing", f"Left {rows} out of the training.", paper=f"Training and testing left out {rows}.")


def as_priors(priors: Priors, classes: NDArray[Any], counts: Floats) -> Floats:
    """Each class's prior probability. Typed priors are scaled to sum to 1.

    >>> as_priors({"a": 1, "b": 3}, np.array(["a", "b"]), np.array([5.0, 5.0]))
    array([0.25, 0.75])
    """
    shown = ", ".join(map(str, classes[:8])) + (", ..." if len(classes) > 8 else "")
    if isinstance(priors, str):
        values = counts if as_choice(priors, ("observed", "equal"), "priors") == "observed" else np.ones(len(classes))
    elif hasattr(priors, "items"):
        given = dict(priors.items())
        if set(given) != set(classes.tolist()):
            raise InputError(f"The priors must name each class once: {shown}.")
        values = as_column([given[name] for name in classes.tolist()], "the priors")
    else:
        values = as_column(priors, "the priors")
    if len(values) != len(classes):
        raise InputError(
            f"There are {len(classes)} classes but {count_of(len(values), 'prior')}; give one each for {shown}."
        )
    if not np.isfinite(values).all() or values.min() < 0 or values.max() == 0:
        raise InputError("Priors must be finite and not negative, and not all 0.")
    return np.asarray(values / values.sum())


def shuffled_members(codes: Indices, rng: np.random.Generator) -> list[Indices]:
    """The rows of each class, in random order."""
    order = rng.permutation(len(codes))
    return np.split(order[np.argsort(codes[order], kind="stable")], np.cumsum(np.bincount(codes))[:-1])

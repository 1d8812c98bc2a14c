"""The independent units of evidence, where single values are not: subjects, trials, or the blocks of a series.

Bandwidths leave out the pairs within a replicate, and bands and tests take their variance across replicates.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices
from kde_core.errors import InputError
from kde_core.groups import label_of
from kde_core.numerics.grids import sum_by

Kind = Literal["subject", "trial", "block"]
LEAST_TRIALS = 5
"""From this many trials on, variances are taken across trials. Fewer are taken to hold Poisson events."""
LEAST_SUBJECTS = 3
"""The same for subjects and blocks. Their values cannot be assumed independent, so fewer of them must do."""


@dataclass(frozen=True, eq=False)
class Replicates:
    """Which replicate each value belongs to.

    Attributes:
        of_value: For each value or event, a number from 0 up.
        sizes: How many values each replicate has; for a rate, how many trials.
        labels: The name of each subject. Groups that have the same name have the same subject.
    """

    kind: Kind
    of_value: Indices
    sizes: Floats
    labels: tuple[Hashable, ...] = ()

    @staticmethod
    def of(kind: Kind, numbers: Indices, labels: Sequence[Hashable] = ()) -> "Replicates":
        """From a number for each value, which is its place among any ``labels``. Unused numbers are dropped.

        >>> mice = Replicates.of("subject", np.array([2, 0, 2]), "abc")
        >>> mice.of_value.tolist(), mice.sizes.tolist(), mice.labels
        ([1, 0, 1], [1.0, 2.0], ('a', 'c'))
        """
        sizes = sum_by(numbers, None, int(numbers.max(initial=-1)) + 1)
        used = np.flatnonzero(sizes)
        names = tuple(labels[number] for number in used.tolist()) if labels else ()
        return Replicates(kind, ((sizes > 0).cumsum() - 1)[numbers], sizes[used], names)

    @property
    def count(self) -> int:
        """The number of replicates."""
        return self.sizes.size

    @property
    def least(self) -> int:
        """How many it takes to measure the variance across them."""
        return LEAST_TRIALS if self.kind == "trial" else LEAST_SUBJECTS

    @property
    def enough(self) -> bool:
        """Whether there are so many."""
        return self.count >= self.least

    @cached_property
    def filled(self) -> int:
        """How many hold a value or an event."""
        return int(np.count_nonzero(sum_by(self.of_value, None, self.count)))

    def where(self, which: NDArray[np.bool_] | Indices) -> "Replicates":
        """Those of some of the values."""
        return Replicates.of(self.kind, self.of_value[which], self.labels)


def subject_numbers(subjects: Any, size: int) -> tuple[Indices, list[Hashable]]:
    """For each of so many values its subject's place among the labels, or -1 if it has none; and those labels.

    >>> subject_numbers(["b", None, "a", "b"], 4)
    (array([ 0, -1,  1,  0]), ['b', 'a'])
    """
    try:
        if isinstance(subjects, str | bytes) or hasattr(subjects, "ngroups") or isinstance(subjects, dict):
            raise TypeError
        given = subjects.tolist() if hasattr(subjects, "tolist") else list(subjects)
        distinct = dict.fromkeys(given)
    except TypeError:
        raise InputError("Give subjects as one label, such as a name or a number, for each value.") from None
    if len(given) != size:
        raise InputError(f"There are {size:,} values but {len(given):,} labels in subjects. Give one for each value.")
    labels = [label for label in distinct if label_of(label)]
    places = dict.fromkeys(distinct, -1) | dict(zip(labels, range(len(labels)), strict=True))
    return np.fromiter(map(places.__getitem__, given), np.intp, size), labels


def joint_numbers(groups: Sequence[Replicates]) -> list[Indices]:
    """For each group, a number for each of its replicates that it has in every group. Only subjects are shared.

    >>> before, after = (Replicates.of("subject", np.arange(2), labels) for labels in ("ab", "bc"))
    >>> [numbers.tolist() for numbers in joint_numbers([before, after])]
    [[0, 1], [1, 2]]
    """
    known: dict[Hashable, int] = {}
    numbers = []
    for place, group in enumerate(groups):
        labels = group.labels or [(None, place, number) for number in range(group.count)]
        numbers.append(np.array([known.setdefault(label, len(known)) for label in labels], np.intp))
    return numbers


def scatter(
    replicate_of: Indices, cell_of: Indices, weights: Floats | None, shares: Floats, totals: Floats, boost: Any = 1.0
) -> Floats:
    """The variance of the total count in each cell, as the differences among replicates show it.

    Args:
        replicate_of: The replicate of each value; ``cell_of`` is its cell.
        shares: A row for each group, with the share of it that each replicate should have.
        totals: A row for each group, with its count in each cell. The variance is that of their sum.
        boost: In each cell, a factor on the shares, for where only some of the replicates were observed.

    >>> scatter(np.array([0, 0, 0, 1]), np.zeros(4, np.intp), None, np.full((1, 2), 0.5), np.array([[4.0]]))
    array([4.])
    """
    count, cells = shares.shape[1], totals.shape[1]
    keys = cell_of.astype(np.int64) * count + replicate_of
    if count * cells <= 4 * keys.size:
        filled, places = np.arange(count * cells), keys
    else:
        filled, places = np.unique(keys, return_inverse=True)
    counts = sum_by(places.astype(np.intp), weights, filled.size)
    cell, replicate = (part.astype(np.intp) for part in np.divmod(filled, count))
    # The squared residuals are multiplied out, so that the work grows with the values and not with the whole table.
    expected = (shares[:, replicate] * totals[:, cell]).sum(axis=0)
    products = shares @ shares.T
    excess = (totals * (products @ totals)).sum(axis=0) - 2 * sum_by(cell, counts * expected, cells)
    squares = sum_by(cell, counts * counts, cells) + boost * excess
    # The totals were fitted to the same counts, which takes this share off their residuals.
    fitted = boost * products.diagonal().mean()
    return np.asarray(np.maximum(squares, 0) / np.maximum(1 - fitted, 1e-9))

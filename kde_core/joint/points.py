"""Tables of points: reading them from what users pass, and their robust spread."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Floats, Indices, subset
from kde_core.checks import LARGEST, as_floats
from kde_core.errors import InputError
from kde_core.numerics.kernels import NORMAL_QUARTILES
from kde_core.objects import Vector, VectorTable, ordinary
from kde_core.wording import listing

SMALLEST = 1 / LARGEST
DEPENDENT = 1e-12  # A column is collinear when the earlier ones leave less than this share of its variance.
# Set by judgement, not fitted.
BULK_ROWS = 20_000  # From which a robust spread is taken. They give it to about 1%; more would take longer to sort.
OUTLYING = 8.0  # Robust standard deviations beyond which a row takes no part in the correlation.


def as_columns(points: ArrayLike, what: str = "points") -> Floats:
    """A fresh (d, n) array from rows of observations; a flat sequence is one column. Missing cells become NaN."""
    # An array of floats is copied once, straight into columns.
    rows = points if type(points) is np.ndarray and points.dtype == float else as_floats(points, f"the {what}")
    columns = np.array(rows.T, order="C", ndmin=2)
    if columns.ndim != 2:
        raise InputError(f"The {what} have {columns.ndim} axes; give a table with one row per observation.")
    return columns


def complete_rows(columns: Floats) -> Indices | None:
    """The rows with no missing cell, or None when that is all of them. Infinite and huge cells are refused."""
    if columns.size == 0:
        raise InputError("There are no points; give a table with one row per observation.")
    if columns.min() >= -LARGEST and columns.max() <= LARGEST:
        return None
    huge = np.flatnonzero((np.abs(columns) > LARGEST).any(axis=0))
    if len(huge):
        raise InputError(f"Row {huge[0] + 1} holds an infinite value or one beyond {LARGEST:g}; remove or rescale it.")
    return np.flatnonzero(~np.isnan(columns).any(axis=0))


def column_names(points: object, names: Sequence[str] | None, count: int) -> tuple[str, ...]:
    """The names given, else a data frame's or a series', else "column 1" and so on."""
    points = ordinary(points)
    found = getattr(points, "columns", None) if names is None else names
    if found is None and isinstance(name := getattr(points, "name", None), str) and count == 1:
        found = [name]
    if found is None:
        return tuple(f"column {index + 1}" for index in range(count))
    if len(found) != count:
        raise InputError(f"There are {len(found)} names for {count} columns; give one name per column.")
    return tuple(str(name) for name in found)


def in_order(given: Any, names: tuple[str, ...]) -> Any:
    """A data frame's columns, or a series' entries, in the order of ``names`` if they bear them; else as they are."""
    given = ordinary(given)
    known = given.columns if isinstance(given, VectorTable) else given.index if isinstance(given, Vector) else None
    if known is None or len(set(names)) < len(names):
        return given
    labels = {str(label): place for place, label in enumerate(known)}
    if set(names) <= set(labels):
        places = [labels[name] for name in names]
        return (
            VectorTable(tuple(given.vectors[place] for place in places))
            if isinstance(given, VectorTable)
            else given[places]
        )
    if any(name in labels and name != label and not name.isdigit() for name, label in zip(names, labels, strict=False)):
        missing = next(name for name in names if name not in labels)
        raise InputError(f"There is no column {missing!r}, and others have moved; use the data's names for all.")
    return given


def as_queries(at: ArrayLike, names: tuple[str, ...]) -> Floats:
    """Positions as (d, m) columns. Frames and series are matched by name; a flat sequence of d numbers is one point."""
    if len(names) > 1 or isinstance(ordinary(at), VectorTable):
        at = in_order(at, names)
    queries = as_columns(at, "positions")
    if np.ndim(at) < 2 and queries.size in (0, len(names)):
        return queries.reshape(len(names), -1)
    if len(queries) != len(names):
        raise InputError(f"Each position needs {len(names)} numbers, as the data have, not {len(queries)}.")
    return queries


def centre_and_scale(columns: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and the smaller of its standard deviation and IQR / 1.349; 0 if it is constant."""
    ordered = np.sort(columns[:, subset(columns.shape[1], BULK_ROWS)], axis=1)
    count = ordered.shape[1]
    low, centre, high = (ordered[:, (count - 1) * quarter // 4] for quarter in (1, 2, 3))
    quartiles = (high - low) / NORMAL_QUARTILES
    for axis in np.flatnonzero(quartiles == 0):
        distances = np.abs(columns[axis] - centre[axis])
        quartiles[axis] = np.median(distances[distances > 0]) if distances.any() else 0.0
    if ((quartiles > 0) & (quartiles < SMALLEST)).any():
        raise InputError(f"A column varies by less than {SMALLEST:g}; rescale it.")
    return centre, np.minimum(quartiles, (columns - centre[:, None]).std(axis=1, ddof=min(count - 1, 1)))


def bulk_correlation(standard: Floats) -> Floats:
    """The correlation matrix of standardised columns, without the far outliers."""
    rows = standard[:, subset(standard.shape[1], BULK_ROWS)]
    size = np.abs(rows).max(axis=0)
    near = size <= max(OUTLYING, float(np.median(size)))
    if near.sum() > len(rows):
        rows = rows[:, near]
    return correlation_of(np.atleast_2d(np.cov(rows)))


def range_without_outliers(values: Floats, low: float, high: float) -> tuple[float, float]:
    """The range of the values, without those that lie further from ``low`` to ``high`` than that stretch is wide."""
    least, most = values.min(), values.max()
    if low < high and (least < 2 * low - high or most > 2 * high - low):
        kept = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
        least, most = kept.min(), kept.max()
    return float(least), float(most)


def correlation_of(covariance: Floats) -> Floats:
    """A covariance scaled to a unit diagonal; constant columns count as uncorrelated."""
    deviation = np.sqrt(np.diag(covariance))
    deviation = np.where(deviation > 0, deviation, np.inf)
    correlation: Floats = covariance / deviation / deviation[:, None]
    np.fill_diagonal(correlation, 1.0)
    return correlation


def dependent_columns(correlation: Floats) -> Indices:
    """The columns that are linear functions of earlier ones."""
    rest = correlation.copy()
    found = []
    for axis in range(len(rest)):
        if rest[axis, axis] < DEPENDENT:
            found.append(axis)
        else:
            rest -= np.outer(rest[axis], rest[axis]) / rest[axis, axis]
    return np.array(found, dtype=np.intp)


def listed(names: Sequence[str] | NDArray[Any], chosen: Indices) -> str:
    """Some of the names, for a sentence."""
    return listing([str(names[index]) for index in chosen], 5)

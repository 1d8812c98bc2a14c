"""The roles in a table of points: coordinates and groups for a joint density, features and classes for a classifier."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from kde_core.arrays import Indices, subset
from kde_core.numerics.grids import sum_by
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.patterns import PROBED, is_whole
from kde_core.reading.roles.assignment import Role, Roles
from kde_core.reading.roles.kinds import (
    MOST_CODES,
    MOST_DEFAULT_GROUPS,
    could_group,
    grouping,
    measured,
    names_identifiers,
    parts_rows,
    without_keys,
)
from kde_core.vocabulary import is_called

ON_PURPOSE = 0.05  # The share of blanks from which they were left to be predicted, even if they are scattered.
MOST_FEATURES_PROBED = 50  # Enough to tell which of several columns the features part best.


def point_roles(count: int | None) -> tuple[Role, ...]:
    """The roles for points of `count` coordinates; without a count, for a classifier's features and class."""
    return (
        Role("weights", numeric=True),
        Role("label", partial(_group, count) if count else _class, could_group, joins=True),
        Role("columns", partial(_coordinates, count) if count else _features, lambda c: c.is_numeric, numeric=True),
    )


def _group(count: int, roles: Roles) -> list[Column | None]:
    """A column that is named as groups are; else one of text; else a few codes, in the last column or a named one."""
    free, last = roles.free, roles.columns[-1]
    texts = (column for column in free if column.kind == "label" and 2 <= len(column.words) - 2 <= MOST_DEFAULT_GROUPS)
    is_spare = last in free and len(measured(roles.columns[:-1])) >= count
    is_coded = is_spare and _are_codes(last) and np.nanmax(last.values) < 1000
    categories = filter(_is_coded_category, free) if len(measured(roles.columns)) >= count else iter(())
    return [grouping(free) or next(texts, None) or (last if is_coded else next(categories, None))]


def _is_coded_category(column: Column) -> bool:
    """Whether a column holds a few numbers under a name such as “dose”."""
    return column.kind == "category" and _are_codes(column) and parts_rows(column) and not _tells_rows_apart(column)


def _tells_rows_apart(column: Column) -> bool:
    return names_identifiers(column.name) or is_called(column.name, "trial", "session", "subject")


def _are_codes(column: Column) -> bool:
    if not column.is_numeric or not could_group(column):
        return False
    return (column.kind == "category" or is_whole(column.values)) and 2 <= len(column.levels()[0]) <= MOST_CODES


def _coordinates(count: int, roles: Roles) -> list[Column]:
    found = roles.free_measured()
    spare = [column for column in roles.free if column.kind in ("time", "category") and column not in found]
    return [*without_keys(found, count), *spare][:count]


def _features(roles: Roles) -> list[Column]:
    return feature_columns(roles.free) or roles.free_measured()


def feature_columns(columns: Sequence[Column]) -> list[Column]:
    """The measured columns, and codes such as 0 or 1, doses and years, unless they only number rows or subjects."""
    numbers = measured(columns)

    def describes(column: Column) -> bool:
        if column.kind != "category":
            return column in numbers
        return not _tells_rows_apart(column) and bool(np.isfinite(column.values).mean() > 0.5)

    return list(filter(describes, columns))


def _class(roles: Roles) -> list[Column | None]:
    """Of the columns whose levels repeat, one with blanks to fill; else text or the last; then the most predictable."""
    features = roles.every("columns") or feature_columns(roles.free)
    ranks = {}
    for place, column in enumerate(roles.free):
        others = [feature for feature in features if feature is not column]
        if not others or not (column.kind == "label" or _are_codes(column)):
            continue
        names, codes = column.levels()
        if 2 <= len(names) <= min(MOST_DEFAULT_GROUPS, np.count_nonzero(codes >= 0) / 2):
            # Numbers with scattered blanks are mostly features with missing cells.
            has_blanks = codes[-1] < 0 or (not column.is_numeric and np.mean(codes < 0) >= ON_PURPOSE)
            is_usual = not column.is_numeric or column is roles.free[-1]
            ranks[column] = bool(has_blanks), is_usual, round(_separation(codes, others), 2), place
    return [max(ranks, key=ranks.__getitem__)] if ranks else _group(1, roles)


def _separation(codes: Indices, features: Sequence[Column]) -> float:
    """The mean share of the features' variance that lies between the classes, beyond chance."""
    rows, shares = subset(len(codes), PROBED), []
    for feature in features[:MOST_FEATURES_PROBED]:
        known = rows[(codes[rows] >= 0) & (np.abs(feature.values[rows]) < 1e100)]
        values, counts = feature.values[known], np.bincount(codes[known])
        if len(values) and (values := values - values.mean()).any():
            between = sum_by(codes[known], values, len(counts)) ** 2 @ (1 / np.maximum(counts, 1))
            shares.append(between / max(values @ values, 1e-300) - len(counts) / len(values))
    return float(np.mean(shares)) if shares else 0.0


def unknown_labels(label: Column) -> list[str]:
    """The labels that may say that a row's class is not known."""
    return [name for name in label.levels()[0] if is_called(name, "unknown")]

"""Which column of a table is the class, and which are its features."""

from collections.abc import Sequence

import numpy as np

from kde_core.arrays import Indices, subset
from kde_core.numerics.grids import sum_by
from kde_core.reading.cells import roles
from kde_core.reading.cells.columns import Column
from kde_core.reading.select.columns import could_group

MOST_CLASSES = 100
MOST_CODES = 12  # Of a class that is written as numbers.
ON_PURPOSE = 0.05  # The share of blanks from which they were left to be predicted, even if they are scattered.
PROBED = 2000
NUMBERINGS = (roles.IDENTIFIER, roles.TRIAL, roles.SESSION)


def feature_columns(columns: Sequence[Column]) -> list[Column]:
    """The measured columns, and codes such as 0 or 1, doses and years, unless they only number rows or subjects."""
    measured = roles.measured(columns)
    coded = [
        column
        for column in columns
        if column.kind == "category"
        and not any(pattern.fullmatch(column.stem) for pattern in NUMBERINGS)
        and np.isfinite(column.values).mean() > 0.5
    ]
    return [column for column in columns if column in coded or (column in measured and column.kind != "category")]


def class_column(columns: Sequence[Column], features: Sequence[Column]) -> Column | None:
    """Of the columns whose levels repeat, one with blanks to fill; else text or the last; then the most predictable."""
    ranks = {}
    for place, column in enumerate(could_group(columns)):
        names, codes = column.levels()
        others = [feature for feature in features if feature is not column]
        most = MOST_CODES if column.is_numeric else MOST_CLASSES
        if others and 2 <= len(names) <= min(most, np.count_nonzero(codes >= 0) / 2):
            # Numbers with scattered blanks are mostly features with missing cells.
            blanks = codes[-1] < 0 or (not column.is_numeric and np.mean(codes < 0) >= ON_PURPOSE)
            usual = not column.is_numeric or column is columns[-1]
            ranks[column] = bool(blanks), usual, round(_separation(codes, others), 2), place
    return max(ranks, key=ranks.__getitem__, default=None)


def _separation(codes: Indices, features: Sequence[Column]) -> float:
    """The mean share of the features' variance that lies between the classes, beyond chance."""
    rows, shares = subset(len(codes), PROBED), []
    for feature in features[:50]:
        known = rows[(codes[rows] >= 0) & (np.abs(feature.values[rows]) < 1e100)]
        values, counts = feature.values[known], np.bincount(codes[known])
        if len(values) and (values := values - values.mean()).any():
            between = sum_by(codes[known], values, len(counts)) ** 2 @ (1 / np.maximum(counts, 1))
            shares.append(between / max(values @ values, 1e-300) - len(counts) / len(values))
    return float(np.mean(shares)) if shares else 0.0

"""Which column of a table is the class, and which are its features."""

import numpy as np

from kde_core.arrays import Indices, subset
from kde_core.errors import InputError
from kde_core.numerics.grids import sum_by
from kde_core.reading.cells import roles
from kde_core.reading.cells.columns import Column
from kde_core.reading.select.columns import could_group, find, optional
from kde_core.reading.select.rows import Rows
from kde_core.reading.table import Table
from kde_core.views.classify.settings import ClassifySettings

MOST_CLASSES = 100
MOST_CODES = 12  # Of a class that is written as numbers.
ON_PURPOSE = 0.05  # The share of blanks from which they were left to be predicted, even if they are scattered.
PROBED = 2000
NUMBERINGS = (roles.IDENTIFIER, roles.TRIAL, roles.SESSION)


def chosen_rows(table: Table, settings: ClassifySettings) -> Rows:
    """The labelled rows that are complete, and all rows without a label."""
    columns = table.suited("joint").shared_columns
    typed = [find(columns, name) for name in settings.column or ()]
    if settings.label is None:
        label = _class([column for column in columns if column not in typed], typed or _features(columns))
        label = label or _class(columns, typed)
    else:
        label = optional(columns, settings.label)
    features = [column.name for column in typed or _features(columns) if column is not label]
    if label and typed and not features:
        raise InputError(f"{label.name} is the class, so it cannot be the only feature; choose other features.")
    rows = table.rows(columns=features or None, label=label.name if label else settings.label, incomplete=True)
    if rows.labels is None:
        raise InputError("A classifier needs a column that names each row's class; choose one as the label.")
    return rows


def _features(columns: list[Column]) -> list[Column]:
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


def _class(columns: list[Column], features: list[Column]) -> Column | None:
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


def _separation(codes: Indices, features: list[Column]) -> float:
    """The mean share of the features' variance that lies between the classes, beyond chance."""
    rows, shares = subset(len(codes), PROBED), []
    for feature in features[:50]:
        known = rows[(codes[rows] >= 0) & (np.abs(feature.values[rows]) < 1e100)]
        values, counts = feature.values[known], np.bincount(codes[known])
        if len(values) and (values := values - values.mean()).any():
            between = sum_by(codes[known], values, len(counts)) ** 2 @ (1 / np.maximum(counts, 1))
            shares.append(between / max(values @ values, 1e-300) - len(counts) / len(values))
    return float(np.mean(shares)) if shares else 0.0

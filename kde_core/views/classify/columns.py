"""The rows that the settings pick for a classifier."""

from kde_core.errors import InputError
from kde_core.reading.select.classes import class_column, feature_columns
from kde_core.reading.select.columns import find, optional
from kde_core.reading.select.rows import Rows
from kde_core.reading.table import Table
from kde_core.views.classify.settings import ClassifySettings


def chosen_rows(table: Table, settings: ClassifySettings) -> Rows:
    """The labelled rows that are complete, and all rows without a label."""
    columns = table.suited("joint").shared_columns
    typed = [find(columns, name) for name in settings.column or ()]
    if settings.label is None:
        label = class_column([column for column in columns if column not in typed], typed or feature_columns(columns))
        label = label or class_column(columns, typed)
    else:
        label = optional(columns, settings.label)
    features = [column.name for column in typed or feature_columns(columns) if column is not label]
    if label and typed and not features:
        raise InputError(f"{label.name} is the class, so it cannot be the only feature; choose other features.")
    rows = table.rows(columns=features or None, label=label.name if label else settings.label, incomplete=True)
    if rows.labels is None:
        raise InputError("A classifier needs a column that names each row's class; choose one as the label.")
    return rows

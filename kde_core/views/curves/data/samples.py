"""The samples that the settings pick from a table."""

from kde_core.reading.select.samples import SampleQuery
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.option import Options
from kde_core.report.settings import ColumnName, ViewSettings
from kde_core.views.curves.data.groups import (
    DENSITY,
    GROUP_HELP,
    SCALED,
    GroupData,
    labels_option,
    only,
    sentence_case,
    values_option,
)


class SampleSettings(ViewSettings):
    """Which numbers of a table are the sample."""

    column: list[str] | str | None = values_option(
        "Values",
        "The column of values, by name or number; several are compared.",
        "choices",
        clears=SCALED,
        singly=True,
    )
    group: ColumnName = labels_option("Groups", GROUP_HELP)
    weights: ColumnName = values_option("Weights", "A column of importance weights.", section="more", blank="none")
    counts: ColumnName = values_option(
        "Counts", "A column that says how often each value occurred.", section="more", optional=True
    )


def sample_data(table: Table, settings: SampleSettings, keywords: Options, cache: Cache) -> GroupData:
    """The samples, to be estimated with these bounds and this axis."""
    wanted = {
        "column": only(settings.column),
        "group": settings.group,
        "weights": settings.weights,
        "counts": settings.counts,
        "per_file": settings.by_file(SampleQuery._fields) or None,
    }
    samples = cache.get("samples", wanted, lambda: table.samples(**wanted), keep=1)
    column = samples.options.get("column")
    return GroupData(
        DENSITY,
        key=(wanted, keywords),
        groups=samples.values,
        reading=samples.options,
        keywords=keywords,
        companions={
            name: groups for name, groups in (("weights", samples.weights), ("counts", samples.counts)) if groups
        },
        unit=samples.unit,
        x_label=sentence_case(samples.label or "value"),
        y_unit="per decade"
        if keywords["log"]
        else samples.unit and f"per {'day' if samples.unit == 'days' else samples.unit}",
        notes=samples.notes,
        choices=samples.choices,
        automatic={**samples.options, "column": [column] if isinstance(column, str) else column},
        origin=samples.origin,
    )

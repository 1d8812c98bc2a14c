"""The samples that the settings pick from a table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kde_core.axis.circles import Circle
from kde_core.axis.times import axis_of_column
from kde_core.observations.dataset import SampleInput, shared_cofactor, spaced_axis
from kde_core.reading.roles.circles import turn_between, turn_of
from kde_core.reading.roles.limits import SIDES
from kde_core.reading.roles.subjects import ROW
from kde_core.reading.select.samples import SampleQuery, Samples
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.option import Options, option
from kde_core.report.settings import ColumnName, FilterSettings, group_option, label_columns, never, role_option
from kde_core.views.colors import group_colors
from kde_core.views.curves.data.groups import DENSITY, SCALED, GroupData, sentence_case

_role = partial(role_option, per_file=True)


class SampleSettings(FilterSettings):
    """Which numbers of a table are the sample."""

    column: ColumnName = _role(
        "Values",
        "The column of values, by name or number; several are compared.",
        "choices",
        clears=SCALED,
        singly=True,
    )
    group: ColumnName = group_option("Compare", "The column that names each row's group.", guessed=True, per_file=True)
    subject: ColumnName = _role(
        "Subject",
        "The column that says which animal, patient or replicate each value came from. A subject in two groups pairs "
        f'them, unless the groups\' column is given too. "{ROW}" pairs the values that stand side by side.',
        optional=True,
        choices=label_columns,
        joins=True,
        harmless=ROW,
    )
    serial: bool | None = option(
        "Rows are",
        "Whether the rows are consecutive, as in a time series or a Markov chain, and not independent.",
        "flag",
        section="other roles",
        shown=never,
        rare=True,
    )
    counts: ColumnName = _role(
        "Counts",
        "A column that says how often each value occurred. Several make a group each.",
        section="other roles",
        optional=True,
        joins=True,
        rare=True,
    )
    weights: ColumnName = _role("Weights", "A column of importance weights.", section="other roles", blank="none")
    censored: ColumnName = _role(
        "Detection limits",
        "A column that marks values as limits: < or TRUE for below, > for above. Cells such as <0.5 need none.",
        section="other roles",
        optional=True,
        choices=label_columns,
        rare=True,
    )
    beyond: str | None = option(
        "Marked values lie",
        "Whether values marked by 1 or TRUE lie below their limit, as non-detects do, or above, as survival times do.",
        "choice",
        section="other roles",
        choices=tuple((side, f"{side.capitalize()} the limit") for side in SIDES),
        shown=lambda table, settings: settings.censored,
        per_file=True,
    )


def _inputs(samples: Samples) -> Iterator[SampleInput]:
    weights, counts = samples.weights or {}, samples.counts or {}
    return (SampleInput(values, weights.get(name), counts.get(name)) for name, values in samples.values.items())


def _view_start(circle: Circle, samples: Samples) -> float | None:
    sizes = samples.counts or samples.weights or {}
    start = circle.centred_start((values, sizes.get(name)) for name, values in samples.values.items())
    return None if start == circle.start else start


def sample_data(table: Table, settings: SampleSettings, keywords: Options, cache: Cache, *, circles: bool) -> GroupData:
    """The samples, to be estimated with these bounds, this axis and any period; with ``circles``, one is guessed."""
    wanted = settings.keywords(SampleQuery._fields)
    samples = cache.get("samples", wanted, lambda: table.samples(**wanted), keep=1)
    asinh = keywords["asinh"]
    cofactor = cache.get("cofactor", (wanted, asinh), lambda: shared_cofactor(_inputs(samples), asinh), keep=1)
    keywords = {**keywords, "asinh": cofactor or False}
    line = axis_of_column(sentence_case(samples.label or "value"), samples.unit, samples.origin)
    spaced = spaced_axis(line, log=keywords["log"], asinh=cofactor)
    may_go_round = circles and spaced.linear and not samples.censored
    period, bounds, view_start = keywords.get("period"), keywords["bounds"], None
    if may_go_round and not period and bounds not in ("auto", None):
        find = partial(turn_between, line, samples.values.values(), bounds)
    else:
        find = partial(turn_of, line, samples.values.values(), period, guess=may_go_round and bounds == "auto")
    axis, advice = cache.get("turn", (wanted, period, bounds, may_go_round), find, keep=1)
    if not spaced.linear:
        axis = spaced
    if isinstance(axis, Circle):
        if bounds in ("auto", None):
            view_start = cache.get("view start", (wanted, axis), partial(_view_start, axis, samples), keep=1)
        else:
            axis = replace(axis, start=bounds[0])
        keywords = {**keywords, "period": axis.period, "bounds": axis.turn.pair if axis.start else "auto"}
    elif axis.dated and keywords["bounds"] == "auto":
        # Dates count from their first day, so that no value is below 0 proves nothing.
        keywords = {**keywords, "bounds": None}
    companions = {name: getattr(samples, name) for name in ("weights", "counts", "censored", "subjects")}
    keywords = {**keywords, "serial": True} if samples.serial else keywords
    column = samples.options.get("column")
    return GroupData(
        DENSITY,
        key=(wanted, keywords),
        groups=samples.values,
        reading=samples.options,
        keywords=keywords,
        companions={name: groups for name, groups in companions.items() if groups},
        axis=axis,
        y_unit=axis.density_unit,
        notes=(*samples.notes, *advice),
        choices=samples.choices,
        automatic={
            **samples.options,
            "column": [column] if isinstance(column, str) else column,
            "period": axis.period,
            "asinh": cofactor,
        },
        colors=group_colors(table, samples.values, samples.options.get("group"), cache),
        view_start=view_start,
    )

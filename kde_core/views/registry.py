"""Every option, declared once. The page's form and the command line's arguments are made from these."""

from functools import cache
from importlib import import_module
from typing import Any

from kde_core.errors import InputError
from kde_core.report.option import Option, Options
from kde_core.report.options import FIGURE_TEXT, READING
from kde_core.views.curves.options import (
    ARRANGE,
    AXIS,
    BIN_WIDTH,
    CURVES,
    DENSITY,
    DENSITY_METHOD,
    RATE,
    RATE_METHOD,
    SAMPLES,
    SMOOTHING,
    TRIALS,
    ZOOM,
)

VIEWS = ("density", "rate", "joint", "classify")

_OWN = {
    "density": (
        *SAMPLES,
        DENSITY_METHOD,
        *SMOOTHING,
        *AXIS,
        *DENSITY,
        *CURVES,
    ),
    "rate": (*TRIALS, RATE_METHOD, *SMOOTHING, *CURVES, *RATE),
    "histogram": (
        *SAMPLES,
        *(option for option in TRIALS if option.name not in ("column", "group")),
        BIN_WIDTH,
        *AXIS,
        ARRANGE,
        ZOOM,
    ),
}


@cache
def declared(view: str) -> tuple[Option, ...]:
    """The options of one of ``VIEWS``, or of the command line's ``"histogram"``."""
    if view not in (*VIEWS, *_OWN):
        raise InputError(f"There is no view {view[:40]!r}; use one of {', '.join(VIEWS)}.")
    own = _OWN.get(view) or import_module(f"kde_core.views.{view}.options").OPTIONS
    return (*READING, *own, *FIGURE_TEXT)


def resolve(view: str, options: Options) -> dict[str, Any]:
    """Every option of a view, checked, with defaults filled in. Options of other views are dropped.

    >>> resolve("density", {"bandwidth": "0,5", "window": [0, 1]})["bandwidth"]
    0.5
    """
    values = {option.name: option.parse(options.get(option.name)) for option in declared(view)}
    for option in declared(view):
        if option.conflict and values[option.name] != option.default and (reason := option.conflict(values)):
            raise InputError(reason)
    return values


def reading_options(options: Options) -> dict[str, Any]:
    """The corrections among the options, as keywords for ``read_table``."""
    values = {option.name: option.parse(options.get(option.name)) for option in READING}
    return {name: value for name, value in values.items() if value is not None}

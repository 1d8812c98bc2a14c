"""The library's results drawn by Matplotlib, from the same figures as the page."""

import base64
import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape
from typing import TYPE_CHECKING, Any

from kde_core.curves.curve import Curve, Scale
from kde_core.curves.difference import Difference
from kde_core.curves.histogram import Histogram
from kde_core.errors import InputError
from kde_core.figure import Figure
from kde_core.views.curves.figures.circle import polar_figure, polar_lines
from kde_core.views.curves.figures.main import difference_figure, main_figure
from kde_core.views.curves.results import chart_of
from kde_core.views.registry import VIEWS

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(
    *results: Any,
    ax: "Axes | None" = None,
    color: Any = None,
    label: Any = None,
    band: bool = False,
    stack: bool | None = None,
    arrange: str | None = None,
    order: str | Sequence[str] | None = None,
    polar: bool = False,
) -> "Axes":
    """Draw results, and return the axes of the main panel.

    Args:
        results: Curves, histograms, groups and dicts of them by name; or one result of another kind.
        ax: Axes to draw on, which take the main panel alone and keep all that they show. By default a new pyplot
            figure holds every panel.
        color: A Matplotlib colour, or a list with one for each group; by default the next of the colour cycle.
        label: The name in the legend, or a list of names.
        band: Whether to draw each curve's 95% band.
        stack: Whether each curve gets its own panel; by default, when there are more than four.
        arrange: "ridgeline", "violin" or "raincloud" for a lane each, with its median and quartiles.
        order: That of the groups: "given", "name", "median" or "size"; or a list of the names to draw first.
        polar: Whether to draw periodic curves around their circle. Matplotlib's polar axes need no such word.

    >>> import kde_core as kc
    >>> from matplotlib.figure import Figure
    >>> kc.plot(kc.density([1, 2, 4, 8]), ax=Figure().add_subplot()).get_ylabel()
    'Density'
    """
    require_matplotlib()
    from kde_core.figure.axes import on_axes, on_new_figure, on_polar_axes

    arrange = arrange or {True: "stack", False: "overlay", None: None}[stack]
    if ax is not None and arrange in (None, "stack"):
        arrange = "overlay"
    if polar or (ax is not None and ax.name == "polar"):
        chart = chart_of(results, order=order)
        if not (figure := polar_figure(chart)):
            raise InputError("Only up to twelve periodic curves go around a circle. Give density their period.")
        if ax is not None and ax.name == "polar":
            return on_polar_axes(ax, polar_lines(chart), color, label)
    else:
        figure = figure_of(results, band=band, arrange=arrange, order=order)
    return on_new_figure(figure, color, label) if ax is None else on_axes(ax, figure, color, label)


def figure_of(results: Sequence[Any], **looks: Any) -> Figure:
    """One figure of curves, histograms, groups and mappings of them; or of one result of another kind."""
    if len(results) == 1 and isinstance(difference := results[0], Difference):
        return difference_figure(chart_of([dict(zip(difference.names, difference.curves, strict=True))]), difference)
    other_kind = len(results) == 1 and not isinstance(results[0], Curve | Scale | Histogram | Mapping)
    for view in VIEWS.values() if other_kind else ():
        if figure := view.figure(results[0]):
            return figure
    return main_figure(chart_of(results, **looks), one_panel=True)


def require_matplotlib() -> None:
    """Say how to get the optional package that draws figures, if it is not there."""
    try:
        import matplotlib  # noqa: F401
    except ModuleNotFoundError as error:
        raise InputError("Plots need Matplotlib; install it with: pip install matplotlib") from error


def to_html(result: Any) -> str:
    """A result's summary and notes, under its figure if it has one and Matplotlib is installed."""
    image = ""
    with suppress(InputError):
        require_matplotlib()
        from kde_core.figure.matplotlib import save

        figure, buffer = figure_of([result]), io.StringIO()
        save(figure, buffer)
        encoded = base64.b64encode(buffer.getvalue().encode()).decode()
        image = f'<img alt="{escape(figure.summary)}" src="data:image/svg+xml;base64,{encoded}">'
    notes = "".join(f"<li>{escape(note)}</li>" for note in getattr(result, "notes", ()))
    return f"<div>{image}<pre>{escape(repr(result))}</pre>{f'<ul>{notes}</ul>' if notes else ''}</div>"

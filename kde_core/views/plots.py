"""The library's results drawn by Matplotlib, from the same figures as the page."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from kde_core.errors import InputError
from kde_core.views.curves.results import figure_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

import base64
import io
from contextlib import suppress
from html import escape


def plot(*results: Any, ax: "Axes | None" = None, band: bool = False, stack: bool | None = None) -> "Axes":
    """Draw results, and return the axes of the main panel.

    Args:
        results: Curves, histograms, groups and dicts of them by name; or one selection, joint density or classifier.
        ax: Axes to draw on, which take the main panel alone. By default a new pyplot figure holds every panel.
        band: Whether to draw each curve's 95% band.
        stack: Whether each curve gets its own panel; by default, when there are more than four.

    >>> import kde_core as kc
    >>> from matplotlib.figure import Figure
    >>> kc.plot(kc.density([1, 2, 4, 8]), ax=Figure().add_subplot()).get_ylabel()
    'Density'
    """
    drawing = matplotlib_drawing()
    figure = figure_of(results, band=band, stack=stack if ax is None else False)
    panels = figure.panels
    main = max(range(len(panels)), key=lambda at: figure.rows[panels[at].row] * figure.columns[panels[at].column])
    if ax is not None:
        if entries := drawing.draw_panel(ax, panels[main]):
            drawing.legend(ax, entries)
        return ax
    canvas = import_module("matplotlib.pyplot").figure(figsize=(7, 7 * figure.aspect))
    axes: Axes = drawing.fill(canvas, figure)[main]
    return axes


def matplotlib_drawing() -> ModuleType:
    """The module that draws figures, which needs an optional package."""
    try:
        return import_module("kde_core.figure.matplotlib")
    except ModuleNotFoundError as error:
        raise InputError("Plots need Matplotlib; install it with: pip install matplotlib") from error


def to_html(result: Any) -> str:
    """A result's summary and notes, under its figure if it has one and Matplotlib is installed."""
    image = ""
    with suppress(InputError):
        drawing, figure, buffer = matplotlib_drawing(), figure_of([result]), io.StringIO()
        drawing.save(figure, buffer)
        encoded = base64.b64encode(buffer.getvalue().encode()).decode()
        image = f'<img alt="{escape(figure.summary)}" src="data:image/svg+xml;base64,{encoded}">'
    notes = "".join(f"<li>{escape(note)}</li>" for note in getattr(result, "notes", ()))
    return f"<div>{image}<pre>{escape(repr(result))}</pre>{f'<ul>{notes}</ul>' if notes else ''}</div>"

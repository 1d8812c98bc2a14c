"""Figures drawn by Matplotlib."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure as Canvas, SubFigure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import Affine2D, Bbox

from kde_core.figure.layers import position
from kde_core.figure.model import (
    Area,
    Axis,
    Figure,
    Image,
    Layer,
    Line,
    Panel,
    Points,
    Regions,
    Rule,
    Segments,
    Stencil,
)
from kde_core.figure.palette import PALETTES, Palette
from kde_core.figure.ticks import LETTER_WIDTH, SpacedAutoLocator, SpacedFixedLocator
from kde_core.wording import printable

PAPER = PALETTES["paper"]
MARKERS = {"circle": "o", "diamond": "D", "square": "s", "triangle": "^"}
DASHES = {"long": (0, (5, 1.5))}  # Matplotlib knows the others by name.
NUMBER_LETTERS = 6  # The room that the numbers on a vertical axis take anyway.
MARGIN = 0.3  # The share of a figure's width that names beside a panel may take.
POINTS_PER_PIXEL = 0.7
MILLIMETRES_PER_INCH = 25.4
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.linewidth": 0.6,
    "axes.formatter.limits": (-5, 8),
    "svg.fonttype": "none",
    "svg.hashsalt": "kde_core",
    "pdf.fonttype": 42,
    "text.usetex": False,
}
A4 = (210 / MILLIMETRES_PER_INCH, 297 / MILLIMETRES_PER_INCH)
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def draw(figure: Figure, width: float = 160, height: float | None = None) -> Canvas:
    """A Matplotlib figure of a size in millimetres, outside pyplot's care."""
    size = (width / MILLIMETRES_PER_INCH, (height or width * figure.aspect) / MILLIMETRES_PER_INCH)
    with mpl.rc_context(STYLE):
        canvas = Canvas(figsize=size)
        fill(canvas, figure)
    return canvas


def save(figure: Figure, target: Any, *, width: float = 160, height: float | None = None, dpi: float = 300) -> None:
    """Write a file in the format that its name ends in; a text buffer takes SVG."""
    kind = Path(target).suffix[1:].lower() if isinstance(target, str | Path) else "svg"
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}.get(kind)
    with mpl.rc_context(STYLE):
        draw(figure, width, height).savefig(target, format=kind, dpi=dpi, metadata=undated)


def save_pages(pages: Iterable[tuple[str, str, Sequence[Figure]]], target: Path) -> None:
    """Write a PDF. Each page has a heading, a paragraph, its first figure, the others in a row, and their caption."""
    from matplotlib.backends.backend_pdf import PdfPages

    with mpl.rc_context(STYLE), PdfPages(target, metadata={"CreationDate": None}) as document:
        for heading, paragraph, (first, *others) in pages:
            canvas = Canvas(figsize=A4)
            canvas.set_layout_engine("constrained", h_pad=0.03, w_pad=0.03)
            grid = canvas.add_gridspec(5, 3, height_ratios=(11, 49, 2, 28, 10), width_ratios=(1, 14, 1))
            canvas.text(0.07, 0.955, printable(heading), fontsize=13, fontweight="bold", **PLAIN)
            canvas.text(0.07, 0.943, textwrap.fill(printable(paragraph), 125), va="top", linespacing=1.4, **PLAIN)
            caption = textwrap.fill(printable(" ".join(each.summary for each in (first, *others))), 145)
            canvas.text(0.07, 0.085, caption, fontsize=7, va="top", linespacing=1.4, **PLAIN)
            row = grid[3, 1].subgridspec(1, len(others) or 1)
            _lay_out(canvas.add_subfigure(grid[1, 1] if others else grid[1:4, 1]), first)
            for column, figure in enumerate(others):
                _lay_out(canvas.add_subfigure(row[column]), figure)
            document.savefig(canvas)


def fill(canvas: Canvas, figure: Figure, palette: Palette = PAPER) -> list[Axes]:
    """Lay the panels out on an empty canvas, with one legend above them. Returns their axes."""
    canvas.set_layout_engine("constrained", h_pad=0.03, w_pad=0.03, hspace=0, wspace=0)
    all_axes = _lay_out(canvas, figure, palette)
    if figure.panels[figure.main].equal:
        _equalise(canvas, all_axes, all_axes[figure.main])
    return all_axes


def _lay_out(canvas: Canvas | SubFigure, figure: Figure, palette: Palette = PAPER) -> list[Axes]:
    rows, columns = figure.rows, figure.columns
    palette = palette._replace(chosen=figure.colors)
    grid = canvas.add_gridspec(len(rows), len(columns), height_ratios=rows, width_ratios=columns)
    all_axes: list[Axes] = []
    entries: dict[str, Artist] = {}
    cramped = any(_lines(panel.title, MARGIN * _letters(canvas)).count("\n") > 1 for panel in figure.panels)
    for panel in [replace(panel, title_at="above") for panel in figure.panels] if cramped else figure.panels:
        axes = canvas.add_subplot(grid[panel.row, panel.column])
        axes.spines[["top", "right"]].set_visible(False)
        for name, artist in draw_panel(axes, panel, palette).items():
            entries.setdefault(name, artist)
        _thin_ticks(axes, panel, figure.panels)
        all_axes.append(axes)
    _wrap_beside_names(canvas, all_axes, figure.panels)
    if not entries:
        _share_label(canvas, all_axes)
    color_bar(all_axes, figure.panels)
    if entries:
        across = max(int(_letters(canvas) / (max(map(len, entries)) + 6)), 1)
        legend(canvas, entries, loc="outside lower center", ncols=across)
    if figure.title:
        canvas.suptitle(_lines(figure.title, 0.8 * _letters(canvas)), fontweight="bold", **PLAIN)
    return all_axes


def _wrap_beside_names(canvas: Canvas | SubFigure, all_axes: list[Axes], panels: Sequence[Panel]) -> None:
    """Names on a vertical axis narrow all panels, so what is written above and below those gets shorter lines."""
    longest = max((len(text) for panel in panels for _, text in panel.y.ticks or ()), default=0)
    if (taken := min(longest, MARGIN * _letters(canvas)) - NUMBER_LETTERS) > 0:
        for text in (text for axes in all_axes for text in (axes.title, axes.xaxis.label)):
            text.set_text(_lines(text.get_text().replace("\n", " "), 0.85 * _letters(canvas) - 2 * taken))


def _thin_ticks(axes: Axes, panel: Panel, panels: Sequence[Panel]) -> None:
    """Keep the ticks' labels apart, and leave an axis bare where a panel below or to the left shows it."""
    if not panel.x.log and panel.x.ticks != ():
        spaced = SpacedFixedLocator(axes.get_xticks().tolist()) if panel.x.ticks else SpacedAutoLocator()
        axes.xaxis.set_major_locator(spaced)
    if panel.y.ticks and any(isinstance(layer, Image) for layer in panel.layers):
        axes.yaxis.set_major_locator(SpacedFixedLocator(axes.get_yticks().tolist()))
    if any(other.column == panel.column and other.row > panel.row for other in panels):
        axes.set_xlabel("")
        axes.tick_params(axis="x", which="both", labelbottom=False, bottom=False)
    if any(other.row == panel.row and other.column < panel.column for other in panels):
        axes.set_ylabel("")
        axes.tick_params(axis="y", which="both", labelleft=False, left=False)


def _share_label(canvas: Canvas | SubFigure, all_axes: list[Axes]) -> None:
    """Write a horizontal label once if more than two panels would each bear it."""
    labelled = [axes for axes in all_axes if axes.get_xlabel()]
    if len(labelled) > 2 and len({axes.get_xlabel() for axes in labelled}) == 1:
        canvas.supxlabel(labelled[0].get_xlabel(), fontsize="medium", **PLAIN)
        for axes in labelled:
            axes.set_xlabel("")


def _letters(canvas: Canvas | SubFigure, upright: bool = False) -> float:
    """How many letters fit across, or from bottom to top."""
    return float(canvas.bbox.size[int(upright)] / canvas.dpi * 72 / (LETTER_WIDTH * mpl.rcParams["font.size"]))


def _lines(text: str, letters: float) -> str:
    """The text in lines of so many letters. A count in brackets stays on one."""
    whole = re.sub(r"\([^(]{,14}\)$", lambda count: count[0].replace(" ", "\0"), printable(text))
    return textwrap.fill(whole, max(int(letters), 16)).replace("\0", " ")


def color_bar(all_axes: list[Axes], panels: Iterable[Panel]) -> None:
    """The scale of the panels' images, beside the axes that hold one."""
    scales = {
        axes: layer.scale
        for axes, panel in zip(all_axes, panels, strict=True)
        for layer in panel.layers
        if isinstance(layer, Image)
    }
    if holders := list(scales):
        bar = holders[0].figure.colorbar(holders[0].images[0], ax=holders, pad=0.02, aspect=30)
        bar.set_label(printable(scales[holders[0]].label), **PLAIN)


def _equalise(canvas: Canvas, all_axes: list[Axes], main: Axes) -> None:
    """Shrink the grid of panels one way, so that those beside the main one stay in line with it."""
    for axes in all_axes:
        axes.set_aspect("auto")
    canvas.draw_without_rendering()
    canvas.set_layout_engine("none")
    (left, bottom), (right, top) = main.transData.transform([(0, 0), (1, 1)])
    across, up = min((top - bottom) / (right - left), 1), min((right - left) / (top - bottom), 1)
    whole = Bbox.union([axes.get_position() for axes in all_axes])
    x, y = whole.get_points().mean(axis=0)
    shrink = Affine2D().translate(-x, -y).scale(across, up).translate(x, y)
    for axes in canvas.axes:
        box = axes.get_position()
        beside = box.translated((across - 1) * whole.width / 2, 0)
        axes.set_position(box.transformed(shrink) if axes in all_axes else beside)


def legend(parent: Axes | Canvas | SubFigure, entries: dict[str, Artist], **placement: Any) -> None:
    """A legend whose entries are plain text, whatever they hold."""
    box = parent.legend(list(entries.values()), [" "] * len(entries), frameon=False, **placement)
    for text, name in zip(box.get_texts(), entries, strict=True):
        text.set(text=_lines(name, _letters(parent.figure)), **PLAIN)


def draw_panel(axes: Axes, panel: Panel, palette: Palette = PAPER) -> dict[str, Artist]:
    """Draw one panel. Returns an artist for each legend entry, a line where there is one."""
    entries: dict[str, Artist] = {}
    for order, layer in enumerate(panel.layers):
        color = palette.color(layer.color)
        style = {"color": color, "alpha": layer.opacity, "zorder": 1 + order / len(panel.layers)}
        artist = _draw(layer, axes, panel.x, style)
        if layer.name and (layer.name not in entries or isinstance(layer, Line)):
            entries[layer.name] = artist
    for name, artist in entries.items():
        artist.set_label(printable(name))
    _set_scale(axes.set_xscale, panel.x)
    _set_scale(axes.set_yscale, panel.y)
    axes.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
    _label(axes.xaxis, panel.x)
    _label(axes.yaxis, panel.y)
    axes.spines["bottom"].set_visible(panel.x.ticks != ())
    axes.spines["left"].set_visible(panel.y.ticks != ())
    if panel.equal:
        axes.set_aspect("equal")
    if panel.title_at == "above":
        axes.set_title(_lines(panel.title, _letters(axes.figure)), fontsize="medium", pad=3, **PLAIN)
    elif panel.title:
        title = _lines(panel.title, MARGIN * _letters(axes.figure))
        axes.text(1.01, 0.5, title, transform=axes.transAxes, va="center", **PLAIN)
    return entries


def _set_scale(set_scale: Callable[..., None], axis: Axis) -> None:
    if axis.data and axis.data.asinh:
        set_scale("asinh", linear_width=axis.data.asinh)
    else:
        set_scale("log" if axis.log else "linear")


def _label(target: mpl.axis.Axis, axis: Axis) -> None:
    canvas = target.axes.figure
    target.set_label_text(_lines(axis.label, 0.85 * _letters(canvas, target is target.axes.yaxis)), **PLAIN)
    if axis.ticks is not None:
        labels = [_lines(text, max(MARGIN * _letters(canvas), 0.55 * len(text))) for _, text in axis.ticks]
        target.set_ticks([at for at, _ in axis.ticks], labels, **PLAIN)
        target.set_ticks([], minor=True)
    elif axis.scale:
        # An asinh axis brings its own ticks, unless it is nearly even.
        decades = np.log10(axis.high / axis.low) if axis.log else 0
        steps = (1,) if decades > 3 else (1, 2, 5)
        target.set_major_locator(LogLocator(subs=steps) if decades > 0.8 else MaxNLocator(5))
        target.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        target.set_minor_formatter(NullFormatter())


def _draw(layer: Layer, axes: Axes, x_axis: Axis, style: dict[str, Any]) -> Artist:
    if isinstance(layer, Line):
        dash = DASHES.get(layer.dash, layer.dash)
        return axes.plot(layer.x, layer.y, linestyle=dash, linewidth=layer.width * POINTS_PER_PIXEL, **style)[0]
    if isinstance(layer, Area):
        return axes.fill_between(layer.x, layer.low, layer.high, linewidth=0, **style)
    if isinstance(layer, Points):
        for x, y, label in zip(layer.x, layer.y, layer.labels, strict=False):
            _annotate(axes, label, (x, y), xytext=(0, 4), ha="center")
        size = layer.size * POINTS_PER_PIXEL
        return axes.plot(layer.x, layer.y, MARKERS[layer.marker], markersize=size, markeredgewidth=0, **style)[0]
    if isinstance(layer, Segments):
        x, y = np.repeat(layer.x, 3), np.column_stack([layer.low, layer.high, np.full(len(layer.x), np.nan)]).ravel()
        return axes.plot(x, y, linewidth=layer.width * POINTS_PER_PIXEL, solid_capstyle="butt", **style)[0]
    if isinstance(layer, Regions):
        rings = [Outline(np.vstack([ring, ring[:1]]), closed=True) for ring in layer.rings]
        return axes.add_artist(PathPatch(Outline.make_compound_path(*rings), linewidth=0, **style))
    assert isinstance(layer, Rule | Stencil | Image)
    return _draw_rule(layer, axes, x_axis, style) if isinstance(layer, Rule) else _draw_cells(layer, axes, style)


def _draw_cells(layer: Stencil | Image, axes: Axes, style: dict[str, Any]) -> Artist:
    show = partial(axes.imshow, extent=(*layer.x, *layer.y), origin="lower", aspect="auto", zorder=style["zorder"])
    if isinstance(layer, Stencil):
        cells = np.full((*layer.marked.shape, 4), 255 * np.array(to_rgba(style["color"], layer.opacity)), np.uint8)
        cells[..., 3] *= layer.marked
        return show(cells)
    scale = layer.scale
    colors = LinearSegmentedColormap.from_list("", PAPER.diverging if scale.diverging else PAPER.sequential)
    return show(layer.values, colors, vmin=scale.low, vmax=scale.high, interpolation="nearest", alpha=layer.opacity)


def _draw_rule(rule: Rule, axes: Axes, x_axis: Axis, style: dict[str, Any]) -> Artist:
    upright = rule.axis == "x"
    if rule.label:
        frame = axes.get_xaxis_transform() if upright else axes.get_yaxis_transform()
        has_room_before = upright and position(np.array(rule.at), x_axis) > 0.25
        side = {"ha": "right", "xytext": (-2, -2)} if has_room_before else {"xytext": (2, -2)}
        _annotate(axes, rule.label, (rule.at, 1) if upright else (0, rule.at), xycoords=frame, va="top", **side)
    return (axes.axvline if upright else axes.axhline)(rule.at, linestyle=rule.dash, linewidth=0.7, **style)


def _annotate(axes: Axes, text: str, at: tuple[float, float], **place: Any) -> None:
    label = axes.annotate(printable(text), at, fontsize="small", textcoords="offset points", **place, **PLAIN)
    label.set_in_layout(False)

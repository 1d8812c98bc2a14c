"""Lesson 1: from the histogram, which depends on where its bins start, to a sum of bumps, which does not."""

import math

import numpy as np

import kde_core as kc
from app.lesson import Lesson, LessonSettings, Scene, Step
from app.lessons.drawing import RUG_ROWS, THICK, remark, strip, values_strip
from app.lessons.truth import NormalMixture
from kde_core.arrays import Floats
from kde_core.figure import INK, MUTED, Area, Axis, Figure, Layer, Line, Panel, Segments
from kde_core.figure.layers import bars, rug, spaced
from kde_core.numerics.kernels import KERNELS
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import option

TRUTH = NormalMixture(((0.5, 3.0, 0.65), (0.5, 7.0, 0.65)))
SIZE = 20
AXIS = Axis("Value", -1, 11)
SHAPES = tuple(
    (name, "Gauss" if name == "gaussian" else name.capitalize()) for name in KERNELS if not KERNELS[name].causal
)


class KernelControls(LessonSettings):
    """The controls of all steps."""

    shift: float = option("Shift (in bins)", "How far the bins move to the right.", "number", 0.5, low=0, high=1)
    bin_width: float = option("Bin width", "The width of every bin.", "number", 2.0, low=0.5, high=3)
    bumps: int = option("Bumps added", "How many values have their bump so far.", "integer", 3, low=1, high=SIZE)
    kernel: str = option("Kernel", "The shape of each bump.", "choice", "gaussian", choices=SHAPES)
    width: float = option("Bandwidth", "Each bump's standard deviation.", "number", 0.6, low=0.1, high=2, positive=True)


def _histogram(sample: Floats, origin: float, width: float) -> kc.Histogram:
    """The histogram with an edge at ``origin``."""
    first, last = math.floor((sample.min() - origin) / width), math.ceil((sample.max() - origin) / width)
    return kc.histogram(sample, width=width, bounds=(origin + first * width, origin + last * width))


def _moved(first: kc.Histogram, second: kc.Histogram) -> float:
    """The share of either histogram's area that lies outside the other."""
    edges = np.union1d(first.edges, second.edges)
    middles = (edges[:-1] + edges[1:]) / 2
    one, other = (np.pad(each.heights, 1)[each.edges.searchsorted(middles)] for each in (first, second))
    return float(np.abs(one - other) @ np.diff(edges)) / 2


def _bins(values: KernelControls, cache: Cache) -> Scene:
    sample, width = TRUTH.sample(SIZE, values.seed), values.bin_width
    origins = (0.0, values.shift * width)
    histograms = [_histogram(sample, origin, width) for origin in origins]
    tallest = max(each.counts.max() for each in histograms)
    counts = Axis("Values in the bin", 0, max(14, tallest + 1))
    figures = []
    for color, (key, origin, each) in enumerate(zip(("unshifted", "shifted"), origins, histograms, strict=True)):
        area = bars(each.edges, each.counts, AXIS, color=color)
        walls = np.maximum(np.append(each.counts, 0), np.append(0, each.counts))
        layers = (area, Line(area.x, area.high, color=color), Segments(each.edges, 0 * walls, walls, 2, color=color))
        summary = f"Counts from left to right: {', '.join(f'{count:.0f}' for count in each.counts)}."
        panels = (Panel(AXIS, counts, layers), values_strip(sample, AXIS))
        figures.append(Figure(key, f"Bins that start at {origin:.3g}", summary, panels, rows=RUG_ROWS, aspect=0.9))
    facts = (
        Fact("Area that moved", f"{_moved(*histograms):.0%}"),
        Fact("Values, the same in both", str(SIZE)),
        Fact("Bin width, the same in both", f"{width:g}"),
    )
    lesson = "Only the bin edges moved, and nothing in the data says where they belong. Can we do without them?"
    return Scene(tuple(figures), facts, notes=(remark(lesson),))


def _bumps(values: KernelControls, cache: Cache) -> Scene:
    sample, added, width = TRUTH.sample(SIZE, values.seed), values.bumps, values.width
    x = spaced(AXIS, 601)
    bumps = KERNELS[values.kernel].pdf((x - sample[:added, None]) / width) / (SIZE * width)
    whole = kc.density(sample, bandwidth=width, kernel=values.kernel).evaluate(x)
    so_far = bumps.sum(axis=0)
    # One line for all bumps: the pen lifts where a bump has died away, and between bumps.
    near = np.pad(bumps > 0.003 * bumps.max(), ((0, 0), (1, 1)))
    drawn = near[:, :-2] | near[:, 1:-1] | near[:, 2:]
    pen = np.pad(np.where(drawn, bumps, np.nan), ((0, 0), (0, 1)), constant_values=np.nan).ravel()
    kept = np.isfinite(pen) | np.isfinite(np.roll(pen, 1))
    layers: list[Layer] = [
        Line(np.tile(np.append(x, x[-1]), added)[kept], pen[kept], name="Bumps", opacity=0.7, width=1),
        Area(x, so_far - bumps[-1], so_far, name="Newest bump, on top", color=1, opacity=0.55),
        Line(x, so_far, name="Their sum", width=THICK),
        Line(x, whole, name=f"All {SIZE}", color=MUTED, dash="dotted"),
    ]
    strokes = strip(
        AXIS,
        rug(np.sort(sample[added:]), AXIS, color=MUTED),
        rug(np.sort(sample[: added - 1]), AXIS, color=INK, opacity=1, width=2),
        rug(sample[added - 1 : added], AXIS, color=1, opacity=1, width=3),
    )
    height = Axis("Density", 0, max(0.35, 1.05 * float(whole.max())))
    summary = f"The sum of {added} of the {SIZE} bumps. The newest is centred on the value {sample[added - 1]:.2f}."
    panels = (Panel(AXIS, height, tuple(layers)), strokes)
    figure = Figure("bumps", "One bump for each value", summary, panels, rows=RUG_ROWS, aspect=0.45)
    facts = (
        Fact("Bumps added", f"{added} of {SIZE}"),
        Fact("Area of each", f"{1 / SIZE:g}"),
        Fact("Area so far", f"{added / SIZE:.2f}"),
        Fact("Highest point", f"{so_far.max():.3f}"),
    )
    if added < SIZE:
        note = remark("The sum grows tallest where values crowd.", "Add a bump", bumps=added + 1)
    else:
        lesson = "This is the kernel density estimate. Try other kernels, then other widths: the width matters more."
        note = remark(lesson, "Start again", bumps=1)
    return Scene((figure,), facts, notes=(note,))


_BINS = (
    f"Both histograms count the same {SIZE} values, the strokes beneath them, in bins of the same width. "
    "Move the shift and watch the second one change shape. Are there two groups, or one?"
)
_BUMPS = (
    "Instead of dropping each value into a bin, centre a small bump on it, and add the bumps up. "
    "The bump's shape is called the kernel, and its width the bandwidth. No edges are left to choose."
)
LESSON = Lesson(
    "kernels",
    "From histogram to kernel",
    KernelControls,
    Step("bins", "Shift the bins", _BINS, ("shift", "bin_width"), _bins),
    Step("bumps", "Add up bumps", _BUMPS, ("bumps", "kernel", "width"), _bumps),
)

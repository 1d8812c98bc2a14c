"""Lesson 6: why noise makes peaks, and how to tell a real one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import kde_core as kc
from app.lesson import Lesson, LessonSettings, Scene, Step
from app.lessons.drawing import RUG_ROWS, Estimated, estimate_line, remark, truth_line, values_strip
from app.lessons.truth import NormalMixture
from kde_core.figure import INK, MUTED, Axis, Figure, Layer, Panel, Points
from kde_core.figure.layers import spaced
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import option

TRUTHS = {"one": NormalMixture(((1, 0, 1.5),)), "two": NormalMixture(((0.65, -1, 1), (0.35, 2.3, 0.65)))}
REPEATS = 20
WIDTH = 0.25
AXIS, DENSITY = Axis("Value", -5, 5), Axis("Density", 0, 0.48)
X = spaced(AXIS, 201)


class PeakControls(LessonSettings):
    """The controls of all steps."""

    width: float = option("Bandwidth", "The bumps' width.", "number", WIDTH, low=0.05, high=1.5, positive=True)
    truth: str = option(
        "Truth", "What the values are drawn from.", "choice", "two", choices=(("one", "One peak"), ("two", "Two peaks"))
    )
    size: str = option(
        "Sample size", "Values drawn.", "choice", "300", choices=tuple((size, size) for size in ("50", "300", "1000"))
    )


def _dots(peaks: Sequence[kc.Peak], heights: Any = None, **style: Any) -> Points:
    """A dot on each peak, or at the given heights."""
    x, y = np.array([(peak.position, peak.height) for peak in peaks]).reshape(-1, 2).T
    return Points(x, y if heights is None else np.array(heights, dtype=np.float64), **style)


def _noise(values: PeakControls, cache: Cache) -> Scene:
    truth = TRUTHS["one"]
    curve = kc.density(truth.sample(int(values.size), values.seed), bandwidth=values.width)
    bumps = curve.peaks(None)
    layers = (
        estimate_line(curve, AXIS, name="Estimate"),
        truth_line(X, truth.density(X)),
        _dots(bumps, size=9, color=1),
    )
    summary = f"The truth has one peak, and the estimate from {curve.n:,} values has {len(bumps)}."
    panels = (Panel(AXIS, DENSITY, layers), values_strip(curve.values, AXIS))
    figure = Figure("estimate", "One sample", summary, panels, rows=RUG_ROWS, aspect=0.45)
    lesson = "Press New sample and watch the dots. Wider bumps remove them, but would remove a real peak too."
    facts = (Fact("Peaks in the estimate", str(len(bumps))), Fact("True peaks", "1"))
    return Scene((figure,), facts, notes=(remark(lesson),))


def _curves(values: PeakControls, cache: Cache) -> list[Estimated]:
    def make() -> list[Estimated]:
        samples = (TRUTHS[values.truth].sample(int(values.size), values.seed, repeat) for repeat in range(REPEATS))
        return [kc.density(sample, bandwidth=WIDTH) for sample in samples]

    return cache.get("peaks.curves", [values.truth, values.size, values.seed], make)


def _rows(found: Sequence[Sequence[kc.Peak]], **style: Any) -> Points:
    """A row of dots for each sample."""
    rows = [row + 1 for row, peaks in enumerate(found) for _ in peaks]
    return _dots([peak for peaks in found for peak in peaks], rows, **style)


def _over_rows(values: PeakControls, curves: Sequence[Estimated], summary: str, *dots: Layer) -> Figure:
    lines = [estimate_line(curve, AXIS, width=1, opacity=0.35, name=f"{REPEATS} estimates") for curve in curves]
    samples = Axis("Sample", 0, REPEATS + 1, ticks=((1, "1"), (REPEATS, str(REPEATS))))
    panels = (
        Panel(AXIS, DENSITY, (*lines, truth_line(X, TRUTHS[values.truth].density(X)))),
        Panel(AXIS, samples, dots, row=1),
    )
    return Figure("repeats", "The peaks of each sample", summary, panels, rows=(1, 0.8), aspect=0.55)


def _again(values: PeakControls, cache: Cache) -> Scene:
    curves = _curves(values, cache)
    bumps = [curve.peaks(None) for curve in curves]
    usual = f"{np.mean([len(each) for each in bumps]):.1f}"
    figure = _over_rows(values, curves, f"The estimates have {usual} peaks on average.", _rows(bumps, size=6, color=1))
    facts = (Fact("Peaks in an estimate", usual), Fact("True peaks", str(len(TRUTHS[values.truth].parts))))
    lesson = "Most studies have just one sample, so we need a test that knows how large a bump chance can make."
    return Scene((figure,), facts, notes=(remark(lesson),))


def _tested(values: PeakControls, cache: Cache) -> Scene:
    curves = _curves(values, cache)
    bumps, supported = ([curve.peaks(level) for curve in curves] for level in (None, 0.95))
    seen, shown = (f"{sum(len(peaks) > 1 for peaks in found)} of {REPEATS}" for found in (bumps, supported))
    dots = _rows(bumps, size=4, color=MUTED, name="Any bump"), _rows(supported, size=8, color=INK, name="Listed peak")
    figure = _over_rows(values, curves, f"The test supports a second peak in {shown} samples.", *dots)
    facts = (Fact("Samples with a second bump", seen), Fact("With a supported second peak", shown))
    lesson = (
        "With two true peaks and 50 values the test mostly finds one. Not finding a peak does not show there is none."
    )
    return Scene((figure,), facts, notes=(remark(lesson),))


_NOISE = (
    "These values come from the dashed bell curve, which has one peak. But random values never spread evenly: a few "
    "always happen to fall close together, and there the estimate has a peak of its own."
)
_AGAIN = (
    f"Repeat the experiment {REPEATS} times, and put a dot under every peak, one row for each sample. "
    "A real peak comes back in the same place. One made by noise turns up somewhere else each time."
)
_TESTED = (
    "The Density view lists the highest peak, and another only if the valley between them is too deep for chance. "
    "When the truth has one peak, it is fooled in at most 1 sample of 20. Try both truths, and each sample size."
)
LESSON = Lesson(
    "peaks",
    "Why noise makes peaks",
    PeakControls,
    Step("noise", "Peaks from nothing", _NOISE, ("width", "size"), _noise),
    Step("again", "Do it again", _AGAIN, ("truth", "size"), _again),
    Step("tested", "Test them", _TESTED, ("truth", "size"), _tested),
)

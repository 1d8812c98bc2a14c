"""Lesson 2: how wide the bumps should be, and how the data alone can tell."""

import numpy as np

import kde_core as kc
from app.lesson import Lesson, LessonSettings, Scene, Step
from app.lessons.drawing import RUG_ROWS, THICK, Estimated, estimate_line, marker, remark, truth_line, values_strip
from app.lessons.truth import NormalMixture
from kde_core.arrays import Floats
from kde_core.figure import INK, MUTED, Axis, Figure, Layer, Line, Panel, Points, Rule
from kde_core.figure.layers import spaced
from kde_core.numerics.kernels import GAUSSIAN
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import option

TRUTH = NormalMixture(((0.6, -1.3, 0.9), (0.4, 1.6, 0.45)))
REPEATS = 20
SIZES = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
AXIS, DENSITY = Axis("Value", -5, 4), Axis("Density", 0, 0.55)
WIDTHS = Axis("Bandwidth", 0.03, 2, log=True, ticks=tuple((at, f"{at:g}") for at in (0.03, 0.1, 0.3, 1, 2)))
X = spaced(AXIS, 361)
TRUE_LINE = truth_line(X, TRUTH.density(X))
# Steps of the narrowest bandwidth integrate Gauss bumps to 1e-4; the range is wide enough for the widest.
EVERYWHERE, SPACING = np.linspace(-12, 12, 801, retstep=True)
TRUE_EVERYWHERE = TRUTH.density(EVERYWHERE)


class BandwidthControls(LessonSettings):
    """The controls of all steps."""

    guess: float = option("Your bandwidth", "The bumps' width.", "number", 0.06, low=0.03, high=2, positive=True)
    n: int = option("Sample size", "Values drawn.", "integer", 200, low=SIZES[0], high=SIZES[-1], positive=True)


def _optimal(size: int, seed: int, cache: Cache) -> tuple[Estimated, kc.Selection]:
    curve = cache.get("bandwidth.fit", [size, seed], lambda: kc.density(TRUTH.sample(size, seed)), keep=len(SIZES) + 2)
    assert curve.selection
    return curve, curve.selection


def _error_and_cost(curve: Estimated) -> tuple[float, float]:
    """The integrated squared error, and the cost of Eq. 10: the selector scans only the widths near its minimum."""
    heights = curve.evaluate(np.concatenate((EVERYWHERE, curve.values)))
    everywhere, at_values = heights[: len(EVERYWHERE)], heights[len(EVERYWHERE) :]
    gaps, own_bump = everywhere - TRUE_EVERYWHERE, float(GAUSSIAN.pdf(0)) / (curve.n * float(curve.bandwidth[0]))
    return float(gaps @ gaps * SPACING), float(everywhere @ everywhere * SPACING - 2 * (at_values.mean() - own_bump))


def _error(curve: Estimated) -> float:
    return _error_and_cost(curve)[0]


def _over_values(heading: str, summary: str, curve: Estimated, *layers: Layer, aspect: float = 0.9) -> Figure:
    panels = (Panel(AXIS, DENSITY, layers), values_strip(curve.values, AXIS))
    return Figure("estimate", heading, summary, panels, rows=RUG_ROWS, aspect=aspect)


def _guess(values: BandwidthControls, cache: Cache) -> Scene:
    curve = _optimal(values.n, values.seed, cache)[0].with_bandwidth(values.guess)
    summary = f"The estimate from {curve.n:,} values at a bandwidth of {values.guess:g}."
    figure = _over_values("Your estimate", summary, curve, estimate_line(curve, AXIS, color=1), aspect=0.45)
    facts = (Fact("Your bandwidth", f"{values.guess:g}"), Fact("Peaks", str(len(curve.peaks(None)))))
    lesson = "Which peaks would still be there in a new sample? Settle on a guess."
    return Scene((figure,), facts, notes=(remark(lesson),))


def _valleys(curve: Estimated) -> Floats:
    """Rows of widths, true errors and costs over the whole axis, in finer steps around the lowest error."""
    coarse = spaced(WIDTHS, 25)
    scores = {width: _error_and_cost(curve.with_bandwidth(width)) for width in coarse}
    fine = min(scores, key=scores.__getitem__) * (coarse[1] / coarse[0]) ** np.linspace(-0.9, 0.9, 10)
    scores |= {width: _error_and_cost(curve.with_bandwidth(width)) for width in fine}
    return np.array([(width, *scores[width]) for width in sorted(scores)]).T


def _reveal(values: BandwidthControls, cache: Cache) -> Scene:
    guess, (optimal, selection) = values.guess, _optimal(values.n, values.seed, cache)
    yours, chosen = optimal.with_bandwidth(guess), selection.value
    widths, errors, costs = cache.get("bandwidth.valleys", [values.n, values.seed], lambda: _valleys(optimal))
    best, lowest_cost = widths[errors.argmin()], _error_and_cost(optimal)[1]
    lines = (estimate_line(yours, AXIS, name="Yours", color=1), estimate_line(optimal, AXIS, name="Lowest cost"))
    summary = "The true error is the squared gap between an estimate and the truth, added up along the axis."
    estimates = _over_values("The truth revealed", summary, optimal, *lines, TRUE_LINE)
    # Both panels span the same height, so that the two curves can be compared by eye.
    span = float(np.interp(np.log(4 * best), np.log(widths), errors)) * 1.1
    error_layers = (Line(widths, errors, color=INK), marker(best, errors.min(), f"{best:.2f}", color=INK))
    cost_layers = (Line(widths, costs), marker(chosen, lowest_cost, f"{chosen:.2f}"))
    floor = lowest_cost - max(float(errors.min()), 0.1 * span)
    panels = (
        Panel(WIDTHS, Axis("True error", 0, span), (*error_layers, Rule("x", guess, "Yours", color=1))),
        Panel(WIDTHS, Axis("Cost", floor, floor + span), (*cost_layers, Rule("x", guess, color=1)), row=1),
    )
    summary = f"The true error is lowest at {best:.2f}. The cost, from the sample alone, chooses {chosen:.2f}."
    curves = Figure("errors", "Error and cost", summary, panels, rows=(1, 1), aspect=0.9, main=1)
    facts = (
        Fact("Your error", f"{_error(yours):.5f}"),
        Fact("Error at the lowest cost", f"{_error(optimal):.5f}"),
        Fact("Bandwidth of lowest cost", f"{chosen:.2f}"),
        Fact("Truly best bandwidth", f"{best:.2f}"),
    )
    lesson = "The cost leaves out a constant, but its valley is nearly the same. The Density view picks its dip."
    return Scene((estimates, curves), facts, notes=(remark(lesson),))


def _repeats(values: BandwidthControls, cache: Cache) -> Scene:
    guess, size, seed = values.guess, values.n, values.seed

    def fit() -> list[Estimated]:
        return [kc.density(TRUTH.sample(size, seed, repeat), bandwidth=guess) for repeat in range(REPEATS)]

    curves = cache.get("bandwidth.repeats", [size, seed], fit)
    heights = [(each if each.bandwidth[0] == guess else each.with_bandwidth(guess)).evaluate(X) for each in curves]
    layers = [Line(X, each, name="Estimates", color=1, opacity=0.5, width=1) for each in heights]
    layers += [Line(X, np.mean(heights, axis=0), name="Their average", width=THICK), TRUE_LINE]
    summary = "Bias: the average misses the truth. Variance: the estimates scatter around their average."
    spread = Figure("repeats", f"{REPEATS} samples", summary, (Panel(AXIS, DENSITY, tuple(layers)),), aspect=0.9)
    widths = spaced(WIDTHS, 300)
    biases, variances = TRUTH.expected_errors(size, widths)
    bias, variance = map(float, TRUTH.expected_errors(size, guess))
    totals = biases + variances
    best = widths[totals.argmin()]
    parts = (
        Line(widths, biases, name="Bias²", width=THICK),
        Line(widths, variances, name="Variance", color=1, width=THICK),
        Line(widths, totals, name="Sum", color=INK),
        marker(best, totals.min(), f"{best:.2f}", color=INK),
        Rule("x", guess, "Yours", color=MUTED),
    )
    summary = f"Exact values over all possible samples of {size:,}. The sum is lowest at {best:.2f}."
    panel = Panel(WIDTHS, Axis("Error", 0, 5 * float(totals.min())), parts)
    facts = (
        Fact("Average error", f"{bias + variance:.5f}"),
        Fact("from bias²", f"{bias:.5f}"),
        Fact("from variance", f"{variance:.5f}"),
    )
    if variance > bias:
        contrast = remark("Here variance dominates: each sample tells its own story.", "Go wide", guess=1)
    else:
        contrast = remark("Here bias dominates: the samples miss alike.", "Go narrow", guess=0.06)
    lesson = "No bandwidth removes both. The best one makes their sum smallest."
    trade_off = Figure("parts", "The trade-off", summary, (panel,), aspect=0.9)
    return Scene((spread, trade_off), facts, notes=(contrast, remark(lesson)))


def _size(values: BandwidthControls, cache: Cache) -> Scene:
    size, seed = values.n, values.seed

    def trend() -> Floats:
        fits, widths = [_optimal(each, seed, cache) for each in SIZES], spaced(WIDTHS, 300)
        totals = np.array([np.add(*TRUTH.expected_errors(each, widths)) for each in SIZES])
        found = [[selection.value for _, selection in fits], [_error(curve) for curve, _ in fits]]
        return np.array([found, [widths[totals.argmin(axis=1)], totals.min(axis=1)]])

    found, expected = cache.get("bandwidth.trend", [seed], trend)
    curve, selection = _optimal(size, seed, cache)
    error, sizes = _error(curve), np.array(SIZES, dtype=float)
    summary = f"The estimate from {size:,} values, at the bandwidth of lowest cost."
    line = estimate_line(curve, AXIS, name="Estimate")
    estimate = _over_values(f"{size:,} values", summary, curve, line, TRUE_LINE)
    across = Axis("Sample size", 15, 14_000, log=True, ticks=tuple((at, f"{at:,}") for at in (20, 100, 1000, 10_000)))
    panels = []
    for row, (label, now) in enumerate((("Bandwidth", selection.value), ("True error", error))):
        shown = np.concatenate((found[row], expected[row], [now]))
        layers = (
            truth_line(sizes, expected[row], "Best on average"),
            Points(sizes, found[row], name="This sample, growing", opacity=0.6),
            marker(size, now, color=1),
        )
        panels.append(Panel(across, Axis(label, shown.min() / 1.4, shown.max() * 1.4, log=True), layers, row=row))
    summary = "Both fall as the sample grows, the bandwidth only slowly. All axes are logarithmic."
    trends = Figure("trend", "What more data buy", summary, tuple(panels), rows=(1, 1), aspect=0.9, main=1)
    facts = (
        Fact("Sample size", f"{size:,}"),
        Fact("Bandwidth of lowest cost", f"{selection.value:.2f}"),
        Fact("True error", f"{error:.5f}"),
    )
    lesson = (
        "In large samples, ten times the data narrows the best bandwidth by about a third and cuts the error sixfold."
    )
    return Scene((estimate, trends), facts, notes=(remark(lesson),))


_GUESS = (
    "These values come from a smooth density that is hidden from you. Narrow bumps follow every accident of the "
    "sample; wide ones blur real features away. Move the slider until the curve shows what you believe is there."
)
_REVEAL = (
    "The dashed curve is the truth, so now we can measure the error of every bandwidth. With real data we never can. "
    "But Shimazaki and Shinomoto's cost estimates it from the sample alone. Did your guess beat the cost?"
)
_REPEATS = (
    f"Repeat the experiment {REPEATS} times at your bandwidth. Narrow bumps are right on average but differ wildly "
    "between samples: that is variance. Wide bumps agree with each other but all flatten the peaks: that is bias."
)
_SIZE = (
    "More data lower the variance, so we can afford narrower bumps, which lower the bias too. "
    "Move the sample size: the cost chooses the bandwidth anew each time."
)
LESSON = Lesson(
    "bandwidth",
    "Choosing the bandwidth",
    BandwidthControls,
    Step("guess", "Guess", _GUESS, ("guess", "n"), _guess),
    Step("reveal", "Reveal the truth", _REVEAL, ("guess", "n"), _reveal),
    Step("repeats", "Bias and variance", _REPEATS, ("guess", "n"), _repeats),
    Step("size", "More data", _SIZE, ("n",), _size),
)

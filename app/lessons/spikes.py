"""Lesson 4: firing rates from spike times, for a neuron whose true rate is known."""

import math

import numpy as np

import kde_core as kc
from app.lesson import Lesson, LessonSettings, Scene, Step
from app.lessons.drawing import THICK, Estimated, estimate_line, remark, strip, truth_line
from kde_core.arrays import Floats
from kde_core.figure import INK, MUTED, Axis, Figure, Layer, Line, Panel, Rule, Segments
from kde_core.figure.layers import bars, curve_line, fitted_axis, rug
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import option

BASELINE, RESPONSE, DURATION = 10.0, 90.0, 0.3
WINDOW = (-1.0, 2.0)
CLOSE, WHOLE = Axis("Time from the stimulus (s)", -0.4, 0.8), Axis("Time from the stimulus (s)", *WINDOW)
JUST_BEFORE = -0.01
SLIDING = {"boxcar": "Sliding box", "gaussian": "Gauss kernel", "alpha": "Alpha kernel"}
STIMULUS = Rule("x", 0, color=MUTED, dash="dotted")


class SpikeControls(LessonSettings):
    """The controls of all steps."""

    width: float = option(
        "Bin and box width (ms)",
        "The other two kernels get the box's standard deviation.",
        "number",
        150.0,
        low=20,
        high=500,
        positive=True,
    )
    trials: int = option("Trials", "How often the stimulus is shown.", "integer", 30, low=1, high=100)


def true_rate(times: Floats) -> Floats:
    """Spikes per second."""
    return np.where((times >= 0) & (times < DURATION), RESPONSE, BASELINE)


def trains(count: int, seed: int) -> list[Floats]:
    """Poisson spike trains, by thinning. More trials of the same seed begin with the fewer."""
    made = []
    for random in np.random.default_rng(seed).spawn(count):
        times = np.sort(random.uniform(*WINDOW, random.poisson(RESPONSE * (WINDOW[1] - WINDOW[0]))))
        made.append(times[random.random(len(times)) * RESPONSE < true_rate(times)])
    return made


def _truth() -> Line:
    corners = np.array([WINDOW[0], 0, DURATION, WINDOW[1]])
    return truth_line(corners.repeat(2)[1:-1], true_rate(corners[:-1]).repeat(2), "True rate")


def _one_train(values: SpikeControls, cache: Cache) -> Scene:
    train, width = trains(1, values.seed), values.width / 1000
    bandwidth = width / math.sqrt(12)
    bins = kc.psth(train, window=WINDOW, width=width)
    area = bars(bins.edges, bins.heights, CLOSE)
    rows: dict[str, tuple[Layer, ...]] = {"Fixed bins": (area, Line(area.x, area.high))}
    before = [bins.heights[bins.edges.searchsorted(JUST_BEFORE, "right") - 1]]
    for kernel, name in SLIDING.items():
        curve = kc.rate(train, window=WINDOW, bandwidth=bandwidth, kernel=kernel)
        rows[name] = (estimate_line(curve, CLOSE, color=int(kernel == "alpha")),)
        before.append(curve.evaluate(JUST_BEFORE))
    top = max(150, fitted_axis("", [layer for row in rows.values() for layer in row]).high)
    tick = 100 * (top // 300 + 1)
    rate = Axis("Hz", 0, top, ticks=((0, "0"), (tick, f"{tick:.0f}")))
    panels = [strip(CLOSE, rug(train[0], CLOSE, color=INK, opacity=1, width=1.5), STIMULUS, row=0)]
    for row, (name, layers) in enumerate(rows.items(), 1):
        panels.append(Panel(CLOSE, rate, (STIMULUS, *layers, _truth()), row=row, title=name))
    summary = (
        f"Spikes on top; Hz means spikes per second. Each kernel's standard deviation is {1000 * bandwidth:.0f} ms."
    )
    figure = Figure(
        "train", "One train, four rates", summary, tuple(panels), rows=(0.35, 1, 1, 1, 1), aspect=0.6, main=4
    )
    facts = [Fact(f"True rate at −{-1000 * JUST_BEFORE:.0f} ms", f"{BASELINE:.0f} Hz")]
    facts += [Fact(name, f"{height:.0f} Hz") for name, height in zip(rows, before, strict=True)]
    lesson = "The first three can show the response before its cause. The alpha kernel cannot, but it lags."
    return Scene((figure,), tuple(facts), notes=(remark(lesson),))


def _error(curve: Estimated) -> float:
    """The root-mean-square gap to the true rate, over the middles of 1 ms cells."""
    times = np.arange(WINDOW[0] + 0.0005, WINDOW[1], 0.001)
    return math.sqrt(np.mean((curve.evaluate(times) - true_rate(times)) ** 2))


def _adaptive(values: SpikeControls, cache: Cache) -> Scene:
    trials = trains(values.trials, values.seed)
    fixed = kc.rate(trials, window=WINDOW)
    adaptive = fixed.with_bandwidth("adaptive")
    rows = len(trials) - np.repeat(np.arange(len(trials)), [len(trial) for trial in trials]).astype(float)
    spikes = Segments(np.concatenate(trials), rows - 0.9, rows - 0.1, color=INK, opacity=0.8)
    lines = [
        estimate_line(fixed, WHOLE, name="Fixed", color=1, width=2),
        estimate_line(adaptive, WHOLE, name="Adaptive"),
        _truth(),
    ]
    widths = tuple(
        curve_line(curve.x, 1000 * curve.bandwidth, WHOLE, name=line.name, color=line.color, width=THICK)
        for curve, line in zip((fixed, adaptive), lines, strict=False)
    )
    width, narrowest, widest = 1000 * np.array([fixed.bandwidth[0], adaptive.bandwidth.min(), adaptive.bandwidth.max()])
    scale = Axis("Width (ms)", min(narrowest, width) / 1.6, max(widest, width) * 1.6, log=True)
    panels = (
        Panel(WHOLE, Axis("Trials", 0, len(trials), ticks=()), (spikes,)),
        Panel(WHOLE, fitted_axis("Rate (Hz)", lines), tuple(lines), row=1),
        Panel(WHOLE, scale, widths, row=2),
    )
    summary = (
        "The spikes of every trial, the two rates, and the bandwidth that each uses. Errors are root mean squares."
    )
    figure = Figure("response", "Fixed against adaptive", summary, panels, rows=(0.35, 1, 0.5), aspect=0.6, main=1)
    facts = (
        Fact("Adaptive error", f"{_error(adaptive):.1f} Hz"),
        Fact("Fixed error", f"{_error(fixed):.1f} Hz"),
        Fact("Adaptive bandwidth", f"{narrowest:.0f} to {widest:.0f} ms"),
        Fact("Fixed bandwidth", f"{width:.0f} ms"),
    )
    lesson = "Compare the flat stretches: there the fixed rate's wiggles are all noise. Try few trials, then many."
    return Scene((figure,), facts, notes=(remark(lesson),))


_TRAIN = (
    "A neuron fires at random, and much faster after a stimulus at time 0. Here are four ways to turn its spikes "
    "into a rate. The alpha kernel is causal: a spike counts only towards later times. Look just before the stimulus."
)
_ADAPTIVE = (
    "One bandwidth must compromise: the abrupt response wants it narrow, and the quiet stretches want it wide. "
    "The adaptive method chooses a bandwidth for each moment, again from the spikes alone."
)
LESSON = Lesson(
    "spikes",
    "Spike trains",
    SpikeControls,
    Step("train", "One train", _TRAIN, ("width",), _one_train),
    Step("adaptive", "Fixed or adaptive", _ADAPTIVE, ("trials",), _adaptive),
)

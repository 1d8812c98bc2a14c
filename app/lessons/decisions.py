"""Lesson 5: classifying by densities and priors, and why many features need so much data."""

import math
from statistics import NormalDist

import numpy as np

import kde_core as kc
from app.lesson import Lesson, LessonSettings, Scene, Step
from app.lessons.drawing import THICK, marker, remark, strip, truth_line
from app.lessons.truth import best_at_centre, normal_density, size_needed
from kde_core.arrays import Floats
from kde_core.figure import INK, Area, Axis, Figure, Layer, Line, Panel, Points, Rule
from kde_core.figure.layers import rug, spaced
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import option
from kde_core.wording import count_of, listing

CLASSES = ("A", "B")
AXIS = Axis("Measurement", -4.5, 4.5)
ROWS = (1.0, 0.12)
MOST_DIMENSIONS, REPEATS = 10, 8


class DecisionControls(LessonSettings):
    """The controls of all steps."""

    prior: int = option("Prior of B (%)", "How common class B is among new cases.", "integer", 50, low=1, high=99)
    gap: float = option("Gap between the classes", "In standard deviations.", "number", 2.0, low=1, high=4)
    dimensions: int = option("Dimensions", "Measurements per case.", "integer", 6, low=1, high=MOST_DIMENSIONS)
    allowed: int = option("Error allowed (%)", "The aim, at the density's centre.", "integer", 20, low=5, high=50)
    n: int = option("Sample size", "Values behind each density.", "integer", 200, low=10, high=2000, positive=True)


def _mistakes(boundaries: list[float], first: int, gap: float, priors: Floats) -> float:
    """The share of new cases that are misjudged if class ``first`` is said left of the first boundary."""
    edges, right = [-math.inf, *boundaries, math.inf], 0.0
    for place in range(len(edges) - 1):
        said = (first + place) % 2
        truth = NormalDist(gap * (said - 0.5))
        right += priors[said] * (truth.cdf(edges[place + 1]) - truth.cdf(edges[place]))
    return 1 - right


def _boundary(values: DecisionControls, cache: Cache) -> Scene:
    size, gap, priors = values.n, values.gap, np.array([100 - values.prior, values.prior]) / 100
    means, x = (-gap / 2, gap / 2), np.linspace(-7, 7, 561)
    samples = np.random.default_rng(values.seed).normal(size=(size, 2)).T + np.array(means)[:, None]

    def log_densities() -> Floats:
        model = kc.classifier(samples.ravel(), np.repeat(CLASSES, size), bandwidth="scott", priors="equal")
        return np.array([density.log_evaluate(x) for density in model.densities])

    logs = cache.get("decisions.densities", [size, gap, values.seed], log_densities)
    odds = logs[1] - logs[0] + math.log(priors[1] / priors[0])
    turns = np.flatnonzero(np.diff(odds > 0))
    boundaries = (x[turns] + (x[1] - x[0]) * odds[turns] / (odds[turns] - odds[turns + 1])).tolist()
    shown = [at for at in boundaries if AXIS.low < at < AXIS.high]
    ideal = math.log(priors[0] / priors[1]) / gap
    plain: list[Layer] = []
    weighted: list[Layer] = []
    for member, name in enumerate(CLASSES):
        density = np.exp(logs[member])
        plain += [Line(x, density, name=f"Class {name}", color=member, width=THICK)]
        wins = np.where((odds > 0) == member, priors[member] * density, np.nan)
        weighted += [Area(x, 0 * wins, wins, name=f"Say {name}", color=member, opacity=0.3)]
        weighted += [Line(x, priors[member] * density, color=member, width=THICK)]
    plain += [truth_line(x, normal_density(x, mean, 1)) for mean in means]
    weighted += [Rule("x", at, "Boundary" if len(shown) == 1 else "", "solid", color=INK) for at in shown]
    lanes = [rug(np.sort(sample), AXIS, 1 - member, color=member) for member, sample in enumerate(samples)]
    top = max(0.48, 1.05 * math.exp(logs.max()))
    left = (Panel(AXIS, Axis("Density", 0, top), tuple(plain)), strip(AXIS, *lanes, lanes=2))
    right = (Panel(AXIS, Axis("Prior × density", 0, top), tuple(weighted)),)
    winner = f"With priors of {priors[0]:.0%} for A and {priors[1]:.0%} for B. The higher curve decides."
    figures = (
        Figure("classes", "Each class's density", f"From {size:,} known cases of each.", left, rows=ROWS, aspect=0.9),
        Figure("decision", "The decision", winner, right, aspect=0.9),
    )
    facts = (
        Fact("Boundary", listing([f"{at:z.2f}" for at in shown], 3) or "none in view"),
        Fact("Ideal boundary", f"{ideal:z.2f}"),
        Fact("New cases misjudged", f"{_mistakes(boundaries, int(odds[0] > 0), gap, priors):.1%}"),
        Fact("Fewest possible", f"{_mistakes([ideal], 0, gap, priors):.1%}"),
    )
    if values.prior == 50:
        prior = remark("With equal priors the boundary is where the densities cross.", "Make B rare", prior=10)
    else:
        prior = remark("The rarer class needs stronger evidence, so it loses ground.", "Equal priors", prior=50)
    lesson = "Where the classes overlap, even the truth makes mistakes. Why not measure many more things?"
    return Scene(figures, facts, notes=(prior, remark(lesson)))


def _slices(dimensions: int, size: int, seed: int, x: Floats) -> list[Floats]:
    """Estimates of a standard normal along its first axis, as shares of the true height at the centre."""
    line, bandwidth = np.pad(x[:, None], ((0, 0), (0, dimensions - 1))), best_at_centre(dimensions, size)[0]
    samples = np.random.default_rng(seed).normal(size=(REPEATS, size, dimensions))
    peak = (2 * math.pi) ** (-dimensions / 2)
    return [kc.joint_density(sample, bandwidth=bandwidth).evaluate(line) / peak for sample in samples]


def _dimensions(values: DecisionControls, cache: Cache) -> Scene:
    size, dimensions, seed, allowed = values.n, values.dimensions, values.seed, values.allowed
    axis = Axis("Along a line through the centre", -3.5, 3.5)
    x, panels = spaced(axis, 71), []
    single = cache.get("decisions.single", [size, seed], lambda: _slices(1, size, seed, x))
    several = cache.get("decisions.several", [size, seed, dimensions], lambda: _slices(dimensions, size, seed, x))
    for row, (count, slices) in enumerate(((1, single), (dimensions, several))):
        lines = [Line(x, each, name="" if row else "Estimates", color=row, opacity=0.8, width=1.2) for each in slices]
        height = Axis("Height", 0, 1.4, ticks=((0, "0"), (0.5, "0.5"), (1, "1")))
        title = count_of(count, "dimension")
        panels.append(Panel(axis, height, (*lines, truth_line(x, np.exp(-0.5 * x**2))), row=row, title=title))
    summary = f"{REPEATS} samples from a normal, each at the bandwidth that is best for its centre. The true peak is 1."
    estimates = Figure("slices", f"From {size:,} values", summary, tuple(panels), rows=(1, 1), aspect=0.9, main=1)
    counts = np.arange(1.0, MOST_DIMENSIONS + 1)
    needed = np.array([size_needed(int(count), allowed / 100) for count in counts], dtype=float)
    here = needed[dimensions - 1]
    layers = (
        Line(np.array([0.0, MOST_DIMENSIONS + 1]), np.full(2, size), "dotted", name="You have", color=INK),
        Line(counts, needed, name="Needed"),
        Points(counts, needed),
        marker(dimensions, here, color=1),
    )
    across = Axis("Dimensions", 0.5, MOST_DIMENSIONS + 0.5, ticks=tuple((count, f"{count:.0f}") for count in counts))
    names = ("1", "100", "10,000", "1 million", "100 million", "10 billion", "1 trillion")
    up = Axis("Sample size", 1, 4 * needed[-1], log=True, ticks=tuple((100.0**at, n) for at, n in enumerate(names)))
    growth = (needed[-1] / needed[0]) ** (1 / (MOST_DIMENSIONS - 1))
    summary = f"For a root-mean-square error of {allowed}% at the centre: about {growth:.0f} times more per dimension."
    figures = (estimates, Figure("needed", "The data needed", summary, (Panel(across, up, layers),), aspect=0.9))
    facts = (
        Fact(f"Values needed in {dimensions}-D", _rounded(here)),
        *([Fact("Values needed in 1-D", _rounded(needed[0]))] if dimensions > 1 else []),
        *(
            Fact(f"Your error in {count}-D", f"{best_at_centre(count, size)[1]:.0%}")
            for count in dict.fromkeys((dimensions, 1))
        ),
    )
    lesson = "This is the curse of dimensionality. A few well-chosen measurements often classify better than many."
    return Scene(figures, facts, notes=(remark(lesson),))


def _rounded(count: float) -> str:
    """A count to three significant digits."""
    return f"{float(f'{count:.3g}'):,.0f}"


_BOUNDARY = (
    "Is a new case an A or a B? Estimate each class's density from known cases, and multiply it by the class's prior: "
    "how common the class is. Then say whichever is higher at the new case's measurement."
)
_DIMENSIONS = (
    "Each further measurement adds a dimension, and the same values spread over far more room. Few are left near any "
    "one point, so the bumps must be wide, and the estimate is both flat and noisy."
)
LESSON = Lesson(
    "decisions",
    "From densities to decisions",
    DecisionControls,
    Step("boundary", "Priors and the boundary", _BOUNDARY, ("prior", "gap", "n"), _boundary),
    Step("dimensions", "More dimensions", _DIMENSIONS, ("dimensions", "allowed", "n"), _dimensions),
)

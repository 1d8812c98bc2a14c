"""Lesson 3: choosing the bandwidth by values that the estimate has not seen."""

from dataclasses import dataclass

import numpy as np

import kde_core as kc
from app.lesson import Lesson, LessonSettings, Scene, Step
from app.lessons.drawing import THICK, Estimated, estimate_line, marker, remark, truth_line
from app.lessons.truth import normal_density
from kde_core.arrays import Floats
from kde_core.figure import MUTED, Axis, Figure, Line, Panel, Points, Rule
from kde_core.figure.layers import fitted_axis, spaced
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import option
from kde_core.report.sheet import Sheet
from kde_core.wording import number

SIZE, VARIANCE = 1000, 16.0
CANDIDATES = np.array([0.001, 0.1, 0.2, 0.9, 1, 2, 3, 5, 10, 20, 100])
WIDTHS = Axis("Bandwidth w", 0.0006, 170, log=True, ticks=tuple((10.0**at, f"{10.0**at:g}") for at in range(-3, 3)))
TAIL = Axis("Value", 7, 13)


class ValidationControls(LessonSettings):
    """The controls of all steps."""

    width: float = option("Bandwidth w", "The bumps' width.", "number", 0.03, low=0.001, high=100, positive=True)
    held: int = option("Values held out", f"How many of the {SIZE:,} only test.", "integer", 250, low=50, high=950)


@dataclass(frozen=True, eq=False)
class Split:
    """One sample, its two parts, and the estimate built on the training part."""

    sample: Floats
    held: Floats
    curve: Estimated
    seed: int

    @staticmethod
    def of(held: int, seed: int) -> "Split":
        """Draw the sample and split it."""
        sample = np.random.default_rng(seed).normal(0, VARIANCE**0.5, SIZE)
        training, testing = kc.Holdout(held / SIZE, rng=seed).split(sample)
        return Split(sample, testing, kc.density(training, bandwidth=1), seed)

    def held_out_likelihoods(self, widths: Floats) -> Floats:
        """The summed log-likelihood of the held-out values at ascending widths."""
        return -kc.select_bandwidth(self.sample, kc.Holdout(len(self.held) / SIZE, widths, self.seed)).cost

    def scores(self, widths: Floats) -> tuple[Floats, Floats]:
        """The mean log-likelihood of a training value and of a held-out one, at ascending widths."""
        training = [np.log(self.curve.with_bandwidth(width).evaluate(self.curve.values)).mean() for width in widths]
        return np.array(training), self.held_out_likelihoods(widths) / len(self.held)

    def distances(self, widths: Floats) -> Floats:
        """D: the squared gaps between truth and estimate, summed over the held-out values."""
        estimates = np.array([self.curve.with_bandwidth(width).evaluate(self.held) for width in widths])
        return np.asarray(((normal_density(self.held, 0, VARIANCE) - estimates) ** 2).sum(axis=1))


def _split(values: ValidationControls, cache: Cache) -> Split:
    key = (values.held, values.seed)
    return cache.get("validation.split", key, lambda: Split.of(*key))


def _against_width(key: str, heading: str, summary: str, axis: Axis, y: Floats, best: int) -> Figure:
    width = CANDIDATES[best]
    chosen = Rule("x", width, f"w = {width:g}", color=1)
    layers = (chosen, Line(CANDIDATES, y), Points(CANDIDATES, y), marker(width, y[best], color=1))
    return Figure(key, heading, summary, (Panel(WIDTHS, axis, layers),), aspect=0.62)


def _exercise(values: ValidationControls, cache: Cache) -> Scene:
    split = _split(values, cache)
    likelihoods, distances = split.held_out_likelihoods(CANDIDATES), split.distances(CANDIDATES)
    likeliest, closest = int(likelihoods.argmax()), int(distances.argmin())
    # The narrowest kernel scores so badly that an axis which held it would flatten all the rest.
    top, depth = likelihoods[likeliest], likelihoods[likeliest] - likelihoods[-1]
    likelihood_axis = Axis("LL", top - 1.1 * depth, top + 0.25 * depth)
    below = f"Higher is better. At w = {CANDIDATES[0]:g}, LL is {likelihoods[0]:,.0f}, far below the plot."
    distance_axis = Axis("D", distances.min() / 3, distances.max() * 3, log=True)
    needs = "Lower is better. D needs the truth, which real data lack."
    figures = (
        _against_width("likelihood", "LL: log-likelihood", below, likelihood_axis, likelihoods, likeliest),
        _against_width("distance", "D: gap to the truth", needs, distance_axis, distances, closest),
    )
    facts = (
        Fact("Best w by LL", f"{CANDIDATES[likeliest]:g}"),
        Fact("Best w by D", f"{CANDIDATES[closest]:g}"),
        Fact("D at the best w by LL", number(distances[likeliest], 3)),
        Fact("Training / held out", f"{split.curve.n} / {len(split.held)}"),
    )
    header = ("w", *(f"{width:g}" for width in CANDIDATES))
    table = Sheet.from_rows("scores", "Scores", header, [("LL", *likelihoods.tolist()), ("D", *distances.tolist())])
    lesson = "LL never saw the truth, yet it usually lands in D's valley. But why must its values be held out?"
    return Scene(figures, facts, (table,), (remark(lesson),))


def _training(values: ValidationControls, cache: Cache) -> Scene:
    split, width = _split(values, cache), values.width
    slider = ValidationControls.borrowed("width")
    widths = np.geomspace(slider.low, slider.high, 21)
    training, held = cache.get("validation.scores", [values.held, values.seed], lambda: split.scores(widths))
    (training_now,), (held_now,) = split.scores(np.array([width]))
    curve, x = split.curve.with_bandwidth(width), spaced(TAIL, 100)
    seen, unseen = (part[(part > TAIL.low) & (part < TAIL.high)] for part in (curve.values, split.held))
    layers = (
        estimate_line(curve, TAIL, color=MUTED, width=1.5),
        truth_line(x, normal_density(x, 0, VARIANCE)),
        Points(seen, curve.evaluate(seen), name="Training"),
        Points(unseen, curve.evaluate(unseen), name="Held out", color=1, marker="diamond", size=9),
    )
    summary = "The right-hand tail. A value scores the log of the grey estimate's height there."
    tail = Figure("tail", "A close look", summary, (Panel(TAIL, fitted_axis("Density", layers), layers),), aspect=0.9)
    scores = (
        Line(widths, training, name="Training", width=THICK),
        Line(widths, held, name="Held out", color=1, width=THICK),
        Rule("x", width, color=MUTED),
        marker(width, training_now),
        marker(width, held_now, color=1, marker="diamond"),
    )
    axis = Axis("Log-likelihood per value", -6, float(training.max()) + 0.4)
    summary = "The training score keeps rising as w shrinks. The held-out score peaks, then plunges."
    both = Figure("scores", "Two scores", summary, (Panel(WIDTHS, axis, scores),), aspect=0.9)
    facts = (
        Fact("Bandwidth w", f"{width:g}"),
        Fact("Score per training value", f"{training_now:,.2f}"),
        Fact("Score per held-out value", f"{held_now:,.2f}"),
    )
    lesson = (
        "A value's own bump has a height in proportion to 1/w, so the training score grows without limit: overfitting."
    )
    return Scene((tail, both), facts, notes=(remark(lesson),))


_EXERCISE = (
    f"Draw {SIZE:,} values from a normal with mean 0 and variance {VARIANCE:g}. Hold some out, and build the estimate "
    "on the rest. Over the held-out values, LL adds up the log of the estimate, and D adds up (truth − estimate)²."
)
_TRAINING = (
    "Why not score the estimate on the values that built it? Each of them sits on top of its own bump, and narrower "
    "bumps are taller. Held-out values fall into the gaps between. Move w and watch the two scores part."
)
LESSON = Lesson(
    "cross-validation",
    "Cross-validation",
    ValidationControls,
    Step("exercise", "The exercise", _EXERCISE, ("held",), _exercise),
    Step("training", "Why hold out?", _TRAINING, ("width", "held"), _training),
)

"""The lessons' numbers against brute-force sums, their point over many seeds, and their controls at the extremes."""

import itertools
import json
import math
from statistics import NormalDist

import numpy as np
import pytest

import kde_core as kc
from app import learn
from app.lessons import LESSONS, bandwidth, kernels, spikes
from app.lessons.truth import best_at_centre, size_needed
from kde_core.figure import Line, Points
from kde_core.report.cache import Cache
from tests.app import lesson_oracles as oracle
from tests.app.lesson_oracles import leading

STEPS = [(lesson, step) for lesson in LESSONS for step in lesson.steps]
each_step = pytest.mark.parametrize(("lesson", "step"), STEPS, ids=[f"{each.key}-{step}" for each, step in STEPS])
SEEDS = range(101, 121)


def scene(key, **options):
    return learn.report(key, options, Cache())


def facts(report):
    return {fact.label: fact.text for fact in report.facts}


def numbers(key, **options):
    return {label: leading(text) for label, text in facts(scene(key, **options)).items()}


def layers(report, key, panel=0, kind=Line, name=None):
    (figure,) = [figure for figure in report.figures if figure.key == key]
    return [each for each in figure.panels[panel].layers if isinstance(each, kind) and name in (None, each.name)]


def shown_controls(lesson, step):
    return lesson.controls(step)[1:-1]


@pytest.mark.parametrize(("shift", "width"), [(0.5, 2), (0, 2), (1, 0.5), (0.37, 1.3), (0.99, 3)])
def test_histograms_count_the_same_values_from_two_origins(shift, width):
    report, sample = scene("kernels", shift=shift, bin_width=width, seed=4), kernels.TRUTH.sample(20, 4)
    for figure, origin in zip(report.figures, (0, shift * width), strict=True):
        assert figure.summary.endswith(": " + ", ".join(map(str, oracle.counts(sample, origin, width))) + ".")
    assert leading(facts(report)["Area that moved"]) == pytest.approx(oracle.moved(sample, shift, width), abs=0.6)


@pytest.mark.parametrize("added", [1, 7, 20])
def test_bumps_add_up_to_the_kernel_sum(added):
    report, sample = scene("kernels", step="bumps", bumps=added, width=0.4), kernels.TRUTH.sample(20, 1)
    (total,), (bumps,) = (layers(report, "bumps", name=name) for name in ("Their sum", "Bumps"))
    assert total.y == pytest.approx(oracle.estimate(sample[:added], 0.4, total.x) * added / 20, abs=1e-6)
    assert np.count_nonzero(np.isnan(bumps.y)) == added
    assert leading(facts(report)["Area so far"]) == pytest.approx(np.trapezoid(total.y, total.x), abs=1e-3)


@pytest.mark.parametrize("kernel", [name for name, _ in kernels.SHAPES])
def test_all_bumps_of_any_kernel_make_the_library_estimate(kernel):
    report = scene("kernels", step="bumps", bumps=20, kernel=kernel)
    (total,), (whole,) = (layers(report, "bumps", name=name) for name in ("Their sum", "All 20"))
    assert total.y == pytest.approx(whole.y, abs=1e-3)
    assert np.trapezoid(total.y, total.x) == pytest.approx(1, abs=0.01)


def test_samples_follow_the_truth_and_grow_by_appending():
    sample = bandwidth.TRUTH.sample(20_000, 5)
    for at in (-2, -1, 0, 1.5, 2):
        share = 0.6 * NormalDist(-1.3, 0.9).cdf(at) + 0.4 * NormalDist(1.6, 0.45).cdf(at)
        assert np.mean(sample < at) == pytest.approx(share, abs=0.01)
    assert np.array_equal(sample[:50], bandwidth.TRUTH.sample(50, 5))


def test_the_guess_gives_the_truth_away_nowhere():
    report = scene("bandwidth", guess=0.2)
    (line,) = layers(report, "estimate")
    exact = oracle.estimate(bandwidth.TRUTH.sample(200, 1), 0.2, line.x)
    assert line.y == pytest.approx(exact, abs=4e-4)
    assert list(facts(report)) == ["Your bandwidth", "Peaks"]


@pytest.mark.parametrize(("size", "guess", "seed"), [(200, 0.06, 1), (20, 2, 2), (100, 0.03, 3)])
def test_true_error_and_cost_are_the_pair_sums(size, guess, seed):
    report = scene("bandwidth", step="reveal", n=size, guess=guess, seed=seed)
    sample, shown = bandwidth.TRUTH.sample(size, seed), facts(report)
    (errors,), (costs,) = (layers(report, "errors", panel) for panel in (0, 1))
    assert errors.y == pytest.approx([oracle.true_error(sample, width) for width in errors.x], rel=3e-3)
    assert costs.y == pytest.approx([oracle.cost(sample, width) for width in costs.x], abs=1e-4)
    assert leading(shown["Your error"]) == pytest.approx(oracle.true_error(sample, guess), rel=3e-3)
    chosen = kc.density(sample).selection.value
    assert shown["Bandwidth of lowest cost"] == f"{chosen:.2f}"
    assert leading(shown["Error at the lowest cost"]) == pytest.approx(oracle.true_error(sample, chosen), rel=5e-3)
    best = min(np.geomspace(0.1, 1.5, 90), key=lambda width: oracle.true_error(sample, width))
    assert leading(shown["Truly best bandwidth"]) == pytest.approx(best, rel=0.05)


@pytest.mark.parametrize("guess", [0.1, 0.3, 1])
def test_bias_and_variance_are_their_integrals(guess):
    report = scene("bandwidth", step="repeats", guess=guess, n=100)
    bias, variance = oracle.bias_and_variance(100, guess)
    assert [leading(fact.text) for fact in report.facts] == pytest.approx([bias + variance, bias, variance], abs=1e-5)
    (average,), estimates = (layers(report, "repeats", name=name) for name in ("Their average", "Estimates"))
    exact = [oracle.estimate(bandwidth.TRUTH.sample(100, 1, repeat), guess, average.x) for repeat in range(20)]
    assert average.y == pytest.approx(np.mean(exact, axis=0), abs=3e-4)
    scatter = np.trapezoid(np.var([line.y for line in estimates], axis=0, ddof=1), average.x)
    assert scatter == pytest.approx(variance, rel=0.5)


def test_more_data_do_what_the_lesson_says():
    report = scene("bandwidth", step="size", n=300)
    sample = bandwidth.TRUTH.sample(300, 1)
    error = oracle.true_error(sample, kc.density(sample).selection.value)
    assert leading(facts(report)["True error"]) == pytest.approx(error, rel=5e-3)
    (widths,), (errors,) = (layers(report, "trend", panel) for panel in (0, 1))
    assert widths.x[[5, 8]].tolist() == [1000, 10_000]
    assert errors.y[5] == pytest.approx(sum(oracle.bias_and_variance(1000, widths.y[5])), rel=1e-3)
    assert widths.y[8] / widths.y[5] == pytest.approx(2 / 3, abs=0.07)
    assert errors.y[5] / errors.y[8] == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize(("seed", "held"), [(1, 250), (2, 250), (3, 50), (4, 950)])
def test_the_classroom_exercise(seed, held):
    report = scene("cross-validation", seed=seed, held=held)
    likelihoods, distances = oracle.exercise(seed, held)
    (table,) = report.tables
    assert table.header[1:] == tuple(f"{width:g}" for width in oracle.WIDTHS)
    assert [column[0] for column in table.columns[1:]] == pytest.approx(likelihoods, rel=1e-5, abs=0.02)
    assert [column[1] for column in table.columns[1:]] == pytest.approx(distances, rel=2e-3)
    assert layers(report, "likelihood")[0].y == pytest.approx(likelihoods, rel=1e-4)
    assert layers(report, "distance")[0].y == pytest.approx(distances, rel=2e-3)
    answers = [leading(fact.text) for fact in report.facts]
    assert answers == pytest.approx([*oracle.answers(likelihoods, distances), 1000 - held], rel=6e-3)


@pytest.mark.parametrize("width", [0.001, 0.03, 1, 100])
def test_training_scores_prefer_the_narrowest_kernel_and_held_out_ones_do_not(width):
    report, (training, held) = scene("cross-validation", step="training", width=width), oracle.split(1, 250)
    exact = [oracle.log_estimate(training, width, part).mean() for part in (training, held)]
    assert [leading(fact.text) for fact in report.facts[1:]] == pytest.approx(exact, abs=0.006)
    seen, unseen = layers(report, "scores")
    assert (np.diff(seen.y) < 0).all()
    assert 0.3 < unseen.x[unseen.y.argmax()] < 3
    for points in layers(report, "tail", kind=Points):
        assert points.y == pytest.approx(oracle.estimate(training, width, points.x), abs=1e-3)


def test_spikes_come_at_the_true_rate():
    times = np.concatenate(spikes.trains(400, 3))
    rates = np.histogram(times, [-1, 0, 0.3, 2])[0] / np.diff([-1, 0, 0.3, 2]) / 400
    assert rates == pytest.approx([10, 90, 10], rel=0.05)


@pytest.mark.parametrize(("width", "seed"), [(150, 1), (20, 2), (500, 3), (77, 4)])
def test_one_train_under_four_smoothers(width, seed):
    report, (train,) = scene("spikes", width=width, seed=seed), spikes.trains(1, seed)
    shown = [leading(fact.text) for fact in report.facts[1:]]
    assert shown == pytest.approx(oracle.rates(train, width / 1000, -0.01), abs=0.6)
    for panel in (3, 4):
        line = layers(report, "train", panel)[0]
        exact = [oracle.rates(train, width / 1000, at)[panel - 1] for at in line.x[::10]]
        assert line.y[::10] == pytest.approx(exact, abs=2e-3 * max(exact))


def test_errors_of_the_fixed_and_adaptive_rates():
    report, times = scene("spikes", step="adaptive"), np.concatenate(spikes.trains(30, 1))
    fixed, adaptive = layers(report, "response", 2)
    assert leading(facts(report)["Fixed error"]) == pytest.approx(
        oracle.rate_error(times, 30, fixed.x, fixed.y), abs=0.06
    )
    # The adaptive estimate is also rescaled to the number of spikes, which moves its error a little.
    assert leading(facts(report)["Adaptive error"]) == pytest.approx(
        oracle.rate_error(times, 30, adaptive.x, adaptive.y), abs=0.3
    )
    at_onset, *at_rest = np.interp([0, *np.linspace(0.6, 2, 15)], adaptive.x, adaptive.y)
    assert at_onset < fixed.y[0] < np.median(at_rest) / 4


@pytest.mark.parametrize(("prior", "gap", "size"), [(50, 2, 200), (10, 2, 200), (90, 1, 30), (99, 4, 10), (1, 1, 10)])
def test_the_boundary_and_its_mistakes(prior, gap, size):
    shown = facts(scene("decisions", prior=prior, gap=gap, n=size))
    boundaries, mistakes, ideal, fewest = oracle.decision(1, size, gap, prior / 100)
    listed = [] if shown["Boundary"] == "none in view" else shown["Boundary"].replace(" and", ",").split(",")
    assert [leading(each) for each in listed] == pytest.approx(boundaries, abs=0.01)
    assert leading(shown["Ideal boundary"]) == pytest.approx(ideal, abs=0.01)
    assert leading(shown["New cases misjudged"]) == pytest.approx(100 * mistakes, abs=0.1)
    assert leading(shown["Fewest possible"]) == pytest.approx(100 * fewest, abs=0.1)


@pytest.mark.parametrize(("dimensions", "size"), [(1, 20), (3, 100), (6, 200)])
def test_the_error_at_the_centre_is_what_repeated_samples_give(dimensions, size):
    width, error = best_at_centre(dimensions, size)
    squares = (np.random.default_rng(0).normal(size=(1500, size, dimensions)) ** 2).sum(axis=2)

    def measured(width):
        return math.sqrt(np.mean((np.exp(-squares / (2 * width**2)).mean(axis=1) / width**dimensions - 1) ** 2))

    assert measured(width) == pytest.approx(error, rel=0.05)
    assert measured(width) < min(measured(0.8 * width), measured(1.25 * width))
    shown = numbers("decisions", step="dimensions", dimensions=dimensions, n=size)
    assert shown[f"Your error in {dimensions}-D"] == round(100 * error)


@pytest.mark.parametrize("dimensions", [1, 2, 6, 10])
def test_the_size_needed_is_the_least_that_reaches_the_aim(dimensions):
    needed = size_needed(dimensions, 0.2)
    assert best_at_centre(dimensions, needed)[1] <= 0.2 < best_at_centre(dimensions, needed - 1)[1]
    shown = numbers("decisions", step="dimensions", dimensions=dimensions)
    assert shown[f"Values needed in {dimensions}-D"] == pytest.approx(needed, rel=5e-3)


def test_slices_are_kernel_sums_along_the_first_axis():
    line = layers(scene("decisions", step="dimensions", dimensions=3, n=50), "slices", 1)[0]
    sample, width = np.random.default_rng(1).normal(size=(50, 3)), best_at_centre(3, 50)[0]
    exact = [np.exp(-((sample - [at, 0, 0]) ** 2).sum(axis=1) / (2 * width**2)).mean() / width**3 for at in line.x]
    assert line.y == pytest.approx(exact, abs=1e-4)


POINTS = {
    "the shift reshapes the histogram": ("kernels", {}, lambda shown: shown["Area that moved"] >= 25),
    "the first guess is too narrow": ("bandwidth", {}, lambda shown: shown["Peaks"] > 8),
    "the cost beats the first guess": (
        "bandwidth",
        {"step": "reveal"},
        lambda shown: shown["Error at the lowest cost"] < 0.7 * shown["Your error"],
    ),
    "held-out values find the valley": ("cross-validation", {}, lambda shown: 0.9 <= shown["Best w by LL"] <= 2),
    "only the alpha kernel waits": ("spikes", {}, lambda shown: shown["Alpha kernel"] < shown["Gauss kernel"]),
    "adapting pays": ("spikes", {"step": "adaptive"}, lambda shown: shown["Adaptive error"] < shown["Fixed error"]),
    "a rare class loses ground": ("decisions", {"prior": 10}, lambda shown: shown["Boundary"] > 0.6),
}


@pytest.mark.parametrize("point", POINTS)
def test_the_point_shows_at_the_first_seed_and_at_most_others(point):
    key, options, holds = POINTS[point]
    assert holds(numbers(key, **options))
    assert sum(holds(numbers(key, seed=seed, **options)) for seed in SEEDS) >= 0.85 * len(SEEDS)


@each_step
def test_every_corner_of_the_controls_can_be_drawn(lesson, step):
    controls, cache = shown_controls(lesson, step), Cache()
    ends = [[value for value, _ in each.choices] or [each.low, each.high] for each in controls]
    for seed, *corner in itertools.product([0, 2**31 - 1], *ends):
        options = {each.name: value for each, value in zip(controls, corner, strict=True)}
        report = learn.report(lesson.key, {"step": step, "seed": seed, **options}, cache)
        json.dumps(report.to_json(), allow_nan=False)
        assert not any(word in fact.text for fact in report.facts for word in ("nan", "inf")), options
        for axis in (axis for figure in report.figures for panel in figure.panels for axis in (panel.x, panel.y)):
            assert (0 if axis.log else -math.inf) < axis.low < axis.high < math.inf, options


@each_step
def test_every_control_shown_changes_the_scene_even_through_the_cache(lesson, step):
    cache = Cache()
    first = learn.report(lesson.key, {"step": step}, cache).to_json()
    changes = [
        {each.name: next((value for value, _ in each.choices if value != each.default), each.low)}
        for each in shown_controls(lesson, step)
    ]
    for change in [*changes, {"seed": 2}]:
        changed = learn.report(lesson.key, {"step": step, **change}, cache).to_json()
        assert changed["figures"] != first["figures"], change
        assert changed == scene(lesson.key, step=step, **change).to_json(), change


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.key)
def test_buttons_lead_through_every_step_and_set_only_valid_values(lesson):
    steps = list(lesson.steps)
    for step, following in itertools.zip_longest(steps, steps[1:]):
        remedies = [note.remedy for note in scene(lesson.key, step=step).notes]
        assert remedies[-1].get("step") == following
        for remedy in filter(None, remedies):
            assert remedy.items() <= scene(lesson.key, **{"step": step, **remedy}).options.items()


def test_names_in_shared_links_stay():
    names = {
        lesson.key: (list(lesson.steps), {option.name for option in lesson.settings.declared[:-1]})
        for lesson in LESSONS
    }
    assert names == {
        "kernels": (["bins", "bumps"], {"step", "shift", "bin_width", "bumps", "kernel", "width"}),
        "bandwidth": (["guess", "reveal", "repeats", "size"], {"step", "guess", "n"}),
        "cross-validation": (["exercise", "training"], {"step", "held", "width"}),
        "spikes": (["train", "adaptive"], {"step", "width", "trials"}),
        "decisions": (["boundary", "dimensions"], {"step", "prior", "gap", "n", "dimensions", "allowed"}),
        "peaks": (["noise", "again", "tested"], {"step", "width", "truth", "size"}),
    }

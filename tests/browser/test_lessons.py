"""A class goes through each lesson in the real page, whose numbers must be those of brute-force sums."""

import numpy as np
import pytest

from app.lessons import LESSONS, bandwidth, kernels, spikes
from tests.app import lesson_oracles as oracle
from tests.app.lesson_oracles import leading
from tests.browser.controls import facts, open_lesson, set_option, start_over, table
from tests.browser.driving import wait_ready


@pytest.fixture
def lesson(page):
    """Opens a lesson on the shared page, at its first step and with its defaults."""

    def opened(key):
        open_lesson(page, key)
        assert page.input_value("#option-seed") == "1"
        return page

    yield opened
    start_over(page)


def press(page, words):
    page.locator("main").get_by_role("button", name=words).click()
    wait_ready(page)


def numbers(page):
    return {label: leading(text) for label, text in facts(page).items()}


def summary(page, key):
    return page.inner_text(f"figure[data-key={key}] .summary")


def test_from_histogram_to_kernel(lesson):
    page, sample = lesson("kernels"), kernels.TRUTH.sample(20, 1)
    assert numbers(page)["Area that moved"] == pytest.approx(oracle.moved(sample, 0.5, 2), abs=0.6)
    set_option(page, "shift", 0.25)
    assert ", ".join(map(str, oracle.counts(sample, 0.5, 2))) in summary(page, "shifted")
    page.get_by_label("Shift (in bins), slider").press("Home")
    wait_ready(page)
    assert summary(page, "shifted") == summary(page, "unshifted")

    press(page, "Next")
    assert "bump" in page.inner_text("#lesson-text")
    press(page, "Add a bump")
    assert facts(page)["Bumps added"] == "4 of 20"
    set_option(page, "bumps", 20)
    x = np.linspace(-1, 11, 601)
    assert numbers(page)["Highest point"] == pytest.approx(oracle.estimate(sample, 0.6, x).max(), abs=6e-4)
    set_option(page, "kernel", "boxcar")
    box = 0.6 * 12**0.5
    tallest = (np.abs(np.subtract.outer(x, sample)) < box / 2).mean(axis=1).max() / box
    assert numbers(page)["Highest point"] == pytest.approx(tallest, abs=6e-4)


def test_choosing_the_bandwidth(lesson):
    page, sample = lesson("bandwidth"), bandwidth.TRUTH.sample(200, 1)
    set_option(page, "guess", 0.5)
    assert numbers(page)["Peaks"] == 2

    press(page, "Next")
    shown, widths = numbers(page), np.geomspace(0.1, 1, 120)
    assert shown["Your error"] == pytest.approx(oracle.true_error(sample, 0.5), rel=3e-3)
    for label, score in (("Truly best bandwidth", oracle.true_error), ("Bandwidth of lowest cost", oracle.cost)):
        assert shown[label] == pytest.approx(widths[np.argmin([score(sample, each) for each in widths])], abs=0.015)

    press(page, "Next")
    press(page, "Go narrow")
    shown = numbers(page)
    assert [shown["from bias²"], shown["from variance"]] == pytest.approx(oracle.bias_and_variance(200, 0.06), abs=2e-5)

    press(page, "Next")
    set_option(page, "n", 1000)
    shown = numbers(page)
    error = oracle.true_error(bandwidth.TRUTH.sample(1000, 1), shown["Bandwidth of lowest cost"])
    assert shown["True error"] == pytest.approx(error, rel=0.05)


def test_cross_validation(lesson):
    page = lesson("cross-validation")
    press(page, "New sample")
    likelihoods, distances = oracle.exercise(seed=2)
    widths, *rows = ([leading(cell) for cell in row[1:]] for row in table(page, "scores"))
    assert widths == oracle.WIDTHS
    assert rows == [pytest.approx(likelihoods, rel=5e-4), pytest.approx(distances, rel=3e-3)]
    assert list(numbers(page).values())[:3] == pytest.approx(oracle.answers(likelihoods, distances), rel=6e-3)
    assert page.locator("figure canvas").count() == 2

    press(page, "Next")
    set_option(page, "width", 0.01)
    training, held = oracle.split(2, 250)
    exact = [oracle.log_estimate(training, 0.01, part).mean() for part in (training, held)]
    assert list(numbers(page).values())[1:] == pytest.approx(exact, abs=0.006)


def test_spike_trains(lesson):
    page = lesson("spikes")
    set_option(page, "width", 220)
    exact = oracle.rates(spikes.trains(1, 1)[0], 0.22, -0.01)
    assert list(numbers(page).values()) == pytest.approx([10, *exact], abs=0.6)

    press(page, "Next")
    shown, times = numbers(page), np.concatenate(spikes.trains(30, 1))
    error = oracle.rate_error(times, 30, [0], [shown["Fixed bandwidth"]])
    assert shown["Fixed error"] == pytest.approx(error, abs=0.15)
    assert shown["Adaptive error"] < shown["Fixed error"]


def test_from_densities_to_decisions(lesson):
    page = lesson("decisions")
    press(page, "Make B rare")
    (boundary,), mistakes, ideal, fewest = oracle.decision(1, 200, 2, 0.1)
    shown = list(numbers(page).values())
    assert shown[:2] == pytest.approx([boundary, ideal], abs=0.01)
    assert shown[2:] == pytest.approx([100 * mistakes, 100 * fewest], abs=0.1)

    press(page, "Next")
    set_option(page, "dimensions", 3)
    needed = numbers(page)["Values needed in 3-D"]
    set_option(page, "n", int(needed))
    squares = (np.random.default_rng(0).normal(size=(1000, int(needed), 3)) ** 2).sum(axis=2)
    errors = [np.exp(-squares / (2 * width**2)).mean(axis=1) / width**3 - 1 for width in np.linspace(0.2, 0.5, 13)]
    assert np.sqrt(np.mean(np.square(errors), axis=1)).min() == pytest.approx(0.2, abs=0.01)
    assert numbers(page)["Your error in 3-D"] == 20


def test_every_step_fits_a_laptop_screen(open_page):
    page = open_page(viewport={"width": 1366, "height": 768})
    for each in LESSONS:
        open_lesson(page, each.key)
        for step in each.steps:
            set_option(page, "step", step)
            box = page.locator("#result").bounding_box()
            assert box["y"] >= 0 and box["y"] + box["height"] <= 768, (each.key, step)

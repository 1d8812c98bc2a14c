"""Every feature through the library and the command line, on the inputs that the page is timed on."""

import subprocess
import sys
from functools import partial

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import best_times, quantity
from tests.benchmarks.workloads import SHAPES, SIZES, lines

TITLE = "Features through the library and the command line"


def timed(function):
    try:
        return quantity(best_times(function, budget=0.3)[0], "s")
    except (kc.InputError, subprocess.CalledProcessError):
        return "refused"


def command(text, view, *arguments):
    words = [sys.executable, "-m", "kde_core", view, "-", *arguments]
    subprocess.run(words, input=text.encode(), check=True, capture_output=True)


def library_calls(x):
    curve = kc.density(x)
    return {
        "Density": lambda: kc.density(x),
        "Slider step": lambda: curve.with_bandwidth(1.1 * curve.selection.value),
        "Band": curve.band,
        "Peaks": curve.peaks,
        "Histogram": lambda: kc.histogram(x),
        "Epanechnikov": lambda: kc.density(x, kernel="epanechnikov"),
        "Sheather-Jones": lambda: kc.density(x, bandwidth="sheather-jones"),
        "Holdout": lambda: kc.density(x, bandwidth="holdout"),
        "Adaptive": lambda: kc.density(x, bandwidth="adaptive"),
        "Blend": lambda: kc.density(x, bandwidth="blend"),
    }


def command_calls(x):
    run = partial(command, lines(x), "density")
    return {
        "Summary": run,
        "JSON": partial(run, "--json"),
        "Band, histogram and peaks": partial(run, "--band", "--histogram", "--peaks"),
        "Adaptive": partial(run, "--method", "adaptive"),
    }


def table(calls_for, random):
    rows = []
    for size in SIZES:
        for name, shape in SHAPES.items():
            calls = calls_for(shape(random, size))
            rows.append(f"| {size:,} | {name} | {' | '.join(map(timed, calls.values()))} |")
    return "\n".join([f"| Values | Shape | {' | '.join(calls)} |", "|--:|---|" + "--:|" * len(calls), *rows])


def run():
    random = np.random.default_rng(17)
    yield "The library:"
    yield table(library_calls, random)
    yield "The command line, with start-up and reading:"
    yield table(command_calls, random)

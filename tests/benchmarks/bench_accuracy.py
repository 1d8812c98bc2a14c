"""Mean integrated squared error against known densities, as a ratio to ssvkernel's on the same samples.

Every method is called with its defaults, and none is told any bounds. Running this module itself also
redraws docs/blend-accuracy.svg.
"""

import sys
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import ssdensity
from KDEpy import FFTKDE
from scipy.stats import gaussian_kde

import kde_core as kc
from tests.benchmarks.harness import Row, print_results
from tests.shapes import HELD_OUT, MARRON_WAND, TUNING

TITLE = "Accuracy beside ssdensity.ssvkernel"
SUITES = {"Marron-Wand": MARRON_WAND, "non-Gaussian, held out": HELD_OUT, "non-Gaussian, tuned on": TUNING}
SAMPLES = {100: 6, 1000: 12, 10_000: 3}
SEED = 2010


def ours(method):
    def estimate(values):
        curve = kc.density(values, bandwidth=method, bounds=None)
        return curve.x, curve.y

    return estimate


def scipy_default(values):
    kde = gaussian_kde(values)
    margin = 4 * kde.factor * values.std()
    x = np.linspace(values.min() - margin, values.max() + margin, 512)
    return x, kde(x)


METHODS = {
    "blend": ours("blend"),
    "adaptive": ours("adaptive"),
    "fixed": ours("shimazaki"),
    "sskernel": lambda values: ssdensity.sskernel(values)[1::-1],
    "KDEpy ISJ": lambda values: FFTKDE(bw="ISJ").fit(values).evaluate(),
    "SciPy": scipy_default,
    "ssvkernel": lambda values: ssdensity.ssvkernel(values)[1::-1],
}


def error(shape, method, values):
    try:
        return shape.error(*METHODS[method](values))
    except ValueError:
        if method != "KDEpy ISJ":  # Its root search fails on some small samples; these are left out for it alone.
            raise
        return np.nan


@cache
def ratios(suite, size):
    """For each method, the ratio on each density of the suite."""
    errors = []
    for name, shape in SUITES[suite].items():
        seeds = [[SEED, zlib.crc32(name.encode()), size, index] for index in range(SAMPLES[size])]
        samples = [shape.sample(size, seed) for seed in seeds]
        errors.append([np.nanmean([error(shape, method, values) for values in samples]) for method in METHODS])
    table = np.array(errors)
    return dict(zip(METHODS, (table / table[:, -1:]).T, strict=True))


def mean_ratio(method, suite, size):
    return float(np.exp(np.log(ratios(suite, size)[method]).mean()))


def run():
    main, held_out, tuned = SUITES
    shown = list(METHODS)[:-1]
    yield f"| Suite | Values | {' | '.join(shown)} | Worst for blend |\n|---|--:|{'--:|' * len(shown)}---|"
    for suite, size in [(suite, size) for suite in (main, held_out) for size in SAMPLES] + [(tuned, 1000)]:
        blend = ratios(suite, size)["blend"]
        cells = " | ".join(f"{mean_ratio(method, suite, size):.2f}" for method in shown)
        yield f"| {suite} | {size:,} | {cells} | {blend.max():.2f}, {list(SUITES[suite])[blend.argmax()]} |"

    for suite, target in ((main, 0.65), (held_out, 0.85)):
        for size in SAMPLES:
            limit = target if size == 1000 else 1
            yield Row(f"blend, {suite}, {size:,} values", ratio=mean_ratio("blend", suite, size), at_most=limit)
    worst = max(ratios(suite, 1000)["blend"].max() for suite in SUITES)
    yield Row("blend, worst single density, 1,000 values", ratio=worst, at_most=1.25)
    yield Row(f"adaptive, {main}, 1,000 values", ratio=mean_ratio("adaptive", main, 1000), at_most=1)


def draw(path):
    """One dot for each density and each of our methods, at 1000 values."""
    import matplotlib as mpl
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 4.2), layout="constrained")
    styles = {"fixed": ("#999999", "|"), "adaptive": ("#E69F00", "x"), "blend": ("#0072B2", "o")}
    for axes, (suite, shapes) in zip(figure.subplots(1, 3, sharex=True), SUITES.items(), strict=True):
        results = ratios(suite, 1000)
        order = np.argsort(-results["blend"])
        axes.axvline(1, color="black", linewidth=0.8)
        for method, (colour, marker) in styles.items():
            axes.plot(results[method][order], np.array(list(shapes))[order], marker, color=colour, label=method)
        axes.set_title(suite[0].upper() + suite[1:], size="medium")
        axes.set_xscale("log")
        axes.set_xticks([0.1, 0.25, 0.5, 1, 2], ["0.1", "0.25", "0.5", "1", "2"])
        axes.minorticks_off()
        axes.grid(axis="y", color="#eeeeee")
    figure.supxlabel("Mean integrated squared error over that of ssvkernel, 1000 values (lower is better)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "accuracy"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    print_results(sys.modules[__name__])
    draw(Path(__file__).resolve().parents[2] / "docs" / "blend-accuracy.svg")

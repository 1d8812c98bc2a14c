"""Mean integrated squared error against known densities and rates, as ratios on the same samples.

Every method is called with its defaults, and none is told any bounds. "pieces" is the blend without its network, as
release 0.2.0 had it. Running this module itself also redraws docs/blend-accuracy.svg.
"""

import sys
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import ssdensity
from scipy.signal import find_peaks
from scipy.stats import gaussian_kde, iqr

import kde_core as kc
from tests.benchmarks.harness import Row, print_results
from tests.conftest import SHARED_DATA
from tests.shapes import HELD_OUT, MARRON_WAND, TUNING, Shape
from tests.training.fit_pieces import in_pieces

TITLE = "Accuracy beside the defaults of other tools"
ROOT = Path(__file__).resolve().parents[2]
REAL_SHAPES = SHARED_DATA / "real_shapes.npz"
SUITES = {"Marron-Wand": MARRON_WAND, "held out": HELD_OUT, "tuning": TUNING}
SAMPLES = {25: 40, 100: 30, 1000: 12, 10_000: 3}
OVER_PIECES = {25: 0.85, 100: 0.9, 1000: 1, 10_000: 1}
RATES = {name: shape for name, shape in (TUNING | HELD_OUT).items() if name.endswith(("rate", "response", "rebound"))}
EVENTS, BURST, RATE_SAMPLES = 20, 3, 20  # In a trial; in a burst on average; of each rate.
SEED = 2010


def real_shapes():
    """Smoothed columns of public data sets. They do not ship with the project."""
    with np.load(REAL_SHAPES) as stored:
        tables = {name: stored[name].astype(float) for name in stored.files}
    at = np.linspace(0, 1, 1024)
    return {name: Shape(lambda t, heights=heights: np.interp(t, at, heights), 0, 1) for name, heights in tables.items()}


if REAL_SHAPES.exists():
    SUITES["real"] = real_shapes()


def ours(method):
    def estimate(values):
        curve = kc.density(values, bandwidth=method, bounds=None)
        return curve.x, curve.y

    return estimate


def pieces(values):
    estimate = in_pieces(kc.density(values, bandwidth="shimazaki", bounds=None))
    return estimate.x, estimate.y


def gauss_sum(values, width):
    x = np.linspace(values.min() - 4 * width, values.max() + 4 * width, 1024)
    return x, gaussian_kde(values, width / values.std(ddof=1))(x)


METHODS = {
    "blend": ours("blend"),
    "pieces": pieces,
    "adaptive": ours("adaptive"),
    "fixed": ours("shimazaki"),
    "ssvkernel": lambda values: ssdensity.ssvkernel(values)[1::-1],
    "Sheather-Jones": ours("sheather-jones"),
    "seaborn": lambda values: gauss_sum(values, values.std(ddof=1) * values.size**-0.2),
    "ggplot2": lambda values: gauss_sum(values, 0.9 * min(values.std(ddof=1), iqr(values) / 1.34) * values.size**-0.2),
}


def faults(shape, x, y):
    """Whether a curve has a false bump, a lone spike or a cliff, in the truth's central 99%.

    A bump is a peak of a twentieth of the curve's height, and false if the truth has fewer peaks. A spike stands at
    twice the truth's greatest height. A cliff falls by a quarter of the height within a 200th of that range, where
    the truth does not fall half as far within a twentieth.
    """
    low, high = np.quantile(shape.sample(4000, 0), [0.005, 0.995])
    at = np.linspace(low - (high - low) / 10, high + (high - low) / 10, 1201)
    curve, truth = np.interp(at, x, y, left=0, right=0), shape.pdf(at)
    bumps = find_peaks(np.pad(curve, 1), prominence=curve.max() / 20)[0].size
    peaks = find_peaks(np.pad(truth, 1), prominence=truth.max() / 100)[0].size
    falls = np.abs(curve[5:] - curve[:-5])
    true_falls = np.ptp(np.lib.stride_tricks.sliding_window_view(np.pad(truth, 25, "edge"), 56), axis=1)
    return bumps > peaks, curve.max() > 2 * truth.max(), ((falls > curve.max() / 4) & (true_falls < falls / 2)).any()


@cache
def scores(suite, size, method):
    """For each density of the suite the mean error; and over all curves the shares with each fault, and with any."""
    errors, found, count = [], [], SAMPLES[size] if suite != "real" else max(SAMPLES[size] // 4, 1)
    for name, shape in SUITES[suite].items():
        seeds = [[SEED, zlib.crc32(name.encode()), size, index] for index in range(count)]
        curves = [METHODS[method](shape.sample(size, seed)) for seed in seeds]
        errors.append(np.mean([shape.error(*curve) for curve in curves]))
        found += [faults(shape, *curve) for curve in curves]
    return np.array(errors), np.append(np.mean(found, axis=0), np.any(found, axis=1).mean())


def ratios(method, peer, suite, size):
    return scores(suite, size, method)[0] / scores(suite, size, peer)[0]


def mean_ratio(method, peer, suite, size):
    return float(np.exp(np.log(ratios(method, peer, suite, size)).mean()))


def spike_trains(shape, count, burst, rng):
    """Trials of bursts of a geometric size, each spread over about a 200th of the window; Poisson if ``burst`` is 1."""
    (low, high), trials = shape.support, []
    for bursts in rng.poisson(EVENTS / burst, count):
        times = shape.sample(bursts, rng).repeat(rng.geometric(1 / burst, bursts))
        times += (burst > 1) * rng.normal(0, (high - low) / 400, times.size)
        trials.append(high - np.abs(high - low - np.abs(times - low)))
    return trials


def rate_ratios(count, burst):
    """The blend's error over that of the pieces, and over that of the default curve."""
    rng, errors = np.random.default_rng([SEED, count, burst]), np.zeros((len(RATES), 3))
    for row, shape in zip(errors, RATES.values(), strict=True):
        for _ in range(RATE_SAMPLES):
            default = kc.rate(spike_trains(shape, count, burst, rng), window=shape.support)
            blend, pieced = default.with_bandwidth("blend"), in_pieces(default.with_bandwidth("shimazaki"))
            curves = (blend.x, blend.y), (pieced.x, pieced.y * default.fit.scale), (default.x, default.y)
            row += [shape.error(x, y / EVENTS) for x, y in curves]
    return np.exp(np.log(errors[:, :1] / errors[:, 1:]).mean(axis=0))


def targets():
    for size, most in OVER_PIECES.items():
        for suite, shapes in SUITES.items():
            each = ratios("blend", "pieces", suite, size)
            note = f"at worst {each.max():.2f}, {list(shapes)[each.argmax()]}"
            ratio = mean_ratio("blend", "pieces", suite, size)
            yield Row(f"blend over pieces, {suite}, {size:,} values", ratio=ratio, at_most=most, note=note)
    for burst, kind in ((1, "Poisson"), (BURST, "bursty")):
        for count, most in ((10, 0.85), (40, 0.95)):
            ratio, over_default = rate_ratios(count, burst)
            note = f"{over_default:.2f} of the default's"
            yield Row(f"blend over pieces, {count} {kind} trials", ratio=ratio, at_most=most, note=note)
    for size in (25, 100, 1000):
        for suite in SUITES:
            *each, share = 100 * scores(suite, size, "blend")[1]
            note = "bumps {:.1f}%, spikes {:.1f}%, cliffs {:.1f}%".format(*each)
            note += "".join(f"; {peer} {100 * scores(suite, size, peer)[1][-1]:.0f}%" for peer in ("pieces", "fixed"))
            yield Row(f"blend with a fault, {suite}, {size:,} values", share, at_most=4, unit="%", note=note)


def run():
    *shown, peer = METHODS
    yield f"Error over that of {peer}'s default, as a geometric mean over each suite."
    lines = [f"| Suite | Values | {' | '.join(shown)} |", f"|---|--:|{'--:|' * len(shown)}"]
    for suite in SUITES:
        for size in SAMPLES:
            cells = " | ".join(f"{mean_ratio(method, peer, suite, size):.2f}" for method in shown)
            lines.append(f"| {suite} | {size:,} | {cells} |")
    yield "\n".join(lines)
    yield from targets()
    for suite, target in (("Marron-Wand", 0.65), ("held out", 0.85)):
        for size in (100, 1000, 10_000):
            ratio, limit = mean_ratio("blend", "ssvkernel", suite, size), target if size == 1000 else 1
            yield Row(f"blend over ssvkernel, {suite}, {size:,} values", ratio=ratio, at_most=limit)
    worst = max(ratios("blend", "ssvkernel", suite, 1000).max() for suite in SUITES if suite != "real")
    yield Row("blend over ssvkernel, worst single density, 1,000 values", ratio=worst, at_most=1.25)
    ratio = mean_ratio("adaptive", "ssvkernel", "Marron-Wand", 1000)
    yield Row("adaptive over ssvkernel, Marron-Wand, 1,000 values", ratio=ratio, at_most=1)


def draw(path):
    """For each suite, a line for each method across the sizes."""
    import matplotlib as mpl
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3 * len(SUITES), 3.6), layout="constrained")
    colours = {"blend": "#0072B2", "adaptive": "#E69F00", "fixed": "#009E73", "ssvkernel": "#CC79A7"}
    colours |= {"Sheather-Jones": "#999999", "seaborn": "#D55E00"}
    for axes, suite in zip(figure.subplots(1, len(SUITES), sharey=True), SUITES, strict=True):
        axes.axhline(1, color="black", linewidth=0.8)
        for method, colour in colours.items():
            means = [mean_ratio(method, "ggplot2", suite, size) for size in SAMPLES]
            axes.loglog(list(SAMPLES), means, "o-", color=colour, label=method, markersize=3)
        axes.set_title(suite[0].upper() + suite[1:], size="medium")
        axes.set_xticks(list(SAMPLES), [f"{size:,}" for size in SAMPLES])
        axes.set_yticks([0.1, 0.25, 0.5, 1, 2], ["0.1", "0.25", "0.5", "1", "2"])
        axes.minorticks_off()
    figure.supxlabel("Values", size="medium")
    figure.supylabel("Error over that of ggplot2's default", size="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(colours), frameon=False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "accuracy"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    print_results(sys.modules[__name__])
    draw(ROOT / "docs" / "blend-accuracy.svg")

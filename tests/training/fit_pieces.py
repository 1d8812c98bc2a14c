"""Fits the constants of the blend's pieces: `python -m tests.training.fit_pieces [NAME ...]`.

The aim is the mean, over densities and sizes, of the log of the mean integrated squared error. It is lowered one
constant at a time on one set of samples, and reported on a second as well: a gain that the second lacks is noise.
The held-out shapes take no part. The result is printed, for kde_core/estimators/blend/piecewise/constants.py.
"""

import argparse
import zlib
from contextlib import contextmanager
from functools import partial

import numpy as np

import kde_core as kc
from kde_core.estimators.blend.piecewise import constants
from kde_core.estimators.blend.piecewise.average import fit_pieces
from tests.shapes import MARRON_WAND, TUNING, Shape, bell

NAMES = [name for name in vars(constants) if name.isupper()]
SIZES = (100, 1000, 10_000)
SHAPES = (
    MARRON_WAND
    | TUNING
    | {
        "bursts": Shape(
            lambda t: sum(bell(t, centre, 0.02) for centre in 20 * np.random.default_rng(0).random(40)), -1, 21
        ),
        "cauchy": Shape(lambda t: 1 / (1 + t**2), -150, 150),
        "unlike clusters": Shape(lambda t: 0.4 * bell(t, 0, 1) + 0.6 * bell(t, 300, 40), -10, 550),
    }
)


def in_pieces(curve):
    """The pieces alone at any size, for the data and the pilot of a fixed curve. That is the blend of release 0.2.0."""
    return fit_pieces(curve.dataset.observations.distinct(curve.width / 32), curve.width)[0]


def draw(shapes, sizes, count, seed):
    """Each shape with `count` of its samples, for each size."""
    return [
        (shape, [shape.sample(size, [seed, zlib.crc32(name.encode()), size, index]) for index in range(count)])
        for name, shape in shapes.items()
        for size in sizes
    ]


@contextmanager
def using(values):
    before = {name: getattr(constants, name) for name in values}
    vars(constants).update(values)
    try:
        yield
    finally:
        vars(constants).update(before)


def log_error(cases, values):
    with using(values):
        fixed = partial(kc.density, bandwidth="shimazaki", bounds=None)
        curves = [(shape, [in_pieces(fixed(x)) for x in samples]) for shape, samples in cases]
    return float(np.mean([np.log(np.mean([shape.error(c.x, c.y) for c in made])) for shape, made in curves]))


def fit(cases, start, rounds, ratio=1.3):
    """Each constant is multiplied or divided by `ratio` while that pays; each round takes the root of the ratio."""
    best, least = dict(start), log_error(cases, start)
    for _ in range(rounds):
        for name in start:
            for factor in (ratio, 1 / ratio):
                while (error := log_error(cases, tried := best | {name: best[name] * factor})) < least - 1e-4:
                    best, least = tried, error
        ratio **= 0.5
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; by default all")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--samples", type=int, default=4, help="of each density at each size")
    options = parser.parse_args()
    start = {name: getattr(constants, name) for name in options.names or NAMES}
    fitted_on, fresh = (draw(SHAPES, SIZES, options.samples, seed) for seed in (1, 2))
    best = fit(fitted_on, start, options.rounds)
    for name, value in best.items():
        print(f"{name} = {value:.3g}  # now {start[name]:g}")
    for label, cases in (("the samples fitted on", fitted_on), ("fresh samples", fresh)):
        print(f"Error over the present one, on {label}: {np.exp(log_error(cases, best) - log_error(cases, start)):.3f}")


if __name__ == "__main__":
    main()

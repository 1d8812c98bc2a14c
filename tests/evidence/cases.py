"""Groups that do and do not differ, for the tests and the benchmark of comparisons. Needs only NumPy.

The test's weights were set on normal samples against a shift, a scale, a bump, a split, a gamma, a t and a uniform.
``DIFFERENT`` is for reporting only: set nothing by its results.
"""

from statistics import NormalDist

import numpy as np

import kde_core as kc


def trials(r, count, rate, *, burst=1, gains=1.0, peak=0.0):
    """Events in (0, 1), singly or in bursts of that mean size; ``peak`` adds as many more around 0.3."""
    rows = []
    for gain in np.broadcast_to(gains, count):
        times = np.r_[r.random(r.poisson(gain * rate / burst)), r.normal(0.3, 0.03, r.poisson(gain * peak / burst))]
        times = times.repeat(r.geometric(1 / burst, times.size))
        rows.append(times + r.normal(0, 0.004 * (burst > 1), times.size))
    return rows


def as_densities(*samples, counts=None, **options):
    counts = counts and dict(zip("abcdefgh", counts, strict=False))
    return kc.densities(dict(zip("abcdefgh", samples, strict=False)), counts=counts, **options)


def as_rates(*conditions, bandwidth=0.05, **options):
    return kc.rates(dict(zip("abcdefgh", conditions, strict=False)), window=(0, 1), bandwidth=bandwidth, **options)


def alike(draw, *sizes):
    return lambda r: as_densities(*(draw(r, size) for size in sizes), bandwidth=0.4, bounds=None)


def repeated(r, size):
    return r.normal(size=size).repeat(r.integers(1, 8, size))


def tables(r):
    values, counts = zip(
        *(np.unique(r.normal(size=size).round(1), return_counts=True) for size in (400, 5000)), strict=True
    )
    return as_densities(*values, counts=counts, bandwidth=0.4)


def drifting(r, order):
    rows = trials(r, 60, 10, gains=np.exp(r.normal(0, 0.12, 60).cumsum()), peak=3)
    return as_rates([rows[i] for i in order[::2]], [rows[i] for i in order[1::2]])


ALIKE = {
    "Normal, 100 and 100": alike(lambda r, n: r.normal(size=n), 100, 100),
    "Lognormal, 10 and 500": alike(lambda r, n: r.lognormal(size=n), 10, 500),
    "Normal, 6 and 8": alike(lambda r, n: r.normal(size=n), 6, 8),
    "Four groups of 15 to 120": alike(lambda r, n: r.normal(size=n), 15, 30, 60, 120),
    "Rounded to half an sd": alike(lambda r, n: (2 * r.normal(size=n)).round() / 2, 80, 300),
    "1 to 7 rows for each value": alike(repeated, 60, 150),
    "1 to 7 rows, rounded to 0.01": alike(lambda r, n: repeated(r, n).round(2), 100, 200),
    "1 to 7 rows, rounded to 0.1": alike(lambda r, n: repeated(r, n).round(1), 200, 200),
    "Every row twice, rounded to 0.1": alike(lambda r, n: r.normal(size=n).round(1).repeat(2), 150, 150),
    "40% zeros": alike(lambda r, n: r.exponential(size=n) * (r.random(n) < 0.6), 60, 200),
    "Frequency tables": tables,
    "Ratings from 1 to 5": lambda r: as_densities(*(1 + r.binomial(4, 0.7, size) for size in (40, 150))),
    "Poisson trials, 20 and 30": lambda r: as_rates(trials(r, 20, 10, peak=3), trials(r, 30, 10, peak=3)),
    "Bursty trials, 10 and 60": lambda r: as_rates(trials(r, 10, 8, burst=4), trials(r, 60, 8, burst=4)),
    "Drifting trials, in random order": lambda r: drifting(r, r.permutation(60)),
    "Drifting trials, alternating": lambda r: drifting(r, np.arange(60)),
}


def mixed(r, share, usual, other):
    return np.where(r.random(usual.size) < share, other, usual)


DIFFERENT = {
    "Normal shift, 30 and 50": lambda r: (r.normal(size=30), r.normal(0.65, 1, 50)),
    "Logistic shift": lambda r: (r.logistic(size=200), r.logistic(0.45, 1, 200)),
    "Laplace scale": lambda r: (r.laplace(size=120), r.laplace(0, 1.45, 120)),
    "Weibull shape": lambda r: (r.weibull(1.5, 100), r.weibull(2.1, 100)),
    "Bump in a gamma": lambda r: (r.gamma(3, size=200), mixed(r, 0.13, r.gamma(3, size=200), r.normal(4, 0.2, 200))),
    "Uneven split": lambda r: (r.normal(size=90), mixed(r, 0.35, r.normal(-0.6, 0.55, 90), r.normal(1.12, 0.55, 90))),
    "Gumbel skew": lambda r: (r.normal(0.577, 1.283, 220), r.gumbel(size=220)),
    "Contaminated tails": lambda r: (r.normal(size=250), mixed(r, 0.12, r.normal(size=250), r.normal(0, 3, 250))),
    "Laplace against normal": lambda r: (r.normal(size=250), r.laplace(0, 0.707, 250)),
    "Beta, flat against peaked": lambda r: (r.random(60), r.beta(2, 2, 140)),
    "One of two peaks moves": lambda r: tuple(
        mixed(r, 0.4, r.normal(size=120), r.normal(at, 0.5, 120)) for at in (5, 5.35)
    ),
    "Ripple": lambda r: (r.random(300), (u := r.random(300)) + 0.45 * np.sin(8 * np.pi * u) / (8 * np.pi)),
}


def _normal_overlap(shift):
    return 2 * NormalDist().cdf(-shift / 2)


OVERLAPPING = {
    **{
        f"Normals {shift} sd apart, {size} each": (
            lambda r, shift=shift, size=size: as_densities(r.normal(size=size), r.normal(shift, 1, size)),
            _normal_overlap(shift),
        )
        for shift, size in ((0, 100), (0.2, 300), (1, 25), (1, 2000), (4, 60))
    },
    "Shifted uniforms": (lambda r: as_densities(r.random(300), r.random(500) + 0.3), 0.7),
    "Exponentials of mean 1 and 2": (lambda r: as_densities(r.exponential(1, 200), r.exponential(2, 80)), 0.75),
    "20% and 50% zeros": (
        lambda r: as_densities(*(r.gamma(3, size=200) * (r.random(200) > zeros) for zeros in (0.2, 0.5))),
        0.7,
    ),
    "Yes in 30% and 45%": (lambda r: as_densities(r.random(100) < 0.3, r.random(100) < 0.45), 0.85),
    "Bursty rates of one shape": (lambda r: as_rates(trials(r, 30, 10, burst=3), trials(r, 20, 25, burst=3)), 1.0),
}

"""Studies with a design, and values with ties or rounding, for the tests and the benchmark. Needs only NumPy.

Each function draws two groups from a generator, and gives the keywords that ``kc.densities`` needs beside them.
"""

import numpy as np

import kde_core as kc

NOISES = {
    "normal": lambda r, size: r.normal(size=size),
    "skewed": lambda r, size: r.gamma(2, 0.707, size) - 1.414,
    "heavy": lambda r, size: 0.707 * r.standard_t(4, size),
}


def compared(study, **options):
    """The tests use no curve, so a typed width spares the search for one."""
    groups, keywords = study
    return kc.densities(groups, **{"bandwidth": 1, "bounds": None} | keywords | options).compare()


def subjects_study(r, first, second, cells, *, shift=0.0, spread=1.0, between=0.5, noise="normal"):
    """``first`` and ``second`` list each group's subjects; ``cells`` is a number, or the range of an uneven one."""
    levels = between * r.normal(size=max([*first, *second]) + 1)
    groups, subjects = {}, {}
    for name, members, moved, scale in (("a", first, shift, spread), ("b", second, 0, 1)):
        sizes = r.integers(*cells, len(members)) if isinstance(cells, tuple) else cells
        subjects[name] = labels = np.repeat(members, sizes)
        # A subject that is measured twice is not quite the same on both occasions.
        occasion = 0.4 * between * r.normal(size=levels.size)
        groups[name] = (levels + occasion)[labels] + scale * NOISES[noise](r, labels.size) + moved
    return groups, {"subjects": subjects}


def nested(r, first, second, cells, **effects):
    return subjects_study(r, range(first), range(first, first + second), cells, **effects)


def paired(r, count, cells, missing=0, **effects):
    """With ``missing``, so many more subjects are in only one group or the other."""
    return subjects_study(r, range(count + missing), range(missing, count + 2 * missing), cells, **effects)


def subject_means(study):
    """For each group, its subjects' means by label."""
    groups, keywords = study
    labelled = ((groups[name], keywords["subjects"][name]) for name in groups)
    return [{label: values[labels == label].mean() for label in np.unique(labels)} for values, labels in labelled]


def chain(r, size, coefficient):
    """A stationary autoregression of unit variance."""
    values = r.normal(size=size) * np.r_[1, np.full(size - 1, np.sqrt(1 - coefficient**2))]
    for step in range(1, size):
        values[step] += coefficient * values[step - 1]
    return values


def metropolis(r, size, stride):
    """A random-walk sampler of a normal density, which repeats its value whenever it refuses a step."""
    values, steps, limits = [r.normal()], stride * r.normal(size=size - 1), r.exponential(size=size - 1)
    for step, limit in zip(steps.tolist(), limits.tolist(), strict=True):
        tried = values[-1] + step
        values.append(tried if (tried**2 - values[-1] ** 2) / 2 < limit else values[-1])
    return np.array(values)


def two(draw, **keywords):
    return lambda r: ({"a": draw(r), "b": draw(r)}, keywords)


def ratios(r, size, success):
    tries = r.integers(4, 13, size)
    return r.binomial(tries, success) / tries


def prices(values):
    return 5 * np.ceil(values / 5) - 0.01


def heaped(r, ages, on_tens=0.25, on_fives=0.3):
    step = r.choice([10, 5, 1], ages.size, p=[on_tens, on_fives, 1 - on_tens - on_fives])
    return step * np.rint(ages / step)


def weighted(r, size, shift=0.0):
    """Both groups stand for a normal population. The first was drawn too high and too wide, and weighted back."""
    drawn = r.normal(0.5, 1.4, size)
    weights = np.exp(((drawn - 0.5) / 1.4) ** 2 / 2 - drawn**2 / 2)
    return {"a": drawn + shift, "b": r.normal(size=size)}, {"weights": {"a": weights, "b": r.lognormal(0, 0.7, size)}}


def limited(r, size, limits, shift=0.0, subjects=0):
    """Each group is measured down to one of its own limits."""
    groups, keywords = nested(r, subjects, subjects, size) if subjects else two(lambda r: r.normal(size=size))(r)
    groups["a"] = groups["a"] + shift
    own = {name: r.choice(each, groups[name].size) for name, each in zip("ab", limits, strict=True)}
    marks = {name: groups[name] < own[name] for name in groups}
    return {name: np.maximum(groups[name], own[name]) for name in groups}, {**keywords, "censored": marks}


def _rounded(study, step):
    return {name: step * np.rint(values / step) for name, values in study[0].items()}, study[1]


ALIKE_SUBJECTS = {
    "3 and 3 animals of 50 cells": lambda r: nested(r, 3, 3, 50),
    "6 and 6 animals of 50 cells": lambda r: nested(r, 6, 6, 50),
    "3 and 8 animals of 5 to 80 skewed cells": lambda r: nested(r, 3, 8, (5, 80), noise="skewed"),
    "4 and 4 animals that do not vary": lambda r: nested(r, 4, 4, 30, between=0),
    "5 and 5 animals that vary widely": lambda r: nested(r, 5, 5, 20, between=3, noise="heavy"),
    "3 replicates, paired": lambda r: paired(r, 3, 50),
    "3 patients, before and after": lambda r: paired(r, 3, 1, between=3),
    "5 patients, in whole numbers": lambda r: _rounded(paired(r, 5, 1, between=3), 1),
    "12 patients, heavy tails": lambda r: paired(r, 12, 1, between=3, noise="heavy"),
    "8 raters on a coarse scale": lambda r: _rounded(paired(r, 8, 1, between=1), 1.5),
    "4 pairs and 3 singles in each": lambda r: paired(r, 4, 1, missing=3, between=2),
    "10 pairs and 2 singles, uneven": lambda r: paired(r, 10, (1, 9), missing=2, between=1),
    "5 and 5 animals with unlike limits": lambda r: limited(r, 20, ([-1], [-0.5, 0]), subjects=5),
}
ALIKE_SERIES = {
    "Autoregression 0.9, 1,000 steps": two(lambda r: chain(r, 1000, 0.9), serial=True),
    "Autoregression 0.5, 100 steps": two(lambda r: chain(r, 100, 0.5), serial=True),
    "Autoregression 0.98, 3,000 steps": two(lambda r: chain(r, 3000, 0.98), serial=True),
    "A slow swing under noise": two(lambda r: 0.5 * chain(r, 2000, 0.97) + r.normal(size=2000), serial=True),
    "Bursts of volatility": two(lambda r: np.exp(0.6 * chain(r, 2000, 0.95)) * r.normal(size=2000), serial=True),
    "Metropolis, 2,000 steps": two(lambda r: metropolis(r, 2000, 0.7), serial=True),
}
COPIED = {
    "10 animals thrice": two(lambda r: r.normal(25, 3, 10).round(1).repeat(3)),
    "Every row twice, shuffled": two(lambda r: r.permutation(r.normal(50, 8, 60).round().repeat(2))),
    "1 to 7 visits": two(lambda r: r.gamma(9, 5, 40).round().repeat(r.integers(1, 8, 40))),
    "A bootstrap resample": two(lambda r: r.choice(r.lognormal(size=120).round(2), 120)),
}
ROUNDED = {
    "Steps of 1 and of 0.01": lambda r: ({"a": r.normal(0, 2, 400).round(), "b": r.normal(0, 2, 400).round(2)}, {}),
    "Steps of 1 and of 0.1": lambda r: ({"a": r.gamma(4, size=3000).round(), "b": r.gamma(4, size=900).round(1)}, {}),
    "Inches and centimetres": lambda r: (
        {"a": 2.54 * np.rint(r.normal(170, 8, 1000) / 2.54), "b": r.normal(170, 8, 1000).round()},
        {},
    ),
    "Heaped and exact ages": lambda r: (
        {"a": heaped(r, r.normal(45, 14, 800)), "b": r.normal(45, 14, 800).round()},
        {},
    ),
}
OTHERS = {
    "Weighted, 40 each": lambda r: weighted(r, 40),
    "Weighted, 400 each": lambda r: weighted(r, 400),
    "Unlike limits": lambda r: limited(r, 60, ([-1], [-0.5, 0.3])),
}

SHIFTED_SUBJECTS = {
    "3 and 3 animals": lambda r: nested(r, 3, 3, 50, shift=1.4),
    "6 and 6 animals, skewed": lambda r: nested(r, 6, 6, 30, shift=0.75, noise="skewed"),
    "4 and 9 animals of 5 to 60 cells": lambda r: nested(r, 4, 9, (5, 60), shift=0.8),
    "20 and 20 animals": lambda r: nested(r, 20, 20, 10, shift=0.4),
    "3 replicates, paired": lambda r: paired(r, 3, 50, shift=0.8),
    "6 patients": lambda r: paired(r, 6, 1, shift=2, between=2),
    "25 patients, heavy tails": lambda r: paired(r, 25, 1, shift=0.8, between=2, noise="heavy"),
}
SPREAD_SUBJECTS = {
    "3 and 3 animals, twice as wide": lambda r: nested(r, 3, 3, 50, spread=2),
    "8 and 8 animals, 1.5 times as wide": lambda r: nested(r, 8, 8, 30, spread=1.5),
    "6 paired, 1.5 times as wide": lambda r: paired(r, 6, 40, spread=1.5),
}
TIED = {
    "Ratios": lambda r: (ratios(r, 200, 0.5), ratios(r, 200, 0.55)),
    "Prices": lambda r: (prices(r.lognormal(3.5, 0.6, 150)), prices(r.lognormal(3.7, 0.6, 150))),
    "Half marks": lambda r: tuple(np.rint(2 * r.normal(mean, 1.5, 80)) / 2 for mean in (6, 6.7)),
    "Whole numbers": lambda r: tuple(r.normal(mean, 8, 15).round() for mean in (50, 58)),
}


def untied(r, values):
    """The same values, with their ties broken by noise that is too slight to change any other order."""
    return values + 1e-6 * r.random(values.size)


SHIFTS = {
    "Normal, 6 and 6": lambda r: ({"a": r.normal(1, 1, 6), "b": r.normal(size=6)}, {}),
    "Normal, 7 wide and 50 narrow": lambda r: ({"a": r.normal(1, 3, 7), "b": r.normal(size=50)}, {}),
    "Normal, 15 wide and 100 narrow": lambda r: ({"a": r.normal(1, 3, 15), "b": r.normal(size=100)}, {}),
    "Lognormal, 40 and 60": lambda r: ({"a": 1 + r.lognormal(size=40), "b": r.lognormal(size=60)}, {}),
    "Cauchy, 5,000 each": lambda r: ({"a": 1 + r.standard_cauchy(5000), "b": r.standard_cauchy(5000)}, {}),
    "Rounded to 0.7": lambda r: _rounded(({"a": r.normal(1, 2, 150), "b": r.normal(0, 2, 150)}, {}), 0.7),
    "Rounded to 0.3, 30 each": lambda r: _rounded(({"a": r.normal(1, 2, 30), "b": r.normal(0, 2, 30)}, {}), 0.3),
    "A third below limits": lambda r: limited(r, 50, ([0, 0.5], [-0.5, 0]), shift=1),
    "Weighted": lambda r: weighted(r, 100, shift=1),
    "3 and 3 animals": lambda r: nested(r, 3, 3, 50, shift=1),
    "4 and 9 animals, unlike spread": lambda r: nested(r, 4, 9, (5, 60), shift=1, spread=3),
    "12 patients": lambda r: paired(r, 12, 1, shift=1, between=3),
    "6 pairs and 4 singles in each": lambda r: paired(r, 6, 1, missing=4, shift=1, between=2),
    "Series": lambda r: ({"a": 1 + chain(r, 1000, 0.8), "b": chain(r, 600, 0.6)}, {"serial": True}),
}
"""In each, the first group lies 1 above the second."""


def stepped_trials(r, count, before, after, window=(-0.5, 1), change=0.1):
    """Poisson trials whose rate steps from one level to another."""
    parts = ((window[0], change, before), (change, window[1], after))
    return [np.concatenate([r.uniform(a, b, r.poisson(rate * (b - a))) for a, b, rate in parts]) for _ in range(count)]

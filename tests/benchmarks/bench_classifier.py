"""The default classifier beside the textbook recipe: errors on held-out rows, and time."""

from functools import partial

import numpy as np
from scipy.stats import gaussian_kde
from sklearn import datasets
from sklearn.model_selection import train_test_split

import kde_core as kc
from tests.benchmarks.harness import Row, best_times, peak_memory, race

TITLE = "Classifier beside one scipy.stats.gaussian_kde per class (errors in percent)"


def textbook(train, known, test):
    return np.argmax([gaussian_kde(train[known == name].T).logpdf(test.T) for name in np.unique(known)], axis=0)


def default(train, known, test, **options):
    return kc.classifier(train, known, **options).predict(test)


def errors(method, points, labels, splits):
    """The number of wrong predictions in stratified 70/30 splits, and their percentage."""
    wrong = []
    for seed in range(1, splits + 1):
        train, test, known, truth = train_test_split(points, labels, test_size=0.3, random_state=seed, stratify=labels)
        wrong.extend(method(train, known, test) != truth)
    return np.array([np.sum(wrong), 100 * np.mean(wrong)])


def others():
    diabetes, progress = datasets.load_diabetes(return_X_y=True)
    skewed, classes = datasets.make_classification(500, 8, n_informative=4, n_redundant=0, random_state=11)
    return {
        "diabetes, above the median": (diabetes, progress > np.median(progress)),
        "two rings": datasets.make_circles(400, noise=0.15, factor=0.5, random_state=11),
        "nested shells": datasets.make_gaussian_quantiles(n_samples=600, n_features=4, random_state=11),
        "20 features, 6 informative": datasets.make_classification(
            800, n_informative=6, n_redundant=0, random_state=11
        ),
        "skewed features": (np.exp(skewed), classes),
    }


def certainty(method, tails):
    """Over 10 fits to 200 rows, the percentage of new rows that get a wrong class with a probability above 0.99."""
    labels, wrong = np.arange(2200) % 2, []
    for rng in map(np.random.default_rng, range(10)):
        points = tails(rng, np.outer(labels, [2.5, 0]))
        found = kc.classifier(points[:200], labels[:200], bandwidth=method).predict_proba(points[200:])
        wrong.extend(found[np.arange(2000), labels[200:]] < 0.01)
    return 100 * np.mean(wrong)


def run():
    totals = np.zeros((2, 2))
    for name in ("iris", "wine", "breast_cancer"):
        data = getattr(datasets, f"load_{name}")(return_X_y=True)
        ours, peer = errors(default, *data, 50), errors(textbook, *data, 50)
        totals += ours, peer
        yield Row(f"{name.replace('_', ' ')}, 50 splits", ours[1], peer[1], ours[1] / peer[1], unit="")
    for case, (ours, peer) in zip(("wrong rows", "error rates"), totals.T, strict=True):
        yield Row(f"The three together, summed {case}", ours, peer, ours / peer, at_most=0.9, unit="")
    digits = errors(default, *datasets.load_digits(return_X_y=True), 5)[1]
    yield Row("digits, 5 splits", digits, at_most=4, unit="", note="SciPy refuses the singular covariance")
    for name, data in others().items():
        ours, peer = errors(default, *data, 10)[1], errors(textbook, *data, 10)[1]
        yield Row(f"{name}, 10 splits", ours, peer, ours / peer, unit="")
    for name, tails in {
        "t with 2 degrees of freedom": lambda rng, shift: rng.standard_t(2, shift.shape) + shift,
        "lognormal": lambda rng, shift: rng.lognormal(shift),
    }.items():
        ours, peer = certainty("tuned", tails), certainty("scott", tails)
        yield Row(f"Wrong yet over 99% sure, {name}", ours, peer, ours / peer, unit="")

    labels = np.arange(100_000) % 3
    points = np.random.default_rng(0).normal(size=(100_000, 6)) + np.eye(3, 6)[labels]
    job = points[1000:], labels[1000:], points[:1000]
    yield race(
        "Tune on 99,000 rows, predict 1,000", ours=partial(default, *job), peer=partial(textbook, *job), target=2
    )
    used = peak_memory(partial(default, *job))
    yield Row("The same: memory over input", used, points.nbytes, used / points.nbytes, at_most=10, unit="B")
    for count in (150, 10_000):
        (seconds,) = best_times(partial(kc.classifier, points[:count], labels[:count]), budget=0.5)
        yield Row(f"Tune on {count:,} rows", seconds)

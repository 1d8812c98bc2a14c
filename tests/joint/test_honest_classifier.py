"""The classifier's accuracy and probabilities hold on new rows, and its view finds the class in any language."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.views.reporter import Reporter
from tests.joint.oracle import R, kinds

NOISE = {
    "normal": lambda rng, shift: rng.normal(size=shift.shape) + shift,
    "t2": lambda rng, shift: rng.standard_t(2, shift.shape) + shift,
    "cauchy": lambda rng, shift: rng.standard_cauchy(shift.shape) + shift,
    "lognormal": lambda rng, shift: np.exp(rng.normal(size=shift.shape) + shift),
    "exponential": lambda rng, shift: rng.exponential(1 + 2 * shift),
}
RECORDS = {
    "unrounded": lambda rng: rng.normal(size=(150, 2)),
    "rounded": lambda rng: rng.normal(size=(150, 2)).round(1),
    "one feature": lambda rng: rng.normal(size=(150, 1)),
    "yes or no": lambda rng: rng.integers(0, 2, (150, 12)),
}


def drawn(name, seed, count):
    labels = np.arange(count) % 2
    return NOISE[name](R(seed), np.outer(labels, [2.5, 0])), labels


def assert_calibrated(probabilities, truth):
    stated, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    assert right[stated > 0.99].sum() >= 0.96 * (stated > 0.99).sum()
    assert np.abs(np.bincount((5 * stated).astype(int), stated - right)).sum() < 0.06 * len(truth)


@pytest.mark.parametrize("name", RECORDS)
def test_copies_of_rows_with_random_labels_teach_nothing(name):
    copies = R(1).integers(4, 12, 150)
    outcome = kc.held_out(np.repeat(RECORDS[name](R(0)), copies, axis=0), np.repeat(np.arange(150) % 2, copies))
    assert outcome.interval[0] < 0.5 < outcome.interval[1]
    assert outcome.tested == pytest.approx(45, abs=5)


def test_coarse_features_are_no_copies():
    points = R(0).integers(0, 3, (1000, 2))
    outcome = kc.held_out(points, points.sum(axis=1) % 2)
    assert (outcome.accuracy, outcome.tested, kinds(outcome)) == (1, 300, set())


def test_copies_leave_the_probabilities_as_they_are():
    points, labels = drawn("t2", 0, 200)
    once, often = (kc.classifier(np.repeat(points, k, axis=0), np.repeat(labels, k)) for k in (1, 5))
    assert often.predict_proba(points + 0.1) == pytest.approx(once.predict_proba(points + 0.1), abs=0.02)


@pytest.mark.parametrize("name", NOISE)
def test_probabilities_mean_what_they_say(name):
    new, truth = drawn(name, 99, 1000)
    found = [kc.classifier(*drawn(name, seed, 200)).predict_proba(new) for seed in range(6)]
    assert_calibrated(np.vstack(found), np.tile(truth, 6))


def test_so_do_those_of_rows_with_a_missing_cell():
    new, truth = drawn("normal", 99, 1000)
    found = [kc.classifier(*drawn("normal", seed, 200)).predict_proba(new * [1, np.nan]) for seed in range(6)]
    assert_calibrated(np.vstack(found), np.tile(truth, 6))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_probabilities_on_real_sets(name):
    points, labels = getattr(pytest.importorskip("sklearn.datasets"), f"load_{name}")(return_X_y=True)
    known = R(0).random(len(labels)) < 0.6
    found = kc.classifier(points[known], labels[known]).predict_proba(points[~known])
    assert_calibrated(found, labels[~known])
    assert np.mean(found.max(axis=1) > 0.9) > 0.7


def test_dropping_or_repeating_a_row_changes_the_probabilities_little():
    for seed in range(4):
        points, labels = drawn("t2", seed, 200)
        before = kc.classifier(points, labels).predict_proba(points + 0.1)
        for rows in (np.arange(1, 200), np.r_[0:200, 0]):
            after = kc.classifier(points[rows], labels[rows]).predict_proba(points + 0.1)
            assert np.abs(after - before).mean() < 0.05


def course(order, names=("no", "yes"), blanks=4):
    rng, passed = R(0), np.arange(60) % 2
    columns = {
        "gender": rng.choice(["f", "m"], 60),
        "hours": [*(rng.normal(5, 1, 59) + 3 * passed[:59]).round(1), ""],
        "tutored": rng.integers(0, 2, 60),
        "dose": rng.choice([1, 5, 10], 60),
        "year": rng.integers(2019, 2023, 60),
        "subject": rng.integers(1, 9, 60),
        "bestanden": [names[code] for code in passed[: 60 - blanks]] + [""] * blanks,
    }
    rows = [order, *zip(*(columns[name] for name in order), strict=True)]
    return kc.read_table(text="\n".join(",".join(map(str, row)) for row in rows))


@pytest.mark.parametrize("names", [("no", "yes"), (0, 1)])
@pytest.mark.parametrize("place", [0, 3, 6])
def test_the_column_with_blanks_is_predicted_for_each_of_them(place, names):
    order = ["gender", "hours", "tutored", "dose", "year", "subject"]
    order.insert(place, "bestanden")
    table = course(order, names)
    made = Reporter().report(table, "classify", {})
    results, scope = made.results(), {"kc": kc, "table": table}
    assert (made.automatic["label"], results["features"]) == ("bestanden", ["hours", "tutored", "dose", "year"])
    assert results["predictions"]["lines"].tolist() == [58, 59, 60, 61]
    exec(made.code(), scope)
    assert scope["prediction"].probabilities == pytest.approx(results["predictions"]["probabilities"])


@pytest.mark.parametrize("order", [("gender", "hours", "bestanden"), ("bestanden", "hours", "gender")])
def test_without_blanks_the_class_is_the_column_that_the_features_tell(order):
    assert Reporter().report(course(order, blanks=0), "classify", {}).automatic["label"] == "bestanden"

"""The classifier: Bayes' rule on plain sums, awkward tables, and its accuracy."""

import pickle

import numpy as np
import pytest

import kde_core as kc
from kde_core.classify import assessment
from tests.joint.oracle import R, log_density


def blobs(count=150, dimensions=3, seed=0, apart=3.0):
    labels = np.arange(count) % 3
    return R(seed).normal(size=(count, dimensions)) + apart * np.eye(3, dimensions)[labels], labels


X, Y = blobs()
NEW, TRUTH = blobs(300, seed=1)


def noted(result, words):
    return any(words in note for note in result.notes)


@pytest.mark.parametrize("bandwidth", ["scott", "silverman", 0.7, [0.5, 1, 2]])
def test_probabilities_follow_bayes_rule(bandwidth):
    model = kc.classifier(X, Y, bandwidth=bandwidth, priors={0: 1, 1: 2, 2: 7})
    logs = [log_density(X[name == Y], model.densities[name].covariance, NEW[:40]) for name in range(3)]
    odds = np.exp(logs).T * [0.1, 0.2, 0.7]
    assert model.predict_proba(NEW[:40]) == pytest.approx(odds / odds.sum(axis=1, keepdims=True))
    assert model.predict(NEW[:40]).tolist() == odds.argmax(axis=1).tolist()


def test_tuned_probabilities_follow_the_documented_formula():
    priors = np.array([0.1, 0.2, 0.7])
    model = kc.classifier(X, Y, priors=priors)
    kernels, fit = [density.covariance for density in model.densities], model.calibration
    tallest = max(-np.linalg.slogdet(2 * np.pi * kernel)[1] / 2 for kernel in kernels)
    depths = tallest - np.array([log_density(X[name == Y], kernels[name], NEW[:40]) for name in range(3)]).T
    odds = priors * np.exp(-fit.limit * depths / (depths + fit.knee))
    nearest, plain = depths.min(axis=1, keepdims=True), priors * np.exp(-depths)
    deeper = np.where(
        nearest > fit.depths[-1], fit.depths[-1] / nearest, np.interp(nearest, fit.depths, range(150, 0, -1))
    )
    even = 0.3 + 0.1 * plain / plain.sum(axis=1, keepdims=True)
    expected = (2 * deeper * odds / odds.sum(axis=1, keepdims=True) + even) / (2 * deeper + 1)
    assert model.predict_proba(NEW[:40]) == pytest.approx(expected)


def test_priors():
    labels = ["b"] * 50 + ["a"] * 100
    assert kc.classifier(X, labels).priors == pytest.approx([2 / 3, 1 / 3])
    assert kc.classifier(X, labels, priors="equal").priors == pytest.approx([0.5, 0.5])
    assert set(kc.classifier(X, labels, priors=[0, 1]).predict(NEW * 1e3)) == {"b"}


@pytest.mark.parametrize("bandwidth", ["tuned", "scott"])
def test_a_far_query_gets_the_nearer_class_and_a_flag(bandwidth):
    model = kc.classifier([[0], [0.1], [0.2], [1], [1.1], [1.2]], [0, 0, 0, 1, 1, 1], bandwidth=bandwidth)
    assert model.predict([[50], [-50], [1.05]]).tolist() == [1, 0, 1]
    assert model.far([[50], [-50], [1.05]]).tolist() == [True, True, False]


@pytest.mark.parametrize("dimensions", [2, 5, 30])
def test_ordinary_rows_are_not_far(dimensions):
    model = kc.classifier(*blobs(300, dimensions))
    fresh = blobs(300, dimensions, seed=1)[0]
    assert model.far(fresh).mean() <= 0.01
    assert model.far(fresh + 15).all()


def test_free_of_units():
    factors = np.array([1e-12, 1, 1e9])
    moved = kc.classifier((X + 100) * factors, Y).predict_proba((NEW + 100) * factors)
    assert moved == pytest.approx(kc.classifier(X, Y).predict_proba(NEW), abs=1e-6)


@pytest.mark.parametrize("bandwidth", ["tuned", "scott"])
@pytest.mark.parametrize(
    ("widen", "words"),
    [
        (lambda x: np.c_[x, np.full(len(x), 0.1)], "constant: column 4"),
        (lambda x: np.c_[x, x[:, 0] - 2 * x[:, 1]], "Collinear"),
    ],
)
def test_useless_columns_get_a_result_and_a_note(widen, words, bandwidth):
    model = kc.classifier(widen(X), Y, bandwidth=bandwidth)
    assert noted(model, words)
    assert model.score(widen(NEW), TRUTH) > 0.9


@pytest.mark.parametrize("bandwidth", ["tuned", "scott"])
def test_tiny_classes_and_a_feature_constant_within_classes(bandwidth):
    points, labels = np.r_[X, [[9, 9, 9], [-9, 0, 0], [-9, 1, 0]]], np.r_[Y, 3, 4, 4]
    model = kc.classifier(points, labels, bandwidth=bandwidth)
    assert model.predict([[9, 8, 9], [-9, 0.5, 0]]).tolist() == [3, 4]
    assert noted(model, "class 3 and 4")
    assert kc.classifier(np.c_[X, Y], Y, bandwidth=bandwidth).score(np.c_[NEW, TRUTH], TRUTH) == 1
    assert kc.classifier([[0, 0], [1, 2]], ["a", "b"], bandwidth=bandwidth).predict([0.9, 1.5]) == ["b"]


def test_outliers_and_duplicates_do_no_harm():
    assert kc.classifier(np.r_[X, [[1e12, 0, -1e9]]], np.r_[Y, 0]).score(NEW, TRUTH) > 0.92
    points, labels = blobs(apart=1.5)
    once, twice = kc.classifier(points, labels), kc.classifier(np.r_[points, points], np.r_[labels, labels])
    assert twice.tuning.width > 0.45 * once.tuning.width


def test_scotts_rule_survives_an_outlier_in_several_features():
    model = kc.classifier(np.r_[X, [[1e12, 1e12, 0]]], np.r_[Y, 0], bandwidth="scott")
    assert noted(model, "class 0 is singular")
    assert model.predict([[0, 0, 3]]) == [2]


def test_fine_structure_is_found():
    points = R(0).uniform(0, 6, (6000, 2))
    squares = np.floor(points).sum(axis=1) % 2
    assert kc.classifier(points[:5000], squares[:5000]).score(points[5000:], squares[5000:]) > 0.92


def test_missing_cells_and_labels():
    labels = [None, "", np.nan, *("abc"[name] for name in Y[3:])]
    points = X.copy()
    points[10, 0] = np.nan
    model = kc.classifier(points, labels, bandwidth=0.8)
    assert (model.counts.sum(), len(model.notes)) == (146, 2)
    two = kc.classifier(np.delete(X, 10, axis=0)[:, 1:], labels[:10] + labels[11:], bandwidth=0.8)
    result = model.classify([[np.nan, 1, 2], [np.nan] * 3, [0, 1, 2]])
    assert result.probabilities[0] == pytest.approx(two.predict_proba([1, 2])[0])
    assert result.probabilities[1] == pytest.approx(model.priors)
    assert result.far.tolist() == [False, True, False]


def test_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(X, columns=list("uvw")).assign(
        kind=pandas.Categorical([None, *np.array(list("abc"))[Y[1:]]])
    )
    model = kc.classifier(frame[list("uvw")], frame.kind, priors=frame.kind.value_counts())
    assert model.classes.tolist() == ["a", "b", "c"]
    assert model.score(frame[["kind", "w", "v", "u"]], frame.kind) > 0.9
    assert kc.classifier(X, pandas.Series([None, *Y[1:]], dtype="Int64")).classes.tolist() == [0, 1, 2]


def test_pickling():
    model = kc.classifier(X, Y)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict_proba(NEW) == pytest.approx(model.predict_proba(NEW))
    assert repr(copy) == "Classifier(classes=[0, 1, 2], n=150, features=3, method='tuned')"
    assert not copy.priors.flags.writeable


def test_held_out_is_stratified_seeded_and_honest():
    points, labels = R(0).normal(size=(400, 8)), np.arange(400) % 4 == 0
    result = kc.held_out(points, labels, priors="equal", bandwidth=0.2)
    assert result.confusion.sum(axis=1).tolist() == [90, 30]
    assert (result.trained, result.tested) == (280, 120)
    assert result.accuracy < 0.8  # The labels are noise, which so narrow a kernel would recall perfectly.
    assert result.interval[0] < result.accuracy < result.interval[1]
    again, other = (kc.held_out(points, labels, priors="equal", bandwidth=0.2, rng=seed) for seed in (0, 1))
    assert again.confusion.tolist() == result.confusion.tolist() != other.confusion.tolist()


def test_held_out_rows_take_no_part_in_scaling_or_tuning(monkeypatch):
    fitted, fit = [], assessment.fit
    monkeypatch.setattr(assessment, "fit", lambda *arguments: fitted.append(fit(*arguments)) or fitted[-1])
    kc.held_out(X, Y)
    trained = np.isin(X[:, 0], np.concatenate([density.points[:, 0] for density in fitted[0].densities]))
    kc.held_out(np.where(trained[:, None], X, 50 * NEW[:150]), Y)
    assert trained.sum() == 105
    assert all(
        (one.covariance == two.covariance).all() for one, two in zip(*(m.densities for m in fitted), strict=True)
    )


@pytest.mark.native
def test_many_rows_reach_the_best_possible_accuracy():
    labels = np.arange(100_000) % 2
    result = kc.held_out(R(0).normal(size=(100_000, 3)) + np.outer(labels, [2, 0, 0]), labels)
    assert result.tested == 2000
    assert result.accuracy == pytest.approx(0.8413, abs=0.025)


@pytest.mark.parametrize(
    ("points", "labels", "options", "words"),
    [
        (X, Y[1:], {}, "150 rows but 149 labels"),
        (X, ["a"] * 150, {}, "only one class"),
        (np.ones((150, 2)), Y, {}, "Every feature is constant"),
        (np.c_[X, np.full(150, np.nan)], Y, {}, "mostly empty"),
        (NEW, np.arange(300), {}, "limit of 200 classes"),
        (X, Y, {"priors": {0: 1, 1: 1}}, "each class once: 0, 1, 2"),
        (X, Y, {"priors": [1, 1]}, "3 classes but 2 priors"),
        (X, Y, {"priors": [1, -1, 1]}, "not negative"),
        (X, Y, {"priors": "flat"}, "observed, equal"),
        (X, Y, {"bandwidth": "isj"}, "tuned, scott"),
    ],
)
def test_bad_input(points, labels, options, words):
    with pytest.raises(kc.InputError, match=words):
        kc.classifier(points, labels, **options)


def test_the_textbook_recipe_on_iris_and_the_default_on_digits():
    datasets = pytest.importorskip("sklearn.datasets")
    split = pytest.importorskip("sklearn.model_selection").train_test_split
    for load, options, least in (
        (datasets.load_iris, {"bandwidth": "scott", "priors": "equal"}, 1.0),
        (datasets.load_digits, {}, 0.96),
    ):
        points, labels = load(return_X_y=True)
        train, test, known, truth = split(points, labels, test_size=0.3, random_state=1, stratify=labels)
        assert kc.classifier(train, known, **options).score(test, truth) >= least

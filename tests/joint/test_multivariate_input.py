"""Input as people hold it: pandas objects, SciPy's layout, lopsided weights and misplaced options."""

import numpy as np
import pytest

import kde_core as kc
from tests.joint.oracle import R

POINTS = R(5).normal(size=(90, 3)) * [1, 10, 100]
LABELS = (POINTS[:, 0] > 0).astype(int)


@pytest.fixture
def frame():
    return pytest.importorskip("pandas").DataFrame(POINTS, columns=list("uvw"))


def test_a_row_of_a_frame_is_matched_by_name(frame):
    joint, model, row = kc.joint_density(frame), kc.classifier(frame, LABELS), frame.iloc[7][::-1]
    assert joint.evaluate(row) == pytest.approx(joint.evaluate(POINTS[7]))
    assert model.predict_proba(row) == pytest.approx(model.predict_proba(POINTS[7]))


def test_typed_widths_are_matched_by_name(frame):
    backwards = frame[list("wvu")]
    assert kc.joint_density(frame, bandwidth=backwards.std()).bandwidth == pytest.approx(POINTS.std(axis=0, ddof=1))
    assert kc.joint_density(frame, bandwidth=backwards.cov()).covariance == pytest.approx(np.cov(POINTS.T))


def test_other_names_go_by_position_unless_a_known_one_has_moved(frame):
    joint = kc.joint_density(frame)
    assert joint.evaluate(frame.set_axis(list("uab"), axis=1)) == pytest.approx(joint.evaluate(POINTS))
    with pytest.raises(kc.InputError, match="no column 'u'"):
        joint.evaluate(frame.set_axis(list("wva"), axis=1))


def test_a_text_column_is_named(frame):
    with pytest.raises(kc.InputError, match="column 'kind'"):
        kc.classifier(frame.assign(kind="a"), LABELS)


def test_a_marginal_by_name():
    joint = kc.joint_density(POINTS, bandwidth=[1, 2, 3], names=list("uvw"))
    assert joint.marginal("v").bandwidth[0] == 2
    with pytest.raises(kc.InputError, match="no axis 'z'"):
        joint.marginal("z")


def test_masked_labels_are_missing():
    assert kc.classifier(POINTS, np.ma.array(LABELS, mask=np.arange(90) < 5)).counts.sum() == 85


def test_na_in_a_list_of_labels_is_missing():
    assert kc.classifier(POINTS, [pytest.importorskip("pandas").NA, *LABELS[1:]]).counts.sum() == 89


@pytest.mark.parametrize(
    ("points", "options", "words"),
    [
        (POINTS.T, {}, "transpose"),
        ((POINTS[:, 0], POINTS[:, 1]), {"bandwidth": "scott"}, "transpose"),
        (POINTS[:, :2], {"weights": np.r_[1e4, np.ones(89)]}, "most of it"),
        (POINTS, {"bandwidth": "single"}, "'scaled' one width on standardised axes"),
        (POINTS, {"shape": "isotropic"}, "'round' one width"),
        (POINTS, {"bandwidth": None}, "name a method"),
    ],
)
def test_mistakes_get_their_remedy(points, options, words):
    with pytest.raises(kc.InputError, match=words):
        kc.joint_density(points, **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"weights": np.r_[[100] * 5, np.ones(85)]}, "rough guess"),
        ({"bandwidth": "scott", "shape": "round"}, "no effect"),
    ],
)
def test_nothing_is_decided_silently(options, words):
    assert any(words in note for note in kc.joint_density(POINTS[:, :2], **options).notes)

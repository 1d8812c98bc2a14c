"""The methods paragraphs of the 2-D and Classify views name each treatment if, and only if, it was given."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.views.reporter import Reporter
from tests.joint.oracle import R

Z = R(0).normal(size=(300, 2))
KINDS = np.where(Z[:, 0] + R(1).normal(size=300) > 0, "p", "q")
MANY = R(0).normal(size=(2400, 2))


def paragraph(view, points=Z, labels=None, **options):
    rows = [["u", "v"], *([repr(cell) for cell in row] for row in points.tolist())]
    if labels is not None:
        rows = [[*row, label] for row, label in zip(rows, ["kind", *labels], strict=True)]
    return Reporter().report(kc.read_table(text="\n".join(map(",".join, rows))), view, options).methods


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"points": np.r_[Z, Z]}, "600 rows counted as 300 records"),
        ({"points": Z.round(1)}, "values of v were taken as rounded to 0.1"),
        ({"points": np.where(R(1).random(MANY.shape) < 0.3, (2 * MANY).round() / 2, MANY.round(1))}, "step of 0.5"),
        ({"points": np.r_[Z, Z[:100] * [0, 1.1]]}, "25% of the rows at u = 0 were thinned"),
        ({"points": Z @ [[1, 1], [0, 0.1]]}, "a multiple of the data's robust covariance"),
        ({"points": Z @ [[1, 2], [0, 0]]}, "v was collinear"),
        ({"points": Z @ [[1, 2], [0, 0]], "method": "scott"}, "raised by 1%"),
        ({"points": Z * [1, 0] + 0.5}, "v did not vary"),
        ({"points": np.c_[Z[np.arange(24) // 2, 0] + Z[50:74, 0] / 50, Z[:24, 1]]}, "thin kernel"),
        ({"points": np.r_[Z, [[500, 0]]]}, "omits 1 far row"),
        ({"points": Z, "bandwidth": 1e-5, "y_bandwidth": 1e-5}, "a wider kernel"),
        ({"labels": ["", "", *KINDS[2:]]}, "left out 2 rows with no kind"),
        ({"labels": ["lone", *KINDS[1:]]}, "lone (1 row) allowed no estimate"),
        ({"shape": "full"}, "a full bandwidth matrix, descending"),
        ({"points": Z @ [[1, 1], [0, 0.1]]}, "shape was chosen from the data"),
        ({"points": Z * [1, 0] + 0.5}, "taken over one column"),
        ({"points": MANY}, "About 2,000 of the rows"),
        ({"bandwidth": 0.5}, "resized by hand"),
    ],
)
def test_each_treatment_of_a_joint_density(given, words):
    assert words in paragraph("joint", **given)
    assert words not in paragraph("joint")


@pytest.mark.parametrize("options", [{}, {"bandwidth": 0.5}, {"method": "scott"}, {"bandwidth": 1, "y_bandwidth": 1}])
def test_the_paper_is_cited_as_extended_whenever_its_cost_was_used(options):
    text, used = paragraph("joint", **options), options in ({}, {"bandwidth": 0.5})
    assert [words in text for words in ("Shimazaki H", "extended here to two", "one standard error")] == [used] * 3


def test_a_treatment_of_one_group_bears_its_name():
    text = paragraph("joint", np.r_[Z, Z.round(1)], ["p"] * 300 + ["q"] * 300)
    assert "q: Tied values of u" in text
    assert "p: Tied" not in text


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"points": np.r_[Z, Z], "labels": [*KINDS, *KINDS]}, "600 rows counted as 300 records"),
        ({"points": MANY, "labels": ["p", "q"] * 1200}, "sample of 1,500 rows (the width then scaled to 2,400)"),
        ({"points": Z * [1, 0] + 0.5}, "Constant features were left out: v"),
        ({"points": Z @ [[1, 2], [0, 0]], "method": "scott"}, "singular covariance of class p and q"),
        ({"labels": ["lone", *KINDS[1:]]}, "lone had too few different rows to be tested"),
        ({"labels": [*KINDS[:-3], "", "", ""]}, "3 unlabelled rows came from the classifier of all 297"),
        ({"points": np.r_[Z, [[1, np.nan]]], "labels": [*KINDS, ""]}, "1 unlabelled row with a missing cell"),
    ],
)
def test_each_treatment_of_a_classifier(given, words):
    assert words in paragraph("classify", **{"labels": KINDS, **given})
    assert words not in paragraph("classify", labels=KINDS)


@pytest.mark.parametrize("method", ["tuned", "scott"])
def test_only_the_tuned_classifier_claims_calibration(method):
    assert ("calibrate" in paragraph("classify", labels=KINDS, method=method)) == (method == "tuned")


@pytest.mark.parametrize(("view", "labels"), [("joint", None), ("classify", KINDS)])
@pytest.mark.parametrize(("method", "author"), [("scott", "Scott"), ("silverman", "Silverman")])
def test_a_rule_is_named_and_cited_in_its_form_for_several_columns(view, labels, method, author):
    text, entry = paragraph(view, labels=labels, method=method).split("\n\n")
    assert f"{author}'s rule, as a multiple of the data's covariance ({author}, 19" in text
    assert entry.startswith(author)

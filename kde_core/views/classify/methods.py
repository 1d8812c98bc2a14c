"""How a classifier was made and tested: in words for a paper, and as code."""

from collections.abc import Iterable
from typing import Any

from kde_core.classify.assessment import Assessment
from kde_core.classify.classifier import Classifier
from kde_core.estimators.methods import Method
from kde_core.estimators.multivariate import CLASS_METHODS
from kde_core.notes import Note, on_paper
from kde_core.reading.select.rows import Rows
from kde_core.references import SOFTWARE
from kde_core.report.code import call
from kde_core.views.joint.figures import thinned
from kde_core.wording import count_of, listing, number


def methods(model: Classifier, outcome: Assessment, rows: Rows, notes: Iterable[Note], priors: Any, seed: int) -> str:
    """The paragraph for a paper."""
    shares = [f"{number(prior, 3)} for {name}" for name, prior in zip(model.classes, model.priors, strict=True)]
    words = {"observed": "the observed class frequencies", "equal": "equal"}.get(str(priors), listing(shares, 200))
    low, high = outcome.interval
    method = CLASS_METHODS[model.method]
    sentences = [
        f"Rows were classified by {rows.label} from {listing(model.features, 12)}, by Bayes' rule on one Gaussian "
        f"kernel density estimate per class, using {SOFTWARE}.",
        *_kernels(model, method),
        f"Priors were {words}.",
        f"Accuracy was measured on a stratified random sample of {count_of(outcome.tested, 'row')} (seed {seed}), with "
        f"all fitting done on {count_of(outcome.trained, 'other row')}: {outcome.accuracy:.1%} (95% Wilson interval "
        f"{low:.1%} to {high:.1%}).",
        *on_paper(notes),
    ]
    if unlabelled := len(rows.points) - model.counts.sum():
        sentences.append(
            f"Predictions for {count_of(unlabelled, 'unlabelled row')} came from the classifier of all "
            f"{model.counts.sum():,} complete, labelled rows."
        )
    if len(model.used) > 2:
        sentences.append("The decision map shows a second classifier, of its two features alone.")
    shown = thinned(int(model.counts.sum())) if len(model.used) > 1 else ""
    return "\n\n".join([" ".join(sentences) + shown, *(work.entry for work in method.references)])


def _kernels(model: Classifier, method: Method) -> list[str]:
    chosen = f"The bandwidth of each class {method.sentence}"
    if not model.tuned:
        return [f"{chosen}."]
    tuning, calibration, rows, records = model.tuned
    sample = f" on a stratified sample of {rows:,} rows (the width then scaled to {records:,})"
    sentences = [
        f"{chosen}{sample if rows < records else ''}.",
        "Each kernel's covariance mixed that of its class with the pooled one, both with far outliers pulled in, and "
        "was shrunk toward the diagonal. Near ties went to the pooled covariance and Scott's width.",
        f"On all labelled rows the class's own share was {tuning.own:g}, the shrinkage {tuning.shrinkage:g} and the "
        f"width {number(tuning.width, 3)} standard deviations.",
    ]
    if calibration:
        sentences.append(
            "To calibrate the probabilities, the log densities passed through an increasing function that levels off "
            "in the tails, fitted by log loss on the same folds, and probabilities were drawn toward even odds where "
            "rows were sparse."
        )
    return sentences


def script(rows: Rows, keywords: dict[str, Any], split: dict[str, Any]) -> str:
    """Code that leaves ``outcome``, ``model`` and ``prediction``."""
    return (
        f"rows = {call('table.rows', **rows.options, incomplete=True)}\n"
        f"settings = {call('dict', 'names=rows.names', **keywords)}\n"
        f"outcome = {call('kc.held_out', 'rows.points, rows.labels, **settings', **split)}\n"
        "model = kc.classifier(rows.points, rows.labels, **settings)\n"
        'prediction = model.classify(rows.points[rows.labels == ""])\n'
        'print(outcome, outcome.confusion, model, prediction, sep="\\n")\n'
    )

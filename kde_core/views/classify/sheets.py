"""The numbers of the Classify view, as sheets and for the exported JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from kde_core.arrays import Indices
from kde_core.classify.assessment import Assessment
from kde_core.classify.classifier import Classifier, Prediction
from kde_core.reading.select.rows import Rows
from kde_core.report.sheet import Sheet, SheetColumn


def confusion(outcome: Assessment, labels: Mapping[str, str]) -> Sheet:
    """Held-out rows by true and predicted class."""
    names = [labels[str(name)] for name in outcome.classes]
    rows = [
        [name, *counts, f"{counts[index] / sum(counts):.1%}" if sum(counts) else None]
        for index, (name, counts) in enumerate(zip(names, outcome.confusion.tolist(), strict=True))
    ]
    header = ["True class", *(f"Predicted {name}" for name in names), "Right"]
    return Sheet.from_rows("confusion", "Confusion matrix of the held-out rows", header, rows)


def classes(model: Classifier, labels: Mapping[str, str]) -> Sheet:
    """Each class's labelled rows and prior."""
    names = [labels[str(name)] for name in model.classes]
    return Sheet("classes", "Classes", ("Class", "Labelled rows", "Prior"), (names, model.counts, model.priors))


def predictions(key: str, title: str, rows: Rows, chosen: Indices, model: Classifier, found: Prediction) -> Sheet:
    """The chosen rows with their predicted class, their far flag, every class's probability and their features."""
    columns: list[tuple[str, SheetColumn]] = [("Line", rows.lines[chosen])]
    if rows.index is not None:
        columns.append(("Row", rows.index[chosen]))
    columns += (f"Predicted {rows.label}", found.labels), ("Far from all data", np.where(found.far, "yes", "no"))
    probabilities = found.probabilities.round(4) if key == "preview" else found.probabilities
    columns += zip((f"P({name})" for name in model.classes), probabilities.T, strict=True)
    columns += zip(rows.names, rows.points[chosen].T, strict=True)
    header, cells = zip(*columns, strict=True)
    return Sheet(key, title, header, cells)


def results(model: Classifier, outcome: Assessment, lines: Indices, found: Prediction) -> dict[str, Any]:
    """The model, its held-out outcome and the predictions."""
    return {
        "features": list(model.features),
        "classes": model.classes.tolist(),
        "counts": model.counts,
        "priors": model.priors,
        "tuning": model.tuning and asdict(model.tuning),
        "calibration": model.calibration and vars(model.calibration),
        "covariances": [density.covariance for density in model.densities],
        **{name: getattr(outcome, name) for name in ("accuracy", "interval", "confusion", "trained", "tested")},
        "predictions": {
            "lines": lines,
            "labels": found.labels.tolist(),
            "probabilities": found.probabilities,
            "far": found.far.tolist(),
        },
    }

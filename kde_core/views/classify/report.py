"""The report of the Classify view."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.classify.assessment import held_out
from kde_core.classify.classifier import Classifier, classifier
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import line_list
from kde_core.reading.select.rows import RowQuery
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Download, Fact, OpenChoiceError, Report
from kde_core.report.option import Option
from kde_core.views.classify import sheets as classify_sheets
from kde_core.views.classify.figures import decision_figure, ranked_features
from kde_core.views.classify.methods import methods, script
from kde_core.views.classify.settings import ClassifySettings
from kde_core.views.colors import group_colors
from kde_core.views.joint.figures import framing
from kde_core.views.looks import looks_of
from kde_core.wording import count_of, listing

PREVIEW = 200  # Unlabelled rows that are predicted at once; the rest wait for the download.
PRIOR = Option("priors", "Each prior", "", "numbers", low=0)


def build(table: Table, settings: ClassifySettings, cache: Cache) -> Report:
    """Held-out accuracy, decision regions, and predictions for the rows that have no label."""
    source = settings.keywords(RowQuery._fields)
    rows = cache.get("classify rows", source, lambda: table.rows(**source, incomplete=True))
    if rows.labels is None:
        raise OpenChoiceError(
            "A classifier needs a column that names each row's class; choose one as the label.", rows.choices
        )
    known, unknown = np.flatnonzero(rows.labels != ""), np.flatnonzero(rows.labels == "")
    points, labels = rows.points[known], rows.labels[known]
    keywords = {"bandwidth": settings.method, "priors": _priors(settings)}
    split: dict[str, Any] = {"fraction": settings.fraction, "rng": settings.seed}
    key = [source, keywords]
    model = cache.get(
        "classifier", key, lambda: classifier(points, labels, names=rows.names, **keywords), stage="Training"
    )
    outcome = cache.get(
        "held out", [key, split], lambda: held_out(points, labels, **split, **keywords), stage="Testing"
    )
    features = _mapped(table, model, settings)
    colors = group_colors(table.suited("joint"), list(map(str, model.classes)), rows.label, cache)
    looks = looks_of({name: colors[name] for name in map(str, model.classes)}, settings)
    figure = cache.get(
        "decisions",
        [key, features, settings.zoom, settings.y_zoom, looks.groups],
        lambda: decision_figure(model, features, rows.points[unknown], framing(table, settings), looks),
        stage="Mapping",
    )
    preview = cache.get("preview", key, lambda: model.classify(rows.points[unknown[:PREVIEW]]))

    def everything() -> Any:
        return cache.get("predictions", key, lambda: model.classify(rows.points[unknown]), stage="Predicting")

    notes = [*rows.notes, *model.notes, *outcome.notes]
    if settings.priors == "typed" and not settings.prior_values:
        notes.append(
            Note(
                "idle-option",
                f"Type a prior for each of {listing(model.classes.tolist())}. Until then they are as observed.",
            )
        )
    if len(partial := rows.lines[unknown][np.isnan(rows.points[unknown][:, model.used]).any(axis=1)]):
        what = count_of(len(partial), "unlabelled row")
        text = f"Classified by the features that are there: {what} with a missing cell ({line_list(partial)})."
        paper = f"For {what} with a missing cell, the densities were marginalised over the missing features."
        notes.append(Note("missing", text, paper=paper))
    if preview.far.any():
        among = f" among the first {PREVIEW}" if len(unknown) > PREVIEW else ""
        lines = listing([str(line) for line in rows.lines[unknown[:PREVIEW]][preview.far]])
        notes.append(
            Note(
                "outliers",
                f"Far from all labelled rows{among}: {count_of(preview.far.sum(), 'row')} (line {lines}). "
                "Such a prediction is an extrapolation, whatever its probability.",
                weight="caution",
            )
        )
    tables = [classify_sheets.confusion(outcome, looks.labels), classify_sheets.classes(model, looks.labels)]
    sheets = {}
    if len(unknown):
        title = "Predictions" + (f" for the first {PREVIEW} unlabelled rows" if len(unknown) > PREVIEW else "")
        tables.append(classify_sheets.predictions("preview", title, rows, unknown[:PREVIEW], model, preview))
        sheets["predictions"] = Download(
            "Predictions",
            lambda: classify_sheets.predictions("predictions", "Predictions", rows, unknown, model, everything()),
        )
    else:
        notes.append(Note("offer", f"To get predictions, add rows whose {rows.label} is empty."))
    low, high = outcome.interval
    mapped = [model.features[feature] for feature in features]
    report = Report(
        f"{outcome.accuracy:.1%} of {count_of(outcome.tested, 'held-out row')} got the right {rows.label}.",
        (
            Fact("Held-out accuracy", f"{outcome.accuracy:.1%}"),
            Fact("95% interval", f"{low:.1%} to {high:.1%}"),
            Fact("Trained / tested", f"{outcome.trained:,} / {outcome.tested:,}"),
            Fact("Classes", str(len(model.classes)), "minor"),
            Fact("Features", str(len(model.used)), "minor"),
        ),
        (*notes, *looks.notes),
        (looks.painted(figure),),
        looks.explained(methods(model, outcome, rows, notes, keywords["priors"], settings.seed)),
        groups=looks.groups,
        code=lambda: script(rows, keywords, split),
        results=lambda: classify_sheets.results(model, outcome, rows.lines[unknown], everything()),
        tables=tuple(tables),
        sheets=sheets,
        automatic={
            "column": list(rows.names),
            "label": rows.options["label"] or rows.label,
            "x": mapped[0],
            "y": mapped[-1],
        },
        choices=rows.choices,
    )
    return _withheld(report) if cache.withholds(rows.notes) else report


def _withheld(report: Report) -> Report:
    """The decision map alone. The accuracy and the predictions wait for the answer to a question."""
    unknown = dict.fromkeys(("accuracy", "interval", "confusion", "predictions"))
    return replace(
        report,
        headline="The accuracy and the predictions wait for an answer.",
        facts=tuple(fact for fact in report.facts if fact.role == "minor"),
        methods="",
        results=lambda: report.results() | unknown,
        tables=tuple(table for table in report.tables if table.key == "classes"),
        sheets={},
    )


def _priors(settings: ClassifySettings) -> Any:
    """A word, a list or a mapping, from what was typed."""
    text = settings.prior_values
    if not text:
        return "observed" if settings.priors == "typed" else settings.priors
    if "=" not in text:
        return PRIOR.parse(text)
    pair = r"[\s,;]*([^\s,;].*?)\s*=\s*([-+]?[\d.][^\s;,=]*(?:,\d+(?![^\s;,]))?)"
    if re.sub(pair, "", text).strip(" ,;"):
        raise InputError("Write typed priors as name=number for each class, such as a=0.2; b=0.8.")
    return {name: PRIOR.parse([value])[0] for name, value in re.findall(pair, text)}


def _mapped(table: Table, model: Classifier, settings: ClassifySettings) -> list[int]:
    """The features on the map's axes. One that is not chosen, or no longer a feature, gives way to the best."""
    names = model.features
    x, y = (names.index(axis) if axis and axis in names else None for axis in (settings.x, settings.y))
    for wanted in (settings.x, settings.y):
        if wanted and wanted not in [column.name for column in table.columns]:
            raise InputError(f"There is no column {wanted[:40]!r} for the map; use one of {listing(names)}.")
    rest = [feature for feature in ranked_features(model) if feature not in (x, y)]
    return [
        rest.pop(0) if given is None else given for given in (x, None if y == x else y) if rest or given is not None
    ]

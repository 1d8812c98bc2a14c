"""The Learn view: any lesson as the form, report and link that the other views have."""

import json
from typing import Any

from app.lesson import Lesson
from app.lessons import LESSONS
from kde_core.errors import InputError
from kde_core.report.cache import Cache
from kde_core.report.form import form_field
from kde_core.report.model import Report
from kde_core.report.option import Option, Options
from kde_core.views.links import linked_values, read_link, write_link


def answer(key: str | None, options: Options, cache: Cache) -> dict[str, Any]:
    """The list of lessons, and the text, form and report of one; the first if none is named."""
    lesson = _lesson(key)
    settings = lesson.settings(options, lenient=True)
    values = settings.values
    try:
        outcome = {"report": report(key, options, cache).to_json(), "link": _to_link(lesson, values)}
    except InputError as error:
        outcome, values = {"error": str(error)}, values | dict(options)
    return {
        **outcome,
        "fields": [_field(each, values[each.name]) for each in lesson.controls(settings.step)],
        "lesson": {"key": lesson.key, "title": lesson.title, "text": [lesson.steps[settings.step].text]},
        "lessons": [{"key": other.key, "title": other.title, "link": _to_link(other, {})} for other in LESSONS],
    }


def report(key: str | None, options: Options, cache: Cache) -> Report:
    """A lesson's scene in the shape that the page draws."""
    lesson = _lesson(key)
    settings = lesson.settings(options)
    scene = vars(lesson.run(settings, cache))
    return Report(
        view="learn", options=settings.values, headline=lesson.title, methods="", code=str, results=dict, **scene
    )


def from_link(fragment: str) -> dict[str, Any]:
    """The lesson and the values of its controls that a link holds."""
    pairs = read_link(fragment)
    lesson = _lesson(pairs.get("lesson"))
    return {
        "view": "learn",
        "lesson": lesson.key,
        "options": lesson.settings(linked_values(pairs, lesson.settings)).values,
    }


def _to_link(lesson: Lesson, values: Options) -> str:
    """Every value is written out, so that a link shows the same scene after a default has changed."""
    return write_link("learn", {"lesson": lesson.key, **{name: json.dumps(value) for name, value in values.items()}})


def _lesson(key: str | None) -> Lesson:
    for lesson in LESSONS:
        if key in (None, lesson.key):
            return lesson
    raise InputError(f"There is no lesson {key!r}. Choose one under Learn.")


def _field(control: Option, value: Any) -> dict[str, Any]:
    slides = control.kind in ("number", "integer") and control.name != "seed"
    choices = () if callable(control.choices) else control.choices
    return form_field(control, value, None) | {
        "section": "common",
        "placeholder": "",
        "choices": [{"value": value, "label": label, "disabled": ""} for value, label in choices],
        "slider": {"low": control.low, "high": control.high, "log": control.positive} if slides else None,
    }

"""The Learn view: any lesson as the form, report and link that the other views have."""

import json
import math
from typing import Any
from urllib.parse import parse_qsl, urlencode

from app.lesson import Lesson
from app.lessons import LESSONS
from kde_core.errors import InputError
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.option import Option, Options

LINK_VERSION = "1"
SEED = Option("seed", "Seed", "The same seed gives everyone the same sample.", "integer", 1, low=0, high=2**31 - 1)


def answer(key: str | None, options: Options, cache: Cache) -> dict[str, Any]:
    """The list of lessons, and the text, form and report of one; the first if none is named."""
    lesson = _lesson(key)
    values = {option.name: option.default for option in _controls(lesson)} | dict(options)
    try:
        values = _values(lesson, options)
        outcome = {"report": report(key, options, cache).to_json(), "link": _to_link(lesson, values)}
    except InputError as error:
        outcome = {"error": str(error)}
    hidden = lesson.hidden(values)
    return {
        **outcome,
        "fields": [_field(option, values) for option in _controls(lesson) if option.name not in hidden],
        "lesson": {"key": lesson.key, "title": lesson.title, "text": list(lesson.text(values))},
        "lessons": [{"key": other.key, "title": other.title, "link": _to_link(other, {})} for other in LESSONS],
    }


def report(key: str | None, options: Options, cache: Cache) -> Report:
    """A lesson's scene in the shape that the page draws."""
    lesson = _lesson(key)
    values = _values(lesson, options)
    scene = lesson.run(values, cache)
    return Report(
        view="learn", options=values, headline=lesson.title, methods="", code=str, results=dict, **vars(scene)
    )


def from_link(fragment: str) -> dict[str, Any]:
    """The lesson and the values of its controls that a link holds."""
    entries = dict(parse_qsl(fragment))
    if entries.get("v") != LINK_VERSION:
        raise InputError("This link was made by a newer version of the page. Reload the page to update it.")
    lesson = _lesson(entries.get("lesson"))
    try:
        given = {
            option.name: json.loads(entries[option.name]) for option in _controls(lesson) if option.name in entries
        }
    except json.JSONDecodeError:
        raise InputError("This link is damaged. Ask for it again, or choose the lesson under Learn.") from None
    return {"view": "learn", "lesson": lesson.key, "options": _values(lesson, given)}


def _to_link(lesson: Lesson, values: Options) -> str:
    """Every value is written out, so that a link shows the same scene after a default has changed."""
    settings = {name: json.dumps(value) for name, value in values.items() if value is not None}
    return urlencode({"v": LINK_VERSION, "view": "learn", "lesson": lesson.key, **settings})


def _lesson(key: str | None) -> Lesson:
    lessons: tuple[Lesson, ...] = LESSONS
    for lesson in lessons:
        if key in (None, lesson.key):
            return lesson
    raise InputError(f"There is no lesson {key!r}. Choose one under Learn.")


def _controls(lesson: Lesson) -> tuple[Option, ...]:
    return (*lesson.options, SEED)


def _values(lesson: Lesson, options: Options) -> dict[str, Any]:
    return {option.name: option.parse(options.get(option.name)) for option in _controls(lesson)}


def _field(option: Option, values: Options) -> dict[str, Any]:
    slides = option.kind in ("number", "integer") and math.isfinite(option.high - option.low) and option is not SEED
    choices = () if callable(option.choices) else option.choices
    return {
        "name": option.name,
        "label": option.label,
        "help": option.help,
        "kind": option.kind,
        "section": "common",
        "value": values[option.name],
        "placeholder": ["", ""] if option.kind == "range" else "",
        "choices": [{"value": value, "label": label, "disabled": ""} for value, label in choices],
        "disabled": "",
        "keep": {},
        "slider": {"low": option.low, "high": option.high, "log": option.positive} if slides else None,
    }

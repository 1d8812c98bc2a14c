"""What the page knows before Python has started: the examples, and the first one's answer."""

import json
from typing import Any

import kde_core
from app.session import Session
from kde_core.examples import DEFAULTS, EXAMPLES
from kde_core.reading import MAX_BYTES, READ_OPTIONS
from kde_core.report.option import Option
from kde_core.views.registry import VIEWS, declared

MARK = "<!-- opening answer -->"


def opening() -> dict[str, Any]:
    """The page's starting knowledge, as ``static/protocol.js`` describes it."""
    first = EXAMPLES[DEFAULTS["density"]]
    request = {"action": "analyse", "view": first.view, "example": first.name, "options": dict(first.options)}
    options = [option for view in VIEWS for option in declared(view)]
    fields = ("name", "title", "view", "credit", "text")
    return {
        "version": kde_core.__version__,
        "answer": Session().handle(request, {"text": first.text}),
        "examples": [
            {**{name: getattr(example, name) for name in fields}, "options": dict(example.options)}
            for example in EXAMPLES.values()
        ],
        "defaults": dict(DEFAULTS),
        "mostBytes": MAX_BYTES,
        "readingOptions": list(READ_OPTIONS),
        "choosing": sorted({option.name for option in options if option.section in ("reading", "data")}),
        "dataOptions": sorted({option.name for option in options if _depends_on_data(option)}),
    }


def _depends_on_data(option: Option) -> bool:
    """Whether an option names a part of the data, sets their scale, or holds numbers in their unit."""
    measured = option.kind in ("number", "numbers", "range") and option.default is None
    return option.private or measured or option.name == "log" or option.section in ("reading", "data")


def render(html: str) -> str:
    """The page with its starting knowledge in it."""
    data = json.dumps(opening(), allow_nan=False, separators=(",", ":"), default=lambda array: array.tolist())
    inert = data.replace("<", "\\u003c")
    return html.replace(MARK, f'<script type="application/json" id="opening">{inert}</script>')

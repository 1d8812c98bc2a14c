"""What the page knows before Python has started: the examples, and the first one's answer."""

import json
from html import escape
from typing import Any

import kde_core
from app.session import Session
from kde_core.examples import EXAMPLES
from kde_core.figure.palette import PALETTES
from kde_core.reading.limits import MAX_BYTES
from kde_core.report.option import CHOOSING, Option
from kde_core.report.settings import ReadingSettings
from kde_core.views.links import write_link
from kde_core.views.registry import TABS

CURRENT = ' aria-current="page"'
MARK = "<!-- opening answer -->"
TABS_MARK = "<!-- a tab for each view -->"


def opening() -> dict[str, Any]:
    """The page's starting knowledge, as ``static/protocol.js`` describes it."""
    first = EXAMPLES[next(iter(TABS.values())).example]
    request = {"action": "analyse", "view": first.view, "example": first.name, "options": dict(first.options)}
    options = [option for view in TABS.values() for option in view.settings.declared]
    fields = ("name", "title", "view", "credit", "text")
    return {
        "version": kde_core.__version__,
        "answer": Session().handle(request, {"text": first.text}),
        "examples": [
            {**{name: getattr(example, name) for name in fields}, "options": dict(example.options)}
            for example in EXAMPLES.values()
        ],
        "defaults": {name: view.example for name, view in TABS.items()},
        "palettes": {name: palette._asdict() for name, palette in PALETTES.items()},
        "mostBytes": MAX_BYTES,
        "readingOptions": [option.name for option in ReadingSettings.declared],
        "choosing": sorted({option.name for option in options if option.section in CHOOSING}),
        "dataOptions": sorted({option.name for option in options if _depends_on_data(option)}),
    }


def _depends_on_data(option: Option) -> bool:
    """Whether an option names a part of the data, sets their scale, or holds numbers in their unit."""
    measured = option.kind in ("number", "numbers", "range") and option.default is None
    scaling = option.name in ("log", "asinh", "axis_units", "proportional")
    return option.private or measured or scaling or option.section in CHOOSING


def render(html: str) -> str:
    """The page with its starting knowledge in it."""
    data = json.dumps(opening(), allow_nan=False, separators=(",", ":"), default=lambda array: array.tolist())
    inert = data.replace("<", "\\u003c")
    tabs = "\n    ".join(
        f'<a href="#{escape(write_link(name, {}))}" data-view="{name}"{"" if place else CURRENT}>{escape(view.tab)}</a>'
        for place, (name, view) in enumerate(TABS.items())
    )
    return html.replace(TABS_MARK, tabs).replace(MARK, f'<script type="application/json" id="opening">{inert}</script>')

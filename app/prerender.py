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
OWNERS = ("column", "data", "input", "view")
"""What an option may belong to, from the shortest life to the longest. static/owners.js describes them."""
_OF_THE_SCALE = ("log", "asinh", "axis_units", "proportional")
_WITHOUT_UNIT = ("quantiles", "contours", "stiffness")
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
        "choosing": sorted({option.name for option in options if option.section in CHOOSING}),
        "owners": {option.name: _owner(option) for option in sorted(options, key=_lifetime, reverse=True)},
    }


def _owner(option: Option) -> str:
    """The one of ``OWNERS`` with which an option loses its meaning."""
    if ReadingSettings.declaration(option.name):
        return "input"
    is_measured = option.kind in ("number", "numbers", "range") and option.default is None
    is_in_their_unit = is_measured and option.section not in CHOOSING and option.name not in _WITHOUT_UNIT
    if is_in_their_unit or option.name in _OF_THE_SCALE or (option.private and option.section == "figure"):
        return "column"
    return "data" if option.private or option.section in CHOOSING else "view"


def _lifetime(option: Option) -> int:
    """Of two views' options with one name, that with the shorter life decides."""
    return OWNERS.index(_owner(option))


def render(html: str) -> str:
    """The page with its starting knowledge in it."""
    data = json.dumps(opening(), allow_nan=False, separators=(",", ":"), default=lambda array: array.tolist())
    inert = data.replace("<", "\\u003c")
    tabs = "\n    ".join(
        f'<a href="#{escape(write_link(name, {}))}" data-view="{name}"{"" if place else CURRENT}>{escape(view.tab)}</a>'
        for place, (name, view) in enumerate(TABS.items())
    )
    return html.replace(TABS_MARK, tabs).replace(MARK, f'<script type="application/json" id="opening">{inert}</script>')

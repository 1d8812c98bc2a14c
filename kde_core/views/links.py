"""Settings as the fragment of a link. It never holds the user's data, nor names taken from them."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from kde_core.errors import InputError
from kde_core.examples import EXAMPLES
from kde_core.reading.cells.accounts import quoted
from kde_core.report.option import FOR_FILE, Option, Options, Settings
from kde_core.views.positions import SHEET, translated
from kde_core.views.registry import TABS, view_named
from kde_core.wording import listing

LINK_VERSION = 2
_FORMER_DEFAULTS = {"1": {"density": {"shared": "false"}}}
"""By version and view, what an older link meant where it is silent and today's default differs."""
LONGEST = 20_000
INCOMPLETE = "This link is incomplete; copy the whole address again."


def to_link(view: str, options: Options, example: str | None = None, names: Mapping[str, str] | None = None) -> str:
    """The fragment that restores a view, the settings that differ from the defaults, and a built-in example.

    The data's ``names``, by position, are written as those positions. The entry ``without`` lists what stayed out.

    >>> to_link("density", {"log": True, "column": ["salary"], "title": "Ward 4"}, names={"column:3": "salary"})
    'v=2&view=density&column=column:3&log=true&without=title'
    """
    kind, pairs, without = view_named(view).settings, {"example": example} if example in EXAMPLES else {}, []
    places = list((names or {}).items())[::-1]
    words = {name: name if pairs else position for position, name in places}
    sheets = {name: position for position, name in places if position.startswith(SHEET)}
    settings = kind(options, lenient=True)
    for key, value in settings.values.items():
        each, (name, mark, file) = kind.declaration(key), key.partition(FOR_FILE)
        if each is None or value == each.default:
            continue
        public = _public(each, value, sheets if name == SHEET else words)
        if public is None or (mark and file not in words):
            without.append(name)
        else:
            pairs[name + (mark and mark + words[file])] = _encoded(public)
    return write_link(view, pairs | ({"without": ",".join(dict.fromkeys(without))} if without else {}))


def left_out(fragment: str) -> str:
    """A sentence on the settings that a link does not hold; empty if it holds them all.

    >>> left_out("v=1&view=rate&without=onsets,title")
    'This link leaves out “Onset times” and “Title”, which may hold data or names.'
    """
    pairs = read_link(fragment)
    names = pairs.get("without", "").split(",")
    labels = [quoted(each.label) for each in view_named(pairs["view"]).settings.declared if each.name in names]
    return f"This link leaves out {listing(labels, len(labels))}, which may hold data or names." if labels else ""


def from_link(fragment: str) -> dict[str, Any]:
    """The ``view``, ``example`` and ``options`` of a fragment made by this or an earlier release.

    >>> from_link("#v=1&view=rate&window=[0,2]")
    {'view': 'rate', 'example': None, 'options': {'window': [0.0, 2.0]}}
    """
    pairs = read_link(fragment)
    view, example = pairs.get("view", ""), pairs.get("example")
    if view not in TABS or (example is not None and example not in EXAMPLES):
        raise InputError(INCOMPLETE)
    return {"view": view, "example": example, "options": linked_values(pairs, TABS[view].settings)}


def write_link(view: str, pairs: Mapping[str, str]) -> str:
    """The fragment of a view with these entries."""
    return urlencode({"v": LINK_VERSION, "view": view, **pairs}, safe=",:@")


def read_link(fragment: str) -> dict[str, str]:
    """The entries of a fragment whose version is known, as this release would write them."""
    pairs = dict(parse_qsl(fragment.removeprefix("#"))) if len(fragment) <= LONGEST else {}
    if not pairs.get("v", "").isdecimal():
        raise InputError(INCOMPLETE)
    if pairs["v"] not in (str(LINK_VERSION), *_FORMER_DEFAULTS):
        raise InputError("This link was made by a newer release; reload the page to update it.")
    return _FORMER_DEFAULTS.get(pairs["v"], {}).get(pairs.get("view", ""), {}) | pairs


def linked_values(pairs: Mapping[str, str], kind: type[Settings]) -> dict[str, Any]:
    """The checked values of those options that the entries give."""
    return {key: each.parse(_decoded(text)) for key, text in pairs.items() if (each := kind.declaration(key))}


def _public(option: Option, value: Any, words: Mapping[str, str]) -> Any:
    """A value in a form that says nothing of the user's data, or None if it has none."""
    if not option.private or value is False:
        return value
    if isinstance(value, list):
        items = [_public(option, item, words) for item in value]
        return None if None in items else items if items[1:] else items[0]
    if not isinstance(value, str) or option.section == "figure":
        return None
    return translated(value, words) or (value if re.fullmatch(option.harmless, value) else None)


def _encoded(value: Any) -> str:
    return value if isinstance(value, str) and _decoded(value) == value else json.dumps(value, separators=(",", ":"))


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text

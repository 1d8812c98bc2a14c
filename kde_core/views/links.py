"""Settings as the fragment of a link. It never holds the user's data, nor names taken from them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

from kde_core.errors import InputError
from kde_core.examples import EXAMPLES
from kde_core.report.option import Option, Options, Settings
from kde_core.views.registry import TABS, view_named

LINK_VERSION = 1
LONGEST = 20_000
INCOMPLETE = "This link is incomplete; copy the whole address again."


def to_link(view: str, options: Options, example: str | None = None) -> str:
    """The fragment that restores a view, the settings that differ from the defaults, and a built-in example.

    >>> to_link("density", {"kernel": "boxcar", "log": True, "column": ["salary"], "title": "Ward 4"})
    'v=1&view=density&kernel=boxcar&log=true'
    """
    pairs = {"example": example} if example in EXAMPLES else {}
    for each in view_named(view).settings.declared:
        with suppress(InputError):  # what cannot be read may be anything, so it stays out
            value = each.parse(options.get(each.name))
            if value != each.default and _public(each, value, pairs.get("example")):
                bare = isinstance(value, str) and _decoded(value) == value
                pairs[each.name] = value if bare else json.dumps(value, separators=(",", ":"))
    return write_link(view, pairs)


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
    return urlencode({"v": LINK_VERSION, "view": view, **pairs}, safe=",")


def read_link(fragment: str) -> dict[str, str]:
    """The entries of a fragment whose version is known."""
    pairs = dict(parse_qsl(fragment.removeprefix("#"))) if len(fragment) <= LONGEST else {}
    if not pairs.get("v", "").isdecimal():
        raise InputError(INCOMPLETE)
    if pairs["v"] != str(LINK_VERSION):
        raise InputError("This link was made by a newer release; reload the page to update it.")
    return pairs


def linked_values(pairs: Mapping[str, str], kind: type[Settings]) -> dict[str, Any]:
    """The checked values of those options that the entries give."""
    return {each.name: each.parse(_decoded(pairs[each.name])) for each in kind.declared if each.name in pairs}


def _public(option: Option, value: Any, example: str | None) -> bool:
    """Whether a value says nothing of the user's data. Of private options, only an example's own columns do."""
    if option.kind == "text":
        return False
    if not option.private or value is False:
        return True
    if example is None:
        return False
    columns = re.split("[,\t]", EXAMPLES[example].text.partition("\n")[0])
    names = value if isinstance(value, list) else [value]
    return option.name in ("zoom", "stimulus") or all(name in columns for name in names)


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text

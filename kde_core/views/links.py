"""Settings as the fragment of a link. It never holds the user's data, nor names taken from them."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

from kde_core.errors import InputError
from kde_core.examples import EXAMPLES
from kde_core.report.option import Option, Options
from kde_core.views.registry import VIEWS, declared

LINK_VERSION = 1
LONGEST = 20_000


def to_link(view: str, options: Options, example: str | None = None) -> str:
    """The fragment that restores a view, the settings that differ from the defaults, and a built-in example.

    >>> to_link("density", {"kernel": "boxcar", "log": True, "column": ["salary"], "title": "Ward 4"})
    'v=1&view=density&kernel=boxcar&log=true'
    """
    pairs = {"v": str(LINK_VERSION), "view": view}
    if example in EXAMPLES:
        pairs["example"] = example
    for option in declared(view):
        with suppress(InputError):  # what cannot be read may be anything, so it stays out
            value = option.parse(options.get(option.name))
            if value != option.default and _public(option, value, pairs.get("example")):
                bare = isinstance(value, str) and _decoded(value) == value
                pairs[option.name] = value if bare else json.dumps(value, separators=(",", ":"))
    return urlencode(pairs, safe=",")


def from_link(fragment: str) -> dict[str, Any]:
    """The ``view``, ``example`` and ``options`` of a fragment made by this or an earlier release.

    >>> from_link("#v=1&view=rate&window=[0,2]")
    {'view': 'rate', 'example': None, 'options': {'window': [0.0, 2.0]}}
    """
    pairs = dict(parse_qsl(fragment.removeprefix("#"))) if len(fragment) <= LONGEST else {}
    version, view, example = pairs.get("v", ""), pairs.get("view", ""), pairs.get("example")
    if version.isdecimal() and version != str(LINK_VERSION):
        raise InputError("This link was made by a newer release; reload the page to update it.")
    if not version.isdecimal() or view not in VIEWS or (example is not None and example not in EXAMPLES):
        raise InputError("This link is incomplete; copy the whole address again.")
    options = {o.name: o.parse(_decoded(pairs[o.name])) for o in declared(view) if o.name in pairs}
    return {"view": view, "example": example, "options": options}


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

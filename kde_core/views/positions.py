"""Names in the user's data as their positions, such as ``column:2``, which a link may hold."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from kde_core.groups import JOINER
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.table import Table
from kde_core.report.filters import by_position
from kde_core.report.option import FOR_FILE, Options
from kde_core.wording import name_order

POSITION = r"(?:column|covariate|field|file|sheet|table|variable):(?:az)?\d+"
SHEET = "sheet"
"""Both an option and a kind of position."""
BY_NAME = "az"
"""It marks a position that counts through the files from A to Z, and so holds in whatever order they are opened."""
PAIR = ", "
"""What joins the two columns of a covariate in its name."""


def names_in(table: Table) -> dict[str, str]:
    """Every name that an option can pick, by its positions. A link takes the first of those.

    >>> from kde_core import read_table
    >>> names = names_in(read_table([("b.csv", "dose\\n1.5"), ("a.csv", "mass\\n2.5")]))
    >>> [position for position, name in names.items() if name in ("mass", "a.csv")]
    ['column:az1', 'file:az1', 'column:2', 'file:2']
    """
    as_opened = _names_along(table.parts, table, "")
    in_order = _names_along(sorted(table.parts, key=lambda part: name_order(part.name)), table, BY_NAME)
    return in_order | as_opened if table.parts[1:] else as_opened | in_order


def _names_along(parts: Sequence[Arrangement], table: Table, mark: str) -> dict[str, str]:
    """The names by their positions when the table's files are taken in this order."""
    recordings = [table.held[part.name] for part in parts if part.name in table.held]
    events = [pair for held in recordings for pair in held.events.items()]
    plain = [part for part in parts if part.name not in table.held]
    columns = [*(part.columns for part in plain), *(columns for _, columns in events)]
    kinds: dict[str, Iterable[str]] = {
        "column": (column.name for own in columns for column in own),
        "covariate": (name for held in recordings for name in held.covariates),
        "file": (part.name for part in parts),
        SHEET: (name for part in parts for name in part.raw.sheets),
        "table": [*(name for name, _ in events), *(PurePath(part.name).stem for part in plain)],
        "variable": (name for part in parts for name in (*part.raw.vectors, *part.raw.variables)),
        "field": (field for part in parts for name in part.raw.variables for field in name.split(".")),
    }
    return {
        f"{kind}:{mark}{place}": name
        for kind, names in kinds.items()
        for place, name in enumerate(dict.fromkeys(names), 1)
    }


def clauses_in(table: Table, view: str, where: Sequence[str]) -> dict[str, str]:
    """The clauses of a row filter by their positions, as `names_in` has the names."""
    columns = table.filter_columns(view) if where else []
    positions = ((by_position(clause, columns), clause) for clause in where)
    return {position: clause for position, clause in positions if position}


def translated(word: str, words: Mapping[str, str]) -> str | None:
    """A name as a position, or the reverse; None if ``words`` lack it."""
    for joiner in (PAIR, JOINER):
        pieces = [word] if word in words else word.split(joiner)
        if all(piece in words for piece in pieces):
            return joiner.join(words[piece] for piece in pieces)
    return None


def by_name(options: Options, names: Callable[[], Mapping[str, str]]) -> dict[str, Any]:
    """The options with names in place of positions. Those that the data lack stay, for the reader to refuse.

    >>> by_name({"column@file:1": ["column:2"], "group": "column:9"}, lambda: {"file:1": "a.csv", "column:2": "mass"})
    {'column@a.csv': ['mass'], 'group': 'column:9'}
    """

    def named(value: Any) -> Any:
        if isinstance(value, list):
            return [named(item) for item in value]
        if isinstance(value, str) and re.match(POSITION, value) and value not in names().values():
            return translated(value, names()) or value
        return value

    keys = (key.partition(FOR_FILE) for key in options)
    return {name + mark + named(file): named(options[name + mark + file]) for name, mark, file in keys}

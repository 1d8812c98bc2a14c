"""The colour of each group, which comes from its place in the table and so is the same in every view."""

from collections.abc import Collection
from itertools import product
from typing import Any

import numpy as np

from kde_core.figure.palette import LOOKS
from kde_core.groups import name_of
from kde_core.reading.cells.lookup import joined
from kde_core.reading.roles.kinds import measured
from kde_core.reading.table import Table
from kde_core.report.cache import Cache


def group_colors(table: Table, names: Collection[str], label: Any, cache: Cache) -> dict[str, int]:
    """The number of each group's colour in the palette.

    Groups are levels of the column ``label``, or columns, or both. Those that are not shown keep their colours free.
    """

    def families() -> list[list[str]]:
        columns = [column.name for column in measured(table.columns)]
        parts = [column for name in np.ravel(label) for column in table.columns if column.name == name]
        levels = joined(parts).levels()[0] if parts else []
        return [levels, columns, [name_of(pair) for pair in product(columns[:LOOKS], levels)]]

    for family in cache.get("families", label, families) if len(names) > 1 or table.layout == "groups" else ():
        colors = {name: color for color, name in enumerate(family) if name in names}
        alike = len({color % LOOKS for color in colors.values()}) < len(colors) <= LOOKS
        if len(colors) == len(names) and not alike:
            return colors
    return {name: color for color, name in enumerate(names)}

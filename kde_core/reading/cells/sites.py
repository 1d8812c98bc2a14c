"""Units whose numbers start again on each electrode, or in each session."""

import re
from collections.abc import Sequence

import numpy as np

from kde_core.groups import name_of
from kde_core.reading.cells.columns import Column, label_column
from kde_core.reading.cells.raw_table import encoded
from kde_core.reading.limits import check_units

SESSION = re.compile(r"(?:session|subject|participant|animal|mouse|rat|monkey|recording|file) ?(?:id|no|num\w*|name)?")
SITE = re.compile(
    rf"(?:ch|chan|channel|electrode|tetrode|tt|shank|probe|array|site|well) ?(?:id|no|num\w*|name|index|group)?"
    rf"|{SESSION.pattern}"
)


def with_sites(names: Column | None, columns: Sequence[Column]) -> tuple[Column | None, bool]:
    """The units' column joined with those of electrodes or sessions that part them, and whether that is called for.

    It is if the units' numbers start again in each. They do not where a column gives each spike's peak channel.
    """
    candidates = [each for each in columns if each is not names and SITE.fullmatch(each.stem)]
    if not names or not candidates:
        return None, False
    labels, places = names.levels()
    parting, start_again = list[str](), False
    for column in candidates:
        sites, own = column.levels()
        known = (places >= 0) & (own >= 0)
        pairs, joined = np.unique(own[known].astype(np.int64) * len(labels) + places[known], return_inverse=True)
        site, unit = np.divmod(pairs, len(labels) or 1)
        if (shared := np.bincount(unit).max(initial=0)) > 1:
            check_units(len(pairs))
            labels = [name_of((sites[one], labels[other])) for one, other in zip(site, unit, strict=True)]
            places = np.full(len(places), -1)
            places[known] = joined
            parting.insert(0, column.name)
            start_again |= bool(2 * shared > len(sites))
    if not parting:
        return None, False
    cells = encoded(np.array([*labels, ""]))
    name = name_of((*parting, names.name))
    return label_column(name, cells.numbers[places], cells.codes[places], cells.words), start_again

"""The column that says whose each value is: an animal, a patient or a replicate. In a wide table it may be the row."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from kde_core.arrays import Indices
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.cells.columns import Column, vector_column
from kde_core.reading.cells.patterns import PROBED, go_together, is_whole, never_falls, repeats
from kde_core.reading.roles.assignment import Role, Roles, names_of
from kde_core.reading.roles.kinds import names_identifiers, names_subjects
from kde_core.vocabulary import mentions
from kde_core.wording import listing

ROW = "row"
"""The name by which the rows themselves are subjects, unless a column has it."""
_REPEATED = 1.1  # Rows for each label. Fewer repeats could not change a variance by more than about a tenth.
_LEAST_IN_A_GROUP = 3  # Fewer unnamed labels within a group are more likely its subgroups than a sample of subjects.
_LEAST_REPLICATED = 5  # Fewer that recur in every group are more likely the levels of a second factor.
MOST_DOUBTFUL_ROWS = 1000  # Among more rows, pairing that matters shows as a correlation.


def _subject(roles: Roles) -> list[Column]:
    if len(roles.every("counts")) > 1:
        return []
    return _of_wide_table(roles) if len(roles.every("column")) > 1 else _of_long_table(roles)


def _of_long_table(roles: Roles) -> list[Column]:
    """Repeating labels that are named as subjects or as IDs; else those that the groups part, or hold alike."""
    group = roles.one("group")
    labels = [column for column in roles.free if column.kind in ("label", "category") and _repeats(column)]
    named = [column for column in labels if names_subjects(column.name)]
    numbered = [column for column in labels if names_identifiers(column.name)]
    unnamed = chain(labels, (column for column in roles.free if _numbers_runs(column) and _repeats(column)))
    if not (candidates := named or numbered or [column for column in unnamed if group and _is_design(column, group)]):
        return []
    # Of a mouse and its slices, the mouse is what is independent.
    found = min(candidates, key=lambda column: len(column.levels()[0]))
    name, no = found.name, {"No, each row is independent": {"subject": False}}
    if group and _cells(found, group).size > len(found.levels()[0]):
        text = f"Is a {quoted(name)} that occurs in several groups one subject, measured in each?"
        groups = names_of(roles.every("group"))
        own = {"subject": [*(column.name for column in roles.every("group")), name], "group": groups}
        apart = {"No, each group has its own": own} if _cells(found, group).max() > 1 else {}
        yes = {"Yes, they are paired": {"subject": name}}
        if not named and not apart and _only_counts_rows(found, group, roles.every("column")[0]):
            roles.ask(text, no | yes, "perhaps")
            return []
        roles.ask(text, yes | apart | no, "perhaps")
    else:
        text = f"Do the rows of each {quoted(name)} come from one subject, which counts as evidence only once?"
        roles.ask(text, {f"Yes, count each {name} once": {"subject": name}, **no}, "perhaps")
    return [found]


def _only_counts_rows(column: Column, group: Column, values: Column) -> bool:
    """Whether numbers run 1, 2, 3 through each group, and the values that share a number are not alike."""
    if (
        not column.is_numeric
        or mentions(group.name, "occasion")
        or any(mentions(name, "occasion") for name in group.levels()[0])
    ):
        return False
    first, second = (np.flatnonzero(group.levels()[1] == place) for place in (0, 1))
    is_counted = all((np.diff(column.values[rows]) == 1).all() for rows in (first, second))
    size = min(first.size, second.size)
    return is_counted and not go_together(values.values[first[:size]], values.values[second[:size]])


def _repeats(column: Column) -> bool:
    """Whether nearly all rows have one of several labels, which recur."""
    names, places = column.levels()
    labelled = np.count_nonzero(places >= 0)
    return bool(len(names) > 1 and labelled >= _REPEATED * len(names) and _REPEATED * labelled >= len(places))


def _numbers_runs(column: Column) -> bool:
    """Whether whole numbers come in runs of rows, as the number of an animal does in the list of its measures."""
    first = column.values[:PROBED]
    if column.kind != "number" or not is_whole(first):
        return False
    return bool(np.count_nonzero(first[1:] != first[:-1]) + 1 <= first.size / 2)


def _cells(column: Column, group: Column) -> Indices:
    """The number of rows of each combination of a label and a group that occurs."""
    (_, labels), (names, groups) = column.levels(), group.levels()
    return np.unique((labels * float(len(names)) + groups)[(labels >= 0) & (groups >= 0)], return_counts=True)[1]


def _is_design(column: Column, group: Column) -> bool:
    """Whether each label lies within one group, as animals do; or equally often in every group, as patients do."""
    labels, groups, cells = len(column.levels()[0]), len(group.levels()[0]), _cells(column, group)
    if cells.size == labels:
        return labels >= _LEAST_IN_A_GROUP * groups
    is_balanced = cells.size == labels * groups and cells.min() == cells.max()
    return bool(is_balanced and labels >= (_LEAST_IN_A_GROUP if cells.max() == 1 else _LEAST_REPLICATED))


def _of_wide_table(roles: Roles) -> list[Column]:
    """Values side by side are pairs if their rows are named, and may be if the columns end together."""
    columns = roles.every("column")
    keys = [column for column in roles.free if column.kind in ("index", "label", "category")]
    named = [column for column in keys if names_subjects(column.name)]
    found = next(iter(named or [column for column in keys if column.kind == "index"]), None)
    is_even = len({np.flatnonzero(np.isfinite(column.values)).max(initial=0) for column in columns}) == 1
    if not named and (not is_even or all(never_falls(column.values) for column in columns)):
        return []
    is_likely = bool(named) or (found is not None and not found.is_numeric) or _look_paired(columns)
    if not is_likely and len(columns[0].values) > MOST_DOUBTFUL_ROWS:
        return []
    found = found or the_rows(roles)[0]
    yes, no = {"Yes, they are paired": {"subject": found.name}}, {"No, they are separate samples": {"subject": False}}
    text = f"Are {listing([quoted(column.name) for column in columns], 3)} in each row from the same subject?"
    roles.ask(text, yes | no if is_likely else no | yes, "perhaps")
    return [found] if is_likely else []


def _look_paired(columns: Sequence[Column]) -> bool:
    return any(mentions(column.name, "occasion") for column in columns) or go_together(*(c.values for c in columns[:2]))


def the_rows(roles: Roles) -> list[Column]:
    """A column that numbers the rows."""
    return [vector_column(ROW, np.arange(1.0, len(roles.columns[0].codes) + 1))]


def _could_be_subjects(column: Column) -> bool:
    return column.kind != "number" or (is_whole(column.values[:PROBED]) and repeats(column.values))


SUBJECT = Role("subject", _subject, _could_be_subjects, joins=True, implied={ROW: the_rows})

"""The roles in a table of samples: values, groups, subjects, counts, weights and detection limits."""

from collections.abc import Sequence

import numpy as np

from kde_core.arrays import distinct_values
from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import joined
from kde_core.reading.cells.patterns import are_counts, go_together, is_clock, never_falls
from kde_core.reading.roles.assignment import Role, Roles, names_of
from kde_core.reading.roles.kinds import (
    MOST_CODES,
    could_group,
    grouping,
    measured,
    names_identifiers,
    names_subjects,
    parts_rows,
    without_keys,
)
from kde_core.reading.roles.limits import limit_column, marked_words
from kde_core.reading.roles.subjects import SUBJECT
from kde_core.vocabulary import is_called, mentions, stem_of, words_of


def _counts(roles: Roles) -> list[Column]:
    """The columns that say how often each value occurred, if the table is a tally. A tally has few columns."""
    if roles.every("weights") or not roles.named:
        return []
    numbers = measured([*roles.every("column"), *roles.free])
    named = [each for each in numbers if is_called(each.name, "count") and each not in roles.every("column")]
    others = [each for each in numbers if each not in named[-1:]]
    if named and 0 < len(others) <= MOST_CODES and are_counts(named[-1].values):
        return _named_count(roles, others[0], named[-1], is_usual=numbers == [others[0], named[-1]])
    return [] if roles.every("column") or len(roles.free) < 2 else _unnamed_counts(roles)


def _named_count(roles: Roles, values: Column, count: Column, *, is_usual: bool) -> list[Column]:
    """A name such as “n” proves little. A tally also lists each value once in each group, and mostly in order.

    It `is_usual` if the counts follow the values, and nothing else was measured. Any other must look like a tally.
    """
    labels = [column for column in roles.columns if column.kind in ("label", "category") and column is not values]
    once = _is_listed_once(values, labels)
    steps = np.diff(values.values)
    turns = min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0))
    in_order = turns < (len(joined(labels).levels()[0]) if labels else 1)
    if not is_usual and not (once and in_order):
        return []
    is_tally = once and (in_order or len(count.name) > 1)
    if not (once and in_order and is_usual):
        yes = {"Yes, it counts them": {"counts": count.name} | ({} if is_usual else {"column": values.name})}
        no = {"No, each row is one value": {"counts": False}}
        text = f"Does {quoted(count.name)} say how often each value of {quoted(values.name)} occurred?"
        roles.ask(text, yes | no if is_tally else no | yes)
    if is_tally and not is_usual:
        roles.assigned.setdefault("column", [values])
    return [count] if is_tally else []


def _is_listed_once(values: Column, labels: Sequence[Column]) -> bool:
    """Whether no value has two rows with the same labels."""
    return len(joined([*labels, values]).levels()[0]) == np.count_nonzero(np.isfinite(values.values))


def _unnamed_counts(roles: Roles) -> list[Column]:
    """Evenly stepped numbers beside whole ones may be levels with their counts, or row numbers beside values."""
    labels = [column for column in roles.free if column.kind == "label"]
    first, *others = [column for column in roles.free if column not in labels] or labels[:1]
    is_level = mentions(first.name, "level")
    if not others or not first.is_numeric or first.times or (not is_level and (labels or _numbers_rows(first))):
        return []
    steps = distinct_values(first.values) if labels else first.values
    if not is_clock(steps) or (labels and not _is_listed_once(first, labels)):
        return []
    if not all(column.kind == "number" and are_counts(column.values) for column in others):
        return []
    names = [column.name for column in others]
    parted = {"group": group.name} if (group := grouping(labels)) else {}  # Naming the values stops their proposal.
    tally = {"Yes, they are counts": {"column": first.name, "counts": names_of(others), **parted}}
    rows = {"No, they are the values": {"column": names_of(_usual_values(roles, others)), "counts": False, **parted}}
    is_tally = is_level and roles.layout == "groups"
    text = f"Do the numbers in {listed(names, 3)} say how often each {quoted(first.name)} occurred?"
    roles.ask(text, tally | rows if is_tally else rows | tally)
    roles.assigned["column"] = [first] if is_tally else _usual_values(roles, others)
    return others if is_tally else []


def _numbers_rows(column: Column) -> bool:
    """Whether the name says that the column tells rows apart, or says when they were measured."""
    keys = mentions(column.name, "identifier", "subject", "session", "trial", "unit", "site", "group")
    return keys or mentions(column.name, "time", "date", "stratum", "duration", "across") or not words_of(column.name)


def _usual_values(roles: Roles, candidates: Sequence[Column]) -> list[Column]:
    is_wide = roles.layout == "groups" and not roles.every("group")
    return list(candidates) if is_wide else without_keys(candidates)


def _values(roles: Roles) -> list[Column]:
    """All the columns of a wide table, and else the first that is measured."""
    candidates = roles.free_measured()
    chosen = _usual_values(roles, candidates)
    if len(chosen) > 1 and not _are_one_quantity(roles, chosen):
        chosen = _groups_or_variables(roles, chosen)
    elif others := [column for column in candidates if column not in chosen]:
        text = f"The values are those of {quoted(chosen[0].name)}, one of {len(candidates)} measured columns."
        roles.notes.append(Note("roles", text, action=f"Use {others[0].name}", remedy={"column": others[0].name}))
    if len(roles.columns) == 2 and _are_classes(roles.columns[0]) and are_counts(chosen[0].values):
        text = (
            f"The values are those of {quoted(chosen[0].name)}. If they count classes like "
            f"{quoted(roles.columns[0].texts[0])}, give the single values instead, or the middle of each class beside "
            "a column “count”."
        )
        roles.notes.append(Note("roles", text, weight="caution"))
    return chosen


def _groups_or_variables(roles: Roles, columns: list[Column]) -> list[Column]:
    """Columns of like values with unlike names are variables if they go together by row. Otherwise that is open."""
    first, *others = columns
    names, together = listed([column.name for column in columns], 3), {"column": names_of(columns)}
    are_sorted = all(never_falls(column.values) for column in columns)  # Sorted samples go together too.
    if not are_sorted and any(go_together(first.values, other.values) for other in others[:MOST_CODES]):
        text = f"The values are those of {quoted(first.name)}. Each row seems to be one case, with its {names}."
        roles.notes.append(Note("roles", text, action="Compare the columns", remedy=together))
        return [first]
    text = f"Do {names} hold one quantity, measured in different groups?"
    roles.ask(text, {"Yes, compare them": together, f"No, show only {first.name}": {"column": first.name}})
    return columns


def _are_one_quantity(roles: Roles, columns: Sequence[Column]) -> bool:
    """Whether columns are plainly groups: the user says so, they end at different rows, or they are named so."""
    if roles.given.get("layout") or len({column.filled_length for column in columns}) > 1:
        return True
    if not roles.named:
        return False
    stems = {stem_of(column.name) for column in columns}
    return len(stems) == 1 or any(mentions(column.name, "arm") for column in columns)


def _are_classes(column: Column) -> bool:
    """Whether each row has its own range of values, such as 10-19."""
    cells = [words_of(column.words[code]) for code in column.codes[:200]]
    ranges = [cell for cell in cells if len(cell) > 1 and all(word.isdigit() or word == "to" for word in cell)]
    return not column.times and len(set(cells)) == len(cells) and len(ranges) > 1


def _group(roles: Roles) -> list[Column]:
    """The groups of a long table. Once the user has named the values, they are offered and not taken."""
    if roles.layout != "long" or len(roles.every("column")) != 1:
        return []
    has_value = np.isfinite(roles.every("column")[0].values)
    free = [column for column in roles.free if marked_words(column) is None]
    free = [column for column in free if column.is_numeric or (column.levels()[1][has_value] >= 0).any()]
    coded = [column for column in free if column.kind == "category" and not is_called(column.name, "trial")]
    codes = [column for column in coded if not names_subjects(column.name)]
    found = grouping(free)
    if found is None or names_subjects(found.name):
        found = next(filter(parts_rows, [*codes, *filter(None, [found]), *coded]), None)
    if found and roles.given.get("column") is not None:
        text = f"All rows are one sample; {quoted(found.name)} could part them into groups."
        roles.notes.append(Note("roles", text, action=f"Group by {found.name}", remedy={"group": found.name}))
        return []
    if found:
        roles.notes[:] = [_keeping_group(note, found.name) for note in roles.notes]
    return [found] if found else []


def _keeping_group(note: Note, group: str) -> Note:
    """Naming the values stops the proposal of groups, so a remedy that names other values names the groups too."""
    return note.translated(
        lambda remedy: {"group": group, **remedy} if isinstance(remedy.get("column"), str) else remedy
    )


def _could_count(column: Column) -> bool:
    return column.kind == "number" and are_counts(column.values) and not names_identifiers(column.name)


GROUP = Role("group", _group, could_group, joins=True)
WEIGHTS = Role("weights", numeric=True)
SAMPLE_ROLES = (
    WEIGHTS,
    Role("counts", _counts, _could_count, numeric=True),
    Role("column", _values, lambda column: column.is_numeric, numeric=True),
    Role("censored", limit_column, could_group),
    GROUP,
    SUBJECT,
)

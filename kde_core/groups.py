"""The one loop over groups. A group's key is a name, or a tuple with a name for each way in which data were split."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from kde_core.arrays import Indices, split_at
from kde_core.errors import InputError
from kde_core.notes import Note

Key = TypeVar("Key", bound=Hashable)
Member = TypeVar("Member")
Result = TypeVar("Result")
_NO_LABEL = ("", "nan", "None", "<NA>", "NaT", "--")  # As text: also NumPy's masked value and those of pandas.
JOINER = ": "
"""What stands between the parts of a name, as in “mass: Gentoo”."""
Levels = tuple[Sequence[str], Indices]
"""The names in a column, and each row's place among them: -1 where it has none."""


def name_of(key: Hashable) -> str:
    """A key as it stands in a legend.

    >>> name_of(("mass", "Gentoo"))
    'mass: Gentoo'
    """
    return JOINER.join(map(str, key)) if isinstance(key, tuple) else str(key)


def label_of(value: Any) -> str:
    """The name of a condition or a subject; "" if it is missing."""
    if isinstance(value, str | bytes):
        return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    text = str(value).removesuffix(".0") if isinstance(value, Real) else str(value)
    return "" if text in _NO_LABEL else text


def split_rows(*columns: Levels) -> dict[tuple[str, ...], Indices]:
    """The rows, in their order, of each combination of names. A row that lacks a name belongs to none.

    >>> sex, site = (["f", "m"], np.array([0, 1, 0, -1])), (["A"], np.array([0, 0, 0, 0]))
    >>> {key: rows.tolist() for key, rows in split_rows(sex, site).items()}
    {('f', 'A'): [0, 2], ('m', 'A'): [1]}
    """
    places = columns[0][1]
    for names, own in columns[1:]:
        places = np.where((places < 0) | (own < 0), -1, places * len(names) + own)
    keys = list(product(*(names for names, _ in columns)))
    return dict(zip(keys, rows_by_level(places, len(keys)), strict=True))


def rows_by_level(positions: Indices, count: int) -> list[Indices]:
    """For each level from 0 to `count` - 1, its rows in their order."""
    order = np.argsort(positions.astype(np.int16) if count < 2**15 else positions, kind="stable")
    return split_at(order, np.searchsorted(positions[order], np.arange(count)))[1:]


def check_group_count(count: int, most: int) -> None:
    """Refuse more groups than a figure can hold."""
    if count > most:
        raise InputError(
            f"There are {count:,} groups, and at most {most} can be drawn. Split by another column, or by none."
        )


def try_each(
    groups: Mapping[Key, Member], make: Callable[[Key, Member], Result]
) -> tuple[dict[Key, Result], dict[Key, str]]:
    """The result of each group that has one, and the reason for each that has none."""
    results, failures = {}, {}
    for key, member in groups.items():
        try:
            results[key] = make(key, member)
        except InputError as error:
            failures[key] = str(error)
    return results, failures


def each_group(
    groups: Mapping[Key, Member], make: Callable[[Key, Member], Result]
) -> tuple[dict[Key, Result], dict[Key, str]]:
    """As ``try_each``, but it is an error if no group has a result."""
    results, failures = try_each(groups, make)
    if failures and not results:
        key, reason = next(iter(failures.items()))
        raise InputError(reason if len(failures) == 1 else f"No group can be drawn. {name_of(key)}: {reason}")
    return results, failures


def failure_notes(failures: Mapping[Key, str]) -> list[Note]:
    """A note on each group that has no result."""
    return [
        Note("failure", f"{name_of(key)} is not drawn. {reason}", weight="caution") for key, reason in failures.items()
    ]

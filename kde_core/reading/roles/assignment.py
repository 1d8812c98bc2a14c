"""Roles and their columns. `propose` is the one function that fills in the roles which the user left open."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from kde_core.errors import InputError
from kde_core.notes import Note, Question, Stakes
from kde_core.reading.cells.accounts import Choice, listed, quoted
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.lookup import find, joined, lookup, numeric
from kde_core.reading.roles.kinds import measured


@dataclass(frozen=True)
class Role:
    """One thing that a column can mean.

    Attributes:
        keyword: The option that gives the role to a column.
        proposal: Finds the likeliest columns while that option is left open. It may ask a question.
        suits: Whether the picker offers a column.
        numeric: Whether its columns must hold numbers.
        joins: Whether several columns are one, with a level for each combination of theirs.
        implied: By name, the makers of columns that no table holds, for the user to choose all the same.
    """

    keyword: str
    proposal: Callable[["Roles"], Sequence[Column | None]] = lambda roles: ()
    suits: Callable[[Column], bool] = lambda column: column.kind == "number"
    numeric: bool = False
    joins: bool = False
    implied: Mapping[str, Callable[["Roles"], list[Column]]] = field(default_factory=dict)


@dataclass
class Roles:
    """The columns of one table by their roles, with notes and questions on how they were proposed.

    Attributes:
        layout: A key of `LAYOUTS`.
        named: Whether the table has a header.
        given: The user's options. None leaves a role open, and False gives it to no column.
    """

    columns: Sequence[Column]
    layout: str
    named: bool
    given: Mapping[str, Any]
    assigned: dict[str, list[Column]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)

    def every(self, keyword: str) -> list[Column]:
        """The columns that have a role."""
        return self.assigned.get(keyword, [])

    def one(self, keyword: str) -> Column | None:
        """The column that has a role, or the combination of several."""
        return joined(found) if (found := self.every(keyword)) else None

    @property
    def free(self) -> list[Column]:
        """The columns that have no role yet."""
        taken = {column for columns in self.assigned.values() for column in columns}
        return [column for column in self.columns if column not in taken]

    def free_measured(self) -> list[Column]:
        """The measured ones among those. It is an error if there are none."""
        if found := measured(self.free):
            return found
        names = listed([column.name for column in self.columns])
        raise InputError(f"No column looks like measured values, only like labels or row numbers. Name one of {names}.")

    @property
    def options(self) -> dict[str, Any]:
        """The options that give each role its columns again."""
        return {keyword: names_of(columns) for keyword, columns in self.assigned.items()}

    def ask(self, text: str, answers: Mapping[str, Any], stakes: Stakes = "findings") -> None:
        """Put a question. Its first answer is the one that is being proposed."""
        self.notes.append(Question("roles", text, answers, stakes))


def names_of(columns: Sequence[Column]) -> Any:
    """The value of an option that names these columns: False for none, a name, or a list of several."""
    names = [column.name for column in columns]
    return names if len(names) > 1 else names[0] if names else False


def propose(wanted: Sequence[Role], roles: Roles) -> Roles:
    """Give the `wanted` roles their columns: first those that the user named, then the others in their order."""
    for role in wanted:
        if (names := roles.given.get(role.keyword)) is not None:
            roles.assigned[role.keyword] = _named(roles, role, names)
    for role in wanted:
        if role.keyword not in roles.assigned:
            roles.assigned[role.keyword] = [column for column in role.proposal(roles) if column]
    for role in wanted if len(roles.columns) > 1 else ():
        chosen = roles.every(role.keyword)
        is_main = role.keyword in ("column", "columns")  # Any other role is offered only what is not the values.
        others = [c for c in roles.columns if role.suits(c) and (is_main or [c] != roles.every("column"))]
        implied = role.implied if len(roles.every("column")) > 1 else ()
        if offered := list(dict.fromkeys([*(column.name for column in (*others, *chosen)), *implied])):
            roles.choices.append(Choice.among(role.keyword, names_of(chosen), offered))
    return roles


def _named(roles: Roles, role: Role, names: Any) -> list[Column]:
    if names is False or (isinstance(names, str) and not names):
        return []
    several = names if isinstance(names, list | tuple) else [names]
    implied = [
        make(roles) for name, make in role.implied.items() if name in several and not lookup(roles.columns, name)
    ]
    columns = [*roles.columns, *chain.from_iterable(implied)]
    found = list(dict.fromkeys(find(columns, name) for name in several))
    if len(found) > 1 and not role.joins and not role.numeric:
        raise InputError(f"The option {role.keyword} takes one column, not {quoted(', '.join(map(str, several)))}.")
    return list(map(numeric, found)) if role.numeric else found

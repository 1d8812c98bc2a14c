"""How options are declared, as the typed attributes of a view's settings, and how their values are read and checked."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, ClassVar, Literal, Self

from kde_core.axis.times import is_moment
from kde_core.errors import InputError
from kde_core.reading.cells.where import Clause
from kde_core.reading.table import Table

Options = Mapping[str, Any]
"""Values by name, as the page, a link or the command line gives them: not yet checked."""
Choices = Sequence[tuple[str, str]]
Kind = Literal["flag", "flag or number", "choice", "choices", "number", "integer", "range", "numbers", "text", "filter"]
Section = Literal["roles", "other roles", "reading", "data", "common", "more", "figure", "hidden"]
CHOOSING = ("roles", "other roles", "reading", "data")
"""The sections of the options that say which numbers of the input to use."""
FOR_FILE = "@"
"""An option named ``skip@a.csv`` holds for that file alone."""
OPEN_ENDS = ("", "none", "inf", "+inf", "-inf")


@dataclass(frozen=True)
class Option:
    """One setting: a field of the page's form and an argument of the command line.

    Attributes:
        choices: Pairs of value and label, or a function that takes them from the table.
        section: Where the form shows it. The "roles" stand above the figure.
        keyword: The reader's name for it, if that is another.
        low, high: The limits of a number, included; ``positive`` also excludes 0.
        dated: Whether an end of a range may be a date or a clock time, which stays text.
        amount: The label of the number that goes with a flag.
        buttons: The choices, with short labels, that the page also shows as a switch beside the figure.
        blank: What leaving it open means.
        private: Whether the value can be data, a name in them or free text, so that no link holds it as it is.
        harmless: A pattern for the texts of a private option that a link may hold all the same.
        shown: Whether the form shows it, given the table and the settings.
        conflict: Why the settings cannot stand together; asked with this option set.
        clears: Options that the form resets when this one changes.
        pins: Options whose guessed value the form fixes when this one changes, since that gives it its unit.
        brings: Options that a switch brings into play. A wrong value of theirs goes when it is switched off.
        hints: For each choice, a sentence that the form shows while it is chosen.
        guessed: Whether it names a column that the reader guesses unless any column is named. "None" is then a choice.
        optional: Whether "None" is a choice for another column that the reader looks for.
        singly: Whether its argument takes one of several choices at a time.
        repeated: The name of an argument that takes one of its items, and is given again for each.
        joins: Whether a choice may also be a list of several, as when groups come from two columns.
        rare: Whether few tables have this role, so that the page shows it whenever it is proposed.
        per_file: Whether each of several files can have its own value.
        place: Options stand in the order of this, which is that of their declaration.
    """

    name: str
    label: str
    help: str
    kind: Kind
    default: Any = None
    section: Section = "more"
    choices: Choices | Callable[[Table], Choices] = ()
    low: float = -math.inf
    high: float = math.inf
    positive: bool = False
    dated: bool = False
    amount: str = ""
    buttons: Choices = ()
    blank: str = "automatic"
    private: bool = False
    harmless: str = ""
    shown: Callable[[Table, Any], object] | None = None
    conflict: Callable[[Any], str | None] | None = None
    clears: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()
    brings: tuple[str, ...] = ()
    hints: Mapping[str, str] = field(default_factory=dict)
    guessed: bool = False
    optional: bool = False
    singly: bool = False
    repeated: str = ""
    joins: bool = False
    rare: bool = False
    keyword: str = ""
    per_file: bool = False
    place: float = field(default_factory=count().__next__)

    def __set_name__(self, owner: type, name: str) -> None:
        object.__setattr__(self, "name", name)

    @property
    def known_as(self) -> str:
        """The name by which the reader takes it, and offers it."""
        return self.keyword or self.name

    def parse(self, value: Any) -> Any:
        """The JSON value for what was typed or given; nothing gives the default.

        >>> Option("bounds", "Bounds", "", "range").parse(["0,5", ""])
        [0.5, None]
        """
        if value is None or (isinstance(value, str | list | tuple) and len(value) == 0):
            return self.default
        if value is False and (callable(self.choices) or self.kind == "text"):
            return False  # No column, and none guessed.
        readers: dict[Kind, Callable[[Any], Any]] = {
            "flag": self._flag,
            "flag or number": lambda given: given if isinstance(given, bool) else self._number(given),
            "number": self._number,
            "integer": self._number,
            "choice": self._choice,
            "text": self._choice,
            "range": lambda ends: self._range(self._items(ends)),
            "numbers": lambda items: list(map(self._number, self._items(items))) or self.default,
            "choices": lambda items: list(map(self._word, self._items(items))),
            "filter": lambda items: [str(Clause.of(item)) for item in self._items(items)],
        }
        return readers[self.kind](value)

    def _flag(self, value: Any) -> bool:
        if not isinstance(value, bool):
            raise self._refusal("true or false", value)
        return value

    def _choice(self, value: Any) -> str | list[str]:
        """One word. A list of one is a column that was carried over from a view which takes several."""
        if not isinstance(value, list | tuple) or (len(value) > 1 and not self.joins):
            return self._word(value)
        words = list(dict.fromkeys(map(self._word, value)))
        return words if len(words) > 1 else words[0] or self.default

    def _items(self, value: Any) -> Sequence[Any]:
        if isinstance(value, str):
            return self._split(value) if self.kind in ("numbers", "range") else [value]
        if isinstance(value, int | float) and self.kind != "range":
            return [value]
        if not isinstance(value, list | tuple):
            raise self._refusal("a list", value)
        return value

    def _word(self, value: Any) -> str:
        if not isinstance(value, str | int | float):
            raise self._refusal("text", value)
        known = [] if callable(self.choices) else [choice for choice, _ in self.choices]
        if known and str(value) not in known:
            raise self._refusal(f"one of {', '.join(known)}", value)
        return str(value)

    def _number(self, value: Any) -> float:
        text = str(value).strip().replace("\N{MINUS SIGN}", "-")
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise self._refusal(f"written as {text.replace(',', '')} or {text.replace(',', '.')}", value)
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            raise self._refusal("a number", value) from None
        if not math.isfinite(number):
            raise self._refusal("a finite number", value)
        if self.positive and number <= 0:
            raise self._refusal("above 0", value)
        if not self.low <= number <= self.high:
            limit = f"at least {self.low:,.15g}" if number < self.low else f"at most {self.high:,.15g}"
            raise self._refusal(limit, value)
        if self.kind == "integer" and not number.is_integer():
            raise self._refusal("a whole number", value)
        return int(number) if self.kind == "integer" else number

    def _range(self, value: Sequence[Any]) -> list[float | str | None] | None:
        if len(value) != 2:
            raise self._refusal("two numbers", value)
        low, high = (self._end(str(end).strip()) for end in value)
        if isinstance(low, float) and isinstance(high, float) and low >= high:
            raise InputError(f"{self.label}: the first number, {low:g}, must be below the second, {high:g}.")
        # Where blanks ask for a guess, two open ends that are spelled out say something else.
        spelled = self.blank == "automatic" and any(str(end).strip() for end in value)
        return None if low is None and high is None and not spelled else [low, high]

    def _end(self, text: str) -> float | str | None:
        if self.dated and is_moment(text):
            return text
        return None if text.lower() in OPEN_ENDS else self._number(text)

    def _split(self, text: str) -> list[str]:
        """The items of a typed list. Among spaces or semicolons, a comma inside an item is a decimal mark."""
        items = [item for item in re.split(r",?[\s;]+", text.strip().strip(",")) if item]
        if len(items) != 1 or re.fullmatch(r"-?0,\d+", items[0]):
            return items
        if self.kind == "numbers" and re.fullmatch(r"-?\d+,\d+", items[0]):
            raise self._refusal(f"written as {items[0].replace(',', '.')} or {items[0].replace(',', ' ')}", text)
        return items[0].split(",")

    def _refusal(self, wanted: str, value: Any) -> InputError:
        return InputError(f"{self.label} must be {wanted}, not {str(value)[:40]!r}.")


def option(label: str, help: str, kind: Kind, default: Any = None, section: Section = "more", **details: Any) -> Any:
    """Declares an attribute of ``Settings``; the arguments are those of ``Option``."""
    return Option("", label, help, kind, default, section, **details)


class Settings:
    """Checked values of options, as typed attributes. Values that are not declared are dropped.

    >>> class Tuning(Settings):
    ...     width: float | None = option("Width", "The kernel's width.", "number")
    >>> Tuning({"width": "0,5", "window": [0, 1]}).width
    0.5
    """

    declared: ClassVar[tuple[Option, ...]] = ()

    def __init_subclass__(cls) -> None:
        members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
        cls.declared = tuple(sorted((m for m in members.values() if isinstance(m, Option)), key=lambda m: m.place))

    def __init__(self, given: Options, *, lenient: bool = False) -> None:
        """If ``lenient``, a value that cannot be read gives way to the default, and conflicts pass.

        ``faults`` then says what is wrong, by name.
        """
        self.faults: dict[str, str] = {}

        def parsed(each: Option, key: str) -> Any:
            try:
                return each.parse(given.get(key))
            except InputError as error:
                self.faults[key] = str(error)
                return each.default

        for each in self.declared:
            setattr(self, each.name, parsed(each, each.name))
        self.own: dict[str, Any] = {}
        for key in given:
            declared = self.declaration(key) if FOR_FILE in key else None
            if declared and (value := parsed(declared, key)) is not None:
                self.own[key] = value
        for each in self.declared:
            if each.conflict and getattr(self, each.name) != each.default and (reason := each.conflict(self)):
                self.faults[each.name] = reason
        if self.faults and not lenient:
            raise InputError(next(iter(self.faults.values())))

    @classmethod
    def declaration(cls, key: str) -> Option | None:
        """The option that a name sets, for all files or for one."""
        name, mark, _ = key.partition(FOR_FILE)
        return next((each for each in cls.declared if each.name == name and (each.per_file or not mark)), None)

    @classmethod
    def name_for(cls, keyword: str) -> str:
        """The option that stands for one of the reader's keywords."""
        return next((each.name for each in cls.declared if each.keyword == keyword), keyword)

    def keywords(self, wanted: Collection[str]) -> dict[str, Any]:
        """The options that are set, as the `wanted` keywords of the reader. Those of single files are `per_file`."""
        found: dict[str, Any] = {}
        for key, value in self.values.items():
            each, file = self.declaration(key), key.partition(FOR_FILE)[2]
            if each and each.known_as in wanted and value is not None:
                own = found.setdefault("per_file", {}).setdefault(file, {}) if file else found
                own[each.known_as] = value
        return found

    @classmethod
    def borrowed(cls, name: str, **changes: Any) -> Any:
        """One of the declarations, for other settings to use."""
        return replace(getattr(cls, name), **changes)

    @property
    def values(self) -> dict[str, Any]:
        """Every option's value, by name."""
        return {each.name: getattr(self, each.name) for each in self.declared} | self.own

    def changed(self, changes: Options) -> Self:
        """A copy with other values, which are not checked."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), **changes)
        return other

    def in_force(self, automatic: Options) -> Self:
        """A copy in which what was left open has the value that was taken for it."""
        return self.changed({name: value for name, value in automatic.items() if vars(self).get(name) is None})

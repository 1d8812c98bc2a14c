"""Results kept from one report to the next."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from kde_core.errors import InputError
from kde_core.notes import Note, Question

if TYPE_CHECKING:
    from concurrent.futures import Executor

Value = TypeVar("Value")


class Cache:
    """Keeps the last few results of each kind for one table, so that memory stays bounded.

    Work that is not kept yet names its stage to ``progress``, may tell ``advance`` the share of it that is done,
    and may be spread over an ``executor``. If ``hasty``, the report may leave its slowest part for a second call.
    If ``withholding``, a question is open, and the report is to make no findings.

    >>> cache = Cache()
    >>> cache.get("fit", ["gaussian"], lambda: 1), cache.get("fit", ["gaussian"], lambda: 2)
    (1, 1)
    """

    def __init__(self, progress: Callable[[str], None] = lambda stage: None) -> None:
        self.progress = progress
        self.advance: Callable[[float], None] = lambda share: None
        self.executor: Executor | None = None
        self.hasty = False
        self.withholding = False
        self._kinds: dict[str, OrderedDict[str, Any]] = {}

    def withholds(self, notes: Iterable[Note]) -> bool:
        """Whether findings are to be left out, as they also are if one of these notes is a question that holds them."""
        return self.withholding or any(isinstance(note, Question) and note.stakes == "findings" for note in notes)

    def holds(self, kind: str, key: object) -> bool:
        """Whether ``get`` would answer at once."""
        return repr(key) in self._kinds.get(kind, ())

    def get(self, kind: str, key: object, make: Callable[[], Value], *, stage: str = "", keep: int = 2) -> Value:
        """The result of ``make`` for a key of plain values; ``stage`` is announced if it has to run."""
        kept, text = self._kinds.setdefault(kind, OrderedDict()), repr(key)
        if text not in kept:
            if stage:
                self.progress(stage)
            try:
                kept[text] = make()
            except InputError as error:
                kept[text] = InputError(str(error))
        kept.move_to_end(text)
        while len(kept) > keep:
            kept.popitem(last=False)
        value: Value = kept[text]
        if isinstance(value, InputError):
            raise InputError(str(value))
        return value

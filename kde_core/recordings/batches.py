"""The one way in which work on each unit is shared out, and its progress told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from kde_core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], object]
_BATCH = 12  # Units in a task: a tenth of a second in the page for their tests, and under a second for their maps.


@dataclass(frozen=True)
class Workers:
    """An executor, if there is one, and whom to tell how many units are done."""

    executor: Any = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if hasattr(self.executor, "get_executor"):  # A Client of Dask, whose own map gives futures.
            vars(self)["executor"] = self.executor.get_executor(pure=False)
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError(
                f"The executor must be one of concurrent.futures or of Dask, not {type(self.executor).__name__}."
            )

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The result for each item, in their order. It must not depend on the other items.

        >>> Workers().each(abs, [-1, 2])
        [1, 2]
        """
        batches = [items[first : first + _BATCH] for first in range(0, len(items), _BATCH)]
        results: list[Result] = []
        for batch in (map if self.executor is None else self.executor.map)(partial(_batch, work), batches):
            results += batch
            if self.progress:
                self.progress(len(results), len(items))
        return results


def _batch(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [work(item) for item in items]

"""What a lesson of the Learn view is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from kde_core.figure import Figure
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import Option, Options
from kde_core.report.sheet import Sheet


@dataclass(frozen=True)
class Scene:
    """What a lesson shows for one setting of its controls. Figures stand side by side, two to a row."""

    figures: tuple[Figure, ...]
    facts: tuple[Fact, ...] = ()
    tables: tuple[Sheet, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Lesson:
    """A few sentences, live controls, and the scene that they give.

    Attributes:
        key: The lesson's name in links, which therefore never changes.
        text: Short paragraphs of plain text for the given values which, as for ``hidden``, may be unchecked.
        options: The controls. A number with both limits is a slider, on a log scale if it is ``positive``.
            The page adds ``seed``.
        run: Makes the scene from checked values of the controls; the cache outlives the call.
        hidden: The names of the controls that have no effect under the given values.
    """

    key: str
    title: str
    text: Callable[[Options], tuple[str, ...]]
    options: tuple[Option, ...]
    run: Callable[[Options, Cache], Scene]
    hidden: Callable[[Options], tuple[str, ...]] = lambda options: ()

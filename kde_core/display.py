"""How results draw themselves, and show themselves in a notebook."""

from collections.abc import Callable
from typing import Any, ClassVar


class Shown:
    """Base of results that have a figure.

    Figures are built on results, so results cannot import them. The package hands down what draws them.
    """

    _drawing: ClassVar[Callable[[str], Callable[..., Any]]]

    def plot(self, ax: Any = None, **keywords: Any) -> Any:
        """Draw the result with Matplotlib, and return the axes. The keywords are those of ``kc.plot``.

        >>> import kde_core as kc
        >>> from matplotlib.figure import Figure
        >>> kc.density([1, 2, 4, 8]).plot(Figure().add_subplot(), label="mine").get_legend_handles_labels()[1]
        ['mine']
        """
        return Shown._drawing("plot")(self, ax=ax, **keywords)

    def _with_notes(self, summary: str) -> str:
        """A ``repr``: the summary, and each of the result's notes on a line of its own."""
        return "\n  Note: ".join([summary, *getattr(self, "notes", ())])

    def _repr_html_(self) -> str:
        return str(Shown._drawing("to_html")(self))

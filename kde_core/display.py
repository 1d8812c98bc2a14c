"""How results show themselves in a notebook."""

from collections.abc import Callable
from typing import ClassVar


class Shown:
    """Base of results that a notebook shows as a figure with a summary.

    Figures are built on results, so results cannot import them. The package hands down what draws them.
    """

    to_html: ClassVar[Callable[["Shown"], str]]

    def _repr_html_(self) -> str:
        return Shown.to_html(self)

"""How results show themselves in a notebook."""

from importlib import import_module


class Shown:
    """Base of results that a notebook shows as a figure with a summary."""

    def _repr_html_(self) -> str:
        # Looked up by name: reports are built on results, so results must not import them.
        return str(import_module("kde_core.views.plots").to_html(self))

"""What a view is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from kde_core.figure import Figure
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.settings import ViewSettings

Chosen = TypeVar("Chosen", bound=ViewSettings)


@dataclass(frozen=True)
class View(Generic[Chosen]):
    """One kind of analysis: a tab of the page and a command.

    Attributes:
        name: The command, and the view's name in links and JSON, which therefore never changes.
        settings: Its options. The form, the arguments and the links are made from them.
        build: Makes the report. Whatever the first answer does not need, it imports when it is called.
        usage: Examples for ``--help``, without the command.
        tab: Its name in the page, if it is there; ``example`` is the built-in one that it opens on.
        figure: Draws a result of the library, if it is one of this view's.
        aliases: Further arguments for some options.
        each: What it analyses many of, such as "unit". The command then takes ``--jobs``, ``--pages`` and ``--npz``.
    """

    name: str
    help: str
    settings: type[Chosen]
    build: Callable[[Table, Chosen, Cache], Report]
    usage: tuple[str, ...]
    tab: str = ""
    example: str = ""
    figure: Callable[[object], Figure | None] = lambda result: None
    aliases: Mapping[str, str] = field(default_factory=dict)
    each: str = ""

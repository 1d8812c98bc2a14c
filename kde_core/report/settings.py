"""The settings that every view has, and the choices that come from the table."""

import math
from functools import partial
from typing import Any, Literal

from kde_core.reading.cells.times import CLOCKS, DATE_ORDERS
from kde_core.reading.layouts import LAYOUT_LABELS
from kde_core.reading.options import ALL, KEEPABLE, MEANINGS_OF_NA, sheet_label
from kde_core.reading.table import Table
from kde_core.reading.text.dialect import DECIMALS, DELIMITERS
from kde_core.report.option import Choices, Kind, Options, Section, Settings, option

MOST_CHOICES = 200
NUMBERS = r"[-+.,;\d\se]*\d"
"""The pattern of a text that names nothing."""
ColumnName = str | list[str] | Literal[False] | None
"""A column by its name or number, or several; False for none, and None for a guess."""


def numeric_columns(table: Table) -> Choices:
    """The columns that hold numbers."""
    return [(column.name, column.name) for column in table.shared_columns[:MOST_CHOICES] if column.is_numeric]


def label_columns(table: Table) -> Choices:
    """The columns that could name groups, trials or classes."""
    return [(column.name, column.name) for column in table.shared_columns[:MOST_CHOICES] if column.kind != "time"]


def role_option(label: str, help: str, kind: Kind = "choice", section: Section = "roles", **details: Any) -> Any:
    """Declares a role: an option that names columns, by default of numbers. It is shown if the reader offers some."""
    defaults = {"choices": numeric_columns, "shown": never}
    return option(label, help, kind, section=section, private=True, **defaults | details)


def group_option(label: str, help: str, **details: Any) -> Any:
    """Declares the role of one or two columns of labels."""
    return role_option(
        label, f"{help} Two make one for each combination.", choices=label_columns, joins=True, **details
    )


def seed_option(help: str = "The seed of every random draw.", default: int = 0, **details: Any) -> Any:
    """Declares a seed."""
    return option("Seed", help, "integer", default, low=0, high=2**31 - 1, **details)


def never(table: Table, settings: Settings) -> bool:
    """For options that the form shows only when they are set, or when the reader offers them."""
    return False


def _has_cells(table: Table, settings: Settings) -> bool:
    """Whether any file is not a sorted recording, which has nothing to correct."""
    return len(table.held) < len(table.parts)


def _is_text(table: Table, settings: Settings) -> bool:
    return _has_cells(table, settings) and not table.sheets


_correction = partial(option, section="reading", per_file=True)
_figure_text = partial(option, kind="text", section="figure", private=True, place=math.inf)


class ReadingSettings(Settings):
    """The corrections of the reader's guesses."""

    file: str | None = option(
        "Options for",
        "Choose one of the files to give it its own columns and corrections.",
        "choice",
        section="reading",
        choices=lambda table: [(part.name, part.name) for part in table.parts],
        blank="all files",
        private=True,
        shown=lambda table, settings: len(table.parts) > 1,
    )
    sheet: str | None = _correction(
        "Sheet",
        "A sheet, a variable, or a block, grid or list within the file; or * for all of them, as groups.",
        "choice",
        choices=lambda table: [(name, sheet_label(name)) for name in (*table.sheets, ALL)],
        harmless=r"\*",
        private=True,
        shown=lambda table, settings: len(table.sheets) > 1,
    )
    layout: str | None = _correction(
        "Layout", "How the numbers are arranged.", "choice", choices=LAYOUT_LABELS, shown=_has_cells
    )
    delimiter: str | None = _correction(
        "Separator",
        "What stands between the cells of a line.",
        "choice",
        choices=tuple(DELIMITERS.items()),
        shown=_is_text,
    )
    decimal: str | None = _correction(
        "Decimal mark",
        "Whether one and a half is written 1.5 or 1,5.",
        "choice",
        choices=tuple(DECIMALS.items()),
        shown=_is_text,
    )
    header: bool | None = _correction("Header", "Whether the first row names the columns.", "flag", shown=never)
    skip: int | None = _correction("Lines to skip", "Lines to pass over at the top.", "integer", low=0, shown=_is_text)
    dates: str | None = _correction(
        "Dates", "How to read a date such as 01/02/2024.", "choice", choices=tuple(DATE_ORDERS.items()), shown=never
    )
    clock: str | None = _correction(
        "Clock times", "How to read a time such as 2:51.", "choice", choices=tuple(CLOCKS.items()), shown=never
    )
    na: str | None = _correction(
        "NA among labels",
        "What NA or null is in a column of labels.",
        "choice",
        choices=tuple(MEANINGS_OF_NA.items()),
        shown=never,
    )
    encoding: str | None = _correction(
        "Encoding",
        "The text encoding of a file that is not UTF-8, UTF-16 or Windows-1252, such as cp1251.",
        "text",
        private=True,
        harmless=r"(?i)(cp|windows|iso|latin|utf|koi|gb|big)[-_\d]+(r|u|le|be)?|gbk|shift.?jis|euc.?(jp|kr)|mac.?roman",
        shown=lambda table, settings: table.name and _is_text(table, settings),
    )
    keep: list[str] | None = _correction(
        "Keep",
        "What the reader is not to take out or fill in.",
        "choices",
        choices=tuple(KEEPABLE.items()),
        shown=never,
    )
    omit: list[float] | None = _correction(
        "Lines to leave out",
        "The numbers of lines that are not data.",
        "numbers",
        low=1,
        blank="none",
        shown=_has_cells,
    )


class ViewSettings(ReadingSettings):
    """Base of the settings of a view."""

    title: str | None = _figure_text("Title", "A title above the figure.", blank="none")
    x_label: str | None = _figure_text("Horizontal axis", "The label of the horizontal axis.")
    y_label: str | None = _figure_text("Vertical axis", "The label of the vertical axis.")


class FilterSettings(ViewSettings):
    """The rows that a view uses."""

    where: list[str] | None = option(
        "Only rows",
        "Use only the rows that meet a clause such as site=A,B or site!=C or age>=18. Several must all hold.",
        "filter",
        section="roles",
        blank="all",
        private=True,
        shown=lambda table, settings: len(table.filter_columns("density")) > 1,
        place=1e9,
    )


def reading_options(options: Options) -> dict[str, Any]:
    """The corrections among the options, as keywords for ``read_table``."""
    return ReadingSettings(options).keywords([each.name for each in ReadingSettings.declared if each.per_file])


def proportional_option(**details: Any) -> Any:
    """Declares whether a typed bandwidth scales each group's own, as the page's slider asks."""
    text = "A typed bandwidth is the first group's, and scales each other group's own by the same factor."
    return option("Keep the groups' widths in proportion", text, "flag", False, **details)


amount_option = partial(option, kind="number", positive=True, blank="optimal")

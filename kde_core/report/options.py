"""Options that every view has."""

from typing import TYPE_CHECKING

from kde_core.report.option import Choices, Options

if TYPE_CHECKING:
    from kde_core.reading import Table

from kde_core.reading import LAYOUTS, Table
from kde_core.reading.cells.times import DATE_ORDERS
from kde_core.reading.text.dialect import DECIMALS, DELIMITERS
from kde_core.report.option import Option

MOST_CHOICES = 200


def numeric_columns(table: "Table", options: Options) -> Choices:
    """The columns that hold numbers."""
    return [(column.name, column.name) for column in table.columns[:MOST_CHOICES] if column.values.dtype.kind == "f"]


def label_columns(table: "Table", options: Options) -> Choices:
    """The columns that could name groups, trials or classes."""
    return [(column.name, column.name) for column in table.columns[:MOST_CHOICES] if column.kind != "time"]


def has_labels(table: "Table", options: Options) -> bool:
    """Whether some column looks as if it named groups or trials."""
    return has_columns(table, options) and any(column.kind in ("label", "category") for column in table.columns)


def has_columns(table: "Table", options: Options) -> bool:
    """Whether there are columns to choose between."""
    return len(table.columns) > 1 and table.layout not in ("sample", "trials", "matrix", "matrix-columns")


def _never(table: Table, options: Options) -> bool:
    """For corrections that appear only when the reader offers them."""
    return False


def _is_text(table: Table, options: Options) -> bool:
    return not table.sheets


READING = (
    Option(
        "sheet",
        "Sheet",
        "The sheet of a workbook, or the variable of a .mat or .npz file.",
        "choice",
        section="reading",
        choices=lambda table, options: [(name, name) for name in table.sheets],
        private=True,
        shown=lambda table, options: len(table.sheets) > 1,
    ),
    Option(
        "layout",
        "Layout",
        "How the numbers are arranged.",
        "choice",
        section="reading",
        choices=tuple(LAYOUTS.items()),
    ),
    Option(
        "delimiter",
        "Separator",
        "What stands between the cells of a line.",
        "choice",
        section="reading",
        choices=tuple(DELIMITERS.items()),
        shown=_is_text,
    ),
    Option(
        "decimal",
        "Decimal mark",
        "Whether one and a half is written 1.5 or 1,5.",
        "choice",
        section="reading",
        choices=tuple(DECIMALS.items()),
        shown=_is_text,
    ),
    Option("header", "Header", "Whether the first row names the columns.", "flag", section="reading", shown=_never),
    Option(
        "skip", "Lines to skip", "Lines to pass over at the top.", "integer", section="reading", low=0, shown=_is_text
    ),
    Option(
        "dates",
        "Dates",
        "How to read a date such as 01/02/2024.",
        "choice",
        section="reading",
        choices=tuple(DATE_ORDERS.items()),
        shown=_never,
    ),
    Option(
        "encoding",
        "Encoding",
        "The text encoding of a file, such as cp1252 or utf-16.",
        "text",
        section="reading",
        blank="utf-8",
        shown=lambda table, options: bool(table.name) and not table.sheets,
    ),
)

FIGURE_TEXT = (
    Option("title", "Title", "A title above the figure.", "text", section="figure", blank="none", private=True),
    Option("x_label", "Horizontal axis", "The label of the horizontal axis.", "text", section="figure", private=True),
    Option("y_label", "Vertical axis", "The label of the vertical axis.", "text", section="figure", private=True),
)

SEED = Option("seed", "Seed", "The seed of every random draw.", "integer", default=0, low=0, high=2**31 - 1)

"""What calamine does not tell of a sheet, found in the XML of an .xlsx or .ods file before calamine opens it.

calamine lays a sheet out as a full grid, so two cells that lie far apart can take gigabytes. It also knows nothing of
hidden rows, and gives a formula without a saved value as an empty cell.
"""

import posixpath
import re
from dataclasses import dataclass, field

from kde_core.errors import InputError
from kde_core.reading.limits import check_cells

Members = dict[str, bytes]
"""The files in a zip archive, by path."""
LAST_ROW = 1_048_576  # The limit of Excel. calamine would drop any later rows of an .ods file.

# The markup of .xlsx is that of ECMA-376, part 1. The name of any element may have a prefix.
SHEET_ID = re.compile(rb"<(?:\w+:)?sheet\s[^>]*:id=[\"']([^\"']+)")
RELATION = re.compile(rb"Relationship(?=[^>]*\sId=[\"']([^\"']+))[^>]*\sTarget=[\"']([^\"']+)")
NUMBERED_ROW = re.compile(rb'<(?P<prefix>(?:\w+:)?)row\b[^>]*? r="(?P<number>\d+)"')
FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>(?!</)')
LAST_FILLED_ROW = re.compile(rb'(?s).* r="[A-Z]+(\d+)"[^>/]*>(?!</)')
HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^>]* hidden="[1t])[^>]* r="(\d+)"')
FORMULA = re.compile(
    rb'<(?:\w+:)?c(?=[^>]* r="[A-Z]+(?P<row>\d+)")(?P<attributes>[^>]*)>\s*'
    rb"<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v\b[^>]*>(?P<value>[^<\s]*))?"
)

# The markup of .ods is that of OpenDocument 1.3, part 3.
TABLE = re.compile(rb"<table:table\s")
ROW = re.compile(rb"<table:table-row(?![\w-])([^>]*)")
REPEATED_ROWS = re.compile(rb"number-rows-repeated\s*=\s*.\+?(\d+)")
REPEATED_COLUMNS = re.compile(rb"number-columns-repeated\s*=\s*.\+?(\d+)")
HIDDEN = re.compile(rb"visibility=.(?:collapse|filter)")
UNSAVED = re.compile(rb"<table:table-cell(?![^>]*office:(?:\w+-)?value=|[^>]*value-type=.string)[^>]*table:formula")


@dataclass
class Outline:
    """A sheet's last filled row and column, its hidden rows, and the row of each formula without a saved value."""

    height: int = 0
    width: int = 0
    hidden: list[int] = field(default_factory=list)
    unsaved: list[int] = field(default_factory=list)

    def reach(self, row: int, column: int) -> None:
        """Take in a filled cell, and refuse the sheet if it then passes a limit."""
        self.height = max(self.height, row)
        self.width = max(self.width, column)
        check_cells(self.height * self.width)
        if row > LAST_ROW:
            raise InputError(f"The sheet has a row past {LAST_ROW:,}, so the workbook is damaged. Save it again.")


def xlsx_sheets(members: Members) -> list[str]:
    """The path of each sheet, in the workbook's order."""
    targets = dict(RELATION.findall(members["xl/_rels/workbook.xml.rels"]))
    sheets = SHEET_ID.findall(members["xl/workbook.xml"])
    return [posixpath.join("/xl", targets[sheet].decode()).lstrip("/") for sheet in sheets]


def first_rows(sheet: bytes, count: int) -> bytes:
    """A sheet of an .xlsx file, cut off after the row numbered `count`."""
    for row in NUMBERED_ROW.finditer(sheet):
        if int(row["number"]) > count:
            return sheet[: row.start()] + b"</%ssheetData>" % row["prefix"]
    return sheet


def without_stand_ins(sheet: bytes, workbook: bytes) -> bytes:
    """Programs that cannot calculate save either nothing, or 0 for every formula with a request to recalculate."""
    suspect = b'fullCalcOnLoad="1"' in workbook and b"f>" in sheet
    if suspect and all(formula["value"] == b"0" for formula in FORMULA.finditer(sheet)):
        return FORMULA.sub(lambda formula: formula[0].removesuffix(b"0"), sheet)
    return sheet


def xlsx_outline(sheet: bytes) -> Outline:
    """The size that a sheet claims for itself may be far off, so its cells are measured."""
    outline = Outline()
    if last_row := LAST_FILLED_ROW.match(sheet):
        columns = set(FILLED_COLUMN.findall(sheet))
        outline.reach(int(last_row[1]), max(map(_column_number, columns)))
    if b' hidden="' in sheet:
        outline.hidden = [int(row) for row in HIDDEN_ROW.findall(sheet)]
    if b"f>" in sheet:
        empty = (formula for formula in FORMULA.finditer(sheet) if not formula["value"])
        outline.unsaved = [int(formula["row"]) for formula in empty if b't="str"' not in formula["attributes"]]
    return outline


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def ods_outlines(content: bytes) -> list[Outline]:
    """The outline of each sheet, in the workbook's order."""
    return [_ods_outline(table) for table in TABLE.split(content)[1:]]


def _ods_outline(table: bytes) -> Outline:
    """A few bytes may repeat a row a million times. Empty rows and cells after the last filled ones cost nothing."""
    outline, passed = Outline(), 0
    parts = ROW.split(table[: table.rfind(b"</table:table>")])
    tags = {tag: (REPEATED_ROWS.search(tag), HIDDEN.search(tag)) for tag in set(parts[1::2])}
    has_formulas = b"table:formula" in table
    for tag, row in zip(parts[1::2], parts[2::2], strict=True):
        repeated, hidden = tags[tag]
        first = passed + 1
        passed += int(repeated[1]) if repeated else 1
        last = max(row.rfind(b"office:"), row.rfind(b"table:formula")) if has_formulas else row.rfind(b"office:")
        if last < 0:
            continue
        filled = row[: row.find(b">", last)]
        repeats = REPEATED_COLUMNS.findall(filled)
        outline.reach(passed, filled.count(b"<table:") + sum(map(int, repeats)) - len(repeats))
        if hidden:
            outline.hidden += range(first, passed + 1)
        if has_formulas:
            outline.unsaved += [*range(first, passed + 1)] * len(UNSAVED.findall(row))
    return outline

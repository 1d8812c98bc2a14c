"""Reading data as people keep it, with an account of every guess and every cell left out.

bytes or text -> RawTable (files, text, workbook, matlab, arrays) -> Arrangement (layouts, roles) -> Table
Table -> Samples | Trials | Rows
"""

from kde_core.reading.cells.accounts import Choice, Omission
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.times import SECONDS
from kde_core.reading.formats import required_package
from kde_core.reading.limits import MAX_BYTES, MAX_VALUES
from kde_core.reading.options import LAYOUTS, READ_OPTIONS
from kde_core.reading.read import read_table
from kde_core.reading.select.rows import Rows
from kde_core.reading.select.samples import Samples
from kde_core.reading.select.trials import Trials
from kde_core.reading.table import Table

__all__ = [
    "LAYOUTS",
    "MAX_BYTES",
    "MAX_VALUES",
    "READ_OPTIONS",
    "SECONDS",
    "Choice",
    "Column",
    "Omission",
    "Rows",
    "Samples",
    "Table",
    "Trials",
    "read_table",
    "required_package",
]

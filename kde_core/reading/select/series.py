"""Whether rows may be the steps of a series, in which each value resembles the last."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.notes import Question
from kde_core.numerics.grids import sum_by
from kde_core.observations.replicates.series import blocks_of
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.patterns import PROBED
from kde_core.vocabulary import mentions

_LEAST_CORRELATION = 0.15  # Less inflates a variance by under a third.
_AMONG_VARIABLES = 0.4  # The same for cases with several variables and no time, which are often half sorted by some.
_EVIDENT = 3.3  # Standard errors. Independent rows pass that once in 2,000 tables.
_LONG_RUN = 10  # Rows. Labels that last so long are strata by which the table was sorted.
_SORTED = 0.9  # The share of the steps that go one way in a column that the table was sorted by.


def resemble_neighbours(samples: Iterable[tuple[Floats, Indices]], others: Sequence[Column]) -> bool:
    """Whether values follow those in the rows before them, other than through the order that a table was sorted in.

    Each sample has its values and their rows in the table, which has these `others` columns.
    """
    is_timed = any(map(_tells_time, others))
    variables = [] if is_timed else [column for column in others if column.kind == "number"]
    labels = [column for column in others if column.kind in ("label", "category")]
    products, squares, count = 0.0, 0.0, 0
    for values, rows in samples:
        if values.size < _LONG_RUN or any(map(_is_sorted, [values, *(column.values[rows] for column in variables)])):
            continue
        changes = (own[1:] != own[:-1] for own in (column.values[rows] for column in labels))
        borders = sum((own for own in changes if _LONG_RUN * own.sum() < own.size), np.zeros(values.size - 1)) > 0
        run_of, ranks = np.append(0, borders.cumsum()), np.sort(values).searchsorted(values) / values.size
        ranks -= (sum_by(run_of, ranks, 1) / sum_by(run_of, None, 1))[run_of]
        products += float((ranks[1:] * ranks[:-1]) @ ~borders)
        squares, count = squares + float(ranks @ ranks), count + values.size
    least = _AMONG_VARIABLES if variables else _LEAST_CORRELATION
    return count > 0 and products > squares * max(least, _EVIDENT / math.sqrt(count))


def _tells_time(column: Column) -> bool:
    """Whether a column holds dates or times, or is named as one that does and mostly rises."""
    is_named = column.is_numeric and mentions(column.name, "time", "date", "stratum", "step")
    return column.kind == "time" or (is_named and _is_sorted(column.values[:PROBED]))


def is_logged(columns: Sequence[Column]) -> bool:
    """Whether a column of dates or clock times goes in even steps, so that the rows are plainly consecutive."""
    steps = (np.diff(column.times.seconds[:PROBED]) for column in columns if column.times)
    return any(own.size and own[0] > 0 and np.mean(np.isclose(own, own[0])) >= _SORTED for own in steps)


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(rises + falls and max(rises, falls) >= _SORTED * (rises + falls))


def series_question(groups: Sequence[Floats]) -> tuple[bool, Question]:
    """Whether a series is taken meanwhile, and the question.

    It is for groups, if they are long enough: an interval for independent values would be far too narrow.
    """
    is_taken = len(groups) > 1 and all(values.size and blocks_of(values).enough for values in groups)
    yes, no = {"Yes, they are a series": {"serial": True}}, {"No, they are independent": {"serial": False}}
    text = "Rows resemble their neighbours. Are they consecutive, as in a time series or a Markov chain?"
    return is_taken, Question("roles", text, yes | no if is_taken else no | yes, "perhaps")

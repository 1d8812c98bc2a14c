"""Whether rows may be the steps of a series, in which each value resembles the last."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.notes import Question
from kde_core.numerics.grids import sum_by
from kde_core.observations.replicates.series import blocks_of
from kde_core.reading.cells.columns import Column
from kde_core.reading.cells.patterns import never_falls

_LEAST_CORRELATION = 0.15  # Less inflates a variance by under a third.
_EVIDENT = 3.3  # Standard errors. Independent rows pass that once in 2,000 tables.
_LONG_RUN = 10  # Rows. Labels that last so long are strata by which the table was sorted.
_SORTED = 0.9  # The share of the steps that go one way in a table that was ranked.


def resemble_neighbours(samples: Iterable[tuple[Floats, Indices]], others: Sequence[Column]) -> bool:
    """Whether values follow those in the rows before them, other than through the order that a table was sorted in.

    Each sample has its values and their rows in the table, which has these ``others`` columns.
    """
    products, squares, count = 0.0, 0.0, 0
    for values, rows in samples:
        beside = [(column.kind, column.values[rows]) for column in others]
        if _is_ranked(values) or any(kind == "number" and _is_sorted(own) for kind, own in beside):
            continue
        changes = [own[1:] != own[:-1] for kind, own in beside if kind in ("label", "category")]
        borders = sum((own for own in changes if _LONG_RUN * own.sum() < own.size), np.zeros(values.size - 1)) > 0
        run_of, ranks = np.append(0, borders.cumsum()), np.sort(values).searchsorted(values) / values.size
        ranks -= (sum_by(run_of, ranks, 1) / sum_by(run_of, None, 1))[run_of]
        products += float((ranks[1:] * ranks[:-1]) @ ~borders)
        squares, count = squares + float(ranks @ ranks), count + values.size
    return count > 0 and products > squares * max(_LEAST_CORRELATION, _EVIDENT / math.sqrt(count))


def _is_ranked(values: Floats) -> bool:
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(rises, falls) >= _SORTED * (rises + falls))


def _is_sorted(values: Floats) -> bool:
    """Whether a measured column is in order, and not by even steps as a clock or a count of years is."""
    steps = np.abs(np.diff(values))
    in_order = never_falls(values) or never_falls(-values)
    return bool(in_order and np.isfinite(steps).all() and steps.any() and np.ptp(steps[steps > 0]) > steps.max() / 2)


def series_question(groups: Sequence[Floats]) -> tuple[bool, Question]:
    """Whether a series is taken meanwhile, and the question.

    It is for groups, if they are long enough: an interval for independent values would be far too narrow.
    """
    is_taken = len(groups) > 1 and all(values.size and blocks_of(values).enough for values in groups)
    yes, no = {"Yes, they are a series": {"serial": True}}, {"No, they are independent": {"serial": False}}
    text = "Rows resemble their neighbours. Are they consecutive, as in a time series or a Markov chain?"
    return is_taken, Question("roles", text, yes | no if is_taken else no | yes, "perhaps")

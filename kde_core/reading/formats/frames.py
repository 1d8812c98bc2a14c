"""Data frames and dictionaries of columns, as the same table in a file would be read."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.errors import InputError
from kde_core.objects import VectorTable, local_time, ordinary, unit_of
from kde_core.reading.cells.columns import Column, typed_column
from kde_core.reading.cells.raw_table import RawTable, side_by_side
from kde_core.units import split_unit, timed
from kde_core.vocabulary import is_called


def is_frame(source: Any) -> bool:
    """Whether an object is a data frame."""
    return isinstance(ordinary(source), VectorTable)


def is_table(source: Any) -> bool:
    """Whether an object is a data frame, or a dictionary of columns of which one names the unit of each spike."""
    if not isinstance(source, dict):
        return is_frame(source)
    has_units = len(source) > 1 and any(is_called(str(name), "unit", "channel") for name in source)
    return has_units and len(set(map(length_hint, source.values()))) == 1


def frame_table(frame: Any) -> RawTable:
    """The cells under the names of their columns. An index that has a name is a column too."""
    frame = ordinary(frame)
    if isinstance(frame, VectorTable) and frame.index is not None and any(frame.index.names):
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        frame = VectorTable((*map(ordinary, levels), *frame.vectors))
    vectors = _vectors(frame)
    if not vectors or not len(vectors[0][1]):
        raise InputError("The data frame has no rows. Give one with data.")
    header = [f"{name} ({unit})" if unit and not split_unit(name)[1] else name for name, _, unit in vectors]
    return RawTable(side_by_side([values for _, values, _ in vectors]), header, account=("a data frame",))


def frame_columns(table: Any) -> list[Column]:
    """The columns as their types say: text stays text, whatever it looks like."""
    columns = [(typed_column(name, values), unit) for name, values, unit in _vectors(table)]
    return [replace(column, unit=unit or column.unit) for column, unit in columns]


def _vectors(table: Any) -> list[tuple[str, NDArray[Any], str]]:
    """The name, the values and the unit of each column. Times that carry a unit are in seconds."""
    vectors = [(str(name), *_vector(str(name), values)) for name, values in ordinary(table).items()]
    if len({len(values) for _, values, _ in vectors}) > 1:
        raise InputError("The columns differ in length. Give one value in each for every row.")
    return vectors


def _vector(name: str, values: Any) -> tuple[NDArray[Any], str]:
    values = ordinary(values)
    dtype = getattr(values, "dtype", None)
    if hasattr(values, "rescale") or getattr(dtype, "kind", "") == "m":
        return timed(values, name)[0], "s"
    if isinstance(dtype, np.dtype) and dtype.kind == "b":
        return np.ravel(values).astype(str), ""
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        return np.ravel(np.asarray(values)), unit_of(values)
    if isinstance(dtype, np.dtype) and dtype.kind == "M":
        values = np.asarray(values, "datetime64[us]")
    cells = values.ravel().tolist() if isinstance(values, np.ndarray) else values
    cells = list(cells) if isinstance(cells, Iterable) and not isinstance(cells, str) else [cells]
    if all(isinstance(cell, Real | None) for cell in cells):
        return np.array(cells, dtype=float), ""
    return np.array(["" if cell is None else str(local_time(cell)) for cell in cells], dtype=str), ""

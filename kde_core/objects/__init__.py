"""The one conversion of users' objects: those of pandas, Polars, Arrow and xarray, and masked arrays.

Each becomes a `Vector` or a `VectorTable`, which keep names, units and an index. What is missing in them is NaN, NaT
or None. No library is imported for this. Objects of Neo and pynapple stay as they are, since they also say when they
were recorded; `kde_core.units` reads those.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kde_core.errors import InputError


class Vector(np.ndarray[Any, Any]):
    """An array with the ``name`` and the ``unit`` that it came with, and with the ``index`` of its rows, if any."""

    name: Any = None
    unit: str = ""
    index: Any = None

    @staticmethod
    def of(values: NDArray[Any], name: Any, unit: str = "", index: Any = None) -> "Vector":
        """A view of the values."""
        vector = values.view(Vector)
        vector.name, vector.unit, vector.index = name, unit, index
        return vector


@dataclass(frozen=True, eq=False)
class VectorTable:
    """Vectors of one length, side by side. Their names may repeat."""

    vectors: tuple[Vector, ...]
    index: Any = None
    ndim = 2

    @property
    def columns(self) -> list[Any]:
        """The names of the vectors."""
        return [vector.name for vector in self.vectors]

    def items(self) -> Iterator[tuple[Any, Vector]]:
        """Each name with its vector."""
        return zip(self.columns, self.vectors, strict=True)

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        are_numbers = all(vector.dtype.kind in "biuf" for vector in self.vectors)
        return np.array(self.vectors, dtype or (np.float64 if are_numbers else object)).T


def ordinary(item: Any) -> Any:
    """An object as a `Vector` or a `VectorTable`. Anything else is returned as it is.

    >>> ordinary(np.ma.array([1, 2], mask=[False, True])).tolist()
    [1.0, nan]
    """
    if type(item) is np.ndarray:
        return item if item.ndim else item[()]
    if type(item) in (list, tuple, dict, float, int, str, Vector, VectorTable) or item is None:
        return item
    if hasattr(type(item), "filled"):  # A masked array; naming the class would import all of numpy.ma.
        return _with_missing(np.asarray(item), np.ma.getmaskarray(item))
    libraries = (kind.__module__.partition(".")[0] for kind in type(item).__mro__)
    library = next((library for library in libraries if library in _CONVERSIONS), None)
    return _CONVERSIONS[library](item) if library else item


def reusable(item: Any) -> Any:
    """An ordinary object that can be read more than once, as a generator cannot."""
    return list(item) if isinstance(item, Iterator) else ordinary(item)


def _with_missing(values: NDArray[Any], is_missing: NDArray[np.bool_]) -> NDArray[Any]:
    if not is_missing.any():
        return values
    if values.dtype.kind in "iufmM":
        return np.where(is_missing, values.dtype.type("NaT") if values.dtype.kind in "mM" else np.nan, values)
    return np.where(is_missing, np.array(None), values.astype(object))


def _typed(cells: NDArray[Any]) -> NDArray[Any]:
    """Objects that are all numbers as floats."""
    if cells.dtype.kind != "O" or cells.ndim != 1:
        return cells
    kinds = set(map(type, cells)) - {type(None)}
    are_numbers = bool not in kinds and all(issubclass(kind, Real) for kind in kinds)
    return cells.astype(np.float64) if are_numbers else cells


def _of_pandas(item: Any) -> Any:
    """Dates with a time zone keep their local time, and so their hour of the day."""
    if hasattr(item, "ngroups") or not hasattr(item, "isna"):
        return item
    if item.ndim == 2:
        return VectorTable(tuple(_of_pandas(column) for _, column in item.items()), item.index)
    local = getattr(item, "dt", item)
    values = np.asarray(local.tz_localize(None) if getattr(local, "tz", None) else item)
    if values.dtype.kind == "O":
        values = _typed(_with_missing(values, np.asarray(item.isna())))
    return Vector.of(values, getattr(item, "name", None), index=item.index if hasattr(item, "iloc") else None)


def _of_polars(item: Any) -> Any:
    if hasattr(item, "collect"):
        raise InputError("A lazy frame holds no data yet. Call its collect() first.")
    if hasattr(item, "get_columns"):
        return VectorTable(tuple(map(_of_polars, item.get_columns())))
    if not hasattr(item, "to_numpy"):
        return item
    is_zoned = getattr(item.dtype, "time_zone", None)
    return Vector.of((item.dt.replace_time_zone(None) if is_zoned else item).to_numpy(), item.name or None)


def _of_arrow(item: Any, name: str | None = None) -> Any:
    if hasattr(item, "column_names"):
        return VectorTable(tuple(map(_of_arrow, item.columns, item.column_names)))
    if not hasattr(item, "null_count"):
        return item
    is_plain = not getattr(item.type, "tz", None) and not hasattr(item.type, "index_type")
    values = np.asarray(item) if is_plain else np.array([local_time(cell) for cell in item.to_pylist()], object)
    return Vector.of(values, name)


def _of_xarray(item: Any) -> Any:
    """The variables of a data set, and the columns of a matrix that has their names, are a frame."""
    if hasattr(item, "data_vars"):
        vectors = tuple(map(_of_xarray, item.data_vars.values()))
        if len(item.sizes) != 1 or not all(np.ndim(vector) == 1 for vector in vectors):
            raise InputError("The variables of the data set must all lie along one dimension. Choose some of them.")
        return VectorTable(vectors, vectors[0].index if vectors else None)
    if not hasattr(item, "indexes"):
        return item
    index, unit = item.indexes.get(item.dims[0]) if item.dims else None, str(item.attrs.get("units", ""))
    names = item.indexes.get(item.dims[1]) if item.ndim == 2 else None
    if names is not None and all(isinstance(name, str) for name in names):
        pairs = zip(item.values.T, names, strict=True)
        return VectorTable(tuple(Vector.of(column, name, unit, index) for column, name in pairs), index)
    return Vector.of(item.values, item.name, unit, index) if item.ndim or unit else item.values[()]


_CONVERSIONS = {"pandas": _of_pandas, "polars": _of_polars, "pyarrow": _of_arrow, "xarray": _of_xarray}


def local_time(value: Any) -> Any:
    """A moment as the clocks of its time zone showed it. Anything else is returned as it is."""
    return value.replace(tzinfo=None) if isinstance(value, datetime) and value.tzinfo else value


def unit_of(values: Any) -> str:
    """The unit that an array of xarray, Neo or quantities carries; else nothing."""
    if hasattr(values, "dimensionality") and hasattr(values, "rescale"):
        return str(values.dimensionality.string).removeprefix("dimensionless")
    return values.unit if isinstance(values, Vector) else ""


def named_parts(item: Any) -> dict[Any, Any] | None:
    """What a dictionary, a frame or a series of arrays holds, by name; None for anything else."""
    source = item if isinstance(item, Mapping) and not hasattr(item, "data_vars") else ordinary(item)
    if isinstance(source, Vector) and source.index is not None and hasattr(item, "iloc"):
        source = item
    if not hasattr(source, "items"):
        return None
    pairs = list(source.items())
    if len(dict(pairs)) < len(pairs):
        raise InputError("Some of the names occur twice. Give each its own.")
    return dict(pairs)


def aligned(companions: Any, values: Any) -> Any:
    """Weights, labels or the like in the order of their values. If both have an index, that says which is whose."""
    companions, values = ordinary(companions), ordinary(values)
    own, wanted = (each.index if isinstance(each, Vector | VectorTable) else None for each in (companions, values))
    if own is None or wanted is None or own.equals(wanted):
        return companions
    if not own.is_unique or (rows := own.get_indexer(wanted)).min(initial=0) < 0:
        raise InputError(
            "The values and what goes with them have different indexes, so it is not clear which is whose. "
            "Take both from one frame, or pass one as an array, to pair them by position."
        )
    if isinstance(companions, VectorTable):
        return VectorTable(
            tuple(Vector.of(each[rows], each.name, each.unit, wanted) for each in companions.vectors), wanted
        )
    return Vector.of(companions[rows], companions.name, companions.unit, wanted)

"""Values as Python source and as JSON."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kde_core.arrays import CHUNK, Floats


class PlainList(list[Any]):
    """A list whose items are plain values already."""


class Code(str):
    """Python source, which ``call`` leaves unquoted."""

    def __repr__(self) -> str:
        return str(self)


def call(function: str, *arguments: str, **keywords: Any) -> str:
    r"""The source of a call. Arguments are source already; keywords are values, left out when ``None``.

    >>> print(call("table.samples", column="a'); import os\n", group=None))
    table.samples(column="a'); import os\n")
    """
    parts = [*arguments, *(f"{name}={_literal(value)}" for name, value in keywords.items() if value is not None)]
    return f"{function}({', '.join(parts)})"


def _literal(value: Any) -> str:
    plain = plain_values(value)
    return ascii(value if isinstance(value, Code) else tuple(plain) if isinstance(value, tuple) else plain)


def plain_values(value: Any, of_long: Callable[[Floats], Any] | None = None) -> Any:
    """Lists, dicts and Python scalars, with ``None`` for numbers that are not finite.

    A long array of floats becomes what ``of_long`` makes of it, if that is given.
    """
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        return _plain_array(value, of_long)
    if isinstance(value, list | tuple) and not isinstance(value, PlainList):
        return [plain_values(item, of_long) for item in value]
    if hasattr(value, "items"):
        return {str(name): plain_values(item, of_long) for name, item in value.items()}
    return value


def _plain_array(array: Any, of_long: Callable[[Floats], Any] | None) -> Any:
    if array.dtype.kind == "f" and of_long and array.size > CHUNK:
        return of_long(array)
    all_finite = array.dtype.kind == "f" and np.isfinite(array).all()
    return array.tolist() if all_finite else plain_values(array.tolist())

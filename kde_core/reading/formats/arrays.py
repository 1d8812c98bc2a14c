"""Named arrays, as .mat, .npy and .npz files hold them, as a `RawTable`."""

import io
import math
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, listed, quoted, which_table
from kde_core.reading.cells.patterns import are_spike_counts, is_clock, is_whole
from kde_core.reading.cells.raw_table import Cells, RawTable, encoded, side_by_side
from kde_core.reading.limits import check_bytes, check_cells
from kde_core.reading.roles.spikes import names_onsets
from kde_core.vocabulary import Meaning, mentions

Array = NDArray[Any]
FEWEST_VALUES = 10  # A variable with fewer is taken for settings. Set by judgement.
OF_A_RECORDING: tuple[Meaning, ...] = ("spike", "unit", "onset", "event", "stimulus", "behaviour")
"""The names that say what a variable is for, so that the readers of spikes know what to do with it."""


class Unreadable(NamedTuple):
    """Stands for a variable that gives no numbers, such as "a table"."""

    what: str
    advice: str = "Save what you need as a vector or matrix of real numbers."


Variable = Array | list[Array] | Unreadable
"""A list holds vectors with one trial each."""
Variables = Mapping[str, Variable]


def read_npy(data: bytes) -> Variables:
    """One array."""
    return _load_npy(io.BytesIO(data), "")


def npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape of an array, whether it is stored by column, and its type."""
    first_version = np.lib.format.read_magic(stream) == (1, 0)
    # Version 3 differs from 2 only in the encoding of the fields' names, so those are taken from the loaded array.
    read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
    return read_header(stream)


def _load_npy(stream: IO[bytes], name: str) -> dict[str, Variable]:
    """The array, or each field of a structured one. Its header is checked before anything is loaded."""
    shape, _, dtype = npy_header(stream)
    if dtype.hasobject:
        return {name: Unreadable("pickled Python objects, which are never loaded")}
    check_cells(math.prod(shape) * len(dtype.names or "1"))
    check_bytes(math.prod(shape) * dtype.itemsize, "The array is")
    stream.seek(0)
    array = np.load(stream, allow_pickle=False)
    return {field: array[field] for field in array.dtype.names} if dtype.names else {name: array}


def read_npz(data: bytes) -> Variables:
    """An archive of arrays, which may be a zipped folder with other files too."""
    variables: dict[str, Variable] = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.namelist():
            if member.endswith(".npy") and not member.startswith("__"):  # Not __MACOSX, nor MATLAB's own bytes.
                with archive.open(member) as stream:
                    variables |= _load_npy(stream, member.removesuffix(".npy"))
    return variables


def _checked(variable: Variable) -> Variable:
    """An array without its dimensions of length 1, if it is then a real vector or matrix."""
    if not isinstance(variable, np.ndarray):
        return variable
    array = np.atleast_1d(np.squeeze(variable))
    if array.ndim > 2:
        return Unreadable(f"{array.ndim} dimensions", "Only vectors and matrices are read.")
    return Unreadable("complex numbers or nested fields") if array.dtype.kind in "cV" else array


def unreadable_notes(variables: Variables) -> list[Note]:
    """One note for each reason."""
    names: dict[Unreadable, list[str]] = {}
    for name, variable in variables.items():
        if isinstance(variable, Unreadable):
            names.setdefault(variable, []).append(name)
    return [
        Note("sheets", f"{listed(group, 4) if any(group) else 'The array'} cannot be read ({what}). {advice}")
        for (what, advice), group in names.items()
    ]


def from_variables(variables: Variables, wanted: str | None) -> RawTable:
    """The wanted or else the largest variable, with the vectors that fit beside it."""
    variables = {name: _checked(variable) for name, variable in variables.items()}
    usable = {name: v for name, v in variables.items() if not isinstance(v, Unreadable)}
    notes = unreadable_notes(variables)
    if wanted in variables and wanted not in usable:
        raise InputError(unreadable_notes({wanted: variables[wanted]})[0])
    check_cells(max((_interest(v)[0] for v in usable.values()), default=0))
    numeric = [name for name, v in usable.items() if _has_numbers(v)]
    if not numeric:
        raise InputError(" ".join(["The file has no vector or matrix of numbers.", *notes]))
    if wanted is not None and wanted not in numeric:
        raise InputError(f"The file has no numeric variable {quoted(str(wanted))}. Choose one of {listed(numeric)}.")
    name = wanted or max(numeric, key=lambda name: _interest(usable[name]))
    chosen = usable.pop(name)
    vectors = _vectors(usable)
    cells, header = (encoded(*chosen), []) if isinstance(chosen, list) else _as_table(name, chosen, vectors)
    raw = RawTable(
        cells,
        header,
        title=name,
        first_is_chosen=bool(header),
        layout="trials" if isinstance(chosen, list) else None,
        vectors=vectors,
        variables=variables,
        account=("a NumPy array",),
        notes=tuple(notes),
    )
    if not name:
        return raw
    choice = Choice("sheet", "Variable", name, tuple(zip(numeric, numeric, strict=True)))
    shown = {len(chosen), *np.shape(chosen)[1:]} if isinstance(chosen, np.ndarray) else {len(chosen)}
    rivals = [other for other in numeric if other != name and _is_rival(usable[other], shown)]
    unused = [other for other in numeric if other not in (name, *header) and _interest(usable[other])[0] > 1]
    if wanted is None and rivals and not any(mentions(each, *OF_A_RECORDING) for each in numeric):
        notes.append(which_table("variables", [name, *rivals]))
    elif wanted is None and unused:
        note = Note("sheets", f"The values are those of {quoted(name)}. The file also holds {listed(unused)}.")
        notes.append(note.offering(f"Read {quoted(unused[0])}", {"sheet": unused[0]}))
    raw = replace(raw, notes=tuple(notes))
    return replace(raw, sheets=tuple(numeric), account=(f"variable {quoted(name)}",), choices=(choice,))


def _is_rival(variable: Array | list[Array], lengths: set[int]) -> bool:
    """Whether a variable may be data of its own. One of these lengths stands beside the chosen one."""
    is_beside = isinstance(variable, np.ndarray) and variable.ndim == 1 and len(variable) in lengths
    return _interest(variable)[0] >= FEWEST_VALUES and not is_beside


def _has_numbers(variable: Array | list[Array]) -> bool:
    return isinstance(variable, list) or (variable.size > 0 and variable.dtype.kind not in "US")


def _vectors(variables: Variables) -> dict[str, Array]:
    """The variables of one dimension, with numbers as floats."""
    vectors = {name: v for name, v in variables.items() if isinstance(v, np.ndarray) and v.ndim == 1}
    return {name: v.astype(np.float64) if v.dtype.kind in "biuf" else v for name, v in vectors.items()}


def _as_table(name: str, array: Array, vectors: Mapping[str, Array]) -> tuple[Cells, list[str]]:
    """An array's cells and header. Unless it is wide or holds spikes, the vectors that fit become further columns."""
    grid = array.reshape(len(array), -1)
    height, width = grid.shape
    spikes = grid.dtype.kind in "biuf" and are_spike_counts(grid) and np.count_nonzero(grid) <= grid.size / 2
    fitting = {key: v for key, v in vectors.items() if len(v) == height or names_onsets(key)}
    if spikes or width > height or not fitting:
        return replace(encoded(grid.ravel()), lengths=np.full(height, width), lines=np.arange(height) + 1), []
    names = [name] if array.ndim == 1 else [f"{name} {column + 1}" for column in range(width)]
    return side_by_side([*grid.T, *fitting.values()]), [*names, *fitting]


def _interest(variable: Array | list[Array]) -> tuple[int, bool, bool]:
    """Larger first; of equal sizes, measurements before a time axis or labels."""
    if isinstance(variable, list):
        return sum(map(len, variable)), True, True
    if variable.dtype.kind not in "biuf":
        return variable.size, False, False
    values = variable.ravel()[:1000].astype(np.float64)
    return variable.size, not is_clock(values), not is_whole(values)

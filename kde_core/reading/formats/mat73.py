"""The variables of a version 7.3 .mat file: HDF5 in which arrays are transposed and cells are references."""

import math

import numpy as np

from kde_core.reading.content import Content
from kde_core.reading.formats.arrays import Unreadable, Variable
from kde_core.reading.formats.matlab import FROM_OBJECT, IN_A_GRID, Fields, gathered, is_grid, texts
from kde_core.reading.hdf5 import open_hdf5
from kde_core.reading.hdf5.node import Hdf5Node
from kde_core.reading.limits import MAX_VALUES, check_bytes, check_trials

PLAIN = ("double", "single", "logical", "char", "cell", "struct", "canonical empty")
LEAST_BYTES = 400  # What any array counts for towards the limit, which ends a circle of references too.


def read_mat73(content: Content) -> Fields:
    """Matrices past the limit, such as voltage traces, are named and never read, so the file may have any size."""
    with open_hdf5(content, ".mat") as root:
        return _Unpacker().named({name: node for name, node in root.members().items() if not name.startswith("#")})


class _Unpacker:
    """Reads arrays, and counts their bytes towards the limit."""

    def __init__(self) -> None:
        self._bytes = 0

    def named(self, nodes: dict[str, Hdf5Node]) -> Fields:
        """What the variables of a file, or the fields of a structure, hold."""
        return {name + ending: value for name, node in nodes.items() for ending, value in self._array(node).items()}

    def _array(self, node: Hdf5Node) -> Fields:
        kind = str(node.attribute("MATLAB_class") or "double")
        if kind not in PLAIN and not kind.lstrip("u").startswith("int"):
            return {"": Unreadable(f"a MATLAB {kind.replace('_', ' ')}", FROM_OBJECT)}
        if node.shape is None:
            sparse = node.attribute("MATLAB_sparse") is not None
            return {"": Unreadable("a sparse matrix")} if sparse else self._structure(node)
        if len(node.shape) == 1 and node.attribute("MATLAB_empty"):
            return {"": np.array([""]) if kind == "char" else np.empty(0)}
        if node.kind == "reference":
            return self._container({"": node})
        return {"": self._matrix(node, node.shape[::-1], kind)}

    def _matrix(self, node: Hdf5Node, shape: tuple[int, ...], kind: str) -> Variable:
        if node.kind != "number":
            return Unreadable("complex numbers")
        if (dimensions := sum(length > 1 for length in shape)) > 2:
            return Unreadable(f"{dimensions} dimensions", "Only vectors and matrices are read.")
        if dimensions > 1 and math.prod(shape) > MAX_VALUES:
            return Unreadable(f"more than {MAX_VALUES:,} values", "Save the part that you need.")
        self._bytes += max(8 * math.prod(shape), LEAST_BYTES)
        check_bytes(self._bytes, "Unpacked, the .mat file is")
        values = node.read()
        return texts(values.astype("<u2").data, "utf-16", shape[0], "<") if kind == "char" else values.T

    def _structure(self, group: Hdf5Node) -> Fields:
        fields = {f".{name}": node for name, node in group.members().items()}
        # In an array of structures, each field is a bare list of references.
        if fields and all(each.kind == "reference" and not each.attribute("MATLAB_class") for each in fields.values()):
            return self._container(fields)
        return self.named(fields)

    def _container(self, fields: dict[str, Hdf5Node]) -> Fields:
        shape = next(iter(fields.values())).shape or ()
        if is_grid(shape):
            return {"": IN_A_GRID}
        check_trials(math.prod(shape))
        return gathered({name: list(map(self._array, node.targets())) for name, node in fields.items()})

"""The variables of a version 7.3 .mat file: HDF5 in which arrays are transposed and cells are references."""

import math

import numpy as np

from kde_core.reading.content import Content
from kde_core.reading.formats.arrays import Unreadable
from kde_core.reading.formats.matlab import FROM_OBJECT, IN_A_GRID, Fields, gathered, is_grid, texts
from kde_core.reading.hdf5 import open_hdf5
from kde_core.reading.hdf5.node import Hdf5Node
from kde_core.reading.limits import MAX_VALUES, check_bytes, check_trials

PLAIN = ("double", "single", "logical", "char", "cell", "struct", "canonical empty")
LEAST_BYTES = 400  # What any array counts for towards the limit, which ends a circle of references too.


def read_mat73(content: Content) -> Fields:
    """Matrices past the limit, such as voltage traces, are named and never read, so the file may have any size."""
    unpacked = 0

    def array(node: Hdf5Node) -> Fields:
        nonlocal unpacked
        kind, shape = str(node.attribute("MATLAB_class") or "double"), (node.shape or ())[::-1]
        if kind not in PLAIN and not kind.lstrip("u").startswith("int"):
            return {"": Unreadable(f"a MATLAB {kind.replace('_', ' ')}", FROM_OBJECT)}
        if node.shape is None:
            return {"": Unreadable("a sparse matrix")} if node.attribute("MATLAB_sparse") is not None else struct(node)
        if len(shape) == 1 and node.attribute("MATLAB_empty"):
            return {"": np.array([""]) if kind == "char" else np.empty(0)}
        if node.kind == "reference":
            return container({"": node})
        if node.kind != "number":
            return {"": Unreadable("complex numbers")}
        if (dimensions := sum(length > 1 for length in shape)) > 2:
            return {"": Unreadable(f"{dimensions} dimensions", "Only vectors and matrices are read.")}
        if dimensions > 1 and math.prod(shape) > MAX_VALUES:
            return {"": Unreadable(f"more than {MAX_VALUES:,} values", "Save the part that you need.")}
        unpacked += max(8 * math.prod(shape), LEAST_BYTES)
        check_bytes(unpacked, "Unpacked, the .mat file is")
        values = node.read()
        if kind == "char":
            return {"": texts(values.astype("<u2").data, "utf-16", shape[0], "<")}
        return {"": values.T}

    def struct(group: Hdf5Node) -> Fields:
        fields = {f".{name}": node for name, node in group.members().items()}
        # In an array of structures, each field is a bare list of references.
        if fields and all(each.kind == "reference" and not each.attribute("MATLAB_class") for each in fields.values()):
            return container(fields)
        return {name + ending: value for name, node in fields.items() for ending, value in array(node).items()}

    def container(fields: dict[str, Hdf5Node]) -> Fields:
        shape = next(iter(fields.values())).shape or ()
        if is_grid(shape):
            return {"": IN_A_GRID}
        check_trials(math.prod(shape))
        return gathered({name: list(map(array, node.targets())) for name, node in fields.items()})

    with open_hdf5(content, ".mat") as root:
        variables = {name: node for name, node in root.members().items() if not name.startswith("#")}
        return {name + ending: value for name, node in variables.items() for ending, value in array(node).items()}

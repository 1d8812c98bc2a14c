"""HDF5 through h5wasm. The module of that name is made by static/internals/hdf5.js."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import RawIOBase
from typing import Any

import h5wasm
import numpy as np
from numpy.typing import NDArray
from pyodide.ffi import create_proxy, to_js

from kde_core.reading.hdf5.node import Hdf5Node

INTEGER, FLOAT, STRING, REFERENCE, ENUM = 0, 1, 3, 7, 8  # HDF5's classes of types.
KINDS = {INTEGER: "number", FLOAT: "number", ENUM: "number", STRING: "text", REFERENCE: "reference"}
BUILT_IN = (1, 2, 3, 5, 6)  # The filters gzip, shuffle, Fletcher's checksum, n-bit and scale-offset.
PIECE = 1 << 20  # Values read at a time, since each passes through the memories of both programs.


class H5wasmFile:
    """An open file. h5wasm knows its objects only by their paths."""

    def __init__(self, handle: Any) -> None:
        self.handle = handle

    def ask(self, question: str, path: str, name: str = "") -> Any:
        return json.loads(self.handle.answer(question, path, name))

    @cached_property
    def paths(self) -> dict[int, str]:
        """The path of each object that MATLAB refers to, by its address. HDF5 would search the file for each."""
        return dict(self.ask("addresses", "/#refs#"))


class H5wasmNode(Hdf5Node):
    """A node that h5wasm describes. `about` is empty for a group."""

    def __init__(self, file: H5wasmFile, path: str, about: dict[str, Any]) -> None:
        self._file, self._path, self._about, self.name = file, path, about, path.rpartition("/")[2]
        if about:
            self.shape = (0,) if about["shape"] is None else tuple(about["shape"])
            self.kind = KINDS.get(about["type"], "other")

    @cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(self._file.ask("names", self._path) if self.shape is None else ())

    def names(self) -> list[str]:
        return list(self._names)

    def get(self, name: str) -> Hdf5Node | None:
        path = f"{self._path.rstrip('/')}/{name}"
        about = self._file.ask("describe", path) if name in self._names else None
        return None if about is None else H5wasmNode(self._file, path, about)

    def attribute(self, name: str) -> Any:
        about = self._file.ask("describeAttribute", self._path, name)
        if about is None or about["shape"] is None or KINDS.get(about["type"]) not in ("number", "text"):
            return None
        values = _array(self._file.handle.attribute(self._path, name), about).tolist()
        return values if about["shape"] else values[0]

    def _unknown_filters(self) -> list[int]:
        return [number for number in self._file.ask("filters", self._path) if number not in BUILT_IN]

    def _is_elsewhere(self) -> bool:
        return "virtual_sources" in self._about

    def _values(self) -> NDArray[Any]:
        shape, read = self.shape or (), self._file.handle.rows
        if not math.prod(shape):
            return np.empty(shape, str if self.kind == "text" else float)
        if not shape or self.kind == "text":
            return _array(read(self._path), self._about).reshape(shape)
        chunk = (self._about["chunks"] or [1])[0]
        step = (PIECE // math.prod(shape[1:]) // chunk + 1) * chunk
        values = np.empty(shape, _dtype(self._about))
        for start in range(0, len(values), step):
            piece = values[start : start + step]
            read(self._path, start, len(piece)).assign_to(piece.reshape(-1).view(np.uint8))
        return values

    def _targets(self) -> list[Hdf5Node]:
        paths = [self._file.paths[address] for address in self._values().ravel().tolist()]
        return [H5wasmNode(self._file, path, self._file.ask("describe", path)) for path in paths]


def _dtype(about: dict[str, Any]) -> str:
    return f"<{'f' if about['type'] == FLOAT else 'i' if about['signed'] else 'u'}{about['size']}"


def _array(content: Any, about: dict[str, Any]) -> NDArray[Any]:
    """Bytes as numbers or as text of a fixed length. Text of varying length comes as a list."""
    if about["vlen"]:
        return np.array(content.to_py(), dtype=str)
    if about["type"] == STRING:
        return np.strings.decode(np.frombuffer(content.to_bytes(), f"S{about['size']}"), "utf-8", "replace")
    return np.frombuffer(content.to_bytes(), _dtype(about))


@contextmanager
def root_of(stream: RawIOBase) -> Iterator[Hdf5Node]:
    """The root group of a file."""

    def read(position: int, count: int) -> Any:
        stream.seek(position)
        return to_js(stream.read(count))

    reader = create_proxy(read)
    try:
        handle = h5wasm.open(stream.seek(0, os.SEEK_END), reader)
        try:
            yield H5wasmNode(H5wasmFile(handle), "/", {})
        finally:
            handle.close()
    finally:
        reader.destroy()

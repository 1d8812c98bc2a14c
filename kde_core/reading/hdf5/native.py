"""HDF5 through h5py."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import RawIOBase
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from kde_core.reading.hdf5.node import Hdf5Node


class H5pyNode(Hdf5Node):
    """A node that h5py opened."""

    def __init__(self, item: Any, name: str) -> None:
        self._item, self.name = item, name
        if isinstance(item, h5py.Dataset):
            self.shape = (0,) if item.shape is None else item.shape
            if item.dtype.kind in "biuf":
                self.kind = "number"
            elif h5py.check_string_dtype(item.dtype):
                self.kind = "text"
            elif h5py.check_ref_dtype(item.dtype):
                self.kind = "reference"

    def names(self) -> list[str]:
        return list(self._item) if self.shape is None and hasattr(self._item, "keys") else []

    def get(self, name: str) -> Hdf5Node | None:
        link = self._item.get(name, getlink=True) if self.shape is None else None
        if isinstance(link, h5py.HardLink) or (isinstance(link, h5py.SoftLink) and self._item.get(name) is not None):
            return H5pyNode(self._item[name], name)
        return None

    def attribute(self, name: str) -> Any:
        value = np.asarray(self._item.attrs.get(name))
        texts = [each.decode(errors="replace") if isinstance(each, bytes) else each for each in value.ravel().tolist()]
        return texts if value.ndim else texts[0]

    def _unknown_filters(self) -> list[int]:
        storage = self._item.id.get_create_plist()
        numbers = [storage.get_filter(index)[0] for index in range(storage.get_nfilters())]
        return [number for number in numbers if not h5py.h5z.filter_avail(number)]

    def _is_elsewhere(self) -> bool:
        return bool(self._item.external or self._item.is_virtual)

    def _values(self) -> NDArray[Any]:
        if self.kind == "text":
            return np.asarray(self._item.asstr("utf-8", "replace")[()]).astype(str)
        return np.asarray(self._item[()])

    def _targets(self) -> list[Hdf5Node]:
        file = self._item.file
        return [H5pyNode(file[reference], self.name) for reference in self._item[()].ravel()]


@contextmanager
def root_of(stream: RawIOBase) -> Iterator[Hdf5Node]:
    """The root group of a file."""
    with h5py.File(stream, "r") as file:
        yield H5pyNode(file, "/")

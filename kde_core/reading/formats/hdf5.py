"""The groups and data sets of an HDF5 file, through h5py natively and through h5wasm in the page."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.content import Content, damage_named, opened
from kde_core.reading.limits import MAX_SPIKES

FILTERS = {4: "SZIP", 307: "bzip2", 32000: "LZF", 32001: "Blosc", 32004: "LZ4", 32015: "Zstandard", 32026: "Blosc2"}
"""By their numbers in The HDF Group's register."""


class Hdf5Node(ABC):
    """A group or a data set. `shape` is None for a group; `kind` is "number", "text", "reference" or "other"."""

    name: str
    shape: tuple[int, ...] | None = None
    kind = "other"

    @abstractmethod
    def names(self) -> list[str]:
        """The members of a group."""

    @abstractmethod
    def get(self, name: str) -> "Hdf5Node | None":
        """A member of a group. Links to other files, and links that lead nowhere, give None."""

    @abstractmethod
    def attribute(self, name: str) -> Any:
        """An attribute as a Python number, string or list; None if there is none."""

    @abstractmethod
    def _unknown_filters(self) -> list[int]: ...

    @abstractmethod
    def _values(self) -> NDArray[Any]: ...

    @abstractmethod
    def _targets(self) -> list["Hdf5Node"]: ...

    def members(self) -> dict[str, "Hdf5Node"]:
        """The members of a group that can be opened."""
        return {name: node for name in self.names() if (node := self.get(name))}

    def read(self) -> NDArray[Any]:
        """The numbers or the text of a data set."""
        self._check()
        return self._values()

    def targets(self) -> list["Hdf5Node"]:
        """What the references of a data set point to."""
        self._check()
        return self._targets()

    def _check(self) -> None:
        if math.prod(self.shape or ()) > MAX_SPIKES:
            raise InputError(f"{quoted(self.name)} has more than {MAX_SPIKES:,} values, which is the limit.")
        # HDF5 passes over an optional filter that it lacks, and then gives the packed bytes as numbers.
        for number in self._unknown_filters():
            raise InputError(
                f"{quoted(self.name)} is compressed with {FILTERS.get(number, f'filter {number}')}, which cannot be "
                "read here. Write the file again with gzip, as in: h5repack -f GZIP=4 old new"
            )


class H5pyNode(Hdf5Node):
    """A node that h5py opened."""

    def __init__(self, item: Any, name: str) -> None:
        import h5py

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
        import h5py

        link = self._item.get(name, getlink=True) if self.shape is None else None
        if isinstance(link, h5py.HardLink) or (isinstance(link, h5py.SoftLink) and self._item.get(name) is not None):
            return H5pyNode(self._item[name], name)
        return None

    def attribute(self, name: str) -> Any:
        value = np.asarray(self._item.attrs.get(name))
        texts = [each.decode(errors="replace") if isinstance(each, bytes) else each for each in value.ravel().tolist()]
        return texts if value.ndim else texts[0]

    def _unknown_filters(self) -> list[int]:
        import h5py

        storage = self._item.id.get_create_plist()
        numbers = [storage.get_filter(index)[0] for index in range(storage.get_nfilters())]
        return [number for number in numbers if not h5py.h5z.filter_avail(number)]

    def _values(self) -> NDArray[Any]:
        if self._item.external or self._item.is_virtual:
            raise InputError(f"The values of {quoted(self.name)} are kept in another file. Save all in one file.")
        if self.kind == "text":
            return np.asarray(self._item.asstr("utf-8", "replace")[()]).astype(str)
        return np.asarray(self._item[()])

    def _targets(self) -> list[Hdf5Node]:
        file = self._item.file
        return [H5pyNode(file[reference], self.name) for reference in self._item[()].ravel()]


@contextmanager
def open_hdf5(content: Content, name: str) -> Iterator[Hdf5Node]:
    """The root of a file, of which only what is asked for is read. `name` is the format's, for messages."""
    with opened(content) as stream, damage_named(name, "Copy or save it again."), _root(stream, name) as root:
        yield root


@contextmanager
def _root(stream: IO[bytes], name: str) -> Iterator[Hdf5Node]:
    try:
        import h5py
    except ImportError as error:
        raise InputError(f"Reading {name} files needs a package: pip install h5py") from error
    with h5py.File(stream, "r") as file:
        yield H5pyNode(file, "/")

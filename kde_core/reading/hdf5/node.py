"""A group or data set of an HDF5 file, whichever library reads it."""

import math
from abc import ABC, abstractmethod
from typing import Any

from numpy.typing import NDArray

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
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
    def _is_elsewhere(self) -> bool: ...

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
        if self._is_elsewhere():
            raise InputError(f"The values of {quoted(self.name)} are kept in another file. Save all in one file.")
        # HDF5 passes over an optional filter that it lacks, and then gives the packed bytes as numbers.
        for number in self._unknown_filters():
            raise InputError(
                f"{quoted(self.name)} is compressed with {FILTERS.get(number, f'filter {number}')}, which cannot be "
                "read here. Write the file again with gzip, as in: h5repack -f GZIP=4 old new"
            )

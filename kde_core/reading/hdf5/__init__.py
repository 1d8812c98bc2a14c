"""HDF5 files, of which only what is asked for is read: through h5py natively, and through h5wasm in the page."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kde_core.errors import InputError
from kde_core.reading.content import Content, damage_named, opened
from kde_core.reading.hdf5.node import Hdf5Node
from kde_core.reading.hdf5.stream import CheckedStream


@contextmanager
def open_hdf5(content: Content, name: str) -> Iterator[Hdf5Node]:
    """The root group of a file. `name` is the format's, for messages."""
    try:
        if sys.platform == "emscripten":
            from kde_core.reading.hdf5.page import root_of
        else:
            from kde_core.reading.hdf5.native import root_of
    except ImportError as error:
        raise InputError(f"Reading {name} files needs a package: pip install h5py") from error
    with (
        opened(content) as stream,
        damage_named(name, "Copy or save it again."),
        root_of(CheckedStream(stream)) as root,
    ):
        yield root

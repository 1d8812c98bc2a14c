"""The stream through which HDF5 reads a file. It catches the one kind of damage on which HDF5 would never return."""

import io
import struct
from typing import IO, Any

HEAP = b"GCOL\x01\0\0\0"
ENTRY = struct.Struct("<H6xQ")  # An index and a size, which is also the shape of the heap's own header.


class CheckedStream(io.RawIOBase):
    """HDF5 keeps texts in "global heaps", and walks one for ever if an entry has no length, as where zeros fell."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        start = self._stream.tell()
        count: int = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        if bytes(memoryview(buffer)[: len(HEAP)]) == HEAP:
            self._check_heap(start)
            self.seek(start + count)
        return count

    def _check_heap(self, start: int) -> None:
        position, end = start + ENTRY.size, start + self._entry(start)[1]
        while position + ENTRY.size <= end:
            index, size = self._entry(position)
            step = ENTRY.size + size + -size % 8 if index else size
            if not 0 < step <= end - position:
                raise OSError("a heap of texts is broken")
            position += step

    def _entry(self, position: int) -> tuple[int, int]:
        self.seek(position)
        return ENTRY.unpack(self._stream.read(ENTRY.size))

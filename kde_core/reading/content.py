"""What a source holds. A file on disk stays there until it is read, since some are read only in part."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import quoted
from kde_core.reading.limits import check_bytes

Content = bytes | str | Path
"""A string is text, never a path."""


@contextmanager
def opened(content: Content) -> Iterator[IO[bytes]]:
    """The content as a stream in which one can seek."""
    if not isinstance(content, Path):
        yield io.BytesIO(content.encode(errors="replace") if isinstance(content, str) else content)
        return
    with path_named(content):
        stream = content.open("rb")
    with stream:
        yield stream


def loaded(content: Content) -> bytes | str:
    """All of the content, if it is within the limit."""
    if not isinstance(content, Path):
        return content
    with path_named(content):
        check_bytes(content.stat().st_size)
        return content.read_bytes()


def start_of(content: Content, count: int) -> bytes:
    """The first bytes of a file; none of text."""
    if not isinstance(content, Path):
        return content[:count] if isinstance(content, bytes) else b""
    with opened(content) as stream, path_named(content):
        return stream.read(count)


@contextmanager
def path_named(source: object) -> Iterator[None]:
    """The system's refusals become an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot open {error.filename or source}: {error.strerror or error}. Check the path."
        ) from error


@contextmanager
def damage_named(name: str, advice: str = "Save it again, or as CSV.") -> Iterator[None]:
    """Zip, XML and binary parsers each have their own ways to fail on a damaged file. All become an `InputError`."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"The {name} file is damaged ({quoted(str(error))}). {advice}") from error

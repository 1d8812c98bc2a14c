"""Results as data frames. pandas is optional, and imported only here."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from kde_core.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(header: Sequence[Any], columns: Sequence[Any], index: Any = None) -> "DataFrame":
    """Copies of columns of one length, under their headings, which may repeat."""
    try:
        import pandas
    except ModuleNotFoundError as error:
        raise InputError("Data frames need pandas; install it with: pip install pandas") from error
    return pandas.DataFrame(dict(enumerate(columns)), index=index).set_axis(list(header), axis=1)


def frame_of_rows(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> "DataFrame":
    """Rows of cells under their headings."""
    return data_frame(header, [list(column) for column in zip(*rows, strict=True)] or [[] for _ in header])


def stacked_frames(frames: Sequence["DataFrame"]) -> "DataFrame":
    """Data frames one under another."""
    import pandas

    return pandas.concat(frames, ignore_index=True)

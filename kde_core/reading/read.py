"""`read_table`: the one way in, for pastes, files and streams."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import distinct_names, quoted
from kde_core.reading.cells.raw_table import RawTable
from kde_core.reading.cells.times import CLOCKS, DATE_ORDERS
from kde_core.reading.content import Content, path_named, start_of
from kde_core.reading.folders import ALF_TIMES, SPIKE_TIMES, gathered_files
from kde_core.reading.formats import read_raw, unpacked
from kde_core.reading.formats.frames import frame_table, is_table
from kde_core.reading.layout.arrangement import Arrangement
from kde_core.reading.layout.cleanups import cleaned
from kde_core.reading.layout.tables import chosen_table
from kde_core.reading.layouts import LAYOUTS, arrange, silent_trials
from kde_core.reading.limits import MAX_BYTES, check_bytes
from kde_core.reading.options import KEEPABLE, MEANINGS_OF_NA, ReadOptions
from kde_core.reading.roles.files import is_beside_spikes
from kde_core.reading.roles.spikes import count_units
from kde_core.reading.select.files import PerFile, file_named, own_options
from kde_core.reading.table import Table, on_one_calendar
from kde_core.reading.text.dialect import DECIMALS, DELIMITERS

if TYPE_CHECKING:
    from kde_core.reading.spikes.model import Spikes
    from kde_core.recordings.recording import Recording

HDF5 = b"\x89HDF"
ONLY_FOR_SOME = {
    "sheet": "sheets or variables to choose from",
    "delimiter": "separators",
    "header": "line that could be a header",
    "skip": "lines to skip",
}
FILE_NAME = re.compile(r"[^\n]*\.[A-Za-z][A-Za-z\d]{1,4}|[^\s,;]*[A-Za-z/\\][^\s,;]*")


def read_table(
    source: Any = None,
    *,
    text: str | None = None,
    sheet: str | None = None,
    layout: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    dates: str | None = None,
    clock: str | None = None,
    encoding: str | None = None,
    keep: Sequence[str] | None = None,
    omit: Sequence[int] | None = None,
    na: str | None = None,
    per_file: PerFile | None = None,
) -> Table:
    """Read delimited text, console output, JSON, a workbook, .mat, .npy or .npz. An option left at None is guessed.

    A sorted recording, such as an NWB file or Kilosort's folder, gives a table of its units, and `Table.recording`.

    Args:
        source: A path, the text itself, bytes, an open file, a pair of name and content, or a data frame. A list of
            these, or a folder, gives one group for each.
        text: Text that is never taken for a path, in place of `source`.
        sheet: A sheet, a variable, or a block, grid or list within the file, by its name; or "*" for all, as groups.
        layout: "sample", "columns", "groups", "rows", "long", "trials", "matrix" or "matrix-columns".
        delimiter: "comma", "tab", "semicolon", "space", "bar", "any", or "none" for one value a line.
        decimal: "point" or "comma".
        header: Whether a line of names stands above the data.
        skip: The number of lines to pass over at the top.
        dates: "day-first", "month-first" or "year-first".
        clock: Whether 2:51 begins with "hours" or with "minutes".
        encoding: The encoding of a text file that is not UTF-8, UTF-16 or Windows-1252.
        keep: Clean-ups to switch off, such as "totals" or "missing-codes". The note of each names it.
        omit: The numbers of lines to leave out.
        na: Whether NA among labels is "missing", or a "label" as for North America.
        per_file: For some of several files, by name, their own values of the options above.

    >>> table = read_table("mass (g);sex\\n3,5;f\\n4,25;m\\nNA;m\\n3,75;f\\n4,5;m")
    >>> table.samples().values
    {'f': array([3.5 , 3.75]), 'm': array([4.25, 4.5 ])}
    >>> print(table.left_out[0])
    Left out 1 cell of “mass (g)” (empty or NA): line 4.
    """
    steps = [keep] if isinstance(keep, str) else keep or ()
    lines = omit or ()
    shared = ReadOptions(sheet, layout, delimiter, decimal, header, skip, dates, clock, encoding, steps, lines, na)
    if (source is None) == (text is None) or (isinstance(source, list) and not source):
        raise InputError("Give read_table either a source (a path, text, bytes or an open file) or text=.")
    sources = [("", text or "")] if source is None else source if isinstance(source, list) else [source]
    names, contents = zip(*gathered_files(map(_content, sources)), strict=True)
    if len(names) > 1:
        names = tuple(distinct_names(name or f"data {position}" for position, name in enumerate(names, 1)))
    own = own_options(names, per_file, vars(shared))
    parts, held, sheets = [], {}, list[Arrangement]()
    for name, content in zip(names, contents, strict=True):
        with file_named(name if len(names) > 1 else ""):
            found = _read(name, content, replace(shared, **own[name]) if own[name] else shared, alone=len(names) == 1)
        if isinstance(found, Arrangement):
            sheets += _event_sheets(found, content)
        else:
            held[name] = found
        parts.append(found if isinstance(found, Arrangement) else found.overview(name))
    _check_used(shared, parts, are_recordings=len(held) == len(parts))
    return Table(on_one_calendar(parts), held, tuple(sheets))


def _check_used(options: ReadOptions, parts: Sequence[Arrangement], *, are_recordings: bool) -> None:
    """Refuse an option that has no meaning for any of the files."""
    for option, words in ONLY_FOR_SOME.items():
        if getattr(options, option) is not None and not any(part.raw.offers(option) for part in parts):
            raise InputError(f"This input has no {words}. Leave out the option {option}.")
    if are_recordings and (idle := [option for option, value in vars(options).items() if value]):
        raise InputError(f"This is a sorted recording, with no table to correct. Leave out the option {idle[0]}.")


def read_recording(source: Any, *, events: Any = None, **options: Any) -> "Recording":
    """Read a sorted recording: NWB, Kilosort, Phy, Neuroscope, .mat, tables, or the objects of Neo and pynapple.

    Args:
        source: Whatever `read_table` takes; a Neo segment or a `TsGroup`; or trains in a dict or list.
        events: Another file, onsets, a table of columns, or events of Neo or pynapple. By default, the source's own.
        options: The others of `Table.recording`, such as `unit`, `sampling_rate`, `quality`, `column` and `neuron`.

    >>> recording = read_recording("unit,time (ms)\\na,120\\nb,250\\na,1130", events={"onset (s)": [0.1, 1.1]})
    >>> recording.units, recording.onsets().times
    ({'a': array([0.12, 1.13]), 'b': array([0.25])}, array([0.1, 1.1]))
    """
    from kde_core.reading.spikes.readers.objects import given_units

    if getattr(source, "neurodata_type", "") == "NWBFile" and source.container_source and not source.modified:
        source = Path(source.container_source)
    sources = source if isinstance(source, list) else [source]
    if sources and all(_is_readable(each) or is_table(each) for each in sources):
        table = read_table(sources)
    else:
        spikes = given_units(source)
        table = Table((spikes.overview(""),), {"": spikes})
    if _is_readable(events):
        name, content = _content(events)
        events = distinct_names([*(part.name for part in table.parts), name or "events"])[-1]
        other = read_table((events, content))
        table = Table(on_one_calendar([*table.parts, *other.parts]), {**table.held, **other.held}, table.event_sheets)
    return table.recording(events=events, **options)


def _is_readable(source: Any) -> bool:
    is_pair = isinstance(source, tuple) and len(source) == 2 and isinstance(source[1], bytes | str | Path)
    return is_pair or isinstance(source, str | bytes | os.PathLike) or hasattr(type(source), "read")


def _read(name: str, content: Any, options: ReadOptions, *, alone: bool) -> "Arrangement | Spikes":
    """A file as a table, unless it is a sorted recording."""
    _check(options)
    if isinstance(content, RawTable):
        return arrange(name, cleaned(content, options), options)
    if isinstance(content, dict):
        from kde_core.reading.spikes.readers.kilosort import read_alf, read_kilosort
        from kde_core.reading.spikes.readers.neuroscope import read_neuroscope

        if SPIKE_TIMES in content:
            return read_kilosort(content)
        return read_alf(content) if ALF_TIMES in content else read_neuroscope(content)
    check_bytes(0 if isinstance(content, Path) else len(content))
    if start_of(content, len(HDF5)) == HDF5:
        from kde_core.reading.spikes.readers.nwb import read_nwb

        return read_nwb(content)
    data = unpacked(content)
    if not isinstance(data, bytes | str) and not options.sheet and not options.layout:
        from kde_core.reading.spikes.readers.variables import sorted_variables

        if held := sorted_variables(data):
            return held
    raw = chosen_table(partial(read_raw, data), options)
    is_blank = len(raw.cells.lines) and not raw.cells.widths.any()
    return silent_trials(name, raw, options) if is_blank and not alone else arrange(name, raw, options)


def _event_sheets(part: Arrangement, content: Content | dict[str, Content]) -> Iterator[Arrangement]:
    """The sheets that are named as events or behaviour, beside one with the spikes of several units."""
    names = [] if part.raw.variables else list(filter(is_beside_spikes, part.raw.sheets))
    taken = [choice.value for choice in part.raw.choices if choice.option == "sheet"]
    for name in names if names and taken[0] not in names and count_units(part.columns) > 1 else ():
        with suppress(InputError):  # As for an empty sheet.
            sheet = _read(name, content, ReadOptions(name, keep=part.options.keep), alone=True)
            assert isinstance(sheet, Arrangement)
            yield sheet


def _check(options: ReadOptions) -> None:
    known: dict[str, Collection[object]] = {
        "layout": LAYOUTS,
        "delimiter": DELIMITERS,
        "decimal": DECIMALS,
        "dates": DATE_ORDERS,
        "clock": CLOCKS,
        "header": (True, False),
        "na": MEANINGS_OF_NA,
    }
    for option, allowed in known.items():
        if (value := getattr(options, option)) is not None and value not in list(allowed):
            raise InputError(f"{option} must be one of {', '.join(map(str, allowed))}; not {value!r}.")
    if unknown := [step for step in options.keep if step not in KEEPABLE]:
        raise InputError(f"keep takes {', '.join(KEEPABLE)}; not {unknown[0]!r}.")
    if options.skip is not None and not (isinstance(options.skip, int) and 0 <= options.skip <= 10**6):
        raise InputError(f"skip must be a whole number of lines from 0 to a million, not {options.skip!r}.")


def _content(source: Any) -> tuple[str, Any]:
    """A source's name, without folders, and its content."""
    if is_table(source):
        return "", frame_table(source)
    if isinstance(source, tuple) and len(source) == 2 and isinstance(source[1], bytes | str | Path):
        return source
    is_text = isinstance(source, str) and (len(source) > 1000 or not (os.path.exists(source) or _names_a_file(source)))
    if is_text or isinstance(source, bytes):
        return "", source
    try:
        with path_named(source):
            if isinstance(source, str | os.PathLike):
                path = Path(source)
                if path.is_file() or path.is_dir():
                    return Path(os.path.abspath(path)).name, path.absolute()
                with path.open("rb") as stream:
                    return path.name, stream.read(MAX_BYTES + 1)
            if hasattr(source, "read"):
                name = getattr(source, "name", "")
                return Path(name).name if isinstance(name, str) and name[:1] != "<" else "", source.read(MAX_BYTES + 1)
    except UnicodeError as error:
        raise InputError(f"The open file cannot be decoded ({quoted(str(error))}). Open it in binary mode.") from error
    raise InputError(
        f"read_table takes a path, text, bytes, an open file or a data frame, not {type(source).__name__}."
    )


def _names_a_file(text: str) -> bool:
    return bool(FILE_NAME.fullmatch(text)) and not re.fullmatch(r"[-+\d.eE]+|.*[\[(].*[\])]", text)

"""The named tables of a file: its sheets or variables, and the blocks, grids or lists within a text or a sheet.

The option `sheet` picks one of them, or all. All are stacked, with their names in a first column.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from kde_core.errors import InputError
from kde_core.groups import JOINER
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice, distinct_names, listed, quoted, which_table
from kde_core.reading.cells.raw_table import EMPTY, NUMBER, Cells, RawTable, Vocabulary
from kde_core.reading.layout.block import Page, largest_table
from kde_core.reading.layout.cleanups import cleaned
from kde_core.reading.limits import MAX_GROUPS, check_cells
from kde_core.reading.options import ALL, ReadOptions, sheet_label

Read = Callable[[ReadOptions], RawTable]


def chosen_table(read: Read, options: ReadOptions) -> RawTable:
    """The clean table that the options pick from what `read` gives."""
    whole = read(replace(options, sheet=None) if options.sheet == ALL else options)
    if options.sheet == ALL and whole.sheets[1:]:
        return _offering(_all_sheets(read, options, whole), whole, [], ALL)
    outer = next((str(choice.value) for choice in whole.choices if choice.option == "sheet"), "")
    blocks, are_groups = ({}, False) if whole.inner or "surroundings" in options.keep else Page.titled_blocks(whole)
    inner = whole.inner or blocks
    if len(inner) < 2:
        return _offering(cleaned(largest_table(read, options, whole), options), whole, [], outer)
    prefix = outer + JOINER if outer else ""
    is_open = options.sheet in (None, outer)
    name = (ALL if are_groups else next(iter(inner))) if is_open else str(options.sheet).removeprefix(prefix)
    if name != ALL and name not in inner:
        raise InputError(f"There is no table {quoted(name)}. Choose one of {listed(list(inner))}, or {ALL} for all.")
    tables = {own: cleaned(make(), options) for own, make in inner.items() if name in (own, ALL)}
    raw = stacked(tables) if name == ALL else replace(tables[name], account=(f"table {quoted(name)}",))
    notes = [note for note in whole.notes if note.kind == "sheets" and note not in raw.notes]
    if is_open and not are_groups:
        notes.append(which_table("tables", list(inner), prefix))
    names = [prefix + own for own in (*inner, *([ALL] if prefix else []))]
    return _offering(replace(raw, notes=(*raw.notes, *notes)), whole, names, prefix + name)


def _all_sheets(read: Read, options: ReadOptions, whole: RawTable) -> RawTable:
    """Every sheet or variable that holds more than a single number."""
    tables = {}
    for name in whole.sheets:
        with suppress(InputError):
            raw = chosen_table(read, replace(options, sheet=name))
            if raw.first_is_chosen:  # The other variables that stand beside it are tables of their own here.
                raw = replace(raw, cells=raw.cells.take_cells(raw.cells.places == 0), header=())
            if np.count_nonzero(~np.isnan(raw.cells.numbers)) > 1:
                tables[name] = replace(raw, notes=tuple(note for note in raw.notes if "sheet" not in note.remedy))
    return stacked(tables or {whole.sheets[0]: whole})


def _offering(raw: RawTable, whole: RawTable, inner: list[str], chosen: str) -> RawTable:
    """The table with a picker for all that the file has. Links count on the order of its sheets, which come first."""
    names = [*whole.sheets, *inner]
    if len(names) < 2:
        return raw
    labels = [(name, sheet_label(name)) for name in (*names, ALL)]
    noun = next((choice.label for choice in whole.choices if choice.option == "sheet"), "Table")
    others = [choice for choice in raw.choices if choice.option != "sheet"]
    return replace(raw, sheets=tuple(names), choices=(Choice("sheet", noun, chosen, tuple(labels)), *others))


def stacked(tables: Mapping[str, RawTable]) -> RawTable:
    """One table of several, whose columns go together by name. Bare numbers, and lone columns, are one column."""
    if len(tables) > MAX_GROUPS:
        raise InputError(f"There are more than {MAX_GROUPS:,} tables, which is the limit for groups. Choose one.")
    columns = {name: _named_columns(raw) for name, raw in tables.items()}
    headers = [header for header, _ in columns.values()]
    if all(len(header) == 1 for header in headers) and len(set(chain(*headers))) > 1:
        columns = {name: (["value"], cells) for name, (_, cells) in columns.items()}
    header = list(dict.fromkeys(chain.from_iterable(own for own, _ in columns.values())))
    sizes = [len(cells.lines) for _, cells in columns.values()]
    check_cells(sum(sizes) * (len(header) + 1))
    numbers = np.full((sum(sizes), len(header) + 1), np.nan)
    codes, vocabulary = np.full(numbers.shape, EMPTY, np.int32), Vocabulary()
    for (name, (own, cells)), end, size in zip(columns.items(), np.cumsum(sizes).tolist(), sizes, strict=True):
        recoded = np.r_[NUMBER, vocabulary.encode(cells.words[EMPTY:])]
        rows, places = slice(end - size, end), [header.index(each) + 1 for each in own]
        own_numbers, own_codes = cells.grid(len(own))
        numbers[rows, places], codes[rows, places] = own_numbers, recoded[own_codes]
        codes[rows, 0] = vocabulary.encode([name])
    lines = np.concatenate([cells.lines for _, cells in columns.values()])
    cells = Cells(numbers.ravel(), *vocabulary.finish(codes.ravel()), np.full(len(lines), len(header) + 1), lines)
    first = next(iter(tables.values()))
    notes: list[Note] = [note for raw in tables.values() for note in raw.notes]
    return RawTable(
        cells,
        distinct_names([*header, "group"])[-1:] + header,
        decimal=first.decimal,
        layout="long",
        account=(f"{len(tables):,} tables as groups",),
        choices=first.choices,
        notes=tuple(dict.fromkeys(notes)),
        left_out=tuple(dict.fromkeys(each for raw in tables.values() for each in raw.left_out)),
    )


def _named_columns(raw: RawTable) -> tuple[list[str], Cells]:
    """A table's names and its filled rows. Without names, each cell is a row."""
    cells = raw.cells.filled
    if raw.header:
        return distinct_names(raw.header), cells
    cells = cells.take_cells(cells.codes != EMPTY)
    return ["value"], replace(
        cells, lengths=np.ones(len(cells.codes), np.intp), lines=cells.lines.repeat(cells.lengths)
    )

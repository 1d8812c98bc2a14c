"""The tables in a JSON document, at any depth, each named by the path to it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from kde_core.errors import InputError
from kde_core.reading.cells.accounts import distinct_names, listed, quoted
from kde_core.reading.cells.raw_table import EMPTY, NUMBER, Cells, RawTable, Vocabulary, encoded
from kde_core.reading.cells.words import PLAIN, plain_text, tidy
from kde_core.reading.formats.workbook import Row, others_note, picked
from kde_core.reading.limits import check_cells
from kde_core.reading.options import ReadOptions
from kde_core.reading.text.console import value_text
from kde_core.reading.text.delimited import read_rows

# Comments or a Markdown fence, and then an object, or rows that begin with text. Bare lists of numbers are plain text.
START = re.compile(r"""\ufeff?(?:\s*+(?://|#|```).*+)*+(?=[\s\[]*+\{\s*(?:"[^"\n]*"|'[^'\n]*')\s*:|\s*+\[\s*\[\s*")""")
NEXT_LINE = re.compile(r"\}[ \t]*[\r\n]\s*\{")
WHOLE = "(top level)"
Record = dict[str, Any]


class Found(NamedTuple):
    """A table: its path, and either its columns by name or rows without names."""

    path: str
    columns: Mapping[str, Row] = {}
    rows: Sequence[Row] = ()


def read_json(text: str, options: ReadOptions) -> RawTable | None:
    """The wanted table, or else that with most numbers; None for other text. Lines count records, after the names."""
    if not (start := START.match(text)):
        return None
    try:
        document = _parsed(text[start.end() :].rstrip().removesuffix("```"))
        return None if document is None else _chosen(list(_tables(document, "")), options)
    except (RecursionError, OverflowError) as error:
        raise InputError("The JSON is nested too deeply, or has a number too large. Save the data as CSV.") from error


def _chosen(found: list[Found], options: ReadOptions) -> RawTable:
    tables = {table.path or WHOLE: table for table in found if table.rows or any(table.columns.values())}
    if not tables:
        raise InputError("The JSON has no list of numbers or of records.")
    sizes = {
        path: sum(map(_count_numbers, table.rows or table.columns.values())) if len(tables) > 1 else 1
        for path, table in tables.items()
    }
    ranked = sorted(tables, key=sizes.__getitem__, reverse=True)
    path = options.sheet or ranked[0]
    if path not in tables:
        raise InputError(f"The JSON has no table {quoted(path)}. Choose one of {listed(ranked)}.")
    _, columns, rows = tables[path]
    raw = _from_rows(rows, options) if rows else _from_columns(columns, options)
    raw = replace(raw, account=("JSON", *raw.account))
    others = [other for other in ranked[1:] if sizes[other] and not options.sheet]
    return raw if ranked == [WHOLE] else picked(raw, "table", path, ranked, others_note("table", path, others))


def _from_rows(rows: Sequence[Row], options: ReadOptions) -> RawTable:
    """Lists of numbers with unequal lengths are trials, and an empty one counts even at the end."""
    check_cells(sum(map(len, rows)))
    if len(set(map(len, rows))) > 1 and set(map(type, chain.from_iterable(rows))) <= {int, float}:
        return RawTable(encoded(*(np.array(row, np.float64) for row in rows)), layout="trials")
    return read_rows(list(rows[options.skip :]), options)


def _from_columns(columns: Mapping[str, Row], options: ReadOptions) -> RawTable:
    height, width = max(map(len, columns.values())), len(columns)
    check_cells(height * width)
    numbers, codes = np.full((width, height), np.nan), np.full((width, height), EMPTY, np.int32)
    vocabulary = Vocabulary()
    for place, column in enumerate(columns.values()):
        plain = np.fromiter(map(_is_number, column), np.bool_, len(column))
        at, others = np.flatnonzero(plain), np.flatnonzero(~plain)
        numbers[place, at], codes[place, at] = list(compress(column, plain.tolist())), NUMBER
        codes[place, others] = vocabulary.encode([plain_text(value_text(column[row])) for row in others.tolist()])
    cells = Cells(numbers.T.ravel(), *vocabulary.finish(codes.T.ravel()), np.full(height, width), np.arange(height) + 2)
    return RawTable(cells, [tidy(name) or "value" for name in columns], decimal=options.decimal or "point")


def _parsed(text: str) -> Any:
    """One document, a document on each line, or Python's print of one. None for other Python literals."""
    strict = '"' in text
    if NEXT_LINE.search(text):  # Within one document, a comma would stand between the braces.
        text = "[" + NEXT_LINE.sub(lambda match: "}," + match[0][1:], text) + "]"
    try:
        return json.loads(text if strict else text.replace("'", '"'))
    except ValueError as error:
        if strict:
            raise InputError(f"The JSON is not valid ({error}). Mend it, or save it again.") from error
        return None


def _tables(value: Any, path: str) -> Iterator[Found]:
    """Every table in a value."""
    if isinstance(value, dict):
        yield from _in_object(value, path)
    elif isinstance(value, list):
        kinds = set(map(type, value)) - {type(None)}
        if kinds == {dict}:
            yield from _in_records([record or {} for record in value], path)
        elif kinds == {list} and not any(map(_is_nested, value)):
            yield Found(path, rows=[row or [] for row in value])
        elif not kinds & {dict, list}:
            yield Found(path, {path.rpartition(".")[2]: value})
        else:
            for place, item in enumerate(value):
                yield from _tables(item, f"{path}[{place}]")


def _in_object(value: Record, path: str) -> Iterator[Found]:
    """Lists by name are the columns of one table; a shorter list of words, such as of authors, is none of them."""
    names, rows, inner = value.get("columns"), value.get("data"), list(value.values())
    if isinstance(names, list) and isinstance(rows, list) and _are_rows(rows, len(names)):  # As pandas splits a frame.
        yield Found(path, dict(zip(distinct_names(map(str, names)), zip(*rows, strict=True), strict=False)))
    elif inner and all(_is_flat_object(item) and item.keys() == inner[0].keys() for item in inner):
        yield from _in_grid(value, path)
    elif not _is_nested(inner):
        if not path or (len(inner) > 2 and all(type(item) in (int, float) for item in inner)):
            yield Found(path, {"name": list(value), "value": inner})
    else:
        lists = {key: item for key, item in value.items() if isinstance(item, list) and not _is_nested(item)}
        height = max(map(len, lists.values()), default=0)
        yield Found(path, {key: item for key, item in lists.items() if len(item) == height or _count_numbers(item)})
        for key, item in value.items():
            if key not in lists:
                yield from _tables(item, _joined(path, key))


def _in_grid(value: dict[str, Record], path: str) -> Iterator[Found]:
    """Objects with the same keys. The keys that are numbers name the rows; failing that, those that are more."""
    keys = list(next(iter(value.values())))
    inner, outer = ((all(name[:1].isdigit() for name in names), len(names)) for names in (keys, list(value)))
    if inner > outer:
        yield Found(path, {"id": keys} | {name: [item[key] for key in keys] for name, item in value.items()})
    else:
        yield from _in_records([{"id": key} | item for key, item in value.items()], path)


def _in_records(records: list[Record], path: str) -> Iterator[Found]:
    """A row for each record. Records within records make a further table, with their parents' values beside them."""
    if dict in set(map(type, chain.from_iterable(map(dict.values, records)))):
        records = [dict(_flattened(record, "")) for record in records]
    names = list(dict.fromkeys(chain.from_iterable(records)))
    check_cells(len(names) * len(records))
    columns = {name: [record.get(name) for record in records] for name in names}
    lists = [name for name, column in columns.items() if list in set(map(type, column))]
    parents = [name for name in lists if any(map(_has_records, columns[name]))]
    own: dict[str, Row] = {name: column for name, column in columns.items() if name not in parents}
    if len(lists) > len(parents) and not any(map(_is_number, chain.from_iterable(own.values()))):
        own = {"trial": range(1, len(records) + 1), **own}  # Each record's list of numbers is one trial.
    yield Found(path, own)
    for name in parents:
        families = [(record, record[name]) for record in records if _has_records(record.get(name))]
        check_cells(sum(len(children) for _, children in families) * len(names))
        rows = [
            child | {(f"parent.{k}" if k in child else k): v for k, v in record.items() if k not in lists}
            for record, children in families
            for child in children
        ]
        yield from _in_records(rows, _joined(path, name))


def _flattened(record: Record, path: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, _joined(path, key))
        else:
            yield _joined(path, key), value


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _is_nested(values: list[Any] | None) -> bool:
    return not {dict, list}.isdisjoint(map(type, values or ()))


def _are_rows(values: list[Any], width: int) -> bool:
    return all(isinstance(row, list) and len(row) == width for row in values)


def _is_flat_object(value: Any) -> bool:
    return isinstance(value, dict) and not _is_nested(list(value.values()))


def _has_records(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {dict}


def _is_number(value: object) -> bool:
    """Also if it is written as text."""
    return type(value) in (int, float) or (type(value) is str and bool(PLAIN["point"].fullmatch(value)))


def _count_numbers(cells: Row) -> int:
    return sum(_count_numbers(cell) if isinstance(cell, list) else _is_number(cell) for cell in cells)

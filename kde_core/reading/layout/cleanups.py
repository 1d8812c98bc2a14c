"""Clean-ups: named steps that take out of a raw table what is not data, and give it one observation a row."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kde_core.errors import InputError
from kde_core.notes import Note, Question
from kde_core.reading.cells.accounts import omitted, quoted
from kde_core.reading.cells.columns import readable_cells
from kde_core.reading.cells.raw_table import EMPTY, NUMBER, Cells, RawTable
from kde_core.reading.layout.totals import without_totals
from kde_core.reading.options import ReadOptions
from kde_core.reading.roles.kinds import NAMING_GROUPS
from kde_core.vocabulary import is_called, names_one

MOST_WORDS = 5000
FEWEST_IN_BLOCK = 5  # Values. A word with fewer above or below it is rather a remark.
NUMBER_LIST = re.compile(r"\[[-+\d.eE, ]*\]")
NUMBER_RUN = re.compile(r"-?\d*\.\d+(?:(?:[,;] ?| )-?\d*\.?\d+)+")


def _without_repeated_header(raw: RawTable) -> RawTable:
    """Files that were joined, and pages of a report, repeat the header among the data."""
    cells, header = raw.cells, raw.header
    if len(header) < 2 or not all(name in cells.words for name in header):
        return raw
    repeated = cells.lengths >= len(header)
    for place, name in enumerate(header):
        repeated[repeated] = cells.codes[cells.starts[repeated] + place] == max(cells.words.index(name), EMPTY)
    return raw.without_rows(repeated, "the header again")


def _without_margin(raw: RawTable) -> RawTable:
    """Cells to the right of the named columns and of an empty one are remarks, such as a mean."""
    cells = raw.cells
    named = max((place for place, name in enumerate(raw.header, 1) if name), default=0)
    if not named or cells.widths.max() <= named + 1 or np.mean(cells.widths > named) > 0.5:
        return raw
    if (cells.codes[cells.starts[cells.lengths > named] + named] != EMPTY).any():
        return raw
    inside = cells.places < named
    lost = omitted("not in a named column", cells.lines[cells.rows[~inside & (cells.codes != EMPTY)]], "margin")
    return replace(raw, cells=cells.take_cells(inside), header=raw.header[:named], left_out=(*raw.left_out, *lost))


def _names_joined(raw: RawTable) -> RawTable:
    """Where spaces part the cells, “Ben Lee 85” is one name and a number if that makes all lines equally long."""
    cells = raw.cells
    if not raw.spaced or not 2 < len(cells.words) <= MOST_WORDS or np.ptp(cells.widths[cells.widths > 0]) == 0:
        return raw
    text = readable_cells(cells.numbers, cells.codes, cells.words, raw.decimal)[1]
    leading = cells.count(text)
    rest = (cells.widths - leading)[cells.widths > 0]
    if (
        np.ptp(rest)
        or not rest[0]
        or not leading[cells.widths > 0].all()
        or (cells.places >= leading[cells.rows])[text].any()
    ):
        return raw
    words, codes = list(cells.words), cells.codes.copy()
    known = {word: code for code, word in enumerate(words)}
    for start, count in zip(cells.starts[leading > 1], leading[leading > 1], strict=True):
        name = " ".join(words[code] for code in codes[start : start + count])
        if name not in known:
            known[name] = len(words)
            words.append(name)
        codes[start] = known[name]
    return replace(raw, cells=replace(cells, codes=codes, words=words).take_cells(~text | (cells.places == 0)))


def _blocks_labelled(raw: RawTable) -> RawTable:
    """One column in which each group or trial stands below its own heading."""
    cells = raw.cells
    if len(raw.header) != 1 or not 2 < len(cells.words) <= MOST_WORDS or cells.widths.max() != 1:
        return raw
    cells = cells.filled
    numbers, codes = cells.numbers[cells.starts], cells.codes[cells.starts]
    readable, heading = readable_cells(numbers, codes, cells.words, raw.decimal)
    names = [raw.header[0], *(cells.words[code] for code in codes[heading])]
    sizes = np.bincount(np.cumsum(heading), weights=readable)
    numbered = len({re.sub(r"\d+|\b[A-Z]\b", "", name) for name in names}) == 1
    gaps = np.diff(cells.lines, prepend=cells.lines[0]) > 1
    after_blanks = gaps[heading].all() and not (gaps & ~heading)[1:][~heading[:-1]].any() and sizes.min() > 1
    if len(names) < 2 or len(set(names)) < len(names):
        return raw
    if not (numbered or after_blanks or raw.layout == "long"):
        return _asking_about_heading(raw, names[1]) if sizes.min() >= FEWEST_IN_BLOCK and not raw.layout else raw
    labels = np.r_[len(cells.words), codes[heading]][np.cumsum(heading)]
    pairs = Cells(
        np.column_stack([np.full(len(codes), np.nan), numbers]).ravel(),
        np.column_stack([labels, np.where(heading, EMPTY, codes)]).ravel().astype(np.int32),
        [*cells.words, names[0]],
        np.full(len(codes), 2),
        cells.lines,
    )
    header = ("trial", "time") if names_one(names[0], "trial") else ("group", "value")
    kept = ~heading | (sizes == 0)[np.cumsum(heading)]  # A heading without values stands for its empty trial.
    return replace(
        raw, cells=pairs.take_rows(kept), header=header, account=(*raw.account, f"{len(names)} headed blocks")
    )


def _asking_about_heading(raw: RawTable, word: str) -> RawTable:
    """A word among numbers may be the header of a second paste."""
    answers = {"No, leave it out": {"keep": ["headed-blocks"]}, "Yes, it heads a group": {"layout": "long"}}
    return replace(raw, notes=(*raw.notes, Question("layout", f"Does {quoted(word)} begin another group?", answers)))


def _labels_filled(raw: RawTable) -> RawTable:
    """A first column that names each group once, on its first row, as merged cells do."""
    cells = raw.cells
    if len(raw.header) < 2 or not (cells.codes == EMPTY).any():
        return raw
    firsts = cells.starts[cells.widths > 1]
    filled = cells.codes[firsts] != EMPTY
    named = firsts[filled]
    shortest = 2 if is_called(raw.header[0], "trial") else 3  # Rows to a label, on average.
    if (
        len(named) < 2
        or not filled[0]
        or len(firsts) < shortest * len(named)
        or (filled[1:] & filled[:-1]).sum() > len(named) / 4
    ):
        return raw
    if is_called(raw.header[0], *NAMING_GROUPS, "trial"):
        labels = np.where(cells.codes[named] == NUMBER, cells.numbers[named], cells.codes[named] + 0.5).tolist()
    else:
        worded = readable_cells(cells.numbers[named], cells.codes[named], cells.words, raw.decimal)[1]
        labels = cells.codes[named][worded].tolist()
    if len(set(labels)) < len(named):
        return raw
    numbers, codes, above = cells.numbers.copy(), cells.codes.copy(), named[np.cumsum(filled) - 1]
    numbers[firsts], codes[firsts] = numbers[above], codes[above]
    text = f"Empty cells of {quoted(raw.header[0])} were given the label above them."
    note = Note("layout", text, paper=text)
    return replace(raw, cells=replace(cells, numbers=numbers, codes=codes), notes=(*raw.notes, note))


def _lists_unpacked(raw: RawTable) -> RawTable:
    """A last column whose cells hold lists, as pandas saves spike times, becomes a row for each number."""
    cells, width = raw.cells, len(raw.header)
    if width < 2 or len(cells.words) == 2 or cells.widths.max() != width:
        return raw
    ends = cells.starts[cells.widths == width] + width - 1
    probe = [cells.words[code] for code in cells.codes[ends[:20]] if code > EMPTY]
    listed = [word for word in probe if NUMBER_LIST.fullmatch(word) or NUMBER_RUN.fullmatch(word)]
    if raw.decimal == "comma" or set(listed) <= {"[]"} or len(listed) < max(len(probe), len(ends[:20]) / 2):
        return raw
    cells = cells.filled
    numbers, codes = cells.grid(width)
    try:
        lists = [
            [number] if code == NUMBER else list(map(float, re.findall(r"[^\[\],; ]+", cells.words[code]))) or [np.nan]
            for number, code in zip(numbers[:, -1].tolist(), codes[:, -1].tolist(), strict=True)
        ]
    except ValueError:
        return raw
    rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    numbers, codes = numbers[rows], codes[rows]
    numbers[:, -1], codes[:, -1] = np.concatenate(lists), NUMBER
    unpacked = Cells(numbers.ravel(), codes.ravel(), cells.words, np.full(len(rows), width), cells.lines[rows])
    return replace(raw, cells=unpacked, account=(*raw.account, "a row for each number in a list"))


def text_habits(raw: RawTable) -> tuple[bool, bool]:
    """Do most of the first lines start with a label? Do most hold other text?"""
    if len(raw.cells.words) == 2:
        return False, False
    top = raw.cells.take_rows(np.arange(len(raw.cells.lengths)) < 200)
    used, codes = np.unique(top.codes, return_inverse=True)
    _, text = readable_cells(top.numbers, codes.astype(np.int32), [top.words[code] for code in used], raw.decimal)
    starts = top.starts[top.widths > 0]
    labelled = len(starts) > 1 and text[starts].mean() > 0.5
    text[starts] = False
    return bool(labelled), bool(len(starts) > 1 and np.count_nonzero(top.count(text)) > len(starts) / 2)


def _without_prose(raw: RawTable) -> RawTable:
    """Sentences among lines of numbers that have no header."""
    cells = raw.cells
    if raw.header or len(cells.words) == 2 or not raw.spaced or any(text_habits(raw)):
        return raw
    readable, text = readable_cells(cells.numbers, cells.codes, cells.words, raw.decimal)
    prose = (cells.count(text) >= cells.count(readable)) & (cells.widths > 1)
    prose[prose] = text[cells.starts[prose]]
    return raw if prose[cells.widths > 0].all() else raw.without_rows(prose, "text, not data")


CLEANUPS: dict[str, Callable[[RawTable], RawTable]] = {
    "repeated-header": _without_repeated_header,
    "margin": _without_margin,
    "spaced-names": _names_joined,
    "headed-blocks": _blocks_labelled,
    "merged-labels": _labels_filled,
    "lists": _lists_unpacked,
    "totals": without_totals,
    "prose": _without_prose,
}


def cleaned(raw: RawTable, options: ReadOptions) -> RawTable:
    """The table without the lines to `omit`, after each clean-up that is not switched off. Their notes say how."""
    if options.omit:
        if absent := set(options.omit) - set(raw.cells.lines.tolist()):
            raise InputError(f"Line {min(absent):.15g} is no row of the data, so it cannot be left out.")
        raw = raw.without_rows(np.isin(raw.cells.lines, options.omit), "on request")
    raw = replace(raw, layout=options.layout) if options.layout == "long" else raw
    for name, step in CLEANUPS.items():
        if name not in options.keep and len(raw.cells.codes) and (after := step(raw)) is not raw:
            lost = [replace(each, remedy=options.keeping(name)) for each in after.left_out[len(raw.left_out) :]]
            notes = [_undoing(note, name, options) for note in after.notes[len(raw.notes) :]]
            raw = replace(after, left_out=(*raw.left_out, *lost), notes=(*raw.notes, *notes))
    return raw


def _undoing(note: Note, step: str, options: ReadOptions) -> Note:
    """A note on a change offers to undo it, and the answers on a doubtful row add to what is kept or omitted."""
    if note.remedy:
        return note.translated(lambda remedy: {name: _added(options, name, own) for name, own in remedy.items()})
    return note.offering("Undo this", options.keeping(step))


def _added(options: ReadOptions, name: str, value: object) -> object:
    return [*getattr(options, name), *value] if isinstance(value, list) else value

"""Text as it is typed by hand, rewritten as plain rows: a sentence, lists under headings, lined-up columns."""

import re

from kde_core.reading.limits import check_cells
from kde_core.reading.text.console import Printed

SENTENCE = re.compile(r"([^\n]*\d, [-\d., ]*?(?: (?:and|&) -?[\d.]*)?\d)\.?\s?")  # 1, 2, 3 and 4.
NUMBERS = re.compile(r"[-+\d.,; \t]*")
HEADING = re.compile(r" *([^\W\d_][^:,;\t|\"]{0,40})(?::([-+\d.,; \t]*))?")
BITS = re.compile(r"[01]{8,}")
ABOVE_BITS = re.compile(r"(?:(?:[#%].*)?\n)*+(?=[01]{8})")
WORD = re.compile(r"\S+")
MOST_COLUMNS = 50
LONGEST_TEXT = 1_000_000


def from_typed(text: str) -> Printed | None:
    """The rewritten text, or None if it has none of these forms."""
    if len(text) < 2000 and (sentence := SENTENCE.fullmatch(text)):
        return Printed(re.sub(",? (?:and|&) ", ", ", sentence[1]))
    if (top := ABOVE_BITS.match(text)) and (bits := _bit_strings(text[top.end() :], top[0])):
        return bits
    if len(text) > LONGEST_TEXT or not re.match(r" *[^\W\d]", text):
        return None
    return _headed_lists(text) or _lined_up(text)


def _bit_strings(text: str, comments: str) -> Printed | None:
    """A trial on each line, with a 0 or 1 for each bin and nothing between them."""
    if text.strip("01 \n") or not all(map(BITS.fullmatch, text.split())):
        return None
    check_cells(len(text))
    return Printed(comments + "\n".join(map(" ".join, text.split("\n"))), layout="matrix", delimiter="space")


def _headed_lists(text: str) -> Printed | None:
    """Groups that each have a heading and run over lines of several numbers, with one line for each."""
    first, _, rest = text.partition("\n")
    has_lists = any(mark in rest for mark in " ,;\t")  # Far quicker than the search for a second heading.
    if not has_lists or not HEADING.fullmatch(first) or not re.search(r"\n *[^\W\d_]", text):
        return None
    groups: dict[int, list[str]] = {}
    group: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if heading := HEADING.fullmatch(line):
            group = groups[number] = [heading[1].strip(), heading[2] or ""]
        elif not NUMBERS.fullmatch(line):
            return None
        elif line.strip():
            group.append(line.strip())
    sizes = [[len(re.findall(r"\d[\d.]*", line)) for line in group[1:]] for group in groups.values()]
    names = [group[0] for group in groups.values()]
    continued = any(len(size) > 1 and max(size) > 2 for size in sizes)
    if not continued or len(set(names)) < max(len(names), 2) or min(map(sum, sizes)) < 3:
        return None
    if any(not size[0] and set(size[1:]) == {len(name.split())} for name, size in zip(names, sizes, strict=True)):
        return None  # The header of a table.
    return Printed("".join(f"{name}: {' '.join(lines)}\n" for name, *lines in groups.values()), lines=list(groups))


def _lined_up(text: str) -> Printed | None:
    """Columns below a header, parted by tabs if a row has a gap: only its position says where a value belongs.

    >>> _lined_up("ctrl drug\\n1.2  2.2\\n     3.1").text
    'ctrl\\tdrug\\n1.2\\t2.2\\n\\t3.1'
    """
    if "\t" in text or "    " not in text:
        return None
    header, *lines = text.split("\n")
    spans = [name.span() for name in WORD.finditer(header)]
    if len(spans) > MOST_COLUMNS or not any(0 < len(line.split()) < len(spans) for line in lines):
        return None
    rows, has_gap = [header.split()], False
    for line in lines:
        cells: dict[int, str] = {}
        for word in WORD.finditer(line):
            below = [column for column, (start, end) in enumerate(spans) if start < word.end() and word.start() < end]
            if len(below) != 1 or below[0] in cells or re.search(r"[;|]|,$", word[0]):
                return None
            cells[below[0]] = word[0]
        rows.append([cells.get(column, "") for column in range(max(cells, default=-1) + 1)])
        has_gap = has_gap or "" in rows[-1]
    return Printed("\n".join(map("\t".join, rows))) if has_gap else None

"""The names of columns, and the units in and below them."""

import re
from collections import Counter
from itertools import zip_longest

_SYMBOL = (
    r"(?:[nuµμmckh]?(?:m|g|s|l|L|V|A|W|J|N|S|Hz|M|mol|Pa|bar)|[kMG]a|%|‰|[°º]?[CFK]|oC|°|h|pp[mbt]|px|dB"
    r"|(?i:deg(?:rees?)?(?:[ _]?[CF])?|(?:sec|second|min|minute|hour|day|year|volt|meter|metre|unit)s?|percent))"
    r"(?:\^?[-⁻]?[123¹²³])?"
)
UNIT = re.compile(rf"[(\[<].*[)\]>]|-|(?:1/)?{_SYMBOL}(?:[ ·*]{_SYMBOL})*(?:/\S+)?")
NEARLY_ALL = 0.9  # The share of a row's cells that must differ for it to name the columns; set by judgement.
ONE_NAME = re.compile(r"(?<! ) ++(?=[(\[][^ ]*[)\]](?: |$))")


def split_names(line: str) -> list[str]:
    """The names on a line that spaces part; a unit in brackets stays with its name."""
    return [name.replace("\xa0", " ") for name in re.split(r"[ \t]+", ONE_NAME.sub("\xa0", line))]


def under_spans(spans: list[str], names: list[str]) -> list[str]:
    """Repeated names, each after the merged cell above it that tells them apart; nothing if there are no such cells."""
    if len(set(names)) == len(names) or len(spans) > len(names) or sum(map(bool, spans)) < 2:
        return []
    joined, span = [], ""
    for cell, name in zip_longest(spans, names, fillvalue=""):
        span = cell or span
        joined.append(f"{span} {name}".strip())
    return joined if len(set(joined)) == len(joined) else []


def are_units(cells: list[str]) -> bool:
    """Whether a row holds no numbers, and mostly units where it holds anything. No list of units is complete."""
    filled = list(filter(None, cells))
    others = [cell for cell in filled if not UNIT.fullmatch(cell)]
    has_number = any(cell.lstrip("-+.")[:1].isdigit() for cell in others)
    return filled != ["-"] and 2 * len(others) < len(filled) and not has_number


def names_from(rows: list[list[str]]) -> tuple[list[str], list[int]]:
    """The names under a header of several rows, and the places of the rows that went into them.

    The first row that tells the columns apart names them. The others add units, and their words to names that repeat.

    >>> names_from([["nose", "nose", "tail"], ["x", "y", "x"], ["(px)", "(px)", "(px)"]])
    (['nose x (px)', 'nose y (px)', 'tail x (px)'], [0, 1, 2])
    """
    columns = list(zip_longest(*rows, fillvalue=""))
    units = [place for place, row in enumerate(rows) if place and are_units(row)][:1]
    worded = [place for place in range(len(rows)) if place not in units]
    telling = [place for place in worded if len(set(rows[place][1:])) > 1] or worded[-1:]
    naming = [place for place in worded if len(set(rows[place])) >= NEARLY_ALL * len(columns)][:1]
    counts = Counter(column[place] for column in columns for place in naming)
    names, used = [], set(units)
    for column in columns:
        places = naming if naming and counts[column[naming[0]]] == 1 else telling
        name = " ".join(dict.fromkeys(column[place] for place in places if column[place]))
        names.append(with_unit(name, column[units[0]]) if units else name)
        used.update(places)
    return names, sorted(used)


def with_unit(name: str, unit: str) -> str:
    """The name with the unit from the row below it. A tibble's <dbl> is a type, not a unit."""
    unit = unit.strip("()[]")
    return name if not unit or unit[0] in "<-" or name.endswith((f"({unit})", f"[{unit}]")) else f"{name} ({unit})"

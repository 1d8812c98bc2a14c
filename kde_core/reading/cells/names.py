"""The names of columns, and the units in and below them."""

import re
from itertools import zip_longest

UNIT = re.compile(
    r"[(\[<].*[)\]>]|%|°?[CFK]|-|[nuµμmck]?(?:m|g|s|l|L|V|A|Hz|M|mol|Pa)(?:[23²³]|/\w+)?|[kMG]a|sec|min|h|days?|years?|ppm|units?"
)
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
    """Whether a row holds only units, where it holds anything."""
    filled = list(filter(None, cells))
    return filled not in ([], ["-"]) and all(map(UNIT.fullmatch, filled))


def names_from(rows: list[list[str]]) -> tuple[list[str], list[int]]:
    """The names under a header of several rows, and the places of the rows that went into them.

    The first row names the columns. Later ones add their units, and more words while names repeat.

    >>> names_from([["nose", "nose", "tail"], ["x", "y", "x"], ["(px)", "(px)", "(px)"]])
    (['nose x (px)', 'nose y (px)', 'tail x (px)'], [0, 1, 2])
    """
    names: list[str] = []
    used = []
    for place, row in enumerate(rows):
        pairs = list(zip_longest(names, row, fillvalue=""))
        tells_apart = len(set(row[1:])) > 1
        if names and are_units(row):
            names = [with_unit(name, unit) for name, unit in pairs]
        elif (tells_apart or row is rows[-1]) and (not names or len(set(names)) < len(pairs)):
            names = [" ".join(filter(None, dict.fromkeys(pair))) for pair in pairs]
        else:
            continue
        used.append(place)
    return names, used


def with_unit(name: str, unit: str) -> str:
    """The name with the unit from the row below it. A tibble's <dbl> is a type, not a unit."""
    unit = unit.strip("()[]")
    return name if not unit or unit[0] in "<-" or name.endswith((f"({unit})", f"[{unit}]")) else f"{name} ({unit})"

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


def with_unit(name: str, unit: str) -> str:
    """The name with the unit from the row below it. A tibble's <dbl> is a type, not a unit."""
    unit = unit.strip("()[]")
    return name if not unit or unit[0] in "<-" or name.endswith((f"({unit})", f"[{unit}]")) else f"{name} ({unit})"

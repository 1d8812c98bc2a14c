"""Numbers, lists and names as they stand in sentences and tables."""

import math
import re
from collections.abc import Callable, Sequence
from typing import SupportsFloat

LEAST_P = 0.001
"""Smaller p-values come from a fitted tail, so they are written as a bound."""


def number(value: float, digits: int = 4, *, within: float | None = None) -> str:
    """A number to a few significant digits, or to as many as tell it apart at the scale ``within``.

    >>> number(0.103249), number(21849.3), number(1.5e-9), number(1700000000.123, within=0.3)
    ('0.1032', '21849', '1.5e-09', '1700000000.123')
    """
    if not math.isfinite(value):
        return "" if math.isnan(value) else f"{value}"
    if value == 0:
        return "0"
    size = math.floor(math.log10(abs(value))) + 1
    if within and math.isfinite(within):
        digits = max(digits, size - math.floor(math.log10(within)) + 2)
    return f"{value:.{min(max(digits, size if size <= 7 else 0), 16)}g}"


def estimate_texts(
    value: float, low: float, high: float, write: Callable[[float], str] = "{:,.12g}".format
) -> list[str]:
    """An estimate and the ends of its interval, all to the place of the third digit of the interval's length.

    >>> estimate_texts(1375.0, 1250.0, 1500.0), estimate_texts(4.6667, -0.01234, 9.3)
    (['1,375', '1,250', '1,500'], ['4.67', '-0.01', '9.3'])
    """
    length = high - low if 0 < high - low < math.inf else abs(value) or 1.0
    decimals = 2 - math.floor(math.log10(length))
    rounded = [round(each, decimals) + 0.0 if math.isfinite(each) else each for each in (value, low, high)]
    return [write(each) if math.isfinite(each) else "no limit" for each in rounded]


def p_text(p_value: float) -> str:
    """A p-value as papers give it.

    >>> p_text(0.2345), p_text(0.0496), p_text(0.0031), p_text(1e-7)
    ('p = 0.23', 'p = 0.0496', 'p = 0.0031', 'p < 0.001')
    """
    return f"p {'' if p_value < LEAST_P else '= '}{chance_text(p_value)}"


def chance_text(p_value: float) -> str:
    """A p-value without its name, as in a table."""
    # Rounding must not carry it onto the usual limit.
    digits = 3 if f"{p_value:.2g}" in ("0.05", "0.01") else 2
    return f"< {LEAST_P}" if p_value < LEAST_P else f"{p_value:.{digits}g}"


def typeset(text: str) -> str:
    """Text with a true minus sign before each negative number."""
    return re.sub(r"(?<![^\s(])-(?=\d)", "\N{MINUS SIGN}", text)


def listing(words: Sequence[str], most: int = 6, *, total: int = 0) -> str:
    """Words as a list in a sentence. They may be only the first of a greater ``total``.

    >>> listing(["a", "b", "c"]), listing("abcd", most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    more = max(total, len(words)) - most
    parts = [*words[:most], f"{more} more"] if more > 0 else list(words)
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def name_order(name: str) -> tuple[float, str]:
    """What to sort names by: numbers by their value, then text, in which digits count as numbers too.

    >>> sorted(["u10", "U9", "0.25", "u1", "-3", "0.5"], key=name_order)
    ['-3', '0.25', '0.5', 'u1', 'U9', 'u10']
    """
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", name):
        return float(name), ""
    return math.inf, re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def shortened(name: str, letters: int) -> str:
    """A long name with only so many letters at either end."""
    return min(name, f"{name[:letters]}…{name[-letters:]}", key=len)


def printable(text: str) -> str:
    """Text on one line, without the control characters that would steer a terminal or break XML."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def count_of(count: SupportsFloat, noun: str) -> str:
    """A count with its noun.

    >>> count_of(1, "value"), count_of(1200, "value")
    ('1 value', '1,200 values')
    """
    return f"{float(count):,.0f} {noun}{'' if float(count) == 1 else 's'}"

"""What the text of one cell is: a number however it is spelled, a time, a mark for no value, or a word."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal

from kde_core.reading.cells.times import is_time

Kind = Literal["empty", "missing", "number", "quantity", "time", "broken", "text"]
READABLE = frozenset({"number", "quantity", "time"})

NO_LABEL = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "?"})
NO_NUMBER = re.compile(r"(?!Na$)(?i:n[./]?[ad]\.?|nan|nat|null|none|missing|<na>|#n/a|#[a-z/0]+[!?])|[-–—.*]{1,2}|\?+")
SUMMARY = re.compile(
    r"(?i)(?:(?:grand|sub|class|overall|column|sample|group) ?)?(?:totals?|totale|sum|summe|somme|suma|gesamt|mean"
    r"|average|avg|mittelwert|durchschnitt|moyenne|promedio|median|s\.?d|std"
    r"|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)"
    r"|s\.?e\.?m|variance)(?: (?:score|value|mark)| \(.*\))?(?: ?[:=.])?"
)
DIGITS_AND_MARKS = re.compile(r"[-+<>≤≥~=.,;|\s]*\d(?:[-+.,;|\s\d]|[eE](?=[-+\d]))*")
LIMIT = re.compile(r"(?P<side>[<≤>≥])=? ?(?P<number>.+)")
LOOSE_SIGN = re.compile(r"(?m)(^<|(?<=[\d,;] )[<>]) (?=\d)")  # Or the space in "1.2, < 0.5" would part two cells.
NOT_DETECTED_AT = re.compile(r"(?:\bN\.?D\.? ?(?=\(?<)|< ?LO[DQ] ?(?=\())(\()?<? ?([\d.,]*\d)(?(1)\))")
UNDETECTED = re.compile(r"^([\d.,]*\d) ?UJ?$")
UNSTATED_LIMIT = re.compile(r"(?i)< ?(?:l?lo[dq]|m?dl|rl)|b\.?d\.?l\.?|bloq?|not detected|undetect(?:ed|able)")
LABELLED_CODE = re.compile(r"^(-?\d{1,2})(?: [-–] | ?= ?|[:.)] | \()[^\W\d_][^\d,;\t]*$")  # As in “4 - Good”.
INVISIBLE = "".join(map(chr, (*range(0x09), *range(0x0E, 0x1C), 0x200B, 0xFEFF)))
CONTROL = re.compile(rf"\x1b\[[\d;]*m|[{INVISIBLE}]")
GROUPED_BY_SPACE = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[\xa0\u202f\u2009]\d{3})+(?!\d)")
WIDE_SPACES = "".join(map(chr, (0x85, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)))
DASH = re.compile(r"(?<![\w.,])[–‐‑](?=[.,]?\d)|(?<=,)[–‐‑](?=\d)")


def _spelling(point: str, group: str) -> re.Pattern[str]:
    lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}|" if group == "," else ""  # India writes 12,50,000.
    return re.compile(
        rf"(?P<open>\()?(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?)"
        rf"(?P<digits>(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|{lakhs}\d+)(?:[{point}]\d*)?|[{point}]\d+)"
        r"(?:(?:[eE]|[dD](?=[-+])| ?[×x] ?10\^)(?P<exponent>[-+]?\d+))?(?P<minus>-)?(?(open)\))"
        r" ?(?P<unit>[%‰$€£¥]|°[CF]?|[^\W\d_]{1,7}(?:/[^\W\d_]{1,4})?)?"
    )


SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
PLAIN_DIGITS = {"point": str.maketrans("", "", ", '’"), "comma": str.maketrans(",", ".", ". '’")}
GROUPED = {
    "point": r"-?(?:[1-9]\d{0,2}(?:[, ']\d{3})++|\d++)(?:\.\d++)?+",
    "comma": r"-?(?:[1-9]\d{0,2}(?:[. ']\d{3})++|\d++)(?:,\d++)?+",
}
RUN = 500  # Words converted in one go, if all are spelled in the usual way.
PLAIN = {
    "point": re.compile(r"[-+]?(?:\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|(?i:inf|infinity))"),
    "comma": re.compile(r"-?\d+"),
}


def plain_text(text: str) -> str:
    """Text without invisible characters, and with ordinary spaces, minus signs and detection limits."""
    if any(map(text.__contains__, INVISIBLE)):
        text = CONTROL.sub("", text)
    if not text.isascii():
        text = text.replace("\uff1c", "<").replace("\uff1e", ">")
    if "<" in text and ("N" in text or "LO" in text):
        text = NOT_DETECTED_AT.sub(r"<\2", text)
    if "< " in text or " > " in text:
        text = LOOSE_SIGN.sub(r"\1", text)
    if text.isascii():
        return text
    if any(map(text.__contains__, WIDE_SPACES)):
        text = re.sub(f"[{WIDE_SPACES}]", " ", GROUPED_BY_SPACE.sub(lambda match: "".join(match[0].split()), text))
    return (DASH.sub("-", text) if any(map(text.__contains__, "–‐‑")) else text).replace("−", "-")


def tidy(word: str) -> str:
    """A word in one spelling: composed accents, single spaces, none at the ends."""
    return " ".join((word if word.isascii() else unicodedata.normalize("NFC", word)).split())


def spelled_number(word: str, decimal: str) -> tuple[float, str] | None:
    """The value and unit of a number as people write it.

    >>> spelled_number("1.234,5 kg", "comma"), spelled_number("(12.5)", "point"), spelled_number("1,5", "point")
    ((1234.5, 'kg'), (-12.5, ''), None)
    """
    if PLAIN[decimal].fullmatch(word):
        return float(word), ""
    match = SPELLINGS[decimal].fullmatch(unicodedata.normalize("NFKC", word))
    if match is None:
        return None
    value = float(f"{match['digits'].translate(PLAIN_DIGITS[decimal])}e{match['exponent'] or 0}")
    negative = match["open"] or match["minus"] or match["sign"] == "-"
    return -value if negative else value, match["unit"] or match["currency"]


def spelled_numbers(words: Sequence[str], decimal: str, factors: Mapping[str, float]) -> list[float]:
    """The value of each word times the factor of its unit; NaN for other units and for words that are no numbers."""
    values: list[float] = []
    symbol = next((unit for unit, factor in factors.items() if unit and factor == 1), "")
    affix = re.escape(symbol)
    usual = re.compile(rf"(?:(?:{affix if symbol in tuple('$€£¥') else ''})?{GROUPED[decimal]}(?: ?{affix})?\n)*+")
    for start in range(0, len(words), RUN):
        run = words[start : start + RUN]
        if usual.fullmatch(text := "\n".join(run) + "\n"):
            values += map(float, text.replace(symbol, "").translate(PLAIN_DIGITS[decimal]).split())
        else:
            numbers = (spelled_number(word, decimal) for word in run)
            values += (number[0] * factors.get(number[1], math.nan) if number else math.nan for number in numbers)
    return values


def unqualified(word: str) -> str:
    """A result without the letter by which a laboratory calls it undetected, or estimated.

    >>> unqualified("0.5 U"), unqualified("0.6 J")
    ('<0.5', '0.6')
    """
    return re.sub(r"(?<=\d) ?J$", "", UNDETECTED.sub(r"<\1", word))


def spelled_limit(word: str, decimal: str) -> tuple[float, float, str] | None:
    """The side, the value and the unit of a detection limit.

    >>> spelled_limit("< 0,5 mg/L", "comma"), spelled_limit(">1000", "point"), spelled_limit("<LOD", "point")
    ((-1.0, 0.5, 'mg/L'), (1.0, 1000.0, ''), None)
    """
    if (match := LIMIT.fullmatch(word)) and (number := spelled_number(match["number"], decimal)):
        return -1.0 if match["side"] in "<≤" else 1.0, *number
    return None


def kind_of(word: str, decimal: str) -> Kind:
    """Classify a cell. A quantity has a unit beside it; a broken cell has only digits and marks, yet is no number."""
    if not word:
        return "empty"
    number = spelled_number(word, decimal)
    if number and not number[1]:
        return "number"
    if NO_NUMBER.fullmatch(word):
        return "missing"
    if is_time(word):
        return "time"
    if number or LABELLED_CODE.fullmatch(word):
        return "quantity"
    return "broken" if DIGITS_AND_MARKS.fullmatch(word) else "text"


def titled(title: str, label: str) -> str:
    """A label as it is shown. A bare number follows the title of its column.

    >>> titled("dose", "5"), titled("dose", "5 mg"), titled("dose", "sham")
    ('dose 5', '5 mg', 'sham')
    """
    number = spelled_number(label, "point")
    return f"{title} {label}" if number and not number[1] else label

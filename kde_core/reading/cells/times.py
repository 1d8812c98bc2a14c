"""Dates and clock times as seconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from kde_core.arrays import Floats

DAY = 86400.0
EPOCH = datetime(1970, 1, 1)
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "min": 60.0, "h": 3600.0, "days": DAY}
DATE_ORDERS = {
    "day-first": "Day first (31/01/2024)",
    "month-first": "Month first (01/31/2024)",
    "year-first": "Year first (24/01/31)",
}
CLOCKS = {"hours": "Hours and minutes", "minutes": "Minutes and seconds"}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
WITHOUT_ZONE = str.maketrans("", "", "0123456789-:.T ")
TIME = re.compile(
    r"(?P<date>\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?|(?P<either>\d\d?(?P<b>[-/.])\d\d?(?P=b)(?:\d{4}|\d\d))"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d{{4}}|\d\d)|{_MONTH} \d\d?,? \d{{4}})?"
    r"(?:(?(date)(?:T|,? ))(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d))?(?P<fraction>[.,]\d+)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Times:
    """Seconds since 1970 (`dated`), since midnight, or since the start of a `stopwatch`; NaN where unreadable.

    `orders` are the keys of `DATE_ORDERS` that fit, of which the first was taken. `open_date` and `open_clock` are
    cells such as 01/02/2024 and 2:51, if the column can be read in two ways and no option says which.
    """

    seconds: Floats
    dated: bool
    orders: tuple[str, ...] = ()
    stopwatch: bool = False
    open_date: str = ""
    open_clock: str = ""


def is_time(word: str) -> bool:
    """Whether the word has the form of a date, a clock time or both."""
    return bool(word and TIME.fullmatch(word))


def written_time(seconds: float, *, dated: bool) -> str:
    """Seconds since 1970 as a date, or since midnight as a clock time.

    >>> written_time(86400, dated=True), written_time(90.5, dated=False)
    ('1970-01-02', '00:01:30.5')
    """
    if np.isnan(seconds):
        return ""
    days, rest = divmod(round(seconds, 6), DAY) if dated else (0, abs(seconds))
    clock = f"{rest // 3600:02.0f}:{rest % 3600 // 60:02.0f}:{rest % 60:09.6f}".rstrip("0").rstrip(".")
    date = np.datetime64(int(days), "D")
    return (f"{date} {clock}" if rest else str(date)) if dated else f"{'-' if seconds < 0 else ''}{clock}"


def read_times(words: Sequence[str], order: str | None, clock: str | None = None) -> Times:
    """Read the words of one column, all with the same order of day and month.

    >>> read_times(["00:01:30.5", "1:00:00 pm"], None).seconds.tolist()
    [90.5, 46800.0]
    """
    if whole := _iso_times(words) or _dates_with_clocks(words, order):
        return whole
    matches = [TIME.fullmatch(word) for word in words]
    found = [match for match in matches if match]
    dated = 2 * sum(bool(match["date"]) for match in found) >= len(found)
    doubtful = list(dict.fromkeys(match["either"] for match in found if match["either"]))
    orders = () if not doubtful else (order,) if order else _date_orders(doubtful)
    days = {date: _midnight(date, orders[0] if orders else "") for date in {match["date"] for match in found} if date}
    short = [] if dated else [match for match in found if _has_two_parts(match)]
    has_fraction = any(match["fraction"] for match in short)  # 12:34.5 can only be minutes and seconds.
    past_a_day = any(int(match["hour"]) > 24 for match in short)
    in_minutes = bool(short) and (has_fraction or (clock == "minutes" if clock else past_a_day))
    is_open = bool(short) and not clock and not has_fraction and (in_minutes or len(short) == len(found))
    seconds = [
        days.get(match["date"], 0.0) + _clock(match, in_minutes=in_minutes)
        if match and bool(match["date"]) == dated
        else np.nan
        for match in matches
    ]
    open_date, open_clock = doubtful[0] if orders[1:] else "", short[0][0] if is_open else ""
    return Times(np.array(seconds), dated, orders, in_minutes or past_a_day, open_date, open_clock)


def _has_two_parts(match: re.Match[str]) -> bool:
    """Whether a clock time is such as 2:51, which may begin with hours or with minutes."""
    return bool(match["hour"]) and not match["second"] and not match["half"]


def _iso_times(words: Sequence[str]) -> Times | None:
    """ISO 8601, by NumPy if no word has an offset from UTC."""
    if all(map(ISO_DATE.match, words)):
        with suppress(ValueError):
            joined = "".join(words)
            if joined.count("-") == 2 * len(words) and not joined.translate(WITHOUT_ZONE):
                return Times(np.array(words, "datetime64[us]").astype(np.int64) / 1e6, dated=True)
        with suppress(ValueError):
            moments = list(map(datetime.fromisoformat, words))
            # All are counted on the clock of the first, so that its hours of the day stay what they were.
            zoned_epoch = EPOCH.replace(tzinfo=next((moment.tzinfo for moment in moments if moment.tzinfo), None))
            spans = ((moment - (zoned_epoch if moment.tzinfo else EPOCH)).total_seconds() for moment in moments)
            return Times(np.fromiter(spans, np.float64), dated=True)
    return None


def _dates_with_clocks(words: Sequence[str], order: str | None) -> Times | None:
    """Words that are all a date, a space and a clock time. Both halves repeat, so each is read once."""
    dates, clocks = [word.partition(" ")[0] for word in words], [word.partition(" ")[2] for word in words]
    distinct = {date: TIME.fullmatch(date) for date in dict.fromkeys(dates)} if clocks and all(clocks) else {}
    if not distinct or not all(match and match["date"] == date for date, match in distinct.items()):
        return None
    matches = {clock: TIME.fullmatch(clock) for clock in set(clocks)}
    since = {clock: _clock(match) for clock, match in matches.items() if match and not match["date"]}
    if len(since) < len(matches):
        return None
    days = read_times(list(distinct), order)
    midnights = dict(zip(distinct, days.seconds.tolist(), strict=True))
    return replace(days, seconds=np.add([midnights[date] for date in dates], [since[clock] for clock in clocks]))


def _date_orders(dates: list[str]) -> tuple[str, ...]:
    """The orders that fit these distinct dates best, the likeliest first.

    >>> _date_orders(["21.04.30", "21.05.01", "21.05.02"]), _date_orders(["30.04.21", "01.05.21"])
    (('year-first',), ('day-first',))
    """
    days = {order: np.array([_midnight(date, order) for date in dates]) for order in DATE_ORDERS}
    failures = {order: np.count_nonzero(np.isnan(own)) for order, own in days.items()}
    fitting = [order for order in DATE_ORDERS if failures[order] == min(failures.values())]
    usual = [order for order in fitting if order != "year-first"]
    if not usual or usual == fitting:
        return tuple(fitting)
    # A year comes first only if it varies less than the day. The order of the rows may then settle it.
    firsts, lasts = {date[:2] for date in dates}, {date[-2:] for date in dates}
    if len(firsts) >= len(lasts):
        return tuple(usual)
    rising = [order for order in ("year-first", *usual) if (np.diff(days[order]) > 0).all()]
    return tuple(rising or ("year-first", *usual))


def _midnight(date: str, order: str) -> float:
    fields = re.findall(r"\d+|[a-z]+", date.lower())
    if (len(fields[0]) == 4 and fields[0].isdigit()) or (order == "year-first" and "".join(fields).isdigit()):
        year, month, day = fields
    elif fields[0].isalpha() or (order == "month-first" and fields[1].isdigit()):
        month, day, year = fields
    else:
        day, month, year = fields
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        moment = datetime(century + int(year), int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1, int(day))
    except ValueError:
        return np.nan
    return (moment - EPOCH).total_seconds()


def _clock(match: re.Match[str], *, in_minutes: bool = False) -> float:
    if not match["hour"]:
        return 0.0
    hour, minute = int(match["hour"]), int(match["minute"])
    fraction = float((match["fraction"] or "0").replace(",", "."))
    if (in_minutes or match["fraction"]) and _has_two_parts(match):
        return 60 * hour + minute + fraction
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "pm")
    zone = (match["zone"] or "Z").replace(":", "")
    offset = int(zone[:3]) * 60 + int(zone[0] + (zone[3:] or "0")) if zone[0] in "+-" else 0
    return 3600 * hour + 60 * (minute - offset) + int(match["second"] or 0) + fraction

"""Dates, periods and times that were typed as text, such as `31/01/2024`, `2019 Q1` or `55:35`."""

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

from xlregress.data.cells.dates import DAY_SECONDS, serial_number
from xlregress.data.cells.month_names import MONTH_NUMBERS
from xlregress.support.patterns import compiled

ORDERS = ("dmy", "mdy")
_TIME = (
    r"(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?P<fraction>[.,]\d+)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>[01]\d)(?::?(?P<zone_minute>[0-5]\d))?)?"
)
_MOMENT = compiled(rf"(?P<day>.*?)(?:(?:^|[ t]|, ){_TIME})?")
_DAY = compiled(r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})\.?")
_WEEKDAY = compiled(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_YEAR, _PART = r"(?P<year>(?:1[6-9]|2[01])\d\d)", r"(?P<part>\d\d?)"
_SHORT_YEAR = r"(?:fy ?)?(?P<year>(?:19|20)?\d\d)"
# Each form of a period, with the months in one of its parts. T is for trimestre, and S for semester.
_PERIODS = [
    (compiled(pattern), months)
    for pattern, months in (
        (rf"{_YEAR}[-/:. ]*[qt]{_PART}", 3),
        (rf"[qt](?P<part>\d)[-/.' ]*{_SHORT_YEAR}", 3),
        (rf"(?P<part>\d) ?q[-/.' ]*{_SHORT_YEAR}", 3),
        (rf"{_SHORT_YEAR}[- ]*q(?P<part>\d)", 3),
        (rf"{_YEAR}:(?P<part>[1-4])", 3),
        (rf"{_YEAR}[-/ ]*[hs]{_PART}", 6),
        (rf"[hs]{_PART}[-/ ]+{_YEAR}", 6),
        (rf"{_YEAR}[-/ ]*m{_PART}", 1),
        (rf"{_YEAR}[-/](?P<part>\d\d)", 1),
        (rf"{_PART}[-/]{_YEAR}", 1),
        (rf"{_YEAR} ?[年년] ?{_PART}[月월]", 1),
    )
]
_WEEK = compiled(rf"{_YEAR}[- ]?w{_PART}")
_EASTERN_DAY = compiled(r"(\d{4}) ?[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
_MONTH_AND_TWO_DIGITS = compiled(r"([a-z]{3,9})\.?([-/ ])(\d\d)")


class Moment(NamedTuple):
    readings: dict[str, float]  # its serial number in each of the ORDERS that the text allows
    has_day: bool
    offset: float | None = None  # of its time zone, in days


def read_moment(text: str, date_1904: bool = False) -> Moment | None:
    """`text` is in lower case. A period counts as its first day."""
    match = _MOMENT.fullmatch(text)
    if not match:
        return None
    time = _seconds(match) / DAY_SECONDS if match["hour"] else 0.0
    if not match["day"]:
        return None if match["sign"] else Moment(dict.fromkeys(ORDERS, time), has_day=False)
    readings = {order: serial_number(day, date_1904) + time for order, day in _days(match["day"]).items()}
    offset = None
    if match["sign"]:
        offset = int(match["sign"] + "1") * (60 * int(match["zone_hour"]) + int(match["zone_minute"] or 0)) / 1440
    return Moment(readings, True, offset) if readings else None


def month_and_two_digits(text: str) -> tuple[int, str, int] | None:
    """The month, the separator and the number of text such as "Jan 08", which may be a year or a day."""
    match = _MONTH_AND_TWO_DIGITS.fullmatch(text.strip().lower())
    return (MONTH_NUMBERS[match[1]], match[2], int(match[3])) if match and match[1] in MONTH_NUMBERS else None


def full_year(digits: str) -> int:
    """As Excel reads 24 and 67."""
    return int(digits) if len(digits) > 2 else int(digits) + (2000 if int(digits) < 30 else 1900)


def _seconds(match: re.Match[str]) -> float:
    hour, minute = int(match["hour"]), int(match["minute"])
    fraction = float("0." + (match["fraction"] or ".0")[1:])
    if match["fraction"] and not match["second"]:  # 55:35.2 is minutes and seconds, in Excel too
        return 60 * hour + minute + fraction
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    return 3600 * hour + 60 * minute + int(match["second"] or 0) + fraction


def _days(text: str) -> dict[str, datetime.date]:
    if match := _DAY.fullmatch(text):
        return _numeric_days(match)
    with suppress(ValueError):
        if day := _period(text) or _worded_day(text):
            return dict.fromkeys(ORDERS, day)
    return {}


def _numeric_days(match: re.Match[str]) -> dict[str, datetime.date]:
    first, middle, last = int(match[1]), int(match[3]), int(match[4])
    orders = {"dmy": (full_year(match[4]), middle, first), "mdy": (full_year(match[4]), first, middle)}
    if len(match[1]) == 4:
        orders = dict.fromkeys(orders, (first, middle, last))
    elif len(match[4]) not in (2, 4):
        return {}
    elif match[2] == ".":
        del orders["mdy"]
    days = {}
    for order, parts in orders.items():
        with suppress(ValueError):
            days[order] = datetime.date(*parts)
    return days


def _period(text: str) -> datetime.date | None:
    for pattern, months in _PERIODS:
        if match := pattern.fullmatch(text):
            return datetime.date(full_year(match["year"]), (int(match["part"]) - 1) * months + 1, 1)
    if match := _WEEK.fullmatch(text):
        return datetime.date.fromisocalendar(int(match["year"]), int(match["part"]), 1)
    if match := _EASTERN_DAY.fullmatch(text):
        return datetime.date(*map(int, match.groups()))
    return None


def _worded_day(text: str) -> datetime.date | None:
    words = re.findall(r"\d+|[^-/.,'\s\d]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", _WEEKDAY.sub("", text)))
    months = [MONTH_NUMBERS[word] for word in words if word in MONTH_NUMBERS]
    numbers = [word for word in words if word.isdecimal()]
    if len(months) != 1 or len(numbers) != len(words) - 1 or len(numbers) not in (1, 2):
        return None
    if len(numbers[0]) == 4:
        year, day = numbers[0], numbers[1] if len(numbers) > 1 else "1"
    elif len(numbers) == 1 and not words[0].isdecimal():
        year, day = numbers[0], "1"
    elif len(numbers) == 2:
        day, year = numbers
    else:
        return None  # 5 Mar has no year
    return datetime.date(full_year(year), months[0], int(day)) if len(year) in (2, 4) else None

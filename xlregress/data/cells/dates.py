"""Excel's serial numbers for dates, in its 1900 and 1904 systems."""

import datetime

DAY_SECONDS = 86_400
EARLIEST_DATE = 10_000  # a serial number in 1927: plain numbers below it are no dates that lost their format
PARTS_IN_A_YEAR = {"half": 2, "quarter": 4, "month": 12, "week": 52, "day": 364}  # of years numbered 1, 2, 3


def epoch(date_1904: bool) -> datetime.date:
    """Day 0, as it appears from March 1900 on."""
    return datetime.date(1904, 1, 1) if date_1904 else datetime.date(1899, 12, 30)


def serial_number(moment: datetime.date | datetime.time | datetime.timedelta, date_1904: bool = False) -> float:
    """Excel's number for a date, a time of day or a duration."""
    if isinstance(moment, datetime.timedelta):
        return moment / datetime.timedelta(days=1)
    fraction = 0.0
    if isinstance(moment, datetime.time | datetime.datetime):
        fraction = (moment.hour * 3600 + moment.minute * 60 + moment.second + moment.microsecond / 1e6) / DAY_SECONDS
    if isinstance(moment, datetime.time):
        return fraction
    days = moment.toordinal() - epoch(date_1904).toordinal()
    # Excel counts a 29 February 1900, so the days before it are one lower.
    return days - (0 < days < 61 and not date_1904) + fraction


def iso_date(serial: float, date_1904: bool) -> str | None:
    """None unless the number is a whole day."""
    if not 61 <= serial < 2_900_000 or serial % 1:
        return None
    return str(epoch(date_1904) + datetime.timedelta(serial))

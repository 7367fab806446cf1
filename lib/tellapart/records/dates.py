"""Dates and times as people spell them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal

DateOrder = Literal["day-first", "month-first"]
DATE_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_TIME = (
    r"(?:,?[ T_]\s*(?P<clock>\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(?P<half>[ap]m)?"
    r"\s*(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:[a-z]{3,9},\s+)?"
_SPELLINGS = (
    r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
    r"(?P<year>\d{4})-(?P<month>\d\d)",
    r"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2(?P<year>\d{4}|\d\d)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    _WEEKDAY
    + r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ](?P<month>[a-z]{3,9})[.,]?[- ](?P<year>\d{4}|\d\d)",
    _WEEKDAY + r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_date(text: str, order: DateOrder) -> float | None:
    """Seconds since 1970, or None. A time with no zone is in UTC, whatever the machine's zone."""
    if not 6 <= len(text) <= 50:
        return None
    for spelling in _SPELLINGS:
        if found := re.fullmatch(spelling + _TIME, text.strip(), re.IGNORECASE | re.ASCII):
            try:
                return _seconds(found.groupdict(), order)
            except (KeyError, ValueError):
                return None
    return None


def _seconds(parts: dict[str, str], order: DateOrder) -> float:
    day, month = parts.get("day", "1"), parts.get("month", "")
    if "first" in parts:
        day, month = parts["first"], parts["second"]
        if order == "month-first":
            day, month = month, day
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX strptime does
    month_number = int(month) if month.isdigit() else _MONTH_NUMBERS[month.lower()]
    seconds = (datetime(year, month_number, int(day), tzinfo=UTC) - _EPOCH).total_seconds()
    if parts["clock"]:
        clock = [float(part) for part in parts["clock"].replace(",", ".").split(":")]
        if parts["half"]:
            clock[0] = clock[0] % 12 + (12 if parts["half"].lower() == "pm" else 0)
        seconds += sum(part * unit for part, unit in zip(clock, (3600, 60, 1)))
    zone = (parts["zone"] or "Z").replace(":", "")
    if zone[0] in "+-":
        seconds -= int(zone[0] + "1") * (int(zone[1:3]) * 3600 + int(zone[3:] or 0) * 60)
    return seconds


def spell_date(seconds: float) -> str:
    """ISO 8601, without a time at midnight."""
    try:
        moment = _EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        return repr(seconds)
    return moment.isoformat().removesuffix("+00:00").removesuffix("T00:00:00")

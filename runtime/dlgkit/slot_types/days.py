"""From the fields of a date's form, such as a weekday and a "next", to a day on the calendar."""

import calendar
import datetime as dt

from dlgkit.nlu.forms import Fields
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM

YEARS = {"year", "short_year", "relative_year"}
_FURTHEST_SHORT_YEAR = 20


def resolve(fields: Fields, today: dt.date, *, past: bool) -> tuple[dt.date | None, float]:
    """The date and how sure it is; None for one that does not exist or is on the wrong side of today."""
    count = fields.get("ahead", 0) - fields.get("ago", 0)
    shift = count * fields.get("days", 0) + fields.get("next_day", 0) + fields.get("length", 0)
    try:
        base, confidence = _locate(fields, today, -1 if past else 1)
    except (ValueError, OverflowError, IndexError):
        return None, HIGH
    agrees = _weekday(fields) in (None, base.isoweekday())
    return days_after(base, shift, today, past=past), confidence if agrees else LOW


def days_after(base: dt.date, days: int, today: dt.date, *, past: bool) -> dt.date | None:
    """None on the wrong side of today, or off the calendar."""
    first, last = (dt.date.min, today) if past else (today, dt.date.max)
    return base + dt.timedelta(days) if (first - base).days <= days <= (last - base).days else None


def _locate(fields: Fields, today: dt.date, direction: int) -> tuple[dt.date, float]:
    day, weekday = fields.get("day", fields.get("nth")), _weekday(fields)
    count = fields.get("ahead", 0) - fields.get("ago", 0)
    if "holiday" in fields:
        month, day = divmod(fields["holiday"], 100)
        return _by_day({**fields, "month": month}, day, today, direction)
    if "last_day" in fields or "which" in fields:
        return _in_month(fields, today, direction), MEDIUM
    if day is not None:
        return _by_day(fields, day, today, direction)
    if "months" in fields:
        year, month = months_on(today, count * fields["months"])
        return dt.date(year, month, min(today.day, calendar.monthrange(year, month)[1])), MEDIUM
    if weekday is None or "relative_day" in fields:
        return today + dt.timedelta(fields.get("relative_day", 0)), HIGH
    return _by_weekday(fields, weekday, today, direction)


def _weekday(fields: Fields) -> int | None:
    return fields.get("weekday", fields.get("short_weekday"))


def _in_month(fields: Fields, today: dt.date, direction: int) -> dt.date:
    """ "The end of the month", "the first Monday of July"."""
    ahead = direction * (direction * (fields.get("month", today.month) - today.month) % 12)
    year, month = months_on(today, ahead + fields.get("relative_month", 0))
    first_weekday, length = calendar.monthrange(year, month)
    days = range(1, length + 1)
    if "weekday" in fields:
        days = days[(fields["weekday"] - 1 - first_weekday) % 7 :: 7]
    return dt.date(year, month, days[fields.get("which", 0) - 1])


def _by_weekday(fields: Fields, weekday: int, today: dt.date, direction: int) -> tuple[dt.date, float]:
    this_week = today + dt.timedelta(weekday - today.isoweekday())
    if "week" in fields:
        return this_week + dt.timedelta(weeks=fields["week"]), HIGH if fields["week"] < 2 else MEDIUM
    step = fields.get("next")
    if step in (1, -1):
        direction = step
    distance = (direction * (weekday - today.isoweekday())) % 7
    nearest = today + dt.timedelta(direction * (distance or 7))
    if step == 0 and not distance:
        return today, HIGH
    if step == 7:  # "next Friday" is next week's, though some mean the coming one
        date = this_week + dt.timedelta(7)
        return date, HIGH if date == nearest else MEDIUM
    return nearest, HIGH if distance or step else MEDIUM


def _by_day(fields: Fields, day: int, today: dt.date, direction: int) -> tuple[dt.date, float]:
    if "relative_month" in fields:
        return dt.date(*months_on(today, fields["relative_month"]), day), HIGH
    if not YEARS.isdisjoint(fields):
        year = fields.get("year", fields.get("short_year", today.year + fields.get("relative_year", 0)))
        if year < 100:
            latest = today.year % 100 + (_FURTHEST_SHORT_YEAR if direction > 0 else 0)
            year += 1900 if year > latest else 2000
        return dt.date(year, fields.get("month", today.month), day), HIGH
    if "month" in fields:
        months = [(today.year + direction * step, fields["month"]) for step in range(9)]  # 29 February
    else:
        months = [months_on(today, direction * step) for step in range(3)]
    for year, month in months:
        if day <= calendar.monthrange(year, month)[1]:
            date = dt.date(year, month, day)
            if (distance := direction * (date - today).days) >= 0:
                return date, HIGH if distance < 300 else MEDIUM
    raise ValueError("no such day")


def months_on(date: dt.date, months: int) -> tuple[int, int]:
    year, month = divmod(date.year * 12 + date.month - 1 + months, 12)
    return year, month + 1

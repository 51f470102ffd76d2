"""Dates as people write them, against a clock."""

import calendar
import datetime as dt
import re
from collections.abc import Iterator, Sequence

from attrs import define

from dlgkit.language.finders.forms import Fields, Forms, in_range, listed, whole
from dlgkit.language.line import Line, Mark
from dlgkit.language.mentions import HIGH, LOW, MEDIUM, Mention, Needs, Option, Scene
from dlgkit.language.phrases import setting
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import DateType

_any_day = whole(1, 31, ordinal=None)


def _day(line: Line, position: int) -> Mark | None:
    """Neither "this one", nor the Portuguese weekdays, which are ordinals, are days of the month."""
    weekday = line.starts("weekdays", position) or line.starts("short_weekdays", position)
    number = line.numbers.get(position)
    pronoun = (
        number
        and number.spelled
        and not number.ordinal
        and number.value == 1
        and line.follows("pointers", position)
    )
    return None if weekday or pronoun else _any_day(line, position)


_HOLES = {
    "day": _day,
    "last_day": listed("month_end"),
    "holiday": listed("holidays"),
    "which": whole(1, 5, ordinal=True),
    "nth": whole(1, 31, ordinal=True),
    "month": listed("months", "short_months"),
    "year": whole(1900, 2199),
    "weekday": listed("weekdays"),
    "short_weekday": listed("short_weekdays"),
    "next": listed("next_weekday"),
    "relative_day": listed("relative_days"),
    "next_day": listed("next_day"),
    "week": listed("weeks"),
    "relative_month": listed("relative_months"),
    "relative_year": listed("relative_years"),
    "ahead": whole(1, 999, named="counts"),
    "ago": whole(1, 999, named="counts"),
    "days": listed("day_units"),
    "months": listed("month_units"),
}
_DIGITS = re.compile(r"(\d{1,4})([/.-])(\d{1,2})(?:\2(\d{1,4}))?")
_MAY_FOLLOW = ("morning", "afternoon", "night", "availability")
_DAY_ALONE = {"day", "nth"}
_FURTHEST_SHORT_YEAR = 20


@define(eq=False)
class DateMention(Mention):
    fields: Fields | None = None


class DateFinder:
    def __init__(self, language: Language) -> None:
        self._sure = Forms(language, "date_forms", _HOLES)
        self._loose = Forms(language, "loose_date_forms", _HOLES)
        self._order = setting(
            language, "date_order", ("day month year", "month day year", "year month day")
        ).split()

    def find(self, scene: Scene) -> Iterator[Mention]:
        slots = {
            slot.name: slot.type.past for slot in scene.slots_of(DateType) if isinstance(slot.type, DateType)
        }
        if not slots:
            return
        today = scene.situation.now.date()
        for start, end, fields, cap, needs in self._candidates(scene.line):
            options = {}
            for slot, past in slots.items():
                date, confidence = resolve(fields, today, past=past)
                options[slot] = Option(date, min(cap, confidence), needs)
            yield DateMention(start, end, options, fields=fields, sole=not needs)

    def _candidates(self, line: Line) -> Iterator[tuple[int, int, Fields, float, Needs]]:
        sure = list(self._sure.find(line))
        starts, ends = {start for start, _, _ in sure}, {end for _, end, _ in sure}
        for start, end, fields in sure:
            as_typed = line.words[start:end] == line.typed[start:end]
            yield start, end, fields, HIGH if as_typed else MEDIUM, Needs.NOTHING
        for start, end, fields in self._loose.find(line):
            if (
                line.ends_phrase(end)
                or end in line.numbers
                or any(line.starts(part, end) for part in _MAY_FOLLOW)
            ):
                plain = _led(line, start, end, fields) or in_range(line, start, end, starts, ends)
                yield start, end, fields, HIGH, Needs(not plain)
        for start, word in enumerate(line.words):
            if word[:1].isdecimal() and (match := _DIGITS.fullmatch(word)):
                fields, one_way = self._in_digits([part for part in match.group(1, 3, 4) if part])
                plain = match[2] == "/" or bool(match[4])  # "3.4" is seldom a date
                if plain or fields["month"] <= 12:
                    yield start, start + 1, fields, HIGH if one_way else MEDIUM, Needs(not plain)

    def _in_digits(self, parts: Sequence[str]) -> tuple[Fields, bool]:
        """The fields, and whether they could be read in one way only."""
        year_first = len(parts) == 3 and len(parts[0]) == 4
        order = ["year", "month", "day"] if year_first else self._order
        names = [name for name in order if name != "year" or len(parts) == 3]
        fields = dict(zip(names, map(int, parts), strict=False))
        if fields["month"] > 12 and not year_first:
            fields["day"], fields["month"] = fields["month"], fields["day"]
        return fields, year_first or fields["day"] > 12 or fields["day"] == fields["month"]


def _led(line: Line, start: int, end: int, fields: Fields) -> bool:
    """Whether a loose form is plainly a date: "on the first", "the 12th", "on Sat"."""
    if "nth" in fields and any(word.isdecimal() for word in line.words[start:end]):
        return not line.starts("pointers", end)
    return "day" not in fields and line.follows("date_leads", start)


def resolve(fields: Fields, today: dt.date, *, past: bool) -> tuple[dt.date | None, float]:
    """The date and how sure it is; None for one that does not exist or is on the wrong side of today."""
    shift = (fields.get("ahead", 0) - fields.get("ago", 0)) * fields.get("days", 0) + fields.get(
        "next_day", 0
    )
    try:
        base, confidence = _locate(fields, today, -1 if past else 1)
        date = base + dt.timedelta(shift)
    except (ValueError, OverflowError, IndexError):
        return None, HIGH
    if date > today if past else date < today:
        return None, HIGH
    return date, confidence if _weekday(fields) in (None, base.isoweekday()) else LOW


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
        year, month = _months_on(today, count * fields["months"])
        return dt.date(year, month, min(today.day, calendar.monthrange(year, month)[1])), MEDIUM
    if weekday is None or "relative_day" in fields:
        return today + dt.timedelta(fields.get("relative_day", 0)), HIGH
    return _by_weekday(fields, weekday, today, direction)


def _weekday(fields: Fields) -> int | None:
    return fields.get("weekday", fields.get("short_weekday"))


def _in_month(fields: Fields, today: dt.date, direction: int) -> dt.date:
    """ "The end of the month", "the first Monday of July"."""
    ahead = direction * (direction * (fields.get("month", today.month) - today.month) % 12)
    year, month = _months_on(today, ahead + fields.get("relative_month", 0))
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
        return dt.date(*_months_on(today, fields["relative_month"]), day), HIGH
    if "year" in fields or "relative_year" in fields:
        year = fields.get("year", today.year + fields.get("relative_year", 0))
        if year < 100:
            year += 1900 if year > today.year % 100 + (direction > 0) * _FURTHEST_SHORT_YEAR else 2000
        return dt.date(year, fields.get("month", today.month), day), HIGH
    if "month" in fields:
        months = [(today.year + direction * step, fields["month"]) for step in range(9)]  # 29 February
    else:
        months = [_months_on(today, direction * step) for step in range(3)]
    for year, month in months:
        if day <= calendar.monthrange(year, month)[1]:
            date = dt.date(year, month, day)
            if (distance := direction * (date - today).days) >= 0:
                return date, HIGH if distance < 300 else MEDIUM
    raise ValueError("no such day")


def _months_on(date: dt.date, months: int) -> tuple[int, int]:
    year, month = divmod(date.year * 12 + date.month - 1 + months, 12)
    return year, month + 1


def relate_dates(scene: Scene, mentions: Sequence[Mention]) -> None:
    """Reads "the 3rd" and "Sunday" in the light of the dates around them, rather than of today."""
    dates = {each.slot: each for each in mentions if isinstance(each, DateMention) and not each.negated}
    dates.pop(None, None)
    if not dates:
        return
    today, earlier = scene.situation.now.date(), None
    names = [slot.name for slot in scene.slots_of(DateType) if slot.type == DateType(past=False)]
    for name, following in zip(names, [*names[1:], None], strict=False):
        value = scene.known.get(name)
        if mention := dates.get(name):
            anchor = _anchor(mention.fields or {}, value, earlier, dates.get(following))
            if anchor and anchor > today:
                date, _ = resolve(mention.fields or {}, anchor, past=False)
                if date != mention.option.value:
                    mention.options[name] = Option(date, MEDIUM)
            value = mention.option.value
        earlier = value if isinstance(value, dt.date) else earlier


def _anchor(
    fields: Fields, old: object, earlier: dt.date | None, later: DateMention | None
) -> dt.date | None:
    """The day to count from: an earlier slot's date, or the month of a later one or of the one corrected."""
    if fields.keys() <= _DAY_ALONE:
        if later and "month" in (later.fields or {}) and isinstance(end := later.option.value, dt.date):
            same_month = max(fields.values()) <= end.day
            return dt.date(*_months_on(end, 0 if same_month else -1), 1)
        return earlier or (old.replace(day=1) if isinstance(old, dt.date) else None)
    return earlier if fields.keys() <= {"weekday", "short_weekday"} else None

"""Dates as people write them, against a clock."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from attrs import define

from dlgkit.nlu.entities.days import YEARS, days_after, months_on, resolve
from dlgkit.nlu.entities.forms import Fields, Forms, in_range, listed, whole
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.phrases import setting
from dlgkit.nlu.utterance import Mark, Utterance
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import DateType, NumberType, TimeType

_any_day = whole(1, 31, ordinal=None)


def _day(utterance: Utterance, position: int) -> Mark | None:
    """Neither "this one", nor the Portuguese weekdays, which are ordinals, are days of the month."""
    weekday = utterance.starts("weekdays", position) or utterance.starts("short_weekdays", position)
    number = utterance.numbers.get(position)
    pronoun = (
        number
        and number.spelled
        and not number.ordinal
        and number.value == 1
        and utterance.follows("pointers", position)
    )
    return None if weekday or pronoun else _any_day(utterance, position)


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
    "short_year": whole(32, 99),
    "shift": listed("shifts"),
    "shifted_day": listed("shifted_days"),
    "lasting": listed("durations"),
}
_DIGITS = re.compile(r"(\d{1,4})([/.-])(\d{1,2})(?:\2(\d{1,4}))?")
_MAY_FOLLOW = ("morning", "afternoon", "night", "availability")
_DAY_ALONE = {"day", "nth"}
_SHIFTS = {"shift", "shifted_day", "lasting"}


@define(eq=False)
class DateEntity(Entity):
    fields: Fields | None = None


class DateFinder:
    def __init__(self, language: Language) -> None:
        self._sure = Forms(language, "date_forms", _HOLES)
        self._loose = Forms(language, "loose_date_forms", _HOLES)
        self._order = setting(
            language, "date_order", ("day month year", "month day year", "year month day")
        ).split()

    def find(self, parse: ParseState) -> Iterator[Entity]:
        slots = {
            slot.name: slot.type.past for slot in parse.slots_of(DateType) if isinstance(slot.type, DateType)
        }
        today, said = parse.context.now.date(), None
        for start, end, fields, cap, needs in self._candidates(parse.utterance) if slots else ():
            # Where days to come are in play, "it began yesterday" is neither one of them nor a birthday.
            incidental = not all(slots.values()) and YEARS.isdisjoint(fields)
            options = {}
            for slot, past in slots.items():
                if not _SHIFTS.isdisjoint(fields):
                    if shift := _shift(parse, slot, fields, said):
                        options[slot] = SlotCandidate(days_after(*shift, today, past=past), MEDIUM, needs)
                elif past or not parse.utterance.follows("past_leads", start):
                    date, confidence = resolve(fields, today, past=past)
                    gone = incidental and (past or (date is None and _DAY_ALONE.isdisjoint(fields)))
                    options[slot] = SlotCandidate(date, min(cap, confidence), max(needs, Needs(gone)))
                    said = said if needs or past else date
            if needs and fields.keys() == {"day"} and end - start == 1:
                options = {slot: _bare_day(parse, slot, start, option) for slot, option in options.items()}
            if options:
                yield DateEntity(start, end, options, fields=fields, sole=not needs)

    def _candidates(self, utterance: Utterance) -> Iterator[tuple[int, int, Fields, float, Needs]]:
        sure = list(self._sure.find(utterance))
        starts, ends = {start for start, _, _ in sure}, {end for _, end, _ in sure}
        for start, end, fields in sure:
            as_typed = utterance.words[start:end] == utterance.typed[start:end]
            yield start, end, fields, HIGH if as_typed else MEDIUM, Needs.NOTHING
        for start, end, fields in self._loose.find(utterance):
            spelled = start in utterance.numbers and utterance.numbers[start].spelled
            if spelled and fields in ({"day": 1}, {"nth": 1}) and len(utterance) > 4:
                continue  # "one more day", "let me ask first"
            if (
                utterance.ends_phrase(end)
                or end in utterance.numbers
                or any(utterance.starts(part, end) for part in _MAY_FOLLOW)
            ):
                plain = _led(utterance, start, end, fields) or in_range(utterance, start, end, starts, ends)
                yield start, end, fields, HIGH, Needs(not plain)
        for start, word in enumerate(utterance.words):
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


def _bare_day(parse: ParseState, slot: str, position: int, option: SlotCandidate) -> SlotCandidate:
    """A lone "12" is no day after another word, nor where it could correct a count or an hour."""
    utterance = parse.utterance
    rivals = any(each.name in parse.known for each in parse.slots_of(NumberType, TimeType))
    led = (
        utterance.joined(position)
        and not utterance.follows("day_units", position)
        and parse.unexplained([position - 1])
    )
    counts = led or parse.does(position + 1, "more")
    doubtful = counts or (rivals and slot not in parse.context.asking and not parse.context.settling)
    return option._replace(needs=Needs.CUE) if doubtful else option


def _shift(parse: ParseState, slot: str, fields: Fields, said: dt.date | None) -> tuple[dt.date, int] | None:
    """ "The next day", "2 days later", "for a week": from the date being corrected, or an earlier slot's."""
    kind = parse.slots[slot].type
    names = [each.name for each in parse.slots_of(DateType) if each.type == kind]
    before = [said or parse.known.get(name) for name in names[: names.index(slot)]][-1:]
    own = [] if said else [parse.known.get(slot)]
    if "lasting" in fields:
        anchors = before if slot in parse.context.asking else []
    else:
        anchors = [*own, *before] if "shift" in fields else [*before, *own]
    days = fields.get("shifted_day", fields.get("ahead", 1) * fields.get("days", 1) * fields.get("shift", 1))
    return next(((each, days) for each in anchors if isinstance(each, dt.date)), None)


def _led(utterance: Utterance, start: int, end: int, fields: Fields) -> bool:
    """Whether a loose form is plainly a date: "on the first", "the 12th", "on Sat"."""
    if "nth" in fields and any(word.isdecimal() for word in utterance.words[start:end]):
        return not utterance.starts("pointers", end)
    return "day" not in fields and utterance.follows("date_leads", start)


def relate_dates(parse: ParseState, entities: Sequence[Entity]) -> None:
    """Reads "the 3rd" and "Sunday" in the light of the dates around them, rather than of today."""
    dates = {each.slot: each for each in entities if isinstance(each, DateEntity) and not each.negated}
    dates.pop(None, None)
    if not dates:
        return
    today, earlier = parse.context.now.date(), None
    names = [slot.name for slot in parse.slots_of(DateType) if slot.type == DateType(past=False)]
    for name, following in zip(names, [*names[1:], None], strict=False):
        value = parse.known.get(name)
        if entity := dates.get(name):
            anchor = _anchor(entity.fields or {}, value, earlier, dates.get(following))
            if anchor and anchor > today:
                date, _ = resolve(entity.fields or {}, anchor, past=False)
                if date != entity.option.value:
                    entity.options[name] = SlotCandidate(date, MEDIUM)
            value = entity.option.value
        earlier = value if isinstance(value, dt.date) else earlier


def _anchor(fields: Fields, old: object, earlier: dt.date | None, later: DateEntity | None) -> dt.date | None:
    """The day to count from: an earlier slot's date, or the month of a later one or of the one corrected."""
    if fields.keys() <= _DAY_ALONE:
        if later and "month" in (later.fields or {}) and isinstance(end := later.option.value, dt.date):
            same_month = max(fields.values()) <= end.day
            return dt.date(*months_on(end, 0 if same_month else -1), 1)
        return earlier or (old.replace(day=1) if isinstance(old, dt.date) else None)
    return earlier if fields.keys() <= {"weekday", "short_weekday"} else None

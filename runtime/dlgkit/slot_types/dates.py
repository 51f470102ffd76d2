"""Dates as people write them, against a clock.

The language's forms match first, and give fields such as a weekday and a "next". A sure form is a date
anywhere. A loose one ("the 3rd") needs an invitation, unless a lead or a range makes it plain. The fields
then resolve to a day for each slot, counting forwards from today, or backwards for a `past` slot. A day
that does not exist, or is on the wrong side of today, has the value None, so that the bot can say why.
"""

import datetime as dt
import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from dlgkit.nlu.durations import duration_at, offset_before
from dlgkit.nlu.forms import Fields, Forms, in_range, listed, whole
from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Mark, Utterance
from dlgkit.nlu.words import numbered_in, setting
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit.slot_types.days import YEARS, days_after, months_on, resolve
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import DateType, NumberType, TimeType, Value

_any_day = whole(1, 31, ordinal=None)


def _day(utterance: Utterance, position: int) -> Mark | None:
    """Neither "this one", nor the Portuguese weekdays, which are ordinals, are days of the month."""
    weekday = utterance.starts("weekdays", position) or utterance.starts("short_weekdays", position)
    number = utterance.numbers.get(position)
    pronoun = number and number.may_be_pronoun and utterance.follows("pointers", position)
    return None if weekday or pronoun else _any_day(utterance, position)


_full_year = whole(1900, 2199)


def _year(utterance: Utterance, position: int) -> Mark | None:
    """ "2028", "twenty twenty eight", "nineteen oh five", and the short one of "4-Jul-27" or "July '27"."""
    token, century = utterance.tokens[position], utterance.numbers.get(position)
    if century is None or century.ordinal:
        return None
    if len(token.word) == 2 and token.word.isdecimal():
        like_the_month = token.gap in ("-", "/", ".") and token.gap == utterance.tokens[position - 1].gap
        padded = token.word[0] == "0" and not utterance.joined(position + 1)
        is_short = like_the_month or padded or token.gap.endswith(("'", "’"))
        return Mark(position + 1, int(token.word)) if is_short else None
    if century.spelled and century.value in (19, 20) and utterance.joined(century.end):
        start = utterance.past("spoken_digits", century.end)
        rest = utterance.numbers.get(start)
        years = range(10) if start > century.end else range(10, 100)
        if rest and rest.spelled and not rest.ordinal and rest.value in years:
            return Mark(rest.end, int(century.value * 100 + rest.value))
    return _full_year(utterance, position)


def _length(utterance: Utterance, position: int) -> Mark | None:
    return duration_at(utterance, position, "day_units")


_HOLES = {
    "day": _day,
    "last_day": listed("month_end"),
    "holiday": listed("holidays"),
    "which": whole(1, 5, ordinal=True),
    "nth": whole(1, 31, ordinal=True),
    "month": listed("months", "short_months"),
    "year": _year,
    "weekday": listed("weekdays"),
    "short_weekday": listed("short_weekdays"),
    "next": listed("next_weekday"),
    "relative_day": listed("relative_days"),
    "next_day": listed("next_day"),
    "week": listed("weeks"),
    "relative_month": listed("relative_months"),
    "relative_year": listed("relative_years"),
    "length": _length,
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
_SPACED_DIGITS = re.compile(r"\d\d? \d\d? (19|20)\d\d|(19|20)\d\d \d\d? \d\d?|\d\d? \d\d? \d\d")
_CLOCK_MARKS: tuple[MarkList, ...] = ("am_marks", "pm_marks", "oclock")
_MAY_FOLLOW: tuple[MarkList, ...] = ("morning", "afternoon", "night", "availability", "time_leads")
_ORDERS = {
    "day month year": (),
    "month day year": ("US", "AS", "GU", "MP", "PR", "UM", "VI", "PH", "FM", "MH", "PW"),
    "year month day": ("CN", "HU", "IR", "JP", "KP", "KR", "LT", "MN", "TW"),
}
"""The orders of a date in digits, and the regions that do not put the day first."""
_NIGHT_ENDS = dt.time(5)
_DAY_ALONE = {"day", "nth"}
_SHIFTS = {"shift", "shifted_day", "lasting"}


class _Match(NamedTuple):
    start: int
    end: int
    fields: Fields
    confidence: float = HIGH
    """The most that any day read from it can have."""
    needs: Needs = Needs.NOTHING


@frozen(eq=False)
class DateEntity(Entity):
    fields: Fields = Factory(dict)


class DateExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        language = spec.language
        self._sure = Forms(language, "date_forms", _HOLES)
        self._loose = Forms(language, "loose_date_forms", _HOLES)
        order = setting(language, "date_order", [*_ORDERS, "region"])
        if order == "region":
            order = next(
                (each for each, regions in _ORDERS.items() if spec.region in regions), "day month year"
            )
        self._order = order.split()

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        slots = parse.slots_of(DateType)
        if not (slots and parse.utterance.figures):
            return
        last_plain = None  # what "the next day" counts from, later in the line
        matches = [*self._by_forms(parse.utterance), *self._by_digits(parse.utterance)]
        if not matches and parse.known:
            yield from _in_another_month(parse, slots)
            yield from _in_another_year(parse, slots)
        for match in matches:
            is_shift = not _SHIFTS.isdisjoint(match.fields)
            options = {}
            for slot in slots:
                candidate = (
                    _shifted(parse, slot, match, last_plain) if is_shift else _dated(parse, slot, match)
                )
                if candidate is None:
                    continue
                options[slot.name] = candidate
                if not (is_shift or match.needs or _is_past(slot)):
                    last_plain = candidate.value
            if options:
                entity = DateEntity(
                    match.start, match.end, options, fields=match.fields, sole=not match.needs
                )
                yield entity
                yield from _offset_from(parse, entity)

    def revise(self, parse: ParseState, entities: list[Entity]) -> list[Entity]:
        """Reads "the 3rd" and "Sunday" in the light of the dates around them, rather than of today."""
        dates = {each.slot: each for each in entities if isinstance(each, DateEntity) and not each.negated}
        dates.pop(None, None)
        if not dates:
            return entities
        revised = dict(_starts_of_ranges(parse, entities))
        earlier = None
        names = [slot.name for slot in parse.slots_of(DateType) if not _is_past(slot)]
        for name, following in zip_longest(names, names[1:]):
            value = parse.known.get(name)
            if entity := dates.get(name):
                value = _among_the_others(parse, entity, entities, earlier, dates.get(following))
                if value != entity.option.value:
                    revised[entity] = evolve(entity, options={name: SlotCandidate(value, MEDIUM)})
            if isinstance(value, dt.date):
                earlier = value
        return [revised.get(entity, entity) for entity in entities]

    def _by_forms(self, utterance: Utterance) -> Iterator[_Match]:
        starts: set[int] = set()
        ends: set[int] = set()
        gone_by = range(0)
        for start, end, fields in self._sure.find(utterance):
            overlaps = start < max(ends, default=0) < end
            if overlaps and not (utterance.joined(end - 1) and utterance.ends_phrase(end)):
                continue  # the "July, 2" of "3 July, 2 adults"
            if "ahead" in fields and utterance.follows("durations", start):
                continue  # "for 3 days from Tuesday" begins on Tuesday
            if start in gone_by and end in ends:
                continue  # "last Monday" is never the next one, even where no slot can take it
            if fields.get("next") == -1 or fields.get("week") == -1:
                gone_by = range(start, end)
            starts.add(start)
            ends.add(end)
            mended = utterance.words[start:end] != utterance.typed[start:end]
            yield _Match(start, end, fields, MEDIUM if mended else HIGH)
        for start, end, fields in self._loose.find(utterance):
            spelled = start in utterance.numbers and utterance.numbers[start].spelled
            if spelled and fields in ({"day": 1}, {"nth": 1}) and len(utterance) > 4:
                continue  # "one more day", "let me ask first"
            hour_follows = end in utterance.numbers or any(
                utterance.starts(part, end) for part in _MAY_FOLLOW
            )
            is_a_weekday = fields.keys() == {"short_weekday"} and (
                _beside_a_time(utterance, start, end) or _beside_a_weekday(utterance, start, end)
            )
            if hour_follows or is_a_weekday or utterance.ends_phrase(end):
                plain = is_a_weekday or _led(utterance, start, end, fields)
                plain = plain or in_range(utterance, start, end, starts, ends)
                if spelled and not plain and _is_an_adverb(utterance, start, end):
                    continue
                yield _Match(start, end, fields, HIGH, Needs.NOTHING if plain else Needs.INVITATION)

    def _by_digits(self, utterance: Utterance) -> Iterator[_Match]:
        for start, word in enumerate(utterance.words):
            if word.isdecimal() and (parts := _spaced_parts(utterance, start)):
                fields, one_way = self._in_digits(parts)
                if 0 < fields["month"] <= 12 and 0 < fields["day"] <= 31:
                    needs = Needs.NOTHING if fields["year"] > 99 else Needs.INVITATION
                    yield _Match(start, start + 3, fields, HIGH if one_way else MEDIUM, needs)
            if word[:1].isdecimal() and (match := _DIGITS.fullmatch(word)):
                first, separator, second, third = match.groups()
                fields, one_way = self._in_digits([first, second, third] if third else [first, second])
                confidence = HIGH if one_way else MEDIUM
                if separator == "/" or third:
                    yield _Match(start, start + 1, fields, confidence)
                elif fields["month"] <= 12:  # "3.4" is seldom a date
                    yield _Match(start, start + 1, fields, confidence, Needs.INVITATION)

    def _in_digits(self, parts: Sequence[str]) -> tuple[Fields, bool]:
        """The fields, and whether they could be read in one way only."""
        year_first = len(parts) == 3 and len(parts[0]) == 4
        order = ["year", "month", "day"] if year_first else self._order
        if order[0] == "year" and len(parts[-1]) == 4:
            order = ["month", "day", "year"]
        names = [name for name in order if name != "year" or len(parts) == 3]
        fields = dict(zip(names, map(int, parts), strict=False))
        if fields["month"] > 12 and not year_first:
            fields["day"], fields["month"] = fields["month"], fields["day"]
        return fields, year_first or fields["day"] > 12 or fields["day"] == fields["month"]


def _spaced_parts(utterance: Utterance, start: int) -> list[str]:
    """The three figures of "12 03 1985", unless they are part of a longer row of them."""
    words = utterance.words
    parts = words[start : start + 3]
    if not _SPACED_DIGITS.fullmatch(" ".join(parts)):
        return []
    gaps = {token.gap for token in utterance.tokens[start + 1 : start + 3]}
    in_a_row = any(at >= 0 and "".join(words[at : at + 1]).isdecimal() for at in (start - 1, start + 3))
    return parts if len(gaps) == 1 and gaps.pop().strip() in ("", "/", "-", ".") and not in_a_row else []


def _beside_a_time(utterance: Utterance, start: int, end: int) -> bool:
    """The "Wed" of "Wed 9:30", "Wed at 9" and "9am Wed" is no other word."""
    hour = utterance.past("time_leads", end)
    if hour < len(utterance) and utterance.words[hour][:1].isdecimal():
        marked = any(utterance.starts(half, hour + 1) for half in _CLOCK_MARKS)
        return marked or hour > end or ":" in utterance.words[hour]
    return start > 0 and (
        any(utterance.follows(half, start) for half in _CLOCK_MARKS) or ":" in utterance.words[start - 1]
    )


def _beside_a_weekday(utterance: Utterance, start: int, end: int) -> bool:
    """Nor are those of "Sat to Mon"."""
    after, before = utterance.past("range_links", end), utterance.marks_ending[start].get("range_links")
    opens = after > end and utterance.starts("short_weekdays", after)
    return opens or (before is not None and utterance.follows("short_weekdays", before))


def _is_an_adverb(utterance: Utterance, start: int, end: int) -> bool:
    """A spelled ordinal with no article ("first let me check") is a day only if little else is said."""
    if not utterance.numbers[start].ordinal:
        return False
    if utterance.follows("articles", start):
        return utterance.follows("counts", start)  # "a second"
    others = [at for at in utterance.span if not start <= at < end]
    return len(others) > 1 and utterance.figures.isdisjoint(others)


def _in_another_month(parse: ParseState, slots: Sequence[Slot]) -> Iterator[Entity]:
    """ "July, not June" keeps the day of the one date that is held."""
    utterance = parse.utterance
    held = [(slot, day) for slot in slots if isinstance(day := parse.known.get(slot.name), dt.date)]
    months = {at: marks["months"] for at, marks in enumerate(utterance.marks) if "months" in marks}
    if len(held) != 1 or not parse.only_corrects(months):
        return
    ((slot, day),) = held
    for at, month in months.items():
        fields = {"day": day.day, "month": month.number} | ({"year": day.year} if _is_past(slot) else {})
        value, _ = resolve(fields, parse.context.now.date(), past=_is_past(slot))
        yield Entity(
            at, month.end, {slot.name: SlotCandidate(day if month.number == day.month else value, MEDIUM)}
        )


def _in_another_year(parse: ParseState, slots: Sequence[Slot]) -> Iterator[Entity]:
    """ "Sorry, 1989" keeps the day and month of a past date."""
    utterance, today = parse.utterance, parse.context.now.date()
    years = {at: year for at in utterance.numbers if (year := _full_year(utterance, at))}
    for at, year in years.items() if parse.only_corrects(years) else ():
        options = {}
        for slot in filter(_is_past, slots):
            if isinstance(day := parse.known.get(slot.name), dt.date):
                value, _ = resolve(
                    {"day": day.day, "month": day.month, "year": year.number}, today, past=True
                )
                options[slot.name] = SlotCandidate(value, MEDIUM)
        if options:
            yield Entity(at, year.end, options)


def _offset_from(parse: ParseState, date: DateEntity) -> Iterator[Entity]:
    """ "Two weeks after 5 June"."""
    utterance, today = parse.utterance, parse.context.now.date()
    if offset := offset_before(utterance, date.start, "day_units"):
        start, days = offset
        options = {
            slot: SlotCandidate(days_after(each.value, days, today, past=_is_past(parse.slots[slot])), MEDIUM)
            for slot, each in date.options.items()
            if isinstance(each.value, dt.date)
        }
        if options:
            yield Entity(start, date.end, options)


def _starts_of_ranges(parse: ParseState, entities: Sequence[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """The "14th" of "14th to 17th July", where one slot has both ends and the user will be asked which."""
    for start, end in pairwise(entities):
        if not (isinstance(start, DateEntity) and isinstance(end, DateEntity) and start.slot == end.slot):
            continue
        anchor = _anchor(start.fields, None, None, end)
        if start.slot and anchor and parse.utterance.make_range(start.start, start.end, end.start):
            day, _ = resolve(start.fields, anchor, past=False)
            if day and day < parse.context.now.date() and not _is_past(parse.slots[start.slot]):
                day = None
            yield start, evolve(start, options={start.slot: SlotCandidate(day, MEDIUM)})


def _among_the_others(
    parse: ParseState,
    date: DateEntity,
    entities: Sequence[Entity],
    earlier: dt.date | None,
    later: DateEntity | None,
) -> Value | None:
    """The day meant, given those of the slots declared before and after its own, and any time in the line."""
    today, held = parse.context.now.date(), parse.known.get(date.slot or "")
    value = held if _is_said_again(parse, date, held) else date.option.value
    anchor = _anchor(date.fields, held, earlier, later)
    if anchor and (anchor > today or _lends_month(date, later)):
        value, _ = resolve(date.fields, anchor, past=False)
    value = _after_midnight(parse, date, entities, value)
    is_gone = isinstance(value, dt.date) and (value < today or _has_begun(date, value, later))
    return None if is_gone else value


def _is_said_again(parse: ParseState, date: DateEntity, held: object) -> bool:
    """The Friday of "yes, see you Friday" is the one agreed, though another comes sooner."""
    is_its_weekday = isinstance(held, dt.date) and date.fields == {"weekday": held.isoweekday()}
    disputes = parse.repairs or parse.acts("no", "negations", "objections", "reservations")
    return is_its_weekday and bool(parse.acts("yes", "approvals")) and not disputes


def _lends_month(start: DateEntity, end: DateEntity | None) -> bool:
    return end is not None and "month" in end.fields and start.fields.keys() <= _DAY_ALONE


def _has_begun(start: DateEntity, value: dt.date, end: DateEntity | None) -> bool:
    """Said on the 10th, "8 June to 14 June" began two days ago, and not next year."""
    last = end.option.value if end else None
    return isinstance(last, dt.date) and value.year > last.year and YEARS.isdisjoint(start.fields)


def _after_midnight(
    parse: ParseState, date: DateEntity, entities: Sequence[Entity], value: Value | None
) -> Value | None:
    """ "Tonight at 1 am" is tomorrow, unless it is said in the small hours."""
    utterance, now = parse.utterance, parse.context.now
    if not isinstance(value, dt.date) or not utterance.has("night", range(date.start, date.end + 1)):
        return value
    times = [each.option.value for each in entities if each.slot and not each.negated]
    hours = [time for time in times if isinstance(time, dt.time)]
    if not hours or hours[0] >= _NIGHT_ENDS or (value == now.date() and now.time() <= hours[0]):
        return value
    return days_after(value, 1, now.date(), past=False)


def _is_past(slot: Slot) -> bool:
    assert isinstance(slot.type, DateType)
    return slot.type.past


def _dated(parse: ParseState, slot: Slot, match: _Match) -> SlotCandidate | None:
    fields, past = match.fields, _is_past(slot)
    if not past and parse.utterance.follows("past_leads", match.start):
        return None
    date, confidence = resolve(fields, parse.context.now.date(), past=past)

    needs = match.needs
    # Where days to come are in play, "it began yesterday" is neither one of them nor a birthday.
    gone_by = past or (date is None and _DAY_ALONE.isdisjoint(fields))
    if gone_by and YEARS.isdisjoint(fields) and not all(map(_is_past, parse.slots_of(DateType))):
        needs = Needs.INVITATION
    lone_figure = match.needs and fields.keys() == {"day"} and match.end - match.start == 1
    if lone_figure and _may_be_a_count(parse, slot, match.start):
        needs = Needs.CUE
    if fields.keys() == {"day"} and match.needs and not parse.is_asked(slot.name):
        confidence = min(confidence, MEDIUM)  # "the 11" may be a train or a room
    return SlotCandidate(date, min(match.confidence, confidence), needs)


def _may_be_a_count(parse: ParseState, slot: Slot, position: int) -> bool:
    """A lone "12" is no day after another word, nor where it could correct a count or an hour."""
    utterance, context = parse.utterance, parse.context
    after_noun = utterance.joined(position) and parse.unexplained([position - 1])
    if (after_noun and not utterance.follows("day_units", position)) or parse.does(position + 1, "more"):
        return True
    if slot.name in context.asking or context.settling:
        return False
    if utterance.follows("time_leads", position) and not utterance.follows("date_leads", position):
        return True  # "at 12"
    return any(other.name in parse.known for other in parse.slots_of(NumberType, TimeType))


def _shifted(parse: ParseState, slot: Slot, match: _Match, last_plain: object) -> SlotCandidate | None:
    """ "The next day", "2 days later", "for a week": from the date being corrected, or an earlier slot's."""
    fields = match.fields
    alike = [each.name for each in parse.slots_of(DateType) if each.type == slot.type]
    place = alike.index(slot.name)
    previous = (last_plain or parse.known.get(alike[place - 1])) if place else None
    own = None if last_plain else parse.known.get(slot.name)
    needs = match.needs
    if "lasting" in fields:
        # "Tomorrow for two nights" gives both ends, unless some slot counts nights.
        closes_a_stay = last_plain is not None and match.end - 1 not in parse.hits_from
        anchors = [previous] if closes_a_stay or slot.name in parse.context.asking else []
        needs = Needs.NOTHING if closes_a_stay else needs
    else:
        anchors = [own, previous] if "shift" in fields else [previous, own]
    anchor = next((each for each in anchors if isinstance(each, dt.date)), None)
    if anchor is None:
        return None
    days = fields.get("shifted_day", fields.get("ahead", 1) * fields.get("days", 1) * fields.get("shift", 1))
    date = days_after(anchor, days, parse.context.now.date(), past=_is_past(slot))
    return SlotCandidate(date, MEDIUM, needs)


def _led(utterance: Utterance, start: int, end: int, fields: Fields) -> bool:
    """Whether a loose form is plainly a date: "on the first", "the 12th", "on Sat"."""
    if "nth" in fields and any(word.isdecimal() for word in utterance.words[start:end]):
        return not utterance.starts("pointers", end)
    return "day" not in fields and utterance.follows("date_leads", start)


def _anchor(fields: Fields, old: object, earlier: dt.date | None, later: DateEntity | None) -> dt.date | None:
    """The day to count from: an earlier slot's date, or the month of a later one or of the one corrected."""
    if fields.keys() <= _DAY_ALONE:
        if later and "month" in later.fields and isinstance(end := later.option.value, dt.date):
            same_month = max(fields.values()) <= end.day
            return dt.date(*months_on(end, 0 if same_month else -1), 1)
        return earlier or (old.replace(day=1) if isinstance(old, dt.date) else None)
    return earlier if fields.keys() <= {"weekday", "short_weekday"} else None


class DateHandler(TypeHandler[DateType]):
    extractor = DateExtractor

    def show(self, value: dt.date, now: dt.datetime) -> str:
        name = "date_format" if value.year == now.year else "date_format_with_year"
        return self._dated(name, value, day=value.day, year=value.year)

    def speak(self, value: dt.date, now: dt.datetime) -> str:
        from dlgkit.nlu.spoken.aloud import in_words

        name = "spoken_date_format" if value.year == now.year else "spoken_date_format_with_year"
        day, nth = in_words(value.day, self.language), in_words(value.day, self.language, "ordinal")
        return self._dated(name, value, day=day, nth=nth, year=in_words(value.year, self.language, "year"))

    def _dated(self, name: str, date: dt.date, **numbers: object) -> str:
        weekday = self._names["weekdays"].get(date.isoweekday(), "")
        month = self._names["months"].get(date.month, date.month)
        return self._phrase(name, weekday=weekday, month=month, **numbers)

    def example(self, now: dt.datetime) -> str:
        """One in the past shows its year, which a date of birth needs."""
        return self.show(now.date() + dt.timedelta(-400 if self.type.past else 2), now)

    @property
    def look(self) -> Hashable:
        return self.type

    def question(self, label: str) -> Phrase:
        return Phrase("ask_when")

    def refusal(self, now: dt.datetime) -> Phrase:
        return Phrase("need_past" if self.type.past else "need_future")

    @cached_property
    def _names(self) -> dict[str, dict[int, str]]:
        """The first word listed for each month and weekday."""
        lists = {name: numbered_in(self.language, name) for name in ("months", "weekdays")}
        return {name: {number: word for word, number in reversed(words)} for name, words in lists.items()}

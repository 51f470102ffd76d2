"""Times of day as people write them, and which half of the day they mean.

The language's forms match first. A sure form ("7:30", "half past 7") is a time anywhere. A loose one
("7") needs an invitation, unless a lead ("at"), a part of the day or a range makes it plain. Each match
has one reading, or two twelve hours apart, and only then do slots come in: a slot's range picks between
the two, and a pick by convention is never of high confidence.
"""

import datetime as dt
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dlgkit.nlu.durations import duration_at, offset_before
from dlgkit.nlu.forms import Fields, Forms, Hole, in_range, listed, whole
from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Mark, Utterance
from dlgkit.nlu.words import setting
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit.slot_types.time_zones import NamedZone, ZoneReader, minutes_later, on_our_clock
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import TimeType, minutes_of, time_at

_NOON, _DAY = 12 * 60, 24 * 60
_HALVES_OF_DAY: tuple[MarkList, ...] = ("am_marks", "pm_marks")
_PARTS_OF_DAY: tuple[MarkList, ...] = ("morning", "afternoon", "night")
_REACH = 4
"""How many words away a part of the day still bears on a time."""


def _digits(pattern: str) -> Hole:
    compiled = re.compile(pattern)

    def read(utterance: Utterance, position: int) -> Mark | None:
        match = compiled.fullmatch(utterance.words[position])
        return Mark(position + 1, int(match[1]) * 100 + int(match[2])) if match else None

    return read


_any_minutes = whole(0, 59, named="named_minutes")


def _two_figures(utterance: Utterance, position: int) -> Mark | None:
    """ "7 30" and "seven-thirty" are times; "7 8" and "7-11" are not."""
    mark, token = _any_minutes(utterance, position), utterance.tokens[position]
    if token.word.isdecimal():
        return mark if len(token.word) == 2 and "-" not in token.gap else None
    return mark if mark and mark.number >= 10 and position in utterance.numbers else None


def _round_minutes(utterance: Utterance, position: int) -> Mark | None:
    """ "Ten to 9" is a time, but "7 to 9" a range."""
    mark = _any_minutes(utterance, position)
    return mark if mark and (mark.number % 5 == 0 or utterance.starts("minute_units", mark.end)) else None


def _length(utterance: Utterance, position: int) -> Mark | None:
    return duration_at(utterance, position, "minute_units")


_HOLES = {
    "clock": _digits(r"(\d\d?):(\d\d)(?::\d\d)?"),
    "digits": _digits(r"([01]?\d|2[0-3])[.,]?([0-5]\d)"),
    "hour": whole(0, 24, named="named_hours"),
    "named_hour": listed("named_hours"),
    "oclock": listed("oclock"),
    "minute": _two_figures,
    "past": whole(1, 59, named="named_minutes"),
    "before": _round_minutes,
    "fraction_past": listed("named_minutes"),
    "fraction_before": listed("named_minutes"),
    "length": _length,
    "ahead": whole(1, 999, named="counts"),
    "minutes": listed("minute_units"),
    "shift": listed("shifts"),
}


class _Said(NamedTuple):
    start: int
    end: int
    readings: tuple[int, ...]
    """Minutes since midnight: one, two where the half of the day is open, none for "25:70"."""
    needs: Needs
    sole: bool = False
    confidence: float = HIGH


class TimeExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        language = spec.language
        self._sure = Forms(language, "time_forms", _HOLES)
        self._loose = Forms(language, "loose_time_forms", _HOLES)
        self._zones = ZoneReader(language)
        self._day_starts = 60 * int(setting(language, "earliest_usual_hour", list(map(str, range(13)))))

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        slots = {slot.name: slot.type for slot in parse.slots_of(TimeType) if isinstance(slot.type, TimeType)}
        if not slots:
            return
        if parse.known and not parse.utterance.figures:
            yield from _in_other_half_of_day(parse, slots)
        listed = {each.start for each in earlier if any(kind.choices for kind in parse.types_of(each))}
        for said in _with_corrections_in_step(parse, list(self._said(parse))):
            yield Entity(said.start, said.end, self._options(parse, said, slots), sole=said.sole)
            if moved := _offset_from(parse.utterance, said):
                yield Entity(moved.start, moved.end, self._options(parse, moved, slots))
            named = self._zones.after(parse.utterance, said.end) if said.readings else None
            # "At 7, Indian" gives a cuisine, if the spec has it. "At 7 Indian time" does not.
            if named and (said.end not in listed or parse.utterance.follows("zone_endings", named.end)):
                yield self._converted(parse, said, slots, named, _day_meant(parse, earlier))

    def revise(self, parse: ParseState, entities: list[Entity]) -> list[Entity]:
        """A time beside a place that no slot takes may be that place's."""
        revised = []
        for entity in entities:
            is_time = any(isinstance(kind, TimeType) for kind in parse.types_of(entity))
            has_more = is_time and parse.unexplained(range(entity.end, len(parse.utterance))[:2])
            place = self._zones.place_after(parse.utterance, entity.end) if has_more else None
            revised.append(entity.at_most(LOW) if place and parse.taken.isdisjoint(place) else entity)
        return revised

    def _converted(
        self, parse: ParseState, said: _Said, slots: Mapping[str, TimeType], named: NamedZone, day: dt.date
    ) -> Entity:
        """One that falls on another day here is asked about, since its date would be wrong."""
        meant = self._settle(said, TimeType(), None).value
        assert isinstance(meant, dt.time)
        here = on_our_clock(day, meant, named.zone, parse.context.now) if named.zone else None
        if here is None or here.date() != day:
            options = dict.fromkeys(slots, SlotCandidate(None))
            return Entity(
                said.start, named.end, options, unread=parse.utterance.quoted(said.start, named.end)
            )
        local = _Said(said.start, named.end, (minutes_of(here.time()),), Needs.NOTHING, confidence=MEDIUM)
        return Entity(said.start, named.end, self._options(parse, local, slots))

    def _options(
        self, parse: ParseState, said: _Said, slots: Mapping[str, TimeType]
    ) -> dict[str, SlotCandidate]:
        return {name: self._settle(said, kind, parse.known.get(name)) for name, kind in slots.items()}

    def readings(self, parse: ParseState) -> dict[range, set[dt.time]]:
        """What each time in the line could be, with no slot to settle it."""
        spans, free = {}, 0
        for said in sorted(self._said(parse), key=lambda said: (said.start, -said.end)):
            if said.start >= free:
                spans[range(said.start, said.end)] = set(map(time_at, said.readings))
                free = said.end
        return spans

    def _said(self, parse: ParseState) -> Iterator[_Said]:
        utterance = parse.utterance
        said = []
        for forms in (self._sure, self._loose):
            sure = forms is self._sure
            for start, end, fields in forms.find(utterance):
                if "before" in fields and not sure and _is_a_range(parse, start, fields):
                    end, fields = start + 1, {"hour": fields["before"]}
                read = _by_a_duration if "minutes" in fields or "length" in fields else _on_the_clock
                if time := read(parse, start, end, fields, sure=sure):
                    said.append(time)
        plain = {time.start: time for time in said if not time.needs}
        starts, ends = set(plain), {time.end for time in plain.values()}
        # "About 7 or 8" may be a count, which the 7 of "7 to 9 pm" is not.
        are_bare = all(at in utterance.numbers and utterance.numbers[at].end == plain[at].end for at in plain)
        for time in said:
            ranged = time.needs and in_range(utterance, time.start, time.end, starts, ends)
            yield _in_step_with(time, plain, sole=not are_bare) if ranged else time

    def _settle(self, said: _Said, kind: TimeType, old: object) -> SlotCandidate:
        """The slot's range picks the half of the day; else the time being corrected; else the convention."""
        fitting = [minutes for minutes in said.readings if kind.accepts(time_at(minutes))]
        if len(fitting) < 2:
            return SlotCandidate(time_at(fitting[0]) if fitting else None, said.confidence, said.needs)
        usual = self._day_starts + _NOON / 2 - 0.5  # the middle of the twelve hours in which most is done
        anchor = minutes_of(old) if isinstance(old, dt.time) else usual
        nearest = min(fitting, key=lambda minutes: abs(minutes - anchor))
        return SlotCandidate(time_at(nearest), MEDIUM, said.needs)


def _in_other_half_of_day(parse: ParseState, slots: Mapping[str, TimeType]) -> Iterator[Entity]:
    """ "Pm, not am" and "no, in the morning" keep the hour of the one time that is held."""
    utterance = parse.utterance
    held = [(name, time) for name in slots if isinstance(time := parse.known.get(name), dt.time)]
    words: tuple[MarkList, ...] = (*_HALVES_OF_DAY, "morning", "afternoon")
    halves = {at: half for at in utterance.span for half in words if utterance.starts(half, at)}
    if len(held) != 1 or not parse.only_corrects(halves):
        return
    ((name, time),) = held
    for at, half in halves.items():
        meant = time_at(minutes_of(time) % _NOON + _NOON * (half in ("pm_marks", "afternoon")))
        candidate = SlotCandidate(meant if slots[name].accepts(meant) else None, MEDIUM)
        yield Entity(at, utterance.past(half, at), {name: candidate})


def _is_a_range(parse: ParseState, start: int, fields: Fields) -> bool:
    """Whether "5 to 6" is two hours, and not five minutes to six."""
    utterance = parse.utterance
    has_a_link = start in utterance.numbers and utterance.starts("range_links", start + 1)
    if fields["before"] > 24 or not has_a_link:
        return False
    if utterance.follows("range_starts", start):
        return True
    if fields["before"] > 12:
        return False
    if utterance.follows("time_leads", start) and not utterance.follows("approximations", start):
        return False
    just_before = fields.get("hour", 0) - fields["before"] in (1, 2) and utterance.words[start].isdecimal()
    return just_before or len(parse.slots_of(TimeType)) > 1


def _offset_from(utterance: Utterance, said: _Said) -> _Said | None:
    """ "An hour before 3 pm"."""
    offset = offset_before(utterance, said.start, "minute_units")
    if offset is None:
        return None
    start, minutes = offset
    return _Said(start, said.end, tuple((each + minutes) % _DAY for each in said.readings), Needs.NOTHING)


def _day_meant(parse: ParseState, earlier: Sequence[Entity]) -> dt.date:
    """The date in the line, else one already given, else today: zones differ by the season."""
    said = (option.value for entity in earlier for option in entity.options.values() if not option.needs)
    today = parse.context.now.date()
    days = (value for value in (*said, *parse.known.values()) if isinstance(value, dt.date))
    return next((day for day in days if today <= day < dt.date.max), today)


def _in_step_with(time: _Said, plain: dict[int, _Said], *, sole: bool) -> _Said:
    """The 7 of "7 to 9 pm" is the last 7 before the other end."""
    closing = [plain[at].readings for at in range(time.end, time.end + 3) if at in plain]
    readings = time.readings
    if closing and len(closing[0]) == 1 and readings:
        readings = (min(readings, key=lambda minutes: (closing[0][0] - minutes) % _DAY),)
    return time._replace(readings=readings, needs=Needs.NOTHING, sole=sole)


def _with_corrections_in_step(parse: ParseState, times: Sequence[_Said]) -> Iterator[_Said]:
    """The 8 of "7 pm, no, 8" is the one nearer to the time that it corrects."""
    exact = {time.end: time.readings[0] for time in times if len(time.readings) == 1}
    for time in times:
        act = parse.act_at(time.start - 1)
        if act and act.among("corrections", "no") and act.start in exact and len(time.readings) > 1:
            distances = {minutes: abs(minutes - exact[act.start]) for minutes in time.readings}
            time = time._replace(readings=(min(distances, key=distances.__getitem__),), confidence=MEDIUM)
        yield time


def _by_a_duration(parse: ParseState, start: int, end: int, fields: Fields, *, sure: bool) -> _Said | None:
    """ "In an hour" counts from now, and "an hour later" from the one time held."""
    step = fields.get("length") or fields.get("ahead", 1) * fields["minutes"]
    if "shift" in fields:
        held = [value for value in parse.known.values() if isinstance(value, dt.time)]
        if len(held) != 1:
            return None
        reading = (minutes_of(held[0]) + step * fields["shift"]) % _DAY
    else:
        reading = minutes_of(minutes_later(parse.context.now, step).time())
    return _Said(start, end, (reading,), Needs.NOTHING if sure else Needs.INVITATION)


def _on_the_clock(parse: ParseState, start: int, end: int, fields: Fields, *, sure: bool) -> _Said | None:
    utterance = parse.utterance
    part, first, last = _touching_part(utterance, start, end)
    plain = sure or last > end or utterance.follows("time_leads", start)
    if not sure:
        is_count = last == end + 1 and part in _PARTS_OF_DAY  # "1 night", "2 lunches"
        stands_alone = part or utterance.ends_phrase(end) or _figure_or_day_at(utterance, end)
        if is_count or not stands_alone or (not plain and _is_pronoun(utterance, start, end)):
            return None
    # A part of the day before a bare figure is weak ("tonight, 4 of us"), unless the figure ends the clause.
    if part and not utterance.joined(end):
        plain = True

    named = utterance.has("named_hours", range(start, end))  # "noon"
    padded = utterance.words[start].startswith("0") and len(utterance.words[start]) > 1  # "07:30"
    readings = _readings(fields, part or _nearby_part(utterance, start, end), exact=named or padded)
    may_be_a_range = not sure and fields.get("before", 60) <= 12 and utterance.words[start].isdecimal()
    needs = Needs.NOTHING if plain else Needs.INVITATION
    return _Said(first, last, readings, needs, confidence=MEDIUM if may_be_a_range else HIGH)


def _is_pronoun(utterance: Utterance, start: int, end: int) -> bool:
    """In a longer line, the word for 1 is more often a pronoun than an hour."""
    number = utterance.numbers.get(start)
    return number is not None and number.may_be_pronoun and number.end == end and len(utterance) > 2


def _figure_or_day_at(utterance: Utterance, position: int) -> bool:
    is_day = utterance.starts("relative_days", position) or utterance.starts("weekdays", position)
    opens_range = utterance.starts("range_links", position) and position + 1 in utterance.figures
    return is_day or opens_range or position in utterance.numbers


def _touching_part(utterance: Utterance, start: int, end: int) -> tuple[str | None, int, int]:
    """The part of the day written against a time, and the span of both. "Tonight" is left for the date."""
    for part in (*_HALVES_OF_DAY, *_PARTS_OF_DAY):
        if utterance.joined(end) and (mark := utterance.marks[end].get(part)):
            shared = utterance.has("relative_days", range(end, mark.end))
            return (part, start, mark.end) if not shared else (None, start, end)
    for part in _PARTS_OF_DAY:
        first = utterance.marks_ending[start].get(part)
        if first is not None and utterance.joined(start) and not utterance.follows("relative_days", start):
            return part, first, end
    return None, start, end


def _nearby_part(utterance: Utterance, start: int, end: int) -> str | None:
    """As in "tomorrow evening at 7", or "at 7 on Friday night"."""
    after = range(end, min(utterance.clauses[end - 1].stop, end + _REACH))
    for position in (*utterance.before(start, _REACH), *after):
        for part in _PARTS_OF_DAY:
            if utterance.starts(part, position) and position not in utterance.act_at:
                return part
    return None


def _readings(fields: Fields, part: str | None, *, exact: bool) -> tuple[int, ...]:
    """`exact` says that the hour is on the 24-hour clock, unless a late part of the day is named."""
    hour, minute = divmod(fields.get("clock", fields.get("digits", 0)), 100)
    hour += fields.get("hour", 0) + fields.get("named_hour", 0)
    if hour > 24 or minute > 59:
        return ()
    minute += fields.get("minute", 0) + fields.get("past", 0) + fields.get("fraction_past", 0)
    minute -= fields.get("before", 0) + fields.get("fraction_before", 0)
    early = hour % 12 * 60 + minute
    if hour > 12 or hour == 0 or (exact and part not in ("pm_marks", "night", "afternoon")):
        return ((hour * 60 + minute) % _DAY,)
    if part is None:
        return early % _DAY, early + _NOON
    if part == "morning" and hour == 12 and minute < 0:  # "a quarter to 12 in the morning"
        return (early + _NOON,)
    small_hours = part == "night" and hour % 12 < 5
    return (early % _DAY,) if part in ("am_marks", "morning") or small_hours else (early + _NOON,)


class TimeHandler(TypeHandler[TimeType]):
    extractor = TimeExtractor

    def show(self, value: dt.time, now: dt.datetime) -> str:
        hour, half = f"{value.hour:02}", ""
        if setting(self.language, "clock_hours", ("12", "24")) == "12":
            hour = str(value.hour % 12 or 12)
            half = self._phrase("before_noon" if value.hour < 12 else "after_noon")
        name = "time_format" if value.minute else "whole_hour_format"
        return self._phrase(name, hour=hour, minute=f"{value.minute:02}", half=half).strip()

    def example(self, now: dt.datetime) -> str:
        return self.show(self.type.earliest or dt.time(14, 30), now)

    @property
    def look(self) -> Hashable:
        return TimeType

    def question(self, label: str) -> Phrase:
        return Phrase("ask_when")

    def hint(self, now: dt.datetime) -> Phrase | None:
        if self.type.earliest is None:
            return None
        low, high = (self.show(end, now) for end in self.type.ends)
        return Phrase("need_time_between", {"low": low, "high": high})

    def refusal(self, now: dt.datetime) -> Phrase:
        return self.hint(now) or super().refusal(now)

"""Numbers as values: counts, measures and sums of money.

The utterance has already read each number. This module says which slots it could belong to, from the
words around it, and leaves the choice among them to slot assignment. It keeps to these rules:

- A number that a slot's own noun follows ("3 seats") is that slot's, unasked.
- A number with another noun or unit, inside a code, or used as a pronoun ("that one") needs an
  invitation or a cue, or is no candidate at all.
- A number out of range is still a candidate, with the value None, so that the bot can say why.
- Arithmetic ("one more", "two weeks" as days, a sum of people) is never of high confidence.
"""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dlgkit.nlu.cues import Cue, CueHit
from dlgkit.nlu.durations import TIME_UNITS, Units, duration_at
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.units import UNITS, cents_at, units_of
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import words_of
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit.slot_types.headcounts import NOUNS, Headcounts, noun_after
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import NumberType, PatternType, TimeType

_SHORT_ANSWER = 4


class NumberExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._headcounts = Headcounts(spec, lexicon)
        slots = [slot for slot in spec.slots.values() if isinstance(slot.type, NumberType)]
        self._traits = {slot.name: _traits(slot, lexicon, self._headcounts) for slot in slots}

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        slots, utterance = parse.slots_of(NumberType), parse.utterance
        if not slots:
            return
        yield from self._headcounts.find(parse, earlier)
        things = {each.start: each.end for each in earlier if not parse.slots.listed.isdisjoint(each.options)}
        for number in _readings(utterance):
            context = _NumberInContext(parse, number, things, self._traits)
            options = {slot.name: option for slot in slots if (option := context.candidate(slot))}
            if options:
                entity = Entity(number.start, number.end, options)
                yield entity if number.sure else entity.at_most(MEDIUM)

        if "fractions" in utterance.roles:
            yield from self._fractions_of_units(parse, slots)
        has_lengths = not utterance.roles.isdisjoint(TIME_UNITS)
        for start in sorted(utterance.figures):
            marks = utterance.marks[start]
            if has_lengths:
                yield from self._durations(parse, slots, start)
            if loose := marks.get("loose_numbers"):  # "a couple"
                context = _NumberInContext(
                    parse, Number(loose.number, start, loose.end), things, self._traits
                )
                if invited := [slot for slot in slots if context.invites(slot)]:
                    options = {slot.name: SlotCandidate(_fit(slot, loose.number), MEDIUM) for slot in invited}
                    yield Entity(start, loose.end, options)
            elif (article := marks.get("counts")) and article.end in parse.hits_from:
                yield from _counted_by_article(parse, Number(article.number, start, article.end))

    def _fractions_of_units(self, parse: ParseState, slots: Sequence[Slot]) -> Iterator[Entity]:
        """ "Half a kilo" and "2 kilos and a half", for a slot in that unit."""
        utterance = parse.utterance
        for at in utterance.span:
            if (fraction := utterance.marks[at].get("fractions")) is None:
                continue
            count = utterance.numbers_ending.get(at - 2) if utterance.follows("and", at) else None
            if count:
                start, unit, end, value = count.start, count.end, fraction.end, count.value
            else:
                start, unit, end, value = at, fraction.end, fraction.end, 0
            for slot in slots:
                traits = self._traits[slot.name]
                if utterance.stems[unit : unit + 1] in traits.units and traits.time_unit is None:
                    candidate = SlotCandidate(_fit(slot, value + fraction.number / 100), MEDIUM)
                    yield Entity(start, end, {slot.name: candidate})

    def _durations(self, parse: ParseState, slots: Sequence[Slot], start: int) -> Iterator[Entity]:
        """ "Two weeks" is 14 to a slot that counts nights, and "an hour and a half" 90 to one of minutes."""
        utterance = parse.utterance
        for slot in slots:
            if (time_unit := self._traits[slot.name].time_unit) is None:
                continue
            units, size = time_unit
            length = duration_at(utterance, start, units)
            if length is None or utterance.starts("shifts", length.end):
                continue
            count = utterance.numbers.get(start)
            as_said = count.value if count else 1
            if as_said * size != length.number or (size > 1 and not count):
                needs = Needs.NOTHING if utterance.follows("durations", start) else Needs.INVITATION
                value = _fit(slot, length.number / size if length.number % size else length.number // size)
                yield Entity(start, length.end, {slot.name: SlotCandidate(value, MEDIUM, needs)})


class _Traits(NamedTuple):
    """What a slot's names and cues say that it counts."""

    has_own_noun: bool
    """A cue such as "_ seats" says so."""
    names_a_unit: bool
    units: frozenset[tuple[str, ...]]
    measures: bool
    """It has a unit, or is an age, so it counts no things."""
    time_unit: tuple[Units, int] | None
    counts_people: bool
    counts_things: bool
    """Its label is a plural, or it has its own noun, and they are no people."""


def _traits(slot: Slot, lexicon: Lexicon, headcounts: Headcounts) -> _Traits:
    words = words_of(" ".join([slot.label, *slot.cues]))
    synonyms = [" ".join(other) for word in words for other in lexicon.synonyms((word,))]
    meanings = [meaning for word in (*words, *synonyms) for meaning in lexicon.markers.get(word)]
    own = [meaning for word in words for meaning in lexicon.markers.get(word)]
    time_unit: tuple[Units, int] | None = None
    if ("day_units", 1) in meanings:
        time_unit = "day_units", 1
    elif sizes := [size for role, size in own if role == "minute_units"]:
        time_unit = "minute_units", sizes[0]

    assert isinstance(slot.type, NumberType)
    has_own_noun, people = any(cue.startswith("_") for cue in slot.cues), headcounts.counts_people(slot)
    is_plural = NumberHandler(slot.type, lexicon.language).counts_things(slot.label)
    units = units_of(slot, lexicon)
    return _Traits(
        has_own_noun,
        names_a_unit=any(("units", 0) in lexicon.markers.get(word) for word in words_of(slot.label)),
        units=units,
        measures=bool(units) or ("age_leads", 0) in own,
        time_unit=time_unit,
        counts_people=people,
        counts_things=(has_own_noun or is_plural) and not people,
    )


def _readings(utterance: Utterance) -> Iterable[Number]:
    """Each number, and what it may make with the next one."""
    numbers = utterance.numbers.values()
    if len(numbers) < 2:
        return numbers
    pairs = ((_sharing_a_scale(utterance, number), _with_cents(utterance, number)) for number in numbers)
    return [reading for pair in pairs for reading in pair if reading]


def _sharing_a_scale(utterance: Utterance, number: Number) -> Number:
    """The "two" of "two or three hundred" is 200, and the "5" of "5-10k" is 5000."""
    for start in (number.end, number.end + 1):
        other = utterance.numbers.get(start)
        if other is None or other.end == start + 1:
            continue
        scale = utterance.lexicon.numbers.scale_of(utterance.words[other.end - 1])
        is_smaller = scale and number.value < other.value / scale
        if is_smaller and utterance.make_range(number.start, number.end, start):
            return number._replace(value=number.value * scale, sure=False)
    return number


def _with_cents(utterance: Utterance, number: Number) -> Number | None:
    currency = utterance.marks[number.end].get("currencies")
    cents = cents_at(utterance, currency.end) if currency else None
    return Number(round(number.value + cents.value / 100, 2), number.start, cents.end) if cents else None


def _counted_by_article(parse: ParseState, article: Number) -> Iterator[Entity]:
    """ "A ticket" is one where tickets were asked for, and so is the child of "2 adults and a child"."""
    utterance, start = parse.utterance, article.start
    if not utterance.joined(article.end):
        return
    after_a_count = any(at in utterance.numbers for at in utterance.before(start, 3))
    in_a_list = after_a_count and utterance.follows("and", start)
    for noun in parse.hits_from.get(article.end, ()):
        slot = parse.slots[noun.cue.slot]
        if not slot.type.counts or noun.cue.kind == "before" or utterance.starts("relatives", noun.end):
            continue
        answers = noun.cue.kind == "after" and slot.name in parse.context.asking
        if answers or in_a_list:
            yield Entity(start, article.end, {slot.name: SlotCandidate(_fit(slot, article.value), MEDIUM)})


def _fit(slot: Slot, number: float) -> int | float | None:
    assert isinstance(slot.type, NumberType)
    return slot.type.fit(number)


class _NumberInContext:
    """A number, and what the words around it say about whose it can be."""

    def __init__(
        self, parse: ParseState, number: Number, things: Mapping[int, int], traits: Mapping[str, _Traits]
    ) -> None:
        """`things` has the start and end of each list's value in the utterance."""
        utterance, start, end = parse.utterance, number.start, number.end
        self._parse, self._utterance, self._traits = parse, utterance, traits
        self._number, self._start, self._end = number, start, end
        self._is_one = number.may_be_pronoun
        self._goes_on = utterance.joined(end)
        self._before = utterance.marks_ending[start]
        self._after = utterance.marks[end] if self._goes_on else {}
        """The marks that end at the number, and those that follow it in its clause."""
        self._after_thing = start in things.values()
        self._before_thing = self._goes_on and end in things
        self._near_thing = not things.keys().isdisjoint(range(end, end + 3))
        self._unit = self._find_unit()

    def invites(self, slot: Slot) -> bool:
        """Whether a phrase such as "a couple" can be this slot's."""
        answers = self._is_asked(slot) and self._utterance.ends_phrase(self._end)
        is_the_speaker = self._utterance.starts("speaker_subjects", self._start)  # "I am the only one"
        counts_it = self._noun_at(self._end, slot) or (self._before_thing and not slot.cues)
        return answers or counts_it or (is_the_speaker and self._traits[slot.name].counts_people)

    def candidate(self, slot: Slot) -> SlotCandidate | None:
        utterance, number = self._utterance, self._number
        value = _fit(slot, number.value)
        counted = self._goes_on and self._noun_at(self._end, slot)
        if number.ordinal:
            whole_line = self._end == len(utterance) <= 2
            return SlotCandidate(value, MEDIUM, Needs.INVITATION) if counted or whole_line else None

        if self._is_one and "pointers" in self._before:
            corrects = counted and self._parse.does(self._start - 1, "corrections")  # "make that one seat"
            if not corrects:
                return None

        held = self._parse.known.get(slot.name)
        if isinstance(held, int | float) and self._adds_to(slot):
            return SlotCandidate(_fit(slot, held + number.value), MEDIUM, Needs.INVITATION)

        traits = self._traits[slot.name]
        if "plus_one" in self._before:  # "me and 3 workmates", unknown to `headcounts`
            return SlotCandidate(_fit(slot, number.value + 1), LOW, Needs.INVITATION)
        if counted and self._is_one and "relatives" in self._after:  # "one of us"
            return SlotCandidate(value, HIGH, Needs.INVITATION) if len(utterance) <= _SHORT_ANSWER else None
        if counted or (traits.counts_people and "group_leads" in self._before):
            return SlotCandidate(value)
        if traits.counts_things and self._counts_people(slot):  # "2 noisy kids" are no rooms
            return None
        if "pm_marks" in self._after or self._inside_code() or self._already_counted(slot):
            return None
        if self._unit is not None:
            return self._as_measure(slot, value, self._unit)
        return self._as_one(slot, value) if self._is_one else self._as_bare_number(slot, value)

    def _as_measure(self, slot: Slot, value: float | None, unit: int) -> SlotCandidate | None:
        """ "3 nights" is no count of people, but may answer a slot that never says what it counts."""
        traits = self._traits[slot.name]
        if self._noun_at(unit, slot) or self._utterance.stems[unit : unit + 1] in traits.units:
            return SlotCandidate(value)
        is_money = self._utterance.starts("currencies", unit)
        cued = any(not hit.light for hit in self._cues_before(slot))
        takes_any_unit = not (traits.has_own_noun or traits.names_a_unit)
        # Where it is all that was said, another unit is an answer, for `neighbours` to turn down by name.
        answers_in_another = traits.units and len(self._utterance.numbers) == 1
        if cued or (self._is_asked(slot) and (takes_any_unit or answers_in_another)):
            return SlotCandidate(value, HIGH if is_money else MEDIUM)
        if is_money and not traits.has_own_noun:
            return SlotCandidate(value, MEDIUM, Needs.CUE if slot.type.counts else Needs.NOTHING)
        return None

    def _as_one(self, slot: Slot, value: float | None) -> SlotCandidate | None:
        """The word for 1, with no noun of the slot's after it."""
        utterance, start, end = self._utterance, self._start, self._end
        described = self._after_noun(start) or self._after_praise()  # "the blue one", "a good one"
        if described and not self._near_thing:
            return None
        if not self._goes_on or "thanks" in self._after:
            return SlotCandidate(value, HIGH, Needs.INVITATION)
        if self._near_thing and not slot.cues and not utterance.small[end]:  # "one large pizza"
            return SlotCandidate(value, MEDIUM)

        cued = start in self._parse.hits_to
        if "relatives" in self._after or not (cued or self._is_asked(slot)):  # "one that is near"
            return None
        like_an_article = utterance.starts("articles", start) or (len(utterance) > 4 and not cued)
        if like_an_article and not utterance.small[end]:
            return None
        return SlotCandidate(value, MEDIUM, Needs.INVITATION)

    def _as_bare_number(self, slot: Slot, value: float | None) -> SlotCandidate:
        parse, utterance, traits = self._parse, self._utterance, self._traits[slot.name]
        code_asked = any(map(self._is_asked, parse.slots_of(PatternType)))
        counts_another = self._before_thing and (traits.has_own_noun or traits.measures)
        meant_for_another = (code_asked or counts_another) and not self._is_asked(slot)
        if meant_for_another or self._is_age() or self._is_hour():
            return SlotCandidate(value, HIGH, Needs.CUE)

        is_noun = self._before_noun() and self._end not in utterance.figures
        other_noun = traits.has_own_noun and is_noun and utterance.marks[self._end].keys() <= set(NOUNS)
        # "2 highchairs" are no guests, though "2 hungry guests" are.
        counts_other = other_noun and not any(self._noun_at(self._end + step, slot) for step in (1, 2))
        if traits.counts_people and utterance.starts("people", self._end):
            counts_other = False
        # A number out of range is passed over, unless it follows a task's phrase and so was meant.
        stray = value is None and self._start - 1 not in parse.taken
        needs = Needs.INVITATION if counts_other or stray or self._is_label() else Needs.NOTHING
        before_other_thing = traits.counts_things and is_noun and not utterance.marks[self._end]
        like_an_hour = slot.type.counts and self._follows_time_lead() and len(utterance.numbers) == 1
        doubtful = other_noun or before_other_thing or (like_an_hour and not self._cues_before(slot))
        return SlotCandidate(value, MEDIUM if doubtful else HIGH, needs)

    # What the neighbours say

    def _is_asked(self, slot: Slot) -> bool:
        return slot.name in self._parse.context.asking

    def _noun_at(self, position: int, slot: Slot) -> bool:
        """Whether a word for what the slot counts starts here."""
        hits = self._parse.hits_from.get(position, ())
        return bool(hits) and any(hit.cue.slot == slot.name and hit.cue.kind != "before" for hit in hits)

    def _counts_people(self, slot: Slot) -> bool:
        """Whether its noun is one for people, unlike that of "2 family rooms" or "2 kids meals"."""
        utterance = self._utterance
        noun = noun_after(utterance, self._end) if self._goes_on else None
        if noun is None or any(self._noun_at(at, slot) for at in range(self._end, noun[2].end + 1)):
            return False
        return not self._before_thing

    def _cues_before(self, slot: Slot) -> list[CueHit]:
        return [hit for hit in self._parse.hits_to.get(self._start, ()) if hit.cue.slot == slot.name]

    def _after_noun(self, position: int) -> bool:
        """Any word that nothing explains is taken for a noun."""
        return self._utterance.joined(position) and bool(self._parse.unexplained([position - 1]))

    def _before_noun(self) -> bool:
        return self._goes_on and bool(self._parse.unexplained([self._end]))

    def _after_praise(self) -> bool:
        utterance, start = self._utterance, self._start
        praised = utterance.joined(start) and self._parse.does(start - 1, "approvals")
        return praised and utterance.has("articles", utterance.before(start, 3))

    def _find_unit(self) -> int | None:
        """The position of its unit: after it, as in "one more day", or a sign before it."""
        utterance, start, end = self._utterance, self._start, self._end
        if utterance.roles.isdisjoint(UNITS):
            return None
        says_more = self._parse.does(end, "more") or utterance.starts("additions", end)
        after = end + 1 if says_more else end
        if utterance.joined(after) and not utterance.marks[after].keys().isdisjoint(UNITS):
            return after
        if "currencies" in self._before and not utterance.words[start - 1].isalpha():
            return start - 1
        return None

    def _adds_to(self, slot: Slot) -> bool:
        """ "One more", "add 2 seats"; but not "one more thing"."""
        utterance, end = self._utterance, self._end
        if "increases" in self._after:
            end += 1
        elif "increase_leads" not in self._before or "plus_one" in self._before:
            return False
        return not utterance.joined(end) or utterance.starts("requests", end) or self._noun_at(end, slot)

    def _already_counted(self, slot: Slot) -> bool:
        """The 2 of "a room for 2" counts no rooms, unless "for" is their cue."""
        utterance = self._utterance
        link = self._before.get("durations")
        if link is None or self._cues_before(slot):
            return False
        nouns = (hit for hit in self._parse.hits_to.get(link, ()) if hit.cue == Cue(slot.name, "after"))
        return any(at in utterance.figures for noun in nouns for at in utterance.before(noun.start, 2))

    def _inside_code(self) -> bool:
        """The digits of "AB12" and "12B" count nothing. Those of "x2" and "2kg" do."""
        utterance, start, end = self._utterance, self._start, self._end
        prefix = utterance.words[start - 1] if start and not utterance.tokens[start].gap else ""
        suffix = utterance.words[end] if end < len(utterance) and not utterance.tokens[end].gap else ""
        if prefix.isalpha() and prefix != "x":
            return True
        return suffix.isalpha() and len(suffix) < 3 and suffix != "x" and self._unit is None

    def _is_age(self) -> bool:
        """The 7 of "two, aged 7 and 9" is no second count."""
        utterance = self._utterance
        is_first = self._start == next(iter(utterance.numbers))
        return not is_first and utterance.has("age_leads", utterance.before(self._start, 4))

    def _is_hour(self) -> bool:
        """ "At 8" is an hour. So is "about 8", unless a number was asked for or a noun follows."""
        parse, utterance = self._parse, self._utterance
        if not ("time_leads" in self._before and parse.slots_of(TimeType)):
            return False
        if self._follows_time_lead():
            return True
        return utterance.ends_phrase(self._end) and not any(map(self._is_asked, parse.slots_of(NumberType)))

    def _follows_time_lead(self) -> bool:
        return "time_leads" in self._before and "approximations" not in self._before

    def _is_label(self) -> bool:
        """ "Room 12", "my number is 12" and "12 Mill Road" name something. "Tomorrow 4" does not."""
        utterance, start, end = self._utterance, self._start, self._end
        if self._goes_on:
            return self._before_noun() and utterance.source(end, end + 1).istitle()
        after_day = "relative_days" in self._before or "weekdays" in self._before
        if self._after_thing or (after_day and not self._parse.slots_of(TimeType)):
            return False
        return self._after_noun(self._before.get("naming_links", start))


class NumberHandler(TypeHandler[NumberType]):
    extractor = NumberExtractor

    def show(self, value: float, now: dt.datetime) -> str:
        if isinstance(value, int):
            return str(value)
        # A range from 0.01 is money, which is written 500.50.
        precision = max(_places(each) for each in (value, *self.type.ends))
        places = precision if value % 1 else 0
        return f"{value:.{places}f}".replace(".", self._phrase("decimal_mark"))

    def example(self, now: dt.datetime) -> str:
        """Two, or the nearest number in range."""
        nearest_end = min(self.type.ends, key=lambda end: abs(end - 2))
        return self.show(nearest_end if self.type.out_of_range(2) else 2, now)

    def counts_things(self, label: str) -> bool:
        words = self.language.words
        return label.endswith(words["plural_endings"]) and not label.endswith(words["singular_endings"])

    def question(self, label: str) -> Phrase:
        return Phrase("ask_count" if self.counts_things(label) else "ask_other")

    def hint(self, now: dt.datetime) -> Phrase | None:
        if self.type.low is None or self.type.high is None:
            return None
        low, high = (self.show(end, now) for end in self.type.ends)
        return Phrase("need_whole_between" if self.type.whole else "need_between", {"low": low, "high": high})

    def refusal(self, now: dt.datetime) -> Phrase:
        return self.hint(now) or super().refusal(now)


def _places(number: float) -> int:
    """How many decimal places it takes."""
    return len(f"{number:.9f}".partition(".")[2].rstrip("0"))

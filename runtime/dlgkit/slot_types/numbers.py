"""Numbers as values: counts, measures and sums."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

from dlgkit.nlu.cues import Cue
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.tokens import words_of
from dlgkit.nlu.utterance import Mark, Utterance
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import NumberType, PatternType, TimeType

_UNITS = ("units", "currencies", "cents")


class NumberExtractor(Extractor):
    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        slots, utterance = parse.slots_of(NumberType), parse.utterance
        if not slots:
            return
        listed = {name for name, slot in parse.slots.items() if slot.type.choices}
        things = {each.start: each.end for each in earlier if not listed.isdisjoint(each.options)}
        for number in utterance.numbers.values():
            for reading in (number, *_with_cents(utterance, number)):
                context = _Context(parse, reading, things)
                if options := {slot.name: option for slot in slots if (option := context.option(slot))}:
                    yield Entity(reading.start, reading.end, options)
            yield from _weeks_as_days(parse, number)
        for start, marks in enumerate(utterance.marks):
            if mark := marks.get("loose_numbers"):
                context = _Context(parse, Number(mark.number, start, mark.end), things)
                if options := {
                    slot.name: SlotCandidate(_fit(slot, mark.number), MEDIUM)
                    for slot in slots
                    if context.invites(slot)
                }:
                    yield Entity(start, mark.end, options)
            elif (mark := marks.get("counts")) and utterance.joined(mark.end):
                yield from _counted_by_article(parse, start, mark)
                yield from _weeks_as_days(parse, Number(mark.number, start, mark.end))


def _weeks_as_days(parse: ParseState, count: Number) -> Iterator[Entity]:
    """ "Two weeks" is 14 to a slot that counts days or nights."""
    utterance = parse.utterance
    unit = utterance.marks[count.end].get("day_units")
    if unit is None or unit.number == 1 or count.ordinal or utterance.starts("shifts", unit.end):
        return
    needs = Needs(not utterance.follows("durations", count.start))
    for slot in parse.slots_of(NumberType):
        if _counts_days(utterance.lexicon, slot):
            days = _fit(slot, count.value * unit.number)
            yield Entity(count.start, unit.end, {slot.name: SlotCandidate(days, MEDIUM, needs)})


def _counts_days(lexicon: Lexicon, slot: Slot) -> bool:
    words = words_of(" ".join([slot.label, *slot.cues]))
    alike = [" ".join(other) for word in words for other in lexicon.synonyms((word,))]
    return any(("day_units", 1) in lexicon.markers.get(word) for word in (*words, *alike))


def _counted_by_article(parse: ParseState, start: int, article: Mark) -> Iterator[Entity]:
    """ "A ticket" is one where tickets were asked for, and so is the child of "2 adults and a child"."""
    utterance = parse.utterance
    listed = utterance.follows("and", start) and any(
        at in utterance.numbers for at in utterance.before(start, 3)
    )
    for hit in parse.hits_from.get(article.end, ()):
        slot = parse.slots[hit.cue.slot]
        answers = hit.cue.kind == "after" and slot.name in parse.context.asking
        counts = slot.type.counts and hit.cue.kind != "before"
        if counts and (answers or listed) and not utterance.starts("relatives", hit.end):
            yield Entity(start, article.end, {slot.name: SlotCandidate(_fit(slot, article.number), MEDIUM)})


def _with_cents(utterance: Utterance, number: Number) -> Iterator[Number]:
    """ "12 pounds 50", "12 dollars and 50 cents"."""
    if currency := utterance.marks[number.end].get("currencies"):
        joined = utterance.starts("and", currency.end)
        cents = utterance.numbers.get(currency.end + joined)
        if cents and utterance.joined(currency.end) and 0 < cents.value < 100 and not cents.ordinal:
            named = utterance.marks[cents.end].get("cents")
            if named or not utterance.joined(cents.end) or (not joined and utterance.ends_phrase(cents.end)):
                yield Number(
                    round(number.value + cents.value / 100, 2),
                    number.start,
                    named.end if named else cents.end,
                )


def _fit(slot: Slot, number: float) -> int | float | None:
    assert isinstance(slot.type, NumberType)
    return slot.type.fit(number)


def _says_what_it_counts(slot: Slot) -> bool:
    return any(cue.startswith("_") for cue in slot.cues)


class _Context:
    """A number, and what the words around it say about whose it can be."""

    def __init__(self, parse: ParseState, number: Number, things: Mapping[int, int]) -> None:
        self._parse, self._utterance, self._number = parse, parse.utterance, number
        self._of_thing = any(number.end + step in things for step in range(3))
        after_day = any(parse.utterance.follows(role, number.start) for role in ("relative_days", "weekdays"))
        self._after_value = number.start in things.values() or (after_day and not parse.slots_of(TimeType))
        self._before_thing = number.end in things and parse.utterance.joined(number.end)

    def invites(self, slot: Slot) -> bool:
        """Whether a phrase such as "a couple" can be this slot's."""
        end = self._number.end
        asked = slot.name in self._parse.context.asking and self._utterance.ends_phrase(end)
        return asked or self._counts(end, slot) or (self._before_thing and not slot.cues)

    def option(self, slot: Slot) -> SlotCandidate | None:
        utterance, number = self._utterance, self._number
        value = _fit(slot, number.value)
        counted = utterance.joined(number.end) and self._counts(number.end, slot)
        # The word for 1 is also a pronoun ("that one") or an article ("uma mesa") in many languages.
        pronoun = number.spelled and number.value == 1
        if number.ordinal:
            return (
                SlotCandidate(value, MEDIUM, Needs.INVITATION)
                if counted or number.end == len(utterance) <= 2
                else None
            )
        corrected = counted and self._parse.does(number.start - 1, "corrections")  # "make that one seat"
        if pronoun and utterance.follows("pointers", number.start) and not corrected:
            return None
        if isinstance(old := self._parse.known.get(slot.name), int | float) and self._adds_to(slot):
            return SlotCandidate(_fit(slot, old + number.value), MEDIUM, Needs.INVITATION)
        if utterance.follows("plus_one", number.start):
            return SlotCandidate(_fit(slot, number.value + 1), LOW, Needs.INVITATION)
        if counted:
            return SlotCandidate(value)
        if self._inside_code() or self._counted_before(slot):
            return None
        if (unit := self._unit()) is not None:
            return self._measure(slot, value, unit)
        return self._one(slot, value) if pronoun else self._bare(slot, value)

    def _adds_to(self, slot: Slot) -> bool:
        """ "One more", "add 2 seats"; but not "one more thing"."""
        utterance, start, end = self._utterance, self._number.start, self._number.end
        more = utterance.joined(end) and utterance.starts("increases", end)
        led = utterance.follows("increase_leads", start) and not utterance.follows("plus_one", start)
        closes = not utterance.joined(end + more) or utterance.starts("requests", end + more)
        return (more or led) and (closes or self._counts(end + more, slot))

    def _counts(self, position: int, slot: Slot) -> bool:
        hits = self._parse.hits_from.get(position, ())
        return any(hit.cue.slot == slot.name and hit.cue.kind != "before" for hit in hits)

    def _counted_before(self, slot: Slot) -> bool:
        """The 2 of "a room for 2" counts no rooms, unless "for" is their cue."""
        utterance, start, hits_to = self._utterance, self._number.start, self._parse.hits_to
        link = utterance.marks_ending[start].get("durations")
        if link is None or any(hit.cue.slot == slot.name for hit in hits_to.get(start, ())):
            return False
        nouns = (hit for hit in hits_to.get(link, ()) if hit.cue == Cue(slot.name, "after"))
        return any(at in utterance.figures for noun in nouns for at in utterance.before(noun.start, 2))

    def _inside_code(self) -> bool:
        """The digits of "AB12" and "12B" count nothing. Those of "x2" and "2kg" do."""
        utterance, start, end = self._utterance, self._number.start, self._number.end
        before = utterance.words[start - 1] if start and not utterance.tokens[start].gap else ""
        after = utterance.words[end] if end < len(utterance) and not utterance.tokens[end].gap else ""
        suffixed = after.isalpha() and len(after) < 3 and after != "x" and self._unit() is None
        return suffixed or (before.isalpha() and before != "x")

    def _unit(self) -> int | None:
        utterance, start, end = self._utterance, self._number.start, self._number.end
        after = end + (self._parse.does(end, "more") or utterance.starts("additions", end))  # "one more day"
        if utterance.joined(after) and any(utterance.starts(role, after) for role in _UNITS):
            return after
        return (
            start - 1
            if utterance.follows("currencies", start) and not utterance.words[start - 1].isalpha()
            else None
        )

    def _measure(self, slot: Slot, value: float | None, unit: int) -> SlotCandidate | None:
        """ "3 nights" is no count of people, but may answer a slot that never says what it counts."""
        parse = self._parse
        if self._counts(unit, slot):
            return SlotCandidate(value)
        named = any(
            hit.cue.slot == slot.name and not hit.light for hit in parse.hits_to.get(self._number.start, ())
        )
        if named or (
            slot.name in parse.context.asking
            and not _says_what_it_counts(slot)
            and not self._names_a_unit(slot)
        ):
            return SlotCandidate(value, HIGH if self._utterance.starts("currencies", unit) else MEDIUM)
        money = self._utterance.starts("currencies", unit) and not _says_what_it_counts(slot)
        return (
            SlotCandidate(value, MEDIUM, Needs.CUE if slot.type.counts else Needs.NOTHING) if money else None
        )

    def _names_a_unit(self, slot: Slot) -> bool:
        return any(("units", 0) in self._utterance.lexicon.markers.get(word) for word in words_of(slot.label))

    def _after_noun(self, position: int) -> bool:
        return self._utterance.joined(position) and bool(self._parse.unexplained([position - 1]))

    def _one(self, slot: Slot, value: float | None) -> SlotCandidate | None:
        utterance, start, end = self._utterance, self._number.start, self._number.end
        praised = self._parse.does(start - 1, "approvals") and utterance.has(
            "articles", utterance.before(start, 3)
        )
        if (self._after_noun(start) or (praised and utterance.joined(start))) and not self._of_thing:
            return None
        if (
            not utterance.joined(end)
            or utterance.starts("time_leads", end)
            or utterance.starts("thanks", end)
        ):
            return SlotCandidate(value, HIGH, Needs.INVITATION)
        if self._of_thing and not (
            slot.cues or utterance.small[end] or utterance.follows("pointers", start - 1)
        ):
            return SlotCandidate(value, MEDIUM)
        asked = slot.name in self._parse.context.asking
        if utterance.starts("relatives", end) or not (asked or start in self._parse.hits_to):
            return None
        noun_phrase = not utterance.small[end] and (
            utterance.starts("articles", start) or (len(utterance) > 4 and start not in self._parse.hits_to)
        )
        return None if noun_phrase else SlotCandidate(value, MEDIUM, Needs.INVITATION)

    def _bare(self, slot: Slot, value: float | None) -> SlotCandidate:
        parse, utterance, start, end = self._parse, self._utterance, self._number.start, self._number.end
        asked = slot.name in parse.context.asking
        others_asked = any(each.name in parse.context.asking for each in parse.slots_of(PatternType))
        counts_another = self._before_thing and _says_what_it_counts(slot)
        # The 7 of "two, aged 7 and 9" is no second count.
        age = utterance.has("age_leads", utterance.before(start, 4)) and start > min(utterance.numbers)
        if age or self._is_hour() or (not asked and (others_asked or counts_another)):
            return SlotCandidate(value, HIGH, Needs.CUE)
        # "Room 12", "my number is 12" and "12 Mill Road" name something.
        named = self._after_noun(
            utterance.marks_ending[start].get("naming_links", start)
        ) and not utterance.joined(end)
        named = (named and not self._after_value) or (
            utterance.joined(end)
            and bool(parse.unexplained([end]))
            and utterance.source(end, end + 1).istitle()
        )
        unknown_noun = (
            _says_what_it_counts(slot)
            and utterance.joined(end)
            and not utterance.marks[end]
            and parse.unexplained([end])
        )
        stray = value is None and start - 1 not in parse.taken  # after a task's phrase, it was meant
        stray = stray or bool(unknown_noun and _counts_days(utterance.lexicon, slot))  # "4 people"
        return SlotCandidate(value, MEDIUM if unknown_noun else HIGH, Needs(stray or named))

    def _is_hour(self) -> bool:
        """ "At 8" is an hour; "about 8" is too, unless a number was asked for."""
        parse, utterance = self._parse, self._utterance
        if not (utterance.follows("time_leads", self._number.start) and parse.slots_of(TimeType)):
            return False
        asked = any(slot.name in parse.context.asking for slot in parse.slots_of(NumberType))
        vague = utterance.follows("approximations", self._number.start)
        return not (vague and (asked or not utterance.ends_phrase(self._number.end)))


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

"""Numbers as values: counts, measures and sums."""

from collections.abc import Iterator, Mapping

from dlgkit.language.cues import Cue
from dlgkit.language.lexicon import Lexicon
from dlgkit.language.line import Line, Mark
from dlgkit.language.mentions import HIGH, LOW, MEDIUM, Mention, Needs, Option, Scene
from dlgkit.language.numbers import Number
from dlgkit.language.tokens import words_of
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import NumberType, PatternType, TimeType

_UNITS = ("units", "currencies", "cents")


def find_amounts(scene: Scene, things: Mapping[int, int]) -> Iterator[Mention]:
    """`things` has the start and end of each list's value in the line."""
    slots, line = scene.slots_of(NumberType), scene.line
    if not slots:
        return
    for number in line.numbers.values():
        for reading in (number, *_with_cents(line, number)):
            context = _Context(scene, reading, things)
            if options := {slot.name: option for slot in slots if (option := context.option(slot))}:
                yield Mention(reading.start, reading.end, options)
        yield from _weeks_as_days(scene, number)
    for start, marks in enumerate(line.marks):
        if mark := marks.get("loose_numbers"):
            context = _Context(scene, Number(mark.number, start, mark.end), things)
            if options := {
                slot.name: Option(fit(slot, mark.number), MEDIUM) for slot in slots if context.invites(slot)
            }:
                yield Mention(start, mark.end, options)
        elif (mark := marks.get("counts")) and line.joined(mark.end):
            yield from _counted_by_article(scene, start, mark)
            yield from _weeks_as_days(scene, Number(mark.number, start, mark.end))


def _weeks_as_days(scene: Scene, count: Number) -> Iterator[Mention]:
    """ "Two weeks" is 14 to a slot that counts days or nights."""
    line = scene.line
    unit = line.marks[count.end].get("day_units")
    if unit is None or unit.number == 1 or count.ordinal or line.starts("shifts", unit.end):
        return
    needs = Needs(not line.follows("durations", count.start))
    for slot in scene.slots_of(NumberType):
        if _counts_days(line.lexicon, slot):
            days = fit(slot, count.value * unit.number)
            yield Mention(count.start, unit.end, {slot.name: Option(days, MEDIUM, needs)})


def _counts_days(lexicon: Lexicon, slot: Slot) -> bool:
    words = words_of(" ".join([slot.label, *slot.cues]))
    alike = [" ".join(other) for word in words for other in lexicon.synonyms((word,))]
    return any(("day_units", 1) in lexicon.markers.get(word) for word in (*words, *alike))


def _counted_by_article(scene: Scene, start: int, article: Mark) -> Iterator[Mention]:
    """ "A ticket" is one where tickets were asked for, and so is the child of "2 adults and a child"."""
    line = scene.line
    listed = line.follows("and", start) and any(at in line.numbers for at in line.before(start, 3))
    for hit in scene.hits_from.get(article.end, ()):
        slot = scene.slots[hit.cue.slot]
        answers = hit.cue.kind == "after" and slot.name in scene.situation.asking
        counts = isinstance(slot.type, NumberType) and slot.type.whole and hit.cue.kind != "before"
        if counts and (answers or listed) and not line.starts("relatives", hit.end):
            yield Mention(start, article.end, {slot.name: Option(fit(slot, article.number), MEDIUM)})


def _with_cents(line: Line, number: Number) -> Iterator[Number]:
    """ "12 pounds 50", "12 dollars and 50 cents"."""
    if currency := line.marks[number.end].get("currencies"):
        joined = line.starts("and", currency.end)
        cents = line.numbers.get(currency.end + joined)
        if cents and line.joined(currency.end) and 0 < cents.value < 100 and not cents.ordinal:
            named = line.marks[cents.end].get("cents")
            if named or not line.joined(cents.end) or (not joined and line.ends_phrase(cents.end)):
                yield Number(
                    round(number.value + cents.value / 100, 2),
                    number.start,
                    named.end if named else cents.end,
                )


def fit(slot: Slot, value: float) -> int | float | None:
    kind = slot.type
    assert isinstance(kind, NumberType)
    if (kind.low is not None and value < kind.low) or (kind.high is not None and value > kind.high):
        return None
    if kind.whole:
        return int(value) if value == int(value) else None
    return value if kind.low is None else float(value)


def _says_what_it_counts(slot: Slot) -> bool:
    return any(cue.startswith("_") for cue in slot.cues)


class _Context:
    """A number, and what the words around it say about whose it can be."""

    def __init__(self, scene: Scene, number: Number, things: Mapping[int, int]) -> None:
        self._scene, self._line, self._number = scene, scene.line, number
        self._of_thing = any(number.end + step in things for step in range(3))
        after_day = any(scene.line.follows(role, number.start) for role in ("relative_days", "weekdays"))
        self._after_value = number.start in things.values() or (after_day and not scene.slots_of(TimeType))
        self._before_thing = number.end in things and scene.line.joined(number.end)

    def invites(self, slot: Slot) -> bool:
        """Whether a phrase such as "a couple" can be this slot's."""
        end = self._number.end
        asked = slot.name in self._scene.situation.asking and self._line.ends_phrase(end)
        return asked or self._counts(end, slot) or (self._before_thing and not slot.cues)

    def option(self, slot: Slot) -> Option | None:
        line, number = self._line, self._number
        value = fit(slot, number.value)
        counted = line.joined(number.end) and self._counts(number.end, slot)
        # The word for 1 is also a pronoun ("that one") or an article ("uma mesa") in many languages.
        pronoun = number.spelled and number.value == 1
        if number.ordinal:
            return (
                Option(value, MEDIUM, Needs.INVITATION) if counted or number.end == len(line) <= 2 else None
            )
        corrected = counted and self._scene.does(number.start - 1, "corrections")  # "make that one seat"
        if pronoun and line.follows("pointers", number.start) and not corrected:
            return None
        if isinstance(old := self._scene.known.get(slot.name), int | float) and self._adds_to(slot):
            return Option(fit(slot, old + number.value), MEDIUM, Needs.INVITATION)
        if line.follows("plus_one", number.start):
            return Option(fit(slot, number.value + 1), LOW, Needs.INVITATION)
        if counted:
            return Option(value)
        if self._inside_code() or self._counted_before(slot):
            return None
        if (unit := self._unit()) is not None:
            return self._measure(slot, value, unit)
        return self._one(slot, value) if pronoun else self._bare(slot, value)

    def _adds_to(self, slot: Slot) -> bool:
        """ "One more", "add 2 seats"; but not "one more thing"."""
        line, start, end = self._line, self._number.start, self._number.end
        more = line.joined(end) and line.starts("increases", end)
        led = line.follows("increase_leads", start) and not line.follows("plus_one", start)
        closes = not line.joined(end + more) or line.starts("requests", end + more)
        return (more or led) and (closes or self._counts(end + more, slot))

    def _counts(self, position: int, slot: Slot) -> bool:
        hits = self._scene.hits_from.get(position, ())
        return any(hit.cue.slot == slot.name and hit.cue.kind != "before" for hit in hits)

    def _counted_before(self, slot: Slot) -> bool:
        """The 2 of "a room for 2" counts no rooms, unless "for" is their cue."""
        line, start, hits_to = self._line, self._number.start, self._scene.hits_to
        link = line.marks_ending[start].get("durations")
        if link is None or any(hit.cue.slot == slot.name for hit in hits_to.get(start, ())):
            return False
        nouns = (hit for hit in hits_to.get(link, ()) if hit.cue == Cue(slot.name, "after"))
        return any(at in line.figures for noun in nouns for at in line.before(noun.start, 2))

    def _inside_code(self) -> bool:
        """The digits of "AB12" and "12B" count nothing. Those of "x2" and "2kg" do."""
        line, start, end = self._line, self._number.start, self._number.end
        before = line.words[start - 1] if start and not line.tokens[start].gap else ""
        after = line.words[end] if end < len(line) and not line.tokens[end].gap else ""
        suffixed = after.isalpha() and len(after) < 3 and after != "x" and self._unit() is None
        return suffixed or (before.isalpha() and before != "x")

    def _unit(self) -> int | None:
        line, start, end = self._line, self._number.start, self._number.end
        after = end + (self._scene.does(end, "more") or line.starts("additions", end))  # "one more day"
        if line.joined(after) and any(line.starts(role, after) for role in _UNITS):
            return after
        return (
            start - 1 if line.follows("currencies", start) and not line.words[start - 1].isalpha() else None
        )

    def _measure(self, slot: Slot, value: float | None, unit: int) -> Option | None:
        """ "3 nights" is no count of people, but may answer a slot that never says what it counts."""
        scene = self._scene
        if self._counts(unit, slot):
            return Option(value)
        named = any(
            hit.cue.slot == slot.name and not hit.light for hit in scene.hits_to.get(self._number.start, ())
        )
        if named or (
            slot.name in scene.situation.asking
            and not _says_what_it_counts(slot)
            and not self._names_a_unit(slot)
        ):
            return Option(value, HIGH if self._line.starts("currencies", unit) else MEDIUM)
        assert isinstance(slot.type, NumberType)
        money = self._line.starts("currencies", unit) and not _says_what_it_counts(slot)
        return Option(value, MEDIUM, Needs.CUE if slot.type.whole else Needs.NOTHING) if money else None

    def _names_a_unit(self, slot: Slot) -> bool:
        return any(("units", 0) in self._line.lexicon.markers.get(word) for word in words_of(slot.label))

    def _after_noun(self, position: int) -> bool:
        return self._line.joined(position) and bool(self._scene.unexplained([position - 1]))

    def _one(self, slot: Slot, value: float | None) -> Option | None:
        line, start, end = self._line, self._number.start, self._number.end
        praised = self._scene.does(start - 1, "approvals") and line.has("articles", line.before(start, 3))
        if (self._after_noun(start) or (praised and line.joined(start))) and not self._of_thing:
            return None
        if not line.joined(end) or line.starts("time_leads", end) or line.starts("thanks", end):
            return Option(value, HIGH, Needs.INVITATION)
        if self._of_thing and not (slot.cues or line.small[end] or line.follows("pointers", start - 1)):
            return Option(value, MEDIUM)
        asked = slot.name in self._scene.situation.asking
        if line.starts("relatives", end) or not (asked or start in self._scene.hits_to):
            return None
        noun_phrase = not line.small[end] and (
            line.starts("articles", start) or (len(line) > 4 and start not in self._scene.hits_to)
        )
        return None if noun_phrase else Option(value, MEDIUM, Needs.INVITATION)

    def _bare(self, slot: Slot, value: float | None) -> Option:
        scene, line, start, end = self._scene, self._line, self._number.start, self._number.end
        asked = slot.name in scene.situation.asking
        others_asked = any(each.name in scene.situation.asking for each in scene.slots_of(PatternType))
        counts_another = self._before_thing and _says_what_it_counts(slot)
        # The 7 of "two, aged 7 and 9" is no second count.
        age = line.has("age_leads", line.before(start, 4)) and start > min(line.numbers)
        if age or self._is_hour() or (not asked and (others_asked or counts_another)):
            return Option(value, HIGH, Needs.CUE)
        # "Room 12", "my number is 12" and "12 Mill Road" name something.
        named = self._after_noun(line.marks_ending[start].get("naming_links", start)) and not line.joined(end)
        named = (named and not self._after_value) or (
            line.joined(end) and bool(scene.unexplained([end])) and line.source(end, end + 1).istitle()
        )
        unknown_noun = (
            _says_what_it_counts(slot)
            and line.joined(end)
            and not line.marks[end]
            and scene.unexplained([end])
        )
        stray = value is None and start - 1 not in scene.taken  # after a task's phrase, it was meant
        stray = stray or bool(unknown_noun and _counts_days(line.lexicon, slot))  # "4 people"
        return Option(value, MEDIUM if unknown_noun else HIGH, Needs(stray or named))

    def _is_hour(self) -> bool:
        """ "At 8" is an hour; "about 8" is too, unless a number was asked for."""
        scene, line = self._scene, self._line
        if not (line.follows("time_leads", self._number.start) and scene.slots_of(TimeType)):
            return False
        asked = any(slot.name in scene.situation.asking for slot in scene.slots_of(NumberType))
        vague = line.follows("approximations", self._number.start)
        return not (vague and (asked or not line.ends_phrase(self._number.end)))

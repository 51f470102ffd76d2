"""Numbers as values: counts, measures and sums."""

from collections.abc import Collection, Iterator

from dlgkit.language.line import Line
from dlgkit.language.mentions import HIGH, LOW, MEDIUM, Mention, Needs, Option, Scene
from dlgkit.language.numbers import Number
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import NumberType, TimeType


def find_amounts(scene: Scene, things: Collection[int]) -> Iterator[Mention]:
    """`things` are the positions at which a list's values start."""
    slots, line = scene.slots_of(NumberType), scene.line
    if not slots:
        return
    for number in line.numbers.values():
        if options := {
            slot.name: option for slot in slots if (option := _option(scene, number, slot, things))
        }:
            yield Mention(number.start, number.end, options)
    for start, marks in enumerate(line.marks):
        if mark := marks.get("loose_numbers"):
            asked = [
                slot
                for slot in slots
                if slot.name in scene.situation.asking or _counted(scene, mark.end, slot)
            ]
            if asked and (
                line.ends_phrase(mark.end) or any(_counted(scene, mark.end, slot) for slot in asked)
            ):
                yield Mention(
                    start, mark.end, {slot.name: Option(_fit(slot, mark.number), MEDIUM) for slot in asked}
                )


def _fit(slot: Slot, value: float) -> int | float | None:
    kind = slot.type
    assert isinstance(kind, NumberType)
    if (kind.low is not None and value < kind.low) or (kind.high is not None and value > kind.high):
        return None
    if kind.whole:
        return int(value) if value == int(value) else None
    return value if kind.low is None else float(value)


def _counted(scene: Scene, position: int, slot: Slot) -> bool:
    """Whether the word here is what the slot counts."""
    hits = scene.hits_from.get(position, ())
    return any(hit.cue.slot == slot.name and hit.cue.kind != "before" for hit in hits)


def _option(scene: Scene, number: Number, slot: Slot, things: Collection[int]) -> Option | None:
    line, value = scene.line, _fit(slot, number.value)
    counted = line.joined(number.end) and _counted(scene, number.end, slot)
    if number.ordinal:
        return Option(value, MEDIUM, Needs.INVITATION) if counted or number.end == len(line) <= 2 else None
    if line.follows("plus_one", number.start):
        return Option(_fit(slot, number.value + 1), LOW, Needs.INVITATION)
    if counted:
        return None if _is_pronoun(line, number) and line.follows("pointers", number.start) else Option(value)
    if _inside_code(line, number):
        return None
    if (unit := _unit(line, number)) is not None and not _counted(scene, unit, slot):
        # "3 nights" is no count of people, but may answer a slot that never says what it counts.
        open_ended = slot.name in scene.situation.asking and not any(cue.startswith("_") for cue in slot.cues)
        named = any(
            hit.cue.slot == slot.name and not hit.light for hit in scene.hits_to.get(number.start, ())
        )
        return Option(value, MEDIUM) if open_ended or named else None
    if _is_pronoun(line, number):
        of_thing = not slot.cues and any(number.end + step in things for step in range(3))
        return _one(scene, number, value, of_thing=of_thing)
    if line.follows("time_leads", number.start) and _may_be_time(scene, number):
        return Option(value, HIGH, Needs.CUE)
    return Option(value, HIGH, Needs.NOTHING if value is not None else Needs.INVITATION)


def _may_be_time(scene: Scene, number: Number) -> bool:
    """ "At 8" is an hour; "about 8" is too, unless a number was asked for."""
    asked = any(slot.name in scene.situation.asking for slot in scene.slots_of(NumberType))
    vague = scene.line.follows("approximations", number.start)
    return bool(scene.slots_of(TimeType)) and not (
        vague and (asked or not scene.line.ends_phrase(number.end))
    )


def _unit(line: Line, number: Number) -> int | None:
    if line.joined(number.end) and line.starts("units", number.end):
        return number.end
    return number.start - 1 if number.start and line.words[number.start - 1] in "$€£" else None


def _inside_code(line: Line, number: Number) -> bool:
    """The digits of "AB12" and "12B" count nothing. Those of "x2" and "2kg" do."""
    for neighbour, gap in ((number.start - 1, number.start), (number.end, number.end)):
        if 0 <= neighbour < len(line) and not line.tokens[gap].gap:
            word = line.words[neighbour]
            if (
                word.isalpha()
                and word != "x"
                and not line.starts("units", neighbour)
                and (len(word) < 3 or gap > neighbour)
            ):
                return True
    return False


def _is_pronoun(line: Line, number: Number) -> bool:
    """The word for 1 is also a pronoun ("that one") or an article ("uma mesa") in many languages."""
    return number.spelled and number.value == 1


def _one(scene: Scene, number: Number, value: int | float | None, *, of_thing: bool) -> Option | None:
    line, start, end = scene.line, number.start, number.end
    after_noun = line.joined(start) and not (
        line.small[start - 1] or start in scene.hits_to or start - 1 in line.act_at
    )
    if line.follows("pointers", start) or after_noun:
        return None
    if not line.joined(end) or line.starts("time_leads", end) or line.starts("thanks", end):
        return Option(value, HIGH, Needs.INVITATION)
    if of_thing and not line.small[end]:
        return Option(value, MEDIUM)
    if line.starts("articles", start) and not line.small[end]:
        return None
    return Option(value, MEDIUM, Needs.INVITATION) if start in scene.hits_to or len(line) <= 4 else None

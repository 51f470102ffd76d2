"""From assigned entities to one value for each slot, with what was turned down, invalid or unclear.

Where an utterance gives one slot two values, and nothing shows which is meant, the user is asked.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from attrs import Factory, define

from dlgkit.nlu.parse_state import HIGH, LOW, Entity, ParseState, SlotCandidate
from dlgkit.nlu.slot_assignment import are_alternatives, corrects
from dlgkit.nlu.understanding import READ_IN_PART, Ambiguity, Understanding
from dlgkit_dsl.model.types import ANY, NumberType, SlotType, Value

_MOST_OPTIONS = 8
_ONLY_REACH = 4


@define
class Findings:
    """An `Understanding`'s slot values, while they are being gathered."""

    values: dict[str, Value] = Factory(dict)
    confidence: dict[str, float] = Factory(dict)
    rejected: dict[str, tuple[Value, ...]] = Factory(dict)
    replaced: list[str] = Factory(list)
    invalid: list[str] = Factory(list)
    faults: dict[str, str] = Factory(dict)
    ambiguities: list[Ambiguity] = Factory(list)

    def fill(self, slot: str, value: Value, confidence: float = HIGH) -> None:
        self.values[slot], self.confidence[slot] = value, confidence

    def reject(self, slot: str, value: Value | None) -> None:
        if value is not None and value not in self.rejected.get(slot, ()):
            self.rejected[slot] = (*self.rejected.get(slot, ()), value)

    def ask(self, text: str, options: Sequence[tuple[str, Value | None]]) -> None:
        """Leaves it to the user, unless there is nothing valid to choose from."""
        valid = tuple((slot, value) for slot, value in options[:_MOST_OPTIONS] if value is not None)
        if valid and len(self.ambiguities) < _MOST_OPTIONS:
            self.ambiguities.append(Ambiguity(text, valid))

    def withhold(self, slot: str, words: str) -> None:
        if slot not in self.invalid:
            self.invalid.append(slot)
            self.faults[slot] = READ_IN_PART + words

    def touches(self, slot: str) -> bool:
        unclear = (name for ambiguity in self.ambiguities for name, _ in ambiguity.options)
        return slot in {*self.values, *self.rejected, *self.invalid, *unclear}

    def understanding(self, **rest: Any) -> Understanding:
        return Understanding(
            self.values,
            confidence=self.confidence,
            rejected=self.rejected,
            replaced=tuple(self.replaced),
            invalid=tuple(self.invalid),
            faults=self.faults,
            ambiguities=tuple(self.ambiguities),
            **rest,
        )

    def __bool__(self) -> bool:
        return bool(self.values or self.rejected or self.invalid or self.ambiguities)


def gather(parse: ParseState, entities: Sequence[Entity]) -> Findings:
    found = Findings()
    owned: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        slot = entity.slot
        if entity.unread and not (slot and _holds_one(parse.slots[slot].type)):
            found.withhold(slot or max(entity.options, key=parse.expects), entity.unread)
        elif slot and parse.slots[slot].type.yes_no:
            found.fill(slot, entity.option.value != entity.negated)
        elif entity.negated:
            for name, option in entity.options.items():
                found.reject(name, option.value)
        elif slot is None or entity.rivals or entity.in_remark:
            found.ask(parse.utterance.source(entity.start, entity.end), _readings(parse, entity))
        else:
            owned[slot].append(entity)

    for slot, own in owned.items():
        if parse.slots[slot].type.many:
            _fill_list(parse, found, slot, own)
        else:
            _fill_one(parse, found, slot, own)
    return found


def _holds_one(kind: SlotType) -> bool:
    """Whether a later value in the line can take the place of an earlier."""
    return not (kind.many or kind.yes_no)


def _readings(parse: ParseState, entity: Entity) -> list[tuple[str, Value | None]]:
    readings: list[tuple[str, Value | None]] = []
    for slot, option in entity.options.items():
        kind = parse.slots[slot].type
        values: Sequence[Value | None] = entity.rivals if entity.rivals and kind.choices else [option.value]
        for value in values:
            is_item = kind.many and value is not None
            readings.append((slot, [str(value)] if is_item else value))
    return readings


def _fill_list(parse: ParseState, found: Findings, slot: str, entities: Sequence[Entity]) -> None:
    utterance = parse.utterance
    items = dict.fromkeys(str(entity.option.value) for entity in entities)
    found.fill(slot, list(items), min(entity.option.confidence for entity in entities))

    around = [*utterance.before(entities[0].start, _ONLY_REACH), entities[-1].end]
    edits = utterance.has("additions", utterance.span) or slot in found.rejected
    if parse.has_act(around, "only") and not edits:  # "just towels"
        found.replaced.append(slot)


def _fill_one(parse: ParseState, found: Findings, slot: str, entities: Sequence[Entity]) -> None:
    first = entities[0]
    if len(entities) == 1 and not first.unread and (option := first.options[slot]).value is not None:
        found.fill(slot, option.value, option.confidence)
        return
    total = _added_up(parse, slot, entities)
    standing = [total] if total else _not_taken_back(parse, entities)
    if unread := [each.unread for each in standing if each.unread]:
        found.withhold(slot, max(unread, key=len))
        return
    standing = _best_attested(parse, slot, standing)
    # By repr, since a row cannot be hashed and 1 == True.
    values = list({repr(each.option.value): each.option.value for each in standing}.values())
    valid = [value for value in values if value is not None]

    if len(values) > 1 and _leaves_it_open(parse, slot, standing):
        found.fill(slot, ANY, LOW)
    elif len(valid) > 1:
        said = parse.utterance.source(standing[0].start, standing[-1].end)
        found.ask(said, [(slot, value) for value in valid])
    elif valid:
        confidence = max(each.option.confidence for each in standing if each.option.value is not None)
        found.fill(slot, valid[0], confidence if len(values) == 1 else LOW)
    else:
        found.invalid.append(slot)
        if fault := standing[-1].option.fault:
            found.faults[slot] = fault


def _added_up(parse: ParseState, slot: str, entities: Sequence[Entity]) -> Entity | None:
    """The 3 of "2 singles and 1 double", where one slot counts them all."""
    utterance, kind = parse.utterance, parse.slots[slot].type
    counts = [count for each in entities if type(count := each.option.value) is int]
    if not (isinstance(kind, NumberType) and len(counts) == len(entities) == 2):
        return None
    if any(each.unread for each in entities):
        return None
    first, last = entities
    have_nouns = not (utterance.ends_phrase(first.end) or utterance.ends_phrase(last.end))
    if have_nouns and utterance.linked(first.end + 1, last.start, "and"):
        return Entity(first.start, last.end, {slot: SlotCandidate(kind.fit(sum(counts)), LOW)})
    return None


def _not_taken_back(parse: ParseState, entities: Sequence[Entity]) -> list[Entity]:
    standing = [entities[0]]
    for entity in entities[1:]:
        concludes = parse.utterance.follows("conclusions", entity.start)  # "it starts at 8, so 6"
        if concludes or corrects(parse, standing[-1], entity):
            standing.clear()
        standing.append(entity)
    return standing


def _best_attested(parse: ParseState, slot: str, entities: list[Entity]) -> list[Entity]:
    """Of several values for one slot, those with the most evidence. Lists and ranges stay whole."""
    utterance = parse.utterance
    for first, second in pairwise(entities):
        end, start = first.end, second.start
        are_listed = are_alternatives(parse, first, second) or utterance.linked(end, start, "and")
        if are_listed or utterance.make_range(first.start, end, start):
            return entities

    # A doubt about the 220 of "220 each, and there were two" does not make the answer 2.
    opens_answer = entities[0].start == 0 and parse.is_asked(slot) and parse.slots[slot].type.ordered
    answer_is_doubted = opens_answer and entities[0].option.confidence == LOW

    def evidence(entity: Entity) -> tuple[bool, bool, bool, float]:
        is_new = entity.option.value != parse.known.get(slot)
        confidence = LOW if answer_is_doubted else entity.option.confidence
        return not entity.option.needs, entity.cued, is_new, confidence

    best = max(map(evidence, entities))
    return [entity for entity in entities if evidence(entity) == best]


def _leaves_it_open(parse: ParseState, name: str, entities: Sequence[Entity]) -> bool:
    """Naming half of a list or more as alternatives is as good as not minding."""
    slot = parse.slots[name]
    if not (slot.allow_any and slot.type.choices):
        return False
    either = parse.utterance.has("or", range(entities[0].end, entities[-1].start))
    return either and 2 * len(entities) >= len(slot.type.choices)

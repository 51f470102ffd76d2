"""From owned mentions to one value for each slot, with what was turned down, invalid or unclear."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from attrs import Factory, define

from dlgkit.nlu.parse_state import HIGH, LOW, Entity, ParseState, SlotCandidate
from dlgkit.nlu.slot_assignment import corrects
from dlgkit.nlu.understanding import Ambiguity, Understanding
from dlgkit.slot_types.lists import ChoiceEntity
from dlgkit_dsl.model.types import ANY, ListType, ManyType, Value, YesNoType

_MOST_OPTIONS = 8


@define
class Findings:
    values: dict[str, Value] = Factory(dict)
    confidence: dict[str, float] = Factory(dict)
    rejected: dict[str, tuple[Value, ...]] = Factory(dict)
    replaced: list[str] = Factory(list)
    invalid: list[str] = Factory(list)
    ambiguities: list[Ambiguity] = Factory(list)

    def fill(self, slot: str, value: Value, confidence: float = HIGH) -> None:
        self.values[slot], self.confidence[slot] = value, confidence

    def reject(self, slot: str, value: Value | None) -> None:
        if value is not None and value not in self.rejected.get(slot, ()):
            self.rejected[slot] = (*self.rejected.get(slot, ()), value)

    def touches(self, slot: str) -> bool:
        unclear = any(slot == name for ambiguity in self.ambiguities for name, _ in ambiguity.options)
        return slot in self.values or slot in self.rejected or slot in self.invalid or unclear

    def ask(self, text: str, options: Sequence[tuple[str, Value | None]]) -> None:
        """Leaves it to the user, unless there is nothing valid to choose from."""
        valid = tuple((slot, value) for slot, value in options[:_MOST_OPTIONS] if value is not None)
        if valid and len(self.ambiguities) < _MOST_OPTIONS:
            self.ambiguities.append(Ambiguity(text, valid))

    def understanding(self, **rest: Any) -> Understanding:
        return Understanding(
            self.values,
            confidence=self.confidence,
            rejected=self.rejected,
            replaced=tuple(self.replaced),
            invalid=tuple(self.invalid),
            ambiguities=tuple(self.ambiguities),
            **rest,
        )

    def __bool__(self) -> bool:
        return bool(self.values or self.rejected or self.invalid or self.ambiguities)


def gather(parse: ParseState, entities: Sequence[Entity]) -> Findings:
    found = Findings()
    owned: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        if entity.slot and isinstance(parse.slots[entity.slot].type, YesNoType):
            found.fill(entity.slot, entity.option.value != entity.negated)
        elif entity.negated:
            for slot, option in entity.options.items():
                found.reject(slot, option.value)
        elif entity.slot is None or _rivals(entity):
            found.ask(parse.utterance.source(entity.start, entity.end), _readings(parse, entity))
        else:
            owned[entity.slot].append(entity)
    for slot, own in owned.items():
        (_fill_list if isinstance(parse.slots[slot].type, ManyType) else _fill_one)(parse, found, slot, own)
    return found


def _rivals(entity: Entity) -> Sequence[str]:
    return entity.rivals if isinstance(entity, ChoiceEntity) else ()


def _readings(parse: ParseState, entity: Entity) -> list[tuple[str, Value | None]]:
    readings: list[tuple[str, Value | None]] = []
    for slot, option in entity.options.items():
        kind = parse.slots[slot].type
        rivals = _rivals(entity) if isinstance(kind, ListType | ManyType) else ()
        values: Sequence[Value | None] = rivals if rivals else [option.value]
        for value in values:
            readings.append(
                (slot, [value] if isinstance(kind, ManyType) and isinstance(value, str) else value)
            )
    return readings


def _fill_list(parse: ParseState, found: Findings, slot: str, entities: Sequence[Entity]) -> None:
    items = dict.fromkeys(str(entity.option.value) for entity in entities)
    found.fill(slot, list(items), min(entity.option.confidence for entity in entities))
    first, last = entities[0], entities[-1]
    around = [*parse.utterance.before(first.start, 4), last.end]
    adds = parse.utterance.has("additions", range(len(parse.utterance)))
    if any(parse.does(position, "only") for position in around) and not (adds or slot in found.rejected):
        found.replaced.append(slot)


def _fill_one(parse: ParseState, found: Findings, slot: str, entities: Sequence[Entity]) -> None:
    standing = _added_up(parse, slot, entities) or _standing(parse, entities)
    values = list({repr(each.option.value): each.option.value for each in standing}.values())
    if len(values) > 1 and _leaves_it_open(parse, slot, standing):
        found.fill(slot, ANY, LOW)
    elif len(values) > 1 and sum(value is not None for value in values) > 1:
        found.ask(
            parse.utterance.source(standing[0].start, standing[-1].end), [(slot, value) for value in values]
        )
    elif valid := [each.option for each in standing if each.option.value is not None]:
        assert valid[0].value is not None
        found.fill(slot, valid[0].value, max(option.confidence for option in valid))
    else:
        found.invalid.append(slot)


def _added_up(parse: ParseState, slot: str, entities: Sequence[Entity]) -> list[Entity]:
    """ "2 adults and 1 child", where one slot counts them all."""
    utterance, first, last = parse.utterance, entities[0], entities[-1]
    counts = [count for each in entities if type(count := each.option.value) is int]
    if (
        len(counts) != 2
        or len(entities) != 2
        or utterance.ends_phrase(first.end)
        or utterance.ends_phrase(last.end)
    ):
        return []
    if not utterance.linked(first.end + 1, last.start, "and"):
        return []
    total = sum(counts) if parse.slots[slot].accepts(sum(counts)) else None
    return [Entity(first.start, last.end, {slot: SlotCandidate(total, LOW)}, slot)]


def _standing(parse: ParseState, entities: Sequence[Entity]) -> list[Entity]:
    """Of several values for one slot: those not taken back, and of them the best attested."""
    standing = [entities[0]]
    for entity in entities[1:]:
        concludes = parse.utterance.follows("conclusions", entity.start)
        standing = [entity] if concludes or corrects(parse, standing[-1], entity) else [*standing, entity]
    end, start = standing[0].end, standing[:2][-1].start
    if (
        len(standing) == 1
        or parse.utterance.has("or", range(end, start))
        or parse.utterance.linked(end, start, "range_links")
    ):
        return standing

    def strength(entity: Entity) -> tuple[bool, bool, bool, float]:
        option = entity.option
        is_new = option.value != parse.known.get(entity.slot or "")
        return not option.needs, entity.cued, is_new, option.confidence

    best = max(map(strength, standing))
    return [entity for entity in standing if strength(entity) == best]


def _leaves_it_open(parse: ParseState, name: str, entities: Sequence[Entity]) -> bool:
    """Naming half of a list or more as alternatives is as good as not minding."""
    slot = parse.slots[name]
    if not (slot.allow_any and isinstance(slot.type, ListType)):
        return False
    either = parse.utterance.has("or", range(entities[0].end, entities[-1].start))
    return either and 2 * len(entities) >= len(slot.type.choices)

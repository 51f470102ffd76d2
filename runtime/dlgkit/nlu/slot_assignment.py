"""Gives each mention one owner: a cue first, then the slot just asked, then the only slot that fits.

A mention left with no owner and several options is for the user to settle.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence

from dlgkit.nlu.cue_strength import BY_NAME, DECISIVE, TOUCHING, cue_scores, spend_cues
from dlgkit.nlu.cues import best_named
from dlgkit.nlu.negation import holds
from dlgkit.nlu.parse_state import LOW, MEDIUM, Entity, Needs, ParseState
from dlgkit_dsl.model.types import DateType, ManyType, NumberType


def invited(parse: ParseState, entities: Sequence[Entity]) -> list[Entity]:
    """Drops the readings that only count where they are expected, and are not."""
    for entity in entities:
        if any(option.needs for option in entity.options.values()):
            scores = cue_scores(parse, entity, set())
            # A word such as "us" is too common for a cue at a distance to make it a value.
            everyday = all(parse.utterance.small[entity.start : entity.end])
            enough = TOUCHING if everyday and entity.start not in parse.utterance.figures else DECISIVE
            entity.options = {
                slot: option
                for slot, option in entity.options.items()
                if not option.needs
                or scores.get(slot, 0) >= enough
                or (option.needs is Needs.INVITATION and _is_open(parse, slot))
            }
    return [entity for entity in entities if entity.options]


def _is_open(parse: ParseState, slot: str) -> bool:
    repairing = parse.context.changing or parse.first_correction < len(parse.utterance)
    return parse.expects(slot) or _is_unsettled(parse, slot) or (repairing and slot in parse.known)


def _is_unsettled(parse: ParseState, slot: str) -> bool:
    settling = parse.context.settling
    return settling is not None and any(slot == name for name, _ in settling.options)


def assign_owners(parse: ParseState, entities: Sequence[Entity]) -> None:
    spent: set[int] = set()
    scores: dict[Entity, dict[str, float]] = {}
    _pair_in_order(parse, entities)
    for entity in entities:
        scores[entity] = cue_scores(parse, entity, spent)
        spend_cues(parse, entity, scores[entity], spent)
        _follow_cues(parse, entity, scores[entity])
    owners = _Owners(parse, entities)
    for entity in sorted(entities, key=lambda entity: not entity.negated):
        if entity.slot is None:
            owners.place(entity, scores[entity])


def _pair_in_order(parse: ParseState, entities: Sequence[Entity]) -> None:
    """ "The children and adults are 1 and 2, respectively"."""
    for first, second in itertools.pairwise(entities):
        if parse.utterance.has("respectively", parse.utterance.sentences[second.start][-1:]):
            both = first.options.keys() & second.options.keys()
            hits = [hit for hit in parse.hits if hit.end <= first.start and hit.cue.slot in both]
            named = dict.fromkeys(run[0] for run in best_named(hits) if len(run) == 1)
            for entity, slot in zip((first, second), named, strict=True) if len(named) == 2 else ():
                entity.options = {slot: entity.options[slot]}


def _follow_cues(parse: ParseState, entity: Entity, scores: dict[str, float]) -> None:
    best = max(scores.values(), default=0)
    # The "from" of "change it from Derby to Ely" does not make Derby the origin.
    old_value = (
        entity.negated and best < BY_NAME and any(holds(parse, slot, entity) for slot in entity.options)
    )
    if best < DECISIVE or old_value:
        return
    cued = [slot for slot, score in scores.items() if score == best]
    asked = [slot for slot in entity.options if slot in parse.context.asking and slot not in cued]
    # "For 8", asked for a time once the party is known, is no new party.
    if asked and best < BY_NAME and all(_counts_again(parse, slot, asked[0]) for slot in cued):
        return
    entity.options = {slot: entity.options[slot] for slot in cued}
    entity.cued = True
    if len(cued) == 1:
        entity.slot = cued[0]


def _counts_again(parse: ParseState, cued: str, asked: str) -> bool:
    kinds = type(parse.slots[cued].type), type(parse.slots[asked].type)
    return cued in parse.known and kinds[0] is not kinds[1] and parse.first_correction == len(parse.utterance)


class _Owners:
    """Places the mentions that no cue has claimed."""

    def __init__(self, parse: ParseState, entities: Sequence[Entity]) -> None:
        self._parse = parse
        self._previous = dict(zip(entities[1:], entities, strict=False))
        self._filled = {each.slot: each for each in entities if each.slot and not each.negated}
        self._emptied = {each.slot for each in entities if each.slot and each.negated}
        self._waiting = Counter(
            frozenset(each.options) for each in entities if not (each.slot or each.negated)
        )

    def place(self, entity: Entity, scores: dict[str, float]) -> None:
        alike = frozenset(entity.options)
        slots = self._narrow(entity, scores)
        if len(slots) > 1 and not entity.negated and self._in_turn(slots, self._waiting[alike]):
            slots = slots[:1]
            _cap(entity, slots[0], MEDIUM if self._waiting[alike] > 1 else LOW)
        self._waiting[alike] -= not entity.negated
        entity.options = {slot: entity.options[slot] for slot in slots}
        if len(slots) != 1:
            return
        entity.slot = slot = slots[0]
        if entity.negated:
            self._emptied.add(slot)
            return
        self._filled.setdefault(slot, entity)
        if isinstance(self._parse.slots[slot].type, NumberType) and not self._parse.expects(slot):
            _cap(entity, slot, MEDIUM)

    def _narrow(self, entity: Entity, scores: dict[str, float]) -> list[str]:
        """Each test in turn keeps the slots that pass it, unless none does."""
        parse, options = self._parse, entity.options
        best = max(scores.values(), default=0)
        tests: list[Callable[[str], object]] = [
            lambda slot: entity.negated and holds(parse, slot, entity),
            lambda slot: self._continues(entity, slot),
            lambda slot: slot in self._emptied and slot not in self._filled,
            lambda slot: self._is_free(slot, entity),
            lambda slot: slot in parse.context.asking or _is_unsettled(parse, slot),
            lambda slot: options[slot].value is not None,
            lambda slot: not options[slot].needs,
            lambda slot: scores.get(slot) == best,
            lambda slot: self._is_counted(entity, slot),
            lambda slot: slot in parse.context.reading,
            lambda slot: parse.slots[slot].type != DateType(past=True),
            lambda slot: not parse.context.reading and holds(parse, slot, entity),
            lambda slot: slot in parse.known and parse.first_correction < entity.start,
        ]
        slots = [slot for slot in parse.slots if slot in options] if len(options) > 1 else list(options)
        for test in tests:
            if len(slots) == 1:
                break
            slots = [slot for slot in slots if test(slot)] or slots
        return slots

    def _is_free(self, slot: str, entity: Entity) -> bool:
        return (
            slot not in self._filled or entity.negated or isinstance(self._parse.slots[slot].type, ManyType)
        )

    def _is_counted(self, entity: Entity, slot: str) -> bool:
        """A number before a noun is a count of things."""
        kind = self._parse.slots[slot].type
        return (
            isinstance(kind, NumberType) and kind.whole and not self._parse.utterance.ends_phrase(entity.end)
        )

    def _continues(self, entity: Entity, slot: str) -> bool:
        """The second value of "from Leeds or Derby", or of "from Leeds, I mean Derby"."""
        previous, value = self._previous.get(entity), entity.options[slot].value
        if previous is None or previous.slot != slot:
            return False
        again = isinstance(value, str) and value == previous.option.value
        utterance = self._parse.utterance
        between = (
            previous.cued
            and utterance.linked(previous.end, entity.start, "and")
            and utterance.follows("range_starts", previous.start)
        )
        alternative = between or utterance.has("or", range(previous.end, entity.start))
        return again or alternative or corrects(self._parse, previous, entity)

    def _in_turn(self, slots: Sequence[str], waiting: int) -> bool:
        """Whether to take slots in the order declared: a value for each, or all asked for and of one type."""
        parse = self._parse
        one_type = len({type(parse.slots[slot].type) for slot in slots}) == 1
        # Dates come in order, so the first is the one that people give first.
        first_date = isinstance(parse.slots[slots[0]].type, DateType) and parse.known.keys().isdisjoint(slots)
        all_asked = all(slot in parse.context.asking for slot in slots)
        return one_type and (waiting == len(slots) or all_asked or first_date)


def corrects(parse: ParseState, earlier: Entity, later: Entity) -> bool:
    """Whether the user took the earlier value back in mid-line."""
    around = range(earlier.end, min(later.end + 1, len(parse.utterance)))
    return any(parse.does(position, "corrections", "no", "changes") for position in around)


def _cap(entity: Entity, slot: str, confidence: float) -> None:
    option = entity.options[slot]
    entity.options[slot] = option._replace(confidence=min(option.confidence, confidence))

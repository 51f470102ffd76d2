"""From all that the extractors propose to the entities that stand, no two of which share a word.

Extractors are generous, and each knows only its own type. A proposal is dropped here if a set phrase has its
words, or if it counts only where it is expected and is not. Of those left, the longest wins each word.
"""

import itertools
from collections.abc import Sequence

from attrs import evolve

from dlgkit.nlu.free_text import find_texts
from dlgkit.nlu.parse_state import Entity, Needs, ParseState
from dlgkit.nlu.slot_assignment import invited
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.types import TextType

_IDIOM_REACH = 3


def select_entities(parse: ParseState, proposed: Sequence[Entity]) -> list[Entity]:
    worded_slots = parse.slots.listed | parse.slots.switches  # The spec's own words may have other uses.
    worded = {entity for entity in proposed if not worded_slots.isdisjoint(entity.options)}
    in_values = {at for entity in worded for at in range(entity.start, entity.end)}
    standing = []
    for entity in proposed:
        is_hushed = entity.start in parse.hushed and entity.start in parse.utterance.numbers
        if is_hushed or _in_set_phrase(parse, entity):
            continue
        doubtful = entity in worded and _in_passing(parse, entity, in_values)
        if kept := invited(parse, _needing_invitation(entity) if doubtful else entity):
            standing.append(kept)
    entities = _without_overlaps(parse.utterance, standing)

    texts = find_texts(parse, entities) if parse.slots_of(TextType) else []
    if not texts:
        return entities
    in_texts = {at for text in texts for at in text.span}
    outside = [entity for entity in entities if in_texts.isdisjoint(entity.span)]
    return sorted([*outside, *texts], key=lambda entity: entity.start)


def _in_set_phrase(parse: ParseState, entity: Entity) -> bool:
    """A longer set phrase takes a value's words ("one moment"), unless the value answers the question."""
    context, act = parse.context, parse.utterance.act_at.get(entity.start)
    if act is None or act.end < entity.end:
        return False
    longer = act.end - act.start > len(entity.span)
    if not entity.options.keys().isdisjoint(context.asking):
        return longer and act.among("neutral", "wait", "greeting")

    # A "yes" answers the bot's question, though some list has a "yes" too.
    wants_answer = context.yes_no or bool(context.reading)
    answers = wants_answer and act.among("yes", "no") and parse.first_correction > entity.start
    return longer or answers


def _in_passing(parse: ParseState, entity: Entity, in_values: set[int]) -> bool:
    """Whether a lone word is an ordinal, or is in an idiom ("a little late") or a name ("Casa Verde")."""
    utterance, start = parse.utterance, entity.start
    if entity.end > start + 1:
        return False
    in_idiom = "idioms" in utterance.roles and any(
        utterance.past("idioms", at) > start for at in (start, *utterance.before(start, _IDIOM_REACH))
    )
    if in_idiom or utterance.starts("ordinals", start):
        return True
    if not (utterance.capitalised(start) and utterance.joined(start)) or utterance.text.istitle():
        return False

    def in_name(position: int) -> bool:
        if not (utterance.joined(position) and utterance.capitalised(position)) or position in in_values:
            return False
        return bool(parse.unexplained([position])) and not utterance.marks[position]

    ends_name = in_name(start - 1) and not utterance.lexicon.is_known(utterance.typed[start - 1])
    # One more capital after it shows little: "Leeds Station", "a Large Pizza".
    return ends_name or (in_name(start + 1) and in_name(start + 2))


def _needing_invitation(entity: Entity) -> Entity:
    options = {
        slot: option._replace(needs=max(option.needs, Needs.INVITATION))
        for slot, option in entity.options.items()
    }
    return evolve(entity, options=options)


def _without_overlaps(utterance: Utterance, entities: Sequence[Entity]) -> list[Entity]:
    """Each word goes to the longest entity that wants it. Those of the same words become one. In order."""
    if all(first.end <= second.start for first, second in itertools.pairwise(entities)):
        return list(entities)
    by_span: dict[range, Entity] = {}
    for entity in entities:
        first = by_span.setdefault(entity.span, entity)
        if first is not entity and not first.sole:
            by_span[entity.span] = evolve(first, options={**entity.options, **first.options})

    def rank(entity: Entity) -> tuple[int, float, int]:
        surest = max(option.confidence for option in entity.options.values())
        return len(entity.span), surest, len(utterance.source(entity.start, entity.end))

    taken: set[int] = set()
    kept = []
    for entity in sorted(by_span.values(), key=rank, reverse=True):
        if taken.isdisjoint(entity.span):
            taken.update(entity.span)
            kept.append(entity)
    return sorted(kept, key=lambda entity: entity.start)

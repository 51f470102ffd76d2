"""A sentence may tell of a value without asking for it: "I already paid 30", "the large one is sold out".

No word list has every such sentence, so these rules go by what is left unexplained. They drop no
value. They lower its confidence, or have the user asked before it replaces one that the bot holds.
"""

from collections.abc import Sequence

from attrs import evolve

from dlgkit.nlu.lexicon import MarkList
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, ParseState

_ORDINARY: tuple[MarkList, ...] = ("yes_fillers", "requests", "wishes", "availability", "approximations")
"""Words that only ask for a value."""


def mark_remarks(parse: ParseState, entities: Sequence[Entity]) -> list[Entity]:
    """Doubts each value that nobody asked for: the Friday of "07400 123456, I'm at work till Friday"."""
    answer_end = _answer_end(parse, entities)
    is_repair = parse.has_any_act("corrections", "changes") or parse.context.changing
    if is_repair or (answer_end is None and not parse.known):
        return list(entities)
    marked = []
    for entity in entities:
        if entity.negated:
            return list(entities)
        follows_answer = answer_end is not None and entity.start >= answer_end
        marked.append(_as_remark(parse, entity, answer_end if follows_answer else None))
    return marked


def _answer_end(parse: ParseState, entities: Sequence[Entity]) -> int | None:
    """Where the line has answered the bot, by a value or by its opening yes or no."""
    context = parse.context
    for entity in entities:
        if entity.slot in context.asking:
            return entity.end
    asks_yes_or_no = any(parse.slots[slot].type.yes_no for slot in context.asking)
    if asks_yes_or_no:
        return next((act.end for act in parse.acts("yes", "no")), None)
    agrees = context.reading and parse.does(0, "yes", "approvals")
    objects = parse.acts("no", "objections", "reservations", "negations")
    return parse.utterance.acts[0].end if agrees and not objects else None


def _as_remark(parse: ParseState, entity: Entity, answer_end: int | None) -> Entity:
    """`answer_end` is None unless the entity follows an answer."""
    utterance, slot = parse.utterance, entity.slot
    clause = utterance.clauses[entity.start]
    start = max(clause.start, answer_end or 0)
    says_more = bool(parse.unexplained(range(start, clause.stop)))
    tells = says_more or utterance.has("copulas", clause)
    if slot is None or not (tells or slot in parse.known):
        return entity
    kind = parse.slots[slot].type
    if kind.many or not (kind.ordered or kind.choices) or parse.is_asked(slot) or parse.holds(slot, entity):
        return entity

    is_requested = _is_a_request(parse, range(start, entity.start))
    # "I'm 34", asked for a date
    is_out_of_turn = bool(parse.context.asking) and parse.is_stray_number(entity)
    if slot in parse.known and (says_more or is_out_of_turn) and not is_requested:
        # At a read-back, a new value is likely meant, and will be read back in its turn.
        is_expected = answer_end is None and (slot in parse.context.reading or parse.does(0, "no"))
        is_meant = is_expected or _is_named(parse, slot, clause)
        return entity.at_most(MEDIUM) if is_meant else evolve(entity, in_remark=True)
    is_plain = answer_end is None or entity.cued or (is_requested and slot not in parse.known)
    return entity if is_plain else entity.at_most(MEDIUM)


def _is_named(parse: ParseState, slot: str, clause: range) -> bool:
    """By a cue that says more than "at" or "for" does, which any sentence may have."""
    hits = (hit for hit in parse.hits if hit.cue.slot == slot and hit.start in clause)
    return any(not hit.light and hit.cue.kind != "hint" for hit in hits)


def _is_a_request(parse: ParseState, lead_in: range) -> bool:
    """ "I want" and "can you" open one. "I'm" and "I'll" open statements as often."""
    utterance = parse.utterance
    asks = any(utterance.starts("requests", at) and not utterance.starts("subjects", at) for at in lead_in)
    return asks or utterance.has("wishes", lead_in)


def most_confidence(parse: ParseState, entity: Entity) -> float:
    if any(parse.slots[slot].secret for slot in entity.options):
        return HIGH  # `secret_line` is stricter.
    is_asked = any(map(parse.is_asked, entity.options))
    if is_asked and _is_spoken_against(parse, entity):
        return LOW
    replaces = any(slot in parse.known and not parse.holds(slot, entity) for slot in entity.options)
    kinds = parse.types_of(entity)
    if any(kind.choices for kind in kinds):
        in_doubt = (is_asked or replaces) and _is_an_object(parse, entity)
    elif entity.cued or not any(kind.ordered for kind in kinds):
        in_doubt = False
    elif is_asked or replaces:
        utterance = parse.utterance
        is_had = utterance.follows("existence", entity.start) and not any(kind.counts for kind in kinds)
        is_unclear = _has_unknown_words(parse, utterance.sentences[entity.start])
        in_doubt = is_had or is_unclear or _has_second_thoughts(parse, entity)
    else:
        in_doubt = _measures_something_else(parse, entity)
    return MEDIUM if in_doubt else HIGH


def _is_spoken_against(parse: ParseState, entity: Entity) -> bool:
    """As in "Monday is a holiday" and "there's nothing in savings", but not "Monday is fine"."""
    utterance = parse.utterance
    before, after = utterance.beside(entity.start, entity.end)
    if parse.has_act(before, "nothing") and not parse.has_entity(before):
        return True
    verb = next((at for at in after[:2] if utterance.starts("copulas", at)), None)
    if verb is None or parse.has_entity(range(entity.end, verb)):
        return False
    said = range(verb, after.stop)
    is_approved = parse.has_act(said, "yes", "approvals") or not parse.in_cues.isdisjoint(said)
    return bool(parse.unexplained(said) and not is_approved) or parse.has_act(said, "objections")


def _is_an_object(parse: ParseState, entity: Entity) -> bool:
    """A thing with its article, among unknown words: "the joint savings", "I closed my savings"."""
    utterance, start = parse.utterance, entity.start
    if utterance.joined(start) and parse.unexplained([start - 1]):
        start -= 1
    has_article = utterance.follows("articles", start) or utterance.follows("possessives", start)
    return has_article and _has_unknown_words(parse, utterance.clauses[start])


def _has_unknown_words(parse: ParseState, span: range) -> bool:
    utterance = parse.utterance
    unknown = set(parse.unexplained(span))
    for role in utterance.roles.intersection(_ORDINARY) if unknown else ():
        for start in span:
            unknown.difference_update(range(start, utterance.past(role, start)))
    return bool(unknown)


def _has_second_thoughts(parse: ParseState, entity: Entity) -> bool:
    """As in "80 with 10 off" and "Friday, or rather the one after"."""
    utterance = parse.utterance
    rest = range(entity.end, utterance.sentences[entity.start].stop)
    if parse.has_entity(rest):
        return parse.has_act(utterance.beside(entity.start, entity.end)[1], "refusals")
    mended = (act for act in parse.acts("corrections") if act.start in rest and utterance.joined(act.end))
    return parse.has_act(rest, "objections") or any(act.end not in utterance.act_at for act in mended)


def _measures_something_else(parse: ParseState, entity: Entity) -> bool:
    """As in "the limit is £3000", where no slot is called a limit."""
    verb = parse.utterance.marks_ending[entity.start].get("copulas")
    return verb is not None and parse.utterance.joined(verb) and bool(parse.unexplained([verb - 1]))

"""Whether the user means a value, turns it down, or only mentions it.

These are rules and not scores, since a value that was turned down must never be taken.

- An *aside* is dropped: a value inside a question about how things are, a second choice, or one that used
  to be true.
- A value is *negated* by a negation before it ("not Monday"), by one before a list that it is in ("not Monday
  or Tuesday"), by a refusal after it ("Monday doesn't work"), or as the old side of a swap.
- How far a negation reaches is `Utterance.negation_before`'s to say. What it does to a value is said here.
"""

from collections.abc import Collection, Sequence

from attrs import evolve

from dlgkit.nlu.lexicon import ActList, MarkList
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.utterance import NEGATING, Act
from dlgkit_dsl.model.types import ListType, NumberType, PatternType

_REMOVING: tuple[ActList, ...] = (*NEGATING, "cancel")
_INQUIRING: frozenset[MarkList] = frozenset(("inquiries", "inner_inquiries", "value_inquiries"))
_SIGNS_OF_ASIDES: frozenset[MarkList] = _INQUIRING | {"relative_days", "bygones"}
_SWAP_REACH = 7
_WISH_REACH = 14
_REFUSAL_REACH = 4
_LONGEST_LINK = 3


def negation_before(parse: ParseState, start: int) -> Act | None:
    """The negation that governs these words. "Cancel" is one before an item or a switch."""
    entity = parse.entity_at.get(start)
    roles = _REMOVING if entity and _is_removable(parse, entity) else NEGATING
    return parse.utterance.negation_before(start, parse.taken, parse.in_cues, roles)


def _is_removable(parse: ParseState, entity: Entity) -> bool:
    """An item or a switch, which one can have or do without."""
    return any(kind.many or kind.yes_no for kind in parse.types_of(entity))


def _is_switch(parse: ParseState, entity: Entity) -> bool:
    return not parse.slots.switches.isdisjoint(entity.options)


def _is(parse: ParseState, entity: Entity, slot_type: type) -> bool:
    return any(isinstance(kind, slot_type) for kind in parse.types_of(entity))


# Asides


def without_asides(
    parse: ParseState, entities: Sequence[Entity], asked_about: Collection[str]
) -> list[Entity]:
    """Leaves out what a question only mentions, and second choices ("if not, then ...").

    A question that starts a task does give values to that task's slots, which are `asked_about`.
    """
    has_signs = parse.has_any_act("fallbacks") or parse.utterance.roles & _SIGNS_OF_ASIDES
    if not (has_signs or parse.slots.switches):
        return list(entities)
    fallback = min((act.start for act in parse.acts("fallbacks")), default=len(parse.utterance))
    first_choices = {slot for entity in entities if entity.start < fallback for slot in entity.options}
    kept = []
    for entity in entities:
        if entity.start > fallback and first_choices.issuperset(entity.options):
            continue
        if _is_inquired_about(parse, entity) and entity.options.keys().isdisjoint(asked_about):
            continue
        if _only_mentions_switch(parse, entity) or _in_courtesy(parse, entity) or _is_bygone(parse, entity):
            continue
        kept.append(entity)
    return kept


def _is_inquired_about(parse: ParseState, entity: Entity) -> bool:
    """Ely is, in "does it stop at Ely?" and "is Ely cheaper?". But "is Friday free?" proposes Friday."""
    utterance = parse.utterance
    if utterance.roles.isdisjoint(_INQUIRING):
        return False
    if utterance.follows("possessives", entity.start) or _is(parse, entity, PatternType):
        return False  # a question about "my savings" or "AB1234" says which
    if entity.start in utterance.inquiries:
        return True

    clause = utterance.clauses[entity.start]
    opener = utterance.marks_ending[entity.start].get("value_inquiries")
    if opener is None or not utterance.opens_clause(opener) or utterance.has("availability", clause):
        return False
    return bool(parse.unexplained(range(entity.end, clause.stop)))


def _only_mentions_switch(parse: ParseState, entity: Entity) -> bool:
    """As "is there parking?" and "I have my own parking" do, unlike "is there one with parking?"."""
    utterance = parse.utterance
    if not _is_switch(parse, entity):
        return False
    if utterance.has("own_means", utterance.clauses[entity.start]):
        return not utterance.has("wishes", utterance.before(entity.start, _REFUSAL_REACH))
    if utterance.is_question(entity.start):
        return not utterance.has("wishes", utterance.before(entity.start, _WISH_REACH))
    return utterance.follows("indirect_questions", entity.start)


def _in_courtesy(parse: ParseState, entity: Entity) -> bool:
    """Nothing is booked for today by "thanks for your help today"."""
    day = parse.utterance.marks[entity.start].get("relative_days")
    is_today = day is not None and day.number == 0
    if not is_today or any(map(parse.expects, entity.options)):
        return False
    before, _ = parse.utterance.beside(entity.start, entity.end)
    return parse.has_act(before, "thanks", "goodbye")


def _is_bygone(parse: ParseState, entity: Entity) -> bool:
    """As in "my old number was ...". With two slots that it could be for, one may be for the old value."""
    utterance = parse.utterance
    if "bygones" not in utterance.roles or entity.slot is None:
        return False
    before, _ = utterance.beside(entity.start, entity.end)
    lead = next((at for at in reversed(before) if utterance.starts("bygones", at)), None)
    if lead is None or parse.has_entity(range(lead, entity.start)):
        return False
    between = range(utterance.past("bygones", lead), entity.start)
    is_slots_own = any(hit.cue.kind != "hint" and hit.start <= lead + 1 < hit.end for hit in parse.hits)
    return len(parse.unexplained(between)) <= 1 and not (is_slots_own or utterance.has("and", between))


# Negated values


def mark_negations(parse: ParseState, entities: Sequence[Entity]) -> list[Entity]:
    if not parse.has_any_act(*_REMOVING, "refusals", "no", "changes"):
        return list(entities)
    marked: list[Entity] = []
    for entity in entities:
        previous = marked[-1] if marked else None
        marked.append(evolve(entity, negated=True) if _is_negated(parse, entity, previous) else entity)
    return marked


def _is_negated(parse: ParseState, entity: Entity, previous: Entity | None) -> bool:
    if _refused_after(parse, entity) and not _reports_a_fault(parse, entity):
        return True
    if _swapped_out(parse, entity):
        return True
    if negation := negation_before(parse, entity.start):
        return _turns_down(parse, negation, entity)
    return previous is not None and previous.negated and _listed_with(parse, previous, entity)


def _turns_down(parse: ParseState, negation: Act, entity: Entity) -> bool:
    utterance = parse.utterance
    between = range(negation.end, entity.start)
    cues = (hit for hit in parse.hits_from.get(negation.start, ()) if hit.cue.slot in entity.options)
    if any(hit.cue.kind == "before" and hit.end > negation.end for hit in cues):  # "drop off"
        return False
    if utterance.starts("inabilities", negation.start) and parse.unexplained(between):
        return not _reports_a_fault(parse, entity)  # "I can't open my account"
    if _is_removable(parse, entity):
        return True
    if negation.among("any_of"):  # "I don't have any plans on Friday"
        return False
    is_bare_no = negation.among("no") and negation.end == negation.start + 1
    if not is_bare_no or not all(utterance.small[at] for at in between):
        return True

    # A bare "no" may be an answer with its comma left out: "no Friday" corrects Monday, and rejects Friday.
    if _is(parse, entity, NumberType) and not between:
        return False
    if filled := [slot for slot in entity.options if slot in parse.known]:
        return any(parse.holds(slot, entity) for slot in filled)
    if parse.context.yes_no:
        return False
    return _is(parse, entity, ListType) or bool(between)


def _reports_a_fault(parse: ParseState, entity: Entity) -> bool:
    """The printer is the subject of "my printer doesn't work", where Monday would be turned down."""
    is_theirs = parse.utterance.follows("possessives", entity.start) and _is(parse, entity, ListType)
    return is_theirs and not any(parse.holds(slot, entity) for slot in entity.options)


def _listed_with(parse: ParseState, previous: Entity, entity: Entity) -> bool:
    """The second value of "not Monday or Tuesday", and of "drop the cot and the towels"."""
    utterance, between = parse.utterance, range(previous.end, entity.start)
    if len(between) > _LONGEST_LINK or not utterance.joined(previous.end) or parse.unexplained(between):
        return False
    if utterance.has("or", between):
        return True
    if not utterance.linked(previous.end, entity.start, "and"):
        return False
    if previous.options.keys() != entity.options.keys():
        return False
    # "No onions and cheese" could go either way; a verb of removal covers both.
    negation = negation_before(parse, previous.start)
    return negation is None or not negation.among("no")


def _refused_after(parse: ParseState, entity: Entity) -> bool:
    """As in "Monday doesn't work" and "parking: no"."""
    utterance = parse.utterance
    stop = min(entity.end + _REFUSAL_REACH, utterance.sentences[entity.start].stop)
    for position in range(entity.end, stop):
        joined = utterance.joined(position)
        act = parse.act_at(position)
        if utterance.starts("and", position) and position + 1 not in parse.taken:  # "14 and off her food"
            break
        if act and (joined or position == entity.end):
            closes = not utterance.joined(act.end)
            if closes and act.among("no") and _is_switch(parse, entity):
                return True
            leads_on = not closes and act.among("no", "negations")  # it may negate what follows
            return joined and act.among("refusals") and not leads_on
        if not joined or position in parse.taken or parse.unexplained([position]):
            break
    return False


def _swapped_out(parse: ParseState, entity: Entity) -> bool:
    """The old value in "change Monday to Friday", or "swap the cot for towels"."""
    utterance = parse.utterance
    link = utterance.marks[entity.end].get("swap_links")
    if link is None or not parse.has_act(utterance.before(entity.start, _SWAP_REACH), "changes"):
        return False
    new = parse.entity_at.get(link.end) or parse.entity_at.get(link.end + 1)
    if new is None:
        return False
    shared = entity.options.keys() & new.options.keys()
    if any(parse.holds(slot, new) for slot in shared):
        return False
    return any(parse.holds(slot, entity) for slot in shared)

"""Whether the user means a value, turns it down, or only mentions it in a question."""

from collections.abc import Sequence

from dlgkit.nlu.parse_state import Entity, Needs, ParseState
from dlgkit.nlu.utterance import NEGATING, Act
from dlgkit_dsl.model.types import ListType, ManyType, NumberType, PatternType, YesNoType

_REACH = 7


def doubt_words_in_passing(parse: ParseState, entities: Sequence[Entity]) -> None:
    """A word in an idiom ("a little late") or a name ("Casa Verde") is a value only where one is expected."""
    utterance, values = parse.utterance, {at for each in entities for at in range(each.start, each.end)}

    def in_name(position: int) -> bool:
        if not (utterance.joined(position) and utterance.capitalised(position)) or position in values:
            return False
        return bool(parse.unexplained([position])) and not utterance.marks[position]

    for entity in (each for each in entities if each.end - each.start == 1):
        start = entity.start
        idiom = any(
            utterance.marks[at].get("idioms", (0,))[0] > start for at in (start, *utterance.before(start, 3))
        )
        ends_name = in_name(start - 1) and not utterance.lexicon.is_known(utterance.typed[start - 1])
        # One more capital shows little: "Leeds Station", "a Large Pizza".
        named = (ends_name or (in_name(start + 1) and in_name(start + 2))) and utterance.joined(start)
        if (
            idiom
            or utterance.starts("ordinals", start)
            or (named and utterance.capitalised(start) and not utterance.text.istitle())
        ):
            for slot, option in entity.options.items():
                entity.options[slot] = option._replace(needs=max(option.needs, Needs.INVITATION))


def without_asides(parse: ParseState, entities: Sequence[Entity], asked_about: set[str]) -> list[Entity]:
    """Leaves out what a question only mentions, and second choices ("if not, then ...").

    A question that starts a task does give values to that task's slots, which are `asked_about`.
    """
    utterance = parse.utterance
    fallback = min((act.start for act in parse.acts("fallbacks")), default=len(utterance))
    first_choices = {slot for entity in entities if entity.start < fallback for slot in entity.options}

    def is_aside(entity: Entity) -> bool:
        meant = utterance.follows("possessives", entity.start) or not asked_about.isdisjoint(entity.options)
        meant = meant or _is(parse, entity, PatternType)
        second_choice = entity.start > fallback and first_choices.issuperset(entity.options)
        return second_choice or (
            not meant and (entity.start in utterance.inquiries or _is_topic(parse, entity))
        )

    return [
        entity
        for entity in entities
        if not (is_aside(entity) or _asks_about_switch(parse, entity) or _in_courtesy(parse, entity))
    ]


def _is_topic(parse: ParseState, entity: Entity) -> bool:
    """ "Is Ely cheaper?" asks about Ely, where "is Friday free?" proposes Friday."""
    utterance, clause = parse.utterance, parse.utterance.clauses[entity.start]
    opener = utterance.marks_ending[entity.start].get("value_inquiries")
    if opener is None or not utterance.opens_clause(opener) or utterance.has("availability", clause):
        return False
    return bool(parse.unexplained(range(entity.end, clause.stop)))


def _asks_about_switch(parse: ParseState, entity: Entity) -> bool:
    """ "Is there parking?" asks; "is there one with parking?" wishes."""
    utterance = parse.utterance
    if not _is(parse, entity, YesNoType):
        return False
    if not utterance.is_question(entity.start):
        return utterance.follows("indirect_questions", entity.start)
    return not any(
        utterance.starts("wishes", position) for position in utterance.before(entity.start, 2 * _REACH)
    )


def _in_courtesy(parse: ParseState, entity: Entity) -> bool:
    """ "Thanks for your help today" books nothing for today."""
    day = parse.utterance.marks[entity.start].get("relative_days")
    if day is None or day.number or any(map(parse.expects, entity.options)):
        return False
    return any(
        parse.does(at, "thanks", "goodbye") for at in parse.utterance.beside(entity.start, entity.end)[0]
    )


def _is(parse: ParseState, entity: Entity, *types: type) -> bool:
    return any(isinstance(parse.slots[slot].type, types) for slot in entity.options)


def mark_negations(parse: ParseState, entities: Sequence[Entity]) -> None:
    previous = None
    for entity in entities:
        act = negation_before(parse, entity.start)
        if act is not None:
            entity.negated = _turns_down(parse, act, entity)
        elif previous and previous.negated and _listed_with(parse, previous, entity):
            entity.negated = True
        refused = _refused_after(parse, entity) and not _is_faulty(parse, entity)
        entity.negated = entity.negated or refused or _swapped_out(parse, entity)
        previous = entity


def _is_faulty(parse: ParseState, entity: Entity) -> bool:
    """ "My printer doesn't work" reports on the printer, where "Monday doesn't work" turns Monday down."""
    theirs = parse.utterance.follows("possessives", entity.start) and _is(parse, entity, ListType)
    return theirs and not any(holds(parse, slot, entity) for slot in entity.options)


def negation_before(parse: ParseState, start: int) -> Act | None:
    """The negation that governs these words. "Cancel" is one before an item or a switch."""
    entity = parse.mention_at.get(start)
    removable = entity is not None and _is(parse, entity, ManyType, YesNoType)
    roles = (*NEGATING, "cancel") if removable else NEGATING
    return parse.utterance.negation_before(start, parse.taken, parse.in_cues, roles)


def _turns_down(parse: ParseState, act: Act, entity: Entity) -> bool:
    """A bare "no" is told from a negation by its value: "no Friday" corrects Monday, and rejects Friday."""
    if parse.utterance.starts("inabilities", act.start) and parse.unexplained(range(act.end, entity.start)):
        return not _is_faulty(parse, entity)
    if "any_of" in act.roles:  # "I don't have any pets", but not "I don't have any plans on Friday"
        return _is(parse, entity, ManyType, YesNoType)
    if "no" not in act.roles or _is(parse, entity, ManyType, YesNoType):
        return True
    if not all(parse.utterance.small[act.end : entity.start]):
        return True
    if _is(parse, entity, NumberType) and act.end == entity.start:
        return False
    known = [
        (parse.known[slot], option.value) for slot, option in entity.options.items() if slot in parse.known
    ]
    if known:
        return any(old == new for old, new in known)
    return not parse.context.yes_no and (_is(parse, entity, ListType) or act.end < entity.start)


def _listed_with(parse: ParseState, previous: Entity, entity: Entity) -> bool:
    """ "Not Monday or Tuesday", "drop the cot and the towels"."""
    utterance, between = parse.utterance, range(previous.end, entity.start)
    if len(between) > 3 or not utterance.joined(previous.end) or parse.unexplained(between):
        return False
    if utterance.has("or", between):
        return True
    only_link = all(utterance.starts("and", at) or utterance.starts("articles", at) for at in between)
    # "No onions and cheese" could go either way; a verb of removal covers both.
    act = negation_before(parse, previous.start)
    covers = act is None or "no" not in act.roles
    return (
        only_link
        and covers
        and utterance.has("and", between)
        and previous.options.keys() == entity.options.keys()
    )


def _refused_after(parse: ParseState, entity: Entity) -> bool:
    """ "Monday doesn't work"; "parking: no"."""
    utterance = parse.utterance
    for position in range(entity.end, min(entity.end + 4, utterance.sentences[entity.start].stop)):
        act = parse.act_at(position)
        if act and (position == entity.end or utterance.joined(position)):
            closes = not utterance.joined(act.end)
            labelled = "no" in act.roles and closes and _is(parse, entity, YesNoType)
            bare = "no" in act.roles or "negations" in act.roles
            return labelled or (
                "refusals" in act.roles and utterance.joined(position) and (closes or not bare)
            )
        if position in parse.taken or not utterance.joined(position) or parse.unexplained([position]):
            break
    return False


def _swapped_out(parse: ParseState, entity: Entity) -> bool:
    """The old value in "change Monday to Friday", or "swap the cot for towels"."""
    utterance = parse.utterance
    link = utterance.marks[entity.end].get("swap_links")
    if not link or not any(
        parse.does(position, "changes") for position in utterance.before(entity.start, _REACH)
    ):
        return False
    new = parse.mention_at.get(link.end) or parse.mention_at.get(link.end + 1)
    shared = entity.options.keys() & new.options.keys() if new else set()
    if not new or any(holds(parse, slot, new) for slot in shared):
        return False
    return any(holds(parse, slot, entity) for slot in shared)


def holds(parse: ParseState, slot: str, entity: Entity) -> bool:
    """Whether the slot already has the value mentioned."""
    known, value = parse.known.get(slot), entity.options[slot].value
    return value is not None and (value in known if isinstance(known, list) else value == known)

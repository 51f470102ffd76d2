"""Answers that name no value: "I don't mind", "none", "all of them", and a bare yes or no to a slot."""

import itertools
from collections.abc import Iterable

from dlgkit.nlu.cues import best_named
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, ParseState
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.utterance import Act
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import ANY, ListType, ManyType, NumberType, YesNoType

_REACH = 7
_NOT_A_SHRUG = ("objections", "changes", "corrections", "goodbye", "cancel", "restart", "help")


def take_unnamed_values(parse: ParseState, found: Findings) -> None:
    _take_indifference(parse, found)
    _take_all_or_none(parse, found)
    _take_short_answer(parse, found)
    _take_reversal(parse, found)


def _take_indifference(parse: ParseState, found: Findings) -> None:
    for act in parse.acts("any", "any_of"):
        inquires = parse.utterance.follows("existence", act.start) and parse.utterance.is_question(act.start)
        if inquires or negation_before(parse, act.start):
            continue
        named = _named_after(parse, act) if "any_of" in act.roles else []
        if not named and "any" in act.roles:
            named = _named_around(parse, act)
        slots = named or (parse.context.asking if _answers_alone(parse, act, found) else ())
        for slot in slots:
            switch = named and isinstance(parse.slots[slot].type, YesNoType)
            if slot in parse.slots and parse.slots[slot].allow_any and (switch or slot not in found.values):
                found.fill(slot, ANY)


def _named(parse: ParseState, positions: Iterable[int]) -> list[str]:
    hits = [hit for position in positions for hit in parse.hits_from.get(position, ())]
    hits = [hit for hit in hits if not hit.light or hit.cue.kind != "before"]
    return [slot for slots in best_named(sorted(hits)) for slot in slots]


def _named_after(parse: ParseState, act: Act) -> list[str]:
    """ "Any area", "any kind of food or price"; but "any parking?" asks for parking."""

    def in_a_name(position: int) -> bool:
        naming = position in parse.hits_from or position + 1 in parse.hits_to
        return position not in parse.taken and (naming or _links(parse, position))

    after = itertools.takewhile(in_a_name, parse.utterance.beside(act.start, act.end)[1])
    return _named(parse, [*range(act.start, act.end), *after])


def _links(parse: ParseState, position: int) -> bool:
    return any(parse.utterance.starts(role, position) for role in ("kinds", "or", "and", "articles"))


def _named_around(parse: ParseState, act: Act) -> list[str]:
    """ "I don't care about the area", "the price doesn't matter"."""
    utterance, clause = parse.utterance, parse.utterance.clauses[act.start]
    if inside := _named(parse, range(act.start, act.end)):
        return inside
    if "any_of" in act.roles:
        return []
    for positions in (range(act.end, clause.stop), range(act.start - 1, clause.start - 1, -1)):
        reached = []
        for position in positions[:_REACH]:
            entity = parse.mention_at.get(position)
            if entity and not any(isinstance(parse.slots[slot].type, YesNoType) for slot in entity.options):
                break
            new_statement = (
                position < act.start and utterance.starts("and", position) and utterance.small[position + 1]
            )
            if new_statement or (utterance.starts("wishes", position) and not utterance.small[position]):
                break
            reached.append(position)
        if named := _named(parse, reached):
            return named
    return []


def _answers_alone(parse: ParseState, act: Act, found: Findings) -> bool:
    """ "Anything is fine" answers the question; "anything cheap" and "any others?" do not."""
    if "any_of" not in act.roles:
        return True
    before, after = parse.utterance.beside(act.start, act.end)
    rest = list(itertools.takewhile(lambda at: not parse.does(at, "reservations"), after))
    if (
        before
        and parse.utterance.starts("questions", before.start)
        and not parse.utterance.starts("requests", before.start)
    ):
        return False
    answered = not found.values.keys().isdisjoint(parse.context.asking)
    if answered or any(at in parse.taken or parse.does(at, "more") for at in rest):
        return False
    names_a_thing = act.end - act.start == 1 and parse.unexplained(rest[:1]) and not _links(parse, act.end)
    return not names_a_thing or len(before) + len(after) <= 4


def _take_all_or_none(parse: ParseState, found: Findings) -> None:
    """ "No extras" and "no kids" at any time; "none" and "everything" in answer to a question."""
    asked = parse.context.asking
    empty = {hit.cue.slot for hit in parse.hits if not hit.light and parse.does(hit.start - 1, "removals")}
    empty.update(asked if parse.acts("nothing") and not found else ())
    everything = any(not negation_before(parse, act.start) for act in parse.acts("everything"))
    # "Everything but the cot" is a wish for the rest, unless it answers a read-back.
    excepts = not parse.context.reading and any("negations" in act.roles for act in parse.acts("everything"))
    for slot in parse.slots_of(ManyType, NumberType):
        if (
            everything
            and (slot.name in asked or (excepts and slot.name in found.rejected))
            and isinstance(slot.type, ManyType)
            and slot.name not in found.values
        ):
            unwanted = found.rejected.get(slot.name, ())
            found.fill(
                slot.name, [choice.name for choice in slot.type.choices if choice.name not in unwanted]
            )
            found.replaced.append(slot.name)
        elif slot.name in empty and not found.touches(slot.name):
            _fill_with_none(found, slot, HIGH)
    for name in empty.intersection(asked if not parse.acts("nothing") else ()):  # "no price range"
        if parse.slots[name].allow_any and not found.touches(name):
            found.fill(name, ANY, MEDIUM)


def _take_short_answer(parse: ParseState, found: Findings) -> None:
    """ "I did" answers a slot's yes/no question, though never a read-back."""
    utterance = parse.utterance
    if not utterance or found or parse.context.reading or parse.acts("doubts", "reservations", "no"):
        return
    if utterance.marks_ending[utterance.clauses[0].stop].get(
        "short_answers"
    ) == 0 and not utterance.is_question(0):
        take_yes_or_no(parse, found, True)


def _fill_with_none(found: Findings, slot: Slot, confidence: float) -> None:
    if isinstance(slot.type, ManyType):
        found.fill(slot.name, [], confidence)
        found.replaced.append(slot.name)
    elif isinstance(slot.type, NumberType) and slot.type.low is not None and slot.type.low <= 0:
        found.fill(slot.name, 0, confidence)


def take_yes_or_no(parse: ParseState, found: Findings, answer: bool) -> bool:
    """Gives a yes or no to the slot that was asked for, and tells whether it did."""
    context, utterance = parse.context, parse.utterance
    asked = [parse.slots[name] for name in context.asking if name in parse.slots]
    asked = [slot for slot in asked if slot.name not in found.values]
    if switches := [slot for slot in asked if isinstance(slot.type, YesNoType)]:
        if found and context.reading.keys() & found.values.keys():
            return False
        found.fill(switches[0].name, answer, HIGH if len(asked) == 1 else LOW)
        return True
    if answer or found or context.reading or not asked or parse.unexplained(utterance.sentences[0]):
        return False
    shrugs = not (utterance.has("thanks", range(len(utterance))) or parse.acts(*_NOT_A_SHRUG))
    for slot in asked:  # "Any children?" "No."
        _fill_with_none(found, slot, MEDIUM)
        if shrugs and slot.allow_any and slot.name not in found.values:
            found.fill(slot.name, ANY, MEDIUM)
    return bool(found)


def _take_reversal(parse: ParseState, found: Findings) -> None:
    """ "The other way round", where just two slots hold values of one list."""
    if found or not parse.acts("reversals"):
        return
    held = [slot for slot in parse.slots_of(ListType) if slot.name in parse.known]
    pairs = [
        (one.name, other.name) for one, other in itertools.combinations(held, 2) if one.type == other.type
    ]
    if len(pairs) == 1:
        for slot, other in (pairs[0], reversed(pairs[0])):
            found.fill(slot, parse.known[other], MEDIUM)

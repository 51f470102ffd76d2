"""What an utterance says of a slot without naming a value.

It may leave the slot open ("I don't mind"), ask for all or none of its items, answer its question with a bare
yes or no, swap it with another, name it as the one to change, or settle what earlier words meant.
"""

import itertools
from collections.abc import Iterable, Sequence

from dlgkit.nlu.cues import CueHit, best_named
from dlgkit.nlu.lexicon import ActList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, ParseState
from dlgkit.nlu.picker import find_places
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.understanding import Ambiguity
from dlgkit.nlu.utterance import Act
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import ANY, AddressType, ListType, ManyType, MoneyType, NumberType, Value

Option = tuple[str, Value]

_REACH = 7
_SHORT = 4
"""So few words can only be an answer."""
_NOT_A_SHRUG: tuple[ActList, ...] = (
    "objections",
    "changes",
    "corrections",
    "goodbye",
    "cancel",
    "restart",
    "help",
)


def take_unnamed_values(parse: ParseState, found: Findings) -> None:
    acts = parse.utterance.act_roles
    if "any" in acts or "any_of" in acts:
        _take_indifference(parse, found)
    if "everything" in acts:
        _take_everything(parse, found)
    if "nothing" in acts or "removals" in acts:
        _take_none(parse, found)
    if parse.utterance.starts("short_answers", 0):
        _take_short_answer(parse, found)
    if "reversals" in acts:
        _take_reversal(parse, found)


# Not minding


def _take_indifference(parse: ParseState, found: Findings) -> None:
    utterance = parse.utterance
    for act in parse.acts("any", "any_of"):
        inquires = utterance.follows("existence", act.start) and utterance.is_question(act.start)
        if inquires or negation_before(parse, act.start):  # "is there any?", "not just any"
            continue

        named = _named_after(parse, act) if act.among("any_of") else _named_around(parse, act)
        for slot in named:
            # In "I don't mind about parking", the name of the switch was taken for a yes to it.
            is_free = slot not in found.values or parse.slots[slot].type.yes_no
            if is_free and parse.slots[slot].allow_any:
                found.fill(slot, ANY)

        if not named and _answers_alone(parse, act, found):
            for slot in parse.context.asking:
                if slot not in found.values and parse.slots[slot].allow_any:
                    found.fill(slot, ANY)


def _named(parse: ParseState, positions: Iterable[int]) -> list[str]:
    hits = (hit for position in positions for hit in parse.hits_from.get(position, ()))
    naming = [hit for hit in hits if not (hit.light and hit.cue.kind == "before")]
    return [slot for slots in best_named(sorted(naming)) for slot in slots]


def _named_after(parse: ParseState, act: Act) -> list[str]:
    """The slots of "any area" and "any kind of food or price"; but "any parking?" asks for parking."""

    def in_a_name(position: int) -> bool:
        naming = position in parse.hits_from or position + 1 in parse.hits_to
        return position not in parse.taken and (naming or _links(parse, position))

    _, after = parse.utterance.beside(act.start, act.end)
    return _named(parse, [*act.span, *itertools.takewhile(in_a_name, after)])


def _links(parse: ParseState, position: int) -> bool:
    return not parse.utterance.marks[position].keys().isdisjoint(("kinds", "or", "and", "articles"))


def _named_around(parse: ParseState, act: Act) -> list[str]:
    """The slots of "I don't care about the area" and "the price doesn't matter"."""
    utterance, clause = parse.utterance, parse.utterance.clauses[act.start]

    def in_scope(position: int) -> bool:
        entity = parse.entity_at.get(position)
        if entity and parse.slots.switches.isdisjoint(entity.options):
            return False
        if position < act.start and utterance.starts("and", position) and utterance.small[position + 1]:
            return False  # a new statement began here
        return utterance.small[position] or not utterance.starts("wishes", position)

    forwards = range(act.end, clause.stop)[:_REACH]
    backwards = range(act.start - 1, clause.start - 1, -1)[:_REACH]
    return (
        _named(parse, act.span)
        or _named(parse, itertools.takewhile(in_scope, forwards))
        or _named(parse, itertools.takewhile(in_scope, backwards))
    )


def _answers_alone(parse: ParseState, act: Act, found: Findings) -> bool:
    """The question is answered by "anything is fine", but not by "anything cheap" or "any others?"."""
    if not act.among("any_of"):
        return True
    before, after = parse.utterance.beside(act.start, act.end)
    if before and parse.utterance.asks_about(before.start):
        return False
    if not found.values.keys().isdisjoint(parse.context.asking):
        return False

    rest = list(itertools.takewhile(lambda at: not parse.does(at, "reservations"), after))
    if not parse.taken.isdisjoint(rest) or parse.has_act(rest, "more"):
        return False
    before_a_noun = act.end - act.start == 1 and parse.unexplained(rest[:1]) and not _links(parse, act.end)
    return not before_a_noun or len(before) + len(after) <= _SHORT


# All or none


def _take_everything(parse: ParseState, found: Findings) -> None:
    acts = [act for act in parse.acts("everything") if not negation_before(parse, act.start)]
    if not acts:
        return
    # "Everything but the cot" is a wish for the rest, unless it answers a read-back.
    excepts = not parse.context.reading and any(act.among("negations") for act in acts)
    for slot in parse.slots_of(ManyType):
        unwanted = found.rejected.get(slot.name, ())
        meant = slot.name in parse.context.asking or (excepts and unwanted)
        if meant and slot.name not in found.values:
            found.fill(slot.name, [each.name for each in slot.type.choices if each.name not in unwanted])
            found.replaced.append(slot.name)


def _take_none(parse: ParseState, found: Findings) -> None:
    """Takes "no extras" and "no kids" at any time, and "none" in answer to a question."""
    asked, says_none = parse.context.asking, bool(parse.acts("nothing"))
    empty = {hit.cue.slot for hit in parse.hits if not hit.light and parse.does(hit.start - 1, "removals")}
    if says_none and not found:
        empty.update(asked)

    for slot in (slot for name, slot in parse.slots.items() if name in empty):
        if found.touches(slot.name) or _fill_with_none(found, slot, HIGH):
            continue
        if slot.allow_any and slot.name in asked and not says_none:  # "no price range"
            found.fill(slot.name, ANY, MEDIUM)


def _fill_with_none(found: Findings, slot: Slot, confidence: float) -> bool:
    """Tells whether the slot has such a value."""
    kind = slot.type
    if kind.many:
        found.fill(slot.name, [], confidence)
        found.replaced.append(slot.name)
        return True
    if isinstance(kind, NumberType | MoneyType) and kind.low is not None and kind.low <= 0:
        found.fill(slot.name, kind.from_constant(0) if isinstance(kind, MoneyType) else 0, confidence)
        return True
    return False


# A bare yes or no


def _take_short_answer(parse: ParseState, found: Findings) -> None:
    """A slot's yes/no question is answered by "I did", though a read-back never is."""
    utterance = parse.utterance
    if found or parse.context.reading:
        return
    whole_clause = utterance.marks_ending[utterance.clauses[0].stop].get("short_answers") == 0
    if whole_clause and not (utterance.is_question(0) or parse.acts("doubts", "reservations", "no")):
        take_yes_or_no(parse, found, True)


def take_yes_or_no(parse: ParseState, found: Findings, answer: bool) -> bool:
    """Gives a yes or no to the slot that was asked for, and tells whether it did."""
    context, utterance = parse.context, parse.utterance
    asked = [parse.slots[name] for name in context.asking if name not in found.values]
    if switches := [slot for slot in asked if slot.type.yes_no]:
        if context.reading.keys() & found.values.keys():  # it goes with the value that was read back
            return False
        found.fill(switches[0].name, answer, HIGH if len(asked) == 1 else LOW)
        return True

    # "Any children?" "No."
    if answer or found or context.reading or parse.unexplained(utterance.sentences[0]):
        return False
    shrugs = not (utterance.has("thanks", utterance.span) or parse.acts(*_NOT_A_SHRUG))
    for slot in asked:
        if not _fill_with_none(found, slot, MEDIUM) and shrugs and slot.allow_any:
            found.fill(slot.name, ANY, MEDIUM)
    return bool(found)


# Repairs


def _take_reversal(parse: ParseState, found: Findings) -> None:
    """Takes "the other way round", where just two slots hold values of one list, or addresses."""
    if found or not parse.acts("reversals"):
        return
    held = [slot for slot in parse.slots_of(ListType, AddressType) if slot.name in parse.known]
    pairs = [(one, other) for one, other in itertools.combinations(held, 2) if one.type == other.type]
    if len(pairs) == 1:
        one, other = pairs[0]
        found.fill(one.name, parse.known[other.name], MEDIUM)
        found.fill(other.name, parse.known[one.name], MEDIUM)


def slots_to_change(parse: ParseState, found: Findings, answer: bool | None) -> tuple[str, ...]:
    """The slots that the user wants to change without saying to what: "the day is wrong"."""
    context, utterance = parse.context, parse.utterance
    if not (parse.hits or context.changing):
        return ()
    complains = _complains(parse)
    if not (context.changing or complains or (answer is False and context.reading)):
        return ()
    approvals = (act for act in parse.acts("approvals") if not negation_before(parse, act.start))
    praised = {utterance.clauses[act.start] for act in approvals}

    def names_it(hit: CueHit) -> bool:
        if hit.start in parse.taken or utterance.clauses[hit.start] in praised:
            return False
        if context.changing:  # even "from" names a slot, if it is all the answer
            return not hit.light or (len(utterance) <= _SHORT and not found)
        if hit.light or hit.cue.slot not in parse.known:
            return False
        return complains or not utterance.is_question(hit.start)

    runs = best_named(filter(names_it, parse.hits))
    named = [run[0] for run in runs if len(run) == 1 and not found.touches(run[0])]
    if context.changing and len(found.values) == 1:
        [(slot, value)] = found.values.items()
        if context.held.get(slot) == value:  # asked what is wrong, they say the wrong value
            named.append(slot)
            del found.values[slot], found.confidence[slot]
    return tuple(dict.fromkeys(named))


def _complains(parse: ParseState) -> bool:
    if any(not negation_before(parse, act.start) for act in parse.acts("changes", "objections")):
        return True
    trailing = any(not parse.utterance.joined(act.end) for act in parse.acts("negations"))  # "the day isn't"
    return trailing and bool(parse.context.reading)


# Settling an ambiguity


def settle(parse: ParseState, ambiguity: Ambiguity, entities: Iterable[Entity]) -> Option | None:
    """The option that the user picks: by its slot's name or cue, by a word of its own, or by its place."""
    options = ambiguity.options
    slots = {slot for slot, _ in options}
    one_slot = len(slots) == 1
    if any(one_slot or entity.cued for entity in entities if not slots.isdisjoint(entity.options)):
        return None  # the utterance gives the value itself
    if one_slot and parse.acts("any"):
        return options[0]

    meant = None if one_slot else _slots_meant(parse, slots)
    if meant is not None:
        picked = [option for option in options if option[0] in meant]
    else:
        picked = _by_own_word(parse, options)
        if len(picked) != 1:
            picked = _by_place(parse, options, entities)
    return picked[0] if len(picked) == 1 else None


def _slots_meant(parse: ParseState, slots: set[str]) -> set[str] | None:
    """Those named, or else those not ruled out. None if the utterance speaks of none."""
    hits = [hit for hit in parse.hits if hit.cue.slot in slots]
    denied = {hit.cue.slot for hit in hits if negation_before(parse, hit.start)}
    telling = [hit for hit in hits if not hit.light] or hits
    named = {run[0] for run in best_named(telling) if len(run) == 1} - denied
    if named:
        return named
    return slots - denied if denied else None


def _by_own_word(parse: ParseState, options: Sequence[Option]) -> list[Option]:
    """The rows whose first cell has a word of the utterance that not all have: the "two" of "Siam Two"."""
    utterance = parse.utterance
    rows = [(slot, row) for slot, row in options if isinstance(row, dict)]
    if not rows or parse.acts("negations"):
        return []
    said = {word for at, word in enumerate(utterance.typed) if len(utterance) == 1 or not utterance.small[at]}
    names = [set(words_of(str(next(iter(row.values()), "")))) for _, row in rows]
    telling = said - set.intersection(*names)
    return [option for option, name in zip(rows, names, strict=True) if name & telling]


def _by_place(parse: ParseState, options: Sequence[Option], entities: Iterable[Entity]) -> list[Option]:
    """A bare number that could be a slot's value is no place, though an ordinal always is."""
    utterance = parse.utterance
    counts = {number.start for number in utterance.numbers.values() if not number.ordinal}
    values = counts.intersection(entity.start for entity in entities)
    if len(utterance) == 1 and len({slot for slot, _ in options}) == 1:
        values = set()
    wanted = {place.option for place in find_places(utterance, len(options), values) if not place.negated}
    return [option for place, option in enumerate(options) if place in wanted]

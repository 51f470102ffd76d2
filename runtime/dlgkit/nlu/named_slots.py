"""Slots that a line names without giving a value: to change them, or to settle which was meant."""

from collections.abc import Iterable

from dlgkit.nlu.cues import best_named
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.tokens import words_of
from dlgkit.nlu.understanding import Ambiguity
from dlgkit_dsl.model.types import Value


def slots_named(parse: ParseState, found: Findings, answer: bool | None) -> tuple[str, ...]:
    """The slots that the user wants to change without saying to what: "the day is wrong"."""
    context, utterance = parse.context, parse.utterance
    complaints = [act for act in parse.acts("changes", "objections") if not negation_before(parse, act.start)]
    complaints += [
        act for act in parse.acts("negations") if context.reading and not utterance.joined(act.end)
    ]
    if not (context.changing or complaints or (answer is False and context.reading)):
        return ()
    praised = {
        utterance.clauses[act.start]
        for act in parse.acts("approvals")
        if not negation_before(parse, act.start)
    }
    hits = [
        hit
        for hit in parse.hits
        if (context.changing or hit.cue.slot in parse.known)
        and (not hit.light or (context.changing and len(utterance) <= 4 and not found))
        and (hit.start not in parse.taken and utterance.clauses[hit.start] not in praised)
        and (context.changing or complaints or not utterance.is_question(hit.start))
    ]
    groups = [slots for slots in best_named(hits) if not any(map(found.touches, slots))]
    named = [slots[0] for slots in groups if len(slots) == 1]
    if context.changing and len(found.values) == 1:  # asked what is wrong, they say the wrong value
        named += [slot for slot, value in found.values.items() if context.held.get(slot) == value]
        found.values = {slot: value for slot, value in found.values.items() if slot not in named}
    return tuple(dict.fromkeys(named))


def _by_own_word(parse: ParseState, ambiguity: Ambiguity) -> list[tuple[str, Value]]:
    """The rows whose first cell has a word of the line that not all have: the "two" of "Siam Two"."""
    utterance = parse.utterance
    said = {word for at, word in enumerate(utterance.typed) if len(utterance) == 1 or not utterance.small[at]}
    rows = [(slot, row) for slot, row in ambiguity.options if isinstance(row, dict)]
    names = [set(words_of(str(next(iter(row.values()), "")))) for _, row in rows]
    telling = said - set.intersection(*names) if names and not parse.acts("negations") else set()
    return [option for option, name in zip(rows, names, strict=True) if name & telling]


def settle(parse: ParseState, ambiguity: Ambiguity, entities: Iterable[Entity]) -> tuple[str, Value] | None:
    """The option that the line picks: by its slot's name or cue, or by its place in the question."""
    utterance, options = parse.utterance, ambiguity.options
    slots = {slot for slot, _ in options}
    if any(entity.cued or len(slots) == 1 for entity in entities if not slots.isdisjoint(entity.options)):
        return None  # the line gives the value itself
    if len(slots) == 1 and parse.acts("any"):
        return options[0]
    hits = [hit for hit in parse.hits if hit.cue.slot in slots]
    denied = {hit.cue.slot for hit in hits if negation_before(parse, hit.start)}
    telling = [hit for hit in hits if not hit.light] or hits
    named = {run[0] for run in best_named(telling) if len(run) == 1} - denied
    if len(slots) > 1 and (named or denied):
        picked = [option for option in options if option[0] in (named or slots - denied)]
    elif len(picked := _by_own_word(parse, ambiguity)) != 1:
        lone = len(utterance) == 1
        places = [
            n.value
            for n in utterance.numbers.values()
            if (n.ordinal or (lone and len(slots) == 1)) and not negation_before(parse, n.start)
        ]
        places += [len(options)] * utterance.has("last_row", range(len(utterance)))
        picked = [option for place, option in enumerate(options, 1) if place in places]
    return picked[0] if len(picked) == 1 else None

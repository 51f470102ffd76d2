"""Free text, kept as typed. Its words mean nothing else unless the utterance clearly says so.

Text comes in two ways. Unasked, it is an entity after its slot's cue ("under Smith"), or a correction of the
one text that was read back. Asked for, it is the whole utterance, less any lead-in to a name and any clear
turn to other slots.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit.nlu.cues import Cue, CueHit
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Spec

_LONGEST_TITLE = 3


class TextAnswer(NamedTuple):
    text: str
    """Empty if the utterance is all about other slots."""
    others: list[Entity]
    """The values that it gives beside the text."""


def task_words(spec: Spec) -> set[str]:
    """The words of its tasks' phrases and of its questions."""
    phrases = [phrase for subtask in spec.subtasks.values() for phrase in subtask.triggers]
    phrases += [question for faq in spec.faqs for question in faq.questions]
    return {word for phrase in phrases for word in words_of(phrase)}


def spec_words(spec: Spec) -> set[str]:
    """The words that a spec has a use for, which are therefore unlikely to name a person or a place."""
    phrases = []
    for slot in spec.slots.values():
        phrases += [slot.label, *slot.cues]
        phrases += [name for choice in slot.type.choices for name in (choice.name, *choice.synonyms)]
    return task_words(spec).union(*map(words_of, phrases))


def past_openers(utterance: Utterance, position: int) -> int:
    """Past any "yes", "oh" or "sorry" that starts here."""
    while position < len(utterance):
        act = utterance.act_at.get(position)
        if act and not act.among("negations", "doubts", "more"):
            position = act.end
        elif utterance.starts("connectives", position) or utterance.starts("hesitations", position):
            position += 1
        else:
            break
    return position


# Text that was not asked for


def find_texts(parse: ParseState, others: Sequence[Entity]) -> list[Entity]:
    corrected = _corrected_text(parse)
    return [corrected] if corrected else list(_cued_texts(parse, others))


def _corrected_text(parse: ParseState) -> Entity | None:
    """The name in "no, it's Ana", when one text was read back."""
    utterance, reading = parse.utterance, parse.context.reading
    if len(reading) != 1 or not parse.does(0, "no"):
        return None
    (slot,) = reading
    if slot not in parse.slots or not parse.slots[slot].type.free_text:
        return None
    lead = utterance.marks[utterance.acts[0].end].get("text_leads")
    if lead is None or not parse.unexplained(utterance.span[lead.end : lead.end + 1]):
        return None
    text = utterance.text[utterance.tokens[lead.end].start :].strip()
    return Entity(lead.end, len(utterance), {slot: SlotCandidate(text, MEDIUM)})


def _cued_texts(parse: ParseState, others: Sequence[Entity]) -> Iterator[Entity]:
    """Text after its slot's cue, up to the next value or the end of its clause: "under Smith for 4"."""
    utterance, free = parse.utterance, 0
    # A value in mid-name, as in "Mr Friday", is part of it.
    stops = {
        each.start for each in others if utterance.small[each.start - 1] or each.start in utterance.numbers
    }
    for hit in parse.hits:
        if hit.start < free or not parse.slots[hit.cue.slot].type.free_text:
            continue
        start = text_after_cue(parse, hit)
        if start is None or not _can_open(parse, start, hit) or negation_before(parse, hit.start):
            continue

        end = start + 1
        while end not in stops and _runs_on(utterance, end):
            end += 1
        free = end
        while end > start and _is_filler(utterance, end - 1):
            end -= 1
        if end > start:
            option = SlotCandidate(utterance.source(start, end), MEDIUM if hit.light else HIGH)
            yield Entity(start, end, {hit.cue.slot: option})


def text_after_cue(parse: ParseState, hit: CueHit) -> int | None:
    """Where the text starts. A slot's bare name is a cue only to correct it: "change the name to Ana"."""
    utterance, slot = parse.utterance, parse.slots[hit.cue.slot]
    if any(other.end > hit.end for other in parse.hits_from[hit.start] if other.cue.slot == slot.name):
        return None  # a longer cue starts here too

    if hit.cue.kind == "before":
        for position in (hit.end + 1, hit.end):  # "under the name of Smith"
            if any(each.cue == Cue(slot.name, "name") for each in parse.hits_from.get(position, ())):
                return utterance.past("naming_links", position + 1)
        return hit.end

    if hit.cue.kind != "name" or not (slot.cues or slot.name in parse.known):
        return None
    marks = utterance.marks[hit.end]
    link = marks.get("naming_links") or marks.get("change_links")
    if link is None and ":" not in utterance.gap_after(hit.end - 1):
        return None
    start = link.end if link else hit.end
    return None if start in utterance.act_at else start  # "the name is wrong"


def _can_open(parse: ParseState, start: int, hit: CueHit) -> bool:
    """A text can be "12 Mill Road", but "under 20 euros" and "to be honest" hold none."""
    utterance = parse.utterance
    if start == len(utterance) or utterance.starts("currencies", start):
        return False
    if number := utterance.numbers.get(start):
        plain_word_next = utterance.joined(number.end) and not utterance.marks[number.end]
        return plain_word_next and bool(parse.unexplained([number.end]))
    return not (hit.light and _is_filler(utterance, start))


def _is_filler(utterance: Utterance, position: int) -> bool:
    return not (utterance.unexplained([position]) or utterance.capitalised(position))


def _runs_on(utterance: Utterance, position: int) -> bool:
    """An initial or a title does not end a name, and "and" does only before a new statement."""
    if position == len(utterance) or utterance.starts("currencies", position):
        return False
    if not utterance.joined(position):
        return after_title(utterance, position)
    if utterance.starts("and", position) and position + 1 < len(utterance):
        return utterance.capitalised(position + 1)
    return True


def after_title(utterance: Utterance, position: int) -> bool:
    """Whether the full stop before this word is an initial's or a title's."""
    if utterance.tokens[position].gap.strip() != ".":
        return False
    letters = len(utterance.words[position - 1])
    shortened = letters == 1 or (letters <= _LONGEST_TITLE and utterance.capitalised(position - 1))
    new_sentence = utterance.small[position] and len(utterance.words[position]) > 1
    return shortened and not new_sentence


# Text that was asked for


def asked_text(parse: ParseState, slot: str, entities: Sequence[Entity]) -> TextAnswer:
    utterance = parse.utterance
    others = [entity for entity in entities if entity.slot != slot]
    for entity in entities:
        if entity.slot == slot and _is_the_answer(parse, entity):
            return TextAnswer(str(entity.option.value), others)
    if name := _proper_name(parse, slot, others):
        return name
    if name := _introduced(parse, slot, others):
        return name
    if others and len(parse.context.asking) > 1:
        return TextAnswer("", others)

    cut = _turn_to_other_slots(parse, others)
    if cut is None:
        return TextAnswer(utterance.text.strip(), [])
    kept = utterance.text[: utterance.tokens[cut].start].strip().rstrip(".,;:-– ") if cut else ""
    return TextAnswer(kept, [entity for entity in others if entity.start >= cut])


def _is_the_answer(parse: ParseState, cued: Entity) -> bool:
    """Whether the text after a cue is all that is meant, as in "put it under Smith"."""
    utterance = parse.utterance
    if len(parse.context.asking) == 1 and parse.unexplained(utterance.span[cued.end :]):
        return False
    plain_lead_in = not parse.unexplained(range(cued.start))
    return plain_lead_in or (utterance.capitalised(cued.start) and utterance.capitalised(cued.end - 1))


def _proper_name(parse: ParseState, slot: str, others: Sequence[Entity]) -> TextAnswer | None:
    """The "Ana Sá" of "it's Ana Sá, thanks" and of "Ana Sá. We come on Friday", with the values after it.

    A slot with no cue is for any text, so it takes more to show that the text is just a name.
    """
    utterance = parse.utterance
    name = _opening_name(utterance)
    if not name or any(entity.start < name.stop < entity.end for entity in others):
        return None
    tail = utterance.span[name.stop :]
    rest = [entity for entity in others if entity.start >= name.stop]
    for_names = bool(parse.slots[slot].cues) or utterance.follows("name_leads", name.start)

    if rest:
        purposeful = rest[0].cued or utterance.has("requests", tail) or utterance.has("date_leads", tail)
        is_name = for_names or (len(name) > 1 and purposeful)
        stands_apart = _only_values_follow(parse, name, rest)
    else:
        is_name = for_names and len(name) < len(utterance)
        polite = not tail or utterance.starts("requests", name.stop) or parse.does(name.stop, "thanks")
        stands_apart = polite and not parse.unexplained(tail)
    return TextAnswer(utterance.source(name.start, name.stop), rest) if is_name and stands_apart else None


def _introduced(parse: ParseState, slot: str, others: Sequence[Entity]) -> TextAnswer | None:
    """The "sam" of "it's sam". A slot with a cue is said after it, where "under it's sam" would not do."""
    utterance, opening = parse.utterance, past_openers(parse.utterance, 0)
    start = end = max(utterance.past("text_leads", opening), utterance.past("name_leads", opening))
    if others or start == opening or not parse.slots[slot].cues:
        return None
    while end < len(utterance) and not _is_filler(utterance, end):
        end += 1
    is_all = start < end and not parse.unexplained(utterance.span[end:])
    return TextAnswer(utterance.source(start, end), []) if is_all else None


def _only_values_follow(parse: ParseState, name: range, values: Sequence[Entity]) -> bool:
    utterance, end = parse.utterance, name.stop
    if len(parse.unexplained(utterance.span[end:])) > 1 or any(each.negated for each in values):
        return False
    led_in = name.start > 0 and utterance.small[end]  # "it's Ana for two"
    return led_in or not utterance.joined(end) or utterance.starts("requests", end)


def _opening_name(utterance: Utterance) -> range:
    """The capitalised words that open the utterance, once past a "yes" and an "it's"."""
    opening = utterance.act_at.get(0)
    start = opening.end if opening and opening.among("yes") and not utterance.joined(opening.end) else 0
    start = end = max(utterance.past("text_leads", start), utterance.past("name_leads", start))
    for position in utterance.span[start:]:
        if position > start and not (utterance.joined(position) or after_title(utterance, position)):
            break
        if utterance.capitalised(position):
            end = position + 1
        elif position == start or not utterance.starts("name_particles", position):
            break
    return range(start, end)


def _turn_to_other_slots(parse: ParseState, entities: Sequence[Entity]) -> int | None:
    """Where the utterance clearly leaves the text: the rest is all values, with a cue or a correction."""
    utterance = parse.utterance
    last_stranger = max(parse.unexplained(utterance.span), default=-1)
    after = utterance.span[last_stranger + 1 :]
    cut = next(
        (at for at in after if not utterance.joined(at) or utterance.starts("and", at)), len(utterance)
    )
    rest = [entity for entity in entities if entity.start >= cut]
    if not rest:
        return None

    if parse.has_act(utterance.span[cut:], "corrections", "changes"):
        return cut
    filled = [entity for entity in rest if entity.slot in parse.known]
    says_no = cut == 0 and parse.does(0, "no")
    if any(says_no or entity.negated for entity in filled):
        return cut
    cued = any(entity.cued and len(entity.span) < len(utterance) for entity in rest)
    return cut if cued and (cut == 0 or not filled) else None

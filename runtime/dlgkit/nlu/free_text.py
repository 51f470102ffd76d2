"""Free text, kept as typed. Its words mean nothing else unless the line clearly says so."""

from collections.abc import Iterator, Sequence

from dlgkit.nlu.cues import Cue, CueHit
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.types import TextType

_LEAD_IN = 6


def cued_texts(parse: ParseState, others: Sequence[Entity]) -> Iterator[Entity]:
    """Text after its slot's cue, up to the next value or the end of its clause: "under Smith for 4"."""
    utterance, free = parse.utterance, 0
    starts = {entity.start for entity in others}
    for hit in parse.hits:
        if hit.start < free or not isinstance(parse.slots[hit.cue.slot].type, TextType):
            continue
        start = _after_cue(parse, hit)
        if start is None or not _can_open(parse, start, hit) or negation_before(parse, hit.start):
            continue
        end = start + 1
        while _runs_on(parse, end) and not (
            end in starts and (utterance.small[end - 1] or end in utterance.numbers)
        ):
            end += 1
        free = end
        while end > start and _is_filler(parse, end - 1):
            end -= 1
        if end > start:
            option = SlotCandidate(utterance.source(start, end), MEDIUM if hit.light else HIGH)
            yield Entity(start, end, {hit.cue.slot: option})


def _can_open(parse: ParseState, start: int, hit: CueHit) -> bool:
    """ "12 Mill Road" can be a text, but "under 20 euros" and "to be honest" hold none."""
    utterance = parse.utterance
    if number := utterance.numbers.get(start):
        return (
            utterance.joined(number.end)
            and not utterance.marks[number.end]
            and bool(parse.unexplained([number.end]))
        )
    return (
        start < len(utterance)
        and not utterance.starts("currencies", start)
        and not (hit.light and _is_filler(parse, start))
    )


def _is_filler(parse: ParseState, position: int) -> bool:
    return (
        parse.utterance.small[position] or position in parse.utterance.act_at
    ) and not parse.utterance.capitalised(position)


def corrected_text(parse: ParseState) -> Iterator[Entity]:
    """ "No, it's Ana", when one text was read back."""
    utterance, read = parse.utterance, list(parse.context.reading)
    if len(read) == 1 and read[0] in parse.slots and isinstance(parse.slots[read[0]].type, TextType):
        lead = utterance.marks[utterance.acts[0].end].get("text_leads") if parse.does(0, "no") else None
        if lead and lead.end < len(utterance) and parse.unexplained([lead.end]):
            text = utterance.text[utterance.tokens[lead.end].start :].strip()
            yield Entity(lead.end, len(utterance), {read[0]: SlotCandidate(text, MEDIUM)})


def _runs_on(parse: ParseState, position: int) -> bool:
    """An initial or a title does not end a name, and "and" does only before a new statement."""
    utterance = parse.utterance
    if position == len(utterance) or utterance.starts("currencies", position):
        return False
    if utterance.joined(position):
        last = position + 1 == len(utterance)
        return not utterance.starts("and", position) or last or parse.utterance.capitalised(position + 1)
    return _after_title(utterance, position)


def _after_cue(parse: ParseState, hit: CueHit) -> int | None:
    """Where the text starts. A slot's bare name is a cue only to correct it: "change the name to Ana"."""
    utterance, slot = parse.utterance, parse.slots[hit.cue.slot]
    if any(other.end > hit.end for other in parse.hits_from[hit.start] if other.cue.slot == slot.name):
        return None
    if hit.cue.kind == "before":
        start = hit.end
        for position in (start, start + 1):  # "under the name of Smith"
            if any(each.cue == Cue(slot.name, "name") for each in parse.hits_from.get(position, ())):
                link = utterance.marks[position + 1].get("naming_links")
                start = link.end if link else position + 1
        return start
    if hit.cue.kind == "name" and (slot.cues or slot.name in parse.known) and hit.end < len(utterance):
        link = utterance.marks[hit.end].get("naming_links") or utterance.marks[hit.end].get("change_links")
        after = link.end if link else hit.end if ":" in utterance.tokens[hit.end].gap else None
        return None if after in utterance.act_at else after
    return None


def asked_text(parse: ParseState, slot: str, entities: Sequence[Entity]) -> tuple[str, list[Entity]]:
    """The text for the slot that was asked, which may be empty, and the other values that the line keeps."""
    utterance, alone = parse.utterance, len(parse.context.asking) == 1
    others = [entity for entity in entities if entity.slot != slot]
    for own in entities:
        plain = own.start <= _LEAD_IN and not parse.unexplained(range(own.start))
        named = utterance.capitalised(own.start) and utterance.capitalised(own.end - 1)
        if (
            own.slot == slot
            and (plain or named)
            and not (alone and parse.unexplained(range(own.end, len(utterance))))
        ):
            return str(own.option.value), others
    if named_text := _proper_name(parse, slot, others):
        return named_text
    if not alone and others:
        return "", others
    cut = _aside_starts(parse, others)
    if cut is None:
        return utterance.text.strip(), []
    kept = utterance.text[: utterance.tokens[cut].start].strip().rstrip(".,;:-– ") if cut else ""
    return kept, [entity for entity in others if entity.start >= cut]


def _proper_name(parse: ParseState, slot: str, others: Sequence[Entity]) -> tuple[str, list[Entity]] | None:
    """The "Ana Sá" of "it's Ana Sá, thanks" and of "Ana Sá. We come on Friday", with the values after it.

    A slot with no cue is for any text, so it takes more to show that the text is just a name.
    """
    utterance = parse.utterance
    start, end = _name_span(utterance)
    rest, tail = [entity for entity in others if entity.start >= end], range(end, len(utterance))
    if start == end or any(entity.start < end < entity.end for entity in others):
        return None
    for_names = bool(parse.slots[slot].cues) or utterance.follows("name_leads", start)
    if rest:
        apart = (
            not utterance.joined(end)
            or utterance.starts("requests", end)
            or (start > 0 and utterance.small[end])
        )
        clear = len(parse.unexplained(tail)) <= 1 and not any(each.negated for each in rest)
        purposeful = utterance.has("requests", tail) or utterance.has("date_leads", tail) or rest[0].cued
        taken = apart and clear and (for_names or (end - start > 1 and purposeful))
    else:
        polite = not tail or utterance.starts("requests", end) or parse.does(end, "thanks")
        courteous = polite and not parse.unexplained(tail)
        taken = for_names and courteous and end - start < len(utterance)
    return (utterance.source(start, end), rest) if taken else None


def _name_span(utterance: Utterance) -> tuple[int, int]:
    """The capitalised words that open the line, once past a "yes" and an "it's"."""
    opening = utterance.act_at.get(0)
    start = opening.end if opening and "yes" in opening.roles and not utterance.joined(opening.end) else 0
    leads = [mark.end for role in ("text_leads", "name_leads") if (mark := utterance.marks[start].get(role))]
    start = end = max(leads, default=start)
    for position in range(start, len(utterance)):
        if position > start and not (utterance.joined(position) or _after_title(utterance, position)):
            break
        if utterance.capitalised(position):
            end = position + 1
        elif position == start or not utterance.starts("name_particles", position):
            break
    return start, end


def _after_title(utterance: Utterance, position: int) -> bool:
    """Whether the full stop before this word is an initial's or a title's."""
    letters = len(utterance.words[position - 1])
    shortened = letters == 1 or (letters <= 3 and utterance.capitalised(position - 1))
    new_sentence = utterance.small[position] and len(utterance.words[position]) > 1
    return shortened and utterance.tokens[position].gap.strip() == "." and not new_sentence


def _aside_starts(parse: ParseState, entities: Sequence[Entity]) -> int | None:
    """Where the line clearly turns to other slots: the rest is all values, with a cue or a correction."""
    utterance = parse.utterance
    strangers = parse.unexplained(range(len(utterance)))
    first = strangers[-1] + 1 if strangers else 0
    for cut in range(first, len(utterance)):
        if cut == 0 or not utterance.joined(cut) or utterance.starts("and", cut):
            rest = [entity for entity in entities if entity.start >= cut]
            repairs = any(parse.does(at, "corrections", "changes") for at in range(cut, len(utterance)))
            says_no = cut == 0 and parse.does(0, "no")
            negates = any((says_no or entity.negated) and entity.slot in parse.known for entity in rest)
            cued = any(entity.cued and entity.end - entity.start < len(utterance) for entity in rest)
            new = all(entity.slot not in parse.known for entity in rest)
            return cut if rest and (repairs or negates or (cued and (new or cut == 0))) else None
    return None

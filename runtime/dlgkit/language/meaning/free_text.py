"""Free text, kept as typed. Its words mean nothing else unless the line clearly says so."""

from collections.abc import Iterator, Sequence

from dlgkit.language.cues import Cue, CueHit
from dlgkit.language.line import Line
from dlgkit.language.mentions import HIGH, MEDIUM, Mention, Option, Scene
from dlgkit.language.stance import negation_before
from dlgkit_dsl.model.types import TextType

_LEAD_IN = 6


def cued_texts(scene: Scene, others: Sequence[Mention]) -> Iterator[Mention]:
    """Text after its slot's cue, up to the next value or the end of its clause: "under Smith for 4"."""
    line, free = scene.line, 0
    starts = {mention.start for mention in others}
    for hit in scene.hits:
        if hit.start < free or not isinstance(scene.slots[hit.cue.slot].type, TextType):
            continue
        start = _after_cue(scene, hit)
        if start is None or not _can_open(scene, start, hit) or negation_before(scene, hit.start):
            continue
        end = start + 1
        while _runs_on(scene, end) and not (end in starts and (line.small[end - 1] or end in line.numbers)):
            end += 1
        free = end
        while end > start and _is_filler(scene, end - 1):
            end -= 1
        if end > start:
            option = Option(line.source(start, end), MEDIUM if hit.light else HIGH)
            yield Mention(start, end, {hit.cue.slot: option})


def _can_open(scene: Scene, start: int, hit: CueHit) -> bool:
    """ "12 Mill Road" can be a text, but "under 20 euros" and "to be honest" hold none."""
    line = scene.line
    if number := line.numbers.get(start):
        return (
            line.joined(number.end) and not line.marks[number.end] and bool(scene.unexplained([number.end]))
        )
    return (
        start < len(line)
        and not line.starts("currencies", start)
        and not (hit.light and _is_filler(scene, start))
    )


def _is_filler(scene: Scene, position: int) -> bool:
    return (scene.line.small[position] or position in scene.line.act_at) and not scene.line.capitalised(
        position
    )


def corrected_text(scene: Scene) -> Iterator[Mention]:
    """ "No, it's Ana", when one text was read back."""
    line, read = scene.line, list(scene.situation.reading)
    if len(read) == 1 and read[0] in scene.slots and isinstance(scene.slots[read[0]].type, TextType):
        lead = line.marks[line.acts[0].end].get("text_leads") if scene.does(0, "no") else None
        if lead and lead.end < len(line) and scene.unexplained([lead.end]):
            text = line.text[line.tokens[lead.end].start :].strip()
            yield Mention(lead.end, len(line), {read[0]: Option(text, MEDIUM)})


def _runs_on(scene: Scene, position: int) -> bool:
    """An initial or a title does not end a name, and "and" does only before a new statement."""
    line = scene.line
    if position == len(line) or line.starts("currencies", position):
        return False
    if line.joined(position):
        last = position + 1 == len(line)
        return not line.starts("and", position) or last or scene.line.capitalised(position + 1)
    return _after_title(line, position)


def _after_cue(scene: Scene, hit: CueHit) -> int | None:
    """Where the text starts. A slot's bare name is a cue only to correct it: "change the name to Ana"."""
    line, slot = scene.line, scene.slots[hit.cue.slot]
    if any(other.end > hit.end for other in scene.hits_from[hit.start] if other.cue.slot == slot.name):
        return None
    if hit.cue.kind == "before":
        start = hit.end
        for position in (start, start + 1):  # "under the name of Smith"
            if any(each.cue == Cue(slot.name, "name") for each in scene.hits_from.get(position, ())):
                link = line.marks[position + 1].get("naming_links")
                start = link.end if link else position + 1
        return start
    if hit.cue.kind == "name" and (slot.cues or slot.name in scene.known) and hit.end < len(line):
        link = line.marks[hit.end].get("naming_links") or line.marks[hit.end].get("change_links")
        after = link.end if link else hit.end if ":" in line.tokens[hit.end].gap else None
        return None if after in line.act_at else after
    return None


def asked_text(scene: Scene, slot: str, mentions: Sequence[Mention]) -> tuple[str, list[Mention]]:
    """The text for the slot that was asked, which may be empty, and the other values that the line keeps."""
    line, alone = scene.line, len(scene.situation.asking) == 1
    others = [mention for mention in mentions if mention.slot != slot]
    for own in mentions:
        plain = own.start <= _LEAD_IN and not scene.unexplained(range(own.start))
        named = line.capitalised(own.start) and line.capitalised(own.end - 1)
        if (
            own.slot == slot
            and (plain or named)
            and not (alone and scene.unexplained(range(own.end, len(line))))
        ):
            return str(own.option.value), others
    if named_text := _proper_name(scene, slot, others):
        return named_text
    if not alone and others:
        return "", others
    cut = _aside_starts(scene, others)
    if cut is None:
        return line.text.strip(), []
    kept = line.text[: line.tokens[cut].start].strip().rstrip(".,;:-– ") if cut else ""
    return kept, [mention for mention in others if mention.start >= cut]


def _proper_name(scene: Scene, slot: str, others: Sequence[Mention]) -> tuple[str, list[Mention]] | None:
    """The "Ana Sá" of "it's Ana Sá, thanks" and of "Ana Sá. We come on Friday", with the values after it.

    A slot with no cue is for any text, so it takes more to show that the text is just a name.
    """
    line = scene.line
    start, end = _name_span(line)
    rest, tail = [mention for mention in others if mention.start >= end], range(end, len(line))
    if start == end or any(mention.start < end < mention.end for mention in others):
        return None
    for_names = bool(scene.slots[slot].cues) or line.follows("name_leads", start)
    if rest:
        apart = not line.joined(end) or line.starts("requests", end) or (start > 0 and line.small[end])
        clear = len(scene.unexplained(tail)) <= 1 and not any(each.negated for each in rest)
        purposeful = line.has("requests", tail) or line.has("date_leads", tail) or rest[0].cued
        taken = apart and clear and (for_names or (end - start > 1 and purposeful))
    else:
        polite = not tail or line.starts("requests", end) or scene.does(end, "thanks")
        courteous = polite and not scene.unexplained(tail)
        taken = for_names and courteous and end - start < len(line)
    return (line.source(start, end), rest) if taken else None


def _name_span(line: Line) -> tuple[int, int]:
    """The capitalised words that open the line, once past a "yes" and an "it's"."""
    opening = line.act_at.get(0)
    start = opening.end if opening and "yes" in opening.roles and not line.joined(opening.end) else 0
    leads = [mark.end for role in ("text_leads", "name_leads") if (mark := line.marks[start].get(role))]
    start = end = max(leads, default=start)
    for position in range(start, len(line)):
        if position > start and not (line.joined(position) or _after_title(line, position)):
            break
        if line.capitalised(position):
            end = position + 1
        elif position == start or not line.starts("name_particles", position):
            break
    return start, end


def _after_title(line: Line, position: int) -> bool:
    """Whether the full stop before this word is an initial's or a title's."""
    letters = len(line.words[position - 1])
    shortened = letters == 1 or (letters <= 3 and line.capitalised(position - 1))
    new_sentence = line.small[position] and len(line.words[position]) > 1
    return shortened and line.tokens[position].gap.strip() == "." and not new_sentence


def _aside_starts(scene: Scene, mentions: Sequence[Mention]) -> int | None:
    """Where the line clearly turns to other slots: the rest is all values, with a cue or a correction."""
    line = scene.line
    strangers = scene.unexplained(range(len(line)))
    first = strangers[-1] + 1 if strangers else 0
    for cut in range(first, len(line)):
        if cut == 0 or not line.joined(cut) or line.starts("and", cut):
            rest = [mention for mention in mentions if mention.start >= cut]
            repairs = any(scene.does(at, "corrections", "changes") for at in range(cut, len(line)))
            says_no = cut == 0 and scene.does(0, "no")
            negates = any((says_no or mention.negated) and mention.slot in scene.known for mention in rest)
            cued = any(mention.cued and mention.end - mention.start < len(line) for mention in rest)
            new = all(mention.slot not in scene.known for mention in rest)
            return cut if rest and (repairs or negates or (cued and (new or cut == 0))) else None
    return None

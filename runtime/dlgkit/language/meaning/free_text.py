"""Free text, kept as typed. Its words mean nothing else unless the line clearly says so."""

from collections.abc import Iterator, Sequence

from dlgkit.language.cues import CueHit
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
    return (scene.line.small[position] or position in scene.line.act_at) and not _capital(scene, position)


def corrected_text(scene: Scene) -> Iterator[Mention]:
    """ "No, it's Ana", when one text was read back."""
    line, read = scene.line, list(scene.situation.reading)
    if len(read) == 1 and read[0] in scene.slots and isinstance(scene.slots[read[0]].type, TextType):
        lead = line.marks[line.acts[0].end].get("text_leads") if scene.does(0, "no") else None
        if lead and lead.end < len(line) and scene.unexplained([lead.end]):
            text = line.text[line.tokens[lead.end].start :].strip()
            yield Mention(lead.end, len(line), {read[0]: Option(text, MEDIUM)})


def _capital(scene: Scene, position: int) -> bool:
    word = scene.line.source(position, position + 1)
    return word[0].isupper() and not word.isupper() and len(word) > 1 and position not in scene.line.act_at


def _runs_on(scene: Scene, position: int) -> bool:
    """An initial or a title does not end a name, and "and" does only before a new statement."""
    line = scene.line
    if position == len(line):
        return False
    if line.joined(position):
        last = position + 1 == len(line)
        return not line.starts("and", position) or last or _capital(scene, position + 1)
    letters = len(line.words[position - 1])
    shortened = letters == 1 or (letters <= 3 and _capital(scene, position - 1))
    return shortened and line.tokens[position].gap.strip() == "."


def _after_cue(scene: Scene, hit: CueHit) -> int | None:
    """Where the text starts. A slot's bare name is a cue only to correct it: "change the name to Ana"."""
    line, slot = scene.line, scene.slots[hit.cue.slot]
    if any(other.end > hit.end for other in scene.hits_from[hit.start] if other.cue.slot == slot.name):
        return None
    if hit.cue.kind == "before":
        start = hit.end
        for position in (start, start + 1):  # "under the name of Smith"
            if any(each.cue == (slot.name, "name", ()) for each in scene.hits_from.get(position, ())):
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
        leads = own.slot == slot and own.start <= _LEAD_IN and not scene.unexplained(range(own.start))
        if leads and not (alone and scene.unexplained(range(own.end, len(line)))):
            return str(own.option.value), others
    if name := _proper_name(scene, slot):
        return name, []
    if not alone and others:
        return "", others
    cut = _aside_starts(scene, others)
    if cut is None:
        return line.text.strip(), []
    kept = line.text[: line.tokens[cut].start].strip().rstrip(",;:-– ") if cut else ""
    return kept, [mention for mention in others if mention.start >= cut]


def _proper_name(scene: Scene, slot: str) -> str | None:
    """The "Ana Sá" of "it's Ana Sá, thanks". A slot with no cue is for any text, so all of that is kept."""
    line = scene.line
    start = end = line.marks[0]["text_leads"].end if line.starts("text_leads", 0) else 0
    while end < len(line) and _capital(scene, end):
        end += 1
    courteous = all(line.starts("requests", at) or scene.does(at, "thanks") for at in range(end, len(line)))
    dressed = start > 0 or end < len(line)
    return (
        line.source(start, end) if scene.slots[slot].cues and end > start and courteous and dressed else None
    )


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

"""Strings: free text, and codes that match a slot's regular expression.

A code is tried on runs of chunks, a chunk being the tokens between two spaces. Only a distinctive one,
typed as it is, counts unasked. A secret is matched exactly: its case and spacing are never mended.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit.slot_types import Extractor, TypeHandler
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import PatternType, TextType

_LONGEST = 256
"""The author's expression only ever sees this many characters, whatever the length of the line."""
_MOST_CHUNKS = 8
_DISTINCTIVE_DIGITS = 5


class PatternExtractor(Extractor):
    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        for slot in parse.slots_of(PatternType):
            codes = list(_codes(parse, slot))
            yield from codes
            if not codes and slot.name in parse.context.asking and _looks_like_a_code(parse.utterance):
                yield Entity(0, len(parse.utterance), {slot.name: SlotCandidate(None)})


def _codes(parse: ParseState, slot: Slot) -> Iterator[Entity]:
    utterance = parse.utterance
    expected = parse.expects(slot.name) or any(hit.cue.slot == slot.name for hit in parse.hits)
    names_a_task = bool(parse.taken)
    in_play = expected or names_a_task or slot.name in parse.known or parse.context.settling
    for start, end in _spans(utterance, _MOST_CHUNKS if expected else 2):
        # Out of the blue, only a distinctive code counts, and that has a digit or an @.
        has_figure = not utterance.figures.isdisjoint(range(start, end))
        if not (in_play or has_figure or "@" in utterance.text):
            continue
        if candidate := _match(slot, utterance, start, end):
            if names_a_task and candidate.confidence == HIGH:
                candidate = SlotCandidate(candidate.value)
            yield Entity(start, end, {slot.name: candidate})


def _spans(utterance: Utterance, most: int) -> Iterator[tuple[int, int]]:
    """Runs of at most so many chunks, each chunk without its "#", and the whole line."""
    starts = [at for at, token in enumerate(utterance.tokens) if at == 0 or _spaced(token.gap)]
    ends = [*starts[1:], len(utterance)]
    for index, start in enumerate(starts):
        yield from ((start, end) for end in ends[index : index + most])
        if utterance.words[start] == "#" and ends[index] > start + 1:
            yield start + 1, ends[index]
    if len(starts) > most:
        yield 0, len(utterance)


def _spaced(gap: str) -> bool:
    return any(character.isspace() or character in ":=" for character in gap)


def _match(slot: Slot, utterance: Utterance, start: int, end: int) -> SlotCandidate | None:
    assert isinstance(slot.type, PatternType)
    whole_line = end - start == len(utterance)
    typed = utterance.source(start, end)
    everyday_word = typed.isalpha() and utterance.lexicon.is_known(utterance.typed[start])
    if len(typed) > _LONGEST or (everyday_word and not whole_line):
        return None

    spellings = [typed, utterance.text.strip()] if whole_line else [typed]
    if not slot.secret:
        spellings += [typed.upper(), typed.lower()]
    for spelling in spellings:
        if len(spelling) <= _LONGEST and slot.type.accepts(spelling):
            needs = Needs.NOTHING if _distinctive(spelling) else Needs.INVITATION
            return SlotCandidate(spelling, HIGH, needs)
    for spelling in () if slot.secret else _closed_up(utterance, start, end):
        if slot.type.accepts(spelling):
            return SlotCandidate(spelling, MEDIUM, Needs.INVITATION)
    return None


def _closed_up(utterance: Utterance, start: int, end: int) -> list[str]:
    """ "ab 12-34" and "one two three four", without the spaces. "Is 1234" is no code, though."""
    opens_small = utterance.small[start] and len(utterance.words[start]) > 1 and end - start < len(utterance)
    if opens_small or utterance.figures.isdisjoint(range(start, end)):
        return []
    pieces = []
    for position in range(start, end):
        spelled = utterance.marks[position].get("numbers")
        pieces.append(str(spelled.number) if spelled else utterance.source(position, position + 1))
    closed = re.sub(r"[.,/-]", "", "".join(pieces))
    return [closed, closed.upper()] if any(map(str.isdecimal, closed)) else []


def _distinctive(code: str) -> bool:
    digits = sum(map(str.isdecimal, code))
    mixed = digits and any(map(str.isalpha, code)) and len(code) > 3 and " " not in code
    return bool(mixed) or digits >= _DISTINCTIVE_DIGITS or "@" in code


def _looks_like_a_code(utterance: Utterance) -> bool:
    """A line that is one chunk with a digit in it was meant as the code, so it is refused."""
    return bool(utterance) and not _spaced(utterance.text.strip()) and any(map(str.isdecimal, utterance.text))


class PatternHandler(TypeHandler[PatternType]):
    extractor = PatternExtractor

    def speak(self, value: str, now: dt.datetime) -> str:
        from dlgkit.nlu.spoken.aloud import spelled_out

        is_code = "@" not in value and (value.isupper() or any(map(str.isdecimal, value)))
        return spelled_out(value, self.language) if is_code else value


class TextHandler(TypeHandler[TextType]):
    """It has no extractor: text is what the other values leave, so the pipeline takes it last."""

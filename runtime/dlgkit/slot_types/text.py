"""Strings: free text, and codes that match a slot's regular expression."""

import re
from collections.abc import Iterator, Sequence

from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit.slot_types import Extractor, TypeHandler
from dlgkit_dsl.model.types import PatternType, TextType
from dlgkit_dsl.patterns import matches

_LONGEST = 256
"""The author's expression only ever sees this many characters, whatever the length of the line."""
_MOST_CHUNKS = 8
_DISTINCTIVE_DIGITS = 5


class PatternExtractor(Extractor):
    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        utterance = parse.utterance
        for slot in parse.slots_of(PatternType):
            assert isinstance(slot.type, PatternType)
            regex, matched = slot.type.regex, False
            expected = parse.expects(slot.name) or any(hit.cue.slot == slot.name for hit in parse.hits)
            # Out of the blue, only a distinctive code counts, and that has a digit or an @.
            in_play = expected or parse.taken or slot.name in parse.known or parse.context.settling
            for start, end in _spans(utterance, _MOST_CHUNKS if expected else 2):
                has_figure = not utterance.figures.isdisjoint(range(start, end))
                if not (in_play or has_figure or "@" in utterance.text):
                    continue
                if option := _match(regex, utterance, start, end, exactly=slot.secret):
                    matched = True
                    if parse.taken and option.confidence == HIGH:  # it came with its task's phrase
                        option = SlotCandidate(option.value)
                    yield Entity(start, end, {slot.name: option})
            if not matched and slot.name in parse.context.asking:
                yield from _failed_attempts(utterance, slot.name)


def _spans(utterance: Utterance, most: int) -> Iterator[tuple[int, int]]:
    """Runs of chunks, a chunk being tokens with no space between them."""
    edges = [
        position for position, token in enumerate(utterance.tokens) if not position or _spaced(token.gap)
    ]
    edges.append(len(utterance))
    for index, start in enumerate(edges):
        yield from ((start, end) for end in edges[index + 1 : index + 1 + most])
        if start < len(utterance) and utterance.words[start] == "#" and edges[index + 1] > start + 1:
            yield start + 1, edges[index + 1]
    if len(edges) > most + 1:
        yield 0, len(utterance)


def _spaced(gap: str) -> bool:
    return any(character.isspace() or character in ":=" for character in gap)


def _match(regex: str, utterance: Utterance, start: int, end: int, *, exactly: bool) -> SlotCandidate | None:
    whole_line = end - start == len(utterance)
    typed = utterance.source(start, end)
    if len(typed) > _LONGEST:
        return None
    if not whole_line and typed.isalpha() and utterance.lexicon.is_known(utterance.typed[start]):
        return None
    spellings = [typed, utterance.text.strip()] if whole_line else [typed]
    if not exactly:
        spellings += [typed.upper(), typed.lower(), *_closed_up(utterance, start, end)]
    for rank, spelling in enumerate(spellings):
        if len(spelling) <= _LONGEST and matches(regex, spelling):
            same = spelling.casefold() == typed.casefold() or rank <= whole_line
            return SlotCandidate(
                spelling, HIGH if same else MEDIUM, Needs(not (same and _distinctive(spelling)))
            )
    return None


def _closed_up(utterance: Utterance, start: int, end: int) -> list[str]:
    """ "ab 12-34" and "one two three four", without the spaces. "Is 1234" is no code, though."""
    opens_small = utterance.small[start] and len(utterance.words[start]) > 1 and end - start < len(utterance)
    if opens_small or utterance.figures.isdisjoint(range(start, end)):
        return []
    digits = {
        position: str(mark.number)
        for position in range(start, end)
        if (mark := utterance.marks[position].get("numbers"))
    }
    closed = "".join(
        digits.get(position) or utterance.source(position, position + 1) for position in range(start, end)
    )
    closed = re.sub(r"[.,/-]", "", closed)
    return [closed, closed.upper()] if any(map(str.isdecimal, closed)) else []


def _distinctive(code: str) -> bool:
    digits = sum(map(str.isdecimal, code))
    mixed = digits and any(map(str.isalpha, code)) and len(code) > 3 and " " not in code
    return bool(mixed) or digits >= _DISTINCTIVE_DIGITS or "@" in code


def _failed_attempts(utterance: Utterance, slot: str) -> Iterator[Entity]:
    """A line that is one chunk with a digit in it was meant as the code."""
    if utterance and not _spaced(utterance.text.strip()) and any(map(str.isdecimal, utterance.text)):
        yield Entity(0, len(utterance), {slot: SlotCandidate(None)})


class PatternHandler(TypeHandler[PatternType]):
    extractor = PatternExtractor


class TextHandler(TypeHandler[TextType]):
    """It has no extractor: text is what the other values leave, so the pipeline takes it last."""

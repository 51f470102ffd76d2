"""Strings: free text, and codes that match a slot's regular expression.

A code is tried on runs of chunks, a chunk being the tokens between two spaces. Where it is
expected, it is also tried on each dictation. Only a distinctive one, typed as it is, counts unasked. A
secret's letter case is never mended.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from dlgkit.nlu.dictation import Dictation, joined, runs_of_pieces
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit.slot_types import Extractor, TypeHandler
from dlgkit_dsl import patterns
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import PatternType, TextType

_LONGEST = 256
"""The author's expression only ever sees this many characters, whatever the length of the line."""
_MOST_CHUNKS = 8
_LONG_LINE = 200
"""Tokens. In a longer line a code has at most one space, which bounds the time spent on it."""
_DISTINCTIVE_DIGITS = 5
_FEWEST_LETTERS = 3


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
    has_at_sign = "@" in utterance.text
    most = _MOST_CHUNKS if expected and len(utterance) <= _LONG_LINE else 2
    for start, end in _spans(utterance, most):
        # Out of the blue, only a distinctive code counts, and that has a digit or an @.
        has_figure = not utterance.figures.isdisjoint(range(start, end))
        if not (in_play or has_figure or has_at_sign):
            continue
        if candidate := _match(slot, utterance, start, end):
            if names_a_task and candidate.confidence == HIGH:
                candidate = SlotCandidate(candidate.value)
            yield Entity(start, end, {slot.name: candidate})
    if in_play:
        yield from _dictated(parse, slot)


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
    return gap == " " or any(character.isspace() or character in ":=" for character in gap)


def _match(slot: Slot, utterance: Utterance, start: int, end: int) -> SlotCandidate | None:
    assert isinstance(slot.type, PatternType)
    whole_line = end - start == len(utterance)
    typed = _with_its_brackets(utterance, start, end)
    if not whole_line and typed.isascii() and len(typed) not in patterns.lengths(slot.type.regex):
        return None
    everyday_word = typed.isalpha() and utterance.lexicon.is_known(utterance.typed[start])
    if len(typed) > _LONGEST or (everyday_word and not whole_line):
        return None

    spellings = [typed, utterance.text.strip()] if whole_line else [typed]
    if not slot.secret:
        spellings += [typed.upper(), typed.lower()]
    for spelling in dict.fromkeys(spellings):
        if len(spelling) <= _LONGEST and slot.type.accepts(spelling):
            needs = Needs.NOTHING if _distinctive(spelling) else Needs.INVITATION
            return SlotCandidate(spelling, HIGH, needs)
    return None


def _dictated(parse: ParseState, slot: Slot) -> Iterator[Entity]:
    """Codes given in pieces. A run must match whole, but for a word such as "oh" or "a" at either end."""
    utterance = parse.utterance
    for letters in (False, True):
        for run in runs_of_pieces(utterance, letters=letters):
            opens, closes = (_may_be_a_word(parse, piece) for piece in (run[0], run[-1]))
            trimmed = (
                run[first : len(run) - last] for first in range(opens + 1) for last in range(closes + 1)
            )
            for start, end, text in map(joined, filter(None, trimmed)):
                if code := _spelling_of(slot, text, utterance.source(start, end)):
                    confidence = HIGH if slot.secret or code.isdecimal() else MEDIUM
                    yield Entity(start, end, {slot.name: SlotCandidate(code, confidence, Needs.INVITATION)})
                    break


def _may_be_a_word(parse: ParseState, piece: Dictation) -> bool:
    word = parse.utterance.typed[piece.start]
    return (
        word.isalpha()
        and piece.start not in parse.utterance.numbers
        and word in parse.utterance.lexicon.known
    )


def _spelling_of(slot: Slot, text: str, typed: str) -> str | None:
    """The one that the slot accepts. An "o" among digits is a zero, and a dash need not be spoken."""
    if len(text) > _LONGEST or (text.isalpha() and len(text) < _FEWEST_LETTERS):
        return None
    zeroed = re.sub(r"(?<![^\W\dOo])[Oo](?![^\W\dOo])", "0", text)
    spellings = [text, zeroed, re.sub(r"[./_-]", "", text)]
    if not slot.secret:
        dashed = re.sub(r"(?<=[^\W\d])(?=\d)", "-", text)
        spellings += [case(each) for each in (text, dashed) for case in (str.upper, str.lower)]
    # `_match` has tried those that differ only in case.
    others = (each for each in dict.fromkeys(spellings) if each.lower() != typed.lower())
    return next(filter(slot.type.accepts, others), None)


def _with_its_brackets(utterance: Utterance, start: int, end: int) -> str:
    """As typed, with the opening bracket of "(202) 555-0143", which lies before the first token."""
    typed = utterance.source(start, end)
    unopened = typed.count(")") > typed.count("(") and utterance.tokens[start].gap.endswith("(")
    return "(" * unopened + typed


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

"""Codes that match a slot's regular expression."""

import re
from collections.abc import Iterator

from dlgkit.language.line import Line
from dlgkit.language.mentions import HIGH, MEDIUM, Mention, Needs, Option, Scene
from dlgkit_dsl.model.types import PatternType

_LONGEST = 256
"""The author's expression only ever sees this many characters, whatever the length of the line."""
_MOST_CHUNKS = 8
_DISTINCTIVE_DIGITS = 5


def find_patterns(scene: Scene) -> Iterator[Mention]:
    line = scene.line
    for slot in scene.slots_of(PatternType):
        assert isinstance(slot.type, PatternType)
        regex, matched = re.compile(slot.type.regex), False
        expected = scene.expects(slot.name) or any(hit.cue.slot == slot.name for hit in scene.hits)
        # Out of the blue, only a distinctive code counts, and that has a digit or an @.
        in_play = expected or scene.taken or slot.name in scene.known or scene.situation.settling
        for start, end in _spans(line, _MOST_CHUNKS if expected else 2):
            if not in_play and line.figures.isdisjoint(range(start, end)) and "@" not in line.text:
                continue
            if option := _match(regex, line, start, end, exactly=slot.secret):
                matched = True
                if scene.taken and option.confidence == HIGH:  # it came with its task's phrase
                    option = Option(option.value)
                yield Mention(start, end, {slot.name: option})
        if not matched and slot.name in scene.situation.asking:
            yield from _failed_attempts(line, slot.name)


def _spans(line: Line, most: int) -> Iterator[tuple[int, int]]:
    """Runs of chunks, a chunk being tokens with no space between them."""
    edges = [position for position, token in enumerate(line.tokens) if not position or _spaced(token.gap)]
    edges.append(len(line))
    for index, start in enumerate(edges):
        yield from ((start, end) for end in edges[index + 1 : index + 1 + most])
        if start < len(line) and line.words[start] == "#" and edges[index + 1] > start + 1:
            yield start + 1, edges[index + 1]
    if len(edges) > most + 1:
        yield 0, len(line)


def _spaced(gap: str) -> bool:
    return any(character.isspace() or character in ":=" for character in gap)


def _match(regex: re.Pattern[str], line: Line, start: int, end: int, *, exactly: bool) -> Option | None:
    whole_line = end - start == len(line)
    typed = line.source(start, end)
    if len(typed) > _LONGEST:
        return None
    if not whole_line and typed.isalpha() and line.lexicon.is_known(line.typed[start]):
        return None
    spellings = [typed, line.text.strip()] if whole_line else [typed]
    if not exactly:
        spellings += [typed.upper(), typed.lower(), *_closed_up(line, start, end)]
    for rank, spelling in enumerate(spellings):
        if len(spelling) <= _LONGEST and regex.fullmatch(spelling):
            same = spelling.casefold() == typed.casefold() or rank <= whole_line
            return Option(spelling, HIGH if same else MEDIUM, Needs(not (same and _distinctive(spelling))))
    return None


def _closed_up(line: Line, start: int, end: int) -> list[str]:
    """ "ab 12-34" and "one two three four", without the spaces. "Is 1234" is no code, though."""
    opens_small = line.small[start] and len(line.words[start]) > 1 and end - start < len(line)
    if opens_small or line.figures.isdisjoint(range(start, end)):
        return []
    digits = {
        position: str(mark.number)
        for position in range(start, end)
        if (mark := line.marks[position].get("numbers"))
    }
    closed = "".join(
        digits.get(position) or line.source(position, position + 1) for position in range(start, end)
    )
    closed = re.sub(r"[.,/-]", "", closed)
    return [closed, closed.upper()] if any(map(str.isdecimal, closed)) else []


def _distinctive(code: str) -> bool:
    digits = sum(map(str.isdecimal, code))
    mixed = digits and any(map(str.isalpha, code)) and len(code) > 3 and " " not in code
    return bool(mixed) or digits >= _DISTINCTIVE_DIGITS or "@" in code


def _failed_attempts(line: Line, slot: str) -> Iterator[Mention]:
    """A line that is one chunk with a digit in it was meant as the code."""
    if line and not _spaced(line.text.strip()) and any(map(str.isdecimal, line.text)):
        yield Mention(0, len(line), {slot: Option(None)})

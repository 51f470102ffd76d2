"""Email addresses, typed or spoken. email-validator judges each by its form alone, with no look-up.

A typed address can be nothing else, so it counts unasked. A spoken one ("kim dot lee at example dot
org") counts where it is expected or announced, since "look at example dot org" has the same shape.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from email_validator import EmailNotValidError, validate_email

from dlgkit.nlu.dictation import repeated
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList, words_in
from dlgkit.slot_types import Extractor
from dlgkit.slot_types.contacts import ContactHandler
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import EmailType

_CHUNK = re.compile(r"[^\s<>()\[\],;:\"“”]+")
_WRAPPING = ".!?'‘’*"
_MOST_ADDRESSES = 8
_MOST_TOKENS = 40
"""On each side of the "at". Spelling takes a token for each letter."""
_MOST_WORDS_IN_A_NAME = 3
"""A recogniser may split the name after the "at": "hot mail"."""


def checked(text: str) -> str | None:
    """The address with its domain in lower case, or None if it is not one."""
    try:
        return validate_email(text, check_deliverability=False).normalized
    except EmailNotValidError:
        return None


class EmailExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._signs = WordList(spec.language, "email_signs")
        self._leads = WordList(spec.language, "email_leads")
        self._asides = WordList(spec.language, "email_asides")
        self._names = words_in(spec.language, "names_and_words")

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        slots = [slot.name for slot in parse.slots_of(EmailType)]
        if not slots:
            return
        found = [each for each in _typed(parse.utterance) if not self._is_partly_spoken(parse, each[0])]
        typed = {position for span, _ in found for position in span}
        for span in self._signs.spans(parse.utterance.typed):
            is_at = self._signs.at(parse.utterance.typed, span.start) == (span.stop, "@")
            if is_at and span.start not in typed and len(found) < _MOST_ADDRESSES:
                found += self._spoken(parse, span)
        for span, candidate in found:
            yield Entity(span.start, span.stop, dict.fromkeys(slots, candidate))

    def _is_partly_spoken(self, parse: ParseState, typed: range) -> bool:
        """As "kim dot lee@example.org" is. A "plus" is more often an "and"."""
        words = parse.utterance.typed
        before = self._signs.until(words, typed.start) if typed.start > 1 else None
        after = self._signs.at(words, typed.stop) if typed.stop + 1 < len(words) else None
        return any(sign and sign[1] not in "@+" for sign in (before, after))

    def _spoken(self, parse: ParseState, at: range) -> list[tuple[range, SlotCandidate]]:
        utterance = parse.utterance
        start, end = self._mailbox_start(parse, at.start), self._domain_end(utterance, at.stop)
        if start == at.start or end == at.stop:
            return []
        address = checked(self._written(utterance, start, end))
        if address is None:  # "kim at example" is refused, but "I'm at work" is no try at an address
            is_whole_line = not parse.unexplained([*range(start), *range(end, len(utterance))])
            asked = any(parse.is_asked(slot.name) for slot in parse.slots_of(EmailType))
            is_a_try = asked and is_whole_line and end - 1 not in utterance.figures
            return [(range(start, end), SlotCandidate(None, MEDIUM))] if is_a_try else []
        announced = utterance.typed[at.start] == "@" or self._leads.spans(utterance.typed[:start])
        needs = Needs.NOTHING if announced else Needs.INVITATION
        return [(range(start, end), SlotCandidate(address, MEDIUM, needs))]

    def _mailbox_start(self, parse: ParseState, at: int) -> int:
        """Back from the "at", over any word that a sign joins on, and any that has no other use."""
        utterance, words = parse.utterance, parse.utterance.typed
        start = end = at
        if aside := self._asides.until(words, at):  # "kim lee, all one word, at ..."
            start = end = aside[0]
        while start > max(0, end - _MOST_TOKENS):
            if sign := self._signs.until(words, start):
                if sign[1] == "@":
                    break
                start = sign[0]
            elif self._goes_with_the_next(parse, start - 1, is_last=start == end):
                number = utterance.numbers_ending.get(start)
                start = number.start if number and number.spelled else start - 1
            else:
                break
        return start if start < end else at

    def _goes_with_the_next(self, parse: ParseState, position: int, *, is_last: bool) -> bool:
        utterance, following = parse.utterance, position + 1
        word, gap = utterance.typed[position], utterance.tokens[following].gap
        if " " not in gap or (not is_last and self._signs.at(utterance.typed, following)):
            return True
        is_a_pause = gap.strip() == "," and (
            following in utterance.numbers or self._asides.at(utterance.typed, following)
        )
        if not (gap.isspace() or is_a_pause):
            return False
        if len(word) == 1 or position in utterance.figures or utterance.starts("repeats", position):
            return True
        is_a_name = word in self._names or not utterance.lexicon.is_known(word)
        if is_a_name and parse.unexplained([position]):
            return True
        opens_line = position == 0 and not utterance.follows("text_leads", following)  # "me at ..."
        return is_last and (opens_line or not utterance.small[position])

    def _domain_end(self, utterance: Utterance, start: int) -> int:
        """On from the "at": a few words, then one for each dot, or its letters."""
        words, end, dotted = utterance.typed, start, False
        while end < min(len(words), start + _MOST_TOKENS):
            sign, gap = self._signs.at(words, end), utterance.tokens[end].gap
            is_spelled = len(words[end]) == len(words[end - 1]) == 1
            if sign and sign[1] == "@":  # the first "at" of "mail me at kim at example dot org"
                is_hour = sign[0] in utterance.figures
                return end if dotted and is_hour else start
            if sign and sign[0] < len(words):
                end, dotted = sign[0] + 1, dotted or sign[1] == "."
            elif end == start or " " not in gap:
                end, dotted = end + 1, dotted or gap == "."
            elif gap.isspace() and (is_spelled or (not dotted and end - start < _MOST_WORDS_IN_A_NAME)):
                end += 1
            else:
                break
        return end

    def _written(self, utterance: Utterance, start: int, end: int) -> str:
        words, pieces, position = utterance.typed, [], start
        while position < end:
            if position > start:
                pieces.append(utterance.tokens[position].gap.strip(" ,"))
            number = utterance.numbers.get(position)
            if sign := self._signs.at(words, position) or self._asides.at(words, position):
                position, piece = sign
            elif double := repeated(utterance, position):
                position, piece = double.end, double.text.lower()
            elif number and number.spelled and not number.ordinal and number.end <= end:
                position, piece = number.end, str(number.value)
            else:
                position, piece = position + 1, words[position]
            pieces.append(piece)
        return "".join(pieces)


def _typed(utterance: Utterance) -> Iterator[tuple[range, SlotCandidate]]:
    """Each stretch without a space that has text on both sides of an @."""
    if "@" not in utterance.plain:
        return
    chunks = (each for each in _CHUNK.finditer(utterance.plain) if "@" in each[0].strip(_WRAPPING + "@"))
    for chunk in islice(chunks, _MOST_ADDRESSES):
        text = chunk[0].strip(_WRAPPING)
        inside = [
            at for at, token in enumerate(utterance.tokens) if chunk.start() <= token.start < chunk.end()
        ]
        stem, _, last_word = text.rpartition(".")
        runs_into_thanks = utterance.starts("thanks", inside[-1]) and len(last_word) > 2  # "....org.Thanks"
        if runs_into_thanks and checked(stem):
            text, inside = stem, inside[:-1]
        address = checked(text)
        if address or any(map(str.isalpha, text.rpartition("@")[2][:1])):  # "lunch@1" is no try at one
            yield range(inside[0], inside[-1] + 1), SlotCandidate(address, HIGH)


class EmailHandler(ContactHandler[EmailType]):
    extractor = EmailExtractor
    need = "need_email"

    def parse(self, given: object) -> object:
        return checked(given.strip()) if isinstance(given, str) else None

    def example(self, now: dt.datetime) -> str:
        return self.type.sample

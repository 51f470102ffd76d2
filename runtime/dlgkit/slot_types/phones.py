"""Phone numbers, typed or spoken, as libphonenumber's data knows them.

A run of digits, in figures or in words, is read whole: one digit too many is a mistake to point out, and
never a digit to drop. It is cut only at punctuation, or before a number that counts something ("4 people").
Without a `region`, a number needs its country code.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType, ValidationResult

from dlgkit.nlu.dictation import Dictation, runs_of_pieces
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.parse_state import LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit.slot_types import Extractor, Phrase
from dlgkit.slot_types.contacts import ContactHandler
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import DateType, PatternType, PhoneType

_FEWEST_DIGITS = 5
"""Fewer are some other number, and no try at a phone's."""
_UNMISTAKABLE_DIGITS = 9
_MOST_PIECES = 24
_MOST_NUMBERS = 8


def judge(text: str, region: str | None) -> SlotCandidate:
    """The number in E.164, or the fault with it."""
    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return SlotCandidate(None, fault="" if region or text.startswith("+") else "need_country_code")
    e164 = phonenumbers.format_number(number, PhoneNumberFormat.E164)
    if phonenumbers.is_valid_number(number):
        return SlotCandidate(e164)
    if _is_like_a_mobile(number):
        return SlotCandidate(e164, LOW, Needs.INVITATION)
    is_long = phonenumbers.is_possible_number_with_reason(number) == ValidationResult.TOO_LONG
    is_short = len(str(number.national_number)) < len(_usual_mobile(number)) and not is_long
    return SlotCandidate(None, fault="phone_too_long" if is_long else "phone_too_short" if is_short else "")


def _usual_mobile(number: PhoneNumber) -> str:
    """The national digits of the example for the number's country."""
    region = phonenumbers.region_code_for_country_code(number.country_code or 0)
    example = phonenumbers.example_number_for_type(region, PhoneNumberType.MOBILE)
    return str(example.national_number) if example else ""


def _is_like_a_mobile(number: PhoneNumber) -> bool:
    """New ranges of mobiles open faster than an installed library learns of them."""
    digits, usual = str(number.national_number), _usual_mobile(number)
    return len(digits) == len(usual) and digits[0] == usual[0]


class PhoneExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._region = spec.region
        self._plus = WordList(spec.language, "phone_plus")

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        utterance, slots = parse.utterance, [slot.name for slot in parse.slots_of(PhoneType)]
        if not (slots and utterance.figures):
            return
        codes = [
            entity
            for entity in earlier
            for slot, option in entity.options.items()
            if option.value and isinstance(parse.slots[slot].type, DateType | PatternType)
        ]
        runs = (list(_stretches(utterance, run)) for run in runs_of_pieces(utterance, letters=False))
        for stretches in islice(filter(None, runs), _MOST_NUMBERS):
            readings = [self._reading(utterance, pieces, slots) for pieces in stretches]
            valid = [each for each in readings if each.options[slots[0]].value]
            whole = readings[0]
            is_another = any(code.start <= whole.start and whole.end <= code.end for code in codes)
            yield from valid or ([] if is_another else [whole])

    def _reading(self, utterance: Utterance, pieces: Sequence[Dictation], slots: Sequence[str]) -> Entity:
        start, end = pieces[0].start, pieces[-1].end
        digits = "".join(_digits(utterance, piece) for piece in pieces)
        has_plus = start > 0 and utterance.typed[start - 1] in self._plus
        candidate = judge("+" * has_plus + digits, self._region)

        if any(word.isalpha() for word in utterance.typed[start:end]):
            candidate = candidate.at_most(MEDIUM)
        if not candidate.value or len(digits) < _UNMISTAKABLE_DIGITS:
            candidate = candidate._replace(needs=Needs.INVITATION)
        return Entity(start - has_plus, end, dict.fromkeys(slots, candidate))


def _digits(utterance: Utterance, piece: Dictation) -> str:
    """In a phone number "eight hundred five" is 800 and then 5, unlike "eight hundred and five"."""
    number = utterance.numbers.get(piece.start)
    if number and number.spelled and not utterance.has("and", range(piece.start, piece.end)):
        hundreds, rest = divmod(int(piece.text), 100)
        if hundreds and rest:
            return f"{hundreds}00{rest}"
    return "".join(filter(str.isdecimal, piece.text))


def _stretches(utterance: Utterance, run: Sequence[Dictation]) -> Iterator[Sequence[Dictation]]:
    """The parts of a run that could be one number, the whole of it first."""
    if len(run) > _MOST_PIECES:
        return
    cuts = [at for at in range(1, len(run)) if set(utterance.tokens[run[at].start].gap) & set(",.")]
    starts, ends = [0, *cuts], [len(run), *reversed(cuts)]
    if not utterance.ends_phrase(run[-1].end):
        ends.append(len(run) - 1)
    if utterance.small[run[0].start]:  # "oh, 020..."
        starts.append(1)
    for start in starts:
        for end in ends:
            if sum(len(piece.text) for piece in run[start:end]) >= _FEWEST_DIGITS:
                yield run[start:end]


class PhoneHandler(ContactHandler[PhoneType]):
    extractor = PhoneExtractor
    need = "need_phone"

    def parse(self, given: object) -> object:
        """A channel may also give one as "tel:+44...", or as its country code and digits with no plus."""
        if isinstance(given, bool) or not isinstance(given, str | int):
            return None
        text = str(given).strip()
        return judge(text, self.region).value or (judge(f"+{text}", None).value if text.isdecimal() else None)

    def show(self, value: str, now: dt.datetime) -> str:
        """As people of the region write it, or with its code if it is another country's."""
        try:
            number = phonenumbers.parse(value, self.region)
        except phonenumbers.NumberParseException:  # an author's constant need not be a real number
            return value
        is_local = number.country_code == phonenumbers.country_code_for_region(self.region or "ZZ")
        form = PhoneNumberFormat.NATIONAL if is_local else PhoneNumberFormat.INTERNATIONAL
        return phonenumbers.format_number(number, form)

    def speak(self, value: str, now: dt.datetime) -> str:
        from dlgkit.nlu.spoken.aloud import spelled_out

        return spelled_out(re.sub(r"[-.]", " ", self.show(value, now)), self.language)

    def example(self, now: dt.datetime) -> str:
        mobile = phonenumbers.example_number_for_type(self.region or "ZZ", PhoneNumberType.MOBILE)
        e164 = phonenumbers.format_number(mobile, PhoneNumberFormat.E164) if mobile else self.type.sample
        return self.show(e164, now)

    def question(self, label: str) -> Phrase:
        """ "What is the mobile?" asks for no number."""
        says_number = WordList(self.language, "row_numbers").spans(words_of(label))
        return Phrase("ask_other" if says_number else "ask_phone")

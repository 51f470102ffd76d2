"""Phone numbers, typed or spoken, as libphonenumber's data knows them.

A run of digits, in figures or in words, is read whole: one digit too many is a mistake to point out, and
never a digit to drop. It is cut only at punctuation, or before a number that counts something ("4 people").
Without a `region`, a number needs its country code.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType, ValidationResult

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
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
_MOST_GROUPS = 20
_BETWEEN_GROUPS = re.compile(r"[\s(),.\-‐‑–]*")
_FIGURES = re.compile(r"\d+([.\-/]\d+)*")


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


class _Group(NamedTuple):
    start: int
    end: int
    digits: str
    spoken: bool


class PhoneExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._region = spec.region
        self._digits = WordList(spec.language, "phone_digits")
        self._repeats = WordList(spec.language, "phone_repeats")

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        slots = [slot.name for slot in parse.slots_of(PhoneType)]
        if not (slots and parse.utterance.figures):
            return
        codes = [
            (each.start, each.end)
            for each in earlier
            for slot, option in each.options.items()
            if option.value and isinstance(parse.slots[slot].type, DateType | PatternType)
        ]
        for run in self._runs(parse.utterance):
            readings = [(groups, self._candidate(groups)) for groups in _stretches(parse.utterance, run)]
            valid = [(groups, each) for groups, each in readings if each.value]
            is_another = any(start <= run[0].start and run[-1].end <= end for start, end in codes)
            for groups, candidate in valid or ([] if is_another else readings[:1]):
                yield Entity(groups[0].start, groups[-1].end, dict.fromkeys(slots, candidate))

    def _candidate(self, groups: Sequence[_Group]) -> SlotCandidate:
        digits = "".join(group.digits for group in groups)
        candidate = judge(digits, self._region)
        unasked = candidate.value and len(digits) >= _UNMISTAKABLE_DIGITS
        return candidate._replace(
            confidence=min(candidate.confidence, MEDIUM if any(each.spoken for each in groups) else HIGH),
            needs=candidate.needs if unasked else Needs.INVITATION,
        )

    def _runs(self, utterance: Utterance) -> Iterator[list[_Group]]:
        position = 0
        while position < len(utterance):
            run: list[_Group] = []
            while len(run) < _MOST_GROUPS and (group := self._group(utterance, position)):
                is_parted = not _BETWEEN_GROUPS.fullmatch(utterance.tokens[position].gap)
                if run and (is_parted or group.digits == "+"):
                    break
                run.append(group)
                position = group.end
            if run:
                yield run
            else:
                position += 1

    def _group(self, utterance: Utterance, start: int) -> _Group | None:
        if start == len(utterance):
            return None
        words, number = utterance.typed, utterance.numbers.get(start)
        if _FIGURES.fullmatch(words[start]):
            return _Group(start, start + 1, re.sub(r"\D", "", words[start]), spoken=False)
        if digit := self._digits.at(words, start):
            return _Group(start, *digit, spoken=words[start] != "+")
        if repeat := self._repeats.at(words, start):  # "double oh"
            end, times = repeat
            repeated = None if self._repeats.at(words, end) else self._group(utterance, end)
            if repeated:
                digits = repeated.digits[0] * int(times) + repeated.digits[1:]
                return _Group(start, repeated.end, digits, spoken=True)
        if number and number.spelled and isinstance(number.value, int) and not number.ordinal:
            return _Group(start, number.end, _as_dictated(utterance, number), spoken=True)
        return None


def _as_dictated(utterance: Utterance, number: Number) -> str:
    """ "Eight hundred five" is 800 and then 5, unlike "eight hundred and five"."""
    value, span = abs(int(number.value)), range(number.start, number.end)
    rest = value % 100
    return f"{value - rest}{rest}" if 0 < rest < value and not utterance.has("and", span) else str(value)


def _stretches(utterance: Utterance, run: Sequence[_Group]) -> Iterator[Sequence[_Group]]:
    """The parts of a run that could be one number, the whole of it first."""
    cuts = [at for at in range(1, len(run)) if set(utterance.tokens[run[at].start].gap) & set(",.")]
    starts, ends = [0, *cuts], [len(run), *reversed(cuts)]
    if not utterance.ends_phrase(run[-1].end):
        ends.append(len(run) - 1)
    if run[0].spoken and utterance.small[run[0].start]:  # "oh, 020..."
        starts.append(1)
    for start in starts:
        for end in ends:
            if sum(len(group.digits) for group in run[start:end]) >= _FEWEST_DIGITS:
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

"""Sums of money, as exact Decimals in the slot's own currency. Babel names currencies and writes sums.

- A sum with a currency counts unasked. A bare number must be expected or cued, or follow a task's phrase.
  Beside another value, it counts if the slot is empty and no other could take it.
- Another currency is a fault, which names it. It is never converted or relabelled.
- A word that several currencies share, such as "$", is the region's if it can be, or else the slot's.
- A sum finer than the currency's smallest coin is refused, and never rounded.
"""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import NamedTuple

from babel import Locale, localedata, numbers

from dlgkit.nlu.lexicon import Lexicon, MarkList
from dlgkit.nlu.parse_state import HIGH, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.units import cents_at
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit_dsl.model.spec import Language, Slot, Spec
from dlgkit_dsl.model.types import MoneyType, NumberType, TimeType

_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?:(?P<mark>[.,\s’'])\d{3})+)(?:(?!(?P=mark))[.,](?P<part>\d\d?))?"
)
_PLAIN = re.compile(r"(?P<whole>\d+)(?:[.,](?P<part>\d+))?")
_WITH_CENTS = re.compile(r"\d+[.,]\d\d")
_AFTER_A_SUM: tuple[MarkList, ...] = (
    "sum_endings",
    "qualifiers_after",
    "alterations_after",
    "relative_years",
    "subjects",
)
_LONGEST_SUM = 24
_MOST_GROUPS = 6
_MOST_SUMS = 100
_EXAMPLE = Decimal(20)


def _locale(language: Language, region: str | None) -> Locale:
    names = (f"{language.phrases['locale']}_{region}", language.phrases["locale"], "en")
    return Locale.parse(next(filter(localedata.exists, names)))


def _from_figures(text: str) -> Decimal | None:
    """Any locale's way to write a sum: "1,200.50", "1.200,50" or "1 200,50"."""
    match = _GROUPED.fullmatch(text) or _PLAIN.fullmatch(text)
    if match is None:
        return None
    whole = re.sub(r"\D", "", match["whole"])
    return Decimal(f"{whole}.{match['part']}" if match["part"] else whole)


def _fit(kind: MoneyType, amount: Decimal) -> Decimal | None:
    """The amount to the currency's number of places, if it is in range and loses nothing by that."""
    try:
        exact = amount.quantize(Decimal(10) ** -numbers.get_currency_precision(kind.currency))
    except InvalidOperation:
        return None
    return exact if kind.accepts(exact) and exact == amount else None


class _Sum(NamedTuple):
    start: int
    end: int
    amount: Decimal
    currencies: Sequence[str] = ()
    """Those that its words could mean, the likeliest first."""
    confidence: float = HIGH
    bare: bool = False
    """Nothing but its place says that it is money."""
    otherwise: Decimal | None = None
    """The 250 of "two fifty", for a slot that cannot take 2.50."""


class _Place(NamedTuple):
    """Where a bare number stands."""

    among_values: bool
    ends_phrase: bool
    """No noun of its own follows it."""


class MoneyExtractor(Extractor):
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        locale = _locale(spec.language, spec.region)
        self._local = numbers.get_territory_currencies(spec.region) if spec.region else []
        self._notes = WordList(spec.language, "banknotes")
        self._coins = WordList(spec.language, "coins")
        self._names = WordList(spec.language, "currency_names")
        self._codes = {
            code for region in locale.territories for code in numbers.get_territory_currencies(str(region))
        }
        self._signs: dict[str, str] = {}
        for code in sorted(self._codes):
            for count in (None, 1, 2):
                if (name := numbers.get_currency_name(code, count, locale)) != code:
                    self._names.add(name, code)
            sign = numbers.get_currency_symbol(code, locale)
            if len(sign) == 1 or sign[-1] not in self._signs:
                self._signs[sign[-1]] = code
            if sign[-1] in "$£" and len(sign) > 1:  # "US$"
                self._names.add(sign, code)
        for sign, code in self._signs.items():
            if unicodedata.category(sign) == "Sc":
                self._names.add(sign, code)
        for slot in spec.slots.values():
            if isinstance(slot.type, MoneyType):
                self._names.add(slot.type.currency, slot.type.currency)

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterator[Entity]:
        slots = parse.slots_of(MoneyType)
        if not slots:
            return
        values = [each for each in earlier if not any(it.needs for it in each.options.values())]
        value_starts, value_ends = {each.start for each in values}, {each.end for each in values}
        for found in islice(self._sums(parse.utterance), _MOST_SUMS):
            after_a_value = found.start in value_ends and found.start - 1 not in parse.utterance.figures
            before_a_cue = any(hit.cue.kind == "before" for hit in parse.hits_from.get(found.end, ()))
            # "75 tomorrow"
            before_a_value = found.end in value_starts and found.end in parse.utterance.figures
            place = _Place(
                among_values=after_a_value or (found.start == 0 and (before_a_cue or before_a_value)),
                ends_phrase=before_a_value or _ends_phrase(parse.utterance, found.end),
            )
            options = {slot.name: self._candidate(parse, slot, found, place) for slot in slots}
            yield Entity(found.start, found.end, options)

    def _candidate(self, parse: ParseState, slot: Slot, found: _Sum, place: _Place) -> SlotCandidate:
        assert isinstance(slot.type, MoneyType)
        utterance, own = parse.utterance, slot.type.currency
        lead_end = utterance.past("place_leads", found.end)
        wanted_in = self._currency_after(utterance, lead_end) if lead_end > found.end else None
        currencies = wanted_in[1] if wanted_in else found.currencies  # "£30 in dollars"
        meant = next((code for code in (*self._local, own, *currencies) if code in currencies), own)
        if meant != own:
            return SlotCandidate(None, fault=meant)
        value = _fit(slot.type, found.amount)
        if value is None and found.otherwise:
            value = _fit(slot.type, found.otherwise)
        if not found.bare:
            return SlotCandidate(value, found.confidence)
        number = utterance.numbers.get(found.start)
        is_pronoun = number and number.may_be_pronoun and utterance.follows("pointers", found.start)
        counts_people = utterance.joined(found.end) and utterance.starts("people", found.end)
        if is_pronoun or counts_people or not place.ends_phrase:  # "that one", "2 boxes"
            return SlotCandidate(value, MEDIUM, Needs.CUE)
        stands_alone = utterance.clauses[found.start] == range(found.start, found.end)
        if stands_alone and _WITH_CENTS.fullmatch(utterance.source(found.start, found.end)):  # ", 32.80"
            needs = Needs.INVITATION if parse.slots_of(TimeType, NumberType) else Needs.NOTHING
            return SlotCandidate(value, found.confidence, needs)
        takers = [each.name for each in parse.slots_of(MoneyType, NumberType, TimeType)]
        is_plain = place.among_values and value and takers == [slot.name] and slot.name not in parse.known
        if found.start - 1 in parse.taken or is_plain:  # "transfer 40", "the gym 40", "40 to the gym"
            return SlotCandidate(value, min(found.confidence, HIGH if parse.expects(slot.name) else MEDIUM))
        return SlotCandidate(value, found.confidence, Needs.INVITATION)

    def _sums(self, utterance: Utterance) -> Iterator[_Sum]:
        for position in utterance.span:
            if note := self._notes.at(utterance.words, position):  # "a fiver"
                amount, *currencies = note[1].split()
                yield _Sum(position, note[0], Decimal(amount), currencies)
            elif figures := _figures_at(utterance, position):
                yield from self._with_currency(utterance, figures)
            elif article := utterance.marks[position].get("counts"):
                one = _Sum(position, article.end, Decimal(article.number), confidence=MEDIUM, bare=True)
                named = utterance.joined(one.end) and self._currency_after(utterance, one.end)
                if named and one.end not in utterance.figures and utterance.words[one.end].isalpha():
                    yield from self._with_currency(utterance, one)  # "a dollar fifty"

    def _with_currency(self, utterance: Utterance, figures: _Sum) -> Iterator[_Sum]:
        """Each way to read the figures and the words around them. The longest will win."""
        before = self._currency_before(utterance, figures.start)
        after = self._currency_after(utterance, figures.end)
        if before and after and not set(before[1]) & set(after[1]):  # "£5 $7"
            after = None
        start, end = before[0] if before else figures.start, after[0] if after else figures.end
        currencies = min((each[1] for each in (before, after) if each), key=len, default=())
        is_negative = start < figures.start and utterance.tokens[start].gap.strip() == "-"
        is_negative = is_negative and not utterance.tokens[start].gap.endswith(" ")
        amount = -figures.amount if is_negative else figures.amount
        whole = _Sum(start, end, amount, currencies, figures.confidence, bare=not currencies)

        if not currencies and utterance.joined(end) and utterance.starts("cents", end):
            _, codes = self._coins.at(utterance.words, end) or (end, "")
            yield _Sum(start, utterance.past("cents", end), amount / 100, codes.split(), figures.confidence)
            return
        yield whole
        if amount % 1 == 0 and (cents := cents_at(utterance, end)):
            spoken = utterance.words[figures.start].isalpha() and cents.spelled and cents.start == end
            is_named = bool(after) or utterance.follows("cents", cents.end)
            if is_named or (spoken and cents.value >= 10):  # "twelve pounds fifty", or just "twelve fifty"
                total = amount + Decimal(cents.value).copy_sign(amount) / 100
                both = whole._replace(end=cents.end, amount=total, confidence=HIGH)
                yield both if is_named else both._replace(confidence=MEDIUM, otherwise=total * 100)

    def _currency_before(self, utterance: Utterance, start: int) -> tuple[int, list[str]] | None:
        """A sign or a code, and where it starts. A name in words comes only after its number."""
        if signed := self._sign_in(utterance.tokens[start].gap):
            return start, signed
        if start == 0 or utterance.tokens[start].gap.strip(" .-\u00a0\u202f"):
            return None
        named = self._names.until(utterance.words, start) or self._code_at(utterance, start - 1, start - 1)
        word = utterance.words[start - 1]
        is_word = word.isalpha() and word.upper() not in self._codes
        if named is None or is_word:
            return None
        after_figures = named[0] > 0 and utterance.words[named[0] - 1][0].isdecimal()
        if after_figures and word.isalpha():  # "5 USD 10"
            return None
        if named[0] < start - 1 and utterance.tokens[start - 1].gap:  # "a $5 note" has no "A$"
            named = self._names.until(utterance.words[start - 1 : start], 1)
            return (start - 1, named[1].split()) if named else None
        return named[0], named[1].split()

    def _currency_after(self, utterance: Utterance, end: int) -> tuple[int, list[str]] | None:
        is_next_sum = end in utterance.span and utterance.tokens[end].gap and end + 1 in utterance.numbers
        if is_next_sum and not utterance.gap_after(end):  # "2 £5 notes"
            return None
        if not is_next_sum and (signed := self._sign_in(utterance.gap_after(end - 1))):
            return end, signed
        if not utterance.joined(end):
            return None
        named = self._names.at(utterance.words, end) or self._code_at(utterance, end, end + 1)
        return (named[0], named[1].split()) if named else None

    def _code_at(self, utterance: Utterance, position: int, edge: int) -> tuple[int, str] | None:
        """Codes such as ALL and TRY are also words, so those need their capitals."""
        typed = utterance.source(position, position + 1)
        is_known = utterance.lexicon.is_known(utterance.typed[position])
        is_word = is_known and not utterance.starts("currencies", position)
        has_its_capitals = typed.isupper() and not utterance.text.isupper()
        is_code = typed.upper() in self._codes and (has_its_capitals or not is_word)
        return (edge, typed.upper()) if is_code else None

    def _sign_in(self, gap: str) -> list[str]:
        """A rarer sign, such as ₪, is no token. One that Babel has for no currency stands for itself."""
        return [self._signs.get(each, each) for each in gap if unicodedata.category(each) == "Sc"]


def _ends_phrase(utterance: Utterance, end: int) -> bool:
    return utterance.ends_phrase(end) or not utterance.marks[end].keys().isdisjoint(_AFTER_A_SUM)


def _figures_at(utterance: Utterance, start: int) -> _Sum | None:
    """The language's own reading of a number, or else another locale's."""
    number = utterance.numbers.get(start)
    if utterance.words[start][0].isdecimal():
        for end in range(min(len(utterance), start + _MOST_GROUPS), number.end if number else start, -1):
            text = utterance.source(start, end)
            if len(text) <= _LONGEST_SUM and (amount := _from_figures(text)) is not None:
                return _Sum(start, end, amount, (), MEDIUM, bare=True)
    loose = utterance.marks[start].get("loose_numbers")
    if loose and utterance.follows("multipliers", loose.end):  # "a couple of hundred"
        return _Sum(start, loose.end, Decimal(loose.number), (), MEDIUM, bare=True)
    if number is None or number.ordinal or abs(number.value) >= 10**_LONGEST_SUM:
        return None
    return _Sum(start, number.end, Decimal(str(number.value)), (), HIGH if number.sure else MEDIUM, bare=True)


class MoneyHandler(TypeHandler[MoneyType]):
    extractor = MoneyExtractor

    def parse(self, given: object) -> object:
        return _from_figures(given.strip()) if isinstance(given, str) else given

    def show(self, value: Decimal, now: dt.datetime) -> str:
        return numbers.format_currency(value, self.type.currency, locale=_locale(self.language, self.region))

    @property
    def look(self) -> tuple[type, str]:
        return MoneyType, self.type.currency

    def example(self, now: dt.datetime) -> str:
        nearest_end = min(self.type.ends, key=lambda end: abs(end - _EXAMPLE))
        return self.show(nearest_end if self.type.out_of_range(_EXAMPLE) else _EXAMPLE, now)

    def hint(self, now: dt.datetime) -> Phrase | None:
        if self.type.low is None or self.type.high is None:
            return None
        low, high = (self.show(end, now) for end in self.type.ends)
        return Phrase("need_amount_between", {"low": low, "high": high})

    def refusal(self, now: dt.datetime) -> Phrase:
        return self.hint(now) or Phrase("need_amount", {"example": self.example(now)})

    def objection(self, fault: str, now: dt.datetime) -> Phrase:
        """The fault is the code of the currency that the user gave."""
        locale = _locale(self.language, self.region)
        own, given = (numbers.get_currency_name(code, 2, locale) for code in (self.type.currency, fault))
        return Phrase("need_currency", {"currency": own, "given": given})

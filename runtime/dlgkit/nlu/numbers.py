"""Numbers in digits or in words, read from a language's tables.

Numbers never overlap, and each is as long as it can be: its digits or words, then a fraction, then a scale
("million") with whatever fits under it, then a sign. Words make one number only while each fits in the zeros
that those before it left, so "twenty one" is one number and "seven thirty" is two.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit.nlu.words import PhraseIndex, Token, numbered_in, phrases_in, setting, words_of
from dlgkit_dsl.model.spec import Language

_MOST_DIGITS = 24
_MOST_WORDS = 24
_FRACTIONS = {"1/2": 0.5, "1/4": 0.25, "3/4": 0.75}
_LINKS = (
    *("number_joiners", "decimal_point", "and_a_half", "minus", "ordinal_endings"),
    *("currencies", "units", "am_marks", "pm_marks", "approximations"),
)
_GROUP_GAPS = (" ", "\u00a0", "\u202f", "\u2009", "'", "’")
_GROUP = re.compile(r"\d{3}([.,]\d\d?)?")
_DECIMAL = re.compile(r"\d+([.,]\d+)?")
_SCALES = ("multipliers", "digit_multipliers")


class Number(NamedTuple):
    value: int | float
    start: int
    end: int
    """Positions among the tokens; `end` is one past the last."""
    ordinal: bool = False
    spelled: bool = False
    sure: bool = True
    """False where a typo was mended, or where it could be two numbers, as "1 500" could."""

    @property
    def may_be_pronoun(self) -> bool:
        """The word for 1 is also a pronoun ("that one") or an article ("uma mesa") in many languages."""
        return self.spelled and self.value == 1 and not self.ordinal


class NumberReader:
    def __init__(self, language: Language) -> None:
        self._words: PhraseIndex[tuple[str, int]] = PhraseIndex()
        for role in ("numbers", "multipliers", "ordinals", "digit_multipliers", "money_multipliers"):
            for phrase, value in numbered_in(language, role):
                self._words.add(words_of(phrase), (role, value))
        self._fractions: PhraseIndex[int] = PhraseIndex()
        for phrase, hundredths in numbered_in(language, "fractions"):
            self._fractions.add(words_of(phrase), hundredths)
        self._zeros = {word for word, digit in numbered_in(language, "spoken_digits") if digit == 0}
        self._months = {words_of(name) for name, _ in numbered_in(language, "months")}
        self._links: PhraseIndex[str] = PhraseIndex()
        for role in _LINKS:
            for phrase in phrases_in(language, role):
                self._links.add(words_of(phrase), role)
        opening = [
            phrase
            for role in ("numbers", "multipliers", "ordinals", "fractions")
            for phrase, _ in numbered_in(language, role)
        ]
        self._openings: PhraseIndex[bool] = PhraseIndex()
        for phrase in (*opening, *phrases_in(language, "decimal_point")):
            self._openings.add(words_of(phrase), True)
        later_words = {word for phrase in self._openings.beginnings for word in phrase.split()[1:]}
        self._continuations = self._words.beginnings | self._links.beginnings | later_words
        decimal_mark = setting(language, "decimal_mark", (".", ","))
        self._group_mark = "." if decimal_mark == "," else ","
        self._grouped = re.compile(rf"[1-9]\d{{0,2}}([{self._group_mark}]\d{{3}})+([{decimal_mark}]\d+)?")

    def find(self, tokens: Sequence[Token], mended: list[str] | None = None) -> Iterator[Number]:
        """Every number in a line, in order. `mended` has the tokens' words with their typos put right."""
        words, free = mended or [token.word for token in tokens], 0
        openings = self._openings.beginnings
        for start, word in enumerate(words):
            may_open = word[:1].isdecimal() or (word in openings and self._openings.at(words, start))
            if may_open and start >= free and (number := self._number(tokens, words, start)):
                subtracts = 0 < free == start - 1 and not tokens[free].gap.strip()
                signed = self._signed(tokens, words, number, may_look_back=not subtracts)
                free = number.end
                as_typed = [token.word for token in tokens[start:free]] == words[start:free]
                yield signed if as_typed else signed._replace(sure=False)

    def may_be_among(self, words: Sequence[str]) -> bool:
        return any(word[:1].isdecimal() or self._words.get(word) for word in words)

    def scale_of(self, word: str) -> int:
        """What a word such as "thousand" multiplies by, or 0."""
        role, factor, _ = self._word([word], 0)
        return factor if role in _SCALES else 0

    def _number(self, tokens: Sequence[Token], words: list[str], start: int) -> Number | None:
        role, value = (self._words.get(words[start]) or [(None, 0)])[0]
        if role == "numbers" and not self._may_go_on(words, start + 1):  # Most are a single word.
            return Number(value, start, start + 1, spelled=True)
        number = self._unscaled(tokens, words, start)
        if number is None or number.ordinal or not self._may_go_on(words, number.end):
            return number
        number, scale = self._scaled(tokens, words, number)
        while scale >= 100 and number.end - start < _MOST_WORDS:  # "2 million 500 thousand"
            rest_start = self._link(words, number.end, "number_joiners") or number.end
            if rest_start == len(words) or tokens[number.end].gap.strip():
                break
            rest = self._unscaled(tokens, words, rest_start)
            if rest is None or rest.ordinal:
                break
            rest, smaller = self._scaled(tokens, words, rest)
            counts_a_noun = not smaller and self._counts_a_noun(tokens, words, rest)
            if rest.value >= scale or counts_a_noun:
                break
            number, scale = number._replace(value=_tidy(number.value + rest.value), end=rest.end), smaller
        return number

    def _may_go_on(self, words: list[str], end: int) -> bool:
        """Most numbers are followed by a word that no table has."""
        return end < len(words) and (words[end] in self._continuations or words[end][:1].isdecimal())

    def _counts_a_noun(self, tokens: Sequence[Token], words: list[str], number: Number) -> bool:
        """The 2 of "5 thousand and 2 tickets" may, though not that of "5 thousand and 2 euros"."""
        goes_on = number.end < len(words) and not tokens[number.end].gap.strip()
        return goes_on and number.value < 20 and not self._link(words, number.end, "currencies")

    def _unscaled(self, tokens: Sequence[Token], words: list[str], start: int) -> Number | None:
        if words[start][:1].isdecimal():
            number = self._in_digits(tokens, words, start)
        elif number := self._part_of_a_scale(words, start):
            return number
        else:
            number = self._in_words(tokens, words, start)
        if number:
            return self._with_fraction(tokens, words, number)
        opens_clause = (
            start == 0 or tokens[start].gap.strip() or self._link(words, start - 1, "approximations")
        )
        if opens_clause and self._link(words, start, "decimal_point"):  # "point five"
            number = self._with_fraction(tokens, words, Number(0, start, start, spelled=True))
        return number if number and number.end > start else None

    def _part_of_a_scale(self, words: list[str], start: int) -> Number | None:
        """The "half a" of "half a million"."""
        for end, (hundredths, *_) in reversed(self._fractions.at(words, start)):
            if self._word(words, end)[0] in _SCALES:
                return Number(hundredths / 100, start, end, spelled=True)
        return None

    def _scaled(self, tokens: Sequence[Token], words: list[str], number: Number) -> tuple[Number, int]:
        """With the scales that follow it ("5 hundred thousand", "2k"), and their product, or 0 for none."""
        scale = 0
        while number.end < len(words) and not tokens[number.end].gap.strip(" -"):
            role, factor, end = self._word(words, number.end)
            beside_currency = role == "money_multipliers" and (
                self._link(words, end, "currencies")
                or (number.start and self._link(words, number.start - 1, "currencies"))
            )
            if (
                not (role in _SCALES or beside_currency)
                or factor <= scale
                or words[number.end] != words[end - 1]
            ):
                break
            number, scale = number._replace(value=_tidy(number.value * factor), end=end), factor
        if scale and (end := self._link(words, number.end, "and_a_half") or 0):
            return number._replace(value=_tidy(number.value + scale / 2), end=end), 0
        return number, scale

    def _in_digits(self, tokens: Sequence[Token], words: list[str], start: int) -> Number | None:
        end = self._end_of_groups(tokens, words, start)
        digits = "".join(words[start:end])
        if self._grouped.fullmatch(digits):
            digits = digits.replace(self._group_mark, "")
        if fraction := _FRACTIONS.get(digits.replace("⁄", "/")):
            is_amount = "⁄" in digits or self._word(words, end)[0] in _SCALES  # "1/2" alone may be a date
            return Number(fraction, start, end) if is_amount else None
        if len(digits) > _MOST_DIGITS or not _DECIMAL.fullmatch(digits):
            return None
        if digits.isdecimal() and _after_bare_point(tokens, start):
            digits = f"0.{digits}"
        value = int(digits) if digits.isdecimal() else float(digits.replace(",", "."))
        if digits.isdecimal() and self._link(words, end, "ordinal_endings") and tokens[end].gap in ("", "."):
            return Number(value, start, end + 1, ordinal=True)
        may_be_two = end == start + 2 and tokens[start + 1].gap == " " and words[start + 1][0] != "0"
        return Number(value, start, end, sure=not may_be_two)

    def _end_of_groups(self, tokens: Sequence[Token], words: list[str], start: int) -> int:
        """ "1 500 000" is one number. "2 500ml", "June 5 730" and "202 555 0143" are not."""
        end = start + 1
        if len(words[start]) > 3 or not words[start].isdecimal() or words[start][0] == "0":
            return end
        while end < len(words) and end - start < 5 and tokens[end].gap in _GROUP_GAPS:
            if not (words[end - 1].isdecimal() and _GROUP.fullmatch(words[end])):
                break
            end += 1
        if end == start + 1:
            return end
        before = words[start - 1] if start else ""
        in_a_row = any(
            0 < joint < len(words) and words[at][:1].isdecimal() and tokens[joint].gap == " "
            for at, joint in ((start - 1, start), (end, end))
        )
        measures = any(self._link(words, end, role) for role in ("units", "am_marks", "pm_marks"))
        apart = in_a_row or (before,) in self._months or (measures and words[start + 1][0] != "0")
        return start + 1 if apart else end

    def _in_words(self, tokens: Sequence[Token], words: list[str], start: int) -> Number | None:
        parts: list[int] = []
        end, ordinal = start, False
        while end - start < _MOST_WORDS:
            joiner_end = self._link(words, end, "number_joiners") if parts else None
            role, value, after = self._word(words, joiner_end or end)
            if role in (None, "digit_multipliers", "money_multipliers") or (ordinal and role != "ordinals"):
                break
            punctuated = bool(parts and tokens[end].gap.strip(" -"))
            if punctuated or not _absorb(parts, value, multiplies=role == "multipliers"):
                break
            end, ordinal = after, role == "ordinals"
            if not self._may_go_on(words, end):
                break
        return Number(sum(parts), start, end, ordinal, spelled=True) if parts else None

    def _with_fraction(self, tokens: Sequence[Token], words: list[str], number: Number) -> Number:
        """ "Two and a half", "2 1/2", "two point five"."""
        if number.ordinal or isinstance(number.value, float) or not self._may_go_on(words, number.end):
            return number
        if end := self._link(words, number.end, "and_a_half"):
            role, scale, _ = self._word(words, number.end - 1)  # "a million and a half"
            half = scale / 2 if role in _SCALES else 0.5
            return number._replace(value=_tidy(number.value + half), end=end)
        if joiner_end := self._link(words, number.end, "number_joiners"):
            end, hundredths = self._fractions.longest(words, joiner_end) or (0, 0)
            if hundredths in (25, 75) and number.value < 100:
                return number._replace(value=number.value + hundredths / 100, end=end)
        for token in tokens[number.end : number.end + 1]:
            fraction = _FRACTIONS.get(token.word.replace("⁄", "/"))
            if fraction and not token.gap.strip():
                return number._replace(value=number.value + fraction, end=number.end + 1)
        digits, end = "", self._link(words, number.end, "decimal_point")
        while end and end < len(words) and len(digits) < _MOST_DIGITS and not tokens[end].gap.strip(" -"):
            role, digit, after = self._word(words, end)
            if words[end].isdecimal() and len(words[end]) < _MOST_DIGITS:
                end, digits = end + 1, digits + words[end]
            elif role == "numbers":
                after_tens = (
                    len(digits) > 1 and digits[-1] == "0" and 0 < digit < 10 and self._is_tens(words, end - 1)
                )
                end, digits = after, (digits[:-1] if after_tens else digits) + str(abs(digit))
            elif words[end] in self._zeros:
                end, digits = end + 1, digits + "0"
            else:
                break
        return number._replace(value=float(f"{number.value}.{digits}"), end=end) if end and digits else number

    def _is_tens(self, words: list[str], position: int) -> bool:
        return self._word(words, position)[1] >= 20

    def _signed(
        self, tokens: Sequence[Token], words: list[str], number: Number, *, may_look_back: bool
    ) -> Number:
        """A dash is a minus only where it touches the number and nothing before. "9 minus 2" has none."""
        start, gap = number.start, tokens[number.start].gap.removesuffix(".")
        opens_line = start == 0 and gap in ("-", "−")
        if opens_line or gap.endswith((" -", " −")):
            return number._replace(value=-number.value)
        if start and may_look_back and self._link(words, start - 1, "minus") == start:
            if any(
                self._link(words, at, "approximations") == start for at in range(max(start - 3, 0), start)
            ):
                return number  # "pelo menos 5"
            return number._replace(value=-number.value, start=start - 1)
        return number

    def _word(self, words: list[str], start: int) -> tuple[str | None, int, int]:
        """The word list, value and end of the number word here. The list is None if there is none."""
        end, (role, value) = self._words.longest(words, start) or (start, (None, 0))
        return role, value, end

    def _link(self, words: list[str], start: int, role: str) -> int | None:
        for end, roles in reversed(self._links.at(words, start)):
            if role in roles:
                return end
        return None


def _tidy(value: float) -> int | float:
    rounded = round(value, 6)
    return int(rounded) if rounded == int(rounded) else rounded


def _after_bare_point(tokens: Sequence[Token], start: int) -> bool:
    """As in ".5" and "$.99", but not "no.5" or "well...5"."""
    gap = tokens[start].gap
    opens = not start or not tokens[start - 1].word.isalnum()
    return gap.endswith((" .", "-.")) or (gap == "." and opens)


def _absorb(parts: list[int], value: int, *, multiplies: bool) -> bool:
    """Takes one more word into a number, if it belongs there."""
    if multiplies:
        smaller = [part for part in parts if part < value]
        if parts and not smaller and parts[-1] < value * 10:
            return False
        parts[len(parts) - len(smaller) :] = [(sum(smaller) or 1) * value]
        return True
    if parts and (not value or parts[-1] < 20 or parts[-1] % 10 ** len(str(value))):
        return False
    parts.append(value)
    return True

"""Numbers in digits or in words, read from a language's tables.

Numbers never overlap, and each is as long as it can be: its digits or words, then a fraction, then a
sign. Words make one number only while each fits in the zeros that those before it left, so "twenty one"
is one number and "seven thirty" is two.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit.nlu.words import PhraseIndex, Token, numbered_in, phrases_in, setting, words_of
from dlgkit_dsl.model.spec import Language

_MOST_DIGITS = 24
_MOST_WORDS = 24
_FRACTIONS = {"1/2": 0.5, "1/4": 0.25, "3/4": 0.75}


class Number(NamedTuple):
    value: int | float
    start: int
    end: int
    """Positions among the tokens; `end` is one past the last."""
    ordinal: bool = False
    spelled: bool = False

    @property
    def may_be_pronoun(self) -> bool:
        """The word for 1 is also a pronoun ("that one") or an article ("uma mesa") in many languages."""
        return self.spelled and self.value == 1 and not self.ordinal


class NumberReader:
    def __init__(self, language: Language) -> None:
        self._words: PhraseIndex[tuple[str, int]] = PhraseIndex()
        for role in ("numbers", "multipliers", "ordinals", "digit_multipliers"):
            for phrase, value in numbered_in(language, role):
                self._words.add(words_of(phrase), (role, value))
        self._links: PhraseIndex[str] = PhraseIndex()
        for role in ("number_joiners", "decimal_point", "and_a_half", "minus", "ordinal_endings"):
            for phrase in phrases_in(language, role):
                self._links.add(words_of(phrase), role)
        decimal_mark = setting(language, "decimal_mark", (".", ","))
        self._group_mark = "." if decimal_mark == "," else ","
        self._grouped = re.compile(rf"[1-9]\d{{0,2}}([{self._group_mark}]\d{{3}})+([{decimal_mark}]\d+)?")

    def find(self, tokens: Sequence[Token], mended: list[str] | None = None) -> Iterator[Number]:
        """Every number in a line, in order. `mended` has the tokens' words with their typos put right."""
        words, free = mended or [token.word for token in tokens], 0
        for start, word in enumerate(words):
            if start < free or not (word[:1].isdecimal() or self._words.longest(words, start)):
                continue
            if number := self._in_digits(tokens, words, start) or self._in_words(tokens, words, start):
                number = self._with_fraction(tokens, words, number)
                free = number.end
                yield self._signed(tokens, words, number)

    def _in_digits(self, tokens: Sequence[Token], words: list[str], start: int) -> Number | None:
        digits, end = words[start], start + 1
        if self._grouped.fullmatch(digits):
            digits = digits.replace(self._group_mark, "")
        if len(digits) > _MOST_DIGITS or not re.fullmatch(r"\d+([.,]\d+)?", digits):
            return None
        if digits.isdecimal() and _after_bare_point(tokens, start):
            digits = f"0.{digits}"
        value = int(digits) if digits.isdecimal() else float(digits.replace(",", "."))
        if digits.isdecimal() and self._link(words, end, "ordinal_endings") and tokens[end].gap in ("", "."):
            return Number(value, start, end + 1, ordinal=True)
        role, factor, after = self._word(words, end)
        if role in ("multipliers", "digit_multipliers"):  # "2 thousand", "2k"
            scaled = round(value * factor, 6)
            return Number(int(scaled) if scaled == int(scaled) else scaled, start, after)
        return Number(value, start, end)

    def _in_words(self, tokens: Sequence[Token], words: list[str], start: int) -> Number | None:
        parts: list[int] = []
        end, ordinal = start, False
        while end - start < _MOST_WORDS:
            joiner_end = self._link(words, end, "number_joiners") if parts else None
            role, value, after = self._word(words, joiner_end or end)
            if role in (None, "digit_multipliers") or (ordinal and role != "ordinals"):
                break
            punctuated = bool(parts and tokens[end].gap.strip(" -"))
            if punctuated or not _absorb(parts, value, multiplies=role == "multipliers"):
                break
            end, ordinal = after, role == "ordinals"
        return Number(sum(parts), start, end, ordinal, spelled=True) if parts else None

    def _with_fraction(self, tokens: Sequence[Token], words: list[str], number: Number) -> Number:
        """ "Two and a half", "2 1/2", "two point five"."""
        if number.ordinal or isinstance(number.value, float):
            return number
        if end := self._link(words, number.end, "and_a_half"):
            return number._replace(value=number.value + 0.5, end=end)
        for token in tokens[number.end : number.end + 1]:
            fraction = _FRACTIONS.get(token.word.replace("⁄", "/"))
            if fraction and not token.gap.strip():
                return number._replace(value=number.value + fraction, end=number.end + 1)
        digits, end = "", self._link(words, number.end, "decimal_point")
        while end and len(digits) < _MOST_DIGITS:
            role, digit, after = self._word(words, end)
            if role != "numbers":
                break
            end, digits = after, digits + str(abs(digit))
        return number._replace(value=float(f"{number.value}.{digits}"), end=end) if end and digits else number

    def _signed(self, tokens: Sequence[Token], words: list[str], number: Number) -> Number:
        """A dash is a minus only where it touches the number and nothing before it."""
        start, gap = number.start, tokens[number.start].gap.removesuffix(".")
        opens_line = start == 0 and gap in ("-", "−")
        if opens_line or gap.endswith((" -", " −")):
            return number._replace(value=-number.value)
        if start and self._link(words, start - 1, "minus") == start:
            return number._replace(value=-number.value, start=start - 1)
        return number

    def _word(self, words: list[str], start: int) -> tuple[str | None, int, int]:
        """The word list, value and end of the number word here. The list is None if there is none."""
        end, (role, value) = self._words.longest(words, start) or (start, (None, 0))
        return role, value, end

    def _link(self, words: list[str], start: int, role: str) -> int | None:
        return max((end for end, roles in self._links.at(words, start) if role in roles), default=None)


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

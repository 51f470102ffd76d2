"""Numbers in digits or in words, read from a language's tables."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit.nlu.phrases import PhraseIndex, numbered_in, phrases_in, setting
from dlgkit.nlu.tokens import Token, words_of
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
        comma = setting(language, "decimal_mark", (".", ",")) == ","
        self._grouped = re.compile(
            rf"[1-9]\d{{0,2}}({'[.]' if comma else ','}\d{{3}})+({',' if comma else '[.]'}\d+)?"
        )
        self._group_mark = "." if comma else ","

    def find(self, tokens: Sequence[Token], mended: list[str] | None = None) -> Iterator[Number]:
        """Every number in a line, in order. `mended` has the tokens' words with their typos put right."""
        words, end = mended or [token.word for token in tokens], 0
        for start, word in enumerate(words):
            if start >= end and (word[:1].isdecimal() or self._words.longest(words, start)):
                number = self._in_digits(tokens, words, start) or self._in_words(tokens, words, start)
                if number:
                    end = (
                        number := self._signed(tokens, words, self._with_fraction(tokens, words, number))
                    ).end
                    yield number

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
        if (scale := self._words.longest(words, end)) and scale[1][0].endswith("multipliers"):
            scaled = round(value * scale[1][1], 6)
            return Number(int(scaled) if scaled == int(scaled) else scaled, start, scale[0])
        return Number(value, start, end)

    def _in_words(self, tokens: Sequence[Token], words: list[str], start: int) -> Number | None:
        """Each word must fit in the zeros that those before it left: "twenty one", but not "seven thirty"."""
        parts: list[int] = []
        end, ordinal = start, False
        while end - start < _MOST_WORDS:
            after = (self._link(words, end, "number_joiners") if parts else None) or end
            found = self._words.longest(words, after)
            if not found or found[1][0] == "digit_multipliers" or (parts and tokens[end].gap.strip(" -")):
                break
            role, value = found[1]
            if (ordinal and role != "ordinals") or not _absorb(
                parts, value, multiplies=role == "multipliers"
            ):
                break
            end, ordinal = found[0], role == "ordinals"
        return Number(sum(parts), start, end, ordinal, spelled=True) if parts else None

    def _with_fraction(self, tokens: Sequence[Token], words: list[str], number: Number) -> Number:
        if number.ordinal or isinstance(number.value, float):
            return number
        if end := self._link(words, number.end, "and_a_half"):
            return number._replace(value=number.value + 0.5, end=end)
        touching = [token.word for token in tokens[number.end : number.end + 1] if not token.gap.strip()]
        if touching and (fraction := _FRACTIONS.get(touching[0].replace("⁄", "/"))):
            return number._replace(value=number.value + fraction, end=number.end + 1)
        digits, end = "", self._link(words, number.end, "decimal_point")
        while end and len(digits) < _MOST_DIGITS and (found := self._words.longest(words, end)):
            if found[1][0] != "numbers":
                break
            end, digits = found[0], digits + str(abs(found[1][1]))
        return number._replace(value=float(f"{number.value}.{digits}"), end=end) if end and digits else number

    def _signed(self, tokens: Sequence[Token], words: list[str], number: Number) -> Number:
        start, gap = number.start, tokens[number.start].gap.removesuffix(".")
        if gap[-1:] in ("-", "−") and (gap[-2:-1] == " " or (start == 0 and len(gap) == 1)):
            return number._replace(value=-number.value)
        if start and self._link(words, start - 1, "minus") == start:
            return number._replace(value=-number.value, start=start - 1)
        return number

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

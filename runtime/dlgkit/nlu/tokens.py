"""Text to words that compare blind to case and accents, and that remember where they stood."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_APOSTROPHES = "'’‘ʼ´`"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese put no spaces between words
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff\u0e31-\u0e4e"  # \w misses these
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+"
_DIGITS = r"\d+-\d+-\d+|\d+(?:[.,:/]\d+)*"  # one dash makes a range, two a date
_TOKEN = re.compile(rf"{_LETTERS}(?:[{_APOSTROPHES}]{_LETTERS})*|{_DIGITS}|[{_UNSPACED}%°$€£&+#@👍👎]")
_DROPPED = dict.fromkeys([*map(ord, _APOSTROPHES), *range(0x300, 0x370)])


class Token(NamedTuple):
    """A run of letters, a run of digits such as `7:30`, or a symbol. Punctuation lies in the gaps."""

    word: str
    """Folded."""
    start: int
    end: int
    gap: str
    """The text since the token before: empty for the `pm` of `7pm`."""


def fold(text: str) -> str:
    """Lower case, with no accents or apostrophes: "Don’t" and "dont" are one word."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return unicodedata.normalize("NFKD", text.casefold().translate(_DROPPED)).translate(_DROPPED)


def tokenize(text: str) -> list[Token]:
    tokens, before = [], 0
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        tokens.append(Token(fold(match[0]), start, end, text[before:start]))
        before = end
    return tokens


@lru_cache(maxsize=4096)
def words_of(phrase: str) -> tuple[str, ...]:
    """The folded words of a name or a phrase. Underscores and punctuation only part them."""
    return tuple(map(fold, _TOKEN.findall(phrase)))

"""How related two words are, with no model to run: "owe" is near "debt", and far from "sunny".

A language may have a `.codes` file, which gives each common word 128 bits. The more bits two words share, the
closer their meanings. The file is the sorted words on one line, and then their codes.
benchmarks/word_codes.py makes it.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from operator import mul

from dlgkit_dsl.files import GRAMMARS

BITS = 128
_BYTES = BITS // 8
_LIKENESS = [max(0.0, 1 - 2 * distance / BITS) for distance in range(BITS + 1)]
"""By the number of bits that differ. Unrelated words differ in half."""


class WordCodes:
    def __init__(self, contents: bytes) -> None:
        words, _, self._codes = contents.partition(b"\n")
        self._words = words.decode().split()

    def first(self, forms: Iterable[str]) -> int | None:
        """The code of the first of these words that has one."""
        for word in forms:
            place = bisect_left(self._words, word)
            if place < len(self._words) and self._words[place] == word:
                return int.from_bytes(self._codes[place * _BYTES : (place + 1) * _BYTES])
        return None


@cache
def codes_of(language: str) -> WordCodes | None:
    path = GRAMMARS / f"{language}.codes"
    return WordCodes(path.read_bytes()) if path.is_file() else None


def likeness(code: int, others: Sequence[int], weights: Sequence[float]) -> float:
    """The weighted sum of a word's likeness to others, each from 0 to 1."""
    distances = map(int.bit_count, map(code.__xor__, others))
    total: float = sum(map(mul, weights, map(_LIKENESS.__getitem__, distances)))
    return total

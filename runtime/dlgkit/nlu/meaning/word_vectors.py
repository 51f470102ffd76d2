"""What a line means with no model to run: the sum of its words' vectors. "Owe" is near "debt".

A language may have a `.vectors` file, which benchmarks/word_vectors.py makes. It is the sorted words on one
line, and then for each a byte for its vector's length and four bits for each dimension.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from operator import mul

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning.intent import Intent, Query
from dlgkit.nlu.meaning.packed import ONE, pack, pack_bytes, unpack
from dlgkit.nlu.words import words_of
from dlgkit_dsl.files import GRAMMARS

DIMENSIONS = 128
_RECORD = 1 + DIMENSIONS // 2
_DIGITS = bytes.maketrans(b"0123456789abcdef", bytes(range(0, 32, 2)))
_MIDDLE = pack([15] * DIMENSIONS)
"""Less this, the sixteen levels are the odd numbers from -15 to 15."""


class WordVectors:
    def __init__(self, contents: bytes) -> None:
        words, _, self._records = contents.partition(b"\n")
        self._words = words.decode().split()

    def first(self, forms: Iterable[str]) -> int:
        """The packed vector of the first of these words that has one, or else zero."""
        for word in forms:
            place = bisect_left(self._words, word)
            if place < len(self._words) and self._words[place] == word:
                record = self._records[place * _RECORD : (place + 1) * _RECORD]
                levels = record[1:].hex().encode().translate(_DIGITS)
                return record[0] * (pack_bytes(levels) - _MIDDLE)
        return 0


@cache
def vectors_of(language: str) -> WordVectors | None:
    path = GRAMMARS / f"{language}.vectors"
    return WordVectors(path.read_bytes()) if path.is_file() else None


class WordMeaning:
    """The cosine of a line's vector to the mean of each intent's phrases, with its background as one more."""

    def __init__(self, intents: Sequence[Intent], vectors: WordVectors, lexicon: Lexicon) -> None:
        self._vectors, self._lexicon, self._count = vectors, lexicon, len(intents)
        self._vector = lru_cache(maxsize=8192)(self._look_up)
        self._by_dimension = list(map(pack, zip(*map(self._centroid, intents), strict=True)))

    def likeness(self, query: Query) -> list[float]:
        line = self._sum(query.words)
        products = unpack(sum(map(mul, line, self._by_dimension)), self._count)
        scale = ONE * math.hypot(*line) or 1.0
        return [product / scale for product in products]

    def _look_up(self, word: str) -> int:
        lexicon = self._lexicon
        return self._vectors.first(
            chain([word], lexicon.inflections.forms(word), lexicon.derivations.forms(word))
        )

    def _sum(self, words: Iterable[str]) -> Sequence[int]:
        return unpack(sum(map(self._vector, set(words))), DIMENSIONS)

    def _centroid(self, intent: Intent) -> list[int]:
        texts = (*intent.phrases, " ".join(intent.background))
        parts = [_scaled(self._sum(words_of(text)), 1.0) for text in texts]
        return list(map(round, _scaled(list(map(sum, zip(*parts, strict=True))), ONE)))


def _scaled(vector: Sequence[float], length: float) -> list[float]:
    factor = length / (math.hypot(*vector) or 1.0)
    return [factor * x for x in vector]

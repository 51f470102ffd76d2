"""How like each intent a line is on the surface, in any language. Both measures are TF-IDF cosines.

- *Spelling* compares stems and runs of three to five letters with all the intent's phrases together.
- *Wording* compares stems and pairs of stems with its nearest phrase, and so sees some word order.

Words that no phrase has count in the line's length, which keeps a line out of scope far from everything.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, chain, pairwise

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning.intent import Intent, Query
from dlgkit.nlu.meaning.packed import ONE, SparseVectors, unpack
from dlgkit.nlu.words import words_of

Vector = dict[str, float]

_SMALL_WORD = 0.6
_STEM, _RUN, _PAIR = 0.5, 0.6, 0.7
_DAMPING = 0.3
"""At 0.5 every word would weigh the same. Long words are rarer, and say more."""
_BACKGROUND = 0.3
"""A word of an intent's background, against the least word of its phrases."""
_NUMBER = "0"
_LONGEST_WORD = 24


class Spelling:
    def __init__(self, intents: Sequence[Intent], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._word = lru_cache(maxsize=2048)(self._weigh_word)
        phrases = [[_distinct(words_of(phrase)) for phrase in intent.phrases] for intent in intents]
        backgrounds = [_distinct(words_of(" ".join(intent.background))) for intent in intents]
        # The intents' words recur, and are too many for a bounded cache. A line's are remembered by `_word`.
        letters = {word: self._letters(word) for word in set(chain(*chain(*phrases), *backgrounds))}
        in_phrases = _rarities(_features(chain(*own), letters) for own in phrases)
        self._rarity = _rarities(_features(words, letters) for words in backgrounds) | in_phrases
        spelt = {word: _weighted(vector, self._rarity) for word, vector in letters.items()}
        self._vectors = SparseVectors(map(partial(self._centroid, spelt), phrases, backgrounds))

    def likeness(self, query: Query) -> list[float]:
        """A line's words seldom share features, so each is weighed alone, and remembered."""
        lengths, products = zip(*map(self._word, _distinct(query.words)), strict=True)
        scale = ONE * ONE * math.hypot(*lengths)
        return [product / scale for product in unpack(sum(products), self._vectors.count)]

    def _letters(self, word: str) -> Vector:
        padded = f" {word} "
        runs = [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]
        weight = _SMALL_WORD if self._is_small(word) else 1.0
        stem = "=" + self._lexicon.stems([word])[0]  # marked, to tell it from a run
        return dict.fromkeys(runs, weight * _RUN / len(runs) ** _DAMPING) | {stem: weight * _STEM}

    def _is_small(self, word: str) -> bool:
        return word == _NUMBER or word in self._lexicon.small_words

    def _weigh_word(self, word: str) -> tuple[float, int]:
        """The length of its vector, and that vector's products with the intents', packed."""
        vector = _weighted(self._letters(word), self._rarity)
        return math.hypot(*vector.values()), self._vectors.products(vector)

    def _centroid(
        self, spelt: dict[str, Vector], phrases: Sequence[Sequence[str]], background: Iterable[str]
    ) -> Vector:
        total = _summed(_unit(_summed(spelt[word] for word in words)) for words in phrases)
        # The root keeps a word that all the phrases repeat from drowning one that a single phrase has.
        centroid = _unit({feature: math.sqrt(x) for feature, x in total.items()})
        telling = _features((word for word in background if not self._is_small(word)), spelt)
        hints = dict.fromkeys(telling, _BACKGROUND / math.sqrt(len(centroid) or 1))
        return _weighted(hints, self._rarity) | centroid


class Wording:
    def __init__(self, intents: Sequence[Intent], lexicon: Lexicon) -> None:
        phrases = [[_terms(lexicon.stems(words_of(it))) for it in intent.phrases] for intent in intents]
        self._rarity = _rarities(set().union(*own) for own in phrases)
        self._vectors = SparseVectors(_unit(_weighted(terms, self._rarity)) for terms in chain(*phrases))
        self._by_intent = [slice(*bounds) for bounds in pairwise(accumulate(map(len, phrases), initial=0))]

    def likeness(self, query: Query) -> list[float]:
        terms = _weighted(_terms(query.stems), self._rarity)
        products = unpack(self._vectors.products(terms), self._vectors.count)
        scale = ONE * ONE * math.hypot(*terms.values())
        return [max(products[own]) / scale for own in self._by_intent]


def _terms(stems: Iterable[str]) -> Vector:
    """The first word makes a pair with the line's start, since "is it" and "do it" differ."""
    plain = list(map(_plain, stems))
    return dict.fromkeys(plain, 1.0) | dict.fromkeys(map(" ".join, pairwise(["", *plain])), _PAIR)


def _plain(word: str) -> str:
    """One number is as good as another."""
    return _NUMBER if word[:1].isdecimal() else word[:_LONGEST_WORD]


def _distinct(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(_plain, filter(None, words))))


def _features(words: Iterable[str], vectors: dict[str, Vector]) -> set[str]:
    return set().union(*(vectors[word] for word in words))


def _rarities(features_by_intent: Iterable[set[str]]) -> Vector:
    """From 1 for a feature of one intent, to near 0 for one that they all have."""
    counts: Counter[str] = Counter()
    most = 1
    for features in features_by_intent:
        counts.update(features)
        most += 1
    return {it: math.sqrt(math.log(most / count, most)) for it, count in counts.items()}


def _weighted(vector: Vector, rarity: Vector) -> Vector:
    return {feature: x * rarity.get(feature, 1.0) for feature, x in vector.items()}


def _summed(vectors: Iterable[Vector]) -> Vector:
    total: Vector = defaultdict(float)
    for vector in vectors:
        for feature, x in vector.items():
            total[feature] += x
    return total


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values())
    return {feature: x / length for feature, x in vector.items()}

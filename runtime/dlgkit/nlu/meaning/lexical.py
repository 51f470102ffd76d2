"""The built-in scorer, which needs no model. It weighs three kinds of evidence for each intent.

- *Spelling*: the TF-IDF cosine to all its phrases together, over stems and runs of three to five letters.
  Words that no phrase has count in the line's length, which keeps lines out of scope far from everything.
- *Coverage*: the most of any one phrase that the line holds.
- *Kinship*: how related the line's words are to its words, where the language has `word_codes`.

Spelling is found through an index, and picks the few intents that are weighed in full.
"""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning.decision import Thresholds
from dlgkit.nlu.meaning.intent import Intent, Query
from dlgkit.nlu.meaning.word_codes import codes_of, likeness
from dlgkit.nlu.words import words_of

Vector = dict[str, float]

_SHORTLIST = 14
_SMALL_WORD = 0.6
_STEM, _RUN = 0.5, 0.6
_DAMPING = 0.3
"""At 0.5 every word would weigh the same. Long words are rarer, and say more."""
_BACKGROUND = 0.3
"""A word of an intent's background, against the least word of its phrases."""
_NUMBER = "0"
_LONGEST_WORD = 24


class Evidence(NamedTuple):
    spelling: float
    coverage: float
    kinship: float
    constant: float = 1.0


# Both are fitted by benchmarks/tasks.py.
_WEIGHTS = Evidence(11.8, 2.3, 9.9, -10.15)
_WEIGHTS_WITHOUT_CODES = Evidence(16.0, 2.1, 3.4, -6.0)


class _Profile(NamedTuple):
    """An intent's words, with their weights."""

    codes: list[int]
    weights: list[float]
    uncoded: Vector
    """The stems that have no code, and so are akin only to themselves."""


class _Kinships(dict[int, float]):
    """One word's kinship to each intent, by the intent's place, worked out when first needed."""

    def __init__(self, profiles: Sequence[_Profile], stem: str, code: int | None, weight: float) -> None:
        self._profiles, self._stem, self._code, self._weight = profiles, stem, code, weight

    def __missing__(self, place: int) -> float:
        codes, weights, uncoded = self._profiles[place]
        akin = uncoded.get(self._stem, 0.0) if self._code is None else likeness(self._code, codes, weights)
        self[place] = self._weight * akin
        return self[place]


class _Word(NamedTuple):
    """All that one word of a line adds to the evidence."""

    stem: str
    weight: float
    length: float
    """Of its vector of spelling."""
    products: Sequence[float]
    """Of that vector with each intent's."""
    kinships: _Kinships


class LexicalScorer:
    thresholds = Thresholds(lead=0.82, start=0.81, ask=0.17)

    def __init__(self, intents: Sequence[Intent], lexicon: Lexicon) -> None:
        self._names = [intent.name for intent in intents]
        self._lexicon = lexicon
        self._codes = codes_of(lexicon.language.name)
        self._weights = _WEIGHTS if self._codes else _WEIGHTS_WITHOUT_CODES
        self._letters = lru_cache(maxsize=2048)(self._find_letters)
        self._word = lru_cache(maxsize=2048)(self._weigh_word)

        phrases = [[_plain(words_of(phrase)) for phrase in intent.phrases] for intent in intents]
        backgrounds = [_plain(words_of(" ".join(intent.background))) for intent in intents]
        in_phrases = self._rarities([chain(*each) for each in phrases])
        self._rarity = self._rarities(backgrounds) | in_phrases
        self._index: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, (own, background) in enumerate(zip(phrases, backgrounds, strict=True)):
            for feature, weight in self._centroid(own, background).items():
                self._index[feature].append((place, weight))
        self._profiles = [self._profile(own) for own in phrases]

        # The phrases of all intents are numbered in one run. Each stem has a share of those that it is in.
        self._bounds = list(pairwise(accumulate(map(len, phrases), initial=0)))
        self._shares: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, words in enumerate(chain(*phrases)):
            for stem, x in _unit({self._stem(word): self._weight(word) for word in words}).items():
                self._shares[stem].append((number, x * x))

    def scores(self, query: Query) -> dict[str, float]:
        a, b, c, constant = self._weights
        return {name: a * x + b * y + c * z + constant for name, x, y, z in self._evidence(query)}

    def evidence(self, query: Query) -> dict[str, Evidence]:
        return {name: Evidence(x, y, z) for name, x, y, z in self._evidence(query)}

    def _evidence(self, query: Query) -> list[tuple[str, float, float, float]]:
        words = list(map(self._word, _plain(query.words)))
        if not words:
            return []
        stems, weights, lengths, rows, kinships = zip(*words, strict=True)
        products = list(map(sum, zip(*rows, strict=True)))
        shortlist = sorted(range(len(products)), key=products.__getitem__, reverse=True)[:_SHORTLIST]
        akin = map(sum, zip(*(map(each.__getitem__, shortlist) for each in kinships), strict=True))
        covered = [0.0] * self._bounds[-1][1]
        for stem in dict.fromkeys(stems):
            for phrase, share in self._shares.get(stem, ()):
                covered[phrase] += share

        letters, length = math.hypot(*lengths), math.hypot(*weights)
        return [
            (
                self._names[place],
                products[place] / letters,
                max(covered[slice(*self._bounds[place])]),
                math.sqrt(kinship / length),
            )
            for place, kinship in zip(shortlist, akin, strict=True)
        ]

    # Words

    def _find_letters(self, word: str) -> Vector:
        padded = f" {word} "
        runs = [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]
        weight = _SMALL_WORD if self._is_small(word) else 1.0
        each = weight * _RUN / len(runs) ** _DAMPING
        return dict.fromkeys(runs, each) | {self._stem(word): weight * _STEM}

    def _stem(self, word: str) -> str:
        """Marked, to tell it from a run of letters."""
        return "=" + self._lexicon.stems([word])[0]

    def _is_small(self, word: str) -> bool:
        return word == _NUMBER or word in self._lexicon.small_words

    def _spelling(self, word: str) -> Vector:
        return {feature: x * self._rarity.get(feature, 1.0) for feature, x in self._letters(word).items()}

    def _weight(self, word: str) -> float:
        return (_SMALL_WORD if self._is_small(word) else 1.0) * self._rarity.get(self._stem(word), 1.0)

    def _code(self, word: str) -> int | None:
        if self._codes is None or self._is_small(word):
            return None
        lexicon = self._lexicon
        return self._codes.first(
            chain([word], lexicon.inflections.forms(word), lexicon.derivations.forms(word))
        )

    def _weigh_word(self, word: str) -> _Word:
        vector = self._spelling(word)
        products = array("d", [0.0]) * len(self._names)
        for feature, x in vector.items():
            for place, weight in self._index.get(feature, ()):
                products[place] += x * weight
        stem, weight = self._stem(word), self._weight(word)
        kinships = _Kinships(self._profiles, stem, self._code(word), weight)
        return _Word(stem, weight, math.hypot(*vector.values()), products, kinships)

    # Intents

    def _rarities(self, vocabularies: Sequence[Iterable[str]]) -> Vector:
        """From 1 for a feature of one intent, to near 0 for one that they all have."""
        most = len(vocabularies) + 1
        counts = Counter(chain(*({*chain(*map(self._letters, set(words)))} for words in vocabularies)))
        return {feature: math.sqrt(math.log(most / count, most)) for feature, count in counts.items()}

    def _centroid(self, phrases: Sequence[Sequence[str]], background: Iterable[str]) -> Vector:
        centroid = _pooled(_summed(map(self._spelling, words)) for words in phrases)
        faint = _BACKGROUND / math.sqrt(len(centroid) or 1)
        telling = (word for word in background if not self._is_small(word))
        hints = {
            feature: faint * self._rarity[feature] for word in telling for feature in self._letters(word)
        }
        return hints | centroid

    def _profile(self, phrases: Sequence[Sequence[str]]) -> _Profile:
        profile = _Profile([], [], {})
        for word, weight in _pooled({it: self._weight(it) for it in words} for words in phrases).items():
            if (code := self._code(word)) is None:
                profile.uncoded[self._stem(word)] = weight
            else:
                profile.codes.append(code)
                profile.weights.append(weight)
        return profile


def _plain(words: Iterable[str]) -> list[str]:
    """Each word once, with one number as good as another."""
    return list(
        dict.fromkeys(_NUMBER if word[:1].isdecimal() else word[:_LONGEST_WORD] for word in words if word)
    )


def _summed(vectors: Iterable[Vector]) -> Vector:
    total: Vector = defaultdict(float)
    for vector in vectors:
        for feature, x in vector.items():
            total[feature] += x
    return total


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values())
    return {feature: x / length for feature, x in vector.items()}


def _pooled(phrases: Iterable[Vector]) -> Vector:
    """The root keeps a word that all the phrases repeat from drowning one that a single phrase has."""
    return _unit({feature: math.sqrt(x) for feature, x in _summed(map(_unit, phrases)).items()})

"""The built-in scorer, which needs no model. It weighs three kinds of evidence for each intent.

- *Spelling*: the TF-IDF cosine to all its phrases together, over stems and runs of three to five letters.
  Words that no phrase has count in the line's length, which keeps lines out of scope far from everything.
- *Coverage*: the most of any one phrase that the line holds.
- *Kinship*: how related the line's words are to its words, where the language has `word_codes`.

Spelling is found through an index, and picks the few intents for which the others are worked out.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import mul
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


class _Word(NamedTuple):
    """All that one word of a line adds to the evidence."""

    stem: str
    weight: float
    code: int | None
    length: float
    """Of its vector of spelling."""
    products: Mapping[int, float]
    """Of that vector with each intent's, by the intent's place."""


class _Profile(NamedTuple):
    phrases: list[Vector]
    """The share of each phrase that each of its stems is."""
    codes: list[int]
    weights: list[float]
    uncoded: Vector
    """The weights of the stems that have no code, and so are akin only to themselves."""


class LexicalScorer:
    thresholds = Thresholds(lead=0.82, start=0.81, ask=0.17)

    def __init__(self, intents: Sequence[Intent], lexicon: Lexicon) -> None:
        self._names = [intent.name for intent in intents]
        self._lexicon = lexicon
        self._codes = codes_of(lexicon.language.name)
        self._weights = _WEIGHTS if self._codes else _WEIGHTS_WITHOUT_CODES
        self._letters = lru_cache(maxsize=8192)(self._find_letters)
        self._word = lru_cache(maxsize=4096)(self._weigh_word)

        phrases = [[_plain(words_of(phrase)) for phrase in intent.phrases] for intent in intents]
        backgrounds = [_plain(words_of(" ".join(intent.background))) for intent in intents]
        in_phrases = self._rarities([chain(*each) for each in phrases])
        self._rarity = self._rarities(backgrounds) | in_phrases
        self._index: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, (own, background) in enumerate(zip(phrases, backgrounds, strict=True)):
            for feature, weight in self._centroid(own, background).items():
                self._index[feature].append((place, weight))
        self._profiles = [self._profile(own) for own in phrases]

    def scores(self, query: Query) -> dict[str, float]:
        return {name: sum(map(mul, self._weights, found)) for name, found in self.evidence(query).items()}

    def evidence(self, query: Query) -> dict[str, Evidence]:
        words = [self._word(word) for word in _plain(query.words)]
        products = [0.0] * len(self._names)
        for word in words:
            for place, product in word.products.items():
                products[place] += product
        letters = math.hypot(*(word.length for word in words)) or 1.0
        length = math.hypot(*(word.weight for word in words)) or 1.0
        stems = {word.stem for word in words}
        coded = [(word.code, word.weight) for word in words if word.code is not None]
        uncoded = [word for word in words if word.code is None]

        found = {}
        for place in heapq.nlargest(_SHORTLIST, range(len(products)), key=products.__getitem__):
            profile = self._profiles[place]
            coverage = max(
                sum(map(phrase.__getitem__, stems.intersection(phrase))) for phrase in profile.phrases
            )
            kinship = sum(weight * likeness(code, profile.codes, profile.weights) for code, weight in coded)
            kinship += sum(word.weight * profile.uncoded.get(word.stem, 0.0) for word in uncoded)
            spelling = products[place] / letters
            found[self._names[place]] = Evidence(spelling, coverage, math.sqrt(kinship / length))
        return found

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
        products: dict[int, float] = defaultdict(float)
        for feature, x in vector.items():
            for place, weight in self._index.get(feature, ()):
                products[place] += x * weight
        length = math.hypot(*vector.values())
        return _Word(self._stem(word), self._weight(word), self._code(word), length, products)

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
        def weighed(key: Callable[[str], str]) -> list[Vector]:
            return [_unit({key(word): self._weight(word) for word in words}) for words in phrases]

        shares = [{stem: x * x for stem, x in phrase.items()} for phrase in weighed(self._stem)]
        profile = _Profile(shares, [], [], {})
        for word, weight in _pooled(weighed(str)).items():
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

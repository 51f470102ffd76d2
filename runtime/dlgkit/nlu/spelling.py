"""Other forms of a word, and the nearest known word to a mistyped one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from dlgkit.nlu.tokens import fold

_SHORTEST_STEM = 3
_SHORTEST_TYPO = 4
_SHORTEST_WITH_TWO_TYPOS = 8


class Endings:
    """Groups of endings that may stand for each other, such as `y|ies`."""

    def __init__(self, groups: Iterable[str]) -> None:
        self._groups = [[fold(ending.strip()) for ending in group.split("|")] for group in groups]
        self._all = {ending for group in self._groups for ending in group}
        self._longest = max(map(len, self._all), default=0)

    def forms(self, word: str) -> Iterator[str]:
        for group in self._groups:
            for ending in group:
                if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= _SHORTEST_STEM:
                    yield from (stem + other for other in group if other != ending)

    def stem(self, word: str) -> str:
        for cut in range(max(_SHORTEST_STEM, len(word) - self._longest), len(word)):
            if word[cut:] in self._all:
                word = word[:cut]
                break
        doubled = len(word) > _SHORTEST_STEM and word[-1] == word[-2] and word.isalpha()
        return word[:-1] if doubled else word  # so that "cancelled" meets "cancel"


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = words

    @cached_property
    def _by_edge(self) -> dict[tuple[int, str, str], list[str]]:
        """One slip leaves a word's first two letters or its tail, so only such words are compared."""
        shelves = defaultdict(list)
        for word in self._words:
            if word.isalpha():
                shelves[len(word), word[:2], ""].append(word)
                shelves[len(word), "", _tail(word, len(word))].append(word)
        return dict(shelves)

    def closest(self, word: str) -> tuple[list[str], int]:
        """The known words that are fewest slips away, and how many slips. Only a long word may have two."""
        if len(word) < _SHORTEST_TYPO or not word.isalpha():
            return [], 0
        slips = 2 if len(word) >= _SHORTEST_WITH_TWO_TYPOS else 1
        near: list[str] = []
        for length in range(len(word) - slips, len(word) + slips + 1):
            near += self._by_edge.get((length, word[:2], ""), ())
            near += self._by_edge.get((length, "", _tail(word, length)), ())
        if len(word) == _SHORTEST_TYPO:  # swapping the middle letters spoils both edges
            near += self._by_edge.get((len(word), word[0] + word[2], ""), ())
        if not near:
            return [], 0
        from rapidfuzz import distance, process  # slow to import, and most lines have no typo

        found = process.extract(word, near, scorer=distance.OSA.distance, score_cutoff=slips, limit=8)
        fewest = int(found[0][1]) if found else 0
        return sorted({match for match, cost, _ in found if cost == fewest}), fewest

    def nearest(self, word: str) -> str | None:
        """The one known word that this is a typo of, if there is just one."""
        words, _ = self.closest(word)
        return words[0] if len(words) == 1 else None


def _tail(word: str, length: int) -> str:
    """Long names often share an ending, such as "ton", so more of theirs is used."""
    return word[-(2 if length < _SHORTEST_WITH_TWO_TYPOS else 4) :]

"""Words: how text is cut into them, their other forms and typos, and the phrases that they make.

Words are compared *folded*, which is blind to case, accents and apostrophes. A token remembers where it
stood, so what the user typed can always be had back.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cache, cached_property
from typing import Generic, NamedTuple, TypeVar

from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.model.spec import Language

# Tokens

_APOSTROPHES = "'’‘ʼ´`"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese put no spaces between words
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff\u0e31-\u0e4e"  # \w misses these
_DIGITS = r"\d+-\d+-\d+|\d+(?:[.,:/]\d+)*"  # one dash makes a range, two a date
_CURRENCY_SIGNS = "$€£¥₹₩₽₺₿"
_ANSWER_SIGNS = "👍👌✅✔👎❌🛑⛔🚫✋"
_PLAIN = re.compile(r"[A-Za-z ]*+(?:'[A-Za-z][A-Za-z ]*+)*+")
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
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    return unicodedata.normalize("NFKD", text.casefold().translate(_DROPPED)).translate(_DROPPED)


def _token_pattern(text: str) -> re.Pattern[str]:
    """The unspaced scripts' ranges are slow to compile, so they wait for a text that may need them."""
    may_need = not text.isascii() and any(_UNSPACED[0] <= sign <= _UNSPACED[-1] for sign in text)
    return _compiled(_UNSPACED if may_need else "")


@cache
def _compiled(unspaced: str) -> re.Pattern[str]:
    letters = rf"(?:[^\W\d_{unspaced}]++|[{_MARKS}])++"
    signs = f"{unspaced}%°&+#@{_CURRENCY_SIGNS}{_ANSWER_SIGNS}"
    return re.compile(rf"{letters}(?:[{_APOSTROPHES}]{letters})*|{_DIGITS}|[{signs}]")


def tokenize(text: str) -> list[Token]:
    tokens, before = [], 0
    folded = fold(text) if text.isascii() else ""
    lines_up = len(folded) == len(text)
    for match in _token_pattern(text).finditer(text):
        start, end = match.span()
        tokens.append(
            Token(folded[start:end] if lines_up else fold(match[0]), start, end, text[before:start])
        )
        before = end
    return tokens


def words_of(phrase: str) -> tuple[str, ...]:
    """The folded words of a name or a phrase. Underscores and punctuation only part them."""
    if _PLAIN.fullmatch(phrase):
        return tuple(phrase.lower().replace("'", "").split())
    return tuple(map(fold, _token_pattern(phrase).findall(phrase)))


# Other forms and typos

_SHORTEST_STEM = 3
_SHORTEST_TYPO = 4
_SHORTEST_WITH_TWO_TYPOS = 8


class Endings:
    """Groups of endings that may stand for each other, such as `y|ies`."""

    def __init__(self, groups: Iterable[str]) -> None:
        folded = [[fold(ending.strip()) for ending in group.split("|")] for group in groups]
        self._swaps = [
            (ending, [other for other in group if other != ending]) for group in folded for ending in group
        ]
        self._all = {ending for ending, _ in self._swaps}
        self._longest = max(map(len, self._all), default=0)

    def forms(self, word: str) -> Iterator[str]:
        for ending, others in self._swaps:
            if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= _SHORTEST_STEM:
                for other in others:
                    yield stem + other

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


# Word lists, as a language file writes them, and an index of their phrases

Meaning = TypeVar("Meaning")

_MOST_GROUPS = 8
_INNERMOST_GROUP = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


class WordListError(DlgError):
    """An entry of a `words` list, or a setting, that cannot be read."""


def expand(entry: str) -> list[str]:
    """The phrases that an entry stands for: `a|b` and `(a|b)` are choices, and `[a|b]` an optional one."""
    group = _INNERMOST_GROUP.search(entry)
    if group is None:
        return entry.split("|")
    before, after = entry[: group.start()], entry[group.end() :]
    options = group[0][1:-1].split("|") + [""] * group[0].startswith("[")
    phrases = []
    for option in options:
        phrases += expand(before + option + after)
    return list(dict.fromkeys(phrases))


def _checked(name: str, entry: str) -> list[str]:
    if entry.count("(") + entry.count("[") > _MOST_GROUPS:
        raise WordListError(f'In `words {name}`, "{entry}" has over {_MOST_GROUPS} pairs of brackets.')
    phrases = expand(entry)
    if not set("()[]").isdisjoint(phrases[0]):
        raise WordListError(f'In `words {name}`, "{entry}" has a bracket with no partner.')
    return phrases


def setting(language: Language, name: str, allowed: Collection[str]) -> str:
    """A `phrase` that holds a convention, and so has only a few possible values."""
    if (value := language.phrases[name]) not in allowed:
        raise WordListError(f'`phrase {name}` is "{value}", but must be one of: {", ".join(allowed)}.')
    return value


def phrases_in(language: Language, name: str) -> list[str]:
    """The phrases of one word list. A language may leave a list out."""
    return [phrase for entry in language.words.get(name, ()) for phrase in _checked(name, entry)]


def numbered_in(language: Language, name: str) -> list[tuple[str, int]]:
    """The phrases of a list whose entries end in a number, such as `"dois|duas = 2"`."""
    numbered = []
    for entry in language.words.get(name, ()):
        phrases, _, number = entry.rpartition("=")
        if not (phrases and re.fullmatch(r"\s*-?\d{1,15}\s*", number)):
            raise WordListError(f'In `words {name}`, "{entry}" must end in a whole number, as in "two = 2".')
        numbered += [(phrase.strip(), int(number)) for phrase in _checked(name, phrases)]
    return numbered


class PhraseIndex(Generic[Meaning]):
    """Finds phrases in a time that does not depend on how many it holds."""

    def __init__(self) -> None:
        # The beginning of a phrase is there too, with no meanings, so that a search knows to go on.
        self._meanings: dict[str, tuple[Meaning, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._meanings)

    def add(self, words: Sequence[str], meaning: Meaning) -> None:
        self.add_all([words], meaning)

    def add_all(self, phrases: Iterable[Sequence[str]], meaning: Meaning) -> None:
        index, alone = self._meanings, (meaning,)
        for words in filter(None, phrases):
            key = words[0]
            for word in words[1:]:
                index.setdefault(key, ())
                key = f"{key} {word}"
            if meaning not in (known := index.get(key, ())):
                index[key] = known + alone

    def get(self, phrase: str) -> tuple[Meaning, ...]:
        """The meanings of folded words joined by spaces."""
        return self._meanings.get(phrase, ())

    @property
    def beginnings(self) -> Set[str]:
        """Of every phrase, its first word, its first two, and so on."""
        return self._meanings.keys()

    def find(self, words: Sequence[str]) -> list[tuple[int, int, tuple[Meaning, ...]]]:
        """The start, end and meanings of every phrase, by its start and then the shortest first."""
        found, index, count = [], self._meanings, len(words)
        for start, key in enumerate(words):
            end = start + 1
            while key in index:
                if meanings := index[key]:
                    found.append((start, end, meanings))
                key, end = f"{key} {words[end]}" if end < count else "", end + 1
        return found

    def at(self, words: Sequence[str], start: int) -> list[tuple[int, tuple[Meaning, ...]]]:
        """The end and meanings of each phrase that starts here, shortest first."""
        found, index, count = [], self._meanings, len(words)
        key, end = words[start] if start < count else "", start + 1
        while key in index:
            if meanings := index[key]:
                found.append((end, meanings))
            key, end = f"{key} {words[end]}" if end < count else "", end + 1
        return found

    def longest(self, words: Sequence[str], start: int) -> tuple[int, Meaning] | None:
        """The end and first meaning of the longest phrase that starts here."""
        found = self.at(words, start)
        return (found[-1][0], found[-1][1][0]) if found else None

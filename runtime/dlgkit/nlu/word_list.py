"""A word list that only one slot type reads, so that a bot without that type never pays for it."""

from collections.abc import Sequence

from dlgkit.nlu.words import PhraseIndex, expand, words_of
from dlgkit_dsl.model.spec import Language


class WordList:
    """An entry may end in what its phrases stand for, as in `"dot|point = ."`."""

    def __init__(self, language: Language, name: str) -> None:
        self._index: PhraseIndex[str] = PhraseIndex()
        self._longest = 0
        for entry in language.words.get(name, ()):
            phrases, _, meaning = entry.partition("=")
            for phrase in expand(phrases):
                self.add(phrase, meaning.strip())

    def add(self, phrase: str, meaning: str) -> None:
        """A phrase that is already there keeps its meaning."""
        words = words_of(phrase)
        self._index.add(words, meaning)
        self._longest = max(self._longest, len(words))

    def __contains__(self, word: str) -> bool:
        return bool(self._index.get(word))

    def at(self, words: Sequence[str], start: int) -> tuple[int, str] | None:
        """The end and meaning of the longest phrase that starts here."""
        return self._index.longest(words, start)

    def until(self, words: Sequence[str], end: int) -> tuple[int, str] | None:
        """The start and meaning of the longest phrase that ends here."""
        for start in range(max(0, end - self._longest), end):
            if meanings := self._index.get(" ".join(words[start:end])):
                return start, meanings[0]
        return None

    def past(self, words: Sequence[str], start: int) -> int:
        """The end of the longest phrase that starts here, or the same position if none does."""
        found = self.at(words, start)
        return found[0] if found else start

    def spans(self, words: Sequence[str]) -> list[range]:
        """The longest phrase at each position where one starts."""
        longest = {start: range(start, end) for start, end, _ in self._index.find(words)}
        return list(longest.values())

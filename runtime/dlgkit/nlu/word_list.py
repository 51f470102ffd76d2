"""A word list that only one slot type reads, so that a bot without that type never pays for it."""

from collections.abc import Sequence

from dlgkit.nlu.words import PhraseIndex, expand, words_of
from dlgkit_dsl.model.spec import Language


def meanings_in(language: Language, name: str) -> list[tuple[str, str]]:
    """Each phrase of a list with what it stands for, if its entry says, as `"dot|point = ."` does."""
    entries = (entry.partition("=") for entry in language.words.get(name, ()))
    return [
        (phrase.strip(), meaning.strip()) for phrases, _, meaning in entries for phrase in expand(phrases)
    ]


def words_in(language: Language, name: str) -> set[str]:
    return {word for phrase, _ in meanings_in(language, name) for word in words_of(phrase)}


class WordList:
    def __init__(self, language: Language, name: str) -> None:
        self._index: PhraseIndex[str] = PhraseIndex()
        self._longest = 0
        for phrase, meaning in meanings_in(language, name):
            self.add(phrase, meaning)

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

    def positions(self, words: Sequence[str]) -> set[int]:
        """Those of the words that are in any of its phrases."""
        return {at for span in self.spans(words) for at in span}

    def spans(self, words: Sequence[str]) -> list[range]:
        """The longest phrase at each position where one starts."""
        longest = {start: range(start, end) for start, end, _ in self._index.find(words)}
        return list(longest.values())

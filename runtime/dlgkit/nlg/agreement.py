"""Nouns that agree with the number before them: "1 box", "2 boxes"."""

import re
from collections.abc import Collection
from functools import cache, cached_property

from dlgkit.nlu.words import fold, phrases_in, words_of
from dlgkit_dsl.model.spec import Language, Slot

_WORD = re.compile(r"[^\W\d_]+")
_NOUN_PHRASE = re.compile(r"( [^\W\d_]+){1,2}")


class Agreement:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._listed = cache(self._read)

    def is_plural(self, words: str) -> bool:
        return self.singular(words) != words

    def singular(self, words: str, among: Collection[str] | None = None) -> str:
        """A noun with its adjectives, as for one of them. Only the words `among` these are changed."""

        def changed(word: re.Match[str]) -> str:
            return self._one(word[0]) if among is None or fold(word[0]) in among else word[0]

        head, *rest = re.split(self._complement, words, maxsplit=1)  # "boxes of matches"
        return "".join([_WORD.sub(changed, head), *rest])

    def after_one(self, slot: Slot, text: str) -> str:
        """An author's words after a count of one. Only known nouns change, so "table 1 looks out" stays."""
        phrase = _NOUN_PHRASE.match(text)
        if phrase is None:
            return text
        return self.singular(phrase[0], self._nouns(slot)) + text[phrase.end() :]

    def _nouns(self, slot: Slot) -> set[str]:
        asked = [ask.fixed_text for ask in slot.asks]
        own = {word for phrase in (slot.label, *slot.cues, *asked) for word in words_of(phrase)}
        return (own | self._listed("counted_nouns") | self._listed("units")) - self._listed("small_words")

    def _read(self, name: str) -> set[str]:
        return {word for phrase in phrases_in(self._language, name) for word in words_of(phrase)}

    def _one(self, word: str) -> str:
        """By the longest ending that the language lists."""
        lower = word.lower()
        ending = max(filter(f" {lower}".endswith, self._singulars), key=len, default=None)
        if ending is None or len(word) < 3:
            return word
        one = f" {lower}".removesuffix(ending) + self._singulars[ending]
        return word[0] + one.strip()[1:]

    @cached_property
    def _singulars(self) -> dict[str, str]:
        """A whole word has a space before it, and an ending has none."""
        pairs = (entry.partition("=") for entry in self._language.words.get("singulars", ()))
        return {_padded(plural): _padded(one) for plural, _, one in pairs}

    @cached_property
    def _complement(self) -> str:
        links = "|".join(map(re.escape, phrases_in(self._language, "noun_links")))
        return rf"( (?:{links}) )"


def _padded(written: str) -> str:
    written = written.strip()
    return written[1:] if written.startswith("-") else f" {written}"

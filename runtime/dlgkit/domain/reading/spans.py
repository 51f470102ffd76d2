"""Cut a line into spans, each with every sense that its words can have."""

import itertools
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from attrs import define

from dlgkit.domain.reading.vocabulary import Directory, Meaning, Vocabulary
from dlgkit.nlu.numbers import NumberReader
from dlgkit.nlu.spelling import Speller
from dlgkit.nlu.tokens import fold, tokenize
from dlgkit_dsl.domain.model import Setting
from dlgkit_dsl.model.spec import Language

Senses = Mapping[str, Mapping[str, Setting]]
"""Each sense, then whose it is, with the detail. An unknown word has none."""

NOUNS = frozenset({"name", "kind", "plural"})
_SHORTEST_TYPO = 5
_NOBODY: Mapping[str, Setting] = {}


@define
class Span:
    word: str
    """Folded, and joined by spaces."""
    start: int
    end: int
    """Positions in the line."""
    senses: Senses
    opening: bool = False
    """Only courtesies come before it in its sentence."""
    mended: bool = False
    paused: bool = False
    """Punctuation comes before it."""

    def has(self, *senses: str) -> bool:
        return not self.senses.keys().isdisjoint(senses)

    def owners(self, sense: str) -> Mapping[str, Setting]:
        """What it names in that sense, such as the tasks that it is a word for, each with its detail."""
        return self.senses.get(sense, _NOBODY)


EDGE = Span("", 0, 0, {"edge": {}})
"""What comes before the first span and after the last."""


class Tagger:
    def __init__(self, language: Language, vocabulary: Vocabulary, directory: Directory) -> None:
        self._language, self._vocabulary, self._directory = language, vocabulary, directory
        self._numbers = NumberReader(language)

    def tag(self, line: str) -> list[Span]:
        tokens = tokenize(line)
        words = [self._mended(token.word) for token in tokens]
        # The "K" of "2700 K" is a unit here, and no thousand.
        countable = ["" if word in self._vocabulary.units else word for word in words]
        numbers = {found.start: found for found in self._numbers.find(tokens, countable) if not found.ordinal}
        spans, start, opening = [EDGE], 0, True
        while start < len(tokens):
            paused = bool(tokens[start].gap.strip(" -"))
            opening = opening or paused
            end, meanings = self._longest(words, start, spans[-1], opening=opening)
            if (number := numbers.get(start)) and number.end >= end:
                end, meanings = number.end, (*meanings * (number.end == end), ("number", "", number.value))
            word = " ".join(words[start:end])
            mended = words[start:end] != [token.word for token in tokens[start:end]]
            senses = self._senses_of(word, meanings)
            spans.append(
                Span(word, tokens[start].start, tokens[end - 1].end, senses, opening, mended, paused)
            )
            start, opening = end, _leaves_opening(spans[-1])
        self._rejoin_verbs(spans)
        return spans[1:]

    def position(self, line: str) -> int | None:
        """The place in a list that a line such as "the second one" picks."""
        tokens = tokenize(line)
        numbers = sorted(self._numbers.find(tokens), key=lambda number: (not number.ordinal, number.spelled))
        if not numbers or not isinstance(place := numbers[0].value, int):
            return None
        rest = self.tag(f"{line[: tokens[numbers[0].start].start]} {line[tokens[numbers[0].end - 1].end :]}")
        return place if all(span.has("fillers", "articles") for span in rest) else None

    def forget_spellings(self) -> None:
        """For when there are new names to mistype."""
        vars(self).pop("_speller", None)

    def _senses_of(self, word: str, meanings: tuple[Meaning, ...]) -> Senses:
        if ":" in word:
            return {"later": {}}
        if self._directory.with_word.get(word) and all(m[0] in ("places", "qualities") for m in meanings):
            return _senses((*meanings, ("part", word, "")))
        return _senses(meanings)

    def _rejoin_verbs(self, spans: list[Span]) -> None:
        """The "down" of "shut the heater down" belongs to its verb."""
        verb = EDGE
        for span, after in itertools.pairwise([*spans, EDGE]):
            if span.opening and not span.has("fillers", "articles"):
                has_object = after.has("articles", "room", "name")
                is_noun = span.has(*NOUNS) and not has_object  # "light brightness up"
                verb = EDGE if is_noun else span
            elif span.has("up", "down"):
                phrase = f"{verb.word} {span.word}"
                joined = self._vocabulary.anywhere.get(phrase) + self._vocabulary.opening.get(phrase)
                if joined:
                    verb.senses, span.senses = _senses(joined), {"fillers": {}}

    def _longest(
        self, words: Sequence[str], start: int, before: Span, *, opening: bool
    ) -> tuple[int, tuple[Meaning, ...]]:
        found: dict[int, tuple[Meaning, ...]] = {}
        indexes = [self._directory.names, self._vocabulary.anywhere, *[self._vocabulary.opening] * opening]
        for index in indexes:
            for end, meanings in index.at(words, start):
                found[end] = found.get(end, ()) + meanings
        for end in sorted(found, reverse=True):
            senses = _senses(found[end])
            if end == start + 1 or "name" in senses or "room" in senses:
                return end, found[end]
            # In "turn the switch on", "switch on" is no verb.
            is_noun = before.has("articles", "room") and "kind" in _senses(found.get(start + 1, ()))
            if not (is_noun and "task" in senses) and not self._cuts_a_name(words, start, end):
                return end, found[end]
        return start + 1, ()

    def _cuts_a_name(self, words: Sequence[str], start: int, end: int) -> bool:
        names = self._directory.names
        return any(
            (name := names.longest(words, inside)) and name[0] > end for inside in range(start + 1, end)
        )

    def _mended(self, word: str) -> str:
        directory = self._directory
        known = word in self._vocabulary.words or word in directory.with_word or word in directory.room_words
        if known or len(word) < _SHORTEST_TYPO or word in self._real_words:
            return word
        nearest = self._speller.nearest(word)
        return nearest if nearest and nearest[0] == word[0] else word

    @cached_property
    def _real_words(self) -> frozenset[str]:
        entries = (entry for entries in self._language.words.values() for entry in entries)
        return frozenset(re.findall(r"\w+", fold(" ".join(entries))))

    @cached_property
    def _speller(self) -> Speller:
        return Speller({*self._vocabulary.words, *self._directory.with_word, *self._directory.room_words})


def _leaves_opening(span: Span) -> bool:
    polite = not span.senses or (
        span.has("fillers", "subjects", "to", "negations", "too", "questions")
        and not span.has("articles", "up")
    )
    return (span.opening and polite) or span.has("and")


@lru_cache(maxsize=4096)
def _senses(meanings: tuple[Meaning, ...]) -> Senses:
    senses: dict[str, dict[str, Setting]] = {}
    for sense, owner, detail in meanings:
        senses.setdefault(sense, {}).setdefault(owner, detail)
    return senses

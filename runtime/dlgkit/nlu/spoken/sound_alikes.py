"""Expected phrases that a recogniser wrote as other words: "Lester" for Leicester, "ice tea" for iced tea.

Spellings are turned into rough sounds by the language's rules, and compared by edit distance, both as they
are and with similar sounds merged. How alike they must be depends on how much else points to the phrase.
Words that already are an expected phrase can only grow into a longer one, and are never swapped for another.
"""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from dlgkit.nlu.spoken.aloud import in_words
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import meanings_in
from dlgkit.nlu.words import PhraseIndex, words_of
from dlgkit_dsl.model.spec import Language

# The likeness that a phrase needs.
NEVER = math.inf
ANYWHERE = 0.88
"""For words that are not everyday ones."""
AS_THE_ANSWER = 0.7
"""For the words that are all of a reply to the question."""
BESIDE_ITS_OTHER_WORDS = 0.5
"""For part of a phrase whose rest was heard as it is written."""
TO_LENGTHEN = 0.6
"""The same, where that rest is a phrase by itself, and so may be all that was said."""

_LONGEST_LINE = 60
_LONGEST_SPAN = 7
_SHORTEST_UNASKED = 4
"""In sounds. Anything shorter sounds like too much."""
_RIVALS = 8


class SoundAlike(NamedTuple):
    start: int
    end: int
    phrase: str
    likeness: float
    """Up to 1."""
    exact: bool = False
    """The very words, but with a number in digits."""


class Sounds:
    """One language's rules. `_` is the edge of a word, and the longest spelling that fits is taken."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._rules = dict(meanings_in(language, "sounds"))
        longest_first = sorted(self._rules, key=len, reverse=True)
        self._spelling = re.compile("|".join([*map(re.escape, longest_first), "."]))
        self._merged = str.maketrans(dict(meanings_in(language, "similar_sounds")))
        self.of_word = lru_cache(maxsize=2**16)(self._of_word)

    def words(self, words: Iterable[str]) -> tuple[str, ...]:
        """With small numbers spelled out, since a recogniser writes them either way."""
        spelled = (
            words_of(in_words(int(word), self._language)) if word.isdecimal() and len(word) < 4 else (word,)
            for word in words
        )
        return tuple(word for each in spelled for word in each)

    def of(self, words: Iterable[str]) -> str:
        return _once_each("".join(map(self.of_word, words)))

    def blurred(self, sounds: str) -> str:
        return _once_each(sounds.translate(self._merged))

    def likeness(self, ours: str, theirs: str) -> float:
        sharp = Levenshtein.normalized_similarity(ours, theirs)
        return (sharp + 2 * Levenshtein.normalized_similarity(self.blurred(ours), self.blurred(theirs))) / 3

    def closest(self, word: str, among: Iterable[str], needed: float) -> str | None:
        scored = ((self.likeness(self.of([word]), self.of([other])), other) for other in among)
        likeness, best = max(scored, default=(0.0, ""))
        return best if likeness >= needed else None

    def _of_word(self, word: str) -> str:
        spellings = self._spelling.findall(f"_{word}_")
        return "".join(self._rules.get(spelling, spelling) for spelling in spellings).replace("_", "")


class SoundAlikes:
    """An index of the phrases that are expected at one question."""

    def __init__(self, sounds: Sounds, answers: Sequence[str], others: Sequence[str]) -> None:
        """`answers` would answer the question, and `others` may come up."""
        self._sounds = sounds
        self._answers = set(answers)
        self._words = {phrase: sounds.words(words_of(phrase)) for phrase in (*answers, *others)}
        self._phrases = list(self._words)
        self._blurred = [sounds.blurred(sounds.of(words)) for words in self._words.values()]
        self._written: PhraseIndex[str] = PhraseIndex()
        for phrase in self._phrases:
            self._written.add(words_of(phrase), phrase)

    def find(self, utterance: Utterance, suspects: Sequence[Collection[int]]) -> list[SoundAlike]:
        """The best that do not overlap. `suspects` have the positions of words meant as an answer."""
        if len(utterance) > _LONGEST_LINE:
            return []
        written = list(self._as_written(utterance))
        found: list[SoundAlike] = []
        for span in _spans(len(utterance)):
            touched = [each for each in written if each.start < span.stop and span.start < each.stop]
            if all(set(each) < set(span) for each in touched):
                kept = self._sounds.words(utterance.typed[at] for each in touched for at in each)
                is_suspect = any(set(suspect) <= set(span) for suspect in suspects)
                found += self._like(utterance, span, kept, is_suspect)

        best: list[SoundAlike] = []
        for each in sorted(found, key=lambda each: (-each.likeness, each.start - each.end)):
            if all(each.end <= other.start or other.end <= each.start for other in best):
                best.append(each)
        return sorted(best)

    def _as_written(self, utterance: Utterance) -> Iterator[range]:
        free = 0
        for start in utterance.span:
            if start >= free and (phrase := self._written.longest(utterance.typed, start)):
                free = phrase[0]
                yield range(start, free)

    def _like(
        self, utterance: Utterance, span: range, kept: Sequence[str], is_suspect: bool
    ) -> Iterator[SoundAlike]:
        """The phrases that have the `kept` words, and that the span sounds enough like."""
        sounds = self._sounds
        heard = sounds.words(utterance.typed[span.start : span.stop])
        for phrase in self._nearest(heard):
            meant = self._words[phrase]
            if heard == meant:
                yield SoundAlike(span.start, span.stop, phrase, 1.0, exact=True)
                continue
            ours, theirs = map(sounds.of, _differing(heard, meant))
            if not (ours and theirs and set(kept) <= set(meant)):
                continue

            whole = sounds.of(meant)
            is_answer = is_suspect and phrase in self._answers
            has_act = not utterance.act_at.keys().isdisjoint(span)
            if not utterance.unexplained(span):
                needed = 1.0 if is_answer else NEVER  # "Right" may be Wright, but "please" is not "place".
            elif theirs != whole and (is_answer or not has_act):
                needed = TO_LENGTHEN if kept else BESIDE_ITS_OTHER_WORDS
            elif is_answer:
                needed = AS_THE_ANSWER
            elif has_act or len(whole) < _SHORTEST_UNASKED or all(map(utterance.lexicon.is_known, heard)):
                needed = NEVER
            else:
                needed = ANYWHERE
            if sounds.likeness(ours, theirs) >= needed:
                yield SoundAlike(span.start, span.stop, phrase, sounds.likeness(sounds.of(heard), whole))

    def _nearest(self, heard: Sequence[str]) -> list[str]:
        """A quick first cut, since a list may have thousands of phrases."""
        near = process.extract(
            self._sounds.blurred(self._sounds.of(heard)),
            self._blurred,
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=BESIDE_ITS_OTHER_WORDS,
            limit=_RIVALS,
        )
        return [self._phrases[place] for _, _, place in near]


def _spans(length: int) -> Iterator[range]:
    for start in range(length):
        yield from (range(start, end) for end in range(start + 1, min(start + _LONGEST_SPAN, length) + 1))


def _differing(ours: Sequence[str], theirs: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Each without the words that both begin and end with."""
    while ours and theirs and ours[0] == theirs[0]:
        ours, theirs = ours[1:], theirs[1:]
    while ours and theirs and ours[-1] == theirs[-1]:
        ours, theirs = ours[:-1], theirs[:-1]
    return ours, theirs


def _once_each(sounds: str) -> str:
    return re.sub(r"(.)\1+", r"\1", sounds)

"""Where a line has one of the author's own phrases: an `on` phrase, or a wording of an faq.

A phrase matches by the words that matter in it, in any form or by a synonym, with a few others in between.
Nothing here knows the state of the dialogue.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning.intent import Intent
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import words_of

_MOST_WORDS_BETWEEN = 3


class PhraseHit(NamedTuple):
    intent: str
    positions: tuple[int, ...]
    exact: bool
    """In the author's own words, rather than by a synonym."""
    literal: bool
    """With the author's own endings too."""

    @property
    def rank(self) -> tuple[int, bool]:
        return len(self.positions), self.exact


class _Phrase(NamedTuple):
    intent: str
    words: tuple[str, ...]
    stems: list[set[str]]
    """For each word, its stem and those of its synonyms."""


class Phrases:
    def __init__(self, intents: Sequence[Intent], lexicon: Lexicon) -> None:
        synonyms = synonyms_of(lexicon)
        contractions = [
            [f" {' '.join(words_of(form))} " for form in entry.split("|")]
            for entry in lexicon.language.words.get("request_contractions", ())
        ]
        self._verbatim: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        phrases = []
        for intent in intents:
            for written in _with_contractions(intent.phrases, contractions):
                self._verbatim[words_of(written)][intent.name] = None
                for words in _word_orders(telling_words(written, lexicon), lexicon):
                    stems = [synonyms.get(stem, {stem}) for stem in lexicon.stems(words)]
                    phrases.append(_Phrase(intent.name, words, stems))

        uses = Counter(word for phrase in phrases for word in phrase.words)
        self.words = set(uses)
        self._by_rarest: dict[str, list[_Phrase]] = defaultdict(list)
        for phrase in phrases:
            rarest = min(phrase.words, key=uses.__getitem__)
            for stem in phrase.stems[phrase.words.index(rarest)]:
                self._by_rarest[stem].append(phrase)

    def verbatim(self, utterance: Utterance) -> tuple[str, ...]:
        """The intents that have the whole line as a phrase, word for word."""
        return tuple(self._verbatim.get(tuple(utterance.typed), ()))

    def find(self, utterance: Utterance) -> Iterator[PhraseHit]:
        places: dict[str, list[int]] = defaultdict(list)
        for position, stem in enumerate(utterance.stems):
            places[stem].append(position)
        said = set(places)
        for phrase in (phrase for stem in places for phrase in self._by_rarest.get(stem, ())):
            if any(map(said.isdisjoint, phrase.stems)):
                continue
            for start in sorted(at for stem in phrase.stems[0] & said for at in places[stem]):
                derived = len(phrase.words) == 1 and utterance.words[start] != phrase.words[0]
                if derived and utterance.follows("possessives", start):
                    continue  # "my booking" speaks of an old one, and is no request to "book"
                if positions := _match(utterance, start, phrase.stems):
                    words = tuple(utterance.words[at] for at in positions)
                    exact = utterance.lexicon.stems(words) == utterance.lexicon.stems(phrase.words)
                    yield PhraseHit(phrase.intent, positions, exact, literal=words == phrase.words)


def _with_contractions(phrases: Sequence[str], groups: Sequence[Sequence[str]]) -> Iterator[str]:
    """Each phrase, and then with one "where is" as "where's", or the reverse."""
    for words in filter(None, map(words_of, phrases)):
        padded = f" {' '.join(words)} "
        yield padded
        for group in groups:
            for form in filter(padded.__contains__, group):
                yield from (padded.replace(form, other) for other in group if other != form)


def _word_orders(words: tuple[str, ...], lexicon: Lexicon) -> Iterator[tuple[str, ...]]:
    """A question may be asked indirectly: "where is my parcel", "tell me where my parcel is"."""
    yield words
    roles = [{role for role, _ in lexicon.markers.get(word)} for word in words[:2]]
    if len(words) > 2 and "questions" in roles[0] and "copulas" in roles[1]:
        yield words[0], *words[2:], words[1]


def synonyms_of(lexicon: Lexicon) -> dict[str, set[str]]:
    """For a stem, those that stand for it in a request, and itself."""
    synonyms: dict[str, set[str]] = {}
    for entry in lexicon.language.words.get("request_synonyms", ()):
        group = lexicon.stems(words_of(entry))
        for stem in group:
            synonyms.setdefault(stem, set()).update(group)
    return synonyms


def telling_words(phrase: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Without its articles, and without the link in "speak to a person", which people vary."""
    words = [word for word in words_of(phrase) if not lexicon.is_determiner(word)] or list(words_of(phrase))
    small = [word in lexicon.small_words for word in words]
    if small == [False, True, False] and ("swap_links", 0) in lexicon.markers.get(words[1]):
        del words[1]
    return tuple(words)


def _match(utterance: Utterance, start: int, stems: Sequence[set[str]]) -> tuple[int, ...] | None:
    """The positions of a phrase's words, given that of its first."""
    positions = [start]
    for wanted in stems[1:]:
        after = positions[-1] + 1
        reach = range(after, min(utterance.sentences[start].stop, after + 2 * _MOST_WORDS_BETWEEN))
        position = next((at for at in reach if utterance.stems[at] in wanted), None)
        if position is None:
            return None
        most_between = 1 if utterance.small[position] else _MOST_WORDS_BETWEEN
        if utterance.small[after:position].count(False) > most_between:
            return None
        positions.append(position)
    return tuple(positions)

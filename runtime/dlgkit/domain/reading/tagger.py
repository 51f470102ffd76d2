"""Cut an utterance into spans, each with every sense that its words can have.

The longest phrase wins, unless it would cut a name in two. Senses are not chosen here: "switch" stays
both a verb and a kind until its clause is read. Typos, numbers, negations and the words that open a
question are the utterance's own, as for any slot. But a phrase that means something to a device
outranks them, so "not bright enough" is a hint and no negation.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from attrs import evolve

from dlgkit.domain.reading.directory import NAMING, Directory
from dlgkit.domain.reading.spans import EDGE, NOUNS, TARGETS, Senses, Span, any_has
from dlgkit.domain.reading.vocabulary import Meaning, Vocabulary
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.utterance import NEGATING, Utterance
from dlgkit.nlu.words import PhraseIndex, Speller, fold
from dlgkit_dsl.domain.model import Setting
from dlgkit_dsl.model.spec import Language

Index = PhraseIndex[Meaning]

_LONGEST_COMPOUND = 3
_FORBIDDING = (*NEGATING, "nothing", "no", "refusals", "cancel")
_NEGATION: Meaning = ("negations", "", "")
_QUESTION: Meaning = ("questions", "", "")


class Tagger:
    def __init__(self, language: Language, vocabulary: Vocabulary, directory: Directory) -> None:
        self._language, self._vocabulary, self._directory = language, vocabulary, directory

    def tag(self, utterance: Utterance) -> list[list[Span]]:
        """The ways to cut it: with as much as possible taken for names, and then plainly, if that differs."""
        directory, typed = self._directory, self._without_clitics(utterance)
        words = [self._mended(word, utterance) for word in typed]
        for at, pair in enumerate(itertools.pairwise(typed)):
            if directory.with_word.get("".join(pair)):  # The "flood" of "flood light" is no typo.
                words[at : at + 2] = pair
        names = [directory.names, directory.rooms]
        plain = named = self._cut(utterance, typed, words, names)
        if any(directory.titles.longest(words, start) for start in range(len(words))):
            named = self._cut(utterance, typed, words, [*names, directory.titles])
        named = self._with_parts(named)
        return [plain] if named == plain else [named, plain]

    def _without_clitics(self, utterance: Utterance) -> list[str]:
        """Folding drops the apostrophe, but "the light's on" is of one light, and "we'll" is no "well"."""
        words, senses = list(utterance.typed), self._vocabulary.senses
        for at, (word, after) in enumerate(itertools.pairwise(utterance.typed)):
            is_noun = "kind" in senses(word[:-1]) or self._directory.with_word.get(word[:-1])
            if is_noun and utterance.names_owner(at) and senses(after) & {"state", "value"}:
                words[at] = word[:-1]
            elif senses(word) == {"fillers"}:
                host = fold(re.split("['’]", utterance.source(at, at + 1))[0])
                words[at] = host if "subjects" in senses(host) else word
        return words

    def _cut(
        self, utterance: Utterance, typed: list[str], words: list[str], names: Sequence[Index]
    ) -> list[Span]:
        numbers = self._numbers(utterance, words)
        spans, start, opening = [EDGE], 0, True
        while start < len(words):
            paused = bool(utterance.tokens[start].gap.strip(" -"))
            opening = opening or paused
            end, meanings = self._longest(words, start, spans[-1], names, opening=opening)

            # The utterance's own questions, negations and numbers count where no longer phrase starts.
            question_end = self._question_end(utterance, start, opening=opening)
            if question_end > end:
                end, meanings = question_end, (_QUESTION,)
            elif question_end == end or (question_end and "state" in _senses(meanings)):  # "how much"
                meanings = (*meanings, _QUESTION)
            if not meanings and _forbids(utterance, start):
                meanings = (_NEGATION,)
            if (number := numbers.get(start)) and number.end >= end:
                as_long = meanings if number.end == end else ()
                end, meanings = number.end, (*as_long, ("number", "", number.value))

            word = " ".join(words[start:end])
            mended = words[start:end] != typed[start:end]
            spans.append(Span(word, start, end, self._senses_of(word, meanings), opening, mended, paused))
            start, opening = end, _leaves_opening(spans[-1])
        self._rejoin_verbs(spans)
        _mark_negated(utterance, spans[1:])
        return _with_copulas(utterance, spans[1:])

    def _with_parts(self, spans: list[Span]) -> list[Span]:
        """A word is part of a name beside its neighbour in that name, as "dimmer" is in "hall dimmer"."""
        pairs = self._directory.with_pair
        found, padded = list(spans), [EDGE, *spans, EDGE]
        for at in range(len(spans)):
            before, span, after = padded[at : at + 3]
            if span.has(*TARGETS, "articles", "in", "and", "negations") or " " in span.word:
                continue
            follows = not span.paused and pairs.get(f"{before.word.rpartition(' ')[2]} {span.word}")
            leads = not after.paused and pairs.get(f"{span.word} {after.word.partition(' ')[0]}")
            is_place = span.has("places") and after.has(*TARGETS) and self._directory.with_word.get(span.word)
            if follows or leads or is_place:
                found[at] = evolve(span, senses=_senses((("part", span.word, ""),)))
        return found

    def forget_spellings(self) -> None:
        """For when there are new names to mistype."""
        vars(self).pop("_speller", None)

    def _numbers(self, utterance: Utterance, words: list[str]) -> dict[int, Number]:
        """The "K" of "2700 K" is a unit here, and no thousand."""
        numbers: Iterable[Number] = utterance.numbers.values()
        countable = ["" if word in self._vocabulary.units else word for word in words]
        if countable != utterance.words:
            numbers = utterance.lexicon.numbers.find(utterance.tokens, countable)
        found = {number.start: number for number in numbers if not number.ordinal}
        for start, marks in enumerate(utterance.marks):
            count = marks.get("counts")  # "a degree", "a couple of degrees"
            if count and count.end < len(words) and words[count.end] in self._vocabulary.units:
                found.setdefault(start, Number(count.number, start, count.end))
        return found

    def _question_end(self, utterance: Utterance, start: int, *, opening: bool) -> int:
        """Where the words that ask end, or 0. Those that are only courtesies, like "can", ask for a deed."""
        marks = utterance.marks[start]
        if "indirect_questions" in marks:
            return marks["indirect_questions"].end
        if not (opening and "questions" in marks):
            return 0
        end, known = marks["questions"].end, self._vocabulary.anywhere
        is_courtesy = all("fillers" in _senses(known.get(word)) for word in utterance.words[start:end])
        return 0 if is_courtesy else end

    def _senses_of(self, word: str, meanings: tuple[Meaning, ...]) -> Senses:
        if ":" in word:
            return {"later": {}}
        if not self._directory.with_word.get(word):
            return _senses(meanings)
        if ("nickname", "", False) in meanings:  # The "front" of a door's name is no Front Yard.
            meanings = tuple(meaning for meaning in meanings if meaning[0] not in ("room", "nickname"))
        if not meanings:
            meanings = (("thing", word, ""),)
        if all(sense in (*NAMING, "thing") for sense, _, _ in meanings):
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
                if joined:  # "Put up" is for a blind, but still means "up" for the heating.
                    direction = span.senses if verb.has("verbs") and "task" not in _senses(joined) else {}
                    verb.senses = {**direction, **_senses(joined)}
                    span.senses = {"fillers": {}, "courtesies": {}}

    def _longest(
        self, words: Sequence[str], start: int, before: Span, names: Sequence[Index], *, opening: bool
    ) -> tuple[int, tuple[Meaning, ...]]:
        found: dict[int, tuple[Meaning, ...]] = {}
        indexes = [*names, self._vocabulary.anywhere, *[self._vocabulary.opening] * opening]
        for index in indexes:
            for end, meanings in index.at(words, start):
                found[end] = found.get(end, ()) + meanings
        for end, meanings in self._compounds(words, start):
            found.setdefault(end, meanings)
        for end in sorted(found, reverse=True):
            senses = _senses(found[end])
            if end == start + 1 or "name" in senses or ("room" in senses and "nickname" not in senses):
                return end, found[end]
            # In "turn the switch on", "switch on" is no verb.
            is_noun = before.has("articles", "room") and "kind" in _senses(found.get(start + 1, ()))
            if not (is_noun and "task" in senses) and not _cuts_a_name(words, start, end, names):
                return end, found[end]
        return start + 1, ()

    def _compounds(self, words: Sequence[str], start: int) -> Iterator[tuple[int, tuple[Meaning, ...]]]:
        """Names that are spaced otherwise than their owner wrote them: "back yard", "nightlight"."""
        for end in range(start + 1, min(start + _LONGEST_COMPOUND, len(words)) + 1):
            closed_up = "".join(words[start:end])
            if room := self._directory.rooms_closed_up.get(closed_up):
                yield end, room
            elif name := self._directory.closed_up.get(closed_up):
                yield end, (name,)
            elif end > start + 1 and self._directory.with_word.get(closed_up):
                yield end, (("thing", closed_up, ""), ("part", closed_up, ""))

    def _mended(self, word: str, utterance: Utterance) -> str:
        directory = self._directory
        known = (
            self._vocabulary.words,
            directory.with_word,
            directory.room_words,
            directory.closed_up,
            directory.rooms_closed_up,
        )
        if any(word in words for words in known) or word in self._real_words:
            return word
        return utterance.lexicon.mend(word, self._speller)

    @cached_property
    def _real_words(self) -> frozenset[str]:
        entries = (entry for entries in self._language.words.values() for entry in entries)
        return frozenset(re.findall(r"\w+", fold(" ".join(entries))))

    @cached_property
    def _speller(self) -> Speller:
        return Speller({*self._vocabulary.words, *self._directory.with_word, *self._directory.room_words})


def _cuts_a_name(words: Sequence[str], start: int, end: int, names: Sequence[Index]) -> bool:
    found = (index.longest(words, inside) for index in names for inside in range(start + 1, end))
    return any(name and name[0] > end for name in found)


def _with_copulas(utterance: Utterance, spans: list[Span]) -> list[Span]:
    """The "is" of "the kettle's on" has no token of its own."""
    for at, (noun, after) in enumerate(itertools.pairwise(spans), start=1):
        is_subject = noun.has(*NOUNS) and utterance.names_owner(noun.end - 1) and after.has("value")
        if is_subject and not any_has(spans[: at - 1], "task", "verbs", "questions"):
            return [*spans[:at], Span("", noun.end, noun.end, {"is": {}}), *spans[at:]]
    return spans


def _forbids(utterance: Utterance, position: int) -> bool:
    act = utterance.act(position)
    return act is not None and not act.roles.isdisjoint(_FORBIDDING)


def _mark_negated(utterance: Utterance, spans: Sequence[Span]) -> None:
    negations = {span.start for span in spans if span.has("negations")}
    if not negations:
        return
    known = {at for span in spans if span.senses for at in range(span.start, span.end)}
    # A negation goes no further than a hint: "remove the dust with the vacuum".
    hints = {span.start for span in spans if span.senses.keys() == {"hint"}}
    is_next = False  # Only fillers have come since a negation, as in "don't just".
    for span in spans:
        act = utterance.negation_before(span.start, hints, known, _FORBIDDING)
        is_next = is_next and not span.paused
        span.negated = is_next or (act is not None and not negations.isdisjoint(act.span))
        own = utterance.act(span.start)
        negates = span.has("negations") and own is not None and "negations" in own.roles
        is_next = negates or (is_next and span.has("fillers"))


def _leaves_opening(span: Span) -> bool:
    is_light = span.has("fillers", "subjects", "to", "negations", "too", "questions")
    polite = not span.senses or (is_light and not span.has("articles", "up"))
    return (span.opening and polite) or span.has("and")


@lru_cache(maxsize=4096)
def _senses(meanings: tuple[Meaning, ...]) -> Senses:
    senses: dict[str, dict[str, Setting]] = {}
    for sense, owner, detail in meanings:
        senses.setdefault(sense, {}).setdefault(owner, detail)
    return senses

"""Lists' values in a line: exact, inflected, by a synonym, mistyped, or by part of their name.

Only a value's own name or the author's synonym, in any inflection, is of high confidence. A word that the
language knows is never taken for a typo. Where words fit several values equally, all go on as rivals, for
the bot to ask about. An everyday word is a value only where one is expected.
"""

import datetime as dt
import itertools
import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.numbers import Number
from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM, Entity, Needs, ParseState, SlotCandidate
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import PhraseIndex, Speller, tokenize, words_of
from dlgkit.slot_types import Extractor, Phrase, TypeHandler
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import EnumValue, ListType, ManyType

_MOST_TO_ASK_ABOUT = 5
_SAFE_TYPO_LENGTH = 6
_INFLECTED = HIGH - 0.05
"""Still high, but it yields to a value that is spelled just so."""

_Entry = tuple[int, str]
"""Which list, and which of its values. Several slots may share a list."""


class _Match(NamedTuple):
    start: int
    end: int
    entry: _Entry
    confidence: float
    needs: Needs


class ListExtractor(Extractor):
    """One index holds every list, so a line costs the same however many there are, and however long."""

    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._slots: dict[int, list[str]] = defaultdict(list)
        self._labels: dict[int, set[str]] = defaultdict(set)
        lists: list[Sequence[EnumValue]] = []
        for slot in spec.slots.values():
            if slot.type.choices:
                if slot.type.choices not in lists:
                    lists.append(slot.type.choices)
                self._slots[key := lists.index(slot.type.choices)].append(slot.name)
                self._labels[key].update(lexicon.stems(words_of(f"{slot.label} {slot.name}")))
        self._names = [
            (words_of(name), (key, choice.name))
            for key, choices in enumerate(lists)
            for choice in choices
            for name in (choice.name, *choice.synonyms)
        ]
        self.words = {word for words, _ in self._names for word in words}
        self._respelled: dict[str, list[tuple[str, float]]] = {}
        self._speller = Speller(self.words)
        self._exact: PhraseIndex[_Entry] = PhraseIndex()
        self._alike: PhraseIndex[_Entry] = PhraseIndex()
        self._in_figures: PhraseIndex[_Entry] = PhraseIndex()
        for words, entry in self._names:
            self._exact.add(words, entry)
            if lexicon.numbers.may_be_among(words):
                tokens = tokenize(" ".join(words))
                figures = _in_figures(words, lexicon.numbers.find(tokens))
                self._in_figures.add([word for word, _ in figures], entry)
            if len(words) > 1:
                self._alike.add(["".join(words)], entry)
            # The synonym of a synonym strays too far.
            if (others := lexicon.synonyms(words)) and words == words_of(entry[1]):
                for other in others:
                    self._alike.add(other, entry)

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[tuple[str, ...], _Entry]]]:
        names = defaultdict(list)
        for name in self._names:
            for word in name[0]:
                names[word].append(name)
        return dict(names)

    @cached_property
    def _by_initials(self) -> dict[str, list[_Entry]]:
        entries = defaultdict(list)
        for words, entry in self._names:
            entries["".join(word[0] for word in words if word not in self._lexicon.small_words)].append(entry)
        return dict(entries)

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> list[Entity]:
        utterance = parse.utterance
        whole = self._whole_names(utterance) + self._other_names(utterance)
        if len(utterance.tokens) == 1:
            whole += self._initials(utterance.typed[0])
        if utterance.numbers and self._in_figures:
            whole += self._with_numbers(utterance)
        by_span: dict[tuple[int, int], list[_Match]] = {}
        used: set[int] = set()
        for match in whole:
            if not parse.slots.listed.isdisjoint(self._slots[match.entry[0]]):
                by_span.setdefault((match.start, match.end), []).append(match)
                used.update(range(match.start, match.end))
        if in_names := [
            at for at, word in enumerate(utterance.typed) if word in self.words and at not in used
        ]:
            for match in self._parts_of_names(parse, in_names):
                by_span.setdefault((match.start, match.end), []).append(match)
        entities = []
        for matches in by_span.values():
            entity = self._entity(parse, _best(utterance, matches) if len(matches) > 1 else matches)
            if entity.options:
                entities.append(entity)
        return entities

    def _entity(self, parse: ParseState, matches: Sequence[_Match]) -> Entity:
        """The matches are of the same words."""
        options = {}
        for _, _, (key, name), confidence, needs in matches:
            for slot in self._slots[key]:
                if slot in parse.slots:
                    options[slot] = SlotCandidate(name, HIGH if confidence > MEDIUM else confidence, needs)
        rivals = _rivals(matches) if len(matches) > 1 else ()
        return Entity(matches[0].start, matches[0].end, options, rivals=rivals)

    def _respell_and_keep(self, word: str) -> list[tuple[str, float]]:
        """Only the spec's and the language's own words are kept, so nothing of a user's is."""
        spellings = self._respell(word)
        if word in self.words or word in self._lexicon.known:
            self._respelled[word] = spellings
        return spellings

    def _respell(self, word: str) -> list[tuple[str, float]]:
        """The lists' words that this one may stand for, and how surely."""
        lexicon, own = self._lexicon, [(word, HIGH)]
        if word in lexicon.small_words:
            return own
        forms = [(form, _INFLECTED) for form in lexicon.inflections.forms(word) if form in self.words]
        forms += [
            (short, HIGH) for short, *_ in lexicon.synonyms((word,), "abbreviations") if short in self.words
        ]
        if word in self.words:
            return own + forms
        if not forms and (root := lexicon.derivations.stem(word)) in self.words:  # "renting"
            return [(root, LOW)]
        if forms or lexicon.is_known(word):
            return forms or own
        words, slips = self._speller.closest(word)
        return [(near, MEDIUM if slips == 1 else LOW) for near in words] or own

    def _whole_names(self, utterance: Utterance) -> list[_Match]:
        matches = []
        spellings = [self._respelled.get(word) or self._respell_and_keep(word) for word in utterance.typed]
        # Each word's first spelling is tried, then each word's second, and so on.
        readings = zip(*map(itertools.cycle, spellings), strict=True)
        for reading in itertools.islice(readings, max(map(len, spellings), default=0)):
            words, confidences = zip(*reading, strict=True)
            for start, end, entries in self._exact.find(words):
                confidence = min(confidences[start:end])
                needs = _needs(utterance, start, end, words[start], confidence)
                for entry in entries:
                    matches.append(_Match(start, end, entry, confidence, needs))
        return matches

    def _other_names(self, utterance: Utterance) -> list[_Match]:
        """The language's synonyms, and names with a space too few or too many."""
        matches, typed = [], utterance.typed
        for start, end, entries in self._alike.find(typed):
            needs = _needs(utterance, start, end, typed[start], HIGH)
            matches += [_Match(start, end, entry, MEDIUM, needs) for entry in entries]
        for start, closed_up in enumerate(map(operator.add, typed, typed[1:])):
            is_split = closed_up in self.words and utterance.joined(start + 1)
            if is_split and not any(utterance.small[start : start + 2]):
                entries = self._exact.get(closed_up)
                matches += [_Match(start, start + 2, entry, MEDIUM, Needs.NOTHING) for entry in entries]
        return matches

    def _with_numbers(self, utterance: Utterance) -> Iterator[_Match]:
        """ "Two" for a list such as `1 | 2 | 3`, and "12 ounce" for `twelve_ounce`."""
        figures = _in_figures(utterance.typed, utterance.numbers.values())
        words, places = [word for word, _ in figures], [*(at for _, at in figures), len(utterance)]
        for first, last, entries in self._in_figures.find(words):
            start, end, alone = places[first], places[last], last - first == 1
            as_named = self._exact.get(" ".join(utterance.typed[start:end]))
            if not (as_named or (alone and utterance.follows("pointers", start))):
                needs = Needs.INVITATION if alone else Needs.NOTHING
                yield from (_Match(start, end, entry, HIGH, needs) for entry in entries)

    def _initials(self, word: str) -> Iterator[_Match]:
        """ "SP" for "São Paulo", as a whole line."""
        if 2 <= len(word) <= 4 and word not in self.words and word not in self._lexicon.known:
            entries = self._by_initials.get(word, [])
            for entry in entries if len(entries) <= _MOST_TO_ASK_ABOUT else ():
                yield _Match(0, 1, entry, MEDIUM, Needs.INVITATION)

    def _parts_of_names(self, parse: ParseState, in_names: Sequence[int]) -> Iterator[_Match]:
        """ "Kestrel" for "Kestrel Coaches": a run of words that are all in the names of just a few values."""
        utterance = parse.utterance
        free = set(parse.unexplained(in_names))
        for start in sorted(position for position in free if position - 1 not in free):
            end = next(position for position in itertools.count(start) if position not in free)
            words = set(utterance.typed[start:end])
            everyday = len(words) == 1 and self._lexicon.is_known(utterance.typed[start])
            rarest = min((self._by_word[word] for word in words), key=len)
            if len(rarest) > 4 * _MOST_TO_ASK_ABOUT or (everyday and len(utterance) > 4):
                continue
            fitting = {entry: list(set(name) - words) for name, entry in rarest if words.issubset(name)}
            for entry, left_out in fitting.items() if len(fitting) <= _MOST_TO_ASK_ABOUT else ():
                # All that is left out is the slot's own name, as in "Kestrel" for a slot called coaches.
                obvious = not everyday and self._labels[entry[0]].issuperset(self._lexicon.stems(left_out))
                if obvious:
                    yield _Match(start, end, entry, MEDIUM, Needs.NOTHING)
                elif utterance.ends_phrase(end) or end in parse.hits_from:
                    yield _Match(start, end, entry, MEDIUM, Needs.INVITATION)


def _in_figures(words: Sequence[str], numbers: Iterable[Number]) -> list[tuple[str, int]]:
    """The words with each number as digits, and the position where each starts."""
    figures: list[tuple[str, int]] = []
    position = 0
    for number in (each for each in numbers if not each.ordinal and each.value >= 0):
        figures += [(words[at], at) for at in range(position, number.start)]
        figures.append((str(number.value), number.start))
        position = number.end
    return figures + [(words[at], at) for at in range(position, len(words))]


def _best(utterance: Utterance, matches: list[_Match]) -> list[_Match]:
    """The surest. Of values that differ only in accents or signs, such as "A" and "A-", the one typed."""
    surest = max(match.confidence for match in matches)
    best = [match for match in matches if match.confidence == surest]
    start, end = best[0].start, best[0].end
    sign = utterance.gap_after(end - 1).rstrip(" .,!?")
    typed = utterance.source(start, end) + sign
    as_typed = [match for match in best if match.entry[1].casefold() == typed.casefold()]
    return as_typed if as_typed and len({match.entry[0] for match in best}) == 1 else best


def _rivals(matches: Sequence[_Match]) -> Sequence[str]:
    """The values, if they are several of one list."""
    entries = {match.entry for match in matches}
    are_rivals = len(entries) > 1 and len({key for key, _ in entries}) == 1
    return sorted(name for _, name in entries) if are_rivals else ()


def _needs(utterance: Utterance, start: int, end: int, meant: str, confidence: float) -> Needs:
    """An everyday word ("OK", "Nice"), or a short typo, is a value only where one is expected."""
    word = utterance.typed[start]
    if end - start > 1:
        return Needs.NOTHING
    if confidence <= MEDIUM:
        safe_typo = confidence > LOW and len(word) >= _SAFE_TYPO_LENGTH and word[0] == meant[0]
        return Needs.NOTHING if safe_typo else Needs.INVITATION
    if word.isdecimal():
        return Needs.INVITATION
    is_act = start in utterance.act_at
    if not (is_act or utterance.small[start]):
        return Needs.NOTHING

    in_capitals = len(word) > 1 and utterance.source(start, end).isupper() and not utterance.text.isupper()
    if in_capitals:  # a code, such as "IN" or "OR"
        return Needs.INVITATION if is_act else Needs.NOTHING
    before, after = utterance.beside(start, end)
    nearly_alone = len(before) + len(after) < 3 and utterance.ends_phrase(end)
    as_a_name = utterance.joined(start) and utterance.capitalised(start)
    closing_letters = len(word) <= 2 and not after  # "I would like to go with plan A"
    return Needs.INVITATION if nearly_alone or as_a_name or closing_letters else Needs.CUE


class ListHandler(TypeHandler[ListType | ManyType]):
    extractor = ListExtractor

    def show(self, value: str, now: dt.datetime) -> str:
        return _in_words(value)

    def example(self, now: dt.datetime) -> str | None:
        return _in_words(self.type.choices[0].name) if self.type.choices else None

    @cached_property
    def choices(self) -> tuple[str, ...]:
        return tuple(_in_words(choice.name) for choice in self.type.choices)

    @property
    def hints(self) -> Iterable[str]:
        return [_in_words(name) for choice in self.type.choices for name in (choice.name, *choice.synonyms)]

    @property
    def look(self) -> Hashable:
        return self.type.choices[:1]

    def question(self, label: str) -> Phrase:
        return Phrase("ask_list")


def _in_words(name: str) -> str:
    return name.replace("_", " ")

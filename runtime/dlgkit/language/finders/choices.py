"""A list's values in a line: exact, inflected, by a synonym, mistyped, or by part of their name."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from attrs import define

from dlgkit.language.lexicon import Lexicon
from dlgkit.language.line import Line
from dlgkit.language.mentions import HIGH, LOW, MEDIUM, Mention, Needs, Option, Scene
from dlgkit.language.phrases import PhraseIndex
from dlgkit.language.spelling import Speller
from dlgkit.language.tokens import words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import Choice, ListType, ManyType

_MOST_TO_ASK_ABOUT = 5
_SAFE_TYPO_LENGTH = 6


@define(eq=False)
class ChoiceMention(Mention):
    rivals: Sequence[str] = ()
    """All the values that the words fit, where they fit several of one list."""


class _List:
    """One list of values, which several slots may share."""

    def __init__(self, choices: Sequence[Choice], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._names = [
            (words_of(name), choice.name) for choice in choices for name in (choice.name, *choice.synonyms)
        ]
        self.words = {word for words, _ in self._names for word in words}
        self.speller = Speller(self.words)
        self.index: PhraseIndex[str] = PhraseIndex()
        for words, value in self._names:
            self.index.add(words, value)
        self.alike: PhraseIndex[str] = PhraseIndex()
        for words, value in self._names:
            for other in (*lexicon.synonyms(words), *([("".join(words),)] if len(words) > 1 else [])):
                self.alike.add(other, value)

    @cached_property
    def by_word(self) -> dict[str, set[str]]:
        values = defaultdict(set)
        for words, value in self._names:
            for word in words:
                values[word].add(value)
        return dict(values)

    def respell(self, word: str) -> tuple[list[str], float]:
        """The list's words that this one may stand for, and how surely."""
        if word in self.words or word in self._lexicon.small_words:
            return [word], HIGH
        if forms := [form for form in self._lexicon.inflections.forms(word) if form in self.words]:
            return forms[:1], HIGH
        if self._lexicon.is_known(word):
            return [word], HIGH
        words, slips = self.speller.closest(word)
        return (words, MEDIUM if slips == 1 else LOW) if words else ([word], HIGH)


class ChoiceFinder:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._lists: dict[int, _List] = {}
        self._key: dict[str, int] = {}
        self._choices: list[Sequence[Choice]] = []
        for slot in spec.slots.values():
            if isinstance(slot.type, ListType | ManyType):
                if slot.type.choices not in self._choices:
                    self._choices.append(slot.type.choices)
                self._key[slot.name] = self._choices.index(slot.type.choices)

    def _list(self, key: int) -> _List:
        """A list is indexed when a line first needs it."""
        if key not in self._lists:
            self._lists[key] = _List(self._choices[key], self._lexicon)
        return self._lists[key]

    def has_word(self, word: str) -> bool:
        return any(word in self._list(key).words for key in range(len(self._choices)))

    def find(self, scene: Scene) -> Iterator[Mention]:
        sharing: dict[int, list[Slot]] = defaultdict(list)
        for slot in scene.slots_of(ListType, ManyType):
            sharing[self._key[slot.name]].append(slot)
        found: list[ChoiceMention] = []
        for key, slots in sharing.items():
            whole = list(_whole_names(self._list(key), scene.line))
            wanted = any(scene.expects(slot.name) for slot in slots) or scene.hits or scene.situation.settling
            parts = _parts_of_names(self._list(key), scene, whole) if wanted else ()
            for start, end, values, option in (*whole, *parts):
                options = dict.fromkeys((slot.name for slot in slots), option)
                found.append(ChoiceMention(start, end, options, rivals=values if len(values) > 1 else ()))
        # Words that are exactly one list's value are no typo or part of another's.
        exact = {(each.start, each.end) for each in found if _is_exact(each)}
        return (each for each in found if _is_exact(each) or (each.start, each.end) not in exact)


_Match = tuple[int, int, Sequence[str], Option]


def _is_exact(mention: Mention) -> bool:
    return any(option.confidence == HIGH for option in mention.options.values())


def _whole_names(values: _List, line: Line) -> Iterator[_Match]:
    respelled = {word: values.respell(word) for word in set(line.typed)}
    spellings = max((len(words) for words, _ in respelled.values()), default=0)
    matches: dict[tuple[int, int], dict[str, float]] = defaultdict(dict)
    for turn in range(spellings):
        words = [respelled[word][0][turn % len(respelled[word][0])] for word in line.typed]
        for start in range(len(words)):
            for end, names in values.index.at(words, start):
                confidence = min(respelled[word][1] for word in line.typed[start:end])
                matches[start, end].update(dict.fromkeys(names, confidence))
    for (start, end), found in matches.items():
        name, confidence = next(iter(found.items()))
        yield start, end, list(found), Option(name, confidence, _needs(line, start, end, name, confidence))
    yield from (match for match in _other_names(values, line) if match[:2] not in matches)


def _other_names(values: _List, line: Line) -> Iterator[_Match]:
    """The language's synonyms, and names with a space too few or too many."""
    for start, (word, following) in enumerate(itertools.pairwise([*line.typed, ""])):
        for end, names in values.alike.at(line.typed, start):
            yield start, end, names, Option(names[0], MEDIUM, _needs(line, start, end, names[0], HIGH))
        names = values.index.get(word + following)
        if (
            names
            and following
            and line.joined(start + 1)
            and not (line.small[start] or line.small[start + 1])
        ):
            yield start, start + 2, names, Option(names[0], MEDIUM)


def _needs(line: Line, start: int, end: int, name: str, confidence: float) -> Needs:
    """A value that is also an everyday word ("OK", "Nice") or a short typo counts only where it is expected."""
    word = line.typed[start]
    if end - start > 1:
        return Needs.NOTHING
    if confidence < HIGH:
        likely = confidence > LOW and len(word) >= _SAFE_TYPO_LENGTH and word[0] == words_of(name)[0][0]
        return Needs(not likely)
    shouted = len(word) > 1 and line.source(start, end).isupper() and not line.text.isupper()
    everyday = line.small[start] or start in line.act_at or word.isdecimal()
    if everyday and len(word) <= 2 and not shouted and len(line.clauses[start]) > 1 and line.joined(end):
        return Needs.CUE
    return Needs(everyday and not (shouted and start not in line.act_at))


def _parts_of_names(values: _List, scene: Scene, whole: Sequence[_Match]) -> Iterator[_Match]:
    """ "Delta" for "Delta Airlines": a run of words, all in the names of a few values."""
    line = scene.line
    used = {position for start, end, *_ in whole for position in range(start, end)}

    def in_a_name(position: int) -> bool:
        free = position not in used and not line.small[position] and position not in line.act_at
        return free and line.typed[position] in values.words and position not in scene.hits_from

    for inside, group in itertools.groupby(range(len(line)), in_a_name):
        run = list(group)
        if inside and line.ends_phrase(run[-1] + 1):
            sets = sorted((values.by_word[line.typed[position]] for position in run), key=len)
            fitting = sets[0].intersection(*sets[1:]) if len(sets) > 1 else sets[0]
            everyday = all(line.lexicon.is_known(line.typed[position]) for position in run)
            if 0 < len(fitting) <= _MOST_TO_ASK_ABOUT and not (everyday and len(line) > len(run) + 3):
                names = sorted(fitting)
                yield run[0], run[-1] + 1, names, Option(names[0], MEDIUM, Needs.INVITATION)

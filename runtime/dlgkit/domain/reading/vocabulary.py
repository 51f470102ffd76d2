"""Every phrase that has a meaning in a request.

The `Vocabulary` is fixed: the language's word lists, and the words of the kinds. The `Directory` has
the names of this home's rooms and devices, and changes as devices come and go.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from dlgkit.domain.effects import MULTIPLES, SHARES
from dlgkit.domain.inventory import Inventory
from dlgkit.nlu.words import PhraseIndex, expand, fold, numbered_in, phrases_in, words_of
from dlgkit_dsl.domain.model import Concept, Device, Kind, Quantity, Scale, Setting, Task, names_of
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import YesNoType

Meaning = tuple[str, str, Setting]
"""A sense, whose it is, and a detail: ("value", "color", "red"), ("task", "open", ""), ("up", "", "")."""

MARKS = (
    *("fillers", "articles", "qualities", "verbs", "up", "down", "highest", "lowest", "to", "at", "by"),
    *("in", "all", "everywhere", "here", "it", "too", "and", "except", "places"),
    *("questions", "is", "later", "unrelated", "subjects", "them", "degrees", "from", "where"),
    *("undo", "meant", "other", "speaker", "celsius", "fahrenheit"),
    *SHARES,
    *MULTIPLES,
)
"""The senses that belong to no kind. Each is the word list `device_` + its name."""

SCALES: Mapping[str, Scale] = {"celsius": "C", "fahrenheit": "F"}

_COMMON_LISTS = {"articles": ("articles", "possessives"), "and": ("and",)}
"""The language's ordinary lists that have such a sense too."""


def plurals(language: Language, name: str) -> list[str]:
    """Guesses, the likeliest first."""
    words = name.split() or [""]
    head = 0 if language.phrases["device_head_word"] == "first" else len(words) - 1
    endings = language.words["device_plural_endings"]
    return [" ".join([*words[:head], words[head] + ending, *words[head + 1 :]]) for ending in endings]


def numbered(entry: str) -> tuple[str, float]:
    """A `unit` or a `level`, such as "minutes = 60". A unit without a number counts 1."""
    phrases, _, number = entry.partition("=")
    return phrases.strip(), float(number or 1)


class Vocabulary:
    def __init__(self, language: Language, kinds: Mapping[str, Kind]) -> None:
        self.anywhere: PhraseIndex[Meaning] = PhraseIndex()
        self.opening: PhraseIndex[Meaning] = PhraseIndex()
        """Phrases written with ^, which count only at the start of a request."""
        self.words: set[str] = set()
        self.units: set[str] = set()
        self._language = language
        self._verbs = set(phrases_in(language, "device_verbs"))
        marks = [
            (entry, (mark, "", ""))
            for mark in MARKS
            for name in (f"device_{mark}", *_COMMON_LISTS.get(mark, ()))
            for entry in language.words[name]
        ]
        # Kinds inherit most of their words, so each entry is expanded only once.
        entries = dict.fromkeys([*marks, *(pair for kind in kinds.values() for pair in self._of_kind(kind))])
        meanings_of = defaultdict(list)
        for entry, meaning in entries:
            meanings_of[entry].append(meaning)
        for entry, meanings in meanings_of.items():
            for phrase in expand(entry):
                self._add(phrase, meanings)

    def _add(self, phrase: str, meanings: Iterable[Meaning]) -> None:
        index, words = self.opening if phrase.startswith("^") else self.anywhere, words_of(phrase)
        self.words.update(words)
        for meaning in meanings:
            index.add(words, meaning)
            if meaning[0] in ("unit", *SCALES):
                self.units.add(" ".join(words))

    def _of_kind(self, kind: Kind) -> Iterator[tuple[str, Meaning]]:
        words = kind.words
        yield from _each(words.names, "kind", kind.name)
        yield from _each(words.plural or self._guessed_plurals(words), "plural", kind.name)
        yield from _each(words.hint, "kind_hint", kind.name)
        for task in kind.tasks.values():
            yield from _each(self._names_of(task), "task", task.name)
            yield from _each(task.words.also, "also", f"{kind.name}:{task.name}")
            yield from _each(task.words.hint, "hint", task.name)
            for role in task.roles.values():
                yield from _of_quantity(role)

    def _guessed_plurals(self, words: Concept) -> list[str]:
        return [form for name in words.names for one in expand(name) for form in plurals(self._language, one)]

    def _names_of(self, task: Task) -> Iterable[str]:
        """A name like "set the speed" is better read as a verb and a state: "higher" may follow."""
        if not task.takes:
            return task.words.names
        return [name for name in task.words.names if " " not in name or name.split(" ")[0] not in self._verbs]


def _of_quantity(quantity: Quantity) -> Iterator[tuple[str, Meaning]]:
    words, name = quantity.words, quantity.name
    if isinstance(quantity.type, YesNoType):
        yield from _each(words.names, "value", name, True)
        yield from _each(words.opposite, "value", name, False)
    else:
        yield from _each(words.names, "state", name)
    for value, concept in quantity.values.items():
        yield from _each(concept.names, "value", name, value)
    for sense, entries in (("unit", words.unit), ("level", words.level)):
        yield from ((phrases, (sense, quantity.key, number)) for phrases, number in map(numbered, entries))


def _each(
    entries: Iterable[str], sense: str, owner: str, detail: Setting = ""
) -> Iterator[tuple[str, Meaning]]:
    """A name with a hole, such as an ending that agrees, is only for the bot to say."""
    return ((entry, (sense, owner, detail)) for entry in entries if "{" not in entry)


Shelves = defaultdict[str, set[str]]


class Directory:
    def __init__(self, language: Language, vocabulary: Vocabulary, inventory: Inventory) -> None:
        self._vocabulary, self._kinds = vocabulary, inventory.kinds
        self._language, self._inventory = language, inventory
        self._other_spelling: dict[str, str] = {}
        for word, number in numbered_in(language, "numbers"):
            self._other_spelling.setdefault(str(number), fold(word))
            self._other_spelling[fold(word)] = str(number)
        self.names: PhraseIndex[Meaning] = PhraseIndex()
        """A device's names stay here after it leaves, so that they never come to mean another."""
        self.named: Shelves = defaultdict(set)
        self.with_word: Shelves = defaultdict(set)
        self.of_kind: Shelves = defaultdict(set)
        """With those of its descendants, and those of an ancestor whose name says which: "left curtain"."""
        self.plain: Shelves = defaultdict(set)
        """Of exactly that kind, with no such name."""
        self.named_like: Shelves = defaultdict(set)
        """Of an unrelated kind, but with this one in their name: a switch called "porch light"."""
        self.name_rooms()
        for device in inventory.devices.values():
            self.add(device)

    def name_rooms(self) -> None:
        self.rooms: PhraseIndex[Meaning] = PhraseIndex()
        self.room_words: set[str] = set()
        for room in self._inventory.rooms.values():
            names = names_of(room)
            names += [form for name in names for form in plurals(self._language, name)]
            for words in self._spellings(names):
                self.rooms.add(words, ("room", room.name, ""))
                self.room_words.update(words)

    def add(self, device: Device) -> None:
        names = self._spellings(names_of(device))
        for words in names:
            self.names.add(words, ("name", " ".join(words), ""))
        for shelf in self._shelves(device, names):
            shelf.add(device.name)

    def remove(self, device: Device) -> None:
        for shelf in self._shelves(device, self._spellings(names_of(device))):
            shelf.discard(device.name)

    def _spellings(self, names: Iterable[str]) -> set[tuple[str, ...]]:
        """So that "lamp 2" is also "lamp two"."""
        written = set(map(words_of, names))
        return written | {tuple(self._other_spelling.get(word, word) for word in words) for words in written}

    def _shelves(self, device: Device, names: set[tuple[str, ...]]) -> Iterator[set[str]]:
        for words in names:
            yield self.named[" ".join(words)]
            yield from (self.with_word[word] for word in words)
        ancestry = self._kinds[device.kind].ancestry
        mentioned = {kind for words in names for kind in self._kinds_in(words)}.difference(ancestry)
        narrower = {kind for kind in mentioned if device.kind in self._kinds[kind].ancestry}
        yield from (self.of_kind[kind] for kind in (*ancestry, *narrower))
        yield from (self.named_like[kind] for kind in mentioned - narrower)
        if not narrower:
            yield self.plain[device.kind]

    def _kinds_in(self, words: tuple[str, ...]) -> Iterator[str]:
        for start in range(len(words)):
            for _, meanings in self._vocabulary.anywhere.at(words, start):
                yield from (kind for sense, kind, _ in meanings if sense in ("kind", "plural"))

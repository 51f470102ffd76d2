"""What this home's rooms and devices are called, in whole and in part. It changes as they come and go.

Real names are long ("Garage Door Opener"), and people say a part of them. So each device is shelved
under its names, under each of their words, and under the kinds that it is or that its name says it is.

The name of a scene or a sensor is a *title*. It often spells a request ("Lights Off") or the thing that
it watches ("Front Door"), so a line that holds one is also read without it.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.vocabulary import Meaning, Vocabulary, head_is_first, plurals
from dlgkit.nlu.words import PhraseIndex, expand, fold, numbered_in, phrases_in, words_of
from dlgkit_dsl.domain.model import Device, Kind, names_of
from dlgkit_dsl.model.spec import Language

Words = tuple[str, ...]
Shelves = defaultdict[str, set[str]]

NAMING = frozenset({"places", "qualities"})
"""The senses that a word of the vocabulary can have, and still be taken for part of a name."""
_LINKS = frozenset({"articles", "in"})


class Directory:
    def __init__(self, language: Language, vocabulary: Vocabulary, inventory: Inventory) -> None:
        self._language, self._vocabulary, self._inventory = language, vocabulary, inventory
        self.head_first = head_is_first(language)
        self._other_spelling: dict[str, str] = {}
        for word, number in numbered_in(language, "numbers"):
            self._other_spelling.setdefault(str(number), fold(word))
            self._other_spelling[fold(word)] = str(number)
        self._usual_words = {fold(expand(kind.words.label)[0]) for kind in inventory.kinds.values()}
        self._alike: defaultdict[str, set[str]] = defaultdict(set)
        self._wider: defaultdict[str, set[str]] = defaultdict(set)
        """For rooms. The entry "garden|patio = outside" does not make the garden a patio."""
        for entry in language.words["device_alike"]:
            narrow, _, wider = (side.strip() for side in fold(entry).partition("="))
            for word in expand(narrow):
                (self._wider if wider else self._alike)[word].update(expand(wider or narrow))

        self.names: PhraseIndex[Meaning] = PhraseIndex()
        """A device's names stay here after it leaves, so that they never come to mean another."""
        self.titles: PhraseIndex[Meaning] = PhraseIndex()
        self.closed_up: dict[str, Meaning] = {}
        """Devices' names without their spaces, since "night light" is also "nightlight"."""
        self.named: Shelves = defaultdict(set)
        self.with_word: Shelves = defaultdict(set)
        """In the singular and the plural, and under the words that mean the same."""
        self.with_pair: Shelves = defaultdict(set)
        self.of_kind: Shelves = defaultdict(set)
        """With those of its descendants, and those whose name says so: a cover or a switch that is
        called "left curtain" or "floor lamp"."""
        self.plain: Shelves = defaultdict(set)
        """Of exactly that kind, with no such name."""
        self.named_like: Shelves = defaultdict(set)
        """Of an unrelated kind, but with this one in their name: a light called "fan light"."""
        self.name_rooms()
        for device in inventory.devices.values():
            self.add(device)

    def add(self, device: Device) -> None:
        kind = self._inventory.kinds[device.kind]
        for words in self._spellings(names_of(device)):
            meaning: Meaning = ("name", " ".join(words), "")
            if kind.is_passive or not kind.states:
                self.titles.add(words, meaning)
            else:
                self.names.add(words, meaning)
                self.closed_up["".join(words)] = meaning
        for shelf in self._shelves(device):
            shelf.add(device.name)

    def remove(self, device: Device) -> None:
        for shelf in self._shelves(device):
            shelf.discard(device.name)

    def name_rooms(self) -> None:
        full: defaultdict[Words, dict[str, None]] = defaultdict(dict)
        short: defaultdict[Words, dict[Meaning, None]] = defaultdict(dict)
        for room in self._inventory.rooms.values():
            names = names_of(room)
            several = [form for name in names for form in plurals(self._language, name)]
            for words in self._spellings([*names, *several]):
                full[words][room.name] = None
            for words in self._spellings(names):
                for nickname, is_head in self._nicknames(words):
                    short[nickname] |= {("room", room.name, ""): None, ("nickname", "", is_head): None}
        meanings = {words: list(found) for words, found in short.items()}
        meanings |= {words: [("room", room, "") for room in rooms] for words, rooms in full.items()}
        self.rooms: PhraseIndex[Meaning] = PhraseIndex()
        for words, found in meanings.items():
            for meaning in found:
                self.rooms.add(words, meaning)
        self.rooms_closed_up = {"".join(words): tuple(meanings[words]) for words in full}
        self.room_words = {word for words in meanings for word in words}

    def with_narrow_words(self, said: set[str]) -> list[set[str]]:
        """For each word that is a kind's, but not its usual one, the devices whose names have it: "gate"."""
        narrow = (word for word in said - self._usual_words if "kind" in self._vocabulary.senses(word))
        return [self.with_word.get(word, set()) for word in narrow]

    def is_called(self, device: str, said: set[str]) -> bool:
        """Whether these words make up one of its names, in any order."""
        names = self._spellings(names_of(self._inventory.devices[device]))
        return any(
            all(word in said or self._vocabulary.senses(word) & _LINKS for word in words) for words in names
        )

    def is_singled_out(self, device: str, said: set[str]) -> bool:
        """Whether these words hold all that one of its names says, besides what kind of thing it is."""
        for words in self._spellings(names_of(self._inventory.devices[device])):
            own = [
                word for word in words if not self._vocabulary.senses(word) & {*_LINKS, "kind", "epithets"}
            ]
            if own and all(not said.isdisjoint(self._forms(word)) for word in own):
                return True
        return False

    def says_what_they_are(self, devices: set[str], said: set[str]) -> bool:
        """Whether these words hold the noun that each name ends in, as "sprinklers" for "Lawn Sprinklers"."""
        return all(self._says_what_it_is(device, said) for device in devices)

    def _says_what_it_is(self, device: str, said: set[str]) -> bool:
        names = filter(None, map(words_of, names_of(self._inventory.devices[device])))
        heads = (words[0 if self.head_first else -1] for words in names)
        nouns = (head for head in heads if self._vocabulary.senses(head) <= {"qualities"})
        nouns = (noun for noun in nouns if noun not in self.room_words)
        return any(not said.isdisjoint(self._forms(noun)) for noun in nouns)

    def _nicknames(self, words: Words) -> Iterator[tuple[Words, bool]]:
        """For "Guest Bedroom": "bedroom", "guest room" and "guest", each with whether it is a noun."""
        head = words[0 if self.head_first else -1] if words else ""
        yield from ((words_of(wider), True) for wider in self._wider.get(head, ()))
        for word in words:
            is_number = word.isdigit() or word in self._other_spelling
            if len(word) < 3 or is_number or self._vocabulary.senses(word) - NAMING:
                continue
            for form in self._forms(word):
                yield (form,), word == head
                if not self.head_first:
                    yield from (((form, room), True) for room in phrases_in(self._language, "device_here"))

    def _spellings(self, names: Iterable[str]) -> set[Words]:
        """So that "lamp 2" is also "lamp two"."""
        written = set(map(words_of, names))
        return written | {tuple(self._other_spelling.get(word, word) for word in words) for words in written}

    def _forms(self, word: str) -> set[str]:
        if len(word) < 4 or self._vocabulary.senses(word) - NAMING:
            return {word}
        ending = self._language.words["device_plural_endings"][0]
        return {word.removesuffix(ending), word.removesuffix(ending) + ending, *self._alike.get(word, ())}

    def _shelves(self, device: Device) -> Iterator[set[str]]:
        kinds, names = self._inventory.kinds, self._spellings(names_of(device))
        own = kinds[device.kind]
        mentioned, taken_for = set[str](), set[str]()
        for words in names:
            yield self.named[" ".join(words)]
            yield from (self.with_word[form] for word in words for form in self._forms(word))
            yield from (self.with_pair[" ".join(pair)] for pair in itertools.pairwise(words))
            for kind, beyond in self._kinds_in(words):
                mentioned.add(kind)
                if own.name in kinds[kind].ancestry or self._passes_for(own, kinds[kind], beyond):
                    taken_for.update(kinds[kind].ancestry)
        yield from (self.of_kind[kind] for kind in taken_for.union(own.ancestry))
        yield from (self.named_like[kind] for kind in mentioned.difference(taken_for, own.ancestry))
        if taken_for.issubset(own.ancestry):
            yield self.plain[device.kind]

    def _passes_for(self, own: Kind, other: Kind, beyond: Words) -> bool:
        """A switch called "Lamp 2" or "Lamp Plug" is a lamp, but one called "Lamp Motion Alerts" is not."""
        is_simpler = bool(own.states) and own.states.keys() < other.states.keys()
        return is_simpler and all(
            len(word) < 3
            or ("kind", own.name, "") in self._vocabulary.anywhere.get(word)
            or "places" in self._vocabulary.senses(word)
            or word in self._other_spelling
            for word in beyond
        )

    def _kinds_in(self, words: Words) -> Iterator[tuple[str, Words]]:
        """Each kind that a name mentions, with the words on the side where the name's head would be."""
        for start in range(len(words)):
            for end, meanings in self._vocabulary.anywhere.at(words, start):
                beyond = words[:start] if self.head_first else words[end:]
                yield from ((kind, beyond) for sense, kind, _ in meanings if sense in ("kind", "plural"))

"""The names of this home's rooms and devices, kept up to date as devices come and go."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.vocabulary import Meaning, Vocabulary, plurals
from dlgkit.nlu.phrases import PhraseIndex, numbered_in
from dlgkit.nlu.tokens import fold, words_of
from dlgkit_dsl.domain.model import Device
from dlgkit_dsl.model.spec import Language

Shelves = defaultdict[str, set[str]]


class Directory:
    def __init__(self, language: Language, vocabulary: Vocabulary, inventory: Inventory) -> None:
        self._vocabulary, self._kinds = vocabulary, inventory.kinds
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
        self.room_words: set[str] = set()
        for room in inventory.rooms.values():
            names = [room.name.replace("_", " "), *room.synonyms]
            for words in self._spellings(
                [*names, *(form for name in names for form in plurals(language, name))]
            ):
                self.names.add(words, ("room", room.name, ""))
                self.room_words.update(words)
        for device in inventory.devices.values():
            self.add(device)

    def add(self, device: Device) -> None:
        names = self._spellings([device.name, *device.synonyms])
        for words in names:
            self.names.add(words, ("name", " ".join(words), ""))
        for shelf in self._shelves(device, names):
            shelf.add(device.name)

    def remove(self, device: Device) -> None:
        for shelf in self._shelves(device, self._spellings([device.name, *device.synonyms])):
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

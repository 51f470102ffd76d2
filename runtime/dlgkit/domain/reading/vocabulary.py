"""The phrases that mean the same in every home: the language's word lists, and the words of the kinds.

A phrase has one or more *senses*. Those in `MARKS` are word lists, and these come from the kinds:

kind, plural     "lamp", "lamps"
task             "dim", which names a task
also             "kill", which means one only where the device is known
hint, kind_hint  "too dark", which suggests a task or a kind
state, value     "brightness"; "red" or "open"
unit, level      "percent"; "daylight", which stands for a number

The `directory` adds a home's own: `name`, `room`, `nickname` for part of a room's name, and `part` for
part of a device's.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from dlgkit.domain.effects import MULTIPLES, SHARES
from dlgkit.nlu.words import PhraseIndex, expand, phrases_in, words_of
from dlgkit_dsl.domain.model import Concept, Kind, Quantity, Scale, Setting, Task
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import YesNoType

Meaning = tuple[str, str, Setting]
"""A sense, whose it is, and a detail: ("value", "color", "red"), ("task", "open", ""), ("up", "", "")."""

MARKS = (
    *("fillers", "articles", "qualities", "verbs", "up", "down", "highest", "lowest", "to", "at", "by"),
    *("in", "all", "everywhere", "here", "it", "too", "and", "except", "places"),
    *("questions", "is", "later", "unrelated", "subjects", "them", "degrees", "from", "where"),
    *("undo", "meant", "other", "speaker", "celsius", "fahrenheit", "courtesies", "epithets"),
    *("wishes", "hedges", "reasons", "keep", "beside", "for"),
    *SHARES,
    *MULTIPLES,
)
"""The senses that belong to no kind. Each is the word list `device_` + its name."""

SCALES: Mapping[str, Scale] = {"celsius": "C", "fahrenheit": "F"}

_COMMON_LISTS = {
    "articles": ("articles", "possessives"),
    "and": ("and",),
    "courtesies": ("thanks",),
    "fillers": ("thanks", "device_courtesies", "device_epithets", "device_wishes", "device_hedges"),
    "in": ("device_beside",),
    "verbs": ("device_keep",),
    "or": ("or",),
    "owners": ("owners",),
}
"""The language's other lists that have such a sense too."""


def head_is_first(language: Language) -> bool:
    """Whether the noun of a name comes first, as in "luz de presença", or last, as in "night light"."""
    return language.phrases["device_head_word"] == "first"


def plurals(language: Language, name: str) -> list[str]:
    """Guesses, the likeliest first."""
    words = name.split() or [""]
    head = 0 if head_is_first(language) else len(words) - 1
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
        lists = [(mark, f"device_{mark}") for mark in MARKS]
        lists += [(mark, name) for mark, names in _COMMON_LISTS.items() for name in names]
        marks = [(entry, (mark, "", "")) for mark, name in lists for entry in language.words[name]]
        # Kinds inherit most of their words, so each entry is expanded only once.
        entries = dict.fromkeys([*marks, *(pair for kind in kinds.values() for pair in self._of_kind(kind))])
        meanings_of = defaultdict(list)
        for entry, meaning in entries:
            meanings_of[entry].append(meaning)
        for entry, meanings in meanings_of.items():
            for phrase in expand(entry):
                self._add(phrase, meanings)

    def senses(self, *words: str) -> set[str]:
        return {sense for sense, _, _ in self.anywhere.get(" ".join(words))}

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

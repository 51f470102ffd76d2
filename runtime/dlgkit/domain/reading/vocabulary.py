"""Every phrase that the language and the kinds give a meaning, whichever devices are present."""

from collections.abc import Iterable, Iterator, Mapping

from dlgkit.domain.effects import MULTIPLES, SHARES
from dlgkit.nlu.phrases import PhraseIndex, expand
from dlgkit.nlu.tokens import words_of
from dlgkit_dsl.domain.model import Concept, Kind, Quantity, Setting, Task
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import YesNoType

Meaning = tuple[str, str, Setting]
"""A sense, whose it is, and a detail: ("value", "color", "red"), ("task", "open", ""), ("up", "", "")."""

MARKS = (
    *("fillers", "articles", "qualities", "verbs", "up", "down", "highest", "lowest", "to", "at", "by"),
    *("in", "all", "everywhere", "here", "it", "too", "and", "except", "places"),
    *("questions", "is", "negations", "later", "unrelated", "subjects", "them", "degrees", "from", "where"),
    *("undo", "meant", "other", "speaker", "none"),
    *SHARES,
    *MULTIPLES,
)
"""The senses that belong to no kind. Each is the word list `device_` + its name."""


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
        marks = ((entry, (mark, "", "")) for mark in MARKS for entry in language.words[f"device_{mark}"])
        # Kinds inherit most of their words, so each entry is expanded only once.
        entries = dict.fromkeys([*marks, *(pair for kind in kinds.values() for pair in self._of_kind(kind))])
        for entry, meaning in entries:
            for phrase in expand(entry):
                words = words_of(phrase)
                (self.opening if phrase.startswith("^") else self.anywhere).add(words, meaning)
                self.words.update(words)
                if meaning[0] == "unit":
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
        verbs = self._language.words["device_verbs"] if task.takes else ()
        common = {verb for entry in verbs for verb in expand(entry)}
        return [name for name in task.words.names if name.split(" ")[0] not in common or " " not in name]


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

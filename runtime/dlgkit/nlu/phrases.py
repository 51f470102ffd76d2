"""Word lists as a language file writes them, and an index that finds their phrases in a line."""

import re
from collections.abc import Collection, Sequence
from typing import Generic, TypeVar

from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.model.spec import Language

Meaning = TypeVar("Meaning")

_MOST_GROUPS = 8
_INNERMOST_GROUP = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


class WordListError(DlgError):
    """An entry of a `words` list, or a setting, that cannot be read."""


def expand(entry: str) -> list[str]:
    """The phrases that an entry stands for: `a|b` and `(a|b)` are choices, and `[a|b]` an optional one."""
    group = _INNERMOST_GROUP.search(entry)
    if group is None:
        return entry.split("|")
    before, after = entry[: group.start()], entry[group.end() :]
    options = group[0][1:-1].split("|") + [""] * group[0].startswith("[")
    return list(dict.fromkeys(phrase for option in options for phrase in expand(before + option + after)))


def _checked(name: str, entry: str) -> list[str]:
    if entry.count("(") + entry.count("[") > _MOST_GROUPS:
        raise WordListError(f'In `words {name}`, "{entry}" has over {_MOST_GROUPS} pairs of brackets.')
    phrases = expand(entry)
    if not set("()[]").isdisjoint(phrases[0]):
        raise WordListError(f'In `words {name}`, "{entry}" has a bracket with no partner.')
    return phrases


def setting(language: Language, name: str, allowed: Collection[str]) -> str:
    """A `phrase` that holds a convention, and so has only a few possible values."""
    if (value := language.phrases[name]) not in allowed:
        raise WordListError(f'`phrase {name}` is "{value}", but must be one of: {", ".join(allowed)}.')
    return value


def phrases_in(language: Language, name: str) -> list[str]:
    """The phrases of one word list. A language may leave a list out."""
    return [phrase for entry in language.words.get(name, ()) for phrase in _checked(name, entry)]


def numbered_in(language: Language, name: str) -> list[tuple[str, int]]:
    """The phrases of a list whose entries end in a number, such as `"dois|duas = 2"`."""
    numbered = []
    for entry in language.words.get(name, ()):
        phrases, _, number = entry.rpartition("=")
        if not (phrases and re.fullmatch(r"\s*-?\d{1,15}\s*", number)):
            raise WordListError(f'In `words {name}`, "{entry}" must end in a whole number, as in "two = 2".')
        numbered += [(phrase.strip(), int(number)) for phrase in _checked(name, phrases)]
    return numbered


class PhraseIndex(Generic[Meaning]):
    """Finds phrases in a time that does not depend on how many it holds."""

    def __init__(self) -> None:
        # The beginning of a phrase is there too, with no meanings, so that a search knows to go on.
        self._meanings: dict[str, tuple[Meaning, ...]] = {}

    def add(self, words: Sequence[str], meaning: Meaning) -> None:
        for length in range(1, len(words)):
            self._meanings.setdefault(" ".join(words[:length]), ())
        key = " ".join(words)
        known = self._meanings.get(key, ())
        if key and meaning not in known:
            self._meanings[key] = (*known, meaning)

    def get(self, phrase: str) -> tuple[Meaning, ...]:
        """The meanings of folded words joined by spaces."""
        return self._meanings.get(phrase, ())

    def at(self, words: Sequence[str], start: int) -> list[tuple[int, tuple[Meaning, ...]]]:
        """The end and meanings of each phrase that starts here, shortest first."""
        found = []
        key, end = words[start] if start < len(words) else "", start + 1
        while (meanings := self._meanings.get(key)) is not None:
            if meanings:
                found.append((end, meanings))
            if end == len(words):
                break
            key, end = f"{key} {words[end]}", end + 1
        return found

    def longest(self, words: Sequence[str], start: int) -> tuple[int, Meaning] | None:
        """The end and first meaning of the longest phrase that starts here."""
        found = self.at(words, start)
        return (found[-1][0], found[-1][1][0]) if found else None

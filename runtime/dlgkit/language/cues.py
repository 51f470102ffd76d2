"""The words that point to a slot: the author's cues, and the slot's own names."""

from collections.abc import Iterator
from typing import NamedTuple

from dlgkit.language.lexicon import Lexicon
from dlgkit.language.line import Line
from dlgkit.language.phrases import PhraseIndex
from dlgkit.language.tokens import fold, words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import YesNoType


class Cue(NamedTuple):
    slot: str
    kind: str
    """`before` or `after` the value, as the author wrote; the slot's `name`; a `hint` at that name; or
    the `opposite` of a yes/no slot's, such as "unfurnished".
    """
    closing: tuple[str, ...] = ()
    """The words that must follow the value, where the author wrote some on both sides."""


class CueHit(NamedTuple):
    start: int
    end: int
    cue: Cue
    light: bool
    """Only small words, such as "to", which mean nothing unless they touch the value."""


class Cues:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._index: PhraseIndex[Cue] = PhraseIndex()
        self.words: set[str] = set()
        for slot in spec.slots.values():
            for written in slot.cues:
                before, _, after = (words_of(side) for side in _split(written))
                cue = Cue(slot.name, "before", lexicon.stems(after)) if before else Cue(slot.name, "after")
                self._add(before or after, cue)
            names = {words_of(slot.label), words_of(slot.name)}
            for name in names:
                self._add(name, Cue(slot.name, "name"))
            if isinstance(slot.type, YesNoType):
                self._add_opposites(slot.name, {*names, *map(words_of, slot.cues)})
            for hint in self._hints(slot, names) - names:
                self._add(hint, Cue(slot.name, "hint"))

    def _hints(self, slot: Slot, names: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
        """Parts of the slot's names, what its question asks for, and their synonyms."""
        small = self._lexicon.small_words
        parts = {
            name[start : start + size] for name in names for size in (1, 2) for start in range(len(name))
        }
        parts = {part for part in parts if part[0] not in small}
        counted = {words_of(cue) for cue in slot.cues if not _split(cue)[0].strip()}
        question = " ".join(piece for ask in slot.asks[:1] for piece in ask.pieces if isinstance(piece, str))
        asked = {
            (word,) for word in words_of(question) if word not in small and not self._lexicon.acts.get(word)
        }
        alike = {other for part in names | parts | counted for other in self._lexicon.synonyms(part)}
        return parts | alike | (asked if len(asked) == 1 else set())

    def _add_opposites(self, slot: str, names: set[tuple[str, ...]]) -> None:
        for prefix in self._lexicon.language.words.get("negative_prefixes", ()):
            for name in filter(None, names):
                self._add((fold(prefix) + name[0], *name[1:]), Cue(slot, "opposite"))

    def _add(self, words: tuple[str, ...], cue: Cue) -> None:
        self._index.add(self._lexicon.stems(words), cue)
        self.words.update(words)
        if len(words) == 2 and cue.kind != "after":  # "pick it up"
            for pronoun in self._lexicon.language.words.get("objects", ()):
                self._index.add(self._lexicon.stems((words[0], *words_of(pronoun), words[1])), cue)

    def find(self, line: Line) -> Iterator[CueHit]:
        for start in range(len(line)):
            for end, cues in self._index.at(line.stems, start):
                light = all(line.small[start:end])
                yield from (CueHit(start, end, cue, light) for cue in cues)
            if start + 1 < len(line) and line.tokens[start + 1].gap == "-":  # "wi-fi"
                (whole,) = self._lexicon.stems([line.words[start] + line.words[start + 1]])
                cues = self._index.get(whole)
                yield from (CueHit(start, start + 2, cue, False) for cue in cues if cue.kind != "opposite")


def _split(cue: str) -> tuple[str, str, str]:
    """At the underscore that stands for the value; one inside a word is a space."""
    return f" {cue} ".partition(" _ ")

"""A stretch of a line, with every sense that its words can have. `vocabulary` lists the senses."""

from collections.abc import Iterable, Mapping

from attrs import define

from dlgkit.domain.effects import MULTIPLES, SHARES
from dlgkit_dsl.domain.model import Setting

Senses = Mapping[str, Mapping[str, Setting]]
"""Each sense, then whose it is, with the detail. An unknown word has none."""

NOUNS = frozenset({"name", "kind", "plural", "thing"})
"""A `thing` is a word of some name that means nothing else, such as "chandelier"."""
TARGETS = (*NOUNS, "room", "part", "qualities")
DEEDS = ("task", "also", "up", "down", "value", "level", "highest", "lowest", *SHARES, *MULTIPLES)
"""`TARGETS` say which devices, and these say what to do."""
_NOBODY: Mapping[str, Setting] = {}


@define
class Span:
    word: str
    """Folded, and joined by spaces."""
    start: int
    end: int
    """Positions among the utterance's tokens."""
    senses: Senses
    opening: bool = False
    """Only courtesies come before it in its sentence."""
    mended: bool = False
    paused: bool = False
    """Punctuation comes before it."""
    negated: bool = False

    def has(self, *senses: str) -> bool:
        return not self.senses.keys().isdisjoint(senses)

    def owners(self, sense: str) -> Mapping[str, Setting]:
        """What it names in that sense, such as the tasks that it is a word for, each with its detail."""
        return self.senses.get(sense, _NOBODY)


EDGE = Span("", 0, 0, {"edge": {}})
"""What comes before the first span and after the last."""


def any_has(spans: Iterable[Span], *senses: str) -> bool:
    return any(span.has(*senses) for span in spans)


def begins_an_order(span: Span) -> bool:
    return span.opening and span.has("task", "also", "verbs")

"""Matches a language's forms, such as `{day} [of] {month}`, so that word order is data too."""

import re
from collections.abc import Callable, Iterator, Mapping

from attrs import Factory, define

from dlgkit.nlu.lexicon import MarkList
from dlgkit.nlu.utterance import Mark, Utterance
from dlgkit.nlu.words import WordListError, phrases_in, words_of
from dlgkit_dsl.model.spec import Language

Hole = Callable[[Utterance, int], Mark | None]
Fields = dict[str, int]


@define
class _Node:
    words: dict[str, "_Node"] = Factory(dict)
    holes: dict[str, "_Node"] = Factory(dict)
    final: bool = False


class Forms:
    def __init__(self, language: Language, name: str, holes: Mapping[str, Hole]) -> None:
        self._holes = holes
        self._root = _Node()
        for form in phrases_in(language, name):
            node = self._root
            for is_hole, piece in enumerate(re.split(r"\{(\w+)\}", form)):
                if not is_hole % 2:
                    for word in words_of(piece):
                        node = node.words.setdefault(word, _Node())
                elif piece in holes:
                    node = node.holes.setdefault(piece, _Node())
                else:
                    raise WordListError(f"`words {name}` has no {{{piece}}}. It has: {', '.join(holes)}.")
            node.final = True

    def find(self, utterance: Utterance) -> Iterator[tuple[int, int, Fields]]:
        """The start, end and fields of the longest form at each position."""
        figures = utterance.figures
        if not figures:
            return
        for start, word in enumerate(utterance.words):
            # Every form has a hole, and a hole needs a figure or a listed phrase.
            leads_to_a_figure = word in self._root.words and not figures.isdisjoint(range(start, start + 4))
            if start in figures or leads_to_a_figure or "fractions" in utterance.marks[start]:
                end, fields = self._longest(self._root, utterance, start, {})
                if fields:
                    yield start, end, fields

    def _longest(
        self, node: _Node, utterance: Utterance, position: int, fields: Fields
    ) -> tuple[int, Fields]:
        """The end and fields of the first of the longest forms that go on from here. Else no fields."""
        best = (position, fields) if node.final and fields else (-1, {})
        words = utterance.words
        if position == len(words):
            return best
        # Punctuation after a figure ends a form ("for 2, March 5"), unless a year follows.
        cut = node is not self._root and words[position - 1].isdecimal() and not utterance.joined(position)
        ways = []
        if not cut and (child := node.words.get(words[position])):
            ways.append(self._longest(child, utterance, position + 1, fields))
        if position in utterance.figures or utterance.marks[position]:
            for name, child in node.holes.items():
                if (not cut or name == "year") and (mark := self._holes[name](utterance, position)):
                    ways.append(self._longest(child, utterance, mark.end, {**fields, name: mark.number}))
        for way in ways:
            if way[0] > best[0]:
                best = way
        return best


def listed(*roles: MarkList) -> Hole:
    """A hole for any phrase of these word lists."""

    def read(utterance: Utterance, position: int) -> Mark | None:
        marks = utterance.marks[position]
        for role in roles:
            if role in marks:
                return marks[role]
        return None

    return read


def whole(low: int, high: int, *, ordinal: bool | None = False, named: MarkList | None = None) -> Hole:
    """A hole for a whole number, or a phrase of the list `named`. With `ordinal` None, either will do."""

    def read(utterance: Utterance, position: int) -> Mark | None:
        number = utterance.numbers.get(position)
        phrase = utterance.marks[position].get(named) if named else None
        if number and isinstance(number.value, int) and ordinal in (None, number.ordinal):
            value = abs(number.value)  # the dash of "5 -8 June" is no minus
            if low <= value <= high and (phrase is None or number.end >= phrase.end):
                return Mark(number.end, value)
        return phrase

    return read


def in_range(utterance: Utterance, start: int, end: int, starts: set[int], ends: set[int]) -> bool:
    """Whether a bare figure makes a range with a plain value. Those have these `starts` and `ends`."""
    links: list[MarkList] = ["range_links", "or"]
    closing_links = links.copy()
    if utterance.follows("range_starts", start):  # "between 5 and 8 June"
        closing_links.append("and")
    opens = any(at in starts and utterance.linked(end, at, *closing_links) for at in range(end, end + 3))
    closes = any(at in ends and utterance.linked(at, start, *links) for at in range(start - 2, start + 1))
    return opens or closes

"""Words and parse trees, and the values that they spell."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, Self

from dlgkit_dsl.model.source import Span

_ESCAPE = re.compile(r'\\(["\\nt])')
_ESCAPED = {'"': '"', "\\": "\\", "n": "\n", "t": "\t"}


class Word(str):
    """A token: its text, its terminal in the grammar, and where it stands."""

    __slots__ = ("column", "end", "line", "path", "type")
    type: str
    path: str
    line: int
    column: int
    end: int

    def __new__(cls, text: str, type: str, path: str, line: int, column: int, end: int) -> Self:
        word = str.__new__(cls, text)
        word.type, word.path, word.line, word.column, word.end = type, path, line, column, end
        return word

    @property
    def span(self) -> Span:
        return Span(self.path, self.line, self.column, self.line, self.end)

    def part(self, start: int, end: int) -> "Word":
        """A name inside a string."""
        name = unicodedata.normalize("NFC", self[start:end])
        return Word(name, "NAME", self.path, self.line, self.column + start, self.column + end)


class Tree:
    """A rule of the grammar, named by `data`, with what it matched. An absent `[item]` is None."""

    __slots__ = ("children", "data", "first", "last")

    def __init__(self, data: str, children: list[Any], first: Word, last: Word) -> None:
        self.data, self.children, self.first, self.last = data, children, first, last

    @property
    def span(self) -> Span:
        return Span(self.first.path, self.first.line, self.first.column, self.last.line, self.last.end)

    def each(self, *rules: str) -> Iterator["Tree"]:
        """The children that are one of these rules."""
        return (child for child in self.children if isinstance(child, Tree) and child.data in rules)


def text_of(word: Word) -> str:
    """What a word says. In a string, a backslash before any but `"`, `\\`, `n` and `t` stays."""
    return unescape(word[1:-1]) if word.type == "STRING" else str(word)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED[match[1]], text) if "\\" in text else text


def texts_of(node: Tree | None) -> tuple[str, ...]:
    return tuple(map(text_of, node.children)) if node else ()


def number_of(number: Tree | Word) -> int | float:
    """The value of a NUMBER, or of the rule `number`, which adds a sign."""
    if isinstance(number, Tree):
        minus, digits = number.children
        return -number_of(digits) if minus else number_of(digits)
    return float(number) if "." in number else int(number)


def listed_after(block: Tree, rule: str) -> list[Word]:
    """All that follows one keyword in a block, on however many lines."""
    return [word for line in block.each(rule) for word in line.children[0].children]

"""What each word of a file is, and where the name that it refers to is declared."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from dlgkit_dsl import limits
from dlgkit_dsl.checking.names import path_of
from dlgkit_dsl.checking.references import CONTEXT_WORDS, SIGNALS
from dlgkit_dsl.checking.subtasks import ACTS
from dlgkit_dsl.checking.types import CONTACTS
from dlgkit_dsl.files import GRAMMARS, FileError, read_text
from dlgkit_dsl.loading import Analysis
from dlgkit_dsl.model.source import Span, start_of
from dlgkit_dsl.syntax.scanner import COMMENT, STRAY
from dlgkit_dsl.syntax.trees import Word

_BY_KIND = {
    "slot": "variable",
    "type": "type",
    "item": "type",
    "kind": "type",
    "table": "struct",
    "subtask": "function",
    "part": "function",
    "function": "method",
    "dialogue": "namespace",
    "room": "namespace",
    "device": "variable",
}
_BY_TERMINAL = {
    COMMENT: "comment",
    "STRING": "string",
    "NUMBER": "number",
    "TIME": "number",
    "DATE": "number",
}
COLOURS = sorted(
    {*_BY_KIND.values(), *_BY_TERMINAL.values(), "keyword", "operator", "property", "enumMember"}
)


class Symbols:
    def __init__(self, analysis: Analysis, path: str, words: Iterable[Word]) -> None:
        """`path` is one of the files that the analysis read, and `words` are its own, in order."""
        self._words = words
        self._names = analysis.names
        self._referred = {
            word.span: (word, kind) for word, kind in self._names.references if word.path == path
        }
        types = (node.children[1] for node in self._names.all("slot") + self._names.all("type"))
        alone = {node.first.span for node in types if node.first is node.last and node.first in CONTACTS}
        self._built_in_types = alone - self._referred.keys()
        self.declared: dict[str, tuple[Word, str]] = {}
        """Each top-level name, with the keyword that declares it. This serves kinds, rooms and devices."""
        for node in self._names.declarations:
            if node.children and isinstance(name := node.children[0], Word) and name.type == "NAME":
                self.declared.setdefault(name, (name, str(node.first)))

    def definition(self, line: int, column: int) -> Span | None:
        for span, (name, kind) in self._referred.items():
            if span.line == line and span.column <= column <= span.end_column:
                in_python = self._hook(name) if kind == "function" else None
                return in_python or self._names.declared[kind][name].span
        words = [word for word in self._words if word.line == line]
        for before, word in pairwise(words):
            is_name = word.type in ("NAME", "STRING") and word.span not in self._built_in_types
            if is_name and word.column <= column <= word.end and before != ".":
                return self._hook(word) if before.type in ("CALL", "LOOK") else self._target(word, words[0])
        return None

    def colours(self) -> Iterator[tuple[Span, str]]:
        """In order, and never overlapping."""
        holes = sorted(self._referred, reverse=True)
        for word in self._words:
            if word.type == "STRING":
                yield from self._around_holes(word, holes)
            elif word.type != STRAY:
                yield word.span, self._colour(word)

    def _target(self, word: Word, keyword: Word) -> Span | None:
        if keyword in ("use", "language", "hooks", "table", "faq") and word.type == "STRING":
            file = path_of(word)
        elif keyword in ("use", "language"):
            file = GRAMMARS / f"{word}.dlg"
        else:
            return self.declared[word][0].span if word in self.declared else None
        return start_of(file) if file.is_file() else None

    def _hook(self, function: Word) -> Span | None:
        """Its `def` in the hooks file."""
        for file in (path_of(node.children[0]) for node in self._names.all("hooks")):
            with suppress(FileError):
                for line, row in enumerate(read_text(file, limits.SPEC_BYTES).split("\n"), 1):
                    if found := re.match(rf"(?:async +)?def +({re.escape(function)})\b", row):
                        return Span(str(file), line, found.start(1) + 1, line, found.end(1) + 1)
        return None

    def _colour(self, word: Word) -> str:
        if word.type in _BY_TERMINAL:
            return _BY_TERMINAL[word.type]
        if word.type != "NAME" or (word in CONTACTS and word.span in self._built_in_types):
            return "keyword" if word.isidentifier() else "operator"
        if known := self._referred.get(word.span) or self.declared.get(word):
            return _BY_KIND.get(known[1], "property")
        if self._names.has("part", word):
            return _BY_KIND["function" if self._names.has("function", word) else "part"]
        return "property" if word in SIGNALS or word in ACTS or word in CONTEXT_WORDS else "enumMember"

    def _around_holes(self, string: Word, references: list[Span]) -> Iterator[tuple[Span, str]]:
        """`references` is in reverse order, and is used up as far as this string's end."""
        start = string.column
        while references and (references[-1].line, references[-1].column) < (string.line, string.end):
            hole = references.pop()
            if hole.line == string.line and hole.column > start:
                yield Span(string.path, hole.line, start, hole.line, hole.column), "string"
                yield hole, _BY_KIND[self._referred[hole][1]]
                start = hole.end_column
        yield Span(string.path, string.line, start, string.line, string.end), "string"

"""Checking a spec after an edit: a slot, check or subtask is read again only if it could now read otherwise.

A reading with no mistake is kept under its tree, which the parser keeps while the text stands. It holds until
a word in that text changes its meaning. Tables and rewards depend on more than their words, and are read
each time, though a table's file is parsed again only when it has changed.

A reading that has moved still has its old lines. So the spec that results is good only for finding errors,
and if one is found by way of such a reading, everything is read again.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from dlgkit.analysis.checking import check_fully
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.loading import Analysis, analyse
from dlgkit_dsl.syntax.parser import Parser
from dlgkit_dsl.syntax.trees import Tree, Word
from dlgkit_dsl.tables import Sheet, read_table

T = TypeVar("T")


class Reading(NamedTuple):
    result: Any
    line: int
    words: frozenset[str]
    references: list[tuple[Word, str, int]]
    """Each with its kind, and how many lines down the declaration it is."""


class Rechecker:
    """For one spec, over all its versions."""

    def __init__(self, path: Path, parser: Parser) -> None:
        self._path, self._parser = path, parser
        self._readings: dict[Tree, Reading] = {}
        self._sheets: dict[Path, tuple[object, Sheet]] = {}
        """Each after a stamp of its file, as it was read."""
        self._meanings: dict[str, list[object]] = {}
        self._names: Names | None = None
        self._any_moved, self._problems_when_read = False, 0

    def analyse(self, unsaved: Mapping[Path, str]) -> Analysis:
        self._any_moved = False
        analysis = analyse(self._path, unsaved, self._parser, self._recall, self._read_sheet)
        if self._any_moved and analysis.problems.count > self._problems_when_read:
            self._readings.clear()
            return self.analyse(unsaved)
        return analysis

    def check_fully(self, unsaved: Mapping[Path, str]) -> Analysis:
        """All that `dlg check` would say."""
        return check_fully(self._path, unsaved, self._read_sheet)

    def _read_sheet(self, path: Path, expected: Collection[str]) -> Sheet:
        try:
            status = path.stat()
        except OSError:
            return read_table(path, expected)  # which names the cause
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, frozenset(expected)
        stamp_when_read, sheet = self._sheets.get(path, (None, None))
        if sheet is None or stamp != stamp_when_read:
            sheet = read_table(path, expected)
            self._sheets[path] = stamp, sheet
        sheet.restore()
        return sheet

    def _recall(self, node: Tree, names: Names, read: Callable[[Tree, Names], T]) -> T:
        if names is not self._names:
            self._forget_what_changed(names)
        result: T = self._reuse(node, names) if node in self._readings else self._read(node, names, read)
        self._problems_when_read = names.problems.count
        return result

    def _forget_what_changed(self, names: Names) -> None:
        old, new, present = self._meanings, meanings(names), set(names.declarations)
        changed = {word for word in old.keys() | new.keys() if old.get(word) != new.get(word)}
        self._names, self._meanings = names, new
        self._readings = {
            node: kept
            for node, kept in self._readings.items()
            if node in present and changed.isdisjoint(kept.words)
        }

    def _reuse(self, node: Tree, names: Names) -> Any:
        reading, line = self._readings[node], node.first.line
        self._any_moved |= line != reading.line
        for word, kind, down in reading.references:
            word.line = line + down  # The parser does not know of the names inside prompts.
            names.references.append((word, kind))
        return reading.result

    def _read(self, node: Tree, names: Names, read: Callable[[Tree, Names], T]) -> T:
        problems, line = names.problems, node.first.line
        problems_before, references_before = problems.count, len(names.references)
        result = read(node, names)
        may_be_silenced = problems.excused or problems.incomplete or problems.full
        if problems.count == problems_before and not may_be_silenced:
            references = [
                (word, kind, word.line - line) for word, kind in names.references[references_before:]
            ]
            self._readings[node] = Reading(result, line, frozenset(words_under(node)), references)
        return result


def meanings(names: Names) -> dict[str, list[object]]:
    """All that a reader can learn of each word. A new object stands for what cannot be compared."""
    known: defaultdict[str, list[object]] = defaultdict(list)
    marks = {**names.declared, "secret": names.secrets, "allow any": names.allow_any}
    for mark in sorted(marks):
        for name in marks[mark]:
            known[name].append(mark)
    for name, slot_type in names.slot_types.items():
        known[name].append(object() if slot_type.table else slot_type)
    for word in ("reward", *names.declared["table"]):
        known[word].append(object())
    return known


def words_under(node: Tree) -> Iterator[str]:
    """Its names, its keyword, and each name that a prompt may hold."""
    unread: list[Tree | Word | None] = [node]
    for each in unread:
        if isinstance(each, Tree):
            unread += [each.first, *each.children]
        elif each and each.type == "STRING":
            yield from re.split(r"[{}.]", unicodedata.normalize("NFC", each))
        elif each:
            yield each

"""What a spec declares: gathered from its files, then indexed by kind and name.

`Names` is the symbol table that every reader shares. A name that is declared but had a mistake stays in
`declared`, and is missing from `slot_types` or `sheets`. A reader that meets one gives up in silence, so
that each mistake is reported once. `references` serves the editor and the warnings about unused names.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from attrs import Factory, define

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Label, Problems, a_or_an, suggest
from dlgkit_dsl.files import GRAMMARS, FileError, read_text
from dlgkit_dsl.model.source import NOWHERE, Span
from dlgkit_dsl.model.types import Item, SlotType
from dlgkit_dsl.syntax.parser import Parser, parse
from dlgkit_dsl.syntax.trees import Tree, Word, text_of
from dlgkit_dsl.tables import Sheet, SheetReader, column_name, read_table


def path_of(word: Word) -> Path:
    """The file that a string names, from the folder of the file that it is written in."""
    return Path(word.path).parent / text_of(word)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in GRAMMARS.glob("*.dlg"))


@define
class Sources:
    problems: Problems
    unsaved: Mapping[Path, str]
    """By real path, text to take in place of what is on disk."""
    parser: Parser = parse
    texts: dict[str, str] = Factory(dict)
    """Of every file read."""

    def gather(self, path: Path, at: Span = NOWHERE) -> list[Tree]:
        """Declarations in the order written, with each used file's in place, once."""
        return list(self._gather(path, at, set(), 0))

    def as_shipped(self, path: Path) -> str | None:
        """The text of a built-in file, unless it is open in an editor."""
        if path.parent != GRAMMARS or path in self.unsaved:
            return None
        return self._read(path, set(), 0)

    def locate(self, word: Word, kind: str) -> Path | None:
        """The file meant by a path in quotes, or by the name of a built-in one."""
        if word.type == "STRING":
            return path_of(word)
        if word in built_in_names():
            return GRAMMARS / f"{word}.dlg"
        hint = f"For a file of your own, write its path in quotes. The built-in ones are in {GRAMMARS}."
        message = f"There is no built-in {kind} called `{word}`."
        self.problems.error(word.span, message, suggest(word, built_in_names(), hint))
        self.problems.incomplete = True
        return None

    def _gather(self, path: Path, at: Span, seen: set[str], depth: int) -> Iterator[Tree]:
        try:
            text = self._read(path, seen, depth)
        except FileError as error:
            self.problems.error(at, str(error))
            self.problems.incomplete = True
            return
        for node in self.parser(text, str(path), self.problems):
            if node.data != "use":
                yield node
            elif used := self.locate(node.children[0], "library"):
                yield from self._gather(used, node.children[0].span, seen, depth + 1)

    def _read(self, path: Path, seen: set[str], depth: int) -> str:
        """Empty for a file already seen."""
        if depth > limits.NESTING:
            raise FileError(f"Files use each other deeper than the limit of {limits.NESTING}.")
        real = os.path.realpath(path)
        if real in seen:
            return ""
        seen.add(real)
        text = self.unsaved[Path(real)] if Path(real) in self.unsaved else read_text(path, limits.SPEC_BYTES)
        self.texts[str(path)] = text
        if sum(map(len, self.texts.values())) > limits.SPEC_BYTES:
            raise FileError(f"With {path}, the spec passes the limit of {limits.SPEC_BYTES / 1e6:g} MB.")
        return text


NAMED = ("slot", "type", "item", "table", "subtask", "style", "user")

T = TypeVar("T")
Recall = Callable[[Tree, "Names", Callable[[Tree, "Names"], Any]], Any]
"""Gives what a reader makes of a declaration. An editor's may remember that from before an edit."""


def afresh(node: Tree, names: "Names", read: Callable[[Tree, "Names"], T]) -> T:
    return read(node, names)


class Names:
    """Declarations come in any order, so all are indexed before any is read."""

    def __init__(
        self,
        declarations: list[Tree],
        problems: Problems,
        recall: Recall = afresh,
        read_sheet: SheetReader = read_table,
    ) -> None:
        self.problems, self.read_sheet = problems, read_sheet
        self._recall = recall
        self.declarations = declarations
        self.declared: defaultdict[str, dict[str, Word]] = defaultdict(dict)
        """Besides the kinds in NAMED, each `part` with a name and each `function` that a part names."""
        self.references: list[tuple[Word, str]] = []
        self.sheets: dict[str, Sheet] = {}
        self.slot_types: dict[str, SlotType] = {}
        """Like `sheets`, filled in as they are read. One with a mistake is missing."""
        self.items: dict[str, Item] = {}
        self.listed_columns: set[tuple[str, str]] = set()
        """Those whose cells are a list's values, each after its table."""
        self.columns_read: set[tuple[str, str, Hashable]] = set()
        self.secrets: set[str] = set()
        self.allow_any: set[str] = set()
        self._by_rule: defaultdict[str, list[Tree]] = defaultdict(list)
        for node in declarations:
            if node.data not in NAMED or self._declare(node):
                self._by_rule[node.data].append(node)

    def all(self, rule: str) -> list[Tree]:
        return self._by_rule[rule]

    def read_all(self, rule: str, read: Callable[[Tree, "Names"], T]) -> list[T]:
        """Only once the slots have their types."""
        return [self._recall(node, self, read) for node in self.all(rule)]

    def parts(self, rule: str) -> Iterator[Tree]:
        """Every part of one kind, in any subtask."""
        for subtask in self.all("subtask"):
            for part in subtask.each("part"):
                yield from part.each(rule)

    def only(self, nodes: Iterable[Tree]) -> Tree | None:
        """The first of some lines of which there should be one at most."""
        given = list(nodes)
        for other in given[1:]:
            self.problems.repeated(other.first, given[0].first.span)
        return given[0] if given else None

    def has(self, kind: str, name: str) -> bool:
        return name in self.declared[kind]

    def find(self, kind: str, name: Word, hint: str = "") -> bool:
        """Note a reference, or report that it refers to nothing."""
        if self.has(kind, name):
            self.references.append((name, kind))
            return True
        if other := next((other for other in NAMED if self.has(other, name)), None):
            label = Label(self.declared[other][name].span, f"declared as {a_or_an(other)} here")
            message = f"`{name}` is {a_or_an(other)}, but {a_or_an(kind)} is needed here."
            self.problems.error(name.span, message, hint, label)
        else:
            self.problems.unknown(name, kind, self.declared[kind], hint)
        return False

    def find_each(self, kind: str, words: Iterable[Word], hint: str = "") -> tuple[str, ...]:
        found: dict[str, None] = {}
        for word in words:
            if word in found:
                self.problems.error(word.span, f"`{word}` is in this list twice.", "Remove one.")
            elif self.find(kind, word, hint):
                found[str(word)] = None
        return tuple(found)

    def column(self, table: str, name: Word) -> str | None:
        if (sheet := self.sheets.get(table)) is None:
            return None
        if (column := column_name(name)) in sheet.columns:
            return column
        self.problems.unknown(name, f"column of `{table}`", sheet.columns)
        return None

    def _declare(self, node: Tree) -> bool:
        name = node.children[0]
        first = self.declared[node.data].setdefault(name, name)
        if first is not name:
            self.problems.duplicate(name, node.data, first.span)
        return first is name

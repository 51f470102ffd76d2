"""What a spec declares, by kind and name, and which words refer to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dlgkit_dsl.diagnostics import Label, Problems
from dlgkit_dsl.model.types import SlotType
from dlgkit_dsl.syntax.trees import Node, Word
from dlgkit_dsl.tables import Sheet, column_name

NAMED = ("slot", "type", "table", "subtask", "style", "user")


class Names:
    """Declarations come in any order, so all are indexed before any is read."""

    def __init__(self, declarations: list[Node], problems: Problems) -> None:
        self.problems = problems
        self.declarations = declarations
        self.declared: defaultdict[str, dict[str, Word]] = defaultdict(dict)
        """Besides the kinds in NAMED, each `part` with a name and each `function` that is called."""
        self.references: list[tuple[Word, str]] = []
        self.sheets: dict[str, Sheet] = {}
        self.slot_types: dict[str, SlotType] = {}
        """Like `sheets`, filled in as they are read. One with a mistake is missing."""
        self.columns_read: set[tuple[str, str, type]] = set()
        self.secrets: set[str] = set()
        self.allow_any: set[str] = set()
        self._by_rule: defaultdict[str, list[Node]] = defaultdict(list)
        for node in declarations:
            if node.data not in NAMED or self._declare(node):
                self._by_rule[node.data].append(node)

    def all(self, rule: str) -> list[Node]:
        return self._by_rule[rule]

    def parts(self, rule: str) -> Iterator[Node]:
        """Every part of one kind, in any subtask."""
        for subtask in self.all("subtask"):
            for part in subtask.each("part"):
                yield from part.each(rule)

    def only(self, nodes: Iterable[Node]) -> Node | None:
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
            label = Label(self.declared[other][name].span, f"declared as a {other} here")
            self.problems.error(
                name.span, f"`{name}` is a {other}, but a {kind} is needed here.", hint, label
            )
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

    def _declare(self, node: Node) -> bool:
        name = node.children[0]
        first = self.declared[node.data].setdefault(name, name)
        if first is not name:
            self.problems.duplicate(name, node.data, first.span)
        return first is name

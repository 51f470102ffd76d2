"""Slot types: lists, ranges, patterns and rows."""

from attrs import evolve

from dlgkit_dsl import limits
from dlgkit_dsl.checking.literals import time_of
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.diagnostics import Label
from dlgkit_dsl.model.types import (
    DateType,
    EnumValue,
    ListType,
    ManyType,
    NumberType,
    PatternType,
    RowType,
    SlotType,
    TextType,
    TimeType,
    YesNoType,
)
from dlgkit_dsl.syntax.trees import Node, Word, number_of, text_of, texts_of
from dlgkit_dsl.values import spoken

BUILT_IN = ("number", "date", "time", "yesno", "text")
_UNFINISHED = {"many": "many a | b", "pattern": 'pattern "[A-Z]{3}"', "row": "row of TABLE"}


class TypeReader:
    def __init__(self, names: Names) -> None:
        self._names, self._problems = names, names.problems
        self._nodes = {node.children[0]: node.children[1] for node in names.all("type")}
        self._named: dict[str, SlotType | None] = {}
        self._reading: list[str] = []
        for name in self._nodes:
            if name in BUILT_IN:
                self._problems.error(name.span, f"`{name}` is a built-in type.", "Choose another name.")
            self._read_named(name)

    def read(self, node: Node) -> SlotType | None:
        """None after a mistake."""
        match node.data, node.children:
            case "choices", [Node(data="choice", children=[Word(type="NAME") as name, None])]:
                return self._refer(name)
            case "choices", items:
                return self._list(items)
            case "many", [choices]:
                return self._many(choices)
            case "number_type", [low, high]:
                return self._number(low, high) if low else NumberType()
            case "date_type", [past]:
                return DateType(past=past is not None)
            case "time_type", [earliest, latest]:
                return TimeType(*(time_of(word, self._problems) for word in (earliest, latest) if word))
            case "pattern_type", [regex]:
                from dlgkit_dsl.checking.patterns import check_pattern

                return PatternType(text_of(regex)) if check_pattern(regex, self._problems) else None
            case "row_type", [table]:
                return RowType(str(table)) if self._names.find("table", table) else None
        return YesNoType() if node.data == "yesno_type" else TextType()

    def _refer(self, name: Word) -> SlotType | None:
        if name in self._nodes:
            self._names.find("type", name)
            return self._read_named(name)
        if name in _UNFINISHED:
            self._problems.error(name.span, f"`{name}` needs more.", f"Write it like `{_UNFINISHED[name]}`.")
        else:
            hint = f"A type is a list such as `a | b`, {', '.join(BUILT_IN)}, many, pattern or row."
            self._problems.unknown(name, "type", [*self._nodes, *BUILT_IN, *_UNFINISHED], hint)
        return None

    def _read_named(self, name: Word) -> SlotType | None:
        if name in self._reading:
            self._problems.error(name.span, f"The type `{name}` is defined by itself.", "Give it values.")
        elif len(self._reading) > limits.NESTING:
            self._problems.error(
                name.span, f"Types name each other deeper than the limit of {limits.NESTING}."
            )
        elif name not in self._named:
            self._reading.append(name)
            self._named[name] = self.read(self._nodes[name])
            self._reading.pop()
        return self._named.get(name)

    def _many(self, choices: Node) -> ManyType | None:
        inner = self.read(choices)
        if inner and not isinstance(inner, ListType):
            self._problems.error(
                choices.span, "`many` needs a list of values.", "Write it like `many a | b`."
            )
        return ManyType(inner.choices) if isinstance(inner, ListType) else None

    def _number(self, low: Node, high: Node) -> NumberType | None:
        lowest, highest = number_of(low), number_of(high)
        if lowest > highest:
            self._problems.error(low.span, "This range is empty.", f"Write it as {highest}..{lowest}.")
            return None
        return NumberType(lowest, highest, whole=isinstance(lowest + highest, int))

    def _list(self, items: list[Node]) -> ListType | None:
        """A value that is both written and in a table keeps the table's spelling, and its synonyms."""
        choices: dict[str, EnumValue] = {}
        written: dict[str, Word] = {}
        for item in items:
            if item.data == "choice":
                self._add_written(item, choices, written)
            elif not self._add_column(item, choices):
                return None
        return ListType(tuple(choices.values()))

    def _add_written(self, item: Node, choices: dict[str, EnumValue], written: dict[str, Word]) -> None:
        word, synonyms = item.children
        name = text_of(word)
        key = spoken(name)
        if not key:
            self._problems.error(word.span, "A value cannot be blank.", "Remove it.")
        elif (first := written.setdefault(key, word)) is not word:
            label = Label(first.span, "first listed here")
            self._problems.warn(word.span, f"`{name}` is in this list twice.", "Remove one.", label)
        known = choices.get(key)
        name, before = (known.name, known.synonyms) if known else (name, ())
        choices[key] = EnumValue(name, before + texts_of(synonyms), span=word.span)

    def _add_column(self, item: Node, choices: dict[str, EnumValue]) -> bool:
        table, name = item.children
        if not (column := self._names.find("table", table) and self._names.column(table, name)):
            return False
        rows, span = self._names.sheets[table].rows, item.span
        cells = {spoken(cell): cell for cell in reversed(dict.fromkeys(row[column] for row in rows))}
        cells.pop("", None)
        if rows and not cells:
            self._problems.error(
                name.span, f"The column `{column}` is empty.", "Fill it, or list the values."
            )
        for key, cell in reversed(cells.items()):
            choices[key] = evolve(choices[key], name=cell) if key in choices else EnumValue(cell, span=span)
        return bool(cells)

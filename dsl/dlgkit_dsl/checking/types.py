"""Slot types as they are written, and the values and table cells that must fit them.

A written value has no type of its own: `large`, `"large"` and `12` are read by the kind of whatever they
are given to or compared with. Each reader returns None after it has reported a mistake.
"""

import datetime as dt
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from attrs import evolve, frozen

from dlgkit_dsl import limits, patterns
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.diagnostics import Label, Problems, one_of, suggest
from dlgkit_dsl.model.expressions import Constant
from dlgkit_dsl.model.types import (
    ANY,
    AddressType,
    DateType,
    EmailType,
    EnumValue,
    ListType,
    ManyType,
    MoneyType,
    NameType,
    NumberType,
    OrderType,
    PatternType,
    PhoneType,
    RowType,
    SlotType,
    TextType,
    TimeType,
    YesNoType,
    type_of,
)
from dlgkit_dsl.syntax.trees import Tree, Word, number_of, text_of, texts_of
from dlgkit_dsl.tables import column_name
from dlgkit_dsl.values import spoken

_YES_NO = {"yes": True, "no": False, "true": True, "false": False}


@frozen
class Levels(SlotType):
    """The type of an observable with named values, from the least to the most."""

    names: tuple[str, ...]

    noun = ListType.noun
    ordered = True

    @property
    def choices(self) -> tuple[EnumValue, ...]:
        return tuple(map(EnumValue, self.names))

    def accepts(self, value: object, today: dt.date | None = None) -> bool:
        return value in self.names


Kind = SlotType | None
"""None is for a cell or a hook's result, which is read by the type of whatever it is compared with."""


def describe(kind: Kind) -> str:
    return kind.noun if kind else TextType.noun


def time_of(word: Word, problems: Problems) -> dt.time | None:
    hour, minute = map(int, word.split(":"))
    if hour < 24 and minute < 60:
        return dt.time(hour, minute)
    problems.error(word.span, f"There is no time {word}.", "Times go from 00:00 to 23:59.")
    return None


def date_of(word: Word, problems: Problems) -> dt.date | None:
    try:
        return dt.date.fromisoformat(word)
    except ValueError:
        problems.error(word.span, f"There is no date {word}.", DateType.literal_hint)
        return None


def named_value(word: Word, kind: Kind) -> str | None:
    """The value of a list that this word spells, if any."""
    return values_of(kind).get(spoken(text_of(word)))


@lru_cache(maxsize=32)
def values_of(kind: Kind) -> Mapping[str, str]:
    """Each one's name, by how it is spoken."""
    return {spoken(choice.name): choice.name for choice in kind.choices} if kind else {}


def literal(word: Word | Tree, problems: Problems) -> Constant | None:
    """A value read by its own form."""
    if isinstance(word, Tree) or word.type == "NUMBER":
        return Constant(number_of(word), span=word.span)
    if word.type in ("TIME", "DATE"):
        value = (time_of if word.type == "TIME" else date_of)(word, problems)
        return None if value is None else Constant(value, span=word.span)
    return Constant(_YES_NO.get(word, text_of(word)), span=word.span)


def kind_of_value(value: object) -> Kind:
    return None if value is None or value is ANY else type_of(value)


def constant(
    word: Word | Tree, kind: Kind, owner: str, problems: Problems, allow_any: bool
) -> Constant | None:
    """A value that `owner`, which is of that kind, could have. None after a mistake."""
    if isinstance(word, Tree) and not word.children[0]:
        word = word.children[1]
    if isinstance(word, Word) and (name := named_value(word, kind)) is not None:
        return Constant(name, span=word.span)
    if word == "nothing" and not isinstance(kind, Levels):
        return Constant(None, span=word.span)
    if word == "any" and allow_any:
        return Constant(ANY, span=word.span)
    if word == "any" and not isinstance(kind, Levels | None):
        problems.error(word.span, f"`{owner}` cannot be `any`.", "Give the slot `allow any`.")
    elif isinstance(word, Word) and values_of(kind):
        _not_listed(word, kind, owner, problems)
    elif found := literal(word, problems):
        own = describe(kind_of_value(found.value))
        if kind is None or describe(kind) == own:
            return found
        problems.error(word.span, f"`{owner}` is {describe(kind)}, but this is {own}.", kind.literal_hint)
    return None


def can_have(slot_type: SlotType, written: Constant) -> bool:
    """Whether a constant of the right sort is also in the type's range, or has its form."""
    value = written.value
    misshapen = isinstance(value, str) and not slot_type.choices and not slot_type.accepts(value)
    return not misshapen and not slot_type.out_of_range(value)


def _not_listed(word: Word, kind: Kind, owner: str, problems: Problems) -> None:
    if problems.full:
        return
    text = text_of(word)
    choices = kind.choices if kind else ()
    meant = [each.name for each in choices if spoken(text) in map(spoken, each.synonyms)]
    if meant:
        hint = f"It is a synonym. Write the value, `{meant[0]}`."
    else:
        hint = suggest(text, values_of(kind).values())
    problems.error(word.span, f"`{text}` is not a value of `{owner}`.", hint)


BUILT_IN = ("number", "date", "time", "yesno", "text")
CONTACTS = {"name": NameType(), "address": AddressType(), "email": EmailType(), "phone": PhoneType()}
"""Built in too, unless the author declares a type of that name."""
_UNFINISHED = {
    "money": "money GBP",
    "many": "many a | b",
    "pattern": 'pattern "[A-Z]{3}"',
    "row": "row of TABLE",
}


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

    def read(self, node: Tree) -> SlotType | None:
        """None after a mistake."""
        match node.data, node.children:
            case "choices", [Tree(data="choice", children=[Word(type="NAME") as name, None])]:
                return self._refer(name)
            case "choices", items:
                return self._list(items)
            case "many", [choices]:
                return self._many(choices)
            case "number_type", [low, high]:
                return self._number(low, high) if low else NumberType()
            case "money_type", [currency, low, high]:
                return self._money(currency, low, high)
            case "date_type", [past]:
                return DateType(past=past is not None)
            case "time_type", [earliest, latest]:
                return TimeType(*(time_of(word, self._problems) for word in (earliest, latest) if word))
            case "pattern_type", [regex]:
                return self._pattern(regex)
            case "row_type", [table]:
                return RowType(str(table)) if self._names.find("table", table) else None
        return YesNoType() if node.data == "yesno_type" else TextType()

    def _refer(self, name: Word) -> SlotType | None:
        if name in self._nodes:
            self._names.find("type", name)
            return self._read_named(name)
        if name in CONTACTS:
            return CONTACTS[name]
        if self._names.has("item", name):
            self._problems.error(name.span, f"`{name}` is an item, not a type.", f"Write `many {name}`.")
        elif name in _UNFINISHED:
            self._problems.error(name.span, f"`{name}` needs more.", f"Write it like `{_UNFINISHED[name]}`.")
        else:
            built_in = [*BUILT_IN, *CONTACTS, *_UNFINISHED]
            hint = f"A type is a list such as `a | b`, {one_of(built_in)}."
            self._problems.unknown(name, "type", [*self._nodes, *self._names.items, *built_in], hint)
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

    def _many(self, choices: Tree) -> ManyType | OrderType | None:
        words = [choice.children[0] for choice in choices.each("choice")]
        if any(word in self._names.items and word not in self._nodes for word in words):
            return self._order(choices)
        inner = self.read(choices)
        if inner and not isinstance(inner, ListType):
            self._problems.error(
                choices.span, "`many` needs a list of values.", "Write it like `many a | b`."
            )
        return ManyType(inner.choices, inner.columns) if isinstance(inner, ListType) else None

    def _order(self, choices: Tree) -> OrderType | None:
        words = [choice.children[0] for choice in choices.children]
        for choice, word in zip(choices.children, words, strict=True):
            if choice.data == "column" or choice.children[1] or word.type != "NAME":
                hint = f"Give it slots and synonyms in a declaration of its own: `item {text_of(word)}: ...`."
                self._problems.error(choice.span, "An order lists items by their names alone.", hint)
                return None
        hint = "An order lists only items. For a list of plain values, put each in double quotes."
        kinds = self._names.find_each("item", words, hint)
        return OrderType(tuple(self._names.items[kind] for kind in kinds))

    def _money(self, currency: Word, low: Tree | None, high: Tree | None) -> MoneyType | None:
        if not re.fullmatch("[A-Z]{3}", currency):
            hint = "Write its three capital letters, such as GBP, EUR, USD or BRL."
            self._problems.error(currency.span, f"`{currency}` is not a currency's code.", hint)
            return None
        if not (low and high):
            return MoneyType(str(currency))
        if (amounts := self._number(low, high)) is None:
            return None
        return MoneyType(str(currency), Decimal(str(amounts.low)), Decimal(str(amounts.high)))

    def _pattern(self, regex: Word) -> PatternType | None:
        if fault := patterns.fault_in(text_of(regex)):
            self._problems.error(regex.span, fault)
            return None
        return PatternType(text_of(regex))

    def _number(self, low: Tree, high: Tree) -> NumberType | None:
        lowest, highest = number_of(low), number_of(high)
        if lowest > highest:
            self._problems.error(low.span, "This range is empty.", f"Write it as {highest}..{lowest}.")
            return None
        return NumberType(lowest, highest, whole=isinstance(lowest + highest, int))

    def _list(self, items: list[Tree]) -> ListType | None:
        """A value that is both written and in a table keeps the table's spelling, and its synonyms."""
        choices: dict[str, EnumValue] = {}
        written: dict[str, Word] = {}
        for item in items:
            if item.data == "choice":
                self._add_written(item, choices, written)
            elif not self._add_column(item, choices):
                return None
        columns = (item.children for item in items if item.data == "column")
        return ListType(
            tuple(choices.values()), tuple((str(table), column_name(name)) for table, name in columns)
        )

    def _add_written(self, item: Tree, choices: dict[str, EnumValue], written: dict[str, Word]) -> None:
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

    def _add_column(self, item: Tree, choices: dict[str, EnumValue]) -> bool:
        table, name = item.children
        column = self._names.column(table, name) if self._names.find("table", table) else None
        if not column:
            return False
        self._names.listed_columns.add((table, column))
        distinct, span = dict.fromkeys(self._names.sheets[table].written(column)), item.span
        cells = {spoken(cell): cell for cell in reversed(distinct)}  # So that the first spelling wins.
        cells.pop("", None)
        if distinct and not cells:
            self._problems.error(
                name.span, f"The column `{column}` is empty.", "Fill it, or list the values."
            )
        for key, cell in reversed(cells.items()):
            known = choices.get(key)
            choices[key] = evolve(known, name=cell) if known else EnumValue(cell, span=span)
        return bool(cells)

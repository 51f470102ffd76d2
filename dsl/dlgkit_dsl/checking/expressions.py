"""Conditions and amounts: resolve their names, and check that what they compare can be compared.

A comparison is first turned so that a written value stands on the right. The left side then gives a kind,
by which the right is read: in `size is large`, `large` is a value of `size` even if a slot has that name.
Depth is checked before anything recurses. After a mistake, a `Term` is None and an expression `_INVALID`.
"""

import re
from typing import Any, cast

from attrs import frozen

from dlgkit_dsl import limits
from dlgkit_dsl.checking import references
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.references import Scope, Term
from dlgkit_dsl.checking.tables import read_column, scale_of
from dlgkit_dsl.checking.types import (
    Kind,
    Levels,
    can_have,
    constant,
    describe,
    kind_of_value,
    literal,
    named_value,
)
from dlgkit_dsl.model.expressions import (
    TODAY,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Logic,
    Not,
    Observable,
    Signal,
    SlotValue,
)
from dlgkit_dsl.model.types import (
    DateType,
    NumberType,
    Scale,
    TextType,
    YesNoType,
)
from dlgkit_dsl.syntax.trees import Tree, Word

Syntax = Tree | Word

_CONDITIONS = ("either", "both", "negation", "comparison")
_MIRRORED = {"is": "is", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_DATE_ARITHMETIC: dict[tuple[str | None, ...], Kind] = {
    ("+", DateType.noun, NumberType.noun): DateType(),
    ("+", DateType.noun, None): DateType(),
    ("+", NumberType.noun, DateType.noun): DateType(),
    ("+", None, DateType.noun): DateType(),
    ("-", DateType.noun, NumberType.noun): DateType(),
    ("-", DateType.noun, DateType.noun): NumberType(),
    ("-", None, DateType.noun): NumberType(),
    ("-", DateType.noun, None): None,
}
"""What a sign makes of its two sides. Numbers count days."""
_INVALID = Constant(False)
"""Stands in after a mistake. A spec that holds it is never returned."""


@frozen
class ExpressionReader:
    names: Names
    scope: Scope

    def guard(self, node: Tree | None) -> Expression | None:
        """The condition of a `when` or an `unless`."""
        if node is None:
            return None
        keyword, syntax = node.children
        condition = self.condition(syntax)
        return Not(condition, span=node.span) if keyword == "unless" else condition

    def condition(self, node: Syntax) -> Expression:
        return self._condition(node) if self._shallow(node) else _INVALID

    def amount(self, node: Syntax) -> Expression:
        term = self._number(node) if self._shallow(node) else None
        return term.expression if term else _INVALID

    def value_for(self, slot: Word, node: Syntax) -> Expression:
        """What a `set` gives to a slot. It is read as the right of `slot is ...` would be."""
        target = Term(SlotValue(str(slot)), self.names.slot_types.get(slot), slot)
        if target.kind is None or not self._shallow(node) or self._only_looks_like_a_value(node, target.kind):
            return _INVALID
        if not (term := self._right(node, target)):
            return _INVALID
        if not _compatible(target.kind, term.kind):
            message = f"`{slot}` is {describe(target.kind)}, but `{term.text}` is {describe(term.kind)}."
            self.names.problems.error(node.span, message)
        elif isinstance(term.expression, Constant) and not can_have(target.kind, term.expression):
            hint = "Give one that fits its type."
            self.names.problems.error(node.span, f"`{slot}` cannot be set to this value.", hint)
        self._read_cells(term, target.kind)
        return term.expression

    def _only_looks_like_a_value(self, node: Syntax, kind: Kind) -> bool:
        """Report what was meant to name a value, and would be taken as the words themselves."""
        if isinstance(node, Tree) or named_value(node, kind) is not None or self.names.has("slot", node):
            return False
        if node == "metadata" or self.names.has("function", node):
            self.names.problems.error(
                node.span, f"`{node}` holds several values.", f"Name one: `{node}.KEY`."
            )
            return True
        if hole := re.fullmatch(r'"\{([\w.]+)\}"', node):
            hint = f"Write `{hole[1]}`, with no quotes or braces."
            self.names.problems.error(node.span, "Braces are filled in only in a prompt.", hint)
        return hole is not None

    def observed(self, node: Syntax) -> Expression:
        """An item of `observe`: an observable, or else a condition."""
        if node == "slots" and self.scope.frame is not None:
            return Observable(Signal.SLOTS, span=node.span)
        if isinstance(node, Word) or node.data in ("member", "count"):
            term = self._term(node)
            if term is None or isinstance(term.expression, Observable):
                return term.expression if term else _INVALID
        return self.condition(node)

    def _shallow(self, node: Syntax) -> bool:
        level = [node]
        for _ in range(limits.NESTING + 1):
            level = [child for each in level if isinstance(each, Tree) for child in each.children]
            if not level:
                return True
        self.names.problems.error(node.span, f"This nests deeper than the limit of {limits.NESTING}.")
        return False

    def _condition(self, node: Syntax) -> Expression:
        match node:
            case Tree(data="either" | "both"):
                operands = tuple(map(self._condition, node.children))
                return Logic("or" if node.data == "either" else "and", operands, span=node.span)
            case Tree(data="negation"):
                return Not(self._condition(node.children[1]), span=node.span)
            case Tree(data="comparison", children=[left, sign, *negated, right]):
                comparison = self._comparison(node, left, str(sign), right) or _INVALID
                return Not(comparison, span=node.span) if negated else comparison
        term = self._term(node)
        if term and not isinstance(term.kind, YesNoType | None):
            hint = f"Compare it with something, as in `{term.text} is ...`."
            if isinstance(term.expression, SlotValue):
                hint = f"Compare it with a value, or write `{term.text} is not nothing`."
            self.names.problems.error(node.span, f"`{term.text}` by itself is not true or false.", hint)
        return term.expression if term else _INVALID

    def _comparison(self, node: Tree, first: Syntax, sign: Any, second: Syntax) -> Comparison | None:
        if isinstance(first, Word) and first.type != "NAME":
            first, sign, second = second, _MIRRORED[sign], first
        left = self._term(first)
        right = left and self._right(second, left)
        if not (left and right and self._comparable(node, left, sign, right)):
            return None
        self._read_cells(left, right.kind, ordered=sign != "is")
        self._read_cells(right, left.kind, ordered=sign != "is")
        return Comparison(sign, left.expression, right.expression, span=node.span)

    def _read_cells(self, term: Term, kind: Kind, *, ordered: bool = False) -> None:
        """If the term is a row's column, the spec has now said how its cells are read."""
        match term.expression:
            case SlotValue(slot, str() as column) if table := self.names.slot_types[slot].table:
                if kind := kind or (scale_of(table, column, self.names) if ordered else None):
                    read_column(table, column, kind, term.expression.span, self.names)

    def _refers(self, word: Word, left: Kind) -> bool:
        """Whether a word on the right of a comparison names something, rather than being a value."""
        if word.type != "NAME" or word in ("nothing", "any") or named_value(word, left) is not None:
            return False
        if isinstance(left, Levels | YesNoType) and references.observable(word, self.scope, self.names):
            return True
        return self.names.has("slot", word) or isinstance(left, Scale) or (word == TODAY.key and not left)

    def _right(self, node: Syntax, left: Term) -> Term | None:
        """The right of a comparison is read by the type on its left."""
        if isinstance(node, Tree) or self._refers(node, left.kind):
            return self._term(node)
        allow_any = left.text in self.names.allow_any
        value = constant(node, left.kind, left.text, self.names.problems, allow_any)
        return Term(value, left.kind or kind_of_value(value.value), node) if value else None

    def _comparable(self, node: Tree, left: Term, sign: str, right: Term) -> bool:
        problems = self.names.problems
        value = right.expression.value if isinstance(right.expression, Constant) else ""
        if value is None and (sign != "is" or isinstance(left.expression, Observable)):
            problems.error(node.span, "Only a value can be `nothing`, and only with `is`.")
        elif not _compatible(left.kind, right.kind):
            kinds = f"`{left.text}` is {describe(left.kind)}, but `{right.text}` is {describe(right.kind)}"
            problems.error(node.span, f"{kinds}, so they cannot be compared.")
        elif sign != "is" and left.kind and not left.kind.ordered:
            message = f"`{left.text}` is {describe(left.kind)}, which has no order."
            problems.error(node.span, message, "Use `is`.")
        else:
            if sign == "is" and left.kind and left.kind.out_of_range(value):
                message = f"`{left.text}` is never {right.text}."
                problems.warn(right.expression.span, message, "That is outside its range.")
            return True
        return False

    def _term(self, node: Syntax) -> Term | None:
        if isinstance(node, Word):
            if node.type == "NAME":
                return references.bare_name(node, self.scope, self.names)
            found = literal(node, self.names.problems)
            return Term(found, kind_of_value(found.value), node) if found else None
        if node.data == "member":
            return references.member(node.children[0], node.children[1], node.span, self.scope, self.names)
        if node.data == "count":
            return references.count(node.children[0], node.span, self.scope, self.names)
        if node.data in _CONDITIONS:
            hint = "Use it after `when`, or join conditions with `and` and `or`."
            self.names.problems.error(node.span, "A value is needed here, not a condition.", hint)
            return None
        return self._minus(node) if node.data == "minus" else self._arithmetic(node)

    def _arithmetic(self, node: Tree) -> Term | None:
        first, sign, second = node.children
        left, right = self._term(first), self._term(second)
        if not (left and right):
            return None
        text = f"{left.text} {sign} {right.text}"
        kind: Kind = NumberType()
        if sign in "+-" and any(isinstance(side.kind, DateType) for side in (left, right)):
            kinds = (describe(side.kind) if side.kind else None for side in (left, right))
            if (operands := (str(sign), *kinds)) not in _DATE_ARITHMETIC:
                hint = "Add days to a date, or take days or another date from it."
                self.names.problems.error(node.span, f"`{text}` has no meaning.", hint)
                return None
            kind = _DATE_ARITHMETIC[operands]
            for side in (left, right):
                self._read_cells(side, None, ordered=True)
        elif not all([self._is_number(first, left), self._is_number(second, right)]):
            return None
        if sign == "/" and right.expression == Constant(0):
            self.names.problems.error(second.span, "This divides by zero.")
        expression = Arithmetic(cast(Any, str(sign)), left.expression, right.expression, span=node.span)
        return Term(expression, kind, text)

    def _minus(self, node: Tree) -> Term | None:
        match self._number(node.children[1]):
            case Term(Constant(int() | float() as value), kind, text):
                return Term(Constant(-value, span=node.span), kind, f"-{text}")
            case Term(operand, _, text):
                return Term(Arithmetic("-", Constant(0), operand, span=node.span), NumberType(), f"-{text}")
        return None

    def _number(self, node: Syntax) -> Term | None:
        term = self._term(node)
        return term if term and self._is_number(node, term) else None

    def _is_number(self, node: Syntax, term: Term) -> bool:
        """An observable that is true or false counts as 1 or 0."""
        is_flag = isinstance(term.expression, Observable) and isinstance(term.kind, YesNoType)
        if is_flag or term.kind is None or term.kind.noun == NumberType.noun:
            self._read_cells(term, NumberType())
            return True
        self.names.problems.error(node.span, f"`{term.text}` is {describe(term.kind)}, not a number.")
        return False


def _compatible(left: Kind, right: Kind) -> bool:
    if isinstance(left, Levels) or isinstance(right, Levels):
        return left == right
    if left is None or right is None:
        return True
    left_noun, right_noun = (TextType.noun if kind.choices else kind.noun for kind in (left, right))
    return left_noun == right_noun

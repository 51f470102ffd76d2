"""Test conditions on slot values, and match them against a table's rows.

A cell or a hook's result has no declared type, so it is read by the type of what it is compared with.
Text is compared as it is spoken, without case. Nothing here raises on a user's value: a comparison that
makes no sense, or has an empty side, is false. `ANY` equals only itself in a condition, but matches
every row.
"""

import datetime as dt
import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from numbers import Number
from types import MappingProxyType
from typing import Any

from dlgkit_dsl import limits
from dlgkit_dsl.cells import is_in_currency, number_in, time_in
from dlgkit_dsl.model.expressions import (
    CLOCK,
    METADATA,
    TODAY,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    HookResult,
    Logic,
    Not,
    Observable,
    SlotValue,
)
from dlgkit_dsl.model.spec import Check, Slot, Spec
from dlgkit_dsl.model.types import ANY, MoneyType, NumberType, Row, SlotType, TimeType, Value
from dlgkit_dsl.tables import column_name

Results = Mapping[str, Mapping[str, Any]]
"""What each hook returned, by function and key, and the `context`."""

OPERATORS: Mapping[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
}  # fmt: skip

_TYPEWRITTEN = str.maketrans("‘’“”–—", "''\"\"--")
TRUTHS = {
    "yes": True,
    "true": True,
    "y": True,
    "1": True,
    "no": False,
    "false": False,
    "n": False,
    "0": False,
}


def context(today: dt.date, metadata: Mapping[str, Any]) -> Results:
    """What `today` and `metadata.KEY` read, to be put among the results."""
    return {CLOCK: {TODAY.key: today}, METADATA: metadata}


def holds(
    expression: Expression, values: Mapping[str, Value], results: Results = MappingProxyType({})
) -> bool:
    """Whether a condition is true. A comparison with an empty slot is false, but for `is nothing`."""
    match expression:
        case Not(operand):
            return not holds(operand, values, results)
        case Logic(word, operands):
            return (all if word == "and" else any)(holds(each, values, results) for each in operands)
        case Comparison("is", left, Constant(None)):
            return evaluate(left, values, results) is None
        case Comparison("is", left, right) if right == TODAY:  # A cell or a result may hold the word itself.
            meanings = TODAY.key, evaluate(right, values, results)
            return any(_compare("is", evaluate(left, values, results), each) for each in meanings)
        case Comparison(sign, left, right):
            return _compare(sign, evaluate(left, values, results), evaluate(right, values, results))
    value = evaluate(expression, values, results)
    if isinstance(value, str):
        return TRUTHS.get(spoken(value), True)
    return value is not ANY and bool(value)


def walk(expression: Expression) -> Iterator[Expression]:
    """An expression and everything in it."""
    yield expression
    match expression:
        case Not(operand):
            yield from walk(operand)
        case Logic(_, operands):
            for operand in operands:
                yield from walk(operand)
        case Comparison(_, left, right) | Arithmetic(_, left, right):
            yield from walk(left)
            yield from walk(right)


def slots_in(expression: Expression) -> tuple[str, ...]:
    """The slots whose values it reads."""
    return tuple(dict.fromkeys(node.slot for node in walk(expression) if isinstance(node, SlotValue)))


def is_about_values(expression: Expression) -> bool:
    """Whether `holds` can test it: not if it reads what only the engine observes."""
    return not any(isinstance(node, Observable) for node in walk(expression))


def functions_in(expression: Expression) -> tuple[str, ...]:
    """The hooks whose results it reads."""
    results = (node for node in walk(expression) if isinstance(node, HookResult))
    return tuple(dict.fromkeys(result.function for result in results if not result.is_context))


def broken_checks(
    spec: Spec, values: Mapping[str, Value], results: Results
) -> Iterator[tuple[Check, tuple[str, ...]]]:
    """Each check that fails, with its slots. One waits for its slots and results, and "any" breaks none."""
    for check in spec.checks:
        slots = slots_in(check.condition)
        ready = all(values.get(slot, ANY) is not ANY for slot in slots)
        awaited = (node.function for node in walk(check.condition) if isinstance(node, HookResult))
        if ready and all(name in results for name in awaited) and not holds(check.condition, values, results):
            yield check, slots


def as_value_of(slot: Slot, given: Any, today: dt.date | None = None) -> Value | None:
    """A constant, a cell, a result or metadata as the slot would hold it. None if it does not fit."""
    kind = slot.type
    if isinstance(kind, MoneyType) and not is_in_currency(str(given), kind.currency):
        return None
    if kind.choices and given is not ANY:
        names = {spoken(text): it.name for it in kind.choices for text in (*it.synonyms, it.name)}
        listed = [names.get(spoken(str(each))) for each in (given if isinstance(given, list) else [given])]
        given = listed if kind.many or len(listed) != 1 else listed[0]
    elif kind.cell_format and isinstance(given, str):
        given = read_as(kind.cell_format.python_type, given)
    elif isinstance(given, dt.datetime):
        given = given.time() if isinstance(kind, TimeType) else given.date()
    if isinstance(given, Number) and not isinstance(given, bool):
        given = _number_as(kind, given)
    return given if given is not None and slot.accepts(given, today) else None


def _number_as(kind: SlotType, number: Any) -> Value | None:
    if number != number or abs(number) >= 10**limits.DIGITS:  # The first is NaN.
        return None
    if isinstance(kind, NumberType):
        return kind.fit(int(number) if number % 1 == 0 else float(number))
    if isinstance(kind, MoneyType):
        return kind.from_constant(round(number, 6))  # Without the dust that sums of floats gather.
    return str(number)


def rows_matching(rows: Iterable[Row], wanted: Mapping[str, Value]) -> list[Row]:
    """The rows whose columns hold the wanted values. For a `many`, the cell must list them all."""
    found = list(rows)
    for slot, value in wanted.items():
        if value is not ANY and found:
            column = next((key for key in found[0] if column_name(key) == column_name(slot)), slot)
            found = _filter(found, column, value)
    return found


def _filter(rows: list[Row], column: str, value: Value) -> list[Row]:
    cells = [row.get(column) for row in rows]
    try:
        fitting = {cell for cell in set(cells) if _fits(cell, value)}
    except TypeError:  # A hook's cells may be lists.
        return [row for row, cell in zip(rows, cells, strict=True) if _fits(cell, value)]
    return [row for row, cell in zip(rows, cells, strict=True) if cell in fitting]


def _fits(cell: Any, value: Value) -> bool:
    if not isinstance(value, list):
        return _compare("is", cell, value)
    items = [cell, *re.split(r"[,;|/]", cell)] if isinstance(cell, str) else cell or ()
    return set(map(spoken, value)) <= {spoken(str(item)) for item in items}


@lru_cache(maxsize=4096)
def spoken(text: str) -> str:
    """What two spellings of one value share: no case, no final stop, and spaces for underscores."""
    folded = without_typography(text.replace("_", " ")).casefold()
    return folded.rstrip(". ") or folded


def without_typography(text: str) -> str:
    """Undoes what a word processor does by itself: curly quotes, dashes, wide letters and spacing."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPEWRITTEN)
    return " ".join(text.split())


def read_as(kind: type, text: str) -> Any:
    """A cell as a bool, a number, a date or a time. None if it is not one."""
    if kind is bool:
        return TRUTHS.get(spoken(text))
    if kind not in (dt.date, dt.time):
        return number_in(text)
    try:
        if kind is dt.date:
            return dt.datetime.fromisoformat(text.strip()).date()
        return time_in(text) or (dt.time.fromisoformat(text.strip()) if ":" in text else None)
    except ValueError:
        return None


def evaluate(expression: Expression, values: Mapping[str, Value], results: Results) -> Any:
    """None where there is none."""
    value: Any
    match expression:
        case Constant(value):
            return value
        case SlotValue(slot, column):
            value = values.get(slot)
            if column:
                value = value.get(column) if isinstance(value, Mapping) else None
        case HookResult(function, key):
            value = results.get(function, {}).get(key)
        case Arithmetic(sign, left, right):
            return _compute(sign, evaluate(left, values, results), evaluate(right, values, results))
        case _:
            raise TypeError(f"{expression} is not about values")
    return None if value in ("", []) else value


def _compute(sign: str, left: Any, right: Any) -> Any:
    """Beside a date, a number counts days."""
    a, b = _operand(left), _operand(right)
    try:
        if isinstance(a, dt.date) != isinstance(b, dt.date):
            a, b = (dt.timedelta(days=side) if isinstance(side, float) else side for side in (a, b))
        result = OPERATORS[sign](a, b)
    except (TypeError, ValueError, ArithmeticError):
        return None
    return result.days if isinstance(result, dt.timedelta) else result


def _operand(value: Any) -> Any:
    if (number := _number(value)) is not None:
        return number
    return _like(value, dt.date.min)


def _number(value: Any) -> Any:
    if isinstance(value, str):
        return read_as(float, value)
    return float(value) if isinstance(value, Number) else None  # type: ignore[arg-type]


def _compare(sign: str, left: Any, right: Any) -> bool:
    if type(left) is int is type(right):
        return bool(left == right if sign == "is" else OPERATORS[sign](left, right))
    if left is ANY or right is ANY:
        return sign == "is" and left is right
    if isinstance(left, list) and isinstance(right, list):
        return sign == "is" and set(map(str, left)) == set(map(str, right))
    if isinstance(left, list) or isinstance(right, list):
        items, one = (left, right) if isinstance(left, list) else (right, left)
        return sign == "is" and any(_compare(sign, item, one) for item in items)
    left, right = _alike(left, right, ordered=sign != "is")
    if left is None or right is None:
        return False
    try:
        return bool(left == right if sign == "is" else OPERATORS[sign](left, right))
    except TypeError:
        return False


def _alike(left: Any, right: Any, *, ordered: bool) -> tuple[Any, Any]:
    """Read text by the type of the other side. Two texts are put in order as numbers, if they are."""
    if isinstance(left, str) and isinstance(right, str):
        numbers = (_number(left), _number(right)) if ordered else (None, None)
        return (spoken(left), spoken(right)) if None in numbers else numbers
    return _like(left, right), _like(right, left)


def _like(value: Any, other: Any) -> Any:
    kind = next((kind for kind in (bool, dt.date, dt.time, Number) if isinstance(other, kind)), None)
    if isinstance(value, str) and kind:
        return read_as(kind, value)
    if isinstance(value, dt.datetime) and not isinstance(other, dt.datetime):
        return value.time() if kind is dt.time else value.date()
    return _number(value) if isinstance(value, Number) else value

"""Whether conditions can all be true at once.

Comparisons of one variable with constants are decided exactly, by trying a value in each stretch
between the constants. Any other comparison may go either way. When in doubt, the answer is yes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from dlgkit_dsl.checking.references import kind_of
from dlgkit_dsl.checking.types import Kind, Levels
from dlgkit_dsl.model.expressions import (
    Comparison,
    Constant,
    Expression,
    Logic,
    Not,
    Observable,
    Signal,
    SlotValue,
)
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import ANY, Scale
from dlgkit_dsl.values import OPERATORS

NEVER_TRUE = "It contradicts itself, or asks for a value outside a range."

_STEPS = 2_000
_COMPARISONS = 100
_OTHER = object()

Assignment = dict[Expression, Any]


def can_hold(conditions: Sequence[Expression], spec: Spec) -> bool:
    whole = Logic("and", tuple(conditions))
    constants: defaultdict[Expression, list[Any]] = defaultdict(list)
    if len(atoms := list(_atoms(whole))) > _COMPARISONS:
        return True
    for atom in atoms:
        match atom:
            case Comparison(_, left, Constant(value)) if _is_variable(left, spec):
                constants[left].append(value)
            case _:
                constants.setdefault(atom, [])
    domains = [(variable, _domain(variable, values, spec)) for variable, values in constants.items()]

    # Depth first, giving one more variable a value only while the answer is open.
    pending: list[Assignment] = [{}]
    for _ in range(_STEPS):
        if not pending:
            return False
        assignment = pending.pop()
        if truth := _truth(whole, assignment):
            return True
        if truth is None:
            variable, values = domains[len(assignment)]
            pending += [assignment | {variable: value} for value in reversed(values)]
    return True


def _atoms(condition: Expression) -> Iterator[Expression]:
    if isinstance(condition, Not | Logic):
        for operand in condition.operands if isinstance(condition, Logic) else [condition.operand]:
            yield from _atoms(operand)
    else:
        yield condition


def _kind(expression: Expression, spec: Spec) -> Kind:
    if isinstance(expression, Observable) and expression.signal is not Signal.FOCUS:
        return kind_of(expression.signal, ())
    return spec.slots[expression.slot].type if isinstance(expression, SlotValue) else None


def _is_variable(expression: Expression, spec: Spec) -> bool:
    """Whether it holds one value at a time, out of values that we can try."""
    kind = _kind(expression, spec)
    return kind is not None and not kind.many and (kind.ordered or kind.yes_no or bool(kind.choices))


def _domain(variable: Expression, constants: list[Any], spec: Spec) -> list[Any]:
    """One value for each way in which its comparisons can come out."""
    kind = _kind(variable, spec)
    given = [value for value in constants if value is not None and value is not ANY]
    empty = [None, ANY] if isinstance(variable, SlotValue) else []
    if isinstance(kind, Levels):
        return list(kind.names)
    if isinstance(kind, Scale):
        near = dict.fromkeys(other for value in given for other in kind.closest_to(value))
        inside = (value for value in near if not kind.out_of_range(value))
        return [*inside, *empty, *kind.ends]
    if kind and kind.choices and not kind.many:
        return [*empty, *dict.fromkeys(given), _OTHER]
    return [*empty, False, True]


def _truth(condition: Expression, assignment: Assignment) -> bool | None:
    """None while it depends on a variable with no value yet."""
    match condition:
        case Not(operand):
            truth = _truth(operand, assignment)
            return None if truth is None else not truth
        case Logic(word, operands):
            truths = {_truth(operand, assignment) for operand in operands}
            decisive = word == "or"  # One true operand settles an `or`, and one false an `and`.
            if decisive in truths:
                return decisive
            return None if None in truths else not decisive
        case Comparison(sign, left, Constant(value)) if condition not in assignment and left in assignment:
            return _compare(sign, left, assignment[left], value)
    return assignment[condition] is True if condition in assignment else None


def _compare(sign: str, variable: Expression, left: Any, right: Any) -> bool:
    if sign == "is":
        return bool(left == right)
    if isinstance(variable, Observable) and isinstance(kind := kind_of(variable.signal, ()), Levels):
        left, right = kind.names.index(left), kind.names.index(right)
    return left is not None and ANY not in (left, right) and OPERATORS[sign](left, right)

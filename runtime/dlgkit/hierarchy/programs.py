"""Expressions to the engine's programs. Each test on values becomes one bit, called a fact."""

from dlgkit.engine import codes as c
from dlgkit.engine.structure import Op, Program
from dlgkit.hierarchy.outline import Outline, Place, refusal
from dlgkit_dsl.model import expressions as e
from dlgkit_dsl.model.expressions import Signal

OPERATORS = {
    **{"and": c.AND, "or": c.OR, "is": c.EQUAL, "<": c.LESS, "<=": c.AT_MOST},
    **{"+": c.ADD, "-": c.SUBTRACT, "*": c.MULTIPLY, "/": c.DIVIDE},
}
MIRRORED = {">": "<", ">=": "<="}
WITHOUT_SUBJECT = {
    Signal.FOCUS_STATUS: Op(c.FOCUS_STATUS),
    Signal.FOCUS: Op(c.FOCUS),
    Signal.PRESENTED: Op(c.PRESENTED),
    Signal.RETRIES: Op(c.RETRIES),
    Signal.TROUBLE: Op(c.TROUBLE),
    Signal.VOLUNTEERED: Op(c.VOLUNTEERED),
    Signal.DONE: Op(c.REGISTER, c.DONE),
    Signal.ILLEGAL: Op(c.REGISTER, c.ILLEGAL),
    Signal.STALLED: Op(c.REGISTER, c.STALLED),
    Signal.REPEATED: Op(c.REGISTER, c.REPEATED),
    Signal.READ: Op(c.REGISTER, c.READ),
    Signal.WRONG: Op(c.REGISTER, c.WRONG),
    Signal.GAVE_UP: Op(c.REGISTER, c.GAVE_UP),
}


def value_names(observable: e.Expression, place: Place) -> tuple[str, ...]:
    """What an observable's numbers are called; nothing if they are just numbers."""
    if not isinstance(observable, e.Observable):
        return ()
    return place.slots if observable.signal is Signal.FOCUS else e.LEVELS.get(observable.signal, ())


def is_about_values(expression: e.Expression) -> bool:
    if isinstance(expression, e.Comparison | e.Arithmetic):
        return is_about_values(expression.left) or is_about_values(expression.right)
    return isinstance(expression, e.SlotValue | e.HookResult)


def observes(expression: e.Expression) -> bool:
    if isinstance(expression, e.Comparison | e.Arithmetic):
        return observes(expression.left) or observes(expression.right)
    return isinstance(expression, e.Observable)


class Translator:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.facts: dict[e.Expression, int] = {}
        self.longest = 0

    def program(self, expression: e.Expression | None, place: Place) -> Program:
        program = () if expression is None else tuple(self._ops(expression, place))
        self.longest = max(self.longest, len(program))
        return program

    def _ops(self, expression: e.Expression, place: Place) -> list[Op]:
        if is_about_values(expression):
            return [self._fact(expression)]
        match expression:
            case e.Observable():
                return [self._observable(expression, place)]
            case e.Constant(value=int() | float() as number):
                return [Op(c.CONSTANT, number=float(number))]
            case e.Not(operand=operand):
                return [*self._ops(operand, place), Op(c.NOT)]
            case e.Logic(operator=operator, operands=(first, *rest)):
                joined = (op for it in rest for op in (*self._ops(it, place), Op(OPERATORS[operator])))
                return [*self._ops(first, place), *joined]
            case e.Comparison() | e.Arithmetic():
                return self._binary(expression.operator, expression.left, expression.right, place)
        raise refusal(expression.span, "this is neither a number nor a condition")

    def _binary(self, operator: str, left: e.Expression, right: e.Expression, place: Place) -> list[Op]:
        if operator in MIRRORED:
            operator, left, right = MIRRORED[operator], right, left
        return [*self._side(left, right, place), *self._side(right, left, place), Op(OPERATORS[operator])]

    def _side(self, side: e.Expression, other: e.Expression, place: Place) -> list[Op]:
        if isinstance(side, e.Constant) and isinstance(side.value, str):
            names = value_names(other, place)
            return [Op(c.CONSTANT, number=float(names.index(side.value) if side.value in names else c.NONE))]
        return self._ops(side, place)

    def _fact(self, expression: e.Expression) -> Op:
        if observes(expression) or isinstance(expression, e.Arithmetic):
            raise refusal(
                expression.span,
                "the engine sees whether a condition on values holds, never the values themselves",
                "Compare the value with a constant or with another value.",
            )
        return Op(c.FACT, self.facts.setdefault(expression, len(self.facts)))

    def _observable(self, observable: e.Observable, place: Place) -> Op:
        """Whatever belongs to another task is seen as not yet begun."""
        outline, subject = self.outline, observable.subject
        match observable.signal:
            case Signal.COUNT:
                return Op(c.COUNT, e.COUNTED.index(subject))
            case Signal.SLOT_STATUS if subject in outline.slots:
                return Op(c.SLOT_STATUS, outline.slots[subject])
            case Signal.TABLE if subject in outline.tables:
                return Op(c.RESULT, outline.tables[subject])
            case Signal.SUBTASK | Signal.PART if named := outline.nearest(subject, place):
                return Op(c.PROGRESS if observable.signal is Signal.SUBTASK else c.PART_DONE, named.index)
        return WITHOUT_SUBJECT.get(observable.signal, Op(c.CONSTANT))

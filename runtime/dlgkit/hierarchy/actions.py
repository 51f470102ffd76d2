"""What each SMDP may do: its choices, the rules on them, and what each earns."""

from collections.abc import Iterator

from dlgkit.engine import codes as c
from dlgkit.engine.structure import Action, Clause, Op, Program, Rule
from dlgkit.hierarchy.outline import Outline, Place
from dlgkit.hierarchy.programs import Translator
from dlgkit_dsl.model import subtasks as m
from dlgkit_dsl.model.expressions import Expression, Observable, Signal
from dlgkit_dsl.model.types import YesNoType

HELP_COST = 0.2
"""In the default reward, for a question in any style but `plain`."""


def moves_focus(place: Place) -> bool:
    return place.kind == c.FRAME and Observable(Signal.FOCUS) in place.tuning.observe


def possible_acts(frame: m.Frame, place: Place, outline: Outline) -> list[int]:
    """Acts that can never be legal in this frame are dropped."""
    slots = [outline.spec.slots[name] for name in frame.slots]
    doubtful = sum(not slot.secret for slot in slots)
    echoable = any(not slot.secret and not isinstance(slot.type, YesNoType) for slot in slots)
    possible = {
        c.ASK: True,
        c.REASK: doubtful > 0,
        c.ECHO: echoable and doubtful > 1,
        c.ECHO_ALL: echoable and doubtful > 2,
        c.PRESENT: frame.offer,
        c.CONFIRM: doubtful > 0,
        c.CONFIRM_ALL: doubtful > 1,
        c.ADVANCE: moves_focus(place) and len(slots) > 1,
        c.ACCEPT: frame.until_filled and doubtful > 0,
    }
    return [act for act, can in possible.items() if can]


class Actions:
    """The choices, rules and rewards of one subtask or frame."""

    def __init__(self, place: Place, translator: Translator) -> None:
        self._place, self._translator, self._outline = place, translator, translator.outline
        self._latches: dict[Op, int] = {}
        written = [clause for scope in place.lineage() for clause in scope.tuning.rewards]
        self._written = [*written, *self._outline.spec.rewards]
        self._clauses: dict[int, Clause] = {}
        frame = place.part if isinstance(place.part, m.Frame) else None
        self.choices = tuple(self._acts(frame) if frame else self._parts())
        self.which = Action(c.WHICH, c.NONE, c.NONE, c.NONE, self._rewards({"which"}), (), 0.0)
        self.latches: Program = tuple(self._latches)
        ruled = sorted(self._rules(), key=lambda pair: pair[0].always)
        self.rules = tuple(rule for rule, _ in ruled)
        self.rule_sources = tuple(source for _, source in ruled)

    def _acts(self, frame: m.Frame) -> Iterator[Action]:
        acts = possible_acts(frame, self._place, self._outline)
        for member, style in enumerate(frame.styles):
            for column, act in enumerate(acts):
                asks = act <= c.PRESENT
                rewards = self._rewards({c.ACT_NAMES[act], style} if asks else {c.ACT_NAMES[act]})
                twin = column + member * len(acts) * asks
                cost = HELP_COST if asks and style != "plain" else 0.0
                yield Action(act, self._outline.styles[style], c.NONE, twin, rewards, (), cost)

    def _parts(self) -> Iterator[Action]:
        column = 0
        for child in self._place.children:
            rewards = self._rewards({child.part.name})
            bonuses = self._rewards({child.part.name}, only_named=True)
            for style in child.styles:
                yield Action(
                    child.kind, self._outline.styles[style], child.index, column, rewards, bonuses, 0.0
                )
            column += len(child.styles)

    def _rewards(self, names: set[str], only_named: bool = False) -> tuple[Clause, ...]:
        return tuple(
            self._clause(number)
            for number, clause in enumerate(self._written)
            if (not names.isdisjoint(clause.actions) if clause.actions else not only_named)
        )

    def _clause(self, number: int) -> Clause:
        if number not in self._clauses:
            clause = self._written[number]
            self._clauses[number] = Clause(self._latched(clause.condition), self._latched(clause.amount))
        return self._clauses[number]

    def _latched(self, expression: Expression | None) -> Program:
        """A reward is worked out after its action, but sees the state before it."""
        return tuple(
            Op(c.REGISTER, c.FIRST_LATCH + self._latches.setdefault(op, len(self._latches)))
            if c.REGISTER < op.code < c.NOT
            else op
            for op in self._translator.program(expression, self._place)
        )

    def _rules(self) -> Iterator[tuple[Rule, m.Rule]]:
        """A subtask's rule on an act or a style holds in all the frames under it."""
        for scope in self._place.lineage():
            own_parts = set() if scope is self._place else {child.part.name for child in scope.children}
            for source in scope.tuning.rules:
                for name in source.actions:
                    if name not in own_parts and (target := self._target(name)):
                        condition = self._translator.program(source.condition, self._place)
                        yield Rule(source.always, *target, condition), source

    def _target(self, name: str) -> tuple[int, int, int] | None:
        place = self._place
        if place.kind == c.SUBTASK:
            return next(((c.NONE, c.NONE, it.index) for it in place.children if it.part.name == name), None)
        if name in place.styles:
            return c.NONE, self._outline.styles[name], c.NONE
        return (c.ACT_NAMES.index(name), c.NONE, c.NONE) if name in c.ACT_NAMES else None

"""Each subtask and frame as a semi-Markov decision process (SMDP): what it sees, may do and earns.

Its table has a row for each combination of what it observes, and a column for each action. A frame with
several styles repeats its acts for each. Policy files depend on the order of both.
"""

import math
from collections.abc import Iterator

from attrs import frozen

from dlgkit.engine import codes as c
from dlgkit.engine.action_selection import names
from dlgkit.engine.structure import Action, CompiledRule, Op, Program, RewardClause, Variable
from dlgkit.hierarchy.outline import Outline, Place, refusal
from dlgkit.hierarchy.programs import Translator, value_names
from dlgkit_dsl.model import subtasks as m
from dlgkit_dsl.model.expressions import STATUSES, Expression, Observable, Signal
from dlgkit_dsl.model.subtasks import Frame

# States

COUNT_CAP = 4
DEFAULT_CAPS = {"empty": COUNT_CAP, "low": 2, "medium": 2, "high": COUNT_CAP}
MAX_PARTS_SEEN = 8
"""A subtask that leaves more parts than this in any order learns one ranking of them."""

NO_YES = ("no", "yes")
KEYWORDS = {
    Signal.SLOT_STATUS: "{}.status",
    Signal.FOCUS_STATUS: "focus.status",
    Signal.COUNT: "count({})",
    **dict.fromkeys((Signal.SUBTASK, Signal.PART, Signal.TABLE), "{}"),
}


@frozen
class Observation:
    name: str
    values: tuple[str, ...]
    """What each of its numbers is called."""
    variable: Variable


def observations(place: Place, translator: Translator) -> tuple[Observation, ...]:
    if place.tuning.observe:
        return tuple(it for seen in place.tuning.observe for it in written(seen, place, translator))
    if isinstance(place.part, Frame):
        return by_default(place.part, place, translator)
    if place.subtask.any_order and len(place.children) <= MAX_PARTS_SEEN:
        return tuple(
            named(it.part.name, ("waiting", "done"), Op(c.PART_DONE, it.index)) for it in place.children
        )
    return ()


def by_default(frame: Frame, place: Place, translator: Translator) -> tuple[Observation, ...]:
    seen, size = [], len(frame.slots)
    for status, (name, cap) in enumerate(DEFAULT_CAPS.items()):
        seen.append(named(f"count({name})", numbers(min(cap, size), size), Op(c.COUNT, status)))
    signals = [Signal.TROUBLE, Signal.VOLUNTEERED]
    if frame.offer:
        signals.append(Signal.PRESENTED)
    for signal in signals:
        seen += written(Observable(signal), place, translator)
    return tuple(seen)


def written(seen: Expression, place: Place, translator: Translator) -> list[Observation]:
    if isinstance(seen, Observable) and seen.signal is Signal.SLOTS:
        index = translator.outline.slots
        return [named(f"{it}.status", STATUSES, Op(c.FRAME_STATUS, index[it])) for it in place.slots]
    if isinstance(seen, Observable):
        name = KEYWORDS.get(seen.signal, seen.signal.name.lower()).format(seen.subject)
        values = value_names(seen, place) or counted_values(seen.signal, len(place.slots))
    else:
        name, values = f"the condition at {seen.span.line}:{seen.span.column}", NO_YES
    return [named(name, values, *translator.program(seen, place))]


def counted_values(signal: Signal, slots: int) -> tuple[str, ...]:
    if signal is Signal.COUNT:
        return numbers(min(slots, COUNT_CAP), slots)
    highest = {Signal.RETRIES: c.MAX_RETRIES, Signal.TROUBLE: c.MAX_TROUBLE}.get(signal)
    return NO_YES if highest is None else numbers(highest, highest)


def numbers(cap: int, highest: int) -> tuple[str, ...]:
    return (*map(str, range(cap)), f"{cap}+" if cap < highest else str(cap))


def named(name: str, values: tuple[str, ...], *program: Op) -> Observation:
    return Observation(name, values, Variable(program, len(values)))


def describe_row(seen: tuple[Observation, ...], row: int) -> dict[str, str]:
    """The observed state that a table's row stands for."""
    digits = []
    for observation in reversed(seen):
        row, digit = divmod(row, len(observation.values))
        digits.append((observation.name, observation.values[digit]))
    return dict(reversed(digits))


# Actions, rules and rewards

HELP_COST = 0.2
"""In the default reward, for a question in any style but `plain`."""


def moves_focus(place: Place) -> bool:
    return place.kind == c.FRAME and Observable(Signal.FOCUS) in place.tuning.observe


def possible_acts(frame: m.Frame, place: Place, outline: Outline) -> list[int]:
    """Acts that can never be legal in this frame are dropped."""
    slots = [outline.spec.slots[name] for name in frame.slots]
    doubtful = sum(not slot.secret for slot in slots)
    echoable = any(not slot.secret and not slot.type.yes_no for slot in slots)
    possible = {
        c.ASK: True,
        c.REASK: doubtful > 0,
        c.ECHO: echoable and doubtful > 1,
        c.ECHO_ALL: echoable and doubtful > 2,
        c.PRESENT: frame.offer,
        c.CONFIRM: doubtful > 0,
        c.CONFIRM_ALL: doubtful > 1,
        c.ADVANCE: moves_focus(place) and len(slots) > 1,
        c.ACCEPT: outline.may_accept(place) and doubtful > 0,
    }
    return [act for act, can in possible.items() if can]


class ActionSpace:
    """The actions, rules and rewards of one subtask or frame."""

    def __init__(self, place: Place, translator: Translator) -> None:
        self._place, self._translator, self._outline = place, translator, translator.outline
        self._latches: dict[Op, int] = {}
        written = [clause for scope in place.lineage() for clause in scope.tuning.rewards]
        self._written = [*written, *self._outline.spec.rewards]
        self._clauses: dict[int, RewardClause] = {}
        frame = place.part if isinstance(place.part, m.Frame) else None
        self.actions = tuple(self._acts(frame) if frame else self._parts())
        self.which = Action(c.WHICH, c.NONE, c.NONE, c.NONE, self._rewards({"which"}), (), 0.0)
        self.latches: Program = tuple(self._latches)
        ruled = sorted(self._rules(), key=lambda pair: pair[0].always)
        self.rules = tuple(rule for rule, _ in ruled)
        self.rule_sources = tuple(source for _, source in ruled)

    def _acts(self, frame: m.Frame) -> Iterator[Action]:
        acts = possible_acts(frame, self._place, self._outline)
        for member, style in enumerate(frame.styles):
            for column, act in enumerate(acts):
                asks = c.asks_for_slot(act)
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

    def _rewards(self, names: set[str], only_named: bool = False) -> tuple[RewardClause, ...]:
        """The clauses that are `for` one of these names and, unless `only_named`, those with no `for`."""
        clauses = []
        for number, clause in enumerate(self._written):
            if names.intersection(clause.actions) or not (clause.actions or only_named):
                clauses.append(self._clause(number))
        return tuple(clauses)

    def _clause(self, number: int) -> RewardClause:
        if number not in self._clauses:
            clause = self._written[number]
            self._clauses[number] = RewardClause(
                self._latched(clause.condition), self._latched(clause.amount)
            )
        return self._clauses[number]

    def _latched(self, expression: Expression | None) -> Program:
        """A reward is worked out after its action, but sees the state before it, which registers keep."""
        program = []
        for op in self._translator.program(expression, self._place):
            if c.reads_state(op.code):
                latch = self._latches.setdefault(op, len(self._latches))
                program.append(Op(c.REGISTER, c.FIRST_LATCH + latch))
            else:
                program.append(op)
        return tuple(program)

    def _rules(self) -> Iterator[tuple[CompiledRule, m.Rule]]:
        """A subtask's rule on an act or a style holds in all the frames under it."""
        for scope in self._place.lineage():
            own_parts = set() if scope is self._place else {child.part.name for child in scope.children}
            for source in scope.tuning.rules:
                for name in source.actions:
                    if name not in own_parts and (target := self._target(name)):
                        condition = self._translator.program(source.condition, self._place)
                        yield CompiledRule(source.always, *target, condition), source

    def _target(self, name: str) -> tuple[int, int, int] | None:
        place = self._place
        if place.kind == c.SUBTASK:
            return next(((c.NONE, c.NONE, it.index) for it in place.children if it.part.name == name), None)
        if name in place.styles:
            return c.NONE, self._outline.styles[name], c.NONE
        return (c.ACT_NAMES.index(name), c.NONE, c.NONE) if name in c.ACT_NAMES else None


# What the compiler refuses: tables too large to learn, and rules that can never leave an action

MAX_TABLE = 1_000_000
"""State-actions in one subtask or frame, with all its styles."""
MAX_SPEC = 50_000_000
"""State-actions in all."""
VARIABLES_NAMED = 12


def rounded(number: int) -> str:
    """A count that may be too large for a float."""
    if number < 10**12:
        return f"{number:,}"
    exponent, fraction = divmod(math.log10(number), 1)
    return f"{10**fraction:.1f}e{exponent:.0f}"


def check_size(place: Place, seen: tuple[Observation, ...], actions: int, cells_so_far: int) -> None:
    cells = math.prod(it.variable.size for it in seen) * actions
    if cells <= MAX_TABLE and cells_so_far <= MAX_SPEC:
        return
    largest = sorted(seen, key=lambda it: -it.variable.size)
    factors = [f"{it.name} ({it.variable.size})" for it in largest[:VARIABLES_NAMED]]
    if len(largest) > VARIABLES_NAMED:
        factors.append(f"{len(largest) - VARIABLES_NAMED} more")
    problem = f"has {rounded(cells)} state-actions, past the limit of {MAX_TABLE:,}"
    if cells <= MAX_TABLE:
        problem = f"takes the spec past the limit of {MAX_SPEC:,} state-actions"
    raise refusal(
        place.tuning.observe[0].span if place.tuning.observe else place.part.span,
        f"the table of `{place.name}` {problem}: {' × '.join([*factors, f'{actions} actions'])}",
        "Observe less, such as `count(empty)` and `count(pending)` in place of `slots`, or split the work.",
    )


def check_rules(place: Place, space: ActionSpace) -> None:
    """Rules with conditions are left to the verifier, which can tell when they hold."""
    bans = [
        (rule, source)
        for rule, source in zip(space.rules, space.rule_sources, strict=True)
        if not rule.always and not rule.condition
    ]
    for job, ways in indispensable(place) if bans else ():
        actions = [it for it in space.actions if (it.act if place.kind == c.FRAME else it.part) in ways]
        culprits = [
            [source for rule, source in bans if names(it, rule.act, rule.style, rule.part)] for it in actions
        ]
        if culprits and all(culprits):
            raise refusal(
                culprits[0][0].span,
                f"no action is left for `{place.name}` to {job}",
                "Give the rule a condition, with `when` or `unless`.",
            )


def indispensable(place: Place) -> list[tuple[str, set[int]]]:
    if not isinstance(place.part, Frame):
        return [(f"get `{child.part.name}` done", {child.index}) for child in place.children]
    return [
        ("ask for a value", {c.PRESENT if place.part.offer else c.ASK}),
        ("settle its last value", {c.CONFIRM, c.CONFIRM_ALL, c.ACCEPT}),
    ]

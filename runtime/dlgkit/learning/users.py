"""The simulated users of a task: their kinds, and what they want.

Their values are drawn from the types and tables, and the engine gets only bits.
"""

import random
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import accumulate

from dlgkit.engine import codes as c
from dlgkit.engine.structure import CompiledSlot, Node
from dlgkit.hierarchy.audiences import TYPIST
from dlgkit.hierarchy.compiler import CompiledTask, queries, telling_checks, telling_slots
from dlgkit.learning.simulation.simulation_state import (
    Conditions,
    FactVisibility,
    Goal,
    Rates,
    SimulatedUser,
    UserKind,
)
from dlgkit_dsl.model import expressions as e
from dlgkit_dsl.model import types as t
from dlgkit_dsl.model.rates import all_rates
from dlgkit_dsl.model.spec import Slot, User
from dlgkit_dsl.model.subtasks import Query
from dlgkit_dsl.values import holds, rows_matching, slots_in, walk


def rates_in(user: User, style: str) -> Rates:
    rates = all_rates(user.rates, user.rates_by_style.get(style, {}), informative=user.informative)
    return Rates(*(rates[name] for name in Rates.__match_args__))


def population(task: CompiledTask) -> SimulatedUser:
    """The simulated user of a task, who is a new person in each dialogue."""
    users = task.outline.spec.users or (TYPIST,)
    shares = list(accumulate(user.share for user in users))
    kinds = []
    for user, share in zip(users, shares, strict=True):
        rates = tuple(rates_in(user, style) for style in task.styles)
        kinds.append(UserKind(share / shares[-1], rates))
    return SimulatedUser(
        kinds=tuple(kinds),
        goals=GoalSampler(task).sample(),
        conditions=conditions_of(task),
        queries=tuple(queries(task)),
        patience=task.outline.spec.patience,
        wrong=[0] * len(task.slots),
        saying=[0] * len(task.slots),
        relented=[0] * task.tree.tables,
        news=[0] * task.tree.facts,
    )


def likeness(task: CompiledTask, user: SimulatedUser) -> Hashable:
    """Equal for two tasks of a spec that differ only in their names, and so play the same dialogues."""
    return task.tree, task.styles, user.goals, user.conditions


# What they want

GOALS, FEWEST_GOALS = 256, 8
ROWS_SCANNED = 100_000
"""Past this much work, fewer goals will do."""
TRIES = 20
INDIFFERENCE = 0.15


def operands(fact: e.Expression) -> tuple[e.Expression, ...]:
    return (fact.left, fact.right) if isinstance(fact, e.Comparison) else (fact,)


def hooks_in(fact: e.Expression) -> set[str]:
    return {it.function for it in walk(fact) if isinstance(it, e.HookResult)}


def conditions_of(task: CompiledTask) -> Conditions:
    each = tuple(visibilities(task))
    by_slot: list[list[int]] = [[] for _ in task.slots]
    for fact, visibility in enumerate(each):
        for slot in visibility.slots:
            by_slot[slot].append(fact)
    watchful = [
        node.index
        for node in task.tree.conditional_nodes
        if any(c.reads_state(op.code) and op.code != c.FACT for op in node.when)
    ]
    of_hooks = [fact for fact, visibility in enumerate(each) if visibility.calls]
    return Conditions(each, tuple(map(tuple, by_slot)), tuple(of_hooks), tuple(watchful))


def readers(conditional: Iterable[CompiledSlot | Node], facts: int) -> list[tuple[int, ...]]:
    """For each fact, those whose `when` reads it."""
    found: list[list[int]] = [[] for _ in range(facts)]
    for reader in conditional:
        for fact in {op.subject for op in reader.when if op.code == c.FACT}:
            found[fact].append(reader.index)
    return list(map(tuple, found))


def visibilities(task: CompiledTask) -> Iterator[FactVisibility]:
    outline, tree = task.outline, task.tree
    hooks = outline.of_kind(c.CALL, c.LOOK)
    waiting = readers(tree.conditional_slots, tree.facts), readers(tree.conditional_nodes, tree.facts)
    for fact, blank, slots, parts in zip(task.facts, task.first_facts, *waiting, strict=True):
        asked = [
            it for it in slots_in(fact) if it in outline.frames_of and outline.spec.slots[it].default is None
        ]
        calls = [it.index for it in hooks if it.function in hooks_in(fact)]
        yield FactVisibility(
            tuple(outline.slots[slot] for slot in asked), tuple(calls[:1]), blank, slots, parts
        )


class GoalSampler:
    def __init__(self, task: CompiledTask) -> None:
        self._task, self._spec = task, task.outline.spec
        self._random = random.Random(0)
        self._queries = list(queries(task).values())
        self._checks = [it for it in telling_checks(task) if not hooks_in(it.condition)]
        telling = [self._spec.slots[name] for name in telling_slots(task) if name in task.outline.frames_of]
        self._slots = {slot.name: slot for slot in telling if slot.default is None}
        self._landmarks = self._constants_beside_slots()
        self._indexes = {query: self._index(query) for query in self._queries}
        self._on_hooks = [bool(hooks_in(fact)) for fact in task.facts]
        self._scanned = 0

    def sample(self) -> tuple[Goal, ...]:
        goals = [self._goal()]
        while (self._task.facts or self._queries) and len(goals) < GOALS:
            if self._scanned > ROWS_SCANNED and len(goals) >= FEWEST_GOALS:
                break
            goals.append(self._goal())
        alike: dict[Goal, Goal] = {}  # One object is packed for the kernel only once.
        return tuple(alike.setdefault(goal, goal) for goal in goals)

    def _goal(self) -> Goal:
        for _ in range(TRIES):
            values = self._values()
            if all(holds(check.condition, values) for check in self._checks):
                break
        # Nothing is known of what a hook returns, of metadata or of the day, so a test on it is a coin.
        facts = [
            self._random.random() < 0.5 if on_hook else holds(fact, values)
            for fact, on_hook in zip(self._task.facts, self._on_hooks, strict=True)
        ]
        return Goal(tuple(facts), tuple(self._count(query, values) for query in self._queries))

    def _values(self) -> dict[str, t.Value]:
        """Half the users want something that is in the table, and the rest take their chances."""
        values = {**self._task.defaults, **{name: self._value(slot) for name, slot in self._slots.items()}}
        for query in self._queries:
            rows = self._spec.tables[query.table].rows
            if rows and self._random.random() < 0.5:
                row = self._random.choice(rows)
                values |= {name: row[name] for name in self._listed(query) if values[name] is not t.ANY}
        return values

    def _constants_beside_slots(self) -> dict[str, list[t.Value]]:
        beside: dict[str, list[t.Value]] = {name: [] for name in self._slots}
        for fact in self._task.facts:
            constants = [it.value for it in operands(fact) if isinstance(it, e.Constant)]
            for slot in beside.keys() & slots_in(fact):
                beside[slot] += [value for value in constants if value is not None]
        return beside

    def _value(self, slot: Slot) -> t.Value:
        draw = self._random
        if slot.allow_any and draw.random() < INDIFFERENCE:
            return t.ANY
        landmark = draw.choice(self._landmarks[slot.name] or [None])
        return slot.type.draw(draw, landmark, self._spec.tables)

    def _listed(self, query: Query) -> list[str]:
        types = {name: self._slots[name].type for name in query.by if name in self._slots}
        return [name for name, slot_type in types.items() if slot_type.choices and not slot_type.many]

    def _index(self, query: Query) -> Mapping[str, list[t.Row]]:
        """The rows by their cell for the first list slot, to spare a scan for each goal."""
        index: dict[str, list[t.Row]] = {}
        for column in self._listed(query)[:1]:
            for row in self._spec.tables[query.table].rows:
                index.setdefault(row[column], []).append(row)
        return index

    def _count(self, query: Query, values: Mapping[str, t.Value]) -> int:
        first = str(values[self._listed(query)[0]]) if self._listed(query) else ""
        rows = self._indexes[query].get(first) or self._spec.tables[query.table].rows
        self._scanned += len(rows)
        return len(rows_matching(rows, {name: values[name] for name in query.by if name in values}))

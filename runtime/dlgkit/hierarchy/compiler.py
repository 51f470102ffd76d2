"""A checked spec to a hierarchy of SMDPs: for each task the engine's tree, and the names for its numbers."""

import math
from bisect import bisect
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from attrs import evolve, frozen

from dlgkit.engine import codes as c
from dlgkit.engine.structure import CompiledRule, CompiledSlot, Node, Program, TaskTree
from dlgkit.hierarchy.dependencies import (
    commits,
    dependents,
    guards,
    is_sure_to_follow,
    looks_ahead,
    needs_of_children,
)
from dlgkit.hierarchy.hashes import checksum, digest
from dlgkit.hierarchy.outline import Outline, Place
from dlgkit.hierarchy.programs import Translator
from dlgkit.hierarchy.smdps import (
    ActionSpace,
    Observation,
    check_rules,
    check_size,
    moves_focus,
    observations,
)
from dlgkit.hierarchy.strategies import FALLBACK, Strategy
from dlgkit_dsl.checking.flow import covered_frames
from dlgkit_dsl.model import subtasks as m
from dlgkit_dsl.model.expressions import Comparison, Constant, Expression, Logic, Not, SlotValue
from dlgkit_dsl.model.spec import Check, Spec
from dlgkit_dsl.model.subtasks import Query
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import holds, slots_in


@frozen(eq=False, repr=False)
class CompiledTask:
    name: str
    tree: TaskTree
    outline: Outline
    slots: tuple[str, ...]
    styles: tuple[str, ...]
    nodes_by_path: Mapping[str, int]
    observations: tuple[tuple[Observation, ...], ...]
    """By node, as are `rule_sources`."""
    rule_sources: tuple[tuple[m.Rule, ...], ...]
    facts: tuple[Expression, ...]
    defaults: Mapping[str, Value]
    first_facts: tuple[int, ...]
    """The facts before anything has been said."""
    checks: tuple[Check, ...]
    """Those that read any of its slots, or any that its conditions read."""

    @cached_property
    def layout(self) -> int:
        """A checksum of what the engine's numbers stand for."""
        parts = [(it.path, it.kind, it.slots, it.styles, it.part.when) for it in self.outline.places]
        return checksum((parts, self.tree.slots, self.facts))

    def action_name(self, node: Node, column: int) -> str:
        """A part's name or an act's, with its style where several compete."""
        action = node.actions[column]
        if node.kind == c.FRAME:
            name = c.ACT_NAMES[action.act]
            styles_compete = len(node.styles) > 1 and c.asks_for_slot(action.act)
            return f"{name} ({self.styles[action.style]})" if styles_compete else name
        return self.outline.places[action.part].part.name


def compile_strategy(strategy: Strategy, outline: Outline) -> tuple[CompiledRule, ...]:
    root, program = outline.places[0], Translator(outline).program
    return tuple(
        CompiledRule(rule.always, c.ACT_NAMES.index(act), c.NONE, c.NONE, program(rule.condition, root))
        for rule in strategy
        for act in rule.actions
    )


class Assembler:
    """Builds one task's nodes in order, so that a subtask has planned for its parts before they are built."""

    def __init__(self, outline: Outline, cells_before: int) -> None:
        self.cells_before = cells_before
        self.outline = outline
        self.translator = Translator(outline)
        self.guards = guards(outline)
        self.needs: dict[int, tuple[int, ...]] = {}
        self.columns: dict[int, int] = {}
        self.cells = 0
        self.observations: list[tuple[Observation, ...]] = [()] * len(outline.places)
        self.rule_sources: list[tuple[m.Rule, ...]] = [()] * len(outline.places)
        self.go_aheads = outline.of_kind(c.GO_AHEAD, c.CALL)
        undone = dependents(outline)
        self.slots = {name: self._slot(name, undone[name]) for name in outline.slots}

    def assemble(self, checks: Mapping[str, list[Check]]) -> CompiledTask:
        outline, spec = self.outline, self.outline.spec
        tree = self._tree(tuple(self._node(place) for place in outline.places))
        facts = tuple(self.translator.facts)
        used = [*outline.slots, *(name for fact in facts for name in slots_in(fact))]
        defaults = spec.defaults_of(used)
        return CompiledTask(
            name=outline.places[0].name,
            tree=tree,
            outline=outline,
            slots=tuple(outline.slots),
            styles=tuple(outline.styles),
            nodes_by_path={place.path: place.index for place in outline.places},
            observations=tuple(self.observations),
            rule_sources=tuple(self.rule_sources),
            facts=facts,
            defaults=defaults,
            first_facts=tuple(int(holds(fact, defaults)) for fact in facts),
            checks=tuple(dict.fromkeys(check for name in used for check in checks.get(name, ()))),
        )

    def _tree(self, nodes: tuple[Node, ...]) -> TaskTree:
        widest = max(max(len(node.actions) + 1, c.FIRST_LATCH + len(node.latches)) for node in nodes)
        return TaskTree(
            nodes=nodes,
            slots=tuple(self.slots.values()),
            conditional_nodes=tuple(node for node in nodes if node.when),
            conditional_slots=tuple(slot for slot in self.slots.values() if slot.when),
            fallback=compile_strategy(FALLBACK, self.outline),
            tables=len(self.outline.tables),
            facts=len(self.translator.facts),
            cells=self.cells,
            scratch=max(widest, self.translator.longest),
            once_nodes=tuple(node for node in nodes if node.once),
        )

    def _slot(self, name: str, dependents: tuple[int, ...]) -> CompiledSlot:
        slot, frames = self.outline.spec.slots[name], self.outline.frames_of.get(name, [])
        optional = slot.default is not None
        return CompiledSlot(
            index=self.outline.slots[name],
            optional=optional,
            when=self._waiting(slot.when, frames[0]) if slot.when and frames and not optional else (),
            yes_no=slot.type.yes_no,
            secret=slot.secret,
            frames=tuple(frame.index for frame in frames),
            dependents=dependents,
        )

    def _waiting(self, when: Expression, frame: Place) -> Program:
        """A slot's `when` waits until its slots have values."""
        awaited = [name for name in slots_in(when) if self.outline.spec.slots[name].default is None]
        there = (Not(Comparison("is", SlotValue(name), Constant(None))) for name in awaited)
        return self.translator.program(Logic("and", (when, *there)), frame)

    def _node(self, place: Place) -> Node:
        part, outline = place.part, self.outline
        table = part.table if isinstance(part, m.Query) else outline.spec.offered_table(part)
        spoken = [name for name in place.slots if place.kind != c.GO_AHEAD or not self.slots[name].secret]
        node = Node(
            index=place.index,
            kind=place.kind,
            parent=place.parent.index if place.parent else c.NONE,
            end=place.end,
            when=self.translator.program(part.when, place.parent or place),
            once=looks_ahead(outline, place),
            needs=self.needs.get(place.index, ()),
            commits=place.index in self.needs and commits(outline, place),
            slots=() if place.kind == c.SAY else tuple(self.slots[name] for name in spoken),
            table=outline.tables.get(table or "", c.NONE),
            guard=self.guards.get(place.index, c.NONE),
            asks=isinstance(part, m.Call) and part.asks,
            column=self.columns.get(place.index, 0),
            styles=tuple(outline.styles[style] for style in place.styles),
        )
        return self._as_smdp(node, place) if place.kind in (c.FRAME, c.SUBTASK) else node

    def _as_smdp(self, node: Node, place: Place) -> Node:
        part, space = place.part, ActionSpace(place, self.translator)
        self.observations[place.index] = seen = observations(place, self.translator)
        self.rule_sources[place.index] = space.rule_sources
        offset, states = self.cells, math.prod(it.variable.size for it in seen)
        self._plan(place, space, seen, states)
        return evolve(
            node,
            parts=tuple(child.index for child in place.children),
            any_order=place.kind == c.SUBTASK and place.subtask.any_order,
            offer=isinstance(part, m.Frame) and part.offer,
            until_filled=self.outline.may_accept(place),
            moves_focus=moves_focus(place),
            covered=place.kind == c.FRAME and self._is_covered(place),
            variables=tuple(it.variable for it in seen),
            actions=space.actions,
            which=space.which,
            rules=space.rules,
            latches=space.latches,
            states=states,
            offset=offset,
        )

    def _plan(self, place: Place, space: ActionSpace, seen: tuple[Observation, ...], states: int) -> None:
        """Make room for an SMDP's table, and note what its children need to know."""
        self.cells += states * len(space.actions)
        check_size(place, seen, len(space.actions), self.cells_before + self.cells)
        check_rules(place, space)
        self.columns |= {action.part: action.twin for action in space.actions}
        if place.kind == c.SUBTASK and place.subtask.any_order:
            self.needs |= needs_of_children(self.outline, place)

    def _is_covered(self, frame: Place) -> bool:
        """Whether an offer or later go-aheads say all that it collects, before any call that asks nothing."""
        if self.outline.is_left_to_an_offer(frame):
            return True
        secrets = {name for name in frame.slots if self.slots[name].secret}
        later = self.go_aheads[bisect(self.go_aheads, frame.index, key=lambda it: it.index) :]
        certain = [place.part for place in later if is_sure_to_follow(place, frame)]
        return secrets.issuperset(frame.slots) or any(covered_frames([frame.part, *certain], secrets))


@frozen(eq=False, repr=False)
class Hierarchy:
    spec: Spec
    tasks: Mapping[str, CompiledTask]
    trusts_offers: bool = True
    """False for a policy of format 1, which was trained to confirm a search's values first."""

    @cached_property
    def shape(self) -> str:
        """A hash of the states, actions, rules and rewards: what a policy must have been trained for."""
        tasks = [(it.name, it.slots, it.styles, it.tree) for it in self.tasks.values()]
        return digest([self.spec.name, *tasks])

    def with_fallback(self, strategy: Strategy) -> "Hierarchy":
        tasks = {
            name: evolve(it, tree=evolve(it.tree, fallback=compile_strategy(strategy, it.outline)))
            for name, it in self.tasks.items()
        }
        return evolve(self, tasks=tasks)

    def shape_for(self, trained: Collection[str]) -> str:
        """Without the frames of any other devices' roles, so that a policy outlives the library's growth."""
        roots = tuple(name for name in self.tasks if name in trained or ":" not in name)
        return compile_spec(evolve(self.spec, roots=roots), trusts_offers=self.trusts_offers).shape

    @cached_property
    def key(self) -> str:
        """A hash of just what affects training: the shape, the users, and what their goals come from.

        It only names a cached file, so unlike the shape it may change from one version to the next.
        """
        goals = [source for task in self.tasks.values() for source in goal_sources(self.spec, task)]
        return digest([self.shape, self.spec.users, self.spec.patience, goals])


def compile_spec(spec: Spec, *, trusts_offers: bool = True) -> Hierarchy:
    checks: dict[str, list[Check]] = {}
    for check in spec.checks:
        for slot in slots_in(check.condition):
            checks.setdefault(slot, []).append(check)
    tasks, cells = {}, 0
    for name in spec.roots:
        tasks[name] = Assembler(Outline(spec, name, trusts_offers), cells).assemble(checks)
        cells += tasks[name].tree.cells
    return Hierarchy(spec, tasks, trusts_offers)


def queries(task: CompiledTask) -> dict[int, Query]:
    return {place.index: place.part for place in task.outline.places if isinstance(place.part, Query)}


def telling_slots(task: CompiledTask) -> list[str]:
    """The slots whose values can change the course of a dialogue."""
    tested = [slot for fact in task.facts for slot in slots_in(fact)]
    return list(dict.fromkeys([*tested, *(slot for query in queries(task).values() for slot in query.by)]))


def telling_checks(task: CompiledTask) -> list[Check]:
    telling = set(telling_slots(task))
    return [check for check in task.checks if telling.issuperset(slots_in(check.condition))]


def goal_sources(spec: Spec, task: CompiledTask) -> Iterator[object]:
    yield task.facts
    yield [check.condition for check in telling_checks(task)]
    for name in telling_slots(task):
        slot = spec.slots[name]
        choices = [choice.name for choice in slot.type.choices]
        yield slot.default, slot.allow_any, choices or slot.type
    for query in queries(task).values():
        rows = spec.tables[query.table].rows
        yield len(rows), [[row.get(column) for row in rows] for column in query.by]

"""Putting one task together: the engine's `Task`, and the names that go with its numbers."""

import math
import zlib
from bisect import bisect
from collections.abc import Mapping
from functools import cached_property

from attrs import evolve, frozen

from dlgkit.engine import codes as c
from dlgkit.engine.structure import Node, Program, Rule, Slot, Task
from dlgkit.hierarchy import limits, ordering
from dlgkit.hierarchy.actions import Actions, moves_focus
from dlgkit.hierarchy.observations import Observation, observations
from dlgkit.hierarchy.outline import Outline, Place
from dlgkit.hierarchy.programs import Translator
from dlgkit.hierarchy.strategies import Strategy
from dlgkit_dsl.model import subtasks as m
from dlgkit_dsl.model.expressions import Comparison, Constant, Expression, Logic, Not, SlotValue
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import Value, YesNoType
from dlgkit_dsl.values import holds, slots_in


@frozen(eq=False, repr=False)
class CompiledTask:
    name: str
    task: Task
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

    @cached_property
    def layout(self) -> int:
        """A checksum of what the engine's numbers stand for."""
        parts = [(it.path, it.kind, it.slots, it.styles, it.part.when) for it in self.outline.places]
        return zlib.crc32(repr((parts, self.task.slots, self.facts)).encode())

    def action_name(self, node: Node, column: int) -> str:
        """A part's name or an act's, with its style where several compete."""
        choice = node.choices[column]
        if node.kind == c.FRAME:
            name, competing = c.ACT_NAMES[choice.act], len(node.styles) > 1 and choice.act <= c.PRESENT
        else:
            part = self.outline.places[choice.part]
            name, competing = part.part.name, False
        return f"{name} ({self.styles[choice.style]})" if competing else name


def is_sure_to_follow(place: Place, frame: Place) -> bool:
    return all(it.part.when is None for it in place.lineage() if not it.index <= frame.index < it.end)


class Assembler:
    def __init__(self, spec: Spec, task: str, cells_before: int) -> None:
        self.cells_before = cells_before
        self.outline = outline = Outline(spec, task)
        self.translator = Translator(outline)
        self.guards = ordering.guards(outline)
        self.needs: dict[int, tuple[int, ...]] = {}
        self.columns: dict[int, int] = {}
        self.cells = 0
        self.observations: list[tuple[Observation, ...]] = [()] * len(outline.places)
        self.rule_sources: list[tuple[m.Rule, ...]] = [()] * len(outline.places)
        self.go_aheads = outline.of_kind(c.GO_AHEAD, c.CALL)
        undone = ordering.dependents(outline)
        self.slots = {name: self._slot(name, undone[name]) for name in outline.slots}

    def assemble(self, fallback: Strategy) -> CompiledTask:
        outline, spec = self.outline, self.outline.spec
        task = self._task(tuple(self._node(place) for place in outline.places), fallback)
        facts = tuple(self.translator.facts)
        used = [*outline.slots, *(name for fact in facts for name in slots_in(fact))]
        defaults = spec.defaults_of(used)
        return CompiledTask(
            name=outline.places[0].name,
            task=task,
            outline=outline,
            slots=tuple(outline.slots),
            styles=tuple(outline.styles),
            nodes_by_path={place.path: place.index for place in outline.places},
            observations=tuple(self.observations),
            rule_sources=tuple(self.rule_sources),
            facts=facts,
            defaults=defaults,
            first_facts=tuple(int(holds(fact, defaults)) for fact in facts),
        )

    def _task(self, nodes: tuple[Node, ...], fallback: Strategy) -> Task:
        root, program = self.outline.places[0], self.translator.program
        rules = tuple(
            Rule(rule.always, c.ACT_NAMES.index(act), c.NONE, c.NONE, program(rule.condition, root))
            for rule in fallback
            for act in rule.actions
        )
        widest = max(max(len(node.choices) + 1, c.FIRST_LATCH + len(node.latches)) for node in nodes)
        return Task(
            nodes=nodes,
            slots=tuple(self.slots.values()),
            conditional_nodes=tuple(node for node in nodes if node.when),
            conditional_slots=tuple(slot for slot in self.slots.values() if slot.when),
            fallback=rules,
            tables=len(self.outline.tables),
            facts=len(self.translator.facts),
            cells=self.cells,
            scratch=max(widest, self.translator.longest),
        )

    def _slot(self, name: str, dependents: tuple[int, ...]) -> Slot:
        slot, frames = self.outline.spec.slots[name], self.outline.frames_of.get(name, [])
        optional = slot.default is not None
        return Slot(
            index=self.outline.slots[name],
            optional=optional,
            when=self._waiting(slot.when, frames[0]) if slot.when and frames and not optional else (),
            yes_no=isinstance(slot.type, YesNoType),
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
            once=ordering.looks_ahead(outline, place),
            needs=self.needs.get(place.index, ()),
            commits=place.index in self.needs and ordering.commits(outline, place),
            slots=() if place.kind == c.SAY else tuple(self.slots[name] for name in spoken),
            table=outline.tables.get(table or "", c.NONE),
            guard=self.guards.get(place.index, c.NONE),
            asks=isinstance(part, m.Call) and part.asks,
            column=self.columns.get(place.index, 0),
            styles=tuple(outline.styles[style] for style in place.styles),
        )
        return self._as_smdp(node, place) if place.kind in (c.FRAME, c.SUBTASK) else node

    def _as_smdp(self, node: Node, place: Place) -> Node:
        part, actions = place.part, Actions(place, self.translator)
        self.observations[place.index] = seen = observations(place, self.translator)
        self.rule_sources[place.index] = actions.rule_sources
        offset, states = self.cells, math.prod(it.variable.size for it in seen)
        self._plan(place, actions, seen, states)
        return evolve(
            node,
            parts=tuple(child.index for child in place.children),
            any_order=place.kind == c.SUBTASK and place.subtask.any_order,
            offer=isinstance(part, m.Frame) and part.offer,
            until_filled=isinstance(part, m.Frame) and part.until_filled,
            moves_focus=moves_focus(place),
            covered=place.kind == c.FRAME and self._is_covered(place),
            variables=tuple(it.variable for it in seen),
            choices=actions.choices,
            which=actions.which,
            rules=actions.rules,
            latches=actions.latches,
            states=states,
            offset=offset,
        )

    def _plan(self, place: Place, actions: Actions, seen: tuple[Observation, ...], states: int) -> None:
        """Make room for an SMDP's table, and note what its children need to know."""
        self.cells += states * len(actions.choices)
        limits.check_size(place, seen, len(actions.choices), self.cells_before + self.cells)
        limits.check_rules(place, actions)
        self.columns |= {choice.part: choice.twin for choice in actions.choices}
        if place.kind == c.SUBTASK and place.subtask.any_order:
            self.needs |= ordering.needs_of_children(self.outline, place)

    def _is_covered(self, frame: Place) -> bool:
        """Whether later go-aheads read back all that it collects, before any call that asks nothing."""
        unread = {name for name in frame.slots if not self.slots[name].secret}
        for place in self.go_aheads[bisect(self.go_aheads, frame.index, key=lambda it: it.index) :]:
            if is_sure_to_follow(place, frame):
                if isinstance(place.part, m.Call):
                    return place.part.asks or not unread
                unread -= set(place.slots)
        return not unread

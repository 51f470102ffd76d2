"""A checked spec to a hierarchy of SMDPs, one tree for each task."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import cached_property

from attrs import frozen

from dlgkit.hierarchy.assembly import Assembler, CompiledTask
from dlgkit.hierarchy.strategies import FALLBACK, Strategy
from dlgkit_dsl.model.spec import Check, Spec
from dlgkit_dsl.model.subtasks import Query
from dlgkit_dsl.values import slots_in


@frozen(eq=False, repr=False)
class Hierarchy:
    spec: Spec
    tasks: Mapping[str, CompiledTask]

    @cached_property
    def shape(self) -> str:
        """A hash of the states, actions, rules and rewards: what a policy must have been trained for."""
        return digest(
            [self.spec.name, *((it.name, it.slots, it.styles, it.task) for it in self.tasks.values())]
        )

    @cached_property
    def key(self) -> str:
        """A hash of just what affects training: the shape, the users, and what their goals come from."""
        goals = [source for task in self.tasks.values() for source in goal_sources(self.spec, task)]
        return digest([self.shape, self.spec.users, self.spec.patience, goals])


def compile_spec(spec: Spec, fallback: Strategy = FALLBACK) -> Hierarchy:
    tasks, cells = {}, 0
    for name in spec.roots:
        tasks[name] = Assembler(spec, name, cells).assemble(fallback)
        cells += tasks[name].task.cells
    return Hierarchy(spec, tasks)


def digest(contents: list[object]) -> str:
    # Policy files hold this hash, and were written when an action was called a choice.
    return hashlib.sha256(repr(contents).replace("Action(", "Choice(").encode()).hexdigest()[:32]


def queries(task: CompiledTask) -> dict[int, Query]:
    return {place.index: place.part for place in task.outline.places if isinstance(place.part, Query)}


def telling_slots(task: CompiledTask) -> list[str]:
    """The slots whose values can change the course of a dialogue."""
    tested = [slot for fact in task.facts for slot in slots_in(fact)]
    return list(dict.fromkeys([*tested, *(slot for query in queries(task).values() for slot in query.by)]))


def telling_checks(spec: Spec, task: CompiledTask) -> list[Check]:
    telling = set(telling_slots(task))
    return [check for check in spec.checks if telling.issuperset(slots_in(check.condition))]


def goal_sources(spec: Spec, task: CompiledTask) -> Iterator[object]:
    yield task.facts
    yield [check.condition for check in telling_checks(spec, task)]
    for name in telling_slots(task):
        slot = spec.slots[name]
        choices = [choice.name for choice in getattr(slot.type, "choices", ())]
        yield slot.default, slot.allow_any, choices or slot.type
    for query in queries(task).values():
        rows = spec.tables[query.table].rows
        yield len(rows), [[row.get(column) for row in rows] for column in query.by]

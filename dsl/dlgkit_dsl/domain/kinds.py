"""Kinds: each has what its ancestors have, and may add to it or declare it anew."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.domain.concepts import Concepts
from dlgkit_dsl.domain.model import GET_STATE, Kind, Quantity, Task
from dlgkit_dsl.domain.nesting import by_name
from dlgkit_dsl.domain.quantities import QuantityReader, first_value
from dlgkit_dsl.domain.tasks import TaskReader
from dlgkit_dsl.model.types import NumberType
from dlgkit_dsl.syntax.trees import Tree, number_of


class KindReader:
    def __init__(
        self, nodes: Mapping[str, Tree], quantities: QuantityReader, concepts: Concepts, problems: Problems
    ) -> None:
        self._nodes, self._quantities, self._concepts, self._problems = nodes, quantities, concepts, problems
        self.kinds: dict[str, Kind] = {}

    def read(self, ancestry: Sequence[str]) -> None:
        """Its parent must have been read already."""
        name, kinds = ancestry[0], tuple(reversed(ancestry))
        node = self._nodes[name]
        self._concepts.add(("kind", name), node.children[1], node)
        states = self._states(node, kinds)
        for task in by_name(node.each("kind_task"), "task", self._problems).values():
            if task.children[0] == GET_STATE:
                self._problems.error(
                    task.children[0].span, f"Every kind has `{GET_STATE}`.", "Remove this task."
                )
            self._concepts.add(("kind", name, "task", task.children[0]), task.children[1], task)
        written = {task.children[0]: task for kind in kinds for task in self._nodes[kind].each("kind_task")}
        reader = TaskReader(kinds, states, self._quantities, self._concepts, self._problems)
        tasks = {str(task): reader.read(block) for task, block in written.items()}
        asked = {state.name: evolve(state, default=None) for state in states.values()}
        tasks[GET_STATE] = Task(GET_STATE, self._concepts.of(kinds, "task", GET_STATE), asked, tells=True)
        words = self._concepts.of([name])
        self.kinds[name] = Kind(name, words, tuple(ancestry), states, tasks, span=node.children[0].span)

    def _states(self, node: Tree, kinds: tuple[str, ...]) -> dict[str, Quantity]:
        inherited = self.kinds[kinds[-2]].states if len(kinds) > 1 else {}
        states = {name: self._quantities.worded(old, kinds, "state", name) for name, old in inherited.items()}
        own = by_name(node.each("kind_state"), "state", self._problems)
        for name, line in own.items():
            if state := self._quantities.read(line, kinds, "state", name):
                start = first_value(state.type) if state.default is None else state.default
                states[name] = evolve(state, default=start)
            else:
                self._problems.excused.add(name)
        for name, line in own.items():
            if name in states and line.children[2].data == "threshold":
                states[name] = self._following(states[name], line.children[2], states)
        return states

    def _following(self, state: Quantity, threshold: Tree, states: Mapping[str, Quantity]) -> Quantity:
        name, amount = threshold.children
        numbers = [other.name for other in states.values() if isinstance(other.type, NumberType)]
        if name not in numbers:
            self._problems.unknown(name, "state with a number", numbers)
            return state
        return evolve(state, above=(str(name), number_of(amount)))

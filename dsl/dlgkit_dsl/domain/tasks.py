"""A task's block: its roles and its effects on the states of its kind."""

from collections.abc import Mapping

from attrs import evolve, frozen

from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.domain.concepts import Concepts
from dlgkit_dsl.domain.model import Quantity, Task
from dlgkit_dsl.domain.quantities import QuantityReader
from dlgkit_dsl.model.types import NumberType
from dlgkit_dsl.syntax.trees import Tree, Word, number_of

_EFFECTS = ("sets", "takes", "takes_if_said", "raises", "lowers", "tells")


@frozen
class TaskReader:
    """Reads tasks for one kind. An inherited task is read again, since its states may be redeclared."""

    kinds: tuple[str, ...]
    states: Mapping[str, Quantity]
    quantities: QuantityReader
    concepts: Concepts
    problems: Problems

    def read(self, node: Tree) -> Task:
        name = node.children[0]
        task = Task(
            str(name),
            self.concepts.of(self.kinds, "task", name),
            careful=any(node.each("careful")),
            roams=any(node.each("roams")),
            span=name.span,
        )
        for line in node.each(*_EFFECTS, "task_role"):
            if line.children[0] in task.touches:
                message = f"`{task.name}` already has a line for `{line.children[0]}`."
                self.problems.error(line.children[0].span, message, "Keep one.")
            elif line.data == "task_role":
                task = self._with_role(task, line)
            elif state := self._state(line.children[0], changed=line.data != "tells"):
                task = self._with_effect(task, line, state)
        if task.tells and (task.sets or task.takes or task.shifts):
            self.problems.error(name.span, f"`{name}` both tells and changes a state.", "Make it two tasks.")
        holes = ("devices", "the", *self.states, *task.roles, *["room"] * task.roams)
        self.concepts.check_holes(("kind", self.kinds[-1], "task", name), holes)
        return task

    def _state(self, name: Word, *, changed: bool) -> Quantity | None:
        state = self.states.get(name)
        if state is None:
            self.problems.unknown(name, f"state of `{self.kinds[-1]}`", self.states)
        elif changed and state.above:
            message = f"`{name}` follows `{state.above[0]}`, so no task can set it."
            self.problems.error(name.span, message, f"Change `{state.above[0]}` instead.")
            return None
        return state

    def _with_role(self, task: Task, line: Tree) -> Task:
        name = line.children[0]
        if name in self.states:
            message = f"`{name}` is a state of `{self.kinds[-1]}`."
            self.problems.error(name.span, message, f"To let the user say its value, write `set {name}`.")
        role = self.quantities.read(line, self.kinds, "task", task.name, "role", name)
        if role is None:
            return task
        required = task.required + (role.name,) * (role.default is None)
        return evolve(task, roles={**task.roles, role.name: role}, required=required)

    def _with_effect(self, task: Task, line: Tree, state: Quantity) -> Task:
        if line.data == "sets":
            value = self.quantities.setting(state, line.children[1])
            return task if value is None else evolve(task, sets={**task.sets, state.name: value})
        task = evolve(task, roles={**task.roles, state.name: evolve(state, default=None)})
        if line.data == "tells":
            return evolve(task, tells=True)
        if line.data in ("raises", "lowers"):
            return self._with_shift(task, line, state)
        required = task.required + (state.name,) * (line.data == "takes")
        return evolve(task, takes=(*task.takes, state.name), required=required)

    def _with_shift(self, task: Task, line: Tree, state: Quantity) -> Task:
        name, amount = line.children
        if not isinstance(state.type, NumberType):
            message = f"`{name}` is no number, so it has no more or less."
            self.problems.error(name.span, message, f"Write `set {name} to VALUE`.")
        elif (step := number_of(amount)) <= 0 or (state.type.whole and step % 1):
            message = f"A step of `{name}` must be a {'whole ' * state.type.whole}number above 0."
            self.problems.error(amount.span, message)
        elif task.shifts:
            self.problems.error(line.span, "A task can raise or lower only one state.", "Make it two tasks.")
        else:
            return evolve(task, shifts=(state.name, step if line.data == "raises" else -step))
        return task

"""Read a `kind`: its states, and its tasks with their roles and effects.

A kind has what its ancestors have, and may add to it or declare it anew. Parents are read first, and
`kinds` always runs from the oldest ancestor to the kind being read. After a mistake the rest is still
read, so that one run reports them all.
"""

from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve, frozen

from dlgkit_dsl import limits
from dlgkit_dsl.checking.types import TypeReader
from dlgkit_dsl.diagnostics import Problems, suggest
from dlgkit_dsl.domain.concepts import Concepts
from dlgkit_dsl.domain.model import GET_STATE, Concept, Kind, Quantity, Range, Setting, Task
from dlgkit_dsl.model.types import ListType, NumberType, YesNoType
from dlgkit_dsl.syntax.trees import Tree, Word, number_of, text_of


def by_name(nodes: Iterable[Tree], sort: str, problems: Problems) -> dict[str, Tree]:
    found: dict[str, Tree] = {}
    for node in nodes:
        first = found.setdefault(str(node.children[0]), node)
        if first is not node:
            problems.duplicate(node.children[0], sort, first.children[0].span)
    return found


def chain(name: str, nodes: Mapping[str, Tree], sort: str, problems: Problems) -> list[str]:
    """A kind or a room, then its parent, and so on. After a mistake it stands alone."""
    names = [name]
    while parent := nodes[names[-1]].children[2]:
        if parent not in nodes:
            problems.unknown(parent, sort, nodes)
        elif parent in names:
            if parent == name == min(names):
                circle = " → ".join([*names, name])
                problems.error(parent.span, f"These {sort}s form a circle: {circle}.", "Break it.")
        elif len(names) >= limits.NESTING:
            problems.error(parent.span, f"The {sort}s nest deeper than the limit of {limits.NESTING}.")
        else:
            names.append(str(parent))
            continue
        return [name]
    return names


_YES_NO = {"yes": True, "no": False}
_UNKNOWN = "unknown"
_CELSIUS = "°C"


class QuantityReader:
    def __init__(self, types: TypeReader, concepts: Concepts, problems: Problems) -> None:
        self._types, self._concepts, self._problems = types, concepts, problems

    def read(self, node: Tree, kinds: tuple[str, ...], *member: str) -> Quantity | None:
        """`kinds` runs from the oldest ancestor to the kind that declares it. None after a mistake."""
        name, synonyms, written = node.children[:3]
        self._concepts.add(("kind", kinds[-1], *member), synonyms, node)
        self._concepts.check_holes(("kind", kinds[-1], *member), ("value", "the"))
        if (range_ := self._range(written)) is None:
            self._concepts.of(kinds, *member)
            return None
        owner = ":".join([kinds[-1], *member[1:-2]])
        quantity = self.worded(Quantity(str(name), owner, range_, Concept()), kinds, *member)
        return evolve(
            quantity, default=self._default(quantity, node), usual=self._usual(quantity, node), span=name.span
        )

    def _default(self, quantity: Quantity, node: Tree) -> Setting | None:
        given = next(node.each("starts", "role_default"), None)
        if given is None:
            return first_value(quantity.type) if node.data == "kind_state" else None
        is_measured = given.data == "starts" and given.children[0] == _UNKNOWN
        if is_measured and _UNKNOWN not in quantity.values:
            return None
        return self.setting(quantity, given.children[0])

    def _usual(self, quantity: Quantity, node: Tree) -> tuple[float, float] | None:
        if (line := next(node.each("usually"), None)) is None:
            return None
        bounds = [self.setting(quantity, bound) for bound in line.children]
        numbers = [float(bound) for bound in bounds if bound is not None]
        return (min(numbers), max(numbers)) if len(numbers) == 2 else None

    def worded(self, quantity: Quantity, kinds: tuple[str, ...], *member: str) -> Quantity:
        """With the words that these kinds have for it and its values."""
        values = {}
        for choice in quantity.type.choices if isinstance(quantity.type, ListType) else ():
            words = self._concepts.of(kinds, *member, "value", choice.name)
            values[choice.name] = evolve(words, names=words.names + choice.synonyms)
        words = self._concepts.of(kinds, *member)
        return evolve(quantity, words=words, values=values, scale="C" if _CELSIUS in words.unit else None)

    def setting(self, quantity: Quantity, written: Tree | Word) -> Setting | None:
        value: Setting = number_of(written) if isinstance(written, Tree) else text_of(written)
        if isinstance(quantity.type, YesNoType) and isinstance(value, str):
            value = _YES_NO.get(value, value)
        if quantity.allows(value):
            return value
        if isinstance(quantity.type, NumberType):
            low, high = quantity.type.low, quantity.type.high
            between = "" if low is None else f" from {low} to {high}"
            hint = f"It is a {'whole ' * quantity.type.whole}number{between}."
        else:
            hint = suggest(str(value), quantity.values or _YES_NO)
        self._problems.error(written.span, f"`{quantity.name}` cannot be `{value}`.", hint)
        return None

    def _range(self, written: Tree) -> Range | None:
        found = YesNoType() if written.data == "threshold" else self._types.read(written)
        if found is None or isinstance(found, NumberType | ListType | YesNoType):
            return found
        hint = "It can be a list such as `a | b`, a `number` or `yesno`."
        self._problems.error(written.span, "A state or a role cannot have this type.", hint)
        return None


def first_value(range_: Range) -> Setting:
    """What a state starts as if the author does not say."""
    if isinstance(range_, ListType):
        return range_.choices[0].name
    return False if isinstance(range_, YesNoType) else range_.low or 0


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
        for line in node.each("during"):
            task = self._with_occasion(task, line.children[0])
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

    def _with_occasion(self, task: Task, name: Word) -> Task:
        state = self._state(name, changed=False)
        if state and not isinstance(state.type, YesNoType):
            self.problems.error(name.span, f"`while` needs a yes/no state, and `{name}` is none.")
        return evolve(task, during=str(name))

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
        elif state.default is None:
            self.problems.error(name.span, f"`{name}` starts unknown, so there may be nothing to add to.")
        elif (step := number_of(amount)) <= 0 or (state.type.whole and step % 1):
            message = f"A step of `{name}` must be a {'whole ' * state.type.whole}number above 0."
            self.problems.error(amount.span, message)
        elif task.shifts:
            self.problems.error(line.span, "A task can raise or lower only one state.", "Make it two tasks.")
        else:
            return evolve(task, shifts=(state.name, step if line.data == "raises" else -step))
        return task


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
                states[name] = state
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

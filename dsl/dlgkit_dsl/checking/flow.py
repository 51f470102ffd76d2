"""How subtasks fit together: which start a conversation, and whether each part gets what it needs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dlgkit_dsl import limits
from dlgkit_dsl.diagnostics import Label, Problems, one_of
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.subtasks import Do, Part, Subtask

Subtasks = Mapping[str, Subtask]


class Visit(NamedTuple):
    """A part as one task reaches it."""

    part: Part
    subtask: Subtask
    through: tuple[tuple[Subtask, Do], ...]
    """The `do` parts that lead to it, each with its subtask."""


def visits(subtasks: Subtasks, name: str, through: tuple[tuple[Subtask, Do], ...] = ()) -> Iterator[Visit]:
    """All the parts under a subtask but `do`, in the order written."""
    subtask = subtasks[name]
    for part in subtask.parts:
        if isinstance(part, Do):
            yield from visits(subtasks, part.subtask, (*through, (subtask, part)))
        else:
            yield Visit(part, subtask, through)


def find_roots(subtasks: Subtasks, at: Span, problems: Problems) -> tuple[tuple[str, ...], str | None]:
    """The subtasks that a conversation can start, and the main one if there are no tasks to ask for."""
    rescues = [subtask for subtask in subtasks.values() if subtask.on_gave_up]
    for other in rescues[1:]:
        label = Label(rescues[0].span, "this one has it too")
        problems.error(other.span, "Only one subtask can have `on gave_up`.", "Remove one.", label)
    if any(subtask.triggers for subtask in subtasks.values()):
        return tuple(name for name, each in subtasks.items() if each.triggers or each.on_gave_up), None
    children = {part.subtask for each in subtasks.values() for part in each.parts if isinstance(part, Do)}
    mains = [each for name, each in subtasks.items() if name not in children and not each.on_gave_up]
    if not mains:
        hint = "Add a `subtask`, with a part such as `collect` or `say` indented under it."
        problems.error(at, "This dialogue has nothing to do.", hint)
        return (), None
    for other in mains[1:]:
        message = f"Both `{mains[0].name}` and `{other.name}` could start the conversation."
        hint = 'Have one `do` the other, or make each a task with `on "PHRASE"`.'
        problems.error(other.span, message, hint, Label(mains[0].span, "the other"))
    return (mains[0].name, *(each.name for each in rescues)), mains[0].name


class Nesting:
    """Refuses a subtask with no parts, one that does itself, and a tree too deep or too large."""

    def __init__(self, subtasks: Subtasks, problems: Problems) -> None:
        self._subtasks, self._problems = subtasks, problems
        self._measured: dict[str, tuple[int, int]] = {}

    def check(self) -> None:
        for subtask in self._subtasks.values():
            if not subtask.parts:
                hint = "Indent a part under it, such as `collect`, `say` or `do`."
                self._problems.error(subtask.span, f"The subtask `{subtask.name}` has no parts.", hint)
            if self._measure(subtask.name, [])[0] > limits.NESTING:
                message = f"Subtasks nest deeper under `{subtask.name}` than the limit of {limits.NESTING}."
                self._problems.error(subtask.span, message)
                return

    def check_size(self, roots: tuple[str, ...], at: Span) -> None:
        if sum(self._measured[root][1] for root in roots) > limits.PARTS:
            hint = "A subtask's parts count each time that it is done."
            self._problems.error(
                at, f"This dialogue has more parts than the limit of {limits.PARTS:,}.", hint
            )

    def _measure(self, name: str, above: list[str]) -> tuple[int, int]:
        """Its depth, and how many parts it has in all."""
        if len(above) > limits.NESTING:
            return limits.NESTING, 0
        if name not in self._measured:
            parts, path = self._subtasks[name].parts, [*above, name]
            children = [part for part in parts if isinstance(part, Do) and not self._loops(part, path)]
            sizes = [self._measure(child.subtask, path) for child in children]
            depth = 1 + max((depth for depth, _ in sizes), default=0)
            self._measured[name] = depth, len(parts) + sum(size for _, size in sizes)
        return self._measured[name]

    def _loops(self, part: Do, path: list[str]) -> bool:
        if part.subtask not in path:
            return False
        between = [f"`{name}`" for name in path[path.index(part.subtask) + 1 :]]
        way = f", by way of {one_of(between, 'and')}" if between else ""
        hint = "Subtasks form a tree. To repeat something, make it a task that the user can ask for again."
        self._problems.error(part.span, f"The subtask `{part.subtask}` does itself{way}.", hint)
        return True

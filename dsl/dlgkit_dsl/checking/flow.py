"""How subtasks fit together: which start a conversation, and whether each part gets what it needs."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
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
    for subtask in subtasks.values():
        if not subtask.parts:
            hint = "Indent a part under it, such as `collect`, `say` or `do`."
            problems.error(subtask.span, f"The subtask `{subtask.name}` has no parts.", hint)
    children = {part.subtask for each in subtasks.values() for part in each.parts if isinstance(part, Do)}
    if not children.issubset(subtasks) or (sizes := _sizes(subtasks, problems)) is None:
        return (), None
    rescues = [subtask for subtask in subtasks.values() if subtask.on_gave_up]
    for other in rescues[1:]:
        label = Label(rescues[0].span, "this one has it too")
        problems.error(other.span, "Only one subtask can have `on gave_up`.", "Remove one.", label)
    asks = any(subtask.triggers for subtask in subtasks.values())
    main = None if asks else _main(subtasks, children, at, problems)
    tasks = (name for name, each in subtasks.items() if each.triggers or each.on_gave_up)
    roots = (main, *tasks) if main else tuple(tasks)
    if sum(sizes[root] for root in roots) > limits.PARTS:
        hint = "A subtask's parts count each time that it is done."
        problems.error(at, f"This dialogue has more parts than the limit of {limits.PARTS:,}.", hint)
    return roots, main


def _main(subtasks: Subtasks, children: set[str], at: Span, problems: Problems) -> str | None:
    mains = [each for name, each in subtasks.items() if name not in children and not each.on_gave_up]
    if not mains:
        hint = "Add a `subtask`, with a part such as `collect` or `say` indented under it."
        problems.error(at, "This dialogue has nothing to do.", hint)
    for other in mains[1:]:
        message = f"Both `{mains[0].name}` and `{other.name}` could start the conversation."
        hint = 'Have one `do` the other, or make each a task with `on "PHRASE"`.'
        problems.error(other.span, message, hint, Label(mains[0].span, "the other"))
    return mains[0].name if mains else None


def _sizes(subtasks: Subtasks, problems: Problems) -> dict[str, int] | None:
    """How many parts each subtask has, with its descendants'. None if they loop or nest too deep."""
    dos = {name: [part for part in each.parts if isinstance(part, Do)] for name, each in subtasks.items()}
    children = {name: [part.subtask for part in parts] for name, parts in dos.items()}
    try:
        order = list(TopologicalSorter(children).static_order())
    except CycleError as error:
        *loop, first = reversed(error.args[1])
        way = f", by way of {one_of((f'`{name}`' for name in loop[1:]), 'and')}" if loop[1:] else ""
        hint = "Subtasks form a tree. To repeat something, make it a task that the user can ask for again."
        closing = next(part for part in dos[loop[-1]] if part.subtask == first)
        problems.error(closing.span, f"The subtask `{first}` does itself{way}.", hint)
        return None
    depths: dict[str, int] = {}
    sizes: dict[str, int] = {}
    for name in order:
        depths[name] = 1 + max((depths[child] for child in children[name]), default=0)
        sizes[name] = len(subtasks[name].parts) + sum(sizes[child] for child in children[name])
        if depths[name] > limits.NESTING:
            message = f"Subtasks nest deeper under `{name}` than the limit of {limits.NESTING}."
            problems.error(subtasks[name].span, message)
            return None
    return sizes

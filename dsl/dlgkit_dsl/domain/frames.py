"""The hidden slots and subtasks through which ordinary frames collect a task's missing roles."""

from collections.abc import Iterator, Sequence

from dlgkit_dsl.domain.model import DomainModel, Quantity, Range
from dlgkit_dsl.model.expressions import Template
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.subtasks import Frame, Subtask
from dlgkit_dsl.model.types import EnumValue, ListType


def role_frames(model: DomainModel) -> tuple[Sequence[Slot], Sequence[Subtask]]:
    """For every kind, in use or not, so that attaching a device never calls for training."""
    slots = {role.key: _slot(role) for role in _required_roles(model)}
    subtasks = [Subtask(name, (Frame((name,), until_filled=True, name="collect"),)) for name in slots]
    return list(slots.values()), subtasks


def _required_roles(model: DomainModel) -> Iterator[Quantity]:
    for kind in model.kinds.values():
        for task in kind.tasks.values():
            yield from (task.roles[name] for name in task.required)


def _slot(role: Quantity) -> Slot:
    asks = tuple(Template((text,)) for text in role.words.ask)
    return Slot(role.key, _as_spoken(role), role.words.label, asks=asks, span=role.span)


def _as_spoken(role: Quantity) -> Range:
    """A list's values go by their labels, since a frame shows and reads them in the user's language."""
    if isinstance(role.type, ListType):
        return ListType(tuple(EnumValue(words.label) for words in role.values.values()))
    return role.type

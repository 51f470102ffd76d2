"""How large a hierarchy is, beside the one flat table that it replaces."""

import math
from collections.abc import Iterator

from attrs import frozen

from dlgkit.engine import codes as c
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit_dsl.model.expressions import STATUSES

IMPLIED_BY_STATUSES = (c.SLOT_STATUS, c.FRAME_STATUS, c.FOCUS_STATUS, c.COUNT, c.PROGRESS)


@frozen
class Smdp:
    name: str
    node: int
    states: int
    actions: int
    observes: tuple[str, ...]


def smdps(task: CompiledTask) -> Iterator[Smdp]:
    """Root first. A competing group gives one for each style."""
    for place in task.outline.of_kind(c.SUBTASK, c.FRAME):
        node = task.tree.nodes[place.index]
        observes = tuple(it.name for it in task.observations[place.index])
        for style in place.styles:
            name = f"{place.name}/{style}" if len(place.styles) > 1 else place.name
            yield Smdp(name, node.index, node.states, len(node.actions) // len(place.styles), observes)


def primitive_actions(task: CompiledTask) -> int:
    """Frames share their acts, but each style asks in its own way, and so does an offer."""
    nodes = task.tree.nodes
    acts = {
        (action.act, action.style, node.offer) if c.asks_for_slot(action.act) else action.act
        for node in nodes
        if node.kind == c.FRAME
        for action in node.actions
    }
    return len(acts) + sum(node.kind not in (c.FRAME, c.SUBTASK) for node in nodes)


def flat_states(task: CompiledTask) -> int:
    """The status of every slot, times everything else that some SMDP observes."""
    sizes: dict[object, int] = {}
    for node in task.tree.nodes:
        for variable in node.variables:
            first, *rest = variable.program
            implied = first.code in IMPLIED_BY_STATUSES
            if first.code == c.PART_DONE:
                implied = task.tree.nodes[first.subject].kind in (c.FRAME, c.SUBTASK)
            if not rest and not implied:
                sizes[first] = max(sizes.get(first, 0), variable.size)
    statuses: int = len(STATUSES) ** len(task.outline.frames_of)
    return statuses * math.prod(sizes.values())

"""Runs of parts that the search of a task may take for one frame.

A part is *inert* if it is a `say`, a frame proved by induction, or a subtask of just those, and no rule names
it, nothing reads its progress or its slots' statuses, and its conditions are on values that the user gives.
Such a part can always start, and always ends, in whatever order and whichever way its conditions fall. The
rest of the task sees only that it may give the user the floor.

A *stretch* is a run of inert siblings. It must have a slot that is always asked for, so that the search can
open it at will. Then it matters only whether any of it is still to do, and not which of its parts or
conditions.
"""

from collections.abc import Collection, Iterator
from itertools import groupby

from dlgkit.analysis.verify.search_state import World
from dlgkit.engine import codes as c
from dlgkit.engine.structure import Node, Program
from dlgkit.learning.samples import subjects_of

Stretch = tuple[Node, ...]


class Stretches:
    def __init__(self, world: World, inert_frames: Collection[int], followed: Collection[int]) -> None:
        self._task, self._nodes = world.task, world.task.task.nodes
        self._inert_frames = inert_frames
        self._singled_out = {*followed, *(rule.part for node in self._nodes for rule in node.rules)}
        outline = world.task.outline
        self._users_own = set(outline.frames_of) - {place.slots[0] for place in outline.sets}

    def under(self, subtask: Node) -> Iterator[Stretch]:
        if subtask.index in self._singled_out or (subtask.any_order and not self._is_in_stages(subtask)):
            return
        for is_inert, run in groupby((self._nodes[it] for it in subtask.parts), self._is_inert):
            parts = tuple(run)
            if is_inert and any(map(self._always_asks, parts)):
                yield parts
            else:
                yield from (it for part in parts if part.kind == c.SUBTASK for it in self.under(part))

    def _is_in_stages(self, subtask: Node) -> bool:
        """Whether its order is free only within each run of inert parts."""
        last_commit = c.NONE
        for part in (self._nodes[it] for it in subtask.parts):
            if part.commits:
                last_commit = part.index
            elif not self._is_inert(part) or (last_commit != c.NONE and last_commit not in part.needs):
                return False
        return not subtask.rules

    def _is_inert(self, part: Node) -> bool:
        if part.index in self._singled_out or not self._is_up_to_the_user(part.when):
            return False
        if part.kind == c.SUBTASK:
            return all(self._is_inert(self._nodes[it]) for it in part.parts)
        if part.index in self._inert_frames:
            return all(self._is_up_to_the_user(slot.when) for slot in part.slots)
        return part.kind == c.SAY

    def _is_up_to_the_user(self, condition: Program) -> bool:
        return all(
            op.code == c.FACT and self._users_own.issuperset(subjects_of(self._task.facts[op.subject]))
            for op in condition
            if c.reads_state(op.code)
        )

    def _always_asks(self, part: Node) -> bool:
        asks = any(not (slot.optional or slot.when) for slot in part.slots)
        return not part.when and (asks or any(self._always_asks(self._nodes[it]) for it in part.parts))

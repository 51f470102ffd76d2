"""Runs of parts that the search of a task may take for one frame.

A part is *inert* if it is a frame proved by induction, a `say`, a `look` or a `set`, or a subtask of just
those, and:

- no `never` names it, and nothing reads its progress or its slots' statuses;
- its conditions are on values that the user gives, or on any values if all that it does is to `say`;
- as a `look` or a `set`, it can do no more than a user could: empty or fill a slot that is not locked.

Such a part can always start, and always ends, in whatever order and whichever way its conditions fall. The
rest of the task sees only that it may give the user the floor.

A *stretch* is a run of inert siblings. It must have a slot that is always asked for, so that the search can
open it at will. Then it matters only whether any of it is still to do, and not which of its parts or
conditions. Two stretches become one once all that lies between them is *spent*, as a finished call is.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from dlgkit.analysis.samples import subjects_of
from dlgkit.analysis.verify.search import deciding_programs, signals_in
from dlgkit.analysis.verify.search_state import World
from dlgkit.engine import codes as c
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledSlot, Node, Program

Stretch = tuple[Node, ...]
SURE_TO_END = (c.SAY, c.LOOK, c.SET)


def has_bans(subtask: Node) -> bool:
    """An `always` only picks among the parts that can start, as a table does."""
    return not all(rule.always for rule in subtask.rules)


def is_spent(state: EngineState, part: Node) -> bool:
    """Whether it is done, and no change can undo that."""
    if part.kind == c.GO_AHEAD:
        return part.guard != c.NONE and bool(state.done[part.index] and state.done[part.guard])
    return part.kind in (c.CALL, *SURE_TO_END) and bool(state.done[part.index])


def joined(stretches: Iterable[Stretch], nodes: Sequence[Node], spent: Collection[int]) -> dict[int, int]:
    """For each node in a stretch, the start of the first stretch that its own has become one with."""
    units: dict[int, int] = {}
    ends: dict[int, int] = {}  # of the latest stretch in each subtask
    for stretch in stretches:
        first, parent = stretch[0].index, stretch[0].parent
        between = nodes[ends.get(parent, first) : first]
        joins = between and all(it.index in spent or it.kind == c.SUBTASK for it in between)
        unit = units[ends[parent] - 1] if joins else first
        units |= dict.fromkeys(range(first, stretch[-1].end), unit)
        ends[parent] = stretch[-1].end
    return units


class Stretches:
    def __init__(self, world: World, inert_frames: Collection[int], followed: Collection[int]) -> None:
        self._world, self._task, self._nodes = world, world.task, world.task.tree.nodes
        self._inert_frames = inert_frames
        banned = (rule.part for node in self._nodes for rule in node.rules if not rule.always)
        self._singled_out = {*followed, *banned}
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
            if last_commit == c.NONE and self._is_inert(part):
                continue  # Even a `look`, which waits for all before it, is still within the first run.
            if part.commits:
                last_commit = part.index
            elif not self._is_inert(part) or (last_commit != c.NONE and last_commit not in part.needs):
                return False
        return not has_bans(subtask)

    def _is_inert(self, part: Node) -> bool:
        if part.index in self._singled_out:
            return False
        if part.kind == c.SAY:
            return all(op.code == c.FACT for op in signals_in([part.when]))
        if not self._is_up_to_the_user(part.when):
            return False
        if part.kind == c.SUBTASK:
            return all(self._is_inert(self._nodes[it]) for it in part.parts)
        if part.kind == c.LOOK:
            return self._is_idle_look(part)
        if part.kind == c.SET:
            return self._is_idle_set(part.slots[0])
        return part.index in self._inert_frames and all(self._is_up_to_the_user(it.when) for it in part.slots)

    def _is_idle_look(self, look: Node) -> bool:
        """Whether only `say`s depend on its result, and it runs before any slot is locked."""
        place = self._task.outline.places[look.index]
        is_late = any(call < look.index and slots for call, slots in self._world.locks.items())
        may_be_put_off = any(it.part.when for it in place.lineage())
        return not (is_late or may_be_put_off or place.function in self._steering_hooks)

    def _is_idle_set(self, slot: CompiledSlot) -> bool:
        """Whether its value decides nothing, and its frames are inert."""
        is_read = self._task.slots[slot.index] in self._world.values
        return not is_read and all(frame in self._inert_frames for frame in slot.frames)

    @cached_property
    def _steering_hooks(self) -> set[str]:
        """Those whose results decide whether a slot is needed, or which part comes next, `say`s aside."""
        programs = [slot.when for slot in self._task.tree.slots]
        for node in self._nodes:
            programs += [node.when] * (node.kind != c.SAY)
            programs += deciding_programs(node) * (node.index not in self._inert_frames)
        facts = (self._task.facts[op.subject] for op in signals_in(programs) if op.code == c.FACT)
        return {subject[0] for fact in facts for subject in subjects_of(fact) if isinstance(subject, tuple)}

    def _is_up_to_the_user(self, condition: Program) -> bool:
        return all(
            op.code == c.FACT and self._users_own.issuperset(subjects_of(self._task.facts[op.subject]))
            for op in signals_in([condition])
        )

    def _always_asks(self, part: Node) -> bool:
        asks = any(not (slot.optional or slot.when) for slot in part.slots)
        return not part.when and (asks or any(self._always_asks(self._nodes[it]) for it in part.parts))

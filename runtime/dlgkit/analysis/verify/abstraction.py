"""What can be seen of a task's frames from outside them, which is all that its search need tell apart."""

from collections.abc import Hashable, Iterator
from itertools import islice

from dlgkit.analysis.verify.frames import frame_signals
from dlgkit.analysis.verify.search import deciding_programs, signals_in
from dlgkit.analysis.verify.search_state import SearchState, World
from dlgkit.engine import codes as c
from dlgkit.engine.observations import read
from dlgkit.engine.parts import settled
from dlgkit.engine.state import State
from dlgkit.engine.structure import Node, Op
from dlgkit.learning.samples import Subject, subjects_of

STATUS_SIGNALS = (c.SLOT_STATUS, c.FRAME_STATUS)


def outer_signals(world: World) -> Iterator[tuple[int, Op]]:
    """What subtasks read to choose a part, and what frames read of the task that they cannot change."""
    nodes = world.task.task.nodes
    for node in nodes:
        if node.kind == c.SUBTASK:
            # In written order, a table only picks a frame's first style, and each of those is searched.
            programs = deciding_programs(node) if node.any_order else [it.condition for it in node.rules]
            programs += [nodes[part].when for part in node.parts]
            yield from ((node.index, op) for op in signals_in(programs))
        elif node.kind == c.FRAME:
            own = {slot.index for slot in node.slots}
            for op in frame_signals(world, node.index):
                foreign_status = op.code in STATUS_SIGNALS and op.subject not in own
                if foreign_status or op.code in (c.PROGRESS, c.PART_DONE, c.VOLUNTEERED):
                    yield 0, op


class Abstraction:
    """A frame whose progress nothing reads is *unseen*, and matters only once the dialogue gets to it.

    So of those that are open, only the first two are told apart. Corrections can reopen any set of them, and
    without this the search would double with each frame.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        nodes = world.task.task.nodes
        self.signals = [(nodes[node], op) for node, op in dict.fromkeys(outer_signals(world))]
        self.watched = {op.subject for _, op in self.signals if op.code in STATUS_SIGNALS}
        followed = {op.subject for _, op in self.signals if op.code in (c.PROGRESS, c.PART_DONE)}
        self._unseen: dict[int, list[int]] = {}
        """Each with its ancestors."""
        self._facts = {node.index: self._foreign_facts(node) for node in nodes if node.kind == c.FRAME}
        for frame in self._facts:
            lineage = [place.index for place in world.task.outline.places[frame].lineage()]
            is_read = any(slot.index in self.watched for slot in nodes[frame].slots)
            if not (
                is_read or nodes[frame].offer or any(it in followed or nodes[it].any_order for it in lineage)
            ):
                self._unseen[frame] = lineage
        hidden = {index for lineage in self._unseen.values() for index in lineage}
        self._seen = [node.index for node in nodes if node.index not in hidden]
        self._seen_facts = [op.subject for _, op in self.signals if op.code == c.FACT]
        self._seen_facts += [fact for frame in self._seen for fact in self._facts.get(frame, ())]
        self._subjects = [subjects_of(fact) for fact in world.task.facts]
        # A user can change a slot of the task again when it matters, but not these.
        self._settled: list[Subject] = [it for it in world.values if it not in world.task.outline.frames_of]

    def _foreign_facts(self, frame: Node) -> list[int]:
        task = self._world.task
        own = {task.slots[slot.index] for slot in frame.slots}
        facts = [op.subject for op in frame_signals(self._world, frame.index) if op.code == c.FACT]
        return [fact for fact in facts if not own.issuperset(subjects_of(task.facts[fact]))]

    def ahead(self, state: State) -> list[int]:
        """The first two unseen frames that are still to do."""
        still_open = (
            it for it, lineage in self._unseen.items() if not any(settled(state, up) for up in lineage)
        )
        return list(islice(still_open, 2))

    def view(self, point: SearchState) -> Hashable:
        state, ahead = point.state, self.ahead(point.state)
        facts = [*self._seen_facts, *(fact for frame in ahead for fact in self._facts[frame])]
        subjects = [*self._settled, *(subject for fact in facts for subject in self._subjects[fact])]
        return (
            tuple(ahead),
            *[state.done[index] for index in self._seen],
            *state.skipped,
            *state.results,
            *[read(state, node, op) for node, op in self.signals],
            *[state.facts[fact] for fact in facts],
            *[point.wishes.get(subject) for subject in subjects],
        )

"""What the search of a task tells apart: all that one of its parts can see of another."""

from collections.abc import Collection, Hashable, Iterator

from attrs import frozen

from dlgkit.analysis.samples import Subject, subjects_of
from dlgkit.analysis.verify.frame_search import frame_signals
from dlgkit.analysis.verify.layouts import may_be_left_out
from dlgkit.analysis.verify.search import STATUS_SIGNALS, deciding_programs, signals_in
from dlgkit.analysis.verify.search_state import SearchState, World
from dlgkit.analysis.verify.stretches import Stretch, Stretches, has_bans, is_spent, joined
from dlgkit.engine import action_selection
from dlgkit.engine import codes as c
from dlgkit.engine.acts import settled
from dlgkit.engine.observations import frame_status, read
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import CompiledSlot, Node, Op

PROGRESS_SIGNALS = (c.PROGRESS, c.PART_DONE)


def facts_read(world: World, frame: int) -> list[int]:
    return [op.subject for op in frame_signals(world, frame) if op.code == c.FACT]


def only_orders_its_parts(node: Node, op: Op) -> bool:
    return node.any_order and not has_bans(node) and op.code == c.PART_DONE and op.subject in node.parts


def outer_signals(world: World, proved: Collection[int]) -> Iterator[tuple[Node, Op]]:
    """What subtasks read to choose a part, and what frames read of the task that they cannot change.

    Each comes with the node that reads it. A fact in a `when` comes with its part.
    """
    nodes = world.task.tree.nodes
    for node in nodes:
        if node.kind == c.SUBTASK:
            # In written order, a table only picks a frame's first style, and each of those is searched.
            programs = deciding_programs(node) if node.any_order else [it.condition for it in node.rules]
            yield from ((node, op) for op in signals_in(programs))
            for part in (nodes[it] for it in node.parts):
                yield from ((part if op.code == c.FACT else node, op) for op in signals_in([part.when]))
        elif node.kind == c.FRAME and node.index not in proved:
            own = {slot.index for slot in node.slots}
            for op in frame_signals(world, node.index):
                foreign_status = op.code in STATUS_SIGNALS and op.subject not in own
                # A turn can fail inside any frame, but not inside an offer before it has shown its rows.
                earlier_trouble = op.code == c.TROUBLE and node.offer
                if foreign_status or earlier_trouble or op.code in (*PROGRESS_SIGNALS, c.VOLUNTEERED):
                    yield nodes[0], op


def all_settled(state: EngineState, parts: Stretch) -> bool:
    return all(settled(state, part.index) for part in parts)


@frozen
class Stage:
    """What is left to tell apart, once some parts are spent. Without it, each call would double a search."""

    spent: frozenset[int]
    units: dict[int, int]
    """For each node in a stretch, the start of all those that have become one with it."""
    sorts: tuple[list[CompiledSlot], ...]
    """A change to any slot of one sort undoes the same work."""
    optional: tuple[list[CompiledSlot], ...]
    """The sorts that a searched frame may leave out. It may be entered only for the sake of one of them."""


class Abstraction:
    """A stretch, or a frame whose progress nothing reads, is *unseen*: it matters only once it is reached.

    So of those that are open, only the first two are told apart. Corrections can reopen any set of them, and
    without this the search would double with each frame.
    """

    def __init__(self, world: World, proved: Collection[int]) -> None:
        self._world, self._nodes = world, world.task.tree.nodes
        self._proved = frozenset(proved)
        self.watched = {op.subject for _, op in outer_signals(world, proved) if op.code in STATUS_SIGNALS}
        """The slots whose statuses are read outside their frames."""
        self._runs = self._stretches(proved)
        self.stretch_of = joined(self._runs, self._nodes, spent=())
        """For each node in a stretch, the first."""
        self.signals = self._signals(proved)
        self.unseen = dict(sorted({it[0].index: it for it in (*self._runs, *self._unseen_frames())}.items()))
        outside = [node for node in self._nodes if node.index not in self.stretch_of]
        self._choose_parts(outside)
        self._choose_values(outside)
        self._stages: dict[Hashable, Stage] = {}

    def _choose_parts(self, outside: list[Node]) -> None:
        """Those whose being done, skipped or spent is told apart."""
        places = self._world.task.outline.places
        self._above = {it: [up.index for up in places[it].lineage() if up.index != it] for it in self.unseen}
        hidden = {*self.unseen, *(up for above in self._above.values() for up in above)}
        self._seen = [node.index for node in outside if node.index not in hidden]
        self._conditional = [node.index for node in outside if node.when]
        self._spendable = [node for node in outside if node.kind not in (c.FRAME, c.SUBTASK, c.QUERY)]

    def _choose_values(self, outside: list[Node]) -> None:
        """The facts that are told apart, and the values that they rest on."""
        world, frames = self._world, [node for node in outside if node.kind == c.FRAME]
        self._subjects = [subjects_of(fact) for fact in world.task.facts]
        self._facts = {frame.index: self._foreign_facts(frame) for frame in frames}
        steering = [op.subject for _, op in self.signals if op.code == c.FACT]
        self._seen_facts = [*steering, *(fact for it in self._seen for fact in self._facts.get(it, ()))]
        facts = [*steering, *(fact for frame in frames for fact in facts_read(world, frame.index))]
        self._telling = {*world.trap_slots, *(subject for fact in facts for subject in self._subjects[fact])}
        self._trap_slots = [world.task.outline.slots[name] for name in world.trap_slots]
        self._own = world.task.outline.frames_of
        # A user can change a slot of the task again when it matters, but not these.
        changeable = self._own.keys() - {slot for slots in world.locks.values() for slot in slots}
        fixed = (it for it in world.values if it in self._telling and it not in changeable)
        self._settled: list[Subject] = [*fixed, *world.trap_slots]

    def _stretches(self, proved: Collection[int]) -> list[Stretch]:
        nodes = self._nodes
        rows = {node.slots[0].index for node in nodes if node.offer}
        seen = self.watched | rows
        inert = {it for it in proved if seen.isdisjoint(slot.index for slot in nodes[it].slots)}
        followed = {
            op.subject
            for node, op in outer_signals(self._world, proved)
            if op.code in PROGRESS_SIGNALS and not only_orders_its_parts(node, op)
        }
        return list(Stretches(self._world, inert, followed).under(nodes[0]))

    def _signals(self, proved: Collection[int]) -> list[tuple[Node, Op]]:
        """All but those that only steer a stretch."""
        kept = {
            (node.index, op): (node, op)
            for node, op in outer_signals(self._world, proved)
            if not (op.code == c.FACT and node.index in self.stretch_of)
            and not (op.code == c.PART_DONE and op.subject in self.stretch_of)
        }
        return list(kept.values())

    def _unseen_frames(self) -> Iterator[Stretch]:
        followed = {op.subject for _, op in self.signals if op.code in PROGRESS_SIGNALS}
        for place in self._world.task.outline.of_kind(c.FRAME):
            frame = self._nodes[place.index]
            is_read = any(slot.index in self.watched for slot in frame.slots)
            is_followed = any(
                it.index in followed or self._nodes[it.index].any_order for it in place.lineage()
            )
            if not (is_read or is_followed or frame.offer or frame.index in self.stretch_of):
                yield (frame,)

    def _foreign_facts(self, frame: Node) -> list[int]:
        task = self._world.task
        own = {task.slots[slot.index] for slot in frame.slots}
        facts = facts_read(self._world, frame.index)
        return [fact for fact in facts if not own.issuperset(subjects_of(task.facts[fact]))]

    def stage(self, state: EngineState) -> Stage:
        done = tuple([state.done[node.index] for node in self._spendable])
        if done not in self._stages:
            spent = frozenset(node.index for node in self._spendable if is_spent(state, node))
            units = joined(self._runs, self._nodes, spent)
            sorts: dict[Hashable, list[CompiledSlot]] = {}
            for slot in (it for it in state.task.slots if it.frames):
                sorts.setdefault(self._sort_of(slot, spent, units), []).append(slot)
            optional = (
                it
                for it in sorts.values()
                if may_be_left_out(it[0]) and not self._proved.issuperset(it[0].frames)
            )
            self._stages[done] = Stage(spent, units, tuple(sorts.values()), tuple(optional))
        return self._stages[done]

    def _sort_of(self, slot: CompiledSlot, spent: frozenset[int], units: dict[int, int]) -> Hashable:
        world = self._world
        name, places = world.task.slots[slot.index], world.task.outline.places
        if slot.index in self.watched or name in self._telling:
            return slot.index
        frames = tuple(units.get(it, it) for it in slot.frames)
        may_be_skipped = any(it.part.when for frame in slot.frames for it in places[frame].lineage())
        locked_by = frozenset(call for call, slots in world.locks.items() if name in slots)
        if all(frame in units for frame in slot.frames):  # A frame that is searched can see what is locked.
            locked_by -= spent
        undoes = frozenset(slot.dependents) - spent
        return frames, may_be_skipped, bool(slot.when), undoes, slot.optional, slot.secret, locked_by

    def _open(self, state: EngineState) -> Iterator[int]:
        for first, parts in self.unseen.items():
            if not all_settled(state, parts) and not any(settled(state, up) for up in self._above[first]):
                yield first

    def ahead(self, state: EngineState) -> dict[int, list[int]]:
        """The first two of the unseen that are still to do, each with the open stretches joined in it."""
        ahead: dict[int, list[int]] = {}
        units = self.stage(state).units
        for first in self._open(state):
            unit = units.get(first, first)
            if len(ahead) == 2 and unit not in ahead:
                break
            ahead.setdefault(unit, []).append(first)
        return ahead

    def whereabouts(self, state: EngineState) -> Hashable:
        """The top of the stack or its stretch, and whether that has nothing more to ask."""
        top = self._nodes[state.node]
        at_goal = top.kind == c.FRAME and action_selection.reached_goal(state, top)
        if (first := self.stretch_of.get(top.index)) is None:
            return top.index, at_goal
        unit = self.stage(state).units[first]
        later = range(top.end, self.unseen[first][-1].end)
        is_last = all(self._nodes[it].kind != c.FRAME or settled(state, it) for it in later)
        return unit, at_goal and is_last and all(it <= first for it in self.ahead(state).get(unit, ()))

    def view(self, point: SearchState) -> Hashable:
        state, ahead = point.state, self.ahead(point.state)
        facts = [*self._seen_facts, *(fact for frame in ahead for fact in self._facts.get(frame, ()))]
        subjects = [*self._settled, *(subject for fact in facts for subject in self._subjects[fact])]
        optional = self.stage(state).optional
        return (
            tuple(ahead),
            *[state.done[index] for index in self._seen],
            *[state.skipped[index] for index in self._conditional],
            *state.results,
            *[any(frame_status(state, it.index) != c.CONFIRMED for it in sort) for sort in optional],
            *[state.status[slot] == c.EMPTY for slot in self._trap_slots],
            *[read(state, node, op) for node, op in self.signals],
            *[state.facts[fact] for fact in facts],
            *[point.wishes.get(subject, 0 if subject in self._own else None) for subject in subjects],
        )
